/* Clones the origin, and carries its uncommitted work over. The origin is only read. */
#include "compiler/bulle/scratch/scratch.h"
#include "compiler/host/write.h"
#include "stub/blob/blob.h"
#include "stub/blob/places.h"
#include "stub/system/beneath.h"
#include "stub/system/status.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

bool scratch_start(struct host *host, const char *directory, struct scratch *scratch)
{
    *scratch = (struct scratch){.host = host, .origin = directory};
    struct run run =
        scratch_git_command(scratch, GIT_IN_ORIGIN,
                            TEXTS("rev-parse", "--show-toplevel", "--verify", "--quiet", "HEAD"));
    run.silent = true;
    int status = run_program(host, &run);
    text_list lines = text_split(host->arena, buffer_text(run.output), '\n');
    if (status == STATUS_NOT_FOUND && !run_find(host, host_variable(host, "PATH"), "git"))
        return report_failure(host->report, STATUS_SETUP, NOWHERE,
                              "a scratch needs git, which is not installed");
    if (status != 0 || lines.count < 3)
        return report_error(host->report, NOWHERE,
                            *lines.items[0] == '/'
                                ? "%s has no commit to clone; commit once first"
                                : "%s is not a git repository of yours, which a scratch needs",
                            directory);
    scratch->origin = text_join(host->arena, &(text_list){lines.items, lines.count - 2, 0}, "\n");
    scratch->base_tree = scratch->base_commit = lines.items[lines.count - 2];
    return true;
}

/* First every changed path is removed, then those that exist are copied, so that a file can take a
 * directory's place. No link in the clone is followed. */
static bool carry(const struct scratch *scratch, int clone, const char *path, bool copying)
{
    struct arena *arena = scratch->host->arena;
    const char *source = path_join(arena, scratch->origin, path);
    if (!copying)
        scratch_unlink(arena, clone, path);
    return !copying || scratch_copy(arena, source, clone, path) ||
           report_failure(scratch->host->report, STATUS_SETUP, NOWHERE, "cannot copy %s: %s",
                          source, strerror(errno));
}

/* An entry is two letters of state, a space and a path. A deleted path is never looked up, since a
 * link may have taken its directory's place. */
static bool carry_entry(const struct scratch *scratch, int clone, const char *entry, bool copying)
{
    bool deleted = text_starts_with(entry, "D ") || (entry[1] == 'D' && entry[0] != 'U');
    if (!text_ends_with(entry, "/"))
        return (copying && deleted) || carry(scratch, clone, entry + 3, copying);
    if (copying)
        report_note(scratch->host->report, "%s is a repository of its own, and is left out",
                    entry + 3);
    return true;
}

static bool is_hidden(const struct scratch *scratch, const char *path)
{
    LIST_EACH (hidden, &scratch->hidden)
        if (path_within(*hidden, path))
            return true;
    return false;
}

/* git passes over these if it may not read them, and any command can shut them. The files that they
 * ignore would then be carried over. */
static bool ignores_are_readable(const struct scratch *scratch)
{
    struct host *host = scratch->host;
    char config[BLOB_PATH_SIZE] = "/nonexistent";
    const char *own =
        scratch_git_line(scratch, GIT_IN_ORIGIN, TEXTS("config", "--path", "core.excludesFile"));
    places_locate(host->environment, BLOB_LINUX_X86_64, BLOB_ROOT_CONFIG, config);
    for (const char *const *name = TEXTS(
             host_expand_home(host, "~/.gitconfig"), path_join(host->arena, config, "git/config"),
             ".git/info/exclude", own ? own : path_join(host->arena, config, "git/ignore"));
         *name; name++)
        if (access(path_join(host->arena, scratch->origin, *name), R_OK) < 0 && errno == EACCES)
            return report_failure(host->report, STATUS_SETUP, NOWHERE,
                                  "cannot read %s, so git cannot tell which files it ignores",
                                  *name);
    return true;
}

