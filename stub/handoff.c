/* Passes a launch that needs a parent or namespaces to bulle-supervisor, with the very bytes that
 * were validated here. */
#include "stub/blob_file.h"
#include "stub/launch.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool needs_supervisor(const struct blob *blob)
{
    return (blob->counts[BLOB_LIMITS] && blob_first(blob, BLOB_LIMITS).kind < BLOB_OPEN_FILES) ||
           blob->counts[BLOB_HOLES] || blob->counts[BLOB_VIEW] ||
           blob_first(blob, BLOB_NETWORK).kind == BLOB_NETWORK_PRIVATE;
}

static const char *supervisor_path(void)
{
    char self[BLOB_PATH_SIZE] = {0};
    must(readlink("/proc/self/exe", self, sizeof self - 1), "find bulle-supervisor without /proc");
    *strrchr(self, '/') = '\0';
    return make_path("%s/bulle-supervisor", self);
}

void launch_hand_off(const struct launch *launch)
{
    if (!needs_supervisor(&launch->blob))
        return;
    size_t words = 0;
    while (launch->command && launch->command[words])
        words++;
    const char **arguments = reserve((words + launch->kept_count + 6) * sizeof(char *)),
               **next = arguments;
    *next++ = supervisor_path();
    *next++ = make_path("--fd=%u",
                        (unsigned)must(blob_file_seal(&launch->blob), "hold the policy in memory"));
    /* We are in the workspace already. */
    *next++ = "-C=.";
    if (launch->strict)
        *next++ = "--strict";
    for (size_t i = 0; i < launch->kept_count; i++)
        *next++ = make_path("--keep-fd=%u", (unsigned)launch->kept[i]);
    *next++ = "--";
    for (size_t i = 0; i < words; i++)
        *next++ = launch->command[i];
    execve(arguments[0], (char **)arguments, launch->parent_environment);
    die(STATUS_NO_BACK_END,
        "this policy needs %s, which cannot be run: %s; install it beside bulle-exec", arguments[0],
        strerror(errno));
}
