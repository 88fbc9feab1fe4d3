#include "stub/system/abi.h"

#include "stub/system/kernel.h"

#include <errno.h>
#include <stdlib.h>

unsigned abi_query(const char **problem)
{
#if defined(__linux__)
    long abi = syscall(KERNEL_LANDLOCK_CREATE_RULESET, NULL, 0, LANDLOCK_QUERY_VERSION);
#else
    long abi = 0;
    errno = ENOSYS;
#endif
    *problem =
        errno == EOPNOTSUPP
            ? "Landlock is switched off in this kernel; add landlock to the lsm= boot parameter"
        : errno == ENOSYS ? "this kernel has no Landlock; use Linux 5.13 or later, built with "
                            "CONFIG_SECURITY_LANDLOCK"
                          : "Landlock is blocked here; allow the landlock_* calls in the "
                            "container's seccomp profile";
#if defined(BULLE_TESTING)
    /* Lets the tests stand in for older kernels. Never built into the programs that we install. */
    const char *cap = getenv("BULLE_TEST_ABI");
    if (cap && strtol(cap, NULL, 10) < abi)
        abi = strtol(cap, NULL, 10);
#endif
    return abi > 0 ? (unsigned)abi : 0;
}
