/* The files that ssh would read on this machine, found without starting it. Each is judged by what
 * it holds, since a private key can have any name. */
#pragma once

#include "compiler/host/roots.h"

#define SSH_SYSTEM_SETTINGS "/etc/ssh/ssh_config"
#define SSH_USER_SETTINGS ".ssh/config"

enum ssh_role { SSH_AGENT, SSH_SETTINGS, SSH_KNOWN_HOSTS, SSH_PUBLIC_KEYS };

struct ssh_file {
    enum ssh_role role;
    const char *named; /* absolute, before links are followed */
    struct host_walk walk;
    text_list witnesses;
    const char *problem; /* why it must not be granted, or NULL */
    bool owner_is_checked;
};

typedef LIST(struct ssh_file) ssh_file_list;

/* Only those that exist. The settings include each directory that ssh lists to expand a glob. */
ssh_file_list ssh_files_find(struct host *host, const struct roots *roots);
