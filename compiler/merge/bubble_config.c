/* The lines of bubble-agent's configuration. Its variables are those of the environment, read now.
 * Home and the runtime directory become roots, so that a blob still serves any user. */
#include "compiler/merge/bubble.h"
#include "grammar/bubble/bubble.h"
#include "grammar/entry/entry.h"
#include "stub/blob/places.h"
#include "stub/system/status.h"

#include <errno.h>
#include <unistd.h>

/* A field as a path entry, and as the plain text that it stands for here. */
struct field {
    const char *entry, *plain;
};

struct line {
    const struct line_type *type;
    struct field source, destination;
    const struct bubble_line *syntax;
};

struct line_type {
    const char *name;
    bool (*add)(struct bubble *bubble, const struct line *line);
    enum setting_key key;
    bool optional;
};

static const char *variable_value(struct bubble *bubble, const char *name)
{
    static const char *const names[] = {"UID", "EUID", "GID", "EGID"};
    const unsigned ids[] = {getuid(), geteuid(), getgid(), getegid()};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(name, names[i]))
            return text_format(bubble->arena, "%u", ids[i]);
    return places_variable(bubble->host->environment, name);
}

/* Returns the name of a variable that is not set, or NULL. */
static const char *expand(struct bubble *bubble, const bubble_field *parts, struct field *field)
{
    struct buffer entry = {.arena = bubble->arena}, plain = {.arena = bubble->arena};
    LIST_EACH (part, parts) {
        const char *value = part->is_variable ? variable_value(bubble, part->text) : part->text;
        if (!value)
            return part->text;
        if (part->is_variable &&
            (text_equal(part->text, "HOME") || text_equal(part->text, "XDG_RUNTIME_DIR")))
            buffer_format(&entry, "${%s}", part->text);
        else
            buffer_add_text(&entry, entry_escape(bubble->arena, value));
        buffer_add_text(&plain, value);
    }
    *field = (struct field){buffer_text(&entry), buffer_text(&plain)};
    return NULL;
}

/* So that nothing at its front is taken for a marker or a resolver. */
static const char *as_path(struct bubble *bubble, struct field field)
{
    return *field.plain == '/' ? field.entry : text_concat(bubble->arena, "./", field.entry);
}

static bool skip(struct bubble *bubble, const struct line *line, const char *why)
{
    if (bubble->strict)
        return report_failure(bubble->host->report, STATUS_POLICY, line->syntax->where,
                              "%s, and --strict does not skip a line", why);
    report_warning(bubble->host->report, line->syntax->where, "%s; skipped", why);
    return true;
}

static bool has_destination(struct bubble *bubble, const struct line *line)
{
    return *line->destination.plain == '/' ||
           report_error(bubble->host->report, line->syntax->where,
                        "expected %s:source:destination, with an absolute destination",
                        line->type->name);
}

static bool add_bind(struct bubble *bubble, const struct line *line)
{
    if (!has_destination(bubble, line))
        return false;
    if (!line->type->optional && !host_exists(host_follow(bubble->host, line->source.plain).kind))
        return skip(bubble, line,
                    text_concat(bubble->arena, line->source.plain, " does not exist"));
    bubble_bind(
        bubble, line->type->key,
        text_concat(bubble->arena, line->type->optional ? "?" : "", as_path(bubble, line->source)),
        line->destination.entry, line->syntax->where);
    return true;
}

static bool add_symlink(struct bubble *bubble, const struct line *line)
{
    bool rooted = text_starts_with(line->source.entry, "${");
    if (!has_destination(bubble, line))
        return false;
    bubble_make_way_for_link(bubble, path_tidy(bubble->arena, line->destination.plain));
    bubble_step(bubble, rooted ? BLOB_VIEW_TARGET : BLOB_VIEW_TEXT,
                rooted ? line->source.entry : line->source.plain, line->syntax->where);
    bubble_step(bubble, BLOB_VIEW_LINK, line->destination.entry, line->syntax->where);
    return true;
}

/* env:NAME:$NAME only passes it on, which keeps its value out of the blob. So it need not be set
 * yet, but an id that is in no variable has to be stored. */
