/* The tokens of shell scripts. A substitution is parsed on the spot by a reader of its own, which
 * adds the commands that it finds to the same script. */
#include "grammar/shell/parser.h"

/*!include:re2c "grammar/base/lexer.inc" */

enum { SKIP = -1 };

struct word {
    struct buffer bytes;
    bool dynamic, quoted;
};

static bool scan_expansion(struct shell_reader *reader, struct word *word);

static void not_understood(struct shell_reader *reader)
{
    reader->script->understood = false;
    reader->plain = false;
}

static bool malformed(struct shell_reader *reader)
{
    reader->script->malformed = true;
    reader->scanner.cursor = reader->scanner.limit;
    return false;
}

static void add_token(struct shell_reader *reader, struct word *word, size_t front, size_t back)
{
    buffer_add(&word->bytes, reader->scanner.token + front, scanner_size(&reader->scanner) - front - back);
}

/* Parses `text`, or with none the input up to the matching ")". */
static bool substitute(struct shell_reader *reader, struct word *word, const char *text)
{
    struct shell_reader inner = {reader->scanner, reader->script, reader->depth + 1, !text, .at_start = true};
    not_understood(reader);
    word->dynamic = true;
    if (inner.depth > SCANNER_DEEPEST)
        return malformed(reader);
    if (text)
        scanner_open_string(&inner.scanner, reader->scanner.report, text, NOWHERE);
    if (shell_yyparse(&inner) != 0)
        return malformed(reader);
    if (!text)
        reader->scanner.cursor = inner.scanner.cursor;
    return true;
}

static const char *without_backquote_escapes(char *text)
{
    char *out = text;
    for (const char *at = text; *at; *out++ = *at++)
        at += at[0] == '\\' && at[1] && strchr("`\\$", at[1]);
    *out = '\0';
    return text;
}

/* Text in which only expansions and a few escapes count: "...", ${...} and here-documents. It ends
 * at `closer`, or with the input if that is 0. */
static bool scan_quoted(struct shell_reader *reader, struct word *word, uint8_t closer)
{
    struct scanner *scanner = &reader->scanner;
    for (;;) {
        scanner->token = scanner->cursor;
        /*!re2c
            "\\\n" { continue; }
            [\\] [$`"\\] { add_token(reader, word, 1, 0); continue; }
            [\\] [^] { add_token(reader, word, 0, 0); continue; }
            [$`] {
                scanner->cursor = scanner->token;
                if (!scan_expansion(reader, word))
                    return false;
                continue;
            }
            * {
                if (*scanner->token == closer)
                    return true;
                /* Shells disagree on what a quote means inside ${...}. */
                if (closer == '}' && strchr("\"'", *scanner->token))
                    reader->script->malformed = true;
                add_token(reader, word, 0, 0);
                continue;
            }
            $ { return !closer || malformed(reader); }
        */
    }
}

static bool scan_braces(struct shell_reader *reader, struct word *word)
{
    if (++reader->depth > SCANNER_DEEPEST)
        return malformed(reader);
    bool closed = scan_quoted(reader, word, '}');
    buffer_add_char(&word->bytes, '}');
    reader->depth--;
    return closed;
}

static bool scan_expansion(struct shell_reader *reader, struct word *word)
{
    struct scanner *scanner = &reader->scanner;
    scanner->token = scanner->cursor;
    word->dynamic = true;
    /*!re2c
        "$" "\\\n"* "(" { return substitute(reader, word, NULL); }
        "`" ([^`\\] | [\\] [^])* "`" {
            char *text = scanner_text(scanner, 1, 1);
            /* What \" means here depends on the quotes around it, and on the shell. */
            reader->script->malformed |= strstr(text, "\\\"") != NULL;
            return substitute(reader, word, without_backquote_escapes(text));
        }
        /* bash's own ${ command; } and $[arithmetic]. */
        "${" [ \t\n|] | "$[" { reader->script->malformed = true; return true; }
        "${" { add_token(reader, word, 0, 0); return scan_braces(reader, word); }
        "$" "$"? { add_token(reader, word, 0, 0); return true; }
        * { return malformed(reader); }
        $ { return malformed(reader); }
    */
}

