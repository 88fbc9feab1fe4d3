#include "stub/supervisor/hints.h"

#include "stub/exec/runtime.h"
#include "stub/system/kernel.h"
#include "stub/system/machine.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>

/* The kernel writes its audit records from a thread of its own, a moment after the fact. */
enum { SETTLE_MILLISECONDS = 20, PATIENT_RECORDS = 32, MOST_RECORDS = 10000 };

static int hex_digit(char digit)
{
    return digit <= '9' ? digit - '0' : digit - 'A' + 10;
}

/* A value is quoted, or if it holds a space or a quote, is written in hexadecimal. */
static bool read_field(const char *record, const char *name, char *value, size_t room)
{
    const char *at = strstr(record, name);
    size_t size = 0;
    if (!at)
        return false;
    at += strlen(name);
    bool encoded = !strcmp(name, " path=") && *at != '"';
    for (at += *at == '"'; size + 1 < room && *at && !strchr(" \"\n", *at) && (!encoded || at[1]);
         at += encoded ? 2 : 1)
        value[size++] = (char)(encoded ? hex_digit(at[0]) * 16 + hex_digit(at[1]) : *at);
    value[size] = '\0';
    return true;
}

/* No option is advised: only the compiler knows whether a grant reaches credentials or a way out.
 */
static void describe_path(const char *blockers, const char *path, bool whole,
                          char line[HINTS_LINE_SIZE])
{
    bool reads = !strcmp(blockers, "fs.read_file") || !strcmp(blockers, "fs.read_dir");
    const char *action = strstr(blockers, "fs.execute") ? "exec" : reads ? "read" : "write";
    format(line, HINTS_LINE_SIZE, "denied: %s %s%s", action, path, whole ? "" : "...");
}

static void describe(const char *record, const char *blockers, char line[HINTS_LINE_SIZE])
{
    char subject[HINTS_LINE_SIZE / 2 - 32];
    if (!strncmp(blockers, "fs.", 3) && read_field(record, " path=", subject, sizeof subject))
        describe_path(blockers, subject, strlen(subject) + 1 < sizeof subject, line);
    else if (!strcmp(blockers, "net.connect_tcp") &&
             read_field(record, " dest=", subject, sizeof subject))
        format(line, HINTS_LINE_SIZE, "denied: connect to port %s: add --connect-port %s", subject,
               subject);
    else if (!strcmp(blockers, "net.bind_tcp") &&
             read_field(record, " src=", subject, sizeof subject))
        format(line, HINTS_LINE_SIZE, "denied: bind to port %s: add --bind-port %s", subject,
               subject);
    else
        format(line, HINTS_LINE_SIZE, "denied: %s", blockers);
}

static void keep_only_domain(struct hints *hints, const char *domain)
{
    size_t kept = 0;
    format(hints->own_domain, sizeof hints->own_domain, "%s", domain);
    for (size_t i = 0; i < hints->count; i++)
        if (!strcmp(hints->denials[i].domain, domain))
            hints->denials[kept++] = hints->denials[i];
    hints->count = kept;
}

static void add_denial(struct hints *hints, const char *domain, const char *line)
{
    for (size_t i = 0; i < hints->count; i++)
        if (!strcmp(hints->denials[i].line, line) && !strcmp(hints->denials[i].domain, domain))
            return;
    /* Until our domain is known, any but the latest are other sandboxes', so the oldest goes. */
    if (hints->count == HINTS_MOST && !*hints->own_domain)
        memmove(hints->denials, hints->denials + 1, --hints->count * sizeof *hints->denials);
    if (hints->count == HINTS_MOST)
        return;
    format(hints->denials[hints->count].domain, HINTS_DOMAIN_SIZE, "%s", domain);
    format(hints->denials[hints->count++].line, HINTS_LINE_SIZE, "%s", line);
}

void hints_read_record(struct hints *hints, const char *record, unsigned process)
{
    char domain[HINTS_DOMAIN_SIZE], blockers[128], owner[32], line[HINTS_LINE_SIZE];
    if (!read_field(record, " domain=", domain, sizeof domain) ||
        (*hints->own_domain && strcmp(hints->own_domain, domain) != 0))
        return;
    format(owner, sizeof owner, " pid=%u ", process);
    if (strstr(record, "type=1424 ") && strstr(record, owner))
        keep_only_domain(hints, domain);
    if (strstr(record, "type=1423 ") &&
        read_field(record, " blockers=", blockers, sizeof blockers)) {
        describe(record, blockers, line);
        add_denial(hints, domain, line);
    }
}

int hints_open_log(unsigned abi)
{
    int log = abi >= ABI_AUDIT ? open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (log >= 0)
        lseek(log, 0, SEEK_END);
    return log;
}

bool hints_are_left_to_tracer(void)
{
    char status[1024];
    return files_read(AT_FDCWD, "/proc/self/status", status, sizeof status) &&
           !strstr(status, "TracerPid:\t0\n");
}

void hints_print(int log, unsigned process)
{
    struct hints *hints = reserve(sizeof *hints);
    char record[8192];
    bool any = false;
    if (hints_are_left_to_tracer())
        return;
    /* We wait only for the first few, or a busy log would hold up the exit. */
    for (int count = 0; log >= 0 && count < MOST_RECORDS &&
                        poll(&(struct pollfd){log, POLLIN, 0}, 1,
                             count < PATIENT_RECORDS ? SETTLE_MILLISECONDS : 0) > 0;
         count++) {
        ssize_t size = read(log, record, sizeof record - 1);
        record[size > 0 ? size : 0] = '\0';
        hints_read_record(hints, record, process);
    }
    for (size_t i = 0; i < hints->count; i++) {
        if (!strcmp(hints->denials[i].domain, hints->own_domain)) {
            say("%s", hints->denials[i].line);
            any = true;
        }
    }
    if (any)
        say("note: \"bulle trace\" says which options would allow these, and whether they are "
            "safe");
    /* This is only a guess, and a program that reads the command's errors would act on it. */
    if (!any && !runtime_volume && isatty(STDERR_FILENO))
        say("if the sandbox is the cause, \"bulle trace\" shows what it refused");
}
