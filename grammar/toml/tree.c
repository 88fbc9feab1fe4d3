/* Builds the tree, and with it the rules on redefinition that the grammar cannot express. */
#include "grammar/toml/syntax.h"

enum { LARGEST_UNINDEXED = 16 };

struct toml_node *toml_new(struct toml_reader *reader, enum toml_kind kind, struct location where)
{
    struct toml_node *node = ARENA_NEW(reader->scanner.arena, struct toml_node);
    node->kind = kind;
    node->where = where;
    return node;
}

void toml_append(struct toml_node *parent, struct toml_node *child)
{
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->size++;
}

static struct toml_node *find(const struct toml_node *table, const struct toml_key *key)
{
    if (table->index)
        return table_find(table->index, key->text, key->size);
    struct toml_node *child = table->first;
    while (child &&
           (child->key->size != key->size || memcmp(child->key->text, key->text, key->size) != 0))
        child = child->next;
    return child;
}

static void insert(struct toml_reader *reader, struct toml_node *table, const struct toml_key *key,
                   struct toml_node *value)
{
    struct arena *arena = reader->scanner.arena;
    value->key = key;
    toml_append(table, value);
    if (table->size <= LARGEST_UNINDEXED)
        return;
    struct toml_node *unindexed = table->index ? value : table->first;
    if (!table->index)
        table->index = ARENA_NEW(arena, struct table);
    for (; unindexed; unindexed = unindexed->next)
        *table_enter(arena, table->index, unindexed->key->text, unindexed->key->size) = unindexed;
}

static struct toml_node *find_or_make(struct toml_reader *reader, struct toml_node *table,
                                      const struct toml_key *key, enum toml_kind kind,
                                      enum toml_making making)
{
    struct toml_node *child = find(table, key);
    if (!child) {
        child = toml_new(reader, kind, key->where);
        child->making = making;
        insert(reader, table, key, child);
    }
    return child;
}

static bool refuse(struct toml_reader *reader, const struct toml_key *key,
                   const struct toml_node *earlier)
{
    report_error(reader->scanner.report, key->where, "\"%s\" is already defined", key->text);
    return report_hint(reader->scanner.report, "join it with the definition on line %u",
                       earlier->key->where.line);
}

bool toml_assign(struct toml_reader *reader, struct toml_node *table, const struct toml_key *key,
                 struct toml_node *value)
{
    for (; key->next; key = key->next) {
        table = find_or_make(reader, table, key, TOML_TABLE, TOML_BY_DOTS);
        if (table->making != TOML_BY_DOTS && table->making != TOML_IMPLIED)
            return refuse(reader, key, table);
        table->making = TOML_BY_DOTS;
    }
    const struct toml_node *earlier = find(table, key);
    if (earlier)
        return refuse(reader, key, earlier);
    insert(reader, table, key, value);
    return true;
}

/* Follows all but the last part of a header, and leaves `*key` at that part. */
static struct toml_node *header_parent(struct toml_reader *reader, const struct toml_key **key)
{
    struct toml_node *table = reader->top;
    for (; (*key)->next; *key = (*key)->next) {
        table = find_or_make(reader, table, *key, TOML_TABLE, TOML_IMPLIED);
        if (table->making == TOML_INLINE) {
            refuse(reader, *key, table);
            return NULL;
        }
        if (table->kind == TOML_ARRAY)
            table = table->last;
    }
    return table;
}

bool toml_open_table(struct toml_reader *reader, const struct toml_key *key)
{
    struct toml_node *parent = header_parent(reader, &key);
    if (!parent)
        return false;
    reader->section = find_or_make(reader, parent, key, TOML_TABLE, TOML_IMPLIED);
    if (reader->section->making != TOML_IMPLIED)
        return refuse(reader, key, reader->section);
    reader->section->making = TOML_BY_HEADER;
    return true;
}

bool toml_open_array_item(struct toml_reader *reader, const struct toml_key *key)
{
    struct toml_node *parent = header_parent(reader, &key);
    if (!parent)
        return false;
    struct toml_node *array = find_or_make(reader, parent, key, TOML_ARRAY, TOML_BY_HEADER);
    if (array->kind != TOML_ARRAY || array->making != TOML_BY_HEADER)
        return refuse(reader, key, array);
    reader->section = toml_new(reader, TOML_TABLE, key->where);
    reader->section->making = TOML_BY_HEADER;
    toml_append(array, reader->section);
    return true;
}
