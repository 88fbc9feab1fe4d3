#!/usr/bin/env bats
# Making, keeping and disarming a scratch.
# shellcheck disable=SC2016,SC2154 # scripts are for an inner shell, and bats sets stderr

load ../helpers
load scratch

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
    exits 128 bulle scratch git -- git show absent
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

@test "settings in a repository that a forged index points to never run" {
    needs /usr/bin/python3
    local forge='import hashlib, sys
index = open(sys.argv[1], "rb").read()[:-20].replace(b"@/", b"//").replace(b"%%/", b"../").replace(b".gXt", b".git")
open(sys.argv[1], "wb").write(index + hashlib.sha1(index).digest())'
    repository
    witness "$TOP/witness"
    in_scratch "make() { git init -q \$1; git -C \$1 config core.fsmonitor $TOP/witness; }
        list() { git -C \$1 update-index --add --cacheinfo 160000,\$(git rev-parse HEAD),\$2; }
        make \$TMPDIR/far; git init -q up; git init -q in; git init -q plain
        list . @\$TMPDIR/far; list up %%/x; list in .gXt/x; list plain ..x/.gitx
        for top in . up in; do /usr/bin/python3 -c '$forge' \$top/.git/index; done"
    says "$CLONE/.git/index was set aside"
    git -C "$CLONE" status
    [[ ! -e $TOP/ran && ! -e $CLONE/up/.git/index && ! -e $CLONE/in/.git/index ]]
    [[ -e $CLONE/plain/.git/index ]]
    mv "$CLONE/../.set-aside/work_.git_index.untrusted-1" "$CLONE/.git/index"
    git -C "$CLONE" status
    [[ -e $TOP/ran ]]
}

