#include "stub/library/library.h"
#include "stub/system/launcher/sessions.h"
#include "stub/system/status.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *kind_of(unsigned flags)
{
    return flags & BULLE_SESSION ? "session" : flags & BULLE_SHARE_TEMP ? "shared-temp" : "jobs";
}

static const char **add_option(const char **next, const char *name, const char *value)
{
    if (value) {
        *next++ = name;
        *next++ = value;
    }
    return next;
}

static bool start(const char *blob, const struct bulle_options *options, char **given_paths,
                  struct launcher_client *client, struct event *failure)
{
    char supervisor[PATH_MAX];
    const char **arguments = calloc(2 * options->parameter_count + 8, sizeof *arguments),
               **next = arguments;
    if (!arguments)
        return launcher_fail(failure, STATUS_SETUP, "out of memory");
    snprintf(supervisor, sizeof supervisor, "%s/bulle-supervisor",
             options->programs ? options->programs : bulle_programs_directory());
    *next++ = blob;
    next = add_option(add_option(next, "-C", options->workspace), "--digest", options->digest);
    for (; *given_paths; given_paths++)
        next = add_option(next, "--with", *given_paths);
    *next = options->flags & BULLE_STRICT ? "--strict" : NULL;
    bool has_started = launcher_start(
        &(struct launcher_options){supervisor, kind_of(options->flags), 0, -1, arguments, environ},
        client, failure);
    free(arguments);
    return has_started;
}

static char *read_notes(int notes, size_t start)
{
    struct stat status = {0};
    size_t size = notes >= 0 && fstat(notes, &status) == 0 && (size_t)status.st_size > start
                      ? (size_t)status.st_size - start
                      : 0;
    char *text = calloc(size + 1, 1);
    if (text && size && pread(notes, text, size, (off_t)start) < 0)
        *text = '\0';
    return text;
}

static bulle_sandbox *new_sandbox(struct bulle_sandbox made, struct bulle_error *error)
{
    struct event failure;
    bulle_sandbox *sandbox = malloc(sizeof *sandbox);
    made.warnings = read_notes(made.opener ? made.client.notes : -1, 0);
    if (sandbox && made.warnings)
        return memcpy(sandbox, &made, sizeof made);
    free(sandbox);
    free(made.warnings);
    launcher_disconnect(&made.client, made.opener);
    launcher_fail(&failure, STATUS_SETUP, "out of memory");
    return library_fail(error, &failure);
}

static bool check_options(const char *blob, const struct bulle_options *options,
                          struct event *failure)
{
    if (!blob || !*blob)
        return launcher_fail(failure, STATUS_USAGE, "no blob is named");
    if (options->flags & ~(unsigned)(BULLE_STRICT | BULLE_QUIET | BULLE_SHARE_TEMP | BULLE_SESSION))
        return launcher_fail(failure, STATUS_USAGE,
                             "a flag is set that this libbulle does not know");
    return !options->parameter_count || options->flags & BULLE_SESSION ||
           launcher_fail(failure, STATUS_USAGE,
                         "outside a session, parameters are given with each job");
}

EXPORTED bulle_sandbox *bulle_open(const char *blob, const struct bulle_options *given,
                                   struct bulle_error *error)
{
    struct bulle_options options = {0};
    struct launcher_client client;
    struct event failure;
    if (!library_take(&options, sizeof options, given, &failure) ||
        !check_options(blob, &options, &failure))
        return library_fail(error, &failure);
    /* So that a name with a dash is not taken for an option. */
    char *path = library_absolute("", "", blob);
    if (!path) {
        launcher_fail(&failure, STATUS_POLICY, "cannot open %s: %m", blob);
        return library_fail(error, &failure);
    }
    char **given_paths = library_given_paths(options.parameters, options.parameter_count, &failure);
    bool has_started = given_paths && start(path, &options, given_paths, &client, &failure);
    library_free_texts(given_paths);
    free(path);
    return has_started
               ? new_sandbox((struct bulle_sandbox){client, getpid(),
                                                    .is_quiet = options.flags & BULLE_QUIET},
                             error)
               : library_fail(error, &failure);
}

EXPORTED bulle_sandbox *bulle_attach(const char *name, struct bulle_error *error)
{
    struct session session;
    struct event failure;
    return session_attach(environ, name ? name : "", &session, &failure)
               ? new_sandbox((struct bulle_sandbox){.client = session.client}, error)
               : library_fail(error, &failure);
}

EXPORTED const char *bulle_digest(const bulle_sandbox *sandbox)
{
    return sandbox->client.digest;
}

EXPORTED const char *bulle_warnings(const bulle_sandbox *sandbox)
{
    return sandbox->warnings;
}

EXPORTED const char *bulle_stop(bulle_sandbox *sandbox)
{
    if (sandbox->opener == getpid() && !sandbox->last_warnings) {
        launcher_end(&sandbox->client);
        sandbox->last_warnings = read_notes(sandbox->client.notes, strlen(sandbox->warnings));
    }
    return sandbox->last_warnings ? sandbox->last_warnings : "";
}

EXPORTED void bulle_close(bulle_sandbox *sandbox)
{
    if (!sandbox)
        return;
    launcher_disconnect(&sandbox->client, sandbox->opener == getpid());
    free(sandbox->warnings);
    free(sandbox->last_warnings);
    free(sandbox);
}
