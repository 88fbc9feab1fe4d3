#include "compiler/bulle/scratch/changes.h"

#include "compiler/bulle/scratch/index.h"
#include "compiler/bulle/scratch/layout.h"

#include <errno.h>

struct search {
    struct scratch *scratch;
    struct arena *arena;
    struct changes *changes;
    struct file_tree clone;
    struct table tracked, submodules; /* the first has the directories above its files too */
    struct table empty_directories;
    bool trusts_stamps;
    text_list new_paths; /* found, but not yet known to be wanted */
};

static bool is_in(const struct table *table, const char *path)
{
    return table_find(table, path, strlen(path)) != NULL;
}

static bool fail(const struct search *search, const char *path)
{
    return scratch_fail(search->scratch,
                        errno == ENOSPC || errno == EDQUOT ? "keep a copy of" : "read",
                        search->scratch->clone, path);
}

/* A file that a sparse checkout leaves out was not deleted. */
static void keep_with_parents(struct search *search, const char *path)
{
    struct stat status;
    if (!file_tree_stat(&search->clone, path, &status))
        LIST_PUSH(search->arena, &search->changes->skipped, path);
    for (struct base_entry *entry; (entry = base_find(&search->changes->base, path));
         path = path_parent(search->arena, path))
        entry->is_found = true;
}

static bool read_git(struct search *search)
{
    struct changes *changes = search->changes;
    struct index_listing listing;
    if (!index_list(search->scratch, GIT_IN_CLONE, false, &listing))
        return report_hint(
            search->scratch->host->report,
            "if the clone's .git is damaged, move it out of the clone to pull only the files");
    LIST_EACH (entry, &listing.entries) {
        if (entry->is_unmerged)
            changes->unmerged = entry->path;
        if (entry->is_submodule)
            table_add(search->arena, &search->submodules, entry->path);
        if (entry->is_skipped)
            keep_with_parents(search, entry->path);
        for (const char *path = entry->path; *path && !base_find(&changes->base, path) &&
                                             table_add(search->arena, &search->tracked, path);)
            path = path_parent(search->arena, path);
    }
    changes->commit = git_ask(search->scratch, GIT_IN_CLONE,
                              TEXTS("rev-parse", "--verify", "--quiet", "HEAD^{commit}"));
    if (!changes->commit || *changes->commit)
        return changes->commit != NULL;
    /* Either the branch has no commit yet, or HEAD names one whose object is gone. */
    const char *lost =
        git_ask(search->scratch, GIT_IN_CLONE, TEXTS("rev-parse", "--verify", "--quiet", "HEAD"));
    changes->has_git = lost && !*lost;
    return lost != NULL;
}

static bool search_directory(struct search *search, const char *path, bool is_in_repository);

static bool add_change(struct search *search, const char *path, struct version before,
                       const struct stat *status)
{
    struct change change = {path, before, ABSENT_VERSION};
    if (!archive_add(search->scratch, file_tree_parent(&search->clone, path), path_name(path),
                     status, &change.after))
        return fail(search, path);
    if (change.after.kind == VERSION_SPECIAL)
        LIST_PUSH(search->arena, &search->changes->special, path);
    else
        LIST_PUSH(search->arena, &search->changes->list, change);
    return true;
}

/* `entry` is NULL for a new path. */
static bool examine(struct search *search, const char *path, struct base_entry *entry,
                    bool is_in_repository)
{
    struct stat status;
    struct version before = entry ? entry->version : ABSENT_VERSION;
    progress_tick(&search->scratch->progress);
    if (!file_tree_stat(&search->clone, path, &status))
        return fail(search, path);
    struct stamp stamp = stamp_of(&status);
    if (entry)
        entry->is_found = true;
    if (entry && search->trusts_stamps && stamp.inode == entry->stamp.inode &&
        stamp.change_time == entry->stamp.change_time)
        return true;
    enum comparison comparison = archive_compare(
        search->scratch, before, file_tree_parent(&search->clone, path), path_name(path));
    if (comparison == COMPARISON_FAILED)
        return fail(search, path);
    return (comparison == COMPARISON_SAME || add_change(search, path, before, &status)) &&
           (!S_ISDIR(status.st_mode) || search_directory(search, path, is_in_repository));
}

/* The second is what disarming makes of a .git that is a file, as a worktree's is. */
static bool is_git_name(const char *name)
{
    return strcasecmp(name, ".git") == 0 || strncasecmp(name, ".git.untrusted-", 15) == 0;
}

/* Whether the new files in a directory belong to another repository than the origin. Those of one
 * that is not named .git are settings that git would obey in the origin. */
static bool is_repository(struct search *search, const char *path, const text_list *names)
{
    bool has_git = false;
    LIST_EACH (name, names)
        has_git |= is_git_name(*name);
    if (*path && search->scratch->is_repository && (has_git || is_in(&search->submodules, path)))
        return true;
    return text_list_has(names, "HEAD") &&
           layout_is_git_directory(
               file_tree_parent(&search->clone, path_join(search->arena, path, "HEAD")));
}

