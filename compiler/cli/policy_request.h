/* From a command line to what the compiler takes. All that depends on how an option is spelled, or
 * on where a word stands, is settled here. */
#pragma once

#include "compiler/cli/command_line.h"
#include "compiler/merge/request.h"

/* Also loads the configuration. NULL after an error. */
struct policy_request *command_line_request(struct host *host, const struct command_line *line,
                                            struct blob_use use);
/* The options that set keys of the policy, as a layer. */
const struct layer *command_line_layer(struct arena *arena, const struct command_line *line);
/* --yolo, or its long spelling. */
bool command_line_bypasses_sandbox(const struct command_line *line);
