/* The namespaces that a blob needs, and the order in which the command's process sets them up. */
#include "stub/landlock.h"
#include "stub/supervisor/mounts.h"
#include "stub/supervisor/supervisor.h"

#include <net/if.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

static void raise_loopback(void)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
    int handle =
        (int)must(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "start the private loopback");
    must(ioctl(handle, SIOCSIFFLAGS, &request), "start the private loopback");
    close(handle);
}

static const char *feature_name(const struct blob *blob)
{
    return blob->counts[BLOB_VIEW] ? "a private view of the file system"
           : blob->counts[BLOB_HOLES]
               ? "protecting or hiding a path (--allow-git-writes lifts the protection of .git)"
           : blob->counts[BLOB_HOSTS] ? "--allow-host"
           : blob_first(blob, BLOB_NETWORK).kind == BLOB_NETWORK_PRIVATE
               ? "a private loopback"
               : "with no delegated cgroup and before Linux 6.12, --timeout";
}

void isolate_enter(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    int flags = supervisor->pid_namespace ? CLONE_NEWPID | CLONE_NEWNS : 0;
    flags |= launch->blob.counts[BLOB_HOLES] ? CLONE_NEWNS : 0;
    flags |=
        blob_first(&launch->blob, BLOB_NETWORK).kind == BLOB_NETWORK_PRIVATE ? CLONE_NEWNET : 0;
    const char *problem = flags ? machine_unshare(flags) : NULL;
    if (problem) {
        cgroup_remove(&supervisor->cgroup);
        die(STATUS_NO_BACK_END, "%s needs user namespaces: %s", feature_name(&launch->blob),
            problem);
    }
    launch->in_user_namespace = flags != 0;
    supervisor->mount_namespace = flags & CLONE_NEWNS;
    if (flags & CLONE_NEWNET)
        raise_loopback();
}

static bool grants_terminals(const struct blob *blob)
{
    BLOB_EACH (rule, blob, BLOB_RULES)
        if (rule.root == BLOB_ROOT_SYSTEM && !strcmp(rule.data, "dev/pts"))
            return true;
    return false;
}

static void enter(const char *directory)
{
    must(chdir(directory), make_path("enter %s", directory));
}

/* The sources are taken with their holes in them, so a bind under another name is no way round one.
 * The second cut is for what only the view has, such as its own /proc. */
static void enter_view(struct launch *launch)
{
    if (launch->blob.counts[BLOB_HOLES])
        launch_rebind_roots(launch);
    holes_prepare(launch);
    const char *start = view_enter(launch);
    holes_cut(launch, true);
    enter(start);
}

/* Rules are made after the mounts that they must see, and before those that would hide their paths.
 */
void isolate_mount(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    bool has_view = launch->blob.counts[BLOB_VIEW];
    if (!has_view && grants_terminals(&launch->blob) &&
        is_there(access("/dev/pts", F_OK), "/dev/pts"))
        mounts_attach(mounts_create_terminals(), "/dev/pts", 0);
    launch_rebind_roots(launch);
    launch_build_environment(launch);
    landlock_build(launch);
    holes_prepare(launch);
    holes_cut(launch, false);
    /* The old working directory would still lead under the new mounts. */
    enter(launch->roots[BLOB_ROOT_WORKSPACE].path);
    if (has_view)
        enter_view(launch);
}
