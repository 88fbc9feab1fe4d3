/* What every source is read into. A profile, a block of config.toml and the command line are each
 * a layer: a list of settings that remember where they were written. */
#pragma once

#include "compiler/source/keys.h"
#include "grammar/base/report.h"

enum platform { PLATFORM_ANY, PLATFORM_LINUX, PLATFORM_MACOS };

struct setting {
    enum setting_key key;
    enum platform platform;
    const char *name;  /* the key or flag as it was spelled, for messages only */
    const char *value; /* "true" or "false" for a switch */
    struct location where;
    const struct layer *layer;
};

enum layer_kind { LAYER_BUILT_IN, LAYER_PROFILE, LAYER_CONFIG, LAYER_DEFAULTS, LAYER_FLAGS };

struct layer {
    enum layer_kind kind;
    const char *name;
    const char *file; /* as provenance names it: never a path of this machine */
    LIST(struct setting) settings;
    bool has_literal_paths; /* no comma, variable, marker or wildcard in them means anything */
};

struct layer *layer_new(struct arena *arena, enum layer_kind kind, const char *name,
                        const char *file);
/* The last setting with this key, or NULL. */
const struct setting *layer_find(const struct layer *layer, enum setting_key key);
const char *layer_value(const struct layer *layer, enum setting_key key);
bool setting_is_on(const struct setting *setting);
