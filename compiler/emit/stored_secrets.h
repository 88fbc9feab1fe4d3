/* Keeps secrets out of a blob that is to be stored. */
#pragma once

#include "compiler/merge/policy.h"

/* False, after an error, if the blob would hold one. */
bool stored_secrets_check(struct host *host, const struct policy *policy);
/* The same for the finished bytes. It finds a value in any section, but cannot say where. */
bool stored_secrets_search(struct host *host, const struct blob *blob);
