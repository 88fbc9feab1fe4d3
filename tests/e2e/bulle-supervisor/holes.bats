#!/usr/bin/env bats
# --protect, --hide and the guard profile. What depends on the kernel is in enforcement/namespaces.sh.
# shellcheck disable=SC2016,SC2154 # the variables are for bulle; bats sets stderr

load ../helpers

# verdict VERDICT RIGHT PATH: why and the kernel both give it, for $BLOB.
verdict() {
    local status=1
    [[ $1 == denied ]] || status=0
    exits "$status" bullec why "$BLOB" "$2" "$3"
    exits "$status" bulle-exec "$BLOB" -- "$PROBE" "$2" "$3"
}

compile() {
    works bullec --rox "$PROBE" -o "$BLOB" "$@"
}

@test "a protected path can be read, and a hidden one cannot" {
    needs_namespaces
    mkdir kept private
    touch kept/file private/file key other
    compile --protect kept --hide private --hide key
    verdict works read kept/file
    verdict works write other
    verdict denied write kept/file
    verdict denied read key
    verdict denied write key
    verdict denied read private/file
}

@test "a profile's holes take globs, and are looked up in the checkout of the launch" {
    needs_namespaces
    profile keys 'hide = ["?*.pem"]' 'protect = ["?conf/*/main"]'
    compile keys
    mkdir -p "$TOP/checkout/conf/a"
    cd "$TOP/checkout"
    touch a.pem .b.pem a.txt conf/a/main conf/a/other
    verdict denied read a.pem
    verdict denied read .b.pem
    verdict works read a.txt
    verdict denied write conf/a/main
    verdict works write conf/a/other
}

@test "a hole follows its symlink, which then cannot be repointed" {
    needs_namespaces
    touch real
    ln -s real link
    compile --protect link
    verdict denied write real
    exits 1 bulle-exec "$BLOB" -- "$PROBE" remove link
    works bulle -- "$PROBE" remove link
}

@test "a hidden link inside a hidden directory still hides its target" {
    needs_namespaces
    mkdir private
    touch key
    ln -s ../key private/link
    for entry in private/link '?private/link'; do
        compile --hide private --hide "$entry"
        verdict denied read key
    done
    compile --hide private
    verdict works read key
}

@test "a file in the way of a protected path stays put, unless a glob met it" {
    needs_namespaces
    touch .git notes
    compile --protect '?.git/hooks' --protect '?*/config'
    verdict denied write .git
    verdict works write notes
}

@test "a missing path is refused when compiling and when launching" {
    needs_namespaces
    exits 4 bulle --protect absent -- true
    says "$WORK/absent is missing"
    exits 4 bulle --unix absent -- true
    says "start its server"
    touch key
    compile --hide key
    rm key
    exits 4 bulle-exec "$BLOB" -- "$PROBE" mkdir ran
    says "cannot hide $WORK/key"
    [[ ! -e ran ]]
}

@test "an optional path can be created, as why says, and is then reported once" {
    needs_namespaces
    mkdir -p conf/old
    compile tool --protect '?absent' --hide '?absent' --hide '?.env' --protect '?conf/*'
    works bullec why "$BLOB" write absent
    prints "can still be created"
    works bulle-exec "$BLOB" -- true
    says_nothing
    works bulle-exec "$BLOB" -- touch absent .env conf/new $'conf/\e[2J'
    [[ $(grep -c "$WORK/absent appeared" <<<"$stderr") == 1 ]]
    says "$WORK/.env appeared"
    says "$WORK/conf/new appeared"
    says "conf/\\x1b[2J appeared"
    never_mentions conf/old
}

@test "files still move in and out of a hole's ancestors" {
    needs_namespaces
    mkdir -p a/b
    touch a/b/kept file
    works bulle --protect a/b/kept -- "$PROBE" rename file a/b/file
    works bulle --protect a/b/kept -- "$PROBE" link a/b/file again
}

@test "guard lets git commit, and leaves no placeholder" {
    needs_namespaces
    repository
    echo .env >.git/info/exclude
    echo TOKEN=1 >.env
    echo second >tracked
    works bulle git,guard -- sh -c 'git add -A && git commit -qm second && git status --porcelain'
    prints_exactly ""
    says_nothing
    [[ $(ls -A) == $'.env\n.git\ntracked' && $(git log -1 --format=%s) == second ]]
}

