#include "stub/system/planted.h"

#include "stub/blob/blob.h"
#include "stub/blob/format.h"
#include "stub/system/ancestors.h"
#include "stub/system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

int planted_link_is_possible(const char *link, const char *granted)
{
    struct stat status;
    char directory[BLOB_PATH_SIZE];
    if (strcmp(granted, "/") == 0)
        return 0;
    if (stat(granted, &status) < 0)
        return files_is_absence(errno) ? 0 : -1;
    format(directory, sizeof directory, "%s", link);
    strrchr(directory, '/')[1] = '\0';
    return ancestors_include(AT_FDCWD, directory, identity_of(&status));
}
