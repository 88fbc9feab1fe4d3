#include "compiler/audit/comparison.h"

#include "compiler/audit/calls.h"
#include "compiler/audit/describe.h"
#include "compiler/audit/patterns.h"
#include "compiler/merge/policy.h"
#include "compiler/resolve/coverage.h"
#include "stub/names.h"

/* Shifted by this, the rights that come from a path that a launch makes sure exists. */
enum { SURE_SHIFT = 8 };

struct reach {
    struct coverage roots[BLOB_ROOT_COUNT];
    struct table exact[BLOB_ROOT_COUNT]; /* a path's flags */
};

void comparison_gain(struct comparison *comparison, const char *topic, const char *text,
                     const struct origin *origin)
{
    LIST_PUSH(comparison->arena, &comparison->gains, (struct gain){topic, text, origin});
}

void comparison_gain_item(struct comparison *comparison, const char *topic, const struct item *item,
                          unsigned rights, const char *remark)
{
    comparison_gain(comparison, topic,
                    text_concat(comparison->arena, describe_item(comparison->arena, item), remark),
                    item_origin(item, rights));
}

void comparison_gain_lifted(struct comparison *comparison, const char *topic,
                            const char *restriction)
{
    comparison_gain(comparison, topic,
                    text_concat(comparison->arena,
                                comparison->backwards ? "now: " : "no longer: ", restriction),
                    NULL);
}

static const char *in_base(const struct comparison *comparison, const char *text)
{
    return text_format(comparison->arena, " (%s %s)", comparison->backwards ? "now" : "was", text);
}

static void survey(struct arena *arena, const struct decoded *decoded, struct reach *reach)
{
    *reach = (struct reach){0};
    LIST_EACH (item, &decoded->sections[BLOB_RULES]) {
        const struct blob_record *rule = &item->record;
        bool sure = !(rule->flags & BLOB_SKIP_MISSING) || rule->flags & BLOB_CREATE_DIRECTORY;
        unsigned rights = rule->flags & BLOB_RIGHTS;
        coverage_add(arena, &reach->roots[rule->root], rule->data,
                     rights | (sure ? rights << SURE_SHIFT : 0));
        unsigned *flags = table_value(arena, &reach->exact[rule->root], rule->data, sizeof *flags);
        *flags |= rule->flags;
    }
}

