/* Runs git. In the origin it is the user's git. In the clone it has no configuration but the one
 * that we restored, so no attribute that the command left can select a filter or a diff driver. */
#include "compiler/bulle/scratch/scratch.h"
#include "stub/system/beneath.h"
#include "stub/system/status.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const text_list *environment_for(const struct scratch *scratch, enum git_side side)
{
    static const char *const redirecting[] = {"GIT_DIR=", "GIT_WORK_TREE=", "GIT_INDEX_FILE=",
                                              "GIT_COMMON_DIR=", "GIT_OBJECT_DIRECTORY="};
    struct arena *arena = scratch->host->arena;
    text_list *environment = ARENA_NEW(arena, text_list);
    for (char *const *variable = scratch->host->environment; *variable; variable++) {
        bool dropped = side != GIT_IN_ORIGIN && text_starts_with(*variable, "GIT_");
        for (size_t i = 0; i < COUNT_OF(redirecting); i++)
            dropped |= text_starts_with(*variable, redirecting[i]);
        if (!dropped)
            LIST_PUSH(arena, environment, *variable);
    }
    if (side == GIT_IN_ORIGIN)
        return environment;
    const char *own[] = {
        "GIT_CONFIG_GLOBAL=/dev/null",
        "GIT_CONFIG_NOSYSTEM=1",
        "GIT_NO_REPLACE_OBJECTS=1",
        "GIT_DIR=.git",
        "GIT_WORK_TREE=.",
        text_concat(arena, "GIT_INDEX_FILE=",
                    side == GIT_IN_SNAPSHOT ? scratch_file(scratch, ".index") : ".git/index")};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        LIST_PUSH(arena, environment, own[i]);
    return environment;
}

struct run scratch_git_command(const struct scratch *scratch, enum git_side side,
                               const char *const *words)
{
    struct host *host = scratch->host;
    const char *git = run_find(host, host_variable(host, "PATH"), "git");
    struct run run = {.environment = environment_for(scratch, side),
                      .directory = side == GIT_IN_ORIGIN ? scratch->origin : scratch->clone,
                      .output = ARENA_NEW(host->arena, struct buffer)};
    run.output->arena = host->arena;
    LIST_PUSH(host->arena, &run.arguments, git ? git : "/usr/bin/git");
    /* The origin's settings may name hooks among its files, which a pull has just replaced. */
    for (const char *const *word = TEXTS("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=");
         *word; word++)
        LIST_PUSH(host->arena, &run.arguments, *word);
    for (; *words; words++)
        LIST_PUSH(host->arena, &run.arguments, *words);
    return run;
}

const struct buffer *scratch_git(const struct scratch *scratch, enum git_side side,
                                 const char *const *words)
{
    struct run run = scratch_git_command(scratch, side, words);
    report_flush(scratch->host->report);
    return run_program(scratch->host, &run) == 0 ? run.output : NULL;
}

text_list scratch_git_items(struct arena *arena, const struct buffer *output)
{
    text_list items = {0};
    for (size_t at = 0; output && at < output->size; at += strlen(output->bytes + at) + 1)
        LIST_PUSH(arena, &items, output->bytes + at);
    return items;
}

const char *scratch_git_line(const struct scratch *scratch, enum git_side side,
                             const char *const *words)
{
    const struct buffer *output = scratch_git(scratch, side, words);
    return output ? text_until(scratch->host->arena, buffer_text(output), "\n") : NULL;
}

static bool has_file(const struct scratch *scratch, const char *path)
{
    struct stat status;
    int clone = open(scratch->clone, O_NAME_ONLY);
    int directory = beneath_open(clone, path_parent(scratch->host->arena, path), 0);
    bool found = fstatat(directory, path_name(path), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                 (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode));
    close(directory);
    close(clone);
    return found;
}

/* With "--add", makes the snapshot agree with the clone at these paths, ignored or not. */
static bool update_index(const struct scratch *scratch, const char *option, const text_list *paths)
{
    enum { BATCH_BYTES = 32768 };
    struct arena *arena = scratch->host->arena;
    for (size_t next = 0; next < paths->count;) {
        struct run run = scratch_git_command(scratch, GIT_IN_SNAPSHOT,
                                             TEXTS("update-index", option, "--replace"));
        for (size_t size = 0; next < paths->count && size < BATCH_BYTES; next++) {
            const char *path = paths->items[next];
            LIST_PUSH(arena, &run.arguments,
                      has_file(scratch, path) ? "--no-force-remove" : "--force-remove");
            LIST_PUSH(arena, &run.arguments, text_concat(arena, "./", path));
            size += strlen(path) + sizeof "--no-force-remove";
        }
        if (run_program(scratch->host, &run) != 0)
            return false;
    }
    return true;
}

static const char *finish_snapshot(const struct scratch *scratch, bool ready)
{
    const char *tree =
        ready ? scratch_git_line(scratch, GIT_IN_SNAPSHOT, TEXTS("write-tree")) : NULL;
    unlink(scratch_file(scratch, ".index"));
    if (!tree)
        report_failure(scratch->host->report, STATUS_SETUP, NOWHERE,
                       "git cannot read the scratch in %s", scratch->clone);
    return tree;
}

