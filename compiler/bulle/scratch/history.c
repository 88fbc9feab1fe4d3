#include "compiler/bulle/scratch/history.h"

#include "compiler/bulle/scratch/index.h"
#include "compiler/bulle/scratch/lfs.h"
#include "stub/system/status.h"

#include <time.h>
#include <unistd.h>

bool history_read_head(const struct scratch *scratch, struct head_move *head)
{
    *head = (struct head_move){"", "", "", .staged = ""};
    return !scratch->is_repository ||
           ((head->branch =
                 git_ask(scratch, GIT_IN_ORIGIN, TEXTS("symbolic-ref", "--quiet", "HEAD"))) &&
            (head->from = head->to = git_ask(scratch, GIT_IN_ORIGIN,
                                             TEXTS("rev-parse", "--verify", "--quiet", "HEAD"))));
}

bool history_moves(const struct head_move *head)
{
    return !text_equal(head->from, head->to);
}

/* `option` names one path, which may hold a line end. */
static const char *origin_path(const struct scratch *scratch, const char *option, const char *name)
{
    struct arena *arena = scratch->host->arena;
    const struct buffer *output =
        git_output(scratch, GIT_IN_ORIGIN, TEXTS("rev-parse", option, name));
    return output && output->size ? path_join(arena, scratch->origin,
                                              text_copy(arena, output->bytes, output->size - 1))
                                  : NULL;
}

static const char *operation_in(const struct scratch *scratch, const char *git)
{
    static const struct {
        const char *file, *name;
    } operations[] = {{"rebase-merge", "rebase"},
                      {"rebase-apply", "rebase"},
                      {"MERGE_HEAD", "merge"},
                      {"MERGE_AUTOSTASH", "merge"},
                      {"CHERRY_PICK_HEAD", "cherry-pick"},
                      {"REVERT_HEAD", "revert"},
                      {"sequencer", "cherry-pick or a revert"},
                      {"BISECT_LOG", "bisection"}};
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (access(path_join(scratch->host->arena, git, operations[i].file), F_OK) == 0)
            return operations[i].name;
    return NULL;
}

/* Aborting the operation, or ending a bisection, would take what we pulled along. */
bool history_origin_is_ready(const struct scratch *scratch, const change_list *steps)
{
    struct arena *arena = scratch->host->arena;
    if (!scratch->is_repository)
        return true;
    const char *git = origin_path(scratch, "--absolute-git-dir", NULL),
               *operation = git ? operation_in(scratch, git) : NULL;
    if (!git || operation)
        return git &&
               scratch_refuse(scratch, "the origin is in the middle of a %s; finish that first",
                              operation);
    LIST_EACH (step, steps)
        if (path_within(git, path_join(arena, scratch->origin, step->path)))
            return scratch_refuse(scratch, "%s is in the origin's git directory", step->path);
    return true;
}

/* Only the index tells a file that a sparse checkout left out from one that was deleted. */
static bool deletions_are_certain(const struct scratch *scratch, const struct changes *changes,
                                  const char *git)
{
    if (!changes->has_git || !*changes->commit || !index_has_sparse_patterns(scratch, git) ||
        access(path_join(scratch->host->arena, git, "index"), F_OK) == 0)
        return true;
    LIST_EACH (change, &changes->list)
        if (change->after.kind == VERSION_ABSENT) {
            scratch_refuse(scratch,
                           "the scratch has no index to tell whether %s was deleted, or left out "
                           "by its sparse checkout",
                           change->path);
            return report_hint(scratch->host->report, "run %s in \"bulle scratch shell %s\"",
                               index_command_to_remake(scratch, git), scratch->id);
        }
    return true;
}

/* Its files are then half of a merge or those of some old commit, and the user's own edits may be
 * away in an autostash. */
