/* Runs git. In the origin it is the user's git. In the clone it has no configuration but the one
 * that we restored, so no attribute that the command left can select a filter or a diff driver. */
#include "compiler/scratch/scratch.h"
#include "stub/status.h"

#include <fcntl.h>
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
    for (const char *const *word = GIT("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=");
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

const char *scratch_git_line(const struct scratch *scratch, enum git_side side,
                             const char *const *words)
{
    const struct buffer *output = scratch_git(scratch, side, words);
    return output ? text_copy(scratch->host->arena, buffer_text(output),
                              strcspn(buffer_text(output), "\n"))
                  : NULL;
}

/* A hard link keeps the index's own time, by which git knows which entries to distrust. git never
 * writes an index in place, so the clone's stays as it is. */
const char *scratch_snapshot(const struct scratch *scratch)
{
    const char *index = scratch_file(scratch, ".index");
    unlink(index);
    bool ready = linkat(AT_FDCWD, path_join(scratch->host->arena, scratch->clone, ".git/index"),
                        AT_FDCWD, index, 0) == 0 ||
                 scratch_git(scratch, GIT_IN_SNAPSHOT, GIT("read-tree", "HEAD"));
    const char *tree = ready && scratch_git(scratch, GIT_IN_SNAPSHOT, GIT("add", "--all"))
                           ? scratch_git_line(scratch, GIT_IN_SNAPSHOT, GIT("write-tree"))
                           : NULL;
    unlink(index);
    if (!tree)
        report_failure(scratch->host->report, STATUS_SETUP, NOWHERE,
                       "git cannot read the scratch; its files are in %s", scratch->clone);
    return tree;
}
