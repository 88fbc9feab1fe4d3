/* Compares the sections that take rights away again, where what is missing is what is gained. */
#include "compiler/audit/comparison.h"
#include "compiler/audit/describe.h"
#include "stub/supervisor/hosts.h"

static bool base_reaches(const struct comparison *comparison, const struct item *item)
{
    const struct blob_record *wanted = &item->record;
    LIST_EACH (other, &comparison->base->sections[item->section]) {
        const struct blob_record *had = &other->record;
        bool same = had->kind == wanted->kind && had->root == wanted->root &&
                    text_equal(had->data, wanted->data);
        if (item->section != BLOB_HOSTS
                ? same && had->value == wanted->value
                : (!had->value || had->value == wanted->value) &&
                      (same || (had->kind == BLOB_HOST_SUBDOMAINS &&
                                text_ends_with(wanted->data,
                                               text_concat(comparison->arena, ".", had->data)) &&
                                !hosts_parse_address(wanted->data, &(struct ip_address){0}))))
            return true;
    }
    return false;
}

void compare_network(struct comparison *comparison)
{
    const struct item *base = decoded_first(comparison->base, BLOB_NETWORK),
                      *own = decoded_first(comparison->candidate, BLOB_NETWORK);
    unsigned before = base->record.kind, after = own->record.kind;
    /* The filter of a private network lets sockets be made, and only the namespace holds them. */
    bool unheld = before == BLOB_NETWORK_PRIVATE && after != BLOB_NETWORK_PRIVATE &&
                  text_equal(describe_network(&comparison->candidate->blob), "full");
    if (unheld || (after == BLOB_NETWORK_FULL && before != BLOB_NETWORK_FULL))
        comparison_gain(comparison, "network", "full", item_origin(own, 0));
    if (after == BLOB_NETWORK_PRIVATE &&
        (before == BLOB_NETWORK_NONE || before == BLOB_NETWORK_PORTS))
        comparison_gain(comparison, "network", "a private loopback", item_origin(own, 0));
    if (own->record.flags & ~base->record.flags & BLOB_UNIX_SOCKETS)
        comparison_gain(comparison, "network", "Unix sockets under a write grant", NULL);
    for (enum blob_section section = BLOB_PORTS; section <= BLOB_HOSTS; section++)
        LIST_EACH (item, &comparison->candidate->sections[section])
            if ((before != BLOB_NETWORK_FULL || section == BLOB_SOCKETS) &&
                !base_reaches(comparison, item))
                comparison_gain_item(comparison, "network", item, 0, "");
}

/* A root can lie anywhere at launch, and a hole can be a link to anywhere, except among the devices
 * or in the private roots. */
static bool could_overlap(const struct blob_record *a, const struct blob_record *b)
{
    if (a->root == b->root &&
        (a->root || a->flags & BLOB_HOLE_GLOB || path_overlap(a->data, b->data)))
        return true;
    return b->root != BLOB_ROOT_PROCESS &&
           (b->root != BLOB_ROOT_TEMP || a->root == BLOB_ROOT_SYSTEM) &&
           !(b->root == BLOB_ROOT_SYSTEM && path_within("dev", b->data) &&
             !path_within("dev/shm", b->data) && !text_equal(b->data, "dev"));
}

static bool keeps_hole(const struct comparison *comparison, const struct blob_record *hole)
{
    LIST_EACH (item, &comparison->candidate->sections[BLOB_HOLES]) {
        const struct blob_record *own = &item->record;
        bool as_sure = !(own->flags & ~hole->flags & BLOB_SKIP_MISSING),
             as_wide = !(hole->flags & ~own->flags & ~(unsigned)BLOB_SKIP_MISSING);
        /* A hole on a directory does not follow the links in it, so it stands for no other. */
        if (own->kind >= hole->kind && own->root == hole->root &&
            text_equal(own->data, hole->data) && as_sure && as_wide)
            return true;
    }
    return false;
}

static bool could_use_hole(const struct comparison *comparison, const struct blob_record *hole)
{
    LIST_EACH (rule, &comparison->candidate->sections[BLOB_RULES])
        if ((hole->kind == BLOB_HIDE || rule->record.flags & BLOB_WRITE) &&
            could_overlap(hole, &rule->record))
            return true;
    return !decoded_is_linked(comparison->candidate);
}

void compare_holes(struct comparison *comparison)
{
    LIST_EACH (hole, &comparison->base->sections[BLOB_HOLES])
        if (!keeps_hole(comparison, &hole->record) && could_use_hole(comparison, &hole->record))
            comparison_gain_lifted(comparison, "hole", describe_item(comparison->arena, hole));
    /* Any mount namespace makes /dev/pts a private one. */
    const struct decoded *own = comparison->candidate;
    if (describe_has_mounts(&comparison->base->blob) && !describe_has_mounts(&own->blob))
        LIST_EACH (rule, &own->sections[BLOB_RULES])
            if (!rule->record.root && path_within("dev/pts", rule->record.data))
                comparison_gain_item(comparison, "path", rule, BLOB_RIGHTS, " (the host's own)");
    if (own->sections[BLOB_OUTER].count && !comparison->base->sections[BLOB_OUTER].count)
        comparison_gain(comparison, "kernel", "runs without Landlock", NULL);
}

static bool lies_in_a_bind(const struct comparison *comparison, const struct item *step)
{
    LIST_EACH (bind, &comparison->candidate->sections[BLOB_VIEW])
        if (bind->record.kind == BLOB_VIEW_BIND &&
            (bind->record.root != step->record.root
                 ? bind->record.root == BLOB_ROOT_WORKSPACE && !step->record.root
                 : path_within(bind->record.data, step->record.data)))
            return true;
    return false;
}

/* Whether this step is that one, or the same bind with fewer rights. */
static bool step_is_within(const struct comparison *comparison, const struct item *own,
                           const struct item *base)
{
    const struct blob_record *a = &own->record, *b = &base->record;
    if (a->kind != b->kind || a->root != b->root || !text_equal(a->data, b->data) ||
        a->flags & ~b->flags)
        return false;
    return a->kind != BLOB_VIEW_BIND ||
           text_equal(place_name(comparison->arena, item_place(own->source)),
                      place_name(comparison->arena, item_place(base->source)));
}

static void note_dropped(struct comparison *comparison, const struct item *from,
                         const struct item *to)
{
    for (; from < to; from++)
        if (from->record.kind != BLOB_VIEW_TEXT && from->record.kind != BLOB_VIEW_TARGET &&
            lies_in_a_bind(comparison, from))
            comparison_gain_lifted(comparison, "view", describe_item(comparison->arena, from));
}

/* The candidate's steps must be the base's, in order, less some that covered nothing. A view that
 * is new shows only what the rules grant, and those are compared anyway. */
void compare_views(struct comparison *comparison)
{
    const item_list *base = &comparison->base->sections[BLOB_VIEW],
                    *own = &comparison->candidate->sections[BLOB_VIEW];
    if (!base->count)
        return;
    if (!own->count)
        comparison_gain(comparison, "view", "the host's file system and processes", NULL);
    const struct item *next = base->items, *end = base->items + base->count;
    LIST_EACH (step, own) {
        const struct item *match = next;
        while (match < end && !step_is_within(comparison, step, match))
            match++;
        if (match == end) {
            comparison_gain_item(comparison, "view", step, 0, "");
            continue;
        }
        note_dropped(comparison, next, match);
        next = match + 1;
    }
    note_dropped(comparison, next, end);
}
