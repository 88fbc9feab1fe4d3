/* bulle-supervisor: what a timeout, a cgroup, a namespace, a status or a launcher needs.
 * bulle-exec, bulle and libbulle run it; users do not. */
#include "stub/blob/sha256.h"
#include "stub/exec/landlock.h"
#include "stub/supervisor/launcher.h"
#include "stub/supervisor/relay.h"
#include "stub/supervisor/status.h"
#include "stub/system/beneath.h"
#include "stub/system/kernel.h"

/* One of our descriptors would otherwise take a closed one's number, and be closed with it later.
 * The stand-ins last until exec, so they must not be directories: a planted link to /proc/self/fd
 * would lead through one to the files as they were before the mounts. */
static void hold_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            must(open("/dev/null", O_NAME_ONLY), "open /dev/null");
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

int main(int count, char **arguments, char **environment)
{
    static struct supervisor supervisor;
    struct launch *launch = &supervisor.launch;
    launch->parent_environment = environment;
    if (count == 2)
        questions_answer(arguments[1]);
    launch_parse_arguments(launch, launcher_read_arguments(&supervisor, arguments + (count > 0)));
    if (launch->status_descriptor && !supervisor.launcher.is_launcher)
        status_open(launch->status_descriptor, STATUS_AS_JSON);
    launch_load(launch);
    launch_close_other_descriptors(launch);
    hold_standard_descriptors();
    if (supervisor.launcher.name)
        session_hold_record();
    launch_check_kernel(launch);
    launch_note_inputs(launch);
    launch_enter_workspace(launch);
    launch_check_self_rewrite(launch);
    if (status_is_wanted())
        sha256_hex(launch->blob.bytes, launch->blob.size, supervisor.digest);

    block_signals(&supervisor);
    must(getrlimit(RLIMIT_NOFILE, &supervisor.open_files), "read a resource limit");
    if (supervisor.launcher.is_launcher)
        relay_raise_descriptor_limit();
    if (supervisor.launcher.is_session)
        session_prepare(&supervisor);
    else if (supervisor.launcher.is_launcher)
        launcher_run_jobs(&supervisor);
    else
        launch_choose_command(launch);
    supervisor_run(&supervisor);
}
