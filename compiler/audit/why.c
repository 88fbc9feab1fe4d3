/* bullec why: one question, the answer, and what decided it. */
#include "compiler/audit/audit.h"
#include "compiler/audit/calls.h"
#include "compiler/audit/describe.h"
#include "compiler/audit/evaluator.h"
#include "compiler/host/write.h"
#include "compiler/link.h"
#include "compiler/resolve/object.h"
#include "grammar/address/address.h"
#include "stub/names.h"
#include "stub/status.h"

struct inquiry {
    struct host *host;
    const struct decoded *decoded;
    struct evaluator evaluator;
    const char *verb, *subject;
    struct buffer text;
    bool allowed;
};

static void give_verdict(struct inquiry *inquiry, bool allowed)
{
    inquiry->allowed = allowed;
    buffer_add_line(&inquiry->text, "%s: %s %s", allowed ? "allowed" : "denied", inquiry->verb,
                    inquiry->subject);
}

static void cite(struct inquiry *inquiry, const char *label, const struct item *item,
                 unsigned right)
{
    buffer_add_line(&inquiry->text, "  %s: %s", label, describe_item(inquiry->host->arena, item));
    buffer_add_line(&inquiry->text, "  from: %s",
                    origin_text(inquiry->host->arena, item_origin(item, right)));
}

static void warn_of_interpreters(struct inquiry *inquiry, const char *program)
{
    for (int depth = 0; depth < 6 && (program = object_interpreter(inquiry->host, program));
         depth++) {
        struct answer answer = evaluate_path(&inquiry->evaluator, program, BLOB_EXECUTE);
        if (!answer.allowed)
            buffer_add_line(&inquiry->text, "  but it cannot start without its interpreter: %s",
                            evaluator_flag(&inquiry->evaluator, &answer, BLOB_EXECUTE));
        program = answer.real;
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

static bool ask_path(struct inquiry *inquiry)
{
    unsigned right = *inquiry->verb == 'r'   ? BLOB_READ
                     : *inquiry->verb == 'w' ? BLOB_WRITE
                                             : BLOB_EXECUTE;
    const char *path = expand_root(inquiry);
    struct answer answer = evaluate_path(&inquiry->evaluator, path, right);
    give_verdict(inquiry, answer.allowed);
    if (!text_equal(answer.real, inquiry->subject))
        buffer_add_line(&inquiry->text, "  real path: %s", answer.real);
    if (inquiry->decoded->blob.target != BLOB_NATIVE_TARGET && !inquiry->evaluator.by_name_only)
        buffer_add_line(
            &inquiry->text,
            "  going by this machine's files; the blob is for %s, where links may differ",
            blob_target_name(inquiry->decoded->blob.target));
    if (answer.decider)
        cite(inquiry, answer.allowed || answer.in_hole ? "rule" : "nearest rule", answer.decider,
             right);
    if (answer.remark || !answer.decider)
        buffer_add_line(&inquiry->text, "  %s",
                        answer.remark ? answer.remark : "no rule covers it");
    if (!answer.allowed)
        buffer_add_line(&inquiry->text, "  to allow it: %s",
                        evaluator_flag(&inquiry->evaluator, &answer, right));
    else if (right == BLOB_EXECUTE && inquiry->decoded->blob.target == BLOB_NATIVE_TARGET)
        warn_of_interpreters(inquiry, answer.real);
    return true;
}

static bool ask_connection(struct inquiry *inquiry)
{
    struct address address;
    bool is_socket = strchr(inquiry->subject, '/') && !strstr(inquiry->subject, "://");
    if (!is_socket && (!address_parse(inquiry->host->arena, inquiry->subject, &address) ||
                       !address.port || address.wildcard))
        return report_error(inquiry->host->report, NOWHERE, "expected HOST:PORT, not \"%s\"",
                            inquiry->subject);
    struct answer answer =
        is_socket ? evaluate_socket(&inquiry->evaluator, inquiry->subject)
                  : evaluate_connection(&inquiry->evaluator, address.host, address.port);
    give_verdict(inquiry, answer.allowed);
    buffer_add_line(&inquiry->text, "  %s", answer.remark);
    if (answer.decider && answer.decider->section != BLOB_NETWORK)
        cite(inquiry, answer.allowed ? "rule" : "nearest rule", answer.decider, 0);
    else if (item_origin(answer.decider, 0))
        buffer_add_line(&inquiry->text, "  from: %s",
                        origin_text(inquiry->host->arena, item_origin(answer.decider, 0)));
    if (!answer.allowed)
        buffer_add_line(&inquiry->text, "  to allow it: %s", answer.flag);
    return true;
}

static bool ask_variable(struct inquiry *inquiry)
{
    struct blob_record decider;
    long index = names_decide(&inquiry->decoded->blob, inquiry->subject, &decider);
    give_verdict(inquiry, index >= 0 && decider.kind != BLOB_ENV_WITHHOLD);
    if (index >= 0)
        cite(inquiry, "rule", &inquiry->decoded->sections[BLOB_ENVIRONMENT].items[index], 0);
    else
        buffer_add_line(&inquiry->text, "  no rule names it");
    if (!inquiry->allowed)
        buffer_add_line(&inquiry->text, "  to allow it: --env %s",
                        text_shell_quote(inquiry->host->arena, inquiry->subject));
    return true;
}

/* The verdict is for the call's ordinary use, and the conditions follow it. */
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
    give_verdict(inquiry, bpf_may_allow(calls_try(blob, inquiry->evaluator.abi, name, ordinary)));
    LIST_EACH (filter, &inquiry->decoded->sections[BLOB_FILTERS]) {
        const char *verdict = "let through";
        refusal_list refusals = calls_refusals(arena, blob->target, &filter->record);
        LIST_EACH (refusal, &refusals)
            if (text_equal(refusal->call, name))
                verdict = text_format(arena, "%s%s%s", refusal->action, refusal->when ? " if " : "",
                                      refusal->when ? refusal->when : "");
        buffer_add_line(&inquiry->text, "  filter for %s%s: %s",
                        calls_range(arena, inquiry->decoded, filter),
                        filter->record.data == blob_filter(blob, inquiry->evaluator.abi).data
                            ? " (the one used here)"
                            : "",
                        verdict);
    }
    return true;
}

static const struct question {
    const char *verb;
    bool (*ask)(struct inquiry *inquiry);
} questions[] = {{"read", ask_path},          {"write", ask_path},   {"exec", ask_path},
                 {"connect", ask_connection}, {"env", ask_variable}, {"syscall", ask_call}};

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
    struct arena *arena = evaluator->host->arena;
    LIST_EACH (rule, &evaluator->rules) {
        struct place place = item_place(rule->item);
        if (rule->state == RULE_STALE)
            return text_format(arena, "%s: %s", place_name(arena, place), rule->problem);
        if (place.root == BLOB_ROOT_WORKSPACE && !*place.path && rule->path &&
            roots_is_too_wide(&evaluator->roots, rule->path))
            return "the workspace is /, your home directory or above it";
    }
    return evaluator->unmet_holes.count
               ? text_concat(arena, describe_item(arena, *evaluator->unmet_holes.items),
                             ": it is missing")
               : NULL;
}

