#include "stub/system/launcher/sessions.h"

#if defined(__linux__)

#include "stub/blob/places.h"
#include "stub/blob/sha256.h"
#include "stub/system/files.h"
#include "stub/system/launcher/passing.h"
#include "stub/system/status.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool session_check_name(const char *name, struct event *failure)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    size_t size = strspn(name, letters);
    return (size && size < SESSION_NAME_SIZE && !name[size]) ||
           launcher_fail(failure, STATUS_USAGE,
                         "a session's name is up to %d letters, digits, dots, _ and -",
                         SESSION_NAME_SIZE - 1);
}

socklen_t session_address(char *const *environment, const char *name, struct sockaddr_un *address)
{
    char home[BLOB_PATH_SIZE] = "", hex[SHA256_HEX_SIZE];
    places_clean(places_variable(environment, "HOME"), home);
    sha256_hex(home, strlen(home), hex);
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "bulle-session/%u/%.12s/%s",
             (unsigned)geteuid(), hex, name);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address->sun_path + 1));
}

/* Every sandbox adds one, so this tells a process that is confined further than we are. */
static long count_filters(int process)
{
    static const char label[] = "\nSeccomp_filters:";
    char status[16 << 10];
    const char *line =
        files_read(process, "status", status, sizeof status) ? strstr(status, label) : NULL;
    return line ? strtol(line + strlen(label), NULL, 10) : -1;
}

static bool is_confined_like_us(int process)
{
    int self = open("/proc/self", O_PATH | O_CLOEXEC);
    long own = count_filters(self), other = count_filters(process);
    close(self);
    return other >= 0 && other <= own;
}

/* It must be the record of this very address, or its token could be sent to another listener. */
static bool read_record(int process, const struct sockaddr_un *address,
                        struct session_record *record)
{
    static const char wanted[] = "/memfd:" SESSION_RECORD_NAME " (deleted)";
    char path[16], target[sizeof wanted + 1] = "";
    snprintf(path, sizeof path, "fd/%d", SESSION_RECORD_DESCRIPTOR);
    int file = readlinkat(process, path, target, sizeof wanted) > 0 && !strcmp(target, wanted)
                   ? openat(process, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                   : -1;
    bool is_read = file >= 0 && pread(file, record, sizeof *record, 0) == sizeof *record;
    if (file >= 0)
        close(file);
    record->digest[sizeof record->digest - 1] = record->workspace[sizeof record->workspace - 1] =
        '\0';
    return is_read && !memcmp(&record->address, address, sizeof *address);
}

/* A process that exits gives up its memory before its descriptors. Its socket may outlast both, in
 * the session's other processes. */
static bool is_exiting(int process, pid_t number)
{
    char status[16 << 10];
    if (files_read(process, "status", status, sizeof status))
        return !strstr(status, "\nVmSize:");
    return number > 0 && kill(number, 0) < 0 && errno == ESRCH;
}

static bool fail_as_absent(const char *name, struct session *session, struct event *failure)
{
    session->is_absent = true;
    return launcher_fail(failure, STATUS_SETUP, "there is no session %s; it may have ended", name);
}

static bool prove_ourselves(const char *name, const struct sockaddr_un *address,
                            struct session *session, struct event *failure)
{
    char path[32];
    struct ucred peer = {0};
    getsockopt(session->client.control, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    snprintf(path, sizeof path, "/proc/%d", session->process = peer.pid);
    int process = peer.uid == geteuid() ? open(path, O_PATH | O_CLOEXEC) : -1;
    bool is_ours = process >= 0 && is_confined_like_us(process) &&
                   read_record(process, address, &session->record);
    if (is_ours)
        session->client.notes = launcher_keep_clear(openat(process, "fd/2", O_RDWR | O_CLOEXEC));
    bool has_ended = !is_ours && is_exiting(process, peer.pid);
    if (process >= 0)
        close(process);
    if (has_ended)
        return fail_as_absent(name, session, failure);
    if (!is_ours)
        return launcher_fail(failure, STATUS_SETUP,
                             "the session %s is not ours to use: it was started on the other side "
                             "of a sandbox, or by another user",
                             name);
    memcpy(session->client.digest, session->record.digest, sizeof session->client.digest);
    return passing_send(session->client.control,
                        &(struct iovec){session->record.token, SESSION_TOKEN_SIZE}, 1, NULL, 0,
                        0) ||
           fail_as_absent(name, session, failure);
}

bool session_attach(char *const *environment, const char *name, struct session *session,
                    struct event *failure)
{
    struct sockaddr_un address;
    session->is_absent = false;
    if (!session_check_name(name, failure))
        return false;
    socklen_t size = session_address(environment, name, &address);
    int control = launcher_keep_clear(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)),
        result = -1;
    session->client = (struct launcher_client){control, .notes = -1};
    while (control >= 0 && (result = connect(control, (struct sockaddr *)&address, size)) < 0 &&
           errno == EINTR)
        ;
    if (result < 0 && errno == ECONNREFUSED)
        fail_as_absent(name, session, failure);
    else if (result < 0)
        launcher_fail(failure, STATUS_SETUP, "cannot reach the session %s: %m", name);
    else if (prove_ourselves(name, &address, session, failure))
        return true;
    launcher_disconnect(&session->client, false);
    return false;
}

#endif
