/* Protected and hidden paths, and single Unix sockets. A hole is stored as it is written, links,
 * wildcards and all, and is looked up at launch: so a blob from CI protects any checkout. */
#include "compiler/resolve/credentials.h"
#include "compiler/resolve/resolver.h"
#include "stub/system/status.h"

static void add_hole(struct resolver *resolver, struct hole hole)
{
    LIST_PUSH(resolver->arena, &resolver->result->holes, hole);
    /* While .git is writable, a new commondir in it would send git to other hooks and config. */
    const char *directory = path_parent(resolver->arena, hole.place.path);
    if (hole.kind == BLOB_PROTECT && text_equal(path_name(directory), ".git")) {
        hole.place.path = path_join(resolver->arena, directory, "commondir");
        hole.flags = BLOB_SKIP_MISSING |
                     (strchr(directory, '*') ? hole.flags & (BLOB_HOLE_GLOB | BLOB_HOLE_DEEP) : 0);
        LIST_PUSH(resolver->arena, &resolver->result->holes, hole);
    }
}

static bool refuse(struct resolver *resolver, const struct setting *setting, const char *text,
                   const char *why)
{
    return report_failure(resolver->report, STATUS_POLICY, setting->where, "%s %s: %s",
                          setting->name, text, why);
}

static bool add_socket(struct resolver *resolver, struct hole socket, const char *text)
{
    struct resolved_path resolved =
        resolver_look_up(resolver, (struct resolved_path){socket.place, .origin = socket.origin});
    if (socket.flags & BLOB_HOLE_GLOB || trust_writable_witness(resolver, &resolved))
        return refuse(
            resolver, socket.origin, text,
            "name the socket itself, with no glob, and no link that the policy can write");
    if (resolver->policy->private_view.level)
        LIST_EACH (link, &resolved.links)
            LIST_PUSH(resolver->arena, &resolver->result->private_paths,
                      (struct hole){roots_place(resolver->roots, *link, BLOB_ROOT_HOME),
                                    .kind = BLOB_PRIVATE_LINK});
    socket.place = resolved.place;
    socket.flags |= socket.flags & BLOB_SKIP_MISSING ? BLOB_SKIP_LINK : 0;
    LIST_PUSH(resolver->arena, &resolver->result->sockets, socket);
    return true;
}

static bool is_created(const struct resolver *resolver, struct place place)
{
    LIST_EACH (resolved, &resolver->result->paths)
        if (resolved->outcome == OUTCOME_CREATED && resolved->place.root == place.root &&
            text_equal(resolved->place.path, place.path))
            return true;
    return false;
}

static void warn_of_namesake(struct resolver *resolver, const struct setting *flag,
                             const char *text)
{
    struct host_walk namesake = host_walk(resolver->host, resolver->result->workspace, text);
    if (*text != '/' && host_exists(namesake.kind) && !resolver->policy->holes_may_be_missing)
        report_warning(resolver->report, NOWHERE,
                       "%s %s starts at the current directory, so it does not cover %s", flag->name,
                       text, namesake.real);
}

/* An optional hole that is written for a shell, such as "?*.{pem,key}", would cover nothing and
 * give no error. Brackets or a "?" with no "*" beside them are likely to be a real name. */
static void warn_of_shell_pattern(struct resolver *resolver, const struct hole *hole,
                                  const char *text)
{
    const char *name = path_name(hole->place.path), *brace = strchr(hole->place.path, '{');
    /* The path of an option also holds the name of the current directory, unlike its text. */
    const char *special = brace && strchr(brace, ',') && strchr(text, ',') ? brace
                          : strchr(name, '*')                              ? strpbrk(name, "[?")
                                                                           : NULL;
    if (special)
        report_warning(resolver->report, hole->origin->where,
                       "%s %s: \"%c\" matches only itself, since \"*\" is the only wildcard; write "
                       "an entry for each name",
                       hole->origin->name, text, *special);
}

