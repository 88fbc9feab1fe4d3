/* libbulle is a client of a launcher, which does all the enforcing. */
#pragma once

#include "stub/library/bulle.h"
#include "stub/system/launcher/client.h"

#include <sys/types.h>

#define EXPORTED __attribute__((visibility("default")))

struct bulle_sandbox {
    struct launcher_client client;
    pid_t opener; /* which alone ends it; 0 if it was attached */
    bool is_quiet;
    char *warnings, *last_warnings; /* the second is NULL until it is stopped */
};

/* The directory of bulle-supervisor. programs_shared.c and programs_static.c each define it. */
const char *bulle_programs_directory(void);

/* arguments.c */

/* Copies a failure out. Returns NULL. */
void *library_fail(struct bulle_error *error, const struct event *failure);
/* Copies the caller's structure into ours, which has been zeroed and may be of another version. */
bool library_take(void *own, size_t own_size, const void *given, struct event *failure);
/* `prefix`, and a path made absolute, in new memory. NULL with errno set if that fails. */
char *library_absolute(const char *prefix, const char *separator, const char *path);
/* "NAME=PATH" for each, up to a NULL. Free it with the next. */
char **library_given_paths(const struct bulle_parameter *parameters, size_t count,
                           struct event *failure);
void library_free_texts(char **texts);
