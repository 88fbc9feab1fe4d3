/* A hole keeps the command from writing a file, but not from putting other bytes in the index and
 * committing those. The origin's next checkout would then write them. */
#include "compiler/bulle/scratch/history.h"

#include <errno.h>
#include <unistd.h>

/* No commit holds such a path, and one that moves the submodule above it is no threat to it. */
static bool is_in_git_directory(const char *path)
{
    return strstr(path, "/.git/") || text_ends_with(path, "/.git");
}

/* A file or a link that takes the place of a directory above a protected path counts too. */
static bool is_protected(const text_list *protected_paths, const char *path)
{
    LIST_EACH (hole, protected_paths)
        if (text_equal(*hole, ".") || (path_overlap(*hole, path) && !is_in_git_directory(*hole)))
            return true;
    return false;
}

/* git compares, since it knows how line ends are stored. `entries` are as --index-info takes them.
 */
static bool add_differing(const struct scratch *scratch, const struct buffer *entries,
                          text_list *paths)
{
    struct arena *arena = scratch->host->arena;
    const struct buffer *differing = NULL;
    unlink(git_tool_file(scratch, "own-index"));
    if (git_filter(scratch, GIT_WITH_OWN_INDEX, TEXTS("update-index", "-z", "--index-info"),
                   entries) &&
        git_filter(scratch, GIT_WITH_OWN_INDEX, TEXTS("update-index", "-q", "--refresh"), NULL))
        differing =
            git_output(scratch, GIT_WITH_OWN_INDEX, TEXTS("diff-files", "--name-only", "-z"));
    text_list items = git_items(arena, differing);
    LIST_EACH (path, &items)
        LIST_PUSH(arena, paths, *path);
    return differing != NULL;
}

/* `summary` is ":OLD-MODE MODE OLD-OBJECT OBJECT STATUS". A commit may well record what the user
 * had changed before the run, and then it agrees with the file. */
static void sort_out(struct file_tree *clone, const char *summary, const char *path,
                     struct buffer *entries, text_list *paths)
{
    struct stat status;
    text_list words = text_split(clone->arena, summary, ' ');
    const char *mode = words.count == 5 ? words.items[1] : "";
    if (text_is_among(mode, TEXTS("100644", "100755", "120000")))
        buffer_format(entries, "%s %s\t%s%c", mode, words.items[3], path, '\0');
    else if (!text_equal(mode, "000000") || file_tree_stat(clone, path, &status) ||
             !file_is_absent(errno))
        LIST_PUSH(clone->arena, paths, path);
}

bool history_find_protected(const struct scratch *scratch, enum git_side side, const char *commit,
                            text_list *paths)
{
    struct arena *arena = scratch->host->arena;
    struct buffer entries = {.arena = arena};
    struct file_tree clone;
    text_list protected_paths;
    *paths = (text_list){0};
    if (!scratch_read_list(scratch, ".protected", &protected_paths))
        return false;
    if (!protected_paths.count)
        return true;
    const char *start = history_start_tree(scratch, side);
    const struct buffer *output =
        start
            ? git_output(scratch, side,
                         TEXTS("diff-tree", "-r", "-z", "--ignore-submodules=none", start, commit))
            : NULL;
    text_list items = git_items(arena, output);
    file_tree_open(arena, scratch->clone, &clone);
    for (size_t i = 0; i + 1 < items.count; i += 2)
        if (is_protected(&protected_paths, items.items[i + 1]))
            sort_out(&clone, items.items[i], items.items[i + 1], &entries, paths);
    file_tree_close(&clone);
    return output && (!entries.size || add_differing(scratch, &entries, paths));
}
