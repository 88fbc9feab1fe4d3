#include "compiler/resolve/ways_out.h"

#include "compiler/resolve/credentials.h"
#include "compiler/resolve/git_settings.h"
#include "compiler/resolve/self_rewrite.h"

#include <sys/stat.h>

const struct place start_up_files[] = {
    {BLOB_ROOT_HOME, ".profile"},      {BLOB_ROOT_HOME, ".bashrc"},
    {BLOB_ROOT_HOME, ".bash_profile"}, {BLOB_ROOT_HOME, ".bash_login"},
    {BLOB_ROOT_HOME, ".zshrc"},        {BLOB_ROOT_HOME, ".zshenv"},
    {BLOB_ROOT_HOME, ".zprofile"},     {BLOB_ROOT_HOME, ".gitconfig"},
    {BLOB_ROOT_CONFIG, "git/config"},  {BLOB_ROOT_CONFIG, "fish"},
    {BLOB_ROOT_CONFIG, "autostart"},   {BLOB_ROOT_CONFIG, "systemd"},
    {BLOB_ROOT_SYSTEM, "etc/profile"}, {BLOB_ROOT_SYSTEM, "etc/profile.d"},
};
const size_t start_up_file_count = COUNT_OF(start_up_files);

text_list ways_out_search_path(struct host *host, const struct roots *roots)
{
    const char *own = host_variable(host, "PATH"), *home = roots->named[BLOB_ROOT_HOME];
    const char *usual = text_format(host->arena, "/usr/local/bin:/usr/bin:%s/bin:%s/.local/bin:%s",
                                    home ? home : "", home ? home : "", own ? own : "");
    text_list directories = text_split(host->arena, usual, ':');
    text_list_sort(&directories);
    return directories;
}

/* These name commands too. No lint asks about them, but advice should not pass over them. */
static const struct place settings_that_run[] = {
    {BLOB_ROOT_HOME, ".bash_aliases"},
    {BLOB_ROOT_HOME, ".bash_logout"},
    {BLOB_ROOT_HOME, ".bashrc.d"},
    {BLOB_ROOT_HOME, ".zlogin"},
    {BLOB_ROOT_HOME, ".zlogout"},
    {BLOB_ROOT_HOME, ".xinitrc"},
    {BLOB_ROOT_HOME, ".xprofile"},
    {BLOB_ROOT_HOME, ".xsessionrc"},
    {BLOB_ROOT_HOME, ".tmux.conf"},
    {BLOB_ROOT_HOME, ".vimrc"},
    {BLOB_ROOT_HOME, ".vim"},
    {BLOB_ROOT_HOME, ".emacs"},
    {BLOB_ROOT_HOME, ".emacs.d"},
    {BLOB_ROOT_HOME, ".gdbinit"},
    {BLOB_ROOT_HOME, ".claude/hooks"},
    {BLOB_ROOT_HOME, ".claude/plugins"},
    {BLOB_ROOT_HOME, ".claude/settings.json"},
    {BLOB_ROOT_HOME, ".codex/config.toml"},
    {BLOB_ROOT_HOME, ".codex/hooks.json"},
    {BLOB_ROOT_HOME, ".codex/rules"},
    {BLOB_ROOT_HOME, ".pi/agent/extensions"},
    {BLOB_ROOT_HOME, ".pi/agent/mcp.json"},
    {BLOB_ROOT_HOME, ".pi/agent/settings.json"},
    {BLOB_ROOT_CONFIG, "opencode/opencode.json"},
    {BLOB_ROOT_CONFIG, "opencode/opencode.jsonc"},
    {BLOB_ROOT_CONFIG, "opencode/plugin"},
    {BLOB_ROOT_CONFIG, "opencode/plugins"},
    {BLOB_ROOT_CONFIG, "environment.d"},
    {BLOB_ROOT_CONFIG, "nvim"},
    {BLOB_ROOT_CONFIG, "tmux"},
    {BLOB_ROOT_CONFIG, "zsh"},
    {BLOB_ROOT_DATA, "applications"},
};

/* Guard leaves these alone, since an agent needs its own. Advice should still not pass over them.
 */
static const struct place logins[] = {
    {BLOB_ROOT_HOME, ".claude/.credentials.json"},
    {BLOB_ROOT_HOME, ".codex/auth.json"},
    {BLOB_ROOT_HOME, ".pi/agent/auth.json"},
    {BLOB_ROOT_DATA, "opencode/auth.json"},
};

/* As deep as fish/conf.d/NAME and systemd/user/NAME. */
enum { LINK_DEPTH = 2 };

/* A tool such as stow links each file of a directory to a place of its own. */
static void add_link_targets(struct host *host, const char *directory, int depth,
                             text_list *targets)
{
    text_list names = host_list(host, directory);
    LIST_EACH (name, &names) {
        struct host_walk walk = host_walk(host, directory, *name);
        if (walk.links.count && host_exists(walk.kind) &&
            host_user_can_replace(host, path_parent(host->arena, walk.real)))
            LIST_PUSH(host->arena, targets, walk.real);
        if (walk.kind == HOST_DIRECTORY && depth > 1)
            add_link_targets(host, walk.real, depth - 1, targets);
    }
}

