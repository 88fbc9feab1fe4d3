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
    bool needs_hiding =
        evaluator_writes_pipe(walk->real, right) && evaluator->decoded->blob.target != BLOB_MACOS;
    const struct bound_hole *hole =
        hole_in_force(evaluator, walk->real, needs_hiding ? BLOB_READ : right);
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
