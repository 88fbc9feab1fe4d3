#include "compiler/audit/why.h"

#include "compiler/host/write.h"
#include "compiler/model/calls.h"
#include "compiler/model/evaluator.h"
#include "compiler/model/link.h"
#include "compiler/model/sections.h"
#include "compiler/resolve/credentials.h"
#include "compiler/resolve/object.h"
#include "grammar/address/address.h"
#include "stub/blob/names.h"
#include "stub/system/status.h"

struct citation {
    const char *label, *rule;
    const struct origin *origin;
};

struct inquiry {
    struct host *host;
    const struct decoded *decoded;
    struct evaluator evaluator;
    const char *verb, *subject;
    unsigned right; /* for a path */
    struct buffer text;
    bool allowed;
    LIST(struct citation) citations;
    const char *remedy; /* may be NULL */
};

static void state_result(struct inquiry *inquiry, bool allowed)
{
    inquiry->allowed = allowed;
    buffer_add_line(&inquiry->text, "%s: %s %s", allowed ? "allowed" : "denied", inquiry->verb,
                    inquiry->subject);
}

static void cite(struct inquiry *inquiry, const char *label, const struct item *item,
                 unsigned right)
{
    LIST_PUSH(inquiry->host->arena, &inquiry->citations,
              (struct citation){label, describe_item(inquiry->host->arena, item),
                                item_origin(item, right)});
    buffer_add_line(&inquiry->text, "  %s: %s", label, describe_item(inquiry->host->arena, item));
    buffer_add_line(&inquiry->text, "  from: %s",
                    origin_text(inquiry->host->arena, item_origin(item, right)));
}

static void advise(struct inquiry *inquiry, const char *remedy)
{
    inquiry->remedy = remedy;
    buffer_add_line(&inquiry->text, "  to allow it: %s", remedy);
}

static void advise_on_path(struct inquiry *inquiry, const struct access *access)
{
    const char *caution = evaluator_caution(&inquiry->evaluator, access, inquiry->right);
    advise(inquiry, evaluator_flag(&inquiry->evaluator, access, inquiry->right));
    /* Whoever asks about reading a key knows that it is one. */
    bool is_obvious = inquiry->right == BLOB_READ &&
                      credentials_include(inquiry->host, &inquiry->evaluator.roots, access->real);
    if (caution && !is_obvious)
        buffer_add_line(&inquiry->text, "  caution: %s", caution);
}

static void warn_of_interpreters(struct inquiry *inquiry, const char *program)
{
    for (int depth = 0; depth < 6 && (program = object_interpreter(inquiry->host, program));
         depth++) {
        struct access access = evaluate_path(&inquiry->evaluator, program, BLOB_EXECUTE);
        if (!access.allowed)
            buffer_add_line(&inquiry->text, "  but it cannot start without its interpreter: %s",
                            evaluator_flag(&inquiry->evaluator, &access, BLOB_EXECUTE));
        program = access.real;
    }
}

/* So that a path can be pasted from a dump. */
static const char *expand_root(const struct inquiry *inquiry)
{
    const struct roots *roots = &inquiry->evaluator.roots;
    for (enum blob_root root = BLOB_ROOT_WORKSPACE; root <= BLOB_ROOT_RUNTIME; root++)
        if (roots->named[root] && path_within(blob_root_name(root), inquiry->subject))
            return text_concat(inquiry->host->arena, roots->named[root],
                               inquiry->subject + strlen(blob_root_name(root)));
    return host_expand_home(inquiry->host, inquiry->subject);
}

/* Where a launch can do without the view, both cases are stated, and the weaker is the answer. */
static void add_private_case(struct inquiry *inquiry, const struct access *on_host,
                             const struct access *in_view)
{
    const struct blob *blob = &inquiry->decoded->blob;
    buffer_add_line(&inquiry->text, "  %s: %s",
                    blob->counts[BLOB_PRIVATE] ? "in the private view" : "in its own /dev/shm",
                    in_view->remark);
    if (!(blob->needs & BLOB_NEEDS_USER_NAMESPACE))
        buffer_add_line(&inquiry->text, "  without user namespaces: %s",
                        on_host->allowed ? "allowed, on the host's file" : "denied");
}

