/* The tokens of .rules files. */
#include "grammar/rules/parser.h"

/*!include:re2c "grammar/base/lexer.inc" */

enum { SKIP = -1, FAIL = TOKEN_RULES_YYerror };

static int fail(struct scanner *scanner, const char *message)
{
    report_error(scanner->report, scanner_location(scanner), "%s", message);
    return FAIL;
}

/* False unless the digits, which end the token, name a character that an argument can hold. */
static bool add_code_point(struct scanner *scanner, struct buffer *text, size_t front, int base)
{
    unsigned long code_point = strtoul(scanner_text(scanner, front, 0), NULL, base);
    if (!code_point || code_point > 0x10FFFF || (code_point >= 0xD800 && code_point <= 0xDFFF))
        return false;
    buffer_add_utf8(text, (uint32_t)code_point);
    return true;
}

/* As in Starlark, a backslash that starts no escape stays. NULL after a bad numeric escape. */
static const char *unescape(struct report *report, const char *written)
{
    static const char letters[] = "abfnrtv\\\"'", meanings[] = "\a\b\f\n\r\t\v\\\"'";
    struct scanner own, *scanner = &own;
    struct buffer text = {.arena = report->arena};
    scanner_open_string(scanner, report, written, NOWHERE);
    for (bool valid = true; valid;) {
        scanner->token = scanner->cursor;
        /*!re2c
            [\\] newline | [\\]? "\r" { continue; }
            [\\] [abfnrtv\\"'] { buffer_add_char(&text, meanings[strchr(letters, scanner->token[1]) - letters]); continue; }
            [\\] ("x" hex{2} | "u" hex{4} | "U" hex{8}) { valid = add_code_point(scanner, &text, 2, 16); continue; }
            [\\] [0-7]{1,3} { valid = add_code_point(scanner, &text, 1, 8); continue; }
            [\\] [xuU] { return NULL; }
            * { buffer_add(&text, scanner->token, 1); continue; }
            $ { return buffer_text(&text); }
        */
    }
    return NULL;
}

static int string(struct rules_value **value, struct rules_reader *reader, size_t quotes)
{
    struct scanner *scanner = &reader->scanner;
    bool raw = *scanner->token == 'r';
    const char *text = scanner_text(scanner, quotes + raw, quotes);
    if (!raw && strpbrk(text, "\\\r") && !(text = unescape(scanner->report, text)))
        return fail(scanner, "a numeric escape names no character; write a backslash as \\\\, or use r\"...\"");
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

static void add_double_quoted(struct buffer *word, const char *text)
{
    for (const char *at = text; *at; at++) {
        bool escapes = at[0] == '\\' && strchr("$`\"\\\n", at[1]);
        at += escapes;
        if (!escapes || *at != '\n')
            buffer_add_char(word, *at);
    }
}

/* Stops before a blank. False if a quote is left open, or a backslash ends the text. */
static bool scan_example_word(struct scanner *scanner, struct buffer *word)
{
    for (;;) {
        scanner->token = scanner->cursor;
        /*!re2c
            "\\\n" { continue; }
            [\\] [^] { buffer_add(word, scanner->token + 1, 1); continue; }
            ['] [^']* ['] { buffer_add_text(word, scanner_text(scanner, 1, 1)); continue; }
            ["] ([^"\\] | [\\] [^])* ["] { add_double_quoted(word, scanner_text(scanner, 1, 1)); continue; }
            ["'\\] { return false; }
            [ \t\n] { scanner->cursor = scanner->token; return true; }
            * { buffer_add(word, scanner->token, 1); continue; }
            $ { return true; }
        */
    }
}

bool rules_split_example(struct report *report, const char *text, struct location where, text_list *words)
{
    struct scanner own, *scanner = &own;
    scanner_open_string(scanner, report, text, where);
    for (;;) {
        struct buffer word = {.arena = report->arena};
        scanner->token = scanner->cursor;
        /*!re2c
            [ \t\n] | "\\\n" | "#" [^\n]* { continue; }
            * {
                scanner->cursor = scanner->token;
                if (!scan_example_word(scanner, &word))
                    return report_error(report, where, "this example ends inside a quote, or with a backslash");
                LIST_PUSH(report->arena, words, buffer_text(&word));
                continue;
            }
            $ { return true; }
        */
    }
}
