/* The namespaces that a blob needs, and the order in which the command's process sets them up. */
#include "stub/exec/landlock.h"
#include "stub/supervisor/mount_plan.h"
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

static const char *feature_name(unsigned needs)
{
    static const struct {
        enum blob_need need;
        const char *name;
    } features[] = {
        {BLOB_NEEDS_PID_NAMESPACE, "a private view of the file system"},
        {BLOB_NEEDS_MOUNT_NAMESPACE,
         "protecting or hiding a path (--allow-git-writes lifts the protection of .git)"},
        {BLOB_NEEDS_PROXY, "--allow-host"},
        {BLOB_NEEDS_NETWORK_NAMESPACE, "a private loopback"},
    };
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        if (needs & features[i].need)
            return features[i].name;
    return "with no delegated cgroup and before Linux 6.12, --timeout";
}

void isolate_enter(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    unsigned needs = launch->blob.needs;
    int flags = supervisor->pid_namespace ? CLONE_NEWPID | CLONE_NEWNS : 0;
    flags |= needs & BLOB_NEEDS_MOUNT_NAMESPACE ? CLONE_NEWNS : 0;
    flags |= needs & BLOB_NEEDS_NETWORK_NAMESPACE ? CLONE_NEWNET : 0;
    const char *problem = flags ? machine_unshare(flags) : NULL;
    if (problem) {
        cgroup_remove(&supervisor->cgroup);
        die(STATUS_NO_BACK_END, "%s needs user namespaces: %s", feature_name(needs), problem);
    }
    launch->drops_all_capabilities = flags != 0;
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

/* A view's sources are taken with their holes in them, so a bind under another name is no way round
 * one. The holes are then cut again, for what only the view has, such as its own /proc. */
static void enter_view(struct mount_plan *plan, struct launch *launch)
{
    if (launch->blob.counts[BLOB_HOLES])
        launch_rebind_roots(launch);
    /* The holes' roots are bound while the host's paths can still be reached. */
    BLOB_EACH (hole, &launch->blob, BLOB_HOLES)
        launch_root(launch, hole.root, false);
    const char *start = view_plan(plan, launch);
    mount_plan_carry_out(plan);
    holes_plan(plan, launch, true);
    mount_plan_carry_out(plan);
    enter(start);
}

/* The order is terminals, Landlock's rules, holes, the view. The rules come after the mounts that
 * they must see, and before those that would hide their paths. */
void isolate_mount(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    struct mount_plan plan = {0};
    bool has_view = launch->blob.counts[BLOB_VIEW];
    if (!has_view && grants_terminals(&launch->blob) &&
        is_there(access("/dev/pts", F_OK), "/dev/pts"))
        mount_plan_add(&plan, (struct mount_step){STEP_ATTACH, "/dev/pts",
                                                  .mount = mounts_create_terminals()});
    mount_plan_carry_out(&plan);
    launch_rebind_roots(launch);
    launch_build_environment(launch);
    landlock_build(launch);
    holes_plan(&plan, launch, false);
    mount_plan_carry_out(&plan);
    /* The old working directory would still lead under the new mounts. */
    enter(launch->roots[BLOB_ROOT_WORKSPACE].path);
    if (has_view)
        enter_view(&plan, launch);
}
