/* The way to a file: every directory and link that the kernel passes when it follows a path.
 * Whoever can write one of them decides where the path leads. */
#pragma once

#include "stub/system/identity.h"

struct route_stop {
    const char *path;
    const char *target; /* of a link, or NULL */
    struct identity identity;
    unsigned marks;
    bool is_missing; /* then it has only a path */
    struct route_stop *next;
};

/* Where a route ends, or breaks off. */
struct route_end {
    const char *path; /* with its links followed */
    const char *rest; /* the part of it from the last name on, or from the first that is missing */
    bool is_missing;
    struct route_end *next;
};

/* Adds the stops on the way to `path`, as far as they exist, and gives each `mark`. Routes that
 * share a list share their stops, so each is looked at once. */
struct route_end route_add(struct route_stop **stops, const char *path, unsigned mark);
/* The marks of the stops at this file, under whatever name. */
unsigned route_marks(const struct route_stop *stops, struct identity file);
/* Whether an absolute path is at or below the end, or on the missing part of the way to it. Neither
 * need exist, so they are compared by their names below a directory that does. */
bool route_end_meets(const struct route_end *end, const char *path);
