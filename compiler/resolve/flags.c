/* Reads the value of a path flag. The shell has usually expanded it already, so it may hold the
 * name of a directory such as "we$ird" or "a,b". As much of it as exists is therefore literal, and
 * only the rest is an entry, or several with commas between. */
#include "compiler/resolve/resolver.h"

struct place flags_directory(struct resolver *resolver)
{
    const char *directory = host_absolute(resolver->host, "");
    bool usable = !roots_is_too_wide(resolver->roots, resolver->result->workspace);
    return roots_place(resolver->roots, directory, usable ? BLOB_ROOT_WORKSPACE : BLOB_ROOT_HOME);
}

/* How many names in the path a command could have made, so that a comma or a wildcard reads as
 * text. */
static size_t plantable_names(struct resolver *resolver, const char *path)
{
    const char *workspace = resolver->policy->portable ? host_absolute(resolver->host, "")
                                                       : resolver->result->workspace;
    size_t count = 0;
    for (; path[1]; path = path_parent(resolver->arena, path)) {
        const char *directory =
            strpbrk(path_name(path), ",*")
                ? host_walk(resolver->host, "/", path_parent(resolver->arena, path)).real
                : NULL;
        count += directory &&
                 (coverage_at(&resolver->writable, directory) || path_within(workspace, directory));
    }
    return count;
}

static bool exists(struct resolver *resolver, const char *path)
{
    path = host_absolute(resolver->host, path);
    return host_exists(host_walk(resolver->host, "/", path).kind) &&
           !(resolver->planted_name_limit &&
             plantable_names(resolver, path) >= resolver->planted_name_limit);
}

static size_t literal_size(struct resolver *resolver, const char *path)
{
    size_t size = 0;
    if (*path == '~' || *path == '$')
        return 0;
    while (path[size]) {
        size_t next = size + 1 + strcspn(path + size + 1, "/");
        if (!exists(resolver, text_copy(resolver->arena, path, next)))
            break;
        size = next;
    }
    return size;
}

static bool expands_to_existing(struct resolver *resolver, const char *text)
{
    struct report silent = report_start(resolver->arena, "");
    struct resolver trial = *resolver;
    struct entry_syntax syntax;
    struct expansion expansion;
    trial.report = &silent;
    if (!entry_parse(&silent, text, NOWHERE, &syntax) || syntax.resolver ||
        !variables_expand(&trial, syntax.parts, NOWHERE, &expansion))
        return false;
    const char *root = expansion.root ? resolver->roots->real[expansion.root] : "",
               *rest = buffer_text(&expansion.text);
    return root && strlen(rest) == expansion.text.size &&
           exists(resolver, text_concat(resolver->arena, root, rest));
}

/* Takes one entry off the front of `*value`. */
static const char *take_entry(struct resolver *resolver, const char **value)
{
    struct buffer entry = {.arena = resolver->arena};
    const char *at = *value + strspn(*value, "?+");
    buffer_add(&entry, *value, (size_t)(at - *value));
    size_t literal = literal_size(resolver, at);
    buffer_add_text(&entry, entry_escape(resolver->arena, text_copy(resolver->arena, at, literal)));
    at += literal;
    size_t size = strcspn(at, ",");
    if (at[size] &&
        expands_to_existing(resolver, text_concat(resolver->arena, buffer_text(&entry), at)))
        size = strlen(at);
    buffer_add(&entry, at, size);
    *value = at[size] ? at + size + 1 : NULL;
    return buffer_text(&entry);
}

text_list flags_entries(struct resolver *resolver, const char *value)
{
    text_list entries = {0};
    if (!strpbrk(value, "$*,"))
        LIST_PUSH(resolver->arena, &entries, value);
    else
        while (value)
            LIST_PUSH(resolver->arena, &entries, take_entry(resolver, &value));
    return entries;
}

static bool is_plain_entry(const struct resolver *resolver, const struct setting *flag,
                           const char *text)
{
    struct report silent = report_start(resolver->arena, "");
    struct resolver trial = *resolver;
    trial.report = &silent;
    return entries_expand_plain(&trial, flag, text, &(struct plain_entry){0});
}

text_list flags_holes(struct resolver *resolver, const struct setting *flag)
{
    text_list entries = flags_entries(resolver, flag->value);
    /* With no room left, the list is copied before it grows. */
    text_list seen = {entries.items, entries.count, entries.count};
    size_t most =
        strpbrk(flag->value, ",*")
            ? text_split(resolver->arena, host_absolute(resolver->host, flag->value), '/').count
            : 0;
    for (resolver->planted_name_limit = most; resolver->planted_name_limit;
         resolver->planted_name_limit--) {
        text_list others = flags_entries(resolver, flag->value);
        LIST_EACH (other, &others) {
            if (!text_list_has(&seen, *other) && is_plain_entry(resolver, flag, *other))
                LIST_PUSH(resolver->arena, &entries, text_concat(resolver->arena, "?", *other));
            LIST_PUSH(resolver->arena, &seen, *other);
        }
    }
    return entries;
}
