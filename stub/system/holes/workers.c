#include "stub/system/holes/workers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* Starting a thread costs about as much as twenty jobs. */
enum { MOST_THREADS = 8, FEWEST_JOBS_FOR_A_THREAD = 64, JOBS_AT_A_TIME = 8 };

struct jobs {
    void (*work)(struct arena *arena, size_t number, void *context);
    void *context;
    size_t count;
    atomic_size_t next;
};

struct worker {
    struct jobs *jobs;
    struct arena arena;
    pthread_t thread;
};

static void take_jobs(struct jobs *jobs, struct arena *arena)
{
    for (size_t first; (first = atomic_fetch_add(&jobs->next, JOBS_AT_A_TIME)) < jobs->count;)
        for (size_t i = first; i < first + JOBS_AT_A_TIME && i < jobs->count; i++)
            jobs->work(arena, i, jobs->context);
}

static void *run_worker(void *context)
{
    struct worker *worker = context;
    take_jobs(worker->jobs, &worker->arena);
    return NULL;
}

/* The caller's own is one of them. */
static size_t threads_for(size_t count)
{
    size_t wanted = count / FEWEST_JOBS_FOR_A_THREAD;
    long processors = wanted > 1 ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
    wanted = wanted < MOST_THREADS ? wanted : MOST_THREADS;
    return processors > 0 && (size_t)processors < wanted ? (size_t)processors : wanted;
}

void workers_run(struct arena *arena, size_t count,
                 void (*work)(struct arena *arena, size_t number, void *context), void *context)
{
    struct jobs jobs = {work, context, count, 0};
    struct worker workers[MOST_THREADS];
    size_t started = 0;
    for (size_t threads = threads_for(count); started + 1 < threads; started++) {
        workers[started] = (struct worker){&jobs, .arena.exhausted = arena->exhausted};
        if (pthread_create(&workers[started].thread, NULL, run_worker, &workers[started]) != 0)
            break;
    }
    take_jobs(&jobs, arena);
    while (started--) {
        pthread_join(workers[started].thread, NULL);
        arena_adopt(arena, &workers[started].arena);
    }
}