/* `changes` is what git status printed, or NULL if it failed. */
static bool carry_changes(struct scratch *scratch, const struct buffer *changes)
{
    if (!changes || !changes->size)
        return changes || report_failure(scratch->host->report, STATUS_SETUP, NOWHERE,
                                         "git status failed in %s", scratch->origin);
    if (memmem(changes->bytes, changes->size, "?? ", 3) && !ignores_are_readable(scratch))
        return false;
    int clone = open(scratch->clone, O_NAME_ONLY);
    bool carried = true;
    text_list entries = {0}, paths = {0}, items = scratch_git_items(scratch->host->arena, changes);
    LIST_EACH (item, &items)
        if (strlen(*item) > 3 && !is_hidden(scratch, *item + 3))
            LIST_PUSH(scratch->host->arena, &entries, *item);
    LIST_EACH (entry, &entries)
        if (!text_ends_with(*entry, "/"))
            LIST_PUSH(scratch->host->arena, &paths, *entry + 3);
    for (int copying = 0; copying <= 1; copying++)
        LIST_EACH (entry, &entries)
            carried = carried && carry_entry(scratch, clone, *entry, copying);
    close(clone);
    /* The ref keeps git gc from collecting what every later diff starts from. */
    return carried && (scratch->base_tree = scratch_first_snapshot(scratch, &paths)) &&
           scratch_git(scratch, GIT_IN_CLONE,
                       TEXTS("update-ref", "refs/bulle/base", scratch->base_tree)) &&
           scratch_save(scratch);
}

/* Without this, someone who sets their name for each repository could not commit in the clone. */
static void carry_identity(const struct scratch *scratch)
{
    static const char *const keys[] = {"user.name", "user.email"};
    const char *text = host_read_start(
        scratch->host, path_join(scratch->host->arena, scratch->origin, ".git/config"), 65536);
    for (size_t i = 0; i < COUNT_OF(keys) && strstr(text, "[user]"); i++) {
        const char *value =
            scratch_git_line(scratch, GIT_IN_ORIGIN, TEXTS("config", "--local", keys[i]));
        if (value)
            scratch_git(scratch, GIT_IN_CLONE, TEXTS("config", keys[i], value));
    }
}

static bool make_covered_directories(const struct scratch *scratch)
{
    LIST_EACH (path, &scratch->covered_directories) {
        int clone = open(scratch->clone, O_NAME_ONLY),
            made = beneath_open(clone, *path, BLOB_CREATE_DIRECTORY);
        if (made < 0)
            return report_failure(scratch->host->report, STATUS_SETUP, NOWHERE,
                                  "cannot make %s in the clone: %s", *path, strerror(errno));
        close(made);
        close(clone);
    }
    return true;
}

/* Hard links would let the command change the origin's objects. Line ends are left alone, since our
 * snapshots, which ignore the user's settings, would take every converted file for changed. */
static bool fill(struct scratch *scratch)
{
    struct host *host = scratch->host;
    struct source config;
    struct run run =
        scratch_git_command(scratch, GIT_IN_ORIGIN,
                            TEXTS("-c", "advice.detachedHead=false", "-c", "core.autocrlf=false",
                                  "-c", "core.eol=lf", "clone", "--quiet", "--no-hardlinks",
                                  "--dissociate", "--", scratch->origin, scratch->clone));
    run.progress = text_concat(host->arena, "cloning ", text_escape(host->arena, scratch->origin));
    struct run status =
        scratch_git_command(scratch, GIT_IN_ORIGIN,
                            TEXTS("--no-optional-locks", "status", "--porcelain", "-z",
                                  "--no-renames", "--untracked-files=all", "--ignore-submodules"));
    struct running listing = run_start(host, &status);
    bool cloned = run_program(host, &run) == 0, listed = run_finish(host, listing) == 0;
    if (!cloned)
        return report_failure(host->report, STATUS_SETUP, NOWHERE,
                              "git could not clone %s into %s; is the disk full?", scratch->origin,
                              scratch->directory);
    carry_identity(scratch);
    int error = host_read(host, path_join(host->arena, scratch->clone, ".git/config"),
                          HOST_LARGEST_TEXT, &config);
    if (error)
        return report_failure(host->report, STATUS_SETUP, NOWHERE,
                              "cannot read the git settings in %s: %s", scratch->clone,
                              strerror(error));
    return carry_changes(scratch, listed ? status.output : NULL) &&
           make_covered_directories(scratch) && scratch_write(scratch, ".config", config.text);
}

bool scratch_create(struct scratch *scratch, const char *store)
{
    struct host *host = scratch->host;
    if (path_within(scratch->origin, store))
        return report_error(host->report, NOWHERE,
                            "scratches would be kept inside %s itself; set dir under [scratch]",
                            scratch->origin);
    if (!scratch_reserve(scratch, store))
        return false;
    scratch->clone = scratch_clone_path(scratch);
    /* The record comes first, so that an interrupted clone can be listed and wiped. */
    if (scratch_save(scratch) && fill(scratch))
        return true;
    write_remove_tree(host, scratch->directory);
    return report_failure(host->report, STATUS_SETUP, NOWHERE,
                          "no scratch was made, and %s is untouched", scratch->origin);
}
