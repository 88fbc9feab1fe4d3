/* Says once a second what a long step is doing. A step that takes less says nothing. */
#pragma once

#include "grammar/base/report.h"

enum { PROGRESS_INTERVAL = 1000 };

struct progress {
    struct report *report;
    const char *step; /* NULL to say nothing */
    long long started, said;
};

/* In milliseconds, as are the other times here. */
long long progress_now(void);
struct progress progress_start(struct report *report, const char *step);
/* Cheap enough to call for every file. */
void progress_tick(struct progress *progress);
