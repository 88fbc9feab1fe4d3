/* ssh's settings have no nesting, so they need no parser. */
#include "grammar/base/scanner.h"
#include "grammar/ssh/ssh.h"

/*!include:re2c "grammar/base/lexer.inc" */

/* A backslash is kept, unless it comes before a quote, another one, or an unquoted space. */
static const char *unquote(char *text)
{
    char *out = text, quote = '\0';
    for (const char *at = text; *at; at++) {
        if (*at == '\\' && at[1] && strchr(quote ? "\"'\\" : "\"'\\ ", at[1]))
            *out++ = *++at;
        else if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            *out++ = *at;
    }
    *out = '\0';
    return text;
}

static void skip_line(struct scanner *scanner)
{
    scanner->cursor += strcspn((const char *)scanner->cursor, "\n");
}

static bool scan_arguments(struct scanner *scanner, const char *keyword, ssh_argument_list *arguments)
{
    for (size_t before = arguments->count;;) {
        scanner->token = scanner->cursor;
        /*!re2c
            escape = [\\] [^\r\n];
            quoted = ["] ([^"\\\n] | escape)* ["] | ['] ([^'\\\n] | escape)* ['];
            plain = [^ \t\r\n"'\\];
            [ \t\r]+ { continue; }
            "#" { skip_line(scanner); return true; }
            ((plain \ "#") | escape | quoted) (plain | escape | quoted)* {
                LIST_PUSH(scanner->arena, arguments,
                          (struct ssh_argument){keyword, unquote(scanner_text(scanner, 0, 0))});
                continue;
            }
            "\n" { return true; }
            * { arguments->count = before; skip_line(scanner); return false; }
            $ { return true; }
        */
    }
}

bool ssh_parse(struct arena *arena, const char *text, ssh_argument_list *arguments)
{
    struct report silent = report_start(arena, "");
    struct scanner state, *scanner = &state;
    scanner_open_string(scanner, &silent, text, NOWHERE);
    for (bool valid = true;;) {
        scanner->token = scanner->cursor;
        /*!re2c
            [ \t\r\n]+ { continue; }
            identifier (blank+ | blank* "=") {
                const char *keyword = text_until(arena, scanner_text(scanner, 0, 0), " \t=");
                valid &= scan_arguments(scanner, keyword, arguments);
                continue;
            }
            * { skip_line(scanner); continue; }
            $ { return valid; }
        */
    }
}
