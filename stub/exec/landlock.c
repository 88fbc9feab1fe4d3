#include "stub/exec/landlock.h"

#include "stub/blob/places.h"
#include "stub/system/beneath.h"
#include "stub/system/files.h"
#include "stub/system/kernel.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* Making device nodes is handled and never granted. */
enum {
    READING = FS_READ_FILE | FS_READ_DIR,
    WRITING = FS_WRITE_FILE | FS_TRUNCATE | FS_IOCTL_DEV | FS_REMOVE_DIR | FS_REMOVE_FILE |
              FS_MAKE_DIR | FS_MAKE_REG | FS_MAKE_SOCK | FS_MAKE_FIFO | FS_MAKE_SYM | FS_REFER,
    ON_FILES =
        FS_EXECUTE | FS_READ_FILE | FS_WRITE_FILE | FS_TRUNCATE | FS_IOCTL_DEV | FS_RESOLVE_UNIX,
};

static struct landlock_handled handled_at(unsigned abi, unsigned network)
{
    /* A private network is confined by its namespace. */
    bool ports = network == BLOB_NETWORK_NONE || network == BLOB_NETWORK_PORTS;
    struct landlock_handled handled = {.files = FS_REFER - 1};
    handled.files |= abi >= ABI_REFER ? FS_REFER : 0;
    handled.files |= abi >= ABI_TRUNCATE ? FS_TRUNCATE : 0;
    handled.files |= abi >= ABI_IOCTL ? FS_IOCTL_DEV : 0;
    handled.files |= abi >= ABI_UNIX ? FS_RESOLVE_UNIX : 0;
    handled.network |= abi >= ABI_TCP && ports ? NET_BIND_TCP | NET_CONNECT_TCP : 0;
    handled.network |= abi >= ABI_UDP && ports ? NET_BIND_UDP | NET_SEND_UDP : 0;
    handled.scopes = abi >= ABI_SCOPES ? SCOPE_ABSTRACT_SOCKET | SCOPE_SIGNAL : 0;
    return handled;
}

long landlock_add_rule(const struct launch *launch, unsigned type, int64_t object, uint64_t access)
{
    /* A port rule is as long as this, and a path rule reads the first half of its second member. */
    uint64_t rule[] = {access, (uint64_t)object};
    long result =
        launch->abi ? syscall(KERNEL_LANDLOCK_ADD_RULE, launch->ruleset, type, rule, 0) : 0;
    if (result == 0 && launch->keep_rule)
        launch->keep_rule(type, object, access);
    return result;
}

static long add_rule(const struct launch *launch, int descriptor, uint64_t access)
{
    return landlock_add_rule(launch, LANDLOCK_PATH_RULE, descriptor,
                             access & handled_at(launch->abi, 0).files);
}

static uint64_t access_for(const struct launch *launch, unsigned rights)
{
    uint64_t access = READING | (rights & BLOB_EXECUTE ? FS_EXECUTE : 0);
    if (rights & BLOB_WRITE)
        access |= WRITING | (blob_first(&launch->blob, BLOB_NETWORK).flags & BLOB_UNIX_SOCKETS
                                 ? FS_RESOLVE_UNIX
                                 : 0);
    return access;
}

/* EINVAL means a file, which takes fewer rights. Asking is cheaper than a stat of each. */
static long add_any(const struct launch *launch, int descriptor, uint64_t access)
{
    long result = add_rule(launch, descriptor, access);
    return result < 0 && errno == EINVAL ? add_rule(launch, descriptor, access & ON_FILES) : result;
}

void landlock_note_writable(struct identities *writable, int file)
{
    struct stat status;
    must(fstat(file, &status), "examine a write grant");
    if (!S_ISCHR(status.st_mode))
        writable->files[writable->count++] = identity_of(&status);
}

struct entry_rules {
    const struct launch *launch;
    uint64_t access;
    int directory;
    bool is_top;
};

static void add_entries(struct entry_rules rules, const char *path);

static void add_entry(const char *name, unsigned type, void *context)
{
    struct entry_rules rules = *(const struct entry_rules *)context;
    if (rules.is_top && !strcmp(name, "dev")) {
        rules.is_top = false;
        add_entries(rules, "/dev");
    } else if (type != DT_LNK && (rules.is_top || !places_is_terminal(name))) {
        /* One that is out of reach or takes no rule stays closed. */
        int file = openat(rules.directory, name, O_NAME_ONLY | O_NOFOLLOW);
        add_any(rules.launch, file, rules.access & (type == DT_CHR ? ON_FILES : ~0ULL));
        close(file);
    }
}

