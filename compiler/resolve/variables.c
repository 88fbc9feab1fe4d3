/* The variables of path entries. The fixed ones are roots, and stay symbolic until launch. The
 * rest are read now, and their values are literal bytes. */
#include "compiler/resolve/resolver.h"
#include "stub/blob/places.h"

static const char tool_variables[][20] = {
    "CARGO_HOME",       "RUSTUP_HOME",
    "GOPATH",           "GOBIN",
    "GOMODCACHE",       "NVM_DIR",
    "VOLTA_HOME",       "PNPM_HOME",
    "BUN_INSTALL",      "DENO_DIR",
    "NPM_CONFIG_CACHE", "PYENV_ROOT",
    "UV_CACHE_DIR",     "PIPX_HOME",
    "RBENV_ROOT",       "NODENV_ROOT",
    "SDKMAN_DIR",       "MISE_DATA_DIR",
    "ASDF_DATA_DIR",    "CODEX_HOME",
    "JAVA_HOME",        "CLAUDE_CONFIG_DIR",
    "SSH_AUTH_SOCK",    "PI_CODING_AGENT_DIR",
    "OPENCODE_CONFIG",  "OPENCODE_CONFIG_DIR",
    "VIRTUAL_ENV",      "CONDA_PREFIX",
};

/* The system root if the name is no root's. */
static enum blob_root root_named(const char *name)
{
    for (enum blob_root root = BLOB_ROOT_WORKSPACE; root <= BLOB_ROOT_RUNTIME; root++)
        if (text_equal(name, blob_root_name(root) + 1) ||
            (places_xdg_name(root) && text_equal(name, places_xdg_name(root))))
            return root;
    return text_equal(name, "TMPDIR") ? BLOB_ROOT_TEMP : BLOB_ROOT_SYSTEM;
}

static bool is_tool_variable(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(tool_variables); i++)
        if (text_equal(name, tool_variables[i]))
            return true;
    return text_is_among(name, network_certificate_variables);
}

bool variables_accept_path(struct resolver *resolver, const char *path, struct place *place)
{
    if (!path || *path != '/')
        return false;
    path = path_tidy(resolver->arena, path);
    *place = roots_place(resolver->roots, path, BLOB_ROOT_HOME);
    if (roots_is_too_wide(resolver->roots, path) || resolver->policy->portable)
        return !roots_is_too_wide(resolver->roots, path);
    struct host_walk walk = host_walk(resolver->host, "/", path);
    if (!roots_is_too_wide(resolver->roots, walk.real))
        return true;
    /* Ignoring it brings in a fallback, which a link must not be able to choose. */
    policy_trust_links(resolver->arena, &resolver->links, &walk.links,
                       text_concat(resolver->arena, "a tool's directory, ",
                                   text_concat(resolver->arena, path, ",")));
    return false;
}

static bool define(struct resolver *resolver, const struct setting *setting)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    size_t size = strspn(setting->value, letters);
    const char *name = text_copy(resolver->arena, setting->value, size),
               *value = setting->value + size + 1;
    if (!size || setting->value[size] != '=' || (*name >= '0' && *name <= '9'))
        return report_error(resolver->report, setting->where,
                            "%s: expected NAME=PATH, with letters, digits and _ in NAME",
                            setting->name);
    if (root_named(name))
        return report_error(resolver->report, setting->where,
                            "$%s is fixed, and cannot be redefined", name);
    struct place *place = ARENA_NEW(resolver->arena, struct place);
    *table_enter(resolver->arena, &resolver->variables, name, size) = place;
    if (text_starts_with(value, "~/")) {
        *place = (struct place){BLOB_ROOT_HOME,
                                path_tidy(resolver->arena, value + strspn(value + 1, "/") + 1)};
        if (*place->path && !path_within("..", place->path))
            return true;
    } else if (variables_accept_path(resolver, value, place)) {
        *place = (struct place){BLOB_ROOT_SYSTEM, path_tidy(resolver->arena, value) + 1};
        return true;
    }
    return report_error(resolver->report, setting->where,
                        "$%s must be an absolute path other than /, home or above home, not \"%s\"",
                        name, value);
}

bool variables_define(struct resolver *resolver)
{
    bool valid = true;
    LIST_EACH (setting, &resolver->policy->path_variables)
        valid &= define(resolver, *setting);
    return valid;
}

static const char *read_environment(const struct resolver *resolver, const char *name)
{
    return resolver->policy->portable ? NULL : host_variable(resolver->host, name);
}

/* Whether `${XDG_CACHE_HOME:-...}` should take its fallback. One that only spells out the usual
 * place need not, and that keeps the entry bound at launch. */
