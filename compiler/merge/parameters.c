/* Parameters, each written NAME=RIGHTS:WITHIN. A later one of a name replaces the earlier. */
#include "compiler/merge/stages.h"

enum { MOST_PARAMETERS = 256 };

static bool parse(struct report *report, const struct setting *setting, struct parameter *parameter)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    const char *text = setting->value, *rights = text + strspn(text, letters),
               *within = strchr(rights, ':');
    if (rights == text || *rights++ != '=' || !within || !*++within)
        return report_error(report, setting->where,
                            "%s \"%s\": expected NAME=RIGHTS:WITHIN, such as in=ro:/srv/jobs, with "
                            "letters, digits, _ and - in NAME",
                            setting->name, text);
    *parameter =
        (struct parameter){text_until(report->arena, text, "="), within, .origin = setting};
    rights = text_until(report->arena, rights, ":");
    for (size_t i = 0; i < GRANT_LIST_COUNT; i++)
        if (text_equal(rights, setting_rights_name(setting_rights(grant_lists[i]))))
            parameter->rights = setting_rights(grant_lists[i]);
    return parameter->rights || report_error(report, setting->where,
                                             "%s %s: the rights are ro, rox, rw or rwx, not \"%s\"",
                                             setting->name, parameter->name, rights);
}

static bool add(struct report *report, const struct setting *setting, struct policy *policy)
{
    struct parameter parameter = {.name = ""};
    if (!parse(report, setting, &parameter))
        return false;
    if (policy->request->bubble.file)
        return report_error(report, setting->where, "a bubble takes no parameters");
    if (policy->mode == MODE_READ_ONLY && parameter.rights & BLOB_WRITE)
        return report_error(report, setting->where, "%s %s: read-only allows no writing",
                            setting->name, parameter.name);
    LIST_EACH (earlier, &policy->parameters) {
        if (text_equal(earlier->name, parameter.name)) {
            *earlier = parameter;
            return true;
        }
    }
    LIST_PUSH(report->arena, &policy->parameters, parameter);
    return policy->parameters.count <= MOST_PARAMETERS ||
           report_error(report, setting->where, "more than %d parameters; one can take many paths",
                        MOST_PARAMETERS);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct parameter *)left)->name, ((const struct parameter *)right)->name);
}

bool merge_parameters(struct report *report, struct policy *policy)
{
    LIST_EACH (layer, &policy->layers)
        LIST_EACH (setting, &(*layer)->settings)
            if (setting->key == SETTING_PARAMETER && policy_applies(policy, setting) &&
                !add(report, setting, policy))
                return false;
    LIST_SORT(&policy->parameters, compare_names);
    return true;
}
