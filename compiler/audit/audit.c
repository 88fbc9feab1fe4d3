#include "compiler/audit/audit.h"

#include "compiler/audit/calls.h"
#include "stub/status.h"

bool audit_load(struct host *host, const char *path, struct decoded *decoded)
{
    if (!decoded_load(host, path, decoded))
        return false;
    if (decoded->problem)
        return report_failure(
            host->report, STATUS_POLICY, NOWHERE,
            "%s: at offset %zu: the Seatbelt profile cannot be audited: %s", path,
            (size_t)(decoded->blob.sections[BLOB_SEATBELT].at - decoded->blob.bytes),
            decoded->problem);
    return calls_validate(host->report, decoded);
}
