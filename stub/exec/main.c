/* bulle-exec: reads a blob, confines itself as the blob says, and becomes the command. */
#include "stub/exec/enforce.h"

int main(int count, char **arguments, char **environment)
{
    enforce_and_exec(NULL, arguments + (count > 0), environment);
}
