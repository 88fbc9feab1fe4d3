/* Advice for a workspace that is only a part of its project. */
#include "compiler/resolve/resolver.h"

/* Where the workspace's repository is, if it is not simply the directory .git in it. A pointer
 * file is workspace content, so what it names is only ever suggested. */
static const char *outside_repository(struct resolver *resolver)
{
    struct arena *arena = resolver->arena;
    const char *workspace = resolver->result->workspace;
    for (const char *directory = workspace; !roots_is_too_wide(resolver->roots, directory);
         directory = path_parent(arena, directory)) {
        const char *git = path_join(arena, directory, ".git");
        enum host_kind kind = host_examine(resolver->host, git)->kind;
        if (directory != workspace && host_exists(kind))
            return directory;
        if (kind != HOST_FILE && host_exists(kind))
            return NULL;
        const char *pointer = kind == HOST_FILE ? host_read_git_pointer(resolver->host, git) : NULL;
        if (!pointer)
            continue;
        const char *target = host_walk(resolver->host, directory, pointer).real;
        const char *above = path_parent(arena, target);
        const char *common =
            text_equal(path_name(above), "worktrees") ? path_parent(arena, above) : target;
        return host_walk(resolver->host, common, "objects").kind == HOST_DIRECTORY ? common : NULL;
    }
    return NULL;
}

/* Holes that follow git's settings find a repository wherever it is, and need no advice. */
static bool guards_repository_by_name(const struct resolver *resolver)
{
    LIST_EACH (hole, &resolver->result->holes)
        if (hole->flags & BLOB_HOLE_REPOSITORY)
            return false;
    LIST_EACH (hole, &resolver->result->holes)
        if (hole->place.root == BLOB_ROOT_WORKSPACE && path_within(".git", hole->place.path))
            return true;
    return false;
}

static bool has_hole(struct resolver *resolver, const char *path)
{
    LIST_EACH (hole, &resolver->result->holes) {
        const char *own = roots_locate(resolver->arena, resolver->roots, hole->place);
        if (own && path_within(own, path))
            return true;
    }
    return resolution_protects(resolver->host, resolver->result, path);
}

/* The options that would protect whatever makes git run something. */
static const char *missing_holes(struct resolver *resolver, const char *git)
{
    struct buffer flags = {.arena = resolver->arena};
    bool has_worktrees = host_exists(host_walk(resolver->host, git, "worktrees").kind);
    for (const char *const *name =
             TEXTS("hooks", "config", "worktrees/*/commondir", "worktrees/*/config.worktree");
         *name; name++) {
        const char *path = path_join(resolver->arena, git, *name);
        bool optional = !host_exists(host_walk(resolver->host, "/", path).kind);
        if (!has_hole(resolver, path) && (has_worktrees || !strchr(*name, '*')))
            buffer_format(
                &flags, " --protect %s",
                text_shell_quote(resolver->arena,
                                 text_concat(resolver->arena, optional ? "?" : "", path)));
    }
    return buffer_text(&flags);
}

/* The top of a monorepo, where npm keeps the tools of all its packages, if they cannot be run. */
static const char *outside_node_tools(struct resolver *resolver)
{
    struct host *host = resolver->host;
    const char *workspace = resolver->result->workspace;
    if (!policy_uses_profile(resolver->policy, "node") ||
        host_walk(host, workspace, "package.json").kind != HOST_FILE)
        return NULL;
    for (const char *directory = path_parent(host->arena, workspace);
         !roots_is_too_wide(resolver->roots, directory);
         directory = path_parent(host->arena, directory)) {
        struct host_walk tools = host_walk(host, directory, "node_modules/.bin");
        if (tools.kind == HOST_DIRECTORY &&
            host_walk(host, directory, "package.json").kind == HOST_FILE)
            return coverage_at(&resolver->result->granted, tools.real) & BLOB_EXECUTE ? NULL
                                                                                      : directory;
    }
    return NULL;
}

/* What a note says before it suggests granting `top`, which would open the project's other .env
 * files and their like. A hole that only protects matters only if the grant `writes`. */
static const char *caution_about_holes(struct resolver *resolver, const char *top, bool writes)
{
    if (!path_within(top, resolver->result->workspace))
        return "";
    LIST_EACH (hole, &resolver->result->holes)
        if (hole->place.root == BLOB_ROOT_WORKSPACE && (writes || hole->kind == BLOB_HIDE) &&
            !(hole->flags & BLOB_HOLE_REPOSITORY) && !path_within(".git", hole->place.path))
            return "run bulle from the project's top or, if files need to be hidden and protected "
                   "only in the workspace, ";
    return "";
}

/* The workspace's holes do not follow the user's own grant to a repository that lies outside it.
 * Returns whether the advice also serves the tools at `node_top`. */
static bool advise_on_repository(struct resolver *resolver, const char *node_top)
{
    struct arena *arena = resolver->arena;
    bool uses_git = policy_uses_profile(resolver->policy, "git"),
         guards = guards_repository_by_name(resolver);
    const char *repository =
        (uses_git || guards) && !resolver->worktree.common ? outside_repository(resolver) : NULL;
    if (!repository)
        return false;
    struct host_walk below = host_walk(resolver->host, repository, ".git");
    const char *git = below.kind == HOST_DIRECTORY ? below.real : repository,
               *holes = guards ? missing_holes(resolver, git) : "";
    unsigned rights = coverage_at(&resolver->result->granted, git);
    bool is_top = node_top && text_equal(node_top, repository);
    if (uses_git && !rights && resolver->worktree.doubt) {
        report_note(resolver->report,
                    "git will not work, because %s; if no run has changed the workspace's .git "
                    "file, add --rw %s%s",
                    resolver->worktree.doubt, text_shell_quote(arena, repository), holes);
        return false;
    }
    /* Granting the top of a linked worktree or a submodule would leave out its git directory. */
    if (uses_git && !rights && below.kind == HOST_FILE) {
        report_note(
            resolver->report,
            "the git repository is outside the workspace; for git to work, run bulle from %s",
            text_shell_quote(arena, repository));
        return false;
    }
    if (uses_git && !rights) {
        report_note(
            resolver->report,
            "the git repository is outside the workspace; for git %sto work, %sadd --%s %s%s",
            is_top ? "and the tools in its node_modules " : "",
            caution_about_holes(resolver, repository, true), is_top ? "rwx" : "rw",
            text_shell_quote(arena, repository), holes);
        return is_top;
    }
    if (*holes && rights & BLOB_WRITE)
        report_warning(resolver->report, NOWHERE,
                       "the git repository is outside the workspace, so its hooks and settings are "
                       "not protected; add%s",
                       holes);
    return false;
}

void advice_on_project(struct resolver *resolver)
{
    if (resolver->use->is_stored || !policy_grants_workspace(resolver->policy))
        return;
    const char *node_top = outside_node_tools(resolver);
    /* Not node_modules alone, since the project's other packages are links out of it. */
    if (!advise_on_repository(resolver, node_top) && node_top)
        report_note(resolver->report,
                    "npm's tools for this package are outside the workspace; to run them, and read "
                    "all of the project, %sadd --rox %s",
                    caution_about_holes(resolver, node_top, false),
                    text_shell_quote(resolver->arena, node_top));
}
