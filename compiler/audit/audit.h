/* The subcommands of bullec that read blobs. */
#pragma once

#include "compiler/audit/decoded.h"
#include "compiler/cli/program.h"

command_handler audit_dump, audit_why, audit_diff, audit_check;

/* Loads a blob and checks its filters. */
bool audit_load(struct host *host, const char *path, struct decoded *decoded);
