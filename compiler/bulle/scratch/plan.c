#include "compiler/bulle/scratch/plan.h"

#include "compiler/bulle/scratch/line_merge.h"
#include "compiler/bulle/scratch/staging.h"

#include <errno.h>
#include <unistd.h>

struct planner {
    struct scratch *scratch;
    struct arena *arena;
    struct plan *plan;
    struct file_tree origin;
    line_merge_list line_merges;
    bool merges, has_failed;
};

/* One path, as it was at the base, and as each side has it. */
struct sides {
    const char *path;
    struct version base, scratch, origin;
};

static void fail(struct planner *planner, const char *verb, const char *directory, const char *path)
{
    planner->has_failed = !scratch_fail(planner->scratch, verb, directory, path);
}

/* Returns the origin's version, so that a conflict plans no step. */
static struct version conflict(struct planner *planner, const struct sides *sides,
                               const char *cause)
{
    LIST_PUSH(planner->arena, &planner->plan->conflicts,
              text_format(planner->arena, "%s: %s", sides->path,
                          planner->merges ? cause : "changed since the pull"));
    return sides->origin;
}

static bool is_directory(struct version version)
{
    return version.kind == VERSION_DIRECTORY;
}

static bool same_content(struct planner *planner, struct version one, struct version other)
{
    enum comparison comparison = archive_compare_content(planner->scratch, one, other);
    if (comparison == COMPARISON_FAILED)
        fail(planner, "read", planner->scratch->directory, ".archive");
    return comparison == COMPARISON_SAME;
}

static bool same(struct planner *planner, struct version one, struct version other)
{
    return one.mode == other.mode && same_content(planner, one, other);
}

/* Most files are as they were at the base, and need no second copy. */
static struct version read_origin(struct planner *planner, const struct change *change)
{
    struct scratch *scratch = planner->scratch;
    struct version version = ABSENT_VERSION;
    struct stat status;
    if (!file_tree_stat(&planner->origin, change->path, &status)) {
        if (!file_is_absent(errno))
            fail(planner, "read", scratch->origin, change->path);
        return version;
    }
    int parent = file_tree_parent(&planner->origin, change->path);
    if (archive_compare(scratch, change->before, parent, path_name(change->path)) ==
        COMPARISON_SAME)
        return change->before;
    if (!archive_add(scratch, parent, path_name(change->path), &status, &version))
        fail(planner, "keep a copy of", scratch->origin, change->path);
    return version;
}

static bool differ_only_in_execution(unsigned mode, unsigned other)
{
    return !((mode ^ other) & 0666);
}

/* Where one side set who may read and the other whether it runs, those who may read it may run it.
 */
static bool merge_modes(const struct sides *sides, unsigned *mode)
{
    unsigned base = sides->base.mode, ours = sides->origin.mode, theirs = sides->scratch.mode;
    *mode = ours == base ? theirs : ours;
    if (ours == base || theirs == base || ours == theirs)
        return true;
    bool ours_runs = differ_only_in_execution(base, ours);
    unsigned access = (ours_runs ? theirs : ours) & 0666, runs = ours_runs ? ours : theirs;
    *mode = access | (runs & S_IXUSR ? (access & 0444) >> 2 : 0);
    return sides->base.kind == VERSION_FILE &&
           ours_runs != differ_only_in_execution(base, theirs) && (runs ^ base) & S_IXUSR;
}

/* For three files, or three directories. A file whose lines must be merged gets its step later. */
static struct version merge_alike(struct planner *planner, const struct sides *sides)
{
    unsigned mode;
    if (!merge_modes(sides, &mode))
        return conflict(planner, sides, "both changed its mode");
    bool takes_scratch = same_content(planner, sides->origin, sides->base);
    struct version merged = takes_scratch ? sides->scratch : sides->origin;
    merged.mode = mode;
    if (takes_scratch || same_content(planner, sides->scratch, sides->base) ||
        same_content(planner, sides->scratch, sides->origin))
        return merged;
    LIST_PUSH(
        planner->arena, &planner->line_merges,
        (struct line_merge){sides->path, sides->base, sides->scratch, sides->origin, merged, NULL});
    return sides->origin;
}

static const char *describe_conflict(const struct sides *sides)
{
    if (sides->origin.kind == VERSION_ABSENT)
        return "deleted in the origin, and changed in the scratch";
    if (sides->scratch.kind == VERSION_ABSENT)
        return "changed in the origin, and deleted in the scratch";
    if (sides->origin.kind != sides->scratch.kind)
        return "the origin's is in the way of the scratch's, which is another kind of file";
    return sides->base.kind == VERSION_ABSENT ? "both added it, with different bytes or modes"
                                              : "both replaced it";
}

