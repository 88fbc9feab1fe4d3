/* Whether the run gets a private view, and which daemons it must not be able to reach. */
#include "compiler/merge/stages.h"

static const char user_number[] = "$UID";

static bool read_level(struct report *report, const struct setting *setting, struct policy *policy)
{
    static const char *const names[] = {
        [PRIVATE_OFF] = "false", [PRIVATE_PREFERRED] = "preferred", [PRIVATE_REQUIRED] = "true"};
    struct private_choice *choice = &policy->private_view;
    unsigned level = PRIVATE_OFF;
    while (level < COUNT_OF(names) && !text_equal(names[level], setting->value))
        level++;
    if (level == COUNT_OF(names))
        return report_error(report, setting->where, "\"%s\" must be true, false or \"preferred\"",
                            setting->name);
    /* An agent's preference is only for want of a choice, so it undoes nobody's true or false. */
    bool is_default = level == PRIVATE_PREFERRED && setting->layer->kind == LAYER_BUILT_IN;
    if (policy_applies(policy, setting) && !(is_default && choice->origin))
        *choice = (struct private_choice){level, .origin = setting};
    return true;
}

const char *policy_daemon_prefix(struct arena *arena, const struct setting *setting)
{
    return text_copy(arena, setting->value, strlen(setting->value) - strlen(user_number));
}

static bool read_daemon(struct report *report, const struct setting *setting, struct policy *policy)
{
    const char *prefix = text_ends_with(setting->value, user_number)
                             ? policy_daemon_prefix(report->arena, setting)
                             : "";
    if (*prefix != '/' || !prefix[1] || strpbrk(prefix, "$*") ||
        !text_equal(prefix, path_tidy(report->arena, prefix)))
        return report_error(
            report, setting->where,
            "expected a plain absolute path whose name ends with $UID, such as /tmp/agent-$UID");
    if (policy_applies(policy, setting))
        LIST_PUSH(report->arena, &policy->daemons, setting);
    return true;
}

/* A profile that names the variable has its own plan for the cache, such as a grant of the real
 * one. The agent's own profile only passes it on. */
static bool others_name_cache(const struct policy *policy, const struct layer *agent)
{
    LIST_EACH (rule, &policy->environment)
        if (text_equal(rule->name, "XDG_CACHE_HOME") &&
            (rule->kind == BLOB_ENV_SET || rule->origin->layer != agent))
            return true;
    return false;
}

bool merge_private_view(struct report *report, struct policy *policy)
{
    struct private_choice *choice = &policy->private_view;
    const struct setting *application = policy->last[SETTING_DEFAULT_APP];
    bool valid = true;
    LIST_EACH (layer, &policy->layers) {
        LIST_EACH (setting, &(*layer)->settings) {
            if (setting->key == SETTING_PRIVATE)
                valid &= read_level(report, setting, policy);
            else if (setting->key == SETTING_DAEMON_SOCKETS)
                valid &= read_daemon(report, setting, policy);
        }
    }
    bool grants_everything = policy->mode == MODE_FULL_ACCESS || policy->mode == MODE_EXTERNAL;
    if (choice->level == PRIVATE_REQUIRED && policy->mode == MODE_EXTERNAL)
        return report_error(
            report, choice->origin->where,
            "a private view cannot be combined with %s, which may run without Landlock",
            policy_mode_name(policy));
    if (choice->level == PRIVATE_PREFERRED && (grants_everything || policy->target == BLOB_MACOS))
        choice->level = PRIVATE_OFF;
    if (grants_everything || policy->target == BLOB_MACOS)
        policy->daemons.count = 0;
    choice->agent = application ? application->layer->name : "default";
    choice->may_move_cache = choice->level == PRIVATE_PREFERRED &&
                             !others_name_cache(policy, application ? application->layer : NULL);
    return valid;
}
