#!/usr/bin/env bats
# Scratch workspaces, through the real git. $WORK is the origin.
# shellcheck disable=SC2016,SC2154 # scripts are for an inner shell, and bats sets stderr

load helpers

store() {
    echo "$HOME/.local/state/bulle/scratch"
}

# in_scratch SCRIPT [OPTION...]: the script succeeds in a new scratch. Sets $CLONE and $ID if it is kept.
in_scratch() {
    works bulle scratch git "${@:2}" -- sh -ec "$1"
    find_clone
}

find_clone() {
    CLONE=$(sed -n 's/.* is kept in //p' <<<"$stderr")
    ID=$(basename "$(dirname "$CLONE")")
}

scratches() {
    [[ $(find "$(store)" -mindepth 1 -maxdepth 1 2>/dev/null | wc -l) == "$1" ]]
}

# Every name and byte of the origin, its .git included.
origin_state() {
    (cd "$WORK" && find . | sort && find . -type f -exec cksum {} + | sort)
}

# A program that leaves $TOP/ran behind, which it can do only outside the sandbox.
witness() {
    script "$1" '#!/bin/sh' "touch '$TOP/ran'" 'exit 1'
}

# never_runs SCRIPT CONTROL: what the script sets up runs under the control, a plain git command, in
# an ordinary clone. In a scratch it runs under neither our actions nor that command.
never_runs() {
    repository
    witness witness
    git add witness
    git commit -qm witness
    git clone -q . "$TOP/plain"
    (cd "$TOP/plain" && sh -ec "echo more >>tracked; $1" && { sh -c "$2" || true; }) </dev/null
    rm "$TOP/ran"

    in_scratch "echo more >>tracked; $1"
    works bulle scratch diff
    prints +more
    exits "${PULL_STATUS:-0}" bulle scratch pull
    grep -q more tracked
    SHELL=/bin/sh works bulle scratch shell <<<"$2; echo done"
    prints 'done'
    [[ ! -e $TOP/ran ]]
}

@test "uncommitted and untracked work is carried in, and ignored files are not" {
    repository
    mkdir -p deep/er
    touch deleted uncached deep/er/file
    echo ignored >.gitignore
    git add . && git commit -qm more
    echo edited >tracked
    git rm -q --cached uncached
    rm -r deleted deep
    echo now a file >deep
    echo staged >staged && git add staged
    script 'new dir/tool' 'echo tool'
    ln -s "$OUTSIDE/file" link
    touch ignored
    before=$(origin_state)
    in_scratch true --scratch-keep
    run -1 diff -r --no-dereference -x .git . "$CLONE"
    prints_exactly 'Only in .: ignored'
    [[ -x "$CLONE/new dir/tool" && $(origin_state) == "$before" ]]
    works bulle scratch diff
    prints_exactly ''
}

@test "a link that replaced a directory is carried as a link, and a nested repository is named" {
    repository
    mkdir dir && touch dir/file && git add dir && git commit -qm dir
    rm -r dir && ln -s "$OUTSIDE" dir
    repository nested
    in_scratch true --scratch-keep
    says 'nested/ is a repository of its own'
    works bulle scratch diff
    prints_exactly ''
    [[ $(readlink "$CLONE/dir") == "$OUTSIDE" && $(cat "$OUTSIDE/file") == secret ]]
}

@test "the workspace is the clone's root, which shares no file with the origin" {
    repository
    mkdir below && cd below
    in_scratch pwd --scratch-keep
    prints_exactly "$(store)/$ID/work"
    [[ -z $(find "$CLONE" -type f -links +1) ]]
}

@test "the origin and the scratch's record are out of reach" {
    repository
    works bulle git -- cat "$WORK/tracked"
    denied bulle scratch git -- cat "$WORK/tracked"
    denied bulle scratch git -- touch "$WORK/new"
    denied bulle scratch git -- sh -c 'echo >>../.config'
    run ! bulle scratch git -- git push origin HEAD:pushed
    [[ $(git branch) == '* main' ]]
    exits 2 bulle scratch git --rw "$(store)" -- true
    says 'narrow it'
}

@test "the origin is hidden when a grant covers it" {
    needs_namespaces
    repository "$OUTSIDE/origin"
    cd "$OUTSIDE/origin"
    for grant in "--rw=$OUTSIDE" "--ro=$OUTSIDE" --sandbox=workspace-write; do
        works bulle git "$grant" "$WORK" -- cat "$PWD/tracked"
        works bulle scratch git "$grant" -- cat "$OUTSIDE/file" tracked
        run ! bulle scratch git "$grant" -- cat "$PWD/tracked"
        never_mentions first
        run ! bulle scratch git "$grant" -- touch "$PWD/new"
    done
    run ! bulle scratch git --rw "$PWD/tracked" -- sh -c "echo >>'$PWD/tracked'"
    [[ -z $(git status --porcelain) ]]
}

