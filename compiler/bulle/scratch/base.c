#include "compiler/bulle/scratch/base.h"

#include "stub/system/status.h"

#include <inttypes.h>

/* The last item of a list, which a crash that left only part of it on the disk would lack. */
static const char end_mark[] = "end";

struct stamp stamp_of(const struct stat *status)
{
    return (struct stamp){status->st_ino, (uint64_t)status->st_ctim.tv_sec * 1000000000 +
                                              (uint64_t)status->st_ctim.tv_nsec};
}

struct base_entry *base_find(const struct base *base, const char *path)
{
    return table_find(&base->by_path, path, strlen(path));
}

void base_set(struct arena *arena, struct base *base, const char *path, struct version version,
              struct stamp stamp)
{
    struct base_entry *entry = table_value(arena, &base->by_path, path, sizeof *entry);
    if (!entry->path)
        LIST_PUSH(arena, &base->entries, entry);
    *entry = (struct base_entry){path, version, stamp, false};
}

bool base_load(struct scratch *scratch, struct base *base)
{
    const char *at = archive_read(
        scratch, (struct version){.offset = scratch->base.offset, .size = scratch->base.size});
    *base = (struct base){0};
    if (!at)
        return scratch_fail(scratch, "read", scratch->directory, ".archive");
    for (const char *end = at + scratch->base.size; at < end && *at; at += strlen(at) + 1) {
        if (text_equal(at, end_mark))
            return true;
        struct version version = version_parse(&at);
        struct stamp stamp = {.inode = version_parse_number(&at, 10)};
        stamp.change_time = version_parse_number(&at, 10);
        if (!change_path_is_sound(scratch->host->arena, at))
            break;
        base_set(scratch->host->arena, base, at, version, stamp);
    }
    return report_failure(scratch->host->report, STATUS_SETUP, NOWHERE,
                          "%s is damaged, so the scratch cannot be compared with its start; its "
                          "files are in %s",
                          scratch_file(scratch, ".archive"), scratch->clone);
}

bool base_store(struct scratch *scratch, const struct base *base, struct scratch_base *place)
{
    struct buffer text = {.arena = scratch->host->arena};
    struct version stored;
    LIST_EACH (item, &base->entries) {
        const struct base_entry *entry = *item;
        if (entry->version.kind == VERSION_ABSENT)
            continue;
        version_format(&text, entry->version);
        buffer_format(&text, "%" PRIu64 " %" PRIu64 " ", entry->stamp.inode,
                      entry->stamp.change_time);
        buffer_add(&text, entry->path, strlen(entry->path) + 1);
    }
    buffer_add(&text, end_mark, sizeof end_mark);
    if (!archive_add_bytes(scratch, text.bytes, text.size, &stored))
        return scratch_fail(scratch, "write", scratch->directory, ".archive");
    place->offset = stored.offset;
    place->size = stored.size;
    return true;
}
