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

/* These two return -1 if the file leads nowhere. */
static int open_worktree_of(int record)
{
    char *path = read_line(record, "gitdir");
    if (!text_ends_with(path, "/.git"))
        return -1;
    strrchr(path, '/')[1] = '\0';
    return openat(record, path, O_ROOT);
}

static int open_record_of(int worktree)
{
    static const char label[] = "gitdir: ";
    const char *line = read_line(worktree, ".git");
    return text_starts_with(line, label) ? openat(worktree, line + strlen(label), O_ROOT) : -1;
}

static bool are_one_file(int one, int other)
{
    struct stat first, second;
    return fstat(one, &first) == 0 && fstat(other, &second) == 0 &&
           identity_equal(identity_of(&first), identity_of(&second));
}

/* A command can write a record. It counts only if the worktree names it in return, or the view
 * would tell the command about any path that it chose. */
static void note_record(const char *name, void *context)
{
    struct search *search = context;
    int record = open(make_path("%s/%s", search->records, name), O_ROOT);
    int worktree = record < 0 ? -1 : open_worktree_of(record);
    int named = worktree < 0 ? -1 : open_record_of(worktree);
    if (named >= 0 && are_one_file(named, record))
        path_list_add(&search->found, make_path("%s/.git", mounts_path_of(worktree)));
    close(named);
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
