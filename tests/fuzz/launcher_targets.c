#include "tests/fuzz/launcher_targets.h"

#include "stub/supervisor/launcher.h"
#include "stub/system/launcher/passing.h"
#include "stub/system/launcher/sessions.h"

#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static int count_open_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < 2 * PASSING_MOST_DESCRIPTORS; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

static size_t size_of_texts(char *const *texts)
{
    size_t size = 0;
    for (; texts && *texts; texts++)
        size += strlen(*texts) + 1;
    return size;
}

/* Every byte must belong to one text. Our own streams and umask are put back. */
static void check_texts(struct job_request request)
{
    struct launch launch = {0};
    struct runtime_mark mark = runtime_mark();
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
        request.descriptors[number] = number;
    mode_t mask = umask(0);
    job_request_apply(&request, &launch);
    umask(mask);
    require(strlen(request.texts) + 1 + size_of_texts(launch.command) +
                size_of_texts(launch.parent_environment) +
                size_of_texts((char *const *)launch.given_paths) ==
            request.head.text_size);
    runtime_rewind(mark);
}

/* No descriptor may be left open, whether the request is taken or not. */
bool fuzz_launcher_request(struct report *report, const struct source *source)
{
    int ends[2], sent[PASSING_MOST_DESCRIPTORS] = {0};
    size_t count = (uint8_t)*source->text % COUNT_OF(sent);
    struct job_request request;
    (void)report;
    if (source->size < 2)
        return false;
    require(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    int open_before = count_open_descriptors();
    require(passing_send(ends[0], &(struct iovec){(char *)source->text + 1, source->size - 1}, 1,
                         sent, count, 0));
    job_request_receive(ends[1], &request);
    if (request.channel >= 0) {
        check_texts(request);
        job_request_release(&request);
        close(request.channel);
    }
    require(count_open_descriptors() == open_before);
    close(ends[0]);
    close(ends[1]);
    return request.channel >= 0;
}

/* We stand in for a session: we hold its record, and listen at its address. */
static bool attach_to_own(struct session_record *record, struct session *session)
{
    char name[32], *environment[] = {"HOME=/nonexistent", NULL};
    snprintf(name, sizeof name, "fuzz-%d", getpid());
    socklen_t size = session_address(environment, name, &record->address);
    int displaced = fcntl(SESSION_RECORD_DESCRIPTOR, F_DUPFD, SESSION_RECORD_DESCRIPTOR + 1),
        file = memfd_create(SESSION_RECORD_NAME, 0);
    require(write(file, record, sizeof *record) == sizeof *record &&
            dup2(file, SESSION_RECORD_DESCRIPTOR) >= 0);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    require(bind(listener, (struct sockaddr *)&record->address, size) == 0 &&
            listen(listener, 1) == 0);
    bool is_attached = session_attach(environment, name, session, &(struct event){0});
    if (is_attached)
        launcher_disconnect(&session->client, false);
    close(listener);
    close(file);
    close(SESSION_RECORD_DESCRIPTOR);
    if (displaced >= 0)
        require(dup2(displaced, SESSION_RECORD_DESCRIPTOR) >= 0 && close(displaced) == 0);
    return is_attached;
}

bool fuzz_session_record(struct report *report, const struct source *source)
{
    struct session_record record = {0};
    struct session *session = ARENA_NEW(report->arena, struct session);
    size_t start = offsetof(struct session_record, owner), room = sizeof record - start;
    memcpy((char *)&record + start, source->text, source->size < room ? source->size : room);
    if (!attach_to_own(&record, session))
        return false;
    require(memchr(session->record.digest, '\0', sizeof record.digest) &&
            memchr(session->client.digest, '\0', sizeof session->client.digest) &&
            memchr(session->record.workspace, '\0', sizeof record.workspace));
    return *session->record.workspace == '/';
}

/* It must be one whole line of JSON, whatever the text. */
bool fuzz_status_line(struct report *report, const struct source *source)
{
    char line[8192];
    int ends[2];
    struct event event = {.kind = EVENT_DENIED};
    (void)report;
    strncpy(event.host, source->text, sizeof event.host - 1);
    strncpy(event.message, source->text, sizeof event.message - 1);
    require(pipe(ends) == 0 && event_write_json(ends[1], &event));
    ssize_t size = read(ends[0], line, sizeof line);
    close(ends[0]);
    close(ends[1]);
    require(size > 0 && memchr(line, '\n', (size_t)size) == line + size - 1);
    json_t *parsed = json_loadb(line, (size_t)size, JSON_REJECT_DUPLICATES, NULL);
    require(parsed);
    const char *message = json_string_value(json_object_get(parsed, "message"));
    bool is_unchanged = message && text_equal(message, source->text);
    json_decref(parsed);
    return is_unchanged;
}
