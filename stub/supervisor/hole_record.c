#include "stub/supervisor/hole_record.h"

#include "stub/blob/places.h"
#include "stub/exec/landlock.h"
#include "stub/system/containers/path.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct recorder {
    struct hole_record *record;
    enum blob_hole kind; /* of the hole in hand */
};

struct cut *hole_record_find(const struct hole_record *record, const char *path, size_t size)
{
    const size_t *number = table_find(&record->found.cut_numbers, path, size);
    return number ? &record->found.cuts.items[*number - 1] : NULL;
}

bool hole_record_is_inside(const struct hole_record *record, const char *path, enum blob_hole kind)
{
    for (const char *end = path; (end = strchr(end + 1, '/'));) {
        const struct cut *above = hole_record_find(record, path, (size_t)(end - path));
        if (above && above->kind == kind && !above->link_target)
            return true;
    }
    return false;
}

bool hole_record_covers(const struct hole_record *record, const struct hole_stop *stop)
{
    return !stop->only_if_writable || stop->in_write_grant ||
           identities_include(&record->write_grants, stop->identity);
}

/* It is said by the command's process, whose failure the other processes clean up after. */
static void refuse(struct hole_record *record, enum status status, const char *message)
{
    if (record->found.refusal)
        return;
    record->found.refusal = message;
    record->found.refusal_status = status;
}

static void refuse_unexamined(struct hole_record *record, const char *path)
{
    refuse(record, STATUS_SETUP,
           text_format(&record->arena, "cannot examine %s: %s", path, strerror(errno)));
}

static struct cut *add_cut(struct hole_record *record, const struct hole_stop *stop,
                           enum blob_hole kind)
{
    struct arena *arena = &record->arena;
    struct hole_findings *found = &record->found;
    if (!hole_record_find(record, stop->path, strlen(stop->path))) {
        struct stat status = {0};
        const char *path = text_duplicate(arena, stop->path), *directory = path_parent(arena, path);
        if (stat(directory, &status) < 0)
            refuse_unexamined(record, directory);
        LIST_PUSH(
            arena, &found->cuts,
            (struct cut){path, .directory_path = directory, .directory = identity_of(&status)});
        *(size_t *)table_value(arena, &found->cut_numbers, path, sizeof(size_t)) =
            found->cuts.count;
    }
    struct cut *cut = hole_record_find(record, stop->path, strlen(stop->path));
    cut->kind = kind == BLOB_HIDE ? kind : cut->kind;
    return cut;
}

/* The command can repoint a link only in a write grant. Anywhere, a process outside can put a file
 * in place of a link to a hidden one. */
static void add_link(const struct recorder *recorder, const struct hole_stop *stop)
{
    char target[BLOB_PATH_SIZE];
    if (!stop->in_write_grant && recorder->kind != BLOB_HIDE)
        return;
    ssize_t size = readlink(stop->path, target, sizeof target);
    if (size < 0) {
        refuse_unexamined(recorder->record, stop->path);
        return;
    }
    struct cut *cut = add_cut(recorder->record, stop, recorder->kind);
    cut->needs_mount |= stop->in_write_grant;
    cut->is_passed |= *stop->rest != '\0';
    cut->link_target = text_copy(&recorder->record->arena, target, (size_t)size);
}

static void add_directory(struct hole_record *record, const char *path)
{
    if (table_find(&record->found.is_listed, path, strlen(path)))
        return;
    path = text_duplicate(&record->arena, path);
    table_add(&record->arena, &record->found.is_listed, path);
    LIST_PUSH(&record->arena, &record->found.directories, path);
}

/* Whether a directory that we cannot look into will be closed to the command too. Landlock does not
 * cover chmod, so one run could close a directory to make us miss a hole, and the next open it
 * again. Its owner cannot be told in a user namespace, so we try what only an owner may do: set its
 * time, to what it is. */
static bool is_closed_to_command(const struct hole_stop *stop)
{
    struct stat status;
    return !stop->in_write_grant && lstat(stop->path, &status) == 0 &&
           utimensat(AT_FDCWD, stop->path,
                     (struct timespec[]){{.tv_nsec = UTIME_OMIT}, status.st_mtim}, 0) < 0 &&
           (errno == EPERM || errno == EROFS);
}

