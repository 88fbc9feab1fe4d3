/* The variables that a login would have set, for a bubble that is started without them, as by cron
 * or in a container. They are found at launch, so that one blob serves any user. */
#pragma once

#include "stub/exec/launch.h"

/* Sets a variable that the blob passes and the caller lacks. Returns whether it did. */
bool login_variables_supply(struct launch *launch, const char *name, const char *value);
/* Does so for USER, LOGNAME and SHELL. */
void login_variables_supply_user(struct launch *launch);
