#include "compiler/bulle/scratch/steps.h"

#include "stub/system/status.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static bool refuse_edit(const struct step *step)
{
    const struct scratch *scratch = step->staging->scratch;
    return scratch_refuse(scratch, "%s was changed in the meantime", step_full_path(step));
}

static bool fail_or_refuse(const struct step *step)
{
    if (file_is_absent(errno) || errno == EEXIST || errno == ENOTEMPTY)
        return refuse_edit(step);
    if (errno != EXDEV)
        return step_fail(step, "write");
    return scratch_refuse(step->staging->scratch,
                          "%s is on another mount than the top of the origin",
                          step_full_path(step));
}

/* A program that has the old file open would go on writing to it, out of sight. */
static bool expect_old(const struct step *step, int directory, const char *name)
{
    struct scratch *scratch = step->staging->scratch;
    if (step->staging->sees_writers && file_is_open_for_writing(directory, name))
        return scratch_refuse(scratch, "%s is open for writing in another program",
                              step_full_path(step));
    enum comparison comparison = archive_compare(scratch, step->before, directory, name);
    return comparison == COMPARISON_SAME ||
           (comparison == COMPARISON_FAILED ? step_fail(step, "read") : refuse_edit(step));
}

/* The look before a rename only saves moving an edited file. The look after it is what counts. */
static bool take_out(struct step *step)
{
    int slots = step->staging->directory;
    if (step->before.kind == VERSION_DIRECTORY)
        return step->parent < 0 || unlinkat(step->parent, step->name, AT_REMOVEDIR) == 0 ||
               file_is_absent(errno) || fail_or_refuse(step);
    if (step_has_slot(step, step->old_slot))
        return expect_old(step, slots, step->old_slot);
    if (step->parent < 0)
        return refuse_edit(step);
    return expect_old(step, step->parent, step->name) &&
           (renameat(step->parent, step->name, slots, step->old_slot) == 0 ||
            fail_or_refuse(step)) &&
           expect_old(step, slots, step->old_slot);
}

static bool put_in(struct step *step)
{
    if (step->after.kind != VERSION_DIRECTORY && !step_has_slot(step, step->slot))
        return true;
    if (step->parent < 0)
        return refuse_edit(step);
    return (step->after.kind == VERSION_DIRECTORY
                ? file_make_directory(step->parent, step->name, step->after.mode)
                : file_move(step->staging->directory, step->slot, step->parent, step->name)) ||
           fail_or_refuse(step);
}

/* Where names cannot be exchanged, as on NFS, the old file is taken out and the new one put in. */
static bool replace(struct step *step)
{
    int slots = step->staging->directory;
    if (step_has_slot(step, step->old_slot))
        return take_out(step) && put_in(step);
    enum comparison waiting =
        archive_compare(step->staging->scratch, step->after, slots, step->slot);
    if (waiting != COMPARISON_SAME)
        return waiting == COMPARISON_FAILED ? step_fail(step, "read")
                                            : expect_old(step, slots, step->slot);
    if (step->parent < 0)
        return refuse_edit(step);
    if (!expect_old(step, step->parent, step->name))
        return false;
    if (file_exchange(slots, step->slot, step->parent, step->name))
        return expect_old(step, slots, step->slot);
    return errno == EINVAL ? take_out(step) && put_in(step) : fail_or_refuse(step);
}

static bool remove_old(struct step *step)
{
    return !step->removes || take_out(step);
}

static bool bring_new(struct step *step)
{
    if (step->after.kind == VERSION_ABSENT)
        return true;
    return step->creates || step->after.kind == VERSION_DIRECTORY ? put_in(step) : replace(step);
}

bool steps_take(struct staging *staging)
{
    scratch_begin_step(staging->scratch, "replacing files in", staging->scratch->origin);
    return staging_each_step(staging, DEEPEST_FIRST, remove_old) &&
           staging_each_step(staging, TOP_FIRST, bring_new) && staging_sync_origin(staging);
}

static bool name_unless_in_place(struct step *step)
{
    if (step_origin_has(step, step->after))
        return true;
    report_warning(step->staging->scratch->host->report, NOWHERE,
                   "%s was changed after the interruption", step_full_path(step));
    return step->staging->has_left_edits = true;
}

