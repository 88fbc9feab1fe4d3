/* The blob is turned back into a policy, and resolved like any other. The rights come from the
 * records themselves: provenance only says whom to credit with them. */
#include "compiler/link.h"

#include "compiler/emit/seatbelt.h"
#include "grammar/entry/entry.h"
#include "stub/status.h"

static const struct setting *make_setting(struct arena *arena, enum setting_key key,
                                          const char *value, const struct origin *origin)
{
    struct setting *setting = ARENA_NEW(arena, struct setting);
    enum layer_kind kind =
        origin && text_starts_with(origin->file, "built-in:") ? LAYER_BUILT_IN : LAYER_PROFILE;
    *setting = (struct setting){
        key,
        PLATFORM_ANY,
        setting_rights_name(setting_rights(key)),
        value,
        {.line = origin ? origin->line : 0},
        layer_new(arena, kind, origin ? origin->profile : "unknown", origin ? origin->file : "")};
    return setting;
}

static void add_entry(struct arena *arena, struct policy *policy, const char *text, unsigned rights,
                      const struct origin *origin)
{
    enum setting_key key = SETTING_RO;
    while (setting_rights(key) != ((rights & BLOB_RIGHTS) | BLOB_READ))
        key++;
    LIST_PUSH(arena, &policy->entries, make_setting(arena, key, text, origin));
}

static void add_entries(struct arena *arena, struct policy *policy, const struct item *item,
                        const char *text)
{
    unsigned left = item->record.flags & BLOB_RIGHTS;
    LIST_EACH (origin, &item->origins) {
        add_entry(arena, policy, text, origin->rights & item->record.flags, origin);
        left &= ~(origin->rights | BLOB_READ);
    }
    if (left)
        add_entry(arena, policy, text, left, NULL);
}

static const char *entry_for_rule(struct arena *arena, const struct blob_record *rule)
{
    return text_format(arena, "%s%s%s%s%s%s", rule->flags & BLOB_SKIP_LINK ? "?" : "",
                       rule->flags & BLOB_CREATE ? "+" : "", blob_root_name(rule->root),
                       rule->size || !rule->root ? "/" : "", entry_escape(arena, rule->data),
                       rule->flags & BLOB_CREATE_DIRECTORY ? "/" : "");
}

/* A macOS rule has the rights of the profile, which is what was audited, and the markers of the
 * stored rule. With no stored rule it is a second spelling, or in a part that is copied. */
static void add_rule(struct arena *arena, struct policy *policy, const struct item *item)
{
    struct blob_record rule = item->record;
    if (policy->target == BLOB_MACOS) {
        if (!item->source)
            return;
        rule.flags = item->source->record.flags;
    }
    add_entries(arena, policy, item, entry_for_rule(arena, &rule));
}

/* The environment is copied, and is only needed here for the command's PATH and library path. */
static void add_variable(struct arena *arena, struct policy *policy,
                         const struct blob_record *record)
{
    size_t size = strcspn(record->data, "=");
    struct buffer value = {.arena = arena};
    for (const char *at = record->data[size] ? entry_escape(arena, record->data + size + 1) : "";
         *at; at++) {
        if (*at != BLOB_ROOT_MARK)
            buffer_add_char(&value, *at);
        else if (record->flags & BLOB_ENV_ROOTED && *++at < 'A' + BLOB_ROOT_PROCESS)
            buffer_format(&value, "${%s}", blob_root_name((enum blob_root)(*at - 'A')) + 1);
    }
    LIST_PUSH(arena, &policy->environment,
              (struct variable_rule){TIER_FLAG, record->kind, text_copy(arena, record->data, size),
                                     record->data[size] ? buffer_text(&value) : NULL,
                                     make_setting(arena, SETTING_ENV, "", NULL)});
}

static void add_deferred(struct arena *arena, struct policy *policy, const struct item *item)
{
    const struct blob_record *record = &item->record;
    if (record->kind == BLOB_DEFERRED_ENTRY)
        add_entries(arena, policy, item, record->data);
    if (record->kind == BLOB_DEFERRED_VARIABLE)
        LIST_PUSH(arena, &policy->path_variables,
                  make_setting(arena, SETTING_VAR, record->data, NULL));
    if (record->kind == BLOB_DEFERRED_LINKS && record->flags & BLOB_GRANT_COMMAND)
        policy->last[SETTING_ADD_EXEC] = make_setting(arena, SETTING_ADD_EXEC, "true", NULL);
    if (record->kind == BLOB_DEFERRED_LINKS && record->flags & BLOB_GRANT_LIBRARIES)
        policy->last[SETTING_ADD_LIBS] = make_setting(arena, SETTING_ADD_LIBS, "true", NULL);
}

