#include "compiler/bulle/spawn/shipped.h"

#include "compiler/audit/signature.h"
#include "compiler/host/site.h"
#include "compiler/model/evaluator.h"
#include "compiler/model/link.h"
#include "compiler/model/moved_programs.h"
#include "compiler/resolve/self_rewrite.h"
#include "stub/system/status.h"

/* The gate's own options say when to ask, which is no part of a blob. */
static bool is_for_gate(const struct command_line *line, const struct flag *flag)
{
    return line->command == COMMAND_GATE &&
           (flag->option->topic == TOPIC_APPROVALS ||
            (flag->option->id == OPTION_OVERRIDE && text_starts_with(flag->value, "granular.")));
}

static bool check_options(struct report *report, const struct command_line *line)
{
    LIST_EACH (flag, &line->flags)
        if (option_shapes_policy(flag->option) && !is_for_gate(line, flag))
            return report_error(report, NOWHERE, "%s cannot change a blob; recompile it",
                                flag->option->name);
    if (!line->positionals.count)
        return true;
    report_error(report, NOWHERE, "unexpected argument \"%s\"", line->positionals.items[0]);
    return report_hint(report, "--blob takes no profile; name the workspace with -C, and put -- "
                               "before the command");
}

/* `*signers` is left NULL if nobody asks for a signature. */
static bool choose_signers(struct host *host, const struct command_line *line, const char **signers)
{
    bool has_role = command_line_value(line, OPTION_ROLE);
    *signers = command_line_value(line, OPTION_SIGNERS);
    if (*signers)
        return has_role || report_error(host->report, NOWHERE,
                                        "--signers needs --role, the role that you mean to run");
    if (!site_has(host, SITE_SIGNERS))
        return !has_role ||
               report_failure(host->report, STATUS_POLICY, NOWHERE,
                              "--role needs --signers, since " SITE_SIGNERS " is missing");
    *signers = SITE_SIGNERS;
    if (!has_role)
        return report_failure(host->report, STATUS_POLICY, NOWHERE,
                              "this machine has " SITE_SIGNERS ", so a blob must be signed; name "
                              "its role with --role");
    return site_require_kept_by_root(host, SITE_SIGNERS);
}

static const char *rewriting_grant(const struct evaluator *evaluator,
                                   const struct launch_input *input)
{
    const struct bound_hole *hole = evaluator_hole_at(evaluator, input->real, BLOB_WRITE);
    LIST_EACH (rule, &evaluator->rules)
        if (rule->item->record.flags & BLOB_WRITE && rule->path &&
            self_rewrite_reaches(input, rule->path) &&
            (!hole || !hole->exists || self_rewrite_reaches_link(input, rule->path)))
            return rule->path;
    return NULL;
}

/* Linking checks this for a portable blob, and bulle-exec only for one that it opens itself. */
static bool check_self_rewrite(const struct evaluator *evaluator,
                               const struct link_purpose *purpose)
{
    struct host *host = evaluator->host;
    struct config config;
    config_locate(host, purpose->configuration, &config);
    launch_input_list inputs =
        self_rewrite_inputs(host, &evaluator->roots, &config, purpose->trusted.path);
    LIST_EACH (file, &purpose->rules)
        self_rewrite_add_input(host, &inputs, "the rules", *file);
    text_list told = {0};
    inputs.items[0].what = purpose->trusted.what;
    LIST_EACH (input, &inputs) {
        const char *written = rewriting_grant(evaluator, input);
        if (!written || text_list_has(&told, input->what))
            continue;
        LIST_PUSH(host->arena, &told, input->what);
        const char *message =
            text_format(host->arena, "the command can write %s, and so rewrite %s (%s)", written,
                        input->what, input->path);
        if (purpose->is_strict)
            return report_failure(host->report, STATUS_POLICY, NOWHERE, "--strict: %s", message);
        report_warning(host->report, NOWHERE, "%s", message);
    }
    return true;
}

/* It was linked on another machine, or at another time, and is run as it is. */
static bool check_linked(struct host *host, const struct decoded *blob,
                         const struct link_purpose *purpose)
{
    struct evaluator evaluator;
    if (!evaluator_bind(host, blob, purpose->workspace, &evaluator))
        return false;
    moved_program_list gone = moved_programs_gone(&evaluator);
    LIST_EACH (program, &gone)
        report_warning(host->report, NOWHERE, "%s is stale: %s", blob->name, program->message);
    return check_self_rewrite(&evaluator, purpose);
}

bool shipped_load(struct host *host, const struct command_line *line, const char *workspace,
                  struct decoded *linked)
{
    struct decoded shipped;
    const char *signers, *file = command_line_value(line, OPTION_BLOB);
    /* Linking runs the tools that the blob names, so the signature comes first. */
    if (!check_options(host->report, line) || !choose_signers(host, line, &signers) ||
        !decoded_load(host, file, &shipped) ||
        (signers &&
         !signature_verify(host, &shipped, signers, command_line_value(line, OPTION_ROLE))))
        return false;
    /* Rewriting a signed blob gains nothing, and rewriting the list of signers gains everything. */
    struct link_purpose purpose = {
        .is_launch = true,
        .is_strict = command_line_has(line, OPTION_STRICT),
        .workspace = workspace,
        .configuration = command_line_value(line, OPTION_CONFIG),
        .rules = command_line_values(host->arena, line, OPTION_RULES),
        .trusted = signers
                       ? (struct named_input){"the allowed signers", host_absolute(host, signers)}
                       : (struct named_input){"this blob", host_absolute(host, file)}};
    return link_blob_for(host, &shipped, &purpose, linked) &&
           (!decoded_is_linked(&shipped) || check_linked(host, linked, &purpose));
}
