#!/usr/bin/env bats
# The home of a private view: it lasts, and nothing that a command leaves there steers a later run.
# shellcheck disable=SC2016 # the sandboxed shell expands these
# shellcheck disable=SC2030,SC2031 # each test means to have its own XDG_STATE_HOME

load ../helpers

# Sets $KEPT, having made it.
keep_a_home() {
    needs_namespaces
    works bulle tool --private -- true
    works bulle show --json tool --private -- true
    KEPT=$(jq -r .kept_home <<<"$output")
    [[ -d $KEPT ]]
}

@test "it lasts, for one agent in one workspace, where show says" {
    keep_a_home
    works bulle tool --private -- sh -c 'echo text >~/notes'
    [[ $(<"$KEPT/notes") == text && ! -e $HOME/notes ]]
    works bulle tool --private -- cat "$HOME/notes"
    missing bulle claude -- cat "$HOME/notes"
    works bulle show tool --private -- true
    prints "kept home: $KEPT"
    mkdir ../other && cd ../other
    missing bulle tool --private -- cat "$HOME/notes"
}

@test "a link left where a grant belongs, or above it, leads nowhere" {
    keep_a_home
    local name
    mkdir -p "$HOME/a/b" && echo real >"$HOME/a/b/file"
    for name in a a/b a/b/file; do
        works bulle tool --private -- sh -c 'rm -rf ~/a; mkdir -p "$(dirname ~/$0)"; ln -s "$1" ~/$0' "$name" "$OUTSIDE"
        works bulle tool --private --rw "$HOME/a/b/file" -- sh -c 'cat ~/a/b/file; test ! -e "$0/file"' "$OUTSIDE"
        prints_exactly real
        says "was in the way"
        [[ $(ls "$OUTSIDE") == file && $(<"$OUTSIDE/file") == secret ]]
    done
}

@test "a link left in place of a granted link is not followed" {
    keep_a_home
    echo real >"$HOME/target" && ln -s target "$HOME/link"
    works bulle tool --private -- sh -c 'echo planted >~/other; ln -s other ~/link'
    works bulle tool --private --ro "$HOME/link" -- cat "$HOME/link"
    prints_exactly real
}

@test "a file that is in the way of a grant is moved aside, not lost" {
    keep_a_home
    mkdir "$HOME/data"
    works bulle tool --private -- sh -c 'echo work >~/data'
    works bulle tool --private --ro "$HOME/data" -- sh -c 'test -d ~/data && cat ~/data.moved-1'
    prints_exactly work
}

@test "a grant that is dropped leaves no empty file in its place" {
    keep_a_home
    mkdir "$HOME/.config" && echo text >"$HOME/.config/file"
    works bulle tool --private --ro "$HOME/.config/file" -- cat "$HOME/.config/file"
    missing bulle tool --private -- ls "$HOME/.config"
}

@test "nor does it in a run whose supervisor stays, unless another run still has it" {
    keep_a_home
    echo text >"$HOME/file" && mkfifo go
    works bulle tool,guard --private --ro "$HOME/file" -- cat "$HOME/file"
    missing bulle tool,guard --private -- ls "$HOME/file"
    in_background bulle tool,guard --private --ro "$HOME/file" -- sh -c 'echo ready; read -r _ <go; cat ~/file >seen; echo >go'
    works bulle tool,guard --private -- true
    echo >go && read -r _ <go
    [[ $(<seen) == text ]]
}

@test "dropping a grant does not take the workspace above it out of the view" {
    needs_namespaces
    mkdir -p "$HOME/project/part" && cd "$HOME/project"
    works bulle tool --private --no-workspace --ro part -- ls
    prints_exactly part
    works bulle tool --private --no-workspace -- sh -c 'pwd; ls'
    prints_exactly "$HOME/project"
}

@test "a link that a command puts in place of a directory that the view made is not lost" {
    needs_namespaces
    mkdir "$HOME/one" "$HOME/two" "$HOME/three"
    PATH=$HOME/one/../bin:$HOME/two/../bin:$HOME/three/../bin:$PATH works bulle tool --private -- \
        sh -c 'cd && rmdir one two && ln -s first one && ln -s second two'
    PATH=$HOME/one/../bin:$PATH works bulle tool --private -- sh -c 'cd && readlink one.moved-1 two && [ ! -e three ]'
    prints_exactly $'first\nsecond'
}

@test "a launch with fewer grants takes nothing from a run that is going on" {
    keep_a_home
    echo text >"$HOME/file" && mkfifo go
    in_background bulle tool --private --ro "$HOME/file" -- sh -c 'echo ready; read -r _ <go; cat ~/file >seen; echo >go'
    works bulle tool --private -- true
    echo >go && read -r _ <go
    [[ $(<seen) == text ]]
}

