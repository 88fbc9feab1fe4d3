/* A static library has no place of its own to find the programs from. So this file is a member of
 * the archive by itself, which "make install" compiles anew with the prefix. */
#include "stub/library/library.h"

const char *bulle_programs_directory(void)
{
    return BULLE_PROGRAMS;
}
