/* The evaluator's answers for the private view, and for a /dev/shm of the command's own. */
#include "compiler/model/evaluator.h"

#include "stub/blob/names.h"
#include "stub/blob/places.h"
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

/* The view mounts each grant at its own path, so a hard link elsewhere gains nothing from it. */
static unsigned rights_by_path(const struct evaluator *evaluator, const char *real)
{
    unsigned rights = 0;
    LIST_EACH (rule, &evaluator->rules)
        if (rule->state <= RULE_ABSENT && path_within(rule->path, real))
            rights |= rule->item->record.flags & BLOB_RIGHTS;
    return rights;
}

static bool is_granted(const struct evaluator *evaluator, const char *real)
{
    return rights_by_path(evaluator, real) && evaluate_path(evaluator, real, BLOB_READ).allowed;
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

static const struct bound_hole *hole_cut_at(const struct evaluator *evaluator, const char *real)
{
    const struct bound_hole *hole = evaluator_hole_at(evaluator, real, BLOB_WRITE);
    return hole && hole->exists ? hole : NULL;
}

/* Each hole is a mount too. */
static bool are_on_one_mount(const struct evaluator *evaluator, const char *a, const char *b)
{
    return host_examine(evaluator->host, a)->identity[0] ==
               host_examine(evaluator->host, b)->identity[0] &&
           hole_cut_at(evaluator, a) == hole_cut_at(evaluator, b);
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
            are_on_one_mount(evaluator, common, workspace) &&
            are_on_one_mount(evaluator, granted, workspace))
            shared = common;
    }
    return shared;
}

/* Whether the host's file shows through a mount that is shared with the workspace. */
static bool is_on_shared_mount(const struct evaluator *evaluator, const char *shared,
                               const char *real)
{
    const char *fresh = fresh_directory_of(evaluator, real),
               *cache = evaluator->roots.real[BLOB_ROOT_CACHE];
    return shared && path_within(shared, real) && !(fresh && path_within(shared, fresh)) &&
           !(cache && path_within(cache, real) && !path_within(cache, shared));
}

bool evaluator_is_left_out(const struct evaluator *evaluator, const char *real)
{
    return evaluator->decoded->sections[BLOB_PRIVATE].count && !is_granted(evaluator, real) &&
           !is_on_shared_mount(evaluator, shared_directory(evaluator), real);
}

static bool leads_to_a_root(const struct evaluator *evaluator, const char *link)
{
    for (enum blob_root root = 0; root < BLOB_ROOT_COUNT; root++) {
        const char *named = evaluator->roots.named[root];
        text_list links = named ? host_walk(evaluator->host, "/", named).links : (text_list){0};
        if (text_list_has(&links, link))
            return true;
    }
    return false;
}

static bool shows_link(const struct evaluator *evaluator, const char *link)
{
    static const char *const always[] = {"/bin",       "/sbin",       "/lib",        "/lib64",
                                         "/var/run",   "/proc",       "/dev/fd",     "/dev/ptmx",
                                         "/dev/stdin", "/dev/stdout", "/dev/stderr", NULL};
    LIST_EACH (item, &evaluator->decoded->sections[BLOB_PRIVATE]) {
        const char *kept =
            item->record.kind == BLOB_PRIVATE_LINK
                ? roots_locate(evaluator->host->arena, &evaluator->roots, item_place(item))
                : NULL;
        if (kept && text_equal(kept, link))
            return true;
    }
    return path_within_any(always, link) || rights_by_path(evaluator, link) ||
           is_on_shared_mount(evaluator, shared_directory(evaluator), link) ||
           leads_to_a_root(evaluator, link);
}

static bool holds_a_record(const struct evaluator *evaluator, enum blob_section section,
                           const char *directory)
{
    LIST_EACH (item, &evaluator->decoded->sections[section]) {
        const char *path =
            roots_locate(evaluator->host->arena, &evaluator->roots, item_place(item));
        if (path && path_within(directory, path) &&
            host_exists(host_examine(evaluator->host, path)->kind))
            return true;
    }
    return false;
}

/* The view also has the directories on the way to each of its parts. */
static bool shows_directory(const struct evaluator *evaluator, const char *directory)
{
    static const enum blob_root shown[] = {BLOB_ROOT_WORKSPACE, BLOB_ROOT_HOME, BLOB_ROOT_RUNTIME};
    for (size_t i = 0; i < COUNT_OF(shown); i++)
        if (evaluator->roots.real[shown[i]] &&
            path_within(directory, evaluator->roots.real[shown[i]]))
            return true;
    for (const char *const *fresh = private_fresh_directories; *fresh; fresh++)
        if (path_within(directory, *fresh))
            return true;
    return !evaluator_is_left_out(evaluator, directory) || path_within("/proc", directory) ||
           holds_a_record(evaluator, BLOB_RULES, directory) ||
           holds_a_record(evaluator, BLOB_SOCKETS, directory) ||
           holds_a_record(evaluator, BLOB_PRIVATE, directory);
}

