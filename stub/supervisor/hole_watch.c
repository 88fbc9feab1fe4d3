#include "stub/supervisor/hole_watch.h"

#include "stub/blob/places.h"
#include "stub/supervisor/mounts.h"
#include "stub/system/beneath.h"
#include "stub/system/containers/path.h"

#include <errno.h>
#include <sys/inotify.h>

static void watch_directory(struct hole_watch *watch, const char *path)
{
    struct arena *arena = &watch->record->arena;
    int *number = ARENA_NEW(arena, int);
    *number = inotify_add_watch(watch->events, path,
                                IN_CREATE | IN_DELETE | IN_MOVED_TO | IN_MOVE_SELF | IN_ONLYDIR |
                                    IN_DONT_FOLLOW);
    if (*number < 0) {
        watch->must_poll = true;
        return;
    }
    LIST_PUSH(arena, &watch->numbers, *number);
    *table_enter(arena, &watch->directories, (const char *)number, sizeof *number) = (void *)path;
}

/* The directories above a hole come and go too. One that is closed to us, as /home may be, is not
 * worth polling for: the user cannot change it either. */
static void watch_cut(struct hole_watch *watch, const struct cut *cut)
{
    struct arena *arena = &watch->record->arena;
    for (const char *path = cut->path; !text_equal(path, "/");) {
        table_add(arena, &watch->names, strrchr(path, '/') + 1);
        path = path_parent(arena, path);
        if (!text_equal(path, cut->directory_path) && access(path, R_OK) < 0 && errno == EACCES)
            continue;
        if (!table_add(arena, &watch->watched, path))
            return;
        watch_directory(watch, path);
    }
}

static void start_watching(struct hole_watch *watch)
{
    watch->must_poll = false;
    watch->polls_left = 0;
    watch->events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    LIST_EACH (cut, &watch->record->found.cuts)
        watch_cut(watch, cut);
}

static const char *workspace_path(const struct hole_watch *watch)
{
    return watch->launch->roots[BLOB_ROOT_WORKSPACE].path;
}

/* Closing inotify's descriptor can take the kernel ten milliseconds, so a short run only polls. */
void hole_watch_start(struct hole_watch *watch)
{
    enum { FIRST_POLLS = 10 };
    watch->events = -1;
    if (!watch->record->found.cuts.count)
        return;
    /* The launch's own descriptor is from before the namespace. */
    watch->root = (int)must(open("/", O_ROOT), "open /");
    const char *workspace = workspace_path(watch);
    watch->workspace = workspace ? open(workspace, O_ROOT) : -1;
    watch->must_poll = true;
    watch->polls_left = FIRST_POLLS;
    if (git_notes_are_needed(watch->record))
        start_watching(watch);
}

void hole_watch_close(const struct hole_watch *watch)
{
    if (!watch->record->found.cuts.count)
        return;
    close(watch->root);
    if (watch->workspace >= 0)
        close(watch->workspace);
    if (watch->events >= 0)
        close(watch->events);
}

static bool is_mount(int file)
{
    struct kernel_statx status = {0};
    must(syscall(SYS_statx, file, "", AT_EMPTY_PATH, 0, &status), "examine a hole");
    return status.attributes & KERNEL_STATX_IS_MOUNT;
}

static struct stat status_of(int file)
{
    struct stat status;
    must(fstat(file, &status), "examine a hole");
    return status;
}

/* A link as its last part is opened itself. Any other is an error. */
static int open_cut(int root, const struct cut *cut)
{
    int directory = beneath_open(root, cut->directory_path + 1, 0);
    if (directory < 0)
        return -1;
    int file = openat(directory, path_name(cut->path), O_NAME_ONLY | O_NOFOLLOW), error = errno;
    close(directory);
    errno = error;
    return file;
}

/* By descriptor throughout, since the command can change what the name leads to meanwhile. Returns
 * false if the file has been replaced once more. */
