/* The tokens of SBPL. It is a Scheme, so whatever else a Scheme reader might make of some text
 * (other escapes, block comments, quoting) is refused rather than guessed at. */
#include "grammar/sbpl/parser.h"

/*!include:re2c "grammar/base/lexer.inc" */

enum { SKIP = -1, FAIL = TOKEN_SBPL_YYerror };

static int atom(struct sbpl_node **value, struct scanner *scanner, enum sbpl_kind kind)
{
    char *text = scanner_text(scanner, kind == SBPL_STRING, kind == SBPL_STRING), *out = text;
    for (const char *at = text; kind == SBPL_STRING && (*out++ = *(at += *at == '\\')); at++)
        ;
    *value = ARENA_NEW(scanner->arena, struct sbpl_node);
    **value = (struct sbpl_node){kind, text, .where = scanner_location(scanner)};
    return TOKEN_ATOM;
}

static int scan(struct sbpl_node **value, struct sbpl_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    scanner->token = scanner->cursor;
    /*!re2c
        plain = [^"\\\x00-\x1F\x7F];
        [ \t\n]+ | ";" [^\r\n]* { return SKIP; }
        [A-Za-z0-9*_-]+ | "#" ["] plain* ["] { return atom(value, scanner, SBPL_SYMBOL); }
        ["] (plain | [\\] ["\\])* ["] { return atom(value, scanner, SBPL_STRING); }
        "(" {
            if (++reader->depth <= SCANNER_DEEPEST)
                return '(';
            report_error(scanner->report, scanner_location(scanner), "lists are nested more than 64 deep");
            return FAIL;
        }
        ")" { reader->depth -= reader->depth > 0; return ')'; }
        * { scanner_unexpected(scanner, "a list, a symbol or a string"); return FAIL; }
        $ { return TOKEN_YYEOF; }
    */
}

int sbpl_yylex(struct sbpl_node **value, struct location *where, struct sbpl_reader *reader)
{
    int token = SKIP;
    while (token == SKIP)
        token = scan(value, reader);
    *where = scanner_location(&reader->scanner);
    return token;
}
