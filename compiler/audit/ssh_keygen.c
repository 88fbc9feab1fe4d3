#include "compiler/audit/ssh_keygen.h"

#include "compiler/host/run.h"
#include "stub/system/status.h"

#include <fcntl.h>
#include <unistd.h>

enum { LARGEST_SIGNERS = 16 << 20 };

struct answer {
    int status;
    const char *output, *complaint;
};

/* The system's comes first, since a directory on PATH may be one that a sandbox can write. */
static const char *find_program(struct host *host, int status)
{
    const char *path = host_variable(host, "PATH"),
               *program =
                   run_find(host, text_concat(host->arena, "/usr/bin:/bin:", path ? path : ""),
                            "ssh-keygen");
    if (!program)
        report_failure(host->report, status, NOWHERE,
                       "signatures need ssh-keygen, which is not installed; it comes with OpenSSH");
    return program;
}

/* Returns a descriptor from which a child can read the text, or -1. */
static int pipe_holding(const char *text)
{
    int ends[2];
    if (pipe(ends) < 0)
        return -1;
    bool is_whole = fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0 &&
                    write(ends[1], text, strlen(text)) == (ssize_t)strlen(text);
    close(ends[1]);
    if (!is_whole)
        close(ends[0]);
    return is_whole ? ends[0] : -1;
}

static const char *name_of(struct arena *arena, int descriptor)
{
    return text_format(arena, "/dev/fd/%d", descriptor);
}

/* `words` starts with the program. `armored` may be NULL. */
static struct answer ask(struct host *host, const char *const *words, const char *message,
                         const char *armored)
{
    struct arena *arena = host->arena;
    struct buffer output = {.arena = arena}, errors = {.arena = arena};
    int input = pipe_holding(message), signature = pipe_holding(armored ? armored : "");
    struct run run = {.output = &output, .errors = &errors, .input = name_of(arena, input)};
    for (; *words; words++)
        LIST_PUSH(arena, &run.arguments, *words);
    if (armored)
        LIST_PUSH(arena, &run.arguments, text_concat(arena, "-s", name_of(arena, signature)));
    int status = run_program(host, &run);
    close(input);
    close(signature);
    text_list lines = text_split(arena, buffer_text(&errors), '\n'), said = {0};
    LIST_EACH (line, &lines)
        if (**line && **line != '@')
            LIST_PUSH(arena, &said, text_until(arena, *line, "\r"));
    return (struct answer){status, buffer_text(&output),
                           said.count ? text_join(arena, &said, "; ")
                                      : text_format(arena, "exit status %d", status)};
}

const char *ssh_keygen_sign(struct host *host, const char *key, const char *message)
{
    const char *program = find_program(host, STATUS_SETUP);
    if (!program)
        return NULL;
    struct answer answer =
        ask(host, TEXTS(program, "-q", "-Y", "sign", "-n", "bulle", "-f", key), message, NULL);
    if (answer.status == 0)
        return answer.output;
    report_failure(host->report, STATUS_SETUP, NOWHERE, "ssh-keygen cannot sign with %s: %s", key,
                   answer.complaint);
    return NULL;
}

struct verification {
    const char *program, *signers, *message, *armored;
};

static struct answer verify_for(struct host *host, const struct verification *it,
                                const char *signer)
{
    return ask(host,
               TEXTS(it->program, "-Y", "verify", "-n", "bulle", "-f", it->signers, "-I", signer),
               it->message, it->armored);
}

/* Only a guess, which saves starting ssh-keygen twice where a team has one signer. */
static const char *first_signer(struct arena *arena, const char *signers)
{
    text_list lines = text_split(arena, signers, '\n');
    LIST_EACH (line, &lines)
        if (!strchr("#\r", **line))
            return text_until(arena, *line, " \t,");
    return "";
}

static bool refuse_unlisted(struct host *host, const char *name, const struct verification *it,
                            const char *complaint)
{
    struct answer check = ask(host, TEXTS(it->program, "-Y", "check-novalidate", "-n", "bulle"),
                              it->message, it->armored);
    if (check.status == 0)
        report_failure(host->report, STATUS_POLICY, NOWHERE,
                       "%s is a foreign signature: its key is not among those allowed by %s", name,
                       it->signers);
    else
        report_failure(host->report, STATUS_POLICY, NOWHERE,
                       "%s is not a valid signature: it is damaged, or was edited", name);
    return report_hint(host->report, "ssh-keygen: %s", complaint);
}

/* ssh-keygen verifies only for a named signer, so it may have to be asked whose key this is. */
bool ssh_keygen_verify(struct host *host, const char *name, const char *signers,
                       const char *message, const char *armored)
{
    struct source list;
    struct verification it = {find_program(host, STATUS_POLICY), signers, message, armored};
    if (!it.program)
        return false;
    int error = host_read(host, signers, LARGEST_SIGNERS, &list);
    if (error)
        return host_report_unreadable(host, STATUS_POLICY, signers, error, LARGEST_SIGNERS);
    if (verify_for(host, &it, first_signer(host->arena, list.text)).status == 0)
        return true;
    struct answer owners =
        ask(host, TEXTS(it.program, "-Y", "find-principals", "-f", signers), "", armored);
    if (owners.status != 0)
        return refuse_unlisted(host, name, &it, owners.complaint);
    struct answer verdict = verify_for(host, &it, text_until(host->arena, owners.output, "\n"));
    if (verdict.status == 0)
        return true;
    report_failure(host->report, STATUS_POLICY, NOWHERE,
                   "%s is not a valid signature: it was edited, or its key may not sign for bulle",
                   name);
    return report_hint(host->report, "ssh-keygen: %s", verdict.complaint);
}
