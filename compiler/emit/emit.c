#include "compiler/emit/emit.h"

#include "compiler/emit/filters.h"
#include "compiler/emit/seatbelt.h"
#include "compiler/merge/limits.h"
#include "stub/blob/names.h"
#include "stub/system/status.h"

void emit_record(struct emitter *emitter, enum blob_section section, struct blob_record record,
                 struct origin origin)
{
    origin.section = section;
    origin.index = writer_add(&emitter->writer, section, record);
    if (origin.profile && emitter->policy->request->use.keeps_provenance)
        LIST_PUSH(emitter->arena, &emitter->origins, origin);
}

static void emit_place(struct emitter *emitter, enum blob_section section, unsigned kind,
                       struct place place)
{
    if (place.path)
        writer_add(&emitter->writer, section,
                   (struct blob_record){kind, place.root, .data = place.path});
}

static void emit_search_directories(struct emitter *emitter)
{
    struct table seen = {0};
    LIST_EACH (place, &emitter->resolution->leading_directories)
        writer_add(&emitter->writer, BLOB_ENVIRONMENT,
                   (struct blob_record){BLOB_ENV_SEARCH, place->root, BLOB_ENV_LEADING,
                                        .data = place->path});
    LIST_EACH (place, &emitter->resolution->search_directories)
        if (table_add(emitter->arena, &seen, place_name(emitter->arena, *place)))
            emit_place(emitter, BLOB_ENVIRONMENT, BLOB_ENV_SEARCH, *place);
}

static struct blob_record assignment_of(struct arena *arena, const char *name,
                                        const struct value *value)
{
    return (struct blob_record){
        BLOB_ENV_SET, .flags = value->rooted ? BLOB_ENV_ROOTED : 0,
        .data = text_concat(arena, text_concat(arena, name, "="), value->marked)};
}

static void emit_environment(struct emitter *emitter)
{
    for (size_t i = 0; i < emitter->policy->environment.count; i++) {
        const struct variable_rule *rule = &emitter->policy->environment.items[i];
        const struct value *value = &emitter->resolution->values[i];
        struct blob_record record = {rule->kind,
                                     .flags = rule->tier == TIER_SECRET ? BLOB_ENV_SECRET : 0,
                                     .data = rule->name};
        record.flags |= rule->pass_flags;
        if (value->is_left_to_link && emitter->resolution->needs_link)
            emit_record(
                emitter, BLOB_ENVIRONMENT,
                (struct blob_record){BLOB_ENV_PASS, .flags = BLOB_ENV_IF_SET, .data = rule->name},
                origin_of(rule->origin, NULL));
        if (rule->kind == BLOB_ENV_SET && !value->marked)
            continue;
        if (rule->kind == BLOB_ENV_SET)
            record = assignment_of(emitter->arena, rule->name, value);
        emit_record(emitter, BLOB_ENVIRONMENT, record, origin_of(rule->origin, NULL));
    }
}

static void emit_command(struct emitter *emitter)
{
    LIST_EACH (word, &emitter->policy->command)
        writer_add(&emitter->writer, BLOB_COMMAND,
                   (struct blob_record){BLOB_ARGUMENT, .data = *word});
}

static void emit_limits(struct emitter *emitter)
{
    const struct policy *policy = emitter->policy;
    for (unsigned kind = 0; kind < BLOB_LIMIT_COUNT; kind++) {
        bool may_warn = blob_record_needs(BLOB_LIMITS, kind) & BLOB_NEEDS_CGROUP;
        struct blob_record record = {
            kind,
            .flags =
                may_warn && policy_is_on(policy, SETTING_STRICT_LIMITS) ? BLOB_LIMIT_STRICT : 0,
            .value = policy->limits[kind]};
        if (record.value)
            emit_record(emitter, BLOB_LIMITS, record,
                        origin_of(policy->last[limit_types[kind].key], NULL));
    }
}

static void emit_launch_choices(struct emitter *emitter)
{
    const struct policy *policy = emitter->policy;
    LIST_EACH (parameter, &policy->parameters)
        emit_record(emitter, BLOB_PARAMETERS, (struct blob_record){.data = parameter->name},
                    origin_of(parameter->origin, NULL));
    if (policy_is_on(policy, SETTING_FRESH_TEMP))
        emit_record(emitter, BLOB_FRESH_TEMP, (struct blob_record){0},
                    origin_of(policy->last[SETTING_FRESH_TEMP], NULL));
}

static unsigned filter_traits(const struct policy *policy)
{
    static const unsigned networks[] = {FILTER_NO_INTERNET, 0, FILTER_TCP_CLIENT, FILTER_IP_ONLY};
    unsigned traits = networks[policy->reach];
    LIST_EACH (port, &policy->ports)
        traits = port->kind == BLOB_PORT_BIND ? FILTER_TCP_ONLY : traits;
    for (unsigned kind = 0; kind < BLOB_LIMIT_COUNT; kind++)
        traits |=
            policy->limits[kind] && blob_record_needs(BLOB_LIMITS, kind) & BLOB_NEEDS_SUPERVISOR
                ? FILTER_STAYS_IN_CGROUP
                : 0;
    return traits | (policy->unix_sockets.allowed ? 0 : FILTER_NO_UNIX) |
           (policy->mode == MODE_READ_ONLY ? FILTER_NO_METADATA : 0);
}

