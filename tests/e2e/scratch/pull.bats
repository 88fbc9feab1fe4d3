#!/usr/bin/env bats
# Bringing a scratch's work back.
# shellcheck disable=SC2016,SC2154 # scripts are for an inner shell, and bats sets stderr

load ../helpers
load scratch

# The user's own edit, in the same file as the scratch's and well apart from it.
edit_both() {
    repository
    mkdir below && touch below/file && seq 30 >long && git add . && git commit -qm long
    in_scratch "echo theirs >>long; $1"
    sed -i '1i mine' long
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

@test "the merge commit is signed if the user's commits are, and a missing key draws a warning" {
    needs ssh-keygen
    repository
    in_scratch 'git commit --allow-empty -m theirs'
    git commit -q --allow-empty -m mine
    git config commit.gpgSign yes && git config gpg.format ssh && git config user.signingKey ~/key
    works bulle scratch pull
    says "the merge commit is unsigned"
    works bulle scratch undo
    ssh-keygen -q -t ed25519 -N '' -f ~/key
    works bulle scratch pull
    [[ $(git cat-file commit HEAD) == *gpgsig*"Merge scratch $ID" ]]
}

@test "a conflicting pull changes nothing, keeps the scratch, and its advice works" {
    repository
    in_scratch 'echo theirs >tracked; touch other; git add .; git commit -m theirs'
    echo mine >tracked && git commit -qam mine
    before=$(origin_state)
    exits 1 bulle scratch pull
    says 'the scratch is kept'
    says "bulle scratch shell $ID"
    says 'move aside any file above that git ignores'
    [[ $(origin_state) == "$before" && $(cat "$CLONE/tracked") == theirs ]]
    run -1 sh -c "$(grep -o 'git pull .*' <<<"$stderr")"
    prints 'CONFLICT (content)'
}

@test "where only the commits conflict, the advice works too" {
    repository
    in_scratch 'echo theirs >tracked; touch other; git add .; git commit -m theirs'
    echo mine >tracked && git commit -qam mine
    echo theirs >tracked
    before=$(work_state)
    exits 1 bulle scratch pull
    says "commits conflict with the origin's"
    [[ $(work_state) == "$before" ]]
    git commit -qam settled
    works sh -c "$(grep -o 'git pull .*' <<<"$stderr")"
    [[ -e other ]]
    works bulle scratch pull
    says 'nothing new'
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

@test "after the origin is amended and pruned, or moved, the advice brings the work" {
    repository
    in_scratch 'echo work >new && git add new && git commit -m theirs'
    start=$(git rev-parse HEAD)
    git commit -q --amend -m amended && git reflog expire --expire=now --all && git prune
    id=$(bulle scratch list | cut -d ' ' -f 1)
    mv "$WORK" "$TOP/moved"
    exits 1 bulle scratch pull "$id"
    says 'move it back'
    mv "$TOP/moved" "$WORK"
    exits 1 bulle scratch pull
    says 'lacks the commit'
    says "git reset ${start:0:12}"
    SHELL=/bin/sh bulle scratch shell <<<"git reset ${start:0:12}"
    works bulle scratch pull
    [[ $(<new) == work ]]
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

@test "a submodule's commits are kept and named, whatever it is called and though its files are gone" {
    local name module
    repository
    in_scratch 'for name in config vendor/hooks; do
            git -c protocol.file.allow=always submodule add "$PWD" $name
            git -C $name -c user.name=a -c user.email=a@example.com commit --allow-empty -m work
            mkdir -p .git/modules/$name/hooks; touch .git/modules/$name/hooks/pre-commit
        done
        git commit -am modules; git submodule deinit -f --all'
    exits 1 bulle scratch pull
    says "stays in $CLONE/.git/modules/config"
    for name in config vendor/hooks; do
        module=$CLONE/.git/modules/$name
        git --git-dir "$module" cat-file -e "$(git rev-parse "HEAD:$name")"
        [[ ! -e $module/hooks/pre-commit && ! -e $module/config ]]
    done
}

@test "a staged file that the scratch committed is named as the obstacle" {
    repository
    echo staged >new && git add new
    in_scratch 'echo more >>new; git add -A; git commit -qm new'
    exits 1 bulle scratch pull
    says "only staged, and then unstage them with git reset"
    git reset -q
    works bulle scratch pull
    [[ $(git show HEAD:new) == $'staged\nmore' && -z $(git status --porcelain) ]]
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

@test "a repository that is made around carried files is named" {
    repository
    mkdir nested && touch nested/old
    in_scratch 'cd nested; git init -q; touch new; git add .; git commit -qm new; cd ..; git add -A'
    exits 1 bulle scratch pull
    says "nested is a submodule or a repository"
}

@test "a pull keeps modes, and touches no other file whatever autocrlf says" {
    repository
    touch script untouched && echo text >untouched && git add . && git commit -qm more
    chmod 600 tracked && chmod 640 script
    git config --global core.autocrlf true
    in_scratch 'echo more >>tracked; chmod ug+x script'
    works bulle scratch pull
    [[ $(stat -c %a tracked script | xargs) == '600 750' && $(<untouched) == text ]]
}

@test "a pull is incomplete while a stash or another branch holds work" {
    local change
    repository
    for change in 'git stash -q' 'git switch -qc side; git commit -qam side; git switch -q main'; do
        echo mine >>tracked
        in_scratch "$change"
        exits 1 bulle scratch pull "$ID"
        says "not all was pulled"
    done
}

@test "a pull waits for a merge to end" {
    repository
    in_scratch 'touch new'
    git switch -qc side && git commit -qm side --allow-empty && git switch -q main
    git merge -q --no-ff --no-commit side
    exits 1 bulle scratch pull
    says "in the middle of a merge"
    git merge --abort
    works bulle scratch pull
    [[ -f new ]]
}

@test "a change that git was told to overlook is pulled, and a file that it skips is not deleted" {
    local mark
    repository
    for mark in --assume-unchanged --skip-worktree; do
        in_scratch "git update-index $mark tracked; echo $mark >>tracked"
        works bulle scratch pull "$ID"
        grep -qx -- "$mark" tracked
    done
    in_scratch 'git update-index --skip-worktree tracked; rm tracked'
    works bulle scratch pull "$ID"
    says 'is not deleted, since git is told to skip it: tracked'
    [[ -f tracked ]]
}

@test "a pull waits for a bisection or a series of cherry-picks to end, on either side" {
    local number before
    repository
    for number in 1 2 3; do
        echo "$number" >tracked && git commit -qam "$number"
    done
    before=$(work_state)
    in_scratch 'git bisect start HEAD HEAD~3'
    exits 1 bulle scratch pull "$ID"
    says 'the scratch is in the middle of a bisection'
    in_scratch 'git cherry-pick HEAD~2 HEAD~1 || git commit -a --no-edit'
    exits 1 bulle scratch pull "$ID"
    says 'the scratch is in the middle of a cherry-pick'
    [[ $(work_state) == "$before" ]]
    in_scratch 'touch new'
    git bisect start HEAD HEAD~3
    exits 1 bulle scratch pull "$ID"
    says 'the origin is in the middle of a bisection'
    git bisect reset
    works bulle scratch pull "$ID"
    [[ -f new ]]
}

@test "a version that is only staged is named" {
    repository
    in_scratch 'echo work | tee gone whole >tracked; git add .; rm gone; git restore --source=HEAD tracked'
    works bulle scratch pull
    says 'only staged: a version of gone'
    says 'only staged: a version of tracked'
    never_mentions whole
}

@test "a submodule's commit that is only staged is named" {
    repository
    git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),module"
    git commit -m module
    mkdir module
    in_scratch 'git update-index --cacheinfo 160000,$(git rev-parse HEAD),module' --scratch-keep
    works bulle scratch pull
    says 'only staged: the commit of submodule module'
}

@test "a branch is named if it was pushed only to a remote that the command added" {
    repository
    in_scratch 'git checkout -b side; git commit --allow-empty -m precious; git checkout main
        git update-ref refs/remotes/temporary/side side'
    exits 1 bulle scratch pull
    says precious
    git -C "$CLONE" push origin side
    works bulle scratch pull
}

@test "a branch is named if the command pushed it to a URL of its own" {
    local commit='git checkout -b side; git commit --allow-empty -m precious; git checkout main'
    repository
    git init -q --bare "$OUTSIDE/server"
    git remote add origin "$OUTSIDE/server"
    in_scratch "$commit; git init --bare \$TMPDIR/own; git remote set-url origin \$TMPDIR/own
        git push origin side"
    says 'its push to origin/side does not count'
    exits 1 bulle scratch pull
    says precious
    git -C "$CLONE" push origin side
    works bulle scratch pull
    in_scratch "$commit; git push -fu origin side" --rw "$OUTSIDE/server"
    works bulle scratch pull "$ID"
}

@test "a push to a changed URL does not count, even if the first reset of the settings fails" {
    local running
    repository
    git remote add origin "$OUTSIDE/server"
    mkfifo "$TOP/ready" "$TOP/go"
    bulle scratch git -- sh -ec 'git checkout -qb side; git commit -q --allow-empty -m precious
        git checkout -q main; git init -q --bare $TMPDIR/own; git remote set-url origin $TMPDIR/own
        git push -q origin side; basename "${PWD%/*}"; cat' >"$TOP/ready" <"$TOP/go" 3>&- &
    running=$!
    {
        mkdir "$(store)/$(head -n1 <&4)/.repositories"
    } 4<"$TOP/ready" 5>"$TOP/go"
    wait $running || true
    exits 5 bulle scratch pull
    rmdir "$(store)"/*/.repositories
    exits 1 bulle scratch pull
    says 'its push to origin/side does not count'
    says precious
}

@test "a commit that was left on a detached HEAD keeps a pull from succeeding" {
    repository
    in_scratch 'git checkout --detach; git commit --allow-empty -m forgotten; git checkout main'
    exits 1 bulle scratch pull
    says 'left on a detached HEAD'
    says forgotten
    git -C "$CLONE" merge 'HEAD@{1}'
    works bulle scratch pull
    [[ $(git log -1 --format=%s) == forgotten ]]
}

@test "diff and pull warn that commits which the scratch dropped stay in the origin" {
    local action
    repository
    touch unwanted && git add unwanted && git commit -qm second
    in_scratch 'git rm unwanted; git commit --amend --allow-empty -m amended'
    for action in diff pull; do
        works bulle scratch "$action"
        says "has dropped 1 of the origin's commits"
    done
    git -C "$CLONE" commit --allow-empty -m third
    works bulle scratch pull
    never_mentions dropped
}

@test "a committed file that the clone has not checked out is named, and the advice works" {
    repository
    in_scratch 'mkdir out; echo theirs >out/new; git add .; git commit -m new; git sparse-checkout set other'
    works bulle scratch pull
    says 'a commit changes out/new, which the clone has not checked out'
    git restore out/new
    [[ $(<out/new) == theirs ]]
}
