#include "compiler/host/json.h"

#include "compiler/host/write.h"
#include "stub/system/status.h"

json_t *json_text(struct arena *arena, const char *text)
{
    json_t *string = text ? json_string(text) : json_null();
    return string ? string : json_string(text_escape(arena, text));
}

json_t *json_texts(struct arena *arena, const text_list *list)
{
    json_t *array = json_array();
    LIST_EACH (text, list)
        json_array_append_new(array, json_text(arena, *text));
    return array;
}

const char *json_field(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static int collect(const char *bytes, size_t size, void *buffer)
{
    /* DEL is the one control character that JSON leaves as it is. */
    for (const char *del; (del = memchr(bytes, 0x7F, size));
         size -= (size_t)(del + 1 - bytes), bytes = del + 1) {
        buffer_add(buffer, bytes, (size_t)(del - bytes));
        buffer_add_text(buffer, "\\u007F");
    }
    buffer_add(buffer, bytes, size);
    return 0;
}

static bool dump(struct buffer *buffer, json_t *value, size_t layout)
{
    bool whole = json_dump_callback(value, collect, buffer,
                                    JSON_ENSURE_ASCII | JSON_ENCODE_ANY | layout) == 0;
    buffer_add_char(buffer, '\n');
    json_decref(value);
    return whole;
}

void json_add_line(struct buffer *buffer, json_t *value)
{
    dump(buffer, value, JSON_COMPACT);
}

bool json_print(struct host *host, json_t *value)
{
    struct buffer text = {.arena = host->arena};
    if (!dump(&text, value, JSON_INDENT(2)))
        return report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot build the JSON");
    return write_output(host, &text);
}
