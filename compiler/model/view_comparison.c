/* The candidate's steps are matched with the base's, in order. A step that is added or dropped is a
 * gain, unless every file that it shows or uncovers was there already with those rights. Roots move
 * at launch, so two places of different roots may always overlap. */
#include "compiler/model/view_comparison.h"

#include "compiler/model/sections.h"
#include "stub/blob/places.h"

static bool is_bind(const struct item *step)
{
    return step->record.kind == BLOB_VIEW_BIND;
}

static bool is_mount(const struct item *step)
{
    unsigned kind = step->record.kind;
    return kind != BLOB_VIEW_TEXT && kind != BLOB_VIEW_TARGET && kind != BLOB_VIEW_LINK &&
           kind != BLOB_VIEW_START;
}

static unsigned rights_of(const struct item *bind)
{
    return bind->record.flags & bind->source->record.flags & BLOB_RIGHTS;
}

/* The path from one item's place down to another's, or NULL if it is not sure to be inside. */
static const char *way_down(const struct item *outer, const struct item *inner)
{
    return outer->record.root == inner->record.root
               ? places_below(outer->record.data, inner->record.data)
               : NULL;
}

static bool has_same_place(const struct item *a, const struct item *b)
{
    return a->record.root == b->record.root && text_equal(a->record.data, b->record.data);
}

static bool continues(const struct item *outer, const struct item *inner)
{
    const char *in_view = way_down(outer, inner), *on_host = way_down(outer->source, inner->source);
    return in_view && on_host && text_equal(in_view, on_host);
}

/* Whether two steps are binds that show the same files wherever they overlap. */
static bool show_same_files(const struct item *a, const struct item *b)
{
    return is_bind(a) && is_bind(b) &&
           ((has_same_place(a, a->source) && has_same_place(b, b->source)) || continues(a, b) ||
            continues(b, a));
}

/* Whether the way to `inner` may pass a symlink that `outer` makes or shows. */
static bool may_redirect(const struct item *outer, const struct item *inner)
{
    const char *rest = way_down(outer, inner);
    return rest && (outer->record.kind == BLOB_VIEW_LINK ||
                    (*rest && is_bind(outer) && !show_same_files(outer, inner)));
}

static bool may_land_anywhere(const item_list *earlier, const struct item *step)
{
    LIST_EACH (outer, earlier)
        if (may_redirect(outer, step))
            return true;
    return false;
}

static bool may_overlap(const item_list *earlier, const struct item *a, const struct item *b)
{
    return a->record.root != b->record.root || path_overlap(a->record.data, b->record.data) ||
           may_land_anywhere(earlier, a) || may_land_anywhere(earlier, b);
}

/* Whether `bind` gives no right that `other` does not, wherever they overlap. */
static bool adds_nothing_to(const struct item *bind, const struct item *other)
{
    return show_same_files(bind, other) && !(rights_of(bind) & ~rights_of(other));
}

/* Whether a new step only shows again a part of an earlier bind. */
static bool repeats_a_bind(const item_list *earlier, const struct item *step)
{
    for (size_t i = earlier->count; i--;) {
        const struct item *under = &earlier->items[i];
        if (!is_mount(under) || !may_overlap(earlier, under, step))
            continue;
        if (!adds_nothing_to(step, under))
            return false;
        if (way_down(under, step))
            return true;
    }
    return false;
}

static bool may_uncover_a_bind(const item_list *earlier, const struct item *dropped)
{
    for (size_t i = earlier->count; i--;) {
        const struct item *under = &earlier->items[i];
        if (is_bind(under) && may_overlap(earlier, under, dropped) &&
            !adds_nothing_to(under, dropped))
            return true;
        if (is_mount(under) && way_down(under, dropped) && !may_land_anywhere(earlier, dropped))
            return false;
    }
    return false;
}

static bool may_move_a_mount(const item_list *steps, size_t from, const struct item *dropped)
{
    bool may_hold_link = is_bind(dropped) || dropped->record.kind == BLOB_VIEW_LINK;
    for (const struct item *later = steps->items + from; later < steps->items + steps->count;
         later++)
        if (later->record.root == dropped->record.root
                ? is_mount(later) && may_redirect(dropped, later)
                : may_hold_link && is_bind(later) && !show_same_files(dropped, later))
            return true;
    return false;
}

