/* What would allow something that the evaluator denied. */
#include "compiler/model/evaluator.h"
#include "compiler/resolve/credentials.h"
#include "compiler/resolve/ways_out.h"

const char *evaluator_spell(const struct evaluator *evaluator, const char *path)
{
    struct arena *arena = evaluator->host->arena;
    const char *temp = evaluator->roots.real[BLOB_ROOT_TEMP];
    if (temp && evaluator->decoded->blob.counts[BLOB_FRESH_TEMP] && path_within(temp, path))
        return text_shell_quote(arena, text_concat(arena, "$TMP", path + strlen(temp)));
    struct place place = roots_place(&evaluator->roots, path, BLOB_ROOT_HOME);
    if (place.root != BLOB_ROOT_HOME)
        return text_shell_quote(arena, path);
    return *place.path ? text_concat(arena, "~/", text_shell_quote(arena, place.path)) : "~";
}

static bool is_too_much_to_write(const struct evaluator *evaluator, const char *directory)
{
    return roots_is_too_wide(&evaluator->roots, directory) ||
           credentials_below(evaluator->host, &evaluator->roots, directory) ||
           ways_out_reached(evaluator->host, &evaluator->roots, directory);
}

/* A grant stays with the file, so that of a program would be lost when the command rebuilds it. */
static const char *place_to_execute(const struct evaluator *evaluator, const char *program)
{
    static const enum blob_root roots[] = {BLOB_ROOT_WORKSPACE, BLOB_ROOT_TEMP};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        const char *root = evaluator->roots.real[roots[i]];
        if (root && path_within(root, program) && evaluate_name(evaluator, program).allowed)
            return root;
    }
    return program;
}

static struct remedy find_grant(const struct evaluator *evaluator, const struct access *access,
                                unsigned right)
{
    const char *path =
        right == BLOB_EXECUTE ? place_to_execute(evaluator, access->real) : access->real;
    if (access->in_hole || evaluator->decoded->sections[BLOB_VIEW].count)
        return (struct remedy){0};
    /* The launch makes $TMP, and the directory above it holds those of other runs. */
    const char *temp = evaluator->roots.real[BLOB_ROOT_TEMP],
               *top = temp && path_within(temp, path) ? temp : "/";
    /* What is missing can only be made, and that takes a grant on the directory that will hold it.
     */
    while (right == BLOB_WRITE && !evaluator->by_name_only &&
           host_examine(evaluator->host, path)->kind == HOST_MISSING && !text_equal(path, top))
        path = path_parent(evaluator->host->arena, path);
    if (right == BLOB_WRITE && !text_equal(path, "/") &&
        roots_reach_sockets(&evaluator->roots, path))
        return (struct remedy){0};
    /* Never advise granting all of home, or of ~/.config, for one new file. */
    if (right == BLOB_WRITE && path != access->real && is_too_much_to_write(evaluator, path))
        return (struct remedy){access->real, right,
                               .create = access->wants_directory ? BLOB_CREATE_DIRECTORY
                                                                 : BLOB_CREATE_FILE};
    return (struct remedy){path, .right = right};
}

struct remedy evaluator_remedy(const struct evaluator *evaluator, const struct access *access,
                               unsigned right)
{
    struct remedy remedy = find_grant(evaluator, access, right);
    if (remedy.path)
        remedy.through_link = evaluator_name_through_link(evaluator, access, remedy.path);
    return remedy;
}

const char *evaluator_flag(const struct evaluator *evaluator, const struct access *access,
                           unsigned right)
{
    const char *path = access->real;
    if (access->in_hole && access->decider->record.flags & BLOB_HOLE_GIT)
        return "--allow-git-writes";
    /* Its record names each .git, while the file may be any that git's settings lead to. */
    if (access->in_hole && access->decider->record.flags & BLOB_HOLE_REPOSITORY)
        return "drop the --protect of git:repositories";
    if (access->in_hole)
        return text_format(evaluator->host->arena, "drop the %s of %s",
                           access->decider->record.kind == BLOB_HIDE ? "--hide" : "--protect",
                           place_name(evaluator->host->arena, item_place(access->decider)));
    if (evaluator->decoded->sections[BLOB_VIEW].count)
        return text_format(evaluator->host->arena, "the line %s:%s:%s",
                           right == BLOB_WRITE ? "bind" : "ro-bind", path, path);
    struct remedy remedy = evaluator_remedy(evaluator, access, right);
    if (!remedy.path)
        return "--private, for a directory of its own; a grant of the host's would reach other "
               "programs' sockets";
    return text_format(
        evaluator->host->arena, "--%s %s%s%s", setting_rights_name(right), remedy.create ? "+" : "",
        evaluator_spell(evaluator, remedy.through_link ? remedy.through_link : remedy.path),
        remedy.create == BLOB_CREATE_DIRECTORY ? "/" : "");
}

const char *evaluator_caution(const struct evaluator *evaluator, const struct access *access,
                              unsigned right)
{
    struct host *host = evaluator->host;
    const struct roots *roots = &evaluator->roots;
    bool is_git =
        access->in_hole && access->decider->record.flags & (BLOB_HOLE_GIT | BLOB_HOLE_REPOSITORY);
    const char *path = access->in_hole || evaluator->decoded->sections[BLOB_VIEW].count
                           ? access->real
                           : evaluator_remedy(evaluator, access, right).path;
    if (!path)
        return NULL;
    if (roots_is_too_wide(roots, path))
        return "that grants all of the home directory";
    if (credentials_overlap(host, roots, path) ||
        ways_out_reach_other_credentials(host, roots, path))
        return "credentials are kept there";
    if (right == BLOB_WRITE && (is_git || ways_out_reached(host, roots, path)))
        return "what is written there can be run outside the sandbox";
    return NULL;
}
