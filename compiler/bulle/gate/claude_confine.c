/* Runs one of Claude Code's commands. They share a session, which is named after Claude Code's
 * process, its conversation and what the policy comes to, so a change applies from the next
 * command.
 */
#include "compiler/bulle/gate/claude.h"
#include "compiler/host/run.h"
#include "compiler/host/site.h"
#include "grammar/quantity/quantity.h"
#include "stub/system/status.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#if defined(__linux__)
#include "compiler/bulle/session/session.h"
#endif

struct confinement {
    struct host *host;
    struct command_line line;
    struct claude_command command;
    struct gate gate;
    struct evaluator policy; /* the user's, without Claude Code's files */
    bool has_claudes_files;  /* they take time to add, and a session that is running has them */
    bool gains_working_files;
    text_list first_warnings; /* the lines that compiling the user's policy gave */
};

static bool bind_policy(struct confinement *confinement)
{
    struct evaluator *evaluator = &confinement->policy;
    return gate_bind(confinement->host, &confinement->gate, evaluator) &&
           (confinement->gate.compilation.policy.mode >= MODE_FULL_ACCESS ||
            !claude_files_make_directories(evaluator, confinement->command.project) ||
            gate_bind(confinement->host, &confinement->gate, evaluator));
}

/* No hole can be added to a blob. */
static bool check_blob(struct confinement *confinement)
{
    struct report *report = confinement->host->report;
    const struct evaluator *policy = &confinement->policy;
    const char *blob = confinement->gate.blob_file;
    text_list readable = claude_files_exposed(policy),
              writable = claude_files_to_protect(policy, confinement->command.project);
    if (readable.count)
        return report_failure(report, STATUS_POLICY, NOWHERE,
                              "%s can read %s; compile it with --hide for that file", blob,
                              *readable.items);
    return !writable.count ||
           report_failure(report, STATUS_POLICY, NOWHERE,
                          "%s can write Claude Code's settings in %s, and so turn the hook off; "
                          "compile it with the profile \"guard\", or --protect for that path",
                          blob, *writable.items);
}

/* That compiles the policy again, and its warnings must not be repeated. */
static bool add_layer(struct confinement *confinement, const struct layer *layer)
{
    struct host *host = confinement->host;
    struct buffer *text = &host->report->text;
    size_t start = text->size;
    if (!gate_add_layer(host, &confinement->gate, layer))
        return false;
    text_list lines =
        text_split(host->arena, text_duplicate(host->arena, buffer_text(text) + start), '\n');
    text->size = start;
    LIST_EACH (line, &lines)
        if (**line && !text_list_has(&confinement->first_warnings, *line))
            buffer_format(text, "%s\n", *line);
    return true;
}

static bool add_claudes_files(struct confinement *confinement)
{
    struct host *host = confinement->host;
    struct gate *gate = &confinement->gate;
    enum sandbox_mode mode = gate->compilation.policy.mode;
    if (confinement->has_claudes_files || mode >= MODE_FULL_ACCESS)
        return true;
    confinement->has_claudes_files = true;
    if (gate->blob_file)
        return check_blob(confinement);
    struct layer *layer = layer_new(host->arena, LAYER_BUILT_IN, "Claude Code's files", "");
    if (confinement->gains_working_files)
        claude_files_grant(host, layer, confinement->command.transcript, mode != MODE_READ_ONLY);
    return claude_files_guard(&confinement->policy, confinement->command.project, layer) &&
           add_layer(confinement, layer);
}

#if defined(__linux__)

/* A timeout is for each command, and ends all that it started. */
static int find_owner(struct confinement *confinement)
{
    uint64_t owner = 0;
    const char *text = host_variable(confinement->host, "CLAUDE_PID");
    const struct blob *blob = &confinement->gate.decoded.blob;
    bool has_timeout =
        blob->counts[BLOB_LIMITS] && blob_first(blob, BLOB_LIMITS).kind == BLOB_TIMEOUT;
    return text && !has_timeout && quantity_parse(text, QUANTITY_COUNT, INT32_MAX, &owner)
               ? (int)owner
               : 0;
}

/* Differs for another file of the same name. */
static const char *identify(struct host *host, const char *path)
{
    const struct host_file *file = host_examine(host, path);
    return text_format(host->arena, "%llu:%llu", (unsigned long long)file->identity[0],
                       (unsigned long long)file->identity[1]);
}

/* A session guards only the paths that exist when it starts. It can follow a file that is replaced,
 * but not into a new directory. */
