/* Builds the private view, part by part, and enters it.
 *
 * A Landlock rule on a directory holds for all that is mounted below it. So a grant inside the kept
 * home or a fresh directory is held to its own rights by its mount, which is read-only or forbids
 * executing. A directory that is shared with the workspace has only Landlock to guard it, and so
 * nothing above it gets a rule. */
#include "stub/blob/places.h"
#include "stub/exec/landlock.h"
#include "stub/supervisor/mount_plan.h"
#include "stub/supervisor/mounts.h"
#include "stub/supervisor/private_layout.h"
#include "stub/supervisor/worktrees.h"
#include "stub/system/beneath.h"
#include "stub/system/kernel.h"

#include <errno.h>

/* A directory that holds the parts to come. */
struct level {
    const char *extent;
    struct ground ground; /* the mount or directory of ours that it is in */
    unsigned granted;     /* the rights that the policy's rules give here */
    unsigned attributes;  /* of its mount */
    bool is_shared;
    bool is_below_private_rule;
    bool owns_descriptor;
    bool ends_read_only; /* once the parts below it are in place */
    struct level *above;
};

struct builder {
    struct launch *launch;
    struct mount_plan *plan;
    struct kept_home *kept;
    const char *shared;
    struct level *level;
};

static void take_step(const struct builder *builder, struct mount_step step)
{
    step.ground = &builder->level->ground;
    mount_plan_add(builder->plan, step);
    mount_plan_carry_out(builder->plan);
}

/* The new level starts as a copy of the one above. */
static struct level *descend(struct builder *builder, const char *path, int directory)
{
    struct level *level = reserve(sizeof *level);
    *level = *builder->level;
    level->above = builder->level;
    level->extent = level->ground.path = path;
    level->ground.directory = directory;
    level->owns_descriptor = true;
    level->ends_read_only = false;
    return builder->level = level;
}

static struct level *attach(struct builder *builder, const char *path, int mount)
{
    if (strcmp(path, "/") == 0)
        mount_plan_add(builder->plan,
                       (struct mount_step){STEP_ATTACH, "/",
                                           .mount = (int)must(fcntl(mount, F_DUPFD_CLOEXEC, 0),
                                                              "enter the new root")});
    else
        mount_plan_add(builder->plan, (struct mount_step){STEP_PLACE, path, mount,
                                                          .ground = &builder->level->ground});
    mount_plan_carry_out(builder->plan);
    struct level *level = descend(builder, path, mount);
    level->ground = (struct ground){path, mount, .is_hosts = true};
    return level;
}

static int create_memory(void)
{
    return mounts_create("tmpfs", (const char *const[]){"mode", "0755", NULL}, MOUNT_NO_DEVICES);
}

static struct level *attach_memory(struct builder *builder, const char *path)
{
    struct level *level = attach(builder, path, create_memory());
    level->ground.is_hosts = level->is_shared = false;
    level->granted = 0;
    return level;
}

static int open_in_view(const struct builder *builder, const char *path)
{
    const struct ground *ground = &builder->level->ground;
    return beneath_open(ground->directory, places_below(ground->path, path), 0);
}

static bool holds_shared(const struct builder *builder, const char *path)
{
    return builder->shared && places_below(path, builder->shared);
}

static void make_writable(const struct builder *builder)
{
    struct level *level = builder->level;
    if (holds_shared(builder, level->ground.path))
        return;
    landlock_grant_private(builder->launch, level->ground.directory, BLOB_RIGHTS);
    level->is_below_private_rule = true;
}

/* The compiler grants a shared library only reading, and the loader must still map it. */
static bool is_library(const char *path, const struct stat *status)
{
    const char *name = strrchr(path, '/');
    return S_ISREG(status->st_mode) && (text_ends_with(name, ".so") || strstr(name, ".so."));
}

static unsigned attributes_for(const struct level *level, const char *path,
                               const struct stat *status, unsigned rights)
{
    unsigned attributes = rights & BLOB_WRITE && !S_ISCHR(status->st_mode) ? 0 : MOUNT_READ_ONLY;
    if (!level->is_below_private_rule)
        return attributes;
    attributes |= rights & BLOB_WRITE ? 0 : MOUNT_NO_DEVICES;
    return attributes | (rights & BLOB_EXECUTE || is_library(path, status) ? 0 : MOUNT_NO_EXEC);
}

/* The rules were made before the holes were cut, and a grant may have been hidden since. Were any
 * other skipped, what the command wrote there would not reach the host. */
static int open_grant(struct launch *launch, struct blob_record record)
{
    const struct root *root = launch_root(launch, record.root, false);
    int source = root->descriptor < 0 ? -1 : beneath_open(root->descriptor, record.data, 0);
    if (source >= 0 || (root->descriptor >= 0 && errno == ENOENT &&
                        (record.flags & BLOB_SKIP_MISSING || launch->blob.counts[BLOB_HOLES])))
        return source;
    record.flags &= ~(unsigned)BLOB_CREATE;
    record.flags |= record.flags & BLOB_SKIP_LINK ? BLOB_SKIP_QUIETLY : 0;
    return launch_open(launch, &record);
}

