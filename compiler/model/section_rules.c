/* PATH: the grants, each of which becomes a Landlock rule. */
#include "compiler/model/sections.h"
#include "compiler/resolve/coverage.h"
#include "stub/blob/places.h"

static const char *describe_rule(struct arena *arena, const struct item *item)
{
    unsigned flags = item->record.flags;
    if (item->parameter)
        return text_format(arena, "%-3s %s (parameter %s: the paths in it that a launch gives)",
                           setting_rights_name(flags), describe_place(arena, item),
                           item->parameter);
    return text_format(arena, "%-3s %s%s%s%s", setting_rights_name(flags),
                       flags & BLOB_SKIP_MISSING ? "?" : "", flags & BLOB_CREATE ? "+" : "",
                       place_name(arena, item_place(item)),
                       flags & BLOB_CREATE_DIRECTORY ? "/" : "");
}

const char *describe_grant(struct arena *arena, const struct item *item)
{
    return text_format(
        arena, "%s %s%s", setting_rights_name(item->record.flags), describe_place(arena, item),
        item->parameter ? text_format(arena, " (parameter %s)", item->parameter) : "");
}

static json_t *convert_rule(struct arena *arena, const struct item *item)
{
    unsigned flags = item->record.flags;
    return json_pack("{s:o, s:s, s:o, s:s, s:b, s:s?, s:o}", "path",
                     json_text(arena, place_name(arena, item_place(item))), "root",
                     item->record.root ? blob_root_name(item->record.root) : "/", "relative",
                     json_text(arena, item->record.data), "rights", setting_rights_name(flags),
                     "optional", (flags & BLOB_SKIP_MISSING) != 0, "create",
                     flags & BLOB_CREATE_FILE        ? "file"
                     : flags & BLOB_CREATE_DIRECTORY ? "directory"
                                                     : NULL,
                     "parameter", json_text(arena, item->parameter));
}

/* Shifted by this, the rights that come from a path that a launch makes sure exists. */
enum { SURE_SHIFT = 8 };

struct reach {
    struct coverage roots[BLOB_ROOT_COUNT], terminals;
    struct table exact[BLOB_ROOT_COUNT]; /* a path's flags */
    /* For one launch, where "$HOME/a" and "/home/you/a" are known to be the same. */
    const struct comparison *comparison;
    struct coverage located;
};

/* The rule's real path in the one launch that is compared, or NULL. */
static const char *locate(const struct comparison *comparison, const struct blob_record *rule)
{
    const char *root = comparison->roots && rule->root != BLOB_ROOT_TEMP
                           ? comparison->roots->real[rule->root]
                           : NULL;
    return root ? path_join(comparison->arena, root, rule->data) : NULL;
}

static void survey(const struct comparison *comparison, bool with_bounds, struct reach *reach)
{
    struct arena *arena = comparison->arena;
    const struct decoded *decoded = comparison->base;
    *reach = (struct reach){.comparison = comparison};
    LIST_EACH (item, &decoded->sections[BLOB_RULES]) {
        const struct blob_record *rule = &item->record;
        if (item->parameter && !with_bounds)
            continue;
        bool sure = !(rule->flags & BLOB_SKIP_MISSING) || rule->flags & BLOB_CREATE_DIRECTORY;
        unsigned rights = rule->flags & BLOB_RIGHTS;
        coverage_add(arena, &reach->roots[rule->root], rule->data,
                     rights | (sure ? rights << SURE_SHIFT : 0));
        const char *real = locate(comparison, rule);
        if (real)
            coverage_add(arena, &reach->located, real, rights | (sure ? rights << SURE_SHIFT : 0));
        if (!rule->root &&
            (decoded->blob.target == BLOB_MACOS || !blob_rule_spares_terminals(rule)))
            coverage_add(arena, &reach->terminals, rule->data,
                         rights | (sure ? rights << SURE_SHIFT : 0));
        unsigned *flags = table_value(arena, &reach->exact[rule->root], rule->data, sizeof *flags);
        *flags |= rule->flags;
    }
}

