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

static bool add_folder(struct host *host, const char *file, const json_t *object,
                       folder_list *folders)
{
    const char *path = json_field(object, "path"), *name = json_field(object, "name");

    if (!path)
        return report_error(host->report, NOWHERE, "%s: each folder needs a \"path\"", file);
    path = text_duplicate(host->arena, host_expand_home(host, path));
    const char *directory = path_parent(host->arena, host_absolute(host, file));
    struct host_walk walk = host_walk(host, "/", path_join(host->arena, directory, path));
    path = walk.real;
    name = name && *name ? text_duplicate(host->arena, name) : path_name(path);
    if (strchr(name, '/') || text_equal(name, ".") || text_equal(name, ".."))
        return report_error(host->report, NOWHERE, "%s: \"%s\" cannot be the name of a link", file,
                            name);
    LIST_EACH (earlier, folders)
        if (earlier->name && text_equal(earlier->name, name) && !text_equal(earlier->path, path))
            return report_error(host->report, NOWHERE,
                                "%s: two folders are called \"%s\"; give one a \"name\"", file,
                                name);
    LIST_PUSH(host->arena, folders, (struct folder){path, name, walk.links});
    return true;
}

bool folders_read(struct host *host, const char *path, folder_list *folders)
{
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
        valid = add_folder(host, path, json_array_get(list, i), folders);
    json_decref(top);
    return valid;
}
