/* The file of --assert: what a team never wants a policy to allow. */
#include "compiler/audit/assertion_paths.h"
#include "compiler/audit/check.h"
#include "compiler/model/patterns.h"
#include "compiler/model/sections.h"
#include "compiler/resolve/resolution.h"
#include "compiler/source/schema.h"
#include "stub/system/status.h"

/* Anything else could match no variable, and so would always hold. */
static bool read_name(struct checker *checker, const struct setting *setting)
{
    struct report *report = checker->host->report;
    const char *name = setting->value;
    if (*name && !strpbrk(name, "$=,;:|/\\^~!%+()[]{}'\" \t\r\n") && !strstr(name, ".*"))
        return true;
    report_error(report, setting->where,
                 "expected one variable's name, in which * and ? are wildcards");
    return *name == '$' && report_hint(report, "write the name without the $");
}

/* Whether it looks like a list, a pattern or a slip, though it would be taken as one file's name.
 */
static bool looks_unintended(const char *path)
{
    return strpbrk(path, "?[{,") || strstr(path, ":/") || strstr(path, ":~") ||
           strstr(path, " /") || strstr(path, " ~") ||
           (*path && (strchr("! \t", *path) || strchr(" \t\r", path[strlen(path) - 1])));
}

static bool read_path(struct checker *checker, const struct setting *setting,
                      struct assertion *assertion)
{
    struct host *host = checker->host;
    struct place *place = &assertion->place;
    if (!resolve_place(host, &checker->evaluator.roots, setting->value, setting->where, place))
        return false;
    if (!place->path || strchr(place->path, '\n'))
        return report_error(
            host->report, setting->where,
            "an assertion takes a plain path, with no glob, resolver or unset variable");
    const char *located = checker_locate(checker, *place);
    struct host_walk walk = host_walk(host, "/", located);
    assertion->path = path_tidy(checker->arena, located);
    assertion->real = walk.real;
    if (!looks_unintended(place->path) || host_exists(walk.kind))
        return true;
    report_error(host->report, setting->where,
                 "this would be taken as the one path \"%s\", which does not exist",
                 place_name(checker->arena, *place));
    return report_hint(host->report, "give each path its own string, with no pattern in it");
}

static bool add_assertion(struct checker *checker, const struct setting *setting)
{
    static const uint8_t rights[SETTING_KEY_COUNT] = {[SETTING_NEVER_READ] = BLOB_READ,
                                                      [SETTING_NEVER_WRITE] = BLOB_WRITE,
                                                      [SETTING_NEVER_EXEC] = BLOB_EXECUTE,
                                                      [SETTING_MUST_PROTECT] = BLOB_WRITE,
                                                      [SETTING_MUST_HIDE] = BLOB_READ};
    struct assertion assertion = {setting, setting->name, setting->value,
                                  .right = rights[setting->key]};
    if (setting->key == SETTING_ASSERT_NETWORK && !text_equal(setting->value, "none"))
        return report_error(checker->host->report, setting->where,
                            "the only assertion on the network is \"none\"");
    if ((setting->key == SETTING_NEVER_ENV && !read_name(checker, setting)) ||
        (assertion.right && !read_path(checker, setting, &assertion)) ||
        !requirement_read(checker, &assertion))
        return false;
    LIST_PUSH(checker->arena, &checker->assertions, assertion);
    return true;
}

bool assertions_read(struct checker *checker, const char *path)
{
    struct host *host = checker->host;
    struct source *source = ARENA_NEW(host->arena, struct source);
    struct layer *layer = layer_new(host->arena, LAYER_CONFIG, "assertions", path);
    int error = host_read_stream(host, path, HOST_LARGEST_TEXT, source);
    if (error)
        return host_report_unreadable(host, STATUS_USAGE, path, error, HOST_LARGEST_TEXT);
    const struct toml_node *top = toml_parse(host->report, source);
    bool valid = top && schema_read(host->report, top, IN_ASSERTIONS, layer);
    LIST_EACH (setting, &layer->settings)
        valid &= add_assertion(checker, setting);
    return valid;
}

/* A rule, or a deferred entry. A newline in either path is a wildcard. */
struct grant {
    const struct item *item;
    struct place place;
    const char *here;
};

typedef LIST(struct grant) grant_list;

static void violate(struct checker *checker, const struct assertion *assertion,
                    const struct item *item, const char *remark)
{
    checker_report(checker, item_origin(item, assertion->right),
                   "%s \"%s\" is violated by \"%s\"%s", assertion->key, assertion->text,
                   describe_item(checker->arena, item), remark);
}

static const char *with_stars(struct arena *arena, const char *pattern)
{
    text_list pieces = text_split(arena, pattern, '\n');
    return text_join(arena, &pieces, "*");
}

