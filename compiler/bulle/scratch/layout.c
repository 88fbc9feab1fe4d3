/* The names are those of gitrepository-layout(5), and those that git writes during a merge, a
 * cherry-pick, a rebase, git am and a bisection. One that is missing here costs a convenience, and
 * never safety. */
#include "compiler/bulle/scratch/layout.h"

#include "compiler/bulle/scratch/scratch.h"

#include <fcntl.h>
#include <fnmatch.h>

static const struct {
    enum zone above;
    const char *pattern;
    enum zone zone;
} directories[] = {
    {IN_GIT, "objects", IN_OBJECTS},
    {IN_GIT, "refs", IN_DATA},
    {IN_GIT, "reftable", IN_DATA},
    {IN_GIT, "logs", IN_DATA},
    {IN_GIT, "rr-cache", IN_DATA},
    {IN_GIT, "info", IN_INFO},
    {IN_GIT, "hooks", IN_HOOKS},
    {IN_GIT, "branches", IN_EMPTY},
    {IN_GIT, "lfs", IN_LFS},
    {IN_GIT, "modules", IN_REPOSITORIES},
    {IN_GIT, "worktrees", IN_REPOSITORIES},
    {IN_GIT, "sequencer", IN_SEQUENCER},
    {IN_GIT, "rebase-merge", IN_REBASE_MERGE},
    {IN_GIT, "rebase-apply", IN_REBASE_APPLY},
    {IN_OBJECTS, "[0-9a-f][0-9a-f]", IN_DATA},
    {IN_OBJECTS, "pack", IN_DATA},
    {IN_OBJECTS, "info", IN_OBJECT_INFO},
    {IN_OBJECT_INFO, "commit-graphs", IN_DATA},
    {IN_LFS, "objects", IN_DATA},
    {IN_LFS, "tmp", IN_EMPTY},
    {IN_DATA, "*", IN_DATA},
    {IN_REPOSITORIES, "*", IN_REPOSITORIES},
};

static const char *const *const files[IN_UNKNOWN + 1] = {
    [IN_GIT] =
        TEXTS("HEAD", "ORIG_HEAD", "FETCH_HEAD", "packed-refs", "shallow", "index", "sharedindex.*",
              "description", "COMMIT_EDITMSG",
              /* git reads no lock file, and the user's own git may hold one at this moment. */
              "*.lock",
              /* Without these, git gc would prune a worktree, and then its commits. */
              "gitdir", "locked",
              /* Operations in progress. */
              "AUTO_MERGE", "MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "MERGE_AUTOSTASH",
              "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "BISECT_ANCESTORS_OK",
              "BISECT_EXPECTED_REV", "BISECT_FIRST_PARENT", "BISECT_HEAD", "BISECT_LOG",
              "BISECT_NAMES", "BISECT_START", "BISECT_TERMS"),
    [IN_OBJECT_INFO] = TEXTS("packs", "commit-graph"),
    [IN_INFO] = TEXTS("exclude", "sparse-checkout", "refs"),
    [IN_HOOKS] = TEXTS("*.sample"),
    /* git refuses any line in this todo but a pick or a revert. A rebase's can run programs. */
    [IN_SEQUENCER] = TEXTS("head", "todo", "abort-safety"),
    [IN_REBASE_MERGE] = TEXTS("head-name", "onto", "orig-head", "autostash", "interactive", "done",
                              "msgnum", "end", "message", "author-script", "amend", "stopped-sha",
                              "rewritten-list", "rewritten-pending"),
    [IN_REBASE_APPLY] =
        TEXTS("head-name", "onto", "orig-head", "autostash", "[0-9][0-9][0-9][0-9]*", "next",
              "last", "applying", "rebasing", "abort-safety", "dirtyindex", "info", "msg", "patch",
              "final-commit", "author-script", "original-commit", "rewritten", "threeway", "quiet",
              "sign", "utf8", "keep", "messageid", "scissors", "quoted-cr"),
    [IN_DATA] = TEXTS("*"),
};

static bool has_entry(int directory, const char *name)
{
    struct stat status;
    return fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

bool layout_is_git_directory(int directory)
{
    return has_entry(directory, "HEAD") &&
           (has_entry(directory, "commondir") ||
            (has_entry(directory, "objects") && has_entry(directory, "refs")));
}

static enum zone zone_by_name(enum zone above, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(directories); i++)
        if (directories[i].above == above && fnmatch(directories[i].pattern, name, 0) == 0)
            return directories[i].zone;
    return IN_UNKNOWN;
}

enum zone layout_zone_of(enum zone above, const char *name, int directory)
{
    struct stat head;
    if (above == IN_FILES)
        return strcasecmp(name, ".git") == 0 ? IN_GIT : IN_FILES;
    if (above == IN_REPOSITORIES && fstatat(directory, "HEAD", &head, AT_SYMLINK_NOFOLLOW) == 0 &&
        !S_ISDIR(head.st_mode))
        return IN_GIT;
    return zone_by_name(above, name);
}

/* Where any name is data, a whole repository could pass for it, and a submodule's name can lead git
 * there. Without a .git or a HEAD it is none. */
static bool makes_repository(enum zone zone, int directory, const char *name)
{
    return strcasecmp(name, ".git") == 0 ||
           (zone == IN_DATA && strcasecmp(name, "HEAD") == 0 && layout_is_git_directory(directory));
}

bool layout_is_data(enum zone zone, int directory, const char *name, const struct stat *status)
{
    if (makes_repository(zone, directory, name))
        return false;
    if (S_ISDIR(status->st_mode))
        return zone_by_name(zone, name) != IN_UNKNOWN;
    /* With rerere.enabled each commit leaves an empty one. A full one names files to rewrite. */
    if (zone == IN_GIT && strcmp(name, "MERGE_RR") == 0)
        return S_ISREG(status->st_mode) && !status->st_size;
    for (const char *const *pattern = files[zone]; pattern && *pattern; pattern++)
        if (fnmatch(*pattern, name, 0) == 0)
            return S_ISREG(status->st_mode);
    return false;
}
