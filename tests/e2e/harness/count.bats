#!/usr/bin/env bats
# An enforcement test that is left out of a run does not vanish from the counts.

load ../helpers

count() {
    printf '%s\n' 'ok 1 a.sh:other (ABI 1)' '# left out: a.sh:ports needs Landlock ABI 4' "$@" | "$SOURCE/tests/count"
}

@test "a test that every run left out is one skip, with its reason" {
    works count '# left out: a.sh:ports needs Landlock ABI 4'
    prints_exactly $'skipped 1: needs Landlock ABI 4\n1 passed, 0 failed, 1 skipped'
}

@test "a test that another run took up is no skip" {
    works count 'ok 2 a.sh:ports (ABI 4)'
    prints_exactly "2 passed, 0 failed, 0 skipped"
    exits 1 count 'not ok 2 a.sh:ports (ABI 4)'
    prints_exactly "1 passed, 1 failed, 0 skipped"
}
