/* Dotenv files: NAME=VALUE lines. An error names the line and never shows it. */
#pragma once

#include "grammar/base/report.h"

struct dotenv_entry {
    const char *name, *value;
};

typedef LIST(struct dotenv_entry) dotenv_list;

/* `source` must be marked secret. */
bool dotenv_parse(struct report *report, const struct source *source, dotenv_list *entries);