@test "guard keeps hooks, configuration, worktrees and credentials" {
    needs_namespaces
    repository
    git worktree add -q "$TOP/linked"
    mkdir .vscode ~/.ssh
    touch .git/hooks/pre-push .vscode/tasks.json .env .env.example ~/.ssh/key
    local path written=(.git/config .git/hooks/pre-push .git/worktrees/linked/commondir .vscode/tasks.json)
    compile guard --ro "$HOME/.ssh"
    for path in "${written[@]}"; do verdict denied write "$path"; done
    verdict denied read .env
    verdict denied read ~/.ssh/key
    verdict works read .env.example
    compile --ro "$HOME/.ssh"
    for path in "${written[@]}"; do verdict works write "$path"; done
    verdict works read ~/.ssh/key
}

@test "a new commondir is reported, in a submodule too" {
    needs_namespaces
    repository
    mkdir -p .git/modules/library
    works bulle git,guard -- touch .git/commondir .git/modules/library/commondir
    says "$WORK/.git/commondir appeared"
    says "$WORK/.git/modules/library/commondir appeared"
}

@test "diff calls a lost or weakened hole wider" {
    touch key
    works bullec -o "$TOP/none"
    works bullec --hide key -o "$TOP/hidden"
    works bullec --hide '?key' -o "$TOP/optional"
    works bullec --protect key -o "$TOP/protected"
    for other in none optional protected; do
        exits 1 bullec diff "$TOP/hidden" "$TOP/$other"
        prints "no longer"
        works bullec diff "$TOP/$other" "$TOP/hidden"
        prints "now: hide"
    done
}

@test "diff allows for a lost hole being a link into a grant" {
    mkdir data
    ln -s data/key link
    works bullec --no-workspace --ro '$WORKSPACE/data' --hide '?link' -o "$TOP/hidden"
    works bullec --no-workspace --ro '$WORKSPACE/data' -o "$BLOB"
    exits 1 bullec diff "$TOP/hidden" "$BLOB"
}

@test "an assertion is met by a hole that must exist, and not by one that is missing" {
    mkdir kept
    echo 'never_write = ["$WORKSPACE/kept"]' >"$TOP/never.toml"
    compile --protect kept
    works bullec check -C . --assert "$TOP/never.toml" "$BLOB"
    compile --protect '?kept'
    rmdir kept
    exits 1 bullec check -C . --assert "$TOP/never.toml" "$BLOB"
}

@test "with a mount namespace, pty shows none of the user's terminals" {
    needs_namespaces
    touch kept
    local script='import os; os.openpty(); print("count", len(os.listdir("/dev/pts")), "end")'
    works on_terminal -- bulle python,pty --protect kept -- python3 -c "$script"
    prints "count 2 end"
    works on_terminal -- bulle python,pty -- python3 -c "$script"
    prints count
    never_mentions "count 2 end"
}

@test "a dangling symlink is reported when it appears, and again when its target does" {
    needs_namespaces
    works bulle tool --protect '?kept' -- ln -s later kept
    says "$WORK/kept, a symlink to nothing yet, appeared"
    works bulle tool --protect '?kept' -- true
    says_nothing
    works bulle tool --protect '?kept' -- touch later
    says "$WORK/kept appeared"
}

@test "an option's hole that misses its namesake in the workspace draws a warning" {
    touch key
    cd "$OUTSIDE"
    works bulle show tool "$WORK" --hide '?key'
    says "does not cover $WORK/key"
    works bulle show tool "$WORK" --hide '?other'
    says_nothing
}

