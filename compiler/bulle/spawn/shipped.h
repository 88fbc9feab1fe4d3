/* --blob: reads a shipped blob once, verifies those bytes, and links them on this machine. Nothing
 * is cached, and the result lives only in memory. */
#pragma once

#include "compiler/cli/command_line.h"
#include "compiler/model/decoded.h"

/* Takes --blob, --signers, --role and --strict from the command line, and refuses profiles and
 * options that would change the policy. `workspace` replaces the stored one, and may be NULL.
 * Launch the result with the same. */
bool shipped_load(struct host *host, const struct command_line *line, const char *workspace,
                  struct decoded *linked);
