/* The sections of the private view, and the daemons that must be out of reach. */
#include "compiler/emit/emit.h"

static bool can_write_temp(const struct resolution *resolution)
{
    LIST_EACH (resolved, &resolution->paths)
        if (resolved->place.root == BLOB_ROOT_TEMP && !*resolved->place.path &&
            resolved->flags & BLOB_WRITE)
            return true;
    return false;
}

static void emit_daemons(struct emitter *emitter)
{
    hole_list daemons = {0};
    LIST_EACH (setting, &emitter->policy->daemons)
        LIST_PUSH(
            emitter->arena, &daemons,
            (struct hole){{BLOB_ROOT_SYSTEM, policy_daemon_prefix(emitter->arena, *setting) + 1},
                          .origin = *setting});
    emit_holes(emitter, BLOB_DAEMONS, daemons);
}

void emit_private_choice(struct emitter *emitter)
{
    const struct private_choice *choice = &emitter->policy->private_view;
    unsigned flags =
        policy_is_on(emitter->policy, SETTING_NAME_THREADS) ? BLOB_PRIVATE_NAMES_THREADS : 0;
    flags |= choice->may_move_cache && can_write_temp(emitter->resolution)
                 ? BLOB_PRIVATE_MOVES_CACHE
                 : 0;
    if (choice->level)
        emit_record(emitter, BLOB_PRIVATE,
                    (struct blob_record){choice->level == PRIVATE_REQUIRED ? BLOB_PRIVATE_REQUIRED
                                                                           : BLOB_PRIVATE_PREFERRED,
                                         .flags = flags, .data = choice->agent},
                    origin_of(choice->origin, NULL));
    if (emitter->resolution->has_own_shared_memory)
        emit_record(emitter, BLOB_SHARED_MEMORY, (struct blob_record){0},
                    origin_of(NULL, policy_mode_name(emitter->policy)));
    emit_daemons(emitter);
}

void emit_private_paths(struct emitter *emitter)
{
    emit_holes(emitter, BLOB_PRIVATE, emitter->resolution->private_paths);
}
