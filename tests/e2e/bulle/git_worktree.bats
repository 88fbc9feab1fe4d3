#!/usr/bin/env bats
# The git directory that a linked worktree shares: when it is granted, and how it is guarded.
# shellcheck disable=SC2016 # the sandboxed shell expands these

load ../helpers

COMMIT='echo more >>tracked && git commit -qam "$0" && git log -1 --format=%s'

linked_worktree() {
    COMMON=$TOP/main/.git
    repository "$TOP/main"
    git -C "$TOP/main" worktree add -q "$WORK"
}

# commits POLICY...
commits() {
    works bulle "$@" -- sh -c "$COMMIT" "with $*"
    prints_exactly "with $*"
    says_nothing
    [[ $(git -C "$TOP/main" log -1 --format=%s work) == "with $*" ]]
}

# is_not_granted DIRECTORY REASON
is_not_granted() {
    denied bulle git,offline -- touch "$1/new"
    works bulle show --all git
    prints "$2"
}

@test "a commit works, through the repository's hook, and the main checkout stays out of reach" {
    linked_worktree
    script "$COMMON/hooks/pre-commit" '#!/bin/sh' 'echo ran >>hooked'
    works sh -c "$COMMIT" control
    commits git,offline
    [[ $(<hooked) == $'ran\nran' ]]
    denied bulle git,offline -- cat "$TOP/main/tracked"
    denied bulle tool,offline -- cat "$COMMON/HEAD"
}

@test "in a subdirectory, the note names the directory from which a commit works" {
    linked_worktree
    mkdir below
    works bulle git,offline below -- true
    says "for git to work, run bulle from $WORK"
    commits git,offline "$WORK"
}

@test "a commit works in a private view" {
    needs_namespaces
    linked_worktree
    commits claude,offline
    commits claude,guard,offline
    denied bulle claude,guard,offline -- touch "$COMMON/hooks/new"
    works bulle claude,offline -- test ! -e "$TOP/main/tracked"
}

@test "relative pointers, and a bare repository beside the worktree, work too" {
    linked_worktree
    echo 'gitdir: ../main/.git/worktrees/work' >.git
    echo ../../../../work/.git >"$COMMON/worktrees/work/gitdir"
    commits git,offline
    git clone -q --bare "$TOP/main" "$TOP/bare"
    git -C "$TOP/bare" worktree add -q "$TOP/second"
    works bulle git,offline "$TOP/second" -- sh -c "$COMMIT" bare
    prints_exactly bare
}

@test "a pointer that a run wrote does not grant another repository" {
    linked_worktree
    repository "$TOP/other"
    git -C "$TOP/other" worktree add -q "$TOP/theirs"
    works bulle git,offline -- sh -c 'echo "gitdir: $0" >.git' "$TOP/other/.git/worktrees/theirs"
    is_not_granted "$TOP/other/.git" "does not point back"
    says "if no run has changed the workspace's .git file, add --rw $TOP/other/.git"
    works bulle git,offline "$TOP/theirs" -- touch "$TOP/other/.git/new"
}

@test "a commondir that a run wrote is not followed" {
    linked_worktree
    repository "$TOP/other"
    works bulle git,offline -- sh -c 'echo "$0" >"$1"' "$TOP/other/.git" "$COMMON/worktrees/work/commondir"
    denied bulle git,offline -- touch "$TOP/other/.git/new"
    works bulle git,offline -- touch "$COMMON/new"
}

@test "a back pointer that a run can write or redirect proves nothing" {
    linked_worktree
    denied bulle git,offline --rw "$COMMON/worktrees" -- touch "$COMMON/new"
    works bulle git,offline --rw "$COMMON/logs" -- touch "$COMMON/new"
    repository "$TOP/other"
    git -C "$TOP/other" worktree add -q "$WORK/nested"
    works bulle git,offline -- sh -c 'mv nested/.git .git && rm -r nested && ln -s . nested'
    is_not_granted "$TOP/other/.git" "through a link"
}

