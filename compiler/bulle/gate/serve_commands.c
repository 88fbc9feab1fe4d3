/* The commands that the served gate is running. */
#include "compiler/bulle/gate/server.h"

#include <signal.h>

static struct execution *find(const struct server *server, const json_t *id)
{
    for (size_t i = 0; i < server->running_count; i++)
        if (json_equal(json_object_get(server->running[i]->request, "id"), id))
            return server->running[i];
    return NULL;
}

bool server_has_room_for(const struct server *server, struct host *host, const json_t *request)
{
    const json_t *id = json_object_get(request, "id");
    if (!gate_request_is_concurrent(request))
        return true;
    if (!id || json_is_null(id) || find(server, id))
        return report_error(host->report, NOWHERE,
                            "a concurrent command needs an \"id\" that no running one has");
    /* One place is kept for a command that is not concurrent. */
    return server->running_count + 1 < SERVER_MOST_RUNNING ||
           report_error(host->report, NOWHERE, "%d commands are running already",
                        SERVER_MOST_RUNNING - 1);
}

/* A runner stays with the directory that it started in, so a workspace that was made anew, as by
 * cloning it again, needs another. */
static bool follow_workspace(struct generation *generation, struct host *host)
{
    const char *workspace = generation->gate.workspace;
    const uint64_t *identity = host_examine(host, workspace)->identity;
    if (!memcmp(generation->workspace_identity, identity, sizeof generation->workspace_identity))
        return true;
    if (generation->command_count)
        return report_error(host->report, NOWHERE,
                            "the workspace %s was moved or replaced; wait for the commands that "
                            "run in the old one, or cancel them",
                            workspace);
    runner_close(&generation->runner);
    memcpy(generation->workspace_identity, identity, sizeof generation->workspace_identity);
    return true;
}

bool server_execute(struct server *server, struct host *host, json_t *request,
                    const struct action *action, struct log_line log_line)
{
    struct generation *generation = server->current;
    if (!gate_check_workspace(host, &generation->gate) || !follow_workspace(generation, host))
        return false;
    struct spawn spawn = gate_spawn(host->arena, &generation->gate, server->command_line);
    spawn.command = action->command;
    spawn.directory = path_join(host->arena, generation->gate.workspace,
                                action->directory ? action->directory : "");
    struct execution *execution = execution_start(host, &generation->runner, spawn, request);
    if (!execution)
        return false;
    /* From here it outlasts the request. */
    execution->arena.exhausted = server->lasting->arena->exhausted;
    execution->generation = generation;
    generation->command_count++;
    server->running[server->running_count++] = execution;
    server->awaited = execution->is_concurrent ? NULL : execution;
    execution->log_line =
        (struct log_line){text_duplicate(&execution->arena, log_line.text), log_line.end};
    return true;
}

json_t *server_cancel(struct server *server, struct host *host, const json_t *request)
{
    if (!json_object_get(request, "target")) {
        report_error(host->report, NOWHERE, "a cancel request has a \"target\": the id to end");
        return NULL;
    }
    struct execution *execution = find(server, json_object_get(request, "target"));
    if (execution) {
        execution->is_cancelled = true;
        runner_kill(execution->channel);
    }
    return json_pack("{s:b}", "cancelled", execution != NULL);
}

void server_forget(struct server *server, struct execution *execution)
{
    struct generation *generation = execution->generation;
    struct execution **place = server->running;
    while (*place != execution)
        place++;
    *place = server->running[--server->running_count];
    server->awaited = server->awaited == execution ? NULL : server->awaited;
    gate_log_exit(&execution->arena, &generation->gate, execution->log_line,
                  execution->channel < 0 ? event_exit_status(&execution->end) : 128 + SIGKILL);
    execution_free(execution);
    if (!--generation->command_count && generation->is_replaced)
        server_discard(generation);
}
