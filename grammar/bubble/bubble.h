/* bubble-agent's configuration: lines of type:source:destination. */
#pragma once

#include "grammar/base/report.h"

struct bubble_part {
    bool is_variable; /* a leading "~" is the variable HOME */
    const char *text;
};

typedef LIST(struct bubble_part) bubble_field;

struct bubble_line {
    const char *type;
    bubble_field source, destination; /* either may be empty */
    bool has_destination;
    struct location where;
};

typedef LIST(struct bubble_line) bubble_lines;

bool bubble_parse(struct report *report, const struct source *source, bubble_lines *lines);