static const char *paths_to_guard(const struct evaluator *policy)
{
    struct host *host = policy->host;
    text_list paths = claude_files_exposed(policy);
    LIST_EACH (hole, &policy->holes)
        if (hole->exists && !path_within("/proc", hole->real))
            LIST_PUSH(host->arena, &paths,
                      text_format(host->arena, "%s in %s", hole->real,
                                  identify(host, path_parent(host->arena, hole->real))));
    text_list_sort(&paths);
    return text_shell_line(host->arena, &paths);
}

/* The directory in which a launch makes a temporary directory for one run, or NULL if it makes
 * none. */
static const char *fresh_temp_parent(const struct evaluator *policy)
{
    const char *temp = policy->roots.real[BLOB_ROOT_TEMP];
    return temp && policy->decoded->blob.counts[BLOB_FRESH_TEMP]
               ? path_parent(policy->host->arena, temp)
               : NULL;
}

/* A session's grant stays with the file that it found, but "git config --global" replaces one, and
 * "go clean -modcache" removes one. */
static const char *granted_files(const struct evaluator *policy)
{
    struct host *host = policy->host;
    text_list files = {0};
    LIST_EACH (rule, &policy->rules)
        if (rule->state == RULE_IN_FORCE && !path_within("/proc", rule->path))
            LIST_PUSH(host->arena, &files, identify(host, rule->path));
    if (fresh_temp_parent(policy))
        LIST_PUSH(host->arena, &files, identify(host, fresh_temp_parent(policy)));
    return text_join(host->arena, &files, " ");
}

/* What a launch creates must be there before the session is named, or the second command would
 * never join the first. A launch whose command cannot be run creates it, and does nothing else. */
static bool create_granted_files(struct confinement *confinement)
{
    static const char *no_program[] = {"/dev/null"};
    struct host *host = confinement->host;
    const char *fresh = fresh_temp_parent(&confinement->policy);
    bool is_any_missing = fresh && host_examine(host, fresh)->kind == HOST_MISSING;
    LIST_EACH (rule, &confinement->policy.rules)
        is_any_missing |=
            rule->state == RULE_CREATED && !(fresh && roots_made_at_launch(item_place(rule->item)));
    if (!is_any_missing)
        return true;
    struct spawn spawn = gate_spawn(host->arena, &confinement->gate, &confinement->line);
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    spawn.command = (text_list){no_program, COUNT_OF(no_program), 0};
    for (size_t i = 0; i < COUNT_OF(spawn.streams); i++)
        spawn.streams[i] = nowhere;
    int child = spawn_start(host, &spawn);
    close(nowhere);
    if (child < 0)
        return false;
    run_wait(child);
    host_forget_files(host);
    return gate_bind(host, &confinement->gate, &confinement->policy);
}

static const char *session_name(const struct confinement *confinement, int owner)
{
    char hex[SHA256_HEX_SIZE];
    struct arena *arena = confinement->host->arena;
    const struct gate *gate = &confinement->gate;
    const char *all =
        text_format(arena, "%s\n%s\n%s\n%s\n%s\n%s", gate->digest, gate->workspace,
                    confinement->command.transcript, text_shell_line(arena, &gate->given_paths),
                    paths_to_guard(&confinement->policy), granted_files(&confinement->policy));
    sha256_hex(all, strlen(all), hex);
    return text_format(confinement->host->arena, "claude-%d-%.24s", owner, hex);
}

static bool has_other_session(struct host *host, const char *name, int owner)
{
    const char *start = text_format(host->arena, "claude-%d-", owner);
    text_list names = session_find_names(host);
    LIST_EACH (other, &names)
        if (text_starts_with(*other, start) && !text_equal(*other, name))
            return true;
    return false;
}

/* A session that has ended leaves nothing behind, so the first one of each Claude Code process
 * makes an empty file among the conversation's temporary files. Returns whether that was there. */
static bool leave_mark(const struct confinement *confinement, int owner)
{
    struct host *host = confinement->host;
    const char *temp = claude_files_temp_of(host, confinement->command.transcript);
    return temp &&
           mknod(text_format(host->arena, "%s/bulle-%d", temp, owner), S_IFREG | 0600, 0) < 0 &&
           errno == EEXIST;
}

static void note_earlier_session(const struct confinement *confinement, const char *name, int owner)
{
    struct host *host = confinement->host;
    bool had_one = leave_mark(confinement, owner);
    if (has_other_session(host, name, owner))
        report_note(host->report,
                    "this is a new sandbox, since the policy, the conversation or the files to "
                    "grant or guard have changed; servers that earlier commands started may be out "
                    "of reach");
    else if (had_one)
        report_note(host->report, "this is a new sandbox, since the last one has ended, and with "
                                  "it the servers that earlier commands started");
    report_flush(host->report);
}

/* Returns the status, or -1 if there can be no session. A launch of its own then says why, or
 * works. */
