#include "compiler/bulle/scratch/git.h"

#include "compiler/bulle/scratch/files.h"
#include "stub/system/removal/remove.h"
#include "stub/system/status.h"

#include <sys/statvfs.h>

static bool is_in_origin(enum git_side side)
{
    return side == GIT_IN_ORIGIN || side == GIT_IN_ORIGIN_WITH_OWN_INDEX;
}

static bool is_dropped(const char *variable, enum git_side side)
{
    static const char *const redirecting[] = {"GIT_DIR=", "GIT_WORK_TREE=", "GIT_INDEX_FILE=",
                                              "GIT_COMMON_DIR=", "GIT_OBJECT_DIRECTORY="};
    bool dropped = text_starts_with(variable, "LANGUAGE=") ||
                   (!is_in_origin(side) && text_starts_with(variable, "GIT_") &&
                    !(side == GIT_FOR_IGNORES && text_starts_with(variable, "GIT_CONFIG")));
    for (size_t i = 0; i < COUNT_OF(redirecting); i++)
        dropped |= text_starts_with(variable, redirecting[i]);
    return dropped;
}

static void add_all(struct arena *arena, text_list *list, const char *const *texts)
{
    for (; *texts; texts++)
        LIST_PUSH(arena, list, *texts);
}

static const text_list *environment_for(const struct scratch *scratch, enum git_side side)
{
    struct arena *arena = scratch->host->arena;
    text_list *list = ARENA_NEW(arena, text_list);
    for (char *const *variable = scratch->host->environment; *variable; variable++)
        if (!is_dropped(*variable, side))
            LIST_PUSH(arena, list, *variable);
    /* Its words become part of ours, and one of them tells a directory from a repository. */
    LIST_PUSH(arena, list, "LANGUAGE=en");
    if (side == GIT_WITH_OWN_INDEX || side == GIT_IN_ORIGIN_WITH_OWN_INDEX)
        LIST_PUSH(arena, list,
                  text_concat(arena, "GIT_INDEX_FILE=", git_tool_file(scratch, "own-index")));
    if (is_in_origin(side))
        return list;
    bool uses_tools = side == GIT_IN_TOOLS || side == GIT_FOR_IGNORES;
    add_all(arena, list,
            TEXTS(text_concat(arena, "GIT_DIR=", uses_tools ? git_tool_file(scratch, "") : ".git"),
                  "GIT_WORK_TREE=.", "GIT_NO_REPLACE_OBJECTS=1"));
    if (side != GIT_FOR_IGNORES)
        add_all(arena, list, TEXTS("GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"));
    if (side == GIT_IN_TOOLS)
        LIST_PUSH(arena, list, "GIT_ATTR_NOSYSTEM=1");
    return list;
}

static struct buffer *new_buffer(struct arena *arena)
{
    struct buffer *buffer = ARENA_NEW(arena, struct buffer);
    buffer->arena = arena;
    return buffer;
}

static const char *subcommand_of(const char *const *words)
{
    while (**words == '-' || strchr(*words, '='))
        words++;
    return *words;
}

struct run git_command(const struct scratch *scratch, enum git_side side, const char *const *words)
{
    struct host *host = scratch->host;
    const char *git = run_find(host, host_variable(host, "PATH"), "git");
    struct run run = {.environment = environment_for(scratch, side),
                      .directory = is_in_origin(side)     ? scratch->origin
                                   : side == GIT_IN_TOOLS ? git_tool_file(scratch, "")
                                                          : scratch->clone,
                      .output = new_buffer(host->arena),
                      .errors = new_buffer(host->arena),
                      .input = "/dev/null",
                      .progress = text_concat(host->arena, "git ", subcommand_of(words))};
    /* The origin's settings may name hooks among its files, which a pull has just replaced. */
    add_all(host->arena, &run.arguments,
            TEXTS(git ? git : "/usr/bin/git", "-c", "core.hooksPath=/dev/null", "-c",
                  "core.fsmonitor="));
    /* git reads the user's own attributes even without the user's configuration. */
    if (side == GIT_IN_TOOLS)
        add_all(host->arena, &run.arguments,
                TEXTS("-c", "core.attributesFile=/dev/null", "-c", "core.compression=0", "-c",
                      "core.fsync=none"));
    add_all(host->arena, &run.arguments, words);
    return run;
}

