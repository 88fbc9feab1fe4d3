/* JSON. Our output is plain ASCII, so that no text in it can act on a terminal. */
#pragma once

#include "compiler/host/host.h"

#include <jansson.h>

/* JSON cannot carry bytes that are not UTF-8, so text with any is spelled as text_escape does.
 * NULL gives null. */
json_t *json_text(struct arena *arena, const char *text);
json_t *json_texts(struct arena *arena, const text_list *list);
/* NULL unless it is there and is a string. */
const char *json_field(const json_t *object, const char *name);
/* These release the value. */
void json_add_line(struct buffer *buffer, json_t *value);
bool json_print(struct host *host, json_t *value);
