/* bullec dump --json. bulle-audit(7) has the schema: keys may be added, and none is removed. */
#include "compiler/audit/calls.h"
#include "compiler/audit/describe.h"
#include "compiler/audit/dump.h"
#include "compiler/audit/openings.h"
#include "stub/sha256.h"

typedef json_t *item_converter(struct arena *arena, const struct item *item);

json_t *dump_origin(struct arena *arena, const struct origin *origin)
{
    if (!origin)
        return json_null();
    return json_pack("{s:o, s:o, s:o}", "profile", json_text(arena, origin->profile), "file",
                     json_text(arena, *origin->file ? origin->file : NULL), "line",
                     origin->line ? json_integer(origin->line) : json_null());
}

static json_t *convert_all(struct arena *arena, const item_list *items, item_converter *convert)
{
    json_t *array = json_array();
    LIST_EACH (item, items) {
        json_t *object = convert(arena, item), *origins = json_array();
        LIST_EACH (origin, &item->origins)
            json_array_append_new(origins, dump_origin(arena, origin));
        json_object_set_new(object, "origins", origins);
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *convert_rule(struct arena *arena, const struct item *item)
{
    unsigned flags = item->record.flags;
    return json_pack("{s:o, s:s, s:o, s:s, s:b, s:s?}", "path",
                     json_text(arena, place_name(arena, item_place(item))), "root",
                     item->record.root ? blob_root_name(item->record.root) : "/", "relative",
                     json_text(arena, item->record.data), "rights", setting_rights_name(flags),
                     "optional", (flags & BLOB_SKIP_MISSING) != 0, "create",
                     flags & BLOB_CREATE_FILE        ? "file"
                     : flags & BLOB_CREATE_DIRECTORY ? "directory"
                                                     : NULL);
}

static json_t *convert_variable(struct arena *arena, const struct item *item)
{
    static const char *const actions[] = {"pass", "withhold", "set", "append"};
    const struct blob_record *record = &item->record;
    const char *name =
        record->kind == BLOB_ENV_SEARCH ? "PATH" : text_until(arena, record->data, "=");
    const char *value = record->kind == BLOB_ENV_SEARCH ? place_name(arena, item_place(item))
                        : record->kind == BLOB_ENV_SET  ? describe_value(arena, record)
                                                        : NULL;
    return json_pack("{s:s, s:o, s:o, s:b}", "action",
                     record->flags & BLOB_ENV_LEADING ? "prepend" : actions[record->kind], "name",
                     json_text(arena, name), "value", json_text(arena, value), "has_roots",
                     record->root || record->flags & BLOB_ENV_ROOTED);
}

static json_t *convert_deferred(struct arena *arena, const struct item *item)
{
    static const char *const kinds[] = {"links", "entry", "variable"};
    const struct blob_record *record = &item->record;
    return json_pack(
        "{s:s, s:o, s:s?}", "kind", kinds[record->kind], "text",
        json_text(arena,
                  record->kind == BLOB_DEFERRED_LINKS ? describe_item(arena, item) : record->data),
        "rights", record->kind == BLOB_DEFERRED_ENTRY ? setting_rights_name(record->flags) : NULL);
}

static json_t *convert_limit(struct arena *arena, const struct item *item)
{
    (void)arena;
    return json_pack("{s:s, s:I, s:b}", "name", blob_limit_name(item->record.kind), "value",
                     (json_int_t)item->record.value, "strict",
                     (item->record.flags & BLOB_LIMIT_STRICT) != 0);
}

static json_t *convert_hole(struct arena *arena, const struct item *item)
{
    const struct blob_record *record = &item->record;
    return json_pack("{s:s, s:o, s:b, s:b, s:b}", "kind",
                     item->section == BLOB_SOCKETS ? "unix"
                     : record->kind == BLOB_HIDE   ? "hide"
                                                   : "protect",
                     "path", json_text(arena, place_name(arena, item_place(item))), "optional",
                     (record->flags & BLOB_SKIP_MISSING) != 0, "glob",
                     (record->flags & BLOB_HOLE_GLOB) != 0, "follows_git_pointer",
                     (record->flags & BLOB_HOLE_GIT) != 0);
}

static json_t *convert_step(struct arena *arena, const struct item *item)
{
    static const char *const kinds[] = {"bind", "target", "target",  "symlink", "tmpfs",
                                        "dev",  "proc",   "profile", "start"};
    const struct blob_record *record = &item->record;
    return json_pack(
        "{s:s, s:o, s:o, s:s?}", "kind", kinds[record->kind], "path",
        json_text(arena, record->kind == BLOB_VIEW_TEXT ? record->data
                                                        : place_name(arena, item_place(item))),
        "source",
        json_text(arena, item->source ? place_name(arena, item_place(item->source)) : NULL),
        "rights",
        item->source ? setting_rights_name(record->flags & item->source->record.flags) : NULL);
}

static json_t *convert_endpoint(struct arena *arena, const struct item *item)
{
    const struct blob_record *record = &item->record;
    if (item->section == BLOB_PORTS)
        return json_pack("{s:s, s:i}", "action",
                         record->kind == BLOB_PORT_BIND ? "bind" : "connect", "port",
                         (int)record->value);
    return json_pack(
        "{s:o, s:o}", "host",
        json_text(arena, text_concat(arena, record->kind == BLOB_HOST_SUBDOMAINS ? "*." : "",
                                     record->data)),
        "port", record->value ? json_integer((json_int_t)record->value) : json_null());
}

void dump_add_isolation(struct arena *arena, const struct decoded *decoded, json_t *json)
{
    json_object_set_new(json, "holes",
                        convert_all(arena, &decoded->sections[BLOB_HOLES], convert_hole));
    json_object_set_new(json, "view",
                        convert_all(arena, &decoded->sections[BLOB_VIEW], convert_step));
    json_object_set_new(json, "ports",
                        convert_all(arena, &decoded->sections[BLOB_PORTS], convert_endpoint));
    json_object_set_new(json, "hosts",
                        convert_all(arena, &decoded->sections[BLOB_HOSTS], convert_endpoint));
    json_object_set_new(json, "sockets",
                        convert_all(arena, &decoded->sections[BLOB_SOCKETS], convert_hole));
}

static json_t *convert_filters(struct arena *arena, const struct decoded *decoded)
{
    json_t *filters = json_array();
    LIST_EACH (filter, &decoded->sections[BLOB_FILTERS]) {
        json_t *refused = json_array();
        refusal_list refusals = calls_refusals(arena, decoded->blob.target, &filter->record);
        LIST_EACH (refusal, &refusals)
            json_array_append_new(refused,
                                  json_pack("{s:s, s:s, s:s?}", "call", refusal->call, "action",
                                            refusal->action, "when", refusal->when));
        json_array_append_new(filters,
                              json_pack("{s:i, s:i, s:o}", "from_abi", (int)filter->record.value,
                                        "instructions", (int)bpf_length(&filter->record), "refused",
                                        refused));
    }
    return filters;
}

static void set_texts(struct arena *arena, json_t *object, const char *key, text_list texts)
{
    json_object_set_new(object, key, json_texts(arena, &texts));
}

json_t *dump_json(struct arena *arena, const struct decoded *decoded)
{
    const struct blob *blob = &decoded->blob;
    const char *program = NULL;
    char digest[SHA256_HEX_SIZE];
    sha256_hex(blob->bytes, blob->size, digest);
    LIST_EACH (item, &decoded->sections[BLOB_COMMAND])
        program = item->record.kind == BLOB_PROGRAM ? describe_item(arena, item) : program;
    json_t *json = json_pack(
        "{s:i, s:i, s:s, s:s, s:b, s:o, s:o, s:s, s:b}", "schema", 1, "format", BLOB_VERSION,
        "sha256", digest, "target", blob_target_name(blob->target), "linked",
        decoded_is_linked(decoded), "workspace",
        json_text(arena, decoded_first(decoded, BLOB_WORKSPACE) ? describe_workspace(arena, decoded)
                                                                : NULL),
        "program", json_text(arena, program), "network", describe_network(blob), "unix_sockets",
        (blob_first(blob, BLOB_NETWORK).flags & BLOB_UNIX_SOCKETS) != 0);
    set_texts(arena, json, "command", decoded_command(arena, decoded));
    json_object_set_new(json, "rules",
                        convert_all(arena, &decoded->sections[BLOB_RULES], convert_rule));
    json_object_set_new(json, "deferred",
                        convert_all(arena, &decoded->sections[BLOB_DEFERRED], convert_deferred));
    json_object_set_new(json, "environment",
                        convert_all(arena, &decoded->sections[BLOB_ENVIRONMENT], convert_variable));
    dump_add_isolation(arena, decoded, json);
    text_list statements = {0};
    LIST_EACH (item, &decoded->sections[BLOB_SEATBELT])
        LIST_PUSH(arena, &statements, item->record.data);
    set_texts(arena, json, "seatbelt", statements);
    json_object_set_new(json, "limits",
                        convert_all(arena, &decoded->sections[BLOB_LIMITS], convert_limit));
    json_object_set_new(json, "filters", convert_filters(arena, decoded));
    set_texts(arena, json, "needs", describe_needs(arena, decoded));
    set_texts(arena, json, "open_on_older_kernels", openings_at(arena, blob, 1));
    set_texts(arena, json, "open_on_every_kernel", openings_always(arena, blob));
    return json;
}
