/* Starts and stops a session. */
#include "compiler/bulle/session/session.h"

#if defined(__linux__)

#include "compiler/host/run.h"
#include "compiler/host/write.h"
#include "stub/blob/blob_file.h"
#include "stub/system/kernel.h"
#include "stub/system/status.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>

bool session_report(struct host *host, const struct event *failure)
{
    return report_failure(host->report, failure->status, NOWHERE, "%s", failure->message);
}

void session_show_notes(const struct launcher_client *client)
{
    char text[4096];
    ssize_t size;
    for (off_t at = 0; (size = pread(client->notes, text, sizeof text, at)) > 0; at += size)
        write_all(STDERR_FILENO, text, (size_t)size);
    if (size == 0 && ftruncate(client->notes, 0) < 0)
        return; /* They will be shown again. */
}

bool session_start_launcher(struct host *host, const char *kind, int owner,
                            const struct spawn *spawn, struct launcher_client *client,
                            struct event *failure)
{
    const char *supervisor = host_sibling(host, "bulle-supervisor");
    text_list arguments;
    if (!spawn_arguments(host, spawn, LAUNCHER_BLOB_DESCRIPTOR, &arguments))
        return launcher_fail(failure, STATUS_POLICY, "%s", host->report->first_error);
    int blob = launcher_keep_clear(blob_file_seal(spawn->blob));
    if (!supervisor || blob < 0)
        return launcher_fail(failure, STATUS_SETUP, "cannot start a launcher: %m");
    struct launcher_options wanted = {supervisor,
                                      kind,
                                      owner,
                                      blob,
                                      (const char *const *)run_vector(host->arena, &arguments),
                                      host->environment};
    bool has_started = launcher_start(&wanted, client, failure);
    close(blob);
    return has_started;
}

/* A supervisor reports a refusal before it exits, and the next start must find the name free. */
static void await_free_name(struct host *host, const char *name)
{
    enum { RETRY_MILLISECONDS = 5, PATIENCE_MILLISECONDS = 500 };
    for (int waited = 0; waited < PATIENCE_MILLISECONDS; waited += RETRY_MILLISECONDS) {
        text_list names = session_find_names(host);
        if (!text_list_has(&names, name))
            return;
        poll(NULL, 0, RETRY_MILLISECONDS);
    }
}

bool session_start(struct host *host, const char *name, int owner, const struct spawn *spawn)
{
    struct launcher_client client = {0};
    struct event failure;
    report_flush(host->report);
    if (!session_check_name(name, &failure) ||
        !session_start_launcher(host, text_concat(host->arena, "session:", name), owner, spawn,
                                &client, &failure)) {
        if (!client.name_is_taken)
            await_free_name(host, name);
        return !host->report->status && session_report(host, &failure);
    }
    session_show_notes(&client);
    launcher_disconnect(&client, false);
    return true;
}

void session_show_last_notes(const struct session *session)
{
    enum { PATIENCE_MILLISECONDS = 3000 };
    int process = (int)syscall(KERNEL_PIDFD_OPEN, session->process, 0);
    if (process >= 0) {
        poll(&(struct pollfd){process, POLLIN, 0}, 1, PATIENCE_MILLISECONDS);
        close(process);
    }
    session_show_notes(&session->client);
}

bool session_stop(struct host *host, const struct session *session)
{
    int process = (int)syscall(KERNEL_PIDFD_OPEN, session->process, 0);
    if ((process < 0 || syscall(KERNEL_PIDFD_SEND_SIGNAL, process, SIGTERM, NULL, 0) < 0) &&
        errno != ESRCH)
        return report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot stop the session: %s",
                              strerror(errno));
    while (process >= 0 && poll(&(struct pollfd){process, POLLIN, 0}, 1, -1) < 0 && errno == EINTR)
        ;
    close(process);
    session_show_notes(&session->client);
    return true;
}

#endif
