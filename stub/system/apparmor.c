#include "stub/system/apparmor.h"

#include "stub/blob/format.h"

#include <string.h>

bool apparmor_is_plain(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || (byte && strchr("/._-", byte));
}

void apparmor_profile_name(const char *program, char name[BLOB_PATH_SIZE])
{
    /* AppArmor skips a file whose name starts with a dot. */
    format(name, BLOB_PATH_SIZE, "%s", program + strspn(program, "/."));
    for (; *name; name++)
        *name = (char)(*name == '/' ? '.' : apparmor_is_plain(*name) ? *name : '_');
}
