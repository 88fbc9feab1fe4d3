#include "compiler/bulle/scratch/index.h"

#include "compiler/bulle/scratch/archive.h"

#include <ctype.h>
#include <limits.h>
#include <unistd.h>

enum { SUBMODULE_MODE = 0160000 };

/* An item is "TAG MODE OBJECT STAGE\tPATH". */
static struct index_entry parse_entry(struct arena *arena, const char *item, const char *tab)
{
    const char *rest = item + 2;
    unsigned mode = (unsigned)version_parse_number(&rest, 8);
    return (struct index_entry){.path = tab + 1,
                                .object = text_until(arena, rest, " "),
                                .mode = mode,
                                .is_submodule = mode == SUBMODULE_MODE,
                                .is_unmerged = tab[-1] != '0',
                                .is_skipped = toupper(*item) == 'S',
                                .is_assumed_unchanged = islower(*item)};
}

bool index_list(const struct scratch *scratch, enum git_side side, bool with_untracked,
                struct index_listing *listing)
{
    struct arena *arena = scratch->host->arena;
    struct run run =
        git_command(scratch, side,
                    TEXTS("-c", "advice.sparseIndexExpanded=false", "ls-files", "-z", "-v",
                          "--stage", with_untracked ? "--others" : NULL, "--exclude-standard"));
    *listing = (struct index_listing){0};
    if (!git_succeeded(scratch, &run, run_program(scratch->host, &run)))
        return false;
    text_list items = git_items(arena, run.output), warnings = git_lines(arena, run.errors);
    LIST_EACH (warning, &warnings)
        report_note(scratch->host->report, "git says: %s", *warning);
    LIST_EACH (item, &items)
        if (text_starts_with(*item, "? "))
            LIST_PUSH(arena, &listing->untracked, *item + 2);
        else if (strchr(*item, '\t'))
            LIST_PUSH(arena, &listing->entries, parse_entry(arena, *item, strchr(*item, '\t')));
    return true;
}

static bool is_valid_path(const char *path)
{
    for (;; path++) {
        size_t size = strcspn(path, "/");
        if ((size <= 2 && strspn(path, ".") == size) ||
            (size == strlen(".git") && strncasecmp(path, ".git", size) == 0))
            return false;
        if (!*(path += size))
            return true;
    }
}

bool index_check(const struct scratch *scratch, const char *git, const char **objection)
{
    enum { GIT_REFUSED = 128 };
    struct arena *arena = scratch->host->arena;
    /* git refuses a long --git-dir, and yet enters that repository as a submodule. */
    *objection = strlen(git) > PATH_MAX - 256 ? "its path is too long for it to be checked" : NULL;
    if (*objection)
        return true;
    struct run run = git_command(scratch, GIT_IN_CLONE,
                                 TEXTS(text_concat(arena, "--git-dir=", git), "ls-files", "-z"));
    int status = run_program(scratch->host, &run);
    /* Another version of git might read it, and so might this one after a repair. */
    if (status == GIT_REFUSED) {
        *objection = text_format(arena, "git cannot read it (%s)",
                                 text_until(arena, buffer_text(run.errors), "\n"));
        return true;
    }
    text_list paths = git_items(arena, run.output);
    LIST_EACH (path, &paths)
        if (!*objection && !is_valid_path(*path))
            *objection =
                text_format(arena, "it lists %s, which is outside the working tree", *path);
    return git_succeeded(scratch, &run, status);
}

bool index_has_sparse_patterns(const struct scratch *scratch, const char *git)
{
    return access(path_join(scratch->host->arena, git, "info/sparse-checkout"), F_OK) == 0;
}

/* The setting went with the command's configuration. Without it, the files that a sparse checkout
 * left out would count as deleted. */
const char *index_command_to_remake(const struct scratch *scratch, const char *git)
{
    return index_has_sparse_patterns(scratch, git) ? "git -c core.sparseCheckout=true reset"
                                                   : "git reset";
}

/* The layout is that of gitformat-index(5), version 3. */
enum { ASSUME_VALID = 0x8000, EXTENDED = 0x4000, LONGEST_NAME = 0xFFF, SKIP_WORKTREE = 0x4000 };

static void add_number(struct buffer *index, uint64_t number, int bytes)
{
    while (bytes--)
        buffer_add_char(index, (char)(number >> 8 * bytes));
}

static void add_entry(struct buffer *index, const struct index_entry *entry,
                      const struct stat *file)
{
    const uint64_t fields[] = {(uint64_t)file->st_ctim.tv_sec,
                               (uint64_t)file->st_ctim.tv_nsec,
                               (uint64_t)file->st_mtim.tv_sec,
                               (uint64_t)file->st_mtim.tv_nsec,
                               (uint64_t)file->st_dev,
                               file->st_ino,
                               entry->mode,
                               file->st_uid,
                               file->st_gid,
                               (uint64_t)file->st_size};
    size_t start = index->size, size = strlen(entry->path);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        add_number(index, fields[i], 4);
    for (const char *digits = entry->object; digits[0] && digits[1]; digits += 2)
        add_number(index, strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16), 1);
    add_number(index,
               (size < LONGEST_NAME ? size : LONGEST_NAME) | (entry->is_skipped ? EXTENDED : 0) |
                   (entry->is_assumed_unchanged ? ASSUME_VALID : 0),
               2);
    add_number(index, SKIP_WORKTREE, entry->is_skipped ? 2 : 0);
    buffer_add(index, entry->path, size);
    add_number(index, 0, (int)(8 - (index->size - start) % 8));
}

/* An entry with no times makes git read the file. The checksum at the end is left as zeroes. */
static void add_entries(const struct scratch *scratch, const struct index_listing *origin,
                        const struct table *changed, struct buffer *index)
{
    struct file_tree clone;
    size_t count = 0;
    file_tree_open(index->arena, scratch->clone, &clone);
    LIST_EACH (entry, &origin->entries)
        count += !entry->is_unmerged;
    buffer_add_text(index, "DIRC");
    add_number(index, 3, 4);
    add_number(index, count, 4);
    LIST_EACH (entry, &origin->entries) {
        struct stat file;
        if (entry->is_skipped || entry->is_assumed_unchanged ||
            table_find(changed, entry->path, strlen(entry->path)) ||
            !file_tree_stat(&clone, entry->path, &file))
            file = (struct stat){0};
        if (!entry->is_unmerged)
            add_entry(index, entry, &file);
    }
    for (size_t i = 0; i < strlen(scratch->base.commit) / 2; i++)
        buffer_add_char(index, '\0');
    file_tree_close(&clone);
}

/* No git command records a file's times without reading it. So we write the origin's entries with
 * the times of their copies, and read-tree keeps those that agree with HEAD, and adds the checksum.
 */
bool index_create(const struct scratch *scratch, const struct index_listing *origin)
{
    struct arena *arena = scratch->host->arena;
    struct buffer index = {.arena = arena};
    struct table changed = {0};
    const struct buffer *names = git_output(
        scratch, GIT_IN_ORIGIN, TEXTS("diff-files", "--name-only", "-z", "--ignore-submodules"));
    text_list paths = git_items(arena, names);
    LIST_EACH (path, &paths)
        table_add(arena, &changed, *path);
    add_entries(scratch, origin, &changed, &index);
    return names &&
           scratch_write(scratch, path_join(arena, scratch->clone, ".git/index"), &index, false) &&
           git_output(scratch, GIT_IN_CLONE, TEXTS("read-tree", "-m", "-i", "HEAD"));
}
