/* Warns of a policy that can rewrite what decides the next launch: its own file, the configuration
 * or this program. bulle makes the same check while it compiles, so its blobs skip this one. */
#include "stub/launch.h"
#include "stub/places.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#if defined(__linux__)
#include <sys/auxv.h>
#endif

enum { THE_BLOB = 1, THE_CONFIGURATION = 2, THIS_PROGRAM = 4 };

/* Returns false if the file is missing, or was noted for this reason before. */
static bool note(struct launch *launch, const char *path, unsigned reason, struct stat *status)
{
    if (lstat(path, status) < 0)
        return false;
    struct guarded_file *file = launch->guarded, *end = file + launch->guarded_count;
    while (file < end &&
           (file->device != (uint64_t)status->st_dev || file->inode != status->st_ino))
        file++;
    if (file == launch->guarded + LAUNCH_MOST_GUARDED || file->reasons & reason)
        return false;
    *file = (struct guarded_file){(uint64_t)status->st_dev, status->st_ino, file->reasons | reason};
    launch->guarded_count += file == end;
    return true;
}

static void note_with_ancestors(struct launch *launch, const char *directory, unsigned reason)
{
    char climb[BLOB_PATH_SIZE];
    struct stat status;
    format(climb, sizeof climb, "%s.", directory);
    while (note(launch, climb, reason, &status) &&
           format(climb + strlen(climb), sizeof climb - strlen(climb), "/.."))
        ;
}

/* Whoever can write a directory on the way to a file can swap the file. */
static void note_route(struct launch *launch, const char *path, unsigned reason, int allowance)
{
    char *prefix = make_path("%s", path), target[BLOB_PATH_SIZE] = {0};
    struct stat status = {0};
    bool ancestors_known = false;
    for (size_t start = strspn(path, "/"), end; path[start] && allowance;
         start = end + strspn(path + end, "/")) {
        end = start + strcspn(path + start, "/");
        prefix[start] = '\0';
        bool dots = end - start <= 2 && !strncmp(path + start, "..", end - start);
        if (!dots && !ancestors_known)
            note_with_ancestors(launch, prefix, reason);
        memcpy(prefix + start, path + start, end - start);
        prefix[end] = '\0';
        ancestors_known = !dots;
        if (!dots)
            note(launch, prefix, reason, &status);
        if (!dots && S_ISLNK(status.st_mode) && readlink(prefix, target, sizeof target - 1) > 0) {
            prefix[start] = '\0';
            note_route(launch,
                       make_path("%s%s%s", *target == '/' ? "" : prefix, target, path + end),
                       reason, allowance - 1);
            return;
        }
        memcpy(prefix + end, path + end, strlen(path + end) + 1);
    }
}

void launch_note_guarded(struct launch *launch)
{
    enum { MOST_LINKS = 40 };
    char configuration[BLOB_PATH_SIZE];
    if (!launch->file)
        return;
    if (!launch->digest)
        note_route(launch, launch->file, THE_BLOB, MOST_LINKS);
    if (places_locate(launch->parent_environment, launch->blob.target, BLOB_ROOT_CONFIG,
                      configuration))
        note_route(launch, make_path("%s/bulle/profiles", configuration), THE_CONFIGURATION,
                   MOST_LINKS);
#if defined(__linux__)
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel hands it over. */
    note_route(launch, (const char *)getauxval(AT_EXECFN), THIS_PROGRAM, MOST_LINKS);
#endif
}

/* Listing the configuration would slow every launch, so a granted file is looked for by name. */
static bool is_configuration(struct launch *launch, const char *path, const struct stat *granted)
{
    char configuration[BLOB_PATH_SIZE];
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path,
               *suffix = strrchr(name, '.');
    struct stat status;
    return suffix && strcmp(suffix, ".toml") == 0 &&
           places_locate(launch->parent_environment, launch->blob.target, BLOB_ROOT_CONFIG,
                         configuration) &&
           stat(make_path("%s/bulle/%s%s", configuration,
                          strcmp(name, "config.toml") == 0 ? "" : "profiles/", name),
                &status) == 0 &&
           status.st_dev == granted->st_dev && status.st_ino == granted->st_ino;
}

static unsigned reasons_at(struct launch *launch, const struct blob_record *rule)
{
    struct stat status;
    /* A rule that makes the directory, or names a file in it, would not be found by inode. */
    if (rule->root == BLOB_ROOT_CONFIG && (!rule->size || places_below("bulle", rule->data)))
        return THE_CONFIGURATION;
    if (fstatat(launch_root(launch, rule->root, false)->descriptor, rule->size ? rule->data : ".",
                &status, AT_SYMLINK_NOFOLLOW) < 0)
        return 0;
    for (const struct guarded_file *file = launch->guarded;
         file < launch->guarded + launch->guarded_count; file++)
        if (file->device == (uint64_t)status.st_dev && file->inode == status.st_ino)
            return file->reasons;
    return is_configuration(launch, rule->data, &status) ? THE_CONFIGURATION : 0;
}

void launch_check_guarded(struct launch *launch)
{
    unsigned told = 0;
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        unsigned reasons =
            launch->file && rule.flags & BLOB_WRITE ? reasons_at(launch, &rule) & ~told : 0;
        for (unsigned reason = THE_BLOB; reason <= THIS_PROGRAM; reason *= 2)
            if (reasons & reason)
                say("%s: the command can write %s, and so rewrite %s",
                    launch->strict ? "--strict" : "warning", launch_path(launch, &rule),
                    reason == THE_BLOB       ? "this blob; move it, or pin it with --digest"
                    : reason == THIS_PROGRAM ? "bulle-exec itself"
                                             : "the configuration");
        told |= reasons;
    }
    if (told && launch->strict)
        die(STATUS_POLICY, "refusing a policy that can widen its next run");
}
