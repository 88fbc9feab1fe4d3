/* The sandbox that a command would get now, for the gate to answer by. */
#include "compiler/bulle/gate/gate.h"
#include "compiler/model/given_paths.h"

bool gate_check_workspace(struct host *host, const struct gate *gate)
{
    return !gate->workspace || !host_walk(host, "/", gate->workspace).links.count ||
           report_error(host->report, NOWHERE,
                        "the workspace %s now leads through a symlink, which a command may have "
                        "made; put the directory back, or start the gate again",
                        gate->workspace);
}

bool gate_bind(struct host *host, const struct gate *gate, struct evaluator *evaluator)
{
    return gate_check_workspace(host, gate) &&
           evaluator_bind(
               host, given_paths_fill(host, &gate->decoded, gate->workspace, &gate->given_paths),
               gate->workspace, evaluator);
}
