/* --install and --uninstall: edits the user's settings.json, and keeps all else that it holds. */
#include "compiler/bulle/gate/claude.h"
#include "compiler/cli/policy_request.h"
#include "compiler/host/site.h"
#include "compiler/host/write.h"
#include "stub/system/status.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Claude Code runs the tool after any failure but status 2, and after any output but an answer. */
#define HOOK_COMMAND                                                                               \
    "answer=$(%s) && case $answer in '{'*'}') printf '%%s\\n' \"$answer\" ;; *) false ;; esac || " \
    "exit 2"

static const char *settings_path(struct host *host)
{
    const char *directory = policy_agent_directory(host, "claude");
    return directory ? path_join(host->arena, directory, "settings.json") : NULL;
}

static json_t *read_settings(struct host *host, const char *path)
{
    struct source source;
    json_error_t problem;
    int error = host_read(host, path, HOST_LARGEST_TEXT, &source);
    if (error == ENOENT || (!error && strspn(source.text, " \t\r\n") == source.size))
        return json_object();
    if (error) {
        host_report_unreadable(host, STATUS_USAGE, path, error, HOST_LARGEST_TEXT);
        return NULL;
    }
    size_t start = text_byte_order_mark_size(source.text);
    json_t *settings = json_loadb(source.text + start, source.size - start,
                                  JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &problem);
    /* The text that jansson quotes could be a key. */
    if (!settings && strstr(problem.text, " near "))
        *strstr(problem.text, " near ") = '\0';
    if (!settings)
        report_error(host->report, NOWHERE, "%s:%d:%d: not valid JSON: %s; it was left as it is",
                     path, problem.line, problem.column, problem.text);
    return settings;
}

static bool has_text(const json_t *array, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)) &&
            text_equal(json_string_value(json_array_get(array, i)), text))
            return true;
    return false;
}

static json_t *allow_rules_of(const json_t *settings)
{
    return json_object_get(json_object_get(settings, "permissions"), "allow");
}

bool claude_is_installed(struct host *host, const struct command_line *line)
{
    struct report silent = report_start(host->arena, "bulle");
    struct host quiet = host_start(&silent, host->environment);
    json_t *settings = settings_path(host) ? read_settings(&quiet, settings_path(host)) : NULL;
    bool is_installed =
        has_text(allow_rules_of(settings), *claude_line_allow_rules(host, line).items);
    json_decref(settings);
    return is_installed;
}

static bool has_right_shape(struct host *host, const char *path, const json_t *settings)
{
    static const char *const lists[][2] = {{"hooks", "PreToolUse"}, {"permissions", "allow"}};
    if (!json_is_object(settings))
        return report_error(host->report, NOWHERE, "%s is no JSON object; it was left as it is",
                            path);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const json_t *outer = json_object_get(settings, lists[i][0]),
                     *inner = json_object_get(outer, lists[i][1]);
        if ((outer && !json_is_object(outer)) || (inner && !json_is_array(inner)))
            return report_error(host->report, NOWHERE,
                                "%s: \"%s\" must be an object, and its \"%s\" a list; the file was "
                                "left as it is",
                                path, lists[i][0], lists[i][1]);
    }
    return true;
}

/* The manual once had users write it by hand. */
static bool is_our_hook(const json_t *hook)
{
    const char *command = json_field(hook, "command");
    return command && strstr(command, "bulle") && strstr(command, " gate ") &&
           (strstr(command, "--hook claude-code") || strstr(command, "--hook=claude-code"));
}

/* These two return where the first of ours was, or else the end. */
static size_t remove_hooks(json_t *groups)
{
    size_t place = SIZE_MAX;
    for (size_t i = json_array_size(groups); i--;) {
        json_t *hooks = json_object_get(json_array_get(groups, i), "hooks");
        for (size_t k = json_array_size(hooks); k--;) {
            if (!is_our_hook(json_array_get(hooks, k)))
                continue;
            json_array_remove(hooks, k);
            place = i;
        }
        if (place == i && !json_array_size(hooks))
            json_array_remove(groups, i);
    }
    return place < json_array_size(groups) ? place : json_array_size(groups);
}

/* The rules for "exit" are ours only where they follow the one that names us. */
static size_t remove_rules(json_t *rules, const text_list *ours)
{
    size_t place = SIZE_MAX;
    for (size_t i = json_array_size(rules); i--;) {
        const char *rule = json_string_value(json_array_get(rules, i));
        if (!rule || !strstr(rule, " gate --confine=claude-code"))
            continue;
        place = i;
        do
            json_array_remove(rules, i);
        while ((rule = json_string_value(json_array_get(rules, i))) && text_list_has(ours, rule));
    }
    return place < json_array_size(rules) ? place : json_array_size(rules);
}

static json_t *list_at(json_t *settings, const char *outer, const char *inner)
{
    if (!json_object_get(settings, outer))
        json_object_set_new(settings, outer, json_object());
    json_t *object = json_object_get(settings, outer);
    if (!json_object_get(object, inner))
        json_object_set_new(object, inner, json_array());
    return json_object_get(object, inner);
}

static void drop_if_emptied(json_t *settings, const char *outer, const char *inner, size_t before)
{
    json_t *object = json_object_get(settings, outer);
    if (!before || json_array_size(json_object_get(object, inner)))
        return;
    json_object_del(object, inner);
    if (!json_object_size(object))
        json_object_del(settings, outer);
}

