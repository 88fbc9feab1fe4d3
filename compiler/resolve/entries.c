/* Turns one path entry into resolved paths. */
#include "compiler/resolve/credentials.h"
#include "compiler/resolve/resolver.h"
#include "compiler/resolve/tools.h"
#include "stub/blob/places.h"
#include "stub/system/status.h"

static bool is_required(const struct resolved_path *resolved)
{
    return resolved->flags & BLOB_WRITE && !(resolved->flags & BLOB_SKIP_MISSING);
}

/* A missing ro or rox path is skipped, and a missing rw or rwx path is an error. */
static bool skip(struct resolver *resolver, struct resolved_path resolved, const char *what,
                 const char *why)
{
    const struct setting *setting = resolved.origin;
    if (is_required(&resolved)) {
        report_failure(resolver->report, STATUS_POLICY, setting->where, "%s %s: %s", setting->name,
                       what, why);
        return report_hint(resolver->report,
                           "put ? before a path that may be missing, or + to create it");
    }
    if (setting->layer->kind == LAYER_FLAGS && !(resolved.flags & BLOB_SKIP_LINK))
        report_warning(resolver->report, NOWHERE, "%s %s: %s; skipped", setting->name, what, why);
    resolved.remark = why;
    if (!resolved.real ||
        (resolved.place.root == BLOB_ROOT_SYSTEM && !(resolved.flags & BLOB_SKIP_MISSING)))
        resolved.outcome = OUTCOME_SKIPPED;
    resolver_add(resolver, resolved);
    return true;
}

static bool defer(struct resolver *resolver, struct resolved_path wanted, const char *text)
{
    wanted.outcome = OUTCOME_DEFERRED;
    wanted.remark = text;
    resolver_add(resolver, wanted);
    return true;
}

struct place entries_redirect(const struct resolver *resolver, const struct setting *setting,
                              struct place place)
{
    const char *origin = resolver->policy->origin;
    const char *path = origin ? roots_locate(resolver->arena, resolver->roots, place) : NULL;
    if (!path || place.root == BLOB_ROOT_WORKSPACE)
        return place;
    const char *rest = places_below(origin, path_tidy(resolver->arena, path));
    /* A profile's ~/.gitconfig may be a link into the origin, which git will go on following. */
    if (!rest && setting->layer->kind == LAYER_FLAGS)
        rest = places_below(origin, host_walk(resolver->host, "/", path).real);
    return rest ? (struct place){BLOB_ROOT_WORKSPACE, rest} : place;
}

static bool find_path(struct resolver *resolver, struct resolved_path wanted)
{
    wanted.place = entries_redirect(resolver, wanted.origin, wanted.place);
    /* A clone lacks the directories that git ignores. */
    if (resolver->policy->origin && wanted.place.root == BLOB_ROOT_WORKSPACE &&
        is_required(&wanted) &&
        host_walk(resolver->host, resolver->policy->origin, wanted.place.path).kind ==
            HOST_DIRECTORY)
        wanted.flags |= BLOB_CREATE_DIRECTORY;
    struct resolved_path resolved = resolver_look_up(resolver, wanted);
    if (strlen(resolved.place.path) >= BLOB_PATH_SIZE - 1)
        return report_error(resolver->report, wanted.origin->where,
                            "the path is longer than %d bytes", BLOB_PATH_SIZE - 2);
    /* What is absolute is a fact about this machine. Another user's home may simply lack a file. */
    if (resolved.place.root != BLOB_ROOT_SYSTEM && !(resolved.flags & (BLOB_WRITE | BLOB_CREATE)))
        resolved.flags |= BLOB_SKIP_MISSING;
    if ((resolved.real && resolved.outcome == OUTCOME_ABSENT) || resolved.leads_nowhere)
        return skip(resolver, resolved, resolved.named, resolved.remark);
    resolver_add(resolver, resolved);
    return true;
}

