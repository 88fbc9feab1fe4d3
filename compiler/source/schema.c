#include "compiler/source/schema.h"

enum shape {
    ONE,        /* a string */
    MANY,       /* a list of strings */
    NUMBERS,    /* a list of numbers */
    EITHER,     /* a string, or a list of them */
    SWITCH,     /* a boolean */
    CHOICE,     /* a boolean, or a string */
    QUANTITY,   /* a string or a number */
    TABLE,      /* of the scope `inner` */
    PARAMETERS, /* a table of them, by name */
    FOREIGN,    /* a table that config.c reads */
};

enum {
    GRANTS = IN_PROFILE | IN_CONFIG | IN_PLATFORM,
    DEFAULTS = IN_DEFAULTS | IN_DEFAULTS_PLATFORM,
    APPROVALS = IN_PROFILE | IN_CONFIG | IN_DEFAULTS,
};

static const struct key {
    char name[20];
    enum shape shape;
    unsigned scopes;
    enum setting_key key;
    enum schema_scope inner;
    enum platform platform;
} keys[] = {
    {"ro", MANY, GRANTS | DEFAULTS, .key = SETTING_RO},
    {"rox", MANY, GRANTS | DEFAULTS, .key = SETTING_ROX},
    {"rw", MANY, GRANTS | DEFAULTS, .key = SETTING_RW},
    {"rwx", MANY, GRANTS | DEFAULTS, .key = SETTING_RWX},
    {"env", MANY, GRANTS | DEFAULTS, .key = SETTING_ENV},
    {"params", PARAMETERS, GRANTS, .key = SETTING_PARAMETER},
    {"fresh_tmp", SWITCH, GRANTS | DEFAULTS, .key = SETTING_FRESH_TEMP},
    {"protect", MANY, GRANTS | DEFAULTS, .key = SETTING_PROTECT},
    {"hide", MANY, GRANTS | DEFAULTS, .key = SETTING_HIDE},
    {"reveal", MANY, GRANTS | DEFAULTS, .key = SETTING_REVEAL},
    {"unix", MANY, GRANTS | DEFAULTS, .key = SETTING_UNIX},
    {"allow_host", MANY, GRANTS | DEFAULTS, .key = SETTING_ALLOW_HOST},
    {"secret", MANY, GRANTS | DEFAULTS, .key = SETTING_SECRET},
    {"connect_port", NUMBERS, GRANTS | DEFAULTS, .key = SETTING_CONNECT_PORT},
    {"bind_port", NUMBERS, GRANTS | DEFAULTS, .key = SETTING_BIND_PORT},
    {"sandbox_policy", ONE, GRANTS | DEFAULTS, .key = SETTING_SANDBOX},
    {"allow_git_writes", SWITCH, GRANTS | DEFAULTS, .key = SETTING_ALLOW_GIT_WRITES},
    {"private", CHOICE, GRANTS | DEFAULTS | IN_ASSERTIONS, .key = SETTING_PRIVATE},
    {"name_threads", SWITCH, GRANTS, .key = SETTING_NAME_THREADS},
    {"daemon_sockets", MANY, GRANTS, .key = SETTING_DAEMON_SOCKETS},
    {"title", ONE, IN_PROFILE, .key = SETTING_TITLE},
    {"description", ONE, IN_PROFILE, .key = SETTING_DESCRIPTION},
    {"inherits", EITHER, IN_PROFILE, .key = SETTING_INHERITS},
    {"default_app", ONE, GRANTS, .key = SETTING_DEFAULT_APP},
    {"allow", MANY, GRANTS, .key = SETTING_ALLOW},
    {"deny", MANY, GRANTS, .key = SETTING_DENY},
    {"mach_lookup", MANY, GRANTS, .key = SETTING_MACH_LOOKUP},
    {"deny_mach_lookup", MANY, GRANTS, .key = SETTING_DENY_MACH_LOOKUP},
    {"add_exec", SWITCH, GRANTS, .key = SETTING_ADD_EXEC},
    {"add_libs", SWITCH, GRANTS, .key = SETTING_ADD_LIBS},
    {"workspace_exec", SWITCH, GRANTS, .key = SETTING_WORKSPACE_EXEC},
    {"profile", ONE, IN_DEFAULTS | IN_WORKSPACE, .key = SETTING_PROFILE},
    {"timeout", QUANTITY, IN_PROFILE | IN_PLATFORM | DEFAULTS | IN_LIMITS, .key = SETTING_TIMEOUT},
    {"strict_limits", SWITCH, IN_PROFILE | IN_PLATFORM | DEFAULTS, .key = SETTING_STRICT_LIMITS},
    {"memory", QUANTITY, IN_LIMITS, .key = SETTING_MEMORY},
    {"cpu", QUANTITY, IN_LIMITS, .key = SETTING_CPU},
    {"nproc", QUANTITY, IN_LIMITS, .key = SETTING_NPROC},
    {"nofile", QUANTITY, IN_LIMITS, .key = SETTING_NOFILE},
    {"fsize", QUANTITY, IN_LIMITS, .key = SETTING_FSIZE},
    {"cpu_time", QUANTITY, IN_LIMITS, .key = SETTING_CPU_TIME},
    {"dir", ONE, IN_SCRATCH, .key = SETTING_SCRATCH_DIR},
    {"carry", MANY, IN_SCRATCH, .key = SETTING_SCRATCH_CARRY},
    {"never_read", MANY, IN_ASSERTIONS, .key = SETTING_NEVER_READ},
    {"never_write", MANY, IN_ASSERTIONS, .key = SETTING_NEVER_WRITE},
    {"never_exec", MANY, IN_ASSERTIONS, .key = SETTING_NEVER_EXEC},
    {"never_env", MANY, IN_ASSERTIONS, .key = SETTING_NEVER_ENV},
    {"network", ONE, IN_ASSERTIONS, .key = SETTING_ASSERT_NETWORK},
    {"only_hosts", MANY, IN_ASSERTIONS, .key = SETTING_ONLY_HOSTS},
    {"must_protect", MANY, IN_ASSERTIONS, .key = SETTING_MUST_PROTECT},
    {"must_hide", MANY, IN_ASSERTIONS, .key = SETTING_MUST_HIDE},
    {"max_timeout", ONE, IN_ASSERTIONS, .key = SETTING_MAX_TIMEOUT},
    {"approval_policy", ONE, APPROVALS, .key = SETTING_APPROVAL_POLICY},
    {"approval_mode", ONE, APPROVALS, .key = SETTING_APPROVAL_MODE},
    {"approvalMode", ONE, IN_TOOLS, .key = SETTING_APPROVAL_MODE},
    {"auto_approve", SWITCH, APPROVALS, .key = SETTING_AUTO_APPROVE},
    {"sandbox_approval", SWITCH, IN_GRANULAR, .key = SETTING_ASK_SANDBOX},
    {"rules", SWITCH, IN_GRANULAR, .key = SETTING_ASK_RULES},
    {"skill_approval", SWITCH, IN_GRANULAR, .key = SETTING_ASK_SKILL},
    {"request_permissions", SWITCH, IN_GRANULAR, .key = SETTING_ASK_PERMISSIONS},
    {"mcp_elicitations", SWITCH, IN_GRANULAR, .key = SETTING_ASK_MCP},
    {"granular", TABLE, APPROVALS, .inner = IN_GRANULAR},
    {"tools", TABLE, APPROVALS, .inner = IN_TOOLS},
    {"limits", TABLE, IN_PROFILE | IN_PLATFORM | DEFAULTS, .inner = IN_LIMITS},
    {"linux", TABLE, IN_PROFILE | IN_CONFIG, .inner = IN_PLATFORM, .platform = PLATFORM_LINUX},
    {"macos", TABLE, IN_PROFILE | IN_CONFIG, .inner = IN_PLATFORM, .platform = PLATFORM_MACOS},
    {"linux", TABLE, IN_DEFAULTS, .inner = IN_DEFAULTS_PLATFORM, .platform = PLATFORM_LINUX},
    {"macos", TABLE, IN_DEFAULTS, .inner = IN_DEFAULTS_PLATFORM, .platform = PLATFORM_MACOS},
    {"scratch", TABLE, IN_CONFIG, .inner = IN_SCRATCH},
    {"defaults", FOREIGN, .scopes = IN_CONFIG},
    {"profiles", FOREIGN, .scopes = IN_CONFIG},
    {"workspace", FOREIGN, .scopes = IN_CONFIG},
    {"vars", FOREIGN, .scopes = IN_CONFIG},
};

