/* Enters the workspace, unless it is no place to give a command. */
#include "stub/blob/places.h"
#include "stub/exec/launch.h"
#include "stub/system/ancestors.h"
#include "stub/system/beneath.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool grants_workspace(const struct blob *blob)
{
    BLOB_EACH (rule, blob, BLOB_RULES)
        if (rule.root == BLOB_ROOT_WORKSPACE && !rule.size)
            return true;
    return false;
}

static bool holds_home(struct launch *launch, const struct root *home, struct identity directory)
{
    if (home->may_be_linked)
        return must(ancestors_include(home->descriptor, ".", directory),
                    "examine the directories above a root");
    /* With no link, the route to home is the directories above it, and most are known by now. */
    route_add(&launch->routes, home->path, ROUTE_TO_HOME);
    return route_marks(launch->routes, directory) & ROUTE_TO_HOME;
}

static bool is_home_or_above(struct launch *launch, int directory)
{
    const struct root *home = launch_root(launch, BLOB_ROOT_HOME, false);
    struct stat workspace;
    must(fstat(directory, &workspace), "examine the workspace");
    if (home->descriptor >= 0 && holds_home(launch, home, identity_of(&workspace)))
        return true;
    const char *path = launch->roots[BLOB_ROOT_WORKSPACE].path;
    return places_below(path, home->path ? home->path : "/");
}

/* Not inlined, so that the buffer is off the stack for the rest of the launch. */
__attribute__((noinline)) static const char *enter(int directory)
{
    char path[BLOB_PATH_SIZE];
    return directory >= 0 && fchdir(directory) == 0 && getcwd(path, sizeof path)
               ? make_path("%s", path)
               : NULL;
}

void launch_enter_workspace(struct launch *launch)
{
    struct blob_record stored = blob_first(&launch->blob, BLOB_WORKSPACE);
    const char *name = launch->directory ? launch->directory : ".";
    const char *to_check = NULL;
    int directory = stored.data && !launch->directory ? launch_open(launch, &stored)
                                                      : beneath_open_linkless(name);
    if (directory < 0 && (directory = open(name, O_ROOT)) >= 0 && strcmp(name, ".") != 0)
        to_check = launch_absolute_path(name);
    const char *path = enter(directory);
    if (!path)
        die(STATUS_POLICY, "cannot enter the workspace %s: %s", name, strerror(errno));
    launch->roots[BLOB_ROOT_WORKSPACE] =
        (struct root){.tried = true, .descriptor = directory, .path = path};
    if (grants_workspace(&launch->blob) && is_home_or_above(launch, directory))
        die(STATUS_POLICY,
            "refusing %s as the workspace: it is /, your home directory or above it; "
            "work in a project directory",
            path);
    const struct root *home = launch_root(launch, BLOB_ROOT_HOME, false);
    if (to_check)
        launch_refuse_planted_links(launch, "the workspace", to_check);
    if (home->may_be_linked)
        launch_refuse_planted_links(launch, "$HOME", home->path);
}

void launch_rebind_roots(struct launch *launch)
{
    for (struct root *root = launch->roots; root < launch->roots + BLOB_ROOT_COUNT; root++) {
        if (root->tried && root->descriptor >= 0)
            close(root->descriptor);
        *root = (struct root){0};
    }
    launch->routes = NULL;
    launch->directory = ".";
    launch_enter_workspace(launch);
}

void launch_enter_start_directory(const struct launch *launch)
{
    if (launch->start_directory && chdir(launch->start_directory) < 0)
        die(STATUS_POLICY, "cannot start in %s: %s%s", launch->start_directory, strerror(errno),
            errno == ENOENT && launch->blob.counts[BLOB_PRIVATE]
                ? "; a private view has only what is granted, so start in the workspace or a "
                  "granted directory, by its real path"
                : "");
}
