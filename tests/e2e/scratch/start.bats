#!/usr/bin/env bats
# What a new scratch has: any directory's files, carried ones, and the origin's remotes.
# shellcheck disable=SC2016,SC2154 # scripts are for an inner shell, and bats sets stderr

load ../helpers
load scratch

@test "a plain directory is compared, merged and undone, with nothing of ours left in it" {
    mkdir -p deep/empty && seq 9 >deep/long && echo '*' >.gitignore && touch gone && ln -s deep link
    before=$(origin_state)
    in_scratch 'test ! -e .git; test -d link/empty; echo theirs >>deep/long; echo new >new; rm gone'
    [[ $(origin_state) == "$before" ]]
    sed -i 1d deep/long
    before=$(work_state)
    works bulle scratch diff
    prints +theirs
    works bulle scratch pull
    [[ $(xargs <deep/long) == '2 3 4 5 6 7 8 9 theirs' ]]
    [[ $(find . | sort | xargs) == '. ./.gitignore ./deep ./deep/empty ./deep/long ./link ./new' ]]
    works bulle scratch undo
    [[ $(work_state) == "$before" ]]
}

@test "no .git is copied from a plain directory, or pulled into it" {
    repository project
    in_scratch 'test ! -e project/.git; echo more >>project/tracked; git init -q; git init -q project'
    says 'project/.git is left out'
    exits 1 bulle scratch pull
    says "$CLONE/.git is a submodule or a repository"
    [[ ! -e .git && $(git -C project status --porcelain) == ' M tracked' ]]
}

@test "a repository with no commit gets its first" {
    git init -q -b main
    echo mine >file
    before=$(work_state)
    in_scratch 'git add .; git commit -m first'
    works bulle scratch diff
    says 'first'
    works bulle scratch pull
    [[ $(git log --format=%s main) == first && -z $(git status --porcelain) ]]
    works bulle scratch undo
    [[ $(work_state) == "$before" ]]
}

@test "a repository that git cannot use is not taken for a plain directory" {
    repository
    echo '[broken' >>.git/config
    exits 2 bulle scratch git -- true
    says 'bad config line'
    sed -i '$d' .git/config && rm .git/HEAD
    exits 2 bulle scratch git -- true
    says 'git cannot use the repository'
    scratches 0
}

@test "a file that may not be read is named, and a pull leaves it alone" {
    echo mine >shut && chmod 0 shut
    in_scratch 'touch new'
    says 'shut may not be read'
    works bulle scratch pull
    [[ -f shut && -f new ]]
}

@test "git in the clone finds the same changes as in the origin, without a refresh" {
    repository
    touch -d yesterday same staged && git add . && git commit -qm more
    echo edited | tee tracked >staged && git add staged
    in_scratch 'git diff-files --name-only; git fsck --no-dangling'
    prints_exactly $'staged\ntracked'
}

@test "--carry and carry under [scratch] bring ignored things along, and a pull leaves them" {
    repository
    mkdir -p node_modules/.bin web/cache other
    script node_modules/tool '#!/bin/sh' 'echo tool ran'
    touch -d 2020-01-01 node_modules/tool web/cache/file other/file
    ln -s ../tool node_modules/.bin/tool
    printf '%s\n' node_modules cache other >.gitignore
    exits 127 bulle scratch git -- sh -c node_modules/.bin/tool
    config '[scratch]' 'carry = ["node_modules/", "absent"]'
    cd web
    in_scratch 'node_modules/.bin/tool; echo changed >web/cache/file; rm node_modules/.bin/tool; test ! -e other' --carry cache
    prints 'tool ran'
    [[ $(date -r "$CLONE/node_modules/tool" +%F) == 2020-01-01 && -z $(find "$CLONE" -type f -links +1) ]]
    before=$(origin_state)
    works bulle scratch pull
    says 'since git ignores it: web/cache'
    [[ $(origin_state) == "$before" ]]
    works bulle git --carry cache -- test -f web/cache/file
    says unchanged
}

@test "what cannot be carried is refused" {
    local case
    repository
    ln -s "$OUTSIDE" link
    for case in 'absent:No such file' '../outside:a path inside' "$OUTSIDE:a path inside" '.git/config:other than .git' \
        '.:a path inside' 'link/file:a link leads to it'; do
        exits 2 bulle scratch git --carry "${case%%:*}" -- true
        says "${case#*:}"
    done
    config '[scratch]' 'carry = ["../outside"]'
    exits 2 bulle scratch git -- true
    says 'config.toml:2:'
    scratches 0
}

@test "what the policy hides is not carried" {
    needs_namespaces
    repository
    mkdir local && echo confidential | tee .env >local/key && touch local/fine
    printf '%s\n' .env local >.gitignore
    in_scratch 'test -f local/fine' --carry .env --carry local --hide .env --hide local/key --scratch-keep
    says '.env is not carried'
    run ! grep -r confidential "$(store)"
}

@test "the shell can push a branch to the origin's remote" {
    repository
    git init -q --bare "$TOP/server"
    git remote add origin ../server
    git push -qu origin main
    git commit -qm unpushed --allow-empty
    git branch side
    in_scratch 'git log --format=%s origin/main..; git switch -q side; git switch -qc review; git commit -qm theirs --allow-empty'
    prints_exactly unpushed
    SHELL=/bin/sh works bulle scratch shell <<<'git push -u origin review'
    [[ $(git -C "$TOP/server" log -1 --format=%s review) == theirs && -z $(git branch --list review) ]]
}

