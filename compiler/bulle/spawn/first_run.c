/* Claude Code keeps its onboarding and MCP servers in ~/.claude.json. The sandbox gets a copy
 * inside Claude Code's directory, so that a run cannot add a server that would then start outside.
 */
#include "compiler/bulle/spawn/spawn.h"
#include "compiler/host/write.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

bool spawn_prepare_first_run(struct host *host, struct compilation *compilation)
{
    const struct policy *policy = &compilation->policy;
    const char *home = compilation->resolution.roots.real[BLOB_ROOT_HOME];
    if (!home || host_variable(host, "CLAUDE_CONFIG_DIR") || !policy_uses_profile(policy, "claude"))
        return true;
    const char *original = path_join(host->arena, home, ".claude.json"),
               *directory = path_join(host->arena, home, ".claude"),
               *copy = path_join(host->arena, directory, ".claude.json");
    struct source source;
    if (host_examine(host, copy)->kind != HOST_MISSING)
        return true;
    /* A policy that can write home could have pointed a link of that name at any file. */
    if (host_examine(host, original)->kind == HOST_LINK &&
        coverage_at(&compilation->resolution.granted,
                    compilation->resolution.roots.real[BLOB_ROOT_HOME]) &
            BLOB_WRITE)
        return true;
    int error = host_read(host, original, HOST_LARGEST_TEXT, &source);
    if (error) {
        if (error != ENOENT)
            report_warning(host->report, NOWHERE,
                           "Claude Code starts without your settings, since %s cannot be read: %s",
                           original, strerror(error));
        return true;
    }
    /* What the compiler saw as missing may be there after this. */
    compilation->blob.sightings = (struct blob_span){0};
    mode_t mask = umask(077);
    bool copied =
        write_directories(host, directory) && write_file(host, copy, source.text, source.size);
    umask(mask);
    if (copied)
        report_note(host->report, "copied ~/.claude.json to ~/.claude/.claude.json, which Claude "
                                  "Code uses in the sandbox from now on; "
                                  "remove the copy to take it afresh");
    return copied;
}
