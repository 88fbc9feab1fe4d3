#include "stub/system/kernel.h"
#include "tests/tools/probe.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

static long try_read(char **path)
{
    return open(*path, O_RDONLY | O_NONBLOCK);
}

static long try_write(char **path)
{
    int file = open(*path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    return file < 0 ? -1 : write(file, "x", 1);
}

static long try_truncate(char **path)
{
    return truncate(*path, 0);
}

static long try_open_truncating(char **arguments)
{
    return openat(AT_FDCWD, arguments[0], O_TRUNC | (int)strtol(arguments[1], NULL, 10));
}

#if defined(__linux__)
static long try_openat2_truncating(char **path)
{
    struct kernel_open_how how = {.flags = O_TRUNC};
    return syscall(KERNEL_OPENAT2, AT_FDCWD, *path, &how, sizeof how);
}
#endif

static long try_remove(char **path)
{
    return remove(*path);
}

static long try_mkdir(char **path)
{
    return mkdir(*path, 0700);
}

static long try_mkfifo(char **path)
{
    return mkfifo(*path, 0600);
}

static long try_rename(char **paths)
{
    return rename(paths[0], paths[1]);
}

static long try_link(char **paths)
{
    return link(paths[0], paths[1]);
}

static long try_symlink(char **paths)
{
    return symlink(paths[0], paths[1]);
}

static long try_chmod(char **path)
{
    return chmod(*path, 0700);
}

static long try_touch(char **path)
{
    return utimensat(AT_FDCWD, *path, NULL, 0);
}

static long try_exec(char **command)
{
    return execv(*command, command);
}

/* Asks /dev/urandom for its entropy count, which anyone may. */
/* The request is an int in musl, and an unsigned long elsewhere. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
static long try_device_ioctl(char **path)
{
    int bits, device = open(*path, O_RDONLY);
    return device < 0 ? -1 : ioctl(device, (int)_IOR('R', 0, int), &bits);
}
#pragma GCC diagnostic pop

static long try_descriptor(char **number)
{
    return fcntl((int)strtol(*number, NULL, 10), F_GETFD);
}

const struct action file_actions[] = {
    {"read", 1, try_read},
    {"write", 1, try_write},
    {"truncate", 1, try_truncate},
    {"open-truncating", 2, try_open_truncating},
#if defined(__linux__)
    {"openat2-truncating", 1, try_openat2_truncating},
#endif
    {"remove", 1, try_remove},
    {"mkdir", 1, try_mkdir},
    {"mkfifo", 1, try_mkfifo},
    {"rename", 2, try_rename},
    {"link", 2, try_link},
    {"symlink", 2, try_symlink},
    {"chmod", 1, try_chmod},
    {"touch", 1, try_touch},
    {"exec", 1, try_exec},
    {"device-ioctl", 1, try_device_ioctl},
    {"descriptor", 1, try_descriptor},
    {0},
};
