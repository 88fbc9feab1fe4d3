#!/usr/bin/env bats
# A pull that is interrupted, or that meets an edit, a lock or a full disk.
# shellcheck disable=SC2016,SC2154 # scripts are for an inner shell, and bats sets stderr

load ../helpers
load scratch

# A scratch that commits, replaces a, b and c, adds a file and deletes one. Sets $BEFORE.
prepare() {
    needs_tracing
    repository
    seq 9 | tee a b c >gone
    git add . && git commit -qm files
    in_scratch 'for name in a b c; do echo theirs >>$name; done; git commit -am theirs; echo new >new; rm gone'
    BEFORE=$(work_state)
}

has_arrived() {
    diff -r -x .git . "$CLONE"
    [[ $(git log -1 --format=%s) == theirs && $(git status --porcelain) == $' D gone\n?? new' ]]
}

@test "whichever command comes next finishes a pull that was killed or interrupted" {
    local next
    prepare
    for next in list diff pull 'git -- true'; do
        killed_at renameat2 2 pull
        [[ $(tail -qn1 a c | xargs) == 'theirs 9' ]]
        # shellcheck disable=SC2086 # it is several words
        works bulle scratch $next
        says "finished the interrupted pull of scratch $ID"
        says 'deleted gone'
        has_arrived
        works bulle scratch undo
    done
    run ! tampered renameat2:signal=TERM:when=2 pull
    works bulle scratch wipe
    says 'finished the interrupted pull'
    [[ $(tail -n1 c) == theirs && -z $(find . -name '.bulle*') ]]
}

@test "a pull that was killed before it replaced anything is rolled back" {
    prepare
    killed_at fchownat 2 pull
    works bulle scratch list
    says 'rolled back the interrupted pull'
    [[ $(work_state) == "$BEFORE" ]]
}

@test "a rollback restores the index though the user has started a branch" {
    prepare
    killed_at renameat2 2 pull
    git checkout -qb other
    [[ $(git diff --cached --name-only) ]]
    works bulle scratch list
    says 'rolled back the interrupted pull'
    [[ -z $(git status --porcelain) ]]
}

@test "a wipe warns of an interrupted pull whose origin was moved" {
    prepare
    killed_at renameat2 2 pull
    cd "$TOP" && mv "$WORK" moved
    works bulle scratch wipe "$ID"
    says 'it may hold only some of the changes'
}

@test "an edit after the kill is kept, and the next pull merges with it" {
    prepare
    killed_at renameat2 2 pull
    sed -i '1i mine' c
    works bulle scratch pull
    says 'c was changed in the meantime'
    says 'rolled back the interrupted pull'
    [[ $(xargs <c) == 'mine 1 2 3 4 5 6 7 8 9 theirs' && $(tail -n1 a) == theirs ]]
}

@test "a pull arrives whole though the user cleaned up after the kill" {
    local cleaning
    prepare
    for cleaning in 'git reset -q --hard' 'git reset -q' 'git clean -qfdx'; do
        killed_at renameat2 4 pull
        $cleaning
        works bulle scratch pull
        has_arrived
        works bulle scratch undo
        [[ $(work_state) == "$BEFORE" ]]
    done
}

# pull_with_pause FAULT CONDITION EDIT: makes the edit once the condition holds, within the pause.
pull_with_pause() {
    (until eval "$2"; do sleep 0.01; done && sleep 0.2 && eval "$3") 3>&- &
    exits 1 tampered "$1" pull
    wait $!
}

@test "an edit between the last look at a file and its rename is put back" {
    prepare
    pull_with_pause renameat2:delay_enter=1s:when=2 'grep -q theirs a' 'echo mine >>b'
    says 'b was changed in the meantime'
    says 'rolled back'
    [[ $(tail -n1 b) == mine ]]
    sed -i '$d' b
    [[ $(work_state) == "$BEFORE" ]]
}

@test "a file that appears just before a new one is put there is not replaced" {
    prepare
    pull_with_pause renameat2:delay_enter=1s:when=4 'grep -q theirs c' 'echo mine >new'
    [[ $(<new) == mine ]]
    rm new
    [[ $(work_state) == "$BEFORE" ]]
}

@test "a late write to a replaced file is kept beside it" {
    prepare
    ln a "$TOP/same"
    pull_with_pause renameat2:delay_enter=1s:when=2 'grep -q theirs a' 'echo mine >>"$TOP/same"'
    says 'kept as a.bulle-kept-1'
    [[ $(tail -qn1 a a.bulle-kept-1 | xargs) == 'theirs mine' ]]
}

@test "a file that a program has open for writing is not replaced" {
    local writer
    prepare
    exec {writer}>>c
    exits 1 bulle scratch pull
    says 'c is open for writing'
    exec {writer}>&-
    [[ $(work_state) == "$BEFORE" ]]
    works bulle scratch pull
}

@test "a lock file of git's is named, and nothing changes" {
    local lock
    prepare
    for lock in index HEAD refs/heads/main; do
        touch ".git/$lock.lock"
        exits 1 bulle scratch pull
        says "$WORK/.git/$lock.lock exists"
        rm ".git/$lock.lock"
        [[ $(work_state) == "$BEFORE" ]]
    done
    works bulle scratch pull
    has_arrived
}

