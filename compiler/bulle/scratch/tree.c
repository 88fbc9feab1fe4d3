/* Walks a clone without git and without following a link, since the command wrote all of it. git
 * reads its indexes only after the settings are reset. */
#include "compiler/bulle/scratch/files.h"
#include "compiler/bulle/scratch/index.h"
#include "compiler/host/write.h"
#include "stub/blob/sha256.h"
#include "stub/system/removal/remove.h"
#include "stub/system/status.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { DEEPEST_TREE = 512 };
/* Under refs/ and logs/ the names are the user's: a branch may be called "config". */
enum zone { IN_FILES, IN_GIT, IN_REFS };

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
};

/* A module's name is the user's too, so refs/ counts only beside a HEAD. */
static enum zone zone_below(int directory, const char *name, enum zone zone)
{
    if (zone == IN_FILES)
        return strcasecmp(name, ".git") == 0 ? IN_GIT : IN_FILES;
    return zone == IN_GIT && text_is_among(name, TEXTS("refs", "logs")) &&
                   faccessat(directory, "HEAD", F_OK, 0) == 0 &&
                   faccessat(directory, "objects", F_OK, 0) == 0
               ? IN_REFS
               : zone;
}

static bool is_plain_file(const struct dirent *entry)
{
    return entry->d_type == DT_REG && strcasecmp(entry->d_name, ".git") != 0 &&
           !text_equal(entry->d_name, "HEAD");
}