bool history_clone_is_ready(const struct scratch *scratch, const struct changes *changes)
{
    const char *git = path_join(scratch->host->arena, scratch->clone, ".git"),
               *operation = changes->has_git ? operation_in(scratch, git) : NULL;
    if (operation)
        scratch_refuse(scratch, "the scratch is in the middle of a %s", operation);
    else if (changes->unmerged)
        scratch_refuse(scratch, "the scratch has an unresolved conflict in %s", changes->unmerged);
    else
        return deletions_are_certain(scratch, changes, git);
    if (access(path_join(scratch->host->arena, git, "rebase-merge"), F_OK) == 0)
        return report_hint(scratch->host->report,
                           "its script was set aside, since that can run programs; run git rebase "
                           "--abort in \"bulle scratch shell %s\", and rebase again there",
                           scratch->id);
    return report_hint(scratch->host->report, "finish or abort that in \"bulle scratch shell %s\"",
                       scratch->id);
}

bool history_is_ancestor(const struct scratch *scratch, const char *older, const char *newer,
                         bool *answer)
{
    *answer = !*older;
    if (!*older || !*newer)
        return true;
    struct run run =
        git_command(scratch, GIT_IN_ORIGIN, TEXTS("merge-base", "--is-ancestor", older, newer));
    int status = run_program(scratch->host, &run);
    *answer = status == 0;
    return status == 1 || git_succeeded(scratch, &run, status);
}

const char *history_tree_of(const struct scratch *scratch, enum git_side side, const char *commit)
{
    return *commit ? commit
                   : git_line(scratch, side, TEXTS("hash-object", "-t", "tree", "--stdin"));
}

/* The commit, or "" if that side lacks it: after an amend or a rebase, git may have pruned it. */
static const char *find_commit(const struct scratch *scratch, enum git_side side,
                               const char *commit)
{
    return git_ask(scratch, side,
                   TEXTS("rev-parse", "--verify", "-q",
                         text_concat(scratch->host->arena, commit, "^{commit}")));
}

const char *history_start_tree(const struct scratch *scratch, enum git_side side)
{
    const char *start = scratch->base.commit;
    if (!*start || side != GIT_IN_CLONE)
        return history_tree_of(scratch, side, start);
    const char *found = find_commit(scratch, side, start);
    if (!found || *found)
        return found;
    scratch_refuse(scratch, "the scratch no longer has the commit that it started from, so its "
                            "commits cannot be compared with that");
    report_hint(scratch->host->report, "run git fetch %s %s in \"bulle scratch shell %s\"",
                text_shell_quote(scratch->host->arena, scratch->origin), start, scratch->id);
    return NULL;
}

bool history_changed_paths(const struct scratch *scratch, enum git_side side, const char *from,
                           const char *to, struct table *paths)
{
    const struct buffer *output =
        git_output(scratch, side, TEXTS("diff-tree", "-r", "--name-only", "-z", from, to, "--"));
    text_list items = git_items(scratch->host->arena, output);
    LIST_EACH (path, &items)
        table_add(scratch->host->arena, paths, *path);
    return output != NULL;
}

void history_advise_merge_by_hand(const struct scratch *scratch)
{
    struct report *report = scratch->host->report;
    const char *clone = text_shell_quote(report->arena, scratch->clone),
               *url = lfs_clone_url(scratch);
    /* git pull would ask the origin's own server for the LFS objects, and stop halfway. */
    if (url)
        report_hint(report, "git fetch %s HEAD && git lfs fetch --all %s FETCH_HEAD", clone, url);
    report_hint(report, "git pull --no-rebase %s HEAD", clone);
}

/* A branch with no commit yet leaves the files as they are, and the commits on their own branch. */
static void refuse_unrelated(const struct scratch *scratch)
{
    scratch_refuse(scratch, "the scratch and the origin have no commit in common, as after an "
                            "amend of the first one");
    report_hint(scratch->host->report,
                "pull only the files after \"git checkout --orphan files-only\" in \"bulle "
                "scratch shell %s\"",
                scratch->id);
}