/* Whether one path could lie at, above or below the other, where a newline is a wildcard. */
static bool could_meet(struct arena *arena, const char *a, const char *b)
{
    if (!strchr(a, '\n') && !strchr(b, '\n'))
        return path_overlap(a, b);
    text_list left = text_split(arena, a + 1, '/'), right = text_split(arena, b + 1, '/');
    for (size_t i = 0; i < left.count && i < right.count && *left.items[i] && *right.items[i]; i++)
        if (!patterns_overlap(with_stars(arena, left.items[i]), with_stars(arena, right.items[i]),
                              false))
            return false;
    return true;
}

static void add_grant(struct checker *checker, grant_list *grants, const struct item *item,
                      struct place place)
{
    LIST_PUSH(
        checker->arena, grants,
        (struct grant){item, place, path_tidy(checker->arena, checker_locate(checker, place))});
}

/* Where a deferred entry for ssh's files usually leads, or no path for any other entry. The machine
 * that checks, such as CI's, often has none of them, so linking there shows nothing. */
static struct place usual_ssh_place(const char *entry)
{
    static const struct {
        const char *name, *path;
    } usual[] = {{"ssh:settings", ".ssh/config"},
                 {"ssh:known-hosts", ".ssh/known_hosts"},
                 {"ssh:public-keys", ".ssh/\n.pub"}};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (text_equal(entry + (*entry == '?'), usual[i].name))
            return (struct place){BLOB_ROOT_HOME, usual[i].path};
    return (struct place){0};
}

bool assertion_is_revealed_by_linking(struct checker *checker, const struct assertion *assertion)
{
    LIST_EACH (item, &checker->evaluator.decoded->sections[BLOB_REVEALS]) {
        struct place place = usual_ssh_place(item->record.data);
        if (assertion->right == BLOB_READ && item->record.kind == BLOB_REVEAL_RESOLVER &&
            place.path &&
            could_meet(checker->arena, path_tidy(checker->arena, checker_locate(checker, place)),
                       assertion->path))
            return true;
    }
    return false;
}

/* With the deferred entries, since a glob that matches nothing here may match elsewhere. */
static grant_list list_grants(struct checker *checker)
{
    const struct decoded *decoded = checker->evaluator.decoded;
    struct report silent = report_start(checker->arena, "");
    struct host quiet = host_start(&silent, checker->host->environment);
    grant_list grants = {0};
    LIST_EACH (item, &decoded->sections[BLOB_RULES])
        add_grant(checker, &grants, item, item_place(item));
    LIST_EACH (item, &decoded->sections[BLOB_DEFERRED]) {
        if (item->record.kind != BLOB_DEFERRED_ENTRY)
            continue;
        struct place place = usual_ssh_place(item->record.data);
        if (place.path ||
            (resolve_place(&quiet, &checker->evaluator.roots, item->record.data, NOWHERE, &place) &&
             place.path))
            add_grant(checker, &grants, item, place);
    }
    return grants;
}

static bool meets_for_some_user(struct checker *checker, struct place granted,
                                const text_list *asserted)
{
    text_list paths = assertion_paths_for_any_user(checker->arena, &checker->evaluator, granted);
    LIST_EACH (path, &paths)
        LIST_EACH (other, asserted)
            if (could_meet(checker->arena, *path, *other))
                return true;
    return false;
}

static bool moves_with_user(enum blob_root root)
{
    return root != BLOB_ROOT_SYSTEM && root != BLOB_ROOT_WORKSPACE;
}

/* A hole that closes the path here does so for another user only if the two move together. */
bool assertion_is_closed_for_any_user(const struct checker *checker,
                                      const struct assertion *assertion)
{
    const struct bound_hole *hole =
        evaluator_hole_at(&checker->evaluator, assertion->real, assertion->right);
    return checker_is_closed(checker, assertion->real, assertion->right) &&
           moves_with_user(hole->item->record.root) == moves_with_user(assertion->place.root);
}

/* Returns whether the assertion holds for the path itself. */
static bool check_own_path(struct checker *checker, const struct assertion *assertion,
                           const grant_list *grants)
{
    text_list usual =
        assertion_paths_for_any_user(checker->arena, &checker->evaluator, assertion->place);
    bool is_closed_here = checker_is_closed(checker, assertion->real, assertion->right) &&
                          !assertion_is_revealed_by_linking(checker, assertion),
         is_always_closed = is_closed_here && assertion_is_closed_for_any_user(checker, assertion),
         holds = true;
    LIST_EACH (grant, grants) {
        if (!(grant->item->record.flags & assertion->right))
            continue;
        bool here = !is_closed_here && (could_meet(checker->arena, grant->here, assertion->path) ||
                                        could_meet(checker->arena, grant->here, assertion->real));
        if (here || (!is_always_closed && meets_for_some_user(checker, grant->place, &usual))) {
            violate(checker, assertion, grant->item, here ? "" : ", for a user with another home");
            holds = false;
        }
    }
    return holds;
}

