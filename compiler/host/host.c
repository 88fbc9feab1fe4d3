#include "compiler/host/host.h"

#include "stub/blob/places.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#if defined(__APPLE__)
#include <mach-o/dyld.h>
#endif

struct host host_start(struct report *report, char *const *environment)
{
    return (struct host){.arena = report->arena, .report = report, .environment = environment};
}

const char *host_variable(const struct host *host, const char *name)
{
    const char *value = places_variable(host->environment, name);
    return value && *value ? value : NULL;
}

/* NULL if the working directory is gone. */
static const char *host_directory(struct host *host)
{
    char path[BLOB_PATH_SIZE];
    if (!host->directory && getcwd(path, sizeof path))
        host->directory = text_duplicate(host->arena, path);
    return host->directory;
}

const char *host_absolute(struct host *host, const char *path)
{
    const char *directory = *path == '/' ? "/" : host_directory(host);
    return path_join(host->arena, directory ? directory : "/proc/self/cwd", path);
}

const char *host_expand_home(struct host *host, const char *path)
{
    const char *home = host_variable(host, "HOME");
    return home && path_within("~", path) ? text_concat(host->arena, home, path + 1) : path;
}

static const char *read_link(struct host *host, const char *path)
{
    char target[BLOB_PATH_SIZE];
    ssize_t size = readlink(path, target, sizeof target);
    return size > 0 ? text_copy(host->arena, target, (size_t)size) : NULL;
}

static const char *find_self(struct host *host)
{
#if defined(__APPLE__)
    char path[BLOB_PATH_SIZE];
    uint32_t size = sizeof path;
    return _NSGetExecutablePath(path, &size) ? NULL : host_follow(host, path).real;
#else
    return read_link(host, "/proc/self/exe");
#endif
}

const char *host_sibling(struct host *host, const char *name)
{
    host->self = host->self ? host->self : find_self(host);
    return host->self ? path_join(host->arena, path_parent(host->arena, host->self), name) : NULL;
}

const struct host_file *host_examine(struct host *host, const char *path)
{
    void **known = table_enter(host->arena, &host->examined, path, strlen(path));
    if (*known)
        return *known;
    struct host_file *file = *known = ARENA_NEW(host->arena, struct host_file);
    struct stat status;
    if (lstat(path, &status) < 0) {
        file->error = errno;
        file->kind = errno == EACCES ? HOST_HIDDEN : HOST_MISSING;
    } else if (S_ISLNK(status.st_mode)) {
        file->target = read_link(host, path);
        file->kind = file->target ? HOST_LINK : HOST_HIDDEN;
    } else {
        file->kind = S_ISDIR(status.st_mode)   ? HOST_DIRECTORY
                     : S_ISREG(status.st_mode) ? HOST_FILE
                                               : HOST_SPECIAL;
        file->executable = file->kind == HOST_FILE && status.st_mode & 0111;
        file->identity[0] = (uint64_t)status.st_dev;
        file->identity[1] = status.st_ino;
    }
    return file;
}

void host_forget_files(struct host *host)
{
    host->examined = (struct table){0};
}

bool host_exists(enum host_kind kind)
{
    return kind != HOST_MISSING && kind != HOST_HIDDEN;
}

const char *host_process_link(const char *path, const char *directory)
{
    if (text_is_among(path, TEXTS("/proc/self/root", "/proc/thread-self/root")))
        return "/";
    return text_is_among(path, TEXTS("/proc/self/cwd", "/proc/thread-self/cwd")) ? directory : NULL;
}

static const char *follow_link(struct host *host, struct host_walk *walk, const char *link,
                               const char *target, const char *rest)
{
    LIST_PUSH(host->arena, &walk->links, link);
    walk->real = *target == '/' ? "/" : walk->real;
    walk->kind = HOST_DIRECTORY;
    return text_concat(host->arena, target, rest);
}

/* Walks by name below /proc/self, and returns what is left if the path leads out again. Where ".."
 * follows a link that only the process could resolve, the walk ends at that link. */
static const char *cross_process(struct host *host, struct host_walk *walk, bool is_thread,
                                 const char *rest)
{
    walk->real = "/proc/self";
    walk->kind = HOST_SPECIAL;
    while (*(rest += strspn(rest, "/"))) {
        const char *name = text_until(host->arena, rest, "/");
        rest += strlen(name);
        bool is_up = text_equal(name, ".."), is_at_top = text_equal(walk->real, "/proc/self");
        if (is_up && is_at_top && is_thread) {
            name = "task";
            is_thread = false;
        } else if (is_up && is_at_top) {
            walk->real = "/proc";
            walk->kind = HOST_DIRECTORY;
            return rest;
        } else if (is_up && host_examine(host, walk->real)->kind != HOST_DIRECTORY) {
            walk->kind = HOST_MISSING;
            break;
        }
        walk->real = path_tidy(host->arena, path_join(host->arena, walk->real, name));
        const char *target =
            walk->process_directory ? host_process_link(walk->real, walk->process_directory) : NULL;
        if (target && walk->links.count < PLACES_MOST_LINKS)
            return follow_link(host, walk, walk->real, target, rest);
    }
    return "";
}

