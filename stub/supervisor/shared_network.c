/* A list of hosts on the host's own network. Landlock lets the command connect to the proxy's port
 * only, but at any address. So the keeper makes the command's sockets, each tied to the loopback,
 * and the proxy has that port at all of the loopback's addresses. */
#include "stub/exec/landlock.h"
#include "stub/supervisor/network.h"
#include "stub/supervisor/relay.h"
#include "stub/supervisor/socket_requests.h"
#include "stub/supervisor/sockets.h"
#include "stub/system/beneath.h"

#include <errno.h>
#include <netinet/in.h>
#include <unistd.h>

/* No program can untie it without CAP_NET_RAW. */
static int make_loopback_socket(int family, int flags)
{
    int made = socket(family, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    if (made < 0 || setsockopt(made, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof "lo") == 0)
        return made;
    close(made);
    return -1;
}

/* In both families, if the kernel has both. */
static int listen_at_any_port(void)
{
    int listener = make_loopback_socket(AF_INET6, SOCK_NONBLOCK);
    if (listener < 0 && errno == EAFNOSUPPORT)
        listener = make_loopback_socket(AF_INET, SOCK_NONBLOCK);
    else if (listener >= 0 &&
             setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int)) < 0)
        return -1;
    return listener < 0 || listen(listener, RELAY_MOST_CONNECTIONS) < 0 ? -1 : listener;
}

static void give_table(const struct helper *proxy, const char *path, struct ip_address family)
{
    int table = open(path, O_RDONLY | O_CLOEXEC);
    if (hosts_is_ipv4(&family) || table >= 0)
        helper_give(proxy, (struct message){MESSAGE_TCP_TABLE, .address = family},
                    (int)must(table, "open /proc/net/tcp"));
}

void shared_network_set_up(struct launch *launch, struct network *network)
{
    static const char action[] = "make the proxy's socket";
    struct shared_network *shared = &network->shared;
    struct ip_address address;
    /* The command binds a published port itself. */
    helper_stop(&network->publisher);
    int listener = listen_at_any_port();
    if (listener < 0 && errno == EPERM)
        die(STATUS_NO_BACK_END, "--allow-host cannot be used here, because an outer sandbox does "
                                "not let the proxy listen");
    must(listener, action);
    shared->proxy_port = (unsigned)must(sockets_own_address(listener, &address), action);
    give_table(&network->proxy, "/proc/net/tcp", SOCKETS_LOOPBACK);
    give_table(&network->proxy, "/proc/net/tcp6", SOCKETS_IPV6_LOOPBACK);
    helper_give(&network->proxy, (struct message){.kind = MESSAGE_PROXY_LISTENER}, listener);
    must(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, shared->handover), action);
    shared->requests = -1;
    launch->shares_network = true;
}

static const char *value_of(const struct launch *launch, const char *prefix)
{
    for (char **variable = launch->environment; *variable; variable++)
        if (!strncmp(*variable, prefix, strlen(prefix)))
            return *variable + strlen(prefix);
    return NULL;
}

/* The command has no loopback of its own here, so the host's listed ports go by the proxy too. */
static void rewrite_variables(struct launch *launch, const char *proxy)
{
    const char *usual = make_path("=http://127.0.0.1:%u", BLOB_PROXY_PORT);
    for (char **variable = launch->environment; *variable; variable++) {
        size_t size = strcspn(*variable, "=");
        if (strcmp(*variable + size, usual) != 0)
            continue;
        char *name = memcpy(reserve(size + 1), *variable, size);
        *variable = make_path("%s=http://%s", name, proxy);
    }
    launch_set_variable(launch, "NO_PROXY=");
    launch_set_variable(launch, "no_proxy=");
}

/* GIT_SSH_COMMAND outranks git's other ways to name an ssh, so ours must look those up itself. */
static void lead_git_to_proxy(struct launch *launch, const char *proxy)
{
    static const char option[] = "-o \"ProxyCommand=$BULLE_PROXY_COMMAND\"";
    const char *program = launch_sibling("bulle-connect"),
               *own = value_of(launch, "GIT_SSH_COMMAND=");
    int file = open(program, O_NAME_ONLY);
    if (file < 0)
        launch_report_missing(program);
    landlock_grant(launch, file, BLOB_READ | BLOB_EXECUTE);
    close(file);
    /* By a variable, so that neither ssh nor a shell takes the path apart. */
    launch_set_variable(launch, make_path("BULLE_CONNECT=%s", program));
    launch_set_variable(launch,
                        make_path("BULLE_PROXY_COMMAND=\"$BULLE_CONNECT\" %s %s", proxy, "%h %p"));
    launch_set_variable(
        launch, own ? make_path("GIT_SSH_COMMAND=%s %s", own, option)
                    : make_path("GIT_SSH_COMMAND=run() { eval \"$(git config core.sshCommand"
                                " || echo '\"${GIT_SSH:-ssh}\"')\" '%s \"$@\"'; }; run",
                                option));
    if (!own)
        launch_set_variable(launch, "GIT_SSH_VARIANT=ssh");
}

void shared_network_lead_to_proxy(struct launch *launch, const struct shared_network *shared)
{
    const char *proxy = make_path("127.0.0.1:%u", shared->proxy_port);
    landlock_grant_port(launch, BLOB_PORT_CONNECT, shared->proxy_port);
    BLOB_EACH (port, &launch->blob, BLOB_PORTS)
        landlock_grant_port(launch, BLOB_PORT_BIND, (unsigned)port.value);
    rewrite_variables(launch, proxy);
    lead_git_to_proxy(launch, proxy);
}

void shared_network_confine(const struct launch *launch, const struct shared_network *shared)
{
    int requests =
        socket_requests_install_filter(hosts_may_listen_without_namespace(&launch->blob));
    if (requests < 0 && errno == EBUSY)
        die(STATUS_NO_BACK_END,
            "--allow-host needs user namespaces here, because an outer sandbox or WSL holds the "
            "one seccomp listener that a process can have");
    must(requests, "install the filter for the list of hosts");
    must(message_send(shared->handover[1], &(struct message){.kind = MESSAGE_REPLY}, requests) ? 0
                                                                                               : -1,
         "hand the filter to the supervisor");
    close(requests);
}

int shared_network_descriptor(const struct shared_network *shared)
{
    return !shared->proxy_port     ? -1
           : shared->requests >= 0 ? shared->requests
                                   : shared->handover[0];
}

static void answer(struct shared_network *shared, const struct socket_request *request)
{
    bool is_ip = request->family == AF_INET || request->family == AF_INET6,
         is_tcp = (request->type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC)) == SOCK_STREAM &&
                  (!request->protocol || request->protocol == IPPROTO_TCP);
    shared->was_bypassed |= is_ip && !is_tcp;
    shared->has_tcp_socket |= is_ip && is_tcp;
    errno = EPERM;
    int made =
        is_ip && is_tcp ? make_loopback_socket(request->family, request->type & SOCK_NONBLOCK) : -1;
    socket_requests_answer(shared->requests, request, made, errno);
    if (made >= 0)
        close(made);
}

void shared_network_serve(struct shared_network *shared, bool has_ended)
{
    struct socket_request request;
    if (has_ended)
        shared->requests = shared->handover[0] = -1;
    else if (shared->requests < 0)
        message_receive(shared->handover[0], &(struct message){0}, &shared->requests, 0);
    else if (socket_requests_take(shared->requests, &request))
        answer(shared, &request);
}
