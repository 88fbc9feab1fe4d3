/* The Linux back end: Landlock, seccomp, and the hardening that is always on. */
#include "stub/exec/landlock.h"
#include "stub/system/abi.h"
#include "stub/system/gaps.h"
#include "stub/system/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>

void launch_check_kernel(struct launch *launch)
{
    const char *problem;
    if (!(launch->abi = abi_query(&problem)) && !launch->blob.counts[BLOB_OUTER])
        die(STATUS_NO_BACK_END, "%s", problem);
    if (launch->blob.needs & BLOB_NEEDS_PORT_RULES && launch->abi < ABI_TCP)
        die(STATUS_NO_BACK_END,
            "--connect-port and --bind-port need Linux 6.7 (Landlock ABI 4); try --allow-host");
    if (launch->blob.needs & BLOB_NEEDS_SOCKET_RULES && launch->abi < ABI_UNIX)
        die(STATUS_NO_BACK_END,
            "--unix needs Linux 7.1 (Landlock ABI 9); allow = [\"unix-sockets\"] opens them all");
    const struct gap *gap = launch->strict ? gaps_next(&launch->blob, launch->abi, NULL) : NULL;
    if (gap)
        die(STATUS_NO_BACK_END,
            "--strict: this kernel (Landlock ABI %u) cannot stop %s; Linux %s can%s", launch->abi,
            gap->what, gap->linux_version,
            gap->needs_unix_sockets ? ", and so can deny = [\"unix-sockets\"] in a profile" : "");
}

static int next_kept(const struct launch *launch, int from)
{
    int next = launch->status_descriptor >= from ? launch->status_descriptor : -1;
    if (launch->closes_at_exec >= from && (next < 0 || launch->closes_at_exec < next))
        next = launch->closes_at_exec;
    for (size_t i = 0; i < launch->kept_count; i++)
        if (launch->kept[i] >= from && (next < 0 || launch->kept[i] < next))
            next = launch->kept[i];
    return next;
}

void launch_close_other_descriptors(const struct launch *launch)
{
    for (int from = 3, kept = 0; kept >= 0; from = kept + 1)
        if ((kept = next_kept(launch, from)) != from)
            must(syscall(KERNEL_CLOSE_RANGE, from, kept < 0 ? ~0U : (unsigned)kept - 1, 0),
                 "close inherited descriptors");
}

/* Those that report a failed exec stay until then. The rest cannot wait: no hole is covered below a
 * directory that was opened before the mounts, and a planted link to /proc/self/fd would lead the
 * start directory or the program there. */
static void leave_only_commands_descriptors(const struct launch *launch)
{
    launch_close_other_descriptors(launch);
    if (launch->status_descriptor || launch->closes_at_exec)
        must(syscall(KERNEL_CLOSE_RANGE, 3, ~0U, KERNEL_CLOSE_RANGE_CLOEXEC),
             "close inherited descriptors");
    for (size_t i = 0; i < launch->kept_count; i++)
        must(fcntl(launch->kept[i], F_SETFD, 0), "keep a descriptor");
}

/* Root keeps what a build in a container needs. The rest reach past Landlock, for instance into
 * another process's environment. Under no_new_privs, exec does not give them back. */
static void drop_capabilities(bool all)
{
    const uint32_t for_builds = CAPABILITY_CHOWN | CAPABILITY_DAC_OVERRIDE | CAPABILITY_FOWNER |
                                CAPABILITY_FSETID | CAPABILITY_KILL | CAPABILITY_SETGID |
                                CAPABILITY_SETUID | CAPABILITY_NET_BIND_SERVICE;
    const uint32_t kept = all ? 0 : for_builds;
    struct kernel_capability_header header = {KERNEL_CAPABILITY_VERSION, 0};
    struct kernel_capabilities sets[2] = {0};
    must(syscall(SYS_capget, &header, sets), "read the capabilities");
    if (!sets[0].permitted && !sets[1].permitted)
        return;
    sets[0] = (struct kernel_capabilities){sets[0].effective & kept, sets[0].permitted & kept, 0};
    sets[1] = (struct kernel_capabilities){0};
    must(syscall(SYS_capset, &header, sets), "drop capabilities");
}

void launch_install_filter(const struct launch *launch)
{
    /* With no Landlock nothing is read-only, so truncation needs no cover. */
    struct blob_record record =
        blob_filter(&launch->blob, launch->abi ? launch->abi : ABI_TRUNCATE);
    struct kernel_filter filter = {(unsigned short)(record.size / 8), record.data};
    if (syscall(SYS_seccomp, KERNEL_SECCOMP_SET_MODE_FILTER, 0, &filter) != 0)
        die(errno == ENOSYS ? STATUS_NO_BACK_END : STATUS_SETUP,
            "cannot install the seccomp filter: %s", strerror(errno));
}

enum { RESTRICT_LOG_NEW_EXEC = 1 << 1 };

void launch_drop_privileges(const struct launch *launch)
{
    drop_capabilities(launch->drops_all_capabilities);
    must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "set no_new_privs");
}

void launch_enter_ruleset(const struct launch *launch)
{
    if (launch->abi && syscall(KERNEL_LANDLOCK_RESTRICT_SELF, launch->ruleset,
                               launch->logs_denials ? RESTRICT_LOG_NEW_EXEC : 0) != 0)
        die(STATUS_SETUP, "cannot enter the Landlock domain: %s",
            errno == E2BIG ? "sandboxes nest at most 16 deep" : strerror(errno));
}

void launch_confine(const struct launch *launch)
{
    launch_drop_privileges(launch);
    launch_enter_ruleset(launch);
    launch_install_filter(launch);
}

void launch_exec_confined(struct launch *launch)
{
    leave_only_commands_descriptors(launch);
    launch_enter_start_directory(launch);
    launch_set_rlimits(launch);
    launch_execute(launch);
}

void launch_confine_and_exec(struct launch *launch)
{
    landlock_build(launch);
    launch_confine(launch);
    launch_exec_confined(launch);
}
