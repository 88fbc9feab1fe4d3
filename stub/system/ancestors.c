#include "stub/system/ancestors.h"

#include "stub/blob/blob.h"
#include "stub/blob/format.h"

#include <errno.h>
#include <string.h>

int ancestors_find(int directory, const char *start,
                   bool (*visit)(struct identity ancestor, void *context), void *context)
{
    struct stat status;
    struct identity below = {0};
    char climb[BLOB_PATH_SIZE];
    for (size_t size = 0; format(climb + size, sizeof climb - size, "%s", start); start = "/..") {
        if (fstatat(directory, climb, &status, 0) < 0)
            return errno == EACCES ? 0 : -1;
        if (identity_equal(identity_of(&status), below))
            return 0;
        if (visit(below = identity_of(&status), context))
            return 1;
        size += strlen(start);
    }
    errno = ENAMETOOLONG;
    return -1;
}

static bool is_wanted(struct identity ancestor, void *wanted)
{
    return identity_equal(ancestor, *(struct identity *)wanted);
}

int ancestors_include(int directory, const char *start, struct identity outer)
{
    return ancestors_find(directory, start, is_wanted, &outer);
}
