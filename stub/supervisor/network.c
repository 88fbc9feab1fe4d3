#include "stub/supervisor/network.h"

#include "stub/blob/blob_file.h"
#include "stub/blob/names.h"
#include "stub/supervisor/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Nothing waits for it to be ready, since its sockets hold what comes meanwhile. */
static void start_proxy(struct launch *launch, struct helper *proxy, char **environment)
{
    const char *program = launch_sibling("bulle-proxy");
    if (access(program, X_OK) < 0)
        launch_report_missing(program);
    long blob = must(blob_file_seal(&launch->blob), "hold the policy in memory");
    if (!helper_fork(launch, proxy)) {
        close((int)blob);
        return;
    }
    const char *arguments[] = {program, make_path("--fd=%u", (unsigned)blob),
                               make_path("--keep-fd=%u", (unsigned)proxy->link), NULL};
    must(fcntl(proxy->link, F_SETFD, 0), "start the proxy");
    execve(program, (char **)arguments, environment ? environment : launch->parent_environment);
    launch_report_missing(program);
}

/* The proxy has its copy, and the command has no use for them, whichever rule would pass them. */
void network_drop_proxy_passwords(struct launch *launch)
{
    char **kept = launch->parent_environment;
    for (char **variable = kept; *variable; variable++)
        if (!names_match("*_PROXY", *variable, true) || !strchr(*variable, '@'))
            *kept++ = *variable;
    *kept = NULL;
}

void network_start_helpers(struct launch *launch, struct network *network)
{
    if (launch->blob.needs & BLOB_NEEDS_PUBLISHER)
        publisher_start(launch, &network->publisher);
    if (launch->blob.needs & BLOB_NEEDS_PROXY) {
        start_proxy(launch, &network->proxy, network->proxy_environment);
        network_drop_proxy_passwords(launch);
    }
}

void network_set_up(struct launch *launch, struct network *network, bool has_namespace)
{
    if (!network->proxy.process)
        return;
    if (has_namespace)
        private_network_serve_hosts(&launch->blob, &network->proxy);
    else
        shared_network_set_up(launch, network);
    helper_give(&network->proxy, (struct message){.kind = MESSAGE_SETUP_DONE}, -1);
}

static bool is_running(const struct helper *helper)
{
    return helper->process && !helper->has_ended;
}

void network_list_events(const struct network *network, struct pollfd *events)
{
    events[0] = (struct pollfd){is_running(&network->proxy) ? network->proxy.link : -1, POLLIN, 0};
    events[1] =
        (struct pollfd){is_running(&network->publisher) ? network->publisher.link : -1, POLLIN, 0};
    events[2] = (struct pollfd){shared_network_descriptor(&network->shared), POLLIN, 0};
}

static void reply(const struct helper *helper, int made)
{
    struct message message = {MESSAGE_REPLY, .port = made < 0 ? (unsigned)errno : 0};
    message_send(helper->link, &message, made);
    if (made >= 0)
        close(made);
}

/* False if it has nothing more to say for now. */
static bool serve_helper(struct network *network, struct helper *helper)
{
    struct message message;
    if (!helper->process || !message_receive(helper->link, &message, NULL, MSG_DONTWAIT))
        return false;
    if (message.kind == MESSAGE_WANT_LISTENER)
        reply(helper, sockets_listen(&message.address, message.port, SOCK_STREAM));
    else if (message.kind == MESSAGE_WANT_SOCKET)
        reply(helper, sockets_create(&message.address, SOCK_STREAM));
    else if (message.kind == MESSAGE_DELIVERED)
        helper->has_ended = true;
    else if (message.kind == MESSAGE_FIRST_CLIENT)
        network->shared.has_used_proxy = true;
    else
        refusals_add(&network->refusals, &message);
    return true;
}

static void note_end(struct network *network, struct helper *helper, const char *if_early)
{
    helper->has_ended = true;
    if (network->is_finishing)
        network->has_undelivered = true;
    else
        network->lost = if_early;
}

void network_take_events(struct network *network, const struct pollfd *events)
{
    if (events[0].revents && !serve_helper(network, &network->proxy))
        note_end(network, &network->proxy, "bulle-proxy failed or was killed");
    if (events[1].revents && !serve_helper(network, &network->publisher))
        note_end(network, &network->publisher,
                 "the process that publishes its ports failed or was killed");
    if (events[2].revents)
        shared_network_serve(&network->shared, !(events[2].revents & POLLIN));
}

void network_finish(struct network *network)
{
    network->is_finishing = true;
    if (is_running(&network->proxy))
        shutdown(network->proxy.link, SHUT_WR);
    if (is_running(&network->publisher))
        shutdown(network->publisher.link, SHUT_WR);
}

bool network_is_delivering(const struct network *network)
{
    return network->is_finishing &&
           (is_running(&network->proxy) || is_running(&network->publisher));
}

void network_collect_refusals(struct network *network)
{
    /* What the command left running could go on being refused for ever. */
    enum { MOST_WAITING = 1024 };
    for (int count = 0; count < MOST_WAITING && serve_helper(network, &network->proxy); count++)
        ;
}

/* Landlock refuses a connection without telling us, so a socket that never came to the proxy is
 * the only sign of one. */
static bool went_round_proxy(const struct shared_network *shared)
{
    return shared->was_bypassed || (shared->has_tcp_socket && !shared->has_used_proxy);
}

void network_report(struct network *network, bool has_failed)
{
    network_collect_refusals(network);
    refusals_print(&network->refusals);
    if (has_failed && went_round_proxy(&network->shared))
        say("note: without user namespaces, only programs that use the proxy variables reach the "
            "listed hosts; \"bulle doctor\" says how to mend that");
    if (network->has_undelivered || network_is_delivering(network))
        say("warning: some of what the command sent was not delivered, because the other end did "
            "not take it in time");
    if (network->lost)
        say("the command was ended, because %s", network->lost);
}

void network_stop_helpers(struct network *network)
{
    helper_stop(&network->proxy);
    helper_stop(&network->publisher);
}
