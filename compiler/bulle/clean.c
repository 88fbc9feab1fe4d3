/* bulle clean: lists the kept homes and temporary directories, and removes those that are named. */
#include "compiler/bulle/commands.h"
#include "compiler/host/json.h"

#include "compiler/host/write.h"

#include "stub/blob/places.h"
#include "stub/system/files.h"
#include "stub/system/private_places.h"
#include "stub/system/status.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMP_PREFIX "tmp-"
#define REMOVED_SUFFIX ".removed"

struct leftover {
    bool is_home;
    const char *name, *path;
    const char *workspace; /* NULL if it is not known */
};

typedef LIST(struct leftover) leftover_list;

static const char *temp_name_of(struct host *host, const char *workspace)
{
    struct places_temp temp;
    places_locate_temp(host->environment, geteuid(), workspace, &temp);
    return text_duplicate(host->arena, temp.workspace);
}

static void find_homes(struct host *host, leftover_list *list)
{
    char state[BLOB_PATH_SIZE];
    if (!places_locate(host->environment, BLOB_NATIVE_TARGET, BLOB_ROOT_STATE, state))
        return;
    /* A launch follows no link below $STATE, and a removal must not either. */
    const char *store = path_join(host->arena, host_walk(host, "/", state).real, KEPT_HOMES);
    text_list names =
        host_walk(host, "/", store).links.count ? (text_list){0} : host_list(host, store);
    LIST_EACH (name, &names) {
        const char *path = path_join(host->arena, store, *name),
                   *workspace = host_read_start(host, path_join(host->arena, path, "workspace"),
                                                BLOB_PATH_SIZE);
        LIST_PUSH(host->arena, list,
                  (struct leftover){true, *name, path, *workspace ? workspace : NULL});
    }
}

/* Only a hash of its workspace names one, so that is known only from a kept home, or if it is here.
 */
