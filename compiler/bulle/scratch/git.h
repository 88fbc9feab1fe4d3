/* Runs git. What it prints on standard error reaches the user only through our own messages, since
 * it may quote the command's text. No hook and no fsmonitor ever runs. */
#pragma once

#include "compiler/bulle/scratch/scratch.h"

enum git_side {
    GIT_IN_ORIGIN,                /* with all the user's settings */
    GIT_IN_ORIGIN_WITH_OWN_INDEX, /* the same, with an index in .tools */
    /* These have no configuration but the one that we restored, so no attribute that the command
     * left can select a filter or a driver. */
    GIT_IN_CLONE,
    GIT_WITH_OWN_INDEX, /* in the clone, with an index in .tools */
    GIT_IN_TOOLS,       /* in our own empty repository, where no attribute applies */
    /* The clone's files with that repository and the user's settings, for a command that reads no
     * file's content. */
    GIT_FOR_IGNORES,
};

/* By default git leaves loose objects and refs to reach the disk some time later. */
#define GIT_SYNCED "-c", "core.fsync=all"

struct run git_command(const struct scratch *scratch, enum git_side side, const char *const *words);
/* Reports a status other than 0, with what git said. */
bool git_succeeded(const struct scratch *scratch, const struct run *run, int status);
/* Returns its output, or NULL after reporting. */
const struct buffer *git_output(const struct scratch *scratch, enum git_side side,
                                const char *const *words);
/* The same, where status 1 is an answer and not a failure. `input` may be NULL. */
const struct buffer *git_filter(const struct scratch *scratch, enum git_side side,
                                const char *const *words, const struct buffer *input);
/* The first line of git_output, or NULL. */
const char *git_line(const struct scratch *scratch, enum git_side side, const char *const *words);
/* The same, but "" for status 1, by which git says that there is no such thing. */
const char *git_ask(const struct scratch *scratch, enum git_side side, const char *const *words);
/* The items in the output of a git command with -z; none for NULL. */
text_list git_items(struct arena *arena, const struct buffer *output);
/* The lines of an output that are not empty; none for NULL. */
text_list git_lines(struct arena *arena, const struct buffer *output);

/* The path of a file in .tools. */
const char *git_tool_file(const struct scratch *scratch, const char *name);
/* Makes .tools afresh. */
bool git_make_tools(const struct scratch *scratch);
void git_remove_tools(const struct scratch *scratch);
