/* Walks a clone without git and without following a link, since the command wrote all of it. git
 * reads its indexes only after the settings are reset. */
#include "compiler/bulle/scratch/files.h"
#include "compiler/bulle/scratch/index.h"
#include "compiler/bulle/scratch/layout.h"
#include "compiler/bulle/scratch/remotes.h"
#include "compiler/host/write.h"
#include "stub/blob/sha256.h"
#include "stub/system/status.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { DEEPEST_TREE = 512 };

struct walk {
    struct scratch *scratch;
    bool skips_plain_files; /* those outside a .git that are named neither .git nor HEAD */
    bool (*visit)(struct walk *walk, int directory, const char *name, const struct stat *status,
                  enum zone zone);
    uint64_t sum;
    bool sums_contents;
    struct timespec newest;
    int depth;
    const char *names[DEEPEST_TREE]; /* of the directories that we are in, the clone's first */
    bool has_own_config;             /* the clone's is as it was made */
    text_list repositories;
    text_list index_directories; /* those in a .git that have an index */
    bool has_set_aside;
};

static bool is_plain_file(const struct dirent *entry)
{
    return entry->d_type == DT_REG && strcasecmp(entry->d_name, ".git") != 0 &&
           !text_equal(entry->d_name, "HEAD");
}

/* A visit may remove the entry. */
static bool walk_tree(struct walk *walk, int parent, const char *name, enum zone above)
{
    errno = ENAMETOOLONG;
    int directory = walk->depth < DEEPEST_TREE
                        ? openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                        : -1;
    DIR *stream = directory < 0 ? NULL : fdopendir(directory);
    if (!stream)
        return errno == ENOENT;
    enum zone zone = layout_zone_of(above, name, directory);
    bool whole = true;
    walk->names[walk->depth++] = name;
    for (const struct dirent *entry; whole && (entry = readdir(stream));) {
        struct stat status;
        progress_tick(&walk->scratch->progress);
        if (text_is_among(entry->d_name, TEXTS(".", "..")) ||
            (walk->skips_plain_files && zone == IN_FILES && is_plain_file(entry)))
            continue;
        whole = fstatat(directory, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                walk->visit(walk, directory, entry->d_name, &status, zone) &&
                (!S_ISDIR(status.st_mode) || walk_tree(walk, directory, entry->d_name, zone));
    }
    walk->depth--;
    closedir(stream);
    return whole;
}

static bool sum_content(int directory, const char *name, const struct stat *status, uint64_t *sum)
{
    char digest[SHA256_HEX_SIZE];
    if (!file_digest(directory, name, (size_t)status->st_size, digest))
        return false;
    digest[2 * sizeof *sum] = '\0';
    *sum = strtoull(digest, NULL, 16);
    return true;
}

/* Any change to a file, or a rename of it, moves its ctime. A directory's moves with every
 * temporary file, so it is known by its name and its parent instead. The index moves whenever git
 * looks. */
static bool add_to_sum(struct walk *walk, int directory, const char *name,
                       const struct stat *status, enum zone zone)
{
    struct {
        uint64_t numbers[6];
        char name[256];
    } facts = {{status->st_ino, status->st_mode}, ""};
    uint8_t digest[SHA256_SIZE];
    uint64_t part;
    struct stat parent;
    if (zone == IN_GIT && text_is_among(name, TEXTS("index", "FETCH_HEAD")))
        return true;
    if (walk->sums_contents && S_ISREG(status->st_mode) &&
        !sum_content(directory, name, status, &facts.numbers[5]))
        return false;
    if (!S_ISDIR(status->st_mode)) {
        facts.numbers[2] = (uint64_t)status->st_size;
        facts.numbers[3] = (uint64_t)status->st_ctim.tv_sec;
        facts.numbers[4] = (uint64_t)status->st_ctim.tv_nsec;
    } else if (fstat(directory, &parent) == 0) {
        facts.numbers[2] = parent.st_ino;
    } else {
        return false;
    }
    if (file_time_is_later(status->st_ctim, walk->newest))
        walk->newest = status->st_ctim;
    size_t size = strnlen(name, sizeof facts.name);
    memcpy(facts.name, name, size);
    sha256(&facts, sizeof facts.numbers + size, digest);
    memcpy(&part, digest, sizeof part);
    walk->sum += part;
    return true;
}

/* File times move in ticks, so an edit could hide in the one that the last file was written in. The
 * scratch's own directory is touched until the file system's clock has moved on. */
static void outwait_tick(const struct scratch *scratch, struct timespec newest)
{
    struct stat status;
    for (int tries = 0; tries < 4000 && utimensat(AT_FDCWD, scratch->directory, NULL, 0) == 0 &&
                        stat(scratch->directory, &status) == 0;
         tries++) {
        if (status.st_ctim.tv_sec != newest.tv_sec || status.st_ctim.tv_nsec != newest.tv_nsec)
            return;
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    }
}

uint64_t scratch_fingerprint(struct scratch *scratch)
{
    struct walk walk = {scratch, .visit = add_to_sum,
                        .sums_contents = !file_times_show_writes(scratch->clone)};
    scratch_begin_step(scratch, "reading", scratch->clone);
    if (!walk_tree(&walk, AT_FDCWD, scratch->clone, IN_FILES))
        return 0;
    outwait_tick(scratch, walk.newest);
    return walk.sum;
}

/* Renames an entry to STEM.untrusted-N in `to`, where N counts from 1. */
static bool rename_untrusted(int directory, const char *name, int to, const char *stem)
{
    char aside[NAME_MAX + 1];
    struct stat status;
    unsigned number = 0;
    do
        snprintf(aside, sizeof aside, "%s.untrusted-%u", stem, ++number);
    while (fstatat(to, aside, &status, AT_SYMLINK_NOFOLLOW) == 0);
    return renameat(directory, name, to, aside) == 0;
}

/* The path with _ for each slash, so that what is set aside cannot add up to a repository. */
static const char *stem_for(const struct scratch *scratch, const char *path)
{
    enum { LONGEST_STEM = 200 };
    struct arena *arena = scratch->host->arena;
    text_list parts = text_split(arena, path + strlen(scratch->directory) + 1, '/');
    const char *stem = text_join(arena, &parts, "_");
    return strlen(stem) > LONGEST_STEM ? stem + strlen(stem) - LONGEST_STEM : stem;
}

/* Moves an entry of the directory at `path` out of the clone, since a submodule's name could lead
 * git to any place in a .git. */
static bool set_aside(struct walk *walk, int directory, const char *path, const char *name)
{
    struct arena *arena = walk->scratch->host->arena;
    const char *place = scratch_file(walk->scratch, ".set-aside"),
               *stem = stem_for(walk->scratch, path_join(arena, path, name));
    int to = mkdir(place, 0700) == 0 || errno == EEXIST ? file_open_directory(AT_FDCWD, place) : -1;
    bool is_moved = to >= 0 && rename_untrusted(directory, name, to, stem);
    walk->has_set_aside |= is_moved;
    return file_close(to, is_moved);
}

static const char *current_directory(struct walk *walk)
{
    return text_join(walk->scratch->host->arena, &(text_list){walk->names, (size_t)walk->depth, 0},
                     "/");
}

/* A .git that is a file or a link sends git to a directory that we have not been through. */
static bool is_git_link(const char *name, const struct stat *status)
{
    return strcasecmp(name, ".git") == 0 && !S_ISDIR(status->st_mode);
}

/* A repository by another name than .git may be a project's test data, so it is only noted. */
static bool disarm_among_files(struct walk *walk, int directory, const char *name,
                               const struct stat *status)
{
    struct arena *arena = walk->scratch->host->arena;
    if (text_equal(name, "HEAD") && layout_is_git_directory(directory))
        LIST_PUSH(arena, &walk->repositories, current_directory(walk));
    /* git would wait for ever on such a .gitignore. */
    if (S_ISFIFO(status->st_mode) &&
        (text_starts_with(name, ".git") || text_equal(name, ".mailmap")))
        return unlinkat(directory, name, 0) == 0;
    return !is_git_link(name, status) || rename_untrusted(directory, name, directory, name);
}

/* Once its commondir is set aside, git takes a worktree's directory for no repository. It reads the
 * index there only to keep the staged objects. */
static bool is_worktree_directory(const struct walk *walk, int directory)
{
    struct stat status;
    return text_equal(walk->names[walk->depth - 2], "worktrees") &&
           fstatat(directory, "objects", &status, AT_SYMLINK_NOFOLLOW) < 0 &&
           strcasecmp(walk->names[walk->depth - 1], ".git") != 0;
}

static bool disarm_entry(struct walk *walk, int directory, const char *name,
                         const struct stat *status, enum zone zone)
{
    if (S_ISDIR(status->st_mode) && (status->st_mode & 0700) != 0700 &&
        fchmodat(directory, name, (status->st_mode & 0777) | 0700, 0) < 0)
        return false;
    if (zone == IN_FILES)
        return disarm_among_files(walk, directory, name, status);
    if (layout_is_data(zone, directory, name, status)) {
        if (zone == IN_GIT && text_equal(name, "index") && !is_worktree_directory(walk, directory))
            LIST_PUSH(walk->scratch->host->arena, &walk->index_directories,
                      current_directory(walk));
        return true;
    }
    bool is_config =
        walk->depth == 2 && text_equal(walk->names[1], ".git") && text_equal(name, "config");
    return (is_config && walk->has_own_config) ||
           set_aside(walk, directory, current_directory(walk), name);
}

/* git trusts the paths in an index. Even git status would enter a "submodule" that we have not been
 * through, and obey its settings. */
static bool disarm_indexes(struct walk *walk)
{
    struct host *host = walk->scratch->host;
    LIST_EACH (git, &walk->index_directories) {
        const char *objection;
        if (!index_check(walk->scratch, *git, &objection))
            return report_failure(host->report, STATUS_SETUP, NOWHERE,
                                  "cannot check %s/index, so do not run git in the scratch", *git);
        if (!objection)
            continue;
        int directory = file_open_directory(AT_FDCWD, *git);
        if (!file_close(directory, directory >= 0 && set_aside(walk, directory, *git, "index")))
            return report_failure(host->report, STATUS_SETUP, NOWHERE,
                                  "cannot move %s/index, so do not run git in the scratch: %s",
                                  *git, strerror(errno));
        report_warning(host->report, NOWHERE,
                       "%s/index was set aside, since %s; %s makes a new one", *git, objection,
                       index_command_to_remake(walk->scratch, *git));
    }
    return true;
}

/* One that needs no rewriting lets a full disk be got out of. */
static bool is_file_with(struct host *host, const char *path, const struct source *wanted)
{
    struct source found;
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1 &&
           !host_read(host, path, HOST_LARGEST_TEXT, &found) && found.size == wanted->size &&
           memcmp(found.text, wanted->text, found.size) == 0;
}

bool scratch_mark_running(const struct scratch *scratch)
{
    enum { ROOM_FOR_RESET = 32 << 10 };
    char *filler = arena_allocate(scratch->host->arena, ROOM_FOR_RESET, 1);
    return scratch_write(scratch, ".running",
                         &(struct buffer){.bytes = filler, .size = ROOM_FOR_RESET}, false);
}

/* The first configuration that was set aside is the command's, even if an earlier attempt at the
 * reset moved it. */
static void check_commands_config(const struct scratch *scratch, const char *settings)
{
    struct stat status;
    const char *moved =
        text_format(scratch->host->arena, "%s/%s.untrusted-1", scratch_file(scratch, ".set-aside"),
                    stem_for(scratch, settings));
    if (lstat(moved, &status) == 0 && S_ISREG(status.st_mode))
        remotes_forget_redirected_pushes(scratch, moved);
}

bool scratch_disarm(struct scratch *scratch)
{
    struct host *host = scratch->host;
    struct walk walk = {scratch, .skips_plain_files = true, .visit = disarm_entry};
    struct source config = {0};
    struct stat status;
    const char *git = path_join(host->arena, scratch->clone, ".git"),
               *settings = path_join(host->arena, git, "config");
    int error = scratch->is_repository
                    ? host_read(host, scratch_file(scratch, ".config"), HOST_LARGEST_TEXT, &config)
                    : 0;
    walk.has_own_config = scratch->is_repository && !error && is_file_with(host, settings, &config);
    /* The command may have filled the disk, so the room that was held is given back first. */
    bool is_after_run = truncate(scratch_file(scratch, ".running"), 0) == 0 || errno != ENOENT;
    scratch_begin_step(scratch, "resetting the git settings in", scratch->clone);
    if (chmod(scratch->clone, 0700) < 0 || !walk_tree(&walk, AT_FDCWD, scratch->clone, IN_FILES) ||
        (errno = error))
        return report_failure(host->report, STATUS_SETUP, NOWHERE,
                              "cannot reset the git settings in %s, so do not run git there: %s",
                              scratch->clone, strerror(errno));
    bool needs_config = scratch->is_repository && !walk.has_own_config && lstat(git, &status) == 0;
    bool is_reset = (!needs_config || write_file(host, settings, config.text, config.size) ||
                     report_hint(host->report, "do not run git in the scratch until that works")) &&
                    disarm_indexes(&walk) &&
                    scratch_write_list(scratch, ".repositories", &walk.repositories);
    if (walk.has_set_aside)
        report_note(host->report,
                    "git settings, and all else in .git that is not plain data, were moved to %s; "
                    "do not run git there",
                    scratch_file(scratch, ".set-aside"));
    /* A URL that the user changed in the shell is one that they chose. */
    if (is_reset && is_after_run && scratch->is_repository)
        check_commands_config(scratch, settings);
    return is_reset && scratch_write_list(scratch, ".running", &(text_list){0});
}

void scratch_warn_of_repositories(const struct scratch *scratch)
{
    text_list paths;
    scratch_read_list(scratch, ".repositories", &paths);
    LIST_EACH (path, &paths)
        report_warning(scratch->host->report, NOWHERE,
                       "%s is a git repository whose settings the command could write; do not run "
                       "git in it, even from a shell prompt",
                       *path);
}
