#include "compiler/model/calls.h"

#include "compiler/emit/filters.h"
#include "stub/system/status.h"

/* Together these are every possible call: each known number, then the two classes. */
enum { UNKNOWN_CALLS = FILTER_LAST_CALL + 1, FOREIGN_CALLS, CASE_COUNT };

bool calls_validate(struct report *report, const struct decoded *decoded)
{
    /* A Mac's bullec has no names for the calls, and would miss what a filter lets through. */
    if (BLOB_NATIVE_TARGET == BLOB_MACOS && decoded->blob.target != BLOB_MACOS)
        return report_failure(report, STATUS_POLICY, NOWHERE,
                              "%s is for %s, and cannot be audited on macOS", decoded->name,
                              blob_target_name(decoded->blob.target));
    LIST_EACH (item, &decoded->sections[BLOB_FILTERS]) {
        long invalid = bpf_first_invalid(&item->record);
        if (invalid >= 0)
            return report_failure(
                report, STATUS_POLICY, NOWHERE,
                "%s: at offset %ld: the kernel would reject this filter instruction", decoded->name,
                (long)((const uint8_t *)item->record.data - decoded->blob.bytes) + invalid * 8);
    }
    return true;
}

long calls_number(enum blob_target target, const char *name)
{
    for (long number = 0; *name && number <= FILTER_LAST_CALL; number++)
        if (text_equal(filter_call_names[target][number], name))
            return number;
    return -1;
}

const char *calls_name(enum blob_target target, uint32_t number)
{
    return number <= FILTER_LAST_CALL ? filter_call_names[target][number] : "";
}

text_list calls_names(struct arena *arena, enum blob_target target)
{
    text_list names = {0};
    for (uint32_t number = 0; number <= FILTER_LAST_CALL; number++)
        if (*calls_name(target, number))
            LIST_PUSH(arena, &names, calls_name(target, number));
    return names;
}

const char *calls_action(struct arena *arena, uint32_t result)
{
    static const struct {
        uint32_t result;
        char name[8];
    } names[] = {{BPF_ERRNO | 1, "EPERM"}, {BPF_ERRNO | 13, "EACCES"}, {BPF_ERRNO | 38, "ENOSYS"},
                 {BPF_ALLOW, "allow"},     {BPF_LOG, "log"},           {BPF_TRACE, "trace"},
                 {BPF_NOTIFY, "notify"},   {BPF_TRAP, "trap"}};
    bool is_errno = (result & ~(uint32_t)BPF_DATA) == BPF_ERRNO;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].result == (is_errno ? result : result & ~(uint32_t)BPF_DATA))
            return names[i].name;
    return is_errno ? text_format(arena, "errno %u", result & BPF_DATA) : "kill";
}

const char *calls_range(struct arena *arena, const struct decoded *decoded,
                        const struct item *filter)
{
    const item_list *filters = &decoded->sections[BLOB_FILTERS];
    unsigned first = (unsigned)filter->record.value;
    if (filter + 1 == filters->items + filters->count)
        return text_format(arena, "Landlock ABI %u and later", first);
    return text_format(arena, "Landlock ABI %u to %u", first, (unsigned)filter[1].record.value - 1);
}

uint32_t calls_try(const struct blob *blob, unsigned abi, const char *name,
                   const uint32_t arguments[3])
{
    uint32_t words[BPF_WORD_COUNT] = {(uint32_t)calls_number(blob->target, name),
                                      filter_architecture(blob->target)};
    for (size_t i = 0; i < 3; i++)
        words[BPF_FIRST_ARGUMENT + 2 * i] = arguments[i];
    struct blob_record filter = blob_filter(blob, abi);
    return bpf_run(&filter, words);
}

static struct bpf_facts facts_of_case(enum blob_target target, uint32_t which)
{
    struct bpf_facts facts = {0};
    bpf_know(&facts, BPF_ARCHITECTURE, filter_architecture(target));
    if (which == FOREIGN_CALLS)
        facts.list[0].holds = false;
    else if (which == UNKNOWN_CALLS)
        facts.list[facts.count++] =
            (struct bpf_fact){BPF_NUMBER, UINT32_MAX, FILTER_LAST_CALL, BPF_ABOVE, true};
    else
        bpf_know(&facts, BPF_NUMBER, which);
    return facts;
}

