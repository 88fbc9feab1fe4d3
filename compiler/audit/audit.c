#include "compiler/audit/audit.h"

#include "compiler/audit/calls.h"

bool audit_load(struct host *host, const char *path, struct decoded *decoded)
{
    return decoded_load(host, path, decoded) && calls_validate(host->report, decoded);
}