static void recover_policy(struct arena *arena, const struct decoded *portable,
                           struct policy *policy)
{
    const struct item *workspace = decoded_first(portable, BLOB_WORKSPACE);
    *policy = (struct policy){.target = portable->blob.target,
                              .linking = true,
                              .command = decoded_command(arena, portable)};
    if (workspace)
        policy->workspace =
            text_concat(arena, workspace->record.root ? "~/" : "/", workspace->record.data);
    LIST_EACH (item, &portable->sections[BLOB_RULES])
        add_rule(arena, policy, item);
    LIST_EACH (item, &portable->sections[BLOB_DEFERRED])
        add_deferred(arena, policy, item);
    LIST_EACH (item, &portable->sections[BLOB_ENVIRONMENT])
        if (item->record.kind != BLOB_ENV_SEARCH)
            add_variable(arena, policy, &item->record);
}

static void copy_sections(struct emitter *emitter, const struct decoded *portable)
{
    for (enum blob_section section = 0; section < BLOB_PROVENANCE; section++) {
        if (section == BLOB_RULES || section == BLOB_DEFERRED || section == BLOB_WORKSPACE)
            continue;
        /* On macOS these stand for what is in the profile. */
        if (section == BLOB_SEATBELT || !portable->blob.counts[section])
            continue;
        LIST_EACH (item, &portable->sections[section]) {
            writer_add(&emitter->writer, section, item->record);
            LIST_EACH (origin, &item->origins)
                LIST_PUSH(emitter->arena, &emitter->origins, *origin);
        }
    }
}

/* The grants of the portable profile give way to the resolved ones, and the rest of it is copied.
 */
static bool link_seatbelt(struct emitter *emitter, const struct blob *portable)
{
    size_t index = 0;
    if (portable->counts[BLOB_SEATBELT] < 3)
        return report_failure(emitter->report, STATUS_POLICY, NOWHERE,
                              "the Seatbelt profile is not in the parts that bullec writes");
    BLOB_EACH (part, portable, BLOB_SEATBELT) {
        if (index++ != 1)
            writer_add(&emitter->writer, BLOB_SEATBELT, part);
        else if (!seatbelt_emit_grants(emitter, blob_first(portable, BLOB_NETWORK).flags &
                                                    BLOB_UNIX_SOCKETS))
            return false;
    }
    return true;
}

/* A hole with two spellings is read back as two, which share their origins. */
static void copy_hole_origins(struct emitter *emitter, const item_list *holes)
{
    LIST_EACH (hole, holes)
        if (hole == holes->items || hole[-1].origins.items != hole->origins.items)
            LIST_EACH (origin, &hole->origins)
                LIST_PUSH(emitter->arena, &emitter->origins, *origin);
}

bool link_in_memory(struct host *host, const struct decoded *portable, struct decoded *linked)
{
    struct policy policy;
    struct resolution resolution;
    struct blob blob;
    if (portable->blob.target != BLOB_NATIVE_TARGET)
        return report_failure(host->report, STATUS_POLICY, NOWHERE,
                              "%s is for %s, and must be linked there; this machine is %s",
                              portable->name, blob_target_name(portable->blob.target),
                              blob_target_name(BLOB_NATIVE_TARGET));
    if (decoded_is_linked(portable)) {
        *linked = *portable;
        return true;
    }
    recover_policy(host->arena, portable, &policy);
    if (!resolve(host, &policy, PURPOSE_FILE, &resolution))
        return false;
    struct emitter emitter = emitter_start(host->report, &policy, &resolution);
    copy_sections(&emitter, portable);
    emit_discoveries(&emitter);
    if (policy.target == BLOB_MACOS)
        copy_hole_origins(&emitter, &portable->sections[BLOB_HOLES]);
    if ((policy.target == BLOB_MACOS && !link_seatbelt(&emitter, &portable->blob)) ||
        !emitter_finish(&emitter, true, &blob))
        return false;
    decoded_from_blob(host->arena, portable->name, &blob, linked);
    return true;
}