/* Takes the first name of `path` as a step, and returns what is left to walk. */
static const char *step(struct host *host, struct host_walk *walk, const char *path)
{
    size_t size = strcspn(path, "/");
    const char *rest = path + size;
    if (size == 1 && path[0] == '.')
        return rest;
    if (size == 2 && path[0] == '.' && path[1] == '.') {
        LIST_PUSH(host->arena, &walk->left, walk->real);
        walk->real = path_parent(host->arena, walk->real);
        return rest;
    }
    const char *next = path_join_name(host->arena, walk->real, path, size);
    bool is_thread = text_equal(next, "/proc/thread-self");
    if (is_thread || text_equal(next, "/proc/self"))
        return cross_process(host, walk, is_thread, rest);
    const struct host_file *file = host_examine(host, next);
    if (file->kind == HOST_LINK && walk->links.count < PLACES_MOST_LINKS)
        return follow_link(host, walk, next, file->target, rest);
    walk->real = next;
    walk->kind = file->kind == HOST_LINK ? HOST_MISSING : file->kind;
    walk->executable = file->executable;
    walk->is_not_found = file->error == ENOENT;
    return rest;
}

/* The walk has come to something that is no directory, and `rest` is still to go. */
static void stop_short(struct arena *arena, struct host_walk *walk, const char *rest)
{
    const char *last = walk->real;
    walk->real = path_tidy(arena, path_join(arena, last, rest));
    if (!path_within(last, walk->real) || (host_exists(walk->kind) && text_equal(last, walk->real)))
        walk->dead_end = last;
    walk->obstacle = walk->kind == HOST_FILE ? last : NULL;
    walk->kind = walk->kind == HOST_HIDDEN ? HOST_HIDDEN : HOST_MISSING;
    walk->executable = false;
}

struct host_walk host_walk(struct host *host, const char *start, const char *path)
{
    return host_walk_as_process(host, start, path, NULL);
}

struct host_walk host_walk_as_process(struct host *host, const char *start, const char *path,
                                      const char *directory)
{
    struct host_walk walk = {
        .real = *path == '/' ? "/" : start, .kind = HOST_DIRECTORY, .process_directory = directory};
    while (*(path += strspn(path, "/"))) {
        if (walk.kind != HOST_DIRECTORY) {
            stop_short(host->arena, &walk, path);
            break;
        }
        path = step(host, &walk, path);
    }
    return walk;
}

struct host_walk host_follow(struct host *host, const char *path)
{
    return host_walk(host, "/", host_absolute(host, path));
}

text_list host_list(struct host *host, const char *directory)
{
    return host_list_some(host, directory, NULL, NULL);
}

text_list host_list_some(struct host *host, const char *directory,
                         bool (*wanted)(const char *name, void *context), void *context)
{
    text_list names = {0};
    DIR *stream = opendir(directory);
    if (!stream)
        return names;
    for (const struct dirent *entry; errno = 0, (entry = readdir(stream));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..") &&
            (!wanted || wanted(entry->d_name, context)))
            LIST_PUSH(host->arena, &names, text_duplicate(host->arena, entry->d_name));
    int error = errno;
    closedir(stream);
    text_list_sort(&names);
    LIST_PUSH(host->arena, &host->inputs, directory);
    errno = error;
    return names;
}

static bool user_can_change(struct host *host, const char *real)
{
    /* Root can change anything, so for root the question is whether this is a system's file. */
    static const char *const system[] = {"/usr", "/bin", "/sbin", "/opt", "/nix/store", NULL};
    uid_t user = geteuid();
    if (user == 0 && !path_within_any(system, real) && !text_equal(real, "/") &&
        !path_within("/etc", real))
        return true;
    for (;; real = path_parent(host->arena, real)) {
        struct stat status;
        if (stat(real, &status) < 0)
            return true;
        if (user == 0 ? status.st_uid != 0 || status.st_mode & S_IWOTH
                      : status.st_uid == user || access(real, W_OK) == 0)
            return true;
        if (text_equal(real, "/"))
            return false;
    }
}

bool host_user_can_replace(struct host *host, const char *path)
{
    struct host_walk walk = host_walk(host, "/", path);
    LIST_EACH (link, &walk.links)
        if (user_can_change(host, path_parent(host->arena, *link)))
            return true;
    return user_can_change(host, walk.real);
}

const char *host_time_from_now(struct arena *arena, uint64_t seconds)
{
    char text[32];
    struct tm parts;
    time_t moment = time(NULL) + (time_t)seconds;
    return text_copy(arena, text,
                     strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&moment, &parts)));
}