@test "--scratch, --scratch-keep and the command's status" {
    repository
    exits 7 bulle git --scratch -- sh -c 'touch new; exit 7'
    says 'is kept in'
    works bulle git --scratch-keep -- true
    scratches 2
    [[ ! -e new ]]
}

@test "[scratch] dir moves the store, but not into the origin" {
    repository
    config '[scratch]' 'dir = "~/else/where"'
    in_scratch 'touch new'
    [[ -f $HOME/else/where/$ID/work/new ]]
    works bulle scratch list
    prints "$CLONE"
    config '[scratch]' "dir = \"$WORK/inside\""
    exits 2 bulle scratch git -- true
    says 'inside'
    [[ ! -e inside ]]
    config '[scratch]' 'dir = "relative"'
    exits 2 bulle scratch git -- true
    says 'absolute dir'
}

@test "an unchanged scratch is removed, even if git has looked at it" {
    repository
    echo edited >tracked
    in_scratch 'git status; git log; git diff'
    says 'unchanged'
    exits 1 bulle scratch git -- false
    scratches 0
}

@test "any change to files, refs or stashes keeps it" {
    repository
    mkdir -p a/sub b && touch a/sub/file b/file
    echo ignored >.gitignore
    git add . && git commit -qm more
    for change in 'echo FIRST >tracked' 'rm tracked' 'chmod +x tracked' 'touch ignored' 'mkdir empty' \
        'mv a/sub b' 'git tag mark' 'git branch index' 'git commit --allow-empty -m empty'; do
        in_scratch "$change"
        [[ -d $CLONE ]] || contains "$stderr" "kept after $change"
    done
}

@test "a scratch whose only change is a commit on a side branch, or a stash, is kept" {
    repository
    in_scratch 'git switch -c config; git commit --allow-empty -m aside; git switch main'
    works bulle scratch diff "$ID"
    prints_exactly ''
    says 'aside (config)'
    in_scratch 'echo more >>tracked; git stash'
    works bulle scratch diff "$ID"
    says 'stash@{0}'
    scratches 2
}

@test "an unchanged scratch is kept after a timeout, a signal or a crash" {
    repository
    exits 124 bulle scratch git --timeout 100ms -- sleep 60
    exits 143 bulle scratch git -- sh -c 'kill $$'
    exits 139 bulle scratch git -- sh -c 'kill -SEGV $$'
    scratches 3
}

@test "a signal keeps it even if the command then exits well, and it is locked until then" {
    repository
    mkfifo "$TOP/ready"
    bulle scratch git -- sh -c 'trap "exit 0" TERM; echo; sleep 60 & wait' >"$TOP/ready" 3>&- &
    running=$!
    echo $running >>"$TOP/started"
    read -r <"$TOP/ready"
    exits 5 bulle scratch wipe
    says 'in use'
    kill $running
    wait $running
    scratches 1
}

@test "Ctrl-C keeps it even if the command then exits well" {
    repository
    works on_terminal expect:ready 'send:\x03' 'expect:[k] keep' 'send:k\n' -- \
        bulle scratch git -- sh -c 'trap "exit 0" INT; echo ready; sleep 60 & wait'
    scratches 1
}

@test "no process outlives the run" {
    repository
    # The daemon would keep the lock that it inherits.
    in_scratch 'exec 9>lock; flock 9; setsid sleep 60 >/dev/null 2>&1 &'
    flock -n "$CLONE/lock" true
}

