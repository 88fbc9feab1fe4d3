/* call NAME: makes a system call with invalid arguments, so that it has no effect, and prints
 * EPERM, ENOSYS or, for any other answer, "reached". The numbers come from the target's own
 * headers, and not from libseccomp, so they are a second opinion on those in the filter. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CALL(name)                                                                                 \
    {                                                                                              \
#name, SYS_##name, -1                                                                      \
    }

static const struct {
    const char *name;
    long number, second;
} calls[] = {
    CALL(io_uring_setup),
    CALL(io_uring_enter),
    CALL(io_uring_register),
    CALL(add_key),
    CALL(request_key),
    CALL(keyctl),
    CALL(bpf),
    CALL(mount),
    CALL(umount2),
    CALL(pivot_root),
    CALL(open_tree),
    CALL(move_mount),
    CALL(fsopen),
    CALL(fsconfig),
    CALL(fsmount),
    CALL(fspick),
    CALL(mount_setattr),
    CALL(fchmod),
    CALL(fchmodat),
    CALL(fchown),
    CALL(fchownat),
    CALL(utimensat),
    CALL(setxattr),
    CALL(lsetxattr),
    CALL(fsetxattr),
    CALL(removexattr),
    CALL(lremovexattr),
    CALL(fremovexattr),
    {"TIOCSTI", SYS_ioctl, TIOCSTI},
    {"wide-TIOCSTI", SYS_ioctl, TIOCSTI | 1L << 32},
    {"TIOCLINUX", SYS_ioctl, TIOCLINUX},
    {"FS_IOC_SETFLAGS", SYS_ioctl, _IOW('f', 2, long)},
    /* Newer than the headers. Recent calls have one number on every architecture. */
    {"fchmodat2", 452, -1},
    {"setxattrat", 463, -1},
    {"getxattrat", 464, -1},
    {"removexattrat", 466, -1},
    {"open_tree_attr", 467, -1},
    {"file_setattr", 469, -1},
};

int main(int count, char **arguments)
{
    for (size_t i = 0; i < sizeof calls / sizeof *calls && count == 2; i++) {
        if (strcmp(calls[i].name, arguments[1]) != 0)
            continue;
        if (syscall(calls[i].number, -1L, calls[i].second, -1L, -1L, -1L) >= 0)
            errno = 0;
        puts(errno == EPERM ? "EPERM" : errno == ENOSYS ? "ENOSYS" : "reached");
        return 0;
    }
    fputs("call: unknown name\n", stderr);
    return 64;
}
