/* Plans a view from its steps in the blob. Every source is taken hold of first, through the rule
 * that grants it, so the view shows nothing that the rules do not. Then the new root is entered,
 * and from there no symlink can lead a mount back out. */
#include "stub/blob/places.h"
#include "stub/exec/landlock.h"
#include "stub/supervisor/login_variables.h"
#include "stub/supervisor/mount_plan.h"
#include "stub/supervisor/mounts.h"

#include <fcntl.h>

struct view {
    struct launch *launch;
    struct mount_plan *plan;
    const struct blob_record *rules;
    const char *link_target;
};

static struct blob_record *index_rules(const struct blob *blob)
{
    struct blob_record *rules = reserve(blob->counts[BLOB_RULES] * sizeof *rules), *next = rules;
    BLOB_EACH (rule, blob, BLOB_RULES)
        *next++ = rule;
    return rules;
}

/* The rule was made from this path before the holes were cut, so only a hole can be in the way. */
static int open_source(struct launch *launch, const struct blob_record *rule)
{
    struct blob_record optional = *rule;
    optional.flags |= launch->blob.counts[BLOB_HOLES] ? BLOB_SKIP_MISSING : 0;
    int source = launch_open(launch, &optional);
    if (source < 0 && !(rule->flags & BLOB_SKIP_MISSING))
        die(STATUS_POLICY, "cannot bind %s, since it is in a hidden directory; drop one of the two",
            launch_path(launch, rule));
    return source;
}

static int clone_source(struct launch *launch, const struct blob_record *rule, unsigned wanted)
{
    unsigned rights = rule->flags & wanted;
    int source = open_source(launch, rule);
    if (source < 0)
        return -1;
    int mount = mounts_clone(source, "",
                             MOUNT_NO_SUID | MOUNT_NO_DEVICES |
                                 (rights & BLOB_WRITE ? 0 : MOUNT_READ_ONLY) |
                                 (rights & BLOB_EXECUTE ? 0 : MOUNT_NO_EXEC));
    close(source);
    return mount;
}

static int create_memory(const struct view *view, const char *mode, unsigned rights)
{
    int mount = mounts_create("tmpfs", (const char *const[]){"mode", mode, NULL}, MOUNT_NO_DEVICES);
    landlock_grant(view->launch, mount, rights);
    return mount;
}

static void place(const struct view *view, int mount, const char *path)
{
    if (mount >= 0)
        mount_plan_add(view->plan, (struct mount_step){STEP_PLACE, path, .mount = mount});
}

static void make_link(const struct view *view, const char *target, const char *path)
{
    mount_plan_add(view->plan, (struct mount_step){STEP_MAKE_LINK, path, .text = target});
}

static void place_device(const struct view *view, const char *source, const char *path)
{
    place(view, access(source, F_OK) == 0 ? mounts_clone(AT_FDCWD, source, 0) : -1, path);
}

static void plan_devices(const struct view *view, const char *path)
{
    static const char devices[][8] = {"null", "zero", "full", "random", "urandom", "tty"};
    static const char links[][2][16] = {{"fd", "/proc/self/fd"},
                                        {"stdin", "/proc/self/fd/0"},
                                        {"stdout", "/proc/self/fd/1"},
                                        {"stderr", "/proc/self/fd/2"},
                                        {"ptmx", "pts/ptmx"}};
    char terminal[BLOB_PATH_SIZE] = {0};
    place(view, create_memory(view, "0755", BLOB_READ | BLOB_WRITE), path);
    for (size_t i = 0; i < sizeof devices / sizeof *devices; i++)
        place_device(view, make_path("/dev/%s", devices[i]), make_path("%s/%s", path, devices[i]));
    /* The terminal is also bound as /dev/console, which is where ttyname finds it. */
    if (isatty(STDIN_FILENO))
        must(readlink("/proc/self/fd/0", terminal, sizeof terminal - 1), "find the terminal");
    place_device(view, terminal, make_path("%s/console", path));
    for (size_t i = 0; i < sizeof links / sizeof *links; i++)
        make_link(view, links[i][1], make_path("%s/%s", path, links[i][0]));
    mount_plan_add(view->plan,
                   (struct mount_step){STEP_MAKE_DIRECTORY, .path = make_path("%s/shm", path)});
    place(view, mounts_create_terminals(), make_path("%s/pts", path));
}

static void plan_step(struct view *view, const struct blob_record *record, const char *path)
{
    static const char *const no_options[] = {NULL};
    switch (record->kind) {
    case BLOB_VIEW_BIND:
        place(view, clone_source(view->launch, &view->rules[record->value], record->flags), path);
        break;
    case BLOB_VIEW_LINK:
        if (view->link_target)
            make_link(view, view->link_target, path);
        break;
    case BLOB_VIEW_MEMORY:
        place(view, create_memory(view, record->root ? "0700" : "0755", BLOB_RIGHTS), path);
        break;
    case BLOB_VIEW_DEVICES:
        plan_devices(view, path);
        break;
    case BLOB_VIEW_PROC:
        place(view, mounts_create("proc", no_options, MOUNT_NO_DEVICES | MOUNT_NO_EXEC), path);
        break;
    case BLOB_VIEW_PROFILE:
        mount_plan_add(view->plan, (struct mount_step){
                                       STEP_EXPORT_PATH, path,
                                       .text = places_variable(view->launch->environment, "PATH")});
        break;
    }
}

/* A caller with no runtime directory gets a fresh one in the usual place. */
static const char *locate_step(struct launch *launch, const struct blob_record *record)
{
    const char *path = record->kind == BLOB_VIEW_TEXT ? record->data : launch_path(launch, record);
    if (path || record->kind != BLOB_VIEW_MEMORY || record->root != BLOB_ROOT_RUNTIME ||
        record->size)
        return path;
    path = make_path("/run/user/%u", getuid());
    return login_variables_supply(launch, "XDG_RUNTIME_DIR", path) ? path : NULL;
}

const char *view_plan(struct mount_plan *plan, struct launch *launch)
{
    struct view view = {launch, plan, index_rules(&launch->blob), NULL};
    const char *start = launch->roots[BLOB_ROOT_WORKSPACE].path;
    login_variables_supply_user(launch);
    int root = create_memory(&view, "0755", BLOB_READ);
    mount_plan_add(plan, (struct mount_step){STEP_ATTACH, "/",
                                             .mount = (int)must(fcntl(root, F_DUPFD_CLOEXEC, 0),
                                                                "enter the new root")});
    mount_plan_add(plan, (struct mount_step){STEP_ENTER_ROOT, .mount = root});
    BLOB_EACH (record, &launch->blob, BLOB_VIEW) {
        const char *path = locate_step(launch, &record);
        if (record.kind == BLOB_VIEW_TEXT || record.kind == BLOB_VIEW_TARGET)
            view.link_target = path;
        else if (!path && !(record.flags & BLOB_SKIP_MISSING))
            die(STATUS_POLICY, "the view needs %s, which is not set", blob_root_name(record.root));
        else if (path && record.kind == BLOB_VIEW_START)
            start = path;
        else if (path)
            plan_step(&view, &record, path);
    }
    return start;
}