@test "the prompt shows the diff, pulls, opens a shell and keeps" {
    repository
    SHELL=/bin/sh works on_terminal 'expect:wipe' 'send:what\n' 'expect:wipe' 'send:d\n' 'expect:+second' \
        'expect:[w] wipe' 'send:pull\n' 'expect:pulled into' 'expect:[w] wipe' 'send:s\n' 'expect:not sandboxed' \
        'send:touch from-shell; exit\n' 'expect:[w] wipe' 'send:k\n' -- \
        bulle scratch git -- sh -c 'printf "second\033[2J\n" >>tracked'
    prints 'is kept in'
    never_mentions $'\033[2J'
    grep -q second tracked
    ls "$(store)"/*/work/from-shell
}

@test "the prompt asks before wiping, and keeps at the end of input" {
    repository
    works on_terminal 'expect:wipe' 'send:w\n' 'expect:[y/n]' 'send:n\n' 'expect:[w] wipe' 'send:\x04' -- \
        bulle scratch git -- touch new
    scratches 1
    works on_terminal 'expect:wipe' 'send:w\n' 'expect:[y/n]' 'send:y\n' -- bulle scratch git -- touch new
    prints 'removed scratch'
    works on_terminal -- bulle scratch git --scratch-keep -- touch new
    never_mentions '[k] keep'
    scratches 2
}

@test "list, diff, shell and wipe come back to a scratch" {
    repository
    works bulle scratch list
    says 'no scratch'
    in_scratch 'echo new >added; rm tracked; mkdir locked; chmod 0 locked'
    works bulle scratch list
    prints_exactly "$ID  $CLONE  (from $WORK)"
    cd "$OUTSIDE"
    works bulle scratch diff "${ID:0:3}"
    prints +new
    prints -first
    SHELL=/bin/sh works bulle scratch shell "$ID" <<<"pwd; cat $OUTSIDE/file"
    prints_exactly "$CLONE"$'\nsecret'
    works bulle scratch wipe "$ID"
    scratches 0
}

@test "pull brings commits and uncommitted work, once, and the scratch stays" {
    repository
    echo mine >>tracked
    in_scratch 'git commit -am theirs; printf "\0\1" >binary; echo later >>tracked'
    works bulle scratch pull
    [[ $(git log -1 --format=%s) == theirs && $(git status --porcelain) == $' M tracked\n?? binary' ]]
    diff -r -x .git . "$CLONE"
    works bulle scratch pull
    says 'nothing new'
    scratches 1
}

@test "a carried file that the command ignores is not deleted by a pull" {
    repository
    echo mine | tee notes ./-dash >gone
    in_scratch 'printf "notes\n-dash\n" >.gitignore; rm gone'
    works bulle scratch pull
    [[ -f .gitignore && -f notes && -f -dash && ! -e gone ]]
}

@test "pull merges with an origin that has moved on" {
    repository
    in_scratch 'echo theirs >theirs; git add theirs; git commit -m theirs'
    echo mine >mine && git add mine && git commit -qm mine
    works bulle scratch pull
    [[ $(git log -1 --format=%s) == "Merge scratch $ID" && -z $(git status --porcelain) ]]
    [[ $(cat mine theirs) == $'mine\ntheirs' ]]
}

@test "a conflicting pull changes nothing, keeps the scratch, and its advice works" {
    repository
    in_scratch 'echo theirs >tracked; touch other; git add .; git commit -m theirs'
    echo mine >tracked && git commit -qam mine
    before=$(origin_state)
    exits 1 bulle scratch pull
    says 'the scratch is kept'
    says "bulle scratch shell $ID"
    [[ $(origin_state) == "$before" && $(cat "$CLONE/tracked") == theirs ]]
    run -1 sh -c "$(grep -o 'git pull .*' <<<"$stderr")"
    prints 'CONFLICT (content)'
}

@test "commits are not pulled into a branch that lacks their start" {
    repository
    git branch older
    touch second && git add second && git commit -qm second
    in_scratch 'git commit --allow-empty -m theirs'
    git switch -q older
    exits 1 bulle scratch pull
    says 'lacks the commit'
    git switch -q main
    works bulle scratch pull
}

@test "hooks left in the clone never run" {
    never_runs 'for name in pre-commit post-index-change reference-transaction; do cp witness .git/hooks/$name; done' \
        'git commit -am x'
}

@test "configuration left in the clone never runs" {
    never_runs 'git config diff.external ./witness' 'git diff'
}

@test "an fsmonitor left in the clone never runs" {
    never_runs 'git config core.fsmonitor ./witness' 'git status'
}

@test "a filter left in the clone never runs" {
    never_runs 'git config filter.x.clean ./witness; echo "tracked filter=x" >.gitattributes' 'git add tracked'
}

@test "attributes left in .git select none of the user's filters" {
    git config --global filter.x.clean ./witness
    never_runs 'echo "tracked filter=x" >.git/info/attributes' 'git add tracked'
}

@test "attributes left among the files select none of the user's filters for a diff" {
    repository
    witness "$TOP/witness"
    git config --global filter.x.clean "$TOP/witness"
    in_scratch 'echo more >>tracked; echo "tracked filter=x" >.gitattributes'
    works bulle scratch diff
    [[ ! -e $TOP/ran ]]
    git -C "$CLONE" add tracked
    [[ -e $TOP/ran ]]
}

@test "a commondir left in the clone is not followed" {
    never_runs 'cp -r .git other; git config -f other/config core.fsmonitor ./witness; echo ../other >.git/commondir' \
        'git status'
}

@test "a nested repository's configuration never runs" {
    PULL_STATUS=1 never_runs 'git clone -q . sub; git add sub; git -C sub config core.fsmonitor ./witness' 'git status'
}

@test "a pull does not run the tracked hooks that it brings" {
    repository
    witness witness
    git config core.hooksPath hooks
    in_scratch 'mkdir hooks; cp witness hooks/reference-transaction; git add hooks; git commit -m hooks'
    works bulle scratch pull
    [[ ! -e $TOP/ran ]]
    run ! git branch control
    [[ -e $TOP/ran ]]
}

@test "a tree too deep to reset is refused" {
    repository
    in_scratch "mkdir -p $(printf 'd/%.0s' {1..520})"
    exits 5 bulle scratch shell </dev/null
    says 'do not run git there'
    works bulle scratch wipe
}

@test "a slow clone shows progress, and an interrupted one can be wiped" {
    repository
    script "$TOP/slow/git" '#!/bin/sh' 'case " $* " in *" clone "*) sleep 60 ;; esac' "exec $(command -v git) \"\$@\""
    PATH=$TOP/slow:$PATH exits 130 on_terminal "expect:cloning $WORK: 1 s" 'send:\x03' -- bulle scratch git -- true
    works bulle scratch wipe
    scratches 0
}

@test "no repository and no commit are refused" {
    exits 2 bulle scratch git -- touch new
    says 'is not a git repository'
    [[ -z $(ls -A) ]]
    git init -q
    before=$(origin_state)
    exits 2 bulle scratch git -- touch new
    says 'has no commit'
    [[ $(origin_state) == "$before" ]]
    scratches 0
}

@test "a full disk leaves no scratch, whether cloning or carrying fills it" {
    unshare -Urm true || skip "needs user namespaces"
    repository
    mkdir -p "$(store)"
    local small=(unshare -Urm sh -c 'mount -t tmpfs -o size=512k none "$0" || exit
        unshare --map-user=1000 --map-group=1000 "$@"; status=$?; ls -A "$0"; exit $status' "$(store)")
    works "${small[@]}" bulle scratch git -- true
    head -c 1M /dev/urandom >large
    for step in carrying cloning; do
        [[ $step == carrying ]] || { git add large && git commit -qm large; }
        before=$(origin_state)
        exits 5 "${small[@]}" bulle scratch git -- echo ran
        says 'No space left'
        prints_exactly ''
        [[ $(origin_state) == "$before" ]]
    done
}

@test "unknown and ambiguous ids are refused" {
    repository
    exits 2 bulle scratch pull
    says 'has no scratch'
    for name in abc00001 abc00002; do
        in_scratch 'touch new'
        mv "$(store)/$ID" "$(store)/$name"
    done
    before=$(origin_state)
    for action in diff pull shell wipe; do
        for id in fff '' ../scratch/abc00001; do
            exits 2 bulle scratch $action "$id"
            says 'unknown scratch'
        done
        exits 2 bulle scratch $action abc
        says 'ambiguous: name one of the scratches abc00001, abc00002'
        exits 2 bulle scratch $action
        says ambiguous
    done
    [[ $(origin_state) == "$before" ]]
    scratches 2
}

@test "a hole in the origin holds in the clone, however it is spelled" {
    needs_namespaces
    local spelling
    repository
    mkdir below && cd below
    ln -s "$WORK" "$TOP/link"
    works bulle scratch git -- sh -c 'echo more >>tracked'
    for spelling in ../tracked "$WORK/tracked" '../track*' "$TOP/link/tracked" "$TOP/w*/tracked"; do
        denied bulle scratch git --hide "$spelling" -- cat tracked
        denied bulle scratch git --protect "$spelling" -- sh -c 'cat tracked && echo more >>tracked'
        prints first
    done
    exits 4 bulle scratch git --hide missing -- true
}

