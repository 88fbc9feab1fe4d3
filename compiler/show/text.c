/* The two views for people: what was asked for, and all that it resolved to. */
#include "compiler/audit/describe.h"
#include "compiler/show/view.h"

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

static const char *entry_with_count(const struct view *view, const struct setting *entry)
{
    const struct entry_result *result = view->results;
    size_t count = 0;
    while (result->entry != entry)
        result++;
    LIST_EACH (finding, &result->findings)
        if ((*finding)->real && view_effective_rights(view, *finding))
            count += text_equal((*finding)->named, (*finding)->real) ? 1 : 2;
    if (view->policy->portable)
        return text_concat(view->arena, entry->value, " (deferred)");
    return text_format(view->arena, "%s (%zu path%s)", entry->value, count, count == 1 ? "" : "s");
}

static const char *setting_text(struct arena *arena, const struct setting *setting,
                                const struct view *view)
{
    const char *text = setting->value;
    if (setting->key == SETTING_ENV)
        text = text_until(arena, text, "=");
    if (view)
        return setting_rights(setting->key) && expands(setting) ? entry_with_count(view, setting)
                                                                : text;
    return !setting->platform
               ? text
               : text_concat(arena, text,
                             setting->platform == PLATFORM_LINUX ? " [linux]" : " [macos]");
}

/* A profile that is only inherited gets its entries and no more, to keep the view short. */
static bool is_background(const struct layer *layer, const struct view *view)
{
    if (!view || layer->kind != LAYER_BUILT_IN)
        return false;
    text_list named = text_split(view->arena, view->policy->profiles, ',');
    return !text_list_has(&named, layer->name);
}

void view_add_layer(struct buffer *text, const struct layer *layer, const struct view *view)
{
    static const char *const always[] = {"ro", "rox", "rw", "rwx", "env"};
    bool brief = is_background(layer, view);
    for (enum setting_key key = 0; key < (brief ? COUNT_OF(always) : SETTING_FIRST_FLAG_ONLY);
         key++) {
        text_list values = {0};
        const char *name = key < COUNT_OF(always) && !brief ? always[key] : NULL;
        LIST_EACH (setting, &layer->settings) {
            if (setting->key != key || (view && !policy_applies(view->policy, setting)))
                continue;
            LIST_PUSH(text->arena, &values, setting_text(text->arena, setting, view));
            name = setting->name + strspn(setting->name, "-");
        }
        if (name && key != SETTING_TITLE && key != SETTING_DESCRIPTION)
            buffer_add_line(text, "    %s: %s", name, list_or_none(text->arena, &values));
    }
}

static void add_list(struct view *view, const char *heading, const text_list *items)
{
    buffer_add_line(&view->text, "  %s:%s", heading, items->count ? "" : " none");
    LIST_EACH (item, items)
        buffer_add_line(&view->text, "    %s", *item);
}

static void add_section(struct view *view, const char *heading, enum blob_section section)
{
    text_list lines = {0};
    LIST_EACH (item, &view->decoded.sections[section])
        LIST_PUSH(view->arena, &lines, describe_item(view->arena, item));
    if (lines.count)
        add_list(view, heading, &lines);
}

static void add_summary(struct view *view)
{
    const struct policy *policy = view->policy;
    const char *access = !policy_grants_workspace(policy) ? "no grant of its own"
                         : policy->mode || policy_is_on(policy, SETTING_WORKSPACE_EXEC) ? "rwx"
                                                                                        : "rw";
    buffer_add_line(&view->text, "  workspace: %s (%s)", view->compilation->resolution.workspace,
                    access);
    buffer_add_line(&view->text, "  command: %s",
                    policy->command.count ? text_shell_line(view->arena, &policy->command)
                                          : "none");
    if (policy->target == BLOB_MACOS)
        add_list(view, "mach services", &policy->mach_services);
    if (policy->mode)
        buffer_add_line(&view->text, "  sandbox: %s", policy_mode_name(policy));
    add_section(view, "holes", BLOB_HOLES);
    add_section(view, "view", BLOB_VIEW);
    buffer_add_line(&view->text, "  network: %s", view->network);
    add_section(view, "ports", BLOB_PORTS);
    add_section(view, "hosts", BLOB_HOSTS);
    add_section(view, "sockets", BLOB_SOCKETS);
    buffer_add_line(&view->text, "  environment (resolved keys): %s",
                    list_or_none(view->arena, &view->variables));
    if (view->limits.count)
        buffer_add_line(&view->text, "  limits:");
    LIST_EACH (limit, &view->limits)
        buffer_add_line(&view->text, "    %-8s %-7s (%s%s)",
                        text_concat(view->arena, limit->name, ":"), limit->value,
                        limit->problem ? "NOT ENFORCED — " : "",
                        limit->problem ? limit->problem : limit->mechanism);
    if (view->open_here.count)
        add_list(view, "open on this kernel", &view->open_here);
}

