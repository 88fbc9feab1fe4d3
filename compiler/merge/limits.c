#include "compiler/merge/limits.h"

#include "compiler/merge/stages.h"

/* The largest values are the kernel's own for processes, and otherwise far beyond any use. */
const struct limit_type limit_types[BLOB_LIMIT_COUNT] = {
    [BLOB_TIMEOUT] = {SETTING_TIMEOUT, QUANTITY_MILLISECONDS, 876000ULL * 3600 * 1000},
    [BLOB_MEMORY] = {SETTING_MEMORY, QUANTITY_BYTES, BLOB_LARGEST_LIMIT},
    [BLOB_CPU] = {SETTING_CPU, QUANTITY_PERCENT, 1000000},
    [BLOB_PROCESSES] = {SETTING_NPROC, QUANTITY_COUNT, 4194304},
    [BLOB_OPEN_FILES] = {SETTING_NOFILE, QUANTITY_COUNT, INT32_MAX},
    [BLOB_FILE_SIZE] = {SETTING_FSIZE, QUANTITY_BYTES, BLOB_LARGEST_LIMIT},
    [BLOB_CPU_TIME] = {SETTING_CPU_TIME, QUANTITY_SECONDS, 876000ULL * 3600},
};

static bool read_limit(struct report *report, const struct setting *setting, struct policy *policy)
{
    for (size_t kind = 0; kind < BLOB_LIMIT_COUNT; kind++) {
        const struct limit_type *type = &limit_types[kind];
        uint64_t value;
        if (type->key != setting->key)
            continue;
        if (!quantity_parse(setting->value, type->unit, type->most, &value))
            return report_error(report, setting->where,
                                "%s \"%s\": expected %s, at most %s; 0 means no limit",
                                setting->name, setting->value, quantity_form(type->unit),
                                quantity_format(report->arena, type->most, type->unit));
        if (policy_applies(policy, setting))
            policy->limits[kind] = value;
    }
    return true;
}

/* Every value is checked, also one that is overridden or is for the other system. */
bool merge_limits(struct report *report, struct policy *policy)
{
    bool valid = true;
    LIST_EACH (layer, &policy->layers)
        LIST_EACH (setting, &(*layer)->settings)
            valid &= read_limit(report, setting, policy);
    return valid;
}
