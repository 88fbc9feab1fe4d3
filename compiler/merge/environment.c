/* Turns every source of variables into one ordered list, in which the first match decides. */
#include "compiler/merge/stages.h"
#include "grammar/dotenv/dotenv.h"
#include "stub/blob/names.h"
#include "stub/system/status.h"

static const char secret_names[][20] = {
    "*_TOKEN",       "*_SECRET*",      "*_KEY",
    "*PASSWORD*",    "*PASSWD*",       "AWS_*",
    "*_APIKEY",      "*_AUTHTOKEN",    "*_CREDENTIALS",
    "*_PASSPHRASE",  "*_PAT",          "SECRET",
    "SECRET_*",      "TOKEN",          "APIKEY",
    "DATABASE_URL",  "MYSQL_PWD",      "DOCKER_AUTH_CONFIG",
    "SSH_AUTH_SOCK", "GPG_AGENT_INFO",
};

const char *policy_secret_pattern(size_t index)
{
    return index < COUNT_OF(secret_names) ? secret_names[index] : NULL;
}

bool policy_is_secret_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(secret_names); i++)
        if (names_match(secret_names[i], name, true))
            return true;
    return false;
}

struct merging {
    struct host *host;
    struct policy *policy;
    /* For each source, a name's place in the list: a later mention replaces it. */
    struct table from_flags, from_files, from_profiles, excepted;
};

static bool check_name(struct report *report, const struct variable_rule *rule)
{
    for (const char *at = rule->name; *at; at++)
        if ((uint8_t)*at <= ' ' || strchr(rule->value ? "[]*?$" : "[]$=", *at))
            return report_error(report, rule->origin->where, "\"%s\" is not a variable's name%s",
                                rule->name, rule->value ? "" : ", or a glob made with * and ?");
    return *rule->name || report_error(report, rule->origin->where,
                                       "%s: the variable's name is missing", rule->origin->name);
}

static bool add(struct merging *merging, struct table *seen, struct variable_rule rule)
{
    struct arena *arena = merging->host->arena;
    if (!check_name(merging->host->report, &rule))
        return false;
    void **slot = table_enter(arena, seen, rule.name, strlen(rule.name));
    if (*slot) {
        merging->policy->environment.items[*(size_t *)*slot] = rule;
        return true;
    }
    *slot = ARENA_NEW(arena, size_t);
    *(size_t *)*slot = merging->policy->environment.count;
    LIST_PUSH(arena, &merging->policy->environment, rule);
    return true;
}

static bool add_names(struct merging *merging, struct table *seen, struct variable_rule rule)
{
    text_list names = text_split(merging->host->arena, rule.origin->value, ',');
    LIST_EACH (name, &names) {
        rule.name = text_trim(merging->host->arena, *name);
        if ((*rule.name || rule.kind == BLOB_ENV_PASS) && !add(merging, seen, rule))
            return false;
    }
    return true;
}

static bool add_entry(struct merging *merging, const struct setting *setting)
{
    bool flag = setting->layer->kind == LAYER_FLAGS;
    struct table *seen = flag ? &merging->from_flags : &merging->from_profiles;
    const char *equals = strchr(setting->value, '=');
    if (!equals)
        return add_names(merging, seen,
                         (struct variable_rule){flag ? TIER_FLAG : TIER_PASSED, BLOB_ENV_PASS,
                                                .origin = setting});
    const char *name =
        text_copy(merging->host->arena, setting->value, (size_t)(equals - setting->value));
    return add(merging, seen,
               (struct variable_rule){flag ? TIER_FLAG : TIER_ASSIGNED, BLOB_ENV_SET, name,
                                      equals + 1, .origin = setting});
}

static bool add_file(struct merging *merging, const struct setting *setting)
{
    struct host *host = merging->host;
    struct source *source = ARENA_NEW(host->arena, struct source);
    dotenv_list entries = {0};
    int error = host_read_stream(host, setting->value, HOST_LARGEST_TEXT, source);
    if (error)
        return host_report_unreadable(host, STATUS_USAGE, setting->value, error, HOST_LARGEST_TEXT);
    source->secret = true;
    if (!path_within_any(TEXTS("/dev/fd", "/dev/stdin"), setting->value)) {
        struct host_walk walk = host_follow(host, setting->value);
        policy_trust_links(host->arena, &merging->policy->links, &walk.links,
                           text_concat(host->arena, "--env-file ", setting->value));
    }
    if (!dotenv_parse(host->report, source, &entries))
        return false;
    LIST_EACH (entry, &entries)
        if (!add(merging, &merging->from_files,
                 (struct variable_rule){TIER_FILE, BLOB_ENV_SET, entry->name, entry->value,
                                        .origin = setting}))
            return false;
    return true;
}

