/* An agent's daemon runs commands for whoever connects to it, outside any sandbox. Whether this one
 * can depends on the kernel, the view and the grants, so it is simply tried once we are confined.
 */
#include "stub/supervisor/supervisor.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { DEEPEST_SOCKET = 3 };

struct search {
    const char *directory;
    int depth;
    struct path_list **found;
};

static void search_directory(struct search search);

static void search_entry(const char *name, void *context)
{
    const struct search *search = context;
    struct stat status;
    const char *path = make_path("%s/%s", search->directory, name);
    if (!is_there(lstat(path, &status), path))
        return;
    if (S_ISSOCK(status.st_mode))
        path_list_add(search->found, path);
    else if (S_ISDIR(status.st_mode) && search->depth < DEEPEST_SOCKET)
        search_directory((struct search){path, search->depth + 1, search->found});
}

/* Another user can make a directory of that name, and must not stop our launches with it. One of
 * our own could have been closed by an earlier command, to hide what is in it. */
static void search_directory(struct search search)
{
    struct stat status;
    if (!is_there(lstat(search.directory, &status), search.directory) ||
        status.st_uid != geteuid() || !S_ISDIR(status.st_mode))
        return;
    if ((access(search.directory, X_OK) < 0 ||
         !files_list(search.directory, search_entry, &search)) &&
        errno != ENOENT)
        die(STATUS_SETUP, "cannot look for the agent's daemon in %s: %s", search.directory,
            strerror(errno));
}

struct path_list *daemons_find_sockets(const struct launch *launch)
{
    struct path_list *found = NULL;
    BLOB_EACH (daemon, &launch->blob, BLOB_DAEMONS)
        search_directory((struct search){launch_daemon_directory(&daemon), 1, &found});
    return found;
}

void daemons_refuse_if_reachable(const struct path_list *sockets)
{
    for (; sockets; sockets = sockets->next) {
        struct sockaddr_un address = {.sun_family = AF_UNIX};
        struct ucred peer = {0};
        int client = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        /* The policy allows no Unix socket at all. */
        if (client < 0 && errno == EPERM)
            return;
        must(client, "look for the agent's daemon");
        format(address.sun_path, sizeof address.sun_path, "%s", sockets->path);
        if (connect(client, (struct sockaddr *)&address, sizeof address) < 0 && errno != EAGAIN &&
            errno != EPROTOTYPE) {
            close(client);
            continue;
        }
        getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
        die(STATUS_NO_BACK_END,
            "refusing to start: an agent's daemon is within reach at %s, and would run commands "
            "outside the sandbox; %s, or use the private view with no grant of that directory (see "
            "\"bulle doctor\"), or put deny = [\"unix-sockets\"] in a profile",
            sockets->path,
            peer.pid > 0 ? make_path("end it with \"kill %u\"", (unsigned)peer.pid) : "stop it");
    }
}
