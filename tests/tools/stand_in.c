/* Takes bulle-exec's place and command line, and launches through libbulle instead, so that the
 * enforcement tests can run that way. In a directory named "session" it uses a session. */
#include "stub/blob/places.h"
#include "stub/exec/launch.h"
#include "stub/library/bulle.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { BLOB_DESCRIPTOR = 100, SIGNAL_STATUS_BASE = 128 };

const char *bulle_programs_directory(void);

const char *bulle_programs_directory(void)
{
    return launch_sibling("");
}

static struct bulle_parameter *split_paths(const struct launch *launch)
{
    struct bulle_parameter *paths = reserve(launch->given_count * sizeof *paths);
    for (size_t i = 0; i < launch->given_count; i++) {
        char *path = make_path("%s", launch->given_paths[i]);
        paths[i].name = strsep(&path, "=");
        paths[i].path = path;
    }
    return paths;
}

static bulle_sandbox *open_sandbox(const struct launch *launch, bool is_session)
{
    struct bulle_error error;
    struct bulle_options options = {sizeof options,
                                    (launch->strict ? BULLE_STRICT : 0U) |
                                        (is_session ? BULLE_SESSION : 0U),
                                    launch->directory,
                                    launch->digest,
                                    .parameters = split_paths(launch),
                                    .parameter_count = is_session ? launch->given_count : 0};
    if (!launch->file) {
        must(dup2(launch->descriptor, BLOB_DESCRIPTOR), "keep the blob");
        close(launch->descriptor);
    }
    bulle_sandbox *sandbox =
        bulle_open(launch->file ? launch->file : make_path("/proc/self/fd/%u", BLOB_DESCRIPTOR),
                   &options, &error);
    if (!sandbox)
        die(error.status, "%s", error.message);
    fputs(bulle_warnings(sandbox), stderr);
    return sandbox;
}

static bulle_job *start(bulle_sandbox *sandbox, const struct launch *launch, bool is_session,
                        struct bulle_error *error)
{
    struct bulle_descriptor kept[LAUNCH_MOST_KEPT];
    for (size_t i = 0; i < launch->kept_count; i++)
        kept[i] = (struct bulle_descriptor){launch->kept[i], launch->kept[i]};
    struct bulle_command command = {sizeof command,
                                    (const char *const *)launch->command,
                                    .directory = launch->start_directory,
                                    .parameters = split_paths(launch),
                                    .parameter_count = is_session ? 0 : launch->given_count,
                                    .descriptors = kept,
                                    .descriptor_count = launch->kept_count};
    return bulle_spawn(sandbox, &command, error);
}

/* Returns the exit status, or -1 if the sandbox failed. */
static int wait_forwarding_signals(bulle_job *job, struct bulle_error *error)
{
    struct bulle_status status = {.size = sizeof status};
    struct signalfd_siginfo signal;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    int signals = signalfd(-1, &all, SFD_NONBLOCK), result;
    while (!(result = bulle_wait(job, 0, &status, error))) {
        poll((struct pollfd[]){{signals, POLLIN, 0}, {bulle_job_descriptor(job), POLLIN, 0}}, 2,
             -1);
        if (read(signals, &signal, sizeof signal) > 0)
            bulle_signal(job, (int)signal.ssi_signo);
    }
    for (size_t i = 0; bulle_job_denial(job, i); i++)
        say("%s", bulle_job_denial(job, i)->message);
    return result < 0         ? -1
           : status.timed_out ? STATUS_TIMEOUT
           : status.signal    ? SIGNAL_STATUS_BASE + status.signal
                              : status.exit_code;
}

int main(int count, char **arguments)
{
    static struct launch launch;
    struct bulle_error error;
    bool is_session = strstr(launch_sibling("bulle-exec"), "/session/bulle-exec");
    launch_parse_arguments(&launch, arguments + (count > 0));
    bulle_sandbox *sandbox = open_sandbox(&launch, is_session);
    bulle_job *job = start(sandbox, &launch, is_session, &error);
    int status = job ? wait_forwarding_signals(job, &error) : -1;
    fputs(bulle_stop(sandbox), stderr);
    if (status < 0)
        die(error.status, "%s", error.message);
    return status;
}
