/* The two forms for people: what was asked for, and all that it resolved to. */
#include "compiler/bulle/show/summary.h"
#include "compiler/model/sections.h"

static const char *list_or_none(struct arena *arena, const text_list *list)
{
    return list->count ? text_join(arena, list, ", ") : "none";
}

static bool expands(const struct setting *entry)
{
    const char *text = entry->value + strspn(entry->value, "?+");
    size_t word = strspn(text, "abcdefghijklmnopqrstuvwxyz");
    return (word && text[word] == ':') || strchr(text, '*');
}

static const char *entry_with_count(const struct summary *summary, const struct setting *entry)
{
    const struct entry_result *result = summary->results;
    size_t count = 0;
    while (result->entry != entry)
        result++;
    LIST_EACH (resolved, &result->paths)
        if ((*resolved)->real && summary_effective_rights(summary, *resolved))
            count += text_equal((*resolved)->named, (*resolved)->real) ? 1 : 2;
    if (summary->policy->portable)
        return text_concat(summary->arena, entry->value, " (deferred)");
    return text_format(summary->arena, "%s (%zu path%s)", entry->value, count,
                       count == 1 ? "" : "s");
}

static const char *setting_text(struct arena *arena, const struct setting *setting,
                                const struct summary *summary)
{
    const char *text = setting->value;
    if (setting->key == SETTING_ENV)
        text = text_until(arena, text, "=");
    if (summary)
        return setting_rights(setting->key) && expands(setting) ? entry_with_count(summary, setting)
                                                                : text;
    return !setting->platform
               ? text
               : text_concat(arena, text,
                             setting->platform == PLATFORM_LINUX ? " [linux]" : " [macos]");
}

/* A profile that is only inherited gets its entries and no more, to keep the list short. */
static bool is_background(const struct layer *layer, const struct summary *summary)
{
    if (!summary || layer->kind != LAYER_BUILT_IN)
        return false;
    text_list named = text_split(summary->arena, summary->policy->profiles, ',');
    return !text_list_has(&named, layer->name);
}

static bool is_shown(const struct layer *layer, const struct summary *summary, enum setting_key key)
{
    return is_background(layer, summary) ? setting_has_trait(key, TRAIT_ALWAYS_SHOWN)
                                         : !setting_has_trait(key, TRAIT_NOT_SHOWN);
}

/* Grants with the same rights share a line. */
static enum setting_key line_of(enum setting_key key)
{
    return setting_rights(key) ? setting_key_for(setting_rights(key)) : key;
}

void show_layer(struct buffer *text, const struct layer *layer, const struct summary *summary)
{
    for (enum setting_key key = 0; key < SETTING_KEY_COUNT; key++) {
        text_list values = {0};
        const char *name = NULL;
        if (setting_has_trait(key, TRAIT_ALWAYS_SHOWN) && !is_background(layer, summary))
            name = setting_rights(key) ? setting_rights_name(setting_rights(key)) : "env";
        LIST_EACH (setting, &layer->settings) {
            if (line_of(setting->key) != key ||
                (summary && !policy_applies(summary->policy, setting)))
                continue;
            LIST_PUSH(text->arena, &values, setting_text(text->arena, setting, summary));
            name = setting->name + strspn(setting->name, "-");
        }
        if (name && is_shown(layer, summary, key))
            buffer_add_line(text, "    %s: %s", name, list_or_none(text->arena, &values));
    }
}

static void add_list(struct summary *summary, const char *heading, const text_list *items)
{
    buffer_add_line(&summary->text, "  %s:%s", heading, items->count ? "" : " none");
    LIST_EACH (item, items)
        buffer_add_line(&summary->text, "    %s", *item);
}

static void add_section(struct summary *summary, const char *heading, enum blob_section section)
{
    text_list lines = {0};
    LIST_EACH (item, &summary->decoded.sections[section])
        LIST_PUSH(summary->arena, &lines, describe_item(summary->arena, item));
    if (lines.count)
        add_list(summary, heading, &lines);
}