static unsigned reach_at(const struct reach *reach, const struct blob_record *rule)
{
    /* A grant of / with no writing leaves the terminals out, so only another rule can hold them. */
    if (place_holds_terminals((struct place){rule->root, rule->data}))
        return coverage_at(&reach->terminals, rule->data);
    const char *real = locate(reach->comparison, rule);
    return coverage_at(&reach->roots[rule->root], rule->data) |
           (real ? coverage_at(&reach->located, real) : 0) |
           coverage_at(&reach->roots[BLOB_ROOT_SYSTEM],
                       rule->root == BLOB_ROOT_PROCESS ? "proc" : "");
}

static unsigned flags_at(const struct reach *reach, const struct blob_record *rule)
{
    const unsigned *flags = table_find(&reach->exact[rule->root], rule->data, rule->size);
    return flags ? *flags : 0;
}

/* A rule that creates its path takes effect where an optional one would be skipped. So the base
 * must create the path too or be able to, and hold the rights whether or not the path exists. */
static bool creates_alike(const struct reach *base, const struct blob_record *rule)
{
    unsigned sure = reach_at(base, rule) >> SURE_SHIFT, exact = flags_at(base, rule);
    bool base_creates = rule->flags & exact & BLOB_CREATE;
    return (base_creates || sure & BLOB_WRITE) &&
           !(rule->flags & BLOB_RIGHTS & ~sure & ~(base_creates ? exact : 0));
}

/* Linking follows symlinks, so a path below a grant could end up anywhere. */
static bool links_alike(const struct reach *base, const struct blob_record *rule)
{
    return !(rule->flags & BLOB_RIGHTS & ~flags_at(base, rule));
}

static void compare_rules(struct comparison *comparison)
{
    struct reach granted, bounded;
    bool linked = decoded_is_linked(comparison->candidate);
    /* A launch need not fill a parameter, so the base's bounds make up only for other bounds. */
    survey(comparison, false, &granted);
    survey(comparison, true, &bounded);
    LIST_EACH (item, &comparison->candidate->sections[BLOB_RULES]) {
        const struct blob_record *rule = &item->record;
        const struct reach *base = item->parameter ? &bounded : &granted;
        unsigned had = reach_at(base, rule), gained = rule->flags & BLOB_RIGHTS & ~had;
        if (gained)
            comparison_gain_item(comparison, "path", item, gained,
                                 had ? comparison_in_base(comparison, setting_rights_name(had))
                                     : "");
        else if (rule->flags & BLOB_CREATE && !creates_alike(base, rule))
            comparison_gain_item(comparison, "path", item, BLOB_RIGHTS,
                                 comparison->backwards ? " (no longer created)" : " (now created)");
        else if (!linked && !links_alike(base, rule))
            comparison_gain_item(comparison, "path", item, BLOB_RIGHTS,
                                 comparison->base_is_ceiling
                                     ? " (may be a symlink; list it in the ceiling)"
                                     : " (may be a symlink; link both blobs to compare)");
    }
}

static void add_stale(const struct evaluator *evaluator, stale_list *stale)
{
    struct arena *arena = evaluator->host->arena;
    LIST_EACH (rule, &evaluator->rules)
        if (rule->state == RULE_STALE)
            LIST_PUSH(
                arena, stale,
                (struct stale_part){
                    text_format(arena, "%s: %s", describe_place(arena, rule->item), rule->problem),
                    text_format(arena, "\"%s\" is stale, because %s: recompile",
                                describe_grant(arena, rule->item), rule->problem),
                    item_origin(rule->item, 0)});
}

const struct section_type section_rules = {
    .section = BLOB_RULES,
    .describe = describe_rule,
    .heading = "paths",
    .json_key = "rules",
    .convert = convert_rule,
    .compare = compare_rules,
    .add_stale = add_stale,
};
