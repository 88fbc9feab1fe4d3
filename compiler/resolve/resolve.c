/* The order matters. Every entry is looked at first, which gives the set of writable places. Only
 * then is anything trusted, and only then are programs opened to see what they need. */
#include "compiler/resolve/resolver.h"
#include "stub/system/status.h"

/* The workspace, the devices, and a small command with its libraries. */
enum { USUAL_UNLISTED_PATHS = 16 };

/* The directory that the policy names, or NULL. One below home is stored as such. */
static const char *named_workspace(struct resolver *resolver, bool *from_home)
{
    const struct policy *policy = resolver->policy;
    const struct place *stored = policy->stored ? &policy->stored->workspace : NULL;
    if (stored && stored->path) {
        *from_home = stored->root == BLOB_ROOT_HOME;
        return path_join(resolver->arena, *from_home ? host_expand_home(resolver->host, "~") : "/",
                         stored->path);
    }
    const char *path =
        policy->workspace ? host_expand_home(resolver->host, policy->workspace) : NULL;
    *from_home = path != policy->workspace;
    return path;
}

static bool refuse_wide_workspace(struct resolver *resolver)
{
    report_failure(resolver->report, STATUS_POLICY, NOWHERE,
                   "refusing %s as the workspace: it is /, your home directory or above it",
                   resolver->result->workspace);
    return report_hint(resolver->report,
                       "work in a project directory, name one, or add --no-workspace");
}

static bool leave_workspace_unbound(struct resolver *resolver, const char *given)
{
    struct resolution *result = resolver->result;
    roots_leave_unbound(resolver->roots);
    if (given && path_within("~", given))
        result->stored_workspace = (struct place){
            BLOB_ROOT_HOME, path_tidy(resolver->arena, given + 1 + strspn(given + 1, "/"))};
    else if (given)
        result->stored_workspace = (struct place){
            BLOB_ROOT_SYSTEM, path_tidy(resolver->arena, host_absolute(resolver->host, given)) + 1};
    result->workspace =
        given ? place_name(resolver->arena, result->stored_workspace) : "$WORKSPACE";
    return true;
}

static bool bind_workspace(struct resolver *resolver)
{
    if (resolver->policy->portable)
        return leave_workspace_unbound(resolver, resolver->policy->workspace);
    bool from_home;
    const char *given = named_workspace(resolver, &from_home);
    struct host_walk walk = host_follow(resolver->host, given ? given : ".");
    if (walk.kind != HOST_DIRECTORY || (given && !*given)) {
        report_failure(resolver->report, STATUS_POLICY, NOWHERE,
                       "the workspace \"%s\" is not a directory", given ? given : ".");
        return given && !strchr(given, '/') &&
               report_hint(resolver->report, "a command goes after --");
    }
    resolver->result->workspace = walk.real;
    policy_trust_links(resolver->arena, &resolver->links, &walk.links, "the workspace");
    roots_bind(resolver->host, walk.real, resolver->roots);
    if (given)
        resolver->result->stored_workspace =
            roots_place(resolver->roots, walk.real, from_home ? BLOB_ROOT_HOME : BLOB_ROOT_SYSTEM);
    if (!roots_is_too_wide(resolver->roots, walk.real) ||
        !policy_grants_workspace(resolver->policy))
        return true;
    /* A blob gets its workspace at launch, so where it is compiled does not matter. */
    if (resolver->use->is_stored && !given) {
        roots_bind(resolver->host, NULL, resolver->roots);
        return true;
    }
    return refuse_wide_workspace(resolver);
}

static void find_workspace(struct resolver *resolver)
{
    const struct policy *policy = resolver->policy;
    struct resolved_path wanted = {
        {BLOB_ROOT_WORKSPACE, ""}, .flags = BLOB_READ | BLOB_WRITE, .cause = CAUSE_WORKSPACE};
    if (!policy_grants_workspace(policy))
        return;
    resolver_add(resolver, resolver_look_up(resolver, wanted));
    wanted.flags = BLOB_READ | BLOB_EXECUTE;
    wanted.origin = policy->last[SETTING_WORKSPACE_EXEC];
    if (setting_is_on(wanted.origin))
        resolver_add(resolver, resolver_look_up(resolver, wanted));
}

static void find_devices(struct resolver *resolver)
{
    static const struct {
        char path[12];
        unsigned rights;
    } devices[] = {{"dev/null", BLOB_WRITE},
                   {"dev/zero", BLOB_WRITE},
                   {"dev/full", BLOB_WRITE},
                   {"dev/random", 0},
                   {"dev/urandom", 0}};
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        struct resolved_path wanted = {{BLOB_ROOT_SYSTEM, devices[i].path},
                                       .cause = CAUSE_DEVICE,
                                       .flags = BLOB_READ | devices[i].rights | BLOB_SKIP_MISSING |
                                                BLOB_SKIP_LINK};
        resolver_add(resolver, resolver_look_up(resolver, wanted));
    }
}

static bool expand_values(struct resolver *resolver)
{
    size_t count = resolver->policy->environment.count;
    bool valid = true;
    resolver->result->values = arena_allocate(resolver->arena, count, sizeof(struct value));
    for (size_t i = 0; i < count; i++)
        valid &= variables_expand_value(resolver, &resolver->policy->environment.items[i],
                                        &resolver->result->values[i]);
    return valid;
}

static bool find_entries(struct resolver *resolver)
{
    bool valid = true;
    if (resolver->policy->stored)
        LIST_EACH (grant, &resolver->policy->stored->grants)
            valid &= entries_find_stored(resolver, grant);
    LIST_EACH (entry, &resolver->policy->entries) {
        valid &= entries_find(resolver, *entry);
        if (resolver->result->paths.count > RESOLUTION_MOST_GRANTS)
            return report_failure(resolver->report, STATUS_POLICY, (*entry)->where,
                                  "more than %d grants; grant their directories instead",
                                  RESOLUTION_MOST_GRANTS);
    }
    return valid;
}