static size_t count_runtime_paths(const struct view *view)
{
    text_list paths = {0};
    LIST_EACH (finding, &view->compilation->resolution.findings)
        if (finding->cause >= CAUSE_INTERPRETER && finding->outcome == OUTCOME_GRANTED)
            LIST_PUSH(view->arena, &paths, finding->real);
    text_list_sort(&paths);
    return paths.count;
}

void view_add_intent(struct view *view)
{
    const struct policy *policy = view->policy;
    buffer_add_line(&view->text, "bulle profile \"%s\" intent (--all for the fully resolved view):",
                    policy->profiles);
    LIST_EACH (layer, &policy->layers) {
        bool contributes = false;
        LIST_EACH (setting, &(*layer)->settings)
            contributes |= setting->key < (is_background(*layer, view) ? SETTING_ENV + 1
                                                                       : SETTING_FIRST_FLAG_ONLY) &&
                           setting->key != SETTING_PROFILE && setting->key != SETTING_DESCRIPTION &&
                           policy_applies(policy, setting);
        if (!contributes && (*layer)->kind != LAYER_PROFILE)
            continue;
        buffer_add_line(&view->text, "  %s:", (*layer)->name);
        view_add_layer(&view->text, *layer, view);
    }
    add_summary(view);
    size_t count = count_runtime_paths(view);
    if (count)
        buffer_add_line(&view->text, "  runtime libraries of %s: %zu path%s (--all lists them)",
                        policy->command.count ? path_name(policy->command.items[0])
                                              : "its programs",
                        count, count == 1 ? "" : "s");
    buffer_add_line(&view->text, "  open on every kernel: %zu things (--all lists them)",
                    view->open_always.count);
}

static void add_result(struct view *view, const struct entry_result *result)
{
    const struct finding *first = result->findings.items[0];
    unsigned own = setting_rights(result->entry->key),
             effective = view_effective_rights(view, first);
    const char *more = result->findings.count > 1
                           ? text_format(view->arena, " (+%zu more)", result->findings.count - 1)
                           : "";
    const char *wider = effective & ~own ? text_format(view->arena, " (effective: %s)",
                                                       setting_rights_name(effective))
                                         : "";
    bool says_where =
        first->real &&
        !text_equal(first->real, result->entry->value + strspn(result->entry->value, "?+"));
    buffer_add_line(&view->text, "    %-4s %-28s → %s%s%s%s%s", setting_rights_name(own),
                    result->entry->value, view_outcome(view->arena, first), says_where ? " " : "",
                    says_where ? first->real : "", more, wider);
}

void view_add_resolved(struct view *view)
{
    buffer_add_line(&view->text, "bulle profile \"%s\" permissions:", view->policy->profiles);
    buffer_add_line(&view->text, "  backend: %s", view->back_end);
    for (enum setting_key key = SETTING_RO; key <= SETTING_RWX; key++)
        add_list(view, setting_rights_name(setting_rights(key)), &view->paths[key]);
    add_summary(view);
    add_list(view, "open on every kernel", &view->open_always);
    buffer_add_line(&view->text, "  resolution:%s",
                    view->policy->entries.count ? "" : " no entries");
    for (size_t i = 0; i < view->policy->entries.count; i++)
        add_result(view, &view->results[i]);
}