/* Unlike git merge, commit-tree does not read commit.gpgSign. */
static const char *commit_merge(const struct scratch *scratch, const char *ours, const char *theirs,
                                const char *tree)
{
    struct host *host = scratch->host;
    const char *message = text_concat(host->arena, "Merge scratch ", scratch->id),
               *signs =
                   git_ask(scratch, GIT_IN_ORIGIN, TEXTS("config", "--bool", "commit.gpgSign"));
    if (!signs)
        return NULL;
    if (text_equal(signs, "true")) {
        struct run run = git_command(
            scratch, GIT_IN_ORIGIN,
            TEXTS(GIT_SYNCED, "commit-tree", "-S", "-p", ours, "-p", theirs, "-m", message, tree));
        /* The signer may ask for a passphrase on the terminal. */
        run.progress = NULL;
        if (run_program(host, &run) == 0)
            return text_until(host->arena, buffer_text(run.output), "\n");
        report_warning(host->report, NOWHERE,
                       "the merge commit is unsigned, since git could not sign it");
        text_list lines = git_lines(host->arena, run.errors);
        LIST_EACH (line, &lines)
            report_hint(host->report, "%s", *line);
    }
    return git_line(
        scratch, GIT_IN_ORIGIN,
        TEXTS(GIT_SYNCED, "commit-tree", "-p", ours, "-p", theirs, "-m", message, tree));
}

/* The merge is made in the object store, where a conflict changes no file. To renormalize, git
 * would obey the attributes in the commits. */
static const char *merge_commits(const struct scratch *scratch, const char *ours,
                                 const char *theirs)
{
    struct host *host = scratch->host;
    struct run run =
        git_command(scratch, GIT_IN_ORIGIN,
                    TEXTS(GIT_SYNCED, "-c", "merge.renormalize=false", "merge-tree", "--write-tree",
                          "--name-only", "--no-messages", "-z", ours, theirs));
    int status = run_program(host, &run);
    if (status && strstr(buffer_text(run.errors), "unrelated histories")) {
        refuse_unrelated(scratch);
        return NULL;
    }
    /* The tree comes first, and then the paths that conflict. */
    text_list items = git_items(host->arena, run.output);
    if (status == 1 && items.count) {
        scratch_refuse(scratch, "the scratch's commits conflict with the origin's");
        for (size_t i = 1; i < items.count; i++)
            report_hint(host->report, "%s", items.items[i]);
        report_hint(host->report,
                    "commit on both sides, and merge by hand in %s:", scratch->origin);
        history_advise_merge_by_hand(scratch);
        report_hint(host->report, "before that, move aside any ignored file that the scratch "
                                  "committed, since git overwrites it without asking");
        return NULL;
    }
    if (!git_succeeded(scratch, &run, status) || !items.count)
        return NULL;
    return commit_merge(scratch, ours, theirs, items.items[0]);
}

bool history_spares_protected(const struct scratch *scratch, enum git_side side, const char *commit)
{
    text_list paths;
    if (!history_find_protected(scratch, side, commit, &paths))
        return false;
    LIST_EACH (path, &paths)
        scratch_refuse(scratch, "a commit changes %s, which the policy protects", *path);
    return !paths.count;
}

static bool fetch(const struct scratch *scratch, const char *commit)
{
    return git_output(scratch, GIT_IN_ORIGIN,
                      TEXTS(GIT_SYNCED, "-c", "fetch.fsckObjects=true", "fetch", "--quiet",
                            "--no-tags", "--no-auto-gc", "--no-write-fetch-head",
                            "--no-recurse-submodules", "--", scratch->clone, "HEAD")) &&
           history_spares_protected(scratch, GIT_IN_ORIGIN, commit);
}

