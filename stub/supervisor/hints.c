#include "stub/supervisor/hints.h"

#include "stub/kernel.h"
#include "stub/runtime.h"
#include "stub/supervisor/machine.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>

/* The kernel writes its audit records from a thread of its own, a moment after the fact. */
enum { SETTLE_MILLISECONDS = 20, MOST_RECORDS = 10000 };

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

static void describe(const char *record, const char *blockers, char line[HINTS_LINE_SIZE])
{
    char subject[HINTS_LINE_SIZE / 2];
    bool executes = strstr(blockers, "fs.execute"),
         reads = !strcmp(blockers, "fs.read_file") || !strcmp(blockers, "fs.read_dir");
    if (!strncmp(blockers, "fs.", 3) && read_field(record, " path=", subject, sizeof subject))
        format(line, HINTS_LINE_SIZE, "denied: %s %s: add --%s %s",
               executes ? "exec"
               : reads  ? "read"
                        : "write",
               subject,
               executes ? "rox"
               : reads  ? "ro"
                        : "rw",
               subject);
    else if (read_field(record, " dest=", subject, sizeof subject))
        format(line, HINTS_LINE_SIZE, "denied: connect to port %s: add --connect-port %s", subject,
               subject);
    else
        format(line, HINTS_LINE_SIZE, "denied: %s", blockers);
}

void hints_read_record(struct hints *hints, const char *record, unsigned process)
{
    char domain[HINTS_DOMAIN_SIZE], blockers[128], owner[32];
    if (!read_field(record, " domain=", domain, sizeof domain))
        return;
    format(owner, sizeof owner, " pid=%u ", process);
    if (strstr(record, "type=1424 ") && strstr(record, owner))
        format(hints->own_domain, sizeof hints->own_domain, "%s", domain);
    if (!strstr(record, "type=1423 ") ||
        !read_field(record, " blockers=", blockers, sizeof blockers) ||
        hints->count == HINTS_MOST ||
        (*hints->own_domain && strcmp(hints->own_domain, domain) != 0))
        return;
    format(hints->denials[hints->count].domain, HINTS_DOMAIN_SIZE, "%s", domain);
    describe(record, blockers, hints->denials[hints->count].line);
    for (size_t i = 0; i < hints->count; i++)
        if (!strcmp(hints->denials[i].line, hints->denials[hints->count].line) &&
            !strcmp(hints->denials[i].domain, domain))
            return;
    hints->count++;
}

int hints_open_log(unsigned abi)
{
    int log = abi >= ABI_AUDIT ? open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (log >= 0)
        lseek(log, 0, SEEK_END);
    return log;
}

static bool is_traced(void)
{
    char status[1024];
    return machine_read(AT_FDCWD, "/proc/self/status", status, sizeof status) &&
           !strstr(status, "TracerPid:\t0\n");
}

void hints_print(int log, unsigned process)
{
    struct hints *hints = reserve(sizeof *hints);
    char record[8192];
    bool any = false;
    if (is_traced())
        return;
    for (int count = 0; log >= 0 && count < MOST_RECORDS &&
                        poll(&(struct pollfd){log, POLLIN, 0}, 1, SETTLE_MILLISECONDS) > 0;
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
    if (!any)
        say("if the sandbox is the cause, \"bulle trace\" with the same arguments shows what it "
            "refused");
}
