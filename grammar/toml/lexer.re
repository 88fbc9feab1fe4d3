/* TOML's tokens. Keys and values have a lexer each, and strings a third that decodes escapes. */
#include "grammar/toml/parser.h"

/*!include:re2c "grammar/base/lexer.inc" */
/*!re2c
    control = [\x00-\x08\x0A-\x1F\x7F];
    comment = "#" ([^] \ control)*;
    digits = digit ("_"? digit)*;
    decimal = [+-]? ("0" | [1-9] ("_"? digit)*);
    exponent = [eE] [+-]? digits;
    float = decimal ("." digits exponent? | exponent) | [+-]? ("inf" | "nan");
    date = digit{4} "-" digit{2} "-" digit{2};
    time = digit{2} ":" digit{2} ":" digit{2} ("." digit+)?;
    zone = [Zz] | [+-] digit{2} ":" digit{2};
*/

enum { SKIP = -1, FAIL = TOKEN_TOML_YYerror };

struct string {
    struct buffer bytes;
    uint8_t quote;
    bool multiline, closed;
};

static bool fail(struct scanner *scanner, const char *message, const char *advice)
{
    report_error(scanner->report, scanner_location(scanner), "%s", message);
    return report_hint(scanner->report, "%s", advice);
}

static bool scan_escape(struct scanner *scanner, struct string *string)
{
    static const char letters[] = "btnfr\"\\", meanings[] = "\b\t\n\f\r\"\\";
    static const char advice[] = "write a backslash as \\\\, or use 'single quotes'";
    /*!re2c
        [btnfr"\\] {
            buffer_add_char(&string->bytes, meanings[strchr(letters, scanner->token[1]) - letters]);
            return true;
        }
        "u" hex{4} | "U" hex{8} {
            unsigned long value = strtoul(scanner_text(scanner, 2, 0), NULL, 16);
            if (value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
                return fail(scanner, "the escape names no Unicode character", advice);
            buffer_add_utf8(&string->bytes, (uint32_t)value);
            return true;
        }
        blank* newline (blank | newline)* {
            return string->multiline || fail(scanner, "unknown escape", advice);
        }
        * { return fail(scanner, "unknown escape", advice); }
        $ { return fail(scanner, "unknown escape", advice); }
    */
}

/* In a multi-line string, up to two quotes may stand just before the closing three. */
static void scan_quotes(struct scanner *scanner, struct string *string)
{
    while (string->multiline && *scanner->cursor == string->quote && scanner_size(scanner) < 5)
        scanner->cursor++;
    size_t count = scanner_size(scanner), closing = string->multiline ? 3 : 1;
    string->closed = count >= closing;
    buffer_add(&string->bytes, scanner->token, string->closed ? count - closing : count);
}

static bool scan_string_piece(struct scanner *scanner, struct string *string)
{
    static const char advice[] = "end it with the straight quote that began it";
    scanner->token = scanner->cursor;
    /*!re2c
        ([^"'\\] \ control)+ | ["'\\] {
            if (*scanner->token == string->quote)
                scan_quotes(scanner, string);
            else if (*scanner->token == '\\' && string->quote == '"')
                return scan_escape(scanner, string);
            else
                buffer_add(&string->bytes, scanner->token, scanner_size(scanner));
            return true;
        }
        newline {
            buffer_add_char(&string->bytes, '\n');
            return string->multiline || fail(scanner, "the string is not closed", advice);
        }
        * { return fail(scanner, "a control character in a string", "write it as \\uXXXX"); }
        $ { return fail(scanner, "the string is not closed", advice); }
    */
}

/* Called with the opening quotes as the token. */
static struct toml_node *scan_string(struct toml_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    struct string string = {{.arena = scanner->arena}, *scanner->token, scanner_size(scanner) > 1, false};
    struct toml_node *node = toml_new(reader, TOML_STRING, scanner_location(scanner));
    while (!string.closed)
        if (!scan_string_piece(scanner, &string))
            return NULL;
    node->where = scanner_span(node->where, scanner_location(scanner));
    node->text = buffer_text(&string.bytes);
    node->size = string.bytes.size;
    return node;
}

static int key(struct toml_reader *reader, TOML_YYSTYPE *value, struct toml_key found)
{
    *(value->TOKEN_KEY = ARENA_NEW(reader->scanner.arena, struct toml_key)) = found;
    return TOKEN_KEY;
}

