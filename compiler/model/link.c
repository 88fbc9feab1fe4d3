/* The blob's records become a policy, which goes through the compiler like any other. The rights
 * come from the records themselves: provenance only says whom to credit with them. */
#include "compiler/model/link.h"

#include "compiler/emit/compile.h"
#include "stub/blob/names.h"
#include "stub/system/status.h"

static const struct setting *make_setting(struct arena *arena, enum setting_key key,
                                          const char *name, const char *value,
                                          const struct origin *origin)
{
    struct setting *setting = ARENA_NEW(arena, struct setting);
    enum layer_kind kind = origin_is_built_in(origin) ? LAYER_BUILT_IN : LAYER_PROFILE;
    *setting = (struct setting){
        key,
        PLATFORM_ANY,
        name,
        value,
        {.line = origin ? origin->line : 0},
        layer_new(arena, kind, origin ? origin->profile : "unknown", origin ? origin->file : "")};
    return setting;
}

static const struct setting *make_grant(struct arena *arena, unsigned rights, const char *value,
                                        const struct origin *origin)
{
    return make_setting(arena, setting_key_for(rights), setting_rights_name(rights), value, origin);
}

/* One setting for each profile that gave some of the record's rights, and one for any rest. */
static setting_list grants_of(struct arena *arena, const struct item *item, const char *value)
{
    setting_list grants = {0};
    unsigned left = item->record.flags & BLOB_RIGHTS;
    LIST_EACH (origin, &item->origins) {
        LIST_PUSH(arena, &grants,
                  make_grant(arena, origin->rights & item->record.flags, value, origin));
        left &= ~(origin->rights | BLOB_READ);
    }
    if (left)
        LIST_PUSH(arena, &grants, make_grant(arena, left, value, NULL));
    return grants;
}

/* A macOS rule has the rights of the profile, which is what was audited, and the markers of the
 * stored rule. With no stored rule it is a second spelling, or in a part that is copied. */
static void add_rule(struct arena *arena, enum blob_target target, const struct item *item,
                     stored_path_list *list)
{
    const struct item *stored = target == BLOB_MACOS ? item->source : item;
    if (!stored)
        return;
    unsigned markers = stored->record.flags & ~(unsigned)BLOB_RIGHTS;
    setting_list grants = grants_of(arena, item, place_name(arena, item_place(item)));
    LIST_EACH (grant, &grants)
        LIST_PUSH(arena, list,
                  (struct stored_path){item_place(item), 0, setting_rights((*grant)->key) | markers,
                                       *grant, (unsigned)item->record.value});
}

/* A Seatbelt profile denies a path whether or not it exists. */
static void add_hole(struct arena *arena, enum blob_target target, const struct item *item,
                     stored_path_list *list)
{
    const struct blob_record *record = &item->record;
    bool is_socket = item->section == BLOB_SOCKETS, hides = record->kind == BLOB_HIDE;
    const struct setting *origin = make_setting(arena,
                                                is_socket ? SETTING_UNIX
                                                : hides   ? SETTING_HIDE
                                                          : SETTING_PROTECT,
                                                is_socket ? "unix"
                                                : hides   ? "hide"
                                                          : "protect",
                                                "", item_origin(item, 0));
    LIST_PUSH(arena, list,
              (struct stored_path){item_place(item), record->kind,
                                   record->flags | (target == BLOB_MACOS ? BLOB_SKIP_MISSING : 0),
                                   .origin = origin});
}

