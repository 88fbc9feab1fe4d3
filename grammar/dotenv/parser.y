/* The grammar of dotenv files. */
%define api.prefix {dotenv_yy}
%define api.token.prefix {TOKEN_}
%define api.pure full
%define api.value.type {const char *}
%param {struct dotenv_reader *reader}

%code requires {
#include "grammar/base/scanner.h"
#include "grammar/dotenv/dotenv.h"

struct dotenv_reader {
    struct scanner scanner;
    bool wants_value;
    bool is_export; /* this line began with "export" */
    dotenv_list *entries;
};
}

%code provides {
int dotenv_yylex(const char **value, struct dotenv_reader *reader);
}

%code {
static void dotenv_yyerror(struct dotenv_reader *reader, const char *message)
{
    (void)message;
    report_error(reader->scanner.report, scanner_location(&reader->scanner), "expected NAME=VALUE");
}
}

%token NAME VALUE EXPORT NEWLINE

%%

file: line | file NEWLINE line ;

line: %empty | assignment | EXPORT assignment ;

assignment
    : NAME '=' VALUE {
        LIST_PUSH(reader->scanner.arena, reader->entries, (struct dotenv_entry){$1, $3});
    }
    ;

%%

bool dotenv_parse(struct report *report, const struct source *source, dotenv_list *entries)
{
    struct dotenv_reader reader = {.entries = entries};
    return scanner_open_file(&reader.scanner, report, source) && dotenv_yyparse(&reader) == 0;
}
