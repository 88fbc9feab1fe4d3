/* From what a caller gives to what a launcher takes. */
#include "stub/library/library.h"
#include "stub/system/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *library_fail(struct bulle_error *error, const struct event *failure)
{
    if (error) {
        error->status = failure->kind == EVENT_REFUSED ? failure->status : STATUS_SETUP;
        snprintf(error->message, sizeof error->message, "%s", failure->message);
    }
    return NULL;
}

bool library_take(void *own, size_t own_size, const void *given, struct event *failure)
{
    size_t size = given ? *(const size_t *)given : own_size;
    if (size < own_size)
        return launcher_fail(failure, STATUS_USAGE,
                             "set the structure's member \"size\" to its sizeof");
    for (size_t at = own_size; at < size; at++)
        if (((const char *)given)[at])
            return launcher_fail(failure, STATUS_USAGE,
                                 "a member is set that this libbulle does not know");
    if (given)
        memcpy(own, given, own_size);
    return true;
}

char *library_absolute(const char *prefix, const char *separator, const char *path)
{
    char *start = *path == '/' ? strdup("") : getcwd(NULL, 0), *whole = NULL;
    if (start &&
        asprintf(&whole, "%s%s%s%s%s", prefix, separator, start, *start ? "/" : "", path) < 0)
        whole = NULL;
    free(start);
    return whole;
}

static char *give(const struct bulle_parameter *parameter, struct event *failure)
{
    if (!parameter->name || strchr(parameter->name, '=') || !parameter->path || !*parameter->path) {
        launcher_fail(failure, STATUS_USAGE,
                      "a parameter needs a name with no \"=\", and a path that is not empty");
        return NULL;
    }
    char *text = library_absolute(parameter->name, "=", parameter->path);
    if (!text)
        launcher_fail(failure, STATUS_SETUP, "cannot take the path %s: %m", parameter->path);
    return text;
}

char **library_given_paths(const struct bulle_parameter *parameters, size_t count,
                           struct event *failure)
{
    char **texts = calloc(count + 1, sizeof *texts);
    if (!texts)
        launcher_fail(failure, STATUS_SETUP, "out of memory");
    for (size_t i = 0; texts && i < count; i++) {
        if (!(texts[i] = give(&parameters[i], failure))) {
            library_free_texts(texts);
            return NULL;
        }
    }
    return texts;
}

void library_free_texts(char **texts)
{
    for (char **text = texts; text && *text; text++)
        free(*text);
    free(texts);
}
