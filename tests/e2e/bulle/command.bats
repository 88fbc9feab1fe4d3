#!/usr/bin/env bats
# Finding the command, its interpreters and its libraries, and explaining an exec that failed.
# shellcheck disable=SC2016 # the sandboxed shell or the loader expands these

load ../helpers
load libraries

@test "an interpreter is granted directly, through env, and through env -S" {
    local line
    for line in '/bin/bash' ' /bin/bash -e' '/usr/bin/env bash' '/usr/bin/env -S bash -e' \
        '/usr/bin/env -S -u X A=b bash -e' '/usr/bin/env -Sbash -e'; do
        script program "#!$line" 'echo "${BASH_VERSION:+bash} $1"'
        works bulle offline -- ./program ran
        prints_exactly "bash ran"
    done
}

@test "a script with no shebang runs in sh" {
    script program 'echo "$1 $2"'
    works bulle -- ./program one two
    prints_exactly "one two"
}

@test "a chain of interpreters is followed, and grants nothing beside it" {
    script "$OUTSIDE/inner" '#!/bin/sh' 'read -r line <"$2"'
    script "$OUTSIDE/outer" "#!$OUTSIDE/inner"
    works bulle -- "$OUTSIDE/outer" "$OUTSIDE/outer"
    denied bulle -- "$OUTSIDE/outer" "$OUTSIDE/file"
}

@test "env finds an interpreter on a PATH that the policy does not pass" {
    script "$OUTSIDE/bin/language" '#!/bin/sh' 'echo interpreted'
    script "$OUTSIDE/program" '#!/usr/bin/env language'
    works env PATH="$OUTSIDE/bin:$PATH" bulle -- "$OUTSIDE/program"
    prints_exactly interpreted
}

@test "a script that interprets itself fails instead of looping" {
    script "$OUTSIDE/loop" "#!$OUTSIDE/loop"
    exits 126 timeout 20 bulle -- "$OUTSIDE/loop"
}

@test "a command is found in a --rox directory, and otherwise is not found" {
    script "$OUTSIDE/only-here" '#!/bin/sh' 'echo found'
    works bulle --rox "$OUTSIDE" -- only-here
    prints_exactly found
    exits 127 bulle -- only-here
    says "command not found"
    exits 127 bulle -- ""
    works bullec tool -o "$BLOB"
    exits 127 bulle-exec "$BLOB" -- only-here
    exits 2 bulle-exec "$BLOB"
    says "stores no command"
}

@test "stored arguments keep their bytes" {
    works bullec -o "$BLOB" -- printf '[%s]' '' 'a b' '$HOME' '*' -- $'\n'
    works bulle-exec "$BLOB"
    prints_exactly $'[][a b][$HOME][*][--][\n]'
}

@test "a failed exec names the program and the right" {
    script "$OUTSIDE/program" '#!/bin/sh'
    works bullec tool -o "$BLOB"
    exits 126 bulle-exec "$BLOB" -- "$OUTSIDE/program"
    says "$OUTSIDE/program lacks the read and execute rights"
    works bullec tool --ro "$OUTSIDE" -o "$BLOB"
    exits 126 bulle-exec "$BLOB" -- "$OUTSIDE/program"
    says "lacks the execute right; add --rox $OUTSIDE/program"
    works bullec tool --rox "$OUTSIDE/program" -o "$BLOB"
    works bulle-exec "$BLOB" -- "$OUTSIDE/program"
}

@test "so does one in a private view, where a mount withholds the right" {
    needs_namespaces
    mkdir "$HOME/tools" && script "$HOME/tools/program" '#!/bin/sh'
    works bullec tool --private --ro "$HOME/tools" -o "$BLOB"
    exits 126 bulle-exec "$BLOB" -- "$HOME/tools/program"
    says "lacks the execute right; add --rox $HOME/tools/program"
}

@test "a failed exec names the interpreter or the loader" {
    script "$OUTSIDE/program" '#!/bin/sh'
    works bullec --rox "$OUTSIDE" -o "$BLOB"
    exits 126 bulle-exec "$BLOB" -- "$OUTSIDE/program"
    says "its interpreter $(realpath /bin/sh) lacks"
    works bullec --rox /bin/sh -o "$BLOB"
    exits 126 bulle-exec "$BLOB" -- /bin/sh
    says "the dynamic loader /"
}

