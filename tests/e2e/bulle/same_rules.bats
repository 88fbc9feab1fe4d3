#!/usr/bin/env bats
# bulle tells its own launch what it saw at each path. The kernel must still get the rules that
# bulle-exec gives it for the compiled blob.
# shellcheck disable=SC2016,SC2088 # bulle expands these

load ../helpers

# rules_of COMMAND...: each rule that the kernel accepted, with its file.
rules_of() {
    strace -y -z -e trace=landlock_add_rule -o /dev/stdout "$@" </dev/null 2>/dev/null |
        grep -F landlock_add_rule | sed -E 's/[0-9]+</</g; s|/proc/[0-9]+|/proc/self|'
}

@test "files, devices, directories and missing paths get the same rules as from a blob" {
    needs strace
    mkdir ~/directory ~/jobs
    touch ~/read ~/written ~/jobs/given
    mkfifo ~/pipe
    local policy=('tool,git' --ro '~/read,~/directory,~/absent,?/absent,/proc/self/task'
        --rwx '~/written,~/pipe,?~/absent-too' --param 'in=ro:~/jobs' --param 'out=rw:~/directory')
    works bullec "${policy[@]}" -o "$BLOB" -- true
    rules_of bulle-exec --with in="$HOME/jobs" --with in="$HOME/jobs/given" "$BLOB" >"$OUTSIDE/blob"
    rules_of bulle "${policy[@]}" --with in="$HOME/jobs" --with in="$HOME/jobs/given" -- true >"$OUTSIDE/bulle"
    works grep -c -e "<$HOME/read>" -e "<$HOME/pipe>" -e "<$HOME/jobs>" "$OUTSIDE/bulle"
    prints_exactly 3
    works diff "$OUTSIDE/blob" "$OUTSIDE/bulle"
}

@test "an optional path is granted by the launch that creates it under another name" {
    mkdir ~/project
    cd ~/project
    works bulle tool -- true
    local policy=(tool --no-workspace --rox '?~/project/made')
    works bulle "${policy[@]}" --rw '+$WORKSPACE/made/' -- sh -c 'cp /bin/true made/ && made/true'
    exits 126 bulle "${policy[@]}" --rw '+$WORKSPACE/other/' -- sh -c 'cp /bin/true other/ && other/true'
}

@test "a path that cannot be opened is not taken for a missing one" {
    ln -s loop ~/loop
    works bulle tool -- true
    works bulle tool --ro '?~/loop' -- true
    says "leads through a symlink"
    exits 5 bulle tool --ro "?~/$(printf 'x%.0s' {1..300})" -- true
    says "too long"
}