static struct stored_paths *recover_paths(struct arena *arena, const struct decoded *portable)
{
    struct stored_paths *stored = ARENA_NEW(arena, struct stored_paths);
    enum blob_target target = portable->blob.target;
    LIST_EACH (item, &portable->sections[BLOB_WORKSPACE])
        stored->workspace = item_place(item);
    LIST_EACH (item, &portable->sections[BLOB_RULES])
        add_rule(arena, target, item, &stored->grants);
    LIST_EACH (item, &portable->sections[BLOB_HOLES])
        add_hole(arena, target, item, &stored->holes);
    LIST_EACH (item, &portable->sections[BLOB_SOCKETS])
        add_hole(arena, target, item, &stored->sockets);
    LIST_EACH (item, &portable->sections[BLOB_REVEALS])
        LIST_PUSH(arena, &stored->reveals,
                  (struct stored_path){item_place(item), item->record.kind, item->record.flags,
                                       .origin = make_setting(arena, SETTING_REVEAL, "reveal", "",
                                                              item_origin(item, 0))});
    stored->needs = portable->blob.needs;
    return stored;
}

/* Such a record stands before NAME=FALLBACK, and says that NAME's own value is to replace that. */
static bool marks_fallback(const struct blob_record *record)
{
    return record->flags & BLOB_ENV_IF_SET &&
           !text_is_among(record->data, network_certificate_variables);
}

/* The environment is copied. It is needed here for its fallbacks, and for the command's PATH and
 * library path. */
static void add_variables(struct arena *arena, struct policy *policy, const item_list *items)
{
    LIST_EACH (item, items) {
        const struct blob_record *record = &item->record;
        const char *equals = strchr(record->data, '=');
        bool is_fallback = record->kind == BLOB_ENV_SET && item > items->items &&
                           marks_fallback(&item[-1].record) &&
                           names_equal(record->data, item[-1].record.data);
        if (record->kind != BLOB_ENV_SEARCH && !marks_fallback(record))
            LIST_PUSH(arena, &policy->environment,
                      (struct variable_rule){TIER_STORED, record->kind,
                                             text_until(arena, record->data, "="),
                                             equals ? equals + 1 : NULL,
                                             .has_root_marks = record->flags & BLOB_ENV_ROOTED,
                                             .is_fallback = is_fallback});
    }
}

static void turn_on(struct arena *arena, struct policy *policy, enum setting_key key)
{
    policy->last[key] = make_setting(arena, key, "", "true", NULL);
}

static void add_deferred(struct arena *arena, struct policy *policy, const struct item *item)
{
    const struct blob_record *record = &item->record;
    setting_list entries = record->kind == BLOB_DEFERRED_ENTRY
                               ? grants_of(arena, item, record->data)
                               : (setting_list){0};
    LIST_EACH (entry, &entries)
        LIST_PUSH(arena, &policy->entries, *entry);
    if (record->kind == BLOB_DEFERRED_VARIABLE)
        LIST_PUSH(arena, &policy->path_variables,
                  make_setting(arena, SETTING_VAR, "vars", record->data, NULL));
    if (record->kind == BLOB_DEFERRED_LINKS && record->flags & BLOB_GRANT_COMMAND)
        turn_on(arena, policy, SETTING_ADD_EXEC);
    if (record->kind == BLOB_DEFERRED_LINKS && record->flags & BLOB_GRANT_LIBRARIES)
        turn_on(arena, policy, SETTING_ADD_LIBS);
}

static const struct policy_request *recover_request(struct host *host,
                                                    const struct decoded *portable,
                                                    const struct link_purpose *purpose)
{
    struct config config;
    config_locate(host, purpose->configuration, &config);
    struct blob_use launch = {.command_is_optional = true},
                    stored = {.is_stored = true,
                              .is_only_examined = !purpose->output,
                              .keeps_provenance = true};
    struct policy_request *request =
        policy_request_new(host->arena, &config, purpose->is_launch ? launch : stored);
    request->strict =
        purpose->is_strict || blob_first(&portable->blob, BLOB_DEFERRED).flags & BLOB_LINK_STRICTLY;
    request->output = purpose->output;
    LIST_PUSH(host->arena, &request->inputs,
              purpose->trusted.path ? purpose->trusted
                                    : (struct named_input){"the portable blob", portable->name});
    LIST_EACH (file, &purpose->rules)
        LIST_PUSH(host->arena, &request->inputs, (struct named_input){"the rules", *file});
    return request;
}

