/* The log has one line for each decision, written before anything runs. A command's line ends with
 * room for its exit status, so that a reader still finds one line for each. */
#include "compiler/bulle/gate/gate.h"
#include "compiler/host/write.h"
#include "stub/system/status.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define NO_STATUS_YET "null}\n"

static json_t *entry_json(struct arena *arena, const struct gate *gate, const struct action *action,
                          const struct gate_decision *decision)
{
    json_t *entry = json_pack("{s:s, s:s, s:s, s:o}", "time", host_time_from_now(arena, 0),
                              "digest", gate->digest, "type",
                              action->kind == ACTION_OTHER ? gate_category_name(action->category)
                                                           : gate_kind_name(action->kind),
                              action->kind == ACTION_EXEC ? "command" : "subject",
                              action->kind == ACTION_EXEC ? json_texts(arena, &action->command)
                                                          : json_text(arena, action->subject));
    json_object_update_new(entry, gate_decision_json(arena, decision));
    json_object_set_new(entry, "exit_code", json_null());
    return entry;
}

/* The command may be able to plant a link or a FIFO at that name. */
static int open_log(const struct gate *gate, int flags)
{
    return open(gate->log,
                flags | O_CLOEXEC | O_NONBLOCK | (path_within("/dev", gate->log) ? 0 : O_NOFOLLOW),
                0600);
}

/* Returns where the line ends, 0 if the log is no file, or -1. */
static off_t append(const struct gate *gate, const char *line)
{
    int file = open_log(gate, O_WRONLY | O_APPEND | O_CREAT);
    if (file < 0)
        return -1;
    bool is_written = write_all(file, line, strlen(line));
    int error = errno;
    off_t end = lseek(file, 0, SEEK_CUR);
    close(file);
    errno = error;
    return !is_written ? -1 : end > 0 ? end : 0;
}

bool gate_log(struct host *host, const struct gate *gate, const struct action *action,
              const struct gate_decision *decision, struct log_line *written)
{
    struct buffer line = {.arena = host->arena};
    if (gate->log)
        json_add_line(&line, entry_json(host->arena, gate, action, decision));
    off_t end = gate->log ? append(gate, line.bytes) : 0;
    if (written)
        *written = (struct log_line){buffer_text(&line), end};
    return end >= 0 || report_failure(host->report, STATUS_SETUP, NOWHERE,
                                      "cannot write the log %s: %s", gate->log, strerror(errno));
}

/* The log may have been rotated or cut since. */
static bool replace_line(struct arena *arena, const struct gate *gate, struct log_line old,
                         const char *new)
{
    size_t size = strlen(old.text);
    char *found = arena_allocate(arena, size + 1, 1);
    int file = old.end ? open_log(gate, O_RDWR) : -1;
    bool is_replaced = file >= 0 && pread(file, found, size, old.end - (off_t)size) > 0 &&
                       text_equal(found, old.text) &&
                       pwrite(file, new, size, old.end - (off_t)size) == (ssize_t)size;
    if (file >= 0)
        close(file);
    return is_replaced;
}

void gate_log_exit(struct arena *arena, const struct gate *gate, struct log_line line, int status)
{
    if (!gate->log)
        return;
    const char *whole = text_format(
        arena, "%.*s%4d}\n", (int)(strlen(line.text) - strlen(NO_STATUS_YET)), line.text, status);
    if (!replace_line(arena, gate, line, whole))
        append(gate, whole);
}
