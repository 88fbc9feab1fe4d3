#include "compiler/host/terminal.h"

#include "compiler/host/write.h"

#include <fcntl.h>
#include <strings.h>
#include <termios.h>
#include <unistd.h>

int terminal_open(void)
{
    return open("/dev/tty", O_RDWR | O_CLOEXEC | O_NOCTTY);
}

static int choose(const char *line, size_t size, const char *choices)
{
    for (const char *at = choices; size && *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if ((size == 1 || size == length) && strncasecmp(line, at, size) == 0)
            return *at;
        at += length;
    }
    return 0;
}

int terminal_ask(int terminal, const char *question, const char *choices)
{
    char line[32], letter;
    size_t size = 0;
    /* What was typed before the question was shown is no answer to it. */
    tcflush(terminal, TCIFLUSH);
    if (!write_all(terminal, question, strlen(question)))
        return -1;
    /* A byte at a time, so that what is typed next is left for the command. */
    while (read(terminal, &letter, 1) == 1) {
        if (letter == '\n' || letter == '\r')
            return choose(line, size, choices);
        if (size < sizeof line)
            line[size++] = letter;
    }
    return -1;
}
