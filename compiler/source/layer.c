#include "compiler/source/layer.h"

#include "stub/blob.h"

struct layer *layer_new(struct arena *arena, enum layer_kind kind, const char *name,
                        const char *file)
{
    struct layer *layer = ARENA_NEW(arena, struct layer);
    *layer = (struct layer){.kind = kind, .name = name, .file = file};
    return layer;
}

const struct setting *layer_find(const struct layer *layer, enum setting_key key)
{
    for (size_t i = layer ? layer->settings.count : 0; i--;)
        if (layer->settings.items[i].key == key)
            return &layer->settings.items[i];
    return NULL;
}

const char *layer_value(const struct layer *layer, enum setting_key key)
{
    const struct setting *setting = layer_find(layer, key);
    return setting ? setting->value : NULL;
}

bool setting_is_on(const struct setting *setting)
{
    return setting && text_equal(setting->value, "true");
}

unsigned setting_rights(enum setting_key key)
{
    static const unsigned rights[] = {
        [SETTING_RO] = BLOB_READ,
        [SETTING_ROX] = BLOB_READ | BLOB_EXECUTE,
        [SETTING_RW] = BLOB_READ | BLOB_WRITE,
        [SETTING_RWX] = BLOB_RIGHTS,
    };
    return key < COUNT_OF(rights) ? rights[key] : 0;
}

const char *setting_rights_name(unsigned rights)
{
    if (rights & BLOB_WRITE)
        return rights & BLOB_EXECUTE ? "rwx" : "rw";
    return rights & BLOB_EXECUTE ? "rox" : "ro";
}
