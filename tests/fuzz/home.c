#include "tests/fuzz/home.h"

#include "compiler/bulle/gate/gate.h"
#include "compiler/host/write.h"
#include "tests/fuzz/targets.h"

#include <fcntl.h>
#include <unistd.h>

static struct arena lasting_arena;
static struct report lasting_report;
static struct host lasting;
static const char *home;

static void remove_home(void)
{
    write_remove_tree(&lasting, home);
}

static void make_home(void)
{
    static char *environment[] = {NULL, NULL, "PATH=/usr/bin:/bin", NULL};
    lasting_report = report_start(&lasting_arena, "bulle");
    lasting = host_start(&lasting_report, environ);
    require((home = write_temporary_directory(&lasting)));
    atexit(remove_home);
    environment[0] = text_concat(&lasting_arena, "HOME=", home);
    lasting.environment = environment;
    lasting.directory = path_join(&lasting_arena, home, "work");
    environment[1] = text_concat(&lasting_arena, "CLAUDE_PROJECT_DIR=", lasting.directory);
    require(write_directories(&lasting, lasting.directory));
}

struct host home_host(struct report *report)
{
    if (!home)
        make_home();
    struct host host = host_start(report, lasting.environment);
    host.directory = lasting.directory;
    return host;
}

const char *home_write(struct host *host, const char *name, const char *bytes, size_t size)
{
    const char *path = path_join(host->arena, home, name);
    require(write_directories(host, path_parent(host->arena, path)));
    unlink(path);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    require(file >= 0 && write_all(file, bytes, size) && close(file) == 0);
    return path;
}

struct command_line home_command_line(struct report *report, const char *const *words)
{
    struct command_line line;
    require(command_line_parse(report, (char *const *)words, &line));
    return line;
}

const struct gate *home_gate(void)
{
    static struct command_line line;
    static struct gate gate;
    if (!home)
        make_home();
    if (!gate.workspace)
        require(
            command_line_parse(&lasting_report, (char *[]){"gate", "tool,offline", NULL}, &line) &&
            gate_open(&lasting, &line, true, &gate));
    return &gate;
}
