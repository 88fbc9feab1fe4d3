/* Plans the holes in the grants, which Landlock cannot cut: a read-only or an empty mount goes over
 * each. What leads to a hole must stay put too, or the command could move it aside and make a new
 * file in its place. */
#include "stub/supervisor/mount_plan.h"

#include "stub/system/holes/reveal_walk.h"

static bool is_hidden_file(struct launch *launch, const struct blob_record *rule, int file)
{
    struct stat status;
    char real[BLOB_PATH_SIZE];
    /* Only a file with another name can be reached past its hole. */
    if (fstat(file, &status) < 0 || S_ISDIR(status.st_mode) || status.st_nlink < 2 ||
        !reveal_real_root(launch_path(launch, rule), real))
        return false;
    const struct cut *own = hole_record_find(launch->holes, real, strlen(real));
    return (own && cut_is_hidden(own)) || (hole_record_is_inside(launch->holes, real, BLOB_HIDE) &&
                                           !reveals_include(launch, real));
}

void holes_withhold_hidden_files(struct launch *launch, const struct hole_record *record)
{
    launch->holes = record;
    launch->is_hidden_file = record->holes.count ? is_hidden_file : NULL;
}

/* Another run may have swapped a grant between the walk and the making of Landlock's rules. */
static bool has_same_write_grants(const struct hole_record *record, const struct launch *launch)
{
    return record->write_grants.count == launch->writable.count &&
           !memcmp(record->write_grants.files, launch->writable.files,
                   launch->writable.count * sizeof(struct identity));
}

/* A mount point cannot be renamed, and nor can anything on a read-only mount. */
static bool needs_pin(const struct hole_record *record, const char *directory)
{
    const struct cut *own = hole_record_find(record, directory, strlen(directory));
    return !(own && own->needs_mount) && !hole_record_is_inside(record, directory, BLOB_PROTECT);
}

void holes_plan(struct mount_plan *plan, struct launch *launch, struct hole_record *record,
                enum holes_place place)
{
    if (!record->holes.count)
        return;
    if (place != HOLES_AS_RECORDED || record->found.meets_own_mounts ||
        !has_same_write_grants(record, launch)) {
        record->write_grants = launch->writable;
        hole_record_walk(record, launch, place == HOLES_IN_VIEW);
    }
    if (record->found.refusal)
        die(record->found.refusal_status, "%s", record->found.refusal);
    LIST_EACH (directory, &record->found.directories)
        if (needs_pin(record, *directory))
            mount_plan_add(plan, (struct mount_step){STEP_PIN, .path = *directory});
    struct path_list *to_hide = NULL;
    LIST_EACH (cut, &record->found.cuts) {
        if (cut_is_hidden(cut))
            path_list_add(&to_hide, cut->path);
        else if (cut->needs_mount)
            mount_plan_add(plan, (struct mount_step){STEP_PROTECT, .path = cut->path});
    }
    /* Hiding comes last, since the way to one hole may lead through another. */
    for (const struct path_list *next = to_hide; next; next = next->next)
        mount_plan_add(plan, (struct mount_step){STEP_HIDE, .path = next->path});
    reveals_plan(plan, launch, to_hide);
}