/* The clone's own index is so new that git would read every file again. */
const char *scratch_first_snapshot(const struct scratch *scratch, const text_list *changed)
{
    return finish_snapshot(scratch,
                           scratch_git(scratch, GIT_IN_SNAPSHOT, TEXTS("read-tree", "HEAD")) &&
                               update_index(scratch, "--add", changed));
}

/* A carried file that is now ignored would look deleted, and a pull would delete the user's. */
static bool stage_newly_ignored(const struct scratch *scratch)
{
    text_list paths = {0};
    const struct buffer *missing =
        scratch_git(scratch, GIT_IN_SNAPSHOT,
                    TEXTS("diff-index", "--cached", "--diff-filter=D", "--name-only", "-z",
                          scratch->base_tree, "--"));
    text_list deleted = scratch_git_items(scratch->host->arena, missing);
    LIST_EACH (path, &deleted)
        if (has_file(scratch, *path))
            LIST_PUSH(scratch->host->arena, &paths, *path);
    return missing && update_index(scratch, "--add", &paths);
}

/* git lists each as one name that ends with a slash. */
static bool list_new_repositories(const struct scratch *scratch, enum git_side side,
                                  text_list *paths)
{
    const struct buffer *others =
        scratch_git(scratch, side, TEXTS("ls-files", "--others", "--exclude-standard", "-z"));
    text_list names = scratch_git_items(scratch->host->arena, others);
    LIST_EACH (name, &names)
        if (text_ends_with(*name, "/"))
            LIST_PUSH(scratch->host->arena, paths, path_tidy(scratch->host->arena, *name));
    return others != NULL;
}

/* git would fail on a new repository with no commit, and store a bare pointer for any other. */
static bool stage_all_but_repositories(const struct scratch *scratch)
{
    text_list repositories = {0};
    struct run run = scratch_git_command(scratch, GIT_IN_SNAPSHOT, TEXTS("add", "--all", "--"));
    if (!list_new_repositories(scratch, GIT_IN_SNAPSHOT, &repositories))
        return false;
    LIST_EACH (path, &repositories)
        LIST_PUSH(scratch->host->arena, &run.arguments,
                  text_concat(scratch->host->arena, ":(exclude,literal)", *path));
    return run_program(scratch->host, &run) == 0;
}

/* The command can mark a file so that git overlooks its changes. A marked one that is missing stays
 * so, or a sparse checkout would look like deletions. */
static bool unmark_files(const struct scratch *scratch)
{
    const struct buffer *entries =
        scratch_git(scratch, GIT_IN_SNAPSHOT, TEXTS("ls-files", "-v", "-z"));
    text_list marked = {0}, items = scratch_git_items(scratch->host->arena, entries);
    LIST_EACH (item, &items)
        if (strlen(*item) > 2 && strchr("hsS", **item) && has_file(scratch, *item + 2))
            LIST_PUSH(scratch->host->arena, &marked, *item + 2);
    return entries && update_index(scratch, "--no-assume-unchanged", &marked) &&
           update_index(scratch, "--no-skip-worktree", &marked);
}

/* A hard link keeps the index's own time, by which git knows which entries to distrust. git never
 * writes an index in place, so the clone's stays as it is. */
const char *scratch_snapshot(const struct scratch *scratch)
{
    const char *index = scratch_file(scratch, ".index");
    unlink(index);
    bool ready = linkat(AT_FDCWD, path_join(scratch->host->arena, scratch->clone, ".git/index"),
                        AT_FDCWD, index, 0) == 0 ||
                 scratch_git(scratch, GIT_IN_SNAPSHOT, TEXTS("read-tree", "HEAD"));
    return finish_snapshot(scratch, ready && unmark_files(scratch) &&
                                        stage_all_but_repositories(scratch) &&
                                        stage_newly_ignored(scratch));
}

bool scratch_note_left_out(const struct scratch *scratch)
{
    struct host *host = scratch->host;
    text_list paths = {0};
    const struct buffer *entries =
        scratch_git(scratch, GIT_IN_CLONE, TEXTS("ls-files", "--stage", "-z"));
    list_new_repositories(scratch, GIT_IN_CLONE, &paths);
    text_list items = scratch_git_items(host->arena, entries);
    LIST_EACH (item, &items) {
        const char *tab = text_starts_with(*item, "160000 ") ? strchr(*item, '\t') : NULL;
        if (tab && host_list(host, path_join(host->arena, scratch->clone, tab + 1)).count)
            LIST_PUSH(host->arena, &paths, tab + 1);
    }
    LIST_EACH (path, &paths)
        report_warning(host->report, NOWHERE,
                       "%s is a submodule or a repository of its own, so its files are left out",
                       path_join(host->arena, scratch->clone, *path));
    return paths.count > 0;
}