static void grant_program_needs(struct resolver *resolver)
{
    /* By index and by copy, because the list grows. */
    for (size_t i = 0, count = resolver->result->paths.count; i < count; i++) {
        struct resolved_path resolved = resolver->result->paths.items[i];
        if (resolved.is_program && resolved.outcome != OUTCOME_UNTRUSTED)
            programs_grant_needs(resolver, &resolved, true);
    }
}

/* With nothing deferred, a blob for another system can run as it is. Its paths are then taken at
 * their word, and its command gets only the file that it names. */
static void settle_unlinked(struct resolver *resolver)
{
    const struct policy *policy = resolver->policy;
    struct resolution *result = resolver->result;
    result->needs_link = policy->request->portable;
    LIST_EACH (resolved, &result->paths)
        result->needs_link |= resolved->outcome == OUTCOME_DEFERRED && !resolved->is_from_git;
    if (result->needs_link)
        return;
    LIST_EACH (resolved, &result->paths) {
        if (resolved->outcome == OUTCOME_DEFERRED) {
            resolved->outcome = OUTCOME_SKIPPED;
            resolved->remark = "it is looked up only in a blob that is linked";
        }
        resolved->flags |= resolved->flags & (BLOB_WRITE | BLOB_CREATE) ? 0 : BLOB_SKIP_MISSING;
        resolved->flags |=
            resolved->flags & BLOB_SKIP_LINK && !resolved->place.root ? BLOB_SKIP_QUIETLY : 0;
    }
    const char *name = policy->explicit_command ? policy->command.items[0] : "";
    struct resolved_path command = {
        {*name == '/' ? BLOB_ROOT_SYSTEM : BLOB_ROOT_WORKSPACE, name + strspn(name, "/")},
        .cause = CAUSE_COMMAND,
        .flags = BLOB_READ | BLOB_EXECUTE | BLOB_SKIP_MISSING | BLOB_SKIP_LINK | BLOB_SKIP_QUIETLY};
    if (strchr(name, '/') && !strstr(name, ".."))
        resolver_add(resolver, resolver_look_up(resolver, command));
    if (*name && resolver->use->is_stored)
        report_note(resolver->report,
                    "what \"%s\" needs cannot be looked up from here; grant it with a profile such "
                    "as tool, or use --portable and bullec link",
                    name);
}

/* An entry can grant the workspace too, and no launch in the stored one would accept that. */
static bool check_stored_workspace(struct resolver *resolver)
{
    const struct resolution *result = resolver->result;
    if (!result->stored_workspace.path || resolver->use->is_only_examined ||
        !roots_is_too_wide(resolver->roots, result->workspace))
        return true;
    LIST_EACH (resolved, &result->paths)
        if (resolved_path_is_stored(resolved) && resolved->place.root == BLOB_ROOT_WORKSPACE &&
            !*resolved->place.path)
            return refuse_wide_workspace(resolver);
    return true;
}

bool resolve(struct host *host, const struct policy *policy, struct resolution *resolution)
{
    *resolution = (struct resolution){0};
    struct resolver resolver = {host,
                                host->arena,
                                host->report,
                                policy,
                                &policy->request->use,
                                resolution,
                                .roots = &resolution->roots};
    LIST_RESERVE(host->arena, &resolution->paths, policy->entries.count + USUAL_UNLISTED_PATHS);
    if (!bind_workspace(&resolver) || !variables_define(&resolver) || !expand_values(&resolver))
        return false;
    if (!policy->stored) {
        find_workspace(&resolver);
        find_devices(&resolver);
        private_find_grants(&resolver);
    }
    if (!find_entries(&resolver) || !parameters_find(&resolver))
        return false;
    if (policy->portable) {
        settle_unlinked(&resolver);
        if (!holes_find(&resolver))
            return false;
        private_find_paths(&resolver);
        return true;
    }
    trust_note_write_grants(&resolver);
    git_worktree_grant(&resolver);
    trust_decide_all(&resolver);
    if (!parameters_check_trust(&resolver))
        return false;
    grant_program_needs(&resolver);
    /* In a view the command is whatever is found there, and brings no grants of its own. */
    if (!(policy->view.count ? layout_view(&resolver) : programs_grant_command(&resolver)) ||
        !holes_find(&resolver) || !tampering_check(&resolver) || !check_stored_workspace(&resolver))
        return false;
    private_find_paths(&resolver);
    ssh_advise(&resolver);
    owned_copies_find(&resolver);
    advice_give(&resolver);
    return true;
}

bool resolve_place(struct host *host, const struct roots *roots, const char *text,
                   struct location where, struct place *place)
{
    const struct policy none = {.target = BLOB_NATIVE_TARGET};
    struct roots copy = *roots;
    struct resolver resolver = {host, host->arena, host->report, &none, .roots = &copy};
    struct entry_syntax syntax;
    struct expansion expansion;
    *place = (struct place){0};
    if (!entry_parse(host->report, text, where, &syntax) ||
        !variables_expand(&resolver, syntax.parts, where, &expansion))
        return false;
    if (syntax.resolver || expansion.unset)
        return true;
    for (size_t i = 0; i < expansion.text.size; i++)
        if (!expansion.text.bytes[i])
            expansion.text.bytes[i] = '\n';
    const char *path = buffer_text(&expansion.text);
    *place = (struct place){expansion.root || *path == '/' ? expansion.root : BLOB_ROOT_WORKSPACE,
                            path + strspn(path, "/")};
    return true;
}