static void uninstall(json_t *settings, const text_list *our_rules)
{
    json_t *groups = json_object_get(json_object_get(settings, "hooks"), "PreToolUse");
    size_t group_count = json_array_size(groups),
           rule_count = json_array_size(allow_rules_of(settings));
    remove_hooks(groups);
    remove_rules(allow_rules_of(settings), our_rules);
    drop_if_emptied(settings, "hooks", "PreToolUse", group_count);
    drop_if_emptied(settings, "permissions", "allow", rule_count);
}

static bool is_for_hook(const struct option *option)
{
    return option->id != OPTION_INSTALL;
}

static bool install(struct host *host, const struct command_line *line, json_t *settings,
                    const text_list *our_rules)
{
    json_t *groups = list_at(settings, "hooks", "PreToolUse"),
           *rules = list_at(settings, "permissions", "allow");
    const char *command = text_format(
        host->arena, HOOK_COMMAND, claude_line_for(host, line, "--hook=claude-code", is_for_hook));
    json_t *group = json_pack("{s:s, s:[{s:s, s:s}]}", "matcher", "*", "hooks", "type", "command",
                              "command", command);
    if (json_array_insert_new(groups, remove_hooks(groups), group) < 0)
        return report_error(host->report, NOWHERE, "an option or bulle's own path is not UTF-8");
    size_t place = remove_rules(rules, our_rules);
    LIST_EACH (rule, our_rules)
        json_array_insert_new(rules, place++, json_string(*rule));
    if (json_is_true(json_object_get(settings, "disableAllHooks")))
        report_warning(
            host->report, NOWHERE,
            "the settings have disableAllHooks, so nothing is confined until you remove it");
    return true;
}

/* The hook runs in each project, and must not take its settings from there. */
static void make_files_absolute(struct host *host, struct command_line *line)
{
    LIST_EACH (flag, &line->flags)
        if (flag->option->id == OPTION_CONFIG ||
            (flag->option->argument && text_equal(flag->option->argument, "FILE")))
            flag->value = host_absolute(host, flag->value);
}

/* 17 digits would turn 0.1 into 0.10000000000000001. */
static const char *settings_text(struct arena *arena, const json_t *settings)
{
    for (int digits = 15;; digits++) {
        char *text = json_dumps(settings, JSON_INDENT(2) | (size_t)JSON_REAL_PRECISION(digits));
        if (!text)
            arena->exhausted();
        const char *kept = text_concat(arena, text, "\n");
        json_t *again = json_loads(text, JSON_ALLOW_NUL, NULL);
        bool is_exact = json_equal(again, settings);
        json_decref(again);
        free(text);
        if (is_exact || digits == 17)
            return kept;
    }
}

/* The file may be a link into the user's dotfiles, and may hold a key. */
static bool write_settings(struct host *host, const char *path, const json_t *settings)
{
    struct stat before = {.st_mode = 0600};
    const char *real = host_walk(host, "/", path).real,
               *text = settings_text(host->arena, settings);
    stat(real, &before);
    mode_t mask = umask(0077);
    bool is_written = write_directories(host, path_parent(host->arena, real)) &&
                      write_file(host, real, text, strlen(text));
    umask(mask);
    if (is_written)
        chmod(real, before.st_mode & 0777);
    return is_written;
}

/* Only a warning, since what a policy allows depends on the project. The hook is often installed
 * from home, which cannot be a workspace, so an empty directory then stands in for one. */
static void warn_of_ceiling(struct host *host, struct command_line line)
{
    struct report silent = report_start(host->arena, "bulle");
    struct host quiet = host_start(&silent, host->environment);
    struct roots roots;
    struct gate gate;
    char empty[] = "/tmp/bulle-project-XXXXXX";
    const char *here = host_follow(host, "").real;
    roots_bind(host, NULL, &roots);
    const char *project = roots_is_too_wide(&roots, here) ? mkdtemp(empty) : here;
    if (project && !claude_open_gate(&quiet, &line, project, project, &gate))
        report_warning(host->report, NOWHERE, "the hook would block Claude Code's tools %s: %s",
                       project == here ? "here" : "in an empty project", silent.first_error);
    if (project == empty)
        rmdir(empty);
}

int claude_install(struct host *host, struct command_line *line)
{
    bool installs = command_line_value(line, OPTION_INSTALL);
    const char *path = settings_path(host);
    if (!path || !host_sibling(host, "bulle"))
        return report_error(host->report, NOWHERE, "cannot find %s",
                            path ? "bulle's own path"
                                 : "Claude Code's settings, since HOME is not set");
    make_files_absolute(host, line);
    if (installs && !gate_check(host, line))
        return 0;
    text_list our_rules = claude_line_allow_rules(host, line);
    json_t *settings = read_settings(host, path), *before = json_deep_copy(settings);
    bool is_valid = settings && has_right_shape(host, path, settings) &&
                    (!installs || install(host, line, settings, &our_rules));
    if (is_valid && !installs)
        uninstall(settings, &our_rules);
    if (is_valid && json_equal(settings, before))
        report_note(host->report, "the hook is %s in %s", installs ? "already" : "not", path);
    else if (is_valid && write_settings(host, path, settings))
        report_note(host->report, "%s %s", installs ? "put the hook in" : "took the hook out of",
                    path);
    if (is_valid && installs && site_has(host, SITE_CEILING))
        warn_of_ceiling(host, *line);
    json_decref(settings);
    json_decref(before);
    return 0;
}
