/* prober [VERB SUBJECT]...: tries each, leaves nothing changed, and prints a letter for each:
 * y if it was allowed, n if it was refused, and - if it failed for another reason. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static int verdict(int descriptor)
{
    if (descriptor < 0)
        return errno == EACCES || errno == EPERM || errno == EROFS ? 'n' : '-';
    close(descriptor);
    return 'y';
}

static int try_write(const char *path)
{
    char real[PATH_MAX];
    bool is_new = access(path, F_OK) < 0;
    int result = verdict(open(path, O_WRONLY | O_CREAT, 0700));
    if (is_new && result == 'y' && (!realpath(path, real) || unlink(real) < 0))
        return '!';
    return result;
}

/* The files are empty, so one that may be executed fails later, for its format. */
static int try_exec(char *path)
{
    struct stat status;
    if (stat(path, &status) < 0 || !(status.st_mode & S_IXUSR) || !S_ISREG(status.st_mode))
        return '-';
    execv(path, (char *[]){path, NULL});
    return errno == ENOEXEC ? 'y' : verdict(-1);
}

static int attempt(const char *verb, char *subject)
{
    if (strcmp(verb, "read") == 0)
        return verdict(open(subject, O_RDONLY));
    if (strcmp(verb, "write") == 0)
        return try_write(subject);
    if (strcmp(verb, "exec") == 0)
        return try_exec(subject);
    if (strcmp(verb, "env") == 0) {
        const char *value = getenv(subject);
        return value && strncmp(value, "inherited", strlen("inherited")) == 0 ? 'y' : 'n';
    }
    if (strcmp(subject, "unix") == 0)
        return verdict(socket(AF_UNIX, SOCK_STREAM, 0));
    return verdict(socket(AF_INET, strcmp(subject, "tcp") == 0 ? SOCK_STREAM : SOCK_DGRAM, 0));
}

int main(int count, char **arguments)
{
    for (int i = 1; i + 1 < count; i += 2)
        putchar(attempt(arguments[i], arguments[i + 1]));
    return 0;
}
