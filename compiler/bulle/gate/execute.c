/* Runs a command for the long-lived gate. It gets none of the gate's own streams, so it can neither
 * read a request nor forge a reply. */
#include "compiler/bulle/gate/server.h"
#include "compiler/bulle/spawn/spawn.h"
#include "compiler/host/run.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_KEPT = 4 << 20, CHECK_MILLISECONDS = 50 };

struct stream {
    int ends[2];
    struct buffer bytes;
    bool cut;
};

static void take(struct stream *stream)
{
    char bytes[65536];
    ssize_t size = read(stream->ends[0], bytes, sizeof bytes);
    if (size <= 0) {
        close(stream->ends[0]);
        stream->ends[0] = -1;
    } else if (!(stream->cut |= stream->bytes.size >= MOST_KEPT)) {
        buffer_add(&stream->bytes, bytes, (size_t)size);
    }
}

static bool has_ended(pid_t child)
{
    siginfo_t state = {0};
    return waitid(P_PID, (id_t)child, &state, WEXITED | WNOHANG | WNOWAIT) < 0 || state.si_pid;
}

/* A daemon may keep the pipes open, so after the command has ended only what they hold is read. */
static void collect(pid_t child, struct stream streams[2])
{
    for (int rounds_left = 32;
         rounds_left && (streams[0].ends[0] >= 0 || streams[1].ends[0] >= 0);) {
        struct pollfd events[] = {{streams[0].ends[0], POLLIN, 0}, {streams[1].ends[0], POLLIN, 0}};
        bool ended = has_ended(child);
        int ready = poll(events, 2, ended ? 0 : CHECK_MILLISECONDS);
        for (size_t i = 0; i < 2 && ready > 0; i++)
            if (events[i].revents)
                take(&streams[i]);
        rounds_left = !ended ? rounds_left : ready ? rounds_left - 1 : 0;
    }
}

static json_t *stream_json(const struct stream *stream)
{
    struct buffer text = {.arena = stream->bytes.arena};
    for (size_t at = 0, size; at < stream->bytes.size; at += size ? size : 1) {
        uint32_t ignored;
        size = text_decode_utf8(stream->bytes.bytes + at, stream->bytes.size - at, &ignored);
        buffer_add(&text, size ? stream->bytes.bytes + at : "\xEF\xBF\xBD", size ? size : 3);
    }
    return json_stringn(buffer_text(&text), text.size);
}

bool server_execute(struct host *host, const struct gate *gate, const struct command_line *line,
                    const struct action *action, json_t *reply)
{
    struct stream streams[] = {{{-1, -1}, {.arena = host->arena}, false},
                               {{-1, -1}, {.arena = host->arena}, false}};
    int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
    bool has_streams = null >= 0 && pipe(streams[0].ends) == 0 && pipe(streams[1].ends) == 0;
    if (!has_streams)
        report_error(host->report, NOWHERE, "cannot start the command: %s", strerror(errno));
    struct spawn spawn = spawn_for(host->arena, line, &gate->compilation.blob);
    spawn.command = action->command;
    spawn.workspace = gate->compilation.resolution.workspace;
    spawn.directory = action->directory;
    spawn.streams[STDIN_FILENO] = null;
    spawn.streams[STDOUT_FILENO] = streams[0].ends[1];
    spawn.streams[STDERR_FILENO] = streams[1].ends[1];
    /* So that it cannot read the person's answers. */
    spawn.leaves_terminal = true;
    pid_t child = has_streams ? spawn_start(host, &spawn) : -1;
    close(null);
    for (size_t i = 0; i < 2; i++)
        close(streams[i].ends[1]);
    if (child > 0)
        collect(child, streams);
    for (size_t i = 0; i < 2; i++)
        close(streams[i].ends[0]);
    if (child < 0)
        return false;
    return json_object_update_new(
               reply, json_pack("{s:i, s:o, s:o, s:b}", "exit_code", run_wait(child), "stdout",
                                stream_json(&streams[0]), "stderr", stream_json(&streams[1]),
                                "truncated", streams[0].cut || streams[1].cut)) == 0;
}