static int run_in_session(struct confinement *confinement, const struct spawn *spawn)
{
    struct host *host = confinement->host;
    struct session session;
    struct launcher_client client = {0};
    struct event failure;
    if (!session_check_directory(host, spawn->directory))
        return 0;
    int owner = find_owner(confinement);
    if (!owner)
        return -1;
    if (!create_granted_files(confinement))
        return 0;
    const char *name = session_name(confinement, owner);
    if (session_attach(host->environment, name, &session, &failure))
        return session_run(host, &session, spawn);
    if (!add_claudes_files(confinement))
        return 0;
    report_flush(host->report);
    struct spawn sandbox = gate_spawn(host->arena, &confinement->gate, &confinement->line);

    if (session_start_launcher(host, text_concat(host->arena, "session:", name), owner, &sandbox,
                               &client, &failure)) {
        session_show_notes(&client);
        launcher_disconnect(&client, false);
        note_earlier_session(confinement, name, owner);
    } else if (!client.name_is_taken) {
        return -1;
    }
    /* Another command may just have started it. */
    return session_attach(host->environment, name, &session, &failure)
               ? session_run(host, &session, spawn)
               : -1;
}

#else

static int run_in_session(struct confinement *confinement, const struct spawn *spawn)
{
    (void)confinement, (void)spawn;
    return -1;
}

#endif

static int run(struct confinement *confinement, struct spawn spawn)
{
    struct spawn job = spawn;
    job.given_paths = (text_list){0};
    int status = run_in_session(confinement, &job);
    if (status >= 0 || !add_claudes_files(confinement))
        return status < 0 ? 0 : status;
    report_flush(confinement->host->report);
    spawn.relays_signals = true;
    int child = spawn_start(confinement->host, &spawn);
    return child < 0 ? 0 : run_wait(child);
}

static void explain_denials(struct confinement *confinement, const char *directory, off_t start)
{
    struct host *host = confinement->host;
    struct evaluator evaluator;
    text_list lines = claude_denials_find(host->arena, start);
    /* Compiling again must not repeat its warnings. */
    struct report *report = host->report, silent = report_start(host->arena, "bulle");
    host->report = &silent;
    host_forget_files(host);
    bool is_bound = lines.count && add_claudes_files(confinement) &&
                    gate_bind(host, &confinement->gate, &evaluator);
    host->report = report;
    host->directory = directory;
    if (is_bound)
        claude_denials_explain(&evaluator, &lines);
}

/* Claude Code's stand-in for rm is one of the working files, and would fail without its grant. */
static const char *without_rm_guard(struct arena *arena, const char *script)
{
    return text_concat(arena, "[[ $PATH != /*/rm-guard/*:* ]] || PATH=${PATH#*/rm-guard/*:}; ",
                       script);
}

int claude_confine(struct host *host, struct command_line *line)
{
    struct confinement confinement = {host, .line = *line};
    const char *directory = host_absolute(host, "");
    struct claude_shell shell = claude_shell_find(host);
    struct stat errors = {0};
    int ends[2];
    host->report->omits_notes = true;
    if (!claude_line_read(host, line, &confinement.command) ||
        !claude_open_gate(host, &confinement.line, confinement.command.project, directory,
                          &confinement.gate) ||
        !bind_policy(&confinement))
        return 0;
    host->report->omits_notes = command_line_has(line, OPTION_QUIET);
    if (pipe(ends) < 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) < 0)
        return report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot start the command: %s",
                              strerror(errno));
    /* Their paths differ for each conversation, so a ceiling could not list them. */
    confinement.gains_working_files = !confinement.gate.blob_file && !site_has(host, SITE_CEILING);
    shell.snapshot = confinement.gains_working_files ? shell.snapshot : NULL;
    const char *script =
        claude_shell_script(host->arena, &shell, confinement.command.script, ends[1]);
    /* With a socket as its input, bash would take itself for a remote shell and read ~/.bashrc. */
    const char *words[] = {"bash", "--norc", "-c",
                           confinement.gains_working_files ? script
                                                           : without_rm_guard(host->arena, script)};
    struct spawn spawn = gate_spawn(host->arena, &confinement.gate, line);
    spawn.command = (text_list){words, COUNT_OF(words), 0};
    spawn.directory = directory;
    LIST_PUSH(host->arena, &spawn.kept, text_format(host->arena, "%d", ends[1]));
    confinement.first_warnings = text_split(
        host->arena, text_duplicate(host->arena, buffer_text(&host->report->text)), '\n');
    report_flush(host->report);
    fstat(STDERR_FILENO, &errors);
    int status = run(&confinement, spawn);
    claude_shell_keep_directory(&shell, ends[0]);
    explain_denials(&confinement, directory, errors.st_size);
    return status;
}
