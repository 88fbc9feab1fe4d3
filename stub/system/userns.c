/* Enters a user namespace, and explains why that is refused where it is. */
#include "stub/blob/format.h"
#include "stub/system/apparmor.h"
#include "stub/system/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool setting_is(const char *path, const char *value)
{
    char text[16];
    return files_read(AT_FDCWD, path, text, sizeof text) && files_has_word(text, value);
}

static const char *explain(void)
{
    char text[BLOB_PATH_SIZE];
    if (setting_is("/proc/sys/user/max_user_namespaces", "0"))
        return "user namespaces are switched off; raise the sysctl user.max_user_namespaces";
    if (setting_is("/proc/sys/kernel/unprivileged_userns_clone", "0"))
        return "user namespaces are switched off; set the sysctl kernel.unprivileged_userns_clone "
               "to 1";
    if (setting_is("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1"))
        return "AppArmor restricts user namespaces (" APPARMOR_RESTRICTION "); "
               "\"bulle doctor\" prints the command that lets bulle use them";
    if (files_read(AT_FDCWD, "/proc/sys/kernel/osrelease", text, sizeof text) &&
        strstr(text, "Microsoft"))
        return "WSL1 has no user namespaces; use WSL2";
    return "user namespaces are refused here, as in most containers and inside another sandbox; "
           "allow unshare and mount there, and check the sysctl user.max_user_namespaces";
}

static bool map_identity(const char *path, unsigned id)
{
    char line[32];
    format(line, sizeof line, "%u %u 1\n", id, id);
    return files_write(AT_FDCWD, path, line);
}

int machine_make_mounts_private(void)
{
    return mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL);
}

bool machine_unshare_may_fail_halfway(void)
{
    return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 0 || prctl(PR_GET_SECCOMP, 0, 0, 0, 0) != 0 ||
           geteuid() == 0 ||
           setting_is("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1");
}

const char *machine_unshare(int flags)
{
    unsigned user = geteuid(), group = getegid();
    /* The mount keeps ours from reaching the host, and shows that the namespace has its powers. */
    bool entered = unshare(CLONE_NEWUSER | flags) == 0 &&
                   files_write(AT_FDCWD, "/proc/self/setgroups", "deny") &&
                   map_identity("/proc/self/uid_map", user) &&
                   map_identity("/proc/self/gid_map", group) &&
                   (!(flags & CLONE_NEWNS) || machine_make_mounts_private() == 0);
    return entered ? NULL : explain();
}

int machine_mount_proc(const char *path)
{
    return mount("proc", path, "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL);
}

static bool succeeds(pid_t child)
{
    int status = -1;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    return status == 0;
}

const char *machine_try_namespaces(bool mount_proc)
{
    pid_t child = fork();
    if (child != 0)
        return succeeds(child) ? NULL : explain();
    if (machine_unshare(CLONE_NEWNS | CLONE_NEWPID))
        _exit(1);
    if (mount_proc && (child = fork()) == 0)
        _exit(machine_mount_proc("/proc") < 0);
    _exit(mount_proc && !succeeds(child));
}
