/* The tokens of bubble-agent's configuration. Blanks at either end of a field are dropped. */
#include "grammar/bubble/parser.h"

/*!include:re2c "grammar/base/lexer.inc" */

enum { SKIP = -1, FAIL = TOKEN_BUBBLE_YYerror };

static int end_field(struct bubble_reader *reader, int token)
{
    reader->colons = token == ':' ? reader->colons + 1 : 0;
    reader->in_field = false;
    return token;
}

static int part(BUBBLE_YYSTYPE *value, struct bubble_reader *reader, bool is_variable, const char *text)
{
    reader->in_field = true;
    value->TOKEN_PART = (struct bubble_part){is_variable, text};
    return TOKEN_PART;
}

static int scan_type(BUBBLE_YYSTYPE *value, struct bubble_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    /*!re2c
        blank+ | "#" [^\r\n]* { return SKIP; }
        newline { return end_field(reader, TOKEN_NEWLINE); }
        ":" { return end_field(reader, ':'); }
        [A-Za-z0-9_-]+ { value->TOKEN_TYPE = scanner_text(scanner, 0, 0); return TOKEN_TYPE; }
        * { scanner_unexpected(scanner, "type:source:destination"); return FAIL; }
        $ { return TOKEN_YYEOF; }
    */
}

static bool at_field_end(const struct bubble_reader *reader)
{
    uint8_t next = *reader->scanner.cursor;
    return !next || next == '\r' || next == '\n' || (next == ':' && reader->colons == 1);
}

static int scan_field(BUBBLE_YYSTYPE *value, struct bubble_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    /*!re2c
        newline { return end_field(reader, TOKEN_NEWLINE); }
        blank+ { return !reader->in_field || at_field_end(reader) ? SKIP : part(value, reader, false, scanner_text(scanner, 0, 0)); }
        ":" { return reader->colons == 1 ? end_field(reader, ':') : part(value, reader, false, ":"); }
        "~" {
            bool is_home = !reader->in_field && (at_field_end(reader) || strchr("/ \t", *scanner->cursor));
            return part(value, reader, is_home, is_home ? "HOME" : "~");
        }
        "$" identifier { return part(value, reader, true, scanner_text(scanner, 1, 0)); }
        "${" identifier "}" { return part(value, reader, true, scanner_text(scanner, 2, 1)); }
        [^ \t\r\n:~$]+ | "$" { return part(value, reader, false, scanner_text(scanner, 0, 0)); }
        * { scanner_unexpected(scanner, "the end of the line"); return FAIL; }
        $ { return TOKEN_YYEOF; }
    */
}

int bubble_yylex(BUBBLE_YYSTYPE *value, struct location *where, struct bubble_reader *reader)
{
    int token = SKIP;
    while (token == SKIP) {
        reader->scanner.token = reader->scanner.cursor;
        token = reader->colons ? scan_field(value, reader) : scan_type(value, reader);
    }
    *where = scanner_location(&reader->scanner);
    return token;
}