/* False at the word's end. */
static bool scan_word_piece(struct shell_reader *reader, struct word *word)
{
    struct scanner *scanner = &reader->scanner;
    scanner->token = scanner->cursor;
    /*!re2c
        "\\\n" { return true; }
        [\\] [^] { word->quoted = true; add_token(reader, word, 1, 0); return true; }
        ['] [^']* ['] { word->quoted = true; add_token(reader, word, 1, 1); return true; }
        "$'" ([^'\\] | [\\] [^])* ['] {
            word->quoted = word->dynamic = true;
            /* dash has no such string, and ends it at the first quote. */
            reader->script->malformed |= memchr(scanner->token + 2, '\'', scanner_size(scanner) - 3) != NULL;
            add_token(reader, word, 2, 1);
            return true;
        }
        "$"? ["] {
            word->quoted = true;
            word->dynamic |= *scanner->token == '$';
            return scan_quoted(reader, word, '"');
        }
        ['] { return malformed(reader); }
        [<>] "(" { return substitute(reader, word, NULL); }
        [$`] { scanner->cursor = scanner->token; return scan_expansion(reader, word); }
        [ \t\n;&|()<>] { scanner->cursor = scanner->token; return false; }
        * {
            /* Globs and braces; at the front, a tilde and zsh's =command. */
            word->dynamic |= strchr(word->bytes.size || word->quoted ? "*?[{" : "*?[{~=", *scanner->token) != NULL;
            add_token(reader, word, 0, 0);
            return true;
        }
        $ { return false; }
    */
}

static bool is_keyword(const char *text)
{
    static const char keywords[][9] = {"!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until",
                                       "do", "done", "esac"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (text_equal(text, keywords[i]))
            return true;
    return false;
}

static bool is_assignment(const uint8_t *start)
{
    const char *text = (const char *)start;
    size_t size = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return size && (text[size] == '=' || text_starts_with(text + size, "+="));
}

static int scan_word(SHELL_YYSTYPE *value, struct shell_reader *reader)
{
    const uint8_t *start = reader->scanner.cursor = reader->scanner.token;
    struct word word = {.bytes.arena = reader->scanner.arena};
    while (scan_word_piece(reader, &word))
        ;
    const char *text = buffer_text(&word.bytes);
    value->TOKEN_WORD = (struct shell_word){text, word.dynamic};
    reader->script->understood &= !word.dynamic;
    /* A delimiter is never expanded, and dash starts a new command at "&>". */
    reader->script->malformed |= reader->wants ? reader->wants >= SHELL_WANTS_DELIMITER && word.dynamic : reader->after_both;
    if (reader->wants >= SHELL_WANTS_DELIMITER)
        LIST_PUSH(reader->scanner.arena, &reader->documents,
                  (struct shell_document){text, word.quoted, reader->wants == SHELL_WANTS_TABBED_DELIMITER});
    if (reader->wants) {
        reader->wants = SHELL_WANTS_ANY;
        return TOKEN_WORD;
    }
    if (!word.quoted && reader->at_start) {
        reader->cases += text_equal(text, "case");
        reader->cases -= reader->cases && text_equal(text, "esac");
    }
    /* "{" and "do" also open a body in mid-line: function f {, for x do. */
    bool opens = !word.quoted && (text_equal(text, "{") || (text_equal(text, "do") && reader->in_loop_head));
    if (opens || (reader->at_start && (is_assignment(start) || (!word.quoted && is_keyword(text))))) {
        bool was_at_start = reader->at_start;
        not_understood(reader);
        reader->at_start = true;
        return was_at_start ? SKIP : TOKEN_SEPARATOR;
    }
    if (reader->at_start)
        reader->in_loop_head = !word.quoted && (text_equal(text, "for") || text_equal(text, "select"));
    if (reader->at_start && (reader->in_loop_head || (!word.quoted && text_equal(text, "case"))))
        not_understood(reader);
    reader->at_start = false;
    return TOKEN_WORD;
}

/* A body is data, unless its delimiter was unquoted: then it may hold substitutions. */
static void skip_document(struct shell_reader *reader, const struct shell_document *document)
{
    struct scanner *scanner = &reader->scanner;
    const char *start = (const char *)scanner->cursor, *line = start, *next = line;
    for (; *line; line = next) {
        const char *text = line + (document->strips_tabs ? strspn(line, "\t") : 0);
        size_t size = strcspn(text, "\n");
        next = text + size + (text[size] == '\n');
        if (size == strlen(document->delimiter) && !strncmp(text, document->delimiter, size))
            break;
        /* bash also takes a delimiter that is split over two lines, or that ")" follows. */
        reader->script->malformed |= (!document->literal && size && text[size - 1] == '\\') ||
                                     (reader->nested && text_starts_with(text, document->delimiter));
    }
    /* With no delimiter in sight, "<<" may have been a shift, and the body commands. */
    reader->script->malformed |= !*line;
    scanner->cursor = (const uint8_t *)next;
    struct shell_reader body = {.script = reader->script, .depth = reader->depth};
    struct word ignored = {.bytes.arena = scanner->arena};
    scanner_open_string(&body.scanner, scanner->report, text_copy(scanner->arena, start, (size_t)(line - start)), NOWHERE);
    if (!document->literal)
        scan_quoted(&body, &ignored, 0);
}

static int separator(struct shell_reader *reader, bool understood)
{
    reader->script->understood &= understood;
    reader->plain = reader->after_both = false;
    reader->at_start = true;
    return TOKEN_SEPARATOR;
}

static int end_line(struct shell_reader *reader)
{
    LIST_EACH (document, &reader->documents)
        skip_document(reader, document);
    reader->documents.count = 0;
    return separator(reader, true);
}

static int close_parenthesis(struct shell_reader *reader)
{
    if (reader->nested && !reader->open && !reader->cases) {
        reader->script->malformed |= reader->documents.count > 0;
        return TOKEN_YYEOF;
    }
    reader->open -= reader->open > 0;
    return separator(reader, false);
}

static int redirection(struct shell_reader *reader, unsigned wants)
{
    not_understood(reader);
    reader->wants = wants;
    /* Inside parentheses "<<" may be arithmetic, which would hide the lines after it. */
    reader->script->malformed |= wants != SHELL_WANTS_FILE && reader->open;
    return TOKEN_REDIRECTION;
}

static int scan(SHELL_YYSTYPE *value, struct shell_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    scanner->token = scanner->cursor;
    /*!re2c
        blank+ | "\\\n" | "#" [^\n]* { return SKIP; }
        "\n" { return end_line(reader); }
        "&&" | "||" | ";" | "|" { return separator(reader, true); }
        "&" | "|&" | ";;" { return separator(reader, false); }
        "(" { reader->open++; return separator(reader, false); }
        ")" { return close_parenthesis(reader); }
        [<>] "(" { return scan_word(value, reader); }
        digit* "<<" { return redirection(reader, SHELL_WANTS_DELIMITER); }
        digit* "<<-" { return redirection(reader, SHELL_WANTS_TABBED_DELIMITER); }
        (digit* | "{" identifier "}") ("<" | ">" | ">>" | ">|" | "<>" | "<&" | ">&" | "<<<") {
            return redirection(reader, SHELL_WANTS_FILE);
        }
        "&>" ">"? { reader->after_both = true; return redirection(reader, SHELL_WANTS_FILE); }
        /* In bash the "-" ends the word. */
        digit* [<>] "&" blank* "-" { not_understood(reader); return SKIP; }
        * { return scan_word(value, reader); }
        $ { reader->script->malformed |= reader->nested || reader->open; return TOKEN_YYEOF; }
    */
}

int shell_yylex(SHELL_YYSTYPE *value, struct shell_reader *reader)
{
    int token = SKIP;
    while (token == SKIP)
        token = scan(value, reader);
    return token;
}
