/* One supervised run, in the order of its steps. */
#include "stub/exec/landlock.h"
#include "stub/supervisor/kept_rules.h"
#include "stub/supervisor/launcher.h"
#include "stub/supervisor/status.h"
#include "stub/system/kernel.h"

static const char *try_namespaces(bool mount_proc, void *context)
{
    (void)context;
    return machine_try_namespaces(mount_proc);
}

static void plan_tree(struct supervisor *supervisor)
{
    bool has_cgroup = supervisor->cgroup.directory >= 0;
    /* Where nothing else will do, entering the namespace is the test of it. */
    struct tree_plan plan =
        !has_cgroup && supervisor->launch.abi < ABI_SCOPES
            ? (struct tree_plan){TREE_IN_PID_NAMESPACE, true, NULL}
            : machine_plan_tree(supervisor->launch.abi, has_cgroup, try_namespaces, NULL);
    if (has_cgroup && supervisor->launch.abi < ABI_SCOPES && !plan.pid_namespace)
        say("warning: without Linux 6.12 or user namespaces, the command can stop its supervisor "
            "and outlast --timeout");
    if (plan.holder == TREE_UNHELD)
        die(STATUS_NO_BACK_END,
            "--timeout needs a delegated cgroup, Linux 6.12 with /proc, or user namespaces, "
            "to end every process of the run; %s",
            plan.problem);
    supervisor->pid_namespace = plan.pid_namespace;
}

/* A session is of use even where its end cannot be made certain. */
static void plan_sessions_tree(struct supervisor *supervisor)
{
    struct tree_plan plan = machine_plan_tree(
        supervisor->launch.abi, supervisor->cgroup.directory >= 0, try_namespaces, NULL);
    supervisor->pid_namespace = plan.pid_namespace;
    if (supervisor->launch.abi < ABI_SCOPES && !plan.pid_namespace)
        say("warning: without Linux 6.12 or user namespaces, a command can kill the session's "
            "supervisor and so outlast the session");
}

/* A job's own timeout is of use even where the job could outlast it, so that only warns. */
static void plan_jobs_tree(struct supervisor *supervisor)
{
    supervisor->pid_namespace = supervisor->launcher.has_pid_namespaces;
    if (supervisor->launch.abi < ABI_SCOPES && !supervisor->pid_namespace &&
        !*supervisor->launcher.has_started_timed_job)
        say("warning: without Linux 6.12 or user namespaces, a command can stop its supervisor "
            "and outlast its timeout");
}

static void make_fresh_temp(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    const struct launcher_settings *settings = &supervisor->launcher;
    /* A library's session is one of many sandboxes that its caller may have for this workspace. */
    bool is_wanted =
        launch->blob.counts[BLOB_FRESH_TEMP] || (settings->is_session && !settings->name);
    if (!is_wanted || launch->temp_name)
        return;
    fresh_temp_open(launch, &supervisor->fresh_temp);
    fresh_temp_use(launch, &supervisor->fresh_temp,
                   fresh_temp_make(launch, &supervisor->fresh_temp));
}

static bool needs_parent(const struct supervisor *supervisor)
{
    const struct blob *blob = &supervisor->launch.blob;
    return supervisor->timeout || supervisor->cgroup.directory >= 0 || supervisor->pid_namespace ||
           blob->needs & (BLOB_NEEDS_PROXY | BLOB_NEEDS_PUBLISHER | BLOB_NEEDS_CLEANING_UP) ||
           blob->counts[BLOB_HOLES] || supervisor->holes.found.cuts.count || status_is_wanted();
}

void supervisor_run(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    make_fresh_temp(supervisor);
    launch_fill_parameters(launch);
    status_check_file(launch);
    secrets_prepare(supervisor);
    network_start_helpers(launch, &supervisor->network);
    supervisor->daemon_sockets = daemons_find_sockets(launch);
    supervisor->timeout = blob_limit(&launch->blob, BLOB_TIMEOUT);
    cgroup_prepare(supervisor);
    if (supervisor->timeout)
        plan_tree(supervisor);
    else if (supervisor->launcher.is_session)
        plan_sessions_tree(supervisor);
    else if (supervisor->job_timeout)
        plan_jobs_tree(supervisor);
    if (supervisor->job_timeout &&
        (!supervisor->timeout || supervisor->job_timeout < supervisor->timeout))
        supervisor->timeout = supervisor->job_timeout;
    supervisor->pid_namespace |= (launch->blob.needs & BLOB_NEEDS_PID_NAMESPACE) != 0;

    supervisor->files_to_copy = owned_copies_choose(launch);
    isolate_enter(supervisor);
    hole_record_take(&supervisor->holes, launch, supervisor->private_view);
    secrets_receive(supervisor);
    network_set_up(launch, &supervisor->network, supervisor->network_namespace);
    if (needs_parent(supervisor))
        front_run(supervisor);
    supervisor_become_command(supervisor);
}

void supervisor_restore_for_command(const struct supervisor *supervisor)
{
    if (supervisor->launcher.is_launcher)
        must(prlimit(0, RLIMIT_NOFILE, &supervisor->open_files, NULL), "restore a resource limit");
    else
        must(sigaction(SIGCHLD, &supervisor->on_child, NULL), "restore the signals");
    must(sigprocmask(SIG_SETMASK, &supervisor->mask, NULL), "restore the signals");
}

void supervisor_become_command(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    if (supervisor->launcher.is_session)
        kept_rules_start(launch);
    else
        supervisor_restore_for_command(supervisor);
    owned_copies_cover(supervisor);
    isolate_prepare(supervisor);
    if (supervisor->mounts_made > 0)
        must(write(supervisor->mounts_made, "", 1), "have the holes watched");
    secrets_give(supervisor);
    if (launch->shares_network)
        shared_network_lead_to_proxy(launch, &supervisor->network.shared);
    if (supervisor->launcher.is_session)
        launcher_run_session(supervisor);
    launch_confine(launch);
    if (launch->shares_network)
        shared_network_confine(launch, &supervisor->network.shared);
    daemons_refuse_if_reachable(supervisor->daemon_sockets);
    launch->closes_at_exec = supervisor->starting;
    launch_exec_confined(launch);
}
