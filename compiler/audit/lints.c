/* The table of lints. A path counts as exposed by a grant above it or inside it. */
#include "compiler/audit/check.h"
#include "compiler/emit/filters.h"
#include "compiler/merge/policy.h"
#include "compiler/model/calls.h"
#include "compiler/model/moved_programs.h"
#include "compiler/model/patterns.h"
#include "compiler/model/sections.h"
#include "compiler/resolve/credentials.h"
#include "compiler/resolve/self_rewrite.h"
#include "compiler/resolve/ways_out.h"
#include "stub/blob/hosts.h"
#include "stub/blob/names.h"
#include "stub/blob/places.h"

/* One finding for each rule, however many places it exposes. Returns whether there is any. */
static bool report_exposed(struct checker *checker, const struct place *places, size_t count,
                           unsigned right, const char *what)
{
    text_list named = {0}, real = {0};
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        LIST_PUSH(checker->arena, &named, checker_locate(checker, places[i]));
        LIST_PUSH(checker->arena, &real, host_walk(checker->host, "/", named.items[i]).real);
    }
    LIST_EACH (rule, &checker->evaluator.rules) {
        const struct item *item = rule->item;
        const char *granted = rule->path ? rule->path : checker_locate(checker, item_place(item));
        text_list names = {0};
        for (size_t i = 0; i < count && item->record.flags & right; i++)
            if ((path_overlap(granted, named.items[i]) || path_overlap(granted, real.items[i])) &&
                !checker_is_closed(checker, real.items[i], right) &&
                !(blob_rule_spares_terminals(&item->record) && place_holds_terminals(places[i])) &&
                !(places == credential_places &&
                  checker_exposes_only_ssh_files(checker, granted, real.items[i])))
                LIST_PUSH(checker->arena, &names, place_name(checker->arena, places[i]));
        any |= names.count > 0;
        if (names.count && what)
            checker_report(checker, item_origin(item, right), "\"%s\" %s: %s",
                           describe_grant(checker->arena, item), what,
                           text_join(checker->arena, &names, ", "));
    }
    return any;
}

static bool is_for_here(const struct checker *checker)
{
    const struct decoded *decoded = checker->evaluator.decoded;
    return decoded_is_linked(decoded) && decoded->blob.target == BLOB_NATIVE_TARGET;
}

static void check_staleness(struct checker *checker)
{
    stale_list stale =
        is_for_here(checker) ? sections_find_stale(&checker->evaluator) : (stale_list){0};
    LIST_EACH (part, &stale)
        checker_report(checker, part->origin, "%s", part->message);
}

static void check_ceiling(struct checker *checker)
{
    LIST_EACH (gain, &checker->excess)
        checker_report(checker, gain->origin, "exceeds the ceiling by %s: %s", gain->topic,
                       gain->text);
}

/* What a profile marks with ? is often absent. A library is not, unless its name has changed. */
static bool is_missed(const struct bound_rule *rule)
{
    const struct blob_record *record = &rule->item->record;
    if (!rule->path || rule->item->parameter || record->flags & BLOB_SKIP_QUIETLY)
        return false;
    return rule->state == RULE_SKIPPED ||
           (rule->state == RULE_ABSENT &&
            (!(record->flags & BLOB_SKIP_LINK) || strstr(path_name(rule->path), ".so.")));
}

static void check_skipped_grants(struct checker *checker)
{
    LIST_EACH (rule, &checker->evaluator.rules)
        if (is_for_here(checker) && is_missed(rule))
            checker_report(checker, item_origin(rule->item, 0),
                           "a launch here would skip \"%s\", because %s",
                           describe_grant(checker->arena, rule->item), rule->problem);
}

static void check_programs(struct checker *checker)
{
    moved_program_list moved =
        is_for_here(checker) ? moved_programs_all(&checker->evaluator) : (moved_program_list){0};
    LIST_EACH (program, &moved)
        checker_report(checker, NULL, "%s%s", program->is_certain ? "the blob is stale: " : "",
                       program->message)
            ->is_error = program->is_certain;
}

static void check_readiness(struct checker *checker)
{
    const struct decoded *decoded = checker->evaluator.decoded;
    if (decoded->blob.target != BLOB_NATIVE_TARGET)
        checker_report(checker, NULL,
                       "the blob is for %s, so this machine cannot tell what its paths lead to",
                       blob_target_name(decoded->blob.target));
    else if (!decoded_is_linked(decoded))
        checker_report(
            checker, NULL,
            "the blob is not linked; another machine may expand it differently from this one");
}

