/* Puts mounts, directories and links into a private view. Each path is walked from an open
 * directory without following any link, so nothing that a command left behind can redirect it. */
#pragma once

#include "stub/supervisor/kept_home.h"

/* An open directory of the view. */
struct ground {
    const char *path;
    int directory;
    bool is_hosts;          /* the host's own, where nothing is made */
    struct kept_home *kept; /* if it is part of that; or NULL */
    const char *kept_path;  /* then, where in it */
};

/* `path` is absolute, and at or below the ground. A failure does not return. */

/* `mount` stays open, and then names what was attached. */
void mount_points_attach(const struct ground *ground, const char *path, int mount);
void mount_points_make_directory(const struct ground *ground, const char *path);
void mount_points_make_link(const struct ground *ground, const char *path, const char *target);
