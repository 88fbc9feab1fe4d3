/* SOCK: single Unix sockets that can be connected to. */
#include "compiler/model/sections.h"

static const char *describe(struct arena *arena, const struct item *item)
{
    return text_format(arena, "unix %s%s", item->record.flags & BLOB_SKIP_MISSING ? "?" : "",
                       describe_place(arena, item));
}

static json_t *convert(struct arena *arena, const struct item *item)
{
    return hole_json(arena, "unix", item);
}

static void compare(struct comparison *comparison)
{
    LIST_EACH (item, &comparison->candidate->sections[BLOB_SOCKETS])
        if (!decoded_has(comparison->base, item, 0))
            comparison_gain_item(comparison, "network", item, 0, "");
}

static void add_needs(struct arena *arena, const struct decoded *decoded, text_list *needs)
{
    if (decoded->blob.needs & BLOB_NEEDS_SOCKET_RULES)
        LIST_PUSH(arena, needs, "for single Unix sockets: Linux 7.1 (Landlock ABI 9)");
}

const struct section_type section_sockets = {
    .section = BLOB_SOCKETS,
    .describe = describe,
    .heading = "sockets",
    .short_heading = "sockets",
    .json_key = "sockets",
    .convert = convert,
    .compare = compare,
    .add_needs = add_needs,
};