/* The base's steps from `from` to `to` stood after the candidate's `earlier` ones. */
static void compare_dropped(struct comparison *comparison, const item_list *earlier,
                            const struct item *from, const struct item *to)
{
    const item_list *own = &comparison->candidate->sections[BLOB_VIEW];
    for (; from < to; from++)
        if ((is_mount(from) && may_uncover_a_bind(earlier, from)) ||
            may_move_a_mount(own, earlier->count, from))
            comparison_gain_lifted(comparison, "view", NULL,
                                   text_concat(comparison->arena,
                                               describe_item(comparison->arena, from),
                                               " (it may cover another bind)"));
}

/* Whether this step is that one, or the same bind with fewer rights. */
static bool step_is_within(const struct item *own, const struct item *base)
{
    if (own->record.kind != base->record.kind || !has_same_place(own, base) ||
        own->record.flags & ~base->record.flags)
        return false;
    return !is_bind(own) ||
           (has_same_place(own->source, base->source) && !(rights_of(own) & ~rights_of(base)));
}

static void compare_steps(struct comparison *comparison)
{
    const item_list *base = &comparison->base->sections[BLOB_VIEW],
                    *own = &comparison->candidate->sections[BLOB_VIEW];
    const struct item *next = base->items, *end = base->items + base->count;
    item_list earlier = {.items = own->items};
    LIST_EACH (step, own) {
        const struct item *match = next;
        while (match < end && !step_is_within(step, match))
            match++;
        if (match < end) {
            compare_dropped(comparison, &earlier, next, match);
            next = match + 1;
        } else if (!repeats_a_bind(&earlier, step)) {
            comparison_gain_item(comparison, "view", step, 0, "");
        }
        earlier.count++;
    }
    compare_dropped(comparison, &earlier, next, end);
}

static bool base_grants(const struct comparison *comparison, struct place place, unsigned right)
{
    LIST_EACH (rule, &comparison->base->sections[BLOB_RULES]) {
        const struct blob_record *record = &rule->record;
        if (record->flags & right &&
            (record->root == place.root ? path_within(record->data, place.path)
                                        : !record->root && !record->size))
            return true;
    }
    return false;
}

/* Landlock's write right reaches down into such a bind. Its read-only mount stops writing to files,
 * but not to sockets and named pipes. */
static bool may_lie_in_writable_mount(const item_list *earlier, const struct item *bind)
{
    LIST_EACH (under, earlier) {
        bool is_writable = is_bind(under) ? rights_of(under) & BLOB_WRITE
                                          : under->record.kind == BLOB_VIEW_MEMORY ||
                                                under->record.kind == BLOB_VIEW_DEVICES;
        if (is_writable && may_overlap(earlier, under, bind))
            return true;
    }
    return false;
}

/* The binds show what the rules grant, and those are compared anyway. This is the rest. */
static void compare_new_view(struct comparison *comparison)
{
    static const struct place terminal = {BLOB_ROOT_SYSTEM, "dev/tty"},
                              processes = {BLOB_ROOT_SYSTEM, "proc"};
    const item_list *own = &comparison->candidate->sections[BLOB_VIEW];
    item_list earlier = {.items = own->items};
    LIST_EACH (step, own) {
        unsigned kind = step->record.kind;
        if (is_bind(step) && !(rights_of(step) & BLOB_WRITE) &&
            may_lie_in_writable_mount(&earlier, step) &&
            !base_grants(comparison, item_place(step->source), BLOB_WRITE))
            comparison_gain_item(comparison, "view", step, 0, " (its sockets and named pipes)");
        if ((kind == BLOB_VIEW_DEVICES && !base_grants(comparison, terminal, BLOB_WRITE)) ||
            (kind == BLOB_VIEW_PROC && !base_grants(comparison, processes, BLOB_READ)))
            comparison_gain_item(comparison, "view", step, 0, "");
        earlier.count++;
    }
}

void compare_views(struct comparison *comparison)
{
    if (!decoded_first(comparison->base, BLOB_VIEW))
        compare_new_view(comparison);
    else if (!decoded_first(comparison->candidate, BLOB_VIEW))
        comparison_gain(comparison, "view", "the host's file system and processes", NULL);
    else
        compare_steps(comparison);
}