static bool holds_a_root(const struct roots *roots, const char *path)
{
    static const char *const system[] = {
        "/usr/local", "/usr/lib",   "/usr/share", "/opt",  "/etc", "/var/lib", "/srv",
        "/snap",      "/nix/store", "/gnu/store", "/home", "/tmp", "/run",     "/opt/homebrew"};
    for (size_t i = 0; i < COUNT_OF(system); i++)
        if (path_within(path, system[i]))
            return true;
    for (enum blob_root root = BLOB_ROOT_HOME; root < BLOB_ROOT_COUNT; root++)
        if (roots->real[root] && path_within(path, roots->real[root]))
            return true;
    return false;
}

/* NODE_MODULES/NAME or NODE_MODULES/@SCOPE/NAME, if that is above the directory. */
static const char *widen_to_node_package(struct arena *arena, const char *directory)
{
    for (const char *at = directory; at[1]; at = path_parent(arena, at)) {
        const char *above = path_parent(arena, at);
        above = *path_name(above) == '@' ? path_parent(arena, above) : above;
        if (text_equal(path_name(above), "node_modules"))
            return *path_name(at) == '@' ? directory : at;
    }
    return directory;
}

/* As python3.12 is of python3. An installation that is meant to stand beside others has no more. */
static bool is_version_of(const char *name, const char *versioned)
{
    return text_starts_with(versioned, name) &&
           !versioned[strlen(name) + strspn(versioned + strlen(name), ".0123456789")];
}

/* Whether the package itself offers that program under that name. */
static bool is_installation(struct resolver *resolver, const char *package, const char *name,
                            const char *program)
{
    const char *offered =
        path_join(resolver->arena, "bin",
                  is_version_of(name, path_name(program)) ? path_name(program) : name);
    return strstr(package, "/node_modules/") ||
           text_equal(host_walk(resolver->host, package, offered).real, program);
}

static void find_package(struct resolver *resolver, struct resolved_path program, const char *name)
{
    const char *package = widen_to_node_package(
        resolver->arena, path_parent(resolver->arena, path_parent(resolver->arena, program.real)));
    if (holds_a_root(resolver->roots, package))
        return;
    /* A program in ~/.cargo/bin would bring the registry's token with it. */
    const char *cargo = host_variable(resolver->host, "CARGO_HOME");
    bool keeps_secrets =
        credentials_below(resolver->host, resolver->roots, package) ||
        text_equal(path_name(package), ".cargo") ||
        (cargo && path_within(package, host_walk(resolver->host, "/", cargo).real));
    if (keeps_secrets && program.origin->layer->kind == LAYER_BUILT_IN)
        return;
    const char *link = project_link_leading_out(resolver, &program.links, package);
    if (link && !is_installation(resolver, package, name, program.real))
        program.project_link = link;
    program.place = roots_place(resolver->roots, package, program.place.root);
    program.is_program = false;
    resolver_add(resolver, resolver_look_up(resolver, program));
}

static bool find_program(struct resolver *resolver, struct resolved_path wanted,
                         const struct entry_syntax *syntax, const char *text)
{
    const char *name = syntax->parts->text;
    if (!(wanted.flags & BLOB_EXECUTE) || syntax->create)
        return report_error(resolver->report, wanted.origin->where,
                            "%s: grants a program, so it belongs in rox or rwx, without +",
                            syntax->resolver);
    if (syntax->parts->next || syntax->parts->kind != ENTRY_TEXT || strchr(name, '/'))
        return report_error(resolver->report, wanted.origin->where,
                            "%s: takes a program's plain name", syntax->resolver);
    if (resolver->policy->portable)
        return defer(resolver, wanted, text);
    wanted.place = programs_find(resolver, name);
    if (!wanted.place.path)
        return skip(resolver, wanted, name, "not on PATH");
    programs_make_findable(resolver, wanted.place);
    struct place directory = {wanted.place.root, path_parent(resolver->arena, wanted.place.path)};
    trust_add_witness(resolver, &wanted,
                      roots_walk(resolver->host, resolver->roots, directory).real);
    wanted.is_program = true;
    struct resolved_path program = resolver_look_up(resolver, wanted);
    const char *link = project_link_leading_out(resolver, &program.links, program.real);
    if (link && programs_is_users_data(resolver, program.real))
        program.project_link = link;
    resolver_add(resolver, program);
    if (text_equal(syntax->resolver, "pkg"))
        find_package(resolver, program, name);
    return true;
}

