#include "stub/supervisor/machine.h"

#include "stub/format.h"
#include "stub/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

bool machine_read(int directory, const char *path, char *text, size_t room)
{
    int file = openat(directory, path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : read(file, text, room - 1);
    int error = errno;
    text[size > 0 ? size : 0] = '\0';
    if (file >= 0)
        close(file);
    errno = error;
    return size >= 0;
}

bool machine_write(int directory, const char *path, const char *text)
{
    int file = openat(directory, path, O_WRONLY | O_CLOEXEC);
    bool written = file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text);
    int error = errno;
    if (file >= 0)
        close(file);
    errno = error;
    return written;
}

bool machine_list(const char *path, void (*visit)(const char *name, void *context), void *context)
{
    enum { LENGTH_OFFSET = 16, NAME_OFFSET = 19 };
    _Alignas(8) char entries[4096];
    long size;
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return false;
    while ((size = syscall(SYS_getdents64, directory, entries, sizeof entries)) > 0)
        for (char *entry = entries; entry < entries + size;
             entry += blob_number((uint8_t *)entry + LENGTH_OFFSET, 2))
            visit(entry + NAME_OFFSET, context);
    int error = errno;
    close(directory);
    errno = error;
    return size == 0;
}

bool machine_has_word(const char *text, const char *word)
{
    for (size_t size; *text; text += size + (text[size] != '\0'))
        if ((size = strcspn(text, " \n")) == strlen(word) && !strncmp(text, word, size))
            return true;
    return false;
}

/* A subreaper finds its children by listing /proc, which must therefore be our own. */
static bool can_list_processes(void)
{
    char own[16], named[16] = {0};
    int directory = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return false;
    format(own, sizeof own, "%u", (unsigned)getpid());
    bool ours = readlinkat(directory, "self", named, sizeof named - 1) > 0 && !strcmp(own, named);
    close(directory);
    return ours;
}

struct tree_plan machine_plan_tree(unsigned abi, bool has_cgroup)
{
    /* Without Landlock's signal scope, only a pid namespace keeps the supervisor out of reach. */
    if (abi >= ABI_SCOPES && (has_cgroup || can_list_processes()))
        return (struct tree_plan){.holder = has_cgroup ? TREE_IN_CGROUP : TREE_BY_SUBREAPER};
    const char *problem = machine_try_namespaces(true);
    if (has_cgroup)
        return (struct tree_plan){.holder = TREE_IN_CGROUP, .pid_namespace = !problem};
    return (struct tree_plan){problem ? TREE_UNHELD : TREE_IN_PID_NAMESPACE, !problem, problem};
}

const char *machine_holder_name(enum tree_holder holder)
{
    static const char names[][14] = {"none", "cgroup v2", "subreaper", "pid namespace"};
    return names[holder];
}