int audit_why(struct host *host, struct request *request)
{
    struct decoded decoded;
    const char *const *words = request->positionals.items;
    if (request->positionals.count != 3 || !*words[2]) {
        request_misused(host->report, request);
        return 0;
    }
    struct inquiry inquiry = {host, &decoded, .verb = words[1], .subject = words[2],
                              .text.arena = host->arena};
    const struct question *question = find_question(host->report, inquiry.verb);
    if (!question || !audit_load(host, words[0], &decoded))
        return 0;
    if (!decoded_is_linked(&decoded) && decoded.blob.target != BLOB_NATIVE_TARGET) {
        report_note(host->report, "the blob is not linked, and what it defers is not counted");
    } else if (question->ask == ask_path && !decoded_is_linked(&decoded)) {
        report_note(host->report,
                    "the blob is not linked; this is the answer once it is linked on this machine");
        if (!link_in_memory(host, &decoded, &decoded))
            return 0;
    }
    if (!evaluator_bind(host, &decoded, layer_value(request->flags, SETTING_DIRECTORY),
                        &inquiry.evaluator))
        return 0;
    bool concerns_files_here =
        question->ask == ask_path && decoded.blob.target == BLOB_NATIVE_TARGET;
    const char *obstacle = concerns_files_here ? obstacle_to_launch(&inquiry.evaluator) : NULL;
    if (obstacle)
        report_warning(host->report, NOWHERE, "the blob is stale here, and would not launch: %s",
                       obstacle);
    return question->ask(&inquiry) && write_output(host, &inquiry.text) && !inquiry.allowed
               ? STATUS_FINDING
               : 0;
}
