#include "compiler/resolve/macos_places.h"

#include "stub/blob/places.h"

static bool is_in_library_by_default(const struct roots *roots, struct place place)
{
    return BLOB_NATIVE_TARGET == BLOB_MACOS && roots->real[BLOB_ROOT_HOME] &&
           places_xdg_default(BLOB_MACOS, place.root);
}

/* Where the place is on that system when no variable has moved its root. */
static struct place default_place(struct arena *arena, enum blob_target target, struct place place)
{
    const char *directory = places_xdg_default(target, place.root);
    return (struct place){BLOB_ROOT_HOME, path_join(arena, directory, place.path)};
}

struct place macos_xdg_place(struct arena *arena, const struct roots *roots, struct place place)
{
    if (!is_in_library_by_default(roots, place))
        return place;
    const char *library =
        path_join(arena, roots->named[BLOB_ROOT_HOME], places_xdg_default(BLOB_MACOS, place.root));
    bool is_moved = !text_equal(roots->named[place.root], library);
    return is_moved ? place : default_place(arena, BLOB_LINUX_X86_64, place);
}

struct place macos_uv_place(struct host *host, const struct roots *roots, struct place place)
{
    if (!is_in_library_by_default(roots, place))
        return place;
    struct place former = default_place(host->arena, BLOB_MACOS, (struct place){place.root, "uv"});
    if (place.root != BLOB_ROOT_CONFIG && host_exists(roots_walk(host, roots, former).kind))
        return default_place(host->arena, BLOB_MACOS, place);
    return macos_xdg_place(host->arena, roots, place);
}
