/* Binds the blob's roots to this user's directories, and opens paths below them. A root may be
 * reached through symlinks that the policy cannot write, since the user chose those. Nothing below
 * a root may. */
#include "stub/blob/places.h"
#include "stub/exec/launch.h"
#include "stub/system/beneath.h"
#include "stub/system/planted.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char **launch_environment_of_roots(const struct launch *launch)
{
    return launch->root_environment ? launch->root_environment : launch->parent_environment;
}

void launch_refuse_planted_links(struct launch *launch, const char *what, const char *path)
{
    struct route_stop *stop = NULL;
    for (route_add(&stop, path, 0); stop; stop = stop->next) {
        BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
            const char *granted =
                stop->target && rule.flags & BLOB_WRITE ? launch_path(launch, &rule) : NULL;
            if (!granted || !must(planted_link_is_possible(stop->path, granted),
                                  "examine a symlink's directory"))
                continue;
            strrchr(stop->path, '/')[1] = '\0';
            die(STATUS_POLICY,
                "%s leads through a symlink in %s, and the policy can write %s; use the real path",
                what, stop->path, granted);
        }
    }
}

static int open_own_directory(int parent, const char *name, const char *path)
{
    struct stat status;
    int directory = beneath_open(parent, name, BLOB_CREATE_DIRECTORY);
    if (directory < 0 || fstat(directory, &status) < 0)
        die(STATUS_SETUP,
            "cannot make the temporary directory %s: %s; point TMPDIR at a writable one", path,
            strerror(errno));
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        die(STATUS_SETUP, "%s is not a directory of yours; remove it, or point TMPDIR elsewhere",
            path);
    if (status.st_mode & 077)
        die(STATUS_SETUP, "%s is open to other users; chmod it to 700, or point TMPDIR elsewhere",
            path);
    close(parent);
    return directory;
}

int launch_open_user_temp(struct launch *launch, struct places_temp *temp)
{
    places_locate_temp(launch_environment_of_roots(launch), geteuid(),
                       launch->roots[BLOB_ROOT_WORKSPACE].path, temp);
    int base = beneath_open_linkless(temp->base);
    if (base < 0) {
        launch_refuse_planted_links(launch, "$TMPDIR", temp->base);
        base = open(temp->base, O_ROOT);
    }
    if (base < 0)
        die(STATUS_SETUP, "cannot open %s: %s; point TMPDIR at a directory", temp->base,
            strerror(errno));
    return open_own_directory(base, temp->user, make_path("%s/%s", temp->base, temp->user));
}

static void bind_temp(struct launch *launch, struct root *root)
{
    struct places_temp temp;
    int user = launch_open_user_temp(launch, &temp);
    const char *name = launch->temp_name ? launch->temp_name : temp.workspace;
    root->path = make_path("%s/%s/%s", temp.base, temp.user, name);
    /* The command may have changed the mode of its own directory. The parent keeps it private. */
    root->descriptor = beneath_open(user, name, BLOB_CREATE_DIRECTORY);
    if (root->descriptor < 0)
        die(STATUS_SETUP, "cannot make the temporary directory %s: %s", root->path,
            strerror(errno));
    close(user);
    /* A fresh one is made by the supervisor, with all that it needs. */
    int legacy = launch->temp_name
                     ? -1
                     : beneath_open(root->descriptor, PLACES_LEGACY_TEMP, BLOB_CREATE_DIRECTORY);
    if (legacy >= 0)
        close(legacy);
}

int launch_open_without_links(struct launch *launch, const char *path, unsigned create)
{
    const struct root *home = launch_root(launch, BLOB_ROOT_HOME, false);
    const char *below = home->descriptor >= 0 ? places_below(home->path, path) : NULL;
    int parent =
        below ? home->descriptor : launch_root(launch, BLOB_ROOT_SYSTEM, false)->descriptor;
    const char *rest = below ? below : path;
    while (*rest == '/')
        rest++;
    return beneath_open(parent, rest, create);
}

