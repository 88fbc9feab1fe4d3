/* Names what a pull does not bring, so that it is not wiped unawares. */
#include "compiler/bulle/scratch/changes.h"
#include "compiler/bulle/scratch/history.h"

#define ELSEWHERE "on another branch or a tag"

/* Returns whether git answered, and had nothing to name. */
static bool name_lines(const struct scratch *scratch, const char *what, const struct buffer *output)
{
    text_list lines = git_lines(scratch->host->arena, output);
    LIST_EACH (line, &lines)
        report_note(scratch->host->report, "%s: %s", what, *line);
    return output && !lines.count;
}

static const struct buffer *list_tags(const struct scratch *scratch, enum git_side side)
{
    struct run run = git_command(
        scratch, side, TEXTS("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"));
    /* With the origin gone, every tag is named. */
    run_program(scratch->host, &run);
    return run.output;
}

/* Returns the clone's other tags, each as a line that tells git log to stop there. */
static struct buffer name_new_tags(const struct scratch *scratch)
{
    struct arena *arena = scratch->host->arena;
    struct buffer known = {.arena = arena};
    struct table in_origin = {0};
    text_list ours = git_lines(arena, list_tags(scratch, GIT_IN_CLONE)),
              theirs = ours.count ? git_lines(arena, list_tags(scratch, GIT_IN_ORIGIN)) : ours;
    LIST_EACH (tag, &theirs)
        table_add(arena, &in_origin, *tag);
    LIST_EACH (tag, &ours)
        if (table_find(&in_origin, *tag, strlen(*tag)))
            buffer_format(&known, "^%s\n", text_until(arena, *tag, " "));
        else if (strchr(*tag, ' '))
            report_note(scratch->host->report, "stays in the scratch: %s", strchr(*tag, ' ') + 1);
    return known;
}

/* Only a remote that the clone was made with keeps a branch safe. One that the command added may
 * lie in its $TMP, and be wiped with the scratch. */
static bool name_branch_commits(const struct scratch *scratch, const struct buffer *known)
{
    struct arena *arena = scratch->host->arena;
    text_list remotes = git_lines(arena, git_output(scratch, GIT_IN_CLONE, TEXTS("remote"))),
              words = text_split(arena, "log --ignore-missing --branches --stdin --not", ' ');
    LIST_EACH (remote, &remotes)
        LIST_PUSH(arena, &words, text_concat(arena, "--remotes=", *remote));
    LIST_PUSH(arena, &words, "--format=%h %s%d");
    LIST_PUSH(arena, &words, "--");
    LIST_PUSH(arena, &words, NULL);
    return name_lines(scratch, ELSEWHERE, git_filter(scratch, GIT_IN_CLONE, words.items, known));
}

static bool name_commits(const struct scratch *scratch, const struct changes *changes)
{
    struct buffer known = name_new_tags(scratch);
    for (const char *const *commit = TEXTS(changes->commit, scratch->base.commit); *commit;
         commit++)
        if (**commit)
            buffer_format(&known, "^%s\n", *commit);
    bool nothing = name_branch_commits(scratch, &known);
    return name_lines(scratch, ELSEWHERE,
                      git_filter(scratch, GIT_IN_CLONE,
                                 TEXTS("log", "--format=%h %s%d", "--ignore-missing",
                                       "--single-worktree", "--exclude=refs/stash", "--all",
                                       "--stdin", "--not", "--remotes", "--branches", "--"),
                                 &known)) &&
           nothing;
}

/* Only the reflog still knows them. It calls a detached HEAD by its commit, and a branch by name.
 */
static bool name_abandoned_commits(const struct scratch *scratch)
{
    enum { SHORTEST_HASH = 40 };
    static const char mark[] = "\tcheckout: moving from ";
    struct host *host = scratch->host;
    struct buffer left = {.arena = host->arena};
    struct source log;
    if (host_read(host, path_join(host->arena, scratch->clone, ".git/logs/HEAD"), HOST_LARGEST_TEXT,
                  &log))
        return true;
    for (const char *at = log.text; (at = strstr(at, mark));) {
        at += strlen(mark);
        size_t size = strspn(at, "0123456789abcdef");
        if (size >= SHORTEST_HASH && at[size] == ' ')
            buffer_format(&left, "%s\n", text_copy(host->arena, at, size));
    }
    if (left.size && *scratch->base.commit)
        buffer_format(&left, "^%s\n", scratch->base.commit);
    return !left.size || name_lines(scratch, "left on a detached HEAD",
                                    git_filter(scratch, GIT_IN_CLONE,
                                               TEXTS("log", "--format=%h %s", "--ignore-missing",
                                                     "--stdin", "--not", "--all", "--"),
                                               &left));
}

