/* PORT: the TCP ports that can be connected to or bound, or that are published. */
#include "compiler/model/sections.h"

static const struct {
    const char *action, *words;
} kinds[] = {
    [BLOB_PORT_CONNECT] = {"connect", "connect to TCP port"},
    [BLOB_PORT_BIND] = {"bind", "bind TCP port"},
    [BLOB_PORT_PUBLISH] = {"publish", "publish on the host's 127.0.0.1: TCP port"},
};

static const char *describe(struct arena *arena, const struct item *item)
{
    return text_format(arena, "%s %u", kinds[item->record.kind].words,
                       (unsigned)item->record.value);
}

static json_t *convert(struct arena *arena, const struct item *item)
{
    (void)arena;
    return json_pack("{s:s, s:i}", "action", kinds[item->record.kind].action, "port",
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
