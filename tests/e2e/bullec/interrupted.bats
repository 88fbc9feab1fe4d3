#!/usr/bin/env bats
# A full disk or a kill, at each step of replacing a file, leaves the old one whole.

load ../helpers

# survives FILE COMMAND...: the command replaces the file unless something stops it.
survives() {
    local file=$1 calls fault
    shift
    needs strace
    cp "$file" "$TOP/old"
    for calls in write fsync /^rename; do
        for fault in error=ENOSPC signal=KILL; do
            run strace -o /dev/null -e "inject=$calls:$fault:when=1" "$@"
            if [[ $fault == error=* ]]; then
                ((status == 5))
                prints "No space left"
            else
                ((status == 137))
            fi
            cmp "$TOP/old" "$file"
        done
    done
    works "$@"
    exits 1 cmp -s "$TOP/old" "$file"
}

@test "bullec -o" {
    bullec offline -o "$BLOB"
    survives "$BLOB" bullec tool -o "$BLOB"
}

@test "profiles install, whose leftovers are not taken for profiles" {
    profile mine 'env = ["A=old"]'
    echo 'env = ["A=new"]' >mine.toml
    survives "$CONFIG/profiles/mine.toml" bulle profiles install --force ./mine.toml
    works bulle mine -- printenv A
    prints_exactly new
    works bulle profiles list
    never_mentions .bulle-
}
