/* --blob: reads a shipped blob once, verifies those bytes, and links them on this machine. Nothing
 * is cached, and the result lives only in memory. */
#pragma once

#include "compiler/cli/command_line.h"
#include "compiler/model/decoded.h"

/* Takes --blob, --signers, --role, -C and --strict from the command line, and refuses profiles and
 * options that would change the policy. Launch the result with -C as the spawn's workspace. */
bool shipped_load(struct host *host, const struct command_line *line, struct decoded *linked);
