#include "compiler/host/roots.h"

#include "stub/blob/places.h"

#include <unistd.h>

static void bind_root(struct host *host, struct roots *roots, enum blob_root root, const char *path)
{
    roots->named[root] = text_duplicate(host->arena, path);
    struct host_walk walk = host_walk(host, "/", roots->named[root]);
    roots->real[root] = walk.real;
    roots->kind[root] = walk.kind;
}

void roots_leave_unbound(struct roots *roots)
{
    *roots = (struct roots){0};
    roots->named[BLOB_ROOT_SYSTEM] = roots->real[BLOB_ROOT_SYSTEM] = "/";
    roots->named[BLOB_ROOT_PROCESS] = roots->real[BLOB_ROOT_PROCESS] = "/proc/self";
    roots->kind[BLOB_ROOT_SYSTEM] = roots->kind[BLOB_ROOT_PROCESS] = HOST_DIRECTORY;
}

void roots_bind(struct host *host, const char *workspace, struct roots *roots)
{
    roots_leave_unbound(roots);
    for (enum blob_root root = 0; root < BLOB_ROOT_COUNT; root++) {
        char path[BLOB_PATH_SIZE];
        if (places_locate(host->environment, BLOB_NATIVE_TARGET, root, path))
            bind_root(host, roots, root, path);
    }
    if (!workspace)
        return;
    struct places_temp temp;
    places_locate_temp(host->environment, geteuid(), workspace, &temp);
    bind_root(host, roots, BLOB_ROOT_WORKSPACE, workspace);
    bind_root(host, roots, BLOB_ROOT_TEMP,
              path_join(host->arena, path_join(host->arena, temp.base, temp.user), temp.workspace));
}

void roots_make_temp_fresh(struct host *host, struct roots *roots)
{
    if (roots->named[BLOB_ROOT_TEMP])
        bind_root(host, roots, BLOB_ROOT_TEMP,
                  path_join(host->arena, path_parent(host->arena, roots->named[BLOB_ROOT_TEMP]),
                            PLACES_FRESH_TEMP "/this-run"));
}

void roots_bind_as(struct host *host, enum blob_target target, const char *workspace,
                   struct roots *roots)
{
    char path[BLOB_PATH_SIZE];
    roots_bind(host, workspace, roots);
    for (enum blob_root root = 0; root < BLOB_ROOT_COUNT; root++) {
        if (places_locate(host->environment, target, root, path))
            roots->named[root] = text_duplicate(host->arena, path);
        roots->real[root] = roots->named[root];
        roots->kind[root] = HOST_DIRECTORY;
    }
}

bool roots_is_too_wide(const struct roots *roots, const char *path)
{
    if (!roots->real[BLOB_ROOT_HOME])
        return text_equal(path, "/");
    return path_within(path, roots->real[BLOB_ROOT_HOME]) ||
           path_within(path, roots->named[BLOB_ROOT_HOME]);
}

bool roots_reach_sockets(const struct roots *roots, const char *path)
{
    const char *runtime = roots->real[BLOB_ROOT_RUNTIME], *user = places_below("/run/user", path);
    return path_within(path, "/tmp") || path_within(path, "/run") || (user && !strchr(user, '/')) ||
           (runtime && path_within(path, runtime)) || text_starts_with(path, "/tmp/cc-daemon-") ||
           text_starts_with(path, "/tmp/codex-daemon-");
}

bool roots_made_at_launch(struct place place)
{
    return place.root == BLOB_ROOT_TEMP && path_within(place.path, "bulle/tmp");
}

static const char *below_root(const struct roots *roots, enum blob_root root, const char *path)
{
    if (!roots->real[root] || text_equal(roots->real[root], "/"))
        return NULL;
    const char *rest = places_below(roots->real[root], path);
    return rest ? rest : places_below(roots->named[root], path);
}

struct place roots_place(const struct roots *roots, const char *path, enum blob_root preferred)
{
    const enum blob_root order[] = {BLOB_ROOT_PROCESS, preferred,
                                    preferred ? BLOB_ROOT_HOME : BLOB_ROOT_SYSTEM};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const char *rest = below_root(roots, order[i], path);
        if (rest)
            return (struct place){order[i], rest};
    }
    return (struct place){BLOB_ROOT_SYSTEM, path + 1};
}

const char *roots_locate(struct arena *arena, const struct roots *roots, struct place place)
{
    return roots->real[place.root] ? path_join(arena, roots->real[place.root], place.path) : NULL;
}

struct host_walk roots_walk(struct host *host, const struct roots *roots, struct place place)
{
    if (place.root == BLOB_ROOT_PROCESS)
        return host_walk(host, "/", roots_locate(host->arena, roots, place));
    struct host_walk walk = host_walk(host, roots->real[place.root], place.path);
    if (text_equal(walk.real, roots->real[place.root]))
        walk.kind = roots->kind[place.root];
    return walk;
}

const char *place_name(struct arena *arena, struct place place)
{
    return path_join(arena, place.root ? blob_root_name(place.root) : "/", place.path);
}

bool place_holds_terminals(struct place place)
{
    const char *name = place.root ? NULL : places_below("dev", place.path);
    return name && (!*name || places_is_terminal(name));
}
