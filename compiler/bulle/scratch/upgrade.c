/* A scratch of format 1 has its base as a git tree, from which its files were checked out. That
 * tree is checked out once more, into the archive. */
#include "compiler/bulle/scratch/base.h"
#include "compiler/bulle/scratch/index.h"

#include <errno.h>
#include <unistd.h>

struct upgrade {
    struct scratch *scratch;
    struct file_tree start, clone, origin;
    struct base base;
};

static bool differs_in(struct upgrade *upgrade, struct file_tree *tree, const char *path,
                       struct version version)
{
    struct stat status;
    if (!file_tree_stat(tree, path, &status))
        return true;
    version.mode = version_of(&status).mode;
    return archive_compare(upgrade->scratch, version, file_tree_parent(tree, path),
                           path_name(path)) != COMPARISON_SAME;
}

/* Our checkout has none of the user's filters. Where it is like neither side's file, one of those
 * may be why, so the origin's git is asked for the file as it would write it. */
static bool apply_filters(struct upgrade *upgrade, const struct index_entry *entry,
                          struct version *version)
{
    struct scratch *scratch = upgrade->scratch;
    if (version->kind != VERSION_FILE ||
        !differs_in(upgrade, &upgrade->clone, entry->path, *version) ||
        !differs_in(upgrade, &upgrade->origin, entry->path, *version))
        return true;
    struct arena arena = {.exhausted = scratch->host->arena->exhausted};
    struct run run = git_command(
        scratch, GIT_IN_ORIGIN,
        TEXTS("cat-file", "--filters", text_concat(&arena, "--path=", entry->path), entry->object));
    run.output->arena = &arena;
    bool added = run_program(scratch->host, &run) != 0 ||
                 archive_add_bytes(scratch, run.output->bytes, run.output->size, version);
    arena_release(&arena);
    return added;
}

/* A tree has no directory modes, and of a file's only whether it runs. The rest is the clone's. */
static void add_entry(struct upgrade *upgrade, const char *path, struct version version)
{
    struct arena *arena = upgrade->scratch->host->arena;
    struct stat status;
    if (!*path || base_find(&upgrade->base, path))
        return;
    if (file_tree_stat(&upgrade->clone, path, &status) &&
        version_of(&status).kind == version.kind && !((status.st_mode ^ version.mode) & S_IXUSR))
        version.mode = version_of(&status).mode;
    base_set(arena, &upgrade->base, path, version, (struct stamp){0});
    add_entry(upgrade, path_parent(arena, path), (struct version){VERSION_DIRECTORY, 0755, 0, 0});
}

static bool add_entries(struct upgrade *upgrade, const struct index_listing *listing)
{
    struct scratch *scratch = upgrade->scratch;
    LIST_EACH (entry, &listing->entries) {
        struct version version;
        struct stat status;
        if (!file_tree_stat(&upgrade->start, entry->path, &status) ||
            !archive_add(scratch, file_tree_parent(&upgrade->start, entry->path),
                         path_name(entry->path), &status, &version) ||
            !apply_filters(upgrade, entry, &version))
            return scratch_fail(scratch, "copy", upgrade->start.path, entry->path);
        add_entry(upgrade, entry->path, version);
        progress_tick(&scratch->progress);
    }
    return true;
}

bool scratch_upgrade(struct scratch *scratch)
{
    struct arena *arena = scratch->host->arena;
    struct upgrade upgrade = {.scratch = scratch};
    struct index_listing listing;
    const char *start = git_tool_file(scratch, "start/");
    if (!git_output(scratch, GIT_WITH_OWN_INDEX, TEXTS("read-tree", scratch->format_1_tree)) ||
        !git_output(scratch, GIT_WITH_OWN_INDEX,
                    TEXTS("checkout-index", "--all", text_concat(arena, "--prefix=", start))) ||
        !index_list(scratch, GIT_WITH_OWN_INDEX, false, &listing))
        return false;
    scratch_begin_step(scratch, "upgrading", scratch->directory);
    file_tree_open(arena, start, &upgrade.start);
    file_tree_open(arena, scratch->clone, &upgrade.clone);
    file_tree_open(arena, scratch->origin, &upgrade.origin);
    bool added = add_entries(&upgrade, &listing);
    file_tree_close(&upgrade.start);
    file_tree_close(&upgrade.clone);
    file_tree_close(&upgrade.origin);
    return added && base_store(scratch, &upgrade.base, &scratch->base) &&
           (fsync(scratch->archive) == 0 ||
            scratch_fail(scratch, "write", scratch->directory, ".archive")) &&
           scratch_write_record(scratch, ".record", scratch->base, true) && scratch_reload(scratch);
}
