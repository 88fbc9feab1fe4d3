/* What a launcher keeps ready, so that a job has little left to do. None of it is needed: where it
 * fails, the next job does the work itself, and alone is refused if that fails too. */
#include "stub/exec/landlock.h"
#include "stub/supervisor/kept_rules.h"
#include "stub/supervisor/launcher.h"
#include "stub/supervisor/status.h"

#include <setjmp.h>
#include <unistd.h>

/* Even the system's paths come to name other files, when a package is upgraded. */
enum { OLDEST_RULES_MICROSECONDS = 1000 * 1000 };

/* A rule belongs to a file and not to its path. If a directory were moved aside and made again
 * between two jobs, a kept rule would give the second job the first one's. So rules are kept only
 * for the system's own files. */
bool job_rule_is_kept(const struct blob_record *rule)
{
    static const char *const directories[] = {"bin",       "etc",  "lib",  "lib32", "lib64",
                                              "nix/store", "proc", "sbin", "sys",   "usr"};
    if (rule->root != BLOB_ROOT_SYSTEM || rule->value)
        return false;
    if (places_below("dev", rule->data))
        return !places_below("dev/shm", rule->data);
    for (size_t i = 0; i < sizeof directories / sizeof *directories; i++)
        if (places_below(directories[i], rule->data))
            return !(rule->flags & BLOB_WRITE);
    return false;
}

/* The launch that is being worked on. Its ruleset has to be closed after a failure too. */
static struct launch attempt;
static jmp_buf after_failure;

static void give_up(enum status status, const char *message)
{
    (void)status, (void)message;
    longjmp(after_failure, 1);
}

/* Whatever the step has to say was said when the launcher started, or will be said to the job. */
static void try_quietly(struct launcher *launcher, void (*step)(struct launcher *launcher))
{
    void (*on_failure)(enum status, const char *) = runtime_on_failure;
    enum runtime_volume volume = runtime_volume;
    struct runtime_mark mark = runtime_mark();
    runtime_on_failure = give_up;
    runtime_volume = RUNTIME_SAYS_NOTHING;
    if (setjmp(after_failure) == 0)
        step(launcher);
    else if (attempt.ruleset >= 0)
        close(attempt.ruleset);
    runtime_on_failure = on_failure;
    runtime_volume = volume;
    runtime_rewind(mark);
}

static void start_attempt(const struct launcher *launcher)
{
    attempt = launcher->unfilled;
    attempt.ruleset = -1;
}

void job_keep_rules(struct launcher *launcher)
{
    launcher->has_kept_rules = false;
    launcher->rules_kept_at = status_now();
    start_attempt(launcher);
    kept_rules_start(&attempt);
    landlock_start(&attempt);
    BLOB_EACH (rule, &attempt.blob, BLOB_RULES)
        if (job_rule_is_kept(&rule))
            landlock_grant_rule(&attempt, &rule);
    launcher->has_kept_rules = kept_rules_finish(&attempt);
}

static void build_next_ruleset(struct launcher *launcher)
{
    start_attempt(launcher);
    kept_rules_build(&attempt);
    launcher->next.ruleset = attempt.ruleset;
}

static void replace_next_ruleset(struct launcher *launcher)
{
    if (launcher->next.ruleset >= 0)
        close(launcher->next.ruleset);
    launcher->next.ruleset = -1;
    if (launcher->has_kept_rules)
        try_quietly(launcher, build_next_ruleset);
    else
        kept_rules_forget();
}

void job_refresh_rules(struct launcher *launcher)
{
    if (!launcher->rules_kept_at ||
        status_now() - launcher->rules_kept_at < OLDEST_RULES_MICROSECONDS)
        return;
    try_quietly(launcher, job_keep_rules);
    replace_next_ruleset(launcher);
}

void job_prepare_next(struct launcher *launcher)
{
    struct supervisor *supervisor = launcher->supervisor;
    replace_next_ruleset(launcher);
    if (supervisor->fresh_temp.directory && !supervisor->launcher.is_session)
        launcher->next.temp = fresh_temp_make(&launcher->unfilled, &supervisor->fresh_temp);
}
