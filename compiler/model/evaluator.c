/* Landlock attaches a rule to a file, not to a name. So a rule is found by inode, which sees hard
 * links and bind mounts, and by path for what does not exist until the launch. */
#include "compiler/model/evaluator.h"

#include "compiler/emit/seatbelt.h"
#include "compiler/model/evaluator_mounts.h"
#include "stub/blob/places.h"
#include "stub/system/abi.h"
#include "stub/system/kernel.h"
#include "stub/system/planted.h"

#include <sys/stat.h>

const char *evaluator_name(const struct evaluator *evaluator, const char *path)
{
    path = path_tidy(evaluator->host->arena, path);
    const char *other = seatbelt_other_spelling(evaluator->host->arena, path);
    return other && strlen(other) < strlen(path) ? other : path;
}

static void bind_rule(struct evaluator *evaluator, struct bound_rule *rule)
{
    unsigned flags = rule->item->record.flags;
    struct place place = item_place(rule->item);
    if (!evaluator->roots.real[place.root]) {
        bool later = place.root == BLOB_ROOT_WORKSPACE || place.root == BLOB_ROOT_TEMP;
        rule->state = flags & BLOB_SKIP_MISSING || later ? RULE_SKIPPED : RULE_STALE;
        rule->problem =
            text_concat(evaluator->host->arena, blob_root_name(place.root), " is not set");
        return;
    }
    if (evaluator->by_name_only) {
        rule->path = evaluator_name(evaluator,
                                    roots_locate(evaluator->host->arena, &evaluator->roots, place));
        rule->kind = HOST_DIRECTORY;
        return;
    }
    struct host_walk walk = roots_walk(evaluator->host, &evaluator->roots, place);
    rule->path = walk.links.count ? roots_locate(evaluator->host->arena, &evaluator->roots, place)
                                  : walk.real;
    rule->kind = walk.kind;
    if (walk.links.count) {
        rule->state = flags & BLOB_SKIP_LINK ? RULE_SKIPPED : RULE_STALE;
        rule->problem = "it leads through a symlink";
    } else if (!host_exists(walk.kind)) {
        bool made = flags & BLOB_CREATE || roots_made_at_launch(place);
        rule->state = made ? RULE_CREATED : flags & BLOB_SKIP_MISSING ? RULE_ABSENT : RULE_STALE;
        rule->kind = !made ? walk.kind : flags & BLOB_CREATE_FILE ? HOST_FILE : HOST_DIRECTORY;
        rule->problem = walk.kind == HOST_HIDDEN ? "it is not accessible" : "it is missing";
    }
}

static void index_rule(struct evaluator *evaluator, struct bound_rule *rule)
{
    struct arena *arena = evaluator->host->arena;
    void **slot = table_enter(arena, &evaluator->by_path, rule->path, strlen(rule->path));
    rule->same_path = *slot;
    *slot = rule;
    if (rule->state != RULE_IN_FORCE || evaluator->by_name_only ||
        path_within("/proc/self", rule->path))
        return;
    const struct host_file *file = host_examine(evaluator->host, rule->path);
    slot = table_enter(arena, &evaluator->by_file, (const char *)file->identity,
                       sizeof file->identity);
    rule->same_file = *slot;
    *slot = rule;
}

/* Creating a path makes the directories above it, which brings their optional rules into force. */
static void revive_rules(struct evaluator *evaluator, const struct bound_rule *created)
{
    for (const char *at = created->path; !text_equal(at, "/");
         at = path_parent(evaluator->host->arena, at)) {
        struct bound_rule *rule = table_find(&evaluator->by_path, at, strlen(at));
        for (; rule; rule = (struct bound_rule *)rule->same_path) {
            if (rule->state == RULE_ABSENT && rule->kind == HOST_MISSING) {
                rule->state = RULE_CREATED;
                rule->kind = at == created->path ? created->kind : HOST_DIRECTORY;
            }
        }
    }
}

static const char *choose_workspace(struct evaluator *evaluator, const char *given)
{
    struct host *host = evaluator->host;
    const struct item *stored = decoded_first(evaluator->decoded, BLOB_WORKSPACE);
    roots_bind(host, NULL, &evaluator->roots);
    evaluator->workspace_is_known = given || stored;
    if (!given && stored)
        return roots_locate(host->arena, &evaluator->roots, item_place(stored));
    const char *real = host_follow(host, given ? given : "").real;
    return given || !roots_is_too_wide(&evaluator->roots, real) ? real : NULL;
}

