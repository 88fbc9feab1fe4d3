/* floor FILTER-FILE PATH... -- COMMAND: only the Landlock and seccomp calls that the stub must
 * make, with no blob, no checks and no environment. What it costs is the kernel's doing. */
#include "stub/system/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>

int main(int count, char **arguments)
{
    static char code[4096];
    struct landlock_handled handled = {.files = FS_REFER - 1};
    long ruleset = syscall(KERNEL_LANDLOCK_CREATE_RULESET, &handled, sizeof handled, 0);
    long size = count > 2 ? read(open(arguments[1], O_RDONLY | O_CLOEXEC), code, sizeof code) : -1;
    for (arguments += 2; size > 0 && strcmp(*arguments, "--") != 0; arguments++) {
        struct landlock_path_rule rule = {FS_READ_FILE | FS_EXECUTE, open(*arguments, O_PATH)};
        if (rule.descriptor < 0 && errno == ENOENT)
            continue;
        if (syscall(KERNEL_LANDLOCK_ADD_RULE, ruleset, LANDLOCK_PATH_RULE, &rule, 0) < 0)
            return 1;
        close(rule.descriptor);
    }
    struct kernel_filter filter = {(unsigned short)(size / 8), code};
    if (size <= 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
        syscall(KERNEL_LANDLOCK_RESTRICT_SELF, ruleset, 0) < 0 ||
        syscall(SYS_seccomp, KERNEL_SECCOMP_SET_MODE_FILTER, 0, &filter) < 0)
        return 1;
    return execve(arguments[1], arguments + 1, (char *[]){NULL});
}
