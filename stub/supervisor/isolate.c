/* The namespaces that a blob needs, and the order in which the command's process sets them up. */
#include "stub/blob/places.h"
#include "stub/exec/landlock.h"
#include "stub/supervisor/loopback.h"
#include "stub/supervisor/mount_plan.h"
#include "stub/supervisor/mounts.h"
#include "stub/supervisor/supervisor.h"

#include <sched.h>
#include <string.h>

static const char *feature_name(const struct blob *blob)
{
    static const struct {
        enum blob_need need;
        const char *name;
    } features[] = {
        {BLOB_NEEDS_PID_NAMESPACE, "a private view of the file system"},
        {BLOB_NEEDS_MOUNT_NAMESPACE, "protecting or hiding a path (as guard does, or "
                                     "workspace-write with no --allow-git-writes)"},
        {BLOB_NEEDS_NETWORK_NAMESPACE, "a private loopback"},
    };
    if (blob->counts[BLOB_PRIVATE] && blob_first(blob, BLOB_PRIVATE).kind == BLOB_PRIVATE_REQUIRED)
        return "the private view (private = \"preferred\" would run without it)";
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        if (blob->needs & features[i].need)
            return features[i].name;
    return "with no delegated cgroup and before Linux 6.12, --timeout";
}

enum { MOUNT_AND_IPC_NAMESPACES = CLONE_NEWNS | CLONE_NEWIPC };

static void note_entered(struct supervisor *supervisor, int flags)
{
    supervisor->mount_namespace = flags & CLONE_NEWNS;
    supervisor->network_namespace = flags & CLONE_NEWNET;
    supervisor->private_view = supervisor->launch.blob.needs & BLOB_WANTS_PRIVATE_VIEW;
    if (flags & CLONE_NEWNET)
        loopback_raise();
}

static _Noreturn void refuse(struct supervisor *supervisor, const char *feature, const char *need,
                             const char *problem)
{
    cgroup_remove(&supervisor->cgroup);
    die(STATUS_NO_BACK_END, "%s needs %s: %s", feature, need, problem);
}

static void go_on_without(struct supervisor *supervisor, const char *problem)
{
    const struct launch *launch = &supervisor->launch;
    if (launch->blob.needs & BLOB_NEEDS_PROXY && launch->abi < ABI_TCP)
        refuse(supervisor, "--allow-host", "Linux 6.7 or user namespaces", problem);
    if (launch->blob.needs & BLOB_WANTS_PRIVATE_VIEW)
        say("note: no private view, so /tmp and new terminals are denied, and %sSystem V IPC and "
            "the modes of your files are within reach: %s",
            launch->abi < ABI_UNIX &&
                    blob_first(&launch->blob, BLOB_NETWORK).flags & BLOB_UNIX_SOCKETS
                ? "other programs' sockets, "
                : "",
            problem);
}

/* For a view that is only preferred or a list of hosts, in a run that needs no namespace otherwise.
 */
static void enter_if_possible(struct supervisor *supervisor, int flags)
{
    /* In a user namespace root would lose its powers over other users' files. */
    if (geteuid() == 0 && !(flags & CLONE_NEWNET) && unshare(flags) == 0 &&
        machine_make_mounts_private() == 0) {
        note_entered(supervisor, flags);
        return;
    }
    const char *problem = machine_unshare_may_fail_halfway() ? machine_try_namespaces(false) : NULL;
    if (!problem) {
        uid_t user = geteuid();
        problem = machine_unshare(flags);
        if (problem && geteuid() != user)
            refuse(supervisor, flags & CLONE_NEWNET ? "--allow-host" : "the private view",
                   flags & CLONE_NEWNET ? "user namespaces" : "user namespaces, or --private=false",
                   problem);
    }
    supervisor->launch.drops_all_capabilities = !problem || flags & CLONE_NEWNET;
    if (problem)
        go_on_without(supervisor, problem);
    else
        note_entered(supervisor, flags);
}

void isolate_enter(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    unsigned needs = launch->blob.needs;
    supervisor->name_services = private_network_find_name_services(launch);
    int flags = supervisor->pid_namespace ? CLONE_NEWPID | MOUNT_AND_IPC_NAMESPACES : 0;
    if (needs & (BLOB_NEEDS_MOUNT_NAMESPACE | BLOB_WANTS_PRIVATE_VIEW) ||
        *supervisor->name_services)
        flags |= MOUNT_AND_IPC_NAMESPACES;
    if (needs & (BLOB_NEEDS_NETWORK_NAMESPACE | BLOB_WANTS_NETWORK_NAMESPACE))
        flags |= CLONE_NEWNET;
    if (!flags)
        return;
    if (!supervisor->pid_namespace && !(needs & BLOB_NEEDS_USER_NAMESPACE)) {
        enter_if_possible(supervisor, flags);
        return;
    }
    const char *problem = machine_unshare(flags);
    if (problem)
        refuse(supervisor, feature_name(&launch->blob), "user namespaces", problem);
    launch->drops_all_capabilities = true;
    note_entered(supervisor, flags);
}

