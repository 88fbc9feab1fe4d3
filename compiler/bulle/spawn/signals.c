/* Keeps a waiting parent from coming between the user and the command. */
#include "compiler/bulle/spawn/spawn.h"

#include "stub/system/status.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>
#if defined(__linux__)
#include <sys/prctl.h>
#endif

static const int relayed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
enum { RELAYED_COUNT = sizeof relayed / sizeof *relayed };

static struct sigaction before[RELAYED_COUNT];
static volatile sig_atomic_t child, signalled;

/* A signal with no sender is the terminal's, and the child has had it too. */
static void pass_on(int number, siginfo_t *information, void *context)
{
    int error = errno;
    (void)context;
    signalled = 1;
    if (child > 1 && (information->si_pid || number == SIGHUP))
        kill(child, number);
    errno = error;
}

static void die_with(pid_t parent)
{
#if defined(__linux__)
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
#endif
    if (getppid() != parent)
        _exit(STATUS_SETUP);
}

int signals_fork_relaying(void)
{
    sigset_t all, mask;
    pid_t parent = getpid();

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask);
    child = fork();

    if (child == 0)
        die_with(parent);
    for (size_t i = 0; child > 0 && i < RELAYED_COUNT; i++)
        sigaction(relayed[i],
                  &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART},
                  &before[i]);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return child;
}

bool signals_stop_relaying(void)
{
    for (size_t i = 0; child > 0 && i < RELAYED_COUNT; i++)
        sigaction(relayed[i], &before[i], NULL);
    child = 0;
    return signalled;
}
