/* The shared library finds the programs beside itself, as they are built, or else in ../bin. */
#include "stub/library/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Until it is known it must be no relative path, and no place that a user could fill. */
static char directory[PATH_MAX + sizeof "/bulle-supervisor"] = "/dev/null";

/* When the library is loaded, since its name may be relative. */
__attribute__((constructor)) static void find_programs(void)
{
    char own[PATH_MAX];
    Dl_info library;
    int error = errno;
    if (dladdr(directory, &library) && realpath(library.dli_fname, own)) {
        *strrchr(own, '/') = '\0';
        snprintf(directory, sizeof directory, "%s/bulle-supervisor", own);
        bool is_beside = access(directory, X_OK) == 0;
        snprintf(directory, sizeof directory, "%s%s", own, is_beside ? "" : "/../bin");
    }
    errno = error;
}

const char *bulle_programs_directory(void)
{
    return directory;
}
