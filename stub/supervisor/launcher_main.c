/* Sets a launcher up, and keeps ready what its next job needs. */
#include "stub/exec/landlock.h"
#include "stub/supervisor/kept_rules.h"
#include "stub/supervisor/launcher.h"
#include "stub/supervisor/status.h"
#include "stub/system/beneath.h"
#include "stub/system/kernel.h"

#include <stdlib.h>
#include <sys/prctl.h>

/* A rule belongs to a file, and a path may come to name another, as when a package is upgraded. */
enum { OLDEST_RULES_MICROSECONDS = 1000 * 1000 };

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

static void keep_rules(struct launcher *launcher)
{
    struct launch launch = launcher->unfilled;
    struct runtime_mark mark = runtime_mark();
    for (struct root *root = launch.roots; root < launch.roots + BLOB_ROOT_COUNT; root++)
        *root = root == &launch.roots[BLOB_ROOT_WORKSPACE] ? *root : (struct root){0};
    kept_rules_start(&launch);
    landlock_build(&launch);
    launcher->keeps_rules = kept_rules_finish(&launch);
    for (struct root *root = launch.roots; root < launch.roots + BLOB_ROOT_COUNT; root++)
        if (root != &launch.roots[BLOB_ROOT_WORKSPACE] && root->tried && root->descriptor >= 0)
            close(root->descriptor);
    runtime_rewind(mark);
    launcher->rules_kept_at = status_now();
    if (!launcher->keeps_rules)
        kept_rules_forget();
}

static bool has_old_rules(const struct launcher *launcher)
{
    return launcher->keeps_rules && !launcher->supervisor->launcher.is_session &&
           status_now() - launcher->rules_kept_at > OLDEST_RULES_MICROSECONDS;
}

static void drop_ruleset(struct launcher *launcher)
{
    if (launcher->next.ruleset > 0)
        close(launcher->next.ruleset);
    launcher->next.ruleset = -1;
}

/* The job then finds its paths itself, and so it alone fails if one has gone. */
void launcher_prepare_start(struct launcher *launcher)
{
    if (has_old_rules(launcher))
        drop_ruleset(launcher);
}

void launcher_prepare_next(struct launcher *launcher, bool has_found_its_paths)
{
    struct supervisor *supervisor = launcher->supervisor;
    if (launcher->next.ruleset < 0 && has_found_its_paths && has_old_rules(launcher))
        keep_rules(launcher);
    drop_ruleset(launcher);
    if (launcher->keeps_rules && !has_old_rules(launcher)) {
        struct launch launch = launcher->unfilled;
        kept_rules_build(&launch);
        launcher->next.ruleset = launch.ruleset;
    }
    if (supervisor->fresh_temp.directory && !supervisor->launcher.is_session)
        launcher->next.temp = fresh_temp_make(&launcher->unfilled, &supervisor->fresh_temp);
}

bool supervisor_is_needed_for_jobs(const struct supervisor *supervisor)
{
    return supervisor->launch.blob.needs & BLOB_NEEDS_SUPERVISOR &
           ~(unsigned)BLOB_NEEDS_CLEANING_UP;
}

/* So that no job binds them anew, by its own environment. */
static void bind_roots(struct launch *launch, bool with_temp)
{
    for (enum blob_root root = 0; root < BLOB_ROOT_PROCESS; root++)
        if (root != BLOB_ROOT_TEMP || with_temp)
            launch_root(launch, root, false);
}

void launcher_run_jobs(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    struct launcher launcher = {supervisor, .next.ruleset = -1};
    bool has_temp = uses_temp(&launch->blob),
         is_fresh = !supervisor->launcher.shares_temp || launch->blob.counts[BLOB_FRESH_TEMP];
    must(prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), "adopt orphans");
    if (has_temp && is_fresh)
        fresh_temp_open(launch, &supervisor->fresh_temp);
    launch->roots_of_jobs = 1U << BLOB_ROOT_PROCESS | (is_fresh ? 1U << BLOB_ROOT_TEMP : 0);
    launch->root_environment = launch->parent_environment;
    bind_roots(launch, has_temp && !is_fresh);
    launcher.unfilled = *launch;
    if (!supervisor_is_needed_for_jobs(supervisor)) {
        keep_rules(&launcher);
        launch_drop_privileges(launch);
        launch_install_filter(launch);
    }
    launcher_prepare_next(&launcher, false);
    status_report_start(supervisor->digest, getpid());
    runtime_on_failure = NULL;
    runtime_volume = RUNTIME_SAYS_NOTHING;
    launcher_serve(&launcher);
    jobs_kill_all(&launcher);
    fresh_temp_remove_all(&supervisor->fresh_temp);
    _exit(0);
}

/* A layer that handles no file right would still refuse every rename between directories. */
static void enter_scopes(struct launch *launch)
{
    struct landlock_handled handled = {FS_REFER, .scopes = SCOPE_ABSTRACT_SOCKET | SCOPE_SIGNAL};
    if (launch->abi < ABI_SCOPES)
        return;
    launch->ruleset =
        (int)must(syscall(KERNEL_LANDLOCK_CREATE_RULESET, &handled, sizeof handled, 0),
                  "create a Landlock ruleset");
    int top = (int)must(open("/", O_ROOT), "open /");
    must(landlock_add_rule(launch, LANDLOCK_PATH_RULE, top, FS_REFER), "add a Landlock rule");
    close(top);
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
    struct launcher launcher = {supervisor, .next.ruleset = -1, .keeps_rules = true};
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
    launcher_prepare_next(&launcher, false);
    runtime_on_failure = NULL;
    close(supervisor->starting);
    launcher_serve(&launcher);
    _exit(0);
}
