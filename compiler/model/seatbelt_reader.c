/* SBPL is a programming language, and the audit must never be wrong about it. So it accepts only
 * the forms that bullec writes, in the order that it writes them, and refuses anything else. */
#include "compiler/model/seatbelt_reader.h"

#include "compiler/emit/seatbelt.h"
#include "grammar/sbpl/sbpl.h"
#include "stub/blob/places.h"

struct reader {
    struct arena *arena;
    struct table stored; /* the rules of the PATH section, by name; they lend their labels only */
    item_list rules, holes, others;
    struct blob_record network;
    const struct item *grants; /* the stored record that linking replaces */
    const struct item *part;   /* the stored record that holds the statement being read */
    /* Later statements win, and diff compares them as sets. So their order is fixed: denials of
     * whole operations, then all that is allowed, then the other denials. */
    bool allowing, denying;
};

const char *seatbelt_text(struct arena *arena, const struct blob *blob)
{
    struct buffer text = {.arena = arena};
    BLOB_EACH (part, blob, BLOB_SEATBELT)
        buffer_add_text(&text, part.data);
    return buffer_text(&text);
}

static bool is_call(const struct sbpl_node *node, const char *name, size_t arguments)
{
    if (node->kind != SBPL_LIST || !node->first || node->first->kind != SBPL_SYMBOL ||
        !text_equal(node->first->text, name))
        return false;
    for (node = node->first->next; node && arguments; node = node->next)
        arguments--;
    return !node && !arguments;
}

static bool read_root(const struct sbpl_node *node, struct place *place)
{
    const struct sbpl_node *name = is_call(node, "param", 1) ? node->last : NULL;
    for (place->root = BLOB_ROOT_WORKSPACE;
         name && name->kind == SBPL_STRING && place->root <= BLOB_ROOT_RUNTIME; place->root++)
        if (text_equal(blob_root_name(place->root) + 1, name->text))
            return true;
    return false;
}

static bool read_place(const struct sbpl_node *node, struct place *place)
{
    char clean[BLOB_PATH_SIZE];
    *place = (struct place){BLOB_ROOT_SYSTEM, ""};
    if (is_call(node, "string-append", 2) && read_root(node->first->next, place))
        node = node->last;
    else if (node->kind != SBPL_STRING)
        return read_root(node, place);
    place->path = node->kind == SBPL_STRING && places_clean(node->text, clean) &&
                          text_equal(clean, node->text)
                      ? node->text + 1
                      : NULL;
    return place->path != NULL;
}

static void add_rule(struct reader *reader, struct place place, unsigned rights)
{
    const char *name = place_name(reader->arena, place),
               *other = place.root ? NULL : seatbelt_other_spelling(reader->arena, name);
    const struct item *stored = table_find(&reader->stored, name, strlen(name));
    const struct item *label =
        stored || !other ? stored : table_find(&reader->stored, other, strlen(other));
    struct item item = {{0, place.root, rights | BLOB_SKIP_MISSING | BLOB_SKIP_LINK, 0, place.path,
                         strlen(place.path)},
                        .section = BLOB_RULES};
    item.record.flags |= stored ? stored->record.flags & BLOB_CREATE : 0;
    item.source = reader->part == reader->grants ? stored : NULL;
    item.origins = label ? label->origins : item.origins;
    LIST_PUSH(reader->arena, &reader->rules, item);
}

static unsigned rights_of(struct reader *reader, const char *operations)
{
    for (unsigned sockets = 0; sockets <= 1; sockets++) {
        for (size_t list = 0; list < GRANT_LIST_COUNT; list++) {
            if (text_equal(operations,
                           seatbelt_operations(reader->arena, setting_rights(grant_lists[list]),
                                               sockets))) {
                reader->network.flags |= sockets ? BLOB_UNIX_SOCKETS : 0;
                return setting_rights(grant_lists[list]);
            }
        }
    }
    return text_equal(operations, SEATBELT_LIBRARIES) ? BLOB_READ : 0;
}

static bool read_paths(struct reader *reader, bool allows, const char *operations,
                       const struct sbpl_node *filter)
{
    unsigned rights = allows ? rights_of(reader, operations) : 0;
    bool hides = text_equal(operations, SEATBELT_HIDE);
    if (!filter || (allows ? !rights : !hides && !text_equal(operations, SEATBELT_PROTECT)))
        return false;
    for (struct place place; filter; filter = filter->next) {
        if (!is_call(filter, "subpath", 1) || !read_place(filter->last, &place))
            return false;
        if (allows)
            add_rule(reader, place, rights);
        else
            LIST_PUSH(
                reader->arena, &reader->holes,
                (struct item){{hides, place.root, .data = place.path, .size = strlen(place.path)},
                              .section = BLOB_HOLES,
                              .origins = reader->part->origins});
    }
    return true;
}

static const char *spell(struct arena *arena, const struct sbpl_node *node)
{
    struct buffer text = {.arena = arena};
    sbpl_write(&text, node);
    return buffer_text(&text);
}

static bool add_other(struct reader *reader, const char *text)
{
    LIST_PUSH(reader->arena, &reader->others,
              (struct item){{.data = text, .size = strlen(text)}, .section = BLOB_SEATBELT});
    return true;
}

/* Their filters are only compared as text, so they must be unable to run code. */
static bool is_plain_filter(const struct sbpl_node *filter)
{
    struct place place;
    if (is_call(filter, "literal", 1) || is_call(filter, "path-ancestors", 1))
        return read_place(filter->last, &place);
    return (is_call(filter, "target", 1) || is_call(filter, "global-name", 1) ||
            is_call(filter, "sysctl-name-prefix", 1)) &&
           filter->last->kind != SBPL_LIST;
}

