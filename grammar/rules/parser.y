/* The grammar of .rules files. */
%define api.prefix {rules_yy}
%define api.token.prefix {TOKEN_}
%define api.pure full
%define api.value.type {struct rules_value *}
%define api.location.type {struct location}
%define parse.error detailed
%locations
%param {struct rules_reader *reader}

%code requires {
#include "grammar/base/scanner.h"
#include "grammar/rules/rules.h"

struct rules_reader {
    struct scanner scanner;
    size_t depth;
    struct rules_value *calls;
};
}

%code provides {
int rules_yylex(struct rules_value **value, struct location *where, struct rules_reader *reader);
struct rules_value *rules_new(struct rules_reader *reader, const char *text, struct location where);
}

%code {
static void rules_yyerror(struct location *where, struct rules_reader *reader, const char *message)
{
    report_error(reader->scanner.report, *where, "%s", message);
    report_hint(reader->scanner.report, "only calls with literal strings and lists are accepted");
}

static struct rules_value *append(struct rules_value *list, struct rules_value *item)
{
    *(list->last ? &list->last->next : &list->first) = item;
    list->last = item;
    return list;
}
}

%token NAME "a name" STRING "a string"

%%

file
    : %empty
    | file STRING /* a docstring */
    | file NAME '(' arguments ')' { $2->first = $4->first; append(reader->calls, $2); }
    ;

arguments: %empty { $$ = rules_new(reader, NULL, @$); } | some_arguments | some_arguments ',' ;

some_arguments
    : argument { $$ = append(rules_new(reader, NULL, @$), $1); }
    | some_arguments ',' argument { $$ = append($1, $3); }
    ;

argument: value | NAME '=' value { $$ = $3; $$->keyword = $1->text; $$->where = @1; } ;

value
    : STRING
    | '[' ']' { $$ = rules_new(reader, NULL, @$); }
    | '[' items ']' { $$ = $2; }
    | '[' items ',' ']' { $$ = $2; }
    ;

items: value { $$ = append(rules_new(reader, NULL, @$), $1); } | items ',' value { $$ = append($1, $3); } ;

%%

struct rules_value *rules_new(struct rules_reader *reader, const char *text, struct location where)
{
    struct rules_value *value = ARENA_NEW(reader->scanner.arena, struct rules_value);
    value->text = text;
    value->where = where;
    return value;
}

const struct rules_value *rules_parse(struct report *report, const struct source *source)
{
    struct rules_reader reader = {0};
    if (!scanner_open_file(&reader.scanner, report, source))
        return NULL;
    reader.calls = rules_new(&reader, NULL, NOWHERE);
    return rules_yyparse(&reader) == 0 ? reader.calls : NULL;
}
