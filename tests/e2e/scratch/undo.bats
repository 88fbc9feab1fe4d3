#!/usr/bin/env bats
# Taking a pull back.
# shellcheck disable=SC2016,SC2154 # scripts are for an inner shell, and bats sets stderr

load ../helpers
load scratch

@test "files that git clean removed are named, and an undo brings them back" {
    repository
    mkdir drafts && echo mine | tee notes >drafts/one && chmod 600 notes && chmod 750 drafts
    before=$(work_state)
    in_scratch 'git clean -fd'
    works bulle scratch pull
    says 'deleted notes'
    says 'deleted drafts/one'
    [[ ! -e notes && ! -e drafts ]]
    works bulle scratch undo
    [[ $(work_state) == "$before" ]]
    exits 1 bulle scratch undo
    says 'no pull to undo'
}

@test "an undo restores files, modes, the index and HEAD, and the pull can be made again" {
    local before after
    repository
    seq 9 >long && git add long && git commit -qm long
    in_scratch 'echo theirs >>long; chmod +x tracked; git commit -am theirs; ln -s long link'
    touch mine && git add mine && git commit -qm mine
    sed -i 1d long
    echo staged >staged && git add staged
    before=$(work_state)
    works bulle scratch pull
    after=$(work_state)
    works bulle scratch pull
    says 'nothing new'
    works bulle scratch undo
    [[ $(work_state) == "$before" ]]
    works bulle scratch pull
    [[ $(work_state | grep -v -e HEAD -e refs/) == "$(grep -v -e HEAD -e refs/ <<<"$after")" ]]
    [[ $(git log -1 --format=%s) == Merge* ]]
}

@test "an undo refuses to lose later work" {
    local case before
    for case in 'echo later >>tracked:tracked: changed since' 'chmod 600 new:new: changed since' \
        'echo later >gone:gone: changed since' 'git commit -q --allow-empty -m later:HEAD has moved' \
        'git switch -qc other:has left that' 'echo later >>tracked; git add tracked; sed -i \$d tracked:staged changes'; do
        rm -rf .git ./*
        repository
        touch gone
        in_scratch 'echo theirs >>tracked; git commit -am theirs; touch new; rm gone'
        works bulle scratch pull "$ID"
        sh -c "${case%%:*}"
        before=$(work_state)
        exits 1 bulle scratch undo
        says "${case#*:}"
        [[ $(work_state) == "$before" ]]
    done
}

@test "an undo leaves later work in other files alone" {
    repository
    in_scratch 'mkdir new; touch new/theirs'
    works bulle scratch pull
    echo later | tee new/mine >tracked
    works bulle scratch undo
    [[ $(echo new/*) == new/mine && $(<tracked) == later ]]
}

@test "with no id, the pulls of several scratches are undone last first" {
    local first
    repository
    in_scratch 'touch one'
    first=$ID
    in_scratch 'touch two'
    works bulle scratch pull "$ID"
    works bulle scratch pull "$first"
    works bulle scratch undo
    [[ ! -e one && -e two ]]
    works bulle scratch undo
    [[ ! -e two ]]
}

@test "the prompt undoes a pull" {
    repository
    works on_terminal 'expect:wipe' 'send:p\n' 'expect:pulled into' 'expect:[w] wipe' 'send:u\n' 'expect:undid' \
        'expect:[w] wipe' 'send:k\n' -- bulle scratch git -- touch new
    [[ ! -e new ]]
}

@test "what was staged, and then committed by the command, is staged again after an undo or a rollback" {
    local before
    repository
    mkdir shut && touch old shut/file && git add . && git commit -qm more
    echo mine | tee -a tracked >new && git mv old renamed && git add .
    before=$(work_state)
    in_scratch 'echo theirs >shut/file; git add .; git commit -m all'
    chmod u-w shut
    exits 1 bulle scratch pull
    says 'rolled back'
    chmod u+w shut
    [[ $(work_state) == "$before" ]]
    works bulle scratch pull
    [[ -z $(git status --porcelain) ]]
    works bulle scratch undo
    [[ $(work_state) == "$before" ]]
    works bulle scratch pull
    git prune
    works bulle scratch undo
    says 'left unstaged'
    grep -q mine tracked
}

@test "files outside a sparse checkout do not look deleted after an undo or a rollback" {
    local before
    repository
    mkdir shut out && touch shut/file out/{changed,removed} && git add . && git commit -qm more
    git switch -qc topic
    echo theirs | tee shut/file >out/changed && git rm -q out/removed && git commit -qam topic
    git switch -q main && git sparse-checkout set shut
    before=$(work_state && git ls-files -t)
    in_scratch 'git merge origin/topic'
    chmod u-w shut
    exits 1 bulle scratch pull
    says 'rolled back'
    chmod u+w shut
    [[ $(work_state && git ls-files -t) == "$before" ]]
    works bulle scratch pull
    [[ -z $(git status --porcelain) ]]
    works bulle scratch undo
    [[ $(work_state && git ls-files -t) == "$before" && -z $(git status --porcelain) ]]
}
