/* Where scratches are kept, and their records. */
#include "compiler/bulle/scratch/git.h"
#include "compiler/bulle/scratch/journal.h"
#include "compiler/host/write.h"
#include "stub/blob/places.h"
#include "stub/system/status.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

/* A record is lines: its format, the base commit, one more, and the origin, which may itself hold a
 * line end. In format 1 the third is the base's tree. In format 2 it is the base's offset and size
 * in the archive, and "repository" or "directory". */
static const char format_1[] = "bulle scratch 1", format_2[] = "bulle scratch 2";

const char *scratch_store(struct host *host, const struct config *config)
{
    char state[BLOB_PATH_SIZE];
    const struct setting *moved = layer_find(config->top, SETTING_SCRATCH_DIR);
    const char *home = host_variable(host, "HOME"), *path = moved ? moved->value : NULL;
    if (path && home && (text_starts_with(path, "~/") || text_starts_with(path, "$HOME/")))
        path = text_concat(host->arena, home, strchr(path, '/'));
    if (!moved && places_locate(host->environment, BLOB_NATIVE_TARGET, BLOB_ROOT_STATE, state))
        path = path_join(host->arena, state, "bulle/scratch");
    if (path && *path == '/')
        return host_walk(host, "/", path).real;
    report_error(host->report, moved ? moved->where : NOWHERE,
                 "scratches need a place: set HOME, or an absolute dir under [scratch]");
    return NULL;
}

const char *scratch_file(const struct scratch *scratch, const char *name)
{
    return path_join(scratch->host->arena, scratch->directory, name);
}

bool scratch_has_file(const struct scratch *scratch, const char *name)
{
    return access(scratch_file(scratch, name), F_OK) == 0;
}

const char *scratch_clone_path(const struct scratch *scratch)
{
    const char *name = path_name(scratch->origin);
    return scratch_file(scratch, *name && *name != '.' ? name : "work");
}

bool scratch_fail(const struct scratch *scratch, const char *verb, const char *directory,
                  const char *path)
{
    const char *cause = strerror(errno);
    return report_failure(scratch->host->report, STATUS_SETUP, NOWHERE, "cannot %s %s: %s", verb,
                          path_join(scratch->host->arena, directory, path), cause);
}

void scratch_begin_step(struct scratch *scratch, const char *verb, const char *path)
{
    scratch->progress = progress_start(scratch->host->report,
                                       text_format(scratch->host->arena, "%s %s", verb, path));
}

