/* What every re2c lexer and bison parser here shares: the cursor, locations, and the one check of
 * a file's encoding. A lexer includes lexer.inc, which binds re2c to this structure. */
#pragma once

#include "grammar/base/report.h"

enum { SCANNER_DEEPEST = 64 };

struct scanner {
    struct arena *arena;
    struct report *report;
    const uint8_t *token, *cursor, *marker, *context, *limit;
    /* For a file, the position that lines have been counted to. For a string that came from a
     * file or a flag, where that string stands: every error in it points there. */
    struct location where;
    bool embedded;
};

/* Refuses text that is not UTF-8, and skips a byte order mark. */
bool scanner_open_file(struct scanner *scanner, struct report *report, const struct source *source);
void scanner_open_string(struct scanner *scanner, struct report *report, const char *text,
                         struct location where);

/* The location and the text of the token just matched, less `front` and `back` bytes. */
struct location scanner_location(struct scanner *scanner);
char *scanner_text(const struct scanner *scanner, size_t front, size_t back);
size_t scanner_size(const struct scanner *scanner);

/* Reports the character at the token as out of place, naming the look-alikes that word
 * processors put in. */
void scanner_unexpected(struct scanner *scanner, const char *expected);
struct location scanner_span(struct location first, struct location last);

#define YYLLOC_DEFAULT(result, parts, count)                                                       \
    ((result) =                                                                                    \
         (count) ? scanner_span(YYRHSLOC(parts, 1), YYRHSLOC(parts, count)) : YYRHSLOC(parts, 0))
