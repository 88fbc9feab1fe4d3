/* Tells the caller of a launch what becomes of it. Whichever of our processes knows first says so,
 * and a page that they share keeps the events in their order. */
#pragma once

#include "stub/exec/launch.h"
#include "stub/system/events.h"

#include <sys/resource.h>

enum status_format { STATUS_AS_JSON, STATUS_AS_MESSAGES };

/* Zeroed memory that stays shared with the processes that we fork. */
void *status_share_memory(size_t size);

/* From here on a failure is reported there too. */
void status_open(int descriptor, enum status_format format);
/* In a process that is no part of the launch. */
void status_close(void);
bool status_is_wanted(void);
/* Whether the launch has been reported as refused or ended. */
bool status_has_ended(void);
/* Warns if the descriptor is a file that the command could open by its name. */
void status_check_file(struct launch *launch);

/* Each does nothing if the launch has been reported as refused or ended. */
void status_report_start(const char *digest, int process);
void status_report(const struct event *event);
void status_report_failure(enum status status, const char *message);

void status_fill_usage(struct event *event, const struct rusage *usage, uint64_t started);
/* Microseconds, from some fixed moment. */
uint64_t status_now(void);
