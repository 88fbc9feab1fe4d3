#!/usr/bin/env bats
# bullec check: staleness, the lints, assertions and the output formats.
# shellcheck disable=SC2016,SC2088 # the entries are bulle's to expand

load ../helpers

# finds LEVEL LINT POLICY...
finds() {
    bullec -o "$BLOB" "${@:3}"
    exits "$([[ $1 == error ]] && echo 1 || echo 0)" bullec check "$BLOB"
    prints "$1[$2]: "
}

# holds ASSERTION POLICY...
holds() {
    asserted 0 "$@"
}

violated() {
    asserted 1 "$@"
    prints "error[assertion]: "
}

asserted() {
    echo "$2" >never.toml
    bullec -o "$BLOB" "${@:3}"
    exits "$1" bullec check --assert never.toml "$BLOB"
}

@test "a plain policy is clean, and no built-in profile has an error" {
    bullec tool,git,offline -o "$BLOB"
    works bullec check "$BLOB"
    prints_exactly "0 errors, 0 warnings"
    for file in "$SOURCE"/profiles/*.toml; do
        works bullec "$(basename "$file" .toml)" -o "$BLOB" -- true
        works bullec check -C . "$BLOB"
    done
}

@test "stale, exactly when the launch is refused" {
    bullec offline --rw "$OUTSIDE" -o "$BLOB" -- true
    works bullec check "$BLOB"
    mv "$OUTSIDE" "$TOP/moved"
    exits 1 bullec check "$BLOB"
    prints "error[stale]"
    exits 4 bulle-exec "$BLOB"
    ln -s moved "$OUTSIDE"
    exits 1 bullec check "$BLOB"
    prints symlink
    exits 4 bulle-exec "$BLOB"
}

@test "each warning" {
    mkdir -p "$HOME/.ssh" "$HOME/.local/bin" "$HOME/.config/fish"
    finds warning credentials-readable offline --ro '~/.ssh'
    never_mentions secrets-with-network
    finds warning secrets-with-network --ro '~/.ssh'
    finds warning startup-writable --rw '~/.config/fish'
    finds warning path-writable --rw '~/.local'
    finds warning secret-env offline --env 'GH_*'
    finds warning secrets-with-network --env GH_TOKEN
    finds warning single-file-write --rw "$OUTSIDE/file"
    finds warning host-pts pty
    finds warning not-final --portable
}

@test "every grant that exposes credentials is named" {
    mkdir "$HOME/.ssh"
    touch "$HOME"/.ssh/{id_rsa,id_ed25519}
    finds warning credentials-readable --ro '~/.ssh/id_rsa' --ro '~/.ssh/id_ed25519'
    prints .ssh/id_rsa
    prints .ssh/id_ed25519
}

@test "a writable policy is an error" {
    mkdir -p "$CONFIG"
    finds error policy-writable --rw "$CONFIG"
    finds error policy-writable --rw "$BUILD"
    BLOB=$OUTSIDE/policy.blob finds error policy-writable --rw "$OUTSIDE"
}

@test "a blob in the workspace is an error once the workspace is certain" {
    BLOB=policy.blob finds warning policy-writable
    exits 1 bullec check -C . policy.blob
    works bullec check -C "$OUTSIDE" policy.blob
    BLOB=policy.blob finds error policy-writable .
}

@test "a filter without the usual hardening is an error" {
    bullec -o "$BLOB"
    edit_blob "$BLOB" 'sections["SCMP"][-1].data = struct.pack("<HBBI", 6, 0, 0, 0x7fff0000)'
    exits 1 bullec check "$BLOB"
    prints "error[weak-filter]"
}

@test "a path assertion is violated from above and from below" {
    mkdir -p "$HOME"/a/{b/c,bb}
    violated 'never_read = ["~/a/b"]' --ro '~/a'
    violated 'never_read = ["~/a/b"]' --ro '~/a/b/c'
    holds 'never_read = ["~/a/b"]' --ro '~/a/bb'
    violated 'never_write = ["~/a/b"]' --rw '~/a'
    holds 'never_write = ["~/a/b"]' --rox '~/a'
    violated 'never_exec = ["$HOME/a/b"]' --rox '~/a'
    holds 'never_exec = ["$HOME/a/b"]' --rw '~/a'
    violated 'never_write = ["$WORKSPACE/.git"]'
    ln -s "$OUTSIDE" "$HOME/link"
    violated 'never_read = ["~/link"]' --ro "$OUTSIDE"
}

@test "an assertion about home does not pass for want of HOME" {
    mkdir "$HOME/.ssh"
    violated 'never_read = ["~/.ssh"]' --ro '~/.ssh'
    exits 1 env -u HOME bullec check --assert never.toml "$BLOB"
    prints "error[assertion]"
}

@test "an assertion holds for any user's home, and not only the checker's" {
    violated 'never_read = ["~/.ssh"]' --ro '?/home'
    prints "for a user with another home"
    violated 'never_read = ["~/.ssh"]' --ro '?/home/alice/.ssh/id'
    violated 'never_write = ["$CONFIG/git"]' --rw '?/home/alice/.config'
    violated 'never_read = ["/home/alice/.ssh"]' --ro '?~/.ssh'
    violated 'never_write = ["$XDG_RUNTIME_DIR/bus"]' --rw '?/run/user/12345'
    holds 'never_read = ["~/.ssh"]' --ro '?/home/alice/notes'
    holds 'never_read = ["~/.ssh"]' --ro '?/home' --hide '?~/.ssh'
}

@test "an assertion covers what the links below its path lead to" {
    mkdir -p "$HOME"/{.ssh/old,keys}
    ln -s "$OUTSIDE/file" "$HOME/.ssh/id"
    violated 'never_read = ["~/.ssh"]' --ro '~/.ssh/id'
    prints "through the link $HOME/.ssh/id"
    holds 'never_read = ["~/.ssh"]' --ro "$OUTSIDE" --hide "$OUTSIDE/file"
    holds 'never_write = ["~/.ssh"]' --ro '~/.ssh/id'
    mv "$HOME/.ssh/id" "$HOME/keys"
    ln -s ../../keys "$HOME/.ssh/old/keys"
    ln -s ../.ssh "$HOME/keys/back"
    violated 'never_read = ["~/.ssh"]' --ro "$OUTSIDE"
    rm "$HOME/keys/id"
    ln -s /dev/null "$HOME/.ssh/known_hosts"
    holds 'never_read = ["~/.ssh"]' --ro "$OUTSIDE"
    ln -s / "$HOME/keys/root"
    violated 'never_read = ["~/.ssh"]'
    rm "$HOME/keys/root"
    ln "$OUTSIDE/file" "$HOME/.ssh/hard"
    violated 'never_read = ["~/.ssh"]' --ro "$OUTSIDE/file"
    violated 'never_read = ["~/.ssh"]' --ro "$OUTSIDE/file" --hide "$OUTSIDE"
}

@test "a hole through a broken link hides nothing" {
    ln -s "$OUTSIDE/file/../file" broken
    violated "never_read = ['$OUTSIDE/file']" --ro "$OUTSIDE" --hide '?broken'
}

@test "a directory that cannot be searched for links draws a warning" {
    mkdir -p "$HOME/.ssh/closed"
    chmod 0 "$HOME/.ssh/closed"
    holds 'never_read = ["~/.ssh"]'
    prints "warning[assertion]"
    prints "cannot look for links in $HOME/.ssh/closed"
}

@test "an assertion that would mean something else is refused where it stands" {
    for line in 'never_env = ["$PATH"]' 'never_env = ["${PATH}"]' 'never_env = ["AWS_.*"]' \
        'never_env = ["A|B"]' 'never_read = ["~/.ssh,.aws"]' 'never_read = ["~/.{ssh,aws}"]' \
        'never_read = ["~/id_?sa"]' 'never_read = ["~/id_[dr]sa"]' 'never_read = [" /etc"]' \
        'never_read = ["/etc "]' 'never_read = ["/etc:/usr"]'; do
        echo "$line"
        asserted 2 "$line"
        says "never.toml:1:"
    done
    mkdir "$HOME/a,b"
    violated 'never_read = ["~/a,b"]' --ro '~/a*'
}

@test "a deferred glob violates what it could match elsewhere" {
    violated 'never_read = ["~/.ssh"]' --portable --ro '~/.s*'
    holds 'never_read = ["~/.ssh"]' --portable --ro '~/.t*'
}

@test "never_env and network" {
    violated 'never_env = ["AWS_*"]' --env AWS_REGION
    violated 'never_env = ["AWS_*"]' --env '*_REGION'
    violated 'never_env = ["LD_PRELOAD"]' --env LD_PRELOAD=/x.so
    violated 'never_env = ["A"]' --env-all-except B
    holds 'never_env = ["A"]' --env-all-except A
    holds 'never_env = ["AWS_*"]' --env 'GIT_*'
    violated 'network = "none"' tool
    holds 'network = "none"' tool,offline
}

@test "an assertion that cannot be understood is exit 2, never a pass" {
    for line in 'never_raed = ["/x"]' 'network = "full"' 'never_read = ["/x/*"]' 'never_read = [' \
        'never_read = ["$NOPE/x"]' 'never_read = [""]' 'never_env = [""]' 'never_env = ["A=1"]' '[linux]'; do
        echo "$line"
        asserted 2 "$line"
        says never.toml:
    done
    exits 2 bullec check --assert missing.toml "$BLOB"
}

@test "each format points at the profile's line, by its name in the checkout" {
    CONFIG="$WORK/my policy"
    profile mine '' 'env = ["GH_TOKEN"]'
    bullec --config "./my policy" mine -o "$BLOB"
    works bullec check --format json "$BLOB"
    json '.errors == 0 and .warnings == 1 and
        (.findings[0] | .lint == "secret-env" and .level == "warning" and .origin.line == 2)'
    works bullec check --format github "$BLOB"
    prints "::warning file=my policy/profiles/mine.toml,line=2,title=secret-env::GH_TOKEN"
    works bullec check --format sarif "$BLOB"
    json '.version == "2.1.0" and (.runs[0] | .tool.driver.rules[.results[0].ruleIndex].id == "secret-env")'
    json '.runs[0].results[0] | .ruleId == "secret-env" and .level == "warning" and .locations[0].physicalLocation ==
        {artifactLocation: {uri: "my%20policy/profiles/mine.toml"}, region: {startLine: 2}}'
    for lint in $(jq -r '.runs[0].tool.driver.rules[].id' <<<"$output"); do
        grep -q "^\.It Ic $lint" "$SOURCE/man/bulle-audit.7" || contains "the manual" "$lint"
    done
}

@test "a name makes no link or placeholder in SARIF, and an absolute file is a URI" {
    bullec offline --env A -o "$BLOB"
    edit_blob "$BLOB" 'sections["ENVR"][0].data = b"[a](b){0}_TOKEN"'
    works bullec check --format sarif "$BLOB"
    json '.runs[0].results[0].message.text | startswith("\\[a\\](b){{0}}_TOKEN")'
    json --arg uri "file://$BLOB" '.runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri == $uri'
}

@test "never_write is violated by a named pipe that only a read-only mount guards" {
    mkdir ~/data kept
    echo 'never_write = ["~/data", "kept"]' >"$TOP/never.toml"
    bullec --ro ~/data --protect kept --private -o "$BLOB"
    works bullec check --assert "$TOP/never.toml" "$BLOB"
    mkfifo ~/data/pipe kept/pipe
    exits 1 bullec check --assert "$TOP/never.toml" "$BLOB"
    prints "through the named pipe $HOME/data/pipe"
    prints "through the named pipe $WORK/kept/pipe"
    bullec --ro ~/data --hide kept -o "$BLOB"
    works bullec check --assert "$TOP/never.toml" "$BLOB"
}

@test "a repository's missing holes are named by their paths, once each" {
    git init -q .
    git init -q inner
    works bullec tool,guard -o "$BLOB"
    works bullec check "$BLOB"
    prints "WORKSPACE/inner/.git/commondir"
    never_mentions "**"
    [ "$(grep -o 'WORKSPACE/.git/commondir' <<<"$output" | wc -l)" = 1 ]
}
