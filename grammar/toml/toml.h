/* TOML 1.0, read into a tree in which every key and value keeps its location. It knows nothing of
 * profiles: the schema is checked elsewhere. */
#pragma once

#include "grammar/base/report.h"
#include "stub/system/containers/table.h"

enum toml_kind {
    TOML_TABLE,
    TOML_ARRAY,
    TOML_STRING,
    TOML_INTEGER,
    TOML_FLOAT,
    TOML_BOOLEAN,
    TOML_DATETIME,
    TOML_LOCAL_DATETIME,
    TOML_LOCAL_DATE,
    TOML_LOCAL_TIME,
};

/* How a table or an array came to be, which decides what may extend it. */
enum toml_making { TOML_INLINE, TOML_BY_HEADER, TOML_BY_DOTS, TOML_IMPLIED };

struct toml_key {
    const char *text; /* may hold NULs */
    size_t size;
    struct location where;
    struct toml_key *next; /* the part after a dot */
};

struct toml_node {
    enum toml_kind kind;
    enum toml_making making;
    struct location where;
    const struct toml_key *key; /* in a table */
    /* A string's bytes, which may hold NULs; any other scalar's plain spelling. */
    const char *text;
    size_t size;
    struct toml_node *first, *last, *next;
    struct table *index; /* of a large table */
};

#define TOML_EACH(child, parent)                                                                   \
    for (const struct toml_node *child = (parent)->first; child; (child) = (child)->next)

/* Returns the top table, or NULL after reporting why. */
const struct toml_node *toml_parse(struct report *report, const struct source *source);
