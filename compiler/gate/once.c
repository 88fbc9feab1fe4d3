/* One command: decide, ask if need be, and run it. */
#include "compiler/driver/handover.h"
#include "compiler/gate/gate.h"
#include "compiler/host/terminal.h"
#include "compiler/host/write.h"
#include "stub/status.h"

#include <unistd.h>

static void ask_person(struct host *host, const struct gate *gate, const struct action *action,
                       int terminal, struct ruling *ruling)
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
    ruling->response = answer == 'y' || answer == 'a' ? RESPONSE_RUN : RESPONSE_DENY;
    ruling->reason =
        ruling->response == RESPONSE_RUN ? "the user approved it"
        : terminal < 0
            ? text_concat(host->arena, ruling->reason,
                          ", and there is no terminal to ask on; do without it, or tell the user")
            : "the user said no; try another approach";
}

int gate_once(struct host *host, struct request *request)
{
    struct gate gate;
    bool checking = request_has(request, SETTING_CHECK);
    int terminal = checking ? -1 : terminal_open();
    if (!gate_open(host, request, checking || terminal >= 0, &gate))
        return 0;
    struct action action = {ACTION_EXEC,
                            request->words.count ? request->words : gate.compilation.policy.command,
                            .caller_asks = request_has(request, SETTING_REQUEST_APPROVAL)};
    if (!action.command.count)
        return request_misused(host->report, request);
    struct ruling ruling = gate_decide(host, &gate, &action);
    if (!checking && ruling.response == RESPONSE_ASK)
        ask_person(host, &gate, &action, terminal, &ruling);
    if (!gate_log(host, &gate, &action, &ruling))
        return 0;
    if (checking) {
        json_print(host, gate_ruling_json(host->arena, &ruling));
        return 0;
    }
    if (ruling.response == RESPONSE_DENY)
        return report_failure(host->report, STATUS_DENIED, NOWHERE, "denied: %s", ruling.reason);
    handover_execute(host,
                     &(struct handover){.blob = &gate.compilation.blob, .flags = request->flags});
    return 0;
}
