/* The sections that go beyond Landlock's paths: holes, the view, and the network. */
#include "compiler/emit/emit.h"

static int compare_holes(const void *left, const void *right)
{
    const struct hole *a = left, *b = right;
    struct origin first = origin_of(a->origin, ""), second = origin_of(b->origin, "");
    int order =
        a->kind != b->kind ? (int)a->kind - (int)b->kind : (int)a->place.root - (int)b->place.root;
    order = order ? order : path_compare(a->place.path, b->place.path);
    order = order ? order : (int)a->flags - (int)b->flags;
    return order ? order : origin_compare(&first, &second);
}

/* One inside a hidden directory still counts, since it may be a link that leads out. */
static bool is_redundant(const struct hole *hole, const struct hole *previous)
{
    return previous && previous->kind == hole->kind && previous->place.root == hole->place.root &&
           text_equal(previous->place.path, hole->place.path) &&
           !((hole->flags ^ previous->flags) & ~(unsigned)BLOB_SKIP_MISSING);
}

hole_list emit_sorted_holes(struct arena *arena, hole_list holes)
{
    hole_list kept = {0};
    LIST_SORT(&holes, compare_holes);
    LIST_EACH (hole, &holes)
        if (!is_redundant(hole, kept.count ? &kept.items[kept.count - 1] : NULL))
            LIST_PUSH(arena, &kept, *hole);
    return kept;
}

void emit_holes(struct emitter *emitter, enum blob_section section, hole_list holes)
{
    holes = emit_sorted_holes(emitter->arena, holes);
    LIST_EACH (hole, &holes)
        emit_record(emitter, section,
                    (struct blob_record){hole->kind, hole->place.root, hole->flags,
                                         .data = hole->place.path},
                    origin_of(hole->origin, "private view"));
}

static void emit_endpoints(struct emitter *emitter, enum blob_section section,
                           const endpoint_list *endpoints)
{
    LIST_EACH (endpoint, endpoints)
        emit_record(
            emitter, section,
            (struct blob_record){endpoint->kind, .value = endpoint->port, .data = endpoint->host},
            origin_of(endpoint->origin, NULL));
}

void emit_network(struct emitter *emitter)
{
    const struct policy *policy = emitter->policy;
    const struct setting *decider = policy->reach == BLOB_NETWORK_PRIVATE && !policy->hosts.count
                                        ? policy->loopback.origin
                                        : policy->network.origin;
    emit_record(emitter, BLOB_NETWORK,
                (struct blob_record){policy->reach,
                                     .flags = policy->unix_sockets.allowed ? BLOB_UNIX_SOCKETS : 0},
                origin_of(decider, NULL));
    emit_endpoints(emitter, BLOB_PORTS, &policy->ports);
    emit_endpoints(emitter, BLOB_HOSTS, &policy->hosts);
    emit_endpoints(emitter, BLOB_SECRETS, &policy->secrets);
}

void emit_holes_and_sockets(struct emitter *emitter)
{
    emit_holes(emitter, BLOB_SOCKETS, emitter->resolution->sockets);
    emit_holes(emitter, BLOB_HOLES, emitter->resolution->holes);
    emit_holes(emitter, BLOB_REVEALS, emitter->resolution->reveals);
    emit_holes(emitter, BLOB_OWNED_COPIES, emitter->resolution->owned_copies);
}

void emit_view(struct emitter *emitter)
{
    LIST_EACH (mount, &emitter->resolution->mounts) {
        struct blob_record record = {mount->kind, mount->place.root, mount->flags,
                                     .data = mount->place.path};
        if (mount->source) {
            const char *name = place_name(emitter->arena, mount->source->place);
            record.value = *(const size_t *)table_find(&emitter->rule_numbers, name, strlen(name));
            record.flags |= mount->source->flags & BLOB_WRITE;
            record.flags |=
                mount->source->flags & BLOB_EXECUTE || mount->source->cause == CAUSE_WORKSPACE
                    ? BLOB_EXECUTE
                    : 0;
        }
        emit_record(emitter, BLOB_VIEW, record,
                    origin_of(mount->source ? mount->source->origin : NULL, NULL));
    }
}
