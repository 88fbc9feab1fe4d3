/* bulle gate: when a person must agree before an action. It only ever withholds. Whatever it lets
 * through runs under the same blob as if nobody had been asked. */
#pragma once

#include "compiler/bulle/gate/matching.h"
#include "compiler/bulle/spawn/spawn.h"
#include "compiler/emit/compile.h"
#include "compiler/host/json.h"
#include "compiler/model/evaluator.h"
#include "stub/blob/sha256.h"

#include <sys/types.h>

#define GATE_PROJECT_RULES ".bulle/rules"

enum approval_policy { APPROVAL_UNTRUSTED, APPROVAL_ON_REQUEST, APPROVAL_GRANULAR, APPROVAL_NEVER };
enum approval_mode {
    APPROVAL_MODE_UNSET,
    APPROVAL_MODE_PLAN,
    APPROVAL_MODE_ASK,
    APPROVAL_MODE_AUTO_EDIT,
    APPROVAL_MODE_YOLO
};

enum category {
    CATEGORY_SANDBOX,
    CATEGORY_RULES,
    CATEGORY_SKILL,
    CATEGORY_PERMISSIONS,
    CATEGORY_MCP,
    CATEGORY_COUNT
};

struct gate {
    struct compilation compilation; /* with --blob, only the policy, for its approval settings */
    struct decoded decoded;
    const char *blob_file; /* or NULL */
    const char *workspace;
    text_list projects;           /* those that the workspace is a worktree of, the nearest last */
    text_list given_paths;        /* "NAME=PATH" from spawn_absolute_paths */
    char digest[SHA256_HEX_SIZE]; /* of the blob, before gate_add_layer */
    struct rulebook rules;
    enum approval_policy policy;
    enum approval_mode mode;
    bool categories[CATEGORY_COUNT];
    const char *search_path;
    const char *log; /* the file's name, or NULL */
};

enum action_kind { ACTION_EXEC, ACTION_READ, ACTION_WRITE, ACTION_CONNECT, ACTION_OTHER };

struct action {
    enum action_kind kind;
    text_list command;
    const char *subject;   /* a path, a host, or a description */
    const char *directory; /* where a command starts, or NULL for the workspace */
    const char *detail;    /* what an edit changes, or a connection's protocol; may be NULL */
    unsigned port;
    bool whole_tree; /* a read of all that is below the path */
    bool caller_asks;
    const char *why; /* it does; may be NULL */
    enum category category;
};

enum response { RESPONSE_RUN, RESPONSE_ASK, RESPONSE_DENY };

struct gate_decision {
    enum response response;
    const char *reason;
    struct rule_matches rules;
};

/* open.c. `can_ask` is whether anyone could answer, which decides the default policy. `gate` starts
 * zeroed, or with its projects and a workspace to use if the line names none. */
bool gate_open(struct host *host, const struct command_line *line, bool can_ask, struct gate *gate);
/* Reports the mistakes that would stop it in any workspace. */
bool gate_check(struct host *host, const struct command_line *line);
/* Compiles the policy again, with these settings above all others. */
bool gate_add_layer(struct host *host, struct gate *gate, const struct layer *layer);
struct spawn gate_spawn(struct arena *arena, const struct gate *gate,
                        const struct command_line *line);
const char *gate_category_name(enum category category);
const char *gate_policy_name(const struct gate *gate);

/* sandbox.c: an evaluator for the sandbox that a command would get now, in which a parameter grants
 * only the paths that it was given. False after an error. */
bool gate_bind(struct host *host, const struct gate *gate, struct evaluator *evaluator);
/* The workspace was a real path when the gate opened. Refuses one that no longer is. */
bool gate_check_workspace(struct host *host, const struct gate *gate);

/* decide.c */
struct gate_decision gate_decide(struct host *host, const struct gate *gate,
                                 const struct action *action);

/* The flag that would allow a path, with what it would give away. */
const char *gate_advice(const struct evaluator *evaluator, const struct access *access,
                        unsigned right);
/* For the agent: what was refused, where it may write, and what the user could do. `right` is 0 for
 * a connection. */
const char *gate_explain_denial(const struct evaluator *evaluator, unsigned right,
                                const char *subject, const char *flag);

/* record.c */
/* Of any kind but ACTION_OTHER, which goes by its category. */
const char *gate_kind_name(enum action_kind kind);
json_t *gate_decision_json(struct arena *arena, const struct gate_decision *decision);
const char *gate_prompt(struct arena *arena, const struct gate *gate, const struct action *action);
const char *gate_policy_text(struct host *host, const struct gate *gate);

struct log_line {
    const char *text;
    off_t end;
};

/* log.c. `written` may be NULL. Appends to the log, if there is one. False after an error: what
 * cannot be logged must not run. */
bool gate_log(struct host *host, const struct gate *gate, const struct action *action,
              const struct gate_decision *decision, struct log_line *written);
void gate_log_exit(struct arena *arena, const struct gate *gate, struct log_line line, int status);

/* serve_requests.c */
bool gate_request_is_concurrent(const json_t *request);

/* The ways in, beside those of claude.h. */
int gate_once(struct host *host, struct command_line *line);
int gate_serve(struct host *host, struct command_line *line);