@test "a hidden file that git does not track reaches neither the clone nor its objects" {
    needs_namespaces
    local policy search='cat .env; git cat-file --batch-all-objects --batch'
    repository
    echo ignored >.git/info/exclude
    echo confidential | tee .env >ignored
    works bulle scratch git -- sh -c "${search#*;}"
    prints confidential
    for policy in git,guard 'git --hide .env --hide ignored'; do
        # shellcheck disable=SC2086 # the policy is several words
        works bulle scratch $policy -- sh -c "$search; echo more >>tracked"
        find_clone
        never_mentions confidential
        works bulle scratch pull "$ID"
        [[ $(<.env) == confidential ]]
    done
}

@test "a grant in the origin is one in the clone" {
    repository
    mkdir open && touch open/file
    denied bulle scratch git --no-workspace --ro . -- touch open/new
    in_scratch 'touch open/new made/new' --no-workspace --rw open --rw +made/
    [[ -f $CLONE/open/new && -f $CLONE/made/new && ! -e open/new && ! -e made ]]
}

@test "files in a submodule or a nested repository are named, and keep a pull from succeeding" {
    local change
    repository
    git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),module"
    git commit -qm module && mkdir module
    for change in 'touch module/new' 'git init -q nested' 'git clone -q . nested'; do
        in_scratch "$change; echo more >>tracked"
        works bulle scratch diff "$ID"
        says "so its files are left out"
        exits 1 bulle scratch pull "$ID"
        says "not all was pulled"
        [[ $(git status --porcelain) == ' M tracked' && ! -e nested ]]
        git checkout -q tracked
    done
    in_scratch 'echo more >>tracked'
    works bulle scratch pull "$ID"
}

