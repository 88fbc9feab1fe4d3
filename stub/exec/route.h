/* The way to a file: every directory and link that the kernel passes when it follows a path.
 * Whoever can write one of them decides where the path leads. */
#pragma once

#include "stub/system/identity.h"

struct route_stop {
    const char *path;
    const char *target; /* of a link, or NULL */
    struct identity identity;
    unsigned marks;
    const char *missing; /* if nothing is at `path`: the rest of the route, from that name on */
    struct route_stop *next;
};

/* Adds the stops on the way to `path`, as far as they exist, and gives each `mark`. Routes that
 * share a list share their stops, so each is looked at once. */
void route_add(struct route_stop **stops, const char *path, unsigned mark);
/* The marks of the stops at this file, under whatever name. */
unsigned route_marks(const struct route_stop *stops, struct identity file);
/* The marks of the routes that would pass or hold this missing, absolute path if it were made. */
unsigned route_marks_once_made(const struct route_stop *stops, const char *path);
