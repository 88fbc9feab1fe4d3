#include "compiler/host/path.h"

#include "stub/blob/places.h"

bool path_within(const char *directory, const char *path)
{
    return places_below(directory, path) != NULL;
}

bool path_overlap(const char *a, const char *b)
{
    return path_within(a, b) || path_within(b, a);
}

bool path_within_any(const char *const *directories, const char *path)
{
    while (*directories && !path_within(*directories, path))
        directories++;
    return *directories != NULL;
}