/* The descriptor is left open on purpose. */
bool scratch_try_lock(const struct scratch *scratch)
{
    int directory = file_open_directory(AT_FDCWD, scratch->directory);
    return (directory >= 0 && (flock(directory, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)) ||
           file_close(directory, false);
}

bool scratch_is_in_use(const struct scratch *scratch)
{
    int directory = file_open_directory(AT_FDCWD, scratch->directory);
    return file_close(directory, flock(directory, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK);
}

static bool lock(const struct scratch *scratch)
{
    return scratch_try_lock(scratch) ||
           (errno == EWOULDBLOCK
                ? report_failure(scratch->host->report, STATUS_SETUP, NOWHERE,
                                 "scratch %s is in use; wait for its run to end", scratch->id)
                : scratch_fail(scratch, "open", scratch->directory, ""));
}

bool scratch_reserve(struct scratch *scratch, const char *store)
{
    struct host *host = scratch->host;
    uint32_t number;
    if (!write_directories(host, store))
        return false;
    do {
        scratch->id = getentropy(&number, sizeof number) == 0
                          ? text_format(host->arena, "%08x", number)
                          : NULL;
        scratch->directory = scratch->id ? path_join(host->arena, store, scratch->id) : store;
        if (scratch->id && mkdir(scratch->directory, 0700) == 0)
            return lock(scratch);
    } while (errno == EEXIST);
    return report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot make a scratch in %s: %s",
                          store, strerror(errno));
}

bool scratch_rename(const struct scratch *scratch, const char *from, const char *to)
{
    return (rename(scratch_file(scratch, from), scratch_file(scratch, to)) == 0 &&
            file_sync(AT_FDCWD, scratch->directory)) ||
           scratch_fail(scratch, "write", scratch->directory, to);
}

bool scratch_write(const struct scratch *scratch, const char *name, const struct buffer *bytes,
                   bool durable)
{
    /* A recovery only renames and removes, so the scratch's lock covers the draft. */
    const char *draft = scratch_file(scratch, ".draft"), *path = scratch_file(scratch, name);
    int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (file < 0 || !write_all(file, bytes->bytes, bytes->size) || (durable && fsync(file) < 0))
        return file_close(file, false) || scratch_fail(scratch, "write", path, "");
    if (close(file) < 0 || (!durable && rename(draft, path) < 0))
        return scratch_fail(scratch, "write", path, "");
    return !durable || scratch_rename(scratch, ".draft", name);
}

bool scratch_write_list(const struct scratch *scratch, const char *name, const text_list *list)
{
    struct buffer bytes = {.arena = scratch->host->arena};
    LIST_EACH (text, list)
        buffer_add(&bytes, *text, strlen(*text) + 1);
    if (list->count)
        return scratch_write(scratch, name, &bytes, false);
    return unlink(scratch_file(scratch, name)) == 0 || errno == ENOENT ||
           scratch_fail(scratch, "remove", scratch->directory, name);
}

bool scratch_read_list(const struct scratch *scratch, const char *name, text_list *list)
{
    struct source file;
    *list = (text_list){0};
    if ((errno = host_read(scratch->host, scratch_file(scratch, name), INT32_MAX, &file)))
        return errno == ENOENT || scratch_fail(scratch, "read", scratch->directory, name);
    *list = git_items(scratch->host->arena,
                      &(struct buffer){.bytes = (char *)file.text, .size = file.size});
    return true;
}

bool scratch_write_record(const struct scratch *scratch, const char *name, struct scratch_base base,
                          bool durable)
{
    struct buffer text = {.arena = scratch->host->arena};
    buffer_format(&text, "%s\n%s\n%" PRIu64 " %" PRIu64 " %s\n%s", format_2, base.commit,
                  base.offset, base.size, scratch->is_repository ? "repository" : "directory",
                  scratch->origin);
    return scratch_write(scratch, name, &text, durable);
}

static void parse_third_line(struct scratch *scratch, const char *format, const char *line)
{
    if (text_equal(format, format_1)) {
        scratch->state =
            scratch_has_file(scratch, ".config") ? SCRATCH_FORMAT_1 : SCRATCH_HALF_MADE;
        scratch->is_repository = true;
        scratch->format_1_tree = line;
        return;
    }
    scratch->base.offset = version_parse_number(&line, 10);
    scratch->base.size = version_parse_number(&line, 10);
    scratch->is_repository = text_equal(line, "repository");
    scratch->state = scratch->base.size ? SCRATCH_READY : SCRATCH_HALF_MADE;
}

static bool read_record(struct scratch *scratch)
{
    struct host *host = scratch->host;
    struct source record;
    bool is_wiping = scratch_has_file(scratch, ".wiping");
    errno = host_read(host, scratch_file(scratch, is_wiping ? ".wiping" : ".record"),
                      HOST_LARGEST_TEXT, &record);
    text_list lines = text_split(host->arena, record.text, '\n');
    if (lines.count < 4 || !text_is_among(lines.items[0], TEXTS(format_1, format_2)) ||
        *lines.items[3] != '/')
        return false;
    scratch->base.commit = lines.items[1];
    parse_third_line(scratch, lines.items[0], lines.items[2]);
    scratch->state = is_wiping ? SCRATCH_HALF_WIPED : scratch->state;
    scratch->origin =
        text_join(host->arena, &(text_list){lines.items + 3, lines.count - 3, 0}, "\n");
    scratch->clone = scratch_clone_path(scratch);
    return true;
}

bool scratch_load(struct host *host, const char *store, const char *id, struct scratch *scratch)
{
    *scratch = (struct scratch){host, id, store, .directory = path_join(host->arena, store, id)};
    return read_record(scratch);
}

bool scratch_is_shut(struct host *host, const char *store, const char *id)
{
    const char *record = text_format(host->arena, "%s/%s/.record", store, id);
    return access(record, R_OK) < 0 && errno == EACCES &&
           !report_failure(
               host->report, STATUS_SETUP, NOWHERE,
               "%s may not be read; the command may have changed its mode, or its directory's",
               record);
}

bool scratch_reload(struct scratch *scratch)
{
    return read_record(scratch) || scratch_fail(scratch, "read", scratch->directory, ".record");
}

static bool is_from_here(const struct scratch *scratch)
{
    const char *here = host_absolute(scratch->host, "");
    return path_within(scratch->origin, here) || path_within(scratch->clone, here);
}

const char *scratch_last_pulled(struct host *host, const char *store)
{
    struct scratch scratch;
    struct stat status;
    struct timespec newest = {0};
    const char *last = NULL;
    text_list ids = host_list(host, store);
    LIST_EACH (id, &ids) {
        if (!scratch_load(host, store, *id, &scratch) || !is_from_here(&scratch))
            continue;
        if (journal_find(&scratch) != PHASE_COUNT)
            return *id;
        if (stat(scratch_file(&scratch, ".undo"), &status) == 0 &&
            file_time_is_later(status.st_mtim, newest)) {
            newest = status.st_mtim;
            last = *id;
        }
    }
    return last;
}

bool scratch_open(struct host *host, const char *store, const char *id, struct scratch *scratch)
{
    text_list ids = host_list(host, store), found = {0};
    LIST_EACH (candidate, &ids)
        if ((!id || (*id && text_starts_with(*candidate, id))) &&
            scratch_load(host, store, *candidate, scratch) && (id || is_from_here(scratch)))
            LIST_PUSH(host->arena, &found, *candidate);
    if (found.count == 1) {
        scratch_load(host, store, found.items[0], scratch);
        return lock(scratch) && scratch_reload(scratch);
    }
    if (found.count)
        return report_error(host->report, NOWHERE, "ambiguous: name one of the scratches %s",
                            text_join(host->arena, &found, ", "));
    if (id && scratch_is_shut(host, store, id))
        return false;
    if (id)
        return report_error(host->report, NOWHERE,
                            "unknown scratch \"%s\"; see \"bulle scratch list\"", id);
    return report_error(host->report, NOWHERE,
                        "this directory has no scratch; name one from \"bulle scratch list\"");
}
