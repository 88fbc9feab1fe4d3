/* Says which file lacked which right after exec has failed. The kernel reports one errno for the
 * program, its interpreters and the dynamic loader alike. This runs confined, on the way out, and
 * decides nothing. */
#include "stub/exec/launch.h"
#include "stub/system/beneath.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#if defined(__x86_64__)
#define USUAL_LOADER "/lib64/ld-linux-x86-64.so.2"
#else
#define USUAL_LOADER "/lib/ld-linux-aarch64.so.1"
#endif

enum { LONGEST_CHAIN = 5, SHEBANG_SIZE = 256 };

static unsigned rights_at(struct launch *launch, const char *path)
{
    unsigned rights = 0;
    struct stat wanted, granted;
    if (stat(path, &wanted) < 0)
        return 0;
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        const struct root *root = launch_root(launch, rule.root, false);
        char rule_path[BLOB_PATH_SIZE];
        if (root->path &&
            format(rule_path, sizeof rule_path, "%s/%s", root->path, rule.size ? rule.data : ".") &&
            lstat(rule_path, &granted) == 0 &&
            identity_equal(identity_of(&granted), identity_of(&wanted)))
            rights |= rule.flags;
    }
    return rights;
}

/* Rules attach to inodes, so look for one on the file or on any directory above it. */
static void check_rights(struct launch *launch, const char *path, const char *role)
{
    char real[BLOB_PATH_SIZE] = {0};
    int file = open(path, O_NAME_ONLY);
    if (readlink(make_path("/proc/self/fd/%u", (unsigned)file), real, sizeof real - 1) < 0)
        return;
    const char *whole = make_path("%s", real);
    unsigned rights = rights_at(launch, "/");
    for (char *slash; (slash = strrchr(real, '/')); *slash = '\0')
        rights |= rights_at(launch, real);
    if (!(rights & BLOB_EXECUTE))
        die(STATUS_NOT_EXECUTABLE, "cannot run %s: %s%s lacks the %s; add --rox %s",
            launch->command[0], role, whole,
            rights & BLOB_READ ? "execute right" : "read and execute rights", whole);
}

static void check_file(struct launch *launch, const char *path, const char *role, int error)
{
    struct stat status;
    if (stat(path, &status) < 0)
        die(errno == EACCES ? STATUS_NOT_EXECUTABLE : STATUS_NOT_FOUND, "cannot run %s: %s%s: %s",
            launch->command[0], role, path, strerror(errno));
    /* Before access, which also fails where a private view withholds the right by a mount. */
    if (error == EACCES && S_ISREG(status.st_mode) && status.st_mode & 0111)
        check_rights(launch, path, role);
    if (!S_ISREG(status.st_mode) || access(path, X_OK) < 0)
        die(STATUS_NOT_EXECUTABLE, "cannot run %s: %s%s is not an executable file; check its mode",
            launch->command[0], role, path);
}

static const char *interpreter_of(const char *path)
{
    char line[SHEBANG_SIZE + 1] = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (read(file, line, SHEBANG_SIZE) < 2 || line[0] != '#' || line[1] != '!')
        return NULL;
    char *name = line + 2 + strspn(line + 2, " \t");
    name[strcspn(name, " \t\n")] = '\0';
    return make_path("%s", name);
}

void launch_explain_failure(struct launch *launch, const char *path, int error)
{
    const char *file = path;
    for (int depth = 0; file && depth < LONGEST_CHAIN; depth++) {
        check_file(launch, file, depth ? "its interpreter " : "", error);
        file = interpreter_of(file);
    }
    if (error == EACCES && access(USUAL_LOADER, F_OK) == 0)
        check_rights(launch, USUAL_LOADER, "the dynamic loader ");
    die(error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE, "cannot run %s: %s%s", path,
        strerror(error), error == ENOENT || error == EACCES ? " (its dynamic loader?)" : "");
}
