/* The grammar of shell scripts, flattened: commands with separators between them. That finds every
 * command in any compound construct, while the lexer marks all but the plainest as not understood. */
%define api.prefix {shell_yy}
%define api.token.prefix {TOKEN_}
%define api.pure full
%define api.value.type union
%param {struct shell_reader *reader}

%code requires {
#include "grammar/base/scanner.h"
#include "grammar/shell/shell.h"

struct shell_document {
    const char *delimiter;
    bool literal, strips_tabs;
};

struct shell_reader {
    struct scanner scanner;
    struct shell_script *script;
    size_t depth;      /* of substitutions around this reader */
    bool nested;       /* an unmatched ")" ends it */
    size_t open, cases; /* parentheses and case statements that are open */
    bool at_start;     /* of a command, where keywords and assignments are special */
    bool plain;        /* nothing but words so far */
    bool in_loop_head; /* the command began with "for" or "select" */
    bool after_both;   /* the command has had a "&>" */
    enum { SHELL_WANTS_ANY, SHELL_WANTS_FILE, SHELL_WANTS_DELIMITER, SHELL_WANTS_TABBED_DELIMITER } wants;
    LIST(struct shell_document) documents; /* here-documents that begin at the next line */
};
}

%code provides {
int shell_yylex(SHELL_YYSTYPE *value, struct shell_reader *reader);
}

%code {
static void shell_yyerror(struct shell_reader *reader, const char *message)
{
    (void)message;
    reader->script->malformed = true;
}
}

%token <struct shell_word> WORD
%token SEPARATOR REDIRECTION
%type <shell_command> words

%%

script: command | script SEPARATOR command ;

command: words { if ($1.count) LIST_PUSH(reader->scanner.arena, &reader->script->commands, $1); } ;

words
    : %empty { $$ = (shell_command){0}; }
    | words WORD { $$ = $1; LIST_PUSH(reader->scanner.arena, &$$, $2); }
    | words REDIRECTION WORD { $$ = $1; }
    ;

%%

static bool parse(struct arena *arena, const char *text, struct shell_script *script)
{
    struct report silent = report_start(arena, "");
    struct shell_reader reader = {.script = script, .at_start = true, .plain = true};
    *script = (struct shell_script){.understood = true};
    scanner_open_string(&reader.scanner, &silent, text, NOWHERE);
    shell_yyparse(&reader);
    script->understood &= !script->malformed;
    return reader.plain && !script->malformed;
}

struct shell_script shell_parse(struct arena *arena, const char *text)
{
    struct shell_script script;
    parse(arena, text, &script);
    return script;
}

bool shell_split(struct report *report, const char *text, struct location where, text_list *words)
{
    struct shell_script script;
    if (!parse(report->arena, text, &script) || script.commands.count > 1) {
        report_error(report, where, "%s", script.malformed ? "a quote or a bracket is not closed" : "this must be one plain command");
        return report_hint(report, "for pipes, redirections and assignments, write sh -c '...'");
    }
    LIST_EACH (command, &script.commands)
        LIST_EACH (word, command)
            LIST_PUSH(report->arena, words, word->text);
    return true;
}
