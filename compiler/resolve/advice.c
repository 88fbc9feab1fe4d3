#include "compiler/resolve/credentials.h"
#include "compiler/resolve/resolver.h"

static void advise_untrusted(struct resolver *resolver, const struct resolved_path *resolved)
{
    /* Our own profiles name many places on the off chance, and show reports what became of each. */
    if (!host_exists(resolved->kind) ||
        (resolved->origin && resolved->origin->layer->kind == LAYER_BUILT_IN &&
         !resolved->is_program))
        return;
    report_warning(resolver->report, resolved->origin ? resolved->origin->where : NOWHERE,
                   "%s is not granted: %s led to it, and the policy can write there",
                   resolved->real, resolved->remark);
    report_hint(resolver->report, "if you trust it, name it: --%s %s",
                setting_rights_name(resolved->flags),
                text_shell_quote(resolver->arena, resolved->real));
}

static void advise_on_flag(struct resolver *resolver, const struct resolved_path *resolved)
{
    const struct setting *flag = resolved->origin;
    const char *home = resolver->roots->real[BLOB_ROOT_HOME];
    if (flag->key == SETTING_RO &&
        coverage_at(&resolver->result->granted, resolved->real) & BLOB_WRITE &&
        !resolution_protects(resolver->host, resolver->result, resolved->real))
        report_warning(
            resolver->report, NOWHERE,
            "--ro %s stays writable, because a write grant covers it; --protect makes it read-only",
            resolved->named);
    if (resolver->use->is_stored && resolved->place.root == BLOB_ROOT_SYSTEM && home && home[1] &&
        path_within(home, resolved->real))
        report_note(resolver->report,
                    "%s is stored as it stands; quote it as '~%s' to follow each user's home",
                    resolved->real, resolved->real + strlen(home));
}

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

static bool guards_repository(const struct resolver *resolver)
{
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

/* The workspace's holes do not follow a grant to a repository that lies outside it. */
static void advise_on_repository(struct resolver *resolver)
{
    struct arena *arena = resolver->arena;
    bool uses_git = policy_uses_profile(resolver->policy, "git"),
         guards = guards_repository(resolver);
    bool wanted = !resolver->use->is_stored && (uses_git || guards) &&
                  policy_grants_workspace(resolver->policy);
    const char *repository = wanted ? outside_repository(resolver) : NULL;
    if (!repository)
        return;
    struct host_walk below = host_walk(resolver->host, repository, ".git");
    const char *git = below.kind == HOST_DIRECTORY ? below.real : repository,
               *holes = guards ? missing_holes(resolver, git) : "";
    unsigned rights = coverage_at(&resolver->result->granted, git);
    if (uses_git && !rights)
        report_note(resolver->report,
                    "the git repository is outside the workspace; for git to work, add --rw %s%s",
                    text_shell_quote(arena, repository), holes);
    else if (*holes && rights & BLOB_WRITE)
        report_warning(resolver->report, NOWHERE,
                       "the git repository is outside the workspace, so its hooks and settings are "
                       "not protected; add%s",
                       holes);
}

/* No built-in profile names these, but a link can lead one there. */
static void advise_on_credentials(struct resolver *resolver, const struct resolved_path *resolved)
{
    bool led = resolved->kind == HOST_DIRECTORY && resolved_path_is_stored(resolved) &&
               resolved->witnesses.count;
    const char *path =
        led ? credentials_below(resolver->host, resolver->roots, resolved->real) : NULL;
    if (path)
        report_warning(resolver->report, NOWHERE,
                       "%s can be read, because \"%s\" in the %s profile leads to %s", path,
                       resolved->origin->value, resolved->origin->layer->name, resolved->real);
}

static void advise_on_sockets(struct resolver *resolver, const struct resolved_path *resolved)
{
    if (!(resolved->flags & BLOB_WRITE) || !resolved->real || !resolved_path_is_stored(resolved) ||
        resolved->cause != CAUSE_ENTRY || text_equal(resolved->real, "/") ||
        !roots_reach_sockets(resolver->roots, resolved->real))
        return;
    report_warning(resolver->report, resolved->origin->where,
                   "a write grant of %s reaches other programs' sockets, through which a command "
                   "can leave the sandbox",
                   resolved->real);
    report_hint(resolver->report,
                "drop it and use --private, which gives the command a /tmp and a /run of its own");
}

void advice_give(struct resolver *resolver)
{
    LIST_EACH (resolved, &resolver->result->paths) {
        advise_on_sockets(resolver, resolved);
        if (resolved->outcome == OUTCOME_UNTRUSTED)
            advise_untrusted(resolver, resolved);
        else if (resolved->cause == CAUSE_ENTRY && resolved->origin->layer->kind == LAYER_FLAGS &&
                 host_exists(resolved->kind) && resolved->outcome != OUTCOME_SKIPPED)
            advise_on_flag(resolver, resolved);
        else if (resolved->cause == CAUSE_ENTRY && resolved->origin->layer->kind == LAYER_BUILT_IN)
            advise_on_credentials(resolver, resolved);
    }
    advise_on_repository(resolver);
    advice_on_agents(resolver);
}
