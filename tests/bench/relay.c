/* relay BLOB: linked as bulle is, and only enforces. It stands for a bulle whose compiling is free.
 */
#include "stub/exec/enforce.h"

int main(int count, char **arguments, char **environment)
{
    enforce_and_exec(NULL, arguments + (count > 0), environment);
}
