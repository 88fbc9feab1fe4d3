#include "compiler/source/layer.h"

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
