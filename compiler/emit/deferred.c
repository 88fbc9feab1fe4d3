/* What a portable blob leaves for bullec link. */
#include "compiler/emit/emit.h"

static int compare_entries(const void *left, const void *right)
{
    const struct resolved_path *a = *(const struct resolved_path *const *)left,
                               *b = *(const struct resolved_path *const *)right;
    struct origin first = origin_of(a->origin, NULL), second = origin_of(b->origin, NULL);
    int order = strcmp(a->remark, b->remark);
    order = order ? order : (int)(a->flags & BLOB_RIGHTS) - (int)(b->flags & BLOB_RIGHTS);
    return order ? order : origin_compare(&first, &second);
}

/* Only the last definition of a name counts, and only one that an entry mentions is stored. */
static void emit_variables(struct emitter *emitter, const char *entries)
{
    const setting_list *variables = &emitter->policy->path_variables;
    text_list names = {0}, definitions = {0};
    for (size_t i = variables->count; i--;) {
        const char *definition = variables->items[i]->value,
                   *name = text_until(emitter->arena, definition, "=");
        if (strstr(entries, name) && !text_list_has(&names, name))
            LIST_PUSH(emitter->arena, &definitions, definition);
        LIST_PUSH(emitter->arena, &names, name);
    }
    text_list_sort(&definitions);
    LIST_EACH (definition, &definitions)
        writer_add(&emitter->writer, BLOB_DEFERRED,
                   (struct blob_record){BLOB_DEFERRED_VARIABLE, .data = *definition});
}

static unsigned command_flags(const struct policy *policy)
{
    if (!policy->command.count)
        return 0;
    return (policy->explicit_command || policy_is_on(policy, SETTING_ADD_EXEC) ? BLOB_GRANT_COMMAND
                                                                               : 0) |
           (policy->explicit_command || policy_is_on(policy, SETTING_ADD_LIBS)
                ? BLOB_GRANT_LIBRARIES
                : 0);
}

void emit_deferred(struct emitter *emitter)
{
    LIST(const struct resolved_path *) entries = {0};
    struct buffer all = {.arena = emitter->arena};
    if (!emitter->resolution->needs_link)
        return;
    LIST_EACH (resolved, &emitter->resolution->paths)
        if (resolved->outcome == OUTCOME_DEFERRED)
            LIST_PUSH(emitter->arena, &entries, resolved);
    LIST_SORT(&entries, compare_entries);
    writer_add(
        &emitter->writer, BLOB_DEFERRED,
        (struct blob_record){BLOB_DEFERRED_LINKS,
                             .flags = command_flags(emitter->policy) |
                                      (emitter->policy->request->strict ? BLOB_LINK_STRICTLY : 0)});
    LIST_EACH (entry, &entries) {
        struct origin origin = origin_of((*entry)->origin, NULL);
        origin.rights = (*entry)->flags & BLOB_RIGHTS;
        emit_record(emitter, BLOB_DEFERRED,
                    (struct blob_record){BLOB_DEFERRED_ENTRY, .flags = origin.rights,
                                         .data = (*entry)->remark},
                    origin);
        buffer_add_text(&all, (*entry)->remark);
    }
    emit_variables(emitter, buffer_text(&all));
}