static void find_temporary_directories(struct host *host, leftover_list *list)
{
    struct places_temp temp;
    struct stat status;
    text_list workspaces = {0};
    LIST_PUSH(host->arena, &workspaces, host_absolute(host, ""));
    LIST_EACH (home, list)
        if (home->workspace)
            LIST_PUSH(host->arena, &workspaces, home->workspace);
    places_locate_temp(host->environment, geteuid(), "", &temp);
    const char *parent = text_format(host->arena, "%s/%s", temp.base, temp.user);
    bool is_ours =
        lstat(parent, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
    text_list names = is_ours ? host_list(host, parent) : (text_list){0};
    LIST_EACH (name, &names) {
        /* Runs are using those, and remove them by themselves. */
        if (text_equal(*name, PLACES_FRESH_TEMP))
            continue;
        struct leftover found = {false, text_concat(host->arena, TEMP_PREFIX, *name),
                                 path_join(host->arena, parent, *name), NULL};
        LIST_EACH (workspace, &workspaces)
            found.workspace =
                text_equal(temp_name_of(host, *workspace), *name) ? *workspace : found.workspace;
        LIST_PUSH(host->arena, list, found);
    }
}

static bool works_in_workspace(struct host *host, const char *process, const char *temp_name)
{
    char directory[BLOB_PATH_SIZE] = {0};
    if (!files_contain(path_join(host->arena, process, "status"), "NoNewPrivs:\t1") ||
        readlink(path_join(host->arena, process, "cwd"), directory, sizeof directory - 1) < 0)
        return false;
    for (const char *at = directory; *at == '/' && at[1]; at = path_parent(host->arena, at))
        if (text_equal(temp_name_of(host, at), temp_name))
            return true;
    return false;
}

/* A launch that is only an exec leaves nobody to hold a lock. So this looks for a process that was
 * told of the directory, has it mounted, or is confined and works in its workspace. */
static bool temp_is_in_use(struct host *host, const struct leftover *temp)
{
    const char *name = path_name(temp->path),
               *ending = text_format(host->arena, "/%s/%s",
                                     path_name(path_parent(host->arena, temp->path)), name),
               *own = text_format(host->arena, "%d", getpid());
    text_list processes = host_list(host, "/proc");
    LIST_EACH (number, &processes) {
        const char *process = path_join(host->arena, "/proc", *number);
        if (**number >= '1' && **number <= '9' && !text_equal(*number, own) &&
            (files_contain(path_join(host->arena, process, "environ"), ending) ||
             files_contain(path_join(host->arena, process, "mountinfo"), ending) ||
             works_in_workspace(host, process, name)))
            return true;
    }
    /* With no process to look at, it cannot be told. */
    return !processes.count;
}

static bool is_in_use(struct host *host, const struct leftover *leftover)
{
    return leftover->is_home ? kept_home_is_in_use(leftover->name, 0)
                             : temp_is_in_use(host, leftover);
}

static uint64_t disk_use(const char *path)
{
    enum { BLOCK_SIZE = 512 };
    uint64_t bytes = 0;
    FTS *tree =
        fts_open((char *const[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    for (const FTSENT *entry; tree && (entry = fts_read(tree));)
        if (entry->fts_info != FTS_DP && entry->fts_info != FTS_NS && entry->fts_info != FTS_ERR)
            bytes += (uint64_t)entry->fts_statp->st_blocks * BLOCK_SIZE;
    if (tree)
        fts_close(tree);
    return bytes;
}

static bool is_orphaned(struct host *host, const struct leftover *leftover)
{
    return leftover->workspace && host_walk(host, "/", leftover->workspace).kind == HOST_MISSING;
}

static void print_json(struct host *host, const leftover_list *list)
{
    json_t *entries = json_array();
    LIST_EACH (leftover, list)
        json_array_append_new(entries,
                              json_pack("{s:o, s:s, s:o, s:o, s:I, s:b}", "name",
                                        json_text(host->arena, leftover->name), "kind",
                                        leftover->is_home ? "home" : "temporary", "path",
                                        json_text(host->arena, leftover->path), "workspace",
                                        json_text(host->arena, leftover->workspace), "bytes",
                                        (json_int_t)disk_use(leftover->path), "in_use",
                                        is_in_use(host, leftover)));
    json_print(host, json_pack("{s:i, s:o}", "schema", 1, "entries", entries));
}

static void print_text(struct host *host, const leftover_list *list)
{
    struct buffer text = {.arena = host->arena};
    LIST_EACH (leftover, list)
        buffer_add_line(&text, "%-26s %8.1f MiB  %s%s%s", leftover->name,
                        (double)disk_use(leftover->path) / (1 << 20),
                        leftover->workspace ? leftover->workspace : "(workspace not known)",
                        is_orphaned(host, leftover) ? " (gone)" : "",
                        is_in_use(host, leftover) ? " (in use)" : "");
    write_output(host, &text);
    report_note(host->report, "%s",
                list->count ? "nothing was removed; name those to remove, or give --all"
                            : "there is no kept home or temporary directory");
}

/* A launch holds the lock until its mounts show. Once renamed, the directory is out of its way, and
 * a removal that is cut short leaves no half of a home. Returns false if it is in use. */
static bool remove_unless_in_use(struct host *host, const struct leftover *leftover)
{
    int lock = open(leftover->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    bool is_busy = (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) ||
                   is_in_use(host, leftover);
    const char *aside = text_concat(host->arena, leftover->path, REMOVED_SUFFIX);
    bool is_aside = !is_busy && !text_ends_with(leftover->path, REMOVED_SUFFIX) &&
                    rename(leftover->path, aside) == 0;
    if (!is_busy && write_remove_tree(host, is_aside ? aside : leftover->path))
        report_note(host->report, "removed %s", leftover->name);
    if (lock >= 0)
        close(lock);
    return !is_busy;
}

static const struct leftover *find_named(struct host *host, const leftover_list *list,
                                         const char *name)
{
    LIST_EACH (leftover, list)
        if (text_equal(leftover->name, name))
            return leftover;
    report_error(host->report, NOWHERE,
                 "nothing is kept as \"%s\"; \"bulle clean\" lists the names", name);
    return NULL;
}

static void remove_named(struct host *host, const leftover_list *list, const text_list *names)
{
    bool are_known = true;
    LIST_EACH (name, names)
        are_known &= find_named(host, list, *name) != NULL;
    LIST_EACH (leftover, list)
        if (are_known && text_list_has(names, leftover->name) &&
            !remove_unless_in_use(host, leftover))
            report_failure(host->report, STATUS_FINDING, NOWHERE, "%s is in use, and is kept",
                           leftover->name);
}

int command_clean(struct host *host, struct command_line *line)
{
    leftover_list list = {0};
    bool wants_all = command_line_has(line, OPTION_ALL),
         wants_json = command_line_has(line, OPTION_JSON);
    if (wants_all + wants_json + (line->positionals.count > 0) > 1 || line->words.count)
        return command_line_misused(host->report, line);
    find_homes(host, &list);
    find_temporary_directories(host, &list);
    if (line->positionals.count)
        remove_named(host, &list, &line->positionals);
    else if (!wants_all)
        (wants_json ? print_json : print_text)(host, &list);
    LIST_EACH (leftover, &list)
        if (wants_all && !remove_unless_in_use(host, leftover))
            report_note(host->report, "%s is in use, and is kept", leftover->name);
    return 0;
}
