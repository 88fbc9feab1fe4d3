/* The grammar of TOML 1.0. The lexer drops the line ends inside arrays. */
%define api.prefix {toml_yy}
%define api.token.prefix {TOKEN_}
%define api.pure full
%define api.value.type union
%define api.location.type {struct location}
%define parse.error detailed
%locations
%param {struct toml_reader *reader}

%code requires {
#include "grammar/toml/syntax.h"
}

%code provides {
int toml_yylex(TOML_YYSTYPE *value, struct location *where, struct toml_reader *reader);
}

%code {
static void toml_yyerror(struct location *where, struct toml_reader *reader, const char *message)
{
    report_error(reader->scanner.report, *where, "%s", message);
    report_hint(reader->scanner.report, "%s",
                reader->depth ? "separate items with commas, and close every bracket"
                              : "a line holds one key = value, or one [table]");
}
}

%token <struct toml_key *> KEY "a key"
%token <struct toml_node *> SCALAR "a value"
%token NEWLINE "end of line" OPEN_TWICE "'[['" CLOSE_TWICE "']]'"
%type <struct toml_dotted> key
%type <struct toml_node *> value items members

%%

document: line | document NEWLINE line ;

line
    : %empty
    | key '=' value { if (!toml_assign(reader, reader->section, $1.first, $3)) YYABORT; }
    | '[' key ']' { if (!toml_open_table(reader, $2.first)) YYABORT; }
    | OPEN_TWICE key CLOSE_TWICE { if (!toml_open_array_item(reader, $2.first)) YYABORT; }
    ;

key
    : KEY { $$ = (struct toml_dotted){$1, $1}; }
    | key '.' KEY { $$ = (struct toml_dotted){$1.first, $3}; $1.last->next = $3; }
    ;

value
    : SCALAR
    | '[' ']' { $$ = toml_new(reader, TOML_ARRAY, @$); }
    | '[' items ']' { $$ = $2; $$->where = @$; }
    | '[' items ',' ']' { $$ = $2; $$->where = @$; }
    | '{' '}' { $$ = toml_new(reader, TOML_TABLE, @$); }
    | '{' members '}' { $$ = $2; $$->where = @$; }
    ;

items
    : value { $$ = toml_new(reader, TOML_ARRAY, @$); toml_append($$, $1); }
    | items ',' value { $$ = $1; toml_append($$, $3); }
    ;

members
    : key '=' value {
        $$ = toml_new(reader, TOML_TABLE, @$);
        if (!toml_assign(reader, $$, $1.first, $3)) YYABORT;
    }
    | members ',' key '=' value { $$ = $1; if (!toml_assign(reader, $$, $3.first, $5)) YYABORT; }
    ;

%%

const struct toml_node *toml_parse(struct report *report, const struct source *source)
{
    struct toml_reader reader = {0};
    if (!scanner_open_file(&reader.scanner, report, source))
        return NULL;
    reader.top = reader.section = toml_new(&reader, TOML_TABLE, reader.scanner.where);
    return toml_yyparse(&reader) == 0 ? reader.top : NULL;
}
