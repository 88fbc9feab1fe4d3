#!/usr/bin/env bats
# A pull brings the very bytes and modes, or says why not.
# shellcheck disable=SC2016,SC2154 # scripts are for an inner shell, and bats sets stderr

load ../helpers
load scratch

@test "an edit of one of two identical blocks is a conflict, or lands in its own block" {
    repository
    { seq 9 && echo between && seq 9; } >blocks
    in_scratch 'sed -i "5s/.*/theirs/" blocks'
    sed -i '5s/.*/mine/' blocks
    before=$(origin_state)
    exits 1 bulle scratch pull
    says 'blocks: both changed the same lines'
    [[ $(origin_state) == "$before" ]]
    sed -i '5s/.*/5/; 3s/.*/mine/' blocks
    works bulle scratch pull
    [[ $(xargs <blocks) == '1 2 mine 4 theirs 6 7 8 9 between 1 2 3 4 5 6 7 8 9' ]]
}

@test "two scratches that edit different lines of 200 files are pulled at once" {
    local first pulling
    repository
    seq 20 | tee file{1..200} >/dev/null
    in_scratch 'sed -i "1s/.*/one/" file*'
    first=$ID
    in_scratch 'sed -i "20s/.*/two/" file*'
    bulle scratch pull "$first" 3>&- &
    pulling=$!
    works bulle scratch pull "$ID"
    wait $pulling
    [[ $(cat file* | grep -cx -e one -e two) == 400 ]]
}

@test "a clone that is left in a conflicted merge --autostash is refused" {
    repository
    touch notes && git add notes && git commit -qm notes
    git switch -qc side && echo side >tracked && git commit -qam side
    git switch -q main && echo main >tracked && git commit -qam main
    echo mine >notes
    before=$(origin_state)
    in_scratch 'git merge --autostash origin/side || true'
    exits 1 bulle scratch pull "$ID"
    says 'the scratch is in the middle of a merge'
    in_scratch 'git stash; echo other >notes; git commit -am other; git stash pop || true'
    exits 1 bulle scratch pull "$ID"
    says 'unresolved conflict in notes'
    [[ $(origin_state) == "$before" ]]
}

