/* Keeps secrets out of a blob that is to be stored. */
#pragma once

#include "compiler/merge/policy.h"

/* False, after an error, if the blob would hold one. */
bool stored_secrets_check(struct host *host, const struct policy *policy);
