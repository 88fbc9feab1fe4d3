/* WORK: the directory that a launch starts in, if the policy named one. */
#include "compiler/model/sections.h"

static const char *describe_workspace(struct arena *arena, const struct decoded *decoded)
{
    const struct item *stored = decoded_first(decoded, BLOB_WORKSPACE);
    return stored ? describe_item(arena, stored) : "the launch directory";
}

static void add_headline(struct buffer *text, const struct decoded *decoded)
{
    buffer_add_line(text, "workspace: %s", describe_workspace(text->arena, decoded));
}

static void add_json(struct arena *arena, const struct decoded *decoded, json_t *json)
{
    const struct item *stored = decoded_first(decoded, BLOB_WORKSPACE);
    json_object_set_new(json, "workspace",
                        json_text(arena, stored ? describe_place(arena, stored) : NULL));
}

/* A launch chooses its workspace, whatever its blob stores. A base that stores none admits any. */
static void compare_launch(struct comparison *comparison)
{
    const struct item *stored = decoded_first(comparison->base, BLOB_WORKSPACE);
    if (!stored)
        return;
    const char *own = comparison->roots->real[BLOB_ROOT_WORKSPACE],
               *admitted = roots_locate(comparison->arena, comparison->roots, item_place(stored));
    if (!own || !admitted || !text_equal(own, path_tidy(comparison->arena, admitted)))
        comparison_gain(
            comparison, "workspace",
            text_concat(comparison->arena, own ? own : "none",
                        comparison_in_base(comparison, describe_item(comparison->arena, stored))),
            NULL);
}

static void compare(struct comparison *comparison)
{
    if (comparison->roots)
        compare_launch(comparison);
    else if (!comparison_has_same_bytes(comparison, BLOB_WORKSPACE))
        comparison_gain(comparison, "workspace",
                        describe_workspace(comparison->arena, comparison->candidate), NULL);
}

static void add_stale(const struct evaluator *evaluator, stale_list *stale)
{
    struct arena *arena = evaluator->host->arena;
    const struct item *stored = decoded_first(evaluator->decoded, BLOB_WORKSPACE);
    if (stored && evaluator->roots.kind[BLOB_ROOT_WORKSPACE] != HOST_DIRECTORY)
        LIST_PUSH(arena, stale,
                  (struct stale_part){
                      .message = text_format(arena, "the stored workspace %s is gone: recompile",
                                             describe_place(arena, stored))});
}

const struct section_type section_workspace = {
    .section = BLOB_WORKSPACE,
    .describe = describe_place,
    .add_headline = add_headline,
    .add_json = add_json,
    .compare = compare,
    .add_stale = add_stale,
};
