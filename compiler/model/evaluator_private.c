/* The evaluator's answers for the private view, and for a /dev/shm of the command's own. */
#include "compiler/model/evaluator.h"

#include "stub/system/private_places.h"

static bool has_record_at(const struct evaluator *evaluator, enum blob_private kind,
                          const char *real, const struct item **found)
{
    LIST_EACH (item, &evaluator->decoded->sections[BLOB_PRIVATE]) {
        if (item->record.kind == kind && evaluator->roots.real[item->record.root] &&
            path_within(roots_walk(evaluator->host, &evaluator->roots, item_place(item)).real,
                        real)) {
            *found = item;
            return true;
        }
    }
    return false;
}

static bool is_granted(const struct evaluator *evaluator, const char *real)
{
    return evaluate_path(evaluator, real, BLOB_READ).allowed;
}

/* The innermost fresh directory that holds the path, or NULL. */
static const char *fresh_directory_of(const struct evaluator *evaluator, const char *real)
{
    const char *found = evaluator->roots.real[BLOB_ROOT_RUNTIME];
    if (found && path_within(found, real))
        return found;
    for (const char *const *directory = private_fresh_directories; *directory; directory++)
        if (path_within(*directory, real))
            return *directory;
    return NULL;
}

static uint64_t device_of(const struct evaluator *evaluator, const char *real)
{
    return host_examine(evaluator->host, real)->identity[0];
}

/* The directory that the launch would keep on one mount with the workspace, or NULL. */
static const char *shared_directory(const struct evaluator *evaluator)
{
    const char *workspace = evaluator->roots.real[BLOB_ROOT_WORKSPACE], *shared = NULL;
    LIST_EACH (item, &evaluator->decoded->sections[BLOB_PRIVATE]) {
        const char *granted =
            item->record.kind == BLOB_PRIVATE_SHARES_MOUNT
                ? roots_locate(evaluator->host->arena, &evaluator->roots, item_place(item))
                : NULL;
        if (!granted || !workspace || path_within(workspace, granted))
            continue;
        const char *common = shared ? shared : workspace,
                   *fresh = fresh_directory_of(evaluator, workspace);
        while (!path_within(common, granted))
            common = path_parent(evaluator->host->arena, common);
        if (fresh == fresh_directory_of(evaluator, granted) &&
            !(fresh && text_equal(fresh, common)) &&
            device_of(evaluator, common) == device_of(evaluator, workspace) &&
            device_of(evaluator, granted) == device_of(evaluator, workspace))
            shared = common;
    }
    return shared;
}

/* Whether the host's file shows through a mount that is shared with the workspace. */
static bool is_on_shared_mount(const struct evaluator *evaluator, const char *shared,
                               const char *real)
{
    const char *fresh = fresh_directory_of(evaluator, real);
    return shared && path_within(shared, real) && !(fresh && path_within(shared, fresh));
}

bool evaluator_is_left_out(const struct evaluator *evaluator, const char *real)
{
    return evaluator->decoded->sections[BLOB_PRIVATE].count && !is_granted(evaluator, real) &&
           !is_on_shared_mount(evaluator, shared_directory(evaluator), real);
}

/* What the view has of its own around a path that it leaves out, or NULL. */
static const char *own_directory_at(const struct evaluator *evaluator, const char *real)
{
    const char *shared = shared_directory(evaluator), *fresh = fresh_directory_of(evaluator, real),
               *home = evaluator->roots.real[BLOB_ROOT_HOME],
               *cache = evaluator->roots.real[BLOB_ROOT_CACHE];
    if (cache && path_within(cache, real) && !(shared && path_within(cache, shared)))
        return "the kept home";
    if (is_on_shared_mount(evaluator, shared, real))
        return NULL;
    if (home && home[1] && path_within(home, real))
        return shared && path_within(home, shared) ? NULL : "the kept home";
    return fresh && !(shared && path_within(fresh, shared))
               ? "a directory that is fresh for each run"
               : NULL;
}

static struct access in_own_directory(const struct evaluator *evaluator,
                                      const struct access *on_host, unsigned right,
                                      const char *directory)
{
    struct arena *arena = evaluator->host->arena;
    struct access access = {.real = on_host->real};
    /* A question about a file that exists is about that file. */
    access.allowed =
        right == BLOB_WRITE && (!host_exists(on_host->kind) || on_host->kind == HOST_DIRECTORY);
    access.remark =
        right == BLOB_WRITE
            ? text_format(arena, "a write goes to %s, and never to the host's file", directory)
            : text_format(arena, "the host's file is left out, and that name is in %s", directory);
    return access;
}

struct access evaluate_in_private_view(const struct evaluator *evaluator,
                                       const struct access *on_host, unsigned right)
{
    const struct item *first = decoded_first(evaluator->decoded, BLOB_PRIVATE),
                      *item = decoded_first(evaluator->decoded, BLOB_SHARED_MEMORY);
    const char *real = on_host->real;
    if (item && right == BLOB_WRITE && !on_host->allowed && path_within("/dev/shm", real))
        return (struct access){true, .real = real, .decider = item,
                               .remark = "the host does not see the change"};
    if (!first || on_host->in_hole)
        return (struct access){0};
    if (has_record_at(evaluator, BLOB_PRIVATE_STAYS_FRESH, real, &item))
        return in_own_directory(evaluator, on_host, right,
                                "a directory that is fresh for each run");
    if (right == BLOB_WRITE && has_record_at(evaluator, BLOB_PRIVATE_PROTECT, real, &item))
        return (struct access){.real = real, .decider = item, .remark = "it is mounted read-only"};
    if (path_within("/dev/pts", real) || text_equal(real, "/dev/ptmx"))
        return (struct access){right != BLOB_EXECUTE, .real = real,
                               .remark = "the terminals are the command's own"};
    if (path_within("/proc", real))
        return first->record.flags & BLOB_PRIVATE_NAMES_THREADS && right == BLOB_WRITE &&
                       !on_host->allowed
                   ? (struct access){true, .real = real, .decider = first,
                                     .remark = "/proc can be written, unless the user is root"}
                   : (struct access){0};
    if (is_granted(evaluator, real))
        return (struct access){0};
    const char *directory = own_directory_at(evaluator, real);
    if (directory)
        return in_own_directory(evaluator, on_host, right, directory);
    return (struct access){
        .real = real,
        .remark = evaluator_is_left_out(evaluator, real) ? "it does not exist there" : NULL};
}