/* A directory and a file of one name count as two things, of which each side may remove one. */
static struct version merge(struct planner *planner, const struct sides *sides)
{
    struct version base = sides->base, ours = sides->origin, theirs = sides->scratch;
    if (text_starts_with(sides->path, STAGING_PREFIX))
        return conflict(planner, sides, "a pull needs such names for itself");
    if (same(planner, ours, base))
        return theirs;
    if (same(planner, ours, theirs) ||
        (is_directory(ours) && is_directory(theirs) && !is_directory(base)) ||
        (theirs.kind == VERSION_ABSENT && is_directory(ours) != is_directory(base)))
        return ours;
    if (ours.kind == VERSION_ABSENT && is_directory(theirs) != is_directory(base))
        return theirs;
    /* Who may read a file does not matter once it is gone. */
    if (planner->merges && theirs.kind != base.kind && same_content(planner, ours, base) &&
        !((ours.mode ^ base.mode) & S_IXUSR))
        return theirs;
    if (planner->merges && base.kind == ours.kind && base.kind == theirs.kind &&
        base.kind != VERSION_LINK)
        return merge_alike(planner, sides);
    return conflict(planner, sides, describe_conflict(sides));
}

static void add_step(struct planner *planner, struct change step)
{
    if (!same(planner, step.before, step.after))
        LIST_PUSH(planner->arena, &planner->plan->steps, step);
}

static void merge_lines(struct planner *planner)
{
    planner->has_failed =
        planner->has_failed || !line_merge_all(planner->scratch, &planner->line_merges);
    if (planner->has_failed)
        return;
    LIST_EACH (file, &planner->line_merges)
        if (file->conflict)
            conflict(planner, &(struct sides){.path = file->path}, file->conflict);
        else
            add_step(planner, (struct change){file->path, file->origin, file->merged});
}

static bool is_emptied(struct planner *planner, const char *path, const struct table *removed)
{
    text_list names;
    if (!file_tree_list(&planner->origin, path, &names))
        fail(planner, "read", planner->origin.path, path);
    LIST_EACH (name, &names) {
        const char *child = path_join(planner->arena, path, *name);
        if (!table_find(removed, child, strlen(child)))
            return false;
    }
    return true;
}

/* A directory goes only with the last of its files, so the deepest are looked at first. */
static void keep_occupied_directories(struct planner *planner)
{
    change_list all = planner->plan->steps;
    struct table removed = {0};
    planner->plan->steps = (change_list){0};
    for (size_t i = all.count; i--;) {
        const struct change *step = &all.items[i];
        if (!is_directory(step->before) || is_directory(step->after) ||
            is_emptied(planner, step->path, &removed)) {
            LIST_PUSH(planner->arena, &planner->plan->steps, *step);
            if (step->after.kind == VERSION_ABSENT)
                table_add(planner->arena, &removed, step->path);
        } else if (step->after.kind == VERSION_ABSENT) {
            LIST_PUSH(planner->arena, &planner->plan->kept_directories, step->path);
        } else {
            conflict(
                planner, &(struct sides){.path = step->path},
                "the origin's directory has other files, and is in the way of the scratch's file");
        }
    }
}

static unsigned mode_for_parent(const struct planner *planner, const char *path)
{
    struct stat status;
    bool is_in_clone =
        lstat(path_join(planner->arena, planner->scratch->clone, path), &status) == 0 &&
        S_ISDIR(status.st_mode);
    return (is_in_clone ? status.st_mode & 0777 : 0) | 0700;
}

/* The origin may have removed a directory that gets a new file, or put a link in its place. */
static void provide_parent(struct planner *planner, const char *child, struct table *settled)
{
    struct stat status;
    const char *path = path_parent(planner->arena, child);
    if (!*path || !table_add(planner->arena, settled, path))
        return;
    if (file_tree_stat(&planner->origin, path, &status)) {
        if (!S_ISDIR(status.st_mode))
            conflict(planner, &(struct sides){.path = path},
                     "the origin's file or link is in the way of the scratch's directory");
        return;
    }
    LIST_PUSH(planner->arena, &planner->plan->steps,
              (struct change){
                  path, ABSENT_VERSION, {VERSION_DIRECTORY, mode_for_parent(planner, path), 0, 0}});
    provide_parent(planner, path, settled);
}

static void provide_parents(struct planner *planner)
{
    change_list *steps = &planner->plan->steps;
    struct table settled = {0};
    LIST_EACH (step, steps)
        if (is_directory(step->after))
            table_add(planner->arena, &settled, step->path);
    for (size_t i = 0; i < steps->count; i++)
        if (steps->items[i].before.kind == VERSION_ABSENT)
            provide_parent(planner, steps->items[i].path, &settled);
}

bool plan_make(struct scratch *scratch, const change_list *changes, bool merges, struct plan *plan)
{
    struct planner planner = {scratch, scratch->host->arena, plan, .merges = merges};
    *plan = (struct plan){0};
    scratch_begin_step(scratch, "comparing with", scratch->origin);
    if (!file_tree_open(planner.arena, scratch->origin, &planner.origin))
        return scratch_fail(scratch, "open", scratch->origin, "");
    for (size_t i = 0; i < changes->count && !planner.has_failed; i++) {
        const struct change *change = &changes->items[i];
        struct sides sides = {change->path, change->before, change->after,
                              read_origin(&planner, change)};
        struct version merged = planner.has_failed ? sides.origin : merge(&planner, &sides);
        add_step(&planner, (struct change){change->path, sides.origin, merged});
        progress_tick(&scratch->progress);
    }
    merge_lines(&planner);
    keep_occupied_directories(&planner);
    provide_parents(&planner);
    change_list_sort(&plan->steps);
    text_list_sort(&plan->conflicts);
    file_tree_close(&planner.origin);
    return !planner.has_failed;
}
