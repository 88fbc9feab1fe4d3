/* The commands are a launcher's jobs. It ends them all when its connection to us closes. */
#include "compiler/bulle/gate/runner.h"

#if defined(__linux__)

#include "compiler/bulle/session/session.h"
#include "stub/system/status.h"

#include <poll.h>
#include <signal.h>

static bool has_launcher(struct runner *runner)
{
    if (runner->has_started && poll(&(struct pollfd){runner->client.control, POLLIN, 0}, 1, 0))
        runner_close(runner);
    return runner->has_started;
}

int runner_spawn(struct host *host, struct runner *runner, const struct spawn *spawn,
                 uint64_t timeout, bool can_be_killed, struct event *refusal)
{
    struct launcher_job job;
    struct spawn sandbox = {spawn->blob, .strict = spawn->strict, .is_quiet = spawn->is_quiet,
                            .workspace = spawn->workspace};
    if (!has_launcher(runner) && !(runner->has_started = session_start_launcher(
                                       host, "shared-temp", 0, &sandbox, &runner->client, refusal)))
        return -1;
    session_show_notes(&runner->client);
    if (!session_describe_job(host, spawn, &job)) {
        launcher_fail(refusal, STATUS_USAGE, "%s", host->report->first_error);
        return -1;
    }
    job.request.timeout = timeout;
    job.request.keeps_daemons = true;
    job.request.dies_whole = can_be_killed;
    return launcher_spawn(&runner->client, &job, refusal);
}

void runner_next_event(int channel, struct event *event)
{
    launcher_next_event(channel, event);
}

void runner_kill(int channel)
{
    launcher_signal(channel, SIGKILL);
}

void runner_close(struct runner *runner)
{
    if (runner->has_started)
        launcher_disconnect(&runner->client, true);
    runner->has_started = false;
}

#endif
