/* The tokens of dotenv files. After "=" the rest of the line is one value. */
#include "grammar/dotenv/parser.h"

/*!include:re2c "grammar/base/lexer.inc" */

enum { FAIL = TOKEN_DOTENV_YYerror };

/* An escape that we do not know keeps its backslash, so that a Windows path survives. */
static const char *unescape(char *text)
{
    static const char letters[] = "nt\"\\", meanings[] = "\n\t\"\\";
    char *out = text;
    for (const char *at = text; *at; at++) {
        const char *letter = at[0] == '\\' && at[1] ? strchr(letters, at[1]) : NULL;
        if (letter)
            *out++ = meanings[letter - letters], at++;
        else if (at[0] != '\r' || at[1] != '\n')
            *out++ = *at;
    }
    *out = '\0';
    return text;
}

static const char *without_carriage_returns(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++)
        if (at[0] != '\r' || at[1] != '\n')
            *out++ = *at;
    *out = '\0';
    return text;
}

/* What a shell would do with an unquoted or double-quoted value, where we take it as text. */
static const char *shell_meaning(struct report *report, const char *written)
{
    struct scanner own, *scanner = &own;
    bool is_quoted = *written == '"';
    scanner_open_string(scanner, report, written, NOWHERE);
    if (text_starts_with(written, "~/") || text_equal(written, "~"))
        return "\"~\" is not expanded";
    if (!is_quoted && text_ends_with(written, " \\"))
        return "a backslash does not continue the line";
    if (*written == '`')
        return "backquotes are part of the value";
    for (;;) {
        /*!re2c
            "$" [{(A-Z_] { return "\"$\" is not expanded"; }
            * { continue; }
            $ { return NULL; }
        */
    }
}

static bool holds_assignment(struct report *report, const char *written)
{
    struct scanner own, *scanner = &own;
    scanner_open_string(scanner, report, written, NOWHERE);
    for (;;) {
        /*!re2c
            blank identifier "=" { return true; }
            * { continue; }
            $ { return false; }
        */
    }
}

/* Takes the token as a value, and tells of one that its author is likely to read otherwise. After
 * "export" the line is plainly a shell's, so a second assignment is not left to a warning. */
static int checked_value(struct dotenv_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    const char *written = scanner_text(scanner, 0, 0), *meaning = shell_meaning(scanner->report, written);
    bool has_second = *written != '"' && holds_assignment(scanner->report, written);
    if (has_second && reader->is_export) {
        report_error(scanner->report, scanner_location(scanner), "a line can export only one variable");
        report_hint(scanner->report, "give each a line of its own, or quote the value");
        return FAIL;
    }
    if (has_second)
        meaning = "what looks like a second assignment is part of the value";
    if (meaning) {
        report_warning(scanner->report, scanner_location(scanner), "%s", meaning);
        report_hint(scanner->report, "if the value is meant as written, put it in single quotes");
    }
    return TOKEN_VALUE;
}

static int scan_value(const char **value, struct dotenv_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    const uint8_t *start = scanner->cursor;
    while (*scanner->cursor == ' ' || *scanner->cursor == '\t')
        scanner->cursor++;
    scanner->token = scanner->cursor;
    *value = "";
    if (*scanner->cursor == '#' && scanner->cursor > start)
        return TOKEN_VALUE;
    uint32_t first = 0;
    text_decode_utf8((const char *)scanner->cursor, (size_t)(scanner->limit - scanner->cursor), &first);
    if (first >= 0x2018 && first <= 0x201F) {
        scanner_unexpected(scanner, "a value");
        return FAIL;
    }
    /*!re2c
        inside = [^ \t\r\n];
        ["] ([^"\\] | [\\] [^])* ["] { *value = unescape(scanner_text(scanner, 1, 1)); return checked_value(reader); }
        ['] [^']* ['] { *value = without_carriage_returns(scanner_text(scanner, 1, 1)); return TOKEN_VALUE; }
        ["'] {
            report_error(scanner->report, scanner_location(scanner), "the quote is not closed");
            return FAIL;
        }
        (inside \ ["']) inside* (blank+ (inside \ [#]) inside*)* {
            *value = scanner_text(scanner, 0, 0);
            return checked_value(reader);
        }
        * { scanner->cursor = scanner->token; return TOKEN_VALUE; }
        $ { return TOKEN_VALUE; }
    */
}

int dotenv_yylex(const char **value, struct dotenv_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    if (reader->wants_value) {
        reader->wants_value = false;
        return scan_value(value, reader);
    }
    for (;;) {
        scanner->token = scanner->cursor;
        /*!re2c
            blank+ | "#" [^\r\n]* { continue; }
            newline { reader->is_export = false; return TOKEN_NEWLINE; }
            "export" blank+ / [A-Za-z_] { reader->is_export = true; return TOKEN_EXPORT; }
            [A-Za-z_] [A-Za-z0-9_.-]* { *value = scanner_text(scanner, 0, 0); return TOKEN_NAME; }
            "=" { reader->wants_value = true; return '='; }
            * { scanner_unexpected(scanner, "NAME=VALUE"); return FAIL; }
            $ { return TOKEN_YYEOF; }
        */
    }
}
