#include "compiler/bulle/scratch/copy.h"

#include "stub/blob/places.h"

#include <errno.h>
#include <unistd.h>

typedef bool copy_function(struct copier *copier, const char *path, const struct stat *status);

bool copy_begin(struct scratch *scratch, struct copier *copier)
{
    struct arena *arena = scratch->host->arena;
    *copier = (struct copier){.scratch = scratch};
    scratch_begin_step(scratch, "copying", scratch->origin);
    if (mkdir(scratch->clone, 0700) < 0 || !file_tree_open(arena, scratch->clone, &copier->clone))
        return scratch_fail(scratch, "make", scratch->clone, "");
    return file_tree_open(arena, scratch->origin, &copier->origin) ||
           scratch_fail(scratch, "open", scratch->origin, "");
}

void copy_end(struct copier *copier)
{
    file_tree_close(&copier->origin);
    file_tree_close(&copier->clone);
}

bool copy_is_hidden(const struct scratch *scratch, const char *path)
{
    LIST_EACH (hidden, &scratch->hidden)
        if (path_within(*hidden, path))
            return true;
    return false;
}

/* What is not in the base is never deleted by a pull, so it is safe to go on without it. */
static bool pass_over_or_fail(const struct copier *copier, const char *path)
{
    const struct scratch *scratch = copier->scratch;
    if (errno != EACCES)
        return file_is_absent(errno) || scratch_fail(scratch, "copy", scratch->origin, path);
    report_warning(scratch->host->report, NOWHERE, "%s may not be read, and is left out",
                   path_join(scratch->host->arena, scratch->origin, path));
    return true;
}

/* The command and we must be able to work in it, whatever the origin's allows. */
static bool make_directory(struct copier *copier, const char *path, bool is_in_base)
{
    struct arena *arena = copier->scratch->host->arena;
    struct stat status;
    if (!*path || base_find(&copier->base, path))
        return true;
    if (!make_directory(copier, path_parent(arena, path), is_in_base))
        return false;
    unsigned mode =
        (file_tree_stat(&copier->origin, path, &status) ? status.st_mode & 0777 : 0) | 0700;
    if (!file_make_directory(file_tree_parent(&copier->clone, path), path_name(path), mode))
        return scratch_fail(copier->scratch, "make", copier->clone.path, path);
    if (is_in_base)
        base_set(arena, &copier->base, path, (struct version){VERSION_DIRECTORY, mode, 0, 0},
                 (struct stamp){0});
    return true;
}

bool copy_directory(struct copier *copier, const char *path)
{
    return make_directory(copier, path, true);
}

/* make, for one, goes by them. */
static bool copy_time(int directory, const char *name, const struct stat *status)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, status->st_mtim};
    return utimensat(directory, name, times, AT_SYMLINK_NOFOLLOW) == 0;
}

/* The clone's file is made from the archive, so the two agree even if the origin's is changing. */
static bool copy_into_base(struct copier *copier, const char *path, const struct stat *status)
{
    struct scratch *scratch = copier->scratch;
    struct arena *arena = scratch->host->arena;
    struct version version;
    struct stat made;
    const char *name = path_name(path);
    if (S_ISDIR(status->st_mode))
        return copy_directory(copier, path);
    if (!archive_add(scratch, file_tree_parent(&copier->origin, path), name, status, &version))
        return pass_over_or_fail(copier, path);
    if (version.kind == VERSION_SPECIAL)
        return true;
    if (!copy_directory(copier, path_parent(arena, path)))
        return false;
    int parent = file_tree_parent(&copier->clone, path);
    if (!archive_extract(scratch, version, parent, name) || !copy_time(parent, name, status) ||
        !file_tree_stat(&copier->clone, path, &made))
        return scratch_fail(scratch, "write", scratch->clone, path);
    base_set(arena, &copier->base, path, version, stamp_of(&made));
    return true;
}

bool copy_file(struct copier *copier, const char *path)
{
    struct stat status;
    progress_tick(&copier->scratch->progress);
    if (copy_is_hidden(copier->scratch, path) || base_find(&copier->base, path))
        return true;
    if (!file_tree_stat(&copier->origin, path, &status))
        return pass_over_or_fail(copier, path);
    return S_ISDIR(status.st_mode) || copy_into_base(copier, path, &status);
}

bool copy_adopt(struct copier *copier, const char *path)
{
    struct scratch *scratch = copier->scratch;
    struct version version;
    struct stat status;
    if (!file_tree_stat(&copier->clone, path, &status))
        return file_is_absent(errno) || scratch_fail(scratch, "read", scratch->clone, path);
    if (!archive_add(scratch, file_tree_parent(&copier->clone, path), path_name(path), &status,
                     &version))
        return scratch_fail(scratch, "copy", scratch->clone, path);
    base_set(scratch->host->arena, &copier->base, path, version, stamp_of(&status));
    return copy_directory(copier, path_parent(scratch->host->arena, path));
}

