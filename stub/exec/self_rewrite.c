/* Warns of a policy that can rewrite what decides the next launch: its own file, the configuration
 * or this program. bulle makes the same check while it compiles, so its blobs skip this one. */
#include "stub/blob/places.h"
#include "stub/exec/launch.h"
#include "stub/system/containers/text.h"
#include "stub/system/files.h"

#include <fcntl.h>
#include <string.h>

#if defined(__linux__)
#include <sys/auxv.h>
#endif

/* The directories of the configuration, and how the names of their files end. */
static const struct part {
    char name[9], suffix[7];
} parts[] = {{"profiles", ".toml"}, {"rules", ".rules"}};
enum { PART_COUNT = sizeof parts / sizeof *parts };

struct listing {
    struct launch *launch;
    const struct part *part;
    const char *directory;
};

/* Returns whether it is there. */
static bool note_configuration(struct launch *launch, const char *path)
{
    struct route_end *end = reserve(sizeof *end);
    *end = route_add(&launch->routes, path, ROUTE_TO_CONFIGURATION);
    end->next = launch->configuration_ends;
    launch->configuration_ends = end;
    return !end->is_missing;
}

static void note_file(const char *name, void *context)
{
    const struct listing *listing = context;
    if (text_ends_with(name, listing->part->suffix))
        note_configuration(listing->launch, make_path("%s/%s", listing->directory, name));
}

/* Any of its files may be a link that leads elsewhere. Listing them would slow every launch, so
 * that is left to --strict. */
static void note_part(struct launch *launch, const char *configuration, const struct part *part)
{
    const char *directory = make_path("%s/bulle/%s", configuration, part->name);
    note_configuration(launch, directory);
    if (launch->strict &&
        !files_list(directory, note_file, &(struct listing){launch, part, directory}))
        is_there(-1, directory);
}

void launch_note_inputs(struct launch *launch)
{
    char configuration[BLOB_PATH_SIZE];
    if (!launch->file)
        return;
    if (!launch->digest)
        route_add(&launch->routes, launch->file, ROUTE_TO_BLOB);
    if (places_locate(launch->parent_environment, launch->blob.target, BLOB_ROOT_CONFIG,
                      configuration) &&
        note_configuration(launch, make_path("%s/bulle", configuration))) {
        note_configuration(launch, make_path("%s/bulle/config.toml", configuration));
        for (const struct part *part = parts; part < parts + PART_COUNT; part++)
            note_part(launch, configuration, part);
    }
#if defined(__linux__)
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel hands it over. */
    route_add(&launch->routes, (const char *)getauxval(AT_EXECFN), ROUTE_TO_PROGRAM);
#endif
}

/* Listing the configuration would slow every launch, so a link to a granted file is looked for by
 * that file's name. */
static bool is_configuration(struct launch *launch, const char *path, const struct stat *granted)
{
    char configuration[BLOB_PATH_SIZE];
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const struct part *part = parts;
    while (part < parts + PART_COUNT && !text_ends_with(name, part->suffix))
        part++;
    struct stat status;
    return part < parts + PART_COUNT &&
           places_locate(launch->parent_environment, launch->blob.target, BLOB_ROOT_CONFIG,
                         configuration) &&
           is_there(stat(make_path("%s/bulle/%s/%s", configuration,
                                   strcmp(name, "config.toml") == 0 ? "." : part->name, name),
                         &status),
                    configuration) &&
           identity_equal(identity_of(&status), identity_of(granted));
}

/* Every policy can write these, and they keep nothing. */
static bool is_standard_device(const struct blob_record *rule)
{
    return rule->root == BLOB_ROOT_SYSTEM &&
           (!strcmp(rule->data, "dev/null") || !strcmp(rule->data, "dev/zero") ||
            !strcmp(rule->data, "dev/full"));
}

/* What a rule names inside the configuration, or has yet to make, would not be found by inode. */
static bool meets_configuration(const struct launch *launch, const char *path)
{
    const struct route_end *end = launch->configuration_ends;
    while (end && !route_end_meets(end, path))
        end = end->next;
    return end != NULL;
}

static unsigned reasons_at(struct launch *launch, const struct blob_record *rule)
{
    const struct root *root = launch_root(launch, rule->root, false);
    if (!root->path || is_standard_device(rule))
        return 0;
    struct stat status;
    const char *path = rule->size ? rule->data : ".";
    unsigned reasons =
        meets_configuration(launch, launch_path(launch, rule)) ? ROUTE_TO_CONFIGURATION : 0;
    if (root->descriptor < 0 ||
        !is_there(fstatat(root->descriptor, path, &status, AT_SYMLINK_NOFOLLOW), path))
        return reasons;
    return reasons | route_marks(launch->routes, identity_of(&status)) |
           (is_configuration(launch, rule->data, &status) ? ROUTE_TO_CONFIGURATION : 0);
}

void launch_check_self_rewrite(struct launch *launch)
{
    unsigned told = 0;
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        unsigned reasons = launch->file && rule.flags & BLOB_WRITE
                               ? reasons_at(launch, &rule) & ~(told | ROUTE_TO_HOME)
                               : 0;
        for (unsigned reason = ROUTE_TO_BLOB; reason <= ROUTE_TO_PROGRAM; reason *= 2)
            if (reasons & reason)
                say("%s: the command can write %s, and so rewrite %s",
                    launch->strict ? "--strict" : "warning", launch_path(launch, &rule),
                    reason == ROUTE_TO_BLOB      ? "this blob; move it, or pin it with --digest"
                    : reason == ROUTE_TO_PROGRAM ? "bulle-exec itself"
                                                 : "the configuration");
        told |= reasons;
    }
    if (told && launch->strict)
        die(STATUS_POLICY, "refusing a policy that can widen its next run");
}
