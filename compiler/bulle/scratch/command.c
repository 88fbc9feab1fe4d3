/* bulle scratch: runs a command in a clone, and comes back to one later. */
#include "compiler/bulle/scratch/scratch.h"

#include "compiler/bulle/scratch/command.h"
#include "compiler/bulle/scratch/copy.h"
#include "compiler/bulle/scratch/recovery.h"
#include "compiler/bulle/spawn/spawn.h"
#include "compiler/cli/policy_request.h"
#include "compiler/emit/compile.h"
#include "compiler/host/namespaces.h"
#include "compiler/host/terminal.h"
#include "compiler/source/catalog.h"
#include "stub/blob/places.h"
#include "stub/system/abi.h"
#include "stub/system/status.h"

#include <unistd.h>

/* A process that outlived the run could put back what we reset. */
static bool can_end_every_process(struct host *host)
{
    const char *problem;
    struct delegation delegation;
    machine_find_delegation(0, &delegation);
    return namespaces_plan_tree(host, abi_query(&problem), *delegation.parent).holder !=
               TREE_UNHELD ||
           report_failure(host->report, STATUS_NO_BACK_END, NOWHERE,
                          "a scratch needs to end every process of its run, which this machine "
                          "cannot; see \"bulle doctor\"");
}

static bool compile_for_clone(const struct scratch *scratch, const struct policy *policy,
                              struct compilation *compilation)
{
    struct host *host = scratch->host;
    struct policy moved = policy_relocate(
        host->arena, policy,
        &(struct relocation){scratch->clone, scratch->origin, scratch->holes,
                             .holes_may_be_missing = true, .ends_every_process = true});
    host_forget_files(host);
    return compile_policy(host, &moved, NULL, compilation) &&
           (!resolution_reaches(&compilation->resolution, scratch_file(scratch, ".record"),
                                BLOB_WRITE) ||
            report_error(host->report, NOWHERE,
                         "the policy can write %s, where the scratch's own settings are; narrow it",
                         scratch->directory));
}

/* `finished` is false after a timeout, a failure of ours, or a signal, even one that was caught. */
static int run_command(struct host *host, struct spawn spawn, bool *finished)
{
    spawn.relays_signals = true;
    int child = spawn_start(host, &spawn);
    int status = child < 0 ? STATUS_SETUP : run_wait(child);
    *finished = !signals_stop_relaying() && status != STATUS_TIMEOUT && status != STATUS_SETUP &&
                status <= 128;
    return status;
}

/* The clone's copy of an absolute path that is inside the origin, or else `otherwise`. */
static const char *path_in_clone(const struct scratch *scratch, const char *path,
                                 const char *otherwise)
{
    const char *below = places_below(scratch->origin, path);
    return below ? path_join(scratch->host->arena, scratch->clone, below) : otherwise;
}

static void warn_of_missing_workspace(const struct scratch *scratch, const struct policy *policy)
{
    const char *workspace =
        host_follow(scratch->host, policy->workspace ? policy->workspace : "").real;
    if (access(path_in_clone(scratch, workspace, workspace), F_OK) < 0)
        report_warning(scratch->host->report, NOWHERE,
                       "%s is empty or ignored by git, so the clone of %s does not have it",
                       workspace, scratch->origin);
}

/* `given` is "NAME=PATH". No link is followed, since the launch refuses a path that has one. */
static const char *parameter_in_clone(const struct scratch *scratch, const char *given)
{
    struct host *host = scratch->host;
    const char *sign = strchr(given, '=');
    if (!sign || !sign[1])
        return given;
    const char *path = path_join(host->arena, host_absolute(host, ""), sign + 1);
    return text_format(host->arena, "%s=%s", text_until(host->arena, given, "="),
                       path_in_clone(scratch, path, sign + 1));
}

/* The policy's paths in the origin stand for the clone's, and so do those of the launch. */
static struct spawn spawn_in_clone(const struct scratch *scratch, const struct command_line *line,
                                   const struct blob *blob)
{
    struct spawn spawn = spawn_for(scratch->host->arena, line, blob);
    if (spawn.directory)
        spawn.directory = path_in_clone(scratch, host_follow(scratch->host, spawn.directory).real,
                                        spawn.directory);
    LIST_EACH (given, &spawn.given_paths)
        *given = parameter_in_clone(scratch, *given);
    return spawn;
}

