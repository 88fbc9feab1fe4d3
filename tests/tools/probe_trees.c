/* A process tree that is hard to end. All of it shares a lock on the file "alive", which shows
 * whether any is left, in whatever namespace. It ends itself once that file is removed, or else
 * after a minute, and then leaves the file "expired". */
#include "tests/tools/probe.h"

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LIFETIME_SECONDS = 60, MOST_LINKS = 8000, MEMBERS = 3 };

struct tree {
    int lock, ready[2];
    time_t end;
};

static void mark(const char *name)
{
    close(open(name, O_WRONLY | O_CREAT, 0600));
}

static void on_terminate(int number)
{
    (void)number;
    mark("terminated");
    _exit(0);
}

static _Noreturn void expire(void)
{
    mark("expired");
    _exit(0);
}

static void pause_briefly(const struct tree *tree, useconds_t microseconds)
{
    struct stat status;
    if (fstat(tree->lock, &status) < 0 || !status.st_nlink)
        _exit(0);
    if (time(NULL) > tree->end)
        expire();
    usleep(microseconds);
}

static _Noreturn void linger(const struct tree *tree)
{
    for (;;)
        pause_briefly(tree, 50000);
}

/* Each link has a new id, so a list of processes is soon out of date. The bound keeps the links
 * from using up the ids if nothing reaps them. */
static _Noreturn void run_chain(const struct tree *tree)
{
    for (int link = 0; link < MOST_LINKS; link++) {
        if (fork() > 0)
            _exit(0);
        pause_briefly(tree, 1000);
    }
    expire();
}

static void add_member(const struct tree *tree, void (*on_term)(int),
                       void (*live)(const struct tree *))
{
    if (fork() != 0)
        return;
    signal(SIGTERM, on_term);
    if (setsid() < 0 || write(tree->ready[1], "", 1) != 1)
        _exit(1);
    close(tree->ready[1]);
    live(tree);
}

/* tree exit|stay|STOP|KILL: what the main process does once the file "ready" is there. The signals
 * go to its parent and its process group, so start it in a session of its own. */
static long grow_tree(char **then)
{
    struct tree tree = {.lock = open("alive", O_RDWR | O_CREAT, 0600),
                        .end = time(NULL) + LIFETIME_SECONDS};
    int number = !strcmp(*then, "STOP") ? SIGSTOP : !strcmp(*then, "KILL") ? SIGKILL : 0;
    pid_t parent = getppid();
    char byte;
    if (flock(tree.lock, LOCK_EX | LOCK_NB) < 0 || pipe(tree.ready) < 0)
        return -1;
    add_member(&tree, on_terminate, linger);
    add_member(&tree, SIG_IGN, linger);
    add_member(&tree, SIG_IGN, run_chain);
    close(tree.ready[1]);
    for (int member = 0; member < MEMBERS; member++)
        if (read(tree.ready[0], &byte, 1) != 1)
            return -1;
    mark("ready");
    if (!strcmp(*then, "exit"))
        return 0;
    if (number) {
        kill(parent, number);
        kill(0, number);
    }
    linger(&tree);
}

/* tree-gone now|soon */
static long check_tree_gone(char **when)
{
    int lock = open("alive", O_RDONLY);
    alarm(LIFETIME_SECONDS / 2);
    return lock < 0 ? -1 : flock(lock, LOCK_EX | (strcmp(*when, "now") ? 0 : LOCK_NB));
}

const struct action tree_actions[] = {
    {"tree", 1, grow_tree},
    {"tree-gone", 1, check_tree_gone},
    {0},
};