@test "a staged file that the scratch committed is named as the obstacle" {
    repository
    echo staged >new && git add new
    in_scratch 'echo more >>new; git add -A; git commit -qm new'
    exits 1 bulle scratch pull
    says "unstage them with git reset"
    git reset -q
    works bulle scratch pull
    [[ $(git show HEAD:new) == $'staged\nmore' && -z $(git status --porcelain) ]]
}

# The user's own edit, in the same file as the scratch's and well apart from it.
edit_both() {
    repository
    mkdir below && touch below/file && seq 30 >long && git add . && git commit -qm long
    in_scratch "echo theirs >>long; $1"
    sed -i '1i mine' long
}

@test "a file and a directory of one name are a conflict, which changes nothing" {
    local case before
    for case in 'touch new:mkdir new; touch new/kept' 'mkdir new; touch new/file:touch new' \
        'rm -r below; touch below:mkdir below/empty'; do
        rm -rf .git ./*
        edit_both "${case%:*}"
        sh -c "${case#*:}"
        before=$(origin_state)
        exits 1 bulle scratch pull "$ID"
        says "is in the way of"
        [[ $(origin_state) == "$before" ]]
    done
}

@test "a file can take a directory's place, and a directory a file's" {
    edit_both 'rm -r below tracked; echo file >below; mkdir tracked; touch tracked/new'
    works bulle scratch pull
    [[ $(<below) == file && -f tracked/new && $(head -n 1 long) == mine && $(tail -n 1 long) == theirs ]]
}

@test "a pull that cannot write a file puts the others back" {
    local before
    edit_both 'mkdir added; touch added/new below/new; rm tracked'
    chmod a-w below
    before=$(origin_state)
    exits 1 bulle scratch pull
    says "nothing was pulled"
    [[ $(origin_state) == "$before" ]]
    chmod u+w below
    works bulle scratch pull
    [[ -f below/new && ! -e tracked && $(head -n 1 long) == mine ]]
}

@test "a scratch covers what a hole leads to, and a subdirectory's holes" {
    needs_namespaces
    repository
    mkdir below .vscode
    echo confidential >below/.env
    ln -s "$OUTSIDE/file" .env
    printf '%s\n' /.env .vscode >.git/info/exclude
    works bulle scratch -s read-only -- cat "$OUTSIDE/file" below/.env
    denied bulle scratch guard -s read-only -- cat "$OUTSIDE/file"
    denied bulle scratch git --protect .vscode -- sh -c 'mkdir -p .vscode; touch .vscode/tasks.json'
    exits 4 bulle scratch git --hide 'nothing*' -- true
    cd below
    config "[workspace.\"$WORK\"]" 'profile = "git,guard"'
    exits 1 bulle scratch -- cat below/.env
    never_mentions confidential
    works bulle scratch -- git commit -qm more --allow-empty
}

@test "a write grant on an ignored directory gets an empty one" {
    repository
    mkdir built && touch built/old && echo built >.git/info/exclude
    in_scratch 'test ! -e built/old; touch built/new' --no-workspace --rw built
    [[ -f $CLONE/built/new && ! -e built/new ]]
}

@test "a repository that is made around carried files is named" {
    repository
    mkdir nested && touch nested/old
    in_scratch 'cd nested; git init -q; touch new; git add .; git commit -qm new; cd ..; git add -A'
    exits 1 bulle scratch pull
    says "nested is a submodule or a repository"
}
