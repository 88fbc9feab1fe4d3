/* The run's own cgroup. Only the command's tree is in it, so its limits do not count us. */
#include "stub/blob/places.h"
#include "stub/supervisor/supervisor.h"
#include "stub/system/beneath.h"
#include "stub/system/kernel.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>

static unsigned wanted_controllers(const struct blob *blob)
{
    unsigned wanted = 0;
    BLOB_EACH (limit, blob, BLOB_LIMITS)
        wanted |= 1U << limit.kind;
    return wanted & MACHINE_CONTROLLERS;
}

/* A command that can write the cgroup files could lift its limits, or move out. */
static bool policy_can_write(const char *mount, void *context)
{
    struct launch *launch = context;
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        /* Locating $TMP would make it, and it is ours alone. */
        const char *path =
            rule.flags & BLOB_WRITE && rule.root != BLOB_ROOT_TEMP && rule.root != BLOB_ROOT_PROCESS
                ? launch_path(launch, &rule)
                : NULL;
        if (path && (places_below(path, mount) || places_below(mount, path)))
            return true;
    }
    return false;
}

static const char *make(struct cgroup *cgroup, const char *parent)
{
    unsigned salt = 0;
    must(getrandom(&salt, sizeof salt, 0), "name the cgroup");
    cgroup->name = make_path("bulle-%u-%u", (unsigned)getpid(), salt);
    if ((cgroup->parent = open(parent, O_NAME_ONLY)) < 0 ||
        mkdirat(cgroup->parent, cgroup->name, 0755) < 0)
        return make_path("cannot make a cgroup in %s: %s", parent, strerror(errno));
    cgroup->directory = openat(cgroup->parent, cgroup->name, O_NAME_ONLY);
    if (cgroup->directory >= 0)
        return NULL;
    unlinkat(cgroup->parent, cgroup->name, AT_REMOVEDIR);
    return "cannot open the new cgroup";
}

static const char *decimal(uint64_t number)
{
    return number < 10 ? make_path("%u", (unsigned)number)
                       : make_path("%s%u", decimal(number / 10), (unsigned)(number % 10));
}

static bool set_limit(const struct cgroup *cgroup, const struct blob_record *limit)
{
    const char *name = machine_controller_name(limit->kind), *file = make_path("%s.max", name);
    const char *value = limit->kind == BLOB_CPU ? make_path("%s000 100000", decimal(limit->value))
                                                : decimal(limit->value);
    if (faccessat(cgroup->directory, file, F_OK, 0) < 0)
        files_write(cgroup->parent, "cgroup.subtree_control", make_path("+%s", name));
    if (!files_write(cgroup->directory, file, value))
        return false;
    /* Swap would be a way round the cap, and half a tree is of no use to anyone. */
    return limit->kind != BLOB_MEMORY ||
           ((files_write(cgroup->directory, "memory.swap.max", "0") || errno == ENOENT) &&
            files_write(cgroup->directory, "memory.oom.group", "1"));
}

void cgroup_prepare(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    struct cgroup *cgroup = &supervisor->cgroup;
    struct delegation delegation;
    unsigned wanted = wanted_controllers(&launch->blob);
    *cgroup = (struct cgroup){-1, -1, NULL};
    if (!wanted && !supervisor->timeout)
        return;
    machine_find_delegation(wanted, &delegation);
    const char *problem = delegation.problem;
    if (*delegation.parent && (delegation.controllers || supervisor->timeout)) {
        const char *exposure = machine_cgroup_exposure(policy_can_write, launch);
        problem = exposure ? exposure : make(cgroup, delegation.parent);
    }

    BLOB_EACH (limit, &launch->blob, BLOB_LIMITS) {
        bool possible = cgroup->directory >= 0 && delegation.controllers & 1U << limit.kind;
        if (!(wanted & 1U << limit.kind) || (possible && set_limit(cgroup, &limit)))
            continue;
        say("--%s is not enforced here: %s", blob_limit_name(limit.kind),
            possible  ? strerror(errno)
            : problem ? problem
                      : delegation.problem);
        if (limit.flags & BLOB_LIMIT_STRICT) {
            cgroup_remove(cgroup);
            die(STATUS_USAGE, "refusing to run, because of --strict-limits");
        }
    }
}

pid_t cgroup_fork(const struct cgroup *cgroup)
{
    if (cgroup->directory < 0)
        return fork();
    /* Being born in a cgroup is free, while moving into one takes milliseconds. */
    struct kernel_clone_arguments arguments = {.flags = KERNEL_CLONE_INTO_CGROUP,
                                               .exit_signal = SIGCHLD,
                                               .cgroup = (uint64_t)cgroup->directory};
    pid_t child = (pid_t)syscall(KERNEL_CLONE3, &arguments, sizeof arguments);
    if (child >= 0 || errno != ENOSYS)
        return child;
    if ((child = fork()) == 0)
        must(files_write(cgroup->directory, "cgroup.procs", "0") ? 0 : -1, "enter the cgroup");
    return child;
}

bool cgroup_ran_out_of_memory(const struct cgroup *cgroup)
{
    char events[256];
    const char *count = cgroup->directory >= 0 && files_read(cgroup->directory, "memory.events",
                                                             events, sizeof events)
                            ? strstr(events, "oom_kill ")
                            : NULL;
    return count && count[strlen("oom_kill ")] != '0';
}

void cgroup_remove(const struct cgroup *cgroup)
{
    /* It can stay busy for a moment after its last process is reaped. */
    for (int tries = 0; cgroup->directory >= 0 && tries < 1000; tries++) {
        if (unlinkat(cgroup->parent, cgroup->name, AT_REMOVEDIR) == 0 || errno != EBUSY)
            return;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}
