/* bulle gate: picks among its forms. */
#include "compiler/bulle/gate/command.h"

#include "compiler/bulle/gate/claude.h"

int command_gate(struct host *host, struct command_line *line)
{
    static const struct {
        enum option_id option;
        bool takes_command;
        command_handler *handler;
    } forms[] = {
        {OPTION_CHECK, true, gate_once},         {OPTION_SERVE, false, gate_serve},
        {OPTION_HOOK, false, claude_hook},       {OPTION_CONFINE, true, claude_confine},
        {OPTION_INSTALL, false, claude_install}, {OPTION_UNINSTALL, false, claude_install}};
    command_handler *chosen = NULL;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (!command_line_has(line, forms[i].option))
            continue;
        if (chosen || (line->words.count && !forms[i].takes_command))
            return command_line_misused(host->report, line);
        const char *agent = command_line_value(line, forms[i].option);
        if (forms[i].option != OPTION_CHECK && forms[i].option != OPTION_SERVE &&
            !text_equal(agent, "claude-code"))
            return report_error(host->report, NOWHERE, "the only hook is \"claude-code\"");
        chosen = forms[i].handler;
    }
    return (chosen ? chosen : gate_once)(host, line);
}
