/* Finds a cgroup that this user may make children in. A cgroup with processes of its own cannot
 * hand controllers down, so limits usually go beside our own cgroup rather than below it. */
#include "stub/blob/format.h"
#include "stub/blob/places.h"
#include "stub/system/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define REMEDY "; start bulle under \"systemd-run --user --scope\", or have one delegated"
#define NONE_DELEGATED "no cgroup is delegated to you" REMEDY

const char *machine_controller_name(unsigned limit)
{
    return limit == BLOB_MEMORY ? "memory" : limit == BLOB_CPU ? "cpu" : "pids";
}

enum line_search { LINE_MISSING, LINE_FOUND, LINES_UNREADABLE };

/* Calls `visit` on each line of a file until it returns true. One too long to hold is skipped. */
static enum line_search find_line(const char *path, bool (*visit)(char *line, void *context),
                                  void *context)
{
    char text[3 * BLOB_PATH_SIZE];
    size_t held = 0;
    bool found = false, overlong = false;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = -1;
    while (file >= 0 && !found && (got = read(file, text + held, sizeof text - held)) > 0) {
        char *line = text, *end = text + held + got;
        for (char *stop; !found && (stop = memchr(line, '\n', (size_t)(end - line)));
             line = stop + 1, overlong = false) {
            *stop = '\0';
            found = !overlong && visit(line, context);
        }
        overlong |= end - line == sizeof text;
        held = overlong ? 0 : (size_t)(end - line);
        memmove(text, line, held);
    }
    if (file >= 0)
        close(file);
    return found ? LINE_FOUND : got < 0 ? LINES_UNREADABLE : LINE_MISSING;
}

struct search {
    char own[BLOB_PATH_SIZE];
    struct delegation *delegation;
};

static bool take_own_cgroup(char *line, void *context)
{
    struct search *search = context;
    return !strncmp(line, "0::", 3) && places_clean(line + 3, search->own);
}

/* mountinfo writes a space in a path as \040. */
static char *take_field(char **line)
{
    char *field = *line, *out = field, *at = field;
    while (*at && *at != ' ') {
        bool escaped = *at == '\\' && strlen(at) > 3;
        *out++ = (char)(escaped ? (at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0') : *at);
        at += escaped ? 4 : 1;
    }
    *line = at + (*at == ' ');
    *out = '\0';
    return field;
}

/* Returns where the line mounts cgroup v2, or NULL; `root` is the cgroup that is seen there. */
static const char *parse_mount(char *line, const char **root)
{
    if (!strstr(line, " - cgroup2 "))
        return NULL;
    for (int skipped = 0; skipped < 3; skipped++)
        take_field(&line);
    *root = take_field(&line);
    return take_field(&line);
}

struct mount_test {
    bool (*holds)(const char *point, void *context);
    void *context;
};

static bool test_mount(char *line, void *context)
{
    const struct mount_test *test = context;
    const char *root, *point = parse_mount(line, &root);
    return point && test->holds(point, test->context);
}

const char *machine_cgroup_exposure(bool (*can_write)(const char *point, void *context),
                                    void *context)
{
    enum line_search result =
        find_line("/proc/self/mountinfo", test_mount, &(struct mount_test){can_write, context});
    return result == LINE_FOUND ? "the policy can write the cgroup files; narrow its write grants"
           : result == LINES_UNREADABLE ? "/proc/self/mountinfo cannot be read"
                                        : NULL;
}

static bool take_mount(char *line, void *context)
{
    struct search *search = context;
    const char *root, *point = parse_mount(line, &root);
    if (!point)
        return false;
    const char *below = places_below(root, search->own);
    search->delegation->mount_size = strlen(point);
    return below && format(search->delegation->parent, BLOB_PATH_SIZE, "%s%s%s", point,
                           *below ? "/" : "", below);
}

static unsigned listed_controllers(int cgroup, const char *file)
{
    char text[256];
    unsigned listed = 0;
    files_read(cgroup, file, text, sizeof text);
    for (unsigned limit = BLOB_MEMORY; limit <= BLOB_PROCESSES; limit++)
        listed |= files_has_word(text, machine_controller_name(limit)) ? 1U << limit : 0;
    return listed;
}

/* The controllers that a child could have, or -1 if we may not make one. */
static int controllers_below(const char *path, unsigned wanted)
{
    char processes[2];
    int cgroup = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), usable = -1;
    if (cgroup < 0)
        return -1;
    if (faccessat(cgroup, ".", W_OK, 0) == 0 && faccessat(cgroup, "cgroup.procs", W_OK, 0) == 0) {
        /* Only the root, which has no type, may have both processes and controllers for children.
         */
        bool can_enable =
            wanted &&
            ((faccessat(cgroup, "cgroup.type", F_OK, 0) < 0 && errno == ENOENT) ||
             (files_read(cgroup, "cgroup.procs", processes, sizeof processes) && !*processes));
        usable =
            !wanted
                ? 0
                : (int)(wanted & listed_controllers(cgroup, can_enable ? "cgroup.controllers"
                                                                       : "cgroup.subtree_control"));
    }
    close(cgroup);
    return usable;
}

/* Whether our cgroup is where systemd mounts it, and is not ours to change. */
static bool is_refused_at_usual_place(const char *own)
{
    static const char *const places[] = {"/sys/fs/cgroup", "/sys/fs/cgroup/unified"};
    char path[BLOB_PATH_SIZE];
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        if (format(path, sizeof path, "%s%s/cgroup.procs", places[i], own) &&
            access(path, W_OK) < 0 && errno == EACCES)
            return true;
    return false;
}

void machine_find_delegation(unsigned wanted, struct delegation *delegation)
{
    struct search search = {.delegation = delegation};
    char path[BLOB_PATH_SIZE];
    bool has_own = find_line("/proc/self/cgroup", take_own_cgroup, &search) == LINE_FOUND;
    /* Reading the table of mounts would take a twentieth of a launch that only has a timeout. */
    if (has_own && !wanted && is_refused_at_usual_place(search.own)) {
        *delegation->parent = '\0';
        delegation->controllers = 0;
        delegation->problem = NONE_DELEGATED;
        return;
    }
    bool mounted = has_own && find_line("/proc/self/mountinfo", take_mount, &search) == LINE_FOUND;
    format(path, sizeof path, "%s", mounted ? delegation->parent : "");
    *delegation->parent = '\0';
    delegation->controllers = 0;
    for (int usable; mounted && (usable = controllers_below(path, wanted)) >= 0;
         *strrchr(path, '/') = '\0') {
        if (!*delegation->parent || (unsigned)usable & ~delegation->controllers) {
            format(delegation->parent, sizeof delegation->parent, "%s", path);
            delegation->controllers = (unsigned)usable;
        }
        if (delegation->controllers == wanted || strlen(path) <= delegation->mount_size)
            break;
    }
    delegation->problem = !mounted ? "cgroup v2 is not mounted, or cannot be seen from here"
                          : !*delegation->parent ? NONE_DELEGATED
                          : delegation->controllers != wanted
                              ? "your cgroup cannot hand down that controller" REMEDY
                              : NULL;
}
