/* A name lookup blocks, hence a thread for each connection. */
#include "stub/supervisor/delivery.h"
#include "stub/supervisor/relay.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

/* Only the pages of a stack that are touched cost memory. */
enum { STACK_SIZE = 256 * 1024 };

struct job {
    void (*serve)(int client, const void *context);
    int client;
    const void *context;
    struct delivery delivery;
};

static atomic_int connections;

void relay_raise_descriptor_limit(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

int relay_accept(int listener)
{
    int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    /* Out of descriptors, most likely. Others will finish. */
    if (client < 0 && errno != EAGAIN)
        poll(NULL, 0, 10);
    return client;
}

static void *run_job(void *argument)
{
    struct job *job = argument;
    delivery_take_over(&job->delivery);
    job->serve(job->client, job->context);
    delivery_remove(&job->delivery);
    close(job->client);
    free(job);
    connections--;
    return NULL;
}

void relay_start_thread(void (*serve)(int client, const void *context), int client, bool is_command,
                        const void *context)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    struct job *job = ++connections <= RELAY_MOST_CONNECTIONS ? malloc(sizeof *job) : NULL;
    if (job) {
        *job = (struct job){serve, client, .context = context};
        delivery_add(&job->delivery, is_command ? client : -1);
    }
    if (!job || pthread_create(&thread, &attributes, run_job, job) != 0) {
        connections--;
        if (job)
            delivery_remove(&job->delivery);
        free(job);
        relay_reset_on_close(client);
        close(client);
    }
    pthread_attr_destroy(&attributes);
}
