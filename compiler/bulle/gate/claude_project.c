/* Opens the gate in Claude Code's project, or in the worktree of it that a command starts in. A
 * command can "cd" into a worktree, so the project's holes and rules hold there too. */
#include "compiler/bulle/gate/claude.h"
#include "stub/system/status.h"

#include <unistd.h>

/* Claude Code makes its worktrees in .claude, which is read-only from the project. */
static const char *find_worktree(struct host *host, const char *directory)
{
    const char *all = path_join(host->arena, host_absolute(host, ""), ".claude/worktrees/"),
               *real = host_walk(host, "/", directory).real;
    return text_starts_with(real, all)
               ? text_concat(host->arena, all, text_until(host->arena, real + strlen(all), "/"))
               : NULL;
}

text_list claude_enclosing_projects(struct host *host, const char *directory)
{
    text_list projects = {0};
    const char *real = host_walk(host, "/", directory).real, *home = host_variable(host, "HOME");
    for (const char *at = real; (at = strstr(at + 1, "/.claude/worktrees/"));) {
        const char *project = text_copy(host->arena, real, (size_t)(at - real));
        /* The .claude in home is Claude Code's own, and no project's. */
        if (!home || !text_equal(project, host_walk(host, "/", home).real))
            LIST_PUSH(host->arena, &projects, project);
    }
    return projects;
}

static bool is_open_from_worktree(const struct evaluator *in_worktree,
                                  const struct bound_hole *hole)
{
    bool hides = hole->item->record.kind == BLOB_HIDE;
    /* One that is missing still stops Claude Code's own tools from making it. */
    unsigned right = hole->exists && hides ? BLOB_READ : BLOB_WRITE;
    if (!hole->exists && evaluator_hole_at(in_worktree, hole->real, hides ? BLOB_READ : BLOB_WRITE))
        return false;
    return !path_within(hole->real, in_worktree->roots.real[BLOB_ROOT_WORKSPACE]) &&
           evaluate_path(in_worktree, hole->real, right).allowed;
}

static bool keep_projects_holes(struct host *host, const char *project, struct gate *gate)
{
    struct evaluator in_project, in_worktree;
    struct layer *layer = layer_new(host->arena, LAYER_BUILT_IN, "the worktree's project", "");
    if (!evaluator_bind(host, &gate->decoded, project, &in_project) ||
        !gate_bind(host, gate, &in_worktree))
        return false;
    LIST_EACH (hole, &in_project.holes) {
        if (!is_open_from_worktree(&in_worktree, hole))
            continue;
        if (gate->blob_file)
            return report_failure(
                host->report, STATUS_POLICY, NOWHERE,
                "from a worktree, %s would leave %s unguarded; compile the blob with fewer grants",
                gate->blob_file, hole->real);
        claude_files_add(host->arena, layer,
                         hole->item->record.kind == BLOB_HIDE ? SETTING_HIDE : SETTING_PROTECT, "?",
                         hole->real);
    }
    return !layer->settings.count || gate_add_layer(host, gate, layer);
}

static bool keep_projects_rules(struct host *host, const struct command_line *line,
                                const char *project, struct gate *gate)
{
    return command_line_has(line, OPTION_IGNORE_RULES) ||
           rulebook_add_directory(host, &gate->rules,
                                  path_join(host->arena, project, GATE_PROJECT_RULES), true);
}

/* A bind could show Claude Code's login under another name, where we would not look for it. */
bool claude_refuse_bubble(struct host *host, const struct gate *gate)
{
    return !gate->decoded.sections[BLOB_VIEW].count ||
           report_error(host->report, NOWHERE,
                        "%s is a bubble, where commands and Claude Code would mean different files "
                        "by one path; for the hook, use the profile \"private\"",
                        gate->blob_file);
}

/* The project's directory is preferred to the current one, which the agent may have moved. */
bool claude_open_gate(struct host *host, struct command_line *line, const char *project,
                      const char *directory, struct gate *gate)
{
    static const char *shell[] = {"bash"};
    if (chdir(project) < 0 || !host_sibling(host, "bulle"))
        return report_error(host->report, NOWHERE, "cannot enter %s", project);
    host->directory = NULL;
    line->words = (text_list){shell, COUNT_OF(shell), 0};
    const char *worktree = find_worktree(host, directory);
    text_list projects = claude_enclosing_projects(host, host_absolute(host, ""));
    if (worktree)
        LIST_PUSH(host->arena, &projects, host_absolute(host, ""));
    *gate = (struct gate){.workspace = worktree, .projects = projects};
    if (!gate_open(host, line, true, gate) || !claude_refuse_bubble(host, gate) ||
        !claude_line_refuse_secrets(host, gate->compilation.policy.request))
        return false;
    LIST_EACH (around, &projects)
        if (!keep_projects_holes(host, *around, gate) ||
            !keep_projects_rules(host, line, *around, gate))
            return false;
    return true;
}