static bool is_missing(struct resolver *resolver, const struct hole *hole)
{
    return resolver->roots->real[hole->place.root] && !resolver->policy->portable &&
           !(hole->flags & BLOB_HOLE_GLOB) &&
           !host_exists(roots_walk(resolver->host, resolver->roots, hole->place).kind) &&
           !is_created(resolver, hole->place) && !git_worktree_has_counterpart(resolver, hole);
}

static bool refuse_missing(struct resolver *resolver, const struct hole *hole, const char *text)
{
    refuse(resolver, hole->origin, text,
           text_concat(resolver->arena, roots_locate(resolver->arena, resolver->roots, hole->place),
                       " is missing"));
    if (hole->origin->key == SETTING_UNIX)
        return report_hint(resolver->report, "start its server, or put ? before it");
    return report_hint(resolver->report,
                       "create it, or put ? before it and accept that it can be created");
}

static bool find_stored(struct resolver *resolver, const struct stored_path *stored, bool is_socket)
{
    struct hole hole = {stored->place, stored->kind, stored->flags, stored->origin};
    const char *text = place_name(resolver->arena, hole.place);
    if (!(hole.flags & BLOB_SKIP_MISSING) && !resolver->use->is_only_examined &&
        is_missing(resolver, &hole))
        return refuse_missing(resolver, &hole, text);
    if (is_socket)
        return add_socket(resolver, hole, text);
    LIST_PUSH(resolver->arena, &resolver->result->holes, hole);
    return true;
}

/* Without the search, it finds those that the workspace's own repository knows of. */
static void add_repositories(struct resolver *resolver, const struct setting *setting,
                             bool searches)
{
    add_hole(resolver, (struct hole){{BLOB_ROOT_WORKSPACE, searches ? "**/.git" : ".git"},
                                     BLOB_PROTECT,
                                     BLOB_SKIP_MISSING | BLOB_HOLE_GLOB | BLOB_HOLE_REPOSITORY |
                                         (searches ? BLOB_HOLE_DEEP : 0),
                                     setting});
}

static void add_credentials(struct resolver *resolver, const struct setting *setting)
{
    for (size_t i = 0; i < credential_place_count_for(resolver->policy->target); i++)
        add_hole(resolver, (struct hole){credential_places[i], setting->key == SETTING_HIDE,
                                         BLOB_SKIP_MISSING, setting});
}

/* The entries that stand for many paths. Returns whether it is one. */
static bool add_named_set(struct resolver *resolver, const struct setting *setting,
                          const char *text)
{
    text += *text == '?';
    if (setting->key == SETTING_PROTECT && text_equal(text, "git:repositories"))
        add_repositories(resolver, setting, true);
    else if (setting->key != SETTING_UNIX && text_equal(text, "credentials:known"))
        add_credentials(resolver, setting);
    else
        return false;
    return true;
}

static bool find_hole(struct resolver *resolver, const struct setting *setting, const char *text)
{
    struct plain_entry entry;
    if (add_named_set(resolver, setting, text))
        return true;
    if (!entries_expand_plain(resolver, setting, text, &entry))
        return false;
    if (!entry.place.path)
        return entry.optional || refuse(resolver, setting, text, "its variable is not set");
    if (setting->key != SETTING_UNIX) {
        entry.place = entries_redirect(resolver, setting, entry.place);
        entry.optional |= resolver->policy->holes_may_be_missing;
    }
    struct hole hole = {entry.place, setting->key == SETTING_HIDE,
                        (entry.optional ? BLOB_SKIP_MISSING : 0) |
                            (entry.is_glob ? BLOB_HOLE_GLOB : 0) |
                            (entry.is_deep ? BLOB_HOLE_DEEP : 0),
                        setting};
    bool missing = is_missing(resolver, &hole);
    if (missing && !entry.optional)
        return refuse_missing(resolver, &hole, text);
    if (missing && setting->layer->kind == LAYER_FLAGS)
        warn_of_namesake(resolver, setting, text + strspn(text, "?"));
    if (setting->key == SETTING_UNIX)
        return add_socket(resolver, hole, text);
    if (entry.optional && (missing || entry.is_glob || resolver->policy->portable))
        warn_of_shell_pattern(resolver, &hole, text);
    add_hole(resolver, hole);
    return true;
}

