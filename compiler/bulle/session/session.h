/* What the parts of bulle session share, and the gate with them. Linux only. */
#pragma once

#include "compiler/bulle/spawn/spawn.h"
#include "stub/system/launcher/sessions.h"

/* Reports an event that says why something failed. Returns false. */
bool session_report(struct host *host, const struct event *failure);
/* Passes on what the session's own processes have printed since this was last called. */
void session_show_notes(const struct launcher_client *client);

/* start.c: `spawn` gives the blob, and the options that do not concern a command. */
bool session_start(struct host *host, const char *name, int owner, const struct spawn *spawn);
/* The same for any kind of launcher; see struct launcher_options. */
bool session_start_launcher(struct host *host, const char *kind, int owner,
                            const struct spawn *spawn, struct launcher_client *client,
                            struct event *failure);
/* Of a session that is ending by itself. They say why. */
void session_show_last_notes(const struct session *session);
/* Returns when all of its processes have ended. */
bool session_stop(struct host *host, const struct session *session);

/* command.c: those that seem to be running, sorted. */
text_list session_find_names(struct host *host);

/* run.c: refuses the name that host_absolute gives a removed directory. To the process that starts
 * the command, it would mean the workspace. */
bool session_check_directory(struct host *host, const char *directory);
/* What `spawn` says of a command, with our environment and umask. */
bool session_describe_job(struct host *host, const struct spawn *spawn, struct launcher_job *job);
/* Returns the exit status. `spawn` gives the command, and has no blob. */
int session_run(struct host *host, const struct session *session, const struct spawn *spawn);
