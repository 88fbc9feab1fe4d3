/* Follows `inherits`. Each profile is read once however many ways it is reached, and
 * merges at the last place where it is named, as if every mention were written out in full. */
#include "compiler/merge/stages.h"
#include "compiler/source/catalog.h"

enum { DEEPEST_INHERITANCE = 64 };
enum capability_id { NETWORK, UNIX_SOCKETS, LOOPBACK, CAPABILITY_COUNT };

static const char *const capability_names[CAPABILITY_COUNT] = {"network", "unix-sockets",
                                                               "loopback"};

struct capability_choice {
    struct capability capability;
    bool own;              /* said by the profile itself, not by one that it inherits */
    const char *overruled; /* a later profile whose inherited allow did not undo this deny */
};

struct profile {
    const char *name;
    layer_list layers;
    LIST(struct profile *) parents;
    struct capability_choice choices[CAPABILITY_COUNT];
    bool loading, placed;
};

struct inheritance {
    struct host *host;
    const struct config *config;
    struct policy *policy;
    struct table known;
    text_list chain;
};

static bool add_parents(struct inheritance *inheritance, struct profile *child, const char *names,
                        struct location where);

static bool denies(const struct capability_choice *choice)
{
    return choice->capability.origin && !choice->capability.allowed;
}

/* A deny is undone only by a profile that itself says allow. */
static void apply_choice(struct capability_choice *choice, const struct capability_choice *later,
                         const char *name)
{
    if (!later->capability.origin)
        return;
    if (denies(choice) && later->capability.allowed && !later->own)
        choice->overruled = name;
    else
        *choice = (struct capability_choice){.capability = later->capability};
}

static bool apply_setting(struct inheritance *inheritance, const struct setting *setting,
                          struct capability_choice *choices)
{
    text_list names = {(const char **)capability_names, CAPABILITY_COUNT, CAPABILITY_COUNT};
    size_t which = 0;
    while (which < CAPABILITY_COUNT && !text_equal(capability_names[which], setting->value))
        which++;
    if (which == CAPABILITY_COUNT) {
        report_error(inheritance->host->report, setting->where, "unknown capability \"%s\"",
                     setting->value);
        return report_suggest(inheritance->host->report, setting->value, &names);
    }
    /* Within one table, deny wins whichever line comes first. */
    const struct setting *earlier = choices[which].capability.origin;
    bool same_table =
        earlier && earlier->layer == setting->layer && earlier->platform == setting->platform;
    if (policy_applies(inheritance->policy, setting) &&
        !(same_table && earlier->key == SETTING_DENY))
        choices[which] =
            (struct capability_choice){{setting->key == SETTING_ALLOW, setting}, true, NULL};
    return true;
}

static bool apply_layer(struct inheritance *inheritance, const struct layer *layer,
                        struct capability_choice *choices)
{
    struct capability_choice inherited = choices[NETWORK];
    LIST_EACH (setting, &layer->settings)
        if ((setting->key == SETTING_ALLOW || setting->key == SETTING_DENY) &&
            !apply_setting(inheritance, setting, choices))
            return false;
    /* The default profile is the absence of a choice, so it undoes nobody's deny. */
    if (layer->kind == LAYER_BUILT_IN && text_equal(layer->name, "default")) {
        choices[NETWORK] = denies(&inherited) ? inherited : choices[NETWORK];
        choices[NETWORK].own = false;
    }
    return true;
}

static bool refuse_unknown(struct inheritance *inheritance, const char *name, struct location where)
{
    struct report *report = inheritance->host->report;
    text_list names = catalog_names(inheritance->host, inheritance->config);
    report_error(report, where, "unknown profile \"%s\"", name);
    if (!*name)
        return report_hint(report, "join profiles with one comma and no space, as in tool,git");
    if (merge_is_mode_name(name))
        return report_hint(report,
                           where.source ? "it is a mode; write sandbox_policy = \"%s\""
                                        : "it is a mode; write -s %s",
                           name);
    if (text_ends_with(name, ".toml"))
        return report_hint(
            report,
            "add a file with \"bulle profiles install FILE\", and then name it without .toml");
    if (!where.source && !text_nearest(name, &names))
        names = inheritance->policy->request->other_names;
    if (text_nearest(name, &names))
        return report_suggest(report, name, &names);
    return report_hint(report, "\"bulle profiles list\" names them all%s",
                       where.source ? "" : "; a command goes after --");
}

/* Whoever names a team's role "reviewer" may not know of the built-in one. A user who extends a
 * built-in profile is not told at each launch, and inheriting its name says that it is meant. */
static void note_merging(struct inheritance *inheritance, const struct profile *profile)
{
    const struct blob_use *use = &inheritance->policy->request->use;
    const struct layer *built_in = profile->layers.items[0], *own = profile->layers.items[1];
    const char *description = layer_value(built_in, SETTING_DESCRIPTION);
    if (!use->is_stored && !use->is_only_examined && *own->file != '/' &&
        !*inheritance->config->label)
        return;
    LIST_EACH (setting, &own->settings)
        if (setting->key == SETTING_INHERITS && text_equal(setting->value, profile->name))
            return;
    report_note(inheritance->host->report,
                "%s merges with the built-in profile \"%s\" (%s); rename it to stand alone, or add "
                "\"%s\" to its inherits",
                own->file, profile->name, description ? description : built_in->file,
                profile->name);
}

