#include "compiler/host/progress.h"

#include <time.h>

long long progress_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000LL + time.tv_nsec / 1000000;
}

struct progress progress_start(struct report *report, const char *step)
{
    long long now = progress_now();
    return (struct progress){report, step, now, now};
}

void progress_tick(struct progress *progress)
{
    long long now = progress->step ? progress_now() : progress->said;
    if (now - progress->said < PROGRESS_INTERVAL)
        return;
    progress->said = now;
    report_note(progress->report, "%s: %lld s", progress->step, (now - progress->started) / 1000);
    report_flush(progress->report);
}
