/* Makes a scratch. The origin is only read. The clone's files are copies of the origin's, not a
 * checkout, so that no filter or setting can make the two differ. */
#include "compiler/bulle/scratch/copy.h"
#include "compiler/bulle/scratch/index.h"
#include "compiler/bulle/scratch/lfs.h"
#include "compiler/bulle/scratch/recovery.h"
#include "compiler/bulle/scratch/remotes.h"
#include "compiler/host/write.h"
#include "stub/blob/places.h"
#include "stub/system/status.h"

#include <errno.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

/* git gives the same answer for a repository that it cannot read, whose ignored files must not be
 * copied as if it were a plain directory. An empty .git is none, though. */
static bool is_plain_directory(const struct scratch *scratch, const struct run *discovery)
{
    struct host *host = scratch->host;
    const char *git = path_join(host->arena, scratch->origin, ".git");
    return strstr(buffer_text(discovery->errors), "not a git repository (or any") &&
           !host_list(host, git).count && (errno == 0 || errno == ENOENT);
}

bool scratch_start(struct host *host, const char *directory, struct scratch *scratch)
{
    struct host_walk walk = host_walk(host, "/", directory);
    *scratch = (struct scratch){.host = host, .origin = walk.real, .base.commit = ""};
    if (walk.kind != HOST_DIRECTORY)
        return report_error(host->report, NOWHERE, "%s is not a directory", directory);
    struct run run =
        git_command(scratch, GIT_IN_ORIGIN,
                    TEXTS("rev-parse", "--show-toplevel", "--verify", "--quiet", "HEAD"));
    int status = run_program(host, &run);
    if (is_plain_directory(scratch, &run))
        return true;
    /* With status 1 there is no commit yet, and only the top is printed. */
    text_list lines = text_split(host->arena, buffer_text(run.output), '\n');
    size_t after_top = status == 1 ? 1 : 2;
    if (status > 1 || lines.count <= after_top) {
        if (status == 128)
            report_error(host->report, NOWHERE, "git cannot use the repository that %s is in",
                         directory);
        return git_succeeded(scratch, &run, status ? status : 1);
    }
    scratch->is_repository = true;
    scratch->origin =
        text_join(host->arena, &(text_list){lines.items, lines.count - after_top, 0}, "\n");
    scratch->base.commit = lines.items[lines.count - after_top];
    return true;
}

/* git passes over these if it may not read them, and any command can shut them. The files that they
 * ignore would then be copied. */
static bool ignores_are_readable(const struct scratch *scratch)
{
    struct host *host = scratch->host;
    char config[BLOB_PATH_SIZE] = "/nonexistent";
    const char *own =
        git_ask(scratch, GIT_IN_ORIGIN, TEXTS("config", "--path", "core.excludesFile"));
    if (!own)
        return false;
    places_locate(host->environment, BLOB_LINUX_X86_64, BLOB_ROOT_CONFIG, config);
    for (const char *const *name = TEXTS(
             host_expand_home(host, "~/.gitconfig"), path_join(host->arena, config, "git/config"),
             ".git/info/exclude", *own ? own : path_join(host->arena, config, "git/ignore"));
         *name; name++)
        if (access(path_join(host->arena, scratch->origin, *name), R_OK) < 0 && errno == EACCES)
            return report_failure(host->report, STATUS_SETUP, NOWHERE,
                                  "cannot read %s, so git cannot tell which files it ignores",
                                  *name);
    return true;
}

static bool copy_listed(struct copier *copier, const struct index_listing *listing)
{
    struct stat status;
    if (listing->untracked.count && !ignores_are_readable(copier->scratch))
        return false;
    LIST_EACH (entry, &listing->entries) {
        bool is_submodule = entry->is_submodule &&
                            file_tree_stat(&copier->origin, entry->path, &status) &&
                            S_ISDIR(status.st_mode);
        if (!(is_submodule ? copy_directory : copy_file)(copier, entry->path))
            return false;
    }
    LIST_EACH (path, &listing->untracked)
        if (text_ends_with(*path, "/"))
            report_note(copier->scratch->host->report,
                        "%s is a repository of its own, and is left out", *path);
        else if (!copy_file(copier, *path))
            return false;
    return true;
}

/* Without them git would take these for deleted. They come from HEAD, whose objects the clone has
 * anyway, and the policy covers them there too. */
static bool check_out_hidden(struct copier *copier)
{
    struct scratch *scratch = copier->scratch;
    struct arena *arena = scratch->host->arena;
    struct index_listing listing;
    struct buffer input = {.arena = arena};
    if (!scratch->hidden.count)
        return true;
    if (!index_list(scratch, GIT_IN_CLONE, false, &listing))
        return false;
    LIST_EACH (entry, &listing.entries)
        if (!entry->is_skipped && !entry->is_submodule && copy_is_hidden(scratch, entry->path))
            buffer_add(&input, entry->path, strlen(entry->path) + 1);
    text_list paths = git_items(arena, &input);
    bool done =
        !paths.count || (git_make_tools(scratch) &&
                         git_filter(scratch, GIT_IN_CLONE,
                                    TEXTS("checkout-index", "--index", "-z", "--stdin"), &input));
    git_remove_tools(scratch);
    LIST_EACH (path, &paths)
        done = done && copy_adopt(copier, *path);
    return done;
}