@test "what is not just a repository is not granted" {
    linked_worktree
    mv "$COMMON/HEAD" "$TOP/HEAD"
    is_not_granted "$COMMON" "not a linked worktree"
    mv "$TOP/HEAD" "$COMMON/HEAD"
    git clone -q --bare "$TOP/main" "$TOP/bare"
    git -C "$TOP/bare" worktree add -q inside
    cd "$TOP/bare/inside"
    is_not_granted "$TOP/bare" "more than git's own files"
    says "add --rw $TOP/bare"
    works bulle git,offline --rw "$TOP/bare" -- sh -c "$COMMIT" inside
}

@test "it needs a writable workspace, which a stored blob must name" {
    linked_worktree
    denied bulle git,offline --no-workspace -- touch "$COMMON/new"
    denied bulle git -s read-only -- touch "$COMMON/new"
    bullec git,offline -o "$BLOB"
    denied bulle-exec "$BLOB" -- touch "$COMMON/new"
    bullec git,offline "$WORK" -o "$BLOB"
    works bulle-exec "$BLOB" -- sh -c "$COMMIT" stored
}

@test "guard protects it as it does a .git directory" {
    needs_namespaces
    linked_worktree
    touch "$COMMON/worktrees/work/config.worktree"
    commits git,guard,offline
    local path
    for path in "$WORK/.git" "$COMMON"/{config,hooks/new,worktrees/work/{commondir,config.worktree}}; do
        denied bulle git,guard,offline -- touch "$path"
        works bulle git,offline -- touch "$path"
    done
}

@test "your own holes below .git apply there" {
    needs_namespaces
    linked_worktree
    commits git,offline --protect .git/hooks
    denied bulle git,offline --protect .git/hooks -- touch "$COMMON/hooks/new"
    denied bulle git,offline --protect .git/hooks -- touch "$COMMON/worktrees/work/commondir"
    denied bulle git,offline --protect "$WORK/.git/HEAD" -- touch "$COMMON/worktrees/work/HEAD"
    denied bulle git,offline --hide '?.g*/description' -- cat "$COMMON/description"
    denied bulle git,offline --protect .git -- touch "$COMMON/new"
    works bulle git,offline --protect '?.github' -- cat "$COMMON/description"
    exits 4 bulle git,offline --protect .git/absent -- true
    says "is missing"
}

@test "workspace-write keeps it read-only, unless git's writes are allowed" {
    needs_namespaces
    linked_worktree
    works bulle git -s workspace-write -- git log --format=%s
    denied bulle git -s workspace-write -- touch "$COMMON/hooks/new"
    denied bulle git -s workspace-write -- sh -c "$COMMIT" refused
    commits git -s workspace-write --allow-git-writes
}

@test "git prunes no worktree for being left out of a private view, only one that is gone" {
    needs_namespaces
    local policy start other
    linked_worktree
    for other in "$HOME/src/other" "$OUTSIDE/other tree"; do
        git -C "$TOP/main" worktree add -q --detach "$other"
    done
    for policy in git,private git,guard,private; do
        for start in "$WORK" "$TOP/main"; do
            works bulle "$policy" "$start" -- sh -c 'git worktree list; git worktree prune; git gc -q'
            never_mentions prunable
            for other in "$WORK" "$HOME/src/other" "$OUTSIDE/other tree"; do
                works git -C "$other" status
            done
        done
    done
    mkdir "$TOP/above" && mv "$TOP/main" "$TOP/above" && git -C "$TOP/above/main" worktree repair
    works bulle git,private --rw "$TOP/above" -- git worktree prune -v
    says_nothing
    missing bulle git,private -- cat "$HOME/src/other/tracked"
    rm -r "$HOME/src/other"
    works bulle git,private -- true
    works bulle git,private -- git worktree prune -v
    says "Removing worktrees/other:"
}

