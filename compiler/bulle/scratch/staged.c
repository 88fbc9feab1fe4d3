/* The command may commit what the user had staged. Switching the index back to the old HEAD would
 * then unstage that, so an undo and a rollback switch it to a tree that has those changes. */
#include "compiler/bulle/scratch/history.h"

#include <unistd.h>

/* Both outputs are pairs of ":OLD-MODE MODE OLD-OBJECT OBJECT STATUS" and a path. Returns the
 * staged changes to paths that the commits change, as --index-info takes them. */
static struct buffer staged_and_committed(struct arena *arena, const struct buffer *staged_output,
                                          const struct buffer *committed_output)
{
    struct buffer entries = {.arena = arena};
    struct table paths = {0};
    text_list staged = git_items(arena, staged_output),
              committed = git_items(arena, committed_output);
    for (size_t i = 1; i < committed.count; i += 2)
        table_add(arena, &paths, committed.items[i]);
    for (size_t i = 1; i < staged.count; i += 2) {
        text_list words = text_split(arena, staged.items[i - 1], ' ');
        const char *path = staged.items[i];
        if (words.count == 5 && table_find(&paths, path, strlen(path)))
            buffer_format(&entries, "%s %s\t%s%c", words.items[1], words.items[3], path, '\0');
    }
    return entries;
}

/* A split index would leave its shared part in the origin. */
#define UNSPLIT "-c", "core.splitIndex=false"

static const char *write_tree(const struct scratch *scratch, const char *start,
                              const struct buffer *entries)
{
    enum git_side side = GIT_IN_ORIGIN_WITH_OWN_INDEX;
    unlink(git_tool_file(scratch, "own-index"));
    if (!git_output(scratch, side, TEXTS(UNSPLIT, "read-tree", "--no-recurse-submodules", start)) ||
        !git_filter(scratch, side, TEXTS(UNSPLIT, "update-index", "-z", "--index-info"), entries))
        return NULL;
    return git_line(scratch, side, TEXTS(UNSPLIT, GIT_SYNCED, "write-tree", "--missing-ok"));
}

bool history_record_staged(const struct scratch *scratch, struct head_move *head)
{
    if (!history_moves(head))
        return true;
    const char *from = history_tree_of(scratch, GIT_IN_ORIGIN, head->from);
    const struct buffer *staged =
        from ? git_output(scratch, GIT_IN_ORIGIN, TEXTS("diff-index", "--cached", "-z", from, "--"))
             : NULL;
    if (!staged || !staged->size)
        return staged != NULL;
    const struct buffer *committed =
        git_output(scratch, GIT_IN_ORIGIN, TEXTS("diff-tree", "-r", "-z", from, head->to, "--"));
    struct buffer entries = staged_and_committed(scratch->host->arena, staged, committed);
    return committed && (!entries.size || (head->staged = write_tree(scratch, from, &entries)));
}

bool history_recall_staged(const struct scratch *scratch, const struct head_move *pull,
                           struct head_move *undo)
{
    if (!*pull->staged || !history_moves(undo))
        return true;
    undo->staged = git_ask(scratch, GIT_IN_ORIGIN,
                           TEXTS("rev-parse", "--verify", "--quiet",
                                 text_concat(scratch->host->arena, pull->staged, "^{tree}")));
    if (undo->staged && !*undo->staged)
        report_warning(scratch->host->report, NOWHERE,
                       "git has pruned the record of what was staged before the pull, so the "
                       "changes that the scratch committed are left unstaged");
    return undo->staged != NULL;
}
