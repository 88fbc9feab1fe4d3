/* Looks at a wanted path, and decides whether to trust what is there.
 *
 * One run must not widen the next. So each path lists its witnesses: the directory of every link
 * followed, each directory globbed, the script or ELF file that named it. If the policy can write
 * a witness, the path may add only what is harmless to anyone: the system's libraries, and for a
 * command the system's programs. */
#include "compiler/resolve/resolver.h"
#include "stub/system/planted.h"

bool resolved_path_is_stored(const struct resolved_path *resolved)
{
    return resolved->outcome <= OUTCOME_ABSENT;
}

const char *cause_name(enum cause cause)
{
    static const char names[][13] = {"entry",     "workspace", "devices",     "private view",
                                     "parameter", "command",   "interpreter", "libraries"};
    return names[cause];
}

static bool is_system_library(const char *real)
{
    static const char *const directories[] = {"/usr/lib",   "/usr/lib64",     "/lib",
                                              "/lib64",     "/usr/local/lib", "/usr/local/lib64",
                                              "/nix/store", "/gnu/store",     NULL};
    return path_within_any(directories, real);
}

static bool is_system_program(const char *real)
{
    static const char *const directories[] = {
        "/usr/bin", "/bin", "/usr/sbin", "/sbin", "/usr/local/bin", "/usr/libexec", NULL};
    return path_within_any(directories, real);
}

/* A copy shares its list with the path that it was made from, so the list is copied first. */
void trust_add_witness(struct resolver *resolver, struct resolved_path *resolved, const char *path)
{
    resolved->witnesses.capacity = resolved->witnesses.count;
    LIST_PUSH(resolver->arena, &resolved->witnesses, path);
}

static bool is_descriptor_link(struct place place)
{
    static const char *const links[] = {"fd", "exe", "cwd", "root", NULL};
    return place.root == BLOB_ROOT_PROCESS && path_within_any(links, place.path);
}

static struct resolved_path without_looking(struct resolver *resolver,
                                            struct resolved_path resolved)
{
    resolved.place.path = path_tidy(resolver->arena, resolved.place.path);
    bool escapes = path_within("..", resolved.place.path);
    resolved.outcome = escapes ? OUTCOME_SKIPPED : OUTCOME_ABSENT;
    resolved.remark =
        text_concat(resolver->arena, blob_root_name(resolved.place.root), " is not set");
    if (resolver->policy->portable) {
        if (resolved.place.root == BLOB_ROOT_SYSTEM)
            resolved.place = roots_place(
                resolver->roots, place_name(resolver->arena, resolved.place), BLOB_ROOT_SYSTEM);
        resolved.named =
            resolved.place.root == BLOB_ROOT_WORKSPACE
                ? path_join(resolver->arena, resolver->result->workspace, resolved.place.path)
                : place_name(resolver->arena, resolved.place);
        resolved.outcome = is_descriptor_link(resolved.place) ? OUTCOME_SKIPPED : OUTCOME_UNCHECKED;
        resolved.remark = "inherited descriptors need no grant";
    }
    return resolved;
}

/* Tidying "link/.." would name the link's own directory, and not the one that the path leads to. */
static const char *name_with_links(struct resolver *resolver, struct place place, const char *real)
{
    const char *name =
        path_tidy(resolver->arena, roots_locate(resolver->arena, resolver->roots, place));
    bool leads_there =
        !strstr(place.path, "..") || text_equal(host_walk(resolver->host, "/", name).real, real);
    return leads_there ? name : real;
}

struct resolved_path resolver_look_up(struct resolver *resolver, struct resolved_path resolved)
{
    if (!resolver->roots->real[resolved.place.root] || resolver->policy->portable)
        return without_looking(resolver, resolved);
    struct host_walk walk = roots_walk(resolver->host, resolver->roots, resolved.place);
    LIST_EACH (link, &walk.links)
        trust_add_witness(resolver, &resolved, path_parent(resolver->arena, *link));
    resolved.named =
        walk.links.count ? name_with_links(resolver, resolved.place, walk.real) : walk.real;
    resolved.real = walk.real;
    resolved.links = walk.links;
    if (resolved.is_from_environment)
        resolved.project_link = project_link_leading_out(resolver, &walk.links, walk.real);
    resolved.kind = walk.kind;
    resolved.is_not_found = walk.is_not_found && !walk.dead_end;
    resolved.place = roots_place(resolver->roots, walk.real, resolved.place.root);
    if (is_descriptor_link(resolved.place)) {
        resolved.outcome = OUTCOME_SKIPPED;
        resolved.remark = "inherited descriptors need no grant";
    } else if (walk.dead_end && !(resolved.flags & BLOB_CREATE)) {
        resolved.outcome = OUTCOME_SKIPPED;
        resolved.leads_nowhere = true;
        resolved.remark = text_format(
            resolver->arena, "the way to it passes %s, which cannot be entered", walk.dead_end);
    } else if (!host_exists(walk.kind)) {
        bool made = resolved.flags & BLOB_CREATE || roots_made_at_launch(resolved.place);
        resolved.outcome = made ? OUTCOME_CREATED : OUTCOME_ABSENT;
        resolved.remark = walk.kind == HOST_HIDDEN ? "not accessible" : "missing";
    }
    return resolved;
}

