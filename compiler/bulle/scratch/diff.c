/* Shows the changes as a patch. git makes it in a repository of our own, from the very bytes that a
 * pull would bring. */
#include "compiler/bulle/scratch/history.h"
#include "compiler/host/write.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static void add_quoted(struct buffer *text, const char *path)
{
    buffer_add_char(text, '"');
    for (; *path; path++)
        if (strchr("\"\\\n", *path))
            buffer_format(text, "\\%03o", *path);
        else
            buffer_add_char(text, *path);
    buffer_add_char(text, '"');
}

static bool add_file(struct scratch *scratch, int stream, const char *path, struct version version)
{
    struct buffer text = {.arena = scratch->host->arena};
    if (version.kind != VERSION_FILE && version.kind != VERSION_LINK)
        return true;
    buffer_format(&text, "M %s inline ",
                  version.kind == VERSION_LINK ? "120000"
                  : version.mode & S_IXUSR     ? "100755"
                                               : "100644");
    add_quoted(&text, path);
    buffer_format(&text, "\ndata %" PRIu64 "\n", version.size);
    off_t end = write_all(stream, text.bytes, text.size) ? lseek(stream, 0, SEEK_END) : -1;
    return end >= 0 &&
           archive_copy_out(scratch, version, (struct file_range){stream, (uint64_t)end}) &&
           lseek(stream, 0, SEEK_END) >= 0;
}

/* In the form that git fast-import reads. */
static bool add_commit(struct scratch *scratch, int stream, const change_list *changes,
                       bool is_after)
{
    const char *start =
        text_format(scratch->host->arena, "commit refs/%s\ncommitter <> 0 +0000\ndata 0\n",
                    is_after ? "after" : "before");
    bool added = write_all(stream, start, strlen(start));
    LIST_EACH (change, changes)
        added = added &&
                add_file(scratch, stream, change->path, is_after ? change->after : change->before);
    return added && write_all(stream, "\n", 1);
}

static bool import(struct scratch *scratch, const change_list *changes)
{
    struct run run =
        git_command(scratch, GIT_IN_TOOLS,
                    TEXTS("-c", "core.compression=0", "-c", "core.fsync=none", "-c",
                          "fastimport.unpackLimit=0", "fast-import", "--quiet", "--depth=0"));
    run.input = git_tool_file(scratch, "stream");
    int stream = file_create(AT_FDCWD, run.input, 0600);
    if (!file_close(stream, stream >= 0 && add_commit(scratch, stream, changes, false) &&
                                add_commit(scratch, stream, changes, true)))
        return scratch_fail(scratch, "write", run.input, "");
    return git_succeeded(scratch, &run, run_program(scratch->host, &run));
}

static void add_escaped(struct buffer *shown, const char *line, size_t size)
{
    for (const char *at = line, *end = line + size; at < end; at++) {
        size_t span = strcspn(at, "\t\n");
        buffer_add_text(shown, text_escape(shown->arena, text_copy(shown->arena, at, span)));
        at += span;
        buffer_add(shown, at, *at != '\0');
    }
}

/* On a terminal the command's text could hide part of the diff. A pipe gets the exact patch. */
static bool print_file(struct host *host, FILE *patch)
{
    bool is_terminal = isatty(STDOUT_FILENO), printed = true;
    char *line = NULL;
    size_t room = 0;
    for (ssize_t size = 1; printed && size > 0;) {
        enum { PIECE = 65536 };
        struct arena arena = {.exhausted = host->arena->exhausted};
        struct buffer piece = {.arena = &arena};
        while (piece.size < PIECE && (size = getline(&line, &room, patch)) > 0)
            if (is_terminal)
                add_escaped(&piece, line, (size_t)size);
            else
                buffer_add(&piece, line, (size_t)size);
        printed = write_output(host, &piece);
        arena_release(&arena);
    }
    free(line);
    return printed;
}

/* `paths` may be NULL for all. */
static bool print_patch(struct scratch *scratch, enum git_side side, const char *from,
                        const char *to, const text_list *paths)
{
    struct arena *arena = scratch->host->arena;
    const char *file = git_tool_file(scratch, "patch");
    struct run run = git_command(scratch, side,
                                 TEXTS("--literal-pathspecs", "diff-tree", "-p", "--binary",
                                       text_concat(arena, "--output=", file), from, to, "--"));
    for (size_t i = 0; paths && i < paths->count; i++)
        LIST_PUSH(arena, &run.arguments, paths->items[i]);
    if (!git_succeeded(scratch, &run, run_program(scratch->host, &run)))
        return false;
    FILE *patch = fopen(file, "re");
    if (!patch)
        return scratch_fail(scratch, "read", file, "");
    bool printed = print_file(scratch->host, patch) &&
                   (!ferror(patch) || scratch_fail(scratch, "read", file, ""));
    fclose(patch);
    return printed;
}

/* A patch has no word for these. */
static void name_modes(const struct scratch *scratch, const change_list *changes)
{
    LIST_EACH (change, changes)
        if (change->before.kind == change->after.kind &&
            (change->before.mode ^ change->after.mode) &
                (change->after.kind == VERSION_FILE ? 0666 : 0777))
            report_note(scratch->host->report, "mode %03o becomes %03o: %s", change->before.mode,
                        change->after.mode, change->path);
}

static bool show_commits(struct scratch *scratch, const char *commit)
{
    struct host *host = scratch->host;
    const char *base = scratch->base.commit, *start = history_tree_of(scratch, GIT_IN_CLONE, base);
    const struct buffer *log =
        git_output(scratch, GIT_IN_CLONE,
                   TEXTS("log", "--format=%h %s", commit,
                         *base ? text_concat(host->arena, "^", base) : commit, "--"));
    text_list lines = git_lines(host->arena, log), paths;
    LIST_EACH (line, &lines)
        report_note(host->report, "new commit: %s", *line);
    if (!start || !log || !history_find_protected(scratch, GIT_IN_CLONE, commit, &paths))
        return false;
    LIST_EACH (path, &paths)
        report_warning(host->report, NOWHERE,
                       "a commit changes %s, which the policy protects, so a pull is refused",
                       *path);
    return !paths.count || print_patch(scratch, GIT_IN_CLONE, start, commit, &paths);
}

bool scratch_diff(struct scratch *scratch)
{
    struct changes changes;
    if (!changes_find(scratch, &changes) ||
        (changes.list.count &&
         !(import(scratch, &changes.list) &&
           print_patch(scratch, GIT_IN_TOOLS, "refs/before", "refs/after", NULL))))
        return false;
    name_modes(scratch, &changes.list);
    bool shown = !*changes.commit || text_equal(changes.commit, scratch->base.commit) ||
                 show_commits(scratch, changes.commit);
    changes_name_left_behind(scratch, &changes);
    return shown;
}