@test "no filter touches a file, whether the run changed it or not" {
    local scope inode
    for scope in --global --local; do
        rm -rf .git ./* ~/.gitconfig
        repository
        git config $scope filter.case.clean 'tr a-z A-Z'
        git config $scope filter.case.smudge 'tr A-Z a-z'
        echo '*.txt filter=case' >.gitattributes
        echo MiXed | tee untouched.txt >edited.txt
        touch -d yesterday ./*.txt && git add . && git commit -qm filtered
        inode=$(stat -c %i untouched.txt)
        in_scratch 'test -z "$(git status --porcelain)"; echo MoRe >>edited.txt'
        [[ $scope == --global ]] || says 'the filter "case"'
        works bulle scratch diff "$ID"
        never_mentions untouched
        works bulle scratch pull "$ID"
        [[ $(cat untouched.txt edited.txt | xargs) == 'MiXed MiXed MoRe' && $(stat -c %i untouched.txt) == "$inode" ]]
    done
}

@test "an encoded file and one with CRLF keep their bytes, committed or not" {
    repository
    printf '%s\n' 'wide working-tree-encoding=UTF-16LE-BOM' 'dos text eol=crlf' >.gitattributes
    printf '\xff\xfea\0\n\0' >wide
    printf 'a\r\nb\n' >dos
    git add . && git commit -qm encoded
    in_scratch 'printf "b\0\n\0" >>wide; git commit -m wide wide; printf "c\n" >>dos'
    works bulle scratch pull
    cmp wide <(printf '\xff\xfea\0\n\0b\0\n\0')
    cmp dos <(printf 'a\r\nb\nc\n')
    [[ $(git show HEAD:wide) == $'a\nb' ]]
}

lfs_repository() {
    needs git-lfs
    repository
    git lfs install --skip-repo
    git lfs track '*.bin'
    head -c 100K /dev/urandom | tee "$TOP/old" >old.bin
    git add . && git commit -qm lfs
}

@test "Git LFS works in the clone, and the objects of every new commit arrive" {
    lfs_repository
    in_scratch 'rm old.bin; git checkout old.bin; echo one >new.bin; git add .; git commit -m one
        echo two >new.bin; git commit -am two; echo loose >loose.bin'
    works bulle scratch diff
    never_mentions old.bin
    works bulle scratch pull
    works bulle scratch wipe
    [[ $(git status --porcelain) == '?? loose.bin' && $(git show HEAD:new.bin) == version* ]]
    git lfs fsck
    cmp old.bin "$TOP/old"
    [[ $(cat new.bin loose.bin | xargs) == 'two loose' ]]
    git checkout -q HEAD~
    [[ $(<new.bin) == one ]]
}

@test "LFS objects go both ways though the user's settings keep them elsewhere" {
    git config --global lfs.storage elsewhere
    lfs_repository
    in_scratch 'rm old.bin; git checkout old.bin; echo one >new.bin; git add .; git commit -m one
        echo two >new.bin; git commit -am two'
    works bulle scratch pull
    works bulle scratch wipe
    git checkout -q HEAD~
    [[ $(<new.bin) == one && -d .git/elsewhere/objects ]]
}

@test "commits that are merged by hand get their LFS objects, by the advice or by the next pull" {
    local advice
    export XDG_STATE_HOME="$HOME/a b%41"
    lfs_repository
    in_scratch 'echo one >old.bin; echo theirs >tracked; git commit -am one'
    echo mine >tracked
    exits 1 bulle scratch pull
    advice=$(grep -o -e 'git fetch .*' -e 'git pull .*' <<<"$stderr")
    git checkout -q tracked
    works sh -ec "$advice"
    [[ $(<old.bin) == one ]]
    rm -r .git/lfs/objects
    works bulle scratch pull
    grep -rqx one .git/lfs/objects
}

@test "a write through mmap, which moves no time on tmpfs, keeps the scratch and is pulled" {
    needs /usr/bin/python3
    unshare -Urm true || skip "needs user namespaces"
    echo old >file
    echo 'import mmap, os; m = mmap.mmap(os.open("file", os.O_RDWR), 0); m[0] = m[0] - 32' >edit.py
    script "$TOP/both" '#!/bin/sh -e' 'bulle scratch git --rox /usr -- cat file' \
        'bulle scratch git --rox /usr -- /usr/bin/python3 -I edit.py' 'bulle scratch pull'
    mkdir "$TOP/memory"
    works env "XDG_STATE_HOME=$TOP/memory" unshare -Urm sh -ec 'mount -t tmpfs none "$XDG_STATE_HOME"
        exec unshare --map-user=1000 --map-group=1000 "$0"' "$TOP/both"
    says 'was unchanged'
    [[ $(<file) == Old ]]
}

@test "an LFS object that is not what its name says is refused" {
    lfs_repository
    in_scratch 'echo one >new.bin; git add .; git commit -m one
        for object in .git/lfs/objects/*/*/*; do rm $object; echo bad >$object; done'
    before=$(work_state)
    exits 1 bulle scratch pull
    says 'is damaged'
    [[ $(work_state) == "$before" ]]
    run ! grep -rx bad .git/lfs
}

@test "new, renamed and merged files have their modes, whatever the umask" {
    repository
    echo key >old && chmod 600 old
    seq 9 >both
    in_scratch 'mv old renamed; umask 077; mkdir private; echo key >private/new; chmod 666 tracked
        chmod +x both; echo 10 >>both; touch special; chmod 4755 special'
    works bulle scratch diff
    says 'mode 644 becomes 666: tracked'
    chmod 600 both && sed -i 1d both
    umask 027
    works bulle scratch pull
    [[ $(stat -c %a renamed private private/new tracked both special | xargs) == '600 700 600 666 700 755' ]]
    [[ $(<both) == "$(seq 2 10)" ]]
}

@test "each kind of conflict is named, and changes nothing" {
    repository
    printf '\0' >binary
    touch removed edited mode && ln -s a link
    in_scratch 'echo a >>binary; rm removed; echo a >edited; chmod 600 mode; ln -sf b link; echo a >added
        touch fine .bulle-pull-0'
    echo b >>binary && echo b >removed && rm edited && chmod 664 mode && ln -sf c link && echo b >added
    before=$(origin_state)
    exits 1 bulle scratch pull
    says 'binary: both changed it, and it is not text'
    says 'removed: changed in the origin, and deleted in the scratch'
    says 'edited: deleted in the origin, and changed in the scratch'
    says 'mode: both changed its mode'
    says 'link: both replaced it'
    says 'added: both added it'
    says '.bulle-pull-0: a pull needs such names'
    [[ $(origin_state) == "$before" ]]
}

@test "a pull neither writes nor reads through a link, on either side" {
    repository
    mkdir dir && echo mine >dir/file
    in_scratch 'echo theirs >dir/new'
    mv dir "$TOP/dir" && ln -s "$OUTSIDE" dir
    exits 1 bulle scratch pull "$ID"
    says 'dir: the origin'\''s file or link is in the way'
    in_scratch 'rm dir; mkdir dir; echo theirs >dir/file'
    works bulle scratch pull "$ID"
    in_scratch "rm -r dir tracked; ln -s $OUTSIDE dir; ln -s $OUTSIDE/file tracked"
    works bulle scratch diff "$ID"
    never_mentions secret
    works bulle scratch pull "$ID"
    works bulle scratch undo "$ID"
    [[ $(<dir/file) == theirs && $(ls "$OUTSIDE") == file && $(<"$OUTSIDE/file") == secret ]]
}

@test "a directory that one side removed keeps the other side's files" {
    repository
    mkdir a b && touch a/old b/old
    in_scratch 'rm -r a; touch b/new'
    touch a/mine && rm -r b
    works bulle scratch pull
    says 'kept a/'
    [[ $(echo a/* b/*) == 'a/mine b/new' ]]
}

@test "odd names arrive, and reach the terminal only as text" {
    repository
    touch $'gone\e[2J'
    in_scratch 'rm gone*; for name in "a b" ":(x)" -dash "q\"\\" "$(printf "new\nline")" "$(printf "\377")" "*"; do echo x >"./$name"; done'
    bulle scratch diff >"$TOP/patch"
    git apply --check "$TOP/patch"
    works bulle scratch pull
    says 'deleted gone\x1b[2J'
    diff -r -x .git . "$CLONE"
}

@test "ignored files, tags, worktrees and commits that only a tag reaches are named" {
    repository
    git tag released "$(git commit-tree -m old 'HEAD^{tree}')"
    echo built >.git/info/exclude
    in_scratch 'mkdir -p new/built; touch new/built/file; git tag light'
    works bulle scratch pull "$ID"
    says 'since git ignores it: new/built'
    says 'refs/tags/light'
    never_mentions released
    [[ ! -e new ]]
    in_scratch 'git commit --allow-empty -m tagged; git tag only; git reset HEAD~'
    exits 1 bulle scratch pull "$ID"
    says 'tagged (tag: only)'
    in_scratch 'git worktree add second; touch second/new'
    exits 1 bulle scratch pull "$ID"
    says 'added the worktree "second"'
    [[ ! -e second ]]
}

@test "a file that is ignored, but added to git, is pulled" {
    repository
    echo built >.gitignore
    in_scratch 'mkdir built; touch built/wanted built/not; git add -f built/wanted'
    works bulle scratch pull
    [[ $(echo built/*) == built/wanted ]]
}

@test "the files are pulled though the command removed the clone's .git" {
    repository
    in_scratch 'rm -rf .git; echo more >>tracked'
    exits 1 bulle scratch pull
    says '.git is gone'
    [[ $(git status --porcelain) == ' M tracked' ]]
}

@test "the files are pulled though the command removed git's objects" {
    repository
    in_scratch 'rm -rf .git/objects/*; echo more >>tracked'
    works bulle scratch diff
    exits 1 bulle scratch pull
    says '.git is gone or incomplete'
    [[ $(git status --porcelain) == ' M tracked' ]]
}

@test "the files are pulled though the command removed all of .git that guard let it" {
    needs_namespaces
    repository
    works bulle scratch git,guard -- sh -c 'rm -rf .git; echo more >>tracked'
    works bulle scratch diff
    prints +more
    exits 1 bulle scratch pull
    says '.git is gone or incomplete'
    never_mentions 'repository of its own'
    [[ $(git status --porcelain) == ' M tracked' ]]
}

@test "the advice for a .git that git cannot read brings the files" {
    repository
    in_scratch ': >.git/HEAD; echo more >>tracked'
    exits 1 bulle scratch pull
    says 'move it out of the clone'
    mv "$CLONE/.git" "$TOP/damaged"
    exits 1 bulle scratch pull
    [[ $(git status --porcelain) == ' M tracked' ]]
}

@test "a sparse origin gives a sparse clone, and its other files are not deleted" {
    repository
    mkdir in out && touch in/file out/file && git add . && git commit -qm more
    git sparse-checkout set in
    in_scratch 'test ! -e out; echo more >>in/file; git commit -am more'
    works bulle scratch pull
    [[ $(<in/file) == more && ! -e out && -z $(git status --porcelain) ]]
    git cat-file -e HEAD:out/file
}

@test "a linked worktree, a detached HEAD and SHA-256 objects" {
    git init -q --object-format=sha256 "$TOP/main"
    repository "$TOP/main"
    git -C "$TOP/main" worktree add -q --detach "$WORK"
    before=$(work_state)
    in_scratch 'git fsck; echo more >>tracked; git commit -am more'
    works bulle scratch diff
    prints +more
    works bulle scratch pull
    [[ $(git log -1 --format=%s) == more && -z $(git status --porcelain) ]]
    works bulle scratch undo
    [[ $(work_state) == "$before" ]]
}

@test "a pull runs no filter that the attributes which it brings select" {
    repository
    script "$TOP/witness" '#!/bin/sh' "touch '$TOP/ran'" cat
    git config filter.x.clean "$TOP/witness"
    # git reads again a file that is no older than the index.
    touch -d tomorrow tracked && git add tracked
    in_scratch 'echo "* filter=x" >.gitattributes; git add .; git commit -m attributes'
    works bulle scratch pull
    [[ ! -e $TOP/ran ]]
    git status
    [[ -e $TOP/ran ]]
}

@test "the user's own attributes have no say in a merge or a diff" {
    repository
    seq 9 | tee apart >same
    in_scratch 'echo theirs | tee -a apart >>same'
    mkdir -p "$HOME/.config/git"
    echo '* text eol=crlf -diff merge=union' >"$HOME/.config/git/attributes"
    sed -i 1d apart && echo mine >>same
    works bulle scratch diff
    prints +theirs
    exits 1 bulle scratch pull
    says 'same: both changed the same lines'
    never_mentions apart
    sed -i '$d' same
    works bulle scratch pull
    cmp apart <(seq 2 9 && echo theirs)
}

@test "a merge that git fails at is neither a conflict nor a success" {
    local status_of_git before
    repository
    seq 9 >long
    in_scratch 'echo theirs >>long'
    sed -i 1d long
    before=$(work_state)
    for status_of_git in 1 127; do
        script "$TOP/bin/git" '#!/bin/sh' "case \$* in *merge-recursive*) exit $status_of_git; esac" \
            "exec $(command -v git) \"\$@\""
        exits 1 env "PATH=$TOP/bin:$PATH" bulle scratch pull
        says "git merge-recursive failed"
        never_mentions conflict
        [[ $(work_state) == "$before" ]]
    done
}