static void check_policy_writable(struct checker *checker)
{
    struct host *host = checker->host;
    launch_input_list inputs = self_rewrite_inputs(host, &checker->evaluator.roots, NULL,
                                                   checker->evaluator.decoded->name);
    LIST_EACH (place, &inputs) {
        LIST_EACH (rule, &checker->evaluator.rules) {
            if (!(rule->item->record.flags & BLOB_WRITE) || !rule->path ||
                !self_rewrite_reaches(place, rule->path) ||
                (!self_rewrite_reaches_link(place, rule->path) &&
                 checker_is_closed(checker, place->real, BLOB_WRITE)))
                continue;
            /* Where the blob is checked need not be where it is launched. */
            bool certain = rule->item->record.root != BLOB_ROOT_WORKSPACE ||
                           checker->evaluator.workspace_is_known;
            checker_report(checker, item_origin(rule->item, BLOB_WRITE),
                           "\"%s\" lets the command rewrite %s, %s%s",
                           describe_grant(checker->arena, rule->item), place->what, place->path,
                           certain ? "" : ", if it is launched from here")
                ->is_error = certain;
        }
    }
}

static void check_credentials(struct checker *checker)
{
    report_exposed(checker, credential_places, credential_place_count, BLOB_READ,
                   "makes credentials readable");
}

static void check_start_up_files(struct checker *checker)
{
    report_exposed(checker, start_up_files, start_up_file_count, BLOB_WRITE,
                   "makes writable what later runs outside the sandbox");
}

static void check_search_path(struct checker *checker)
{
    text_list directories = ways_out_search_path(checker->host, &checker->evaluator.roots);
    LIST(struct place) places = {0};
    LIST_EACH (directory, &directories)
        if (**directory == '/')
            LIST_PUSH(checker->arena, &places,
                      roots_place(&checker->evaluator.roots, path_tidy(checker->arena, *directory),
                                  BLOB_ROOT_HOME));
    report_exposed(checker, places.items, places.count, BLOB_WRITE,
                   "makes a directory on PATH writable");
}

/* A glob that could match one, such as GIT_*, counts as well as a name that is one. */
static const struct item *next_secret_giver(const struct checker *checker, const struct item *after)
{
    const struct decoded *decoded = checker->evaluator.decoded;
    LIST_EACH (item, &decoded->sections[BLOB_ENVIRONMENT]) {
        if ((after && item <= after) ||
            (item->record.kind != BLOB_ENV_PASS && item->record.kind != BLOB_ENV_SET))
            continue;
        bool glob = item->record.kind == BLOB_ENV_PASS && names_is_glob(item->record.data);
        if (!glob && policy_is_secret_name(item->record.data))
            return item;
        for (size_t i = 0; glob && policy_secret_pattern(i); i++)
            if (patterns_could_pass(decoded, item, policy_secret_pattern(i)))
                return item;
    }
    return NULL;
}

static void check_secret_variables(struct checker *checker)
{
    for (const struct item *item = NULL; (item = next_secret_giver(checker, item));)
        checker_report(checker, item_origin(item, 0), "%.*s %s",
                       (int)strcspn(item->record.data, "="), item->record.data,
                       item->record.kind == BLOB_ENV_SET
                           ? "is secret-shaped, and its value is stored in the blob"
                       : names_is_glob(item->record.data) ? "can pass secret-shaped variables"
                                                          : "is secret-shaped, and is passed");
}

static void check_secret_wildcards(struct checker *checker)
{
    LIST_EACH (item, &checker->evaluator.decoded->sections[BLOB_SECRETS])
        if (item->record.kind == BLOB_HOST_SUBDOMAINS)
            checker_report(checker, item_origin(item, 0),
                           "%s: whoever runs any one of those hosts can be sent its value",
                           describe_item(checker->arena, item));
}

static void check_secrets_with_network(struct checker *checker)
{
    const struct decoded *decoded = checker->evaluator.decoded;
    const char *network = describe_network(&decoded->blob);
    if ((text_equal(network, "full") || text_equal(network, "ports") ||
         hosts_lists_every_host(&decoded->blob)) &&
        (next_secret_giver(checker, NULL) ||
         report_exposed(checker, credential_places, credential_place_count, BLOB_READ, NULL)))
        checker_report(checker, item_origin(decoded_first(decoded, BLOB_NETWORK), 0),
                       "the command can read secrets, and the network is open to send them over");
}