static void add_common_lines(struct summary *summary)
{
    const struct policy *policy = summary->policy;
    const char *access = !policy_grants_workspace(policy) ? "no grant of its own"
                         : policy->mode || policy_is_on(policy, SETTING_WORKSPACE_EXEC) ? "rwx"
                                                                                        : "rw";
    buffer_add_line(&summary->text, "  workspace: %s (%s)",
                    summary->compilation->resolution.workspace, access);
    buffer_add_line(&summary->text, "  command: %s",
                    policy->command.count ? text_shell_line(summary->arena, &policy->command)
                                          : "none");
    if (policy->target == BLOB_MACOS)
        add_list(summary, "mach services", &policy->mach_services);
    if (policy->mode)
        buffer_add_line(&summary->text, "  sandbox: %s", policy_mode_name(policy));
    SECTION_EACH (type) {
        if (type->add_to_summary)
            type->add_to_summary(&summary->text, &summary->decoded);
        else if (type->short_heading)
            add_section(summary, type->short_heading, type->section);
    }
    if (summary->host_list.detail)
        buffer_add_line(&summary->text, "  hosts are held by %s", summary->host_list.detail);
    if (summary->host_list.problem)
        buffer_add_line(&summary->text, "  THE RUN IS REFUSED ON THIS MACHINE: %s",
                        summary->host_list.problem);
    if (summary->kept_home)
        buffer_add_line(&summary->text, "  kept home: %s", summary->kept_home);
    if (summary->view_problem)
        buffer_add_line(&summary->text, "  NO PRIVATE VIEW ON THIS MACHINE: %s",
                        summary->view_problem);
    buffer_add_line(&summary->text, "  environment (resolved keys): %s",
                    list_or_none(summary->arena, &summary->variables));
    if (summary->limits.count)
        buffer_add_line(&summary->text, "  limits:");
    LIST_EACH (limit, &summary->limits)
        buffer_add_line(&summary->text, "    %-8s %-7s (%s%s)",
                        text_concat(summary->arena, limit->name, ":"), limit->value,
                        limit->problem ? "NOT ENFORCED — " : "",
                        limit->problem ? limit->problem : limit->mechanism);
    if (summary->open_here.count)
        add_list(summary, "open on this kernel", &summary->open_here);
}

static size_t count_runtime_paths(const struct summary *summary)
{
    text_list paths = {0};
    LIST_EACH (resolved, &summary->compilation->resolution.paths)
        if (resolved->cause >= CAUSE_INTERPRETER && resolved->outcome == OUTCOME_GRANTED)
            LIST_PUSH(summary->arena, &paths, resolved->real);
    text_list_sort(&paths);
    return paths.count;
}

void summary_add_intent(struct summary *summary)
{
    const struct policy *policy = summary->policy;
    buffer_add_line(
        &summary->text,
        "bulle profile \"%s\" intent (--all for the fully resolved view):", policy->profiles);
    LIST_EACH (layer, &policy->layers) {
        bool contributes = false;
        LIST_EACH (setting, &(*layer)->settings)
            contributes |= is_shown(*layer, summary, setting->key) &&
                           setting->key != SETTING_PROFILE && policy_applies(policy, setting);
        if (!contributes && (*layer)->kind != LAYER_PROFILE)
            continue;
        buffer_add_line(&summary->text, "  %s:", (*layer)->name);
        show_layer(&summary->text, *layer, summary);
    }
    add_common_lines(summary);
    size_t count = count_runtime_paths(summary);
    if (count)
        buffer_add_line(&summary->text, "  runtime libraries of %s: %zu path%s (--all lists them)",
                        policy->command.count ? path_name(policy->command.items[0])
                                              : "its programs",
                        count, count == 1 ? "" : "s");
    buffer_add_line(&summary->text, "  open on every kernel: %zu things (--all lists them)",
                    summary->open_always.count);
}

static void add_result(struct summary *summary, const struct entry_result *result)
{
    const struct resolved_path *first = result->paths.items[0];
    unsigned own = setting_rights(result->entry->key),
             effective = summary_effective_rights(summary, first);
    const char *more = result->paths.count > 1
                           ? text_format(summary->arena, " (+%zu more)", result->paths.count - 1)
                           : "";
    const char *wider = effective & ~own ? text_format(summary->arena, " (effective: %s)",
                                                       setting_rights_name(effective))
                                         : "";
    bool says_where =
        first->real &&
        !text_equal(first->real, result->entry->value + strspn(result->entry->value, "?+"));
    buffer_add_line(&summary->text, "    %-4s %-28s → %s%s%s%s%s", setting_rights_name(own),
                    result->entry->value, summary_outcome(summary->arena, first),
                    says_where ? " " : "", says_where ? first->real : "", more, wider);
}

void summary_add_resolved(struct summary *summary)
{
    buffer_add_line(&summary->text, "bulle profile \"%s\" permissions:", summary->policy->profiles);
    buffer_add_line(&summary->text, "  backend: %s", summary->back_end);
    for (size_t list = 0; list < GRANT_LIST_COUNT; list++)
        add_list(summary, setting_rights_name(setting_rights(grant_lists[list])),
                 &summary->granted[list]);
    add_common_lines(summary);
    add_list(summary, "open on every kernel", &summary->open_always);
    buffer_add_line(&summary->text, "  resolution:%s",
                    summary->policy->entries.count ? "" : " no entries");
    for (size_t i = 0; i < summary->policy->entries.count; i++)
        add_result(summary, &summary->results[i]);
}
