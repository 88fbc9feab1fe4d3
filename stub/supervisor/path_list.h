/* A list of paths, newest first. NULL is an empty one. */
#pragma once

#include "stub/blob/places.h"
#include "stub/exec/runtime.h"

#include <string.h>

struct path_list {
    const char *path;
    struct path_list *next;
};

static inline void path_list_add(struct path_list **list, const char *path)
{
    struct path_list *first = reserve(sizeof *first);
    *first = (struct path_list){path, *list};
    *list = first;
}

static inline bool path_list_has(const struct path_list *list, const char *path)
{
    while (list && strcmp(list->path, path) != 0)
        list = list->next;
    return list;
}

/* The nearest directory that holds both of two real paths. */
static inline const char *path_common_directory(const char *one, const char *other)
{
    char *common = make_path("%s", one);
    while (!places_below(common, other)) {
        char *slash = strrchr(common, '/');
        slash[slash == common] = '\0';
    }
    return common;
}
