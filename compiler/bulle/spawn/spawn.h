/* The one way that bulle launches a blob, for a run, the gate, a trace and a scratch alike. The
 * blob never touches the disk, and only the stub's code enforces it. */
#pragma once

#include "compiler/cli/command_line.h"
#include "compiler/emit/compile.h"

enum { SPAWN_INHERIT = -1 };

struct spawn {
    const struct blob *blob;
    bool strict, is_quiet;
    bool is_within_ceiling; /* machine_ceiling_admits has said so already */
    const char *status;     /* the number of the descriptor for it, or NULL */
    text_list given_paths;  /* "NAME=PATH", for the parameters */

    text_list command;     /* replaces the stored one; may be empty */
    const char *workspace; /* replaces the stored one; may be NULL */
    const char *directory; /* where `command` starts, if not in the workspace; may be NULL */

    int streams[3];       /* what its standard input, output and error are, or SPAWN_INHERIT */
    text_list kept;       /* the numbers of other descriptors that it gets */
    bool leaves_terminal; /* it runs in a session of its own */

    /* For spawn_start. With the first, we pass signals on to the child instead of dying of them,
     * until signals_stop_relaying. The second runs in the child, and reports its own errors. */
    bool relays_signals;
    bool (*prepare)(struct host *host, const struct spawn *spawn);
    void *context;
};

/* A launch with the options that every way of running takes, and nothing else changed. */
struct spawn spawn_for(struct arena *arena, const struct command_line *line,
                       const struct blob *blob);
/* Its `given_paths`, each made absolute. One that is malformed stays, for the launch to refuse. */
text_list spawn_absolute_paths(struct host *host, const struct spawn *spawn);
/* Those of bulle-exec, after its name. `blob` is the descriptor that it will find the blob on. No
 * launch can do without them, so this is where the machine's ceiling refuses one. */
bool spawn_arguments(struct host *host, const struct spawn *spawn, int blob, text_list *arguments);
/* Becomes bulle-exec. It returns only after reporting why it could not. */
void spawn_exec(struct host *host, const struct spawn *spawn);
/* The same without the exec, for a process that has started no thread, set no signal handler and
 * changes none of the command's streams. */
void spawn_enforce(struct host *host, struct spawn spawn);
/* Becomes bulle-exec in a child. Returns its process id, or -1 after an error. */
int spawn_start(struct host *host, const struct spawn *spawn);

/* first_run.c: carries an agent's settings over, the first time that it runs. False after an error.
 */
bool spawn_prepare_first_run(struct host *host, struct compilation *compilation);

/* machine_ceiling.c: false after reporting why not. */
bool machine_ceiling_admits(struct host *host, const struct spawn *spawn);

/* jobserver.c: if the blob passes MAKEFLAGS, keeps the pipe that it names. Returns the environment
 * to launch with. */
char *const *jobserver_keep(struct host *host, struct spawn *spawn);

/* signals.c: as fork, for a spawn that relays signals. */
int signals_fork_relaying(void);
/* Returns whether any of those signals came. */
bool signals_stop_relaying(void);
