/* Plans what stays visible inside hidden directories. A stand-in goes over each directory that has
 * such files: a read-only tmpfs with their mount points, on which they are then bound. */
#include "stub/blob/places.h"
#include "stub/exec/landlock.h"
#include "stub/supervisor/mount_plan.h"
#include "stub/supervisor/mounts.h"
#include "stub/system/beneath.h"
#include "stub/system/holes/reveal_walk.h"

struct revealer {
    struct mount_plan *plan;
    struct launch *launch;
    const struct path_list *hidden;
    struct path_list *files;
    const char *roots[BLOB_ROOT_COUNT]; /* real paths, once asked for; "" if missing */
};

static const char *real_root(struct revealer *revealer, enum blob_root which)
{
    char real[BLOB_PATH_SIZE];
    if (!revealer->roots[which]) {
        const char *root = launch_root(revealer->launch, which, false)->path;
        revealer->roots[which] = root && reveal_real_root(root, real) ? make_path("%s", real) : "";
    }
    return revealer->roots[which];
}

/* A hole on the file itself wins. */
static void note_file(const char *path, void *context)
{
    struct revealer *revealer = context;
    if (!path_list_has(revealer->hidden, path) && !path_list_has(revealer->files, path))
        path_list_add(&revealer->files, make_path("%s", path));
}

static bool holds_a_file(const struct revealer *revealer, const char *directory)
{
    const struct path_list *file = revealer->files;
    while (file && !places_below(directory, file->path))
        file = file->next;
    return file;
}

/* Those further in are under its stand-in. So is an earlier mention of the same one. */
static bool is_outermost(const struct revealer *revealer, const struct path_list *directory)
{
    for (const struct path_list *other = revealer->hidden; other; other = other->next)
        if (places_below(other->path, directory->path) && strcmp(other->path, directory->path) != 0)
            return false;
    return !path_list_has(directory->next, directory->path);
}

static void reveal_file(const struct revealer *revealer, int stand_in, const char *path,
                        const char *below)
{
    char target[BLOB_PATH_SIZE] = {0}, *name = make_path("%s", below);
    for (char *slash = name; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        /* It may be there already. Any other error shows at the last part. */
        mkdirat(stand_in, name, 0700);
    }
    if (readlink(path, target, sizeof target - 1) > 0) {
        must(symlinkat(target, stand_in, name), make_path("reveal %s", path));
        return;
    }
    must(mknodat(stand_in, name, S_IFREG, 0), make_path("reveal %s", path));
    mount_plan_add(revealer->plan,
                   (struct mount_step){
                       STEP_ATTACH, path,
                       .mount = mounts_clone(AT_FDCWD, path, MOUNT_READ_ONLY | MOUNT_NO_DEVICES)});
}

/* Landlock's rules are on the real directories, and a path through the stand-in passes none. */
static void repeat_rules(struct revealer *revealer, int stand_in, const char *directory)
{
    BLOB_EACH (rule, &revealer->launch->blob, BLOB_RULES) {
        const char *root = rule.root == BLOB_ROOT_PROCESS ? "" : real_root(revealer, rule.root);
        const char *below =
            *root ? places_below(directory, make_path("%s%s%s", root,
                                                      root[1] && rule.size ? "/" : "", rule.data))
                  : NULL;
        int same = below ? beneath_open(stand_in, below, 0) : -1;
        if (same < 0)
            continue;
        landlock_grant(revealer->launch, same, rule.flags & BLOB_RIGHTS);
        close(same);
    }
}

static int plan_stand_in(const struct revealer *revealer, const char *directory)
{
    int stand_in =
        mounts_create("tmpfs", (const char *const[]){"mode", "0700", NULL}, MOUNT_NO_DEVICES);
    mount_plan_add(revealer->plan, (struct mount_step){STEP_ATTACH, directory, .mount = stand_in});
    return stand_in;
}

static void reveal_in(struct revealer *revealer, const char *directory)
{
    int stand_in = -1;
    for (const struct path_list *file = revealer->files; file; file = file->next) {
        const char *below = places_below(directory, file->path);
        if (below && stand_in < 0)
            stand_in = plan_stand_in(revealer, directory);
        if (below)
            reveal_file(revealer, stand_in, file->path, below);
    }
    if (stand_in < 0)
        return;
    repeat_rules(revealer, stand_in, directory);
    mounts_make_read_only(stand_in, directory);
}

static void find_files(struct revealer *revealer)
{
    BLOB_EACH (record, &revealer->launch->blob, BLOB_REVEALS)
        if (*real_root(revealer, record.root))
            reveal_walk(&record, real_root(revealer, record.root), note_file, revealer);
}

bool reveals_include(struct launch *launch, const char *real_path)
{
    struct revealer revealer = {.launch = launch};
    find_files(&revealer);
    return path_list_has(revealer.files, real_path);
}

void reveals_plan(struct mount_plan *plan, struct launch *launch, const struct path_list *hidden)
{
    struct revealer revealer = {plan, launch, .hidden = hidden};
    if (hidden)
        find_files(&revealer);
    for (; hidden; hidden = hidden->next)
        if (holds_a_file(&revealer, hidden->path) && is_outermost(&revealer, hidden))
            reveal_in(&revealer, hidden->path);
}
