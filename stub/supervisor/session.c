/* What a session needs before its namespaces are entered: its name, its record and its owner. */
#include "stub/supervisor/launcher.h"
#include "stub/supervisor/status.h"
#include "stub/system/kernel.h"
#include "stub/system/launcher/sessions.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>

static _Noreturn void refuse_taken_name(const char *name)
{
    struct event event = {EVENT_REFUSED, .status = LAUNCHER_NAME_IS_TAKEN};
    format(event.message, sizeof event.message,
           "there is a session %s already; stop it, or choose another name", name);
    status_report(&event);
    _exit(STATUS_SETUP);
}

static int listen_by_name(const char *name, const struct sockaddr_un *address, socklen_t size)
{
    int listener = (int)must(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
                             "make the session's socket");
    int result = bind(listener, (const struct sockaddr *)address, size);
    if (result < 0 && errno == EADDRINUSE)
        refuse_taken_name(name);
    must(result < 0 ? -1 : listen(listener, SOMAXCONN), "make the session's socket");
    return listener;
}

void session_hold_record(void)
{
    int file =
        (int)must(memfd_create(SESSION_RECORD_NAME, MFD_CLOEXEC), "make the session's record");
    if (file == SESSION_RECORD_DESCRIPTOR)
        return;
    must(dup3(file, SESSION_RECORD_DESCRIPTOR, O_CLOEXEC), "make the session's record");
    close(file);
}

/* Clients read the record through /proc, under the id that the session's socket gives them. */
static void require_own_proc(void)
{
    char status[16];
    if (!files_read(AT_FDCWD, "/proc/self/status", status, sizeof status))
        die(STATUS_NO_BACK_END, "a session could be neither used nor stopped without /proc; "
                                "inside another sandbox, grant it there with --ro /proc");
    int proc = tree_open_proc();
    if (!machine_proc_is_own(proc))
        die(STATUS_NO_BACK_END, "a session could be neither used nor stopped, since /proc is that "
                                "of another pid namespace; mount one for this namespace");
    close(proc);
}

static void publish(struct supervisor *supervisor)
{
    struct launcher_settings *settings = &supervisor->launcher;
    struct session_record *record = reserve(sizeof *record);
    require_own_proc();
    record->owner = settings->owner_process;
    must(getrandom(record->token, sizeof record->token, 0), "make the session's token");
    settings->token = record->token;
    socklen_t size =
        session_address(supervisor->launch.parent_environment, settings->name, &record->address);
    memcpy(record->digest, supervisor->digest, sizeof record->digest);
    format(record->workspace, sizeof record->workspace, "%s",
           supervisor->launch.roots[BLOB_ROOT_WORKSPACE].path);
    must(write(SESSION_RECORD_DESCRIPTOR, record, sizeof *record), "write the session's record");
    /* Only now, since whoever connects reads the record. */
    settings->listener = listen_by_name(settings->name, &record->address, size);
}

void session_prepare(struct supervisor *supervisor)
{
    static char *no_command[] = {NULL};
    struct launcher_settings *settings = &supervisor->launcher;
    struct launch *launch = &supervisor->launch;
    if (!launch->abi)
        die(STATUS_NO_BACK_END, "a session needs Landlock, or its commands could take it over");
    launch->command = no_command;
    launch->is_in_session = true;
    launch->roots_of_jobs = 1U << BLOB_ROOT_PROCESS;
    settings->owner = settings->name ? 0 : LAUNCHER_CONTROL_DESCRIPTOR;
    if (settings->owner_process)
        settings->owner =
            (int)must(syscall(KERNEL_PIDFD_OPEN, settings->owner_process, 0),
                      make_path("watch the owner, process %u", (unsigned)settings->owner_process));
    if (settings->name)
        publish(supervisor);
}