static void show_grant(struct builder *builder, const struct view_part *part)
{
    struct stat status;
    const struct level *above = builder->level;
    unsigned rights = above->granted | (part->record.flags & BLOB_RIGHTS) | BLOB_READ;
    int source = open_grant(builder->launch, part->record);
    if (source < 0)
        return;
    must(fstat(source, &status), "examine a grant");
    unsigned attributes = attributes_for(above, part->path, &status, rights);
    struct level *level;
    if (above->is_shared || (above->ground.is_hosts && !(above->attributes & ~attributes))) {
        /* It shows already, and a mount of its own would only stop renames. */
        level = descend(builder, above->ground.path, above->ground.directory);
        level->owns_descriptor = false;
    } else {
        level = attach(builder, part->path, mounts_clone_named(source, part->path, attributes));
        level->attributes = attributes;
    }
    level->granted = rights;
    level->extent = part->path;
    close(source);
}

static void show_shared(struct builder *builder, const char *path)
{
    int source =
        (int)must(beneath_open(launch_root(builder->launch, BLOB_ROOT_SYSTEM, false)->descriptor,
                               path + 1, 0),
                  make_path("open %s", path));
    attach(builder, path, mounts_clone_named(source, path, 0))->is_shared = true;
    close(source);
}

/* Landlock guards it, as it does without a view. Every process has /proc/self, granted or not. */
static void show_processes(struct builder *builder)
{
    int mount = mounts_clone(AT_FDCWD, "/proc", 0);
    /* Root's files there are the kernel's settings. */
    if (blob_first(&builder->launch->blob, BLOB_PRIVATE).flags & BLOB_PRIVATE_NAMES_THREADS &&
        geteuid() != 0)
        landlock_grant_private(builder->launch, mount, BLOB_READ | BLOB_WRITE);
    attach(builder, "/proc", mount);
}

/* Whether there is something to mount on. */
static bool can_cover(const struct builder *builder, const char *path)
{
    int existing = builder->level->ground.is_hosts ? open_in_view(builder, path) : -1;
    return !builder->level->ground.is_hosts || (existing >= 0 && close(existing) == 0);
}

/* On the view's own root a directory will do, which costs a tenth of a mount. */
static void make_fresh(struct builder *builder, const struct view_part *part)
{
    const struct level *above = builder->level;
    if ((above->granted && !part->replaces_grant) || !can_cover(builder, part->path))
        return;
    /* What the command wrote there would be lost. */
    if (above->granted & BLOB_WRITE || (above->granted && !strcmp(above->extent, part->path)))
        die(STATUS_POLICY,
            "%s cannot be the workspace or a given path, since the private view has its own %s; "
            "use a directory inside %s",
            above->extent, part->path, part->path);
    if (above->ground.is_hosts || above->ground.kept) {
        attach_memory(builder, part->path);
    } else {
        take_step(builder, (struct mount_step){STEP_MAKE_DIRECTORY, .path = part->path});
        descend(builder, part->path,
                (int)must(open_in_view(builder, part->path), "open a fresh directory"));
    }
    if (part->kind == PART_DEVICES)
        return;
    must(fchmodat(builder->level->ground.directory, ".", part->mode, 0),
         "set the mode of a fresh directory");
    make_writable(builder);
}

static void attach_kept(struct builder *builder, const char *path, int directory,
                        const char *kept_path)
{
    struct level *level =
        attach(builder, path, mounts_clone_named(directory, builder->kept->path, MOUNT_NO_DEVICES));
    level->ground = (struct ground){path, level->ground.directory, false, builder->kept, kept_path};
    level->is_shared = false;
    make_writable(builder);
}

static void show_home(struct builder *builder, const struct view_part *part)
{
    if (builder->level->ground.is_hosts)
        return;
    if (builder->kept->home < 0)
        make_fresh(builder, part);
    else
        attach_kept(builder, part->path, builder->kept->home, "");
}

/* It is part of the kept home, and needs a place of its own only where that does not give it one.
 */
static void show_kept(struct builder *builder, const struct view_part *part)
{
    const char *path = part->path;
    const struct level *above = builder->level;
    /* A variable may name /tmp itself, which stays in memory. */
    bool is_fresh = above->is_below_private_rule && strcmp(above->extent, path) == 0;
    if (above->granted || builder->kept->home < 0 || holds_shared(builder, path) || is_fresh ||
        (above->ground.kept && above->is_below_private_rule))
        return;
    int point = above->ground.is_hosts
                    ? beneath_open(above->ground.directory, places_below(above->ground.path, path),
                                   BLOB_CREATE_DIRECTORY)
                    : 0;
    if (point < 0)
        return;
    if (above->ground.is_hosts)
        close(point);
    struct ground home = {"/", builder->kept->home, false, builder->kept, ""};
    mount_points_make_directory(&home, make_path("/%s", part->kept_name));
    int directory = (int)must(beneath_open(home.directory, part->kept_name, 0),
                              "open a directory of the kept home");
    attach_kept(builder, path, directory, part->kept_name);
    close(directory);
}

