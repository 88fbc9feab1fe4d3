/* COPY: root's files that the user gets a copy of, in a user namespace. */
#include "compiler/model/sections.h"

static const char *describe(struct arena *arena, const struct item *item)
{
    return text_concat(arena, "copy ", describe_place(arena, item));
}

static json_t *convert(struct arena *arena, const struct item *item)
{
    return json_pack("{s:o}", "path", json_text(arena, describe_place(arena, item)));
}

/* A copy can be read only where its original could, so it is never a gain. */
static void compare(struct comparison *comparison)
{
    (void)comparison;
}

const struct section_type section_owned_copies = {
    .section = BLOB_OWNED_COPIES,
    .describe = describe,
    .heading = "owned by the user in a user namespace, for ssh",
    .json_key = "owned_copies",
    .convert = convert,
    .compare = compare,
};
