/* The file of --assert: what a team never wants a policy to allow. */
#include "compiler/audit/check.h"
#include "compiler/model/patterns.h"
#include "compiler/model/sections.h"
#include "compiler/resolve/resolution.h"
#include "compiler/source/schema.h"
#include "stub/system/status.h"

static bool add_assertion(struct checker *checker, const struct setting *setting)
{
    static const uint8_t rights[SETTING_KEY_COUNT] = {[SETTING_NEVER_READ] = BLOB_READ,
                                                      [SETTING_NEVER_WRITE] = BLOB_WRITE,
                                                      [SETTING_NEVER_EXEC] = BLOB_EXECUTE};
    struct report *report = checker->host->report;
    struct assertion assertion = {setting->name, setting->value, .right = rights[setting->key]};
    struct place place;
    if (setting->key == SETTING_ASSERT_NETWORK && !text_equal(setting->value, "none"))
        return report_error(report, setting->where,
                            "the only assertion on the network is \"none\"");
    /* It could match no variable, and so would always hold. */
    if (setting->key == SETTING_NEVER_ENV && (!*setting->value || strpbrk(setting->value, "=[, ")))
        return report_error(report, setting->where,
                            "expected one variable's name, in which * and ? are wildcards");
    if (assertion.right) {
        if (!resolve_place(checker->host, &checker->evaluator.roots, setting->value, setting->where,
                           &place))
            return false;
        if (!place.path || strchr(place.path, '\n'))
            return report_error(
                report, setting->where,
                "an assertion takes a plain path, with no glob, resolver or unset variable");
        assertion.path = path_tidy(checker->arena, checker_locate(checker, place));
        assertion.real = host_walk(checker->host, "/", assertion.path).real;
    }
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

static void violate(struct checker *checker, const struct assertion *assertion,
                    const struct item *item)
{
    checker_report(checker, item_origin(item, assertion->right), "%s \"%s\" is violated by \"%s\"",
                   assertion->key, assertion->text, describe_item(checker->arena, item));
}

/* Whether one path lies at, above or below the other, where a newline in `pattern` is a wildcard.
 */
static bool could_meet(struct arena *arena, const char *pattern, const char *path)
{
    if (!strchr(pattern, '\n'))
        return path_overlap(pattern, path);
    text_list patterns = text_split(arena, pattern + 1, '/'),
              names = text_split(arena, path + 1, '/');
    for (size_t i = 0; i < patterns.count && i < names.count && *names.items[i]; i++) {
        text_list pieces = text_split(arena, patterns.items[i], '\n');
        if (!patterns_overlap(text_join(arena, &pieces, "*"), names.items[i], false))
            return false;
    }
    return true;
}

static void check_grant(struct checker *checker, const struct item *item, const char *granted)
{
    LIST_EACH (assertion, &checker->assertions)
        if (item->record.flags & assertion->right &&
            !checker_is_closed(checker, assertion->real, assertion->right) &&
            (could_meet(checker->arena, granted, assertion->path) ||
             could_meet(checker->arena, granted, assertion->real)))
            violate(checker, assertion, item);
}

/* A glob that matches nothing here may match on another machine. */
static void check_deferred_glob(struct checker *checker, const struct item *item)
{
    struct report silent = report_start(checker->arena, "");
    struct host quiet = host_start(&silent, checker->host->environment);
    struct place place;
    if (resolve_place(&quiet, &checker->evaluator.roots, item->record.data, NOWHERE, &place) &&
        place.path)
        check_grant(checker, item, path_tidy(checker->arena, checker_locate(checker, place)));
}

static void check_names(struct checker *checker, const struct assertion *assertion)
{
    const struct decoded *decoded = checker->evaluator.decoded;
    LIST_EACH (item, &decoded->sections[BLOB_ENVIRONMENT]) {
        const char *name = text_until(checker->arena, item->record.data, "=");
        if (item->record.kind == BLOB_ENV_SET
                ? patterns_overlap(name, assertion->text, false)
                : item->record.kind == BLOB_ENV_PASS &&
                      patterns_could_pass(decoded, item, assertion->text))
            violate(checker, assertion, item);
    }
}

void assertions_run(struct checker *checker)
{
    const struct decoded *decoded = checker->evaluator.decoded;
    if (!checker->assertions.count)
        return;
    LIST_EACH (rule, &checker->evaluator.rules)
        check_grant(checker, rule->item, checker_locate(checker, item_place(rule->item)));
    LIST_EACH (item, &decoded->sections[BLOB_DEFERRED])
        if (item->record.kind == BLOB_DEFERRED_ENTRY)
            check_deferred_glob(checker, item);
    LIST_EACH (assertion, &checker->assertions) {
        if (text_equal(assertion->key, "never_env"))
            check_names(checker, assertion);
        else if (!assertion->right && decoded->sections[BLOB_SOCKETS].count)
            violate(checker, assertion, decoded_first(decoded, BLOB_SOCKETS));
        else if (!assertion->right && !text_equal(describe_network(&decoded->blob), "none"))
            checker_report(checker, item_origin(decoded_first(decoded, BLOB_NETWORK), 0),
                           "network = \"none\" is violated: the network is %s",
                           describe_network(&decoded->blob));
    }
}
