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
              (struct audit_finding){checker->lint, checker->lint->is_error, message, origin});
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

static void run_lints(struct checker *checker)
{
    for (checker->lint = lints; checker->lint->name; checker->lint++)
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
    if (link_blob(quiet, decoded, NULL, linked) &&
        evaluator_bind(checker->host, linked, workspace, &checker->evaluator)) {
        run_lints(checker);
        return;
    }
    checker->lint = lints;
    checker_report(checker, NULL, "it cannot be linked on this machine: %s",
                   text_split(checker->arena, buffer_text(&report.text), '\n').items[0]);
}

int check_blob(struct host *host, const struct decoded *decoded, const char *workspace,
               const text_list *assertion_files, const char *format)
{
    struct checker checker = {.host = host, .arena = host->arena};
    if (!evaluator_bind(host, decoded, workspace, &checker.evaluator))
        return 0;
    LIST_EACH (file, assertion_files)
        if (!assertions_read(&checker, *file))
            return 0;
    run_lints(&checker);
    if (!decoded_is_linked(decoded) && decoded->blob.target == BLOB_NATIVE_TARGET)
        check_linked_form(&checker, decoded, workspace);
    if (!check_print(&checker, format))
        return 0;
    LIST_EACH (finding, &checker.findings)
        if (finding->is_error)
            return STATUS_FINDING;
    return 0;
}
