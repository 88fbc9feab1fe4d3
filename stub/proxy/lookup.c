#include "stub/proxy/lookup.h"

#include "stub/blob/format.h"
#include "stub/supervisor/sockets.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#if defined(__GLIBC__)
#include <nss.h>
#endif

/* The second holds from when one lookup has run out of time, until one ends in time. */
enum { BRIEF_MILLISECONDS = 1000, BRIEFER_MILLISECONDS = 100 };
enum { STACK_SIZE = 256 * 1024, BILLION = 1000 * 1000 * 1000 };

/* Shared by the thread that looks up and the one that waits. The last to let go frees it. */
struct query {
    struct endpoint server;
    struct addrinfo *found;
    sem_t answered;
    atomic_int holders;
};

/* glibc's other sources are libraries, which a static or confined program cannot load. */
void lookup_start(void)
{
#if defined(__GLIBC__)
    __nss_configure_lookup("hosts", "files dns");
#endif
}

struct addrinfo *lookup(const struct endpoint *server)
{
    char service[8];
    struct addrinfo *found, wanted = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    format(service, sizeof service, "%u", server->port);
    return getaddrinfo(server->host, service, &wanted, &found) == 0 ? found : NULL;
}

struct ip_address lookup_address(const struct addrinfo *found)
{
    struct ip_address address = SOCKETS_IPV4(0, 0, 0, 0);
    if (found->ai_family == AF_INET)
        memcpy(address.bytes + 12, &((const struct sockaddr_in *)found->ai_addr)->sin_addr, 4);
    else
        memcpy(address.bytes, &((const struct sockaddr_in6 *)found->ai_addr)->sin6_addr, 16);
    return address;
}

void lookup_release(struct addrinfo *found)
{
    if (found)
        freeaddrinfo(found);
}

static void let_go(struct query *query)
{
    if (--query->holders)
        return;
    lookup_release(query->found);
    sem_destroy(&query->answered);
    free(query);
}

static void *answer(void *argument)
{
    struct query *query = argument;
    query->found = lookup(&query->server);
    sem_post(&query->answered);
    let_go(query);
    return NULL;
}

static bool start_thread(struct query *query)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    bool started = pthread_create(&thread, &attributes, answer, query) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static bool await_answer(struct query *query)
{
    static atomic_bool is_silent;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += (is_silent ? BRIEFER_MILLISECONDS : BRIEF_MILLISECONDS) * (BILLION / 1000L);
    deadline.tv_sec += deadline.tv_nsec / BILLION;
    deadline.tv_nsec %= BILLION;
    bool has_come = sem_timedwait(&query->answered, &deadline) == 0;
    is_silent = !has_come;
    return has_come;
}

struct addrinfo *lookup_briefly(const struct endpoint *server)
{
    struct addrinfo *found = NULL;
    struct query *query = malloc(sizeof *query);
    if (query)
        *query = (struct query){.server = *server, .holders = 2};
    if (!query || sem_init(&query->answered, 0, 0) < 0 || !start_thread(query)) {
        free(query);
        return lookup(server);
    }
    if (await_answer(query)) {
        found = query->found;
        query->found = NULL;
    }
    let_go(query);
    return found;
}