static int open_xdg(struct launch *launch, enum blob_root which, bool create)
{
    const char *path = launch->roots[which].path;
    int directory = launch_open_without_links(launch, path, create ? BLOB_CREATE_DIRECTORY : 0);
    if (directory >= 0 || errno != ELOOP)
        return directory;
    launch_refuse_planted_links(launch, make_path("$%s", places_xdg_name(which)), path);
    if (create)
        mkdir(path, 0700);
    return open(path, O_ROOT);
}

/* Its links are checked later, because the write grants cannot be located before the workspace is.
 */
static int open_home(struct root *home)
{
    int directory = beneath_open_linkless(home->path);
    home->may_be_linked = directory < 0;
    if (home->may_be_linked)
        is_there(directory = open(home->path, O_ROOT), home->path);
    return directory;
}

static void bind_from_environment(struct launch *launch, enum blob_root which, bool create)
{
    char path[BLOB_PATH_SIZE];
    struct root *root = &launch->roots[which];
    errno = ENOENT;
    if (!places_locate(launch_environment_of_roots(launch), launch->blob.target, which, path))
        return;
    root->path = make_path("%s", path);
    root->descriptor = which == BLOB_ROOT_HOME ? open_home(root) : open_xdg(launch, which, create);
}

const struct root *launch_root(struct launch *launch, enum blob_root which, bool create)
{
    struct root *root = &launch->roots[which];
    if (root->tried && (root->descriptor >= 0 || !create))
        return root;
    *root = (struct root){.tried = true, .descriptor = -1};
    if (which == BLOB_ROOT_SYSTEM || which == BLOB_ROOT_PROCESS) {
        root->path = which == BLOB_ROOT_SYSTEM ? "/" : "/proc/self";
        root->descriptor = openat(AT_FDCWD, root->path, O_ROOT);
    } else if (which == BLOB_ROOT_TEMP) {
        bind_temp(launch, root);
    } else {
        bind_from_environment(launch, which, create);
    }
    root->error = errno;
    return root;
}

const char *launch_path(struct launch *launch, const struct blob_record *record)
{
    const char *root = launch_root(launch, record->root, false)->path;
    if (!root || !record->size)
        return root;
    return make_path("%s/%s", root[1] ? root : "", record->data);
}

static void refuse_or_skip(struct launch *launch, const struct blob_record *record, int error)
{
    bool missing = error == ENOENT || error == ENOTDIR || error == EACCES;
    bool creating = record->flags & BLOB_CREATE;
    if (((missing || (creating && error == EROFS)) && record->flags & BLOB_SKIP_MISSING) ||
        (error == ELOOP && record->flags & BLOB_SKIP_QUIETLY))
        return;
    const char *path = launch_path(launch, record);
    if (!path)
        die(STATUS_POLICY, "the policy needs %s/%s, and %s is not set to an absolute path",
            blob_root_name(record->root), record->data,
            record->root == BLOB_ROOT_RUNTIME ? "that variable" : "HOME");
    if (record->value)
        die(STATUS_POLICY, "--with %s=%s: %s", blob_parameter_name(&launch->blob, record), path,
            error == ELOOP ? "it leads through a symlink" : strerror(error));
    if (error == ELOOP && record->flags & BLOB_SKIP_LINK)
        say("warning: %s leads through a symlink here, so it is not granted; recompile", path);
    else if (error == ELOOP)
        die(STATUS_POLICY, "%s now leads through a symlink; the policy is stale: recompile", path);
    else if (missing && !creating)
        die(STATUS_POLICY, "%s: %s; the policy is stale: recompile", path, strerror(error));
    else
        die(STATUS_SETUP, "cannot %s %s: %s", creating ? "create" : "open", path, strerror(error));
}

int launch_open(struct launch *launch, const struct blob_record *record)
{
    unsigned create = record->flags & BLOB_CREATE;
    const struct root *root = launch_root(launch, record->root, create);
    int opened = root->descriptor < 0 ? -1 : beneath_open(root->descriptor, record->data, create);
    if (opened < 0)
        refuse_or_skip(launch, record, root->descriptor < 0 ? root->error : errno);
    return opened;
}