/* git does not always give the cause of a failed write, as for a ref. */
static void mention_full_disk(struct report *report, const char *directory)
{
    enum { LITTLE_ROOM = 1 << 20 };
    struct statvfs disk;
    if (statvfs(directory, &disk) == 0 && disk.f_blocks &&
        (uint64_t)disk.f_bavail * disk.f_frsize < LITTLE_ROOM)
        report_hint(report, "the disk that holds %s is full, or nearly", directory);
}

bool git_succeeded(const struct scratch *scratch, const struct run *run, int status)
{
    struct host *host = scratch->host;
    if (status == 0)
        return true;
    if (!run_find(host, host_variable(host, "PATH"), "git"))
        return report_failure(host->report, STATUS_SETUP, NOWHERE,
                              "a scratch needs git, which is not installed");
    report_failure(host->report, STATUS_SETUP, NOWHERE, "git %s failed in %s, with status %d",
                   subcommand_of(run->arguments.items + 1), run->directory, status);
    text_list lines = git_lines(host->arena, run->errors);
    LIST_EACH (line, &lines)
        report_hint(host->report, "%s", *line);
    mention_full_disk(host->report, run->directory);
    return false;
}

const struct buffer *git_output(const struct scratch *scratch, enum git_side side,
                                const char *const *words)
{
    struct run run = git_command(scratch, side, words);
    return git_succeeded(scratch, &run, run_program(scratch->host, &run)) ? run.output : NULL;
}

const struct buffer *git_filter(const struct scratch *scratch, enum git_side side,
                                const char *const *words, const struct buffer *input)
{
    struct run run = git_command(scratch, side, words);
    if (input && !scratch_write(scratch, ".tools/input", input, false))
        return NULL;
    run.input = input ? git_tool_file(scratch, "input") : run.input;
    int status = run_program(scratch->host, &run);
    return status == 1 || git_succeeded(scratch, &run, status) ? run.output : NULL;
}

static const char *first_line(const struct buffer *output)
{
    return output ? text_until(output->arena, buffer_text(output), "\n") : NULL;
}

const char *git_line(const struct scratch *scratch, enum git_side side, const char *const *words)
{
    return first_line(git_output(scratch, side, words));
}

const char *git_ask(const struct scratch *scratch, enum git_side side, const char *const *words)
{
    return first_line(git_filter(scratch, side, words, NULL));
}

text_list git_items(struct arena *arena, const struct buffer *output)
{
    text_list items = {0};
    for (size_t at = 0; output && at < output->size; at += strlen(output->bytes + at) + 1)
        LIST_PUSH(arena, &items, output->bytes + at);
    return items;
}

text_list git_lines(struct arena *arena, const struct buffer *output)
{
    text_list lines = {0}, all = text_split(arena, output ? buffer_text(output) : "", '\n');
    LIST_EACH (line, &all)
        if (**line)
            LIST_PUSH(arena, &lines, *line);
    return lines;
}

const char *git_tool_file(const struct scratch *scratch, const char *name)
{
    return path_join(scratch->host->arena, scratch_file(scratch, ".tools"), name);
}

bool git_make_tools(const struct scratch *scratch)
{
    struct buffer head = {.arena = scratch->host->arena};
    buffer_add_text(&head, "ref: refs/heads/none\n");
    git_remove_tools(scratch);
    for (const char *const *name = TEXTS("", "objects", "refs", "info"); *name; name++)
        if (mkdir(git_tool_file(scratch, *name), 0700) < 0)
            return scratch_fail(scratch, "make", git_tool_file(scratch, *name), "");
    return scratch_write(scratch, ".tools/HEAD", &head, false);
}

void git_remove_tools(const struct scratch *scratch)
{
    remove_tree(AT_FDCWD, git_tool_file(scratch, ""), NULL, NULL);
}
