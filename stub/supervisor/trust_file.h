/* The file of certificates that a command with secrets is told to trust. Programs want a path, and
 * a run may have no mounts of its own, so it is a file of the host's that lasts for the run. */
#pragma once

#include "stub/exec/launch.h"

#include <sys/types.h>

struct trust_file {
    int directory;
    bool is_safe;     /* the policy cannot write there */
    const char *name; /* NULL until it is written */
    const char *directory_path;
    int content; /* holds the certificates, from `start` on */
    off_t start;
    struct identities host_mounts;
};

/* Before any namespace is entered, so that no mount of the run's can keep it from being removed. */
void trust_file_choose_place(struct launch *launch, struct trust_file *file);
void trust_file_write(struct trust_file *file, int content, off_t start);
/* In the command's process, after its mounts. Lets it read the file, and returns the path. */
const char *trust_file_grant(const struct launch *launch, const struct trust_file *file,
                             bool has_mounts);
void trust_file_remove(const struct trust_file *file);