@test "guard protects a repository that lies outside the workspace, and holes by name get advice" {
    needs_namespaces
    local place advice
    repository
    mkdir below
    # The repository does not know a worktree that was moved, so it is not granted unasked.
    git worktree add -q "$TOP/linked"
    mv "$TOP/linked" "$TOP/moved"
    for place in "$WORK/below" "$TOP/moved"; do
        cd "$place"
        works bulle git,guard -- true
        eval "advice=(${stderr##* add })"
        works bulle git,guard "${advice[@]}" -- git commit -qm more --allow-empty
        says_nothing
        denied bulle git,guard "${advice[@]}" -- touch "$WORK/.git/hooks/new"
        denied bulle git,guard "${advice[@]}" -- touch "$WORK/.git/worktrees/linked/commondir"
        works bulle git --protect '?.git/hooks' "${advice[@]}" -- touch "$WORK/.git/hooks/new"
        says "its hooks and settings are not protected"
    done
}

@test "check and why know that a required glob with no match stops the launch" {
    works bullec --hide '*.key' -o "$BLOB"
    exits 1 bullec check "$BLOB"
    prints "error[stale]"
    works bullec why "$BLOB" read other
    says "would not launch"
    touch one.key
    works bullec check "$BLOB"
    works bullec why "$BLOB" read other
    says_nothing
}

@test "a file named like an option's list or glob does not uncover the holes" {
    needs_namespaces
    local value
    mkdir below
    touch one.pem below/two
    for value in '*.pem' one.pem,below/two below/two,one.pem '$WORKSPACE/one.pem,below'; do
        denied bulle tool --hide "$value" -- cat one.pem
    done
    works bulle tool -- sh -c "mkdir one.pem,below; touch '*.pem' one.pem,below/two below/two,one.pem"
    for value in '*.pem' one.pem,below/two below/two,one.pem '$WORKSPACE/one.pem,below'; do
        denied bulle tool --hide "$value" -- cat one.pem
    done
    denied bulle tool --hide below/two,one.pem -- cat below/two,one.pem
    # Where no command could have made the name, it is only itself.
    mkdir "$OUTSIDE/file,other"
    works bulle tool --ro "$OUTSIDE" --hide "$OUTSIDE/file,other" -- cat "$OUTSIDE/file"
}

@test "workspace-write protects .git whichever grant makes it writable" {
    needs_namespaces
    repository
    denied bulle -s workspace-write --no-workspace --rw . -- touch .git/hooks/new
    for grant in "$PWD" "$PWD*"; do
        bullec -s workspace-write --no-workspace --rw "$grant" --portable -o "$BLOB"
        works bulle --blob "$BLOB" -- touch new
        denied bulle --blob "$BLOB" -- touch .git/hooks/new
    done
    works bulle -s workspace-write --no-workspace --rw . --allow-git-writes -- touch .git/hooks/new
}

@test "a portable blob refuses a relative hole that could start in two places" {
    touch key
    cd "$TOP"
    exits 2 bullec tool work --portable --hide '?work/key' -o "$BLOB"
    says "could start at either"
    works bullec tool work --portable --hide '$WORKSPACE/key' -o "$BLOB"
}

@test "every reading of a hole is covered, and one that makes no sense is passed over" {
    needs_namespaces
    mkdir one,two
    touch one,two/key.pem 'one,two/*.pem' a,+b 'a**b'
    denied bulle tool --hide 'one,two/*.pem' -- cat one,two/key.pem
    denied bulle tool --hide a,+b -- cat a,+b
    denied bulle tool --hide 'a**b' -- cat 'a**b'
}

@test "a hole on a path that the launch creates is in force, and the audit knows" {
    needs_namespaces
    works bullec tool --rw +made --protect made -o "$BLOB"
    works bullec check "$BLOB"
    exits 1 bullec why "$BLOB" write made
    denied bulle-exec "$BLOB" -- touch made
    never_mentions appeared
}

@test "a hidden file that is granted alone is not granted under its other names" {
    mkdir -p out/below
    echo secret >out/below/file
    ln out/below/file second
    for hole in out out/below/file; do
        denied bulle tool --no-workspace --ro "$PWD/out/below/file" --hide "$PWD/$hole" -- cat "$PWD/second"
        bullec tool --no-workspace --ro "$PWD/out/below/file" --hide "$PWD/$hole" -o "$BLOB"
        exits 1 bullec why "$BLOB" read "$PWD/second"
    done
    works bulle tool --no-workspace --ro "$PWD/out/below/file" -- cat "$PWD/second"
}