/* Landlock has no exceptions, so all but the terminals is a rule for each of the other entries. */
static void add_entries(struct entry_rules rules, const char *path)
{
    rules.directory = open(path, O_ROOT);
    files_list_at(AT_FDCWD, path, NULL, add_entry, &rules);
    close(rules.directory);
}

static void add_path(struct launch *launch, const struct blob_record *rule, uint64_t access)
{
    int file = launch_open(launch, rule);
    if (file < 0)
        return;
    /* A rule belongs to the file, and so would hold under its other names. */
    if (launch->is_hidden_file && launch->is_hidden_file(launch, rule, file)) {
        close(file);
        return;
    }
    if (blob_rule_spares_terminals(rule) && rule->flags & BLOB_READ) {
        add_entries((struct entry_rules){launch, access, .is_top = true}, "/");
        access = FS_READ_DIR;
    }
    if (add_any(launch, file, access) < 0)
        must(-1, make_path("grant %s", launch_path(launch, rule)));
    /* From the rule's own descriptor, so that the holes cannot disagree with what is enforced. */
    if (rule->flags & BLOB_WRITE && launch->writable.files)
        landlock_note_writable(&launch->writable, file);
    close(file);
}

/* /dev/stdout and /dev/fd/N open the file behind a descriptor anew, which needs a rule. It gets
 * the access that the descriptor has already, and a directory gets none. */
void landlock_grant_inherited(const struct launch *launch, int descriptor)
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
    if (add_rule(launch, descriptor, access) < 0 && errno != EBADFD)
        must(-1, "grant an inherited descriptor");
}

void landlock_grant_port(const struct launch *launch, enum blob_port kind, unsigned port)
{
    must(landlock_add_rule(launch, LANDLOCK_PORT_RULE, port,
                           kind == BLOB_PORT_BIND ? NET_BIND_TCP : NET_CONNECT_TCP),
         "grant a port");
}

void landlock_start(struct launch *launch)
{
    struct landlock_handled handled = handled_at(
        launch->abi,
        launch->shares_network ? BLOB_NETWORK_PORTS : blob_first(&launch->blob, BLOB_NETWORK).kind);
    handled.scopes = launch->is_in_session ? 0 : handled.scopes;
    if (launch->abi)
        launch->ruleset =
            (int)must(syscall(KERNEL_LANDLOCK_CREATE_RULESET, &handled, sizeof handled, 0),
                      "create a Landlock ruleset");
}

void landlock_grant(const struct launch *launch, int descriptor, unsigned rights)
{
    must(add_any(launch, descriptor, access_for(launch, rights)), "add a Landlock rule");
}

void landlock_grant_private(const struct launch *launch, int directory, unsigned rights)
{
    must(add_any(launch, directory,
                 rights ? access_for(launch, rights) & ~(uint64_t)FS_RESOLVE_UNIX : FS_READ_DIR),
         "add a Landlock rule");
}

void landlock_grant_rule(struct launch *launch, const struct blob_record *rule)
{
    add_path(launch, rule, access_for(launch, rule->flags));
}

void landlock_grant_sockets_and_ports(struct launch *launch)
{
    BLOB_EACH (socket, &launch->blob, BLOB_SOCKETS)
        add_path(launch, &socket, FS_RESOLVE_UNIX);
    BLOB_EACH (port, &launch->blob, BLOB_PORTS)
        if (port.kind != BLOB_PORT_PUBLISH)
            landlock_grant_port(launch, port.kind, (unsigned)port.value);
}

static void add_rules(struct launch *launch)
{
    struct blob_span sightings = launch->blob.sightings;
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        unsigned seen = sightings.at != sightings.end ? *sightings.at++ : BLOB_NOT_SEEN;
        uint64_t possible = seen == BLOB_SEEN_NO_DIRECTORY ? ON_FILES : ~0ULL;
        if (seen != BLOB_SEEN_MISSING && !(launch->roots_of_jobs & 1U << rule.root))
            add_path(launch, &rule, access_for(launch, rule.flags) & possible);
    }
}

void landlock_build(struct launch *launch)
{
    /* No bound may ever be taken for a grant. */
    launch_fill_parameters(launch);
    landlock_start(launch);
    if (launch->blob.counts[BLOB_HOLES] || launch->blob.counts[BLOB_PRIVATE])
        launch->writable = (struct identities){
            reserve(launch->blob.counts[BLOB_RULES] * sizeof(struct identity)), 0};
    add_rules(launch);
    landlock_grant_sockets_and_ports(launch);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO && !launch->roots_of_jobs;
         descriptor++)
        landlock_grant_inherited(launch, descriptor);
    for (size_t i = 0; i < launch->kept_count; i++)
        landlock_grant_inherited(launch, launch->kept[i]);
}
