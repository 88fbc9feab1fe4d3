/* Speaks toml-test's decoder protocol: TOML on standard input, tagged JSON on standard output. */
#include "compiler/host/host.h"
#include "grammar/toml/toml.h"

#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

static json_t *convert(const struct toml_node *node)
{
    static const char *const types[] = {"",           "",          "string",   "integer",
                                        "float",      "bool",      "datetime", "datetime-local",
                                        "date-local", "time-local"};
    if (node->kind > TOML_ARRAY)
        return json_pack("{s:s, s:s%}", "type", types[node->kind], "value", node->text, node->size);
    json_t *container = node->kind == TOML_TABLE ? json_object() : json_array();
    TOML_EACH (child, node) {
        if (node->kind == TOML_TABLE)
            json_object_setn_new(container, child->key->text, child->key->size, convert(child));
        else
            json_array_append_new(container, convert(child));
    }
    return container;
}

int main(void)
{
    struct arena arena = {0};
    struct report report = report_start(&arena, "toml-decode");
    struct host host = host_start(&report, NULL);
    struct source source = {.name = "stdin"};
    int error = host_read_descriptor(&host, STDIN_FILENO, HOST_LARGEST_TEXT, &source);
    const struct toml_node *top = error ? NULL : toml_parse(&report, &source);
    json_t *json = top ? convert(top) : NULL;
    int status = !json || json_dumpf(json, stdout, JSON_INDENT(1)) != 0;
    json_decref(json);
    report_flush(&report);
    arena_release(&arena);
    return status;
}
