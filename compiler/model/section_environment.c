/* ENVR: which variables the command gets. */
#include "compiler/merge/policy.h"
#include "compiler/model/patterns.h"
#include "compiler/model/sections.h"
#include "stub/blob/names.h"

/* An assignment's value, with its roots by name. */
static const char *describe_value(struct arena *arena, const struct blob_record *record)
{
    struct buffer value = {.arena = arena};
    for (const char *at = strchr(record->data, '=') + 1; *at; at++) {
        if (*at == BLOB_ROOT_MARK && record->flags & BLOB_ENV_ROOTED)
            buffer_add_text(&value, blob_root_name((enum blob_root)(*++at - 'A')));
        else
            buffer_add_char(&value, *at);
    }
    return buffer_text(&value);
}

static const char *describe_variable(struct arena *arena, const struct item *item)
{
    const struct blob_record *record = &item->record;
    switch (record->kind) {
    case BLOB_ENV_PASS:
        return text_format(arena, "pass %s%s", record->data,
                           record->flags & BLOB_ENV_NO_PASSWORD ? " (unless it holds a password)"
                                                                : "");
    case BLOB_ENV_WITHHOLD:
        return text_format(arena, "withhold %s%s", record->data,
                           record->flags & BLOB_ENV_SECRET ? " (secret-shaped)" : "");
    case BLOB_ENV_SET:
        return text_format(arena, "set %.*s=%s", (int)strcspn(record->data, "="), record->data,
                           describe_value(arena, record));
    default:
        return text_concat(
            arena, record->flags & BLOB_ENV_LEADING ? "prepend to PATH " : "append to PATH ",
            place_name(arena, item_place(item)));
    }
}

static json_t *convert_variable(struct arena *arena, const struct item *item)
{
    static const char *const actions[] = {"pass", "withhold", "set", "append"};
    const struct blob_record *record = &item->record;
    const char *name =
        record->kind == BLOB_ENV_SEARCH ? "PATH" : text_until(arena, record->data, "=");
    const char *value = record->kind == BLOB_ENV_SEARCH ? place_name(arena, item_place(item))
                        : record->kind == BLOB_ENV_SET  ? describe_value(arena, record)
                                                        : NULL;
    return json_pack("{s:s, s:o, s:o, s:b, s:b}", "action",
                     record->flags & BLOB_ENV_LEADING ? "prepend" : actions[record->kind], "name",
                     json_text(arena, name), "value", json_text(arena, value), "has_roots",
                     record->root || record->flags & BLOB_ENV_ROOTED, "unless_password",
                     (record->flags & BLOB_ENV_NO_PASSWORD) != 0);
}

/* By name. Only the first assignment to a name is ever used. */
static struct table index_assignments(struct arena *arena, const struct decoded *decoded)
{
    struct table assignments = {0};
    LIST_EACH (item, &decoded->sections[BLOB_ENVIRONMENT]) {
        if (item->record.kind != BLOB_ENV_SET)
            continue;
        void **first =
            table_enter(arena, &assignments, item->record.data, strcspn(item->record.data, "="));
        *first = *first ? *first : (void *)&item->record;
    }
    return assignments;
}

static bool has_assignment(const struct table *assignments, const struct blob_record *wanted)
{
    const struct blob_record *found =
        table_find(assignments, wanted->data, strcspn(wanted->data, "="));
    return found && text_equal(found->data, wanted->data) && found->flags == wanted->flags;
}

/* Whoever launches could give such a variable any value. */
static bool ceiling_passes(const struct comparison *comparison, const char *name)
{
    struct blob_record decider;
    return comparison->base_is_ceiling &&
           names_decide(&comparison->base->blob, name, &decider) >= 0 &&
           decider.kind == BLOB_ENV_PASS && !decider.flags;
}

static bool variable_is_within(const struct comparison *comparison, const struct table *base_sets,
                               const struct item *item)
{
    switch (item->record.kind) {
    case BLOB_ENV_PASS:
        return patterns_also_passed(comparison->arena, comparison->candidate, item,
                                    comparison->base);
    case BLOB_ENV_SET:
        return has_assignment(base_sets, &item->record) ||
               ceiling_passes(comparison, item->record.data) ||
               network_needs_variable(comparison->arena, &comparison->candidate->blob,
                                      item->record.data);
    case BLOB_ENV_SEARCH:
        /* One at the front of PATH decides what every name runs, as setting PATH does. */
        return !(item->record.flags & BLOB_ENV_LEADING) ||
               decoded_has(comparison->base, item, ~0U) || ceiling_passes(comparison, "PATH");
    default:
        return true;
    }
}

/* Two blobs with the same glob can differ only in what they withhold from it. */
static const char *example_passed(const struct comparison *comparison, const struct item *item)
{
    struct blob_record decider;
    if (item->record.kind != BLOB_ENV_PASS || !names_is_glob(item->record.data))
        return "";
    LIST_EACH (other, &comparison->base->sections[BLOB_ENVIRONMENT])
        if (other->record.kind == BLOB_ENV_WITHHOLD &&
            names_decide(&comparison->candidate->blob, other->record.data, &decider) >= 0 &&
            decider.data == item->record.data)
            return text_format(comparison->arena, " (such as %s)", other->record.data);
    return "";
}

static void compare_environment(struct comparison *comparison)
{
    struct table base_sets = index_assignments(comparison->arena, comparison->base);
    LIST_EACH (item, &comparison->candidate->sections[BLOB_ENVIRONMENT])
        if (!variable_is_within(comparison, &base_sets, item))
            comparison_gain_item(comparison, "environment", item, 0,
                                 example_passed(comparison, item));
}

const struct section_type section_environment = {
    .section = BLOB_ENVIRONMENT,
    .describe = describe_variable,
    .heading = "environment (the first match decides)",
    .json_key = "environment",
    .convert = convert_variable,
    .compare = compare_environment,
};
