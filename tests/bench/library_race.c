/* library-race ROUNDS [LABEL jobs|session BLOB PATHS]...
 *
 * Times /usr/bin/true through libbulle and through posix_spawn, from this one program, each once a
 * round in a changing order. PATHS is "", or NAME=PATH with commas between. */
#include "stub/library/bulle.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_RACERS = 8, MOST_ROUNDS = 5000, MOST_PATHS = 8 };

static const char *const arguments[] = {"/usr/bin/true", NULL};

struct racer {
    const char *label;
    bulle_sandbox *sandbox; /* NULL for posix_spawn */
    struct bulle_parameter paths[MOST_PATHS];
    size_t path_count;
    double milliseconds[MOST_ROUNDS];
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static _Noreturn void fail(const struct racer *racer, const char *message)
{
    fprintf(stderr, "library-race: %s: %s\n", racer->label, message);
    exit(1);
}

static void run(const struct racer *racer)
{
    struct bulle_error error = {.message = "the command failed"};
    struct bulle_status status = {sizeof status, .exit_code = -1};
    struct bulle_command command = {sizeof command, arguments, .parameters = racer->paths,
                                    .parameter_count = racer->path_count};
    pid_t child;
    if (racer->sandbox) {
        bulle_job *job = bulle_spawn(racer->sandbox, &command, &error);
        if (job)
            bulle_wait(job, -1, &status, &error);
        bulle_release(job);
    } else if (posix_spawn(&child, *arguments, NULL, NULL, (char **)arguments, environ) == 0) {
        waitpid(child, &status.exit_code, 0);
    }
    if (status.exit_code)
        fail(racer, error.message);
}

static void enter(struct racer *racer, char **words)
{
    struct bulle_error error;
    struct bulle_options options = {sizeof options,
                                    .flags = strcmp(words[1], "session") ? 0 : BULLE_SESSION};
    racer->label = words[0];
    if (!(racer->sandbox = bulle_open(words[2], &options, &error)))
        fail(racer, error.message);
    for (char *path; racer->path_count < MOST_PATHS && (path = strsep(&words[3], ",")) && *path;) {
        const char *name = strsep(&path, "=");
        racer->paths[racer->path_count++] = (struct bulle_parameter){name, path};
    }
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int count, char **words)
{
    static struct racer racers[MOST_RACERS] = {{.label = "posix_spawn"}};
    long rounds = count > 1 ? strtol(words[1], NULL, 10) : 0, size = 1;
    unsigned short seed[3] = {1, 2, 3};
    if (rounds < 1 || rounds > MOST_ROUNDS)
        return 2;
    for (int i = 2; i + 3 < count && size < MOST_RACERS; i += 4)
        enter(&racers[size++], words + i);
    for (long round = 0; round < rounds; round++) {
        for (long i = 0, first = nrand48(seed); i < size; i++) {
            struct racer *racer = &racers[(first + i) % size];
            double start = now();
            run(racer);
            racer->milliseconds[round] = now() - start;
        }
    }
    for (struct racer *racer = racers; racer < racers + size; racer++) {
        qsort(racer->milliseconds, (size_t)rounds, sizeof(double), compare);
        printf("  %-44s %9.3f ms %7.2fx\n", racer->label, racer->milliseconds[rounds / 2],
               racer->milliseconds[rounds / 2] / racers->milliseconds[rounds / 2]);
        bulle_close(racer->sandbox);
    }
    return 0;
}
