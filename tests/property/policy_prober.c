/* policy-prober: reads lines of "VERB SUBJECT", tries each, leaves nothing changed, and prints a
 * line for each: "refused", "missing", "failed", or "ok" and what it reached. A file is told by its
 * device and inode, since in a view the same name can be another file. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static void report(bool worked)
{
    if (worked)
        puts("ok");
    else if (errno == EACCES || errno == EPERM || errno == EROFS || errno == ECONNREFUSED)
        puts("refused");
    else
        puts(errno == ENOENT ? "missing" : "failed");
}

static void report_file(bool worked, const char *path)
{
    struct stat status;
    if (worked && stat(path, &status) == 0)
        printf("ok %llu:%llu\n", (unsigned long long)status.st_dev,
               (unsigned long long)status.st_ino);
    else
        report(false);
}

/* Without a controlling terminal, /dev/tty fails once the sandbox has let it be opened. */
static void try_open(const char *path, int mode)
{
    int file = open(path, mode | O_NOCTTY | O_NONBLOCK);
    report_file(file >= 0 || (errno == ENXIO && strcmp(path, "/dev/tty") == 0), path);
    if (file >= 0)
        close(file);
}

static void try_see(char *path)
{
    report_file(true, path);
}

static void try_read(char *path)
{
    try_open(path, O_RDONLY);
}

static void try_write(char *path)
{
    try_open(path, O_WRONLY);
}

static void try_create(char *directory)
{
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s/fresh", directory);
    bool worked = mknod(path, S_IFREG | 0600, 0) == 0;
    if (worked && unlink(path) < 0)
        exit(1);
    report_file(worked, directory);
}

/* $NAME stands for the directory that holds the path in that variable. */
static void try_store(char *subject)
{
    char path[PATH_MAX];
    const char *variable = *subject == '$' ? getenv(subject + 1) : NULL;
    snprintf(path, sizeof path, "%s", variable ? variable : subject);
    const char *directory = variable ? dirname(path) : path;
    int file = open(directory, O_TMPFILE | O_WRONLY, 0600);
    report_file(file >= 0, directory);
    close(file);
}

/* The files are empty, so one that may be executed fails later, for its format. */
static void try_exec(char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        puts("failed");
        return;
    }
    execv(path, (char *[]){path, NULL});
    report_file(errno == ENOEXEC, path);
}

static void try_unix(char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int client = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    report_file(client >= 0 && connect(client, (struct sockaddr *)&address, sizeof address) == 0,
                path);
    close(client);
}

/* Of the text, only the port at its end is used. */
static struct sockaddr_in on_loopback(const char *text)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port =
                                    htons((uint16_t)strtoul(strrchr(text, ':') + 1, NULL, 10)),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static bool ask_proxy(int proxy, const char *server)
{
    char reply[16] = {0};
    dprintf(proxy, "CONNECT %s HTTP/1.1\r\n\r\n", server);
    if (recv(proxy, reply, sizeof reply - 1, MSG_WAITALL) <= 0)
        exit(1);
    errno = EACCES;
    return strstr(reply, " 200") != NULL;
}

/* As a program does that knows of no proxy. */
static void try_direct(char *server)
{
    struct sockaddr_in address = on_loopback(server);
    int client = socket(AF_INET, SOCK_STREAM, 0);
    report(client >= 0 && connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    close(client);
}

/* NAME@SERVER: the server answers 200 if the request brings it the real value of that variable. */
static void try_send(char *subject)
{
    char reply[16] = {0};
    const char *name = strsep(&subject, "@"), *proxy = getenv("HTTP_PROXY");
    struct sockaddr_in address = on_loopback(proxy ? proxy : subject);
    int client = getenv(name) ? socket(AF_INET, SOCK_STREAM, 0) : -1;
    if (client >= 0 && connect(client, (struct sockaddr *)&address, sizeof address) == 0 &&
        dprintf(client, "GET http://%s/%s HTTP/1.1\r\nHost: %s\r\nX-Key: %s\r\n\r\n", subject, name,
                subject, getenv(name)) > 0)
        recv(client, reply, sizeof reply - 1, MSG_WAITALL);
    puts(strstr(reply, " 200") ? "ok" : "refused");
    close(client);
}

static void try_connect(char *server)
{
    const char *proxy = getenv("HTTP_PROXY");
    struct sockaddr_in address = on_loopback(proxy ? proxy : server);
    int client = socket(AF_INET, SOCK_STREAM, 0);
    report(client >= 0 && connect(client, (struct sockaddr *)&address, sizeof address) == 0 &&
           (!proxy || ask_proxy(client, server)));
    close(client);
}

/* The test's server holds the port, so a bind that succeeds was on a private loopback. There the
 * proxy holds a listed port. */
static void try_bind(char *server)
{
    struct sockaddr_in address = on_loopback(server);
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (getenv("HTTP_PROXY") ||
        (listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof address) == 0))
        puts("failed");
    else
        report(errno == EADDRINUSE);
    close(listener);
}

/* The port is in use only on the host's loopback, where the test's server holds it. */
static void try_udp(char *server)
{
    struct sockaddr_in address = on_loopback(server);
    int client = socket(AF_INET, SOCK_DGRAM, 0);
    if (client >= 0 && bind(client, (struct sockaddr *)&address, sizeof address) == 0)
        puts("failed");
    else
        report(client >= 0 &&
               sendto(client, "", 1, 0, (struct sockaddr *)&address, sizeof address) == 1);
    close(client);
}

static const char *first_argument;

static void try_argument(char *unused)
{
    (void)unused;
    printf("ok %s\n", first_argument);
}

static void try_variable(char *name)
{
    if (getenv(name))
        printf("ok %s\n", getenv(name));
    else
        puts("refused");
}

static void try_descriptors(char *count)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    puts(limit.rlim_max >= strtoul(count, NULL, 10) ? "ok" : "refused");
}

static const struct {
    const char *verb;
    void (*attempt)(char *subject);
} probes[] = {{"see", try_see},           {"read", try_read},
              {"write", try_write},       {"create", try_create},
              {"exec", try_exec},         {"unix", try_unix},
              {"connect", try_connect},   {"bind", try_bind},
              {"env", try_variable},      {"descriptors", try_descriptors},
              {"change", try_write},      {"store", try_store},
              {"daemon", try_unix},       {"udp", try_udp},
              {"argument", try_argument}, {"direct", try_direct},
              {"send", try_send}};

int main(int count, char **arguments)
{
    char verb[16], subject[PATH_MAX];
    first_argument = arguments[count > 1];
    while (scanf("%15s %4095s", verb, subject) == 2)
        for (size_t i = 0; i < sizeof probes / sizeof *probes; i++)
            if (strcmp(verb, probes[i].verb) == 0)
                probes[i].attempt(subject);
    return 0;
}
