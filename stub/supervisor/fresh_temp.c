#include "stub/supervisor/fresh_temp.h"

#include "stub/system/beneath.h"
#include "stub/system/files.h"
#include "stub/system/removal/remove.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

/* Thousands of runs at once must not each look at all the others. */
enum { MOST_EXAMINED = 32 };

struct sweep {
    int parent;
    unsigned examined;
};

static int open_locked(int parent, const char *name)
{
    int directory = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (directory < 0 || flock(directory, LOCK_EX | LOCK_NB) == 0)
        return directory;
    int error = errno;
    close(directory);
    errno = error;
    return -1;
}

static void remove_if_abandoned(const char *name, unsigned type, void *context)
{
    struct sweep *sweep = context;
    int lock = ++sweep->examined <= MOST_EXAMINED ? open_locked(sweep->parent, name) : -1;
    (void)type;
    if (lock < 0)
        return;
    remove_tree(sweep->parent, name, NULL, NULL);
    close(lock);
}

/* Another run's sweep can take it before it is locked. Returns -1 then. */
static int make_owners_directory(struct fresh_temp *fresh)
{
    unsigned random[2];
    struct stat status;
    must(getrandom(random, sizeof random, 0), "name the temporary directory");
    fresh->name = make_path("%u%u", random[0], random[1] % 1000);
    must(mkdirat(fresh->parent, fresh->name, 0700), "make the temporary directory");
    int directory = open_locked(fresh->parent, fresh->name);
    if (directory < 0)
        return (int)must(errno == ENOENT || errno == EWOULDBLOCK ? 0 : -1,
                         "lock the temporary directory") -
               1;
    if (fstatat(fresh->parent, fresh->name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        return directory;
    close(directory);
    return -1;
}

static struct {
    const struct fresh_temp *fresh;
    pid_t owner;
    void (*next)(enum status status, const char *message);
} on_failure;

static void remove_on_failure(enum status status, const char *message)
{
    if (getpid() == on_failure.owner)
        fresh_temp_remove_all(on_failure.fresh);
    if (on_failure.next)
        on_failure.next(status, message);
}

void fresh_temp_open(struct launch *launch, struct fresh_temp *fresh)
{
    struct places_temp temp;
    int user = launch_open_user_temp(launch, &temp);
    fresh->parent = (int)must(beneath_open(user, PLACES_FRESH_TEMP, BLOB_CREATE_DIRECTORY),
                              "make the temporary directory");
    close(user);
    files_list_at(fresh->parent, ".", NULL, remove_if_abandoned, &(struct sweep){fresh->parent, 0});
    while ((fresh->directory = make_owners_directory(fresh)) < 0)
        ;
    fresh->path = make_path("%s/%s/" PLACES_FRESH_TEMP "/%s", temp.base, temp.user, fresh->name);
    on_failure.fresh = fresh;
    on_failure.owner = getpid();
    on_failure.next = runtime_on_failure;
    runtime_on_failure = remove_on_failure;
}

static bool needs_legacy_path(const struct blob *blob)
{
    BLOB_EACH (rule, blob, BLOB_RULES)
        if (rule.root == BLOB_ROOT_TEMP && rule.size)
            return true;
    BLOB_EACH (variable, blob, BLOB_ENVIRONMENT)
        if (variable.flags & BLOB_ENV_ROOTED && strstr(variable.data, "/" PLACES_LEGACY_TEMP))
            return true;
    return false;
}

unsigned fresh_temp_make(const struct launch *launch, struct fresh_temp *fresh)
{
    char name[32];
    format(name, sizeof name, "%u", ++fresh->made);
    /* A failure is left to fresh_temp_use, so that it ends one job and not their launcher. */
    mkdirat(fresh->directory, name, 0700);
    format(name, sizeof name, "%u/" PLACES_LEGACY_TEMP, fresh->made);
    if (needs_legacy_path(&launch->blob))
        close(beneath_open(fresh->directory, name, BLOB_CREATE_DIRECTORY));
    return fresh->made;
}

void fresh_temp_use(struct launch *launch, const struct fresh_temp *fresh, unsigned number)
{
    const char *name = make_path("%u", number);
    launch->temp_name = make_path(PLACES_FRESH_TEMP "/%s/%s", fresh->name, name);
    launch->roots[BLOB_ROOT_TEMP] = (struct root){
        .tried = true,
        .descriptor = (int)must(beneath_open(fresh->directory, name, BLOB_CREATE_DIRECTORY),
                                "make the temporary directory"),
        .path = make_path("%s/%s", fresh->path, name)};
}

bool fresh_temp_remove(const struct fresh_temp *fresh, unsigned number, bool only_if_empty)
{
    char name[16];
    format(name, sizeof name, "%u", number);
    return only_if_empty ? unlinkat(fresh->directory, name, AT_REMOVEDIR) == 0
                         : remove_tree(fresh->directory, name, NULL, NULL);
}

void fresh_temp_remove_all(const struct fresh_temp *fresh)
{
    if (fresh->directory && !remove_tree(fresh->parent, fresh->name, NULL, NULL))
        say("warning: cannot remove %s: %s", fresh->path, strerror(errno));
}