static unsigned reach_at(const struct reach *reach, const struct blob_record *rule)
{
    return coverage_at(&reach->roots[rule->root], rule->data) |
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

/* Linking follows symlinks, so a path below a grant could end up anywhere. It also distrusts links
 * in writable places, so giving up a write grant can bring a link to life. */
static bool links_alike(const struct reach *base, const struct reach *own,
                        const struct blob_record *rule)
{
    unsigned rights = rule->flags & BLOB_RIGHTS;
    return (flags_at(base, rule) & rights) == rights &&
           (flags_at(base, rule) & BLOB_WRITE ||
            !(reach_at(base, rule) & ~reach_at(own, rule) & BLOB_WRITE));
}

static void compare_rules(struct comparison *comparison)
{
    struct reach base, own;
    bool linked = decoded_is_linked(comparison->candidate);
    survey(comparison->arena, comparison->base, &base);
    if (!linked)
        survey(comparison->arena, comparison->candidate, &own);
    LIST_EACH (item, &comparison->candidate->sections[BLOB_RULES]) {
        const struct blob_record *rule = &item->record;
        unsigned had = reach_at(&base, rule), gained = rule->flags & BLOB_RIGHTS & ~had;
        if (gained)
            comparison_gain_item(comparison, "path", item, gained,
                                 had ? in_base(comparison, setting_rights_name(had)) : "");
        else if (rule->flags & BLOB_CREATE && !creates_alike(&base, rule))
            comparison_gain_item(comparison, "path", item, BLOB_RIGHTS,
                                 comparison->backwards ? " (no longer created)" : " (now created)");
        else if (!linked && !links_alike(&base, &own, rule))
            comparison_gain_item(comparison, "path", item, BLOB_RIGHTS,
                                 " (may be a symlink; link both blobs to compare)");
    }
}

static bool same_content(const struct blob_record *a, const struct blob_record *b)
{
    return a->kind == b->kind && a->root == b->root && a->value == b->value &&
           text_equal(a->data, b->data);
}

/* Whether the base has this record, with all of its flags. */
static bool base_has(const struct comparison *comparison, const struct item *item)
{
    LIST_EACH (other, &comparison->base->sections[item->section])
        if (same_content(&other->record, &item->record) &&
            !(item->record.flags & ~other->record.flags))
            return true;
    return false;
}

static void compare_deferred(struct comparison *comparison)
{
    bool has_entries = false;
    LIST_EACH (item, &comparison->candidate->sections[BLOB_DEFERRED]) {
        has_entries |= item->record.kind == BLOB_DEFERRED_ENTRY;
        if (!base_has(comparison, item))
            comparison_gain_item(comparison, "deferred", item, BLOB_RIGHTS, "");
    }
    /* An entry falls back on something else when its variable goes. */
    struct comparison reverse = {
        comparison->arena, comparison->candidate, comparison->base, {0}, false};
    LIST_EACH (variable, &comparison->base->sections[BLOB_DEFERRED]) {
        if (!has_entries || variable->record.kind != BLOB_DEFERRED_VARIABLE ||
            base_has(&reverse, variable))
            continue;
        const char *name = text_until(comparison->arena, variable->record.data, "=");
        LIST_EACH (item, &comparison->candidate->sections[BLOB_DEFERRED])
            if (item->record.kind == BLOB_DEFERRED_ENTRY && strstr(item->record.data, name))
                comparison_gain_item(comparison, "deferred", item, BLOB_RIGHTS,
                                     " (its variable differs)");
    }
}

static bool base_sets(const struct comparison *comparison, const struct item *item)
{
    /* Only the first assignment to a name is ever used. */
    LIST_EACH (other, &comparison->base->sections[BLOB_ENVIRONMENT])
        if (other->record.kind == BLOB_ENV_SET &&
            names_equal(other->record.data, item->record.data))
            return same_content(&other->record, &item->record) &&
                   other->record.flags == item->record.flags;
    return false;
}

static bool variable_is_within(const struct comparison *comparison, const struct item *item)
{
    switch (item->record.kind) {
    case BLOB_ENV_PASS:
        return patterns_also_passed(comparison->arena, comparison->candidate, item,
                                    comparison->base);
    case BLOB_ENV_SET:
        return base_sets(comparison, item) ||
               network_needs_variable(comparison->arena, &comparison->candidate->blob,
                                      item->record.data);
    case BLOB_ENV_SEARCH:
        /* One at the front of PATH decides what every name runs, as setting PATH does. */
        return !(item->record.flags & BLOB_ENV_LEADING) || base_has(comparison, item);
    default:
        return true;
    }
}

/* Two blobs with the same glob can differ only in what they withhold from it. */
static const char *example_passed(const struct comparison *comparison, const struct item *item)
{
    struct blob_record decider;
    LIST_EACH (other, &comparison->base->sections[BLOB_ENVIRONMENT])
        if (other->record.kind == BLOB_ENV_WITHHOLD && item->record.kind == BLOB_ENV_PASS &&
            names_decide(&comparison->candidate->blob, other->record.data, &decider) >= 0 &&
            decider.data == item->record.data && names_is_glob(item->record.data))
            return text_format(comparison->arena, " (such as %s)", other->record.data);
    return "";
}

static void compare_environment(struct comparison *comparison)
{
    LIST_EACH (item, &comparison->candidate->sections[BLOB_ENVIRONMENT])
        if (!variable_is_within(comparison, item))
            comparison_gain_item(comparison, "environment", item, 0,
                                 example_passed(comparison, item));
}

static void compare_limits(struct comparison *comparison)
{
    LIST_EACH (limit, &comparison->base->sections[BLOB_LIMITS]) {
        const struct item *own = NULL;
        LIST_EACH (item, &comparison->candidate->sections[BLOB_LIMITS])
            own = item->record.kind == limit->record.kind ? item : own;
        const char *before = in_base(comparison, describe_item(comparison->arena, limit));
        if (!own)
            comparison_gain(comparison, "limit",
                            text_format(comparison->arena, "no %s%s",
                                        blob_limit_name(limit->record.kind), before),
                            NULL);
        else if (own->record.value > limit->record.value ||
                 limit->record.flags & ~own->record.flags)
            comparison_gain_item(comparison, "limit", own, 0, before);
    }
}

static void compare_filters(struct comparison *comparison)
{
    const struct blob *base = &comparison->base->blob, *own = &comparison->candidate->blob;
    text_list calls = {0};
    for (unsigned abi = 1; abi <= UINT8_MAX; abi++) {
        struct blob_record before = blob_filter(base, abi), after = blob_filter(own, abi);
        text_list gained = before.value == abi || after.value == abi
                               ? calls_gained(comparison->arena, own->target, &before, &after)
                               : (text_list){0};
        LIST_EACH (call, &gained)
            LIST_PUSH(comparison->arena, &calls, *call);
    }
    text_list_sort(&calls);
    LIST_EACH (call, &calls)
        comparison_gain(comparison, "syscall", *call, NULL);
}

static bool has_statement(const struct decoded *decoded, const char *text)
{
    LIST_EACH (item, &decoded->sections[BLOB_SEATBELT])
        if (text_equal(item->record.data, text))
            return true;
    return false;
}

/* The statements that are no grants of paths are compared as text. Those that pin a hole's
 * ancestors matter only to a candidate that has holes. */
static void compare_statements(struct comparison *comparison)
{
    const struct decoded *base = comparison->base, *own = comparison->candidate;
    LIST_EACH (item, &own->sections[BLOB_SEATBELT])
        if (text_starts_with(item->record.data, "(allow") &&
            !has_statement(base, item->record.data))
            comparison_gain_item(comparison, "seatbelt", item, 0, "");
    LIST_EACH (item, &base->sections[BLOB_SEATBELT])
        if (text_starts_with(item->record.data, "(deny") &&
            !has_statement(own, item->record.data) &&
            (own->sections[BLOB_HOLES].count || !text_starts_with(item->record.data, "(deny file")))
            comparison_gain_lifted(comparison, "seatbelt", item->record.data);
}

static bool same_section(const struct comparison *comparison, enum blob_section section)
{
    struct blob_span a = comparison->base->blob.sections[section],
                     b = comparison->candidate->blob.sections[section];
    return a.end - a.at == b.end - b.at &&
           (!a.at || memcmp(a.at, b.at, (size_t)(a.end - a.at)) == 0);
}

/* A base with no command runs any, so it is a ceiling for all. Two different ones cannot be ranked.
 */
static void compare_launch(struct comparison *comparison)
{
    const struct decoded *base = comparison->base, *own = comparison->candidate;
    text_list words = decoded_command(comparison->arena, own);
    if (!same_section(comparison, BLOB_WORKSPACE))
        comparison_gain(comparison, "workspace", describe_workspace(comparison->arena, own), NULL);
    if (words.count && !same_section(comparison, BLOB_COMMAND) &&
        (base->sections[BLOB_COMMAND].count || !decoded_is_linked(own)))
        comparison_gain(comparison, "command", text_shell_line(comparison->arena, &words), NULL);
}

gain_list compare_gains(struct arena *arena, const struct decoded *base,
                        const struct decoded *candidate, bool backwards)
{
    struct comparison comparison = {arena, base, candidate, {0}, backwards};
    if (base->blob.target != candidate->blob.target) {
        comparison_gain(&comparison, "target",
                        text_concat(arena, blob_target_name(candidate->blob.target),
                                    " (different systems cannot be compared)"),
                        NULL);
        return comparison.gains;
    }
    compare_launch(&comparison);
    compare_rules(&comparison);
    compare_deferred(&comparison);
    compare_holes(&comparison);
    compare_views(&comparison);
    compare_network(&comparison);
    compare_environment(&comparison);
    compare_limits(&comparison);
    (candidate->blob.target == BLOB_MACOS ? compare_statements : compare_filters)(&comparison);
    return comparison.gains;
}
