/* The evaluator's answers for a bubble, whose paths are followed through its steps. */
#include "compiler/model/evaluator_mounts.h"

#include "stub/blob/places.h"

#include <sys/stat.h>

static const char *place_of(const struct evaluator *evaluator, const struct item *item)
{
    const char *root = evaluator->roots.named[item->record.root];
    return root ? path_join(evaluator->host->arena, root, item->record.data) : NULL;
}

/* What stands at one path of the view. */
struct view_entry {
    const struct item *step;
    const char *on_host, *link;
    bool leads_on; /* it is a directory on the way to some step */
    bool is_top;   /* it is where the step itself lands */
};

static struct view_entry look(const struct evaluator *evaluator, const char *path)
{
    struct view_entry entry = {0};
    const char *target = NULL;
    for (size_t i = 0; i < evaluator->step_places.count; i++) {
        const struct item *step = &evaluator->decoded->sections[BLOB_VIEW].items[i];
        unsigned kind = step->record.kind;
        const char *place = evaluator->step_places.items[i];
        const struct bound_rule *source =
            kind == BLOB_VIEW_BIND ? &evaluator->rules.items[step->record.value] : NULL;
        if (kind == BLOB_VIEW_TEXT || kind == BLOB_VIEW_TARGET)
            target = place;
        else if (!place || kind >= BLOB_VIEW_PROFILE || (source && source->state > RULE_CREATED))
            continue;
        else if (kind == BLOB_VIEW_LINK ? text_equal(place, path) : path_within(place, path))
            entry = (struct view_entry){
                step,
                source ? path_join(evaluator->host->arena, source->path, places_below(place, path))
                       : NULL,
                kind == BLOB_VIEW_LINK ? target : NULL, .is_top = text_equal(place, path)};
        else
            entry.leads_on |= path_within(path, place);
    }
    entry.link = entry.on_host ? host_examine(evaluator->host, entry.on_host)->target : entry.link;
    return entry;
}

const char *evaluator_behind_view(const struct evaluator *evaluator, const char *real)
{
    return look(evaluator, real).on_host;
}

bool evaluator_is_below_writable(const struct evaluator *evaluator, const char *real)
{
    for (; !text_equal(real, "/"); real = path_parent(evaluator->host->arena, real)) {
        struct view_entry entry = look(evaluator, real);
        if (entry.step && (entry.step->record.kind == BLOB_VIEW_MEMORY ||
                           entry.step->record.kind == BLOB_VIEW_DEVICES))
            return true;
        const struct bound_rule *rule =
            entry.on_host ? table_find(&evaluator->by_path, entry.on_host, strlen(entry.on_host))
                          : NULL;
        for (; rule; rule = rule->same_path)
            if (rule->item->record.flags & BLOB_WRITE)
                return true;
    }
    return false;
}

/* What is in the bubble's own /dev and /proc is taken to be there. */
static enum host_kind kind_in_view(const struct evaluator *evaluator, const char *path)
{
    struct view_entry entry = look(evaluator, path);
    if (entry.on_host && !entry.leads_on)
        return host_examine(evaluator->host, entry.on_host)->kind;
    bool exists = entry.leads_on ||
                  (entry.step && (entry.step->record.kind != BLOB_VIEW_MEMORY || entry.is_top));
    return exists ? HOST_DIRECTORY : HOST_MISSING;
}

/* Its `obstacle` is what ".." was to lead out of, if that is no directory in the view. */
static struct host_walk follow_in_view(const struct evaluator *evaluator, const char *rest)
{
    struct arena *arena = evaluator->host->arena;
    struct host_walk walk = {.real = "/"};
    for (int links = 0; *(rest += strspn(rest, "/"));) {
        const char *name = text_until(arena, rest, "/"),
                   *next = path_tidy(arena, path_join(arena, walk.real, name));
        if (text_equal(name, "..")) {
            LIST_PUSH(arena, &walk.left, walk.real);
            if (kind_in_view(evaluator, walk.real) != HOST_DIRECTORY)
                walk.obstacle = walk.real;
        }
        struct view_entry entry = look(evaluator, next);
        if (evaluator->command_directory && entry.step && entry.step->record.kind == BLOB_VIEW_PROC)
            entry.link = host_process_link(next, evaluator->command_directory);
        rest += strlen(name);
        if (entry.link && links++ < PLACES_MOST_LINKS) {
            LIST_PUSH(arena, &walk.links, next);
            rest = text_concat(arena, entry.link, rest);
        }
        walk.real = !entry.link ? next : *entry.link == '/' ? "/" : walk.real;
    }
    return walk;
}

