/* Builds the command's environment: nothing, plus what the blob names. */
#include "stub/launch.h"
#include "stub/names.h"
#include "stub/places.h"

#include <string.h>

/* Writes an assignment with its roots filled in, if `out` is given. Returns its size, or 0 if a
 * root is not set. */
static size_t fill_roots(struct launch *launch, const char *text, char *out)
{
    size_t size = 0;
    for (; *text; text++) {
        bool marked = *text == BLOB_ROOT_MARK;
        const char *piece =
            marked ? launch_root(launch, (enum blob_root)(*++text - 'A'), false)->path : text;
        if (!piece)
            return 0;
        size_t length = marked ? strlen(piece) : 1;
        if (out)
            memcpy(out + size, piece, length);
        size += length;
    }
    return size;
}

static char *assignment(struct launch *launch, const struct blob_record *record)
{
    if (!(record->flags & BLOB_ENV_ROOTED))
        return (char *)record->data;
    size_t size = fill_roots(launch, record->data, NULL);
    char *text = size ? reserve(size + 1) : NULL;
    fill_roots(launch, record->data, text);
    return text;
}

/* Returns the variable's slot, or else the empty one at the end. */
static char **find_slot(char **environment, const char *name)
{
    while (*environment && !names_equal(*environment, name))
        environment++;
    return environment;
}

static bool lists_directory(const char *list, const char *directory)
{
    size_t size = strlen(directory);
    for (; list; list = strchr(list, ':'), list += list != NULL)
        if (!strncmp(list, directory, size) && (!list[size] || list[size] == ':'))
            return true;
    return false;
}

static void add_to_search_path(char **environment, const char *directory)
{
    char **slot = find_slot(environment, "PATH");
    const char *current = *slot ? *slot : "PATH=/usr/bin:/bin";
    if (!directory || strchr(directory, ':') ||
        lists_directory(current + strlen("PATH="), directory))
        return;
    size_t room = strlen(current) + strlen(directory) + 2;
    *slot = reserve(room);
    format(*slot, room, "%s:%s", current, directory);
}

static void pass_variables(struct launch *launch)
{
    char withheld[1024];
    size_t size = 0;
    char **next = launch->environment;
    for (char **variable = launch->parent_environment; *variable; variable++) {
        struct blob_record decider;
        if (names_decide(&launch->blob, *variable, &decider) < 0 || !strchr(*variable, '='))
            continue;
        if (decider.kind == BLOB_ENV_PASS)
            *next++ = *variable;
        size_t length = (size_t)(strchr(*variable, '=') - *variable);
        if (decider.flags & BLOB_ENV_SECRET && size + length + 2 <= sizeof withheld) {
            withheld[size++] = ' ';
            memcpy(withheld + size, *variable, length);
            withheld[size += length] = '\0';
        }
    }
    if (size)
        say("note: withheld secret-shaped variables:%s (pass one with --env NAME)", withheld);
}

void launch_build_environment(struct launch *launch)
{
    size_t count = launch->blob.counts[BLOB_ENVIRONMENT] + 1;
    for (char **variable = launch->parent_environment; *variable; variable++)
        count++;
    launch->environment = reserve(count * sizeof(char *));
    pass_variables(launch);
    BLOB_EACH (record, &launch->blob, BLOB_ENVIRONMENT) {
        char **slot =
            record.kind == BLOB_ENV_SET ? find_slot(launch->environment, record.data) : NULL;
        if (slot && !*slot)
            *slot = assignment(launch, &record);
    }
    BLOB_EACH (record, &launch->blob, BLOB_ENVIRONMENT)
        if (record.kind == BLOB_ENV_SEARCH)
            add_to_search_path(launch->environment, launch_path(launch, &record));
}