/* Says what the way to a file passes that the view leaves out. NULL if nothing. */
static const char *gap_in_the_way(const struct evaluator *evaluator, const struct access *on_host)
{
    LIST_EACH (link, &on_host->links)
        if (!shows_link(evaluator, *link))
            return text_format(evaluator->host->arena, "the symlink %s is left out", *link);
    LIST_EACH (directory, &on_host->left)
        if (!shows_directory(evaluator, *directory))
            return text_format(evaluator->host->arena, "the directory %s is left out", *directory);
    return NULL;
}

const char *evaluator_name_through_link(const struct evaluator *evaluator,
                                        const struct access *access, const char *real)
{
    if (!evaluator->decoded->sections[BLOB_PRIVATE].count)
        return NULL;
    LIST_EACH (link, &access->links) {
        const char *target = host_walk(evaluator->host, "/", *link).real;
        if (!shows_link(evaluator, *link) && target[1] && path_within(target, real))
            return text_concat(evaluator->host->arena, *link, real + strlen(target));
    }
    return NULL;
}

/* Whether the command is passed a variable that puts this root outside home. */
static bool is_named_outside_home(const struct evaluator *evaluator, enum blob_root root)
{
    struct blob_record decider;
    return !path_within(evaluator->roots.named[BLOB_ROOT_HOME], evaluator->roots.named[root]) &&
           names_decide(&evaluator->decoded->blob, places_xdg_name(root), &decider) >= 0 &&
           decider.kind == BLOB_ENV_PASS;
}

static bool is_root_in_view(const struct evaluator *evaluator, enum blob_root root)
{
    static const enum blob_section sections[] = {BLOB_RULES, BLOB_SOCKETS, BLOB_PRIVATE};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        LIST_EACH (item, &evaluator->decoded->sections[sections[i]])
            if (item->record.root == root)
                return true;
    return is_named_outside_home(evaluator, root);
}

/* A variable may name /tmp itself, which stays in memory. */
static bool is_fresh_directory(const struct evaluator *evaluator, const char *real)
{
    const char *fresh = fresh_directory_of(evaluator, real);
    return fresh && text_equal(fresh, real);
}

/* $CONFIG, $DATA or $STATE, if it holds the path and is kept although it is outside home. */
static const char *kept_root_of(const struct evaluator *evaluator, const char *shared,
                                const char *real)
{
    static const enum blob_root kept[] = {BLOB_ROOT_CONFIG, BLOB_ROOT_DATA, BLOB_ROOT_STATE};
    const char *home = evaluator->roots.real[BLOB_ROOT_HOME];
    for (size_t i = 0; home && i < COUNT_OF(kept); i++) {
        const char *root = evaluator->roots.real[kept[i]];
        if (root && path_within(root, real) && !path_within(home, root) &&
            !path_within(root, home) && is_root_in_view(evaluator, kept[i]) &&
            !is_fresh_directory(evaluator, root) && !is_on_shared_mount(evaluator, shared, root) &&
            !(shared && path_within(root, shared)))
            return root;
    }
    return NULL;
}