@test "a command that closes its home to itself does not stop the next" {
    keep_a_home
    mkdir -p "$HOME/a/b" && echo text >"$HOME/a/b/file"
    works bulle tool --private -- sh -c 'mkdir -p ~/a/b && chmod 0 ~/a/b ~/a ~'
    works bulle tool --private --ro "$HOME/a/b/file" -- cat "$HOME/a/b/file"
}

@test "launches at the same moment all start" {
    keep_a_home
    rm -r "${KEPT%/home}"
    echo text >"$HOME/file"
    works sh -c 'seq 20 | xargs -P 10 -I {} bulle tool --private --ro ~/file -- cat ~/file | uniq -c'
    prints "20 text"
    says_nothing
}

@test "a damaged one is refused with the cause and the way out" {
    keep_a_home
    local name=${KEPT%/home}
    name=${name##*/}
    rm -r "$KEPT" && ln -s "$OUTSIDE" "$KEPT"
    exits 5 bulle tool --private -- touch ran
    says "a symlink stands where a directory belongs"
    says "bulle clean $name"
    rm "$KEPT" && touch "$KEPT"
    exits 5 bulle tool --private -- touch ran
    says "Not a directory"
    [[ ! -e ran && $(ls "$OUTSIDE") == file ]]
    works bulle clean "$name"
    works bulle tool --private -- touch ran
}

@test "a list of mount points that is rubbish removes nothing" {
    keep_a_home
    echo work >"$KEPT/notes" && touch "$OUTSIDE/empty" && ln -s "$OUTSIDE" "$KEPT/way"
    printf 'notes\0../../../../../../../outside/empty\0way/empty\0%s\0\377' "$OUTSIDE/empty" >"$KEPT/../mount-points"
    works bulle tool --private -- cat "$HOME/notes"
    [[ -f $OUTSIDE/empty ]]
}

@test "one on a full disk is refused with the cause" {
    needs_namespaces
    needs unshare
    export XDG_STATE_HOME=$TOP/state
    mkdir "$XDG_STATE_HOME"
    exits 5 unshare -Ucm --keep-caps sh -c 'mount -t tmpfs -o size=64k none "$XDG_STATE_HOME" &&
        bulle claude -- touch fits; cat /dev/zero >"$XDG_STATE_HOME/filler"; exec bulle claude -- touch ran'
    says "cannot use the kept home"
    says "No space left on device; make room"
    [[ -e fits && ! -e ran ]]
}

@test "with nowhere to keep one, a preferred view warns and a required one is refused" {
    needs_namespaces
    export XDG_STATE_HOME=/usr
    works bulle claude -- sh -c 'touch ~/made'
    says "is lost when it ends"
    exits 5 bulle claude --private -- true
    says "cannot keep a home in $XDG_STATE_HOME: Permission denied"
}

@test "directories that home links to, in it or on another disk, can be written and are kept" {
    needs_namespaces
    mkdir -p "$TOP"/disk/{cache,share/tool} ~/dotfiles/config ~/.local
    ln -s "$TOP/disk/cache" ~/.cache
    ln -s "$TOP/disk/share" ~/.local/share
    ln -s dotfiles/config ~/.config
    echo text >~/.local/share/tool/file
    works bullec tool --private --ro '$DATA/tool,?$CONFIG/missing' -o "$BLOB"
    for _ in 1 2; do
        works bulle-exec "$BLOB" -- sh -c 'for place in ~/.cache ~/.local/share ~/.config; do
            printf x >>$place/new && cat $place/new; done'
        says_nothing
    done
    prints_exactly xxxxxx
    [[ -z $(find "$TOP/disk" ~/dotfiles -name new) ]]
    denied bulle-exec "$BLOB" -- touch ~/.local/share/tool/file
    works bullec why "$BLOB" write ~/.local/share/new
    prints "goes to the kept home"
}

@test "a directory that a passed XDG variable names is kept, though nothing in it is granted" {
    needs_namespaces
    export XDG_CONFIG_HOME=$OUTSIDE
    works bullec tool --private --env XDG_CONFIG_HOME -o "$BLOB"
    for _ in 1 2; do
        works bulle-exec "$BLOB" -- sh -c 'cd "$XDG_CONFIG_HOME" && printf x >>new && cat ./*'
    done
    prints_exactly xx
    [[ ! -e $OUTSIDE/new ]]
    missing bulle tool --private -- ls "$OUTSIDE"
    works bullec why "$BLOB" write "$OUTSIDE/new"
    prints "goes to the kept home"
}

@test "a fresh directory is not kept, even if an XDG variable names it" {
    local name
    needs_namespaces
    for name in XDG_DATA_HOME XDG_CACHE_HOME; do
        works env "$name=/run" bullec tool --private --ro '?$DATA/tool' -o "$BLOB"
        works env "$name=/run" bulle-exec "$BLOB" -- touch /run/left-behind
        works env "$name=/run" bulle-exec "$BLOB" -- test ! -e /run/left-behind
        works env "$name=/run" bullec why "$BLOB" write /run/left-behind
        prints "fresh for each run"
    done
}
