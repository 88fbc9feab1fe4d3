/* Shell text, read without running it. */
#pragma once

#include "grammar/base/report.h"

struct shell_word {
    const char *text; /* without its quotes */
    bool dynamic;     /* the shell would expand it, so its real value is unknown */
};

typedef LIST(struct shell_word) shell_command;

struct shell_script {
    /* Every simple command that can be seen, inside substitutions and compound commands too. */
    LIST(shell_command) commands;
    /* It is nothing but literal commands joined by && || ; | and line ends. */
    bool understood;
    /* Commands may have been missed: a quote or a bracket is left open, or nested too deeply, or
     * shells disagree on the text. */
    bool malformed;
};

struct shell_script shell_parse(struct arena *arena, const char *text);
/* Splits one simple command into words, expanding nothing. */
bool shell_split(struct report *report, const char *text, struct location where, text_list *words);
