#include "compiler/model/evaluator_mounts.h"

#include "compiler/model/evaluator_reveals.h"
#include "stub/blob/places.h"
#include "stub/system/holes/hole_walk.h"

struct hole_binding {
    struct evaluator *evaluator;
    const struct item *item;
};

static void add_hole(const struct hole_binding *binding, const char *real, bool exists)
{
    struct evaluator *evaluator = binding->evaluator;
    const struct bound_rule *rule = table_find(&evaluator->by_path, real, strlen(real));
    LIST_PUSH(evaluator->host->arena, &evaluator->holes,
              (struct bound_hole){binding->item, text_duplicate(evaluator->host->arena, real),
                                  exists || (rule && rule->state == RULE_CREATED)});
}

static void bind_stop(const struct hole_stop *stop, void *context)
{
    const struct hole_binding *binding = context;
    struct arena *arena = binding->evaluator->host->arena;
    if (stop->event == HOLE_FOUND || stop->event == HOLE_BLOCKED_BY_FILE)
        add_hole(binding, stop->path, true);
    else if (stop->event == HOLE_MISSING && !stop->rest_is_glob)
        add_hole(binding, path_tidy(arena, text_format(arena, "%s/%s", stop->path, stop->rest)),
                 false);
}

static void bind_hole(struct evaluator *evaluator, struct hole_search *search,
                      const struct item *item, const char *root)
{
    struct hole_binding binding = {evaluator, item};
    const char *path = path_join(evaluator->host->arena, root, item->record.data);
    /* /proc/self is another process by the time of the launch. */
    if (evaluator->by_name_only || path_within("/proc/self", path))
        add_hole(&binding, evaluator_name(evaluator, path), true);
    else
        hole_walk(&(struct hole_visitor){bind_stop, &binding, .search = search}, &item->record,
                  root);
}

static bool any_exists(const struct evaluator *evaluator, size_t from)
{
    while (from < evaluator->holes.count && !evaluator->holes.items[from].exists)
        from++;
    return from < evaluator->holes.count;
}

void evaluator_bind_holes(struct evaluator *evaluator)
{
    struct hole_search search = hole_search_start(evaluator->host->arena, &evaluator->decoded->blob,
                                                  evaluator->roots.named[BLOB_ROOT_HOME],
                                                  evaluator->roots.named[BLOB_ROOT_CONFIG]);
    LIST_EACH (item, &evaluator->decoded->sections[BLOB_HOLES]) {
        const char *root = evaluator->roots.real[item->record.root];
        size_t before = evaluator->holes.count;
        if (!root)
            continue;
        bind_hole(evaluator, &search, item, root);
        if (!(item->record.flags & BLOB_SKIP_MISSING) && !any_exists(evaluator, before))
            LIST_PUSH(evaluator->host->arena, &evaluator->unmet_holes, item);
    }
    evaluator_bind_reveals(evaluator);
}

const struct bound_hole *evaluator_hole_at(const struct evaluator *evaluator, const char *real,
                                           unsigned right)
{
    const struct bound_hole *found = NULL;
    LIST_EACH (hole, &evaluator->holes)
        if ((right == BLOB_WRITE || hole->item->record.kind == BLOB_HIDE) &&
            path_within(hole->real, real) && (!found || hole->exists))
            found = hole;
    return found;
}

static const struct bound_hole *hole_in_force(const struct evaluator *evaluator, const char *real,
                                              unsigned right)
{
    return right != BLOB_WRITE && evaluator_reveals(evaluator, real)
               ? NULL
               : evaluator_hole_at(evaluator, real, right);
}

/* No path leads through a hidden directory, even to somewhere outside it. */
static const struct bound_hole *hidden_among(const struct evaluator *evaluator,
                                             const text_list *passed,
                                             const struct bound_hole *otherwise)
{
    LIST_EACH (path, passed) {
        const struct bound_hole *around = hole_in_force(evaluator, *path, BLOB_READ);
        if (around && around->exists)
            return around;
    }
    return otherwise;
}

void evaluator_apply_holes(const struct evaluator *evaluator, const struct host_walk *walk,
                           unsigned right, struct access *access)
{
    const struct bound_hole *hole = hole_in_force(evaluator, walk->real, right);
    hole = hidden_among(evaluator, &walk->links, hole);
    hole = hidden_among(evaluator, &walk->left, hole);
    if (hole && hole->exists) {
        access->allowed = false;
        access->in_hole = true;
        access->decider = hole->item;
    } else if (hole && access->allowed && right == BLOB_WRITE) {
        access->remark = "it would be protected, but it is missing, so it can still be created";
    }
}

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
};

static struct view_entry look(const struct evaluator *evaluator, const char *path)
{
    struct view_entry entry = {0};
    const char *target = NULL;
    LIST_EACH (step, &evaluator->decoded->sections[BLOB_VIEW]) {
        unsigned kind = step->record.kind;
        const char *place = kind == BLOB_VIEW_TEXT ? step->record.data : place_of(evaluator, step);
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
                kind == BLOB_VIEW_LINK ? target : NULL, false};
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

static const char *follow_in_view(const struct evaluator *evaluator, const char *rest)
{
    struct arena *arena = evaluator->host->arena;
    const char *path = "/";
    for (int links = 0; *(rest += strspn(rest, "/"));) {
        size_t size = strcspn(rest, "/");
        const char *next = path_tidy(arena, path_join(arena, path, text_copy(arena, rest, size))),
                   *link = look(evaluator, next).link;
        rest += size;
        if (link && links++ < PLACES_MOST_LINKS)
            rest = text_concat(arena, link, rest);
        path = !link ? next : *link == '/' ? "/" : path;
    }
    return path;
}

struct access evaluate_in_view(const struct evaluator *evaluator, const char *path, unsigned right)
{
    static const unsigned fresh[] = {[BLOB_VIEW_MEMORY] = BLOB_RIGHTS,
                                     [BLOB_VIEW_DEVICES] = BLOB_READ | BLOB_WRITE,
                                     [BLOB_VIEW_PROC] = BLOB_READ};
    struct access access = {.real = follow_in_view(evaluator, path),
                            .remark = "it is not part of the view"};
    struct view_entry entry = look(evaluator, access.real);
    unsigned rights = entry.leads_on ? BLOB_READ : 0;
    access.decider = entry.step;
    if (entry.on_host) {
        rights = evaluator->rules.items[entry.step->record.value].item->record.flags &
                 (entry.step->record.flags | BLOB_READ);
        access.kind = host_examine(evaluator->host, entry.on_host)->kind;
        access.remark = text_concat(evaluator->host->arena, "on the host it is ", entry.on_host);
    } else if (entry.step) {
        /* What is on the host at such a path is out of sight, and only a new file can be there. */
        bool shadowed = entry.step->record.kind == BLOB_VIEW_MEMORY && right != BLOB_WRITE &&
                        !entry.leads_on &&
                        !text_equal(place_of(evaluator, entry.step), access.real);
        rights = shadowed ? 0 : fresh[entry.step->record.kind];
        access.remark =
            "it is private to the run, and the host's file of that name is out of sight";
    }
    access.allowed = rights & right;
    evaluator_apply_holes(evaluator, &(struct host_walk){.real = access.real}, right, &access);
    if (entry.on_host)
        evaluator_apply_holes(evaluator, &(struct host_walk){.real = entry.on_host}, right,
                              &access);
    return access;
}
