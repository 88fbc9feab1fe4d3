#include "compiler/bulle/scratch/staging.h"

#include "compiler/bulle/scratch/parallel.h"
#include "compiler/host/write.h"
#include "stub/system/removal/remove.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* It is filled and emptied under another name, so that under its own it is always whole. */
static const char *name_of(const struct staging *staging, bool is_whole)
{
    return text_format(staging->scratch->host->arena, STAGING_PREFIX "%s%s", staging->scratch->id,
                       is_whole ? "" : ".part");
}

const char *step_full_path(const struct step *step)
{
    const struct scratch *scratch = step->staging->scratch;
    return path_join(scratch->host->arena, scratch->origin, step->path);
}

bool step_fail(const struct step *step, const char *verb)
{
    return scratch_fail(step->staging->scratch, verb, step->staging->scratch->origin, step->path);
}

/* A slot that cannot be looked at is not taken for empty, so the next use of it fails. */
bool step_has_slot(const struct step *step, const char *slot)
{
    struct stat status;
    return fstatat(step->staging->directory, slot, &status, AT_SYMLINK_NOFOLLOW) == 0 ||
           errno != ENOENT;
}

static struct step describe_step(struct staging *staging, size_t number)
{
    const struct change *change = &staging->steps->items[number];
    struct step step = {staging, change->path, path_name(change->path), .before = change->before,
                        .after = change->after};
    bool changes_shape =
        (step.before.kind == VERSION_DIRECTORY) != (step.after.kind == VERSION_DIRECTORY);
    step.removes =
        step.before.kind != VERSION_ABSENT && (step.after.kind == VERSION_ABSENT || changes_shape);
    step.creates =
        step.after.kind != VERSION_ABSENT && (step.before.kind == VERSION_ABSENT || changes_shape);
    snprintf(step.slot, sizeof step.slot, "%u", (unsigned)number);
    snprintf(step.old_slot, sizeof step.old_slot, "%u.old", (unsigned)number);
    return step;
}

/* Each parent is opened afresh, since the steps before it may have replaced it. */
bool staging_each_step(struct staging *staging, enum step_order order,
                       bool (*visit)(struct step *step))
{
    struct scratch *scratch = staging->scratch;
    size_t count = staging->steps->count;
    for (size_t i = 0; i < count; i++) {
        struct step step = describe_step(staging, order == TOP_FIRST ? i : count - 1 - i);
        step.parent =
            beneath_open(staging->origin, path_parent(scratch->host->arena, step.path), 0);
        if (step.parent < 0 && !file_is_absent(errno))
            return step_fail(&step, "reach");
        if (!file_close(step.parent, visit(&step)))
            return false;
        progress_tick(&scratch->progress);
    }
    return true;
}

static bool has_bytes(struct version version)
{
    return version.kind == VERSION_FILE || version.kind == VERSION_LINK;
}

/* A replaced file keeps its owner and group where we may give them. */
static bool fill_slot(struct step *step, const char *slot, struct version version)
{
    int slots = step->staging->directory;
    struct stat old;
    if (!has_bytes(version))
        return true;
    if (!archive_extract(step->staging->scratch, version, slots, slot))
        return step_fail(step, "write the new version of");
    if (fstatat(step->parent, step->name, &old, AT_SYMLINK_NOFOLLOW) == 0 &&
        fchownat(slots, slot, geteuid() ? (uid_t)-1 : old.st_uid, old.st_gid, AT_SYMLINK_NOFOLLOW) <
            0 &&
        errno != EPERM && errno != EINVAL)
        return step_fail(step, "write the new version of");
    return true;
}

static bool fill_as_new(struct step *step)
{
    return fill_slot(step, step->slot, step->after);
}

bool step_origin_has(const struct step *step, struct version version)
{
    return step->parent < 0 ? version.kind == VERSION_ABSENT
                            : archive_compare(step->staging->scratch, version, step->parent,
                                              step->name) == COMPARISON_SAME;
}

static bool fill_as_found(struct step *step)
{
    bool is_in = step_origin_has(step, step->after);
    if (!step->removes && !step->creates)
        return fill_slot(step, step->slot, is_in ? step->before : step->after);
    return (!(is_in || step_origin_has(step, ABSENT_VERSION)) ||
            fill_slot(step, step->old_slot, step->before)) &&
           (is_in || fill_as_new(step));
}

/* A link needs none beyond its directory's. */
static bool sync_slot(int directory, const char *name)
{
    return file_sync(directory, name) || errno == ELOOP;
}

static bool remove_slot(int directory, const char *name)
{
    return unlinkat(directory, name, 0) == 0;
}

static bool each_slot(struct staging *staging, const char *name, parallel_action *action)
{
    struct file_tree origin = {staging->scratch->host->arena, .top = staging->origin, .last = -1};
    text_list slots;
    int directory = file_open_directory(staging->origin, name);
    return file_close(directory,
                      directory >= 0 && file_tree_list(&origin, name, &slots) &&
                          !parallel_each(directory, &slots, action, &staging->scratch->progress));
}

