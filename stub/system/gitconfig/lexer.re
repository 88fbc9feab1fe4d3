/* Reads git's configuration files. Nothing in them nests, so there is no parser. */
#include "stub/system/gitconfig/gitconfig.h"

#include <ctype.h>

struct scanner {
    struct arena *arena;
    const uint8_t *token, *cursor, *marker, *limit;
    const uint8_t *counted; /* how far the lines have been counted */
    uint32_t line;
};

/*!re2c
    re2c:define:YYCTYPE = uint8_t;
    re2c:define:YYCURSOR = scanner->cursor;
    re2c:define:YYMARKER = scanner->marker;
    re2c:define:YYLIMIT = scanner->limit;
    re2c:yyfill:enable = 0;
    re2c:eof = 0;

    newline = "\r"? "\n";
    space = [ \t\r];
    comment = [#;] [^\n]*;
    key = [A-Za-z] [A-Za-z0-9-]*;
    section = [A-Za-z0-9.-];
    subsection = ["] ([^"\\\n] | [\\] [^\n])* ["];
*/

static size_t token_size(const struct scanner *scanner)
{
    return (size_t)(scanner->cursor - scanner->token);
}

static uint32_t token_line(struct scanner *scanner)
{
    for (; scanner->counted < scanner->token; scanner->counted++)
        scanner->line += *scanner->counted == '\n';
    return scanner->line;
}

static char *lower_case(char *text)
{
    for (char *at = text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return text;
}

/* What a heading puts before each key: `[A "B\"C"]` gives `a.B"C.`, and `[A.B]` gives `a.b.`. */
static struct buffer heading_prefix(const struct scanner *scanner)
{
    struct buffer prefix = {.arena = scanner->arena};
    const char *at = (const char *)scanner->token + 1;
    buffer_add_text(&prefix, lower_case(text_until(scanner->arena, at, " \t\r]")));
    if (at[prefix.size] != ']') {
        buffer_add_char(&prefix, '.');
        for (at = strchr(at, '"') + 1; *at != '"'; at++)
            buffer_add_char(&prefix, *at == '\\' ? *++at : *at);
    }
    buffer_add_char(&prefix, '.');
    return prefix;
}

/* Git joins the heading and the key, and cuts the result at its first and last dots. So a NUL in a
 * heading ends the name there, and the key on the line plays no part. */
static struct gitconfig_entry split_name(struct arena *arena, const char *name)
{
    const char *first = strchr(name, '.'), *last = strrchr(name, '.');
    if (!first)
        return (struct gitconfig_entry){"", .key = name};
    return (struct gitconfig_entry){
        text_copy(arena, name, (size_t)(first - name)),
        first == last ? NULL : text_copy(arena, first + 1, (size_t)(last - first - 1)),
        .key = last + 1};
}

/* Each key's entry shares the heading's text, however long that is. */
static struct gitconfig_entry new_entry(struct scanner *scanner, struct gitconfig_entry heading,
                                        const char *key)
{
    heading.key = heading.key ? heading.key : key;
    heading.line = token_line(scanner);
    return heading;
}

/* It has a key only if a NUL cut it short. */
static struct gitconfig_entry read_heading(const struct scanner *scanner)
{
    struct buffer prefix = heading_prefix(scanner);
    struct gitconfig_entry heading = split_name(scanner->arena, buffer_text(&prefix));
    heading.key = strlen(buffer_text(&prefix)) < prefix.size ? heading.key : NULL;
    return heading;
}

static char unescape(char letter)
{
    return (char)(letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == 'b' ? '\b' : letter);
}

/* Outside quotes, the spaces at either end of a value are dropped. */
struct value {
    struct buffer text;
    size_t kept; /* the size without the spaces that end it */
    bool quoted;
};

static void add_to_value(struct value *value, char character)
{
    buffer_add_char(&value->text, character);
    value->kept = value->text.size;
}

enum progress { GO_ON, ENDED, MALFORMED };

static enum progress read_piece(struct scanner *scanner, struct value *value)
{
    const char *start = (const char *)(scanner->token = scanner->cursor);
    /*!re2c
        newline { return ENDED; }
        $ { return ENDED; }
        space {
            if (value->quoted)
                add_to_value(value, *start);
            else if (value->text.size)
                buffer_add_char(&value->text, *start);
            return GO_ON;
        }
        [#;] {
            if (value->quoted)
                add_to_value(value, *start);
            while (!value->quoted && scanner->cursor < scanner->limit && *scanner->cursor != '\n')
                scanner->cursor++;
            return GO_ON;
        }
        ["] { value->quoted = !value->quoted; value->kept = value->text.size; return GO_ON; }
        [\\] [ntb"\\] { add_to_value(value, unescape(start[1])); return GO_ON; }
        [\\] newline? {
            value->kept = value->text.size;
            return token_size(scanner) > 1 || scanner->cursor == scanner->limit ? GO_ON : MALFORMED;
        }
        * { add_to_value(value, *start); return GO_ON; }
    */
}

/* NULL if it is malformed. */
static const char *read_value(struct scanner *scanner)
{
    struct value value = {.text.arena = scanner->arena};
    enum progress progress = GO_ON;
    while (progress == GO_ON)
        progress = read_piece(scanner, &value);
    return progress == MALFORMED || value.quoted
               ? NULL
               : text_copy(scanner->arena, buffer_text(&value.text), value.kept);
}

static bool read_after_key(struct scanner *scanner, struct gitconfig_entry *entry)
{
    while (*scanner->cursor == ' ' || *scanner->cursor == '\t')
        scanner->cursor++;
    scanner->token = scanner->cursor;
    /*!re2c
        "=" { return (entry->value = read_value(scanner)) != NULL; }
        newline { return true; }
        $ { return true; }
        * { return false; }
    */
}

static bool read_entries(struct scanner *scanner, struct gitconfig *config)
{
    struct gitconfig_entry heading = {.section = ""};
    for (;;) {
        scanner->token = scanner->cursor;
        /*!re2c
            (space | "\n")+ | comment { continue; }
            "[" (section+ | section* space+ subsection) "]" {
                heading = read_heading(scanner);
                continue;
            }
            key {
                char *name =
                    text_copy(scanner->arena, (const char *)scanner->token, token_size(scanner));
                struct gitconfig_entry entry = new_entry(scanner, heading, lower_case(name));
                if (!read_after_key(scanner, &entry))
                    return false;
                LIST_PUSH(scanner->arena, &config->entries, entry);
                continue;
            }
            * { return false; }
            $ { return true; }
        */
    }
}

struct gitconfig gitconfig_parse(struct arena *arena, const char *text, size_t size)
{
    const uint8_t *start = (const uint8_t *)text;
    struct scanner scanner = {arena, .cursor = start, .limit = start + size, .counted = start,
                              .line = 1};
    struct gitconfig config = {0};
    scanner.cursor += text_byte_order_mark_size(text);
    if (!read_entries(&scanner, &config))
        config.bad_line = token_line(&scanner);
    return config;
}
