#include "compiler/resolve/ways_out.h"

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

static bool reaches_start_up_file(struct host *host, const struct roots *roots, const char *granted)
{
    for (const struct place *file = start_up_files; file < start_up_files + start_up_file_count;
         file++)
        if (roots->real[file->root] &&
            (path_overlap(granted, roots_locate(host->arena, roots, *file)) ||
             path_overlap(granted, roots_walk(host, roots, *file).real)))
            return true;
    return false;
}

/* One in the workspace, such as a virtual environment's, is no more than the rest of it. */
static bool reaches_search_path(struct host *host, const struct roots *roots, const char *granted)
{
    const char *workspace = roots->real[BLOB_ROOT_WORKSPACE];
    text_list directories = ways_out_search_path(host, roots);
    LIST_EACH (directory, &directories) {
        const char *real = **directory == '/' ? host_walk(host, "/", *directory).real : NULL;
        if (real && path_overlap(granted, real) && !(workspace && path_within(workspace, real)))
            return true;
    }
    return false;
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

bool ways_out_reached(struct host *host, const struct roots *roots, const char *granted)
{
    return holds_shared_directory(roots, granted) || reaches_start_up_file(host, roots, granted) ||
           reaches_search_path(host, roots, granted) || reaches_bulle(host, roots, granted) ||
           holds_socket(host, granted);
}
