# shellcheck shell=bash
# Builds small ELF files whose dependencies a test chooses.

# library DIRECTORY NAME LINKER-ARGUMENT...
library() {
    needs cc
    mkdir -p "$1"
    cc -shared -fPIC -o "$1/lib$2.so" "-Wl,--no-as-needed,-soname,lib$2.so" "${@:3}" -xc - <<<"int $2;"
}

# program PATH LINKER-ARGUMENT...: it opens the file named by its argument, if it has one.
program() {
    needs cc
    mkdir -p "$(dirname "$1")"
    cc -o "$1" -Wl,--no-as-needed "${@:2}" -xc - <<'C'
#include <stdio.h>
int main(int count, char **words)
{
    return count > 1 && !fopen(words[1], "r") ? perror(words[1]), 1 : 0;
}
C
}
