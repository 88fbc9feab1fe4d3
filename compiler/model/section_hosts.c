/* HOST: the hosts that the proxy connects to. */
#include "compiler/model/sections.h"
#include "stub/blob/hosts.h"

static const char *describe(struct arena *arena, const struct item *item)
{
    const struct blob_record *record = &item->record;
    const char *host =
        strchr(record->data, ':') ? text_format(arena, "[%s]", record->data) : record->data;
    return text_format(arena, "host %s%s%s", record->kind == BLOB_HOST_SUBDOMAINS ? "*." : "", host,
                       record->value ? text_format(arena, ":%u", (unsigned)record->value) : "");
}

static json_t *convert(struct arena *arena, const struct item *item)
{
    const struct blob_record *record = &item->record;
    return json_pack(
        "{s:o, s:o}", "host",
        json_text(arena, text_concat(arena, record->kind == BLOB_HOST_SUBDOMAINS ? "*." : "",
                                     record->data)),
        "port", record->value ? json_integer((json_int_t)record->value) : json_null());
}

static bool includes(struct arena *arena, const struct blob_record *had,
                     const struct blob_record *wanted)
{
    if (had->value && had->value != wanted->value)
        return false;
    return (had->kind == wanted->kind && text_equal(had->data, wanted->data)) ||
           (had->kind == BLOB_HOST_SUBDOMAINS &&
            text_ends_with(wanted->data, text_concat(arena, ".", had->data)) &&
            !hosts_parse_address(wanted->data, &(struct ip_address){0}));
}

static void compare(struct comparison *comparison)
{
    LIST_EACH (item, &comparison->candidate->sections[BLOB_HOSTS]) {
        bool was_reached =
            blob_first(&comparison->base->blob, BLOB_NETWORK).kind == BLOB_NETWORK_FULL;
        LIST_EACH (other, &comparison->base->sections[BLOB_HOSTS])
            was_reached = was_reached || includes(comparison->arena, &other->record, &item->record);
        if (!was_reached)
            comparison_gain_item(comparison, "network", item, 0, "");
    }
}

const struct section_type section_hosts = {
    .section = BLOB_HOSTS,
    .describe = describe,
    .heading = "hosts, through the proxy",
    .short_heading = "hosts",
    .json_key = "hosts",
    .convert = convert,
    .compare = compare,
};