@test "a push goes to the remote that the origin would push that branch to" {
    local server
    repository
    for server in origin private; do
        git init -q --bare "$OUTSIDE/$server"
        git remote add $server "$OUTSIDE/$server"
    done
    git push -qu private main
    git branch blocked && git config branch.blocked.pushRemote no_push
    git branch token && git config branch.token.remote https://confidential@example.com/a.git
    git branch odd/a=b && git config branch.odd/a=b.remote private
    in_scratch 'git commit -qm theirs --allow-empty; git push; git switch -qc new; git -c push.default=current push
        git switch -q blocked; if git push; then exit 1; fi' --rw "$OUTSIDE"
    [[ $(git -C "$OUTSIDE/private" log -1 --format=%s main) == theirs ]]
    [[ $(git -C "$OUTSIDE/origin" branch) == '  new' ]]
    run ! grep -r confidential "$(store)"
}

@test "the clone has the address and the push settings that an includeIf gives the origin" {
    repository
    git remote add origin ../public
    git remote add private ../private
    printf '%s\n' '[user]' 'email = work@example.com' '[remote]' 'pushDefault = private' \
        '[remote "origin"]' 'pushurl = https://confidential@example.com/fork' >~/work
    git config remote.private.pushurl /private
    git config --global "includeIf.gitdir:$WORK/.path" ~/work
    in_scratch 'git config user.email; git config remote.pushDefault
        git remote get-url --push --all origin; git remote get-url --push --all private' --scratch-keep
    prints_exactly $'work@example.com\nprivate\nhttps://example.com/fork\n/private'
}

@test "the clone gets the remotes without their credentials" {
    repository
    git remote add origin https://me:confidential@example.com/a.git
    git remote add token https://confidential@example.com/b.git
    git remote add ssh ssh://git@example.com/c.git
    git remote add short git@example.com:d.git
    in_scratch 'git remote -v' --scratch-keep
    prints https://example.com/a.git
    prints https://example.com/b.git
    prints ssh://git@example.com/c.git
    prints $'\tgit@example.com:d.git'
    run ! grep -r confidential "$(store)"
}

@test "a directory that an ordinary run refuses is not copied" {
    config '[scratch]' "dir = \"$TOP/store\""
    ln -s "$OUTSIDE" link
    works bulle scratch tool ./link -- cat file
    exits 4 bulle scratch tool --rw "$WORK" ./link -- cat file
    says 'a symlink that the command can change'
    cd ~
    exits 4 bulle scratch tool -- true
    says 'your home directory'
}

@test "a scratch whose record is shut is named" {
    in_scratch 'touch new'
    chmod 0 "$CLONE/../.record"
    exits 5 bulle scratch list
    says '.record may not be read'
    exits 5 bulle scratch pull "$ID"
    says '.record may not be read'
}

@test "a stored scratch of format 2 is listed, compared, undone and pulled" {
    local place frozen=$TESTDATA/frozen/scratch-2 top
    place=$(store)/0123abcd
    mkdir -p "$place/work"
    for top in "$WORK" "$place/work"; do
        (cd "$top" && umask 022 && printf '%s\n' 1 2 3 pulled >file && ln -s file link && mkdir dir)
    done
    sed "s|@origin|$WORK|" "$frozen.record" >"$place/.record"
    install -m 600 "$frozen.archive" "$place/.archive"
    install -m 600 "$frozen.undo" "$place/.undo"
    works bulle scratch list
    prints_exactly "0123abcd  $place/work  (from $WORK)"
    works bulle scratch diff
    prints_exactly ''
    works bulle scratch undo
    [[ $(xargs <file) == '1 2 3' ]]
    sed -i 1d file
    works bulle scratch pull
    [[ $(xargs <file) == '2 3 pulled' ]]
}

@test "--cwd in the origin starts the command in the clone's copy, and elsewhere as given" {
    local directory
    repository
    mkdir below && touch below/file && ln -s "$WORK/below" "$TOP/link"
    for directory in below "$TOP/link"; do
        works bulle git --scratch --cwd "$directory" -- touch new
        find_clone
        [[ -f $CLONE/below/new && ! -e below/new ]]
    done
    works bulle scratch git --ro "$OUTSIDE" --cwd "$OUTSIDE" -- cat file
    prints_exactly secret
}

@test "a workspace that git ignores is named, since the clone lacks it" {
    repository
    mkdir ignored && touch ignored/file && echo ignored >.gitignore
    in_scratch true
    never_mentions warning
    cd ignored
    in_scratch true
    says "$WORK/ignored is empty or ignored by git"
    in_scratch 'test -f ignored/file' --carry .
    never_mentions warning
}

@test "a repository's stored scratch of format 2 is listed, undone, compared and pulled" {
    local place frozen=$TESTDATA/frozen/scratch-2-repository
    place=$(store)/0123abcd
    # The stored files name these very commits, and the tree of what was staged.
    export GIT_AUTHOR_DATE='1700000000 +0000' GIT_COMMITTER_DATE='1700000000 +0000'
    umask 022
    repository
    touch skipped && git add skipped && git commit -qm second
    echo staged >>tracked && git add tracked && git write-tree
    git rm -q skipped && git commit -qm third && echo new >new
    mkdir -p "$place" && cp -a "$WORK" "$place/work" && cp .git/config "$place/.config"
    sed "s|@origin|$WORK|" "$frozen.record" >"$place/.record"
    install -m 600 "$frozen.archive" "$place/.archive"
    install -m 600 "$frozen.undo" "$place/.undo"
    works bulle scratch list
    prints_exactly "0123abcd  $place/work  (from $WORK)"
    works bulle scratch undo
    [[ $(git status --porcelain) == 'M  tracked' && $(git ls-files -t skipped) == 'S skipped' ]]
    works bulle scratch diff
    prints +new
    says third
    works bulle scratch pull
    [[ $(git status --porcelain) == '?? new' && $(git log -1 --format=%s) == third ]]
}
