#include "compiler/source/keys.h"

#include "stub/blob/blob.h"

static const struct {
    uint8_t traits, rights;
} keys[SETTING_KEY_COUNT] = {
    [SETTING_RO] = {TRAIT_ALWAYS_SHOWN, BLOB_READ},
    [SETTING_ROX] = {TRAIT_ALWAYS_SHOWN, BLOB_READ | BLOB_EXECUTE},
    [SETTING_RW] = {TRAIT_ALWAYS_SHOWN, BLOB_READ | BLOB_WRITE},
    [SETTING_RWX] = {TRAIT_ALWAYS_SHOWN, BLOB_RIGHTS},
    [SETTING_ADD_DIR] = {0, BLOB_READ | BLOB_WRITE},
    [SETTING_FRESH_TEMP] = {TRAIT_RESTRICTS, 0},
    [SETTING_ENV] = {TRAIT_ALWAYS_SHOWN, 0},
    [SETTING_TIMEOUT] = {TRAIT_RESTRICTS, 0},
    [SETTING_MEMORY] = {TRAIT_RESTRICTS, 0},
    [SETTING_CPU] = {TRAIT_RESTRICTS, 0},
    [SETTING_NPROC] = {TRAIT_RESTRICTS, 0},
    [SETTING_NOFILE] = {TRAIT_RESTRICTS, 0},
    [SETTING_FSIZE] = {TRAIT_RESTRICTS, 0},
    [SETTING_CPU_TIME] = {TRAIT_RESTRICTS, 0},
    [SETTING_STRICT_LIMITS] = {TRAIT_RESTRICTS, 0},
    [SETTING_PROTECT] = {TRAIT_RESTRICTS | TRAIT_HOLE, 0},
    [SETTING_HIDE] = {TRAIT_RESTRICTS | TRAIT_HOLE, 0},
    [SETTING_UNIX] = {TRAIT_RESTRICTS | TRAIT_NARROWS_NETWORK, 0},
    [SETTING_CONNECT_PORT] = {TRAIT_RESTRICTS | TRAIT_NARROWS_NETWORK, 0},
    [SETTING_BIND_PORT] = {TRAIT_RESTRICTS | TRAIT_NARROWS_NETWORK, 0},
    [SETTING_ALLOW_HOST] = {TRAIT_RESTRICTS | TRAIT_NARROWS_NETWORK, 0},
    [SETTING_SECRET] = {TRAIT_NARROWS_NETWORK, 0},
    [SETTING_TITLE] = {TRAIT_NOT_SHOWN, 0},
    [SETTING_DESCRIPTION] = {TRAIT_NOT_SHOWN, 0},
    [SETTING_NO_WORKSPACE] = {TRAIT_NOT_SHOWN, 0},
    [SETTING_ENV_FILE] = {TRAIT_NOT_SHOWN, 0},
    [SETTING_ENV_ALL_EXCEPT] = {TRAIT_NOT_SHOWN, 0},
};

const enum setting_key grant_lists[GRANT_LIST_COUNT] = {SETTING_RO, SETTING_ROX, SETTING_RW,
                                                        SETTING_RWX};

bool setting_has_trait(enum setting_key key, enum setting_trait trait)
{
    return keys[key].traits & trait;
}

unsigned setting_rights(enum setting_key key)
{
    return keys[key].rights;
}

enum setting_key setting_key_for(unsigned rights)
{
    if (rights & BLOB_WRITE)
        return rights & BLOB_EXECUTE ? SETTING_RWX : SETTING_RW;
    return rights & BLOB_EXECUTE ? SETTING_ROX : SETTING_RO;
}

const char *setting_rights_name(unsigned rights)
{
    static const char names[][4] = {
        [SETTING_RO] = "ro", [SETTING_ROX] = "rox", [SETTING_RW] = "rw", [SETTING_RWX] = "rwx"};
    return names[setting_key_for(rights)];
}