static bool load(struct inheritance *inheritance, struct profile *profile, struct location where)
{
    if (!catalog_load(inheritance->host, inheritance->config, profile->name, &profile->layers))
        return false;
    if (!profile->layers.count)
        return refuse_unknown(inheritance, profile->name, where);
    bool extends_built_in = profile->layers.items[0]->kind == LAYER_BUILT_IN;
    if (extends_built_in && profile->layers.count > 1)
        note_merging(inheritance, profile);
    LIST_EACH (layer, &profile->layers)
        LIST_EACH (setting, &(*layer)->settings)
            if (setting->key == SETTING_INHERITS && *setting->value &&
                !(extends_built_in && text_equal(setting->value, profile->name)) &&
                !add_parents(inheritance, profile, setting->value, setting->where))
                return false;
    LIST_EACH (layer, &profile->layers)
        if (!apply_layer(inheritance, *layer, profile->choices))
            return false;
    return true;
}

static struct profile *visit(struct inheritance *inheritance, const char *name,
                             struct location where)
{
    struct arena *arena = inheritance->host->arena;
    void **slot = table_enter(arena, &inheritance->known, name, strlen(name));
    struct profile *profile = *slot;
    if (profile && !profile->loading)
        return profile;
    LIST_PUSH(arena, &inheritance->chain, name);
    if (profile) {
        report_error(inheritance->host->report, where, "inheritance cycle: %s",
                     text_join(arena, &inheritance->chain, " -> "));
        report_hint(inheritance->host->report,
                    "remove \"%s\" here, and move what they share to a third profile", name);
        return NULL;
    }
    if (inheritance->chain.count > DEEPEST_INHERITANCE) {
        report_error(inheritance->host->report, where, "profiles inherit more than %d deep",
                     DEEPEST_INHERITANCE);
        return NULL;
    }
    *slot = profile = ARENA_NEW(arena, struct profile);
    *profile = (struct profile){.name = name, .loading = true};
    if (!load(inheritance, profile, where))
        return NULL;
    profile->loading = false;
    inheritance->chain.count--;
    return profile;
}

static bool add_parents(struct inheritance *inheritance, struct profile *child, const char *names,
                        struct location where)
{
    struct arena *arena = inheritance->host->arena;
    text_list list = text_split(arena, names, ',');
    LIST_EACH (name, &list) {
        struct profile *parent = visit(inheritance, text_trim(arena, *name), where);
        if (!parent)
            return false;
        LIST_PUSH(arena, &child->parents, parent);
        for (size_t which = 0; which < CAPABILITY_COUNT; which++)
            apply_choice(&child->choices[which], &parent->choices[which], parent->name);
    }
    return true;
}

/* Walking backwards, the first visit to a profile is its last mention. */
static void place_backwards(struct arena *arena, struct profile *profile, layer_list *layers)
{
    if (profile->placed)
        return;
    profile->placed = true;
    for (size_t i = profile->layers.count; i--;)
        LIST_PUSH(arena, layers, profile->layers.items[i]);
    for (size_t i = profile->parents.count; i--;)
        place_backwards(arena, profile->parents.items[i], layers);
}

static void decide(struct inheritance *inheritance, const struct capability_choice *configured,
                   const struct capability_choice *named)
{
    struct capability decided[CAPABILITY_COUNT];
    for (size_t which = 0; which < CAPABILITY_COUNT; which++) {
        bool vetoed = denies(&configured[which]);
        decided[which] = vetoed || !named[which].capability.origin ? configured[which].capability
                                                                   : named[which].capability;
        if (!vetoed && named[which].overruled)
            report_note(inheritance->host->report,
                        "%s stays off: \"%s\" only inherits its allow; put an allowing profile "
                        "last to undo the deny",
                        capability_names[which], named[which].overruled);
    }
    inheritance->policy->network = decided[NETWORK];
    inheritance->policy->unix_sockets = decided[UNIX_SOCKETS];
    inheritance->policy->loopback = decided[LOOPBACK];
}

bool merge_profiles(struct host *host, const struct config *config, struct location where,
                    struct policy *policy)
{
    struct inheritance inheritance = {.host = host, .config = config, .policy = policy};
    struct capability_choice configured[CAPABILITY_COUNT] = {0};
    struct profile named = {0};
    if (!apply_layer(&inheritance, config->top, configured) ||
        !add_parents(&inheritance, &named, policy->profiles, where))
        return false;
    decide(&inheritance, configured, named.choices);

    layer_list backwards = {0};
    place_backwards(host->arena, &named, &backwards);
    for (size_t i = backwards.count; i--;)
        LIST_PUSH(host->arena, &policy->layers, backwards.items[i]);
    return true;
}