@test "a worktree that the view leaves out takes no writes, unless it is granted" {
    needs_namespaces
    local other
    linked_worktree
    for other in "$HOME/src/other" "$OUTSIDE/other"; do
        git -C "$TOP/main" worktree add -q --detach "$other"
        denied bulle git,private -- touch "$other/new"
        works bulle git,private --rw "$other" -- touch "$other/new"
        [[ -e $other/new ]]
        works bulle git,private --ro "$other/tracked" -- sh -c 'git worktree list; cat "$0"' "$other/tracked"
        never_mentions prunable
        mkdir "$other/part"
        works bulle git,private --rw "$other/part" -- touch "$other/part/new"
        [[ -e $other/part/new ]]
        denied bulle git,private --rw "$other/part" -- touch "$other/second"
    done
}

@test "a worktree is spared behind a link, inside another one, and after its repository has moved" {
    needs_namespaces
    repository "$TOP/main"
    git -C "$TOP/main" worktree add -q --detach "$HOME/trees/one"
    git -C "$TOP/main" worktree add -q --detach "$HOME/trees/one/inner"
    git -C "$TOP/main" worktree add -q --detach "$HOME/other/two/inner"
    git -C "$HOME/other/two/inner" worktree add -q --detach "$HOME/other/two/inner/three"
    mkdir ~/disk && mv ~/trees ~/disk && ln -s disk/trees ~/trees
    mv "$TOP/main" "$TOP/moved"
    works bulle git,private "$TOP/moved" -- git worktree prune -v
    says_nothing
    works bulle git,private "$TOP/moved" --ro ~/trees/one/tracked -- git worktree prune -v
    works ls "$TOP/moved/.git/worktrees"
    ((${#lines[@]} == 4))
}

@test "from a linked worktree, a merge in the main checkout fails and changes nothing" {
    needs_namespaces
    linked_worktree
    echo new >added && git add added
    commits git,private
    denied bulle git,private -- git -C "$TOP/main" merge work
    [[ -z $(git -C "$TOP/main" status --porcelain) && ! -e $TOP/main/added ]]
    works bulle git,private --rw "$TOP/main" -- git -C "$TOP/main" merge work
    [[ -z $(git -C "$TOP/main" status --porcelain) && -e $TOP/main/added ]]
}

@test "the worktrees of a repository whose .git is a file or a link are spared too" {
    needs_namespaces
    local layout
    repository "$TOP/main"
    git clone -q --bare "$TOP/main" .bare
    git -C .bare worktree add -q --detach "$OUTSIDE/tree"
    for layout in 'echo "gitdir: ./.bare" >.git' 'echo "gitdir: $PWD/.bare" >.git' 'ln -s .bare .git' \
        'echo "gitdir: .bare" >pointer && ln -s pointer .git'; do
        rm -f .git && eval "$layout"
        works bulle git,private -- git worktree prune
        works git -C "$OUTSIDE/tree" status
    done
    rm .git && printf 'gitdir: %04090d' 0 >.git
    works bulle tool,private -- true
}

@test "a record that a command wrote puts no path into the view, and cannot stop a launch" {
    needs_namespaces
    linked_worktree
    repository "$OUTSIDE/unrelated"
    git -C "$OUTSIDE/unrelated" worktree add -q "$OUTSIDE/foreign"
    mkdir "$COMMON"/worktrees/{planted,pipe}
    echo "$OUTSIDE/foreign/.git" >"$COMMON/worktrees/planted/gitdir"
    mkfifo "$COMMON/worktrees/pipe/gitdir"
    ln -s "$OUTSIDE/unrelated/.git/worktrees/foreign" "$COMMON/worktrees"
    ln -s "$OUTSIDE/unrelated/.git/worktrees" "$TOP/main"
    missing bulle tool,private "$TOP/main" -- ls "$OUTSIDE/foreign"
    local long
    long=$(printf '%0200d/' {1..12})
    (cd "$TOP/main" && mkdir -p "$long" && ln -s "$long" half && mkdir -p "half/$long" && ln -sfn "half/$long" worktrees)
    echo "gitdir: x/planted" >"$TOP/main/worktrees/.git"
    echo "$TOP/main/worktrees/.git" >"$COMMON/worktrees/planted/gitdir"
    works bulle tool,private "$TOP/main" -- ls "$WORK/.git"
}
