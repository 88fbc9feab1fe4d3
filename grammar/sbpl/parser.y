/* The grammar of S-expressions. */
%define api.prefix {sbpl_yy}
%define api.token.prefix {TOKEN_}
%define api.pure full
%define api.value.type {struct sbpl_node *}
%define api.location.type {struct location}
%define parse.error detailed
%locations
%param {struct sbpl_reader *reader}

%code requires {
#include "grammar/base/scanner.h"
#include "grammar/sbpl/sbpl.h"

struct sbpl_reader {
    struct scanner scanner;
    size_t depth;
    struct sbpl_node *top;
};
}

%code provides {
int sbpl_yylex(struct sbpl_node **value, struct location *where, struct sbpl_reader *reader);
}

%code {
static void sbpl_yyerror(struct location *where, struct sbpl_reader *reader, const char *message)
{
    report_error(reader->scanner.report, *where, "%s", message);
}
}

%token ATOM "a symbol or a string"

%%

profile: items { reader->top = $1; } ;

items
    : %empty { $$ = ARENA_NEW(reader->scanner.arena, struct sbpl_node); }
    | items item { $$ = $1; *($$->last ? &$$->last->next : &$$->first) = $2; $$->last = $2; }
    ;

item: ATOM | '(' items ')' { $$ = $2; $$->where = @$; } ;

%%

const struct sbpl_node *sbpl_parse(struct report *report, const struct source *source)
{
    struct sbpl_reader reader = {0};
    return scanner_open_file(&reader.scanner, report, source) && sbpl_yyparse(&reader) == 0 ? reader.top : NULL;
}