static bool ask_path(struct inquiry *inquiry)
{
    unsigned right = inquiry->right;
    struct access access = evaluate_path(&inquiry->evaluator, expand_root(inquiry), right);
    struct access in_view = evaluate_in_private_view(&inquiry->evaluator, &access, right);
    bool is_view_certain =
        in_view.remark && inquiry->decoded->blob.needs & BLOB_NEEDS_USER_NAMESPACE;
    state_result(inquiry, in_view.allowed || (access.allowed && !is_view_certain));
    if (!text_equal(access.real, inquiry->subject))
        buffer_add_line(&inquiry->text, "  real path: %s", access.real);
    if (inquiry->decoded->blob.target != BLOB_NATIVE_TARGET && !inquiry->evaluator.by_name_only)
        buffer_add_line(
            &inquiry->text,
            "  going by this machine's files; the blob is for %s, where links may differ",
            blob_target_name(inquiry->decoded->blob.target));
    if (in_view.remark)
        add_private_case(inquiry, &access, &in_view);
    if (in_view.decider)
        cite(inquiry, "rule", in_view.decider, right);
    bool lacks_link = evaluator_name_through_link(&inquiry->evaluator, &access, access.real);
    if (in_view.allowed || (access.allowed && is_view_certain && !lacks_link))
        return true;
    if (access.decider)
        cite(inquiry, access.allowed || access.in_hole ? "rule" : "nearest rule", access.decider,
             right);
    if (access.remark || !access.decider)
        buffer_add_line(&inquiry->text, "  %s",
                        access.remark ? access.remark : "no rule covers it");
    bool no_flag_helps = access.is_beyond_grants || (access_is_hosts_terminal(&access) &&
                                                     decoded_has_own_terminals(inquiry->decoded));
    if ((!access.allowed || lacks_link) && !no_flag_helps)
        advise_on_path(inquiry, &access);
    else if (access.allowed && right == BLOB_EXECUTE &&
             inquiry->decoded->blob.target == BLOB_NATIVE_TARGET)
        warn_of_interpreters(inquiry, access.real);
    return true;
}

static bool names_a_socket(const char *subject)
{
    return strchr(subject, '/') && !strstr(subject, "://");
}

static bool ask_connection(struct inquiry *inquiry)
{
    struct address address;
    bool is_socket = names_a_socket(inquiry->subject);
    if (!is_socket && (!address_parse(inquiry->host->arena, inquiry->subject, &address) ||
                       !address.port || address.wildcard))
        return report_error(inquiry->host->report, NOWHERE, "expected HOST:PORT, not \"%s\"",
                            inquiry->subject);
    struct access access =
        is_socket ? evaluate_socket(&inquiry->evaluator, inquiry->subject)
                  : evaluate_connection(&inquiry->evaluator, address.host, address.port);
    state_result(inquiry, access.allowed);
    buffer_add_line(&inquiry->text, "  %s", access.remark);
    if (access.decider && access.decider->section != BLOB_NETWORK)
        cite(inquiry, access.allowed ? "rule" : "nearest rule", access.decider, 0);
    else if (item_origin(access.decider, 0))
        buffer_add_line(&inquiry->text, "  from: %s",
                        origin_text(inquiry->host->arena, item_origin(access.decider, 0)));
    if (!access.allowed)
        advise(inquiry, access.flag);
    if (!access.allowed && is_socket)
        buffer_add_line(&inquiry->text, "  caution: what listens there acts outside the sandbox");
    return true;
}

static bool ask_variable(struct inquiry *inquiry)
{
    struct blob_record decider;
    long index = names_decide(&inquiry->decoded->blob, inquiry->subject, &decider);
    state_result(inquiry, index >= 0 && decider.kind != BLOB_ENV_WITHHOLD);
    bool is_secret = false;
    LIST_EACH (item, &inquiry->decoded->sections[BLOB_SECRETS]) {
        if (names_equal(item->record.data, inquiry->subject)) {
            cite(inquiry, "rule", item, 0);
            is_secret = true;
        }
    }
    if (index >= 0)
        cite(inquiry, "rule", &inquiry->decoded->sections[BLOB_ENVIRONMENT].items[index], 0);
    else
        buffer_add_line(&inquiry->text, "  no rule names it");
    if (is_secret)
        buffer_add_line(&inquiry->text, "  the command gets a placeholder, and never the value");
    if (!inquiry->allowed && !is_secret)
        advise(inquiry, text_concat(inquiry->host->arena, "--env ",
                                    text_shell_quote(inquiry->host->arena, inquiry->subject)));
    return true;
}

/* The answer is for the call's ordinary use, and the conditions follow it. */
static bool ask_call(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->host->arena;
    const struct blob *blob = &inquiry->decoded->blob;
    const char *name = inquiry->subject;
    if (blob->target == BLOB_MACOS)
        return report_error(inquiry->host->report, NOWHERE,
                            "a macOS blob has no system call filter");
    if (calls_number(blob->target, name) < 0) {
        text_list names = calls_names(arena, blob->target);
        report_error(inquiry->host->report, NOWHERE, "%s has no system call \"%s\"",
                     blob_target_name(blob->target), name);
        return report_suggest(inquiry->host->report, name, &names);
    }
    bool makes_socket = text_starts_with(name, "socket");
    const uint32_t ordinary[3] = {!makes_socket                ? 0
                                  : text_equal(name, "socket") ? 2
                                                               : 1,
                                  makes_socket, 0};
    state_result(inquiry, bpf_may_allow(calls_try(blob, inquiry->evaluator.abi, name, ordinary)));
    LIST_EACH (filter, &inquiry->decoded->sections[BLOB_FILTERS]) {
        const char *action = "let through";
        refusal_list refusals = calls_refusals(arena, blob->target, &filter->record);
        LIST_EACH (refusal, &refusals)
            if (text_equal(refusal->call, name))
                action = text_format(arena, "%s%s%s", refusal->action, refusal->when ? " if " : "",
                                     refusal->when ? refusal->when : "");
        buffer_add_line(&inquiry->text, "  filter for %s%s: %s",
                        calls_range(arena, inquiry->decoded, filter),
                        filter->record.data == blob_filter(blob, inquiry->evaluator.abi).data
                            ? " (the one used here)"
                            : "",
                        action);
    }
    return true;
}

