/* Finds the command and executes it. By then the process is confined, so whatever the search
 * turns up has no more than the blob's rights. */
#include "stub/blob/places.h"
#include "stub/exec/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

void launch_choose_command(struct launch *launch)
{
    char **given = launch->command;
    size_t count = 0;
    /* A command that starts with a dash is more arguments for the stored one. */
    if (given && (**given != '-' || !launch->blob.counts[BLOB_COMMAND]))
        return;
    if (!launch->blob.counts[BLOB_COMMAND])
        die(STATUS_USAGE, "the policy stores no command; give one after --");
    while (given && given[count])
        count++;
    char **next = launch->command =
        reserve((launch->blob.counts[BLOB_COMMAND] + count + 1) * sizeof(char *));
    BLOB_EACH (record, &launch->blob, BLOB_COMMAND) {
        if (record.kind == BLOB_ARGUMENT)
            *next++ = (char *)record.data;
        else
            launch->program = launch_path(launch, &record);
    }
    while (count--)
        *next++ = *given++;
}

/* A text file with no "#!" line is a shell script, as it is for execvp. */
static void execute_with_shell(struct launch *launch, const char *path)
{
    size_t count = 1;
    while (launch->command[count])
        count++;
    const char **arguments = reserve((count + 2) * sizeof(char *));
    arguments[0] = "/bin/sh";
    arguments[1] = path;
    memcpy(arguments + 2, launch->command + 1, count * sizeof(char *));
    execve(arguments[0], (char **)arguments, launch->environment);
    launch_explain_failure(launch, arguments[0], errno);
}

/* The shell would try to read a damaged or foreign binary as commands. */
static bool is_binary(const char *path)
{
    char magic[4] = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return read(file, magic, sizeof magic) > 0 && !memcmp(magic, "\177ELF", sizeof magic);
}

static int try_path(struct launch *launch, const char *path)
{
    execve(path, launch->command, launch->environment);
    int error = errno;
    if (error == ENOEXEC && !is_binary(path))
        execute_with_shell(launch, path);
    return error;
}

/* The first file that was there and would not run: the one to explain if nothing else does. */
struct failure {
    const char *path;
    int error;
};

static void try_directory(struct launch *launch, const char *directory, size_t size,
                          struct failure *first)
{
    char path[BLOB_PATH_SIZE];
    if (size + 2 >= sizeof path)
        return;
    memcpy(path, directory, size);
    if (!format(path + size, sizeof path - size, "%s/%s", size ? "" : ".", launch->command[0]) ||
        access(path, F_OK) < 0)
        return;
    int error = try_path(launch, path);
    if (!first->path)
        *first = (struct failure){make_path("%s", path), error};
}

static void try_list(struct launch *launch, const char *list, struct failure *first)
{
    while (list) {
        const char *colon = strchr(list, ':');
        try_directory(launch, list, colon ? (size_t)(colon - list) : strlen(list), first);
        list = colon ? colon + 1 : NULL;
    }
}

void launch_execute(struct launch *launch)
{
    const char *name = launch->command[0];
    const char *known = strchr(name, '/') ? name : launch->program;
    if (known)
        launch_explain_failure(launch, known, try_path(launch, known));

    struct failure first = {0};
    if (*name) {
        const char *inherited = places_variable(launch->parent_environment, "PATH");
        try_list(launch, places_variable(launch->environment, "PATH"), &first);
        try_list(launch, inherited ? inherited : "/usr/bin:/bin", &first);
    }
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        const char *directory =
            *name && rule.flags & BLOB_EXECUTE ? launch_path(launch, &rule) : NULL;
        if (directory && !(rule.flags & BLOB_WRITE))
            try_directory(launch, directory, strlen(directory), &first);
    }
    if (first.path)
        launch_explain_failure(launch, first.path, first.error);
    die(STATUS_NOT_FOUND, "command not found: \"%s\" is not on PATH or in an executable grant",
        name);
}