/* Returns whether the assertion holds for it. */
static bool check_linked_path(struct checker *checker, const struct assertion *assertion,
                              const grant_list *grants, struct linked_path target)
{
    if (checker_is_closed(checker, target.real, assertion->right) &&
        (!target.is_hard || checker_is_closed(checker, target.link, assertion->right)))
        return true;
    bool holds = true;
    LIST_EACH (grant, grants) {
        if (grant->item->record.flags & assertion->right &&
            could_meet(checker->arena, grant->here, target.real)) {
            violate(checker, assertion, grant->item,
                    text_concat(checker->arena, ", through the link ", target.link));
            holds = false;
        }
    }
    return holds;
}

/* Returns whether the assertion holds for it. A protected path and a view's read-only grant are
 * read-only mounts, which do not stop writing to a named pipe. */
static bool check_pipe(struct checker *checker, const struct assertion *assertion,
                       const grant_list *grants, const char *pipe)
{
    const struct blob *blob = &checker->evaluator.decoded->blob;
    unsigned enough =
        blob->counts[BLOB_PRIVATE] || blob->counts[BLOB_VIEW] ? BLOB_READ : BLOB_WRITE;
    if (assertion->right != BLOB_WRITE || blob->target == BLOB_MACOS ||
        checker_is_closed(checker, pipe, BLOB_READ))
        return true;
    LIST_EACH (grant, grants) {
        if (grant->item->record.flags & enough && could_meet(checker->arena, grant->here, pipe)) {
            violate(checker, assertion, grant->item,
                    text_concat(checker->arena, ", through the named pipe ", pipe));
            return false;
        }
    }
    return true;
}

/* A rule names a link's target, so the blob does not show that the link was what was asked for. */
static void check_links(struct checker *checker, const struct assertion *assertion,
                        const grant_list *grants)
{
    struct link_search search = link_search_start(&checker->evaluator, assertion->real);
    for (struct linked_path target; link_search_next(&search, &target);)
        if (target.is_pipe ? !check_pipe(checker, assertion, grants, target.real)
                           : !check_linked_path(checker, assertion, grants, target))
            return;
    LIST_EACH (directory, &search.unread)
        checker_report(checker, NULL, "%s \"%s\": cannot look for links in %s", assertion->key,
                       assertion->text, *directory)
            ->is_error = false;
}

static void check_path(struct checker *checker, const struct assertion *assertion,
                       const grant_list *grants)
{
    const struct item *view = decoded_first(checker->evaluator.decoded, BLOB_PRIVATE);
    if (view && view->record.flags & BLOB_PRIVATE_NAMES_THREADS && assertion->right == BLOB_WRITE &&
        path_overlap("/proc", assertion->real))
        violate(checker, assertion, view, "");
    const struct item *memory = decoded_first(checker->evaluator.decoded, BLOB_SHARED_MEMORY);
    if (memory && assertion->right == BLOB_READ && path_overlap("/dev/shm", assertion->real) &&
        !checker_is_closed(checker, assertion->real, BLOB_READ))
        violate(checker, assertion, memory, "");
    unsigned granted = 0;
    LIST_EACH (grant, grants)
        granted |= grant->item->record.flags;
    if (granted & assertion->right && check_own_path(checker, assertion, grants) &&
        !checker->evaluator.by_name_only)
        check_links(checker, assertion, grants);
}

static bool could_give_name(struct checker *checker, const struct item *item, const char *pattern)
{
    switch (item->record.kind) {
    case BLOB_ENV_SET:
        return patterns_overlap(text_until(checker->arena, item->record.data, "="), pattern, false);
    case BLOB_ENV_SEARCH:
        return patterns_overlap("PATH", pattern, false);
    case BLOB_ENV_PASS:
        return patterns_could_pass(checker->evaluator.decoded, item, pattern);
    default:
        return false;
    }
}

static void check_names(struct checker *checker, const struct assertion *assertion)
{
    LIST_EACH (item, &checker->evaluator.decoded->sections[BLOB_ENVIRONMENT])
        if (could_give_name(checker, item, assertion->text))
            violate(checker, assertion, item, "");
}

static void check_network(struct checker *checker, const struct assertion *assertion)
{
    const struct decoded *decoded = checker->evaluator.decoded;
    if (decoded->sections[BLOB_SOCKETS].count)
        violate(checker, assertion, decoded_first(decoded, BLOB_SOCKETS), "");
    else if (!text_equal(describe_network(&decoded->blob), "none"))
        checker_report(checker, item_origin(decoded_first(decoded, BLOB_NETWORK), 0),
                       "network = \"none\" is violated: the network is %s",
                       describe_network(&decoded->blob));
}

void assertions_run(struct checker *checker)
{
    grant_list grants = checker->assertions.count ? list_grants(checker) : (grant_list){0};
    LIST_EACH (assertion, &checker->assertions) {
        if (requirement_check(checker, assertion))
            continue;
        if (assertion->right)
            check_path(checker, assertion, &grants);
        else if (text_equal(assertion->key, "never_env"))
            check_names(checker, assertion);
        else
            check_network(checker, assertion);
    }
}