static void emit_filters(struct emitter *emitter)
{
    const struct policy *policy = emitter->policy;
    unsigned traits = filter_traits(policy);
    const char *previous = NULL;
    for (size_t range = 0; range < FILTER_RANGE_COUNT; range++) {
        struct blob_record filter = filter_for(policy->target, traits, filter_first_abi(range));
        if (filter.data != previous)
            writer_add(&emitter->writer, BLOB_FILTERS, filter);
        previous = filter.data;
    }
}

bool emit_copies_section(enum blob_target target, enum blob_section section)
{
    switch (section) {
    case BLOB_WORKSPACE:
    case BLOB_RULES:
    case BLOB_SOCKETS:
    case BLOB_REVEALS:
    case BLOB_OWNED_COPIES:
    case BLOB_DEFERRED:
    case BLOB_SEATBELT:
    case BLOB_PROVENANCE:
        return false;
    case BLOB_HOLES:
        /* On macOS they are parts of the Seatbelt profile, which are kept. */
        return target == BLOB_MACOS;
    default:
        return true;
    }
}

/* An assignment that was only a fallback gets the value that linking found. */
static struct blob_record linked_record(const struct emitter *emitter,
                                        const struct copied_record *copy)
{
    const struct policy *policy = emitter->policy;
    bool assigns = copy->section == BLOB_ENVIRONMENT && copy->record.kind == BLOB_ENV_SET;
    for (size_t i = 0; assigns && i < policy->environment.count; i++) {
        const struct variable_rule *rule = &policy->environment.items[i];
        if (rule->is_fallback && names_equal(copy->record.data, rule->name))
            return assignment_of(emitter->arena, rule->name, &emitter->resolution->values[i]);
    }
    return copy->record;
}

static void copy_sections(struct emitter *emitter, const struct copied_sections *copied)
{
    LIST_EACH (copy, &copied->records)
        writer_add(&emitter->writer, copy->section, linked_record(emitter, copy));
    LIST_EACH (origin, &copied->origins)
        LIST_PUSH(emitter->arena, &emitter->origins, *origin);
}

/* What merging decided. */
static bool emit_merged(struct emitter *emitter)
{
    const struct policy *policy = emitter->policy;
    bool for_linux = policy->target != BLOB_MACOS;
    if (for_linux && !filter_for(policy->target, 0, 1).size)
        return report_error(
            emitter->report, NOWHERE,
            "this bullec was built without libseccomp, so it cannot compile for Linux");
    writer_add(&emitter->writer, BLOB_TARGET, (struct blob_record){.kind = policy->target});
    emit_environment(emitter);
    emit_command(emitter);
    emit_limits(emitter);
    emit_deferred(emitter);
    LIST_EACH (label, &policy->request->labels)
        writer_add(&emitter->writer, BLOB_LABELS, (struct blob_record){.data = *label});
    if (for_linux) {
        emit_launch_choices(emitter);
        emit_private_choice(emitter);
        emit_network(emitter);
        emit_filters(emitter);
    }
    /* A Mac that needs Seatbelt for anything cannot do without it. */
    if (policy->mode == MODE_EXTERNAL &&
        (for_linux || (policy->network.allowed && !emitter->resolution->holes.count)))
        writer_add(&emitter->writer, BLOB_OUTER, (struct blob_record){0});
    return true;
}

/* What resolving found. It comes last in each section that it adds to. */
static void emit_resolved(struct emitter *emitter)
{
    emit_place(emitter, BLOB_WORKSPACE, 0, emitter->resolution->stored_workspace);
    emit_rules(emitter);
    emit_view(emitter);
    emit_search_directories(emitter);
    emit_place(emitter, BLOB_COMMAND, BLOB_PROGRAM, emitter->resolution->program);
    if (emitter->policy->target == BLOB_MACOS)
        return;
    emit_holes_and_sockets(emitter);
    emit_private_paths(emitter);
}

static bool finish(struct emitter *emitter, struct blob *blob)
{
    struct blob_error error;
    const struct blob_use *use = &emitter->policy->request->use;
    if (use->keeps_provenance)
        provenance_write(&emitter->writer, &emitter->origins);
    struct buffer bytes = writer_finish(&emitter->writer, !use->is_launched_by_this_process);
    if (bytes.size > BLOB_LARGEST)
        return report_failure(emitter->report, STATUS_POLICY, NOWHERE,
                              "the blob would be larger than the limit of 64 MiB; grant "
                              "directories, not their files");
    if (!blob_open_written(blob, (const uint8_t *)bytes.bytes, bytes.size, &error))
        return report_failure(emitter->report, STATUS_POLICY, NOWHERE,
                              "the policy cannot be stored: %s", error.message);
    blob->lacks_checksum = use->is_launched_by_this_process;
    if (emitter->sightings.count)
        blob->sightings = (struct blob_span){emitter->sightings.items,
                                             emitter->sightings.items + emitter->sightings.count};
    return true;
}

bool emit(struct report *report, const struct policy *policy, const struct resolution *resolution,
          const struct copied_sections *copied, struct blob *blob)
{
    struct emitter emitter = {report->arena, report, policy, resolution,
                              .writer = writer_start(report->arena)};
    if (copied)
        copy_sections(&emitter, copied);
    else if (!emit_merged(&emitter))
        return false;
    emit_resolved(&emitter);
    return (policy->target != BLOB_MACOS ||
            seatbelt_emit(&emitter, copied ? copied->blob : NULL)) &&
           finish(&emitter, blob);
}
