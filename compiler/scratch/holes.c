/* A scratch must cover all that the same run would without it. So the holes are looked up in the
 * origin, and what they lead to there is covered in the clone. */
#include "compiler/audit/describe.h"
#include "compiler/audit/evaluator.h"
#include "compiler/scratch/scratch.h"
#include "grammar/entry/entry.h"
#include "stub/places.h"
#include "stub/status.h"

static void add_hole(struct arena *arena, struct policy *policy, bool hides, const char *root,
                     const char *path)
{
    struct setting *setting = ARENA_NEW(arena, struct setting);
    *setting = (struct setting){hides ? SETTING_HIDE : SETTING_PROTECT,
                                PLATFORM_ANY,
                                hides ? "hide" : "protect",
                                text_concat(arena, root, entry_escape(arena, path)),
                                NOWHERE,
                                layer_new(arena, LAYER_BUILT_IN, "scratch", "")};
    LIST_PUSH(arena, &policy->holes, setting);
}

static void carry_hole(struct scratch *scratch, struct policy *policy,
                       const struct bound_hole *hole)
{
    struct host *host = scratch->host;
    bool hides = hole->item->record.kind == BLOB_HIDE;
    const char *path = places_below(scratch->origin, hole->real);
    if (!path) {
        if (hole->exists && hole->item->record.root == BLOB_ROOT_WORKSPACE)
            add_hole(host->arena, policy, hides, "", hole->real);
        return;
    }
    /* The clone's .git is its own, even where the origin's is a file in the way of a hole. */
    if (path_within(".git", path) && hole->item->record.root == BLOB_ROOT_WORKSPACE)
        return;
    add_hole(host->arena, policy, hides, "$WORKSPACE/", path);
    if (*path && hides)
        LIST_PUSH(host->arena, &scratch->hidden, path);
    if (*path && host_examine(host, hole->real)->kind == HOST_DIRECTORY)
        LIST_PUSH(host->arena, &scratch->covered_directories, path);
}

static bool survey(struct scratch *scratch, const struct request *request, struct compilation trial,
                   struct policy *policy)
{
    struct host *host = scratch->host;
    struct decoded decoded;
    struct evaluator evaluator;
    size_t said = host->report->text.size;
    if (!compile_merged(host, request, PURPOSE_RUN, &trial))
        return false;
    /* The compilation for the clone gives its own warnings. */
    host->report->text.size = said;
    decoded_from_blob(host->arena, "the policy", &trial.blob, &decoded);
    if (!evaluator_bind(host, &decoded, trial.resolution.workspace, &evaluator))
        return false;
    if (evaluator.unmet_holes.count)
        return report_failure(host->report, STATUS_POLICY, NOWHERE,
                              "%s: it is missing; create it, or mark it with ?",
                              describe_item(host->arena, *evaluator.unmet_holes.items));
    LIST_EACH (hole, &evaluator.holes)
        carry_hole(scratch, policy, hole);
    return true;
}

bool scratch_survey_holes(struct scratch *scratch, const struct request *request,
                          struct compilation *compilation)
{
    struct host *host = scratch->host;
    struct policy *policy = &compilation->policy;
    if (!policy->holes.count)
        return true;
    struct compilation at_top = *compilation, at_start = *compilation;
    const char *start =
        host_walk(host, "/", host_absolute(host, policy->workspace ? policy->workspace : "")).real;
    at_top.policy.workspace = scratch->origin;
    at_top.policy.command.count = at_start.policy.command.count = 0;
    if (text_equal(start, scratch->origin))
        return survey(scratch, request, at_top, policy);
    /* What the policy requires may be in either place. */
    struct report before = *host->report;
    bool met_at_start = survey(scratch, request, at_start, policy);
    *host->report = before;
    struct policy *other = met_at_start ? &at_top.policy : &at_start.policy;
    other->entries.count = 0;
    other->holes_checked = true;
    return survey(scratch, request, at_top, policy) &&
           (met_at_start || survey(scratch, request, at_start, policy));
}