/* What a scratch's run writes in the clone reaches the origin by a pull. */
static const char *witness_in_workspace(const struct resolver *resolver, const char *witness)
{
    const char *origin = resolver->policy->origin;
    return origin && path_within(origin, witness) ? resolver->result->workspace : witness;
}

static bool find_git_files(struct resolver *resolver, struct resolved_path wanted, bool that_run)
{
    if (!resolver->git_files) {
        git_file_list *files = ARENA_NEW(resolver->arena, git_file_list);
        *files = git_settings_files(resolver->host, resolver->roots);
        resolver->git_files = files;
    }
    LIST_EACH (file, resolver->git_files) {
        if (file->is_run != that_run)
            continue;
        wanted.place = roots_place(resolver->roots, file->path, BLOB_ROOT_HOME);
        wanted.witnesses = (text_list){0};
        LIST_EACH (witness, &file->witnesses)
            trust_add_witness(resolver, &wanted, witness_in_workspace(resolver, *witness));
        if (!find_path(resolver, wanted))
            return false;
    }
    return true;
}

static bool find_by_git(struct resolver *resolver, struct resolved_path wanted,
                        const struct tool_query *query, const char *text)
{
    size_t before = resolver->result->paths.count;
    wanted.is_from_git = true;
    if (resolver->policy->portable)
        return defer(resolver, wanted, text);
    if (query->method == BY_GIT_WORKTREE)
        git_worktree_request(resolver, wanted);
    else if (!find_git_files(resolver, wanted, query->method == BY_GIT_HOOKS))
        return false;
    return resolver->result->paths.count > before ||
           skip(resolver, wanted, query->name, "git's settings name none");
}

static bool find_by_tool(struct resolver *resolver, struct resolved_path wanted,
                         const struct entry_syntax *syntax, const char *text)
{
    const char *name = text + strspn(text, "?+");
    const struct tool_query *query = tools_find(resolver->report, name, wanted.origin->where);
    if (query && tools_belongs_to_git(query))
        return find_by_git(resolver, wanted, query, text);
    if (!query || resolver->policy->portable)
        return query && defer(resolver, wanted, text);
    if (query->method == BY_SSH_SETTINGS)
        return ssh_grant(resolver, wanted, name) || skip(resolver, wanted, name, "none is here");
    struct tool_answer answer = tools_ask(resolver->host, resolver->roots, query);
    size_t before = resolver->result->paths.count;
    wanted.flags |= syntax->create ? BLOB_CREATE_DIRECTORY : 0;
    wanted.is_from_environment = true;
    LIST_EACH (file, &answer.withheld)
        LIST_PUSH(resolver->arena, &resolver->withheld, *file);
    if (answer.witness)
        trust_add_witness(resolver, &wanted, answer.witness);
    for (size_t i = 0; i < answer.count; i++) {
        wanted.place = answer.places[i];
        bool usable =
            wanted.place.root || variables_accept_path(resolver, wanted.place.path, &wanted.place);
        if (usable && !find_path(resolver, wanted))
            return false;
    }
    return resolver->result->paths.count > before ||
           skip(resolver, wanted, name,
                answer.problem ? answer.problem : "it names no usable directory");
}

/* A relative path starts at the workspace, or on the command line at the working directory. */
static struct place start_of(struct resolver *resolver, const struct setting *setting,
                             const struct expansion *expansion)
{
    if (expansion->root || *buffer_text(&expansion->text) == '/')
        return (struct place){expansion->root, ""};
    return setting->layer->kind == LAYER_FLAGS && !resolver->policy->portable
               ? flags_directory(resolver)
               : (struct place){BLOB_ROOT_WORKSPACE, ""};
}

