/* Claude Code runs "source SNAPSHOT ... && eval 'COMMAND' && pwd -P >| FILE". Our line ends that
 * shell early, so we do both things in its place. If the text has another form, a command lacks the
 * user's aliases or its "cd" does not last, and it is confined all the same. */
#include "compiler/bulle/gate/claude.h"
#include "compiler/host/write.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

enum { LONGEST_COMMAND_LINE = 1 << 20 };

static const char *parents_script(struct host *host)
{
    struct source line;
    int file = open(text_format(host->arena, "/proc/%d/cmdline", getppid()), O_RDONLY | O_CLOEXEC);
    bool is_read = file >= 0 && !host_read_descriptor(host, file, LONGEST_COMMAND_LINE, &line);
    if (file >= 0)
        close(file);
    const char *last = "";
    for (size_t at = 0; is_read && at < line.size; at += strlen(last) + 1)
        last = line.text + at;
    return last;
}

struct claude_shell claude_shell_find(struct host *host)
{
    static const char start[] = "source /", end[] = " && pwd -P >|";
    struct claude_shell shell = {0};
    const char *script = parents_script(host), *last = strrchr(script, ' ');
    if (text_starts_with(script, start)) {
        const char *path = text_until(host->arena, script + strlen(start) - 1, " ");
        shell.snapshot = text_starts_with(path_name(path), "snapshot-bash-") ? path : NULL;
    }
    /* With no quote in it, the last word cannot be a part of the model's command. */
    if (last && !strpbrk(last, "'\"\\") && fnmatch(" /*/claude-*-cwd", last, 0) == 0 &&
        strstr(script, text_concat(host->arena, end, last)))
        shell.directory_file = last + 1;
    return shell;
}

const char *claude_shell_script(struct arena *arena, const struct claude_shell *shell,
                                const char *script, int descriptor)
{
    struct buffer text = {.arena = arena};
    /* The policy decides PATH. Without job control the command stays one process group, which can
     * be ended. The functions that are removed would start Claude Code's own large program. */
    if (shell->snapshot)
        buffer_format(&text,
                      "bulle_path=$PATH; source %s 2>/dev/null; PATH=$bulle_path; "
                      "\\builtin set +m; \\builtin shopt -u extglob failglob; "
                      "\\builtin unset -v bulle_path; \\builtin unset -f grep find pkill; ",
                      text_shell_quote(arena, shell->snapshot));
    buffer_format(&text, "eval %s %d>&- && pwd -P >&%d", text_shell_quote(arena, script),
                  descriptor, descriptor);
    return text.bytes;
}

void claude_shell_keep_directory(const struct claude_shell *shell, int descriptor)
{
    char directory[BLOB_PATH_SIZE + 1];
    ssize_t size = shell->directory_file ? read(descriptor, directory, sizeof directory) : 0;
    int file = size > 0 ? open(shell->directory_file, O_WRONLY | O_CREAT | O_EXCL, 0600) : -1;
    if (file < 0)
        return;
    write_all(file, directory, (size_t)size);
    close(file);
}