static bool prefers_fallback(struct resolver *resolver, const struct entry_part *part,
                             enum blob_root root)
{
    if (!part->has_fallback || !text_starts_with(part->text, "XDG_"))
        return false;
    const struct entry_part *first = part->fallback, *second = first ? first->next : NULL;
    const char *usual = places_xdg_default(resolver->policy->target, root);
    if (usual && second && !second->next && first->kind == ENTRY_VARIABLE &&
        text_equal(first->text, "HOME") && *second->text == '/' &&
        text_equal(second->text + 1, usual))
        return false;
    struct place ignored;
    return !variables_accept_path(resolver, read_environment(resolver, part->text), &ignored);
}

static bool reads_environment(const struct resolver *resolver, const struct entry_part *part)
{
    if (root_named(part->text))
        return part->has_fallback && text_starts_with(part->text, "XDG_");
    return is_tool_variable(part->text) &&
           !table_find(&resolver->variables, part->text, strlen(part->text));
}

static bool look_up(struct resolver *resolver, const struct entry_part *part, struct place *place)
{
    *place = (struct place){root_named(part->text), ""};
    if (place->root)
        return !prefers_fallback(resolver, part, place->root);
    const struct place *defined = table_find(&resolver->variables, part->text, strlen(part->text));
    if (defined)
        *place = *defined;
    return defined ||
           (is_tool_variable(part->text) &&
            variables_accept_path(resolver, read_environment(resolver, part->text), place));
}

static bool refuse_unknown(struct resolver *resolver, const char *name, struct location where)
{
    text_list names = {0};
    for (enum blob_root root = BLOB_ROOT_WORKSPACE; root <= BLOB_ROOT_RUNTIME; root++) {
        LIST_PUSH(resolver->arena, &names, blob_root_name(root) + 1);
        LIST_PUSH(resolver->arena, &names,
                  places_xdg_name(root) ? places_xdg_name(root) : "TMPDIR");
    }
    for (size_t i = 0; i < COUNT_OF(tool_variables); i++)
        LIST_PUSH(resolver->arena, &names, tool_variables[i]);
    LIST_EACH (setting, &resolver->policy->path_variables)
        LIST_PUSH(resolver->arena, &names,
                  text_split(resolver->arena, (*setting)->value, '=').items[0]);
    report_error(resolver->report, where, "unknown variable $%s", name);
    if (text_nearest(name, &names))
        return report_suggest(resolver->report, name, &names);
    return report_hint(
        resolver->report,
        "define it under [vars] or with --var, give it a fallback, or write $$ for a dollar sign");
}

/* The parts with every variable replaced: each a piece of text, a wildcard (no text) or a place. */
struct piece {
    const char *text;
    bool is_place;
    enum blob_root root;
};

struct pieces {
    LIST(struct piece) list;
    bool from_host;
    const char *unset;
};

static bool substitute(struct resolver *resolver, const struct entry_part *part,
                       struct location where, struct pieces *pieces)
{
    for (; part; part = part->next) {
        struct place place;
        pieces->from_host |= part->kind == ENTRY_VARIABLE && reads_environment(resolver, part);
        if (part->kind != ENTRY_VARIABLE)
            LIST_PUSH(resolver->arena, &pieces->list,
                      (struct piece){.text = part->kind == ENTRY_TEXT ? part->text : NULL});
        else if (look_up(resolver, part, &place))
            LIST_PUSH(resolver->arena, &pieces->list, (struct piece){place.path, true, place.root});
        else if (part->has_fallback && !substitute(resolver, part->fallback, where, pieces))
            return false;
        else if (!part->has_fallback && !is_tool_variable(part->text))
            return refuse_unknown(resolver, part->text, where);
        else if (!part->has_fallback)
            pieces->unset = part->text;
    }
    return true;
}

static void add_located(struct resolver *resolver, const struct piece *piece, struct buffer *text,
                        const char **unset)
{
    const char *root = resolver->roots->named[piece->root];
    if (root)
        buffer_add_text(text, path_join(resolver->arena, root, piece->text));
    else
        *unset = blob_root_name(piece->root) + 1;
}

