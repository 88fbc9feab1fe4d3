/* Sets a launcher up. */
#include "stub/exec/landlock.h"
#include "stub/supervisor/kept_rules.h"
#include "stub/supervisor/launcher.h"
#include "stub/supervisor/status.h"
#include "stub/system/beneath.h"
#include "stub/system/kernel.h"

#include <stdlib.h>
#include <sys/prctl.h>

char **launcher_read_arguments(struct supervisor *supervisor, char **arguments)
{
    struct launcher_settings *settings = &supervisor->launcher;
    if (!arguments[0] || !text_starts_with(arguments[0], LAUNCHER_OPTION) || !arguments[1])
        return arguments;
    const char *kind = arguments[0] + strlen(LAUNCHER_OPTION);
    settings->is_launcher = true;
    settings->is_session = text_starts_with(kind, "session");
    settings->shares_temp = text_equal(kind, "shared-temp");
    settings->name = strchr(kind, ':') ? strchr(kind, ':') + 1 : NULL;
    settings->owner_process = (int)strtol(arguments[1], NULL, 10);
    supervisor->launch.status_descriptor = LAUNCHER_CONTROL_DESCRIPTOR;
    status_open(LAUNCHER_CONTROL_DESCRIPTOR, STATUS_AS_MESSAGES);
    if (must(fork(), "start the launcher"))
        _exit(0);
    must(setsid(), "leave the terminal's session");
    return arguments + 2;
}

static bool uses_temp(const struct blob *blob)
{
    static const char mark[] = {BLOB_ROOT_MARK, 'A' + BLOB_ROOT_TEMP, '\0'};
    BLOB_EACH (rule, blob, BLOB_RULES)
        if (rule.root == BLOB_ROOT_TEMP)
            return true;
    BLOB_EACH (variable, blob, BLOB_ENVIRONMENT)
        if (variable.root == BLOB_ROOT_TEMP || strstr(variable.data, mark))
            return true;
    return blob->counts[BLOB_PRIVATE] || blob->counts[BLOB_FRESH_TEMP];
}

/* Each job binds the other roots itself, by our environment and not its own, since they may be made
 * or replaced at any time. */
static void keep_only_lasting_roots(struct launch *launch)
{
    launch->root_environment = launch->parent_environment;
    launch_root(launch, BLOB_ROOT_SYSTEM, false);
    for (enum blob_root which = 0; which < BLOB_ROOT_COUNT; which++) {
        struct root *root = &launch->roots[which];
        if (which == BLOB_ROOT_SYSTEM || which == BLOB_ROOT_WORKSPACE || which == BLOB_ROOT_HOME)
            continue;
        if (root->tried && root->descriptor >= 0)
            close(root->descriptor);
        *root = (struct root){0};
    }
}

void launcher_run_jobs(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    struct launcher launcher = {supervisor, .next.ruleset = -1};
    must(prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), "adopt orphans");
    keep_only_lasting_roots(launch);
    launcher.unfilled = *launch;
    supervisor->launcher.has_started_timed_job = status_share_memory(sizeof(bool));
    supervisor->launcher.has_pid_namespaces =
        launch->abi < ABI_SCOPES && !machine_try_namespaces(true);
    if (!(launch->blob.needs & BLOB_NEEDS_SUPERVISOR)) {
        job_keep_rules(&launcher);
        launcher.has_filter = !supervisor->launcher.has_pid_namespaces;
    }
    if (launcher.has_filter) {
        launch_drop_privileges(launch);
        launch_install_filter(launch);
    }
    if (uses_temp(&launch->blob) &&
        (!supervisor->launcher.shares_temp || launch->blob.counts[BLOB_FRESH_TEMP]))
        fresh_temp_open(launch, &supervisor->fresh_temp);
    job_prepare_next(&launcher);
    launcher_watch(&launcher);
    status_report_start(supervisor->digest, getpid());
    runtime_on_failure = NULL;
    launcher_serve(&launcher);
    jobs_kill_all(&launcher);
    fresh_temp_remove_all(&supervisor->fresh_temp);
    _exit(0);
}

void launcher_grant_everywhere(const struct launch *launch, uint64_t access)
{
    int top = (int)must(open("/", O_ROOT), "open /");
    must(landlock_add_rule(launch, LANDLOCK_PATH_RULE, top, access), "add a Landlock rule");
    close(top);
}

/* The right to connect to a socket's path is like a scope: it is not needed within the domain.
 * A layer that did not grant FS_REFER would refuse every rename between directories. */
static void enter_scopes(struct launch *launch)
{
    uint64_t sockets = launch->abi >= ABI_UNIX ? FS_RESOLVE_UNIX : 0;
    struct landlock_handled handled = {FS_REFER | sockets,
                                       .scopes = SCOPE_ABSTRACT_SOCKET | SCOPE_SIGNAL};
    if (launch->abi < ABI_SCOPES)
        return;
    launch->ruleset =
        (int)must(syscall(KERNEL_LANDLOCK_CREATE_RULESET, &handled, sizeof handled, 0),
                  "create a Landlock ruleset");
    launcher_grant_everywhere(launch, FS_REFER);
    kept_rules_add_right(launch, sockets);
    launch_enter_ruleset(launch);
    close(launch->ruleset);
}

/* What the supervisor set in the environment, beyond what the blob's rules give. */
static char **find_own_variables(const struct launch *launch)
{
    struct launch plain = *launch;
    size_t count = 0;
    while (launch->environment[count])
        count++;
    char **own = reserve((count + 1) * sizeof *own), **next = own;
    launch_build_environment(&plain);
    char **expected = plain.environment;
    for (char **variable = launch->environment; *variable;
         variable++, expected += *expected != NULL)
        if (!*expected || !text_equal(*variable, *expected))
            *next++ = *variable;
    return own;
}

void launcher_run_session(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    struct launcher launcher = {supervisor, .next.ruleset = -1, .has_kept_rules = true,
                                .has_filter = true};
    if (!kept_rules_finish(launch))
        die(STATUS_SETUP, "a session keeps a descriptor for each rule; raise the limit on open "
                          "files, or grant fewer paths");
    runtime_volume = RUNTIME_SAYS_NOTHING;
    launcher.own_variables = find_own_variables(launch);
    launch->root_environment = launch->parent_environment;
    launch_drop_privileges(launch);
    enter_scopes(launch);
    launch_install_filter(launch);
    if (launch->shares_network)
        shared_network_confine(launch, &supervisor->network.shared);
    launcher.unfilled = *launch;
    job_prepare_next(&launcher);
    launcher_watch(&launcher);
    runtime_on_failure = NULL;
    close(supervisor->starting);
    launcher_serve(&launcher);
    _exit(0);
}