static const char *name_of_case(struct arena *arena, enum blob_target target, uint32_t which)
{
    if (which >= UNKNOWN_CALLS)
        return which == UNKNOWN_CALLS ? "(any newer call)" : "(any other architecture)";
    return *calls_name(target, which) ? calls_name(target, which)
                                      : text_format(arena, "(number %u)", which);
}

const char *calls_word(struct arena *arena, unsigned word)
{
    static const char *const first_words[] = {"number", "architecture", "address", "address.high"};
    if (word < BPF_FIRST_ARGUMENT)
        return first_words[word];
    return text_format(arena, "arg%u%s", (word - BPF_FIRST_ARGUMENT) / 2, word % 2 ? ".high" : "");
}

static const char *fact_text(struct arena *arena, const struct bpf_fact *fact)
{
    static const char *const relations[2][2] = {{"!=", "=="}, {"<=", ">"}};
    const char *word = calls_word(arena, fact->word);
    if (fact->mask != UINT32_MAX)
        word = text_format(arena, "(%s & %#x)", word, fact->mask);
    return text_format(arena, fact->value > 9 ? "%s %s %#x" : "%s %s %u", word,
                       relations[fact->test][fact->holds], fact->value);
}

struct survey {
    struct arena *arena;
    size_t given; /* how many facts the case itself is */
    text_list conditions, actions;
    bool some_allowed;
};

/* A fact says nothing new if a later one fixes the same bits. */
static bool is_superseded(const struct bpf_facts *facts, size_t index)
{
    for (size_t i = index + 1; i < facts->count; i++)
        if (facts->list[i].word == facts->list[index].word &&
            facts->list[i].mask == facts->list[index].mask && facts->list[i].test == BPF_EQUAL &&
            facts->list[i].holds)
            return true;
    return false;
}

static bool survey_path(void *context, const struct bpf_facts *facts, uint32_t result)
{
    struct survey *survey = context;
    text_list terms = {0};
    survey->some_allowed |= bpf_may_allow(result);
    if (bpf_may_allow(result))
        return true;
    for (size_t i = survey->given; i < facts->count; i++)
        if (!is_superseded(facts, i))
            LIST_PUSH(survey->arena, &terms, fact_text(survey->arena, &facts->list[i]));
    LIST_PUSH(survey->arena, &survey->conditions, text_join(survey->arena, &terms, " and "));
    LIST_PUSH(survey->arena, &survey->actions, calls_action(survey->arena, result));
    return survey->conditions.count < 64;
}

static int compare_refusals(const void *a, const void *b)
{
    return strcmp(((const struct refusal *)a)->call, ((const struct refusal *)b)->call);
}

refusal_list calls_refusals(struct arena *arena, enum blob_target target,
                            const struct blob_record *filter)
{
    refusal_list refusals = {0};
    for (uint32_t which = 0; which < CASE_COUNT; which++) {
        struct bpf_facts facts = facts_of_case(target, which);
        struct survey survey = {arena, facts.count, .some_allowed = false};
        bool complete = bpf_explore(filter, &facts, survey_path, &survey);
        if (complete && !survey.actions.count)
            continue;
        text_list_sort(&survey.actions);
        text_list_sort(&survey.conditions);
        const char *when = !complete ? "it depends on the arguments in a way too intricate to list"
                           : survey.some_allowed ? text_join(arena, &survey.conditions, ", or ")
                                                 : NULL;
        LIST_PUSH(arena, &refusals,
                  (struct refusal){name_of_case(arena, target, which),
                                   complete ? text_join(arena, &survey.actions, " or ") : "unknown",
                                   when});
    }
    LIST_SORT(&refusals, compare_refusals);
    return refusals;
}

static bool is_allowed(void *context, const struct bpf_facts *facts, uint32_t result)
{
    (void)context, (void)facts;
    return bpf_allows(result);
}

static bool is_refused(void *context, const struct bpf_facts *facts, uint32_t result)
{
    (void)context, (void)facts;
    return !bpf_may_allow(result);
}

