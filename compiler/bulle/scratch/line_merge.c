/* Each side becomes a commit in our own repository. There a file is named by its place in the list,
 * so git finds no rename and no .gitattributes. */
#include "compiler/bulle/scratch/line_merge.h"

#include "compiler/bulle/scratch/git.h"
#include "compiler/bulle/scratch/import.h"

#include <errno.h>

static const char *name_in_git(struct arena *arena, size_t number)
{
    return text_format(arena, "files/%zu", number);
}

/* The caller has merged the modes. */
static struct version without_mode(struct version version)
{
    version.mode = 0;
    return version;
}

static bool import_sides(struct scratch *scratch, const line_merge_list *merges)
{
    struct arena *arena = scratch->host->arena;
    change_list ours = {0}, theirs = {0};
    for (size_t i = 0; i < merges->count; i++) {
        const struct line_merge *merge = &merges->items[i];
        const char *name = name_in_git(arena, i);
        struct version base = without_mode(merge->base);
        LIST_PUSH(arena, &ours, (struct change){name, base, without_mode(merge->origin)});
        LIST_PUSH(arena, &theirs, (struct change){name, base, without_mode(merge->scratch)});
    }
    const struct import_commit sides[] = {
        {"refs/base", &ours, false}, {"refs/ours", &ours, true}, {"refs/theirs", &theirs, true}};
    return import_commits(scratch, sides, COUNT_OF(sides));
}

static const char *describe_conflict(struct arena *arena, const struct run *merge, const char *name)
{
    const char *warning = text_format(arena, "Cannot merge binary files: %s ", name);
    return strstr(buffer_text(merge->errors), warning) ||
                   strstr(buffer_text(merge->output), warning)
               ? "both changed it, and it is not text that git can merge"
               : "both changed the same lines";
}

/* On a full disk the merge cuts its own files short without a word, so they are written again by a
 * command that checks. That leaves out the files that conflict. */
static bool collect_results(struct scratch *scratch, line_merge_list *merges, const struct run *run)
{
    struct arena *arena = scratch->host->arena;
    if (!git_output(scratch, GIT_IN_TOOLS, TEXTS("checkout-index", "--all", "--prefix=merged/")))
        return false;
    for (size_t i = 0; i < merges->count; i++) {
        struct line_merge *merge = &merges->items[i];
        struct stat status;
        unsigned mode = merge->merged.mode;
        const char *name = name_in_git(arena, i),
                   *path = git_tool_file(scratch, path_join(arena, "merged", name));
        bool exists = lstat(path, &status) == 0;
        if (!exists && errno == ENOENT)
            merge->conflict = describe_conflict(arena, run, name);
        else if (!exists || !archive_add(scratch, AT_FDCWD, path, &status, &merge->merged))
            return scratch_fail(scratch, "keep a copy of", path, "");
        merge->merged.mode = mode;
    }
    return true;
}

static bool has_conflict(const line_merge_list *merges)
{
    LIST_EACH (merge, merges)
        if (merge->conflict)
            return true;
    return false;
}

/* The algorithm is that of git merge-file, whatever this git's default for a merge is. Status 1
 * with no conflict is a failure, after which the index may hold just the origin's files. */
bool line_merge_all(struct scratch *scratch, line_merge_list *merges)
{
    if (!merges->count)
        return true;
    if (!import_sides(scratch, merges) ||
        !git_output(scratch, GIT_IN_TOOLS, TEXTS("read-tree", "refs/ours")))
        return false;
    struct run run = git_command(scratch, GIT_IN_TOOLS,
                                 TEXTS("merge-recursive", "--no-renames", "--diff-algorithm=myers",
                                       "refs/base", "--", "refs/ours", "refs/theirs"));
    int status = run_program(scratch->host, &run);
    if (status <= 1 && !collect_results(scratch, merges, &run))
        return false;
    return has_conflict(merges) || git_succeeded(scratch, &run, status);
}
