#include "compiler/source/folders.h"

#include "grammar/base/scanner.h"
#include "stub/system/status.h"

#include "compiler/host/json.h"

static char *skip_string(char *at)
{
    for (at++; *at && *at != '"'; at++)
        at += at[0] == '\\' && at[1];
    return at + (*at != '\0');
}

/* Line ends stay, so that jansson's line numbers are right. */
static char *blank_comment(char *at)
{
    const char *close = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
    for (const char *end = close ? close + 2 : at + strcspn(at, "\n"); at < end; at++)
        *at = *at == '\n' ? '\n' : ' ';
    return at;
}

/* Blanks out comments and trailing commas, which leaves plain JSON. */
static void make_plain(char *at)
{
    for (char *comma = NULL; *at;) {
        if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            at = blank_comment(at);
            continue;
        }
        if (comma && (*at == ']' || *at == '}'))
            *comma = ' ';
        comma = *at == ',' ? at : strchr(" \t\r\n", *at) ? comma : NULL;
        at = *at == '"' ? skip_string(at) : at + 1;
    }
}

struct reading {
    struct host *host;
    const char *file;
    bool strict;
    folder_list *folders;
};

static bool skip(const struct reading *reading, const char *why)
{
    struct report *report = reading->host->report;
    if (reading->strict)
        return report_failure(report, STATUS_POLICY, NOWHERE,
                              "%s: %s, and --strict does not skip a folder", reading->file, why);
    report_warning(report, NOWHERE, "%s: %s; skipped", reading->file, why);
    return true;
}

/* A link below another would be made inside that other folder, on the host. */
static bool is_taken(const folder_list *folders, const char *name, const char *path)
{
    LIST_EACH (earlier, folders)
        if (earlier->name && path_overlap(earlier->name, name) &&
            !(text_equal(earlier->name, name) && text_equal(earlier->path, path)))
            return true;
    return false;
}

/* An editor takes any text for a name, and the same text twice. A link's must be a path of its own
 * below ~/workspace, so the folder's own name stands in, then PARENT_NAME, then PARENT_NAME_2. */
static const char *link_name(const struct reading *reading, const char *wanted, const char *path)
{
    struct arena *arena = reading->host->arena;
    const char *name = path_tidy(arena, wanted ? wanted + strspn(wanted, "/") : "");
    if (!*name || path_within("..", name))
        name = path_name(path);
    if (!is_taken(reading->folders, name, path))
        return name;
    const char *longer =
        text_format(arena, "%s_%s", path_name(path_parent(arena, path)), path_name(name));
    name = longer;
    for (unsigned number = 2; is_taken(reading->folders, name, path); number++)
        name = text_format(arena, "%s_%u", longer, number);
    return name;
}

static bool add_folder(const struct reading *reading, const json_t *object)
{
    struct host *host = reading->host;
    const char *path = json_field(object, "path"), *uri = json_field(object, "uri");
    if (!path && uri)
        return skip(reading, text_format(host->arena, "the folder %s has no \"path\"", uri));
    if (!path)
        return report_error(host->report, NOWHERE, "%s: each folder needs a \"path\"",
                            reading->file);
    path = text_duplicate(host->arena, host_expand_home(host, path));
    const char *directory = path_parent(host->arena, host_absolute(host, reading->file));
    struct host_walk walk = host_walk(host, "/", path_join(host->arena, directory, path));
    if (walk.kind == HOST_MISSING)
        return skip(reading, text_format(host->arena, "the folder %s does not exist", walk.real));
    const char *name = link_name(reading, json_field(object, "name"), walk.real);
    LIST_PUSH(host->arena, reading->folders, (struct folder){walk.real, name, walk.links});
    return true;
}

bool folders_read(struct host *host, const char *path, bool strict, folder_list *folders)
{
    const struct reading reading = {host, path, strict, folders};
    size_t before = folders->count;
    struct source source;
    struct scanner scanner;
    json_error_t problem;
    int error = host_read(host, path, HOST_LARGEST_TEXT, &source);
    if (error)
        return host_report_unreadable(host, STATUS_USAGE, path, error, HOST_LARGEST_TEXT);
    if (!scanner_open_file(&scanner, host->report, &source))
        return false;
    char *text = text_concat(host->arena, (const char *)scanner.cursor, "");
    make_plain(text);
    json_t *top = json_loads(text, 0, &problem), *list = json_object_get(top, "folders");
    bool valid =
        !top ? report_error(host->report, NOWHERE, "%s:%d: %s", path, problem.line, problem.text)
             : json_array_size(list) ||
                   report_error(host->report, NOWHERE, "%s lists no \"folders\"", path);
    for (size_t i = 0; valid && i < json_array_size(list); i++)
        valid = add_folder(&reading, json_array_get(list, i));
    json_decref(top);
    return valid &&
           (folders->count > before || report_failure(host->report, STATUS_POLICY, NOWHERE,
                                                      "%s lists no folder that exists", path));
}
