/* A temporary home, for the targets whose parser takes a file or a compiled policy. It is made at
 * the first call, and removed at exit. */
#pragma once

#include "compiler/cli/command_line.h"
#include "compiler/host/host.h"

struct gate;

/* Its environment names that home. Its working directory is the workspace, ~/work. */
struct host home_host(struct report *report);
/* Replaces a file, given from the home, and returns its absolute path. */
const char *home_write(struct host *host, const char *name, const char *bytes, size_t size);
struct command_line home_command_line(struct report *report, const char *const *words);
/* The gate of the profiles tool and offline, in that workspace. */
const struct gate *home_gate(void);