@test "a failed exec names a missing interpreter, or the file's mode" {
    script program '#!/no/such/interpreter'
    exits 127 bulle -- ./program
    says "its interpreter /no/such/interpreter: No such file"
    chmod -x program
    exits 126 bulle -- ./program
    says "check its mode"
}

@test "a binary that the kernel cannot run is not given to the shell" {
    printf '\177ELF\0\0\0\0\ntouch started\n' >program
    chmod +x program
    for policy in default tool; do
        exits 126 bulle "$policy" -- ./program
        says "Exec format error"
        [[ ! -e started ]]
    done
}

@test "RUNPATH with \$ORIGIN finds a library, and grants only that file" {
    library "$OUTSIDE/lib" inner
    cp "$OUTSIDE/lib/libinner.so" "$OUTSIDE/lib/libunused.so"
    for origin in '$ORIGIN' '${ORIGIN}'; do
        program "$OUTSIDE/bin/program" "$OUTSIDE/lib/libinner.so" "-Wl,--enable-new-dtags,-rpath,$origin/../lib"
        works bulle -- "$OUTSIDE/bin/program" "$OUTSIDE/lib/libinner.so"
        denied bulle -- "$OUTSIDE/bin/program" "$OUTSIDE/lib/libunused.so"
    done
    ln -s "$OUTSIDE/bin/program" "$TOP/link"
    works bulle -- "$TOP/link"
}

@test "RPATH reaches a library's own needs, and RUNPATH does not" {
    library "$OUTSIDE/lib" inner
    library "$OUTSIDE/lib" outer "$OUTSIDE/lib/libinner.so"
    program "$OUTSIDE/old" "$OUTSIDE/lib/libouter.so" "-Wl,--disable-new-dtags,-rpath,$OUTSIDE/lib"
    program "$OUTSIDE/new" "$OUTSIDE/lib/libouter.so" "-Wl,--enable-new-dtags,-rpath,$OUTSIDE/lib"
    works bulle -- "$OUTSIDE/old"
    works bullec tool -o "$BLOB" -- "$OUTSIDE/new"
    works bulle-exec "$BLOB" -- wc "$OUTSIDE/lib/libouter.so"
    denied bulle-exec "$BLOB" -- wc "$OUTSIDE/lib/libinner.so"
}

@test "a library's \$ORIGIN is its own directory" {
    library "$OUTSIDE/lib/private" inner
    library "$OUTSIDE/lib" outer "$OUTSIDE/lib/private/libinner.so" '-Wl,-rpath,$ORIGIN/private'
    program "$OUTSIDE/program" "$OUTSIDE/lib/libouter.so" '-Wl,-rpath,$ORIGIN/lib'
    works bulle -- "$OUTSIDE/program"
}

@test "LD_LIBRARY_PATH comes after RPATH and before RUNPATH, if the policy passes it" {
    library "$OUTSIDE/linked" inner
    library "$OUTSIDE/variable" inner
    program "$OUTSIDE/old" "$OUTSIDE/linked/libinner.so" "-Wl,--disable-new-dtags,-rpath,$OUTSIDE/linked"
    program "$OUTSIDE/new" "$OUTSIDE/linked/libinner.so" "-Wl,--enable-new-dtags,-rpath,$OUTSIDE/linked"
    export LD_LIBRARY_PATH=$OUTSIDE/variable
    works bulle --env LD_LIBRARY_PATH -- "$OUTSIDE/new" "$OUTSIDE/variable/libinner.so"
    denied bulle --env LD_LIBRARY_PATH -- "$OUTSIDE/old" "$OUTSIDE/variable/libinner.so"
    denied bulle -- "$OUTSIDE/new" "$OUTSIDE/variable/libinner.so"
}

@test "compiling starts no other program" {
    needs strace
    works strace -f -o trace -e trace=execve bullec tool,git -o "$BLOB" -- ls
    [[ $(grep -c 'execve(' trace) == 1 ]]
}
