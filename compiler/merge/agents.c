/* The agents' own sandboxes need to mount, which Landlock forbids, so inside ours each of their
 * commands would fail. They are turned off, and never in silence if the user had asked for one. */
#include "compiler/host/json.h"
#include "compiler/merge/stages.h"
#include "grammar/toml/toml.h"

#define UNCONFINED_MODE "danger-full-access"

const char *policy_agent_directory(struct host *host, const char *agent)
{
    const char *moved = host_variable(host, text_equal(agent, "codex") ? "CODEX_HOME"
                                                                       : "CLAUDE_CONFIG_DIR"),
               *home = host_variable(host, "HOME");
    if (moved && *moved == '/')
        return moved;
    return home ? path_join(host->arena, home, text_concat(host->arena, ".", agent)) : NULL;
}

static void insert_arguments(struct arena *arena, text_list *command, const char *const *words)
{
    text_list whole = {0};
    LIST_PUSH(arena, &whole, command->items[0]);
    for (; *words; words++)
        LIST_PUSH(arena, &whole, *words);
    for (size_t i = 1; i < command->count; i++)
        LIST_PUSH(arena, &whole, command->items[i]);
    *command = whole;
}

/* The values given to an option before any "--", in each of its spellings. `letter` may be NULL. */
static text_list option_values(struct arena *arena, const text_list *command, const char *letter,
                               const char *name)
{
    text_list values = {0};
    for (size_t i = 1; i < command->count && !text_equal(command->items[i], "--"); i++) {
        const char *word = command->items[i];
        if (text_equal(word, name) || (letter && text_equal(word, letter)))
            LIST_PUSH(arena, &values, i + 1 < command->count ? command->items[++i] : "");
        else if (text_starts_with(word, name) && word[strlen(name)] == '=')
            LIST_PUSH(arena, &values, word + strlen(name) + 1);
        else if (letter && text_starts_with(word, letter))
            LIST_PUSH(arena, &values, word + 2 + (word[2] == '='));
    }
    return values;
}

static const char *workspace_file(struct host *host, const struct policy *policy, const char *name)
{
    return path_join(
        host->arena,
        host_absolute(host, policy->workspace ? host_expand_home(host, policy->workspace) : ""),
        name);
}

/* A stored blob must not depend on this user's settings. */
static bool read_settings(struct host *host, const struct policy *policy, const char *path,
                          struct source *source)
{
    return !policy->request->use.is_stored && !policy->portable &&
           host_read(host, path, HOST_LARGEST_TEXT, source) == 0;
}

static bool is_mode_key(const char *key)
{
    return text_is_among(key, TEXTS("sandbox_mode", "default_permissions"));
}

/* Codex's own order of precedence. NULL if the arguments ask for none. */
static const char *codex_mode_from_arguments(struct arena *arena, const text_list *command)
{
    text_list modes = option_values(arena, command, "-s", "--sandbox"),
              overrides = option_values(arena, command, "-c", "--config");
    const char *mode = NULL;
    if (text_list_has(command, "--yolo") ||
        text_list_has(command, "--dangerously-bypass-approvals-and-sandbox"))
        return UNCONFINED_MODE;
    if (modes.count)
        return modes.items[modes.count - 1];
    if (text_list_has(command, "--approve-for-me") || text_list_has(command, "--full-auto"))
        return "workspace-write";
    LIST_EACH (override, &overrides) {
        const char *value = strchr(*override, '=');
        if (value && is_mode_key(text_trim(arena, text_until(arena, *override, "="))) &&
            !(mode && strstr(value, UNCONFINED_MODE)))
            mode = text_until(arena, value + strspn(value, "= \"':"), "\"'");
    }
    return mode;
}

static const char *codex_mode_in_file(struct host *host, const struct policy *policy,
                                      const char *path)
{
    struct report silent = report_start(host->arena, "");
    struct source source;
    if (!read_settings(host, policy, path, &source))
        return NULL;
    const struct toml_node *top = toml_parse(&silent, &source);
    const char *mode = NULL;
    /* Codex may accept a later TOML than we do. */
    if (!top)
        report_warning(host->report, NOWHERE,
                       "%s is not TOML 1.0, so if it asks for a sandbox mode, bulle's policy "
                       "replaces that unchecked",
                       path);
    if (top)
        TOML_EACH (node, top)
            if (node->kind == TOML_STRING && is_mode_key(node->key->text) &&
                !(mode && strstr(node->text, UNCONFINED_MODE)))
                mode = node->text + (*node->text == ':');
    return mode;
}

static bool refuse_codex_mode(struct report *report, const char *mode, const char *source)
{
    report_error(report, NOWHERE,
                 "%s for Codex's \"%s\" sandbox, which cannot start inside this one", source, mode);
    if (text_equal(mode, "read-only"))
        report_hint(report,
                    "for a workspace that cannot be written, give bulle --no-workspace --rox .");
    return report_hint(report, "to leave the confining to bulle, give codex -s " UNCONFINED_MODE);
}