static bool read_other(struct reader *reader, const char *text, const char *operations,
                       const struct sbpl_node *filter)
{
    static const char *const known[] = {"ipc-posix-sem", "mach-lookup",   "process-fork",
                                        "process-info*", "pseudo-tty",    "signal",
                                        "sysctl-read",   "system-socket", "nvram*"};
    for (; filter; filter = filter->next)
        if (!is_plain_filter(filter))
            return false;
    bool pins = text_starts_with(text, "(deny " SEATBELT_PIN " ");
    return (pins ||
            text_list_has(&(text_list){(const char **)known, COUNT_OF(known), 0}, operations)) &&
           add_other(reader, text);
}

static bool read_statement(struct reader *reader, const struct sbpl_node *statement)
{
    const char *text = spell(reader->arena, statement);
    bool allows = text_starts_with(text, "(allow ");
    text_list names = {0};
    if (allows ? reader->denying : !text_starts_with(text, "(deny "))
        return false;
    reader->allowing |= allows;
    bool opens = text_equal(text, "(deny nvram*)") || text_equal(text, "(deny process-info*)");
    if (opens && reader->allowing)
        return false;
    reader->denying |= !allows && !opens;
    for (enum seatbelt_fixed which = 0; which < SEATBELT_FIXED_COUNT; which++) {
        if (text_equal(text, seatbelt_fixed[which])) {
            if (which == SEATBELT_OUTBOUND || which == SEATBELT_INBOUND)
                reader->network.kind = BLOB_NETWORK_FULL;
            return add_other(reader, text);
        }
    }
    const struct sbpl_node *filter = statement->first->next;
    for (; filter && filter->kind == SBPL_SYMBOL; filter = filter->next)
        LIST_PUSH(reader->arena, &names, filter->text);
    const char *operations = text_join(reader->arena, &names, " ");
    return read_other(reader, text, operations, filter) ||
           read_paths(reader, allows, operations, filter);
}

static int compare_items(const void *left, const void *right)
{
    const struct blob_record *a = &((const struct item *)left)->record,
                             *b = &((const struct item *)right)->record;
    int order = a->root != b->root ? (int)a->root - (int)b->root : path_compare(a->data, b->data);
    return order ? order : (int)a->flags - (int)b->flags;
}

static void install(struct reader *reader, struct decoded *decoded)
{
    struct writer *writer = ARENA_NEW(reader->arena, struct writer);
    /* The stub runs such a blob without its profile. */
    if (decoded->blob.counts[BLOB_OUTER]) {
        add_rule(reader, (struct place){BLOB_ROOT_SYSTEM, ""}, BLOB_RIGHTS);
        reader->network = (struct blob_record){BLOB_NETWORK_FULL, .flags = BLOB_UNIX_SOCKETS};
        reader->holes.count = 0;
    }
    LIST_SORT(&reader->rules, compare_items);
    decoded->sections[BLOB_RULES] = reader->rules;
    decoded->sections[BLOB_HOLES] = reader->holes;
    decoded->sections[BLOB_SEATBELT] = reader->others;
    LIST_PUSH(reader->arena, &decoded->sections[BLOB_NETWORK],
              (struct item){reader->network, .section = BLOB_NETWORK});
    *writer = writer_start(reader->arena);
    writer_add(writer, BLOB_NETWORK, reader->network);
    decoded->blob.sections[BLOB_NETWORK] = writer_span(writer, BLOB_NETWORK);
}

/* The stub makes a path whether or not the profile then grants it. */
static void add_creations(struct reader *reader, const item_list *stored)
{
    LIST_EACH (item, stored) {
        bool listed = !(item->record.flags & BLOB_CREATE);
        for (size_t i = 0; !listed && i < reader->rules.count; i++)
            listed = reader->rules.items[i].record.root == item->record.root &&
                     text_equal(reader->rules.items[i].record.data, item->record.data);
        if (!listed)
            add_rule(reader, item_place(item), BLOB_READ);
    }
}

/* `*end` is the line after the current part. */
static void seek_part(struct reader *reader, const item_list *parts, unsigned line, unsigned *end)
{
    while (line >= *end && reader->part != &parts->items[parts->count - 1]) {
        reader->part = reader->part ? reader->part + 1 : parts->items;
        for (const char *at = reader->part->record.data; *at; at++)
            *end += *at == '\n';
    }
}

const char *seatbelt_read_back(struct arena *arena, struct decoded *decoded)
{
    struct report silent = report_start(arena, "");
    struct reader reader = {.arena = arena, .grants = decoded->sections[BLOB_SEATBELT].items + 1};
    const char *text = seatbelt_text(arena, &decoded->blob);
    const struct sbpl_node *top =
        strlen(text) <= SEATBELT_LARGEST
            ? sbpl_parse(&silent, &(struct source){"SBPL", text, strlen(text), true})
            : NULL;
    const struct sbpl_node *statement = top && top->first ? top->first->next : NULL;
    if (!statement || !text_equal(spell(arena, top->first), "(version 1)") ||
        !text_equal(spell(arena, statement), "(deny default)"))
        return "it is too large, is malformed, or does not begin by denying everything";
    LIST_EACH (item, &decoded->sections[BLOB_RULES]) {
        const char *name = place_name(arena, item_place(item));
        *table_enter(arena, &reader.stored, name, strlen(name)) = item;
    }
    for (unsigned end = 1; (statement = statement->next);) {
        seek_part(&reader, &decoded->sections[BLOB_SEATBELT], statement->where.line, &end);
        if (!read_statement(&reader, statement))
            return text_format(arena, "line %u is not in a form that bullec writes",
                               statement->where.line);
    }
    add_creations(&reader, &decoded->sections[BLOB_RULES]);
    install(&reader, decoded);
    return NULL;
}