static bool remove_draft(struct staging *staging)
{
    const char *draft = name_of(staging, false);
    each_slot(staging, draft, remove_slot);
    return remove_tree(staging->origin, draft, NULL, NULL);
}

/* The .gitignore keeps the slots out of a commit that is made after a crash. As nobody writes to
 * it, it also shows whether this file system's word on writers is worth anything. */
static bool make_ignored(const struct staging *staging)
{
    int file = file_create(staging->directory, ".gitignore", 0600);
    return file_close(file, file >= 0 && write_all(file, "*\n", 2));
}

static bool open_as(struct staging *staging, const char *name)
{
    file_close(staging->directory, true);
    return (staging->directory = file_open_directory(staging->origin, name)) >= 0;
}

bool staging_open(struct staging *staging)
{
    if (!open_as(staging, name_of(staging, true)))
        return false;
    staging->sees_writers = !file_is_open_for_writing(staging->directory, ".gitignore");
    return true;
}

static bool create(struct staging *staging, bool (*fill)(struct step *step))
{
    struct scratch *scratch = staging->scratch;
    const char *draft = name_of(staging, false);
    scratch_begin_step(scratch, "writing the new files in", scratch->origin);
    if (!remove_draft(staging) || mkdirat(staging->origin, draft, 0700) < 0 ||
        !open_as(staging, draft) || !make_ignored(staging))
        return scratch_fail(scratch, "write in", scratch->origin, "");
    return staging_each_step(staging, TOP_FIRST, fill) &&
           ((each_slot(staging, draft, sync_slot) && file_sync(staging->directory, ".") &&
             renameat(staging->origin, draft, staging->origin, name_of(staging, true)) == 0 &&
             file_sync(staging->origin, ".") && staging_open(staging)) ||
            scratch_fail(scratch, "write in", scratch->origin, ""));
}

bool staging_create(struct staging *staging)
{
    return create(staging, fill_as_new);
}

bool staging_recreate(struct staging *staging)
{
    return create(staging, fill_as_found);
}

bool staging_remove(struct staging *staging)
{
    const char *draft = name_of(staging, false), *whole = name_of(staging, true);
    struct stat status;
    file_close(staging->directory, true);
    staging->directory = -1;
    scratch_begin_step(staging->scratch, "tidying up in", staging->scratch->origin);
    return (remove_draft(staging) &&
            ((fstatat(staging->origin, whole, &status, AT_SYMLINK_NOFOLLOW) < 0 &&
              errno == ENOENT) ||
             (renameat(staging->origin, whole, staging->origin, draft) == 0 &&
              remove_draft(staging) && file_sync(staging->origin, ".")))) ||
           scratch_fail(staging->scratch, "remove", staging->scratch->origin, whole);
}

static bool sync_directory(int origin, const char *path)
{
    int directory = beneath_open(origin, path, 0);
    return file_close(directory, directory >= 0 && file_sync(directory, ".")) ||
           file_is_absent(errno);
}

bool staging_sync_origin(struct staging *staging)
{
    struct scratch *scratch = staging->scratch;
    text_list paths = {0};
    LIST_PUSH(scratch->host->arena, &paths, name_of(staging, true));
    LIST_EACH (step, staging->steps)
        LIST_PUSH(scratch->host->arena, &paths, path_parent(scratch->host->arena, step->path));
    text_list_sort(&paths);
    const char *failed = parallel_each(staging->origin, &paths, sync_directory, &scratch->progress);
    return !failed || scratch_fail(scratch, "write", scratch->origin, failed);
}

/* With its directory gone, it goes to the top of the origin. */
static bool move_beside(struct step *step, const char *slot)
{
    struct staging *staging = step->staging;
    struct host *host = staging->scratch->host;
    const char *name;
    for (unsigned number = 1;; number++) {
        name = text_format(host->arena, "%.200s.bulle-kept-%u", step->name, number);
        if (file_move(staging->directory, slot, step->parent < 0 ? staging->origin : step->parent,
                      name))
            break;
        if (errno != EEXIST)
            return step_fail(step, "keep the other version of");
    }
    report_warning(host->report, NOWHERE,
                   "%s was changed in the meantime; its other version is kept as %s",
                   step_full_path(step), name);
    report_flush(host->report);
    return staging->has_left_edits = true;
}

bool step_rescue_unless(struct step *step, const char *slot, struct version expected)
{
    struct staging *staging = step->staging;
    if (!step_has_slot(step, slot))
        return true;
    bool has_writer = staging->sees_writers && file_is_open_for_writing(staging->directory, slot);
    if (!has_writer &&
        archive_compare(staging->scratch, expected, staging->directory, slot) == COMPARISON_SAME)
        return true;
    if (step->parent < 0 || !file_move(staging->directory, slot, step->parent, step->name))
        return step->parent < 0 || errno == EEXIST ? move_beside(step, slot)
                                                   : step_fail(step, "restore");
    if (expected.kind != VERSION_ABSENT) {
        report_warning(staging->scratch->host->report, NOWHERE,
                       "%s was changed in the meantime, and is kept", step_full_path(step));
        staging->has_left_edits = true;
    }
    return true;
}
