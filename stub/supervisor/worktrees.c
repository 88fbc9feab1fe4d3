#include "stub/supervisor/worktrees.h"

#include "stub/supervisor/mounts.h"
#include "stub/system/beneath.h"
#include "stub/system/containers/text.h"
#include "stub/system/files.h"

#include <unistd.h>

static const char pointer_label[] = "gitdir: ";

struct search {
    int records; /* a directory with one record for each linked worktree */
    struct path_list *found;
};

/* The first line of a file that a command may have made, even as a pipe. "" if there is none. */
static char *read_line(int directory, const char *name)
{
    char text[BLOB_PATH_SIZE] = {0};
    int file = openat(directory, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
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

static void add_once(struct search *search, const char *path)
{
    if (!path_list_has(search->found, path))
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

/* Whether that git directory has records. Those outside the grant do not count: a link or a pointer
 * could lead to another repository's. */
static bool note_records(struct search *search, int granted, const char *git_path)
{
    int git = openat(granted, git_path, O_ROOT);
    if (!is_there(git, git_path))
        return false;
    search->records = openat(git, "worktrees", O_ROOT);
    bool counts = is_there(search->records, "a repository's worktrees") &&
                  places_below(mounts_path_of(granted), mounts_path_of(search->records));
    if (counts && !files_list_at(search->records, ".", NULL, note_record, search))
        is_there(-1, "a repository's worktrees");
    close(search->records);
    close(git);
    return counts;
}

static void note_grant(struct search *search, const char *path)
{
    int granted = open(path, O_ROOT);
    if (!is_there(granted, path))
        return;
    const char *pointer = read_line(granted, ".git");
    note_records(search, granted,
                 text_starts_with(pointer, pointer_label) ? pointer + strlen(pointer_label)
                                                          : ".git");
    /* A linked worktree is granted the git directory itself, without the main checkout around it.
     */
    if (note_records(search, granted, ".") && text_ends_with(path, "/.git")) {
        int checkout =
            (int)must(openat(granted, "..", O_ROOT), "open a repository's main checkout");
        add_once(search, mounts_path_of(checkout));
        close(checkout);
    }
    close(granted);
}

struct path_list *worktrees_find(struct launch *launch)
{
    struct search search = {0};
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        const char *granted = rule.flags & BLOB_WRITE ? launch_path(launch, &rule) : NULL;
        if (granted)
            note_grant(&search, granted);
    }
    return search.found;
}
