/* Shows the changes as a patch. git makes it in a repository of our own, from the very bytes that a
 * pull would bring. */
#include "compiler/bulle/scratch/history.h"
#include "compiler/bulle/scratch/import.h"
#include "compiler/host/write.h"

#include <stdio.h>
#include <unistd.h>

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
    const char *base = scratch->base.commit, *start = history_start_tree(scratch, GIT_IN_CLONE);
    if (!start)
        return false;
    const struct buffer *log =
        git_output(scratch, GIT_IN_CLONE,
                   TEXTS("log", "--format=%h %s", commit,
                         *base ? text_concat(host->arena, "^", base) : commit, "--"));
    text_list lines = git_lines(host->arena, log), paths;
    LIST_EACH (line, &lines)
        report_note(host->report, "new commit: %s", *line);
    if (!log || !history_warn_of_dropped(scratch, commit) ||
        !history_find_protected(scratch, GIT_IN_CLONE, commit, &paths))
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
    const struct import_commit sides[] = {{"refs/before", &changes.list, false},
                                          {"refs/after", &changes.list, true}};
    if (!changes_find(scratch, &changes) ||
        (changes.list.count &&
         !(import_commits(scratch, sides, COUNT_OF(sides)) &&
           print_patch(scratch, GIT_IN_TOOLS, "refs/before", "refs/after", NULL))))
        return false;
    name_modes(scratch, &changes.list);
    bool shown = !*changes.commit || text_equal(changes.commit, scratch->base.commit) ||
                 show_commits(scratch, changes.commit);
    changes_name_left_behind(scratch, &changes);
    return shown;
}
