#include "compiler/driver/handover.h"

#include "compiler/host/run.h"
#include "compiler/host/write.h"
#include "stub/blob_file.h"
#include "stub/status.h"

#include <errno.h>
#include <unistd.h>

#if defined(__APPLE__)

/* There is no memfd, so a child feeds a pipe. It is orphaned at once, or the command would inherit
 * it. */
static int hold_in_memory(const struct blob *blob)
{
    int ends[2];
    pid_t child = pipe(ends) < 0 ? -1 : fork();
    if (child == 0)
        _exit(fork() == 0 && (close(ends[0]) < 0 || !write_all(ends[1], blob->bytes, blob->size)));
    if (child < 0)
        return -1;
    close(ends[1]);
    run_wait(child);
    return ends[0];
}

#else

static int hold_in_memory(const struct blob *blob)
{
    return blob_file_seal(blob);
}

#endif

static void add_option(struct arena *arena, text_list *arguments, const char *name,
                       const char *value)
{
    LIST_PUSH(arena, arguments, name);
    if (value)
        LIST_PUSH(arena, arguments, value);
}

void handover_execute(struct host *host, const struct handover *handover)
{
    const char *stub = host_sibling(host, "bulle-exec");
    int blob = stub ? hold_in_memory(handover->blob) : -1;
    if (blob < 0) {
        report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot %s: %s",
                       stub ? "hold the policy in memory" : "find bulle-exec without /proc",
                       strerror(errno));
        return;
    }
    text_list arguments = {0};
    add_option(host->arena, &arguments, stub, NULL);
    if (handover->file)
        add_option(host->arena, &arguments, handover->file, NULL);
    else
        add_option(host->arena, &arguments, "--fd", text_format(host->arena, "%d", blob));
    LIST_EACH (flag, &handover->flags->settings)
        if (flag->key == SETTING_KEEP_FD || (flag->key == SETTING_STRICT && setting_is_on(flag)))
            add_option(host->arena, &arguments, flag->name,
                       flag->key == SETTING_KEEP_FD ? flag->value : NULL);
    if (handover->directory)
        add_option(host->arena, &arguments, "-C", handover->directory);
    if (handover->command.count)
        add_option(host->arena, &arguments, "--", NULL);
    LIST_EACH (word, &handover->command)
        add_option(host->arena, &arguments, *word, NULL);
    report_flush(host->report);
    if (!handover->output_to_error || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        execve(stub, run_vector(host->arena, &arguments), host->environment);
    report_failure(host->report, STATUS_SETUP, NOWHERE,
                   "cannot run %s, which must be installed beside bulle: %s", stub,
                   strerror(errno));
    close(blob);
}
