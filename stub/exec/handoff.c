/* Passes a launch that needs a parent or namespaces to bulle-supervisor, with the very bytes that
 * were validated here. */
#include "stub/blob/blob_file.h"
#include "stub/exec/launch.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

const char *launch_sibling(const char *name)
{
    char self[BLOB_PATH_SIZE] = {0};
    must(readlink("/proc/self/exe", self, sizeof self - 1), "find our programs without /proc");
    *strrchr(self, '/') = '\0';
    return make_path("%s/%s", self, name);
}

void launch_report_missing(const char *program)
{
    die(STATUS_NO_BACK_END,
        "this policy needs %s, which cannot be run: %s; install it beside bulle-exec", program,
        strerror(errno));
}

const char *launch_daemon_directory(const struct blob_record *daemon)
{
    return make_path("/%s%u", daemon->data, (unsigned)geteuid());
}

/* Only the supervisor can tell whether the command would reach it. */
static bool may_meet_daemon(const struct blob *blob)
{
    BLOB_EACH (daemon, blob, BLOB_DAEMONS)
        if (access(launch_daemon_directory(&daemon), F_OK) == 0 || errno != ENOENT)
            return true;
    return false;
}

void launch_hand_off(const struct launch *launch)
{
    if (!(launch->blob.needs & BLOB_NEEDS_SUPERVISOR) && !launch->status_descriptor &&
        !may_meet_daemon(&launch->blob))
        return;
    size_t words = 0;
    while (launch->command && launch->command[words])
        words++;
    const char **arguments = reserve((words + launch->kept_count + 2 * launch->given_count + 10) *
                                     sizeof(char *)),
               **next = arguments;
    *next++ = launch_sibling("bulle-supervisor");
    *next++ = make_path("--fd=%u",
                        (unsigned)must(blob_file_seal(&launch->blob), "hold the policy in memory"));
    /* We are in the workspace already. */
    *next++ = "-C=.";
    if (launch->strict)
        *next++ = "--strict";
    if (runtime_volume)
        *next++ = "--quiet";
    if (launch->status_descriptor)
        *next++ = make_path("--status-fd=%u", (unsigned)launch->status_descriptor);
    if (launch->start_directory) {
        *next++ = "--cwd";
        *next++ = launch->start_directory;
    }
    for (size_t i = 0; i < launch->given_count; i++) {
        *next++ = "--with";
        *next++ = launch->given_paths[i];
    }
    for (size_t i = 0; i < launch->kept_count; i++)
        *next++ = make_path("--keep-fd=%u", (unsigned)launch->kept[i]);
    *next++ = "--";
    for (size_t i = 0; i < words; i++)
        *next++ = launch->command[i];
    execve(arguments[0], (char **)arguments, launch->parent_environment);
    launch_report_missing(arguments[0]);
}