bool variables_expand(struct resolver *resolver, const struct entry_part *parts,
                      struct location where, struct expansion *expansion)
{
    struct pieces pieces = {0};
    if (!substitute(resolver, parts, where, &pieces))
        return false;
    *expansion = (struct expansion){
        .text.arena = resolver->arena, .from_host = pieces.from_host, .unset = pieces.unset};
    for (size_t i = 0; i < pieces.list.count; i++) {
        const struct piece *piece = &pieces.list.items[i],
                           *next = i + 1 < pieces.list.count ? piece + 1 : NULL;
        /* "$HOME-old" is beside the root, not below it. */
        bool stays_below =
            piece->is_place &&
            (*piece->text || !next || (next->text && !next->is_place && *next->text == '/'));
        if (i == 0 && stays_below) {
            expansion->root = piece->root;
            buffer_add_text(&expansion->text, *piece->text ? "/" : "");
            buffer_add_text(&expansion->text, piece->text);
        } else if (piece->is_place) {
            add_located(resolver, piece, &expansion->text, &expansion->unset);
            expansion->from_host |= piece->root != BLOB_ROOT_SYSTEM;
        } else {
            buffer_add(&expansion->text, piece->text ? piece->text : "",
                       piece->text ? strlen(piece->text) : 1);
        }
    }
    return true;
}

static void join_value(struct resolver *resolver, const struct pieces *pieces, struct value *value)
{
    struct buffer marked = {.arena = resolver->arena}, plain = {.arena = resolver->arena};
    const char *unset = NULL;
    LIST_EACH (piece, &pieces->list) {
        if (piece->root) {
            buffer_add(&marked, (const char[]){BLOB_ROOT_MARK, (char)('A' + piece->root)}, 2);
            value->rooted = true;
        }
        buffer_add_text(&marked, piece->is_place && *piece->text ? "/" : "");
        buffer_add_text(&marked, piece->text);
        if (piece->is_place)
            add_located(resolver, piece, &plain, &unset);
        else
            buffer_add_text(&plain, piece->text);
    }
    value->marked = pieces->unset ? NULL : buffer_text(&marked);
    value->plain = pieces->unset || unset ? NULL : buffer_text(&plain);
}

/* NULL if it names a root that is not set. */
static const char *fill_roots(struct resolver *resolver, const char *marked)
{
    struct buffer plain = {.arena = resolver->arena};
    for (const char *at = marked; *at; at++) {
        if (*at != BLOB_ROOT_MARK)
            buffer_add_char(&plain, *at);
        else if (resolver->roots->named[*++at - 'A'])
            buffer_add_text(&plain, resolver->roots->named[*at - 'A']);
        else
            return NULL;
    }
    return buffer_text(&plain);
}

/* NAME=${NAME:-FALLBACK}, where NAME is a tool's directory and FALLBACK is the same everywhere. */
static bool is_own_value_or_fallback(struct resolver *resolver, const struct variable_rule *rule,
                                     const struct entry_part *part)
{
    struct pieces fallback = {0};
    return !part->next && part->has_fallback && text_equal(part->text, rule->name) &&
           is_tool_variable(rule->name) &&
           !text_is_among(rule->name, network_certificate_variables) &&
           substitute(resolver, part->fallback, rule->origin->where, &fallback) &&
           !fallback.from_host && !fallback.unset;
}

static void expand_stored_value(struct resolver *resolver, const struct variable_rule *rule,
                                struct value *value)
{
    struct place place;
    struct pieces pieces = {0};
    if (rule->is_fallback &&
        variables_accept_path(resolver, read_environment(resolver, rule->name), &place)) {
        LIST_PUSH(resolver->arena, &pieces.list, (struct piece){place.path, true, place.root});
        join_value(resolver, &pieces, value);
    } else if (rule->has_root_marks) {
        value->rooted = true;
        value->plain = fill_roots(resolver, rule->value);
    }
}

bool variables_expand_value(struct resolver *resolver, const struct variable_rule *rule,
                            struct value *value)
{
    *value = (struct value){.marked = rule->value, .plain = rule->value};
    if (rule->tier == TIER_STORED) {
        expand_stored_value(resolver, rule, value);
        return true;
    }
    enum layer_kind kind = rule->origin->layer->kind;
    if (!rule->value || kind == LAYER_FLAGS || kind == LAYER_DEFAULTS)
        return true;
    struct entry_syntax syntax;
    struct pieces pieces = {0};
    if (strchr(rule->value, BLOB_ROOT_MARK))
        return report_error(resolver->report, rule->origin->where,
                            "a value cannot hold the character U+0001");
    if (!entry_parse_value(resolver->report, rule->value, rule->origin->where, &syntax) ||
        !substitute(resolver, syntax.parts, rule->origin->where, &pieces))
        return false;
    join_value(resolver, &pieces, value);
    if (!resolver->policy->portable || !pieces.from_host)
        return true;
    value->is_left_to_link = is_own_value_or_fallback(resolver, rule, syntax.parts);
    if (!value->is_left_to_link && kind != LAYER_BUILT_IN)
        report_note(resolver->report,
                    "a portable blob keeps the value that %s has when no variable is set",
                    rule->name);
    return true;
}
