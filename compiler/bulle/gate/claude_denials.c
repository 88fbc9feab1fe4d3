/* The kernel does not tell us what it refused. But Claude Code keeps a command's output in a file,
 * so we look there for the usual messages, and ask the evaluator about the paths in them. */
#include "compiler/bulle/gate/claude.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_READ = 16 << 10, MOST_EXPLAINED = 3 };

static const char *const file_errors[] = {
    "Permission denied", "permission denied", "EACCES", "Read-only file system", "EROFS", NULL};
static const char *const network_errors[] = {"Could not resolve host", "Network is unreachable",
                                             "in name resolution", "EAI_AGAIN", NULL};

static const char *find_any(const char *line, const char *const *parts)
{
    for (; *parts; parts++)
        if (strstr(line, *parts))
            return strstr(line, *parts);
    return NULL;
}

text_list claude_denials_find(struct arena *arena, off_t start)
{
    text_list found = {0};
    struct stat status;
    if (fstat(STDERR_FILENO, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size <= start)
        return found;
    char *text = arena_allocate(arena, MOST_READ + 1, 1);
    int file = open("/dev/stderr", O_RDONLY | O_CLOEXEC);
    off_t from = status.st_size - start > MOST_READ ? status.st_size - MOST_READ : start;
    text_list lines =
        pread(file, text, MOST_READ, from) > 0 ? text_split(arena, text, '\n') : found;
    close(file);
    LIST_EACH (line, &lines)
        if (strlen(*line) < BLOB_PATH_SIZE &&
            (find_any(*line, file_errors) || find_any(*line, network_errors)))
            LIST_PUSH(arena, &found, *line);
    return found;
}

/* The last text in quotes, or else what stands between ": " and the error. */
static const char *path_in(struct arena *arena, const char *line)
{
    static const char *const quotes[][2] = {
        {"'", "'"}, {"\xE2\x80\x98", "\xE2\x80\x99"}, {"\"", "\""}};
    for (size_t i = 0; i < COUNT_OF(quotes); i++) {
        const char *path = NULL, *at = line, *end;
        while ((at = strstr(at, quotes[i][0])) &&
               (end = strstr(at += strlen(quotes[i][0]), quotes[i][1]))) {
            path = text_copy(arena, at, (size_t)(end - at));
            at = end + strlen(quotes[i][1]);
        }
        if (path && *path)
            return path;
    }
    char *before = text_copy(arena, line, (size_t)(find_any(line, file_errors) - line));
    if (!text_ends_with(before, ": "))
        return NULL;
    before[strlen(before) - 2] = '\0';
    const char *last = strrchr(before, ':') ? strrchr(before, ':') + 1 : before;
    return text_trim(arena, strstr(last, " /") ? strstr(last, " /") : last);
}

static const char *explain_file(const struct evaluator *evaluator, const char *line)
{
    const char *path = path_in(evaluator->host->arena, line);
    if (!path || !*path)
        return NULL;
    path = host_absolute(evaluator->host, path);
    struct access read = evaluate_path(evaluator, path, BLOB_READ);
    bool writes = !host_exists(read.kind) ||
                  find_any(line, TEXTS("Read-only", "EROFS", "creat", "touch", "remove", "writ"));
    bool runs = host_walk(evaluator->host, "/", path).executable &&
                !evaluate_path(evaluator, path, BLOB_EXECUTE).allowed;
    unsigned right = writes         ? BLOB_WRITE
                     : runs         ? BLOB_EXECUTE
                     : read.allowed ? BLOB_WRITE
                                    : BLOB_READ;
    struct access access = evaluate_path(evaluator, path, right);
    /* In /proc the kernel refuses much that is granted, such as another process's environment. */
    if (access.allowed || (read.allowed && path_within("/proc", read.real)))
        return NULL;
    if (claude_file_kind(evaluator->host, path, right) >= CLAUDE_FILE_INSTRUCTIONS)
        return text_format(evaluator->host->arena,
                           "%s is one of Claude Code's own files, which no command may reach; ask "
                           "the user to do it",
                           path);
    return gate_explain_denial(evaluator, right, path, gate_advice(evaluator, &access, right));
}

static const char *explain_network(const struct evaluator *evaluator)
{
    const struct blob *blob = &evaluator->decoded->blob;
    unsigned network = blob_first(blob, BLOB_NETWORK).kind;
    if (blob->counts[BLOB_HOSTS] || network == BLOB_NETWORK_FULL || network == BLOB_NETWORK_PORTS)
        return NULL;
    return "the sandbox has no network, and no approval can change that; the user could add the "
           "profile \"network\", and --allow-host HOST to narrow it";
}

void claude_denials_explain(const struct evaluator *evaluator, const text_list *lines)
{
    struct report *report = evaluator->host->report;
    text_list said = {0};
    LIST_EACH (line, lines) {
        const char *text = find_any(*line, file_errors) ? explain_file(evaluator, *line)
                                                        : explain_network(evaluator);
        if (!text || text_list_has(&said, text))
            continue;
        buffer_add_line(&report->text, "bulle: %s", text);
        LIST_PUSH(report->arena, &said, text);
        if (said.count == MOST_EXPLAINED)
            return;
    }
}
