/* Where scratches are kept, and their records. */
#include "compiler/bulle/scratch/scratch.h"
#include "compiler/host/write.h"
#include "stub/blob/places.h"
#include "stub/system/status.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static const char record_version[] = "bulle scratch 1";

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

/* The descriptor is left open on purpose. */
static bool lock(const struct scratch *scratch)
{
    int directory = open(scratch->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return (directory >= 0 && (flock(directory, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)) ||
           report_failure(scratch->host->report, STATUS_SETUP, NOWHERE,
                          "scratch %s is in use; wait for its run to end", scratch->id);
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

/* Nothing is synced, as git syncs none of the clone's files, and a sync would wait for them. */
bool scratch_write(const struct scratch *scratch, const char *name, const char *text)
{
    const char *draft = scratch_file(scratch, ".draft"), *path = scratch_file(scratch, name);
    int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
    bool whole = file >= 0 && write_all(file, text, strlen(text));
    return (file >= 0 && close(file) == 0 && whole && rename(draft, path) == 0) ||
           report_failure(scratch->host->report, STATUS_SETUP, NOWHERE, "cannot write %s: %s", path,
                          strerror(errno));
}

/* The origin comes last, since it may hold a line end. */
bool scratch_save(const struct scratch *scratch)
{
    const char *text = text_format(scratch->host->arena, "%s\n%s\n%s\n%s", record_version,
                                   scratch->base_commit, scratch->base_tree, scratch->origin);
    return scratch_write(scratch, ".record", text);
}

static bool load(struct host *host, const char *store, const char *id, struct scratch *scratch)
{
    struct source record;
    *scratch = (struct scratch){host, id, .directory = path_join(host->arena, store, id)};
    host_read(host, scratch_file(scratch, ".record"), HOST_LARGEST_TEXT, &record);
    text_list lines = text_split(host->arena, record.text, '\n');
    if (lines.count < 4 || !text_equal(lines.items[0], record_version))
        return false;
    scratch->base_commit = lines.items[1];
    scratch->base_tree = lines.items[2];
    scratch->origin =
        text_join(host->arena, &(text_list){lines.items + 3, lines.count - 3, 0}, "\n");
    scratch->clone = scratch_clone_path(scratch);
    return true;
}

const char *scratch_clone_path(const struct scratch *scratch)
{
    const char *name = path_name(scratch->origin);
    return scratch_file(scratch, *name && *name != '.' ? name : "work");
}

void scratch_list(struct host *host, const char *store)
{
    struct scratch scratch;
    struct buffer text = {.arena = host->arena};
    text_list ids = host_list(host, store);
    LIST_EACH (id, &ids)
        if (load(host, store, *id, &scratch))
            buffer_add_line(&text, "%s  %s  (from %s)", scratch.id, scratch.clone, scratch.origin);
    if (!text.size)
        report_note(host->report, "there is no scratch");
    write_output(host, &text);
}

bool scratch_open(struct host *host, const char *store, const char *id, struct scratch *scratch)
{
    text_list ids = host_list(host, store), matching = {0}, from_here = {0};
    const char *here = host_absolute(host, "");
    LIST_EACH (candidate, &ids) {
        if ((id && (!*id || !text_starts_with(*candidate, id))) ||
            !load(host, store, *candidate, scratch))
            continue;
        LIST_PUSH(host->arena, &matching, *candidate);
        if (path_within(scratch->origin, here) || path_within(scratch->clone, here))
            LIST_PUSH(host->arena, &from_here, *candidate);
    }
    const text_list *found = id ? &matching : &from_here;
    if (found->count == 1)
        return load(host, store, found->items[0], scratch) && lock(scratch);
    if (found->count)
        return report_error(host->report, NOWHERE, "ambiguous: name one of the scratches %s",
                            text_join(host->arena, found, ", "));
    if (id)
        return report_error(host->report, NOWHERE,
                            "unknown scratch \"%s\"; see \"bulle scratch list\"", id);
    return report_error(host->report, NOWHERE,
                        "this repository has no scratch; name one from \"bulle scratch list\"");
}
