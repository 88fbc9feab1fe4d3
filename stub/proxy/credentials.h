/* Puts the values of secrets in place of their placeholders, in the fields of a request. */
#pragma once

#include "stub/blob/blob.h"
#include "stub/proxy/http.h"

/* One for each record of the blob, so those of one variable share a value and a placeholder. */
struct secret {
    struct blob_record record;
    const char *name, *value, *placeholder;
    const struct secret *next;
};

/* Any secret whose placeholder is in the field, or NULL. */
const struct secret *credentials_find(const struct secret *secrets, const struct field *field);
/* Servers repeat, log and store fields such as Origin and User-Agent, so those get no value. */
bool credentials_belong_in(struct span field_name);
/* Writes the field with the values of the server's secrets. False, with nothing written, if it
 * holds no placeholder of theirs. */
bool credentials_write_field(const struct secret *secrets, const struct endpoint *server,
                             const struct field *field, struct queue *out);
