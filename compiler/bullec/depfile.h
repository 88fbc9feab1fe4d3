/* make's dependency files. */
#pragma once

#include "compiler/host/host.h"

/* Writes a rule that makes `target` depend on all that the host was asked to read. */
bool depfile_write(struct host *host, const char *path, const char *target);