/* The stub refuses such a root. */
static bool is_planted(const struct evaluator *evaluator, enum blob_root root)
{
    const char *named = evaluator->by_name_only ? NULL : evaluator->roots.named[root];
    text_list links = named ? host_walk(evaluator->host, "/", named).links : (text_list){0};
    LIST_EACH (link, &links)
        LIST_EACH (rule, &evaluator->rules)
            if (rule->item->record.flags & BLOB_WRITE && rule->path &&
                planted_link_is_possible(*link, rule->path))
                return true;
    return false;
}

static void disown_root(struct evaluator *evaluator, enum blob_root root)
{
    LIST_EACH (rule, &evaluator->rules) {
        if (rule->item->record.root == root) {
            rule->state = RULE_STALE;
            rule->problem = "its root is reached through a symlink that the policy can write";
        }
    }
}

static void bind_records(struct evaluator *evaluator)
{
    const item_list *items = &evaluator->decoded->sections[BLOB_RULES];
    evaluator->rules.items =
        arena_allocate(evaluator->host->arena, items->count, sizeof(struct bound_rule));
    LIST_EACH (item, items) {
        struct bound_rule *rule = &evaluator->rules.items[evaluator->rules.count++];
        rule->item = item;
        bind_rule(evaluator, rule);
        if (rule->state <= RULE_ABSENT)
            index_rule(evaluator, rule);
    }
    LIST_EACH (rule, &evaluator->rules)
        if (rule->state == RULE_CREATED)
            revive_rules(evaluator, rule);
    for (enum blob_root root = BLOB_ROOT_WORKSPACE; root <= BLOB_ROOT_RUNTIME; root++)
        if (is_planted(evaluator, root))
            disown_root(evaluator, root);
    evaluator_bind_holes(evaluator);
    evaluator_bind_view(evaluator);
}

bool evaluator_bind(struct host *host, const struct decoded *decoded, const char *workspace,
                    struct evaluator *evaluator)
{
    const char *problem;
    *evaluator = (struct evaluator){.host = host, .decoded = decoded, .abi = abi_query(&problem)};
    if (!evaluator->abi || decoded->blob.target != BLOB_NATIVE_TARGET)
        evaluator->abi = ABI_NEWEST;
    evaluator->by_name_only =
        decoded->blob.target == BLOB_MACOS && BLOB_NATIVE_TARGET != BLOB_MACOS;
    if (evaluator->by_name_only)
        roots_bind_as(host, BLOB_MACOS, choose_workspace(evaluator, workspace), &evaluator->roots);
    else
        roots_bind(host, choose_workspace(evaluator, workspace), &evaluator->roots);
    if (decoded->blob.counts[BLOB_FRESH_TEMP])
        roots_make_temp_fresh(host, &evaluator->roots);
    if (workspace && evaluator->roots.kind[BLOB_ROOT_WORKSPACE] != HOST_DIRECTORY)
        return report_error(host->report, NOWHERE, "the workspace \"%s\" is not a directory",
                            workspace);

    bind_records(evaluator);
    return true;
}

void evaluator_bind_fresh_temp(struct evaluator *evaluator, const char *real)
{
    struct evaluator bound = {evaluator->host, evaluator->decoded, evaluator->roots, evaluator->abi,
                              .workspace_is_known = evaluator->workspace_is_known};
    bound.roots.named[BLOB_ROOT_TEMP] = bound.roots.real[BLOB_ROOT_TEMP] = real;
    bound.roots.kind[BLOB_ROOT_TEMP] = HOST_DIRECTORY;
    *evaluator = bound;
    bind_records(evaluator);
}

static void consider(const struct evaluator *evaluator, struct access *access,
                     const struct bound_rule *rule, const char *at, unsigned right)
{
    /* A rule on a file gives nothing below it, and one on a missing path does not let it be made.
     */
    bool applies =
        (rule->kind == HOST_DIRECTORY || rule->state == RULE_ABSENT || at == access->real) &&
        !(rule->state == RULE_ABSENT && right == BLOB_WRITE);
    bool is_spared = evaluator->decoded->blob.target != BLOB_MACOS &&
                     blob_rule_spares_terminals(&rule->item->record) &&
                     !text_equal(access->real, "/dev") && !text_equal(access->real, "/dev/pts") &&
                     place_holds_terminals((struct place){BLOB_ROOT_SYSTEM, access->real + 1});
    if (access->allowed || !applies || is_spared || rule->state == RULE_STALE)
        return;
    access->allowed = rule->item->record.flags & right;
    if (access->allowed || !access->decider)
        access->decider = rule->item;
}

/* The launch makes no rule for a file that is hidden. */
static bool is_hidden_file(const struct evaluator *evaluator, const struct bound_rule *rule)
{
    if (rule->kind == HOST_DIRECTORY)
        return false;
    struct host_walk walk = host_walk(evaluator->host, "/", rule->path);
    struct access access = {
        .real = walk.real, .kind = walk.kind, .allowed = true, .by_rules = true};
    evaluator_apply_holes(evaluator, &walk, BLOB_READ, &access);
    return !access.allowed;
}

