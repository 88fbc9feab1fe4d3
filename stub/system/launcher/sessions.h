/* How a session is found by its name, and who may use it.
 *
 * It listens on an abstract socket, so a name is taken by one session at a time and goes with it.
 * Anyone can connect there. A client must first send a token, which it can read only through
 * /proc/PID/fd of the session's first process. Every version of Landlock closes that to a sandboxed
 * command, even one that may read all files. */
#pragma once

#include "stub/blob/blob.h"
#include "stub/system/launcher/client.h"

#include <sys/socket.h>
#include <sys/un.h>

enum { SESSION_NAME_SIZE = 64, SESSION_TOKEN_SIZE = 32, SESSION_RECORD_DESCRIPTOR = 4 };
#define SESSION_RECORD_NAME "bulle-session"

struct session_record {
    uint8_t token[SESSION_TOKEN_SIZE];
    struct sockaddr_un address;
    int owner;
    char digest[65], workspace[BLOB_PATH_SIZE];
};

struct session {
    struct launcher_client client;
    struct session_record record;
    int process;    /* its first, which outlasts all the others */
    bool is_absent; /* why attaching failed: none has this name, or it is ending */
};

bool session_check_name(const char *name, struct event *failure);
/* Each user and home has names of its own. With "" the address is what all of those start with. */
socklen_t session_address(char *const *environment, const char *name, struct sockaddr_un *address);
/* Connects, and checks that the session is one that we could have started ourselves. */
bool session_attach(char *const *environment, const char *name, struct session *session,
                    struct event *failure);