struct reading {
    struct report *report;
    struct layer *layer;
    enum schema_scope scope;
    enum platform platform;
};

static bool read_table(struct reading reading, const struct toml_node *table);

bool schema_expect(struct report *report, const struct toml_node *node, enum toml_kind kind,
                   const char *expected)
{
    if (node->kind != kind && node->key)
        return report_error(report, node->where, "\"%s\" must be %s", node->key->text, expected);
    if (node->kind != kind)
        return report_error(report, node->where, "expected %s", expected);
    bool cut = (kind == TOML_STRING && strlen(node->text) != node->size) ||
               (node->key && strlen(node->key->text) != node->key->size);
    return !cut || report_error(report, node->where, "a NUL character is not allowed here");
}

static bool add(const struct reading *reading, const struct key *key, const struct toml_node *node,
                enum toml_kind kind, const char *expected)
{
    if (!schema_expect(reading->report, node, kind, expected))
        return false;
    LIST_PUSH(reading->report->arena, &reading->layer->settings,
              (struct setting){key->key, reading->platform, key->name, node->text, node->where,
                               reading->layer});
    return true;
}

static bool read_list(const struct reading *reading, const struct key *key,
                      const struct toml_node *node)
{
    if (!schema_expect(reading->report, node, TOML_ARRAY, "a list of strings"))
        return report_hint(reading->report, "write %s = [\"...\"]", key->name);
    bool valid = true, empty = true;
    TOML_EACH (item, node) {
        empty = false;
        valid &= key->shape == NUMBERS && item->kind != TOML_STRING
                     ? add(reading, key, item, TOML_INTEGER, "a number")
                     : add(reading, key, item, TOML_STRING, "a string in quotes");
    }
    if (empty && key->key == SETTING_ONLY_HOSTS)
        return report_error(reading->report, node->where,
                            "for no host at all, write network = \"none\"");
    /* It reads as "nothing", but only an entry narrows the network. */
    if (empty && setting_has_trait(key->key, TRAIT_NARROWS_NETWORK) &&
        setting_has_trait(key->key, TRAIT_RESTRICTS))
        return report_error(reading->report, node->where,
                            "an empty \"%s\" would restrict nothing; remove it, or write "
                            "deny = [\"network\"]",
                            key->name);
    return valid;
}

