#!/usr/bin/env bats
# The tests' own `denied` takes no failed launch for a denial.
# shellcheck disable=SC2016 # the scripts are for the sandbox's shell

load ../helpers

# not_denied COMMAND...: it says "Permission denied", and that proves nothing.
not_denied() {
    run -1 denied "$@"
    prints "not denied"
    prints "Permission denied"
}

@test "a command that is refused a file or a program is denied" {
    script "$OUTSIDE/program" '#!/bin/sh'
    denied bulle -- cat "$OUTSIDE/file"
    denied bulle tool -- env "$OUTSIDE/program"
    works bulle tool --rox "$OUTSIDE" -- sh -c 'cat "$0/file" && "$0/program"' "$OUTSIDE"
}

@test "a blob or a profile that cannot be read is no denial" {
    profile mine ''
    bullec mine -o "$BLOB" -- cat "$OUTSIDE/file"
    denied bulle-exec "$BLOB"
    chmod 0 "$BLOB" "$CONFIG/profiles/mine.toml"
    not_denied bulle-exec "$BLOB"
    not_denied bulle mine -- cat "$OUTSIDE/file"
}

@test "a command or a stub that cannot be started is no denial" {
    bullec tool -o "$BLOB"
    script "$OUTSIDE/closed/program" '#!/bin/sh'
    chmod 0 "$OUTSIDE/closed"
    not_denied bulle-exec "$BLOB" -- "$OUTSIDE/closed/program"
    chmod 700 "$OUTSIDE/closed"
    install -m 644 "$BUILD/bulle-exec" .
    not_denied env ./bulle-exec "$BLOB" -- cat "$OUTSIDE/file"
}

@test "a command that is not found is no denial, whatever was said before" {
    not_denied bulle tool -- sh -c 'cat "$0"; no-such-program' "$OUTSIDE/file"
}
