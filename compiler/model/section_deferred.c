/* LINK: what a portable blob leaves to bullec link. */
#include "compiler/model/sections.h"

static const char *describe_deferred(struct arena *arena, const struct item *item)
{
    const struct blob_record *record = &item->record;
    if (record->kind == BLOB_DEFERRED_ENTRY)
        return text_format(arena, "%-3s %s", setting_rights_name(record->flags), record->data);
    if (record->kind == BLOB_DEFERRED_VARIABLE)
        return text_concat(arena, "with ", record->data);
    return text_format(arena, "the targets of links%s%s%s",
                       record->flags & BLOB_GRANT_COMMAND ? ", the command" : "",
                       record->flags & BLOB_GRANT_LIBRARIES ? ", the command's libraries" : "",
                       record->flags & BLOB_LINK_STRICTLY ? ", with --strict" : "");
}

static json_t *convert_deferred(struct arena *arena, const struct item *item)
{
    static const char *const kinds[] = {"links", "entry", "variable"};
    const struct blob_record *record = &item->record;
    return json_pack(
        "{s:s, s:o, s:s?}", "kind", kinds[record->kind], "text",
        json_text(arena,
                  record->kind == BLOB_DEFERRED_LINKS ? describe_item(arena, item) : record->data),
        "rights", record->kind == BLOB_DEFERRED_ENTRY ? setting_rights_name(record->flags) : NULL);
}

static void add_json(struct arena *arena, const struct decoded *decoded, json_t *json)
{
    (void)arena;
    json_object_set_new(json, "linked", json_boolean(decoded_is_linked(decoded)));
}

/* Whether linking has anything to look up. A root alone is bound, and not looked up. */
static bool could_find_more(const struct decoded *decoded)
{
    LIST_EACH (rule, &decoded->sections[BLOB_RULES])
        if (rule->record.size && !place_is_device(item_place(rule)))
            return true;
    return decoded->sections[BLOB_DEFERRED].count > 1 || decoded->sections[BLOB_SOCKETS].count ||
           decoded->sections[BLOB_REVEALS].count || decoded->sections[BLOB_COMMAND].count;
}

static bool writes_everywhere(const struct decoded *decoded)
{
    LIST_EACH (rule, &decoded->sections[BLOB_RULES])
        if (!rule->record.root && !rule->record.size && rule->record.flags & BLOB_WRITE)
            return true;
    return false;
}

/* $TMP is distrusted under every policy. */
static bool causes_distrust(const struct item *item)
{
    const struct blob_record *record = &item->record;
    if (item->section == BLOB_DEFERRED)
        return record->kind == BLOB_DEFERRED_ENTRY && record->flags & BLOB_WRITE;
    return record->flags & BLOB_WRITE && !place_is_device(item_place(item)) &&
           !(record->root == BLOB_ROOT_TEMP && !record->size);
}

/* Linking distrusts what it finds in a writable place, so less writing can bring a path to life.
 * Where the two lie says nothing: a link can lead from any path to any other. */
static void compare_trust(struct comparison *comparison, enum blob_section section)
{
    struct arena *arena = comparison->arena;
    LIST_EACH (grant, &comparison->base->sections[section])
        if (causes_distrust(grant) && !decoded_has(comparison->candidate, grant, BLOB_WRITE))
            comparison_gain_lifted(comparison, "deferred", grant,
                                   text_format(arena,
                                               "distrusting links in \"%s\" (other paths may match "
                                               "more; link both blobs to compare)",
                                               describe_item(arena, grant)));
}

/* The rights on this path or entry that a built-in profile gives, or that any other does. */
static unsigned rights_from(const struct decoded *decoded, const struct item *wanted,
                            bool is_built_in)
{
    unsigned rights = 0;
    LIST_EACH (item, &decoded->sections[wanted->section]) {
        if (item->record.root != wanted->record.root || item->parameter ||
            !text_equal(item->record.data, wanted->record.data))
            continue;
        for (unsigned right = 1; right & BLOB_RIGHTS; right <<= 1)
            if (origin_is_built_in(item_origin(item, right)) == is_built_in)
                rights |= item->record.flags & right;
    }
    return rights;
}

