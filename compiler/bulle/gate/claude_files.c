/* Claude Code's own files: those that it expects the model to use, and those that decide what runs
 * outside the sandbox or hold its login. */
#include "compiler/bulle/gate/claude.h"
#include "compiler/host/namespaces.h"
#include "grammar/entry/entry.h"
#include "stub/system/status.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *real_path(struct host *host, const char *directory, const char *name)
{
    return host_walk(host, "/", path_join(host->arena, directory, name)).real;
}

static const char *own_directory(struct host *host)
{
    const char *directory = policy_agent_directory(host, "claude");
    return real_path(host, directory ? directory : "/nonexistent", "");
}

static const char *temp_directory(struct host *host)
{
    const char *moved = host_variable(host, "CLAUDE_CODE_TMPDIR"),
               *usual = BLOB_NATIVE_TARGET == BLOB_MACOS ? NULL : host_variable(host, "TMPDIR");
    return path_join(host->arena,
                     real_path(host,
                               moved   ? moved
                               : usual ? usual
                                       : "/tmp",
                               ""),
                     text_format(host->arena, "claude-%u", (unsigned)getuid()));
}

static text_list private_files(struct host *host)
{
    text_list files = {0};
    for (const char *const *name = TEXTS("settings.json", "settings.local.json",
                                         ".credentials.json", ".claude.json", "backups");
         *name; name++)
        LIST_PUSH(host->arena, &files, real_path(host, own_directory(host), *name));
    if (host_variable(host, "HOME"))
        for (const char *const *name = TEXTS(".claude.json", ".claude.json.backup"); *name; name++)
            LIST_PUSH(host->arena, &files, real_path(host, host_variable(host, "HOME"), *name));
    return files;
}