static const struct question {
    const char *verb;
    bool (*ask)(struct inquiry *inquiry);
    unsigned right;
} questions[] = {{"read", ask_path, BLOB_READ},    {"write", ask_path, BLOB_WRITE},
                 {"exec", ask_path, BLOB_EXECUTE}, {"connect", ask_connection, 0},
                 {"env", ask_variable, 0},         {"syscall", ask_call, 0}};

static const struct question *find_question(struct report *report, const char *verb)
{
    text_list verbs = {0};
    for (const struct question *question = questions; question < questions + COUNT_OF(questions);
         question++) {
        if (text_equal(question->verb, verb))
            return question;
        LIST_PUSH(report->arena, &verbs, question->verb);
    }
    report_error(report, NOWHERE, "cannot ask about \"%s\"", verb);
    report_suggest(report, verb, &verbs);
    return NULL;
}

static const char *obstacle_to_launch(const struct evaluator *evaluator)
{
    stale_list stale = sections_find_stale(evaluator);
    LIST_EACH (part, &stale)
        if (part->brief)
            return part->brief;
    LIST_EACH (rule, &evaluator->rules)
        if (rule->item->record.root == BLOB_ROOT_WORKSPACE && !rule->item->record.size &&
            rule->path && roots_is_too_wide(&evaluator->roots, rule->path))
            return "the workspace is /, your home directory or above it";
    return NULL;
}

static json_t *answer_json(struct arena *arena, const struct inquiry *inquiry)
{
    json_t *rules = json_array();
    text_list lines = text_split(arena, buffer_text(&inquiry->text), '\n'), explanation = {0};
    for (size_t i = 1; i + 1 < lines.count; i++)
        LIST_PUSH(arena, &explanation, text_trim(arena, lines.items[i]));
    LIST_EACH (citation, &inquiry->citations)
        json_array_append_new(rules,
                              json_pack("{s:o, s:b, s:o}", "text", json_text(arena, citation->rule),
                                        "decides", text_equal(citation->label, "rule"), "origin",
                                        origin_json(arena, citation->origin)));
    return json_pack(
        "{s:i, s:b, s:s, s:o, s:o, s:o, s:o}", "schema", 1, "allowed", inquiry->allowed, "action",
        inquiry->verb, "subject", json_text(arena, inquiry->subject), "rules", rules, "advice",
        json_text(arena, inquiry->remedy), "explanation", json_texts(arena, &explanation));
}

int why_answer(struct host *host, const char *file, const char *workspace, const char *verb,
               const char *subject, bool as_json)
{
    struct decoded decoded;
    const struct question *question = find_question(host->report, verb);
    if (!question || !decoded_load(host, file, &decoded))
        return 0;
    struct inquiry inquiry = {host,
                              &decoded,
                              .verb = verb,
                              .subject = subject,
                              .right = question->right,
                              .text.arena = host->arena};
    bool concerns_a_path =
        question->ask == ask_path || (question->ask == ask_connection && names_a_socket(subject));
    if (!decoded_is_linked(&decoded) && decoded.blob.target != BLOB_NATIVE_TARGET) {
        report_note(host->report, "the blob is not linked, and what it defers is not counted");
    } else if (concerns_a_path && !decoded_is_linked(&decoded)) {
        report_note(host->report,
                    "the blob is not linked; this is the answer once it is linked on this machine");
        if (!link_blob(host, &decoded, NULL, &decoded))
            return 0;
    }
    if (!evaluator_bind(host, &decoded, workspace, &inquiry.evaluator))
        return 0;
    const char *start = inquiry.evaluator.roots.real[BLOB_ROOT_WORKSPACE];
    inquiry.evaluator.command_directory = start ? start : host_absolute(host, "");
    bool concerns_files_here =
        question->ask == ask_path && decoded.blob.target == BLOB_NATIVE_TARGET;
    const char *obstacle = concerns_files_here ? obstacle_to_launch(&inquiry.evaluator) : NULL;
    if (obstacle)
        report_warning(host->report, NOWHERE, "the blob is stale here, and would not launch: %s",
                       obstacle);
    if (!question->ask(&inquiry))
        return 0;
    if (concerns_a_path && inquiry.allowed && evaluator_may_miss_holes(&inquiry.evaluator))
        buffer_add_line(&inquiry.text,
                        "  but a hole's wildcard may still match it inside the bubble");
    bool is_printed = as_json ? json_print(host, answer_json(host->arena, &inquiry))
                              : write_output(host, &inquiry.text);
    return is_printed && !inquiry.allowed ? STATUS_FINDING : 0;
}
