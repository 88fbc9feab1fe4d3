/* The sandbox modes. Each is one more layer, the weakest, so profiles and flags compose with it. */
#include "compiler/merge/stages.h"
#include "compiler/source/catalog.h"

static const char *const names[] = {"", "read-only", "workspace-write", "danger-full-access",
                                    "external-sandbox"};

const char *policy_mode_name(const struct policy *policy)
{
    return policy->mode ? names[policy->mode] : NULL;
}

bool merge_is_mode_name(const char *name)
{
    for (enum sandbox_mode mode = MODE_READ_ONLY; mode < COUNT_OF(names); mode++)
        if (text_equal(names[mode], name))
            return true;
    return false;
}

static bool read_mode(struct report *report, const struct setting *setting, enum sandbox_mode *mode)
{
    text_list choices = {(const char **)names + 1, COUNT_OF(names) - 1, 0};
    for (*mode = MODE_READ_ONLY; *mode < COUNT_OF(names); ++*mode)
        if (text_equal(names[*mode], setting->value))
            return true;
    report_error(report, setting->where, "unknown sandbox mode \"%s\"", setting->value);
    return report_suggest(report, setting->value, &choices);
}

static bool choose_mode(struct report *report, struct policy *policy, struct setting *origin)
{
    LIST_EACH (layer, &policy->layers) {
        LIST_EACH (setting, &(*layer)->settings) {
            enum sandbox_mode mode;
            if (setting->key != SETTING_SANDBOX)
                continue;
            if (!read_mode(report, setting, &mode))
                return false;
            if (policy_applies(policy, setting))
                policy->mode = mode, *origin = *setting;
        }
    }
    if (policy->request->mode)
        policy->mode = policy->request->mode,
        *origin = (struct setting){.layer = policy->request->flags};
    return true;
}

static void set(struct arena *arena, struct layer *layer, const struct setting *origin,
                enum setting_key key, const char *value)
{
    const char *name = key == SETTING_ENV           ? "env"
                       : key == SETTING_MACH_LOOKUP ? "mach_lookup"
                                                    : setting_rights_name(setting_rights(key));
    LIST_PUSH(arena, &layer->settings,
              (struct setting){key, PLATFORM_ANY, name, value, origin->where, layer});
}

/* A profile that passes the variable on grants the real cache. */
static bool passes_cache(const struct policy *policy)
{
    LIST_EACH (layer, &policy->layers)
        LIST_EACH (setting, &(*layer)->settings)
            if (setting->key == SETTING_ENV && text_equal(setting->value, "XDG_CACHE_HOME") &&
                policy_applies(policy, setting))
                return true;
    return false;
}

/* A Mac looks up users, and its temporary directory, through services instead of files. */
static void set_for_macos(struct arena *arena, struct layer *layer, const struct setting *origin,
                          enum sandbox_mode mode)
{
    set(arena, layer, origin, SETTING_MACH_LOOKUP, "com.apple.bsd.dirhelper");
    set(arena, layer, origin, SETTING_MACH_LOOKUP, "com.apple.system.opendirectoryd.libinfo");
    if (mode == MODE_WORKSPACE_WRITE)
        set(arena, layer, origin, SETTING_ENV, "xcrun_db=$TMP/xcrun_db");
}

static const struct layer *make_layer(struct arena *arena, const struct policy *policy,
                                      const struct setting *origin)
{
    enum sandbox_mode mode = policy->mode;
    struct layer *layer = layer_new(arena, LAYER_BUILT_IN, names[mode], origin->layer->file);
    set(arena, layer, origin, mode <= MODE_WORKSPACE_WRITE ? SETTING_ROX : SETTING_RWX, "/");
    set(arena, layer, origin, SETTING_ENV, "HOME");
    set(arena, layer, origin, SETTING_ENV, "PATH");
    if (mode == MODE_WORKSPACE_WRITE) {
        set(arena, layer, origin, SETTING_RW, "$TMP");
        set(arena, layer, origin, SETTING_ENV, "TMPDIR=$TMP");
        /* zsh's here-documents, and the caches that tools cannot work without. */
        set(arena, layer, origin, SETTING_ENV, "TMPPREFIX=$TMP/zsh");
        if (!passes_cache(policy))
            set(arena, layer, origin, SETTING_ENV, "XDG_CACHE_HOME=$TMP/cache");
    }
    if (policy->target == BLOB_MACOS)
        set_for_macos(arena, layer, origin, mode);
    return layer;
}

static bool add_profile(struct host *host, const struct policy *policy, const char *name,
                        layer_list *layers)
{
    return policy_uses_profile(policy, name) ||
           catalog_load(host, &policy->request->config, name, layers);
}

bool merge_mode(struct host *host, struct policy *policy)
{
    struct setting origin = {0};
    layer_list layers = {0};
    if (!choose_mode(host->report, policy, &origin))
        return false;
    if (!origin.layer)
        return true;
    LIST_PUSH(host->arena, &layers, make_layer(host->arena, policy, &origin));

    /* The default profile's network is only what a run gets for want of a choice. */
    const struct setting *said = policy->network.origin;
    bool unsaid =
        !said || (said->layer->kind == LAYER_BUILT_IN && text_equal(said->layer->name, "default"));
    if (unsaid)
        policy->network =
            (struct capability){policy->mode >= MODE_FULL_ACCESS, layers.items[0]->settings.items};

    if (!add_profile(host, policy, "terminal", &layers))
        return false;
    /* On Linux, reading every file is enough to look up names and check certificates. */
    if (policy->target == BLOB_MACOS && policy->network.allowed &&
        !(add_profile(host, policy, "macos-dns", &layers) &&
          add_profile(host, policy, "macos-certs", &layers)))
        return false;
    LIST_EACH (layer, &policy->layers)
        LIST_PUSH(host->arena, &layers, *layer);
    policy->layers = layers;
    return true;
}
