/* relay COMMAND...: linked as bulle is, and only execs. It stands for a bulle whose compiling is
 * free. */
#include <unistd.h>

int main(int count, char **arguments)
{
    return count < 2 || execv(arguments[1], arguments + 1) < 0;
}
