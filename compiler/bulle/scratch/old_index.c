/* Switching the origin's index back to the old HEAD does not give the old index. The command may
 * have committed what the user had staged, or changed files that a sparse checkout leaves out. So a
 * pull records both, for an undo and for a rollback. */
#include "compiler/bulle/scratch/history.h"
#include "compiler/bulle/scratch/index.h"

#include <unistd.h>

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

/* git gives pairs of ":OLD-MODE MODE OLD-OBJECT OBJECT STATUS" and a path. */
static bool record_staged(const struct scratch *scratch, const char *from,
                          const struct table *committed, struct head_move *head)
{
    struct arena *arena = scratch->host->arena;
    struct buffer entries = {.arena = arena};
    const struct buffer *output =
        git_output(scratch, GIT_IN_ORIGIN, TEXTS("diff-index", "--cached", "-z", from, "--"));
    text_list items = git_items(arena, output);
    for (size_t i = 1; i < items.count; i += 2) {
        text_list words = text_split(arena, items.items[i - 1], ' ');
        const char *path = items.items[i];
        if (words.count == 5 && table_find(committed, path, strlen(path)))
            buffer_format(&entries, "%s %s\t%s%c", words.items[1], words.items[3], path, '\0');
    }
    return output && (!entries.size || (head->staged = write_tree(scratch, from, &entries)));
}

static bool record_skipped(const struct scratch *scratch, const struct table *committed,
                           struct head_move *head)
{
    struct index_listing listing;
    if (!index_list(scratch, GIT_IN_ORIGIN, false, &listing))
        return false;
    LIST_EACH (entry, &listing.entries)
        if (entry->is_skipped && table_find(committed, entry->path, strlen(entry->path)))
            LIST_PUSH(scratch->host->arena, &head->skipped, entry->path);
    return true;
}

bool history_record_index(const struct scratch *scratch, struct head_move *head)
{
    struct table committed = {0};
    if (!history_moves(head))
        return true;
    const char *from = history_tree_of(scratch, GIT_IN_ORIGIN, head->from);
    return from && history_changed_paths(scratch, GIT_IN_ORIGIN, from, head->to, &committed) &&
           record_staged(scratch, from, &committed, head) &&
           record_skipped(scratch, &committed, head);
}

bool history_recall_index(const struct scratch *scratch, const struct head_move *pull,
                          struct head_move *undo)
{
    undo->skipped = pull->skipped;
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
