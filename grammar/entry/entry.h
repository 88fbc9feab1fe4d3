/* Path entries, such as `?+${CARGO_HOME:-~/.cargo}/registry/` and `which:git`, and the values of
 * a profile's assignments, which share their variables. */
#pragma once

#include "grammar/base/report.h"

enum entry_part_kind { ENTRY_TEXT, ENTRY_STAR, ENTRY_VARIABLE };

struct entry_part {
    enum entry_part_kind kind;
    bool has_fallback;
    const char *text; /* the bytes, or the variable's name; `~` is the variable HOME */
    struct entry_part *fallback, *next;
};

struct entry_syntax {
    bool optional, create;
    bool is_deep;         /* it has a part that is **, which is given as two stars */
    const char *resolver; /* the word before the colon, or NULL; the parts follow the colon */
    struct entry_part *parts;
};

/* Errors point at `where`, the place that the text came from. */
bool entry_parse(struct report *report, const char *text, struct location where,
                 struct entry_syntax *syntax);
/* The same, but ** may stand between slashes. */
bool entry_parse_hole(struct report *report, const char *text, struct location where,
                      struct entry_syntax *syntax);
/* Spells literal text so that it parses back to itself. */
const char *entry_escape(struct arena *arena, const char *text);
/* A value has variables, but no markers, resolver or globs. */
bool entry_parse_value(struct report *report, const char *text, struct location where,
                       struct entry_syntax *syntax);
/* The entry that names exactly this path, whatever it starts with. */
const char *entry_for_literal(struct arena *arena, const char *path);
