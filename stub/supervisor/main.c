/* bulle-supervisor: what a timeout, a cgroup or a namespace needs. bulle-exec runs it; users do
 * not.
 */
#include "stub/supervisor/supervisor.h"

#include "stub/exec/landlock.h"
#include "stub/system/beneath.h"
#include "stub/system/kernel.h"

static int next_kept(const struct launch *launch, int from)
{
    int next = -1;
    for (size_t i = 0; i < launch->kept_count; i++)
        if (launch->kept[i] >= from && (next < 0 || launch->kept[i] < next))
            next = launch->kept[i];
    return next;
}

/* The stub leaves this to exec, which a parent never gets to. */
static void close_inherited(const struct launch *launch)
{
    for (int from = 3, kept = 0; kept >= 0; from = kept + 1)
        if ((kept = next_kept(launch, from)) != from)
            must(syscall(KERNEL_CLOSE_RANGE, from, kept < 0 ? ~0U : (unsigned)kept - 1, 0),
                 "close inherited descriptors");
}

/* One of our descriptors would otherwise take a closed one's number, and be closed with it later.
 * The stand-ins go away at exec. */
static void hold_standard_descriptors(void)
{
    int descriptor;
    while ((descriptor = (int)must(open("/", O_NAME_ONLY), "open /")) <= STDERR_FILENO)
        ;
    close(descriptor);
}

static void block_signals(struct supervisor *supervisor)
{
    sigset_t all;
    sigfillset(&all);
    must(sigprocmask(SIG_BLOCK, &all, &supervisor->mask), "block signals");
    /* If it were ignored, the kernel would discard the command's exit status. */
    must(sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &supervisor->on_child),
         "watch for children");
}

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

int main(int count, char **arguments, char **environment)
{
    static struct supervisor supervisor;
    struct launch *launch = &supervisor.launch;
    launch->parent_environment = environment;
    if (count == 2)
        questions_answer(arguments[1]);
    launch_parse_arguments(launch, arguments + (count > 0));
    launch_load(launch);
    close_inherited(launch);
    hold_standard_descriptors();
    launch_check_kernel(launch);
    launch_enter_workspace(launch);
    launch_choose_command(launch);

    block_signals(&supervisor);
    secrets_prepare(&supervisor);
    network_start_helpers(launch, &supervisor.network);
    supervisor.daemon_sockets = daemons_find_sockets(launch);
    supervisor.timeout = blob_limit(&launch->blob, BLOB_TIMEOUT);
    cgroup_prepare(&supervisor);
    if (supervisor.timeout)
        plan_tree(&supervisor);
    supervisor.pid_namespace |= (launch->blob.needs & BLOB_NEEDS_PID_NAMESPACE) != 0;

    supervisor.files_to_copy = owned_copies_choose(launch);
    isolate_enter(&supervisor);
    hole_record_take(&supervisor.holes, launch, supervisor.private_view);
    secrets_receive(&supervisor);
    network_set_up(launch, &supervisor.network, supervisor.network_namespace);
    if (supervisor.timeout || supervisor.cgroup.directory >= 0 || supervisor.pid_namespace ||
        launch->blob.needs & (BLOB_NEEDS_PROXY | BLOB_NEEDS_PUBLISHER) ||
        launch->blob.counts[BLOB_HOLES] || supervisor.holes.found.cuts.count)
        front_run(&supervisor);
    supervisor_become_command(&supervisor);
}

void supervisor_become_command(struct supervisor *supervisor)
{
    must(sigaction(SIGCHLD, &supervisor->on_child, NULL), "restore the signals");
    must(sigprocmask(SIG_SETMASK, &supervisor->mask, NULL), "restore the signals");
    owned_copies_cover(supervisor);
    isolate_prepare(supervisor);
    if (supervisor->mounts_made > 0)
        must(write(supervisor->mounts_made, "", 1), "have the holes watched");
    secrets_give(supervisor);
    if (supervisor->launch.shares_network)
        shared_network_lead_to_proxy(&supervisor->launch, &supervisor->network.shared);
    launch_confine(&supervisor->launch);
    if (supervisor->launch.shares_network)
        shared_network_confine(&supervisor->launch, &supervisor->network.shared);
    daemons_refuse_if_reachable(supervisor->daemon_sockets);
    launch_exec_confined(&supervisor->launch);
}
