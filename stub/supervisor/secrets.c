#include "stub/supervisor/supervisor.h"

void secrets_prepare(struct supervisor *supervisor)
{
    if (supervisor->launch.blob.counts[BLOB_SECRETS])
        die(STATUS_NO_BACK_END, "this bulle-proxy cannot keep secrets");
}

void secrets_receive(struct supervisor *supervisor)
{
    (void)supervisor;
}

void secrets_give(struct supervisor *supervisor)
{
    (void)supervisor;
}

void secrets_finish(struct supervisor *supervisor)
{
    (void)supervisor;
}
