/* TRGT: the system that the blob is for. */
#include "compiler/model/sections.h"

static void add_headline(struct buffer *text, const struct decoded *decoded)
{
    buffer_add_line(text, "target: %s", blob_target_name(decoded->blob.target));
}

static void add_json(struct arena *arena, const struct decoded *decoded, json_t *json)
{
    json_object_set_new(json, "target", json_text(arena, blob_target_name(decoded->blob.target)));
}

static void compare(struct comparison *comparison)
{
    enum blob_target target = comparison->candidate->blob.target;
    comparison->cannot_go_on = comparison->base->blob.target != target;
    if (comparison->cannot_go_on)
        comparison_gain(comparison, "target",
                        text_concat(comparison->arena, blob_target_name(target),
                                    " (different systems cannot be compared)"),
                        NULL);
}

static void add_needs(struct arena *arena, const struct decoded *decoded, text_list *needs)
{
    bool has_outer = decoded->blob.counts[BLOB_OUTER];
    if (decoded->blob.target == BLOB_MACOS)
        LIST_PUSH(arena, needs,
                  has_outer ? "macOS, and an outer sandbox" : "macOS, with /usr/bin/sandbox-exec");
    else if (decoded_runs_without_landlock(decoded))
        LIST_PUSH(arena, needs, "seccomp, and an outer sandbox: it runs without Landlock too");
    else
        LIST_PUSH(arena, needs, "Linux 5.13, with Landlock (ABI 1) and seccomp");
}

const struct section_type section_target = {
    .section = BLOB_TARGET,
    .add_headline = add_headline,
    .add_json = add_json,
    .compare = compare,
    .add_needs = add_needs,
};
