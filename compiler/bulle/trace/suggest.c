/* Writes denials as a profile that would work for another user too. What is probably denied for
 * good reason is only mentioned, in a comment. */
#include "compiler/bulle/trace/denials.h"
#include "compiler/host/run.h"
#include "compiler/model/sections.h"
#include "compiler/resolve/credentials.h"
#include "compiler/resolve/ways_out.h"
#include "grammar/entry/entry.h"

struct suggestion {
    struct host *host;
    const struct roots *roots;
    struct table siblings; /* how many paths are wanted in a directory, by its name and the right */
};

static size_t *sibling_count(struct suggestion *suggestion, const struct remedy *remedy)
{
    struct arena *arena = suggestion->host->arena;
    const char *key = text_format(arena, "%u%s", remedy->right, path_parent(arena, remedy->path));
    return table_value(arena, &suggestion->siblings, key, sizeof(size_t));
}

static bool can_fold_into(const struct suggestion *suggestion, const char *directory,
                          unsigned right)
{
    if (right == BLOB_WRITE && ways_out_reached(suggestion->host, suggestion->roots, directory))
        return false;
    for (enum blob_root root = BLOB_ROOT_HOME; root < BLOB_ROOT_COUNT; root++)
        if (suggestion->roots->real[root] && path_within(directory, suggestion->roots->real[root]))
            return false;
    return strchr(directory + 1, '/') && !roots_reach_sockets(suggestion->roots, directory) &&
           !credentials_below(suggestion->host, suggestion->roots, directory) &&
           !ways_out_reach_other_credentials(suggestion->host, suggestion->roots, directory);
}

/* The innermost root that holds the path. */
static struct place portable_place(const struct roots *roots, const char *path)
{
    struct place best = {BLOB_ROOT_SYSTEM, path + 1};
    for (enum blob_root root = BLOB_ROOT_WORKSPACE; root < BLOB_ROOT_COUNT; root++) {
        struct place place = roots_place(roots, path, root);
        best = strlen(place.path) < strlen(best.path) ? place : best;
    }
    return best;
}

static const char *name_to_grant(const struct remedy *remedy)
{
    return remedy->through_link ? remedy->through_link : remedy->path;
}

static const char *entry_for(struct suggestion *suggestion, const struct remedy *remedy)
{
    struct host *host = suggestion->host;
    const char *path = name_to_grant(remedy), *directory = path_parent(host->arena, path);
    const char *found = remedy->right == BLOB_EXECUTE
                            ? run_find(host, host_variable(host, "PATH"), path_name(path))
                            : NULL;
    if (found && text_equal(host_walk(host, "/", found).real, path))
        return text_concat(host->arena, "?which:", entry_escape(host->arena, path_name(path)));
    bool folds = !remedy->create && !remedy->through_link &&
                 *sibling_count(suggestion, remedy) > 1 &&
                 can_fold_into(suggestion, directory, remedy->right);
    struct place place = portable_place(suggestion->roots, folds ? directory : path);
    place.path = entry_escape(host->arena, place.path);
    return text_format(host->arena, "?%s%s%s", remedy->create ? "+" : "",
                       place_name(host->arena, place),
                       remedy->create == BLOB_CREATE_DIRECTORY ? "/" : "");
}

static const char *toml_string(struct arena *arena, const char *text)
{
    struct buffer quoted = {.arena = arena};
    for (buffer_add_char(&quoted, '"'); *text; text++)
        buffer_format(&quoted, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
    buffer_add_char(&quoted, '"');
    return quoted.bytes;
}

static bool is_suggested(const struct denials *denials, const struct denial *denial)
{
    const char *path = name_to_grant(&denial->remedy);
    return path && !denial->is_sensitive &&
           text_escape(denials->evaluator.host->arena, path) == path;
}

static bool is_suggested_host(const struct denial *denial)
{
    return denial->host && !denial->is_sensitive;
}

static void add_key(struct buffer *text, const char *key, text_list entries)
{
    text_list_sort(&entries);
    if (!entries.count)
        return;
    buffer_format(text, "\n%s = [\n", key);
    LIST_EACH (entry, &entries)
        buffer_add_line(text, "    %s,", toml_string(text->arena, *entry));
    buffer_add_line(text, "]");
}

static void add_list(struct suggestion *suggestion, const struct denials *denials, unsigned right,
                     struct buffer *text)
{
    text_list entries = {0};
    LIST_EACH (denial, &denials->list)
        if (is_suggested(denials, *denial) && (*denial)->remedy.right == right)
            LIST_PUSH(text->arena, &entries, entry_for(suggestion, &(*denial)->remedy));
    add_key(text, setting_rights_name(right), entries);
}

/* With those that were listed, which may have come from options. */
static void add_hosts(const struct denials *denials, struct buffer *text)
{
    text_list hosts = {0};
    LIST_EACH (denial, &denials->list)
        if (is_suggested_host(*denial))
            LIST_PUSH(text->arena, &hosts, (*denial)->host);
    LIST_EACH (listed, &denials->evaluator.decoded->sections[BLOB_HOSTS])
        LIST_PUSH(text->arena, &hosts, describe_host(text->arena, &listed->record));
    add_key(text, "allow_host", hosts);
}

void denials_suggest(const struct denials *denials, const char *profiles, struct buffer *text)
{
    struct suggestion suggestion = {denials->evaluator.host, &denials->evaluator.roots, {0}};
    struct table counted = {0};
    LIST_EACH (denial, &denials->list) {
        const char *key =
            is_suggested(denials, *denial)
                ? text_format(text->arena, "%u%s", (*denial)->remedy.right, (*denial)->remedy.path)
                : NULL;
        if (key && table_add(text->arena, &counted, key))
            ++*sibling_count(&suggestion, &(*denial)->remedy);
    }
    buffer_add_line(text, "# From bulle trace. The command chose all of these, so read them before "
                          "you install this.");
    if (profiles)
        buffer_add_line(text, "inherits = %s", toml_string(text->arena, profiles));
    add_list(&suggestion, denials, BLOB_READ, text);
    add_list(&suggestion, denials, BLOB_EXECUTE, text);
    add_list(&suggestion, denials, BLOB_WRITE, text);
    add_hosts(denials, text);
    LIST_EACH (denial, &denials->list)
        if (!is_suggested(denials, *denial) && !is_suggested_host(*denial))
            buffer_add_line(text, "# Left out%s: %s %s: %s%s%s",
                            (*denial)->is_sensitive ? ", as probably denied for good reason" : "",
                            (*denial)->verb,
                            (*denial)->is_path
                                ? evaluator_spell(&denials->evaluator, (*denial)->subject)
                                : (*denial)->subject,
                            (*denial)->advice, (*denial)->caution ? "; " : "",
                            (*denial)->caution ? (*denial)->caution : "");
}
