/* HOST: the hosts that the proxy connects to. */
#include "compiler/model/sections.h"
#include "stub/blob/hosts.h"

static const char *spell_name(struct arena *arena, const struct blob_record *record)
{
    static const char *const prefixes[] = {"", "*.", "*"};
    return text_concat(arena, prefixes[record->kind], record->data);
}

const char *describe_host(struct arena *arena, const struct blob_record *record)
{
    const char *name = spell_name(arena, record);
    return text_concat(arena, strchr(name, ':') ? text_format(arena, "[%s]", name) : name,
                       record->value ? text_format(arena, ":%u", (unsigned)record->value) : "");
}

json_t *host_json(struct arena *arena, const struct blob_record *record)
{
    return json_pack("{s:o, s:o}", "host", json_text(arena, spell_name(arena, record)), "port",
                     record->value ? json_integer((json_int_t)record->value) : json_null());
}

bool host_includes(const struct blob_record *had, const struct blob_record *wanted)
{
    if (had->value && had->value != wanted->value)
        return false;
    if (had->kind == wanted->kind && text_equal(had->data, wanted->data))
        return true;
    return wanted->kind == BLOB_HOST_EXACT
               ? hosts_record_names(had, wanted->data)
               : had->kind != BLOB_HOST_EXACT && hosts_record_names(had, wanted->data);
}

static const char *describe(struct arena *arena, const struct item *item)
{
    return text_concat(arena, "host ", describe_host(arena, &item->record));
}

static json_t *convert(struct arena *arena, const struct item *item)
{
    return host_json(arena, &item->record);
}

static void add_needs(struct arena *arena, const struct decoded *decoded, text_list *needs)
{
    if (decoded->blob.counts[BLOB_HOSTS])
        LIST_PUSH(arena, needs,
                  "for the hosts: bulle-supervisor, bulle-proxy, and user namespaces or else "
                  "Linux 6.7, with which only programs that use the proxy reach them");
}

static void compare(struct comparison *comparison)
{
    LIST_EACH (item, &comparison->candidate->sections[BLOB_HOSTS]) {
        bool was_reached =
            blob_first(&comparison->base->blob, BLOB_NETWORK).kind == BLOB_NETWORK_FULL;
        LIST_EACH (other, &comparison->base->sections[BLOB_HOSTS])
            was_reached = was_reached || host_includes(&other->record, &item->record);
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
    .add_needs = add_needs,
};