void resolver_add(struct resolver *resolver, struct resolved_path resolved)
{
    LIST_PUSH(resolver->arena, &resolver->result->paths, resolved);
}

const char *trust_writable_witness(const struct resolver *resolver,
                                   const struct resolved_path *resolved)
{
    LIST_EACH (witness, &resolved->witnesses)
        if (coverage_at(&resolver->writable, *witness))
            return *witness;
    return NULL;
}

static bool is_harmless(const struct resolved_path *resolved)
{
    bool runs = resolved->cause == CAUSE_COMMAND || resolved->cause == CAUSE_INTERPRETER ||
                resolved->is_program;
    return !(resolved->flags & (BLOB_WRITE | BLOB_CREATE)) &&
           (is_system_library(resolved->real) ||
            (runs && resolved->kind == HOST_FILE && is_system_program(resolved->real)));
}

static void decide_trust(struct resolver *resolver, struct resolved_path *resolved)
{
    if (!resolved->real || !resolved_path_is_stored(resolved))
        return;
    const char *witness = trust_writable_witness(resolver, resolved);
    unsigned rights = resolved->flags & BLOB_RIGHTS;
    if ((!witness && !resolved->project_link) || is_harmless(resolved)) {
        coverage_add(resolver->arena, &resolver->result->granted, resolved->real,
                     resolved->parameter ? 0 : rights);
        return;
    }
    bool covered = (coverage_at(&resolver->result->granted, resolved->real) & rights) == rights;
    resolved->outcome = covered ? OUTCOME_COVERED : OUTCOME_UNTRUSTED;
    resolved->remark = witness ? witness : resolved->project_link;
    resolved->chooser = witness ? "the policy" : "a run in another workspace";
}

void trust_note_writable(struct resolver *resolver, const char *real)
{
    coverage_add(resolver->arena, &resolver->writable, real, BLOB_WRITE);
    LIST_PUSH(resolver->arena, &resolver->write_grants, real);
}

bool trust_link_may_be_planted(const struct resolver *resolver, const char *link)
{
    LIST_EACH (granted, &resolver->write_grants)
        if (planted_link_is_possible(link, *granted))
            return true;
    return false;
}

void trust_note_write_grants(struct resolver *resolver)
{
    /* Every policy for this workspace shares the temporary directory, whatever this one says. */
    if (resolver->roots->real[BLOB_ROOT_TEMP])
        trust_note_writable(resolver, resolver->roots->real[BLOB_ROOT_TEMP]);
    LIST_EACH (resolved, &resolver->result->paths)
        if (resolved->real && resolved->flags & BLOB_WRITE)
            trust_note_writable(resolver, resolved->real);
}

void trust_decide_all(struct resolver *resolver)
{
    for (int is_doubted = 0; is_doubted <= 1; is_doubted++)
        LIST_EACH (resolved, &resolver->result->paths)
            if (is_doubted ==
                (resolved->project_link || trust_writable_witness(resolver, resolved)))
                decide_trust(resolver, resolved);
}

static struct resolved_path grant_if(struct resolver *resolver, struct resolved_path resolved,
                                     bool is_suitable)
{
    if (!is_suitable) {
        resolved.outcome = OUTCOME_SKIPPED;
        return resolved;
    }
    decide_trust(resolver, &resolved);
    resolver_add(resolver, resolved);
    return resolved;
}

struct resolved_path resolver_grant_file(struct resolver *resolver, struct resolved_path wanted)
{
    struct resolved_path resolved = resolver_look_up(resolver, wanted);
    return grant_if(resolver, resolved, resolved.kind == HOST_FILE);
}

struct resolved_path resolver_grant_interpreter(struct resolver *resolver,
                                                struct resolved_path wanted)
{
    struct resolved_path resolved = resolver_look_up(resolver, wanted);
    return grant_if(resolver, resolved,
                    resolved.kind == HOST_FILE && !programs_is_users_data(resolver, resolved.real));
}
