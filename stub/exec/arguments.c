/* The stub's command line. Nothing on it can add a grant beyond the blob's bounds. */
#include "stub/exec/launch.h"
#include "stub/system/events.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: bulle-exec [-C DIR] [--cwd DIR] [--digest HEX] [--keep-fd N]... [--quiet] "
    "[--status-fd N] [--strict] [--with NAME=PATH]... FILE [-- COMMAND...]";

static _Noreturn void print(const char *text)
{
    must(write(STDOUT_FILENO, text, strlen(text)), "write to standard output");
    _exit(0);
}

/* If the next argument is the option `name`, steps over it and returns its value. */
static const char *take_option(char ***arguments, const char *name)
{
    size_t size = strlen(name);
    if (strncmp(**arguments, name, size) != 0)
        return NULL;
    if ((**arguments)[size])
        return (**arguments)[size] == '=' ? **arguments + size + 1 : NULL;
    if (!*++*arguments)
        die(STATUS_USAGE, "%s needs a value; %s", name, usage);
    return **arguments;
}

static int parse_descriptor(const char *text)
{
    int number = 0;
    const char *at = text;
    for (; *at >= '0' && *at <= '9' && at < text + 9; at++)
        number = number * 10 + (*at - '0');
    if (*at || at == text)
        die(STATUS_USAGE, "\"%s\" is not a descriptor number", text);
    return number;
}

static const char *parse_digest(const char *text)
{
    if (strlen(text) != 64 || strspn(text, "0123456789abcdefABCDEF") != 64)
        die(STATUS_USAGE, "--digest takes 64 hexadecimal digits, as sha256sum prints them");
    return text;
}

static void keep(struct launch *launch, const char *text)
{
    if (launch->kept_count == LAUNCH_MOST_KEPT)
        die(STATUS_USAGE, "at most %u descriptors can be kept", LAUNCH_MOST_KEPT);
    launch->kept[launch->kept_count++] = parse_descriptor(text);
}

const char *launch_absolute_path(const char *path)
{
    char start[BLOB_PATH_SIZE];
    if (*path == '/')
        return path;
    must(getcwd(start, sizeof start) ? 0 : -1, "find the current directory");
    return make_path("%s/%s", start, path);
}

static void give_path(struct launch *launch, const char *text)
{
    const char *path = strchr(text, '=');
    if (!path || !*++path)
        die(STATUS_USAGE, "--with \"%s\": expected NAME=PATH", text);
    launch->given_paths[launch->given_count++] =
        *path == '/' ? text
                     : make_path("%s%s",
                                 (char *)memcpy(reserve((size_t)(path - text) + 1), text,
                                                (size_t)(path - text)),
                                 launch_absolute_path(path));
}

static int status_descriptor;

static void write_refusal(enum status status, const char *message)
{
    event_write_refusal_json(status_descriptor, (int)status, message);
}

static void report_status_on(struct launch *launch, const char *text)
{
    int descriptor = parse_descriptor(text), flags = fcntl(descriptor, F_GETFL);
    if (descriptor <= STDERR_FILENO || flags < 0 || !(flags & (O_WRONLY | O_RDWR)))
        die(STATUS_USAGE, "--status-fd %s: expected a descriptor above 2 that is open for writing",
            text);
    launch->status_descriptor = status_descriptor = descriptor;
    runtime_on_failure = write_refusal;
}

static void parse_one(struct launch *launch, char ***arguments)
{
    const char *word = **arguments, *value;
    if ((value = take_option(arguments, "-C")))
        launch->directory = value;
    else if ((value = take_option(arguments, "--digest")))
        launch->digest = parse_digest(value);
    else if ((value = take_option(arguments, "--keep-fd")))
        keep(launch, value);
    else if ((value = take_option(arguments, "--fd")))
        launch->descriptor = parse_descriptor(value);
    else if ((value = take_option(arguments, "--with")))
        give_path(launch, value);
    else if ((value = take_option(arguments, "--cwd")))
        launch->start_directory = launch_absolute_path(value);
    else if ((value = take_option(arguments, "--status-fd")))
        report_status_on(launch, value);
    else if (!strcmp(word, "--quiet"))
        runtime_volume = RUNTIME_SAYS_NO_NOTES;
    else if (!strcmp(word, "--strict"))
        launch->strict = true;
    else if (!strcmp(word, "--help") || !strcmp(word, "-h"))
        print(make_path("%s\nEnforces a policy blob made by bullec. See bulle-exec(1).\n", usage));
    else if (!strcmp(word, "--version"))
        print(make_path("bulle-exec " BULLE_VERSION " (blob format %u)\n", BLOB_VERSION));
    else if (*word == '-')
        die(STATUS_USAGE, "unknown option \"%s\"; %s", word, usage);
    else if (launch->file)
        die(STATUS_USAGE, "unexpected \"%s\": put -- before the command", word);
    else
        launch->file = word;
}

void launch_parse_arguments(struct launch *launch, char **arguments)
{
    size_t count = 0;
    while (arguments[count])
        count++;
    launch->given_paths = reserve(count * sizeof(char *));
    launch->descriptor = -1;
    for (; *arguments && strcmp(*arguments, "--") != 0; arguments++)
        parse_one(launch, &arguments);
    if ((launch->file != NULL) + (launch->descriptor >= 0) + (launch->blob.bytes != NULL) != 1)
        die(STATUS_USAGE, "%s", usage);
    if (*arguments && arguments[1])
        launch->command = arguments + 1;
}
