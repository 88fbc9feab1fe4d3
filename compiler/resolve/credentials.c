#include "compiler/resolve/credentials.h"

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
    /* Only for a Mac, whose $CONFIG and $DATA are in ~/Library, where these tools do not look. */
    {BLOB_ROOT_HOME, ".config/gcloud"},
    {BLOB_ROOT_HOME, ".config/gh"},
    {BLOB_ROOT_HOME, ".config/git/credentials"},
    {BLOB_ROOT_HOME, ".local/share/keyrings"},
    {BLOB_ROOT_HOME, "Library/Keychains"},
};
enum { MACOS_PLACES = 5 };

#define COUNT_FOR(target)                                                                          \
    (COUNT_OF(credential_places) - ((target) == BLOB_MACOS ? 0 : MACOS_PLACES))

const size_t credential_place_count = COUNT_FOR(BLOB_NATIVE_TARGET);

size_t credential_place_count_for(enum blob_target target)
{
    return COUNT_FOR(target);
}

/* Each is compared both as it is named and where its links lead. */
const char *credentials_below(struct host *host, const struct roots *roots, const char *directory)
{
    for (const struct place *place = credential_places;
         place < credential_places + credential_place_count; place++) {
        if (!roots->real[place->root])
            continue;
        struct host_walk walk = roots_walk(host, roots, *place);
        if (!host_exists(walk.kind))
            continue;
        const char *named = roots_locate(host->arena, roots, *place);
        if (path_within(directory, named) || path_within(directory, walk.real))
            return named;
    }
    return NULL;
}

bool credentials_include(struct host *host, const struct roots *roots, const char *path)
{
    for (const struct place *place = credential_places;
         place < credential_places + credential_place_count; place++)
        if (roots->real[place->root] &&
            (path_within(roots_locate(host->arena, roots, *place), path) ||
             path_within(roots_walk(host, roots, *place).real, path)))
            return true;
    return false;
}

bool credentials_overlap(struct host *host, const struct roots *roots, const char *path)
{
    return credentials_include(host, roots, path) || credentials_below(host, roots, path);
}
