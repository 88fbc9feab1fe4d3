/* Starting a tool costs more than all the rest of a launch, and runs it outside the sandbox. So
 * the answer comes from its variables, its configuration file and its documented default wherever
 * it can. The tools that remain are asked only if the user cannot have changed them. */
#include "compiler/resolve/tools.h"

#include "compiler/host/run.h"
#include "compiler/resolve/git_settings.h"
#include "compiler/resolve/macos_places.h"

#include <errno.h>

enum { TIME_LIMIT_MS = 10000, LARGEST_SETTINGS = 1 << 20 };

#define R_PRINTS(expression)                                                                       \
    {                                                                                              \
        "Rscript", "--vanilla", "--default-packages=NULL", "-e", "cat(" expression ",sep='\\n')"   \
    }

/* clang-format off */
const struct tool_query tool_queries[] = {
    {"git:hooks", "the hooks that git's settings name", .method = BY_GIT_HOOKS},
    {"git:settings", "git's settings, and the files that they name", .method = BY_GIT_SETTINGS},
    {"git:worktree", "the git directory that a linked worktree shares", .method = BY_GIT_WORKTREE},
    {"go:modcache", "Go's module cache", BY_GO_SETTINGS, {"GOMODCACHE"}, {BLOB_ROOT_CONFIG, "go/env"}, .key = "GOMODCACHE"},
    {"go:path", "Go's workspaces", BY_SETTINGS, {"GOPATH"}, {BLOB_ROOT_CONFIG, "go/env"}, "GOPATH", .usual = {BLOB_ROOT_HOME, "go"}},
    {"go:root", "Go's installation", BY_GO_SETTINGS, {"GOROOT"}, {BLOB_ROOT_CONFIG, "go/env"}, .key = "GOROOT"},
    {"mise:settings", "the settings that mise's shims read", .method = BY_MISE_SETTINGS},
    {"npm:cache", "npm's cache", BY_SETTINGS, {"npm_config_cache", "NPM_CONFIG_CACHE"}, {BLOB_ROOT_HOME, ".npmrc"}, "cache", .usual = {BLOB_ROOT_HOME, ".npm"}},
    {"npm:global", "what npm installed in its prefix", BY_NPM_PREFIX, {"npm_config_prefix", "NPM_CONFIG_PREFIX"}, {BLOB_ROOT_HOME, ".npmrc"}, .key = "prefix"},
    {"quarto:paths", "Quarto's programs and resources", BY_ASKING, .command = {"quarto", "--paths"}},
    {"r:home", "R's installation", BY_ASKING, .command = {"R", "RHOME"}},
    {"r:libs", "R's package libraries", BY_ASKING, .command = R_PRINTS(".libPaths()")},
    {"r:libs-user", "your own R library", BY_ASKING, .command = R_PRINTS("path.expand(Sys.getenv('R_LIBS_USER'))")},
    {"r:prefix", "the prefix that R is installed under", BY_ASKING, .command = R_PRINTS("dirname(dirname(R.home()))")},
    {"ssh:agent", "the socket that SSH_AUTH_SOCK names", .method = BY_SSH_SETTINGS},
    {"ssh:known-hosts", "your known hosts, and the system's", .method = BY_SSH_SETTINGS},
    {"ssh:public-keys", "your public keys and certificates", .method = BY_SSH_SETTINGS},
    {"ssh:settings", "ssh's settings, with the files that they include", .method = BY_SSH_SETTINGS},
    {"tex:config", "your TeX configuration", BY_ASKING, .command = {"kpsewhich", "-var-value=TEXMFCONFIG"}},
    {"tex:dist", "the TeX distribution", BY_ASKING, .command = {"kpsewhich", "-var-value=TEXMFDIST"}},
    {"tex:home", "your own TeX packages", BY_ASKING, .command = {"kpsewhich", "-var-value=TEXMFHOME"}},
    {"tex:sysvar", "the system's TeX formats and maps", BY_ASKING, .command = {"kpsewhich", "-var-value=TEXMFSYSVAR"}},
    {"tex:var", "your TeX font caches", BY_ASKING, .command = {"kpsewhich", "-var-value=TEXMFVAR"}},
    {"uv:cache", "uv's cache", BY_SETTINGS, {"UV_CACHE_DIR"}, {BLOB_ROOT_CONFIG, "uv/uv.toml"}, "cache-dir", .usual = {BLOB_ROOT_CACHE, "uv"}},
    {"uv:python", "the Pythons that uv manages", BY_SETTINGS, {"UV_PYTHON_INSTALL_DIR"}, .usual = {BLOB_ROOT_DATA, "uv/python"}},
    {"uv:tools", "the tools that uv installed", BY_SETTINGS, {"UV_TOOL_DIR"}, .usual = {BLOB_ROOT_DATA, "uv/tools"}},
    {"xcode:app", "the Xcode application", BY_ASKING, .command = {"xcode-select", "-p"}},
    {"xcode:developer", "the active developer directory", BY_ASKING, .command = {"xcode-select", "-p"}},
    {0},
};
/* clang-format on */

