#include "stub/supervisor/worktrees.h"

#include "stub/supervisor/mounts.h"
#include "stub/system/beneath.h"
#include "stub/system/containers/text.h"
#include "stub/system/files.h"

#include <unistd.h>

struct search {
    const char *records; /* a directory with one record for each worktree */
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
    return text_starts_with(line, "gitdir: ") && text_ends_with(line, make_path("/%s", name));
}

static void add_once(struct search *search, const char *path)
{
    if (!path_list_has(search->found, path))
        path_list_add(&search->found, make_path("%s", path));
}

/* A command can write a record. It counts only if the worktree names it in return, or the view
 * would tell the command about any path that it chose. */
static void note_record(const char *name, void *context)
{
    struct search *search = context;
    char clean[BLOB_PATH_SIZE];
    int record = open(make_path("%s/%s", search->records, name), O_ROOT), worktree = -1;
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

struct path_list *worktrees_find(struct launch *launch)
{
    /* The second is for a grant of the git directory itself, as in a linked worktree. */
    static const char places[][15] = {".git/worktrees", "worktrees"};
    struct search search = {0};
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        const char *granted = rule.flags & BLOB_WRITE ? launch_path(launch, &rule) : NULL;
        for (size_t i = 0; granted && i < sizeof places / sizeof *places; i++) {
            search.records = make_path("%s/%s", granted, places[i]);
            if (!files_list(search.records, note_record, &search))
                is_there(-1, search.records);
        }
    }
    return search.found;
}
