/* Uses libbulle as a C program would, for what the Python module cannot show.
 *
 *   library-user many jobs|session BLOB PATH COUNT   launches from 8 threads, and checks for leaks
 *   library-user mistakes BLOB                       prints the error for each mistake
 *   library-user awkward BLOB                        launches from a caller in an awkward state
 *
 * The first gives PATH to the parameter "in". */
#include "stub/library/bulle.h"

#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 8, WARM_UP = 200, SLACK_BYTES = 16 << 10, SLACK_PAGES = 16 };

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define REQUIRE(condition) require(condition, #condition)

static int report = STDOUT_FILENO;
static bulle_sandbox *sandbox;
static struct bulle_parameter path;
static size_t path_count;

static void require(bool is_true, const char *text)
{
    if (is_true)
        return;
    dprintf(report, "failed: %s\n", text);
    exit(1);
}

static void open_sandbox(const char *blob, unsigned flags)
{
    struct bulle_error error;
    sandbox = bulle_open(
        blob, &(struct bulle_options){sizeof(struct bulle_options), .flags = flags}, &error);
    require(sandbox, error.message);
}

static bulle_job *start(const char *const *arguments, struct bulle_error *error)
{
    struct bulle_command command = {sizeof command, arguments, .parameters = &path,
                                    .parameter_count = path_count};
    return bulle_spawn(sandbox, &command, error);
}

static int run(const char *const *arguments)
{
    struct bulle_error error;
    struct bulle_status status = {.size = sizeof status};
    bulle_job *job = start(arguments, &error);
    require(job && bulle_wait(job, -1, &status, &error) == 1, error.message);
    bulle_release(job);
    return status.exit_code;
}

/* Some are refused, and some abandoned. */
static void *launch(void *count)
{
    for (long i = 0; i < *(long *)count; i++) {
        if (i % 16 == 1)
            REQUIRE(!start(WORDS("/missing"), NULL));
        else if (i % 16 == 2)
            bulle_release(start(WORDS("/bin/sleep", "600"), NULL));
        else
            REQUIRE(run(WORDS(i % 2 ? "/bin/false" : "/bin/true")) == i % 2);
    }
    return NULL;
}

static long count_entries(const char *name)
{
    long count = 0;
    DIR *directory = opendir(name);
    require(directory, name);
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

/* 0 if the file is empty. */
static long first_number(const char *name)
{
    char text[64] = "";
    int file = open(name, O_RDONLY);
    require(read(file, text, sizeof text - 1) >= 0, name);
    close(file);
    return strtol(text, NULL, 10);
}

/* Our id for the process that writes next. A session may have ids of its own before Linux 6.12. */
static pid_t find_sender(int socket)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))];
    struct ucred sender;
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    REQUIRE(recvmsg(socket, &message, 0) == 1 && message.msg_controllen);
    memcpy(&sender, CMSG_DATA((struct cmsghdr *)control), sizeof sender);
    return sender.pid;
}

static long find_launcher(void)
{
    char name[64], text[512] = "";
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    REQUIRE(setsockopt(ends[0], SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0);
    struct bulle_command command = {sizeof command, WORDS("/bin/sh", "-c", "echo; exec sleep 600"),
                                    .descriptors = &(struct bulle_descriptor){ends[1], 1},
                                    .descriptor_count = 1};
    bulle_job *job = bulle_spawn(sandbox, &command, NULL);
    REQUIRE(job);
    close(ends[1]);
    snprintf(name, sizeof name, "/proc/%d/stat", find_sender(ends[0]));
    close(ends[0]);
    int file = open(name, O_RDONLY);
    REQUIRE(read(file, text, sizeof text - 1) > 0);
    close(file);
    bulle_release(job);
    return strtol(strrchr(text, ')') + strlen(") S "), NULL, 10);
}

struct holdings {
    long own_descriptors, own_bytes, descriptors, pages;
};

static struct holdings launch_and_measure(long launcher, long count)
{
    char name[64];
    pthread_t threads[THREADS];
    count /= THREADS;
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, launch, &count) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    snprintf(name, sizeof name, "/proc/%ld/task/%ld/children", launcher, launcher);
    for (int tries = 0; first_number(name); tries++) {
        require(tries < 3000, "the launcher still has a child");
        usleep(10000);
    }
    struct holdings held = {count_entries("/proc/self/fd"),
                            .own_bytes = (long)mallinfo2().uordblks};
    snprintf(name, sizeof name, "/proc/%ld/fd", launcher);
    held.descriptors = count_entries(name);
    snprintf(name, sizeof name, "/proc/%ld/statm", launcher);
    held.pages = first_number(name);
    dprintf(report, "caller: %ld descriptors, %ld bytes; launcher: %ld descriptors, %ld pages\n",
            held.own_descriptors, held.own_bytes, held.descriptors, held.pages);
    return held;
}