const struct tool_query *tools_find(struct report *report, const char *name, struct location where)
{
    text_list names = {0};
    for (const struct tool_query *query = tool_queries; query->name; query++) {
        if (text_equal(query->name, name))
            return query;
        LIST_PUSH(report->arena, &names, query->name);
    }
    const char *argument = strchr(name, ':');
    LIST_PUSH(report->arena, &names,
              text_concat(report->arena, "which", argument ? argument : ":NAME"));
    LIST_PUSH(report->arena, &names,
              text_concat(report->arena, "pkg", argument ? argument : ":NAME"));
    report_error(report, where, "unknown resolver \"%s\"", name);
    report_suggest(report, name, &names);
    report_hint(report, "put ./ before a file whose name holds a colon");
    return NULL;
}

static void add_paths(struct host *host, const char *text, char separator,
                      struct tool_answer *answer)
{
    text_list paths = text_split(host->arena, text, separator);
    LIST_EACH (item, &paths) {
        const char *path = text_trim(host->arena, *item);
        /* As npm's own manual writes it. */
        if (path_within("${HOME}", path))
            path = text_concat(host->arena, "~", path + strlen("${HOME}"));
        path = host_expand_home(host, path);
        if (*path == '/' && answer->count < TOOL_MOST_PLACES)
            answer->places[answer->count++] = (struct place){BLOB_ROOT_SYSTEM, path};
    }
}

/* All these files have one `key = value` a line. They may hold tokens too, so they are never
 * quoted. */
static const char *read_setting(struct host *host, const char *path, const char *key,
                                struct tool_answer *answer)
{
    struct source source;
    const char *found = NULL;
    int error = host_read(host, path, LARGEST_SETTINGS, &source);
    /* Any command can shut the file, and must not get the default place by that. */
    if (error == EACCES && !host_sandbox_hides(path, error))
        answer->problem = text_concat(host->arena, path, " cannot be read");
    text_list lines = text_split(host->arena, source.text, '\n');
    LIST_EACH (line, &lines) {
        const char *equals = strchr(*line, '=');
        if (**line == '[')
            break;
        if (equals && text_equal(text_trim(host->arena,
                                           text_copy(host->arena, *line, (size_t)(equals - *line))),
                                 key))
            found = text_trim(host->arena, equals + 1);
    }
    if (found && (*found == '"' || *found == '\''))
        found = text_split(host->arena, found + 1, *found).items[0];
    return found;
}

static struct place on_this_system(struct host *host, const struct roots *roots,
                                   const struct tool_query *query, struct place place)
{
    return text_starts_with(query->name, "uv:") ? macos_uv_place(host, roots, place) : place;
}

static void ask_settings(struct host *host, const struct roots *roots,
                         const struct tool_query *query, struct tool_answer *answer)
{
    for (size_t i = 0; i < COUNT_OF(query->variables) && query->variables[i] && !answer->count; i++)
        if (host_variable(host, query->variables[i]))
            add_paths(host, host_variable(host, query->variables[i]), ':', answer);
    if (!answer->count && query->key && roots->real[query->file.root]) {
        const char *file = roots_walk(host, roots, on_this_system(host, roots, query, query->file))
                               .real,
                   *value = read_setting(host, file, query->key, answer);
        add_paths(host, value ? value : "", ':', answer);
        answer->witness = answer->count ? file : NULL;
    }
    if (!answer->count && !answer->problem && query->usual.path)
        answer->places[answer->count++] = on_this_system(host, roots, query, query->usual);
}

/* Go's defaults follow from its other settings, and from where its program is. */
static void derive_for_go(struct host *host, const struct roots *roots,
                          const struct tool_query *query, struct tool_answer *answer)
{
    if (text_equal(query->name, "go:modcache")) {
        ask_settings(host, roots, tools_find(host->report, "go:path", NOWHERE), answer);
        answer->count = answer->count > 0;
        if (answer->count)
            answer->places[0].path = path_join(host->arena, answer->places[0].path, "pkg/mod");
        return;
    }
    const char *go = run_find(host, host_variable(host, "PATH"), "go");
    answer->problem = "go is not installed";
    if (!go)
        return;
    const char *root =
        path_parent(host->arena, path_parent(host->arena, host_walk(host, "/", go).real));
    answer->witness = host_walk(host, "/", path_parent(host->arena, go)).real;
    if (host_walk(host, root, "pkg/tool").kind == HOST_DIRECTORY)
        answer->places[answer->count++] = (struct place){BLOB_ROOT_SYSTEM, root};
}