static int scalar(TOML_YYSTYPE *value, struct toml_node *node)
{
    value->TOKEN_SCALAR = node;
    return node ? TOKEN_SCALAR : FAIL;
}

static int punctuation(struct toml_reader *reader)
{
    char mark = (char)*reader->scanner.token;
    bool opens = reader->wants_value && (mark == '[' || mark == '{');
    reader->dots = mark == '.' ? reader->dots + 1 : 0;
    if (reader->dots == SCANNER_DEEPEST || (opens && reader->depth == SCANNER_DEEPEST)) {
        fail(&reader->scanner, "nested too deeply", "the limit is 64 levels");
        return FAIL;
    }
    if (opens)
        reader->open[reader->depth++] = mark;
    else if ((mark == ']' || mark == '}') && reader->depth)
        reader->depth--;
    reader->wants_value = mark == '=' || (reader->depth && reader->open[reader->depth - 1] == '[');
    return mark;
}

static int end_line(struct toml_reader *reader)
{
    if (reader->depth && reader->open[reader->depth - 1] == '[')
        return SKIP;
    reader->wants_value = false;
    return TOKEN_NEWLINE;
}

static int scan_key(struct toml_reader *reader, TOML_YYSTYPE *value)
{
    struct scanner *scanner = &reader->scanner;
    /*!re2c
        blank+ | comment { return SKIP; }
        newline { return end_line(reader); }
        [A-Za-z0-9_-]+ {
            return key(reader, value, (struct toml_key){scanner_text(scanner, 0, 0),
                       scanner_size(scanner), scanner_location(scanner), NULL});
        }
        ["'] {
            const struct toml_node *node = scan_string(reader);
            if (!node)
                return FAIL;
            return key(reader, value, (struct toml_key){node->text, node->size, node->where, NULL});
        }
        "[[" { return TOKEN_OPEN_TWICE; }
        "]]" { reader->dots = 0; return TOKEN_CLOSE_TWICE; }
        [.=,[\]}] { return punctuation(reader); }
        * { scanner_unexpected(scanner, "a key, \"=\" or a [table]"); return FAIL; }
        $ { return TOKEN_YYEOF; }
    */
}

static int scan_value(struct toml_reader *reader, TOML_YYSTYPE *value)
{
    struct scanner *scanner = &reader->scanner;
    /*!re2c
        blank+ | comment { return SKIP; }
        newline { return end_line(reader); }
        ["'] | (["]{3} | [']{3}) newline? { return scalar(value, scan_string(reader)); }
        "true" | "false" { return scalar(value, toml_spelled(reader, TOML_BOOLEAN)); }
        decimal { return scalar(value, toml_integer(reader, 10)); }
        "0x" hex ("_"? hex)* { return scalar(value, toml_integer(reader, 16)); }
        "0o" [0-7] ("_"? [0-7])* { return scalar(value, toml_integer(reader, 8)); }
        "0b" [01] ("_"? [01])* { return scalar(value, toml_integer(reader, 2)); }
        float { return scalar(value, toml_spelled(reader, TOML_FLOAT)); }
        date [Tt ] time zone { return scalar(value, toml_moment(reader, TOML_DATETIME)); }
        date [Tt ] time { return scalar(value, toml_moment(reader, TOML_LOCAL_DATETIME)); }
        date { return scalar(value, toml_moment(reader, TOML_LOCAL_DATE)); }
        time { return scalar(value, toml_moment(reader, TOML_LOCAL_TIME)); }
        [=,[\]{}] { return punctuation(reader); }
        [A-Za-z0-9_/~$?+.-]+ {
            fail(scanner, "not a value", "put strings in quotes, and close every bracket");
            return FAIL;
        }
        * { scanner_unexpected(scanner, "a value"); return FAIL; }
        $ { return TOKEN_YYEOF; }
    */
}

int toml_yylex(TOML_YYSTYPE *value, struct location *where, struct toml_reader *reader)
{
    int token = SKIP;
    while (token == SKIP) {
        reader->scanner.token = reader->scanner.cursor;
        token = reader->wants_value ? scan_value(reader, value) : scan_key(reader, value);
    }
    *where = token == TOKEN_KEY      ? value->TOKEN_KEY->where
             : token == TOKEN_SCALAR ? value->TOKEN_SCALAR->where
                                     : scanner_location(&reader->scanner);
    return token;
}
