/* Does one thing to many files at once. A sync or a removal mostly waits for the disk, which serves
 * many such requests in about the time of one. */
#pragma once

#include "compiler/host/progress.h"

/* It runs in any thread, so it must not use an arena. False with errno set. */
typedef bool parallel_action(int directory, const char *path);

/* Returns a path at which the action failed, with errno set; or NULL. */
const char *parallel_each(int directory, const text_list *paths, parallel_action *action,
                          struct progress *progress);