/* A visit may remove the entry. */
static bool walk_tree(struct walk *walk, int parent, const char *name, enum zone zone)
{
    errno = ENAMETOOLONG;
    int directory = walk->depth < DEEPEST_TREE
                        ? openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                        : -1;
    DIR *stream = directory < 0 ? NULL : fdopendir(directory);
    if (!stream)
        return errno == ENOENT;
    /* A submodule called "refs" is a repository still, whatever was put beside it. */
    if (zone == IN_REFS && scratch_is_git_directory(directory))
        zone = IN_GIT;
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
                (!S_ISDIR(status.st_mode) || walk_tree(walk, directory, entry->d_name,
                                                       zone_below(directory, entry->d_name, zone)));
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

/* It is moved aside rather than removed, since it may be something that the user wants to read. */
static bool move_aside(int directory, const char *name)
{
    char aside[300];
    struct stat status;
    unsigned number = 0;
    do
        snprintf(aside, sizeof aside, "%s.untrusted-%u", name, ++number);
    while (fstatat(directory, aside, &status, AT_SYMLINK_NOFOLLOW) == 0);
    return renameat(directory, name, directory, aside) == 0;
}

static bool has_entry(int directory, const char *name)
{
    struct stat status;
    return fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

bool scratch_is_git_directory(int directory)
{
    return has_entry(directory, "HEAD") &&
           (has_entry(directory, "commondir") ||
            (has_entry(directory, "objects") && has_entry(directory, "refs")));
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
    if (text_equal(name, "HEAD") && scratch_is_git_directory(directory))
        LIST_PUSH(arena, &walk->repositories, current_directory(walk));
    /* git would wait for ever on such a .gitignore. */
    if (S_ISFIFO(status->st_mode) &&
        (text_starts_with(name, ".git") || text_equal(name, ".mailmap")))
        return unlinkat(directory, name, 0) == 0;
    return !is_git_link(name, status) || move_aside(directory, name);
}

/* A submodule or a worktree may be called "config" or "hooks", and its directory holds its commits.
 * That lies below modules/ or worktrees/, and not at the top of a git directory. */
static bool holds_users_names(const struct walk *walk, int directory)
{
    for (int i = walk->depth - 1; i > 0 && strcasecmp(walk->names[i], ".git") != 0; i--)
        if (text_is_among(walk->names[i], TEXTS("modules", "worktrees")))
            return !has_entry(directory, "HEAD");
    return false;
}

static bool is_dangerous(int directory, const char *name)
{
    static const char *const names[] = {
        /* These name programs, or select them. */
        "attributes", "config", "config.worktree", "git-rebase-todo", "hooks", "opts", "strategy",
        /* These name other repositories. */
        "alternates", "commondir",
        /* These name any file, which git am or git commit would then overwrite. */
        "apply-opt", "MERGE_RR"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(name, names[i]) == 0)
            return true;
    /* An old way to define remotes. A push runs the hooks of one that is on this machine. */
    return (strcasecmp(name, "remotes") == 0 || strcasecmp(name, "branches") == 0) &&
           scratch_is_git_directory(directory);
}

static bool disarm_entry(struct walk *walk, int directory, const char *name,
                         const struct stat *status, enum zone zone)
{
    if (S_ISDIR(status->st_mode) && (status->st_mode & 0700) != 0700 &&
        fchmodat(directory, name, (status->st_mode & 0777) | 0700, 0) < 0)
        return false;
    if (zone == IN_FILES)
        return disarm_among_files(walk, directory, name, status);
    if (!S_ISDIR(status->st_mode) && !S_ISREG(status->st_mode))
        return unlinkat(directory, name, 0) == 0;
    if (is_git_link(name, status))
        return move_aside(directory, name);
    if (zone == IN_GIT && strcasecmp(name, "index") == 0)
        LIST_PUSH(walk->scratch->host->arena, &walk->index_directories, current_directory(walk));
    if (walk->has_own_config && walk->depth == 2 && text_equal(walk->names[1], ".git") &&
        text_equal(name, "config"))
        return true;
    return zone != IN_GIT || !is_dangerous(directory, name) ||
           (S_ISDIR(status->st_mode) && holds_users_names(walk, directory)) ||
           remove_tree(directory, name, NULL, NULL);
}

/* git refuses a long --git-dir, and yet enters that repository as a submodule. */
static const char *objection_to_index(const struct scratch *scratch, const char *git)
{
    if (strlen(git) > PATH_MAX - 256)
        return "its path is too long for it to be checked";
    const char *path = index_find_invalid_path(scratch, git);
    return path ? text_format(scratch->host->arena,
                              "it lists %s, which is outside the working tree", path)
                : NULL;
}

/* git trusts the paths in an index. Even git status would enter a "submodule" that we have not been
 * through, and obey its settings. */
static bool disarm_indexes(const struct walk *walk)
{
    struct host *host = walk->scratch->host;
    LIST_EACH (git, &walk->index_directories) {
        const char *objection = objection_to_index(walk->scratch, *git);
        if (!objection)
            continue;
        int directory = file_open_directory(AT_FDCWD, *git);
        if (!file_close(directory, directory >= 0 && move_aside(directory, "index")))
            return report_failure(host->report, STATUS_SETUP, NOWHERE,
                                  "cannot rename %s/index, so do not run git in the scratch: %s",
                                  *git, strerror(errno));
        report_warning(host->report, NOWHERE,
                       "%s/index was renamed, since %s; git reset makes a new one", *git,
                       objection);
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
    scratch_begin_step(scratch, "resetting the git settings in", scratch->clone);
    if (chmod(scratch->clone, 0700) < 0 || !walk_tree(&walk, AT_FDCWD, scratch->clone, IN_FILES) ||
        (errno = error))
        return report_failure(host->report, STATUS_SETUP, NOWHERE,
                              "cannot reset the git settings in %s, so do not run git there: %s",
                              scratch->clone, strerror(errno));
    bool needs_config = scratch->is_repository && !walk.has_own_config && lstat(git, &status) == 0;
    return (!needs_config || write_file(host, settings, config.text, config.size)) &&
           disarm_indexes(&walk) &&
           scratch_write_list(scratch, ".repositories", &walk.repositories) &&
           scratch_write_list(scratch, ".running", &(text_list){0});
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