static bool grants_terminals(const struct blob *blob)
{
    BLOB_EACH (rule, blob, BLOB_RULES)
        if (rule.root == BLOB_ROOT_SYSTEM && places_below(rule.data, "dev/pts") &&
            !blob_rule_spares_terminals(&rule))
            return true;
    return false;
}

static void enter(const char *directory)
{
    must(chdir(directory), make_path("enter %s", directory));
}

/* A view's sources are taken with their holes in them, so a bind under another name is no way round
 * one. The holes are then cut again, for what only the view has, such as its own /proc. */
static void enter_view(struct mount_plan *plan, struct launch *launch, struct hole_record *holes)
{
    if (launch->blob.counts[BLOB_HOLES])
        launch_rebind_roots(launch);
    /* The holes' roots are bound while the host's paths can still be reached. */
    BLOB_EACH (hole, &launch->blob, BLOB_HOLES)
        launch_root(launch, hole.root, false);
    struct rlimit files = mounts_allow_many_descriptors();
    const char *start = view_plan(plan, launch);
    mount_plan_carry_out(plan);
    mounts_restore_descriptor_limit(files);
    holes_plan(plan, launch, holes, HOLES_IN_VIEW);
    mount_plan_carry_out(plan);
    enter(start);
}

/* As in a bubble, the grants are taken with their holes in them. */
static void enter_private_view(struct supervisor *supervisor, struct mount_plan *plan,
                               struct kept_home *kept)
{
    struct launch *launch = &supervisor->launch;
    if (launch->blob.counts[BLOB_HOLES])
        launch_rebind_roots(launch);
    private_view_enter(plan, launch, kept);
    kept_home_finish(kept, !supervisor->pid_namespace, supervisor->front);
    /* A session's launcher never gets to exec, and other launches wait for this lock. */
    if (kept->directory >= 0)
        close(kept->directory);
    enter(launch->roots[BLOB_ROOT_WORKSPACE].path);
}

/* The order is terminals, Landlock's rules, what is outside the write grants, holes, the view. The
 * rules come after the mounts that they must see, and before those that would hide their paths. */
static void make_mounts(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    struct mount_plan plan = {0};
    struct kept_home kept = {0};
    bool has_view = launch->blob.counts[BLOB_VIEW];
    if (!has_view && !supervisor->private_view && grants_terminals(&launch->blob) &&
        is_there(access("/dev/pts", F_OK), "/dev/pts"))
        mount_plan_add(&plan, (struct mount_step){STEP_ATTACH, "/dev/pts",
                                                  .mount = mounts_create_terminals()});
    mount_plan_carry_out(&plan);
    launch_rebind_roots(launch);
    launch_build_environment(launch);
    holes_withhold_hidden_files(launch, &supervisor->holes);
    landlock_build(launch);
    if (supervisor->private_view)
        kept_home_open(launch, &kept);
    if (!has_view && !supervisor->private_view && launch->blob.counts[BLOB_HOLES])
        outside_grants_plan(&plan, launch, &supervisor->holes.arena);
    if (launch->blob.counts[BLOB_SHARED_MEMORY])
        shared_memory_replace(&plan, launch);
    holes_plan(&plan, launch, &supervisor->holes,
               supervisor->private_view && !kept.earlier ? HOLES_AFTER_CHANGES : HOLES_AS_RECORDED);
    for (const char *const *socket = supervisor->name_services; *socket; socket++)
        mount_plan_add(&plan, (struct mount_step){STEP_HIDE, .path = *socket});
    mount_plan_carry_out(&plan);
    /* The old working directory would still lead under the new mounts. */
    enter(launch->roots[BLOB_ROOT_WORKSPACE].path);
    if (has_view)
        enter_view(&plan, launch, &supervisor->holes);
    else if (supervisor->private_view)
        enter_private_view(supervisor, &plan, &kept);
}

void isolate_prepare(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    if (supervisor->mount_namespace) {
        make_mounts(supervisor);
        return;
    }
    launch_build_environment(launch);
    if (blob_first(&launch->blob, BLOB_PRIVATE).flags & BLOB_PRIVATE_MOVES_CACHE)
        launch_set_variable(launch, make_path("XDG_CACHE_HOME=%s/cache",
                                              launch_root(launch, BLOB_ROOT_TEMP, false)->path));
    landlock_build(launch);
}
