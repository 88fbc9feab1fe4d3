/* Seatbelt's profile language, as far as its syntax goes: lists of symbols and strings. */
#pragma once

#include "grammar/base/report.h"

enum sbpl_kind { SBPL_LIST, SBPL_SYMBOL, SBPL_STRING };

struct sbpl_node {
    enum sbpl_kind kind;
    const char *text; /* a regular expression is a symbol, spelled as it is written */
    struct location where;
    struct sbpl_node *first, *last, *next;
};

/* Returns the list of statements, or NULL after reporting why. */
const struct sbpl_node *sbpl_parse(struct report *report, const struct source *source);
/* Spells a node on one line, the same whatever its layout was. */
void sbpl_write(struct buffer *text, const struct sbpl_node *node);
void sbpl_write_string(struct buffer *text, const char *string);
