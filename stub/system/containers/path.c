#include "stub/system/containers/path.h"

const char *path_join_name(struct arena *arena, const char *directory, const char *name,
                           size_t name_size)
{
    size_t size = strlen(directory);
    char *path = memcpy(arena_allocate(arena, size + name_size + 2, 1), directory, size);
    if (size && path[size - 1] != '/')
        path[size++] = '/';
    memcpy(path + size, name, name_size);
    return path;
}

const char *path_join(struct arena *arena, const char *directory, const char *name)
{
    if (*name == '/' || !*directory)
        return name;
    return *name ? path_join_name(arena, directory, name, strlen(name)) : directory;
}

const char *path_parent(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return !slash ? "" : slash == path ? "/" : text_copy(arena, path, (size_t)(slash - path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_tidy(struct arena *arena, const char *path)
{
    char *tidy = arena_allocate(arena, strlen(path) + 2, 1), *end = tidy;
    bool absolute = *path == '/';
    for (size_t size; *path; path += size + (path[size] == '/')) {
        size = strcspn(path, "/");
        bool up = size == 2 && !strncmp(path, "..", 2);
        if (up && (absolute || (end > tidy && !text_ends_with(tidy, "/..")))) {
            end = end > tidy ? strrchr(tidy, '/') : tidy;
        } else if (size > 1 || (size && *path != '.')) {
            *end++ = '/';
            end = (char *)memcpy(end, path, size) + size;
        }
        *end = '\0';
    }
    return end == tidy ? (absolute ? "/" : "") : tidy + !absolute;
}

int path_compare(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    int left = !*a ? 0 : *a == '/' ? 1 : (uint8_t)*a + 1;
    int right = !*b ? 0 : *b == '/' ? 1 : (uint8_t)*b + 1;
    return left - right;
}
