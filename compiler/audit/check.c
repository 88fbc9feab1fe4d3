#include "compiler/audit/check.h"

#include "compiler/model/evaluator_reveals.h"
#include "compiler/model/link.h"
#include "stub/system/status.h"

struct audit_finding *checker_report(struct checker *checker, const struct origin *origin,
                                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_format_list(checker->arena, format, arguments);
    va_end(arguments);
    if (!table_add(checker->arena, &checker->said, message))
        return ARENA_NEW(checker->arena, struct audit_finding);
    LIST_PUSH(checker->arena, &checker->findings,
              (struct audit_finding){checker->lint, checker->lint->is_error, message, origin,
                                     checker->evaluator.decoded->name});
    return &checker->findings.items[checker->findings.count - 1];
}

const char *checker_locate(const struct checker *checker, struct place place)
{
    const char *path = roots_locate(checker->arena, &checker->evaluator.roots, place);
    return path ? path : text_concat(checker->arena, "/", place_name(checker->arena, place));
}

bool checker_is_closed(const struct checker *checker, const char *real, unsigned right)
{
    LIST_EACH (item, &checker->evaluator.decoded->sections[BLOB_REVEALS])
        if (right != BLOB_WRITE && evaluator_could_reveal(&checker->evaluator, item, real))
            return false;
    const struct bound_hole *hole = evaluator_hole_at(&checker->evaluator, real, right);
    if (!hole || hole->exists)
        return hole;
    /* A hole through a broken link is not cut, even if the link's text leads to a file. */
    return !host_exists(host_examine(checker->host, real)->kind) &&
           (right != BLOB_WRITE || !(hole->item->record.flags & BLOB_SKIP_MISSING));
}

static const struct lint_choice *choice_for(const struct check_request *request,
                                            const struct lint *lint)
{
    for (size_t i = request->choices.count; i--;)
        if (text_equal(request->choices.items[i].name, lint->name))
            return &request->choices.items[i];
    return NULL;
}

/* Beside a ceiling, only what is asked for by name. */
static bool is_wanted(const struct check_request *request, const struct lint *lint)
{
    const struct lint_choice *choice = choice_for(request, lint);
    if (choice)
        return choice->is_denied;
    return !request->ceiling || text_equal(lint->name, "ceiling") ||
           (text_equal(lint->name, "assertion") && request->assertion_files.count);
}

static void run_lints(struct checker *checker)
{
    for (checker->lint = lints; checker->lint->name; checker->lint++)
        if (is_wanted(checker->request, checker->lint))
            checker->lint->run(checker);
}

/* What is deferred can only be judged once it is expanded, so that is done here too, in memory. */
static void check_linked_form(struct checker *checker, const struct decoded *decoded,
                              const char *workspace)
{
    struct report report = report_start(checker->arena, "link");
    struct host *quiet = ARENA_NEW(checker->arena, struct host);
    struct decoded *linked = ARENA_NEW(checker->arena, struct decoded);
    *quiet = host_start(&report, checker->host->environment);
    if (link_blob_for(quiet, decoded, &(struct link_purpose){.workspace = workspace}, linked) &&
        evaluator_bind(checker->host, linked, workspace, &checker->evaluator)) {
        run_lints(checker);
        return;
    }
    checker->lint = lints;
    if (is_wanted(checker->request, checker->lint))
        checker_report(checker, NULL, "it cannot be linked on this machine: %s",
                       text_split(checker->arena, buffer_text(&report.text), '\n').items[0]);
}

static bool check_blob(struct checker *checker, const struct decoded *decoded,
                       struct ceiling *ceiling)
{
    const struct check_request *request = checker->request;
    /* A ceiling is about the bytes alone, so it needs no look at this machine's files. */
    bool looks_here = !ceiling || request->assertion_files.count || request->choices.count;
    checker->evaluator.decoded = decoded;
    if ((ceiling &&
         !ceiling_find_excess(checker->host, ceiling, decoded, NULL, &checker->excess)) ||
        (looks_here &&
         !evaluator_bind(checker->host, decoded, request->workspace, &checker->evaluator)))
        return false;
    LIST_EACH (file, &request->assertion_files)
        if (!assertions_read(checker, *file))
            return false;
    run_lints(checker);
    if (looks_here && !decoded_is_linked(decoded) && decoded->blob.target == BLOB_NATIVE_TARGET)
        check_linked_form(checker, decoded, request->workspace);
    return true;
}

static bool check_choices(struct report *report, const struct check_request *request)
{
    text_list names = {0};
    for (const struct lint *lint = lints; lint->name; lint++)
        LIST_PUSH(report->arena, &names, lint->name);
    LIST_EACH (choice, &request->choices) {
        if (!text_list_has(&names, choice->name)) {
            report_error(report, NOWHERE, "unknown lint \"%s\"; bulle-audit(7) lists them",
                         choice->name);
            return report_suggest(report, choice->name, &names);
        }
    }
    return true;
}

int check_blobs(struct host *host, const struct check_request *request)
{
    struct ceiling ceiling;
    struct checker all = {.host = host, .arena = host->arena, .request = request};
    bool has_error = false;
    if (!check_choices(host->report, request) ||
        (request->ceiling && !ceiling_load(host, request->ceiling, request->workspace, &ceiling)))
        return 0;
    LIST_EACH (file, &request->files) {
        struct checker one = {.host = host, .arena = host->arena, .request = request};
        struct decoded *decoded = ARENA_NEW(host->arena, struct decoded);
        if (!decoded_load(host, *file, decoded) ||
            !check_blob(&one, decoded, request->ceiling ? &ceiling : NULL))
            return 0;
        LIST_EACH (finding, &one.findings) {
            finding->is_error |= choice_for(request, finding->lint) != NULL;
            has_error |= finding->is_error;
            LIST_PUSH(host->arena, &all.findings, *finding);
        }
    }
    return check_print(&all) && has_error ? STATUS_FINDING : 0;
}