static bool copy_text(const struct scratch *scratch, const char *from, const char *to)
{
    struct source text;
    if ((errno = host_read(scratch->host, from, HOST_LARGEST_TEXT, &text)))
        return scratch_fail(scratch, "read", from, "");
    return scratch_write(scratch, to,
                         &(struct buffer){.bytes = (char *)text.text, .size = text.size}, false);
}

/* A linked worktree has its list of exclusions, and its LFS objects, in the main repository. */
static bool copy_from_git_directory(struct scratch *scratch)
{
    struct host *host = scratch->host;
    struct arena *arena = host->arena;
    const char *ours = path_join(arena, scratch->clone, ".git"),
               *theirs = path_join(arena, scratch->origin, ".git");
    if (host_examine(host, theirs)->kind != HOST_DIRECTORY &&
        !(theirs = git_line(scratch, GIT_IN_ORIGIN, TEXTS("rev-parse", "--git-common-dir"))))
        return false;
    theirs = path_join(arena, scratch->origin, theirs);
    const char *exclusions = path_join(arena, theirs, "info/exclude");
    return (access(exclusions, R_OK) < 0 ||
            (write_directories(host, path_join(arena, ours, "info")) &&
             copy_text(scratch, exclusions, path_join(arena, ours, "info/exclude")))) &&
           lfs_copy_to_clone(scratch, theirs);
}

/* git wants an empty directory, so it clones elsewhere while we copy the files. Hard links would
 * let the command change the origin's objects. */
static bool clone_and_copy(struct copier *copier)
{
    struct scratch *scratch = copier->scratch;
    struct host *host = scratch->host;
    struct index_listing listing;
    const char *aside = scratch_file(scratch, ".cloning"),
               *git = path_join(host->arena, scratch->clone, ".git");
    struct run run = git_command(scratch, GIT_IN_ORIGIN,
                                 TEXTS("clone", "--quiet", "--no-checkout", "--no-hardlinks",
                                       "--dissociate", scratch->origin, aside));
    run.progress = text_concat(host->arena, "cloning ", scratch->origin);
    if (!remotes_add_clone_options(scratch, &run.arguments))
        return false;
    struct running cloning = run_start(host, &run);
    bool copied =
        index_list(scratch, GIT_IN_ORIGIN, true, &listing) && copy_listed(copier, &listing);
    if (!git_succeeded(scratch, &run, run_finish(host, cloning)) || !copied)
        return false;
    if (rename(path_join(host->arena, aside, ".git"), git) < 0 || rmdir(aside) < 0)
        return scratch_fail(scratch, "make", git, "");
    return (!*scratch->base.commit ||
            (index_create(scratch, &listing) && check_out_hidden(copier))) &&
           copy_from_git_directory(scratch) &&
           copy_text(scratch, path_join(host->arena, git, "config"), ".config");
}

/* Nothing is synced, as git syncs none of a clone's files, and a sync would wait for them. */
static bool fill(struct scratch *scratch)
{
    struct copier copier;
    if (!copy_begin(scratch, &copier))
        return false;
    bool filled = scratch->is_repository ? clone_and_copy(&copier) : copy_everything(&copier);
    LIST_EACH (path, &scratch->covered_directories)
        filled = filled && copy_directory(&copier, *path);
    filled = filled && copy_carried(&copier);
    copy_end(&copier);
    return filled && scratch_write_list(scratch, ".protected", &scratch->protected_paths) &&
           scratch_remember_temporary(scratch) &&
           base_store(scratch, &copier.base, &scratch->base) &&
           scratch_write_record(scratch, ".record", scratch->base, false);
}

static bool reserve_and_fill(struct scratch *scratch)
{
    if (!scratch_reserve(scratch, scratch->store))
        return false;
    scratch->clone = scratch_clone_path(scratch);
    /* A record comes first, so that an interrupted clone can be listed and wiped. */
    if (scratch_write_record(scratch, ".record", scratch->base, false) && archive_open(scratch) &&
        file_close(scratch->archive, fill(scratch)))
        return true;
    write_remove_tree(scratch->host, scratch->directory);
    return report_failure(scratch->host->report, STATUS_SETUP, NOWHERE, "no scratch was made");
}

/* The origin is held meanwhile, so that half of a pull is never copied. */
bool scratch_create(struct scratch *scratch, const char *store)
{
    if (path_within(scratch->origin, store))
        return report_error(scratch->host->report, NOWHERE,
                            "scratches would be kept inside %s itself; set dir under [scratch]",
                            scratch->origin);
    scratch->store = store;
    int lock = recovery_hold_origin(scratch, LOCK_SH);
    return file_close(lock, lock >= 0 && reserve_and_fill(scratch));
}