/* What the view has of its own around a path that it leaves out, or NULL. */
static const char *own_directory_at(const struct evaluator *evaluator, const char *real)
{
    const char *shared = shared_directory(evaluator), *fresh = fresh_directory_of(evaluator, real),
               *home = evaluator->roots.real[BLOB_ROOT_HOME],
               *cache = evaluator->roots.real[BLOB_ROOT_CACHE];
    if (cache && path_within(cache, real) && !is_fresh_directory(evaluator, cache) &&
        !(shared && path_within(cache, shared)))
        return "the kept home";
    if (is_on_shared_mount(evaluator, shared, real))
        return NULL;
    if (kept_root_of(evaluator, shared, real))
        return "the kept home";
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

/* A hole is cut in the host's files, so it only matters where the view shows those. */
static bool is_in_shown_hole(const struct evaluator *evaluator, const struct access *on_host)
{
    LIST_EACH (link, &on_host->links)
        if (on_host->in_hole && evaluator_hole_at(evaluator, *link, BLOB_READ))
            return true;
    /* The view cannot put a directory of its own inside a hidden one of the host's. */
    LIST_EACH (hole, &evaluator->holes)
        if (on_host->in_hole && hole->exists && hole->item->record.kind == BLOB_HIDE &&
            path_within(hole->real, on_host->real) &&
            is_on_shared_mount(evaluator, shared_directory(evaluator), hole->real))
            return true;
    return on_host->in_hole &&
           (rights_by_path(evaluator, on_host->real) ||
            is_on_shared_mount(evaluator, shared_directory(evaluator), on_host->real));
}

static bool is_writable_for_the_view(const struct evaluator *evaluator, const char *shared,
                                     const char *directory, const char *real)
{
    return directory && path_within(directory, real) && !rights_by_path(evaluator, directory) &&
           !(shared && path_within(directory, shared));
}

/* The right to write in a directory of the view's own reaches the grants that are mounted in it. */
static bool inherits_writing(const struct evaluator *evaluator, const char *real)
{
    const char *shared = shared_directory(evaluator), *home = evaluator->roots.real[BLOB_ROOT_HOME];
    return is_writable_for_the_view(evaluator, shared, fresh_directory_of(evaluator, real), real) ||
           is_writable_for_the_view(evaluator, shared, evaluator->roots.real[BLOB_ROOT_CACHE],
                                    real) ||
           is_writable_for_the_view(evaluator, shared, kept_root_of(evaluator, shared, real),
                                    real) ||
           (is_writable_for_the_view(evaluator, shared, home, real) && home[1] &&
            !is_on_shared_mount(evaluator, shared, home));
}

/* A rule on a file's other name does not lift what the mount at this one forbids. */
static struct access in_grant(const struct evaluator *evaluator, const struct access *on_host,
                              unsigned right)
{
    const char *real = on_host->real;
    if (!on_host->allowed && evaluator_writes_pipe(real, right) &&
        inherits_writing(evaluator, real))
        return (struct access){true, .real = real,
                               .remark = "only a read-only mount guards it, which does not stop "
                                         "writing to a named pipe"};
    if (!on_host->allowed || rights_by_path(evaluator, real) & right ||
        is_on_shared_mount(evaluator, shared_directory(evaluator), real) ||
        (right == BLOB_EXECUTE && !own_directory_at(evaluator, real)))
        return (struct access){0};
    return (struct access){.real = real, .remark = "its mount does not allow it"};
}

/* In a directory that stays fresh, the view has only the grants that lie inside it. A launch may
 * give one of those within any bound, or give none, so a bound counts only if it has the right. */
static unsigned rights_inside(const struct evaluator *evaluator, const struct item *fresh,
                              const char *real, unsigned right)
{
    const char *directory = roots_walk(evaluator->host, &evaluator->roots, item_place(fresh)).real;
    unsigned rights = 0;
    LIST_EACH (rule, &evaluator->rules)
        if (rule->state <= RULE_CREATED && path_within(rule->path, real) &&
            (rule->item->parameter ? rule->item->record.flags & right
                                   : !path_within(rule->path, directory)))
            rights |= rule->item->record.flags & BLOB_RIGHTS;
    return rights;
}

/* NULL also where a write grant in the host's /dev/shm keeps that one in place. */
static const struct item *own_shared_memory(const struct evaluator *evaluator)
{
    LIST_EACH (rule, &evaluator->rules)
        if (rule->item->record.flags & BLOB_WRITE && rule->path &&
            path_within("/dev/shm", rule->path))
            return NULL;
    return decoded_first(evaluator->decoded, BLOB_SHARED_MEMORY);
}

struct access evaluate_in_private_view(const struct evaluator *evaluator,
                                       const struct access *on_host, unsigned right)
{
    const struct item *first = decoded_first(evaluator->decoded, BLOB_PRIVATE),
                      *item = own_shared_memory(evaluator);
    const char *real = on_host->real;
    /* Such as a loop of links, which leads to no file in the view either. */
    if (on_host->is_beyond_grants)
        return (struct access){0};
    if (item && right != BLOB_EXECUTE && !on_host->allowed &&
        !(on_host->in_hole && right == BLOB_READ) && path_within("/dev/shm", real))
        return (struct access){true, .real = real, .decider = item,
                               .remark = right == BLOB_WRITE ? "the host does not see the change"
                                                             : "the host's files show through"};
    if (!first || is_in_shown_hole(evaluator, on_host))
        return (struct access){0};
    const char *gap = gap_in_the_way(evaluator, on_host);
    if (gap)
        return (struct access){.real = real, .remark = gap};
    if (has_record_at(evaluator, BLOB_PRIVATE_STAYS_FRESH, real, &item)) {
        unsigned rights = rights_inside(evaluator, item, real, right);
        if (!rights)
            return in_own_directory(evaluator, on_host, right,
                                    "a directory that is fresh for each run");
        if (on_host->allowed && !(rights & right))
            return (struct access){.real = real, .remark = "its mount does not allow it"};
    }
    if (right == BLOB_WRITE && has_record_at(evaluator, BLOB_PRIVATE_PROTECT, real, &item) &&
        !evaluator_writes_pipe(real, right))
        return (struct access){.real = real, .decider = item, .remark = "it is mounted read-only"};
    if (path_within("/dev/pts", real) || text_equal(real, "/dev/ptmx"))
        return (struct access){right != BLOB_EXECUTE && !access_is_hosts_terminal(on_host),
                               .real = real, .remark = "the terminals are the command's own"};
    if (path_within("/proc", real))
        return first->record.flags & BLOB_PRIVATE_NAMES_THREADS && right == BLOB_WRITE &&
                       !on_host->allowed
                   ? (struct access){true, .real = real, .decider = first,
                                     .remark = "/proc can be written, unless the user is root"}
                   : (struct access){0};
    if (is_granted(evaluator, real))
        return in_grant(evaluator, on_host, right);
    const char *directory = own_directory_at(evaluator, real);
    if (directory)
        return in_own_directory(evaluator, on_host, right, directory);
    return (struct access){
        .real = real,
        .remark = evaluator_is_left_out(evaluator, real) ? "it does not exist there" : NULL};
}