/* `before` is the fingerprint at which the scratch may be removed, or 0. */
static void conclude(const struct command_line *line, struct scratch *scratch, uint64_t before)
{
    struct host *host = scratch->host;
    bool keep = command_line_has(line, OPTION_SCRATCH_KEEP);
    if (!keep && before && before == scratch_fingerprint(scratch)) {
        if (scratch_remove(scratch))
            report_note(host->report, "the scratch was unchanged, and is removed");
        return;
    }
    int terminal = scratch_disarm(scratch) && !keep && isatty(STDIN_FILENO) ? terminal_open() : -1;
    scratch_warn_of_repositories(scratch);
    if (terminal >= 0 && !scratch_review(scratch, terminal))
        return;
    report_note(host->report, "scratch %s is kept in %s", scratch->id, scratch->clone);
    report_hint(host->report, "bulle scratch diff|pull|shell|wipe %s", scratch->id);
}

/* The repository may choose the profiles, so it is looked for first. A mistake on the command line
 * is the likelier cause of a failure, though, and is reported before git's. */
static bool merge_for_origin(struct host *host, const struct command_line *line,
                             struct scratch *scratch, struct policy *policy)
{
    struct policy_request *request = command_line_request(host, line, (struct blob_use){0});
    struct report silent = report_start(host->arena, "");
    struct host quiet = host_start(&silent, host->environment);
    if (!request)
        return false;
    const char *directory = host_absolute(host, request->workspace ? request->workspace : "");
    bool has_started = scratch_start(&quiet, directory, scratch);
    if (has_started)
        LIST_PUSH(host->arena, &request->projects, scratch->origin);
    scratch->host = host;
    return compile_merge(host, request, policy) &&
           (policy->command.count || command_line_misused(host->report, line)) &&
           (has_started || scratch_start(host, directory, scratch));
}

static bool create(struct host *host, const struct command_line *line, struct scratch *scratch,
                   struct policy *policy)
{
    const char *store;
    if (!merge_for_origin(host, line, scratch, policy) ||
        !(policy->limits[BLOB_TIMEOUT] || can_end_every_process(host)) ||
        !(store = scratch_store(host, &policy->request->config)) ||
        !scratch_survey_holes(scratch, policy) ||
        !copy_choose_carried(scratch, line, &policy->request->config,
                             host_follow(host, policy->workspace ? policy->workspace : "").real))
        return false;
    recovery_run_all(host, store, scratch->origin);
    return scratch_create(scratch, store);
}

int command_run_in_scratch(struct host *host, struct command_line *line)
{
    struct policy policy;
    struct compilation compilation;
    struct scratch scratch;
    if (!create(host, line, &scratch, &policy))
        return 0;
    warn_of_missing_workspace(&scratch, &policy);
    if (!scratch_protect_origin(&scratch) || !compile_for_clone(&scratch, &policy, &compilation) ||
        !spawn_prepare_first_run(host, &compilation) || !scratch_mark_running(&scratch)) {
        scratch_remove(&scratch);
        return 0;
    }
    uint64_t before = scratch_fingerprint(&scratch);
    bool finished;
    int status = run_command(host, spawn_in_clone(&scratch, line, &compilation.blob), &finished);
    conclude(line, &scratch, finished ? before : 0);
    host->report->status = 0;
    return status;
}

/* Before there was an undo, that word could name the user's own profile, and it still does. With an
 * id after it, it is the action. */
static bool undo_is_profile(struct host *host, const struct command_line *line)
{
    struct report silent = report_start(host->arena, "");
    struct host quiet = host_start(&silent, host->environment);
    struct config config;
    const text_list *words = &line->positionals;
    return words->count && text_equal(words->items[0], "undo") &&
           (line->words.count ||
            ((words->count == 1 || host_follow(host, words->items[1]).kind == HOST_DIRECTORY) &&
             config_load(&quiet, command_line_value(line, OPTION_CONFIG), &config) &&
             catalog_has(&quiet, &config, "undo")));
}

static const char *choose_id(struct host *host, const struct command_line *line, const char *store,
                             const char *action)
{
    if (line->positionals.count)
        return line->positionals.items[0];
    return text_equal(action, "undo") ? scratch_last_pulled(host, store) : NULL;
}

int command_scratch(struct host *host, struct command_line *line)
{
    struct config config;
    struct scratch scratch;
    const char *action =
                   undo_is_profile(host, line) ? NULL : command_line_take_word(host->arena, line),
               *store;
    if (!action)
        return command_run_in_scratch(host, line);
    if (line->words.count || line->positionals.count > (text_equal(action, "list") ? 0U : 1U))
        return command_line_misused(host->report, line);
    if (!config_load(host, command_line_value(line, OPTION_CONFIG), &config) ||
        !(store = scratch_store(host, &config)))
        return 0;
    if (text_equal(action, "list"))
        scratch_list(host, store);
    else if (scratch_open(host, store, choose_id(host, line, store, action), &scratch))
        scratch_act(&scratch, action);
    return 0;
}