/* It becomes what --param takes. */
static bool read_parameter(const struct reading *reading, const struct key *key,
                           const struct toml_node *node)
{
    static const char example[] = "a table such as { rights = \"ro\", within = \"/srv/jobs\" }";
    const char *rights = NULL, *within = NULL;
    if (!schema_expect(reading->report, node, TOML_TABLE, example))
        return false;
    TOML_EACH (member, node) {
        if (!text_is_among(member->key->text, TEXTS("rights", "within")))
            return report_error(reading->report, member->key->where,
                                "unknown key \"%s\"; a parameter is %s", member->key->text,
                                example);
        if (!schema_expect(reading->report, member, TOML_STRING, "a string in quotes"))
            return false;
        *(text_equal(member->key->text, "rights") ? &rights : &within) = member->text;
    }
    if (!rights || !within || strchr(rights, ':') || strchr(node->key->text, '='))
        return report_error(reading->report, node->key->where, "a parameter is a name and %s",
                            example);
    LIST_PUSH(reading->report->arena, &reading->layer->settings,
              (struct setting){
                  key->key, reading->platform, key->name,
                  text_format(reading->report->arena, "%s=%s:%s", node->key->text, rights, within),
                  node->key->where, reading->layer});
    return true;
}

static bool read_parameters(const struct reading *reading, const struct key *key,
                            const struct toml_node *table)
{
    if (!schema_expect(reading->report, table, TOML_TABLE, "a [table]"))
        return false;
    bool valid = true;
    TOML_EACH (node, table)
        valid &= read_parameter(reading, key, node);
    return valid;
}

static bool read_value(struct reading reading, const struct key *key, const struct toml_node *node)
{
    switch (key->shape) {
    case SWITCH:
        return add(&reading, key, node, TOML_BOOLEAN, "true or false, without quotes");
    case CHOICE:
        return add(&reading, key, node, node->kind == TOML_STRING ? TOML_STRING : TOML_BOOLEAN,
                   "true, false or \"preferred\"");
    case QUANTITY:
        return add(&reading, key, node, node->kind == TOML_INTEGER ? TOML_INTEGER : TOML_STRING,
                   "a string in quotes");
    case ONE:
    case EITHER:
        if (key->shape == ONE || node->kind != TOML_ARRAY)
            return add(&reading, key, node, TOML_STRING, "a string in quotes");
        return read_list(&reading, key, node);
    case MANY:
    case NUMBERS:
        return read_list(&reading, key, node);
    case PARAMETERS:
        return read_parameters(&reading, key, node);
    default:
        reading.scope = key->inner;
        reading.platform = key->platform ? key->platform : reading.platform;
        return schema_expect(reading.report, node, TOML_TABLE, "a [table]") &&
               (key->shape == FOREIGN || read_table(reading, node));
    }
}

static const struct key *find_key(unsigned scopes, const struct toml_key *name)
{
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (key->scopes & scopes && *key->name == *name->text &&
            text_equal(key->name, name->text) && strlen(key->name) == name->size)
            return key;
    return NULL;
}

static bool refuse_key(const struct reading *reading, const struct toml_key *name)
{
    text_list choices = {0};
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (key->scopes & reading->scope)
            LIST_PUSH(reading->report->arena, &choices, key->name);
    report_error(reading->report, name->where, "unknown key \"%s\"", name->text);
    if (reading->scope & IN_PROFILE && text_equal(name->text, "network"))
        return report_hint(reading->report, "write allow = [\"network\"] or deny = [\"network\"]");
    if (!find_key(~0U, name))
        return report_suggest(reading->report, name->text, &choices);
    return report_hint(reading->report, "it belongs in another table; this one takes: %s",
                       text_join(reading->report->arena, &choices, ", "));
}

static bool read_table(struct reading reading, const struct toml_node *table)
{
    bool valid = true;
    for (int platforms = 0; platforms <= 1; platforms++) {
        TOML_EACH (node, table) {
            const struct key *key = find_key(reading.scope, node->key);
            if (platforms == (key && key->platform))
                valid &= key ? read_value(reading, key, node) : refuse_key(&reading, node->key);
        }
    }
    return valid;
}

bool schema_read(struct report *report, const struct toml_node *table, enum schema_scope scope,
                 struct layer *layer)
{
    return schema_expect(report, table, TOML_TABLE, "a [table]") &&
           read_table((struct reading){report, layer, scope, PLATFORM_ANY}, table);
}
