/* A scratch must cover all that the same run would without it. So the holes are looked up in the
 * origin, and what they lead to there is covered in the clone. */
#include "compiler/bulle/scratch/scratch.h"
#include "compiler/host/namespaces.h"
#include "compiler/model/evaluator.h"
#include "compiler/model/sections.h"
#include "grammar/entry/entry.h"
#include "stub/blob/places.h"
#include "stub/system/status.h"

#include <unistd.h>

static void add_hole(struct scratch *scratch, bool hides, const char *root, const char *path)
{
    struct arena *arena = scratch->host->arena;
    LIST_PUSH(arena, &scratch->holes,
              policy_new_hole(arena, hides ? BLOB_HIDE : BLOB_PROTECT,
                              text_concat(arena, root, entry_escape(arena, path)), "scratch"));
}

static void carry_hole(struct scratch *scratch, const struct bound_hole *hole)
{
    struct host *host = scratch->host;
    bool hides = hole->item->record.kind == BLOB_HIDE;
    const char *path = places_below(scratch->origin, hole->real);
    if (!path) {
        if (hole->exists && hole->item->record.root == BLOB_ROOT_WORKSPACE)
            add_hole(scratch, hides, "", hole->real);
        return;
    }
    /* The clone's .git is its own, even where the origin's is a file in the way of a hole. */
    if (path_within(".git", path) && hole->item->record.root == BLOB_ROOT_WORKSPACE)
        return;
    add_hole(scratch, hides, "$WORKSPACE/", path);
    LIST_PUSH(host->arena, &scratch->protected_paths, *path ? path : ".");
    if (*path && hides)
        LIST_PUSH(host->arena, &scratch->hidden, path);
    if (*path && host_examine(host, hole->real)->kind == HOST_DIRECTORY)
        LIST_PUSH(host->arena, &scratch->covered_directories, path);
}

static bool survey(struct scratch *scratch, const struct policy *policy,
                   const struct relocation *where)
{
    struct host *host = scratch->host;
    struct policy moved = policy_relocate(host->arena, policy, where);
    struct compilation trial;
    struct decoded decoded;
    struct evaluator evaluator;
    size_t said = host->report->text.size;
    if (!compile_policy(host, &moved, NULL, &trial))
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
        carry_hole(scratch, hole);
    return true;
}

bool scratch_survey_holes(struct scratch *scratch, const struct policy *policy)
{
    struct host *host = scratch->host;
    struct relocation at_top = {scratch->origin, .without_command = true},
                      at_start = {policy->workspace, .without_command = true};
    /* A plain directory is copied whole, so it must be one that an ordinary run would accept: not
     * home, and not at the end of a link that an earlier run could have made. */
    if (!scratch->is_repository)
        return survey(scratch, policy, &at_start);
    if (!policy->holes.count)
        return true;
    if (text_equal(host_follow(host, policy->workspace ? policy->workspace : "").real,
                   scratch->origin))
        return survey(scratch, policy, &at_top);
    /* What the policy requires may be in either place. */
    struct report before = *host->report;
    bool met_at_start = survey(scratch, policy, &at_start);
    *host->report = before;
    struct relocation *other = met_at_start ? &at_top : &at_start;
    other->without_grants = other->holes_may_be_missing = true;
    return survey(scratch, policy, &at_top) && (met_at_start || survey(scratch, policy, &at_start));
}

/* Landlock has no say over modes and times, but a read-only mount has. The hole names a link to the
 * origin, since the origin's own path stands for the clone in a scratch's policy. */
bool scratch_protect_origin(struct scratch *scratch)
{
    const char *link = scratch_file(scratch, ".origin");
    if (namespaces_problem(scratch->host))
        return true;
    add_hole(scratch, false, "", link);
    return symlink(scratch->origin, link) == 0 || scratch_fail(scratch, "make", link, "");
}