static struct policy recover_policy(struct host *host, const struct decoded *portable,
                                    const struct link_purpose *purpose)
{
    struct stored_paths *paths = recover_paths(host->arena, portable);
    if (purpose->workspace)
        paths->workspace = (struct place){0};
    struct policy policy = {recover_request(host, portable, purpose), paths, portable->blob.target,
                            .workspace = purpose->workspace,
                            .command = decoded_command(host->arena, portable)};
    const struct item *view = decoded_first(portable, BLOB_PRIVATE);
    if (view)
        policy.private_view.level =
            view->record.kind == BLOB_PRIVATE_REQUIRED ? PRIVATE_REQUIRED : PRIVATE_PREFERRED;
    LIST_EACH (item, &portable->sections[BLOB_DEFERRED])
        add_deferred(host->arena, &policy, item);
    add_variables(host->arena, &policy, &portable->sections[BLOB_ENVIRONMENT]);
    return policy;
}

/* A macOS hole with two spellings is read back as two, which share their origins. */
static void copy_origins(struct arena *arena, const item_list *items, origin_list *origins)
{
    LIST_EACH (item, items)
        if (item == items->items || item[-1].origins.items != item->origins.items)
            LIST_EACH (origin, &item->origins)
                LIST_PUSH(arena, origins, *origin);
}

static void remove_origins(origin_list *origins, enum blob_section section, size_t index)
{
    size_t kept = 0;
    LIST_EACH (origin, origins) {
        if (origin->section == section && origin->index == index)
            continue;
        origin->index -= origin->section == section && origin->index > index;
        origins->items[kept++] = *origin;
    }
    origins->count = kept;
}

static void copy_section(struct host *host, const struct decoded *portable,
                         enum blob_section section, struct copied_sections *copied)
{
    size_t index = 0;
    copy_origins(host->arena, &portable->sections[section], &copied->origins);
    /* What was read back from a Seatbelt profile has origins, but is not stored as records. */
    if (!portable->blob.counts[section])
        return;
    BLOB_EACH (record, &portable->blob, section) {
        if (section == BLOB_ENVIRONMENT && record.flags & BLOB_ENV_IF_SET) {
            if (marks_fallback(&record) || !host_variable(host, record.data)) {
                remove_origins(&copied->origins, section, index);
                continue;
            }
            record.flags &= ~(unsigned)BLOB_ENV_IF_SET;
        }
        LIST_PUSH(host->arena, &copied->records, (struct copied_record){section, record});
        index++;
    }
}

bool link_blob_for(struct host *host, const struct decoded *portable,
                   const struct link_purpose *purpose, struct decoded *linked)
{
    struct compilation compilation;
    struct copied_sections copied = {.blob = &portable->blob};
    if (portable->blob.target != BLOB_NATIVE_TARGET)
        return report_failure(host->report, STATUS_POLICY, NOWHERE,
                              "%s is for %s, and must be linked there; this machine is %s",
                              portable->name, blob_target_name(portable->blob.target),
                              blob_target_name(BLOB_NATIVE_TARGET));
    if (decoded_is_linked(portable)) {
        *linked = *portable;
        return true;
    }
    for (enum blob_section section = 0; section < BLOB_SECTION_COUNT; section++)
        if (emit_copies_section(portable->blob.target, section))
            copy_section(host, portable, section, &copied);
    struct policy policy = recover_policy(host, portable, purpose);
    if (!compile_policy(host, &policy, &copied, &compilation))
        return false;
    decoded_from_blob(host->arena, portable->name, &compilation.blob, linked);
    return true;
}

bool link_blob(struct host *host, const struct decoded *portable, const char *output,
               struct decoded *linked)
{
    return link_blob_for(host, portable, &(struct link_purpose){.output = output}, linked);
}