struct comparison {
    const struct blob_record *other;
    size_t paths;
};

static bool is_matched(void *context, const struct bpf_facts *facts, uint32_t result)
{
    struct comparison *comparison = context;
    return !bpf_may_allow(result) ||
           (++comparison->paths < 64 && bpf_explore(comparison->other, facts, is_allowed, NULL));
}

text_list calls_gained(struct arena *arena, enum blob_target target,
                       const struct blob_record *other, const struct blob_record *wider)
{
    text_list gained = {0};
    if (other->size == wider->size && memcmp(other->data, wider->data, wider->size) == 0)
        return gained;
    for (uint32_t which = 0; which < CASE_COUNT; which++) {
        struct bpf_facts facts = facts_of_case(target, which);
        if (!bpf_explore(wider, &facts, is_matched, &(struct comparison){other, 0}))
            LIST_PUSH(arena, &gained, name_of_case(arena, target, which));
    }
    return gained;
}

static void rule_out(struct bpf_facts *facts, unsigned word, uint32_t value)
{
    facts->list[facts->count++] = (struct bpf_fact){word, UINT32_MAX, value, BPF_EQUAL, false};
}

bool calls_allow_internet(const struct blob *blob)
{
    enum { UNIX_FAMILY = 1, FAMILY = BPF_FIRST_ARGUMENT, PROTOCOL = BPF_FIRST_ARGUMENT + 4 };
    struct bpf_facts other_family =
        facts_of_case(blob->target, (uint32_t)calls_number(blob->target, "socket"));
    struct bpf_facts other_netlink = other_family;
    rule_out(&other_family, FAMILY, UNIX_FAMILY);
    rule_out(&other_family, FAMILY, FILTER_NETLINK_FAMILY);
    bpf_know(&other_netlink, FAMILY, FILTER_NETLINK_FAMILY);
    rule_out(&other_netlink, PROTOCOL, FILTER_ROUTE_PROTOCOL);
    /* io_uring and another architecture's calls make sockets too. */
    const struct bpf_facts ways[] = {
        other_family, other_netlink,
        facts_of_case(blob->target, (uint32_t)calls_number(blob->target, "io_uring_setup")),
        facts_of_case(blob->target, UNKNOWN_CALLS), facts_of_case(blob->target, FOREIGN_CALLS)};
    BLOB_EACH (filter, blob, BLOB_FILTERS)
        for (size_t i = 0; i < COUNT_OF(ways); i++)
            if (!bpf_explore(&filter, &ways[i], is_refused, NULL))
                return true;
    return false;
}

bool calls_allow_route_sockets(const struct blob *blob)
{
    enum { RAW = 3 };
    static const uint32_t route[3] = {FILTER_NETLINK_FAMILY, RAW, FILTER_ROUTE_PROTOCOL};
    BLOB_EACH (filter, blob, BLOB_FILTERS)
        if (bpf_may_allow(calls_try(blob, (unsigned)filter.value, "socket", route)))
            return true;
    return false;
}

bool calls_limit_sockets(const struct blob *blob, unsigned traits)
{
    static const char *const names[] = {"socket", "sendto", "sendmsg", "sendmmsg",
                                        "io_uring_setup"};
    struct blob_record model = filter_for(blob->target, traits, ABI_NEWEST);
    BLOB_EACH (filter, blob, BLOB_FILTERS) {
        for (size_t i = 0; i < COUNT_OF(names) + 2; i++) {
            size_t which = i < COUNT_OF(names) ? (size_t)calls_number(blob->target, names[i])
                                               : UNKNOWN_CALLS + i - COUNT_OF(names);
            struct bpf_facts facts = facts_of_case(blob->target, (uint32_t)which);
            if (!bpf_explore(&filter, &facts, is_matched, &(struct comparison){&model, 0}))
                return false;
        }
    }
    return true;
}

bool calls_always_refuse(const struct blob *blob, const char *name)
{
    struct bpf_facts facts =
        facts_of_case(blob->target, (uint32_t)calls_number(blob->target, name));
    BLOB_EACH (filter, blob, BLOB_FILTERS)
        if (!bpf_explore(&filter, &facts, is_refused, NULL))
            return false;
    return true;
}
