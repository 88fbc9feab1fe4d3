#include "stub/supervisor/worktrees.h"

#include "stub/supervisor/mounts.h"
#include "stub/system/beneath.h"
#include "stub/system/containers/text.h"
#include "stub/system/files.h"

#include <unistd.h>

static const char pointer_label[] = "gitdir: ";

struct search {
    struct launch *launch;
    int records; /* a directory with one record for each linked worktree */
    struct path_list *found;
};

/* The first line of a file that a command may have made, even as a pipe. "" if there is none. */
static char *read_line(int directory, const char *name)
{
    char text[BLOB_PATH_SIZE] = {0};
    struct stat status;
    if (fstatat(directory, name, &status, 0) < 0 || !S_ISREG(status.st_mode))
        return make_path("%s", text);
    int file = openat(directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file >= 0 && read(file, text, sizeof text - 1) > 0)
        text[strcspn(text, "\r\n")] = '\0';
    close(file);
    return make_path("%s", text);
}

/* By the record's name alone, since the rest is stale once the repository has been moved. */
static bool names_record(int worktree, const char *name)
{
    const char *line = read_line(worktree, ".git");
    return text_starts_with(line, pointer_label) && text_ends_with(line, make_path("/%s", name));
}

/* A path that is too long is one that git could not use either. */
static void add_once(struct search *search, const char *path)
{
    if (path && strlen(path) + sizeof "/.git" <= BLOB_PATH_SIZE &&
        !path_list_has(search->found, path))
        path_list_add(&search->found, make_path("%s", path));
}

/* A command can write a record. It counts only if the worktree names it in return, or the view
 * would tell the command about any path that it chose. */
static void note_record(const char *name, unsigned type, void *context)
{
    (void)type;
    struct search *search = context;
    char clean[BLOB_PATH_SIZE];
    int record = openat(search->records, name, O_ROOT | O_NOFOLLOW), worktree = -1;
    char *path = read_line(record, "gitdir");
    if (text_ends_with(path, "/.git")) {
        *strrchr(path, '/') = '\0';
        worktree = openat(record, path, O_ROOT);
    }
    if (worktree >= 0 && names_record(worktree, name)) {
        add_once(search, mounts_path_of(worktree));
        if (places_clean(path, clean))
            add_once(search, clean);
    }
    close(worktree);
    close(record);
}

/* -1 unless the rule is a write grant of a directory that is there. */
static int open_write_grant(struct launch *launch, const struct blob_record *rule)
{
    const char *path = rule->flags & BLOB_WRITE ? launch_path(launch, rule) : NULL;
    int granted = path ? open(path, O_ROOT) : -1;
    return path && is_there(granted, path) ? granted : -1;
}

static bool is_in_write_grant(struct launch *launch, const char *real)
{
    bool is_inside = false;
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        int granted = real && !is_inside ? open_write_grant(launch, &rule) : -1;
        if (granted < 0)
            continue;
        const char *above = mounts_path_of(granted);
        is_inside = above && places_below(above, real);
        close(granted);
    }
    return is_inside;
}

/* A linked worktree may be granted the git directory without the checkout around it. */
static void note_main_checkout(struct search *search, int common)
{
    const char *real = mounts_path_of(common);
    if (!real || !text_ends_with(real, "/.git"))
        return;
    char *checkout = make_path("%s", real);
    *strrchr(checkout, '/') = '\0';
    add_once(search, *checkout ? checkout : "/");
}

/* Records outside the write grants do not count: a link or a pointer could lead to any
 * repository's. */
static void note_repository(struct search *search, int granted, const char *git_path)
{
    static const char what[] = "a repository's worktrees";
    int git = openat(granted, git_path, O_ROOT);
    if (!is_there(git, what))
        return;
    const char *shared = read_line(git, "commondir");
    int common = openat(git, *shared ? shared : ".", O_ROOT);
    search->records = is_there(common, what) ? openat(common, "worktrees", O_ROOT) : -1;
    if (common >= 0 && is_there(search->records, what) &&
        is_in_write_grant(search->launch, mounts_path_of(search->records))) {
        if (!files_list_at(search->records, ".", NULL, note_record, search))
            is_there(-1, what);
        note_main_checkout(search, common);
    }
    close(search->records);
    close(common);
    close(git);
}

struct path_list *worktrees_find(struct launch *launch)
{
    struct search search = {.launch = launch};
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        int granted = open_write_grant(launch, &rule);
        if (granted < 0)
            continue;
        const char *pointer = read_line(granted, ".git");
        note_repository(&search, granted,
                        text_starts_with(pointer, pointer_label) ? pointer + strlen(pointer_label)
                                                                 : ".git");
        /* The grant may be a git directory itself. */
        note_repository(&search, granted, ".");
        close(granted);
    }
    return search.found;
}