static void record_stop(const struct hole_stop *stop, void *context)
{
    const struct recorder *recorder = context;
    struct hole_record *record = recorder->record;
    struct arena *arena = &record->arena;
    record->found.meets_own_mounts |=
        places_below("/proc", stop->path) || places_below("/dev", stop->path);
    appeared_note(record, stop);
    switch (stop->event) {
    case HOLE_PASSES_DIRECTORY:
        if (stop->in_write_grant)
            add_directory(record, stop->path);
        break;
    case HOLE_PASSES_LINK:
        add_link(recorder, stop);
        break;
    case HOLE_BLOCKED_BY_FILE:
        add_cut(record, stop, BLOB_PROTECT)->needs_mount = true;
        break;
    case HOLE_FOUND:
        if (text_equal(stop->path, "/"))
            refuse(record, STATUS_POLICY, "a protected or hidden path leads to /");
        else if (hole_record_covers(record, stop))
            add_cut(record, stop, recorder->kind)->needs_mount = true;
        break;
    case HOLE_MISSING:
        break;
    case HOLE_UNREADABLE_DIRECTORY:
        if (!is_closed_to_command(stop))
            refuse(record, STATUS_SETUP,
                   text_format(arena,
                               "cannot look for a protected or hidden path in %s; chmod u+rx it",
                               stop->path));
        break;
    case HOLE_BAD_SETTINGS:
        refuse(record, STATUS_POLICY,
               text_format(arena,
                           "cannot tell what git would run, so it cannot be protected: %s: %s",
                           text_escape(arena, stop->path), stop->rest));
        break;
    case HOLE_FAILED:
        refuse_unexamined(record, stop->path);
        break;
    }
}

/* What is inside a protected directory is read-only already, and a mount costs. */
static void drop_needless_mounts(struct hole_record *record)
{
    LIST_EACH (cut, &record->found.cuts)
        if (!cut_is_hidden(cut) && hole_record_is_inside(record, cut->path, BLOB_PROTECT))
            cut->needs_mount = false;
}

void hole_record_walk(struct hole_record *record, struct launch *launch, bool may_be_missing)
{
    struct recorder recorder = {.record = record};
    const struct hole_visitor visitor = {record_stop, &recorder, record->write_grants,
                                         &record->search};
    record->found = (struct hole_findings){0};
    hole_search_forget_paths(&record->search);
    LIST_EACH (hole, &record->holes) {
        const char *root = launch_root(launch, hole->root, false)->path;
        recorder.kind = hole->kind;
        if (!(root && hole_walk(&visitor, hole, root)) && !(hole->flags & BLOB_SKIP_MISSING) &&
            !may_be_missing)
            refuse(record, STATUS_POLICY,
                   text_format(&record->arena,
                               "cannot %s %s, which is missing; create it, or mark it with ?",
                               hole->kind == BLOB_HIDE ? "hide" : "protect",
                               root ? launch_path(launch, hole) : hole->data));
    }
    drop_needless_mounts(record);
}

/* A path that the launch creates can be covered, so it is made before we look. */
static struct identities open_write_grants(struct launch *launch)
{
    struct identities grants = {reserve(launch->blob.counts[BLOB_RULES] * sizeof(struct identity)),
                                0};
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        rule.flags |= rule.flags & BLOB_SKIP_LINK ? BLOB_SKIP_QUIETLY : 0;
        int file = rule.flags & (BLOB_CREATE | BLOB_WRITE) ? launch_open(launch, &rule) : -1;
        if (file < 0)
            continue;
        if (rule.flags & BLOB_WRITE)
            landlock_note_writable(&grants, file);
        close(file);
    }
    return grants;
}

static _Noreturn void run_out_of_memory(void)
{
    die(STATUS_SETUP, "out of memory while looking for protected and hidden paths");
}

void hole_record_take(struct hole_record *record, struct launch *launch, bool has_private_view)
{
    record->arena.exhausted = run_out_of_memory;
    BLOB_EACH (hole, &launch->blob, BLOB_HOLES)
        LIST_PUSH(&record->arena, &record->holes, hole);
    BLOB_EACH (hole, &launch->blob, BLOB_PRIVATE) {
        if (!has_private_view || hole.kind != BLOB_PRIVATE_PROTECT)
            continue;
        hole.kind = BLOB_PROTECT;
        hole.flags = BLOB_SKIP_MISSING;
        LIST_PUSH(&record->arena, &record->holes, hole);
    }
    if (!record->holes.count)
        return;
    record->write_grants = open_write_grants(launch);
    record->search = hole_search_start(&record->arena, &launch->blob,
                                       launch_root(launch, BLOB_ROOT_HOME, false)->path,
                                       launch_root(launch, BLOB_ROOT_CONFIG, false)->path);
    hole_record_walk(record, launch, false);
}