bool steps_are_in_place(struct staging *staging)
{
    struct staging probe = *staging;
    probe.has_left_edits = false;
    return staging_each_step(&probe, TOP_FIRST, name_unless_in_place) && !probe.has_left_edits;
}

/* Returns true, as the other steps can still be taken back. */
static bool leave_edit(struct step *step)
{
    report_warning(step->staging->scratch->host->report, NOWHERE,
                   "%s was changed after it had been replaced, and stays as it is",
                   step_full_path(step));
    return step->staging->has_left_edits = true;
}

static bool withdraw_directory(struct step *step)
{
    if (step->creates ? unlinkat(step->parent, step->name, AT_REMOVEDIR) == 0
                      : file_set_directory_mode(step->parent, step->name, step->before.mode))
        return true;
    return file_is_absent(errno) || errno == ENOTEMPTY || errno == EEXIST ||
           archive_compare(step->staging->scratch, step->before, step->parent, step->name) ==
               COMPARISON_SAME ||
           step_fail(step, "restore");
}

static bool withdraw_new(struct step *step)
{
    struct scratch *scratch = step->staging->scratch;
    int slots = step->staging->directory;
    if (step->parent < 0 || step->after.kind == VERSION_ABSENT)
        return true;
    if (step->after.kind == VERSION_DIRECTORY)
        return withdraw_directory(step);
    /* A move by linking may have been cut short. */
    if (file_is_same(slots, step->slot, step->parent, step->name))
        unlinkat(slots, step->slot, 0);
    bool has_slot = step_has_slot(step, step->slot);
    enum comparison waiting = archive_compare(scratch, step->after, slots, step->slot);
    if (waiting == COMPARISON_SAME || (has_slot && step->creates))
        return true;
    enum comparison found = archive_compare(scratch, step->after, step->parent, step->name);
    if (waiting == COMPARISON_FAILED || found == COMPARISON_FAILED)
        return step_fail(step, "read");
    if (found == COMPARISON_DIFFERENT)
        return archive_compare(scratch, ABSENT_VERSION, step->parent, step->name) ==
                   COMPARISON_SAME ||
               archive_compare(scratch, step->before, step->parent, step->name) ==
                   COMPARISON_SAME ||
               leave_edit(step);
    /* Someone has emptied the slots, and this is the only version left in the origin. */
    if (!has_slot && !step->creates && !step_has_slot(step, step->old_slot))
        return leave_edit(step);
    return (has_slot ? file_exchange(slots, step->slot, step->parent, step->name)
                     : renameat(step->parent, step->name, slots, step->slot) == 0) ||
           step_fail(step, "restore");
}

/* The new version stays in its slot until the staging directory goes, as a sign that it is out. */
static bool restore_old(struct step *step)
{
    struct stat status;
    if (step->removes && step->before.kind == VERSION_DIRECTORY && step->parent >= 0 &&
        fstatat(step->parent, step->name, &status, AT_SYMLINK_NOFOLLOW) < 0 &&
        !file_make_directory(step->parent, step->name, step->before.mode) && !file_is_absent(errno))
        return step_fail(step, "restore");
    /* The user may have put the old version back already, and then needs no second copy. */
    bool is_back = step_origin_has(step, step->before),
         holds_old = archive_compare(step->staging->scratch, step->before, step->staging->directory,
                                     step->slot) == COMPARISON_SAME;
    return step_rescue_unless(step, step->old_slot, is_back ? step->before : ABSENT_VERSION) &&
           step_rescue_unless(step, step->slot, is_back && holds_old ? step->before : step->after);
}

bool steps_revert(struct staging *staging)
{
    scratch_begin_step(staging->scratch, "restoring files in", staging->scratch->origin);
    return staging_each_step(staging, DEEPEST_FIRST, withdraw_new) &&
           staging_each_step(staging, TOP_FIRST, restore_old) && staging_sync_origin(staging);
}

static bool rescue_late_edits(struct step *step)
{
    return step_rescue_unless(step, step->old_slot, step->before) &&
           step_rescue_unless(step, step->slot, step->before);
}

bool steps_finish(struct staging *staging)
{
    return staging_each_step(staging, TOP_FIRST, rescue_late_edits) &&
           (!staging->has_left_edits || staging_sync_origin(staging));
}
