/* LINK: what a portable blob leaves to bullec link. */
#include "compiler/model/sections.h"
#include "compiler/resolve/resolution.h"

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

/* A rule's place, or an entry's as far as its first wildcard. No path if it cannot be told. */
static struct place fixed_place(struct arena *arena, const struct item *item)
{
    static char *const no_variables[] = {NULL};
    if (item->section == BLOB_RULES)
        return item_place(item);
    struct report silent = report_start(arena, "");
    struct host host = host_start(&silent, no_variables);
    struct roots roots;
    struct place place;
    roots_leave_unbound(&roots);
    if (!resolve_place(&host, &roots, item->record.data, NOWHERE, &place) || !place.path)
        return (struct place){0};
    const char *fixed = text_until(arena, place.path, "\n"), *slash = strrchr(fixed, '/');
    if (!text_equal(fixed, place.path))
        place.path = text_copy(arena, fixed, slash ? (size_t)(slash - fixed) : 0);
    return place;
}

static bool gives_up_writing_at(const struct comparison *comparison, enum blob_section section,
                                struct place place)
{
    LIST_EACH (grant, &comparison->base->sections[section]) {
        if ((section == BLOB_DEFERRED && grant->record.kind != BLOB_DEFERRED_ENTRY) ||
            !(grant->record.flags & BLOB_WRITE) ||
            decoded_has(comparison->candidate, grant, BLOB_WRITE))
            continue;
        struct place lost = fixed_place(comparison->arena, grant);
        if (lost.path && lost.root == place.root && path_overlap(lost.path, place.path))
            return true;
    }
    return false;
}

/* Linking distrusts what it finds in a writable place, so less writing can bring an entry to life.
 */
static void compare_trust(struct comparison *comparison, const struct item *entry)
{
    struct place place = fixed_place(comparison->arena, entry);
    if (place.path && (gives_up_writing_at(comparison, BLOB_RULES, place) ||
                       gives_up_writing_at(comparison, BLOB_DEFERRED, place)))
        comparison_gain_item(comparison, "deferred", entry, BLOB_RIGHTS,
                             " (may match more; link both blobs to compare)");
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
        else if (item->record.kind == BLOB_DEFERRED_ENTRY)
            compare_trust(comparison, item);
    }
    unsigned before = blob_first(&comparison->base->blob, BLOB_DEFERRED).flags,
             after = blob_first(&comparison->candidate->blob, BLOB_DEFERRED).flags;
    if (!decoded_is_linked(comparison->candidate) && before & ~after & BLOB_LINK_STRICTLY)
        comparison_gain_lifted(comparison, "deferred", "linked with --strict");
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