/* A portable blob has no working directory, so an option's relative path starts at the workspace.
 * That is not what compiling here would do if DIR is another directory. */
static bool has_clear_start(struct resolver *resolver, const struct setting *setting,
                            const struct expansion *expansion)
{
    struct host *host = resolver->host;
    const struct policy *policy = resolver->policy;
    if (!policy->request->portable || policy->target != BLOB_NATIVE_TARGET || !policy->workspace ||
        setting->layer->kind != LAYER_FLAGS || expansion->root ||
        *buffer_text(&expansion->text) == '/' || expansion->unset ||
        text_equal(host_follow(host, host_expand_home(host, policy->workspace)).real,
                   host_absolute(host, "")))
        return true;
    report_error(resolver->report, NOWHERE,
                 "%s %s: with --portable and a directory, a relative path could start at either",
                 setting->name, setting->value);
    return report_hint(resolver->report, "start it with '$WORKSPACE/', or make it absolute");
}

static bool find_by_path(struct resolver *resolver, struct resolved_path wanted,
                         const struct entry_syntax *syntax, const char *text)
{
    struct expansion expansion;
    if (!variables_expand(resolver, syntax->parts, wanted.origin->where, &expansion) ||
        !has_clear_start(resolver, wanted.origin, &expansion))
        return false;
    const char *path = buffer_text(&expansion.text);
    bool is_glob = strlen(path) != expansion.text.size;
    if (is_glob && syntax->create)
        return report_error(resolver->report, wanted.origin->where,
                            "\"%s\": + cannot create a glob", text);
    if (resolver->policy->portable && (is_glob || expansion.from_host || strstr(path, "..")))
        return defer(resolver, wanted, text);
    if (expansion.unset)
        return skip(resolver, wanted, text,
                    text_format(resolver->arena, "$%s is not set", expansion.unset));
    if (!expansion.root && !expansion.text.size)
        return skip(resolver, wanted, text, "it expands to nothing");
    wanted.place = start_of(resolver, wanted.origin, &expansion);
    wanted.is_from_environment = expansion.from_host;
    if (!is_glob) {
        if (syntax->create)
            wanted.flags |=
                !*path || text_ends_with(path, "/") ? BLOB_CREATE_DIRECTORY : BLOB_CREATE_FILE;
        wanted.place.path = path_join(resolver->arena, wanted.place.path, path + strspn(path, "/"));
        const char *objection = active_environment_objection(resolver, syntax->parts, &wanted);
        if (objection)
            return skip(resolver, wanted, text, objection);
        return find_path(resolver, wanted);
    }
    size_t before = resolver->result->paths.count;
    glob_find(resolver, wanted, path, expansion.text.size);
    return resolver->result->paths.count > before ||
           skip(resolver, wanted, text, "nothing matches");
}

static bool find_entry(struct resolver *resolver, const struct setting *setting, const char *text)
{
    struct entry_syntax syntax;
    if (!entry_parse(resolver->report, text, setting->where, &syntax))
        return false;
    struct resolved_path wanted = {.origin = setting, .flags = setting_rights(setting->key)};
    wanted.flags |= syntax.optional ? BLOB_SKIP_MISSING | BLOB_SKIP_LINK : 0;
    if (!syntax.resolver)
        return find_by_path(resolver, wanted, &syntax, text);
    if (text_equal(syntax.resolver, "which") || text_equal(syntax.resolver, "pkg"))
        return find_program(resolver, wanted, &syntax, text);
    return find_by_tool(resolver, wanted, &syntax, text);
}

