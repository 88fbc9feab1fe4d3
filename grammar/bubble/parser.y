/* The grammar of bubble-agent's configuration. After a line's second colon, colons are text. */
%define api.prefix {bubble_yy}
%define api.token.prefix {TOKEN_}
%define api.pure full
%define api.value.type union
%define api.location.type {struct location}
%locations
%param {struct bubble_reader *reader}

%code requires {
#include "grammar/base/scanner.h"
#include "grammar/bubble/bubble.h"

struct bubble_reader {
    struct scanner scanner;
    unsigned colons; /* seen on this line */
    bool in_field;
    bubble_lines *lines;
};
}

%code provides {
int bubble_yylex(BUBBLE_YYSTYPE *value, struct location *where, struct bubble_reader *reader);
}

%code {
static void bubble_yyerror(struct location *where, struct bubble_reader *reader, const char *message)
{
    (void)message;
    report_error(reader->scanner.report, *where, "expected type:source:destination");
}

static void add(struct bubble_reader *reader, struct bubble_line line)
{
    LIST_PUSH(reader->scanner.arena, reader->lines, line);
}
}

%token <const char *> TYPE
%token <struct bubble_part> PART
%token NEWLINE
%type <bubble_field> field

%%

file: line | file NEWLINE line ;

line
    : %empty
    | TYPE ':' field { add(reader, (struct bubble_line){$1, $3, {0}, false, @1}); }
    | TYPE ':' field ':' field { add(reader, (struct bubble_line){$1, $3, $5, true, @1}); }
    ;

field
    : %empty { $$ = (bubble_field){0}; }
    | field PART { $$ = $1; LIST_PUSH(reader->scanner.arena, &$$, $2); }
    ;

%%

bool bubble_parse(struct report *report, const struct source *source, bubble_lines *lines)
{
    struct bubble_reader reader = {.lines = lines};
    return scanner_open_file(&reader.scanner, report, source) && bubble_yyparse(&reader) == 0;
}
