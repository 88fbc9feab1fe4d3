/* The git directory that a linked worktree shares with its repository.
 *
 * The workspace's .git file says where that is, but any run can rewrite it. So the repository must
 * agree: its record of the worktree has to name this workspace, in a file that the policy cannot
 * otherwise write. The record's commondir file is never read, since a run can rewrite that too. */
#include "compiler/resolve/credentials.h"
#include "compiler/resolve/resolver.h"
#include "stub/blob/places.h"

void git_worktree_request(struct resolver *resolver, struct resolved_path wanted)
{
    wanted.outcome = OUTCOME_SKIPPED;
    LIST_PUSH(resolver->arena, &resolver->worktree.requests, resolver->result->paths.count);
    resolver_add(resolver, wanted);
}

/* From the paths and not from the settings, because linking has only the paths. */
static bool writes_workspace(const struct resolver *resolver)
{
    LIST_EACH (resolved, &resolver->result->paths)
        if (resolved->flags & BLOB_WRITE && resolved->real &&
            text_equal(resolved->real, resolver->result->workspace) &&
            !trust_writable_witness(resolver, resolved))
            return true;
    return false;
}

/* Without following a link. */
static bool has(struct resolver *resolver, const char *directory, const char *name,
                enum host_kind kind)
{
    return host_examine(resolver->host, path_join(resolver->arena, directory, name))->kind == kind;
}

/* COMMON/worktrees/NAME, if the workspace's .git file names such a directory. */
static const char *find_record(struct resolver *resolver)
{
    struct arena *arena = resolver->arena;
    const char *workspace = resolver->result->workspace;
    const char *pointer =
        has(resolver, workspace, ".git", HOST_FILE)
            ? host_read_git_pointer(resolver->host, path_join(arena, workspace, ".git"))
            : NULL;
    if (!pointer)
        return NULL;
    struct host_walk walk = host_walk(resolver->host, workspace, pointer);
    return walk.kind == HOST_DIRECTORY &&
                   text_equal(path_name(path_parent(arena, walk.real)), "worktrees")
               ? walk.real
               : NULL;
}

static bool is_repository(struct resolver *resolver, const char *common)
{
    return has(resolver, common, "HEAD", HOST_FILE) &&
           has(resolver, common, "refs", HOST_DIRECTORY) &&
           host_walk(resolver->host, common, "objects").kind == HOST_DIRECTORY;
}

/* Why the record is no proof that the workspace belongs to it, or NULL. */
static const char *check_back_pointer(struct resolver *resolver, const char *record)
{
    struct arena *arena = resolver->arena;
    const char *file = path_join(arena, record, "gitdir");
    if (coverage_at(&resolver->writable, file))
        return "the policy can already write the repository's record of this worktree";
    const char *text = has(resolver, record, "gitdir", HOST_FILE)
                           ? host_read_start(resolver->host, file, BLOB_PATH_SIZE)
                           : "";
    struct host_walk walk = host_walk(resolver->host, record, text_until(arena, text, "\r\n"));
    if (!text_equal(walk.real, path_join(arena, resolver->result->workspace, ".git")))
        return "the repository does not point back at this worktree";
    LIST_EACH (link, &walk.links)
        if (coverage_at(&resolver->writable, path_parent(arena, *link)))
            return "the repository points back through a link that the policy can write";
    return NULL;
}

/* Fills in the resolver's worktree, or returns why there is none to grant. */
static const char *find_shared_directory(struct resolver *resolver)
{
    if (resolver->use->is_stored && !resolver->result->stored_workspace.path)
        return "the blob gets its workspace at launch";
    if (!writes_workspace(resolver))
        return "the workspace is not writable";
    const char *record = find_record(resolver);
    const char *common =
        record ? path_parent(resolver->arena, path_parent(resolver->arena, record)) : NULL;
    if (!common || !is_repository(resolver, common))
        return "the workspace is not a linked worktree";
    resolver->worktree.doubt = check_back_pointer(resolver, record);
    if (resolver->worktree.doubt)
        return resolver->worktree.doubt;
    /* A bare repository may keep all its worktrees inside it. */
    if (path_within(common, resolver->result->workspace) ||
        roots_is_too_wide(resolver->roots, common) ||
        credentials_below(resolver->host, resolver->roots, common))
        return "the repository holds more than git's own files";
    resolver->worktree.record = record;
    resolver->worktree.common = common;
    return NULL;
}

void git_worktree_grant(struct resolver *resolver)
{
    if (!resolver->worktree.requests.count)
        return;
    const char *problem = find_shared_directory(resolver), *common = resolver->worktree.common;
    LIST_EACH (index, &resolver->worktree.requests) {
        struct resolved_path *resolved = &resolver->result->paths.items[*index];
        resolved->remark = problem;
        if (problem)
            continue;
        resolved->outcome = OUTCOME_GRANTED;
        resolved->place = roots_place(resolver->roots, common, BLOB_ROOT_HOME);
        *resolved = resolver_look_up(resolver, *resolved);
        if (resolved->flags & BLOB_WRITE)
            trust_note_writable(resolver, common);
    }
}

/* What follows .git in a hole at or below the workspace's .git, or NULL. */
static const char *below_git(const struct resolver *resolver, const struct hole *hole)
{
    const char *path = resolver->worktree.common
                           ? roots_locate(resolver->arena, resolver->roots, hole->place)
                           : NULL;
    const char *rest = path && !(hole->flags & (BLOB_HOLE_DEEP | BLOB_HOLE_REPOSITORY))
                           ? places_below(resolver->result->workspace, path)
                           : NULL;
    if (!rest)
        return NULL;
    const char *end = rest + strcspn(rest, "/");
    char wildcard = hole->flags & BLOB_HOLE_GLOB ? '*' : '\0';
    return places_match_span(wildcard, rest, end, ".git") ? end + (*end == '/') : NULL;
}

bool git_worktree_has_counterpart(struct resolver *resolver, const struct hole *hole)
{
    const char *rest = below_git(resolver, hole);
    return rest && host_exists(host_walk(resolver->host, resolver->worktree.common, rest).kind);
}

static void add_copy(struct resolver *resolver, struct hole hole, const char *directory,
                     const char *rest)
{
    hole.place =
        roots_place(resolver->roots, path_join(resolver->arena, directory, rest), BLOB_ROOT_HOME);
    LIST_PUSH(resolver->arena, &resolver->result->holes, hole);
}

void git_worktree_copy_holes(struct resolver *resolver)
{
    static const char *const only_shared[] = {"config", "hooks", "worktrees", NULL};
    hole_list *holes = &resolver->result->holes;
    /* By index and by copy, because the list grows. */
    for (size_t i = 0, count = holes->count; i < count; i++) {
        struct hole hole = holes->items[i];
        const char *rest = below_git(resolver, &hole);
        if (!rest)
            continue;
        /* Nothing is below the .git file, so a hole that must exist there must exist in the shared
         * directory instead. A wildcard before .git may be meant for other files. */
        if (text_ends_with(hole.place.path, text_concat(resolver->arena, ".git/", rest)))
            holes->items[i].flags |= BLOB_SKIP_MISSING;
        else
            hole.flags |= BLOB_SKIP_MISSING;
        add_copy(resolver, hole, resolver->worktree.common, rest);
        /* The worktree has a HEAD, an index and submodules of its own, in its record. */
        hole.flags |= BLOB_SKIP_MISSING;
        if (*rest && !path_within_any(only_shared, rest))
            add_copy(resolver, hole, resolver->worktree.record, rest);
    }
}