static bool cut_again(const struct cut *cut, int file)
{
    return mounts_attach_on(cut_is_hidden(cut)
                                ? mounts_create_blank(S_ISDIR(status_of(file).st_mode))
                                : mounts_clone_named(file, cut->path, MOUNT_READ_ONLY),
                            file, cut->path);
}

static bool is_shown_in_private_view(struct hole_watch *watch, const struct cut *cut)
{
    if (!watch->layout.parts)
        watch->layout = private_layout_find(watch->launch, NULL);
    return private_layout_grants(&watch->layout, cut->directory_path);
}

/* The view's root lies on top of ours, where ".." leads. The directories above a grant are the
 * view's own, and the command can rename them. Returns false if the hole is so out of our reach. */
static bool cut_in_private_view(struct hole_watch *watch, const struct cut *cut)
{
    int root = (int)must(open("/..", O_ROOT), "open the private view"),
        directory = beneath_open(root, cut->directory_path + 1, 0);
    struct stat seen = directory < 0 ? (struct stat){0} : status_of(directory);
    bool is_in_place = identity_equal(identity_of(&seen), cut->directory);
    int file = is_in_place ? openat(directory, path_name(cut->path), O_NAME_ONLY | O_NOFOLLOW) : -1;
    bool is_within_reach = is_in_place && (file >= 0 || errno == ENOENT);
    if (file >= 0 && !is_mount(file))
        cut_again(cut, file);
    if (file >= 0)
        close(file);
    if (directory >= 0)
        close(directory);
    close(root);
    return is_within_reach || !is_shown_in_private_view(watch, cut);
}

/* One that comes back has no watch, and may well have the same inode number. */
static void forget_directory(struct hole_watch *watch, const char *path)
{
    watch->must_poll = true;
    LIST_EACH (cut, &watch->record->found.cuts)
        if (places_below(path, cut->path))
            cut->directory = (struct identity){0};
}

/* Returns whether any of them may concern a hole. */
static bool read_events(struct hole_watch *watch)
{
    _Alignas(struct inotify_event) char bytes[4096];
    bool is_of_interest = false;
    const struct inotify_event *event;
    for (ssize_t size;
         watch->events >= 0 && (size = read(watch->events, bytes, sizeof bytes)) > 0;) {
        for (char *at = bytes; at < bytes + size; at += sizeof *event + event->len) {
            event = (const struct inotify_event *)at;
            const char *directory =
                table_find(&watch->directories, (const char *)&event->wd, sizeof event->wd);
            if (directory && event->mask & (IN_IGNORED | IN_MOVE_SELF))
                forget_directory(watch, directory);
            is_of_interest |=
                !event->len || table_find(&watch->names, event->name, strlen(event->name));
            if (event->len && directory)
                git_notes_see(&watch->git, directory, event->name, event->mask & IN_DELETE);
        }
    }
    return is_of_interest;
}

/* The events are read after the look, since one that says it has gone comes before a new one can
 * have its number. */
static bool has_same_directory(struct hole_watch *watch, const struct cut *cut)
{
    struct stat directory;
    bool exists = stat(cut->directory_path, &directory) == 0;
    watch->has_news |= read_events(watch);
    return exists && identity_equal(identity_of(&directory), cut->directory);
}

static bool is_watched(const struct hole_record *record, const struct cut *cut)
{
    /* Our /proc/self is not the command's, and what is inside a hidden directory is out of sight.
     */
    return (cut->needs_mount || cut->link_target) && !places_below("/proc", cut->path) &&
           !hole_record_is_inside(record, cut->path, BLOB_HIDE);
}

/* Whether a mount on what is there now would guard all that the cut did. What a link to somewhere
 * new leads to is not covered, and nor is what a directory in place of a passed link holds. */
static bool can_stand_for(const struct cut *cut, int file)
{
    char target[BLOB_PATH_SIZE] = {0};
    if (readlinkat(file, "", target, sizeof target - 1) < 0)
        return !cut->is_passed;
    return cut->link_target && text_equal(cut->link_target, target);
}

