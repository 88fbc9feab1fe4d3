/* Walks a clone without git and without following a link, since the command wrote all of it. */
#include "compiler/bulle/scratch/scratch.h"
#include "compiler/host/write.h"
#include "stub/blob/sha256.h"
#include "stub/system/status.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#if defined(__APPLE__)
#define st_ctim st_ctimespec
#endif

enum { DEEPEST_TREE = 512 };
/* Under refs/ and logs/ the names are the user's: a branch may be called "config". */
enum zone { IN_FILES, IN_GIT, IN_REFS };

struct walk {
    bool (*visit)(struct walk *walk, int directory, const char *name, const struct stat *status,
                  enum zone zone);
    uint64_t sum;
    struct timespec newest;
    int depth;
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
    bool whole = true;
    walk->depth++;
    for (const struct dirent *entry; whole && (entry = readdir(stream));) {
        struct stat status;
        if (text_is_among(entry->d_name, TEXTS(".", "..")))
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

/* Any change to a file, or a rename of it, moves its ctime. A directory's moves with every
 * temporary file, so it is known by its name and its parent instead. The index moves whenever git
 * looks. */
static bool add_to_sum(struct walk *walk, int directory, const char *name,
                       const struct stat *status, enum zone zone)
{
    struct {
        uint64_t numbers[5];
        char name[256];
    } facts = {{status->st_ino, status->st_mode}, ""};
    uint8_t digest[SHA256_SIZE];
    uint64_t part;
    struct stat parent;
    if (zone == IN_GIT && text_is_among(name, TEXTS("index", "FETCH_HEAD")))
        return true;
    if (!S_ISDIR(status->st_mode)) {
        facts.numbers[2] = (uint64_t)status->st_size;
        facts.numbers[3] = (uint64_t)status->st_ctim.tv_sec;
        facts.numbers[4] = (uint64_t)status->st_ctim.tv_nsec;
    } else if (fstat(directory, &parent) == 0) {
        facts.numbers[2] = parent.st_ino;
    } else {
        return false;
    }
    if (status->st_ctim.tv_sec > walk->newest.tv_sec ||
        (status->st_ctim.tv_sec == walk->newest.tv_sec &&
         status->st_ctim.tv_nsec > walk->newest.tv_nsec))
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

uint64_t scratch_fingerprint(const struct scratch *scratch)
{
    struct walk walk = {.visit = add_to_sum};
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

static bool disarm_entry(struct walk *walk, int directory, const char *name,
                         const struct stat *status, enum zone zone)
{
    static const char *const dangerous[] = {"alternates", "attributes",      "commondir",
                                            "config",     "config.worktree", "git-rebase-todo",
                                            "hooks"};
    (void)walk;
    if (S_ISDIR(status->st_mode) && (status->st_mode & 0700) != 0700 &&
        fchmodat(directory, name, (status->st_mode & 0777) | 0700, 0) < 0)
        return false;
    /* A .git that is a file or a link sends git to a directory that we have not been through. */
    if (zone == IN_FILES)
        return strcasecmp(name, ".git") != 0 || S_ISDIR(status->st_mode) ||
               move_aside(directory, name);
    if (!S_ISDIR(status->st_mode) && !S_ISREG(status->st_mode))
        return unlinkat(directory, name, 0) == 0;
    for (size_t i = 0; i < COUNT_OF(dangerous) && zone == IN_GIT; i++)
        if (strcasecmp(name, dangerous[i]) == 0)
            return write_remove_at(directory, name);
    return true;
}

bool scratch_disarm(const struct scratch *scratch)
{
    struct host *host = scratch->host;
    struct walk walk = {.visit = disarm_entry};
    struct source config;
    struct stat status;
    const char *git = path_join(host->arena, scratch->clone, ".git");
    if (chmod(scratch->clone, 0700) < 0 || !walk_tree(&walk, AT_FDCWD, scratch->clone, IN_FILES) ||
        (errno = host_read(host, scratch_file(scratch, ".config"), HOST_LARGEST_TEXT, &config)))
        return report_failure(host->report, STATUS_SETUP, NOWHERE,
                              "cannot reset the git settings in %s, so do not run git there: %s",
                              scratch->clone, strerror(errno));
    return lstat(git, &status) < 0 ||
           write_file(host, path_join(host->arena, git, "config"), config.text, config.size);
}
