/* One command: decide, ask if need be, and run it. */
#include "compiler/bulle/gate/gate.h"
#include "compiler/host/run.h"
#include "compiler/host/terminal.h"
#include "compiler/host/write.h"
#include "stub/system/status.h"

#include <unistd.h>

static void ask_person(struct host *host, const struct gate *gate, const struct action *action,
                       int terminal, struct gate_decision *decision)
{
    const char *prompt = text_concat(host->arena, gate_prompt(host->arena, gate, action), "> ");
    int answer = terminal < 0 ? -1 : 0;
    report_flush(host->report);
    for (const char *shown = prompt; answer == 0 || answer == 'p';) {
        answer = terminal_ask(terminal, shown, "yes no always policy");
        shown = answer == 'p'
                    ? text_format(host->arena, "%s\n%s", gate_policy_text(host, gate), prompt)
                    : "Type y, n, a or p: ";
    }
    decision->response = answer == 'y' || answer == 'a' ? RESPONSE_RUN : RESPONSE_DENY;
    decision->reason =
        decision->response == RESPONSE_RUN ? "the user approved it"
        : terminal < 0
            ? text_concat(host->arena, decision->reason,
                          ", and there is no terminal to ask on; do without it, or tell the user")
            : "the user said no; try another approach";
}

static text_list command_of(struct arena *arena, const struct gate *gate,
                            const struct command_line *line)
{
    const struct policy *policy = &gate->compilation.policy;
    if (gate->blob_file)
        return line->words.count ? line->words : decoded_command(arena, &gate->decoded);
    /* With --check, a command of its own is not compiled into the policy. */
    bool is_compiled = policy->request->command.count || !line->words.count;
    return is_compiled && !policy->explicit_command ? policy->command : line->words;
}

/* We stay only if the log is to have the exit status. */
static int run(struct host *host, const struct command_line *line, struct gate *gate,
               struct log_line logged)
{
    struct spawn spawn = gate_spawn(host->arena, gate, line);
    spawn.is_within_ceiling = true; /* gate_open has seen to that */
    if (gate->blob_file)
        spawn.command = line->words;
    else if (!spawn_prepare_first_run(host, &gate->compilation))
        return 0;
    if (!gate->log) {
        spawn_exec(host, &spawn);
        return 0;
    }
    spawn.relays_signals = true;
    int child = spawn_start(host, &spawn);
    if (child < 0)
        return 0;
    int status = run_wait(child);
    signals_stop_relaying();
    gate_log_exit(host->arena, gate, logged, status);
    return status;
}

int gate_once(struct host *host, struct command_line *line)
{
    struct gate gate = {0};
    bool checking = command_line_has(line, OPTION_CHECK);
    int terminal = checking ? -1 : terminal_open();
    if (!gate_open(host, line, checking || terminal >= 0, &gate))
        return 0;
    struct action action = {ACTION_EXEC, command_of(host->arena, &gate, line),
                            .caller_asks = command_line_has(line, OPTION_REQUEST_APPROVAL)};
    if (!action.command.count)
        return command_line_misused(host->report, line);
    struct gate_decision decision = gate_decide(host, &gate, &action);
    if (!checking && decision.response == RESPONSE_ASK)
        ask_person(host, &gate, &action, terminal, &decision);
    struct log_line logged;
    if (!gate_log(host, &gate, &action, &decision, &logged))
        return 0;
    if (checking) {
        json_print(host, gate_decision_json(host->arena, &decision));
        return 0;
    }
    if (decision.response == RESPONSE_DENY)
        return report_failure(host->report, STATUS_DENIED, NOWHERE, "denied: %s", decision.reason);
    return run(host, line, &gate, logged);
}
