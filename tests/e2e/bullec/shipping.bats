#!/usr/bin/env bats
# Portable blobs, the digest pin, policies that can rewrite themselves, and -MF.
# shellcheck disable=SC2016,SC2088 # the entries are bulle's to expand

load ../helpers

links_to_the_same_bytes() {
    works bullec -o direct.blob "$@"
    works bullec -o portable.blob --portable "$@"
    works bullec link portable.blob -o linked.blob
    cmp direct.blob linked.blob || {
        echo "for $*"
        diff <(bullec dump --json direct.blob) <(bullec dump --json linked.blob)
    }
}

@test "linking gives the bytes that compiling here gives, for every built-in profile" {
    for file in "$SOURCE"/profiles/*.toml; do
        links_to_the_same_bytes "$(basename "$file" .toml)" -- true
    done
}

@test "linking gives the same bytes for each kind of entry" {
    ln -s "$OUTSIDE" "$HOME/link"
    script "$TOP/bin/run" '#!/usr/bin/env sh'
    profile mine 'ro = ["~/link", "?/missing", "$PLACE/f*"]' 'rox = ["which:ls"]' 'rw = ["+$CACHE/x/", "+~/log"]' \
        'env = ["A=$HOME/a", "B*"]'
    links_to_the_same_bytes mine --var "PLACE=$OUTSIDE" -- "$TOP/bin/run" argument
    links_to_the_same_bytes tool,git "$OUTSIDE"
    links_to_the_same_bytes --no-workspace --env-all-except A -- ls
}

@test "the stub refuses a portable blob, and linking discovers what is there by then" {
    bullec offline --ro "$OUTSIDE/l*" --portable -o portable.blob -- cat "$OUTSIDE/later"
    exits 4 bulle-exec portable.blob
    says "bullec link portable.blob -o"
    echo found >"$OUTSIDE/later"
    works bullec link portable.blob -o "$BLOB"
    works bulle-exec "$BLOB"
    prints_exactly found
    denied bulle-exec "$BLOB" -- cat "$OUTSIDE/file"
}

@test "linking takes no grant from flags, configuration or provenance" {
    bullec offline --ro "$OUTSIDE" --portable -o portable.blob
    bullec link portable.blob -o before.blob
    exits 2 bullec link portable.blob --rw "$OUTSIDE" -o after.blob
    config '[defaults]' "rw = [\"$OUTSIDE\"]"
    profile offline 'allow = ["network"]'
    edit_blob portable.blob 'for r in sections["FROM"]: r.flags = 7 * r.kind'
    bullec link portable.blob -o after.blob
    works bullec diff before.blob after.blob
    bullec link after.blob -o again.blob
    cmp after.blob again.blob
}

@test "--digest runs the pinned blob and no other" {
    bullec -o "$BLOB" -- touch ran
    digest=$(sha256sum <"$BLOB" | cut -c-64)
    works bulle-exec --digest "$digest" "$BLOB"
    works bulle-exec --digest "${digest^^}" "$BLOB"
    rm ran
    exits 2 bulle-exec --digest "${digest:1}" "$BLOB"
    exits 2 bulle-exec --digest '' "$BLOB"
    bullec --ro "$OUTSIDE" -o "$BLOB" -- touch ran
    exits 4 bulle-exec --digest "$digest" "$BLOB"
    says "not the pinned blob"
    [[ ! -e ran ]]
}

@test "a blob that can overwrite itself draws a warning, which --digest settles" {
    bullec offline -o "$BLOB" -- true
    works bulle-exec "$BLOB"
    says_nothing
    mkdir deep
    cp "$BLOB" deep/policy.blob
    ln -s "$BLOB" link.blob
    ln -s "$WORK/deep" "$OUTSIDE/way"
    for file in deep/policy.blob link.blob "$OUTSIDE/way/policy.blob"; do
        works bulle-exec "$file"
        says "rewrite this blob"
        exits 4 bulle-exec --strict "$file"
        works bulle-exec --digest "$(sha256sum <"$BLOB" | cut -c-64)" "$file"
        says_nothing
    done
}

@test "so does a grant on the configuration or the programs, when compiling and at launch" {
    mkdir -p "$CONFIG"
    for place in "$CONFIG" "$HOME/.config" "$BUILD"; do
        works bullec --rw "$place" -o "$BLOB" -- true
        says "and so rewrite"
        works bulle-exec --digest "$(sha256sum <"$BLOB" | cut -c-64)" "$BLOB"
        says "and so rewrite"
        exits 4 bullec --strict --rw "$place" -o "$BLOB"
        exits 4 bulle --strict --rw "$place" -- true
    done
}

@test "a grant on one file of the configuration draws it too" {
    profile mine
    config
    for file in profiles/mine.toml config.toml; do
        bullec --rw "$CONFIG/$file" -o "$BLOB" -- true
        works bulle-exec "$BLOB"
        says "rewrite the configuration"
    done
    touch "$OUTSIDE/config.toml"
    bullec --rw "$OUTSIDE/config.toml" -o "$BLOB" -- true
    works bulle-exec "$BLOB"
    says_nothing
}

@test "a root is refused if it is reached through a link that the policy can write" {
    bullec --rw '+$CACHE/x/' -o "$BLOB" -- true
    ln -s "$OUTSIDE" "$TOP/cache"
    ln -s "$OUTSIDE" cache
    works env XDG_CACHE_HOME="$TOP/cache" bulle-exec "$BLOB"
    exits 4 env XDG_CACHE_HOME="$WORK/cache" bulle-exec "$BLOB"
    says "use the real path"
}

@test "-MF makes make rebuild when a profile changes or goes, and only then" {
    CONFIG="$TOP/my #config"
    profile parent
    profile mine 'inherits = ["parent"]'
    printf '%s\n' 'x.blob:' $'\tbullec --config "$$POLICY" mine -MF x.d -o x.blob' '-include x.d' >Makefile
    POLICY=$CONFIG works make
    works make -q
    touch -d tomorrow "$CONFIG/profiles/parent.toml"
    exits 1 make -q
    rm "$CONFIG/profiles/parent.toml"
    profile mine
    POLICY=$CONFIG works make
    prints bullec
}

@test "-MF makes make rebuild when a config.toml appears" {
    profile mine
    touch -d yesterday ~/.config/bulle{,/profiles,/profiles/mine.toml}
    printf '%s\n' 'x.blob:' $'\tbullec mine -MF x.d -o x.blob' '-include x.d' >Makefile
    works make
    works make -q
    config '[defaults]'
    touch -d tomorrow ~/.config/bulle
    exits 1 make -q
}

@test "-MF lists link's input, and refuses a target that make would misread" {
    bullec --portable -o portable.blob
    works bullec link portable.blob -MF x.d -o x.blob
    grep -qx portable.blob: x.d
    exits 2 bullec -MF y.d -o 'y;date'
    [[ ! -e y.d ]]
    exits 2 bullec link portable.blob -MF portable.blob -o x.blob
    works bullec dump portable.blob
    exits 2 bullec -MF ./same -o same
    says "-o and -MF both name same"
    works bullec -MF /dev/null -o /dev/null
}

@test "an output never replaces an input, nor truncates the file behind a descriptor" {
    local own=~/.config/bulle/profiles/mine.toml
    profile mine 'inherits = ["tool"]'
    exits 2 bullec mine -o "$own"
    exits 2 bulle trace mine --suggest "$own" -- true
    grep -q tool "$own"
    echo earlier >log
    bulle trace mine -o /dev/stderr -- sh -c 'echo during >&2' 2>>log
    bulle trace mine -o /dev/fd/5 -- true 5>>log
    [[ $(head -n 2 log) == $'earlier\nduring' && $(grep -c 'no denial' log) == 2 ]]
}

@test "a portable blob that stores home as its workspace, and does not grant it, can be linked" {
    links_to_the_same_bytes tool '~/' --no-workspace
    works bulle-exec linked.blob -- pwd
    prints_exactly "$HOME"
    links_to_the_same_bytes default '~' -s read-only
    exits 4 bullec tool '~/' -o direct.blob
    works bullec tool '~/' --portable -o portable.blob
    exits 4 bullec link portable.blob -o linked.blob
    says "refusing $HOME as the workspace"
}

@test "--strict holds for a portable blob, when it is compiled and when it is linked" {
    mkdir "$TOP/writable"
    exits 4 bullec --strict --portable --rw "$TOP/writable" -o "$TOP/writable/portable.blob"
    says "and so rewrite the blob"
    works bullec --strict --portable --rw "$TOP/writable" -o strict.blob
    exits 4 bullec link strict.blob -o "$TOP/writable/linked.blob"
    says "and so rewrite the blob"
    [[ ! -e $TOP/writable/linked.blob ]]
    cp strict.blob "$TOP/writable"
    exits 4 bullec link "$TOP/writable/strict.blob" -o linked.blob
    says "and so rewrite the portable blob"
    works bullec link strict.blob -o linked.blob

    works bullec --portable --rw "$TOP/writable" -o lenient.blob
    works bullec link lenient.blob -o "$TOP/writable/linked.blob"
    says "warning: the command can write $TOP/writable"
    exits 1 bullec diff strict.blob lenient.blob
    works bullec diff lenient.blob strict.blob
}

@test "a blob that is thrown away is not taken for one that a command could rewrite" {
    works bullec tool --strict -o /dev/null
    works bullec tool --strict --portable -o "$BLOB"
    works bullec link "$BLOB" -o /dev/null
    ln -s /dev/null replaced
    exits 4 bullec tool --strict -o replaced
}
