/* make shares its -j slots with sub-makes through a pipe, which MAKEFLAGS names: as two
 * descriptors, or from make 4.4 as a path. A path would need a grant and a place in the view, so it
 * is opened here and handed on as descriptors, which every make accepts. */
#include "compiler/bulle/spawn/spawn.h"
#include "compiler/host/run.h"
#include "stub/blob/names.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char option[] = "--jobserver-auth=";

/* The last before the variables counts. */
static const char *find_address(const char *flags)
{
    const char *found = NULL, *variables = strstr(flags, " -- ");
    for (const char *at = flags; (at = strstr(at, option)) && (!variables || at < variables);)
        found = at += strlen(option);
    return found;
}

/* make closes them for a recipe that is no sub-make, and the numbers may then be anything's. */
static bool is_one_pipe(long reading, long writing)
{
    struct stat one, other;
    return reading > STDERR_FILENO && writing > STDERR_FILENO && reading < INT32_MAX &&
           writing < INT32_MAX && fstat((int)reading, &one) == 0 &&
           fstat((int)writing, &other) == 0 && S_ISFIFO(one.st_mode) &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

static int open_named_pipe(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISFIFO(status.st_mode) && status.st_uid == geteuid() &&
                   text_starts_with(path_name(path), "GMfifo")
               ? open(path, O_RDWR | O_NOFOLLOW)
               : -1;
}

static char *const *with_flags(struct host *host, const char *flags)
{
    text_list variables = {0};
    for (char *const *variable = host->environment; *variable; variable++)
        LIST_PUSH(host->arena, &variables,
                  names_equal(*variable, "MAKEFLAGS")
                      ? text_concat(host->arena, "MAKEFLAGS=", flags)
                      : *variable);
    return run_vector(host->arena, &variables);
}

static void keep(struct arena *arena, struct spawn *spawn, long descriptor)
{
    spawn->kept.capacity = spawn->kept.count;
    LIST_PUSH(arena, &spawn->kept, text_format(arena, "%ld", descriptor));
}

char *const *jobserver_keep(struct host *host, struct spawn *spawn)
{
    struct blob_record decider;
    const char *flags = host_variable(host, "MAKEFLAGS"),
               *address = flags ? find_address(flags) : NULL;
    if (!address || names_decide(spawn->blob, "MAKEFLAGS", &decider) < 0 ||
        decider.kind != BLOB_ENV_PASS)
        return host->environment;
    char *rest;
    long reading = strtol(address, &rest, 10),
         writing = *rest == ',' ? strtol(rest + 1, NULL, 10) : 0;
    bool is_named = text_starts_with(address, "fifo:");
    if (is_named) {
        const char *path = text_until(host->arena, address + strlen("fifo:"), " ");
        reading = open_named_pipe(path);
        writing = reading < 0 ? -1 : open_named_pipe(path);
    }
    if (!is_one_pipe(reading, writing))
        return host->environment;
    keep(host->arena, spawn, reading);
    keep(host->arena, spawn, writing);
    return !is_named ? host->environment
                     : with_flags(host, text_format(host->arena, "%.*s%ld,%ld%s",
                                                    (int)(address - flags), flags, reading, writing,
                                                    address + strcspn(address, " ")));
}
