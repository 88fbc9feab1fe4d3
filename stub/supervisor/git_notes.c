#include "stub/supervisor/git_notes.h"

#include "stub/blob/places.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Git renames its lock file into place, and removes it only when it gives up. */
void git_notes_see(struct git_notes *notes, const char *directory, const char *name,
                   bool is_removed)
{
    if (is_removed && text_equal(name, "config.lock"))
        notes->gave_up_settings = directory;
    if (!is_removed && text_equal(name, "index"))
        notes->wrote_index = directory;
}

/* An entry of the index is the file's times and numbers, its hash, flags and path. Git leaves the
 * times zero for a file that it could not write. The hash has one of two sizes. */
static bool has_unwritten_entry(const char *index, size_t size, const char *path)
{
    enum { TIMES = 24, BEFORE_PATH_SHA1 = 62, BEFORE_PATH_SHA256 = 74, HEADER = 12 };
    static const char zeroes[TIMES];
    size_t length = strlen(path);
    for (const char *at = index; (at = memmem(at, size - (size_t)(at - index), path, length));
         at++) {
        size_t offset = (size_t)(at - index);
        if (offset < HEADER + BEFORE_PATH_SHA1 || offset + length == size ||
            (at[length] && at[length] != '/'))
            continue;
        if (!memcmp(at - BEFORE_PATH_SHA1, zeroes, TIMES) ||
            (offset >= BEFORE_PATH_SHA256 && !memcmp(at - BEFORE_PATH_SHA256, zeroes, TIMES)))
            return true;
    }
    return false;
}

static text_list find_unwritten(const char *git, struct hole_record *record, const char *workspace)
{
    text_list paths = {0};
    struct stat status;
    int file = open(text_concat(&record->arena, git, "/index"),
                    O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    char *index = file >= 0 && fstat(file, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    LIST_EACH (cut, &record->found.cuts) {
        const char *path = places_below(workspace, cut->path);
        if (index != MAP_FAILED && cut->needs_mount && path && *path &&
            !places_below(git, cut->path) &&
            has_unwritten_entry(index, (size_t)status.st_size, path))
            LIST_PUSH(&record->arena, &paths, path);
    }
    if (index != MAP_FAILED)
        munmap(index, (size_t)status.st_size);
    if (file >= 0)
        close(file);
    return paths;
}

void git_notes_print(const struct git_notes *notes, struct hole_record *record,
                     const char *workspace)
{
    struct arena *arena = &record->arena;
    const char *settings =
        notes->gave_up_settings ? text_concat(arena, notes->gave_up_settings, "/config") : "";
    if (hole_record_find(record, settings, strlen(settings)))
        say("note: %s is protected, so git could not save a remote, an upstream or a setting; "
            "repeat that git command outside the sandbox",
            text_escape(arena, settings));
    text_list paths =
        notes->wrote_index ? find_unwritten(notes->wrote_index, record, workspace) : (text_list){0};
    /* "git reset" and a scratch's pull leave zero times too, so the note cannot be sure. */
    if (paths.count)
        say("note: git may not have updated what is protected or hidden; check that \"git diff\" "
            "shows no edit of yours there, since this would discard it, and then finish outside "
            "the sandbox with: git restore -- %s",
            text_escape(arena, text_shell_line(arena, &paths)));
}

bool git_notes_are_needed(struct hole_record *record)
{
    LIST_EACH (cut, &record->found.cuts) {
        const char *git = strstr(cut->path, "/.git/");
        if (git && cut->needs_mount && text_ends_with(cut->path, "/config") &&
            !hole_record_find(record, cut->path, (size_t)(git - cut->path) + strlen("/.git")))
            return true;
    }
    return false;
}