bool history_warn_of_dropped(const struct scratch *scratch, const char *commit)
{
    const char *count = *scratch->base.commit
                            ? git_line(scratch, GIT_IN_CLONE,
                                       TEXTS("rev-list", "--count", "--ignore-missing",
                                             scratch->base.commit, "--not", commit, "--"))
                            : "0";
    if (count && !text_equal(count, "0"))
        report_warning(scratch->host->report, NOWHERE,
                       "the scratch's HEAD has dropped %s of the origin's commits, as by a reset, "
                       "an amend or a checkout; a pull brings its files, but removes no commit",
                       count);
    return count != NULL;
}

static bool branch_has_start(const struct scratch *scratch, const char *branch, bool *answer)
{
    const char *start = scratch->base.commit;
    const char *found = *start ? find_commit(scratch, GIT_IN_ORIGIN, start) : "";
    *answer = !*start;
    return found && (!*found || history_is_ancestor(scratch, start, branch, answer));
}

static bool refuse_without_start(const struct scratch *scratch)
{
    scratch_refuse(scratch, "the origin's branch lacks the commit that the scratch started from");
    return report_hint(scratch->host->report,
                       "switch to a branch that has it, or pull only the files after \"git reset "
                       "%.12s\" in \"bulle scratch shell %s\"",
                       scratch->base.commit, scratch->id);
}

bool history_plan(struct scratch *scratch, const struct changes *changes, struct head_move *head)
{
    const char *commit = changes->commit;
    bool has_start, has_commit, is_behind;
    if (!*commit || text_equal(commit, scratch->base.commit))
        return true;
    if (!history_warn_of_dropped(scratch, commit) ||
        !branch_has_start(scratch, head->from, &has_start))
        return false;
    /* The merge would bring in older commits, whose changes the files do not have. */
    if (!has_start)
        return refuse_without_start(scratch);
    if (!fetch(scratch, commit) || !history_is_ancestor(scratch, commit, head->from, &has_commit) ||
        !history_is_ancestor(scratch, head->from, commit, &is_behind))
        return false;
    /* Commits that were brought over by hand may have come without their LFS objects. */
    return (has_commit ||
            (head->to = is_behind ? commit : merge_commits(scratch, head->from, commit))) &&
           lfs_copy_to_origin(scratch, commit, scratch->base.commit);
}

/* An editor that runs git status holds the index for a moment. */
const char *history_find_lock(const struct scratch *scratch, const struct head_move *head)
{
    enum { TRIES = 20, PAUSE = 25000000 };
    struct arena *arena = scratch->host->arena;
    for (const char *const *name = TEXTS("index", "HEAD", *head->branch ? head->branch : NULL);
         *name; name++) {
        const char *path = origin_path(scratch, "--git-path", *name),
                   *lock = path ? text_concat(arena, path, ".lock") : "";
        for (int tries = 0; access(lock, F_OK) == 0; tries++)
            if (tries == TRIES)
                return lock;
            else
                nanosleep(&(struct timespec){.tv_nsec = PAUSE}, NULL);
    }
    return NULL;
}

static bool is_stopped_by_staged_change(const struct run *run)
{
    return strstr(buffer_text(run->errors), "would be overwritten");
}

/* Killed, git would leave its lock file behind, so a signal to our group is kept from it. */
static bool run_to_its_end(const struct scratch *scratch, struct run run)
{
    run.detached = true;
    int status = run_program(scratch->host, &run);
    if (status && is_stopped_by_staged_change(&run))
        scratch_refuse(scratch, "the origin has staged changes to files that the commits change; "
                                "copy out any version that is only staged, and then "
                                "unstage them with git reset");
    return git_succeeded(scratch, &run, status);
}

/* As git writes an index it reads some files again, through whichever filter the new attributes
 * choose. With the filters off, it only marks them to be read later. */
static bool turn_filters_off(const struct scratch *scratch, text_list *words)
{
    struct arena *arena = scratch->host->arena;
    const struct buffer *output =
        git_filter(scratch, GIT_IN_ORIGIN,
                   TEXTS("config", "-z", "--name-only", "--get-regexp", "^filter\\."), NULL);
    text_list keys = git_items(arena, output);
    LIST_EACH (key, &keys) {
        LIST_PUSH(arena, words, "-c");
        LIST_PUSH(arena, words, text_concat(arena, *key, "="));
    }
    return output != NULL;
}