static void add_everything_else(struct arena *arena, struct policy *policy,
                                const struct setting *origin)
{
    for (size_t i = 0; i < COUNT_OF(secret_names); i++)
        LIST_PUSH(arena, &policy->environment,
                  (struct variable_rule){TIER_SECRET, BLOB_ENV_WITHHOLD, secret_names[i],
                                         .origin = origin});
    LIST_PUSH(arena, &policy->environment,
              (struct variable_rule){TIER_EVERYTHING, BLOB_ENV_PASS, "*", .origin = origin});
}

/* Within a tier a name beats a glob. The rest is only there to make the order canonical. */
static int compare_rules(const void *left, const void *right)
{
    const struct variable_rule *a = left, *b = right;
    if (a->tier != b->tier)
        return (int)a->tier - (int)b->tier;
    int globs = names_is_glob(a->name) - names_is_glob(b->name);
    return globs ? globs : strcmp(a->name, b->name);
}

/* A value that can never be used must not be stored, or shown to a reviewer as if it could. */
static void drop_shadowed(struct arena *arena, struct policy *policy)
{
    struct table decided = {0};
    size_t kept = 0;
    LIST_EACH (rule, &policy->environment) {
        void **slot = table_enter(arena, &decided, rule->name, strlen(rule->name));
        const struct variable_rule *earlier = *slot;
        bool is_passed_anyway =
            rule->tier == TIER_FOR_NETWORK && policy->last[SETTING_ENV_ALL_EXCEPT];
        if (is_passed_anyway)
            continue;
        if (earlier && (earlier->kind != BLOB_ENV_PASS || rule->kind != BLOB_ENV_SET))
            continue;
        policy->environment.items[kept] = *rule;
        *slot = &policy->environment.items[kept++];
    }
    policy->environment.count = kept;
}

/* The value of a secret comes from the caller at each launch, and is never stored. */
static bool refuse_assigned_secrets(struct host *host, const struct policy *policy)
{
    LIST_EACH (secret, &policy->secrets)
        LIST_EACH (rule, &policy->environment)
            if (rule->kind == BLOB_ENV_SET && names_equal(rule->name, secret->host))
                return report_error(host->report, secret->origin->where,
                                    "%s: %s is also given a value by %s; a secret is read from "
                                    "bulle's own environment, so export it instead",
                                    secret->origin->name, rule->name, rule->origin->name);
    return true;
}

static bool add_setting(struct merging *merging, const struct setting *setting)
{
    if (setting->key == SETTING_ENV)
        return add_entry(merging, setting);
    if (setting->key == SETTING_ENV_FILE)
        return add_file(merging, setting);
    return setting->key != SETTING_ENV_ALL_EXCEPT ||
           add_names(merging, &merging->excepted,
                     (struct variable_rule){TIER_EXCEPTED, BLOB_ENV_WITHHOLD, .origin = setting});
}

enum { LAST_ROUND = 2 };

/* The variables of [defaults] stand for --env, and so replace a profile's, but not the proxy's. */
static int round_of(const struct policy *policy, const struct layer *layer)
{
    return layer == policy->for_network ? LAST_ROUND : layer->kind == LAYER_DEFAULTS;
}

bool merge_environment(struct host *host, struct policy *policy)
{
    struct merging merging = {.host = host, .policy = policy};
    for (int round = 0; round <= LAST_ROUND; round++)
        LIST_EACH (layer, &policy->layers)
            LIST_EACH (setting, &(*layer)->settings)
                if (round == round_of(policy, *layer) && policy_applies(policy, setting) &&
                    !add_setting(&merging, setting))
                    return false;
    if (!refuse_assigned_secrets(host, policy))
        return false;
    if (policy->last[SETTING_ENV_ALL_EXCEPT])
        add_everything_else(host->arena, policy, policy->last[SETTING_ENV_ALL_EXCEPT]);
    LIST_SORT(&policy->environment, compare_rules);
    drop_shadowed(host->arena, policy);
    return true;
}
