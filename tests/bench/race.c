/* race ROUNDS LABEL COMMAND... [::: LABEL COMMAND...]...
 *
 * Times whole processes, one run of each command a round, so that whatever else the machine does
 * falls on all alike. Prints each median, its ratio to the first command's, and the peak memory. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_RACERS = 32, MOST_ROUNDS = 5000 };

struct racer {
    char **words;
    double milliseconds[MOST_ROUNDS];
    long peak;
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void run(struct racer *racer, long round, const posix_spawn_file_actions_t *quiet)
{
    pid_t child;
    int status = -1;
    struct rusage usage = {0};
    double start = now();
    if (posix_spawn(&child, racer->words[1], quiet, NULL, racer->words + 1, environ) == 0)
        wait4(child, &status, 0, &usage);
    racer->milliseconds[round] = now() - start;
    racer->peak = usage.ru_maxrss > racer->peak ? usage.ru_maxrss : racer->peak;
    if (status != 0) {
        fprintf(stderr, "race: \"%s\" failed with wait status %d\n", racer->words[0], status);
        exit(1);
    }
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int count, char **arguments)
{
    static struct racer racers[MOST_RACERS];
    long rounds = count > 3 ? strtol(arguments[1], NULL, 10) : 0, size = 0;
    if (rounds < 1 || rounds > MOST_ROUNDS)
        return 2;
    for (int i = 1; i < count && size < MOST_RACERS; i++) {
        if (i == 1 || strcmp(arguments[i], ":::") == 0) {
            arguments[i] = NULL;
            racers[size++].words = arguments + i + 1;
        }
    }
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    /* A command is slowed by what the one before left the kernel to clean up, so the order varies.
     */
    unsigned short seed[3] = {1, 2, 3};
    for (long round = 0; round < rounds; round++) {
        long order[MOST_RACERS] = {0};
        for (long i = 0; i < size; i++) {
            long other = nrand48(seed) % (i + 1);
            order[i] = order[other];
            order[other] = i;
        }
        for (long i = 0; i < size; i++)
            run(&racers[order[i]], round, &quiet);
    }
    for (struct racer *racer = racers; racer < racers + size; racer++) {
        qsort(racer->milliseconds, (size_t)rounds, sizeof(double), compare);
        printf("  %-44s %9.3f ms %7.2fx %8.1f MiB\n", racer->words[0],
               racer->milliseconds[rounds / 2],
               racer->milliseconds[rounds / 2] / racers[0].milliseconds[rounds / 2],
               (double)racer->peak / 1024);
    }
    return 0;
}