static bool overlaps_any(const text_list *paths, const char *granted)
{
    LIST_EACH (path, paths)
        if (path_overlap(granted, *path))
            return true;
    return false;
}

static bool reaches_place(struct host *host, const struct roots *roots, const struct place *places,
                          size_t count, const char *granted)
{
    text_list paths = {0};
    for (const struct place *place = places; place < places + count; place++) {
        if (!roots->real[place->root])
            continue;
        struct host_walk walk = roots_walk(host, roots, *place);
        LIST_PUSH(host->arena, &paths, roots_locate(host->arena, roots, *place));
        LIST_PUSH(host->arena, &paths, walk.real);
        if (walk.kind == HOST_DIRECTORY)
            add_link_targets(host, walk.real, LINK_DEPTH, &paths);
    }
    return overlaps_any(&paths, granted);
}

static bool is_in_workspace(const struct roots *roots, const char *real)
{
    return roots->real[BLOB_ROOT_WORKSPACE] && path_within(roots->real[BLOB_ROOT_WORKSPACE], real);
}

/* One in the workspace, such as a virtual environment's, is no more than the rest of it. */
static bool reaches_search_path(struct host *host, const struct roots *roots, const char *granted)
{
    text_list directories = ways_out_search_path(host, roots), paths = {0};
    LIST_EACH (directory, &directories) {
        const char *real = **directory == '/' ? host_walk(host, "/", *directory).real : NULL;
        if (!real || is_in_workspace(roots, real))
            continue;
        LIST_PUSH(host->arena, &paths, real);
        if (host_user_can_replace(host, real))
            add_link_targets(host, real, 1, &paths);
    }
    LIST_EACH (path, &paths)
        if (path_overlap(granted, *path) && !is_in_workspace(roots, *path))
            return true;
    return false;
}

/* What the user's settings include or name, and another repository's hooks and settings. */
static bool reaches_git(struct host *host, const struct roots *roots, const char *granted)
{
    git_file_list files = git_settings_files(host, roots);
    LIST_EACH (file, &files)
        if (path_overlap(granted, host_walk(host, "/", file->path).real))
            return true;
    const char *tail = text_concat(host->arena, granted, "/");
    return !is_in_workspace(roots, granted) &&
           (text_ends_with(tail, "/.git/") || text_ends_with(tail, "/.git/config/") ||
            strstr(tail, "/.git/hooks/"));
}

static bool reaches_bulle(struct host *host, const struct roots *roots, const char *granted)
{
    launch_input_list inputs = self_rewrite_inputs(host, roots, NULL, NULL);
    LIST_EACH (input, &inputs)
        if (self_rewrite_reaches(input, granted))
            return true;
    return false;
}

static bool holds_shared_directory(const struct roots *roots, const char *granted)
{
    static const enum blob_root shared[] = {BLOB_ROOT_HOME, BLOB_ROOT_CONFIG, BLOB_ROOT_DATA,
                                            BLOB_ROOT_STATE, BLOB_ROOT_CACHE};
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        if (roots->real[shared[i]] && path_within(granted, roots->real[shared[i]]))
            return true;
    return false;
}

/* As tmux's does. A write grant also allows connecting. */
static bool holds_socket(struct host *host, const char *directory)
{
    struct stat status;
    text_list names = host_list(host, directory);
    LIST_EACH (name, &names)
        if (lstat(path_join(host->arena, directory, *name), &status) == 0 &&
            S_ISSOCK(status.st_mode))
            return true;
    return false;
}

/* Only advice depends on it, so what it reads is no input, and its warnings are dropped. */
static struct host *host_for_advice(const struct host *caller)
{
    struct report *unheard = ARENA_NEW(caller->arena, struct report);
    struct host *host = ARENA_NEW(caller->arena, struct host);
    *unheard = report_start(caller->arena, "");
    *host = host_start(unheard, caller->environment);
    return host;
}

bool ways_out_reached(struct host *caller, const struct roots *roots, const char *granted)
{
    struct host *host = host_for_advice(caller);
    return holds_shared_directory(roots, granted) ||
           reaches_place(host, roots, start_up_files, start_up_file_count, granted) ||
           reaches_place(host, roots, settings_that_run, COUNT_OF(settings_that_run), granted) ||
           reaches_git(host, roots, granted) || reaches_search_path(host, roots, granted) ||
           reaches_bulle(host, roots, granted) || holds_socket(host, granted);
}

bool ways_out_reach_other_credentials(struct host *caller, const struct roots *roots,
                                      const char *granted)
{
    struct host *host = host_for_advice(caller);
    text_list targets = {0};
    for (size_t i = 0; i < credential_place_count; i++)
        if (roots->real[credential_places[i].root])
            add_link_targets(host, roots_walk(host, roots, credential_places[i]).real, LINK_DEPTH,
                             &targets);
    return overlaps_any(&targets, granted) ||
           reaches_place(host, roots, logins, COUNT_OF(logins), granted);
}
