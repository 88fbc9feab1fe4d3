/* The limits that need no supervisor. Soft and hard are both lowered, so there is no way back up.
 */
#include "stub/exec/launch.h"

#include <sys/resource.h>

/* musl's setrlimit brings in its machinery for threads, a tenth of the stub. */
#if defined(__linux__)
#define set_limit(resource, limit) prlimit(0, resource, limit, NULL)
#else
#define set_limit(resource, limit) setrlimit(resource, limit)
#endif

void launch_set_rlimits(const struct launch *launch)
{
    BLOB_EACH (record, &launch->blob, BLOB_LIMITS) {
        if (record.kind < BLOB_OPEN_FILES)
            continue;
        int which = record.kind == BLOB_OPEN_FILES  ? RLIMIT_NOFILE
                    : record.kind == BLOB_FILE_SIZE ? RLIMIT_FSIZE
                                                    : RLIMIT_CPU;
        struct rlimit limit;
        must(getrlimit(which, &limit), "read a resource limit");
        /* A hard limit that is lower already does the job. */
        limit.rlim_cur = limit.rlim_max =
            record.value < limit.rlim_max ? record.value : limit.rlim_max;
        must(set_limit(which, &limit), "set a resource limit");
    }
}
