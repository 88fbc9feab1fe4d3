#!/usr/bin/env bats
# Programs whose loader is musl's, which reads a list of directories in place of a cache.

load ../helpers

# build LINKER-ARGUMENT...: $TOP/program, which needs $TOP/libraries/libanswer.so and prints 42.
build() {
    needs musl-gcc
    mkdir -p "$TOP/libraries"
    musl-gcc -shared -fPIC -o "$TOP/libraries/libanswer.so" -xc - <<<'int answer = 42;'
    musl-gcc -o "$TOP/program" "$@" -xc - "-L$TOP/libraries" -lanswer <<'C'
#include <stdio.h>
extern int answer;
int main(int count, char **words)
{
    return count > 1 && !fopen(words[1], "r") ? perror(words[1]), 1 : printf("%d\n", answer) < 0;
}
C
}

# A loader below a prefix reads $LIST, in that prefix's etc.
build_with_own_loader() {
    local loader
    loader=$TOP/prefix/lib/ld-musl-$(uname -m).so.1 LIST=$TOP/prefix/etc/ld-musl-$(uname -m).path
    build "-Wl,--dynamic-linker=$loader"
    mkdir -p "$TOP/prefix/lib" "$TOP/prefix/etc"
    cp "/lib/${loader##*/}" "$loader"
    printf '%s\n' /absent "/none:$TOP/libraries" >"$LIST"
}

@test "a library is found through the list in /etc, even for a program in the workspace" {
    needs bwrap
    needs_namespaces
    build
    local list
    list=/etc/ld-musl-$(uname -m).path
    [[ -f $list ]] || skip "$list is missing"
    echo "$TOP/libraries" >"$TOP/list"
    mv "$TOP/program" .
    works bwrap --dev-bind / / --ro-bind "$TOP/list" "$list" bulle -- ./program
    prints_exactly 42
}

@test "a loader below a prefix has its own list, and only the library is granted" {
    build_with_own_loader
    touch "$TOP/libraries/other"
    works "$TOP/program" "$TOP/libraries/other"
    works bulle -- "$TOP/program"
    prints_exactly 42
    denied bulle -- "$TOP/program" "$TOP/libraries/other"
}

@test "a list that the policy can write grants nothing" {
    build_with_own_loader
    exits 127 bulle --rw "$LIST" -- "$TOP/program"
    says "libanswer.so is not granted"
    works bulle --rw "$LIST" --ro "$TOP/libraries" -- "$TOP/program"
}
