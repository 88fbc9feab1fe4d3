/* Finishes a portable blob on the machine that will run it. */
#pragma once

#include "compiler/model/decoded.h"

/* `output` is where the result will be kept. With NULL it is only examined, so that what would stop
 * its launch is left for the audit to report. `linked` may be `portable`. */
bool link_blob(struct host *host, const struct decoded *portable, const char *output,
               struct decoded *linked);
