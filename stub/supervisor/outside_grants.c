/* Landlock does not stop chmod and its like, and a read-only mount does. So all becomes read-only
 * but the write grants. A file cannot be renamed between mounts, and those grants that share one
 * must go on sharing it: the directory that holds them all stays writable, and inside it whatever
 * lies beside the way to each is covered. */
#include "stub/blob/places.h"
#include "stub/supervisor/mount_plan.h"
#include "stub/supervisor/mounts.h"
#include "stub/system/files.h"

#include <dirent.h>
#include <fcntl.h>

struct ways {
    struct arena *arena;
    struct mount_plan *plan;
    text_list grants;      /* real paths */
    text_list tops;        /* what stays writable */
    text_list directories; /* those above a grant, with "" for / */
    struct table kept;     /* both */
    const char *directory; /* the one being listed */
    unsigned covered;      /* in it */
};

static void note_grant(const struct hole_stop *stop, void *context)
{
    struct ways *ways = context;
    struct stat status;
    /* A device can be written through a read-only mount. */
    if (stop->event == HOLE_FOUND && !(lstat(stop->path, &status) == 0 && S_ISCHR(status.st_mode)))
        LIST_PUSH(ways->arena, &ways->grants, text_duplicate(ways->arena, stop->path));
    else if (stop->event == HOLE_FAILED)
        must(-1, make_path("examine %s", stop->path));
}

static bool is_below_top(const struct ways *ways, const char *path)
{
    LIST_EACH (top, &ways->tops)
        if (places_below(*top, path))
            return true;
    return false;
}

/* For each mount, the nearest directory that holds its grants. */
static void find_tops(struct ways *ways)
{
    LIST(uint64_t) mounts = {0};
    text_list tops = {0};
    LIST_EACH (grant, &ways->grants) {
        uint64_t mount = mounts_number_at(*grant);
        must(mount ? 0 : -1, make_path("examine %s", *grant));
        size_t i = 0;
        while (i < mounts.count && mounts.items[i] != mount)
            i++;
        if (i < mounts.count) {
            tops.items[i] = path_common_directory(tops.items[i], *grant);
        } else {
            LIST_PUSH(ways->arena, &mounts, mount);
            LIST_PUSH(ways->arena, &tops, *grant);
        }
    }
    text_list_sort(&tops);
    LIST_EACH (top, &tops)
        if (!is_below_top(ways, *top))
            LIST_PUSH(ways->arena, &ways->tops, *top);
}

/* The copies are taken while they are still writable. */
static void plan_tops(const struct ways *ways)
{
    if (is_below_top(ways, "/"))
        return;
    mount_plan_add(ways->plan, (struct mount_step){STEP_COVER, .path = "/"});
    LIST_EACH (top, &ways->tops)
        mount_plan_add(ways->plan, (struct mount_step){STEP_ATTACH, *top,
                                                       .mount = mounts_clone(AT_FDCWD, *top, 0)});
}

/* Each grant comes before those inside it. */
static void add_way(struct ways *ways, const char *grant, struct table *granted)
{
    for (const char *end = grant; (end = strchr(end, '/')); end++) {
        const char *above = text_copy(ways->arena, grant, (size_t)(end - grant));
        if (table_find(granted, above, strlen(above)))
            return;
        if (is_below_top(ways, *above ? above : "/") && table_add(ways->arena, &ways->kept, above))
            LIST_PUSH(ways->arena, &ways->directories, above);
    }
    table_add(ways->arena, granted, grant);
    table_add(ways->arena, &ways->kept, grant);
}

static void cover_entry(const char *name, unsigned type, void *context)
{
    struct ways *ways = context;
    if ((type != DT_DIR && type != DT_REG && type != DT_UNKNOWN) ||
        ways->covered == BLOB_MOST_COVERED_ENTRIES)
        return;
    const char *path = make_path("%s/%s", ways->directory, name);
    if (table_find(&ways->kept, path, strlen(path)))
        return;
    ways->covered++;
    mount_plan_add(ways->plan, (struct mount_step){STEP_COVER, .path = path});
}

void outside_grants_plan(struct mount_plan *plan, struct launch *launch, struct arena *arena)
{
    struct ways ways = {arena, .plan = plan};
    struct table granted = {0};
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        const char *root = rule.flags & BLOB_WRITE && rule.root != BLOB_ROOT_PROCESS
                               ? launch_root(launch, rule.root, false)->path
                               : NULL;
        if (root)
            hole_walk(&(struct hole_visitor){note_grant, .context = &ways},
                      &(struct blob_record){.data = rule.data}, root);
    }
    if (text_list_has(&ways.grants, "/"))
        return;
    /* A process sets itself up by writing there, and Landlock guards it. */
    if (mounts_number_at("/proc") != mounts_number_at("/"))
        LIST_PUSH(arena, &ways.grants, "/proc");
    text_list_sort(&ways.grants);
    find_tops(&ways);
    plan_tops(&ways);
    LIST_EACH (grant, &ways.grants)
        add_way(&ways, *grant, &granted);
    LIST_EACH (directory, &ways.directories) {
        ways.directory = *directory;
        ways.covered = 0;
        is_there(files_list_at(AT_FDCWD, **directory ? *directory : "/", NULL, cover_entry, &ways) -
                     1,
                 *directory);
    }
}