static void check_single_files(struct checker *checker)
{
    LIST_EACH (rule, &checker->evaluator.rules)
        if (rule->item->record.flags & BLOB_WRITE && rule->kind == HOST_FILE)
            checker_report(
                checker, item_origin(rule->item, BLOB_WRITE),
                "\"%s\" is a single file: saving it by renaming another over it will fail",
                describe_grant(checker->arena, rule->item));
}

static void check_terminals(struct checker *checker)
{
    static const struct place terminals = {BLOB_ROOT_SYSTEM, "dev/pts"};
    if (!decoded_always_has_mounts(checker->evaluator.decoded))
        report_exposed(checker, &terminals, 1, BLOB_READ,
                       "opens your other terminals to the command");
}

static void check_sockets(struct checker *checker)
{
    LIST_EACH (rule, &checker->evaluator.rules) {
        const struct blob_record *record = &rule->item->record;
        if (record->flags & BLOB_WRITE && checker->evaluator.decoded->blob.target != BLOB_MACOS &&
            ((record->root == BLOB_ROOT_RUNTIME && !record->size) ||
             (rule->path && roots_reach_sockets(&checker->evaluator.roots, rule->path))))
            checker_report(checker, item_origin(rule->item, BLOB_WRITE),
                           "\"%s\" reaches other programs' sockets, through which a command can "
                           "leave the sandbox; use private instead",
                           describe_grant(checker->arena, rule->item));
    }
}

static void check_holes(struct checker *checker)
{
    text_list names = {0};
    struct table seen = {0};
    const struct item *first = NULL;
    LIST_EACH (hole, &checker->evaluator.holes) {
        if (!hole->exists && hole->item->record.flags & BLOB_SKIP_MISSING &&
            evaluate_path(&checker->evaluator, hole->real, BLOB_WRITE).allowed &&
            table_add(checker->arena, &seen, hole->real)) {
            /* A pattern such as that for repositories does not say which path is missing. */
            struct place place = item_place(hole->item);
            if (hole->item->record.flags & BLOB_HOLE_GLOB)
                place = roots_place(&checker->evaluator.roots, hole->real, place.root);
            LIST_PUSH(checker->arena, &names, place_name(checker->arena, place));
            first = first ? first : hole->item;
        }
    }
    if (first)
        checker_report(checker, item_origin(first, 0),
                       "missing here, so these can still be created: %s",
                       text_join(checker->arena, &names, ", "));
}

static void check_filters(struct checker *checker)
{
    const struct blob *blob = &checker->evaluator.decoded->blob;
    for (unsigned abi = 1; abi <= UINT8_MAX && blob->counts[BLOB_FILTERS]; abi++) {
        struct blob_record own = blob_filter(blob, abi), weakest = filter_for(blob->target, 0, abi);
        text_list gained = own.value == abi || weakest.value == abi
                               ? calls_gained(checker->arena, blob->target, &weakest, &own)
                               : (text_list){0};
        text_list_sort(&gained);
        if (gained.count)
            checker_report(checker, NULL, "a filter lets through what bullec always refuses: %s",
                           text_join(checker->arena, &gained, ", "));
    }
}

/* clang-format off */
const struct lint lints[] = {
    {"stale", true, "The blob would not launch on this machine", check_staleness},
    {"assertion", true, "An assertion from --assert does not hold", assertions_run},
    {"policy-writable", true, "The command can rewrite the blob, the configuration or bulle itself", check_policy_writable},
    {"weak-filter", true, "A seccomp filter lacks the hardening that is always on", check_filters},
    {"credentials-readable", false, "A usual place for credentials is readable", check_credentials},
    {"startup-writable", false, "A shell start-up file is writable", check_start_up_files},
    {"path-writable", false, "A directory on PATH is writable", check_search_path},
    {"secret-env", false, "A secret-shaped variable is passed", check_secret_variables},
    {"secrets-with-network", false, "Secrets are within reach and the network is open", check_secrets_with_network},
    {"secret-wildcard", false, "A secret goes to every subdomain of a name", check_secret_wildcards},
    {"single-file-write", false, "A write grant names one file", check_single_files},
    {"missing-hole", false, "An optional protected or hidden path is missing, and can be created", check_holes},
    {"host-pts", false, "The host's /dev/pts is granted", check_terminals},
    {"sockets-writable", false, "A write grant reaches the sockets of other programs", check_sockets},
    {"not-final", false, "The blob is unlinked, or for another system", check_readiness},
    {"ceiling", true, "The blob allows more than the one from --ceiling", check_ceiling},
    {"moved-program", true, "A program is no longer where the blob found it", check_programs},
    {"skipped-grant", false, "A launch on this machine would skip a grant", check_skipped_grants},
    {0},
};
/* clang-format on */
