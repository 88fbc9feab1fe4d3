/* Runs another program and waits for it: git, or a tool that is asked where it keeps its files. */
#pragma once

#include "compiler/host/host.h"

struct run {
    text_list arguments;          /* the first is a path */
    const text_list *environment; /* NULL for ours */
    const char *directory;        /* NULL for ours */
    struct buffer *output;        /* collects standard output; NULL to inherit it */
    struct buffer *errors;        /* likewise for standard error. Needs `output`. */
    const char *input;            /* a file for standard input; NULL to inherit it */
    bool detached;                /* a signal to our process group does not reach it */
    bool output_to_error;         /* sends standard output to standard error instead */
    bool silent;                  /* standard input and error are /dev/null */
    int milliseconds;             /* then it is killed; 0 for no limit. Needs `output`. */
    const char *progress; /* said every second while it runs; may be NULL. Needs `output`. */
};

/* Once, before anything is opened or started. It undoes two things that a caller can leave us with.
 * If SIGCHLD is ignored, every child's status is lost. If a standard stream is closed, a file or
 * pipe of ours takes its number. What is put there instead closes on exec. */
void run_prepare_process(struct host *host);
/* Just before this process becomes the command, which inherits the caller's choice. */
void run_restore_sigchld(const struct host *host);

/* Returns the exit status, 128 + N for signal N, or 127 if it could not be started. */
int run_program(struct host *host, const struct run *run);

struct running {
    const struct run *run;
    int process, output, errors;
};

/* The two halves of run_program, so that programs can overlap. */
struct running run_start(struct host *host, const struct run *run);
int run_finish(struct host *host, struct running running);

/* The first executable of this name in a PATH's absolute directories, or NULL. */
const char *run_find(struct host *host, const char *search_path, const char *name);
/* The list as exec takes it. */
char *const *run_vector(struct arena *arena, const text_list *list);
int run_wait(int process);
