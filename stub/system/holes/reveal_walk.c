#include "stub/system/holes/reveal_walk.h"

#include "stub/blob/format.h"
#include "stub/blob/places.h"
#include "stub/system/holes/hole_walk.h"

#include <string.h>

static void keep_found(const struct hole_stop *stop, void *real)
{
    if (stop->event == HOLE_FOUND)
        format(real, BLOB_PATH_SIZE, "%s", stop->path);
}

bool reveal_real_root(const char *root, char *real)
{
    return hole_walk(&(struct hole_visitor){keep_found, .context = real},
                     &(struct blob_record){BLOB_HIDE, .data = ""}, root);
}

bool reveal_matches(const struct blob_record *record, const char *root, const char *path,
                    bool or_below)
{
    const char *pattern = record->data, *rest = places_below(root, path);
    if (!rest)
        return or_below && places_below(path, root);
    while (*rest && *pattern) {
        char name[BLOB_PATH_SIZE];
        size_t size = strcspn(rest, "/"), length = strcspn(pattern, "/");
        format(name, size < sizeof name ? size + 1 : sizeof name, "%s", rest);
        if (!places_match_span(record->flags & BLOB_HOLE_GLOB ? '*' : '\0', pattern,
                               pattern + length, name))
            return false;
        rest += size + (rest[size] == '/');
        pattern += length + (pattern[length] == '/');
    }
    return !*rest && (or_below || !*pattern);
}

struct revealing {
    const struct blob_record *record;
    const char *root;
    void (*visit)(const char *path, void *context);
    void *context;
};

/* A hole's walk follows links. What it finds counts only if the record names its real path. */
static void visit_if_named(const struct hole_stop *stop, void *context)
{
    const struct revealing *revealing = context;
    struct stat status;
    if ((stop->event == HOLE_FOUND || stop->event == HOLE_PASSES_LINK) &&
        reveal_matches(revealing->record, revealing->root, stop->path, false) &&
        lstat(stop->path, &status) == 0 &&
        (S_ISREG(status.st_mode) || S_ISSOCK(status.st_mode) || S_ISLNK(status.st_mode)))
        revealing->visit(stop->path, revealing->context);
}

void reveal_walk(const struct blob_record *record, const char *root,
                 void (*visit)(const char *path, void *context), void *context)
{
    struct revealing revealing = {record, root, visit, context};
    hole_walk(&(struct hole_visitor){visit_if_named, .context = &revealing},
              &(struct blob_record){BLOB_HIDE, .flags = record->flags, .data = record->data}, root);
}
