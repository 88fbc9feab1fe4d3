#include "tests/fuzz/scratch_targets.h"

#include "compiler/bulle/scratch/base.h"
#include "compiler/bulle/scratch/journal.h"
#include "compiler/bulle/scratch/lfs.h"
#include "tests/fuzz/home.h"

#include <unistd.h>

static bool load(struct host *host, const char *record, size_t size, struct scratch *scratch)
{
    const char *directory =
        path_parent(host->arena, home_write(host, "store/0123abcd/.record", record, size));
    return scratch_load(host, path_parent(host->arena, directory), path_name(directory), scratch);
}

static bool load_with_base(struct host *host, const char *base, struct scratch *scratch)
{
    const char *record = text_format(host->arena, "bulle scratch 2\n\n%s directory\n/origin", base);
    return load(host, record, strlen(record), scratch);
}

/* A pull joins such a path to the origin's. */
static void require_stays_below(struct arena *arena, const char *path)
{
    require(*path && *path != '/' && !strstr(text_format(arena, "/%s/", path), "/../"));
}

bool fuzz_scratch_record(struct report *report, const struct source *source)
{
    struct host host = home_host(report);
    struct scratch scratch;
    if (!load(&host, source->text, source->size, &scratch))
        return false;
    require(*scratch.origin == '/' &&
            text_equal(path_parent(report->arena, scratch.clone), scratch.directory));
    struct scratch first = scratch;
    require(scratch_write_record(&scratch, ".record", scratch.base, false) &&
            scratch_reload(&scratch));
    require(text_equal(scratch.origin, first.origin) &&
            text_equal(scratch.base.commit, first.base.commit) &&
            scratch.base.offset == first.base.offset && scratch.base.size == first.base.size &&
            scratch.is_repository == first.is_repository);
    return true;
}

bool fuzz_scratch_journal(struct report *report, const struct source *source)
{
    struct host host = home_host(report);
    struct scratch scratch;
    struct journal journal;
    require(load_with_base(&host, "0 4", &scratch));
    home_write(&host, scratch_file(&scratch, ".undo"), source->text, source->size);
    if (!explained(report, journal_read(&scratch, ".undo", &journal)))
        return false;
    LIST_EACH (step, &journal.steps)
        require_stays_below(report->arena, step->path);
    return true;
}

static bool read_every_version(struct scratch *scratch)
{
    struct base base;
    if (!explained(scratch->host->report, base_load(scratch, &base)))
        return false;
    LIST_EACH (entry, &base.entries) {
        require_stays_below(scratch->host->arena, (*entry)->path);
        if (!archive_read(scratch, (*entry)->version))
            return false;
    }
    return true;
}

bool fuzz_scratch_archive(struct report *report, const struct source *source)
{
    struct host host = home_host(report);
    struct scratch scratch;
    struct source base = *source, archive = cut_at_form_feed(report->arena, &base);
    if (!load_with_base(&host, base.text, &scratch))
        return false;
    home_write(&host, scratch_file(&scratch, ".archive"), archive.text, archive.size);
    if (!explained(report, archive_open(&scratch)))
        return false;
    /* All that follows the base may be cut off. */
    require(scratch.base.offset <= archive.size && scratch.base.size <= archive.size);
    bool is_whole = read_every_version(&scratch);
    close(scratch.archive);
    return is_whole;
}

bool fuzz_lfs_pointers(struct report *report, const struct source *source)
{
    struct arena *arena = report->arena;
    struct buffer blobs = {.arena = arena};
    const char *zeroes = text_format(arena, "%064d", 0);
    buffer_add(&blobs, source->text, source->size);
    text_list names = lfs_find_names(arena, &blobs);
    /* A name becomes a path in the origin's git directory. */
    LIST_EACH (name, &names)
        require(strlen(*name) == 64 && strspn(*name, "0123456789abcdef") == 64 &&
                memmem(source->text, source->size, *name, 64));
    /* No blob can hide the pointer that comes after it. */
    buffer_format(&blobs, "\nversion https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 1\n",
                  zeroes);
    text_list with_another = lfs_find_names(arena, &blobs);
    require(text_list_has(&with_another, zeroes));
    return names.count > 0;
}
