/* bulle gate: picks among its three forms. */
#include "compiler/bulle/gate/gate.h"

#include "compiler/bulle/gate/command.h"

int command_gate(struct host *host, struct command_line *line)
{
    bool serves = command_line_has(line, OPTION_SERVE),
         hooks = command_line_value(line, OPTION_HOOK);
    if (serves + hooks + command_line_has(line, OPTION_CHECK) > 1 ||
        ((serves || hooks) && line->words.count))
        return command_line_misused(host->report, line);
    if (hooks && !text_equal(command_line_value(line, OPTION_HOOK), "claude-code"))
        return report_error(host->report, NOWHERE, "the only hook is \"claude-code\"");
    return (serves ? gate_serve : hooks ? gate_hook : gate_once)(host, line);
}
