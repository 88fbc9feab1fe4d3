#include "stub/supervisor/mount_plan.h"

#include "stub/supervisor/mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

void mount_plan_add(struct mount_plan *plan, struct mount_step step)
{
    struct mount_step *added = reserve(sizeof *added);
    *added = step;
    *(plan->last ? &plan->last->next : &plan->first) = added;
    plan->last = added;
}

static void hide(const char *path)
{
    struct stat status;

    if (lstat(path, &status) < 0) {
        /* It was found a moment ago, so it is inside a directory that has been hidden since. */
        must(errno == ENOENT ? 0 : -1, make_path("hide %s", path));
        return;
    }
    mounts_attach(mounts_create_blank(S_ISDIR(status.st_mode)), path, 0);
}

/* The new root has been attached on top of the old, as switch_root's is, so ".." cannot get
 * underneath it. pivot_root would refuse an initramfs, and unmounting the old root would cost a
 * millisecond. */
static void enter_root(int root)
{
    must(fchdir(root), "enter the new root");
    must(chroot("."), "enter the new root");
}

/* Errors are left for whatever uses the path next to report. */
static void make_parents(const char *path)
{
    char *copy = make_path("%s", path);
    for (char *slash = copy; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(copy, 0755);
    }
}

static void place(int mount, const char *path)
{
    struct stat status;
    must(fstat(mount, &status), "examine a mount");
    if (access(path, F_OK) < 0) {
        make_parents(path);
        must(S_ISDIR(status.st_mode) ? mkdir(path, 0755) : mknod(path, S_IFREG | 0444, 0),
             make_path("make the mount point %s", path));
    }
    mounts_attach(mount, path, KERNEL_MOVE_TO_LINK_TARGET);
}

static void make_link(const char *target, const char *path)
{
    char existing[BLOB_PATH_SIZE] = {0};
    make_parents(path);
    if (readlink(path, existing, sizeof existing - 1) < 0 || strcmp(existing, target) != 0)
        must(symlink(target, path), make_path("make the symlink %s", path));
}

static void write_text(int file, const char *text, size_t size)
{
    must(write(file, text, size) == (ssize_t)size ? 0 : -1, "write the patched profile");
}

/* A login shell's profile resets PATH, so a copy of it gets a last line that sets ours again. */
static void export_path(const char *search, const char *path)
{
    static const char copy_path[] = "/.profile", opening[] = "\nexport PATH='";
    int original = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (original < 0 || !search)
        return;
    int copy = (int)must(open(copy_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644),
                         "copy the profile");
    must(sendfile(copy, original, NULL, 1 << 24), "copy the profile");
    write_text(copy, opening, strlen(opening));
    for (size_t size; *search; search += size + (search[size] != '\0')) {
        write_text(copy, search, size = strcspn(search, "'"));
        write_text(copy, "'\\''", search[size] ? 4 : 0);
    }
    write_text(copy, "'\n", 2);
    close(copy);
    place(mounts_clone(AT_FDCWD, copy_path, MOUNT_READ_ONLY), path);
    must(unlink(copy_path), "tidy the new root");
}

/* Returns the next step to take. */
static struct mount_step *take_step(struct mount_step *step)
{
    switch (step->action) {
    case STEP_ATTACH:
        mounts_attach(step->mount, step->path, 0);
        break;
    case STEP_PIN:
        return mount_batches_pin(step);
    case STEP_PROTECT:
        return mount_batches_protect(step);
    case STEP_COVER:
        mounts_cover(step->path);
        break;
    case STEP_HIDE:
        hide(step->path);
        break;
    case STEP_ENTER_ROOT:
        enter_root(step->mount);
        break;
    case STEP_PLACE:
        if (step->ground)
            mount_points_attach(step->ground, step->path, step->mount);
        else
            place(step->mount, step->path);
        break;
    case STEP_MAKE_DIRECTORY:
        if (step->ground)
            mount_points_make_directory(step->ground, step->path);
        else
            must(mkdir(step->path, 0755), make_path("make %s", step->path));
        break;
    case STEP_MAKE_LINK:
        if (step->ground)
            mount_points_make_link(step->ground, step->path, step->text);
        else
            make_link(step->text, step->path);
        break;
    case STEP_EXPORT_PATH:
        export_path(step->text, step->path);
        break;
    }
    return step->next;
}

void mount_plan_carry_out(struct mount_plan *plan)
{
    for (struct mount_step *step = plan->first; step;)
        step = take_step(step);
    *plan = (struct mount_plan){0};
}
