/* DAEM: directories of sockets that the launch checks to be out of the command's reach. */
#include "compiler/model/sections.h"

static const char *describe(struct arena *arena, const struct item *item)
{
    return text_concat(arena, describe_place(arena, item), "$UID");
}

static json_t *convert(struct arena *arena, const struct item *item)
{
    return json_pack("{s:o}", "path", json_text(arena, describe(arena, item)));
}

static void compare(struct comparison *comparison)
{
    LIST_EACH (item, &comparison->base->sections[BLOB_DAEMONS])
        if (!decoded_has(comparison->candidate, item, 0))
            comparison_gain_lifted(comparison, "daemon", item,
                                   text_concat(comparison->arena,
                                               "refused if it can reach a socket in ",
                                               describe(comparison->arena, item)));
}

static void add_needs(struct arena *arena, const struct decoded *decoded, text_list *needs)
{
    if (decoded->blob.counts[BLOB_DAEMONS] && !(decoded->blob.needs & BLOB_NEEDS_SUPERVISOR))
        LIST_PUSH(arena, needs, "where a daemon's directory exists: bulle-supervisor");
}

const struct section_type section_daemons = {
    .section = BLOB_DAEMONS,
    .describe = describe,
    .heading = "refused if a socket in these can be reached",
    .short_heading = "daemons that must be out of reach",
    .json_key = "daemon_sockets",
    .convert = convert,
    .compare = compare,
    .add_needs = add_needs,
};
