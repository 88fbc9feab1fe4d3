/* Moves a merged policy to another workspace, so that a scratch need not merge it again. */
#include "compiler/merge/limits.h"
#include "compiler/merge/policy.h"

const struct setting *policy_new_hole(struct arena *arena, enum blob_hole kind, const char *entry,
                                      const char *reason)
{
    struct setting *hole = ARENA_NEW(arena, struct setting);
    *hole = (struct setting){kind == BLOB_HIDE ? SETTING_HIDE : SETTING_PROTECT,
                             .name = kind == BLOB_HIDE ? "hide" : "protect", .value = entry,
                             .layer = layer_new(arena, LAYER_BUILT_IN, reason, "")};
    return hole;
}

struct policy policy_relocate(struct arena *arena, const struct policy *policy,
                              const struct relocation *relocation)
{
    struct policy moved = *policy;
    moved.workspace = relocation->workspace;
    moved.origin = relocation->origin;
    moved.holes_may_be_missing = relocation->holes_may_be_missing;
    /* With no room left, the list is copied before it grows. */
    moved.holes.capacity = moved.holes.count;
    LIST_EACH (hole, &relocation->more_holes)
        LIST_PUSH(arena, &moved.holes, *hole);
    if (relocation->without_grants)
        moved.entries = (setting_list){0};
    if (relocation->without_command)
        moved.command = (text_list){0};
    if (relocation->ends_every_process && !moved.limits[BLOB_TIMEOUT])
        moved.limits[BLOB_TIMEOUT] = limit_types[BLOB_TIMEOUT].most;
    return moved;
}
