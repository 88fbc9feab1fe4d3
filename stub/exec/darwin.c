/* The macOS back end: hands the stored profile to sandbox-exec, with the roots as its parameters.
 * It has been compiled for a Mac and tested on Linux against a stand-in, but never run on a Mac. */
#include "stub/blob/places.h"
#include "stub/exec/launch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A parameter must have a value, and nothing can be made under this one. */
#define NOWHERE "/var/empty/unset"

static const char *sandbox_exec(void)
{
#if defined(BULLE_TESTING)
    if (getenv("BULLE_TEST_SANDBOX_EXEC"))
        return getenv("BULLE_TEST_SANDBOX_EXEC");
#endif
    return "/usr/bin/sandbox-exec";
}

void launch_check_kernel(struct launch *launch)
{
    if (!launch->blob.counts[BLOB_OUTER] && access(sandbox_exec(), X_OK) < 0)
        die(STATUS_NO_BACK_END, "cannot run %s: %s", sandbox_exec(), strerror(errno));
    BLOB_EACH (limit, &launch->blob, BLOB_LIMITS) {
        if (limit.kind == BLOB_TIMEOUT)
            die(STATUS_NO_BACK_END, "--timeout cannot be enforced on macOS, which has no way to "
                                    "end a whole process tree");
        if (blob_record_needs(BLOB_LIMITS, limit.kind) & BLOB_NEEDS_CGROUP)
            say("--%s is not enforced here: macOS has no per-process-tree %s",
                blob_limit_name(limit.kind),
                limit.kind == BLOB_MEMORY ? "memory cap"
                : limit.kind == BLOB_CPU  ? "CPU quota"
                                          : "process cap");
        if (limit.flags & BLOB_LIMIT_STRICT)
            die(STATUS_USAGE, "refusing to run, because of --strict-limits");
    }
}

/* There is no supervisor here, and the reader admits nothing that would need one but the limits. */
void launch_hand_off(const struct launch *launch)
{
    if (launch->status_descriptor)
        die(STATUS_NO_BACK_END, "--status-fd needs a supervisor, which macOS does not have");
}

static const char *profile_text(const struct blob *blob)
{
    char *text = reserve(blob->size), *end = text;
    BLOB_EACH (part, blob, BLOB_SEATBELT)
        end = stpcpy(end, part.data);
    return text;
}

/* Seatbelt matches real paths. A root that the profile does not use is not bound, or made. */
static const char *root_parameter(struct launch *launch, const char *profile, enum blob_root which)
{
    char real[BLOB_PATH_SIZE];
    const char *name = blob_root_name(which) + 1;
    const char *path = strstr(profile, make_path("(param \"%s\")", name))
                           ? launch_root(launch, which, false)->path
                           : NULL;
    return make_path("%s=%s", name, !path ? NOWHERE : realpath(path, real) ? real : path);
}

static const char *terminal_parameter(void)
{
    const char *name = NULL;
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO && !name; descriptor++)
        name = ttyname(descriptor);
    return make_path("TERMINAL=%s", name ? name : NOWHERE);
}

static const char *find_in(const char *list, const char *name)
{
    for (size_t size; list && *list; list += size + (list[size] == ':')) {
        size = strcspn(list, ":");
        char *directory = memcpy(reserve(size + 1), list, size);
        const char *path = make_path("%s/%s", size ? directory : ".", name);
        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

static const char *find_program(const struct launch *launch)
{
    const char *name = launch->command[0], *path = strchr(name, '/') ? name : launch->program;
    const char *lists[] = {places_variable(launch->environment, "PATH"),
                           places_variable(launch->parent_environment, "PATH"), "/usr/bin:/bin"};
    for (size_t i = 0; !path && i < sizeof lists / sizeof *lists; i++)
        path = find_in(lists[i], name);
    if (!path || access(path, F_OK) < 0)
        die(STATUS_NOT_FOUND, "command not found: \"%s\"", name);
    return *path == '-' ? make_path("./%s", path) : path;
}

/* They are listed, not counted through: one may lie above the current limit. */
static void close_descriptors_at_exec(const struct launch *launch)
{
    DIR *open_ones = opendir("/dev/fd");
    if (!open_ones)
        die(STATUS_SETUP, "cannot list the open descriptors: %s", strerror(errno));
    for (const struct dirent *entry; (entry = readdir(open_ones));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO)
            fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    closedir(open_ones);
    for (size_t i = 0; i < launch->kept_count; i++)
        must(fcntl(launch->kept[i], F_SETFD, 0), "keep a descriptor");
}

static const char **add_sandbox_arguments(struct launch *launch, const char **next)
{
    const char *profile = profile_text(&launch->blob);
    *next++ = sandbox_exec();
    *next++ = "-p";
    *next++ = profile;
    for (enum blob_root root = BLOB_ROOT_WORKSPACE; root <= BLOB_ROOT_RUNTIME; root++) {
        *next++ = "-D";
        *next++ = root_parameter(launch, profile, root);
    }
    *next++ = "-D";
    *next++ = terminal_parameter();
    *next++ = "--";
    return next;
}

void launch_confine_and_exec(struct launch *launch)
{
    size_t count = 1;
    launch_enter_start_directory(launch);
    BLOB_EACH (rule, &launch->blob, BLOB_RULES)
        if (rule.flags & BLOB_CREATE)
            close(launch_open(launch, &rule));
    while (launch->command[count])
        count++;
    const char **arguments = reserve((count + 2 * (size_t)BLOB_ROOT_COUNT + 8) * sizeof(char *));
    /* Seatbelt cannot be entered twice, so under an outer sandbox it is left out. */
    const char **next =
        launch->blob.counts[BLOB_OUTER] ? arguments : add_sandbox_arguments(launch, arguments);
    *next++ = find_program(launch);
    memcpy(next, launch->command + 1, count * sizeof(char *));
    close_descriptors_at_exec(launch);
    launch_set_rlimits(launch);
    execve(arguments[0], (char **)arguments, launch->environment);
    die(STATUS_NOT_EXECUTABLE, "cannot run %s: %s", arguments[0], strerror(errno));
}