static void show_terminals(struct builder *builder, const char *path)
{
    bool has_hosts_devices = builder->level->ground.is_hosts;
    if (!can_cover(builder, path))
        return;
    landlock_grant(builder->launch,
                   attach(builder, path, mounts_create_terminals())->ground.directory,
                   BLOB_READ | BLOB_WRITE);
    /* The host's own multiplexer then serves the terminals that are beside it. */
    int multiplexer = has_hosts_devices ? open("/dev/ptmx", O_NAME_ONLY | O_NOFOLLOW) : -1;
    if (multiplexer >= 0) {
        landlock_grant(builder->launch, multiplexer, BLOB_READ | BLOB_WRITE);
        close(multiplexer);
    }
}

static void show_part(struct builder *builder, const struct view_part *part)
{
    bool is_made_by_us =
        !builder->level->ground.is_hosts && strcmp(builder->level->extent, part->path) != 0;
    switch (part->kind) {
    case PART_SHARED:
        show_shared(builder, part->path);
        break;
    case PART_GRANT:
        show_grant(builder, part);
        break;
    case PART_PROCESSES:
        show_processes(builder);
        break;
    case PART_DEVICES:
    case PART_FRESH:
        make_fresh(builder, part);
        break;
    case PART_HOME:
        show_home(builder, part);
        break;
    case PART_CACHE:
        show_kept(builder, part);
        break;
    case PART_KEPT:
        if (!builder->level->ground.is_hosts)
            show_kept(builder, part);
        break;
    case PART_TERMINALS:
        show_terminals(builder, part->path);
        break;
    case PART_CONSOLE:
        if (is_made_by_us && access(part->text, F_OK) == 0)
            attach(builder, part->path, mounts_clone(AT_FDCWD, part->text, 0));
        break;
    case PART_DIRECTORY:
        if (is_made_by_us)
            take_step(builder, (struct mount_step){STEP_MAKE_DIRECTORY, .path = part->path});
        break;
    case PART_LINK:
        if (is_made_by_us)
            take_step(builder, (struct mount_step){STEP_MAKE_LINK, part->path, .text = part->text});
        break;
    case PART_WORKTREE:
        /* Work that was meant for the real one would be lost here. */
        if (is_made_by_us)
            attach_memory(builder, part->path)->ends_read_only = true;
        break;
    }
}

/* Leaves the levels that do not hold `path`. */
static void climb_to(struct builder *builder, const char *path)
{
    for (; builder->level->above && !places_below(builder->level->extent, path);
         builder->level = builder->level->above) {
        if (builder->level->ends_read_only)
            mounts_make_read_only(builder->level->ground.directory, builder->level->extent);
        if (builder->level->owns_descriptor)
            close(builder->level->ground.directory);
    }
}

/* Landlock alone guards the shared directory, and before it knows sockets it lets them through. */
static void tell_of_shared_sockets(const struct launch *launch, const struct private_layout *layout)
{
    if (layout->shared && !private_layout_grants(layout, layout->shared) &&
        launch->abi < ABI_UNIX && blob_first(&launch->blob, BLOB_NETWORK).flags & BLOB_UNIX_SOCKETS)
        say("note: other programs' sockets in %s are within reach on this kernel, since the view "
            "shows all of it to let files move between your write grants; --private hides them",
            layout->shared);
}

void private_view_enter(struct mount_plan *plan, struct launch *launch, struct kept_home *kept)
{
    struct private_layout layout = private_layout_find(launch, worktrees_find(launch));
    tell_of_shared_sockets(launch, &layout);
    struct builder builder = {launch, plan, kept, layout.shared, &(struct level){.extent = "/"}};
    const struct view_part *part = layout.parts, *end = part + layout.count;
    /* A copy of the host's root must be taken before ours is on top of it. */
    for (; !part->path[1] && part->kind <= PART_GRANT; part++)
        show_part(&builder, part);
    if (!builder.level->ground.is_hosts) {
        const struct level *root = attach_memory(&builder, "/");
        if (!layout.shared)
            landlock_grant_private(launch, root->ground.directory, 0);
    }
    int root = builder.level->ground.directory;
    for (; part < end; part++) {
        climb_to(&builder, part->path);
        show_part(&builder, part);
    }
    climb_to(&builder, "/");
    mount_plan_add(plan, (struct mount_step){STEP_ENTER_ROOT, .mount = root});
    mount_plan_carry_out(plan);
}