static bool copy_tree(struct copier *copier, const char *path, copy_function *copy);

static bool copy_contents(struct copier *copier, const char *path, copy_function *copy)
{
    text_list names;
    if (!file_tree_list(&copier->origin, path, &names))
        return pass_over_or_fail(copier, path);
    LIST_EACH (name, &names)
        if (!copy_tree(copier, path_join(copier->scratch->host->arena, path, *name), copy))
            return false;
    return true;
}

static bool copy_tree(struct copier *copier, const char *path, copy_function *copy)
{
    struct stat status;
    progress_tick(&copier->scratch->progress);
    if (copy_is_hidden(copier->scratch, path))
        return true;
    /* A pull never writes in a .git, so none is part of the base. */
    if (copy == copy_into_base && strcasecmp(path_name(path), ".git") == 0) {
        report_note(copier->scratch->host->report, "%s is left out", path);
        return true;
    }
    if (!file_tree_stat(&copier->origin, path, &status))
        return pass_over_or_fail(copier, path);
    return copy(copier, path, &status) &&
           (!S_ISDIR(status.st_mode) || copy_contents(copier, path, copy));
}

bool copy_everything(struct copier *copier)
{
    return copy_contents(copier, "", copy_into_base);
}

static bool duplicate(struct copier *copier, int from, int to, const char *name,
                      const struct stat *status)
{
    char target[BLOB_PATH_SIZE] = {0};
    uint64_t size = (uint64_t)status->st_size;
    if (S_ISLNK(status->st_mode))
        return readlinkat(from, name, target, sizeof target - 1) > 0 &&
               symlinkat(target, to, name) == 0;
    int source = file_open(from, name);
    int copy = source < 0 ? -1 : file_create(to, name, status->st_mode & 0777);
    bool copied =
        copy >= 0 && file_copy((struct file_range){source, 0}, (struct file_range){copy, 0}, &size,
                               true, &copier->scratch->progress);
    return file_close(source, file_close(copy, copied));
}

/* One that exists is in the base, or below another path that is carried. */
static bool copy_beside_base(struct copier *copier, const char *path, const struct stat *status)
{
    if (S_ISDIR(status->st_mode))
        return make_directory(copier, path, false);
    int parent = file_tree_parent(&copier->clone, path);
    return version_of(status).kind == VERSION_SPECIAL ||
           (duplicate(copier, file_tree_parent(&copier->origin, path), parent, path_name(path),
                      status) &&
            copy_time(parent, path_name(path), status)) ||
           errno == EEXIST || pass_over_or_fail(copier, path);
}

bool copy_carried(struct copier *copier)
{
    struct scratch *scratch = copier->scratch;
    LIST_EACH (path, &scratch->carried) {
        scratch_begin_step(scratch, "carrying", *path);
        if (!make_directory(copier, path_parent(scratch->host->arena, *path), false) ||
            !copy_tree(copier, *path, copy_beside_base))
            return false;
    }
    return true;
}

/* The configuration speaks of every project, so what it names may be missing in this one. */
static bool choose(struct scratch *scratch, const char *start, const char *written,
                   const struct setting *setting)
{
    struct host *host = scratch->host;
    struct location where = setting ? setting->where : NOWHERE;
    struct file_tree origin;
    struct stat status;
    const char *whole = path_tidy(host->arena, path_join(host->arena, start, written)),
               *path = places_below(scratch->origin, whole);
    if (!path || !*path || path_within(".git", path))
        return report_error(host->report, where,
                            "cannot carry \"%s\": name a path inside %s, other than .git", written,
                            scratch->origin);
    bool exists = file_tree_open(host->arena, scratch->origin, &origin) &&
                  file_tree_stat(&origin, path, &status);
    file_tree_close(&origin);
    if (!exists)
        return (setting && file_is_absent(errno)) ||
               report_error(host->report, where, "cannot carry %s: %s", whole,
                            errno == ELOOP ? "a link leads to it" : strerror(errno));
    if (copy_is_hidden(scratch, path))
        report_warning(host->report, where, "%s is not carried, since the policy hides it", path);
    else
        LIST_PUSH(host->arena, &scratch->carried, path);
    return true;
}

bool copy_choose_carried(struct scratch *scratch, const struct command_line *line,
                         const struct config *config, const char *workspace)
{
    text_list given = command_line_values(scratch->host->arena, line, OPTION_CARRY);
    bool valid = true;
    LIST_EACH (setting, &config->top->settings)
        if (setting->key == SETTING_SCRATCH_CARRY)
            valid &= choose(scratch, scratch->origin, setting->value, setting);
    LIST_EACH (path, &given)
        valid &= choose(scratch, workspace, *path, NULL);
    return valid;
}
