#!/usr/bin/env bats
# Mistakes in profiles and on the command line.

load ../helpers

@test "each rejected profile gives its expected text" {
    works "$TESTDATA/rejections/check"
}

@test "an unknown profile or option gets a suggestion" {
    exits 2 bulle ofline -- true
    says 'did you mean "offline"'
    exits 2 bulle --no-workspce -- true
    says 'did you mean "--no-workspace"'
}

@test "a malformed command line is a usage error" {
    exits 2 bulle --ro
    says "needs a value"
    exits 2 bulle tool . extra -- true
    says "put -- before the command"
    exits 2 bullec tool
    says "-o FILE"
    exits 2 bulle-exec
    exits 2 bulle-exec -C
    exits 2 bulle-exec --keep-fd x "$BLOB"
    exits 2 bulle-exec "$BLOB" true
}

@test "a missing workspace cannot be resolved" {
    exits 4 bulle ./missing -- true
    works bullec -o "$BLOB" -- true
    exits 4 bulle-exec -C missing "$BLOB"
}

@test "a kernel without Landlock gives exit 3, and the command does not start" {
    works bullec -o "$BLOB" -- touch started
    exits 3 env BULLE_TEST_ABI=0 "$BUILD/testing/bulle-exec" "$BLOB"
    says Landlock
    [[ ! -e started ]]
    # Only the test build listens to that variable.
    works env BULLE_TEST_ABI=0 bulle-exec "$BLOB"
}

@test "a name cannot write escape sequences to the terminal" {
    exits 4 bulle --rw $'/missing\e[2J' -- true
    never_mentions $'\e'
    exits 4 bulle-exec $'/missing\e[2J'
    never_mentions $'\e'
}

@test "an automatic device draws no warning, and a user's own write grant does" {
    works bulle --ro /dev/null --ro /dev/zero -- true
    says_nothing
    works bulle --ro "$OUTSIDE/file" --rw "$OUTSIDE" -- true
    says "stays writable"
}

@test "a timeout's message gives the duration" {
    exits 124 bulle --timeout 1.05s -- sleep 60
    says "timed out after 1s50ms"
}

@test "only a relative command draws the hint about relative paths" {
    exits 127 bulle -- /absent/program
    says /absent/program
    never_mentions relative
    exits 127 bulle -- absent/program
    says "a relative path starts at the workspace"
}

@test "a newcomer's slips are told the right spelling" {
    exits 2 bulle tool --offline -- true
    says "as in tool,offline"
    exits 2 bulle workspace-write -- true
    says "write -s workspace-write"
    exits 2 bulle tool, git -- true
    says "one comma and no space"
    never_mentions ",,"
    exits 2 bulle mine.toml -- true
    says "bulle profiles install FILE"
    exits 127 bulle tool -- "ls -l /"
    says "each word as its own argument"
    exits 127 bulle tool -- CC=/usr/bin/cc make
    says "--env NAME=VALUE"
    profile mine 'network = false'
    exits 2 bulle mine -- true
    says 'deny = ["network"]'
}
