/* The rules that are in force, from the user's files and the project's. */
#pragma once

#include "compiler/host/host.h"
#include "grammar/rules/rules.h"

/* From the most lenient up. */
enum rule_decision { RULE_NONE, RULE_ALLOW, RULE_PROMPT, RULE_FORBIDDEN };

struct rule {
    enum rule_decision decision;
    const struct rules_value *pattern; /* its first item; NULL for a network rule */
    size_t length;
    const char *host, *protocol; /* of a network rule */
    const char *justification;   /* may be NULL */
    struct location where;
};

typedef LIST(const struct rule *) rule_list;

struct rulebook {
    struct table by_program;  /* a pattern's first token, to a rule_list */
    struct table executables; /* host_executable's name, to its list of paths */
    rule_list network;
};

/* A project's file can only tighten: what it allows is left out. */
bool rulebook_add_file(struct host *host, struct rulebook *book, const char *path,
                       bool from_project);
/* Every *.rules file in it, if it exists. */
bool rulebook_add_directory(struct host *host, struct rulebook *book, const char *directory,
                            bool from_project);

/* Whether the words after the program are as the rule's pattern says. */
bool rule_matches_arguments(const struct rule *rule, const text_list *words);
const char *rule_decision_name(enum rule_decision decision);