/* A step follows the links that the earlier ones show, but a link is made under its own name. */
static const char *landing_place(const struct evaluator *evaluator, const struct item *step)
{
    struct arena *arena = evaluator->host->arena;
    unsigned kind = step->record.kind;
    const char *place = kind == BLOB_VIEW_TEXT ? step->record.data : place_of(evaluator, step);
    if (!place || kind == BLOB_VIEW_TEXT || kind == BLOB_VIEW_TARGET)
        return place;
    if (kind != BLOB_VIEW_LINK)
        return follow_in_view(evaluator, place).real;
    return path_join(arena, follow_in_view(evaluator, path_parent(arena, place)).real,
                     strrchr(place, '/') + 1);
}

void evaluator_bind_view(struct evaluator *evaluator)
{
    LIST_EACH (step, &evaluator->decoded->sections[BLOB_VIEW]) {
        const char *place = landing_place(evaluator, step);
        LIST_PUSH(evaluator->host->arena, &evaluator->step_places, place);
    }
}

static bool needs_search(const struct item *hole)
{
    return hole->record.flags & (BLOB_HOLE_GLOB | BLOB_HOLE_DEEP | BLOB_HOLE_REPOSITORY);
}

static struct bound_hole bind_in_view(const struct evaluator *evaluator, const struct item *item)
{
    struct host_walk walk = follow_in_view(evaluator, place_of(evaluator, item));
    const char *at = walk.obstacle ? walk.obstacle : walk.real;
    while (!text_equal(at, "/") && !host_exists(kind_in_view(evaluator, at)))
        at = path_parent(evaluator->host->arena, at);
    bool protects_obstacle =
        item->record.kind == BLOB_PROTECT && kind_in_view(evaluator, at) == HOST_FILE;
    return (struct bound_hole){item, protects_obstacle ? at : walk.real,
                               protects_obstacle || at == walk.real};
}

/* The launch cuts the holes again inside the bubble. Those that take a search are known only as the
 * host has them, which serves for the bubble's own /dev and /proc. */
static void apply_holes_in_view(const struct evaluator *evaluator, const struct host_walk *walk,
                                unsigned right, struct access *access)
{
    struct arena *arena = evaluator->host->arena;
    struct evaluator inside = *evaluator;
    memset(&inside.holes, 0, sizeof inside.holes);
    LIST_EACH (item, &evaluator->decoded->sections[BLOB_HOLES])
        if (!needs_search(item) && place_of(evaluator, item))
            LIST_PUSH(arena, &inside.holes, bind_in_view(evaluator, item));
    LIST_EACH (hole, &evaluator->holes)
        if (needs_search(hole->item) && !look(evaluator, hole->real).on_host)
            LIST_PUSH(arena, &inside.holes, *hole);
    evaluator_apply_holes(&inside, walk, right, access);
}

static text_list behind_view(const struct evaluator *evaluator, const text_list *paths)
{
    text_list on_host = {0};
    LIST_EACH (path, paths)
        if (evaluator_behind_view(evaluator, *path))
            LIST_PUSH(evaluator->host->arena, &on_host, evaluator_behind_view(evaluator, *path));
    return on_host;
}

bool evaluator_may_miss_holes(const struct evaluator *evaluator)
{
    bool searches = false, moves_files = false;
    LIST_EACH (item, &evaluator->decoded->sections[BLOB_HOLES])
        searches |= needs_search(item);
    for (size_t i = 0; i < evaluator->step_places.count; i++) {
        const struct blob_record *step = &evaluator->decoded->sections[BLOB_VIEW].items[i].record;
        const char *place = evaluator->step_places.items[i],
                   *source = step->kind == BLOB_VIEW_BIND ? evaluator->rules.items[step->value].path
                                                          : NULL;
        moves_files |= place && source && !text_equal(place, source);
    }
    return searches && moves_files;
}