/* Not the whole prefix, which may be ~/.local, and whose etc/npmrc may hold a token. */
static void narrow_npm_prefix(struct arena *arena, struct tool_answer *answer)
{
    if (!answer->count)
        return;
    const char *prefix = answer->places[0].path;
    answer->places[0].path = path_join(arena, prefix, "bin");
    answer->places[1] = (struct place){.path = path_join(arena, prefix, "lib/node_modules")};
    answer->count = 2;
}

bool tools_belongs_to_git(const struct tool_query *query)
{
    return query->method >= BY_GIT_SETTINGS;
}

static struct tool_answer ask_git(struct host *host, const struct roots *roots,
                                  const struct tool_query *query)
{
    struct tool_answer answer = {0};
    if (query->method == BY_GIT_WORKTREE)
        return (struct tool_answer){.problem = "it depends on the workspace and the policy"};
    /* The warnings are for a policy that uses these files. */
    struct report silent = report_start(host->arena, "");
    struct host quiet = host_start(&silent, host->environment);
    git_file_list files = git_settings_files(&quiet, roots);
    LIST_EACH (file, &files)
        if (file->is_run == (query->method == BY_GIT_HOOKS) && answer.count < TOOL_MOST_PLACES)
            answer.places[answer.count++] = roots_place(roots, file->path, BLOB_ROOT_HOME);
    return answer;
}

static text_list scrubbed_environment(struct host *host, const char *program)
{
    static const char *const kept[] = {"HOME",      "R_LIBS",   "R_LIBS_USER", "R_LIBS_SITE",
                                       "TEXMFHOME", "TEXMFVAR", "TEXMFCONFIG"};
    text_list environment = {0};
    LIST_PUSH(host->arena, &environment,
              text_concat(host->arena, "PATH=/usr/bin:/bin:", path_parent(host->arena, program)));
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (host_variable(host, kept[i]))
            LIST_PUSH(host->arena, &environment,
                      text_format(host->arena, "%s=%s", kept[i], host_variable(host, kept[i])));
    return environment;
}

static void ask_program(struct host *host, const struct tool_query *query,
                        struct tool_answer *answer)
{
    const char *name = query->command[0],
               *program = run_find(host, host_variable(host, "PATH"), name);
    if (!program) {
        answer->problem = text_concat(host->arena, name, " is not installed");
        return;
    }
    struct host_walk walk = host_walk(host, "/", program);
    if (host_user_can_replace(host, program)) {
        answer->problem =
            text_concat(host->arena, program, " is not asked, because you can write it");
        return;
    }
    struct buffer output = {.arena = host->arena};
    text_list environment = scrubbed_environment(host, walk.real);
    struct run run = {.environment = &environment,
                      .directory = "/",
                      .output = &output,
                      .silent = true,
                      .milliseconds = TIME_LIMIT_MS};
    for (size_t i = 0; i < COUNT_OF(query->command) && query->command[i]; i++)
        LIST_PUSH(host->arena, &run.arguments, i ? query->command[i] : program);
    if (run_program(host, &run) == 0)
        add_paths(host, buffer_text(&output), '\n', answer);
    else
        answer->problem = text_concat(host->arena, program, " failed, or took too long");
}

struct tool_answer tools_ask(struct host *host, const struct roots *roots,
                             const struct tool_query *query)
{
    struct tool_answer answer = {0};
    if (tools_belongs_to_git(query))
        return ask_git(host, roots, query);
    if (query->method == BY_MISE_SETTINGS)
        return mise_settings(host, roots);
    if (query->method == BY_ASKING)
        ask_program(host, query, &answer);
    else
        ask_settings(host, roots, query, &answer);
    if (query->method == BY_GO_SETTINGS && !answer.count && !answer.problem)
        derive_for_go(host, roots, query, &answer);
    if (query->method == BY_NPM_PREFIX)
        narrow_npm_prefix(host->arena, &answer);
    if (text_equal(query->name, "xcode:app") && answer.count) {
        const char *path = answer.places[0].path, *bundle = strstr(path, ".app/");
        answer.count = bundle != NULL;
        answer.places[0].path =
            bundle ? text_copy(host->arena, path, (size_t)(bundle - path) + 4) : path;
    }
    return answer;
}
