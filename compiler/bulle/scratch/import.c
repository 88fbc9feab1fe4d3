#include "compiler/bulle/scratch/import.h"

#include "compiler/bulle/scratch/git.h"
#include "compiler/host/write.h"

#include <inttypes.h>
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
static bool add_commit(struct scratch *scratch, int stream, const struct import_commit *commit)
{
    const char *start =
        text_format(scratch->host->arena, "commit %s\ncommitter <> 0 +0000\ndata 0\n", commit->ref);
    bool added = write_all(stream, start, strlen(start));
    LIST_EACH (change, commit->changes)
        added = added && add_file(scratch, stream, change->path,
                                  commit->is_after ? change->after : change->before);
    return added && write_all(stream, "\n", 1);
}

bool import_commits(struct scratch *scratch, const struct import_commit *commits, size_t count)
{
    struct run run =
        git_command(scratch, GIT_IN_TOOLS,
                    TEXTS("-c", "fastimport.unpackLimit=0", "fast-import", "--quiet", "--depth=0"));
    run.input = git_tool_file(scratch, "stream");
    int stream = file_create(AT_FDCWD, run.input, 0600);
    bool written = stream >= 0;
    for (size_t i = 0; i < count && written; i++)
        written = add_commit(scratch, stream, &commits[i]);
    if (!file_close(stream, written))
        return scratch_fail(scratch, "write", run.input, "");
    int status = run_program(scratch->host, &run);
    unlink(run.input);
    return git_succeeded(scratch, &run, status);
}