static void apply_holes(const struct evaluator *evaluator, const struct host_walk *walk,
                        unsigned right, struct access *access)
{
    const char *on_host = evaluator_behind_view(evaluator, walk->real);
    if (on_host && evaluator_writes_pipe(on_host, right))
        right = BLOB_READ;
    apply_holes_in_view(evaluator, walk, right, access);
    /* The way to a file of the bubble's own can pass the host's files too. */
    evaluator_apply_holes(evaluator,
                          &(struct host_walk){on_host ? on_host : "",
                                              .links = behind_view(evaluator, &walk->links),
                                              .left = behind_view(evaluator, &walk->left)},
                          right, access);
}

static bool is_device(const char *real)
{
    struct stat status;
    return lstat(real, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode));
}

/* A numbered process, or a device that the bubble's own /dev lacks. */
static bool is_hosts_alone(const struct view_entry *entry, const char *real)
{
    static const char *const devices[] = {
        "/dev/full", "/dev/null",    "/dev/ptmx", "/dev/pts/ptmx", "/dev/random",
        "/dev/tty",  "/dev/urandom", "/dev/zero", "/dev/console",  NULL};
    if (entry->step->record.kind == BLOB_VIEW_PROC)
        return text_starts_with(real, "/proc/") && strspn(real + strlen("/proc/"), "0123456789");
    return entry->step->record.kind == BLOB_VIEW_DEVICES && is_device(real) &&
           !text_is_among(real, devices);
}

struct access evaluate_in_view(const struct evaluator *evaluator, const char *path, unsigned right)
{
    static const unsigned fresh[] = {[BLOB_VIEW_MEMORY] = BLOB_RIGHTS,
                                     [BLOB_VIEW_DEVICES] = BLOB_READ | BLOB_WRITE,
                                     [BLOB_VIEW_PROC] = BLOB_READ};
    struct host_walk walk = follow_in_view(evaluator, path);
    struct access access = {.real = walk.real, .remark = "it is not part of the view"};
    if (walk.obstacle)
        return (struct access){
            .real = walk.real,
            .remark =
                text_format(evaluator->host->arena,
                            "the way there leads through %s, which is no directory in the view",
                            walk.obstacle)};
    struct view_entry entry = look(evaluator, access.real);
    unsigned rights = entry.leads_on ? BLOB_READ : 0;
    access.decider = entry.step;
    if (entry.on_host) {
        rights = evaluator->rules.items[entry.step->record.value].item->record.flags &
                 (entry.step->record.flags | BLOB_READ);
        if (evaluator_writes_pipe(entry.on_host, right) &&
            evaluator_is_below_writable(evaluator, access.real))
            rights |= BLOB_WRITE;
        access.kind = host_examine(evaluator->host, entry.on_host)->kind;
        access.remark = text_concat(evaluator->host->arena, "on the host it is ", entry.on_host);
        if (is_device(entry.on_host)) {
            rights = 0;
            access.remark = "a device cannot be opened through a bind";
        }
    } else if (entry.step) {
        /* What is on the host at such a path is out of sight, and only a new file can be there. */
        bool shadowed = entry.step->record.kind == BLOB_VIEW_MEMORY && right != BLOB_WRITE &&
                        !entry.leads_on && !entry.is_top;
        bool is_outside = is_hosts_alone(&entry, access.real);
        rights = shadowed || is_outside ? 0 : fresh[entry.step->record.kind];
        access.is_beyond_grants = is_outside || entry.step->record.kind == BLOB_VIEW_PROC;
        access.remark =
            "it is private to the run, and the host's file of that name is out of sight";
    }
    access.allowed = rights & right;
    apply_holes(evaluator, &walk, right, &access);
    access.is_beyond_grants &= !access.in_hole;
    return access;
}
