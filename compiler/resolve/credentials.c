#include "compiler/resolve/credentials.h"

#include "stub/blob/places.h"

const struct place credential_places[] = {
    {BLOB_ROOT_HOME, ".ssh"},
    {BLOB_ROOT_HOME, ".gnupg"},
    {BLOB_ROOT_HOME, ".aws"},
    {BLOB_ROOT_HOME, ".azure"},
    {BLOB_ROOT_HOME, ".kube"},
    {BLOB_ROOT_HOME, ".docker"},
    {BLOB_ROOT_HOME, ".netrc"},
    {BLOB_ROOT_HOME, ".git-credentials"},
    {BLOB_ROOT_HOME, ".npmrc"},
    {BLOB_ROOT_HOME, ".pypirc"},
    {BLOB_ROOT_HOME, ".pgpass"},
    {BLOB_ROOT_HOME, ".cargo/credentials"},
    {BLOB_ROOT_HOME, ".cargo/credentials.toml"},
    {BLOB_ROOT_HOME, ".m2/settings.xml"},
    {BLOB_ROOT_HOME, ".password-store"},
    {BLOB_ROOT_HOME, ".mozilla"},
    {BLOB_ROOT_CONFIG, "gcloud"},
    {BLOB_ROOT_CONFIG, "gh"},
    {BLOB_ROOT_CONFIG, "git/credentials"},
    {BLOB_ROOT_CONFIG, "google-chrome"},
    {BLOB_ROOT_CONFIG, "chromium"},
    {BLOB_ROOT_DATA, "keyrings"},
};
const size_t credential_place_count = COUNT_OF(credential_places);

const char *credentials_below(struct host *host, const struct roots *roots, const char *directory)
{
    for (const struct place *place = credential_places;
         place < credential_places + credential_place_count; place++) {
        const char *root = roots->real[place->root],
                   *rest = root ? places_below(root, directory) : NULL;
        if (root && (rest ? path_within(rest, place->path) : path_within(directory, root)) &&
            host_exists(roots_walk(host, roots, *place).kind))
            return roots_locate(host->arena, roots, *place);
    }
    return NULL;
}

bool credentials_include(struct arena *arena, const struct roots *roots, const char *path)
{
    for (const struct place *place = credential_places;
         place < credential_places + credential_place_count; place++)
        if (roots->real[place->root] && path_within(roots_locate(arena, roots, *place), path))
            return true;
    return false;
}