/* git diff-index gives two items for each change: ":OLD-MODE NEW-MODE ..." and the path. */
static void name_staged_submodules(const struct scratch *scratch, const struct buffer *staged)
{
    text_list items = git_items(scratch->host->arena, staged);
    for (size_t i = 0; i + 1 < items.count; i += 2)
        if (strstr(items.items[i], " 160000 "))
            report_note(scratch->host->report,
                        "stays in the scratch, since it is only staged: the commit of submodule %s",
                        items.items[i + 1]);
}

/* A pull brings files and commits, and such a version is in neither. git status looks at every
 * file, so it runs only if something is staged. False after an error. */
static bool name_staged_versions(const struct scratch *scratch, const struct changes *changes)
{
    if (*changes->commit) {
        const struct buffer *staged =
            git_output(scratch, GIT_IN_CLONE,
                       TEXTS("diff-index", "--cached", "-z", "--ignore-submodules=none",
                             changes->commit, "--"));
        if (!staged || !staged->size)
            return staged != NULL;
        name_staged_submodules(scratch, staged);
    }
    const struct buffer *status =
        git_output(scratch, GIT_IN_CLONE,
                   TEXTS("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames",
                         "--untracked-files=no", "--ignore-submodules=all"));
    text_list items = git_items(scratch->host->arena, status);
    /* An item is a letter for the index, one for the file, a space and the path. */
    LIST_EACH (item, &items)
        if (strlen(*item) > 3 && strchr("AMT", (*item)[0]) && (*item)[1] != ' ')
            report_note(scratch->host->report,
                        "stays in the scratch, since it is only staged: a version of %s",
                        *item + 3);
    return status != NULL;
}

/* The origin gets a commit's change to such a file, but not the file. False after an error. */
static bool name_skipped(const struct scratch *scratch, const struct changes *changes)
{
    struct host *host = scratch->host;
    struct table committed = {0};
    if (changes->skipped.count && *changes->commit) {
        const char *start = history_start_tree(scratch, GIT_IN_CLONE);
        if (!start ||
            !history_changed_paths(scratch, GIT_IN_CLONE, start, changes->commit, &committed))
            return false;
    }
    LIST_EACH (path, &changes->skipped)
        if (table_find(&committed, *path, strlen(*path)))
            report_warning(
                host->report, NOWHERE,
                "a commit changes %s, which the clone has not checked out; after a pull, "
                "git restore gives the origin's file that change",
                *path);
        else if (base_find(&changes->base, *path))
            report_note(host->report, "is not deleted, since git is told to skip it: %s", *path);
    return true;
}

static bool name_worktrees(const struct scratch *scratch)
{
    struct host *host = scratch->host;
    text_list names = host_list(host, path_join(host->arena, scratch->clone, ".git/worktrees"));
    LIST_EACH (name, &names)
        report_warning(host->report, NOWHERE,
                       "the command added the worktree \"%s\", whose files and HEAD are left out",
                       *name);
    return !names.count;
}

/* A submodule's commits stay there even after its files are removed, as by git submodule deinit. */
static bool name_submodule_histories(const struct scratch *scratch)
{
    struct host *host = scratch->host;
    const char *modules = path_join(host->arena, scratch->clone, ".git/modules");
    text_list names = host_list(host, modules);
    LIST_EACH (name, &names)
        report_warning(host->report, NOWHERE, "any commit that was made in a submodule stays in %s",
                       path_join(host->arena, modules, *name));
    return !names.count;
}

static bool name_git_work(const struct scratch *scratch, const struct changes *changes)
{
    if (!changes->has_git) {
        report_warning(scratch->host->report, NOWHERE,
                       "the clone's .git is gone or incomplete, so any commit that was made there "
                       "is left out");
        return false;
    }
    bool nothing = name_commits(scratch, changes);
    nothing &= name_abandoned_commits(scratch);
    nothing &= name_submodule_histories(scratch);
    nothing &= name_skipped(scratch, changes);
    nothing &= name_staged_versions(scratch, changes);
    nothing &=
        name_lines(scratch, "stash", git_output(scratch, GIT_IN_CLONE, TEXTS("stash", "list")));
    return name_worktrees(scratch) && nothing;
}

bool changes_name_left_behind(struct scratch *scratch, const struct changes *changes)
{
    struct host *host = scratch->host;
    LIST_EACH (path, &changes->ignored)
        report_note(host->report, "stays in the scratch, since git ignores it: %s", *path);
    LIST_EACH (path, &changes->special)
        report_note(host->report, "stays in the scratch, since it is a socket or a FIFO: %s",
                    *path);
    LIST_EACH (path, &changes->repositories)
        report_warning(host->report, NOWHERE,
                       "%s is a submodule or a repository of its own, so its files are left out",
                       path_join(host->arena, scratch->clone, *path));
    return (!scratch->is_repository || name_git_work(scratch, changes)) &&
           !changes->repositories.count;
}
