/* The tokens of path entries. Markers, a resolver and `~` mean something only at the front. */
#include "grammar/entry/parser.h"

/*!include:re2c "grammar/base/lexer.inc" */

enum { NOT_HERE = -1 };

static int fail(struct entry_reader *reader, const char *message)
{
    entry_yyerror(reader, message);
    return TOKEN_ENTRY_YYerror;
}

static int text(ENTRY_YYSTYPE *value, int token, const char *bytes)
{
    value->TOKEN_TEXT = bytes;
    return token;
}

static int scan_markers(ENTRY_YYSTYPE *value, struct entry_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    /*!re2c
        [?+] { return *scanner->token; }
        [a-z] [a-z0-9_-]* ":" {
            reader->position = ENTRY_INSIDE;
            return text(value, TOKEN_RESOLVER, scanner_text(scanner, 0, 1));
        }
        * { reader->position = ENTRY_AT_START; return NOT_HERE; }
        $ { return TOKEN_YYEOF; }
    */
}

static int scan_tilde(ENTRY_YYSTYPE *value, struct entry_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    reader->position = ENTRY_INSIDE;
    if (*scanner->cursor != '~')
        return NOT_HERE;
    uint8_t next = *++scanner->cursor;
    if (!next || next == '/' || (next == '}' && reader->depth))
        return text(value, TOKEN_VARIABLE, "HOME");
    return reader->is_value ? NOT_HERE : fail(reader, "\"~\" must be followed by \"/\"");
}

/* Takes the first, and leaves the second for the next token. */
static int scan_stars(struct entry_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    const char *stars = (const char *)scanner->token;
    bool starts_part = stars[-(stars > reader->text)] == '/' ||
                       stars == reader->text + strspn(reader->text, "?+");
    if (!reader->is_hole)
        return fail(reader, "\"**\" is not supported; a granted directory includes all below it");
    if (!starts_part || !text_starts_with(stars, "**/") || !stars[3] || stars[3] == '/' ||
        reader->syntax->is_deep)
        return fail(reader, "\"**\" must be a whole part, once, with a name after it, as in **/.env");
    reader->syntax->is_deep = true;
    scanner->cursor = scanner->token + 1;
    return '*';
}

static int scan_part(ENTRY_YYSTYPE *value, struct entry_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    /*!re2c
        "$" identifier { return text(value, TOKEN_VARIABLE, scanner_text(scanner, 1, 0)); }
        "${" identifier "}" { return text(value, TOKEN_VARIABLE, scanner_text(scanner, 2, 1)); }
        "${" identifier ":-" {
            if (++reader->depth > SCANNER_DEEPEST)
                return fail(reader, "fallbacks are nested more than 64 deep");
            reader->position = ENTRY_AT_START;
            return text(value, TOKEN_FALLBACK, scanner_text(scanner, 2, 2));
        }
        "${" { return fail(reader, "write ${NAME} or ${NAME:-fallback}"); }
        "$" [$*] { return text(value, TOKEN_TEXT, scanner_text(scanner, 1, 0)); }
        "}" {
            if (!reader->depth)
                return text(value, TOKEN_TEXT, "}");
            reader->depth--;
            return '}';
        }
        "*"+ {
            if (reader->is_value)
                return text(value, TOKEN_TEXT, scanner_text(scanner, 0, 0));
            return scanner_size(scanner) > 1 ? scan_stars(reader) : '*';
        }
        [^$*}]+ | "$" { return text(value, TOKEN_TEXT, scanner_text(scanner, 0, 0)); }
        $ { return TOKEN_YYEOF; }
    */
}

int entry_yylex(ENTRY_YYSTYPE *value, struct entry_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    int token = NOT_HERE;
    for (scanner->token = scanner->cursor; token == NOT_HERE;) {
        scanner->cursor = scanner->token;
        token = reader->position == ENTRY_AT_MARKERS ? scan_markers(value, reader)
                : reader->position == ENTRY_AT_START ? scan_tilde(value, reader)
                                                     : scan_part(value, reader);
    }
    return token;
}

const char *entry_for_literal(struct arena *arena, const char *path)
{
    return text_concat(arena, *path == '/' ? "" : "./", entry_escape(arena, path));
}

const char *entry_escape(struct arena *arena, const char *text)
{
    struct buffer escaped = {.arena = arena};
    for (; *text; text++) {
        buffer_add_text(&escaped, *text == '$' || *text == '*' ? "$" : "");
        buffer_add_char(&escaped, *text);
    }
    return buffer_text(&escaped);
}
