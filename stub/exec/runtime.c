#include "stub/exec/runtime.h"

#include "stub/blob/blob.h"
#include "stub/system/files.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum runtime_volume runtime_volume;
void (*runtime_on_failure)(enum status status, const char *message);
void (*runtime_on_message)(const char *message);

/* `failure` is 0 unless we are about to exit. */
__attribute__((format(printf, 2, 0))) static void say_list(enum status failure, const char *pattern,
                                                           va_list arguments)
{
    char line[2 * BLOB_PATH_SIZE] = "bulle: ", *message = line + strlen(line);
    format_list(message, sizeof line - strlen(line), pattern, arguments);
    /* Any step may be the one that runs out of descriptors. */
    if (failure && errno == EMFILE)
        format(line + strlen(line), sizeof line - strlen(line),
               "; the limit on open files is too low for this, so raise it with \"ulimit -n\"");
    size_t size = strlen(line);
    for (unsigned char *at = (unsigned char *)line; *at; at++)
        if (*at < ' ' || *at == 0x7F || (*at == 0xC2 && at[1] < 0xA0))
            *at = '?';
    if (failure && runtime_on_failure)
        runtime_on_failure(failure, message);
    if (!failure && runtime_on_message)
        runtime_on_message(message);
    bool is_note = !strncmp(message, "note: ", 6) || !strncmp(message, "denied: ", 8);
    if (!failure && runtime_volume >= (is_note ? RUNTIME_SAYS_NO_NOTES : RUNTIME_SAYS_NOTHING))
        return;
    line[size] = '\n';
    if (write(STDERR_FILENO, line, size + 1) < 0)
        return; /* There is nowhere left to say so. */
}

void say(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    say_list(0, pattern, arguments);
    va_end(arguments);
}

void die(enum status status, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    say_list(status, pattern, arguments);
    va_end(arguments);
    _exit((int)status);
}

long must(long result, const char *what)
{
    if (result < 0)
        die(STATUS_SETUP, "cannot %s: %s", what, strerror(errno));
    return result;
}

bool is_there(long result, const char *path)
{
    if (result < 0 && !files_is_absence(errno))
        die(STATUS_SETUP, "cannot examine %s: %s", path, strerror(errno));
    return result >= 0;
}

/* Only the pages that are touched cost anything. Ordinary launches never outgrow this. A common
 * symbol is laid out after all other variables, so that those stay together on one page. "used"
 * keeps link-time optimisation from making it an ordinary one. */
__attribute__((common, used)) _Alignas(8) char runtime_first_pool[512 * 1024];
static char *pool = runtime_first_pool;
static size_t pool_size = sizeof runtime_first_pool;

static void make_room(size_t size)
{
    if (size <= pool_size)
        return;
    pool_size = size + sizeof runtime_first_pool;
    pool = mmap(NULL, pool_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    must(pool == MAP_FAILED ? -1 : 0, "reserve memory");
}

void *reserve(size_t size)
{
    size = (size + 7) & ~(size_t)7;
    make_room(size);
    pool += size;
    pool_size -= size;
    return pool - size;
}

/* With room enough that an ordinary launch maps no more. */
struct runtime_mark runtime_mark(void)
{
    make_room(sizeof runtime_first_pool / 2);
    return (struct runtime_mark){pool, pool_size};
}

void runtime_rewind(struct runtime_mark mark)
{
    bool has_moved = pool + pool_size != mark.pool + mark.size;
    memset(mark.pool, 0, has_moved ? mark.size : mark.size - pool_size);
    pool = mark.pool;
    pool_size = mark.size;
}

char *make_path(const char *pattern, ...)
{
    va_list arguments;
    make_room(BLOB_PATH_SIZE);
    va_start(arguments, pattern);
    bool whole = format_list(pool, BLOB_PATH_SIZE, pattern, arguments);
    va_end(arguments);
    if (!whole)
        die(STATUS_POLICY, "the path is too long: %s", pool);
    return reserve(strlen(pool) + 1);
}