/* Whether the path is in or below one that a pattern names. */
static bool is_below(const char *directory, const char *const *patterns, const char *path)
{
    for (; *patterns && path_within(directory, path) && path[strlen(directory)]; patterns++)
        if (fnmatch(*patterns, path + strlen(directory) + 1, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

static bool is_working_file(struct host *host, const char *real, unsigned right)
{
    const char *own = own_directory(host), *temp = temp_directory(host);
    return is_below(own, TEXTS("plans", "projects/*/memory"), real) ||
           is_below(temp, TEXTS("*/*/scratchpad"), real) ||
           (right == BLOB_READ &&
            (is_below(own,
                      TEXTS("projects/*/tool-results", "projects/*/*/tool-results",
                            "projects/*/*/subagents", "skills", "plugins/cache"),
                      real) ||
             path_within(temp, real)));
}

/* What follows the last "/.claude/", unless that is a worktree's own file; else NULL. */
static const char *in_project_directory(const char *path)
{
    const char *rest = NULL;
    for (const char *at = path; (at = strstr(at, "/.claude/")); at++)
        rest = at + strlen("/.claude/");
    return rest && !text_starts_with(rest, "worktrees/") ? rest : NULL;
}

enum claude_file claude_file_kind(struct host *host, const char *path, unsigned right)
{
    const char *real = real_path(host, path, "");
    text_list private = private_files(host);
    LIST_EACH (file, &private)
        if (path_within(*file, real))
            return CLAUDE_FILE_SETTINGS;
    if (is_working_file(host, real, right))
        return CLAUDE_FILE_WORKING;
    if (right == BLOB_READ)
        return CLAUDE_FILE_OTHER;
    const char *project = host_absolute(host, "");
    for (const char *const *name = TEXTS(".claude/settings.json", ".claude/settings.local.json");
         *name; name++)
        if (text_equal(real, real_path(host, project, *name)) || text_ends_with(real, *name))
            return CLAUDE_FILE_SETTINGS;
    return in_project_directory(real) || in_project_directory(path) ||
                   path_within(own_directory(host), real)
               ? CLAUDE_FILE_INSTRUCTIONS
               : CLAUDE_FILE_OTHER;
}

const char *claude_files_private_in(struct host *host, const char *directory)
{
    text_list private = private_files(host);
    LIST_EACH (file, &private)
        if (path_within(real_path(host, directory, ""), *file) &&
            host_exists(host_examine(host, *file)->kind))
            return *file;
    return NULL;
}

static bool is_exposed(const struct evaluator *evaluator, const char *file)
{
    struct access access = evaluate_path(evaluator, file, BLOB_READ);
    return access.allowed && host_exists(access.kind);
}

text_list claude_files_exposed(const struct evaluator *evaluator)
{
    text_list private = private_files(evaluator->host), exposed = {0};
    LIST_EACH (file, &private)
        if (is_exposed(evaluator, *file))
            LIST_PUSH(evaluator->host->arena, &exposed, *file);
    return exposed;
}

void claude_files_add(struct arena *arena, struct layer *layer, enum setting_key key,
                      const char *marker, const char *path)
{
    const char *name = key == SETTING_HIDE      ? "hide"
                       : key == SETTING_PROTECT ? "protect"
                                                : setting_rights_name(setting_rights(key));
    const char *entry = text_format(arena, "%s%s%s", marker, entry_for_literal(arena, path),
                                    strchr(marker, '+') ? "/" : "");
    LIST_PUSH(arena, &layer->settings,
              (struct setting){key, PLATFORM_ANY, name, entry, NOWHERE, layer});
}

const char *claude_files_temp_of(struct host *host, const char *transcript)
{
    if (!text_ends_with(transcript, ".jsonl") || *transcript != '/')
        return NULL;
    const char *name = path_name(transcript);
    return text_format(host->arena, "%s/%s/%.*s", temp_directory(host),
                       path_name(path_parent(host->arena, transcript)),
                       (int)(strlen(name) - strlen(".jsonl")), name);
}

/* A command only reads plans and memory: Claude Code would follow a link that it put there. */
void claude_files_grant(struct host *host, struct layer *layer, const char *transcript,
                        bool may_write)
{
    struct arena *arena = host->arena;
    const char *own = own_directory(host), *program = host_variable(host, "CLAUDE_CODE_EXECPATH");
    for (const char *const *name = TEXTS("rm-guard", "skills", "plugins/cache"); *name; name++)
        claude_files_add(arena, layer, SETTING_ROX, "?", path_join(arena, own, *name));
    claude_files_add(arena, layer, SETTING_RO, "?", path_join(arena, own, "shell-snapshots"));
    /* It doubles as rg. */
    if (program && *program == '/')
        claude_files_add(arena, layer, SETTING_ROX, "?", program);
    const char *temp = claude_files_temp_of(host, transcript);
    if (!temp)
        return;
    const char *project = path_parent(arena, transcript),
               *session = path_join(arena, project, path_name(temp));
    claude_files_add(arena, layer, SETTING_RO, "?+", path_join(arena, own, "plans"));
    claude_files_add(arena, layer, SETTING_RO, "?+", path_join(arena, project, "memory"));
    claude_files_add(arena, layer, SETTING_RO, "?+", path_join(arena, session, "tool-results"));
    claude_files_add(arena, layer, SETTING_RO, "?", temp);
    if (may_write && host_exists(host_walk(host, "/", temp).kind))
        claude_files_add(arena, layer, SETTING_RWX, "?+", path_join(arena, temp, "scratchpad"));
}

/* Those of the workspace and, if that is a worktree, of its project. */
static text_list project_directories(const struct evaluator *evaluator, const char *project)
{
    struct host *host = evaluator->host;
    const char *workspace = evaluator->roots.real[BLOB_ROOT_WORKSPACE];
    text_list directories = {0};
    LIST_PUSH(host->arena, &directories, path_join(host->arena, workspace, ".claude"));
    if (!text_equal(real_path(host, project, ""), workspace))
        LIST_PUSH(host->arena, &directories, path_join(host->arena, project, ".claude"));
    text_list enclosing = claude_enclosing_projects(host, project);
    LIST_EACH (around, &enclosing)
        LIST_PUSH(host->arena, &directories, path_join(host->arena, *around, ".claude"));
    return directories;
}

bool claude_files_make_directories(const struct evaluator *evaluator, const char *project)
{
    bool has_made = false;
    text_list directories = project_directories(evaluator, project);
    LIST_EACH (directory, &directories) {
        struct access access = evaluate_path(evaluator, *directory, BLOB_WRITE);
        has_made |= access.allowed && !host_exists(access.kind) && mkdir(*directory, 0777) == 0;
    }
    if (has_made)
        host_forget_files(evaluator->host);
    return has_made;
}

/* A settings file may be a link out of its directory, even if the policy protects that. */
static void add_writable_settings(const struct evaluator *evaluator, const char *directory,
                                  text_list *paths)
{
    struct host *host = evaluator->host;
    if (evaluate_path(evaluator, directory, BLOB_WRITE).allowed)
        LIST_PUSH(host->arena, paths, directory);
    for (const char *const *name = TEXTS("settings.json", "settings.local.json"); *name; name++) {
        const char *file = path_join(host->arena, real_path(host, directory, ""), *name);
        if (host_examine(host, file)->kind == HOST_LINK &&
            evaluate_path(evaluator, file, BLOB_WRITE).allowed)
            LIST_PUSH(host->arena, paths, file);
    }
}

text_list claude_files_to_protect(const struct evaluator *evaluator, const char *project)
{
    struct host *host = evaluator->host;
    text_list paths = {0}, directories = project_directories(evaluator, project);
    LIST_EACH (directory, &directories)
        add_writable_settings(evaluator, *directory, &paths);
    const char *problem =
        paths.count && BLOB_NATIVE_TARGET != BLOB_MACOS ? namespaces_problem(host) : NULL;
    if (problem) {
        report_warning(host->report, NOWHERE,
                       "commands can change Claude Code's settings in %s, since there are no user "
                       "namespaces: %s",
                       *paths.items, problem);
        paths.count = 0;
    }
    if (evaluate_path(evaluator, own_directory(host), BLOB_WRITE).allowed)
        LIST_PUSH(host->arena, &paths, own_directory(host));
    return paths;
}

/* Nothing inside a protected directory can be made writable again. */
static void warn_of_protected_worktree(const struct evaluator *evaluator, const char *project,
                                       const text_list *to_protect)
{
    struct host *host = evaluator->host;
    text_list directories = project_directories(evaluator, project);
    LIST_EACH (directory, &directories) {
        const char *real = real_path(host, *directory, "");
        if (path_within(real, evaluator->roots.real[BLOB_ROOT_WORKSPACE]) &&
            (text_list_has(to_protect, *directory) ||
             evaluator_hole_at(evaluator, real, BLOB_WRITE)))
            report_warning(host->report, NOWHERE,
                           "this worktree is read-only to commands, since it is in %s, which is "
                           "protected; give the hook a policy that cannot write there",
                           real);
    }
}

bool claude_files_guard(const struct evaluator *evaluator, const char *project, struct layer *layer)
{
    struct host *host = evaluator->host;
    text_list to_hide = claude_files_exposed(evaluator);
    const char *problem =
        to_hide.count && BLOB_NATIVE_TARGET != BLOB_MACOS ? namespaces_problem(host) : NULL;
    if (problem) {
        report_failure(host->report, STATUS_NO_BACK_END, NOWHERE,
                       "the policy can read Claude Code's %s, and hiding that needs user "
                       "namespaces: %s",
                       *to_hide.items, problem);
        return report_hint(host->report, "or give the hook a policy that cannot read it, such as "
                                         "the profiles tool,git");
    }
    text_list to_protect = claude_files_to_protect(evaluator, project);
    warn_of_protected_worktree(evaluator, project, &to_protect);
    LIST_EACH (file, &to_hide)
        claude_files_add(host->arena, layer, SETTING_HIDE, "?", *file);
    LIST_EACH (path, &to_protect)
        claude_files_add(host->arena, layer, SETTING_PROTECT, "?", *path);
    return true;
}
