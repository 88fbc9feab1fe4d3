/* Follows `inherits`. Each profile is read and judged once however many ways it is reached, and
 * merges at the last place where it is named, as if every mention were written out in full. */
#include "compiler/merge/stages.h"
#include "compiler/source/catalog.h"

enum { DEEPEST_INHERITANCE = 64 };
enum capability { NETWORK, UNIX_SOCKETS, LOOPBACK, CAPABILITY_COUNT };

static const char *const capability_names[CAPABILITY_COUNT] = {"network", "unix-sockets",
                                                               "loopback"};

struct opinion {
    struct verdict verdict;
    bool own;              /* said by the profile itself, not by one that it inherits */
    const char *overruled; /* a later profile whose inherited allow did not undo this deny */
};

struct profile {
    const char *name;
    layer_list layers;
    LIST(struct profile *) parents;
    struct opinion opinions[CAPABILITY_COUNT];
    bool loading, placed;
};

struct family {
    struct host *host;
    const struct config *config;
    struct policy *policy;
    struct table known;
    text_list chain;
};

static bool add_parents(struct family *family, struct profile *child, const char *names,
                        struct location where);

/* A deny is undone only by a profile that itself says allow. */
static void hear(struct opinion *opinion, const struct opinion *later, const char *name)
{
    if (!later->verdict.origin)
        return;
    bool denied = opinion->verdict.origin && !opinion->verdict.allowed;
    if (denied && later->verdict.allowed && !later->own)
        opinion->overruled = name;
    else
        *opinion = (struct opinion){.verdict = later->verdict};
}

static bool hear_setting(struct family *family, const struct setting *setting,
                         struct opinion *opinions)
{
    text_list names = {(const char **)capability_names, CAPABILITY_COUNT, CAPABILITY_COUNT};
    size_t which = 0;
    while (which < CAPABILITY_COUNT && !text_equal(capability_names[which], setting->value))
        which++;
    if (which == CAPABILITY_COUNT) {
        report_error(family->host->report, setting->where, "unknown capability \"%s\"",
                     setting->value);
        return report_suggest(family->host->report, setting->value, &names);
    }
    /* Within one table, deny wins whichever line comes first. */
    const struct setting *earlier = opinions[which].verdict.origin;
    bool same_table =
        earlier && earlier->layer == setting->layer && earlier->platform == setting->platform;
    if (policy_applies(family->policy, setting) && !(same_table && earlier->key == SETTING_DENY))
        opinions[which] = (struct opinion){{setting->key == SETTING_ALLOW, setting}, true, NULL};
    return true;
}

static bool hear_layer(struct family *family, const struct layer *layer, struct opinion *opinions)
{
    LIST_EACH (setting, &layer->settings)
        if ((setting->key == SETTING_ALLOW || setting->key == SETTING_DENY) &&
            !hear_setting(family, setting, opinions))
            return false;
    /* The default profile is the absence of a choice, so it undoes nobody's deny. */
    if (layer->kind == LAYER_BUILT_IN && text_equal(layer->name, "default"))
        opinions[NETWORK].own = false;
    return true;
}

static bool refuse_unknown(struct family *family, const char *name, struct location where)
{
    struct report *report = family->host->report;
    text_list names = catalog_names(family->host, family->config);
    report_error(report, where, "unknown profile \"%s\"", name);
    if (!where.source && !text_nearest(name, &names))
        names = request_subcommands(report);
    if (text_nearest(name, &names))
        return report_suggest(report, name, &names);
    return report_hint(report, "\"bulle profiles list\" names them all%s",
                       where.source ? "" : "; a command goes after --");
}

static bool load(struct family *family, struct profile *profile, struct location where)
{
    if (!catalog_load(family->host, family->config, profile->name, &profile->layers))
        return false;
    if (!profile->layers.count)
        return refuse_unknown(family, profile->name, where);
    bool extends_built_in = profile->layers.items[0]->kind == LAYER_BUILT_IN;
    LIST_EACH (layer, &profile->layers)
        LIST_EACH (setting, &(*layer)->settings)
            if (setting->key == SETTING_INHERITS && *setting->value &&
                !(extends_built_in && text_equal(setting->value, profile->name)) &&
                !add_parents(family, profile, setting->value, setting->where))
                return false;
    LIST_EACH (layer, &profile->layers)
        if (!hear_layer(family, *layer, profile->opinions))
            return false;
    return true;
}

static struct profile *visit(struct family *family, const char *name, struct location where)
{
    struct arena *arena = family->host->arena;
    void **slot = table_enter(arena, &family->known, name, strlen(name));
    struct profile *profile = *slot;
    if (profile && !profile->loading)
        return profile;
    LIST_PUSH(arena, &family->chain, name);
    if (profile) {
        report_error(family->host->report, where, "inheritance cycle: %s",
                     text_join(arena, &family->chain, " -> "));
        report_hint(family->host->report,
                    "remove \"%s\" here, and move what they share to a third profile", name);
        return NULL;
    }
    if (family->chain.count > DEEPEST_INHERITANCE) {
        report_error(family->host->report, where, "profiles inherit more than %d deep",
                     DEEPEST_INHERITANCE);
        return NULL;
    }
    *slot = profile = ARENA_NEW(arena, struct profile);
    *profile = (struct profile){.name = name, .loading = true};
    if (!load(family, profile, where))
        return NULL;
    profile->loading = false;
    family->chain.count--;
    return profile;
}

static bool add_parents(struct family *family, struct profile *child, const char *names,
                        struct location where)
{
    struct arena *arena = family->host->arena;
    text_list list = text_split(arena, names, ',');
    LIST_EACH (name, &list) {
        struct profile *parent = visit(family, text_trim(arena, *name), where);
        if (!parent)
            return false;
        LIST_PUSH(arena, &child->parents, parent);
        for (size_t which = 0; which < CAPABILITY_COUNT; which++)
            hear(&child->opinions[which], &parent->opinions[which], parent->name);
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

static void decide(struct family *family, const struct opinion *configured,
                   const struct opinion *named)
{
    struct verdict verdicts[CAPABILITY_COUNT];
    for (size_t which = 0; which < CAPABILITY_COUNT; which++) {
        bool vetoed = configured[which].verdict.origin && !configured[which].verdict.allowed;
        verdicts[which] = vetoed || !named[which].verdict.origin ? configured[which].verdict
                                                                 : named[which].verdict;
        if (!vetoed && named[which].overruled)
            report_note(family->host->report,
                        "%s stays off: \"%s\" only inherits its allow; put an allowing profile "
                        "last to undo the deny",
                        capability_names[which], named[which].overruled);
    }
    family->policy->network = verdicts[NETWORK];
    family->policy->unix_sockets = verdicts[UNIX_SOCKETS];
    family->policy->loopback = verdicts[LOOPBACK];
}

bool merge_profiles(struct host *host, const struct config *config, struct location where,
                    struct policy *policy)
{
    struct family family = {.host = host, .config = config, .policy = policy};
    struct opinion configured[CAPABILITY_COUNT] = {0};
    struct profile named = {0};
    if (!hear_layer(&family, config->top, configured) ||
        !add_parents(&family, &named, policy->profiles, where))
        return false;
    decide(&family, configured, named.opinions);

    layer_list backwards = {0};
    place_backwards(host->arena, &named, &backwards);
    for (size_t i = backwards.count; i--;)
        LIST_PUSH(host->arena, &policy->layers, backwards.items[i]);
    return true;
}