/* Returns false if it stays open. */
static bool mend(struct hole_watch *watch, struct cut *cut, int file)
{
    enum { MOST_MISSES = 50 };
    bool is_link = S_ISLNK(status_of(file).st_mode);
    if (!can_stand_for(cut, file))
        return false;
    if (is_link && !cut->needs_mount)
        return true;
    /* A new directory is not pinned, and a bubble may show the file under any name. */
    if (watch->launch->blob.counts[BLOB_VIEW] || !has_same_directory(watch, cut))
        return false;
    if (!is_link)
        cut->link_target = NULL;
    if (watch->has_private_view && !cut_in_private_view(watch, cut))
        return false;
    cut->needs_mount = cut->was_replaced = true;
    /* The command too can replace it now, and must not keep it open that way. */
    cut->misses = cut_again(cut, file) ? 0 : cut->misses + 1;
    watch->has_news |= cut->misses != 0;
    return cut->misses < MOST_MISSES;
}

/* The command and its grant go with the workspace, while we look for the holes by their paths. */
static bool has_workspace_moved(const struct hole_watch *watch)
{
    struct stat own = status_of(watch->workspace), named;
    bool is_in_place = stat(workspace_path(watch), &named) == 0 &&
                       identity_equal(identity_of(&own), identity_of(&named));
    return !is_in_place && own.st_nlink > 0;
}

static bool check_cut(struct hole_watch *watch, struct cut *cut)
{
    int file = open_cut(watch->root, cut);
    if (file < 0) {
        bool is_missing = errno == ENOENT || errno == ENOTDIR;
        /* Its directory may have gone too, and inotify does not say so while a mount holds that. */
        watch->must_poll |= !has_same_directory(watch, cut);
        watch->workspace_moved = is_missing && watch->workspace >= 0 &&
                                 places_below(workspace_path(watch), cut->path) &&
                                 has_workspace_moved(watch);
        return is_missing && !watch->workspace_moved;
    }
    bool is_sound = is_mount(file) || mend(watch, cut, file);
    close(file);
    return is_sound;
}

static void check_cuts(struct hole_watch *watch)
{
    do {
        watch->has_news = false;
        LIST_EACH (cut, &watch->record->found.cuts)
            if (!watch->lost && is_watched(watch->record, cut) && !check_cut(watch, cut))
                watch->lost = cut->path;
    } while (watch->has_news);
}

void hole_watch_check(struct hole_watch *watch)
{
    if (!read_events(watch) && !watch->must_poll)
        return;
    if (watch->polls_left && !--watch->polls_left)
        start_watching(watch);
    check_cuts(watch);
}

/* Closing inotify's descriptor waits until the kernel has freed its watches, which takes some ten
 * milliseconds if that begins only then. If they are removed first, and the kernel is given the
 * processor for a moment, it mostly does not wait. */
void hole_watch_finish(struct hole_watch *watch)
{
    enum { MICROSECONDS_FOR_KERNEL = 150 };
    if (read_events(watch) || watch->must_poll)
        check_cuts(watch);
    LIST_EACH (number, &watch->numbers)
        inotify_rm_watch(watch->events, *number);
    if (watch->numbers.count)
        usleep(MICROSECONDS_FOR_KERNEL);
}

void hole_watch_report(struct hole_watch *watch)
{
    struct arena *arena = &watch->record->arena;
    LIST_EACH (cut, &watch->record->found.cuts) {
        if (cut->was_replaced)
            say("note: %s was replaced during the run, and was open to the command until it was "
                "%s again a moment later",
                text_escape(arena, cut->path), cut_is_hidden(cut) ? "hidden" : "protected");
        cut->was_replaced = false;
    }
    if (watch->workspace_moved)
        say("the command was ended, because the workspace %s was moved and could no longer be "
            "guarded; start it again in the new place",
            text_escape(arena, workspace_path(watch)));
    else if (watch->lost)
        say("the command was ended, because %s was replaced and could not be guarded again; a new "
            "run will guard it",
            text_escape(arena, watch->lost));
    git_notes_print(&watch->git, watch->record, workspace_path(watch));
    watch->git = (struct git_notes){0};
}