static void climb(const struct evaluator *evaluator, struct access *access, unsigned right)
{
    /* With a hole and no private view, a granted file's other names are on read-only mounts. */
    bool by_inode = right != BLOB_WRITE || !evaluator->decoded->sections[BLOB_HOLES].count ||
                    evaluator->decoded->sections[BLOB_PRIVATE].count ||
                    evaluator->decoded->blob.target == BLOB_MACOS;
    for (const char *at = access->real; !access->allowed;
         at = path_parent(evaluator->host->arena, at)) {
        const struct bound_rule *rule = table_find(&evaluator->by_path, at, strlen(at));
        for (; rule; rule = rule->same_path)
            consider(evaluator, access, rule, at, right);
        const struct host_file *file = host_examine(evaluator->host, at);
        rule = by_inode && host_exists(file->kind)
                   ? table_find(&evaluator->by_file, (const char *)file->identity,
                                sizeof file->identity)
                   : NULL;
        for (; rule; rule = rule->same_file)
            if (text_equal(rule->path, at) || !is_hidden_file(evaluator, rule))
                consider(evaluator, access, rule, at, right);
        if (text_equal(at, "/"))
            return;
    }
}

static struct host_walk walk_from_workspace(const struct evaluator *evaluator, const char *path)
{
    const char *workspace = evaluator->roots.real[BLOB_ROOT_WORKSPACE];
    if (evaluator->by_name_only)
        return (struct host_walk){
            .real = evaluator_name(
                evaluator, path_join(evaluator->host->arena, workspace ? workspace : "/", path))};
    return host_walk_as_process(evaluator->host, "/",
                                workspace ? path_join(evaluator->host->arena, workspace, path)
                                          : host_absolute(evaluator->host, path),
                                evaluator->command_directory);
}

/* As after a loop, or "missing/../link". The kernel gives up there, but a program that resolves
 * paths by itself would go on through the link, to a file that we have not judged. */
static bool stops_before_a_link(struct host *host, const struct host_walk *walk)
{
    return !host_exists(walk->kind) && host_walk(host, "/", walk->real).links.count;
}

bool access_is_hosts_terminal(const struct access *access)
{
    return access->kind == HOST_SPECIAL && path_within("/dev/pts", access->real) &&
           !text_equal(access->real, "/dev/pts/ptmx");
}

bool evaluator_writes_pipe(const char *real, unsigned right)
{
    struct stat status;
    return right == BLOB_WRITE && lstat(real, &status) == 0 && S_ISFIFO(status.st_mode);
}

struct access evaluate_path(const struct evaluator *evaluator, const char *path, unsigned right)
{
    if (evaluator->decoded->sections[BLOB_VIEW].count) {
        const char *workspace = evaluator->roots.real[BLOB_ROOT_WORKSPACE];
        return evaluate_in_view(
            evaluator, path_join(evaluator->host->arena, workspace ? workspace : "/", path), right);
    }
    struct host_walk walk = walk_from_workspace(evaluator, path);
    struct access access = {
        .real = walk.real, .kind = walk.kind, .links = walk.links, .left = walk.left};
    if (text_equal(path_parent(evaluator->host->arena, walk.real), "/proc/self/fd")) {
        access.allowed = right != BLOB_EXECUTE;
        access.remark = "an inherited descriptor can be reopened with the access that it has";
        return access;
    }
    if (access_is_hosts_terminal(&access) && decoded_has_own_terminals(evaluator->decoded)) {
        access.remark = "the command has terminals of its own, and yours are out of sight";
        return access;
    }
    if (!evaluator->by_name_only && stops_before_a_link(evaluator->host, &walk)) {
        access.is_beyond_grants = true;
        access.remark = "it leads through too many symlinks, or out of a missing directory";
        return access;
    }
    climb(evaluator, &access, right);
    access.by_rules = access.allowed;
    evaluator_apply_holes(evaluator, &walk, right, &access);
    return access;
}

bool evaluator_answers_for_host(const struct evaluator *evaluator, const char *path,
                                const struct access *access)
{
    if (!evaluator->decoded->sections[BLOB_VIEW].count)
        return true;
    const char *on_host = evaluator_behind_view(evaluator, access->real);
    return on_host && text_equal(on_host, walk_from_workspace(evaluator, path).real);
}

struct access evaluate_name(const struct evaluator *evaluator, const char *path)
{
    const char *tidy = path_tidy(evaluator->host->arena, path);
    return evaluate_path(
        evaluator, path_parent(evaluator->host->arena, text_ends_with(path, "/") ? tidy : path),
        BLOB_WRITE);
}