/* Linking gives less for a built-in profile's grant than for the same one from a user: a view keeps
 * /dev/shm fresh and protects an agent's program, and no package is granted that holds secrets. */
static void compare_authors(struct comparison *comparison, enum blob_section section)
{
    const struct decoded *base = comparison->base, *own = comparison->candidate;
    LIST_EACH (item, &own->sections[section]) {
        if (!decoded_first(base, BLOB_PRIVATE) && !text_starts_with(item->record.data, "pkg:"))
            continue;
        unsigned taken_over = rights_from(base, item, true);
        if (taken_over)
            taken_over &= rights_from(own, item, false) & ~rights_from(base, item, false);
        if (taken_over && !origin_is_built_in(item_origin(item, taken_over)))
            comparison_gain_item(comparison, "deferred", item, taken_over,
                                 " (not from a built-in profile; link both blobs to compare)");
    }
}

static void compare_deferred(struct comparison *comparison)
{
    bool has_entries = false;
    LIST_EACH (item, &comparison->candidate->sections[BLOB_DEFERRED]) {
        has_entries |= item->record.kind == BLOB_DEFERRED_ENTRY;
        if (!decoded_has(comparison->base, item,
                         item->record.kind == BLOB_DEFERRED_LINKS ? ~(unsigned)BLOB_LINK_STRICTLY
                                                                  : ~0U))
            comparison_gain_item(comparison, "deferred", item, BLOB_RIGHTS, "");
    }
    /* A portable ceiling admits a path that it lists, wherever that leads. */
    if (!comparison->base_is_ceiling && !decoded_is_linked(comparison->base) &&
        !decoded_is_linked(comparison->candidate) && could_find_more(comparison->candidate) &&
        !writes_everywhere(comparison->candidate)) {
        compare_trust(comparison, BLOB_RULES);
        compare_trust(comparison, BLOB_DEFERRED);
    }
    if (!decoded_is_linked(comparison->base) && !decoded_is_linked(comparison->candidate)) {
        compare_authors(comparison, BLOB_RULES);
        compare_authors(comparison, BLOB_DEFERRED);
    }
    unsigned before = blob_first(&comparison->base->blob, BLOB_DEFERRED).flags,
             after = blob_first(&comparison->candidate->blob, BLOB_DEFERRED).flags;
    if (!decoded_is_linked(comparison->candidate) && before & ~after & BLOB_LINK_STRICTLY)
        comparison_gain_lifted(comparison, "deferred", NULL, "linked with --strict");
    /* An entry falls back on something else when its variable goes. */
    LIST_EACH (variable, &comparison->base->sections[BLOB_DEFERRED]) {
        if (!has_entries || variable->record.kind != BLOB_DEFERRED_VARIABLE ||
            decoded_has(comparison->candidate, variable, ~0U))
            continue;
        const char *name = text_until(comparison->arena, variable->record.data, "=");
        LIST_EACH (item, &comparison->candidate->sections[BLOB_DEFERRED])
            if (item->record.kind == BLOB_DEFERRED_ENTRY && strstr(item->record.data, name))
                comparison_gain_item(comparison, "deferred", item, BLOB_RIGHTS,
                                     " (its variable differs)");
    }
}

static void add_needs(struct arena *arena, const struct decoded *decoded, text_list *needs)
{
    if (!decoded_is_linked(decoded))
        LIST_PUSH(arena, needs, "bullec link, on the machine that will run it");
}

const struct section_type section_deferred = {
    .section = BLOB_DEFERRED,
    .describe = describe_deferred,
    .heading = "deferred to bullec link",
    .json_key = "deferred",
    .convert = convert_deferred,
    .add_json = add_json,
    .compare = compare_deferred,
    .add_needs = add_needs,
};