static bool only_passes(struct bubble *bubble, const struct line *line)
{
    const bubble_field *value = &line->syntax->destination;
    const char *name = line->source.plain;
    return value->count == 1 && value->items->is_variable && text_equal(value->items->text, name) &&
           variable_value(bubble, name) == places_variable(bubble->host->environment, name);
}

static bool add_variable(struct bubble *bubble, const struct line *line)
{
    const bubble_field *value = &line->syntax->destination;
    if (!line->syntax->has_destination || strpbrk(line->source.plain, "=,*?"))
        return report_error(bubble->host->report, line->syntax->where, "expected %s:NAME:VALUE",
                            line->type->name);
    bool passes = only_passes(bubble, line);
    LIST_EACH (part, value)
        if (!passes && part->is_variable)
            LIST_PUSH(bubble->arena, &bubble->policy->copied_variables, part->text);
    bubble_set(
        bubble, SETTING_ENV,
        passes ? line->source.plain
               : text_format(bubble->arena, "%s=%s", line->source.plain, line->destination.entry),
        line->syntax->where);
    return true;
}

static bool add_search_directory(struct bubble *bubble, const struct line *line)
{
    const char *rest = line->destination.plain;
    if (*rest && !text_equal(rest, line->source.plain) &&
        !skip(bubble, line,
              text_format(bubble->arena,
                          "%s takes one directory, so \"%s\" needs a line of its own",
                          line->type->name, rest)))
        return false;
    bubble_set(bubble, line->type->key, as_path(bubble, line->source), line->syntax->where);
    return true;
}

static bool ignore_workspace(struct bubble *bubble, const struct line *line)
{
    return skip(bubble, line, "the workspace is named on the command line now");
}

static const struct line_type types[] = {
    {"bind", add_bind, SETTING_RWX, false},
    {"ro-bind", add_bind, SETTING_ROX, false},
    {"bind-try", add_bind, SETTING_RWX, true},
    {"ro-bind-try", add_bind, SETTING_ROX, true},
    {"symlink", .add = add_symlink},
    {"env", .add = add_variable},
    {"setenv", .add = add_variable},
    {"path-prepend", add_search_directory, SETTING_PATH_PREPEND, false},
    {"path-append", add_search_directory, SETTING_PATH_APPEND, false},
    {"workspace", .add = ignore_workspace},
    {"workspace-path", .add = ignore_workspace},
};

static bool add_line(struct bubble *bubble, const struct bubble_line *syntax)
{
    struct line line = {.syntax = syntax};
    text_list names = {0};
    for (const struct line_type *type = types; type < types + COUNT_OF(types); type++) {
        LIST_PUSH(bubble->arena, &names, type->name);
        line.type = text_equal(type->name, syntax->type) ? type : line.type;
    }
    if (!line.type) {
        report_error(bubble->host->report, syntax->where, "unknown type \"%s\"", syntax->type);
        return report_suggest(bubble->host->report, syntax->type, &names);
    }
    const char *unset = expand(bubble, &syntax->source, &line.source);
    if (!unset && line.type->add == add_variable && only_passes(bubble, &line))
        return add_variable(bubble, &line);
    if (unset || (unset = expand(bubble, &syntax->destination, &line.destination)))
        return report_warning(bubble->host->report, syntax->where, "$%s is not set; skipped",
                              unset),
               true;
    if (!*line.source.plain)
        return report_error(bubble->host->report, syntax->where, "nothing follows \"%s:\"",
                            syntax->type);
    bubble_warn_of_mistakes(bubble, syntax, line.type->add == add_variable);
    return line.type->add(bubble, &line);
}

bool bubble_read_config(struct bubble *bubble, const char *path, bool may_be_missing)
{
    struct source *source = ARENA_NEW(bubble->arena, struct source);
    bubble_lines lines = {0};
    int error = host_read_stream(bubble->host, path, HOST_LARGEST_TEXT, source);

    if (error)
        return (error == ENOENT && may_be_missing) ||
               host_report_unreadable(bubble->host, STATUS_USAGE, path, error, HOST_LARGEST_TEXT);
    bool valid = bubble_parse(bubble->host->report, source, &lines);
    LIST_EACH (line, &lines)
        valid &= add_line(bubble, line);
    return valid;
}