/* Most users' settings name workspace-write, which is close to what the profile allows. */
static bool check_codex_settings(struct host *host, const struct policy *policy)
{
    const char *directory = policy_agent_directory(host, "codex");
    text_list names = option_values(host->arena, &policy->command, "-p", "--profile"), files = {0};
    for (size_t i = names.count; directory && i--;)
        LIST_PUSH(host->arena, &files,
                  text_format(host->arena, "%s/%s.config.toml", directory, names.items[i]));
    LIST_PUSH(host->arena, &files, workspace_file(host, policy, ".codex/config.toml"));
    if (directory)
        LIST_PUSH(host->arena, &files, path_join(host->arena, directory, "config.toml"));
    /* Each is checked, since whether Codex trusts the workspace's file is not known here. */
    LIST_EACH (file, &files) {
        const char *mode = codex_mode_in_file(host, policy, *file);
        if (!mode || text_equal(mode, UNCONFINED_MODE))
            continue;
        if (!text_is_among(mode, TEXTS("workspace-write", "workspace")))
            return refuse_codex_mode(host->report, mode, text_concat(host->arena, *file, " asks"));
        report_warning(host->report, NOWHERE,
                       "%s asks for Codex's \"%s\" sandbox, which cannot start inside this one; "
                       "its commands get "
                       "bulle's policy instead, with the network, .git and Codex's own directory",
                       *file, mode);
        break;
    }
    return true;
}

static bool prepare_codex(struct host *host, struct policy *policy)
{
    const char *mode = codex_mode_from_arguments(host->arena, &policy->command);
    if (mode && !text_equal(mode, UNCONFINED_MODE))
        return refuse_codex_mode(host->report, mode, "the arguments ask");
    if (!mode && !check_codex_settings(host, policy))
        return false;
    /* This form yields to any argument that is added at launch, where -s would not. */
    if (!mode)
        insert_arguments(host->arena, &policy->command,
                         TEXTS("-c", "sandbox_mode=" UNCONFINED_MODE));
    if (!text_list_has(&policy->command, "--no-daemon"))
        insert_arguments(host->arena, &policy->command, TEXTS("--no-daemon"));
    report_note(host->report, "Codex runs with its daemon and its own sandbox off; bulle confines "
                              "it and all its commands");
    return true;
}

static bool enables_claude_sandbox(struct host *host, const struct policy *policy, const char *path)
{
    struct source source;
    json_t *settings = read_settings(host, policy, path, &source)
                           ? json_loadb(source.text, source.size, 0, NULL)
                           : NULL;
    bool enables = json_is_true(json_object_get(json_object_get(settings, "sandbox"), "enabled"));
    json_decref(settings);
    return enables;
}

/* The file that turns it on, or NULL. */
static const char *find_claude_sandbox(struct host *host, const struct policy *policy)
{
    const char *directory = policy_agent_directory(host, "claude");
    for (const char *const *file =
             TEXTS(workspace_file(host, policy, ".claude/settings.local.json"),
                   workspace_file(host, policy, ".claude/settings.json"),
                   directory ? path_join(host->arena, directory, "settings.json") : NULL);
         *file; file++)
        if (enables_claude_sandbox(host, policy, *file))
            return *file;
    return NULL;
}

static void prepare_claude(struct host *host, struct policy *policy)
{
    static const char managed[] = "/etc/claude-code/managed-settings.json";
    /* After an option, Claude Code takes these for a prompt. They run no tool. */
    if (policy->command.count > 1 &&
        text_is_among(policy->command.items[1], TEXTS("attach", "daemon", "kill", "logs",
                                                      "remote-control", "respawn", "rm", "stop")))
        return;
    bool is_managed = enables_claude_sandbox(host, policy, managed);
    const char *file = is_managed ? managed : find_claude_sandbox(host, policy);
    if (!file)
        return;
    /* Managed settings outrank the option, and a second --settings replaces the first. */
    if (is_managed || option_values(host->arena, &policy->command, NULL, "--settings").count) {
        report_warning(host->report, NOWHERE,
                       "%s turns Claude Code's own sandbox on, which cannot start inside this one; "
                       "its commands "
                       "fail unless %s set sandbox.enabled to false",
                       file, is_managed ? "the managed settings" : "your --settings");
        return;
    }
    insert_arguments(host->arena, &policy->command,
                     TEXTS("--settings", "{\"sandbox\":{\"enabled\":false}}"));
    report_warning(host->report, NOWHERE,
                   "%s turns Claude Code's own sandbox on, which cannot start inside this one; it "
                   "is off for this "
                   "run, so its limits on paths and hosts give way to bulle's policy",
                   file);
}

/* It makes its worktrees in .claude, which cannot be left open: its settings are there too. */
static void advise_on_claude_worktree(struct host *host, const struct policy *policy)
{
    if (policy_uses_profile(policy, "guard") &&
        option_values(host->arena, &policy->command, "-w", "--worktree").count &&
        host_exists(host_walk(host, "/", workspace_file(host, policy, ".claude")).kind))
        report_note(host->report,
                    "guard protects .claude, where Claude Code would put its worktree; run \"git "
                    "worktree add ../NAME\" outside the sandbox, and start bulle there");
}

bool merge_agent_command(struct host *host, struct policy *policy)
{
    if (policy_runs_agent(policy, "claude"))
        advise_on_claude_worktree(host, policy);

    if (policy_runs_agent(policy, "claude"))
        prepare_claude(host, policy);
    return !policy_runs_agent(policy, "codex") || prepare_codex(host, policy);
}
