/* PORT: the TCP ports that can be connected to or bound. */
#include "compiler/model/sections.h"

static const char *describe(struct arena *arena, const struct item *item)
{
    return text_format(arena, "%s TCP port %u",
                       item->record.kind == BLOB_PORT_BIND ? "bind" : "connect to",
                       (unsigned)item->record.value);
}

static json_t *convert(struct arena *arena, const struct item *item)
{
    (void)arena;
    return json_pack("{s:s, s:i}", "action",
                     item->record.kind == BLOB_PORT_BIND ? "bind" : "connect", "port",
                     (int)item->record.value);
}

static void compare(struct comparison *comparison)
{
    LIST_EACH (item, &comparison->candidate->sections[BLOB_PORTS])
        if (blob_first(&comparison->base->blob, BLOB_NETWORK).kind != BLOB_NETWORK_FULL &&
            !decoded_has(comparison->base, item, 0))
            comparison_gain_item(comparison, "network", item, 0, "");
}

const struct section_type section_ports = {
    .section = BLOB_PORTS,
    .describe = describe,
    .heading = "ports",
    .short_heading = "ports",
    .json_key = "ports",
    .convert = convert,
    .compare = compare,
};
