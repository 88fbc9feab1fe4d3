/* The assertions that say what a policy must have: only_hosts, must_protect, must_hide, max_timeout
 * and private. */
#include "compiler/audit/check.h"
#include "compiler/merge/policy.h"
#include "compiler/model/evaluator_reveals.h"
#include "compiler/model/sections.h"
#include "grammar/address/address.h"
#include "grammar/quantity/quantity.h"

static bool read_host(struct checker *checker, const struct setting *setting,
                      struct blob_record *host)
{
    struct address address;
    if (!address_parse(checker->arena, setting->value, &address))
        return report_error(
            checker->host->report, setting->where,
            "expected one HOST or HOST:PORT, such as example.com or *.example.com:443");
    *host = (struct blob_record){!*address.host     ? BLOB_HOST_ANY_PUBLIC
                                 : address.wildcard ? BLOB_HOST_SUBDOMAINS
                                                    : BLOB_HOST_EXACT,
                                 .value = address.port, .data = address.host,
                                 .size = strlen(address.host)};
    return true;
}

bool requirement_read(struct checker *checker, struct assertion *assertion)
{
    const struct setting *setting = assertion->setting;
    struct report *report = checker->host->report;
    switch (setting->key) {
    case SETTING_ONLY_HOSTS:
        return read_host(checker, setting, &assertion->host);
    case SETTING_MAX_TIMEOUT:
        return (quantity_parse(setting->value, QUANTITY_MILLISECONDS, BLOB_LARGEST_LIMIT,
                               &assertion->milliseconds) &&
                assertion->milliseconds) ||
               report_error(report, setting->where,
                            "expected a duration above zero, such as \"1h30m\"");
    case SETTING_PRIVATE:
        return text_is_among(setting->value, TEXTS("true", "preferred")) ||
               report_error(report, setting->where,
                            "expected true or \"preferred\"; nothing else asserts anything");
    default:
        return true;
    }
}

/* As for --allow-host, "localhost" includes its addresses. */
static bool admits_host(struct blob_record listed, const struct blob_record *host)
{
    bool admits = host_includes(&listed, host);
    for (const char *const *address = policy_implied_addresses(listed.kind, listed.data);
         !admits && *address; address++) {
        listed.data = *address;
        listed.size = strlen(*address);
        admits = host_includes(&listed, host);
    }
    return admits;
}

/* Each file's list stands alone. */
static bool is_listed(const struct checker *checker, const struct layer *file,
                      const struct blob_record *host)
{
    LIST_EACH (assertion, &checker->assertions)
        if (assertion->setting->key == SETTING_ONLY_HOSTS && assertion->setting->layer == file &&
            admits_host(assertion->host, host))
            return true;
    return false;
}

static void check_hosts(struct checker *checker, const struct assertion *assertion)
{
    const struct decoded *decoded = checker->evaluator.decoded;
    const char *network = describe_network(&decoded->blob);
    if (text_is_among(network, TEXTS("full", "ports")))
        checker_report(checker, item_origin(decoded_first(decoded, BLOB_NETWORK), 0),
                       "only_hosts is violated: the network is %s, with no list of hosts", network);
    LIST_EACH (item, &decoded->sections[BLOB_HOSTS])
        if (!is_listed(checker, assertion->setting->layer, &item->record))
            checker_report(checker, item_origin(item, 0), "only_hosts is violated by \"%s\"",
                           describe_item(checker->arena, item));
}

static bool could_be_revealed(struct checker *checker, const struct assertion *assertion)
{
    LIST_EACH (item, &checker->evaluator.decoded->sections[BLOB_REVEALS])
        if (evaluator_could_reveal(&checker->evaluator, item, assertion->real))
            return true;
    return assertion_is_revealed_by_linking(checker, assertion);
}

/* A path that exists here shows what the holes do. For one that does not, a hole must name it. */
static void check_hole(struct checker *checker, const struct assertion *assertion)
{
    bool hides = assertion->setting->key == SETTING_MUST_HIDE;
    bool exists = !checker->evaluator.by_name_only &&
                  host_exists(host_examine(checker->host, assertion->real)->kind);
    bool has_hole = exists ? assertion_is_closed_for_any_user(checker, assertion)
                           : holes_name_place(checker->arena, checker->evaluator.decoded,
                                              hides ? BLOB_HIDE : BLOB_PROTECT, assertion->place);
    if (!has_hole || (hides && could_be_revealed(checker, assertion)))
        checker_report(checker, NULL, "%s \"%s\" is violated: it is not %s", assertion->key,
                       assertion->text, hides ? "wholly hidden" : "protected");
}

static void check_timeout(struct checker *checker, const struct assertion *assertion)
{
    const struct decoded *decoded = checker->evaluator.decoded;
    uint64_t timeout = blob_limit(&decoded->blob, BLOB_TIMEOUT);
    if (!timeout || timeout > assertion->milliseconds)
        checker_report(
            checker, timeout ? item_origin(decoded_first(decoded, BLOB_LIMITS), 0) : NULL,
            "max_timeout \"%s\" is violated: the timeout is %s", assertion->text,
            timeout ? quantity_format(checker->arena, timeout, QUANTITY_MILLISECONDS) : "not set");
}

static void check_view(struct checker *checker, const struct assertion *assertion)
{
    const struct decoded *decoded = checker->evaluator.decoded;
    const struct item *view = decoded_first(decoded, BLOB_PRIVATE);
    if (!view ||
        (text_equal(assertion->text, "true") && !(decoded->blob.needs & BLOB_NEEDS_USER_NAMESPACE)))
        checker_report(checker, item_origin(view, 0), "private \"%s\" is violated: %s",
                       assertion->text,
                       view ? "the view is only preferred" : "there is no private view");
}

bool requirement_check(struct checker *checker, const struct assertion *assertion)
{
    static void (*const checks[SETTING_KEY_COUNT])(struct checker *, const struct assertion *) = {
        [SETTING_ONLY_HOSTS] = check_hosts,
        [SETTING_MUST_PROTECT] = check_hole,
        [SETTING_MUST_HIDE] = check_hole,
        [SETTING_MAX_TIMEOUT] = check_timeout,
        [SETTING_PRIVATE] = check_view};
    if (checks[assertion->setting->key])
        checks[assertion->setting->key](checker, assertion);
    return checks[assertion->setting->key];
}
