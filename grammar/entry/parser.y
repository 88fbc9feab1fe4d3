/* The grammar of path entries. */
%define api.prefix {entry_yy}
%define api.token.prefix {TOKEN_}
%define api.pure full
%define api.value.type union
%define parse.error detailed
%param {struct entry_reader *reader}

%code requires {
#include "grammar/base/scanner.h"
#include "grammar/entry/entry.h"

enum entry_position { ENTRY_AT_MARKERS, ENTRY_AT_START, ENTRY_INSIDE };

struct entry_reader {
    struct scanner scanner;
    const char *text;
    bool is_value, is_hole;
    enum entry_position position;
    size_t depth;
    struct entry_syntax *syntax;
};

struct entry_parts {
    struct entry_part *first, *last;
};
}

%code provides {
int entry_yylex(ENTRY_YYSTYPE *value, struct entry_reader *reader);
void entry_yyerror(struct entry_reader *reader, const char *message);
}

%code {
static struct entry_part *part(struct entry_reader *reader, enum entry_part_kind kind,
                               const char *text)
{
    struct entry_part *made = ARENA_NEW(reader->scanner.arena, struct entry_part);
    *made = (struct entry_part){.kind = kind, .text = text};
    return made;
}
}

%token <const char *> TEXT "text" VARIABLE "a variable" FALLBACK "'${NAME:-'" RESOLVER "a resolver"
%type <struct entry_parts> parts
%type <struct entry_part *> part

%%

entry: markers resolver parts { reader->syntax->parts = $3.first; } ;

markers
    : %empty
    | markers '?' { reader->syntax->optional = true; }
    | markers '+' { reader->syntax->create = true; }
    ;

resolver: %empty | RESOLVER { reader->syntax->resolver = $1; } ;

parts
    : %empty { $$ = (struct entry_parts){0}; }
    | parts part { $$ = $1; *($$.last ? &$$.last->next : &$$.first) = $2; $$.last = $2; }
    ;

part
    : TEXT { $$ = part(reader, ENTRY_TEXT, $1); }
    | '*' { $$ = part(reader, ENTRY_STAR, "*"); }
    | VARIABLE { $$ = part(reader, ENTRY_VARIABLE, $1); }
    | FALLBACK parts '}' {
        $$ = part(reader, ENTRY_VARIABLE, $1);
        $$->has_fallback = true;
        $$->fallback = $2.first;
    }
    ;

%%

void entry_yyerror(struct entry_reader *reader, const char *message)
{
    if (reader->depth && reader->scanner.token == reader->scanner.limit)
        message = "\"${\" is not closed";
    /* A value may be a secret, so it is never repeated. */
    report_error(reader->scanner.report, reader->scanner.where, "in \"%s\": %s",
                 reader->is_value ? "the value" : reader->text, message);
}

static bool parse(struct report *report, struct location where, struct entry_reader reader)
{
    *reader.syntax = (struct entry_syntax){0};
    scanner_open_string(&reader.scanner, report, reader.text, where);
    return entry_yyparse(&reader) == 0;
}

static bool parse_path(struct report *report, struct location where, struct entry_reader reader)
{
    if (!parse(report, where, reader))
        return false;
    return reader.syntax->parts || report_error(report, where, "\"%s\" names no path", reader.text);
}

bool entry_parse(struct report *report, const char *text, struct location where,
                 struct entry_syntax *syntax)
{
    return parse_path(report, where, (struct entry_reader){.text = text, .syntax = syntax});
}

bool entry_parse_hole(struct report *report, const char *text, struct location where,
                      struct entry_syntax *syntax)
{
    return parse_path(report, where,
                      (struct entry_reader){.text = text, .is_hole = true, .syntax = syntax});
}

bool entry_parse_value(struct report *report, const char *text, struct location where,
                       struct entry_syntax *syntax)
{
    return parse(report, where, (struct entry_reader){.text = text, .is_value = true,
                                                      .position = ENTRY_AT_START, .syntax = syntax});
}