static void protect_repository(struct resolver *resolver, struct place place)
{
    const struct setting *mode = resolver->policy->layers.items[0]->settings.items;
    place.path = path_join(resolver->arena, place.path, ".git");
    add_hole(resolver, (struct hole){place, BLOB_PROTECT, BLOB_SKIP_MISSING | BLOB_HOLE_GIT, mode});
}

/* Whether a grant may cover the workspace's .git. For a portable blob only the launch knows where
 * the workspace is, and the mode's own grants of $TMP and devices never hold it. */
static bool may_reach_git(const struct resolver *resolver, const struct resolved_path *resolved)
{
    struct place place = resolved->place;
    if (resolved->outcome == OUTCOME_DEFERRED)
        return true;
    if (place.root == BLOB_ROOT_WORKSPACE)
        return !*place.path || path_within(".git", place.path);
    if (resolver->policy->portable)
        return place.root != BLOB_ROOT_TEMP &&
               !(place.root == BLOB_ROOT_SYSTEM && path_within("dev", place.path));
    return resolved->real && path_within(resolved->real, resolver->result->workspace);
}

static bool protect_repositories(struct resolver *resolver)
{
    bool writes_workspace = false;
    LIST_EACH (resolved, &resolver->result->paths) {
        bool added = resolved->cause == CAUSE_ENTRY && resolved->origin->key == SETTING_ADD_DIR;
        if (added && resolved->outcome == OUTCOME_DEFERRED)
            return refuse(resolver, resolved->origin, resolved->remark,
                          "its .git cannot be protected in a portable blob; give a plain path");
        if (added)
            protect_repository(resolver, resolved->place);
        writes_workspace |= resolved->flags & BLOB_WRITE && may_reach_git(resolver, resolved);
    }
    if (writes_workspace) {
        protect_repository(resolver, (struct place){BLOB_ROOT_WORKSPACE, ""});
        /* Seatbelt's rules are fixed when compiling. */
        if (resolver->policy->target != BLOB_MACOS)
            add_repositories(resolver, resolver->policy->layers.items[0]->settings.items, false);
    }
    return true;
}

static void hide_origin(struct resolver *resolver)
{
    const char *origin = resolver->policy->origin;
    if (origin && resolution_reaches(resolver->result, origin, BLOB_READ))
        add_hole(resolver, (struct hole){{BLOB_ROOT_SYSTEM, origin + 1}, BLOB_HIDE, 0, NULL});
}

bool holes_find(struct resolver *resolver)
{
    const struct policy *policy = resolver->policy;
    bool valid = policy->mode != MODE_WORKSPACE_WRITE ||
                 policy_is_on(policy, SETTING_ALLOW_GIT_WRITES) || protect_repositories(resolver);
    LIST_EACH (setting, &policy->holes) {
        text_list texts = entries_texts(resolver, *setting);
        LIST_EACH (text, &texts)
            valid &= find_hole(resolver, *setting, *text);
    }
    if (policy->stored) {
        LIST_EACH (hole, &policy->stored->holes)
            valid &= find_stored(resolver, hole, false);
        LIST_EACH (socket, &policy->stored->sockets)
            valid &= find_stored(resolver, socket, true);
    }
    git_worktree_copy_holes(resolver);
    hide_origin(resolver);
    return valid && reveals_find(resolver);
}

bool resolution_protects(struct host *host, const struct resolution *resolution, const char *real)
{
    LIST_EACH (hole, &resolution->holes) {
        struct host_walk walk = resolution->roots.real[hole->place.root]
                                    ? roots_walk(host, &resolution->roots, hole->place)
                                    : (struct host_walk){0};
        if (host_exists(walk.kind) && path_within(walk.real, real))
            return true;
    }
    return false;
}

bool resolution_reaches(const struct resolution *resolution, const char *real, unsigned right)
{
    LIST_EACH (resolved, &resolution->paths)
        if (resolved_path_is_stored(resolved) && resolved->real && resolved->flags & right &&
            path_overlap(resolved->real, real))
            return true;
    return false;
}
