/* Brings a scratch's work into the origin: its commits into the current branch, and its uncommitted
 * changes into the files. Every step is tried before any is taken, so a conflict changes nothing.
 */
#include "compiler/bulle/scratch/scratch.h"
#include "compiler/host/write.h"
#include "stub/system/status.h"

#include <unistd.h>

struct pull {
    struct scratch *scratch;
    const char *commit, *tree;       /* the scratch's HEAD, and its files */
    const char *old_head, *new_head; /* the origin's */
    const char *patch;               /* a file, or NULL if the files are as they were */
    struct scratch_changes changes;
};

static bool plan_files(struct pull *pull)
{
    const struct scratch *scratch = pull->scratch;
    const struct buffer *patch =
        scratch_git(scratch, GIT_IN_CLONE,
                    TEXTS("diff-tree", "-p", "--binary", scratch->base_tree, pull->tree));
    pull->patch = patch && patch->size ? scratch_file(scratch, ".patch") : NULL;
    return patch && (!pull->patch ||
                     (scratch_list_changes(scratch, pull->tree, &pull->changes) &&
                      !scratch_would_clash(scratch, &pull->changes) &&
                      write_file(scratch->host, pull->patch, patch->bytes, patch->size) &&
                      scratch_git(scratch, GIT_IN_ORIGIN,
                                  TEXTS("apply", "--check", "--whitespace=nowarn", pull->patch))));
}

static bool is_ancestor(const struct scratch *scratch, const char *older, const char *newer)
{
    return scratch_git(scratch, GIT_IN_ORIGIN,
                       TEXTS("merge-base", "--is-ancestor", older, newer)) != NULL;
}

/* The merge is made in the object store, where a conflict leaves no trace. */
static bool plan_history(struct pull *pull)
{
    const struct scratch *scratch = pull->scratch;
    pull->new_head = pull->old_head;
    if (text_equal(pull->commit, scratch->base_commit))
        return true;
    if (!scratch_git(scratch, GIT_IN_ORIGIN,
                     TEXTS("-c", "fetch.fsckObjects=true", "fetch", "--quiet", "--no-tags",
                           "--no-auto-gc", "--no-write-fetch-head", "--no-recurse-submodules", "--",
                           scratch->clone, "HEAD")))
        return false;
    if (is_ancestor(scratch, pull->commit, pull->old_head))
        return true;
    pull->new_head = pull->commit;
    if (!is_ancestor(scratch, pull->old_head, pull->commit)) {
        const char *tree =
            scratch_git_line(scratch, GIT_IN_ORIGIN,
                             TEXTS("merge-tree", "--write-tree", pull->old_head, pull->commit));
        const char *message = text_concat(scratch->host->arena, "Merge scratch ", scratch->id);
        pull->new_head = tree ? scratch_git_line(scratch, GIT_IN_ORIGIN,
                                                 TEXTS("commit-tree", "-p", pull->old_head, "-p",
                                                       pull->commit, "-m", message, tree))
                              : NULL;
    }
    return pull->new_head != NULL;
}

static bool index_can_follow(const struct pull *pull)
{
    return pull->new_head == pull->old_head ||
           scratch_git(pull->scratch, GIT_IN_ORIGIN,
                       TEXTS("read-tree", "--dry-run", "-i", "-m", pull->old_head, pull->new_head));
}

static bool take_history(const struct pull *pull)
{
    const struct scratch *scratch = pull->scratch;
    return pull->new_head == pull->old_head ||
           (scratch_git(scratch, GIT_IN_ORIGIN,
                        TEXTS("read-tree", "-i", "-m", pull->old_head, pull->new_head)) &&
            scratch_git(scratch, GIT_IN_ORIGIN,
                        TEXTS("update-ref", "-m", "bulle scratch pull", "HEAD", pull->new_head,
                              pull->old_head)));
}

/* Aborting it would take what we pulled along. */
static bool is_in_mid_operation(const struct scratch *scratch)
{
    const char *git =
        scratch_git_line(scratch, GIT_IN_ORIGIN, TEXTS("rev-parse", "--absolute-git-dir"));
    for (const char *const *name =
             TEXTS("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-apply", "rebase-merge");
         git && *name; name++)
        if (access(path_join(scratch->host->arena, git, *name), F_OK) == 0)
            return true;
    return false;
}

static bool refuse(const struct scratch *scratch, const char *why)
{
    struct report *report = scratch->host->report;
    report_failure(report, STATUS_FINDING, NOWHERE, "%s; the scratch is kept", why);
    report_hint(report, "to merge by hand, commit in \"bulle scratch shell %s\", and then in %s:",
                scratch->id, scratch->origin);
    return report_hint(report, "git pull --no-rebase %s HEAD",
                       text_shell_quote(report->arena, scratch->clone));
}

bool scratch_pull(struct scratch *scratch)
{
    struct pull pull = {
        scratch,
        scratch_git_line(scratch, GIT_IN_CLONE, TEXTS("rev-parse", "--verify", "HEAD^{commit}")),
        scratch_snapshot(scratch),
        .old_head =
            scratch_git_line(scratch, GIT_IN_ORIGIN, TEXTS("rev-parse", "--verify", "HEAD"))};
    if (!pull.commit || !pull.tree || !pull.old_head)
        return refuse(scratch, "git cannot read the scratch or its origin");
    if (is_in_mid_operation(scratch))
        return report_failure(
            scratch->host->report, STATUS_FINDING, NOWHERE,
            "the origin is in the middle of a merge or a rebase; finish that, and pull again");
    /* The merge would bring in older commits, whose changes the patch does not have. */
    if (!text_equal(pull.commit, scratch->base_commit) &&
        !is_ancestor(scratch, scratch->base_commit, pull.old_head))
        return refuse(scratch,
                      "the origin's branch lacks the commit that the scratch started from");
    if (!plan_files(&pull) || !plan_history(&pull))
        return refuse(scratch, "the scratch conflicts with the origin, which is untouched");
    if (!index_can_follow(&pull))
        return refuse(scratch, "the origin has staged changes to files that the scratch committed; "
                               "unstage them with git reset, and pull again");
    if (pull.patch && !scratch_apply(scratch, &pull.changes, pull.patch))
        return refuse(scratch, "the origin's files cannot be written, so nothing was pulled");
    if (!take_history(&pull))
        return refuse(scratch, "the pull failed part of the way; see git status in the origin");
    scratch->base_commit = pull.commit;
    scratch->base_tree = pull.tree;
    if (!scratch_save(scratch))
        return false;
    scratch_git(scratch, GIT_IN_CLONE, TEXTS("update-ref", "refs/bulle/base", pull.tree));
    report_note(scratch->host->report,
                "%s %s; ignored files stay in the scratch until: bulle scratch wipe %s",
                pull.patch || pull.new_head != pull.old_head ? "pulled into" : "nothing new for",
                scratch->origin, scratch->id);
    return !scratch_note_unpulled(scratch) ||
           report_failure(scratch->host->report, STATUS_FINDING, NOWHERE,
                          "not all was pulled; copy what you need before you wipe the scratch");
}
