/* Which keys a TOML table may hold, and of what type. Checks a tree, and turns it into a layer. */
#pragma once

#include "compiler/source/layer.h"
#include "grammar/toml/toml.h"

/* The kinds of table. */
enum schema_scope {
    IN_PROFILE = 1 << 0,
    IN_CONFIG = 1 << 1,   /* the top of config.toml */
    IN_PLATFORM = 1 << 2, /* [linux] or [macos], in either of those */
    IN_DEFAULTS = 1 << 3,
    IN_DEFAULTS_PLATFORM = 1 << 4,
    IN_LIMITS = 1 << 5,
    IN_WORKSPACE = 1 << 6,
    IN_SCRATCH = 1 << 7,
    IN_ASSERTIONS = 1 << 8,
    IN_GRANULAR = 1 << 9,
    IN_TOOLS = 1 << 10,
};

/* Reports every mistake that it finds. Platform settings come last, so that they win. */
bool schema_read(struct report *report, const struct toml_node *table, enum schema_scope scope,
                 struct layer *layer);
/* Reports a value of another kind, and a string or key with a NUL in it. */
bool schema_expect(struct report *report, const struct toml_node *node, enum toml_kind kind,
                   const char *expected);