static void launch_many(char **words)
{
    bool is_session = !strcmp(words[0], "session");
    long at_first = count_entries("/proc/self/fd");
    path = (struct bulle_parameter){"in", words[2]};
    path_count = !is_session;
    open_sandbox(words[1], is_session ? BULLE_SESSION : 0);
    long launcher = find_launcher();
    struct holdings before = launch_and_measure(launcher, WARM_UP),
                    after = launch_and_measure(launcher, strtol(words[3], NULL, 10));
    REQUIRE(after.own_descriptors == before.own_descriptors);
    REQUIRE(after.own_bytes <= before.own_bytes + SLACK_BYTES);
    /* It may not have closed the last job's channel yet. */
    REQUIRE(after.descriptors <= before.descriptors + 1);
    REQUIRE(after.pages <= before.pages + SLACK_PAGES);
    bulle_close(sandbox);
    REQUIRE(count_entries("/proc/self/fd") == at_first);
}

static void show_refusal(const void *made, const struct bulle_error *error)
{
    REQUIRE(!made);
    dprintf(report, "%d %s\n", error->status, error->message);
}

static void make_mistakes(const char *blob)
{
    struct bulle_error error;
    struct {
        struct bulle_options known;
        long unknown;
    } later = {{.size = sizeof later}, 1};
    show_refusal(bulle_open(NULL, NULL, &error), &error);
    show_refusal(bulle_open(blob, &(struct bulle_options){0}, &error), &error);
    show_refusal(bulle_open(blob, &later.known, &error), &error);
    later.unknown = 0;
    later.known.flags = 1 << 20;
    show_refusal(bulle_open(blob, &later.known, &error), &error);
    later.known = (struct bulle_options){sizeof later, .programs = "/missing"};
    show_refusal(bulle_open(blob, &later.known, &error), &error);
    open_sandbox(blob, 0);
    struct bulle_descriptor negative = {STDIN_FILENO, -1};
    struct bulle_command command = {sizeof command, WORDS("touch", "started"),
                                    .descriptors = &negative, .descriptor_count = 1};
    show_refusal(bulle_spawn(sandbox, &command, &error), &error);
    bulle_stop(sandbox);
    show_refusal(start(command.arguments, &error), &error);
    bulle_close(sandbox);
}

static void *check_streams(void *unused)
{
    for (int i = 0; i < 10; i++)
        REQUIRE(run(WORDS("sh", "-c", "for n in 0 1 2; do [ -c /dev/fd/$n ] || exit 1; done")) ==
                0);
    return unused;
}

/* The child uses the sandbox, lets go of it, and leaves the parent's job running. */
static void check_fork(void)
{
    int status;
    bulle_job *job = start(WORDS("sleep", "600"), NULL);
    pid_t child = fork();
    if (child == 0) {
        int code = run(WORDS("sh", "-c", "exit 7"));
        bulle_release(job);
        bulle_close(sandbox);
        _exit(code);
    }
    REQUIRE(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
    REQUIRE(run(WORDS("true")) == 0 && bulle_wait(job, 0, NULL, NULL) == 0);
    REQUIRE(bulle_signal(job, SIGTERM) == 0 && bulle_wait(job, -1, NULL, NULL) == 1);
    REQUIRE(bulle_signal(job, SIGTERM) == -1);
    bulle_release(job);
}

static void be_awkward(const char *blob)
{
    pthread_t threads[4];
    report = dup(STDOUT_FILENO);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        close(stream);
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){48, 48}) == 0);
    signal(SIGCHLD, SIG_IGN);
    open_sandbox(blob, 0);
    for (int i = 0; i < 4; i++)
        REQUIRE(pthread_create(&threads[i], NULL, check_streams, NULL) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    bulle_close(sandbox);
    REQUIRE(signal(SIGCHLD, SIG_DFL) == SIG_IGN && fcntl(STDIN_FILENO, F_GETFD) < 0);

    /* As the first process of a container, which would be left a zombie. */
    REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0);
    open_sandbox(blob, 0);
    check_fork();
    bulle_close(sandbox);
    REQUIRE(waitpid(-1, NULL, WNOHANG) < 0);
}

int main(int count, char **words)
{
    if (count == 6 && !strcmp(words[1], "many"))
        launch_many(words + 2);
    else if (count == 3 && !strcmp(words[1], "mistakes"))
        make_mistakes(words[2]);
    else if (count == 3 && !strcmp(words[1], "awkward"))
        be_awkward(words[2]);
    else
        return 2;
    return 0;
}
