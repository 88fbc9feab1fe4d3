/* Builds the command's environment: nothing, plus what the blob names. */
#include "stub/blob/names.h"
#include "stub/blob/names_index.h"
#include "stub/blob/places.h"
#include "stub/exec/launch.h"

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

/* The first mention of a directory wins. */
static void add_directories(char *list, const char *more)
{
    for (const char *next; more; more = next ? next + 1 : NULL) {
        next = strchr(more, ':');
        size_t size = next ? (size_t)(next - more) : strlen(more);
        char *at = list;
        while (*at && (strncmp(at, more, size) != 0 || at[size] != ':'))
            at = strchr(at, ':') + 1;
        if (!*at)
            *((char *)memcpy(at, more, size) + size) = ':';
    }
}

static void compose_search_path(struct launch *launch)
{
    char **slot = find_slot(launch->environment, "PATH");
    const char *base = *slot ? *slot + strlen("PATH=") : "/usr/bin:/bin";
    size_t added = 0;
    BLOB_EACH (record, &launch->blob, BLOB_ENVIRONMENT)
        if (record.kind == BLOB_ENV_SEARCH && launch_path(launch, &record))
            added += strlen(launch_path(launch, &record)) + 1;
    if (!added && !launch->blob.counts[BLOB_VIEW])
        return;
    *slot = memcpy(reserve(sizeof "PATH=:" + strlen(base) + added), "PATH=", sizeof "PATH=");
    char *list = *slot + strlen("PATH=");
    for (int leading = 1; leading >= 0; leading--) {
        BLOB_EACH (record, &launch->blob, BLOB_ENVIRONMENT)
            if (record.kind == BLOB_ENV_SEARCH && leading == (record.flags != 0))
                add_directories(list, launch_path(launch, &record));
        add_directories(list, base);
    }
    list[strlen(list) - 1] = '\0';
}

/* Returns where the next variable goes. */
static char **pass_variables(struct launch *launch, const struct names_index *index)
{
    char withheld[1024];
    size_t size = 0;
    char **next = launch->environment;
    for (char **variable = launch->parent_environment; *variable; variable++) {
        const struct names_entry *decider = names_index_decide(index, *variable);
        if (!decider || !strchr(*variable, '='))
            continue;
        if (decider->flags & BLOB_ENV_NO_PASSWORD && strchr(*variable, '@')) {
            say("note: withheld %s, which holds a password; --allow-host '*' goes through that "
                "proxy and keeps the password outside, and --env %s passes it",
                decider->text, decider->text);
        } else if (decider->kind == BLOB_ENV_PASS) {
            *next++ = *variable;
            struct names_entry *named = names_index_slot(index, *variable);
            named->is_given = named->text != NULL;
        }
        size_t length = (size_t)(strchr(*variable, '=') - *variable);
        if (decider->flags & BLOB_ENV_SECRET && size + length + 2 <= sizeof withheld) {
            withheld[size++] = ' ';
            memcpy(withheld + size, *variable, length);
            withheld[size += length] = '\0';
        }
    }
    if (size)
        say("note: withheld secret-shaped variables:%s (pass one with --env NAME)", withheld);
    return next;
}

/* An assignment yields to a variable that was passed, and to an earlier assignment. */
static void assign_variables(struct launch *launch, const struct names_index *index, char **next)
{
    BLOB_EACH (record, &launch->blob, BLOB_ENVIRONMENT) {
        struct names_entry *named =
            record.kind == BLOB_ENV_SET ? names_index_slot(index, record.data) : NULL;
        if (named && !named->is_given && (*next = assignment(launch, &record))) {
            named->is_given = true;
            next++;
        }
    }
}

void launch_set_variable(struct launch *launch, char *assignment)
{
    size_t at = (size_t)(find_slot(launch->environment, assignment) - launch->environment);
    if (!launch->environment[at])
        launch->environment =
            memcpy(reserve((at + 2) * sizeof(char *)), launch->environment, at * sizeof(char *));
    launch->environment[at] = assignment;
}

void launch_build_environment(struct launch *launch)
{
    /* Room for PATH, and for the end. */
    size_t count = launch->blob.counts[BLOB_ENVIRONMENT] + 2;
    for (char **variable = launch->parent_environment; *variable; variable++)
        count++;
    launch->environment = reserve(count * sizeof(char *));
    struct names_index index =
        names_index_build(&launch->blob, reserve(names_index_size(&launch->blob)));
    assign_variables(launch, &index, pass_variables(launch, &index));
    compose_search_path(launch);
}
