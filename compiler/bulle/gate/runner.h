/* Starts the served gate's commands so that none outlives the gate, however that ends. Each command
 * has a channel, on which its end is reported. */
#pragma once

#include "compiler/bulle/spawn/spawn.h"
#include "stub/system/launcher/client.h"

struct runner {
    struct launcher_client client;
    bool has_started;
};

/* Returns the channel, or -1 with a REFUSED event. `timeout` is in milliseconds, or 0.
 * `can_be_killed` prepares for runner_kill, which makes the start dearer. */
int runner_spawn(struct host *host, struct runner *runner, const struct spawn *spawn,
                 uint64_t timeout, bool can_be_killed, struct event *refusal);
/* Once the channel can be read. */
void runner_next_event(int channel, struct event *event);
void runner_kill(int channel);
/* Ends all that its commands have left running. */
void runner_close(struct runner *runner);
