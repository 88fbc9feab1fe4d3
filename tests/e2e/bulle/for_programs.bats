#!/usr/bin/env bats
# The options for a program that launches bulle, and bulle as make's shell.
# shellcheck disable=SC2016 # for the sandboxed shell, and for make

load ../helpers

@test "under --literal a value from a job is one path, and grants nothing more" {
    echo private >"$HOME/file"
    works bulle tool --no-workspace --ro 'x,$HOME' -- cat "$HOME/file"
    denied bulle tool --no-workspace --literal --ro 'x,$HOME' -- cat "$HOME/file"
    for name in 'x,$HOME' '~' '*' '?a' '+b' which:sh '${HOME}' $'c\nd' $'\xff'; do
        mkdir -- "$name"
        works bulle tool --no-workspace --rw "$name" --literal -- touch "$WORK/$name/made"
        denied bulle tool --no-workspace --rw "$name" --literal -- cat "$HOME/file"
    done
    denied bulle tool --no-workspace --literal --ro '*' -- ls "$WORK/~"
}

@test "it holds for holes, added directories and bounds too" {
    needs_namespaces
    mkdir -p 'a,b' 'c*' cd "$OUTSIDE/e,\$HOME/.git"
    denied bulle tool --literal --hide 'a,b' -- ls 'a,b'
    works bulle tool --literal --protect 'c*' -- touch cd/file
    denied bulle tool --literal --protect 'c*' -- touch 'c*/file'
    works bulle -s workspace-write --literal --add-dir "$OUTSIDE/e,\$HOME" -- touch "$OUTSIDE/e,\$HOME/file"
    denied bulle -s workspace-write --literal --add-dir "$OUTSIDE/e,\$HOME" -- touch "$OUTSIDE/e,\$HOME/.git/file"
    works bulle tool --no-workspace --literal --param 'in=ro:c*' --with 'in=c*' -- ls "$WORK/c*"
}

@test "--cwd moves the command, and neither the workspace nor any grant" {
    mkdir below
    works bulle tool --cwd below -- sh -c 'pwd; touch ../made'
    prints_exactly "$WORK/below"
    denied bulle tool --cwd "$OUTSIDE" -- cat file
    bullec tool --timeout 1m -o "$BLOB"
    works bulle-exec --cwd below "$BLOB" -- pwd
    prints_exactly "$WORK/below"
    exits 4 bulle tool --cwd missing -- true
    says "cannot start in $WORK/missing"
}

@test "--quiet drops our notes, and keeps warnings and errors" {
    export API_TOKEN=x
    works bulle tool --env-all-except X -- true
    says "note: withheld"
    for option in --env=X --timeout=1m; do
        works bulle tool --quiet $option --env-all-except X -- true
        says_nothing
    done
    works bulle tool --quiet --ro "$OUTSIDE/missing" -- true
    says warning
    exits 127 bulle tool --quiet -- nonesuch
    says "not found"
}

# Each job waits for the other, so they finish only if the sub-make runs both at once.
write_makefiles() {
    needs make
    mkfifo meeting
    printf '%s\n' 'SHELL = bulle' '.SHELLFLAGS = c,offline -- sh -c' 'all: ; @$(MAKE) -f below.mk' >Makefile
    printf '%s\n' 'all: one two' 'one: ; @echo $(WORD) $(MAKELEVEL) >meeting' 'two: ; @timeout 20 cat meeting' >below.mk
}

@test "as make's shell, with -j and a sub-make, the jobserver and MAKEFLAGS work" {
    write_makefiles
    works make -s -j2 WORD=hello
    prints_exactly "hello 1"
    says_nothing
}

@test "a jobserver that is a named pipe is handed on as descriptors" {
    write_makefiles
    mkfifo "$OUTSIDE/GMfifo1"
    exec 7<>"$OUTSIDE/GMfifo1"
    printf + >&7
    MAKEFLAGS="s -j2 --jobserver-auth=fifo:$OUTSIDE/GMfifo1 -- WORD=hello" works bulle c,offline -- make -f below.mk
    prints_exactly "hello 0"
    says_nothing
}

@test "MAKEFLAGS keeps no descriptor that is not a pipe, and none if it is not passed" {
    MAKEFLAGS=--jobserver-auth=7,8 exits 2 bulle tool -- sh -c ': <&7' 7<"$OUTSIDE/file" 8<&7
    mkfifo pipe
    MAKEFLAGS=--jobserver-auth=7,8 works bulle tool -- sh -c ': <&7' 7<>pipe 8<>pipe
    MAKEFLAGS=--jobserver-auth=7,8 exits 2 bulle -- /bin/sh -c ': <&7' 7<>pipe 8<>pipe
}
