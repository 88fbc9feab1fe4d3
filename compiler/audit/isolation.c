#include "compiler/audit/isolation.h"

#include "stub/places.h"

static void add_hole(struct evaluator *evaluator, const struct item *item, const char *path)
{
    struct host *host = evaluator->host;
    struct host_walk walk =
        evaluator->by_name_only
            ? (struct host_walk){evaluator_name(evaluator, path), .kind = HOST_DIRECTORY}
            : host_walk(host, "/", path);
    const struct bound_rule *rule = table_find(&evaluator->by_path, walk.real, strlen(walk.real));
    bool exists = host_exists(walk.kind) || (rule && rule->state == RULE_CREATED);
    LIST_PUSH(host->arena, &evaluator->holes, (struct bound_hole){item, walk.real, exists});
    /* The supervisor protects a file that stands where the path needs a directory. */
    if (walk.obstacle && item->record.kind == BLOB_PROTECT &&
        !(item->record.flags & BLOB_HOLE_GLOB))
        LIST_PUSH(host->arena, &evaluator->holes, (struct bound_hole){item, walk.obstacle, true});
    const char *pointer = item->record.flags & BLOB_HOLE_GIT && walk.kind == HOST_FILE
                              ? host_read_git_pointer(host, walk.real)
                              : NULL;
    if (!pointer)
        return;
    walk = host_walk(host, path_parent(host->arena, walk.real), pointer);
    LIST_PUSH(host->arena, &evaluator->holes,
              (struct bound_hole){item, walk.real, host_exists(walk.kind)});
}

static void add_matches(struct evaluator *evaluator, const struct item *item, const char *directory,
                        const char *rest)
{
    struct arena *arena = evaluator->host->arena;
    size_t size = strcspn(rest, "/");
    if (!strchr(rest, '*') || !(item->record.flags & BLOB_HOLE_GLOB)) {
        add_hole(evaluator, item, path_join(arena, directory, rest));
        return;
    }
    const char *pattern = text_copy(arena, rest, size);
    text_list names =
        strchr(pattern, '*') ? host_list(evaluator->host, directory) : (text_list){&pattern, 1, 0};
    LIST_EACH (name, &names)
        if (places_match(pattern, *name))
            add_matches(evaluator, item, path_join(arena, directory, *name),
                        rest + size + (rest[size] == '/'));
}

static bool any_exists(const struct evaluator *evaluator, size_t from)
{
    while (from < evaluator->holes.count && !evaluator->holes.items[from].exists)
        from++;
    return from < evaluator->holes.count;
}

void isolation_bind_holes(struct evaluator *evaluator)
{
    LIST_EACH (item, &evaluator->decoded->sections[BLOB_HOLES]) {
        const char *root = evaluator->roots.real[item->record.root];
        size_t before = evaluator->holes.count;
        if (!root)
            continue;
        add_matches(evaluator, item, root, item->record.data);
        if (!(item->record.flags & BLOB_SKIP_MISSING) && !any_exists(evaluator, before))
            LIST_PUSH(evaluator->host->arena, &evaluator->unmet_holes, item);
    }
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

/* No path leads through a hidden directory, even to somewhere outside it. */
static const struct bound_hole *hidden_among(const struct evaluator *evaluator,
                                             const text_list *passed,
                                             const struct bound_hole *otherwise)
{
    LIST_EACH (path, passed) {
        const struct bound_hole *around = evaluator_hole_at(evaluator, *path, BLOB_READ);
        if (around && around->exists)
            return around;
    }
    return otherwise;
}

void isolation_apply_holes(const struct evaluator *evaluator, const struct host_walk *walk,
                           unsigned right, struct answer *answer)
{
    const struct bound_hole *hole = evaluator_hole_at(evaluator, walk->real, right);
    hole = hidden_among(evaluator, &walk->links, hole);
    hole = hidden_among(evaluator, &walk->left, hole);
    if (hole && hole->exists) {
        answer->allowed = false;
        answer->in_hole = true;
        answer->decider = hole->item;
    } else if (hole && answer->allowed && right == BLOB_WRITE) {
        answer->remark = "it would be protected, but it is missing, so it can still be created";
    }
}

static const char *place_of(const struct evaluator *evaluator, const struct item *item)
{
    const char *root = evaluator->roots.named[item->record.root];
    return root ? path_join(evaluator->host->arena, root, item->record.data) : NULL;
}

/* What stands at one path of the view. */
struct sight {
    const struct item *step;
    const char *on_host, *link;
    bool leads_on; /* it is a directory on the way to some step */
};

static struct sight look(const struct evaluator *evaluator, const char *path)
{
    struct sight sight = {0};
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
            sight = (struct sight){
                step,
                source ? path_join(evaluator->host->arena, source->path, places_below(place, path))
                       : NULL,
                kind == BLOB_VIEW_LINK ? target : NULL, false};
        else
            sight.leads_on |= path_within(path, place);
    }
    sight.link = sight.on_host ? host_examine(evaluator->host, sight.on_host)->target : sight.link;
    return sight;
}

bool isolation_is_under_memory(const struct evaluator *evaluator, const char *path)
{
    LIST_EACH (step, &evaluator->decoded->sections[BLOB_VIEW]) {
        bool fresh =
            step->record.kind == BLOB_VIEW_MEMORY || step->record.kind == BLOB_VIEW_DEVICES;
        const char *place = fresh ? place_of(evaluator, step) : NULL;
        if (place && path_within(place, path))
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

struct answer isolation_evaluate_view(const struct evaluator *evaluator, const char *path,
                                      unsigned right)
{
    static const unsigned fresh[] = {[BLOB_VIEW_MEMORY] = BLOB_RIGHTS,
                                     [BLOB_VIEW_DEVICES] = BLOB_READ | BLOB_WRITE,
                                     [BLOB_VIEW_PROC] = BLOB_READ};
    struct answer answer = {.real = follow_in_view(evaluator, path),
                            .remark = "it is not part of the view"};
    struct sight sight = look(evaluator, answer.real);
    unsigned rights = sight.leads_on ? BLOB_READ : 0;
    answer.decider = sight.step;
    if (sight.on_host) {
        rights = evaluator->rules.items[sight.step->record.value].item->record.flags &
                 (sight.step->record.flags | BLOB_READ);
        answer.kind = host_examine(evaluator->host, sight.on_host)->kind;
        answer.remark = text_concat(evaluator->host->arena, "on the host it is ", sight.on_host);
    } else if (sight.step) {
        /* What is on the host at such a path is out of sight, and only a new file can be there. */
        bool shadowed = sight.step->record.kind == BLOB_VIEW_MEMORY && right != BLOB_WRITE &&
                        !sight.leads_on &&
                        !text_equal(place_of(evaluator, sight.step), answer.real);
        rights = shadowed ? 0 : fresh[sight.step->record.kind];
        answer.remark =
            "it is private to the run, and the host's file of that name is out of sight";
    }
    answer.allowed = rights & right;
    isolation_apply_holes(evaluator, &(struct host_walk){.real = answer.real}, right, &answer);
    if (sight.on_host)
        isolation_apply_holes(evaluator, &(struct host_walk){.real = sight.on_host}, right,
                              &answer);
    return answer;
}
