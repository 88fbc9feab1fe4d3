#include "compiler/host/terminal.h"

#include "compiler/host/write.h"

#include <fcntl.h>
#include <unistd.h>

int terminal_open(void)
{
    return open("/dev/tty", O_RDWR | O_CLOEXEC | O_NOCTTY);
}

int terminal_ask(int terminal, const char *question, const char *choices)
{
    char letter;
    int first = 0;
    bool plain = true;
    if (!write_all(terminal, question, strlen(question)))
        return -1;
    /* A byte at a time, so that what is typed next is left for the command. */
    while (read(terminal, &letter, 1) == 1) {
        if (letter == '\n' || letter == '\r')
            return plain && first && strchr(choices, first) ? first : 0;
        plain &= (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z';
        first = first ? first : letter | 0x20;
    }
    return -1;
}
