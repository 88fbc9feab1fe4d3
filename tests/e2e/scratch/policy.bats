#!/usr/bin/env bats
# What a run in a scratch can reach.
# shellcheck disable=SC2016,SC2154 # scripts are for an inner shell, and bats sets stderr

load ../helpers
load scratch

@test "the origin and the scratch's record are out of reach" {
    repository
    works bulle git -- cat "$WORK/tracked"
    denied bulle scratch git -- cat "$WORK/tracked"
    denied bulle scratch git -- touch "$WORK/new"
    denied bulle scratch git -- sh -c 'echo >>../.config'
    exits 128 bulle scratch git -- git push origin HEAD:pushed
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
        denied bulle scratch git "$grant" -- cat "$PWD/tracked"
        never_mentions first
        denied bulle scratch git "$grant" -- touch "$PWD/new"
    done
    denied bulle scratch git --rw "$PWD/tracked" -- sh -c "echo >>'$PWD/tracked'"
    [[ -z $(git status --porcelain) ]]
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
    works bulle scratch git -- sh -c "$search"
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

@test "shutting git's list of ignored files does not get them carried over" {
    local file
    repository
    echo confidential >private
    echo private >~/ignored
    git config --global core.excludesFile ~/ignored
    for file in ~/ignored ~/.gitconfig; do
        chmod 0 "$file"
        exits 5 bulle scratch tool -- cat private
        chmod 600 "$file"
    done
    exits 1 bulle scratch tool -- cat private
}

@test "a required hole may be in the subdirectory alone, or be made by the launch" {
    needs_namespaces
    repository
    mkdir below && echo confidential >below/key
    denied bulle scratch git --rw +made --protect made -- touch made
    cd below
    exits 1 bulle scratch git -c 'hide=["key"]' -- cat below/key
    never_mentions confidential
    exits 4 bulle scratch git -c 'hide=["absent"]' -- true
}

@test "git runs in a scratch of the repository that holds the user's own settings" {
    needs_namespaces
    repository
    echo '[user]' >settings
    ln -s "$WORK/settings" ~/.gitconfig
    works bulle scratch git -- git status
}

@test "a piped env file reaches the command when the configuration has workspace entries" {
    repository
    config "[workspace.\"$WORK\"]" 'profile = "git"'
    works bulle scratch --env-file <(echo GREETING=hello) -- printenv GREETING
    [[ $output == hello ]]
}

@test "the modes and times of the origin's files cannot be changed" {
    needs_namespaces
    repository
    works bulle git "$OUTSIDE" -- chmod 640 "$WORK/tracked"
    denied bulle scratch git -- chmod 666 "$WORK/tracked"
    denied bulle scratch git -- touch -c "$WORK/tracked"
    [[ $(stat -c %a tracked) == 640 ]]
    works bulle scratch git -- chmod 666 tracked
}

@test "a commit that changes a protected file through the index is shown, and refused" {
    local change before hole
    needs_namespaces
    repository
    mkdir ci && echo safe >ci/script && git add ci && git commit -qm ci
    before=$(work_state)
    local object='$(echo evil | git hash-object -w --stdin)'
    for change in "--cacheinfo 100644,$object,ci/script" '--force-remove ci/script' "--cacheinfo 100755,$(git rev-parse :ci/script),ci/script" \
        "--add --replace --cacheinfo 120000,$object,ci"; do
        for hole in --protect=ci/script --hide=ci; do
            in_scratch "git update-index $change; git commit -m sly" "$hole"
            works bulle scratch diff "$ID"
            prints 'diff --git a/ci'
            says 'which the policy protects'
            exits 1 bulle scratch pull "$ID"
            says 'a commit changes ci'
            [[ $(work_state) == "$before" ]]
        done
    done
}

@test "a conflict draws no advice to merge such a commit by hand" {
    needs_namespaces
    repository
    in_scratch 'echo theirs >both; git rm -q --cached tracked; git commit -m sly' --protect tracked
    echo mine >both
    exits 1 bulle scratch pull "$ID"
    says 'both added it'
    says 'a commit changes tracked'
    never_mentions 'git pull'
    in_scratch 'echo theirs >both; git add both; git commit -m plain' --protect tracked
    echo more >both
    exits 1 bulle scratch pull "$ID"
    says 'git pull'
}

@test "after the command amends the only commit and prunes it, the advice brings the work" {
    needs_namespaces
    repository
    in_scratch 'echo theirs >both; git add both; git commit --amend -m amended
        git remote remove origin; git reflog expire --expire=now --all; git gc --prune=now' --protect tracked
    echo mine >both
    for action in pull diff; do
        exits 1 bulle scratch "$action"
        says 'no longer has the commit'
        never_mentions fatal
        never_mentions 'git pull'
    done
    SHELL=/bin/sh bulle scratch shell <<<"$(grep -o 'git fetch .* [0-9a-f]\{40\}' <<<"$stderr")"
    works bulle scratch diff
    says 'new commit'
    rm both
    exits 1 bulle scratch pull
    says 'no commit in common'
    SHELL=/bin/sh bulle scratch shell <<<"$(grep -o 'git checkout[^"]*' <<<"$stderr")"
    exits 1 bulle scratch pull
    says amended
    [[ $(<both) == theirs && $(<tracked) == first ]]
}

@test "a commit may record the user's own edit of a protected file" {
    needs_namespaces
    repository
    echo mine >>tracked
    in_scratch 'git commit -am recorded' --protect tracked
    works bulle scratch pull
    [[ $(git show HEAD:tracked) == $'first\nmine' ]]
}

@test "an uncommitted edit of a hidden file is not copied, and outlasts a pull" {
    needs_namespaces
    repository
    echo confidential >>tracked
    in_scratch 'touch new' --hide tracked
    run ! grep -r confidential "$(store)"
    works bulle scratch pull
    [[ $(<tracked) == $'first\nconfidential' ]]
}

@test "a parameter that is filled with a path in the origin is filled with the clone's" {
    local path
    repository
    mkdir open shut && touch open/file shut/file
    for path in open "$WORK/open"; do
        in_scratch 'touch open/new; if touch shut/new; then exit 1; fi' \
            --no-workspace --ro . --param "out=rw:$WORK" --with "out=$path"
        [[ -f $CLONE/open/new && ! -e open/new ]]
    done
    exits 4 bulle scratch git --param "out=rw:$WORK" --with out=../outside -- true
}
