#include "stub/supervisor/status.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static struct {
    int descriptor; /* or 0 */
    enum status_format format;
    enum { NOT_STARTED, STARTED, ENDED } * stage;
} sink;

void status_report_failure(enum status status, const char *message)
{
    struct event event = {EVENT_REFUSED, .status = (int)status};
    if (*sink.stage == STARTED)
        event = (struct event){EVENT_EXITED, .status = SIGKILL};
    format(event.message, sizeof event.message, "%s", message);
    status_report(&event);
}

void *status_share_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    must(memory == MAP_FAILED ? -1 : 0, "reserve memory");
    return memory;
}

void status_open(int descriptor, enum status_format format)
{
    void *page = status_share_memory(sizeof *sink.stage);
    must(fcntl(descriptor, F_SETFD, FD_CLOEXEC), "prepare the status");
    sink.descriptor = descriptor;
    sink.format = format;
    sink.stage = page;
    runtime_on_failure = status_report_failure;
}

void status_close(void)
{
    if (sink.descriptor)
        close(sink.descriptor);
    sink.descriptor = 0;
    runtime_on_failure = NULL;
    runtime_on_message = NULL;
}

bool status_is_wanted(void)
{
    return sink.descriptor;
}

bool status_has_ended(void)
{
    return sink.descriptor && *sink.stage == ENDED;
}

void status_check_file(struct launch *launch)
{
    char real[BLOB_PATH_SIZE] = {0};
    struct stat file;
    if (!sink.descriptor || fstat(sink.descriptor, &file) < 0 || !file.st_nlink ||
        !(S_ISREG(file.st_mode) || S_ISFIFO(file.st_mode)) ||
        readlink(make_path("/proc/self/fd/%u", (unsigned)sink.descriptor), real, sizeof real - 1) <
            0 ||
        *real != '/')
        return;
    struct route_stop *stops = NULL;
    route_add(&stops, real, 1);
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        const char *granted = rule.flags & BLOB_WRITE ? launch_path(launch, &rule) : NULL;
        if (!granted || stat(granted, &file) < 0 || !route_marks(stops, identity_of(&file)))
            continue;
        if (launch->strict)
            die(STATUS_POLICY, "--strict: the command can write %s, and so forge the status", real);
        say("warning: the command can write %s, and so forge the status; use a pipe", real);
        return;
    }
}

void status_report(const struct event *event)
{
    if (!sink.descriptor || *sink.stage == ENDED)
        return;
    /* A reader that has fallen behind must not hold up the timeout. It still gets the count. */
    if (event->kind == EVENT_DENIED &&
        poll(&(struct pollfd){sink.descriptor, POLLOUT, 0}, 1, 0) < 1)
        return;
    *sink.stage = event->kind == EVENT_REFUSED || event->kind == EVENT_EXITED ? ENDED : STARTED;
    if (sink.format == STATUS_AS_JSON)
        event_write_json(sink.descriptor, event);
    else if (send(sink.descriptor, event, sizeof *event, MSG_NOSIGNAL) < 0 &&
             event->kind == EVENT_STARTED)
        shutdown(sink.descriptor, SHUT_WR); /* or the client would wait for it for ever */
}

void status_report_start(const char *digest, int process)
{
    struct event event = {EVENT_STARTED, .process = process};
    format(event.digest, sizeof event.digest, "%s", digest);
    status_report(&event);
}

static uint64_t microseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec;
}

void status_fill_usage(struct event *event, const struct rusage *usage, uint64_t started)
{
    event->wall_microseconds = status_now() - started;
    event->user_microseconds = microseconds_of(usage->ru_utime);
    event->system_microseconds = microseconds_of(usage->ru_stime);
    event->peak_memory_bytes = (uint64_t)usage->ru_maxrss * 1024;
}

uint64_t status_now(void)
{
    struct timespec time;
    must(clock_gettime(CLOCK_MONOTONIC, &time), "read the clock");
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_nsec / 1000;
}
