#include "compiler/model/decoded.h"

#include "compiler/model/calls.h"
#include "compiler/model/seatbelt_reader.h"
#include "stub/blob/blob_file.h"
#include "stub/blob/places.h"
#include "stub/system/status.h"

#include <errno.h>
#include <unistd.h>

static item_list *section_tagged(struct decoded *decoded, const char *tag)
{
    for (enum blob_section section = 0; section < BLOB_SECTION_COUNT; section++)
        if (text_equal(blob_section_tag(section), tag))
            return &decoded->sections[section];
    return NULL;
}

static void attach_origins(struct arena *arena, struct decoded *decoded)
{
    struct origin origin = {.profile = "?", .file = ""};
    BLOB_EACH (record, &decoded->blob, BLOB_PROVENANCE) {
        if (record.kind == BLOB_SOURCE) {
            origin.file = strchr(record.data, '=') + 1;
            origin.profile = text_copy(arena, record.data, (size_t)(origin.file - record.data) - 1);
            continue;
        }
        item_list *items = section_tagged(decoded, record.data);
        origin.index = (uint32_t)record.value;
        origin.line = (uint32_t)(record.value >> 32);
        origin.rights = record.flags;
        if (!items || origin.index >= items->count)
            continue;
        origin.section = items->items[origin.index].section;
        LIST_PUSH(arena, &items->items[origin.index].origins, origin);
    }
}

void decoded_from_blob(struct arena *arena, const char *name, const struct blob *blob,
                       struct decoded *decoded)
{
    *decoded = (struct decoded){.name = name, .blob = *blob};
    for (enum blob_section section = 0; section < BLOB_PROVENANCE; section++) {
        item_list *items = &decoded->sections[section];
        items->items = arena_allocate(arena, blob->counts[section], sizeof *items->items);
        BLOB_EACH (record, blob, section)
            items->items[items->count++] = (struct item){record, .section = section};
    }
    LIST_EACH (step, &decoded->sections[BLOB_VIEW])
        if (step->record.kind == BLOB_VIEW_BIND)
            step->source = &decoded->sections[BLOB_RULES].items[step->record.value];
    LIST_EACH (rule, &decoded->sections[BLOB_RULES])
        rule->parameter = rule->record.value ? blob_parameter_name(blob, &rule->record) : NULL;
    attach_origins(arena, decoded);
    if (blob->target == BLOB_MACOS)
        decoded->problem = seatbelt_read_back(arena, decoded);
}

static void *allocate(void *arena, size_t size)
{
    return arena_allocate(arena, size, 1);
}

static bool read_file(struct host *host, const char *path, struct decoded *decoded)
{
    struct blob blob;
    struct blob_error error = {""};
    int file = host_open_stream(host, path);
    bool valid = file >= 0 && blob_file_read(&blob, file, allocate, host->arena, &error);
    if (valid)
        decoded_from_blob(host->arena, path, &blob, decoded);
    else
        report_failure(host->report, STATUS_POLICY, NOWHERE, "%s: %s", path,
                       *error.message ? error.message : strerror(errno));
    if (file >= 0)
        close(file);
    return valid;
}

bool decoded_load(struct host *host, const char *path, struct decoded *decoded)
{
    if (!read_file(host, path, decoded))
        return false;
    if (decoded->problem)
        return report_failure(
            host->report, STATUS_POLICY, NOWHERE,
            "%s: at offset %zu: the Seatbelt profile cannot be audited: %s", path,
            (size_t)(decoded->blob.sections[BLOB_SEATBELT].at - decoded->blob.bytes),
            decoded->problem);
    return calls_validate(host->report, decoded);
}

bool decoded_is_linked(const struct decoded *decoded)
{
    return !(decoded->blob.needs & BLOB_NEEDS_LINKING);
}

bool decoded_runs_without_landlock(const struct decoded *decoded)
{
    return decoded->blob.counts[BLOB_OUTER] && !(decoded->blob.needs & BLOB_NEEDS_LANDLOCK);
}

bool decoded_always_has_mounts(const struct decoded *decoded)
{
    unsigned needs = decoded->blob.needs;
    return needs & BLOB_NEEDS_MOUNT_NAMESPACE ||
           (needs & BLOB_WANTS_PRIVATE_VIEW && needs & BLOB_NEEDS_USER_NAMESPACE);
}

bool decoded_has_own_terminals(const struct decoded *decoded)
{
    bool covers = decoded->sections[BLOB_VIEW].count || decoded->sections[BLOB_PRIVATE].count;
    LIST_EACH (rule, &decoded->sections[BLOB_RULES])
        covers |= !rule->parameter && !rule->record.root &&
                  path_within(rule->record.data, "dev/pts") &&
                  !blob_rule_spares_terminals(&rule->record);
    return covers && decoded_always_has_mounts(decoded);
}

/* A hole can be a link to anywhere, but none under another root is taken to lead into $TMP. */
static bool may_lie_in_a_hole(const struct decoded *decoded, const struct blob_record *rule)
{
    LIST_EACH (hole, &decoded->sections[BLOB_HOLES])
        if (rule->root != BLOB_ROOT_TEMP || hole->record.root == BLOB_ROOT_TEMP ||
            hole->record.root == BLOB_ROOT_SYSTEM)
            return true;
    return false;
}

bool decoded_always_grants(const struct decoded *decoded, unsigned rights)
{
    LIST_EACH (item, &decoded->sections[BLOB_RULES]) {
        const struct blob_record *rule = &item->record;
        if ((rule->flags & rights) == rights && !item->parameter &&
            !(rule->flags & BLOB_SKIP_MISSING) && !place_is_device(item_place(item)) &&
            !may_lie_in_a_hole(decoded, rule))
            return true;
    }
    return false;
}

const struct item *decoded_first(const struct decoded *decoded, enum blob_section section)
{
    return decoded->sections[section].count ? decoded->sections[section].items : NULL;
}

bool decoded_has(const struct decoded *decoded, const struct item *item, unsigned flag_mask)
{
    const struct blob_record *wanted = &item->record;
    LIST_EACH (other, &decoded->sections[item->section]) {
        const struct blob_record *had = &other->record;
        if (had->kind == wanted->kind && had->root == wanted->root && had->value == wanted->value &&
            text_equal(had->data, wanted->data) && !(wanted->flags & flag_mask & ~had->flags))
            return true;
    }
    return false;
}

text_list decoded_command(struct arena *arena, const struct decoded *decoded)
{
    text_list words = {0};
    LIST_EACH (item, &decoded->sections[BLOB_COMMAND])
        if (item->record.kind == BLOB_ARGUMENT)
            LIST_PUSH(arena, &words, item->record.data);
    return words;
}

bool place_is_device(struct place place)
{
    return place.root == BLOB_ROOT_PROCESS ||
           (!place.root && path_within("dev", place.path) && !path_overlap("dev/shm", place.path));
}

struct place item_place(const struct item *item)
{
    return (struct place){item->record.root, item->record.data};
}

const struct origin *item_origin(const struct item *item, unsigned rights)
{
    if (!item || !item->origins.count)
        return NULL;
    LIST_EACH (origin, &item->origins)
        if (origin->rights & rights)
            return origin;
    return item->origins.items;
}

const char *origin_text(struct arena *arena, const struct origin *origin)
{
    if (!origin)
        return "no recorded source";
    if (!*origin->file || !origin->line)
        return origin->profile;
    return text_format(arena, "profile %s, %s:%u", origin->profile, origin->file, origin->line);
}
