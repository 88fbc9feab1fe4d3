#include "compiler/emit/emit.h"

#include "compiler/emit/filters.h"
#include "stub/status.h"

void emit_record(struct emitter *emitter, enum blob_section section, struct blob_record record,
                 struct origin origin)
{
    origin.section = section;
    origin.index = writer_add(&emitter->writer, section, record);
    if (origin.profile)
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
    LIST_EACH (place, &emitter->resolution->search_directories) {
        const char *name = place_name(emitter->arena, *place);
        void **slot = table_enter(emitter->arena, &seen, name, strlen(name));
        if (!*slot)
            emit_place(emitter, BLOB_ENVIRONMENT, BLOB_ENV_SEARCH, *place);
        *slot = emitter;
    }
}

static void emit_environment(struct emitter *emitter)
{
    for (size_t i = 0; i < emitter->policy->environment.count; i++) {
        const struct variable_rule *rule = &emitter->policy->environment.items[i];
        const struct value *value = &emitter->resolution->values[i];
        struct blob_record record = {rule->kind,
                                     .flags = rule->tier == TIER_SECRET ? BLOB_ENV_SECRET : 0,
                                     .data = rule->name};
        if (rule->kind == BLOB_ENV_SET && !value->marked)
            continue;
        if (rule->kind == BLOB_ENV_SET) {
            record.flags = value->rooted ? BLOB_ENV_ROOTED : 0;
            record.data = text_concat(emitter->arena, text_concat(emitter->arena, rule->name, "="),
                                      value->marked);
        }
        emit_record(emitter, BLOB_ENVIRONMENT, record, origin_of(rule->origin, NULL));
    }
    emit_search_directories(emitter);
}

static void emit_command(struct emitter *emitter)
{
    LIST_EACH (word, &emitter->policy->command)
        writer_add(&emitter->writer, BLOB_COMMAND,
                   (struct blob_record){BLOB_ARGUMENT, .data = *word});
    emit_place(emitter, BLOB_COMMAND, BLOB_PROGRAM, emitter->resolution->program);
}

static void emit_network(struct emitter *emitter)
{
    const struct policy *policy = emitter->policy;
    struct blob_record record = {policy->network.allowed ? BLOB_NETWORK_FULL : BLOB_NETWORK_NONE,
                                 .flags = policy->unix_sockets.allowed ? BLOB_UNIX_SOCKETS : 0};
    emit_record(emitter, BLOB_NETWORK, record, origin_of(policy->network.origin, NULL));
}

static void emit_filters(struct emitter *emitter)
{
    const struct policy *policy = emitter->policy;
    unsigned traits = (policy->network.allowed ? 0 : FILTER_NO_INTERNET) |
                      (policy->unix_sockets.allowed ? 0 : FILTER_NO_UNIX);
    const struct filter_extent *extents = filter_extents[policy->target][traits];
    for (size_t range = 0; range < FILTER_RANGE_COUNT; range++)
        if (range == 0 || extents[range].offset != extents[range - 1].offset)
            writer_add(
                &emitter->writer, BLOB_FILTERS,
                (struct blob_record){.value = filter_first_abi(range),
                                     .data = (const char *)filter_bytes + extents[range].offset,
                                     .size = extents[range].size});
}

bool emit(struct report *report, const struct policy *policy, const struct resolution *resolution,
          bool provenance, struct buffer *blob)
{
    struct emitter emitter = {report->arena, report, policy, resolution,
                              .writer = writer_start(report->arena)};
    writer_add(&emitter.writer, BLOB_TARGET, (struct blob_record){.kind = policy->target});
    emit_place(&emitter, BLOB_WORKSPACE, 0, resolution->stored_workspace);
    emit_rules(&emitter);
    emit_network(&emitter);
    emit_filters(&emitter);
    emit_environment(&emitter);
    emit_command(&emitter);
    if (provenance)
        provenance_write(&emitter.writer, &emitter.origins);
    *blob = writer_finish(&emitter.writer);
    return blob->size <= BLOB_LARGEST ||
           report_failure(report, STATUS_POLICY, NOWHERE,
                          "the blob would be larger than the limit of 64 MiB; grant directories, "
                          "not their files");
}
