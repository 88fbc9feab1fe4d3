/* Between the TOML lexer, parser and tree builder. */
#pragma once

#include "grammar/base/scanner.h"
#include "grammar/toml/toml.h"

struct toml_reader {
    struct scanner scanner;
    /* `1` is a key or a number by position, so the lexer follows the brackets itself. */
    char open[SCANNER_DEEPEST];
    size_t depth, dots;
    bool wants_value;
    struct toml_node *top, *section;
};

struct toml_dotted {
    struct toml_key *first, *last;
};

struct toml_node *toml_new(struct toml_reader *reader, enum toml_kind kind, struct location where);
void toml_append(struct toml_node *parent, struct toml_node *child);

/* These refuse what TOML forbids: defining a thing twice, or extending one that is closed. */
bool toml_assign(struct toml_reader *reader, struct toml_node *table, const struct toml_key *key,
                 struct toml_node *value);
bool toml_open_table(struct toml_reader *reader, const struct toml_key *key);
bool toml_open_array_item(struct toml_reader *reader, const struct toml_key *key);

/* The scalar that the scanner has just matched, or NULL if it is out of range. */
struct toml_node *toml_integer(struct toml_reader *reader, int base);
struct toml_node *toml_spelled(struct toml_reader *reader, enum toml_kind kind);
struct toml_node *toml_moment(struct toml_reader *reader, enum toml_kind kind);
