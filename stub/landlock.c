#include "stub/landlock.h"

#include "stub/beneath.h"
#include "stub/kernel.h"

#include <errno.h>
#include <sys/stat.h>

/* Making device nodes is handled and never granted. */
enum {
    READING = FS_READ_FILE | FS_READ_DIR,
    WRITING = FS_WRITE_FILE | FS_TRUNCATE | FS_IOCTL_DEV | FS_REMOVE_DIR | FS_REMOVE_FILE |
              FS_MAKE_DIR | FS_MAKE_REG | FS_MAKE_SOCK | FS_MAKE_FIFO | FS_MAKE_SYM | FS_REFER,
    ON_FILES =
        FS_EXECUTE | FS_READ_FILE | FS_WRITE_FILE | FS_TRUNCATE | FS_IOCTL_DEV | FS_RESOLVE_UNIX,
};

struct ruleset {
    int descriptor;
    struct landlock_handled handled;
};

static struct landlock_handled handled_at(unsigned abi, bool open_network)
{
    struct landlock_handled handled = {.files = FS_REFER - 1};
    handled.files |= abi >= ABI_REFER ? FS_REFER : 0;
    handled.files |= abi >= ABI_TRUNCATE ? FS_TRUNCATE : 0;
    handled.files |= abi >= ABI_IOCTL ? FS_IOCTL_DEV : 0;
    handled.files |= abi >= ABI_UNIX ? FS_RESOLVE_UNIX : 0;
    handled.network |= abi >= ABI_TCP && !open_network ? NET_BIND_TCP | NET_CONNECT_TCP : 0;
    handled.network |= abi >= ABI_UDP && !open_network ? NET_BIND_UDP | NET_SEND_UDP : 0;
    handled.scopes = abi >= ABI_SCOPES ? SCOPE_ABSTRACT_SOCKET | SCOPE_SIGNAL : 0;
    return handled;
}

static long add_rule(const struct ruleset *ruleset, int descriptor, uint64_t access)
{
    struct landlock_path_rule rule = {access & ruleset->handled.files, descriptor};
    return syscall(KERNEL_LANDLOCK_ADD_RULE, ruleset->descriptor, LANDLOCK_PATH_RULE, &rule, 0);
}

static void add_path(struct launch *launch, const struct ruleset *ruleset,
                     const struct blob_record *rule, uint64_t access)
{
    int file = launch_open(launch, rule);
    if (file < 0)
        return;
    /* EINVAL means a file, which takes fewer rights. Asking is cheaper than a stat of each. */
    if (add_rule(ruleset, file, access) < 0 &&
        (errno != EINVAL || add_rule(ruleset, file, access & ON_FILES) < 0))
        must(-1, make_path("grant %s", launch_path(launch, rule)));
    close(file);
}

/* /dev/stdout and /dev/fd/N open the file behind a descriptor anew, which needs a rule. It gets
 * the access that the descriptor has already, and a directory gets none. */
static void add_inherited(const struct ruleset *ruleset, int descriptor)
{
    struct stat status;
    int flags = fcntl(descriptor, F_GETFL), mode = flags & (O_WRONLY | O_RDWR);
    if (flags < 0 || flags & O_PATH || mode == (O_WRONLY | O_RDWR) ||
        fstat(descriptor, &status) < 0 ||
        !(S_ISREG(status.st_mode) || S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode)))
        return;
    uint64_t access = FS_IOCTL_DEV;
    access |= mode != O_WRONLY ? FS_READ_FILE : 0;
    access |= mode != O_RDONLY ? FS_WRITE_FILE | FS_TRUNCATE : 0;
    /* A pipe or a memfd takes no rule, and needs none. */
    if (add_rule(ruleset, descriptor, access) < 0 && errno != EBADFD)
        must(-1, "grant an inherited descriptor");
}

int landlock_build(struct launch *launch)
{
    struct blob_record network = blob_first(&launch->blob, BLOB_NETWORK);
    struct ruleset ruleset = {.handled =
                                  handled_at(launch->abi, network.kind == BLOB_NETWORK_FULL)};
    ruleset.descriptor = (int)must(
        syscall(KERNEL_LANDLOCK_CREATE_RULESET, &ruleset.handled, sizeof ruleset.handled, 0),
        "create a Landlock ruleset");

    uint64_t writing = WRITING | (network.flags & BLOB_UNIX_SOCKETS ? FS_RESOLVE_UNIX : 0);
    BLOB_EACH (rule, &launch->blob, BLOB_RULES)
        add_path(launch, &ruleset, &rule,
                 READING | (rule.flags & BLOB_WRITE ? writing : 0) |
                     (rule.flags & BLOB_EXECUTE ? FS_EXECUTE : 0));
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        add_inherited(&ruleset, descriptor);
    for (size_t i = 0; i < launch->kept_count; i++)
        add_inherited(&ruleset, launch->kept[i]);
    return ruleset.descriptor;
}