text_list entries_texts(struct resolver *resolver, const struct setting *setting)
{
    text_list texts = {0};
    if (setting->layer->has_literal_paths) {
        LIST_PUSH(resolver->arena, &texts, entry_for_literal(resolver->arena, setting->value));
        return texts;
    }
    if (setting->layer->kind == LAYER_FLAGS)
        return setting_has_trait(setting->key, TRAIT_HOLE)
                   ? flags_holes(resolver, setting)
                   : flags_entries(resolver, setting->value);
    LIST_PUSH(resolver->arena, &texts, setting->value);
    return texts;
}

bool entries_find(struct resolver *resolver, const struct setting *setting)
{
    text_list texts = entries_texts(resolver, setting);
    LIST_EACH (text, &texts)
        if (!find_entry(resolver, setting, *text))
            return false;
    return true;
}

bool entries_find_stored(struct resolver *resolver, const struct stored_path *grant)
{
    struct resolved_path wanted = {grant->place, .origin = grant->origin, .flags = grant->flags,
                                   .parameter = grant->parameter};
    if (grant->parameter)
        return parameters_add_bound(resolver, wanted);
    /* Without a "?", it was only made optional for its root, which a link may now change. */
    if (!(grant->flags & BLOB_SKIP_LINK))
        wanted.flags &= ~(unsigned)BLOB_SKIP_MISSING;
    return find_path(resolver, wanted);
}

static const char *with_wildcards(struct expansion *expansion, bool *is_glob)
{
    *is_glob = strlen(buffer_text(&expansion->text)) != expansion->text.size;
    for (size_t i = 0; i < expansion->text.size; i++)
        if (!expansion->text.bytes[i])
            expansion->text.bytes[i] = '*';
    return buffer_text(&expansion->text) + strspn(buffer_text(&expansion->text), "/");
}

static bool passes_writable_link(const struct resolver *resolver, const struct host_walk *walk)
{
    LIST_EACH (link, &walk->links)
        if (coverage_at(&resolver->writable, path_parent(resolver->arena, *link)))
            return true;
    return false;
}

bool entries_expand_plain(struct resolver *resolver, const struct setting *setting,
                          const char *text, struct plain_entry *entry)
{
    struct entry_syntax syntax;
    struct expansion expansion;
    bool is_hole = setting->key == SETTING_PROTECT || setting->key == SETTING_HIDE;
    if (!(is_hole ? entry_parse_hole : entry_parse)(resolver->report, text, setting->where,
                                                    &syntax) ||
        !variables_expand(resolver, syntax.parts, setting->where, &expansion) ||
        !has_clear_start(resolver, setting, &expansion))
        return false;
    *entry = (struct plain_entry){.optional = syntax.optional, .is_deep = syntax.is_deep};
    if (syntax.create || syntax.resolver || (resolver->policy->portable && expansion.from_host))
        return report_error(resolver->report, setting->where,
                            "%s \"%s\": this takes a path, with no + or resolver, and if portable "
                            "no variable from the environment",
                            setting->name, text);
    if (expansion.unset || (!expansion.root && !expansion.text.size))
        return true;
    struct place place = start_of(resolver, setting, &expansion);
    place.path =
        path_join(resolver->arena, place.path, with_wildcards(&expansion, &entry->is_glob));
    if (strstr(place.path, "..") && resolver->roots->real[place.root] &&
        !resolver->policy->portable) {
        struct host_walk walk = roots_walk(resolver->host, resolver->roots, place);
        /* The launch pins the way to a hole, and would never see this part of it. */
        if (passes_writable_link(resolver, &walk))
            return report_failure(resolver->report, STATUS_POLICY, setting->where,
                                  "%s %s: \"..\" is mixed with a symlink that the command can "
                                  "change; write it without",
                                  setting->name, text);
        place = roots_place(resolver->roots, walk.real, place.root);
    }
    entry->place = (struct place){place.root, path_tidy(resolver->arena, place.path)};
    return !path_within("..", entry->place.path) ||
           report_error(resolver->report, setting->where, "\"%s\" leads out of its root", text);
}