@test "a ref's lock file that appears later holds the pull up, and the next command finishes it" {
    prepare
    killed_at renameat2 2 pull
    touch .git/refs/heads/main.lock
    exits 1 bulle scratch pull
    says 'main.lock exists'
    says 'is unfinished'
    never_mentions untouched
    never_mentions 'nothing was pulled'
    exits 5 bulle scratch wipe
    rm .git/refs/heads/main.lock
    works bulle scratch list
    says 'finished the interrupted pull'
    has_arrived
}

@test "a file system that cannot exchange names gets the same result" {
    prepare
    works tampered renameat2:error=EINVAL pull
    has_arrived
    works tampered renameat2:error=EINVAL undo
    [[ $(work_state) == "$BEFORE" ]]
}

@test "an undo after an interrupted undo or pull goes back no further" {
    prepare
    works bulle scratch pull
    in_scratch 'echo second >>a; echo second >>b'
    killed_at fchownat 1 pull "$ID"
    works bulle scratch undo
    works bulle scratch pull "$ID"
    killed_at renameat2 2 undo
    works bulle scratch undo
    says 'finished the interrupted undo'
    [[ $(tail -qn1 a b | xargs) == 'theirs theirs' ]]
}

@test "a scratch whose wipe was interrupted cannot be pulled" {
    local action
    prepare
    killed_at unlinkat 12 wipe
    for action in pull diff undo shell; do
        exits 1 bulle scratch $action
        says 'was partly wiped'
    done
    works bulle scratch list
    says 'was partly wiped'
    [[ $(work_state) == "$BEFORE" ]]
    works bulle scratch wipe
    scratches 0
}

@test "an archive that a crash has damaged is refused" {
    prepare
    truncate -s -9 "$(store)/$ID/.archive"
    exits 1 bulle scratch pull
    says 'is cut short'
    truncate -s +9 "$(store)/$ID/.archive"
    exits 1 bulle scratch pull
    says 'is damaged'
    [[ $(work_state) == "$BEFORE" ]]
}

@test "the new files and the journal are on the disk before a file is replaced, and those before it ends" {
    prepare
    strace -o "$TOP/calls" -y -e trace=fsync,rename,renameat,renameat2 bulle scratch pull
    python3 - "$TOP/calls" "$WORK" <<'PYTHON'
import re, sys
calls = open(sys.argv[1]).read()
order = [r"fsync.*/\.archive>", r'rename.*journal-staging"\)', r"fsync.*\.part/0>", r"fsync.*\.part>",
         r'rename.*journal-files"\)', r"fsync.*/scratch/\w+>", "RENAME_EXCHANGE", "RENAME_NOREPLACE",
         rf"fsync.*<{sys.argv[2]}>", r'rename.*journal-finishing"\)', r'rename.*/\.undo"\)']
at = 0
for call in order:
    at = re.compile(call).search(calls, at).end()
PYTHON
}

@test "however full the disk is, a pull arrives or names the cause and changes nothing" {
    unshare -Urm true || skip "needs user namespaces"
    script "$TOP/fill" '#!/bin/bash' "$(declare -f repository work_state)" 'set -e; cd "$WORK"; repository; seq 9000 | tee a b >gone' \
        'bulle scratch git -- sh -c "seq 9 | tee -a a >>b; git add a; git commit -qm a; seq 9000 >new; rm gone"' \
        'sed -i 1d b; before=$(work_state)' \
        'for ((room = 0; ; room += 16)); do' \
        '    cat /dev/zero >../filler 2>/dev/null || truncate -s -${room}K ../filler' \
        '    bulle scratch pull 2>"$TOP/said" && break' \
        '    grep -qi -e "No space left" -e "is full" -e "out of diskspace" "$TOP/said" || { cat "$TOP/said"; exit 1; }' \
        '    rm ../filler; bulle scratch list >/dev/null; [[ $(work_state) == "$before" ]]' \
        'done' \
        'diff -r -x .git -x b . "$HOME"/.local/state/bulle/scratch/*/work; cmp b <(seq 2 9000; seq 9); ((room > 100))'
    mkdir "$TOP/disk"
    works env "TOP=$TOP" "WORK=$TOP/disk/work" "HOME=$TOP/disk/home" \
        unshare -Urm sh -ec 'mount -t tmpfs -o size=4m none "$0"
        mkdir "$WORK" "$HOME"; exec unshare --map-user=1000 --map-group=1000 "$TOP/fill"' "$TOP/disk"
}

@test "a long step says what it is doing, and a pull that waits says so" {
    prepare
    works tampered renameat2:delay_enter=1100ms:when=1 pull
    says "replacing files in $WORK: 1 s"
    in_background flock "$WORK" timeout 20 sh -c 'echo; until grep -qs waiting "$0"; do sleep 0.02; done' "$TOP/errors"
    bulle scratch undo 2>"$TOP/errors"
    contains "$(<"$TOP/errors")" 'waiting for another scratch'
}
