#include "compiler/bulle/scratch/parallel.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

enum { MOST_WORKERS = 16, PATHS_PER_WORKER = 32 };

struct worker {
    int directory;
    const text_list *paths;
    parallel_action *action;
    atomic_size_t *next;
    struct progress *progress; /* NULL but for the calling thread */
    const char *failed;
    int error;
};

static void *work(void *context)
{
    struct worker *worker = context;
    for (size_t i;
         !worker->failed && (i = atomic_fetch_add(worker->next, 1)) < worker->paths->count;) {
        if (!worker->action(worker->directory, worker->paths->items[i])) {
            worker->failed = worker->paths->items[i];
            worker->error = errno;
        }
        if (worker->progress)
            progress_tick(worker->progress);
    }
    return NULL;
}

const char *parallel_each(int directory, const text_list *paths, parallel_action *action,
                          struct progress *progress)
{
    struct worker workers[MOST_WORKERS];
    pthread_t threads[MOST_WORKERS];
    atomic_size_t next = 0;
    size_t count = 1;
    for (size_t i = 0; i < MOST_WORKERS; i++)
        workers[i] =
            (struct worker){directory, paths, action, &next, .progress = i ? NULL : progress};
    while (count < MOST_WORKERS && count * PATHS_PER_WORKER < paths->count &&
           pthread_create(&threads[count], NULL, work, &workers[count]) == 0)
        count++;
    struct worker *result = workers;
    work(result);
    for (size_t i = 1; i < count; i++) {
        pthread_join(threads[i], NULL);
        result = result->failed ? result : &workers[i];
    }
    errno = result->error;
    return result->failed;
}