static bool read_trees(const struct scratch *scratch, const char *from, const char *to,
                       bool only_tries)
{
    struct arena *arena = scratch->host->arena;
    text_list words = {0};
    if (!(from = history_tree_of(scratch, GIT_IN_ORIGIN, from)) ||
        !(to = history_tree_of(scratch, GIT_IN_ORIGIN, to)) ||
        !(only_tries || turn_filters_off(scratch, &words)))
        return false;
    for (const char *const *word =
             TEXTS(GIT_SYNCED, "read-tree", "-i", "-m", "--no-recurse-submodules", from, to,
                   only_tries ? "--dry-run" : NULL);
         *word; word++)
        LIST_PUSH(arena, &words, *word);
    return run_to_its_end(scratch, git_command(scratch, GIT_IN_ORIGIN,
                                               (const char *const *)run_vector(arena, &words)));
}

bool history_can_move(const struct scratch *scratch, const struct head_move *head)
{
    if (!history_moves(head))
        return true;
    const char *lock = history_find_lock(scratch, head);
    if (lock)
        return scratch_refuse(scratch, "%s exists; if no git is running in the origin, remove it",
                              lock);
    return read_trees(scratch, head->from, head->to, true);
}

bool history_switch_index(const struct scratch *scratch, const char *from, const char *to)
{
    return read_trees(scratch, from, to, false);
}

bool history_mark_skipped(const struct scratch *scratch, const text_list *paths)
{
    enum { PATHS_PER_COMMAND = 200 };
    struct arena *arena = scratch->host->arena;
    for (size_t done = 0; done < paths->count; done += PATHS_PER_COMMAND) {
        text_list words = {0};
        if (!turn_filters_off(scratch, &words))
            return false;
        for (const char *const *word = TEXTS(GIT_SYNCED, "update-index", "--skip-worktree", "--");
             *word; word++)
            LIST_PUSH(arena, &words, *word);
        for (size_t i = 0; i < PATHS_PER_COMMAND && done + i < paths->count; i++)
            LIST_PUSH(arena, &words, paths->items[done + i]);
        if (!run_to_its_end(scratch, git_command(scratch, GIT_IN_ORIGIN,
                                                 (const char *const *)run_vector(arena, &words))))
            return false;
    }
    return true;
}

bool history_index_is_switched(const struct scratch *scratch, const struct head_move *head)
{
    struct arena *arena = scratch->host->arena;
    struct table moved = {0};
    const char *from = history_tree_of(scratch, GIT_IN_ORIGIN, head->from),
               *to = history_tree_of(scratch, GIT_IN_ORIGIN, head->to);
    if (!from || !to || !history_changed_paths(scratch, GIT_IN_ORIGIN, from, to, &moved))
        return false;
    const struct buffer *staged = git_output(
        scratch, GIT_IN_ORIGIN, TEXTS("diff-index", "--cached", "--name-only", "-z", to, "--"));
    text_list staged_paths = git_items(arena, staged);
    LIST_EACH (path, &staged_paths)
        if (table_find(&moved, *path, strlen(*path)))
            return scratch_refuse(
                scratch, "%s was changed in the origin's index after the interruption", *path);
    return staged != NULL;
}

bool history_move_head(const struct scratch *scratch, const struct head_move *head,
                       const char *reason)
{
    return run_to_its_end(
        scratch,
        git_command(
            scratch, GIT_IN_ORIGIN,
            *head->to ? TEXTS(GIT_SYNCED, "update-ref", "-m", reason, "HEAD", head->to, head->from)
                      : TEXTS(GIT_SYNCED, "update-ref", "-d", "HEAD", head->from)));
}