@test "an index whose path is too long to be checked is set aside" {
    repository
    in_scratch 'git init -q deep; touch deep/file; git -C deep add file; path=.
        while [ $((${#PWD} + ${#path})) -lt 4056 ]; do path=$path/0123456789abcdef; done
        mkdir -p ${path%/*}; mv deep $path'
    says 'too long for it to be checked'
    [[ $(find "$CLONE/../.set-aside" -name '*_index.untrusted-1' | wc -l) == 1 ]]
}

@test "an index that git cannot read is set aside, but not a worktree's" {
    repository
    in_scratch 'git worktree add --detach "$TMPDIR/tree"; echo more >>tracked; echo damaged >.git/index'
    says "$CLONE/.git/index was set aside, since git cannot read it"
    [[ ! -e $CLONE/.git/index && -e $CLONE/.git/worktrees/tree/index ]]
    works bulle scratch diff
    prints +more
}

@test "with its index gone, what a sparse checkout left out is not pulled as deleted" {
    repository
    mkdir in out && touch in/{file,gone} out/file && git add . && git commit -qm more
    in_scratch 'git sparse-checkout set in; echo more >in/file; rm in/gone; echo damaged >.git/index'
    says 'git -c core.sparseCheckout=true reset makes a new one'
    exits 1 bulle scratch pull
    says 'no index to tell'
    git -C "$CLONE" -c core.sparseCheckout=true reset
    works bulle scratch pull
    [[ $(<in/file) == more && ! -e in/gone && -e out/file ]]
}

@test "git settings are reset although the command has filled the disk" {
    unshare -Urm true || skip "needs user namespaces"
    repository
    mkdir "$TOP/disk"
    works env "XDG_STATE_HOME=$TOP/disk" SHELL=/bin/sh unshare -Urm sh -ec '
        mount -t tmpfs -o size=1m none "$XDG_STATE_HOME"
        bulle scratch git -- sh -c "git config a.b c; echo more >>tracked; ! cat /dev/zero >big"
        echo "git config a.b || rm big" | bulle scratch shell
        bulle scratch pull'
    [[ $(tail -n 1 tracked) == more && ! -e big ]]
}

@test "what is not known to be data leaves .git whole, and ordinary work sets nothing aside" {
    repository
    in_scratch 'git commit --allow-empty -m new; echo more >>tracked; git stash; git gc -q
        git update-index --split-index'
    [[ ! -e $CLONE/../.set-aside ]]
    in_scratch 'cd .git; mkdir tool; echo notes >tool/file; ln -s HEAD ORIG_HEAD
        for place in . info objects objects/info hooks; do echo $place >$place/future; done
        git init -q --bare refs/x'
    says "were moved to ${CLONE%/*}/.set-aside"
    cd "$CLONE/../.set-aside"
    [[ -z $(find "$CLONE" -name future -o -name tool -o -type l) && ! -e $CLONE/.git/refs/x/HEAD ]]
    [[ $(cat ./*_future.untrusted-1 | wc -l) == 5 && $(<work_.git_tool.untrusted-1/file) == notes ]]
}

@test "an unfinished merge, cherry-pick, am or bisection can be continued in the shell" {
    local operation
    repository
    git switch -qc side
    echo side >tracked && git commit -qam one
    touch last && git add last && git commit -qm two
    git switch -q main
    echo main >tracked && git commit -qam three
    for operation in 'merge origin/side' 'cherry-pick ..origin/side' 'am .git/patches'; do
        in_scratch "git format-patch -2 origin/side --stdout >.git/patches; ! git $operation"
        GIT_EDITOR=true SHELL=/bin/sh works bulle scratch shell "$ID" \
            <<<"echo both >tracked; git add tracked; git ${operation%% *} --continue"
        [[ $(git -C "$CLONE" show HEAD:tracked HEAD:last) == both ]]
    done
    in_scratch 'git bisect start origin/side HEAD~'
    SHELL=/bin/sh works bulle scratch shell "$ID" <<<'git bisect good'
    prints "$(git rev-parse side) is the first"
}

@test "a repository inside .git is reset too, and branches keep their names" {
    repository
    in_scratch 'git branch config; git branch opts; git init -q --bare .git/modules/refs
        mkdir .git/modules/objects; touch .git/modules/HEAD
        git init -q .git/refs/x; git init -q --separate-git-dir "$TMPDIR/far" .git/y'
    cd "$CLONE/.git"
    [[ ! -e modules/refs/config && ! -e refs/x/.git/config && ! -e y/.git ]]
    [[ -e modules/refs/HEAD && -e refs/heads/config && -e refs/heads/opts ]]
}

@test "a merge strategy left in an unfinished cherry-pick never runs" {
    repository
    witness "$TOP/witness"
    in_scratch 'git checkout -b side; for n in 1 2; do echo $n >tracked; git commit -am $n; done
        git checkout -; echo 3 >tracked; git commit -am 3
        git cherry-pick side~ side || git commit -am settled
        git config -f .git/sequencer/opts options.strategy x/y'
    mkdir "$CLONE/git-merge-x"
    cp "$TOP/witness" "$CLONE/git-merge-x/y"
    cp -r "$CLONE" "$TOP/control"
    SHELL=/bin/sh works bulle scratch shell <<<'git cherry-pick --continue'
    [[ ! -e $TOP/ran ]]
    cd "$TOP/control"
    git config -f .git/sequencer/opts options.strategy x/y
    run git cherry-pick --continue
    [[ -e $TOP/ran ]]
}

@test "remotes that are defined outside the configuration are removed" {
    repository
    in_scratch 'mkdir -p .git/remotes .git/branches
        echo "URL: $TMPDIR/far" >.git/remotes/one; echo "$TMPDIR/far" >.git/branches/two
        git ls-remote --get-url one >urls; git ls-remote --get-url two >>urls'
    cd "$CLONE"
    [[ $(grep -c /far urls) == 2 ]]
    [[ $(git ls-remote --get-url one) == one && $(git ls-remote --get-url two) == two ]]
    git rev-parse --verify origin/main
}

@test "git commit and git am in the clone overwrite no file that the command named" {
    repository
    in_scratch "for n in 1 2; do echo \$n >tracked; git commit -am \$n; done
        git format-patch -2 --stdout >patches; git am patches || true
        echo \" '--build-fake-ancestor=$OUTSIDE/file'\" >.git/rebase-apply/apply-opt
        id=\$(git rev-parse HEAD); mkdir -p .git/rr-cache/\$id
        echo secret >.git/rr-cache/\$id/preimage; echo changed >.git/rr-cache/\$id/postimage
        printf '%s.-1\\t%s\\0' \$id $OUTSIDE/file >.git/MERGE_RR; cp -r .git control"
    cd "$CLONE"
    git commit --allow-empty -m mine
    run git am --skip
    [[ $(<"$OUTSIDE/file") == secret ]]
    git --git-dir=control commit --allow-empty -m mine
    [[ $(<"$OUTSIDE/file") == changed ]]
    run git --git-dir=control am --skip
    [[ $(head -c 4 "$OUTSIDE/file") == DIRC ]]
}

@test "an unfinished rebase is refused with advice that works" {
    repository
    in_scratch 'echo new >tracked; git commit -am new; git rebase -x false HEAD~ || true'
    exits 1 bulle scratch pull
    says 'run git rebase --abort'
    SHELL=/bin/sh works bulle scratch shell <<<'git rebase --abort'
    works bulle scratch pull
    [[ $(<tracked) == new ]]
}

@test "rerere's list is set aside only if it names a file" {
    repository
    in_scratch 'git -c rerere.enabled=true commit --allow-empty -m new; test -e .git/MERGE_RR'
    never_mentions .set-aside
    in_scratch 'echo tracked >.git/MERGE_RR'
    says .set-aside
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
    PULL_STATUS=1 never_runs 'cp -r .git other; git config -f other/config core.fsmonitor ./witness; echo ../other >.git/commondir' \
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
    for action in diff pull undo shell wipe; do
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

@test "after bulle is killed, list and shell reset the git settings, and list says so" {
    local running
    repository
    witness "$TOP/witness"
    mkfifo "$TOP/ready"
    bulle scratch git -- sh -c "git config core.fsmonitor $TOP/witness; echo; sleep 60" >"$TOP/ready" 3>&- &
    running=$!
    read -r <"$TOP/ready"
    works bulle scratch list
    says 'is in use, and git in it would obey'
    kill -KILL $running
    wait $running || true
    git -C "$(store)"/*/work status
    rm "$TOP/ran"
    works bulle scratch list
    says 'was cut short'
    git -C "$(store)"/*/work status
    [[ ! -e $TOP/ran ]]
    git -C "$(store)"/*/work config core.fsmonitor "$TOP/witness"
    SHELL=/bin/sh works bulle scratch shell <<<'git status'
    [[ ! -e $TOP/ran ]]
}

@test "a repository by another name is warned of, does not run in the shell, and is not pulled" {
    repository
    witness "$TOP/witness"
    in_scratch "cp -r .git other; cd other; git config core.worktree .; git config core.fsmonitor $TOP/witness"
    works bulle scratch list
    says "$CLONE/other is a git repository whose settings the command could write"
    SHELL=/bin/sh works bulle scratch shell <<<'cd other; git status; true'
    says "$CLONE/other is a git repository"
    exits 1 bulle scratch pull
    [[ ! -e other && ! -e $TOP/ran ]]
    (cd "$CLONE/other" && git status)
    [[ -e $TOP/ran ]]
}

@test "a FIFO in place of a file that git reads does not hang a pull" {
    repository
    in_scratch 'touch new; git add new; git commit -m new; touch more; mkfifo .gitignore .gitattributes .mailmap pipe'
    works timeout 20 bulle scratch diff
    works timeout 20 bulle scratch pull
    says 'a socket or a FIFO: pipe'
    [[ -f more && ! -e pipe ]]
}

@test "a scratch works though SIGCHLD is ignored" {
    repository
    exits 7 env --ignore-signal=CHLD bulle scratch git -- sh -c 'touch new; exit 7'
    works env --ignore-signal=CHLD bulle scratch pull
    [[ -f new ]]
}

@test "a removed scratch takes its temporary directory and its kept home along, and no other" {
    local use='touch "$TMPDIR/left" ~/left' kept
    needs_namespaces
    repository
    works bulle tool --private -- sh -c "$use"
    kept=$(find "$TMPDIR" "$HOME/.local/state/bulle/homes" -maxdepth 2 | sort)
    in_scratch "$use" --private
    says unchanged
    in_scratch 'touch "$TMPDIR/left"'
    in_scratch "$use; touch new" --private
    [[ $(find "$HOME/.local/state/bulle/homes" -name left | wc -l) == 2 ]]
    TMPDIR=$OUTSIDE works bulle scratch wipe
    in_scratch 'touch "$TMPDIR/left" new'
    [[ $(find "$TMPDIR" "$HOME/.local/state/bulle/homes" -maxdepth 2 | sort) != "$kept" ]]
    TMPDIR=$OUTSIDE works bulle scratch wipe
    [[ $(find "$TMPDIR" "$HOME/.local/state/bulle/homes" -maxdepth 2 | sort) == "$kept" ]]
}

@test "a profile that is named undo still runs" {
    repository
    profile undo 'inherits = ["tool"]' 'default_app = "pwd"'
    works bulle scratch undo
    prints "$(store)"
    in_scratch 'touch new'
    works bulle scratch pull
    works bulle scratch undo "$ID"
    [[ ! -e new ]]
}