/* The files of the base are compared wherever they are, even in what has become a repository. */
static bool search_directory(struct search *search, const char *path, bool is_in_repository)
{
    struct changes *changes = search->changes;
    text_list names;
    if (!file_tree_list(&search->clone, path, &names))
        return fail(search, path);
    if (!names.count)
        table_add(search->arena, &search->empty_directories, path);
    bool starts_repository = !is_in_repository && is_repository(search, path, &names);
    is_in_repository |= starts_repository && *path;
    LIST_EACH (name, &names) {
        const char *child = path_join(search->arena, path, *name);
        struct base_entry *entry = base_find(&changes->base, child);
        if (entry && !examine(search, child, entry, is_in_repository))
            return false;
        if (entry || (search->scratch->is_repository && text_equal(child, ".git")))
            continue;
        if (is_in_repository)
            LIST_PUSH(search->arena, &changes->repositories, path);
        else if (is_git_name(*name) || (starts_repository && text_equal(*name, "HEAD")))
            LIST_PUSH(search->arena, &changes->repositories, child);
        else
            LIST_PUSH(search->arena, &search->new_paths, child);
    }
    return true;
}

/* "./" keeps a name that starts with a colon from being read as a pattern. */
static bool find_ignored(struct search *search, const text_list *paths, struct table *ignored)
{
    struct buffer input = {.arena = search->arena};
    LIST_EACH (path, paths)
        if (!is_in(&search->tracked, *path))
            buffer_format(&input, "./%s%c", *path, '\0');
    if (!search->scratch->is_repository || !input.size)
        return true;
    const struct buffer *output =
        git_filter(search->scratch, GIT_FOR_IGNORES,
                   TEXTS("check-ignore", "--no-index", "-z", "--stdin"), &input);
    text_list items = git_items(search->arena, output);
    LIST_EACH (item, &items)
        table_add(search->arena, ignored, *item + strlen("./"));
    return output != NULL;
}

/* One level at a time, so that an ignored directory is never entered. */
static bool search_new_paths(struct search *search)
{
    while (search->new_paths.count) {
        text_list paths = search->new_paths;
        struct table ignored = {0};
        search->new_paths = (text_list){0};
        if (!find_ignored(search, &paths, &ignored))
            return false;
        LIST_EACH (path, &paths)
            if (is_in(&ignored, *path))
                LIST_PUSH(search->arena, &search->changes->ignored, *path);
            else if (!examine(search, *path, NULL, false))
                return false;
    }
    return true;
}

/* A new directory stays behind if it holds something, and all of that does. */
static void drop_directories_left_behind(struct search *search)
{
    change_list *list = &search->changes->list;
    size_t kept = list->count;
    for (size_t i = list->count; i--;) {
        struct change change = list->items[i];
        if (change.before.kind != VERSION_ABSENT || change.after.kind != VERSION_DIRECTORY ||
            is_in(&search->empty_directories, change.path) ||
            (kept < list->count && path_within(change.path, list->items[kept].path)))
            list->items[--kept] = change;
    }
    if (kept)
        *list = (change_list){list->items + kept, list->count - kept, list->count - kept};
}

static bool take_over_exclusions(const struct scratch *scratch)
{
    struct source text;
    const char *path = path_join(scratch->host->arena, scratch->clone, ".git/info/exclude");
    return host_read(scratch->host, path, HOST_LARGEST_TEXT, &text) != 0 ||
           scratch_write(scratch, ".tools/info/exclude",
                         &(struct buffer){.bytes = (char *)text.text, .size = text.size}, false);
}

static bool search_clone(struct search *search)
{
    struct changes *changes = search->changes;
    /* Under guard, rm -rf .git leaves the protected settings and hooks behind. */
    changes->has_git = search->scratch->is_repository &&
                       layout_is_git_directory(file_tree_parent(&search->clone, ".git/HEAD"));
    if (changes->has_git && !(read_git(search) && take_over_exclusions(search->scratch)))
        return false;
    if (!search_directory(search, "", false) || !search_new_paths(search))
        return false;
    LIST_EACH (entry, &changes->base.entries)
        if (!(*entry)->is_found)
            LIST_PUSH(search->arena, &changes->list,
                      (struct change){(*entry)->path, (*entry)->version, ABSENT_VERSION});
    change_list_sort(&changes->list);
    drop_directories_left_behind(search);
    text_list_sort(&changes->ignored);
    text_list_sort(&changes->repositories);
    return true;
}

bool changes_find(struct scratch *scratch, struct changes *changes)
{
    struct search search = {scratch, scratch->host->arena, .changes = changes,
                            .trusts_stamps = file_times_show_writes(scratch->clone)};
    *changes = (struct changes){.commit = ""};
    scratch_begin_step(scratch, "looking for changes in", scratch->clone);
    if (!file_tree_open(search.arena, scratch->clone, &search.clone))
        return fail(&search, "");
    bool found = base_load(scratch, &changes->base) && search_clone(&search);
    file_tree_close(&search.clone);
    return found;
}
