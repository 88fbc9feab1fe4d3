/* The tokens of .rules files. */
#include "grammar/rules/parser.h"

/*!include:re2c "grammar/base/lexer.inc" */

enum { SKIP = -1, FAIL = TOKEN_RULES_YYerror };

static int fail(struct scanner *scanner, const char *message)
{
    report_error(scanner->report, scanner_location(scanner), "%s", message);
    return FAIL;
}

/* An escape that is not known is refused: guessing could make a rule match something else. */
static bool unescape(char *text)
{
    static const char letters[] = "nrt\\\"'", meanings[] = "\n\r\t\\\"'";
    char *out = text;
    for (const char *at = text; *at; at++) {
        const char *letter = *at == '\\' && at[1] ? strchr(letters, at[1]) : NULL;
        if (letter)
            *out++ = meanings[letter - letters], at++;
        else if (*at == '\\' && (at[1] == '\n' || at[1] == '\r'))
            at += at[1] == '\r' && at[2] == '\n' ? 2 : 1;
        else if (*at == '\\')
            return false;
        else if (*at != '\r')
            *out++ = *at;
    }
    *out = '\0';
    return true;
}

static int string(struct rules_value **value, struct rules_reader *reader, size_t quotes)
{
    struct scanner *scanner = &reader->scanner;
    bool raw = *scanner->token == 'r';
    char *text = scanner_text(scanner, quotes + raw, quotes);
    if (!raw && !unescape(text))
        return fail(scanner, "unknown escape; write a backslash as \\\\, or use r\"...\"");
    *value = rules_new(reader, text, scanner_location(scanner));
    return TOKEN_STRING;
}

static int scan(struct rules_value **value, struct rules_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    scanner->token = scanner->cursor;
    /*!re2c
        escape = [\\] (newline | [^]);
        (blank | newline)+ | "#" [^\r\n]* { return SKIP; }
        "r"? (["] ([^"\\\n] | escape)* ["] | ['] ([^'\\\n] | escape)* [']) { return string(value, reader, 1); }
        "r"? (["]{3} (["]{0,2} ([^"\\] | escape))* ["]{3} | [']{3} ([']{0,2} ([^'\\] | escape))* [']{3}) {
            return string(value, reader, 3);
        }
        ["'] { return fail(scanner, "the string is not closed"); }
        identifier { *value = rules_new(reader, scanner_text(scanner, 0, 0), scanner_location(scanner)); return TOKEN_NAME; }
        "[" { return ++reader->depth > SCANNER_DEEPEST ? fail(scanner, "lists are nested more than 64 deep") : '['; }
        "]" { reader->depth -= reader->depth > 0; return ']'; }
        [(),=] { return *scanner->token; }
        * { scanner_unexpected(scanner, "a call with literal strings and lists"); return FAIL; }
        $ { return TOKEN_YYEOF; }
    */
}

int rules_yylex(struct rules_value **value, struct location *where, struct rules_reader *reader)
{
    int token = SKIP;
    while (token == SKIP)
        token = scan(value, reader);
    *where = scanner_location(&reader->scanner);
    return token;
}
