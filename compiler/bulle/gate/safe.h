/* The commands that only read. */
#pragma once

#include "stub/system/containers/text.h"

/* By its name and options. Whether the executable is the real one is the caller's question. */
bool safe_only_reads(const text_list *words);
