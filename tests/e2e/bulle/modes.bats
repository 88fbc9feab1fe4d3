#!/usr/bin/env bats
# --sandbox and its relatives.
# shellcheck disable=SC2016 # the variable is for the inner shell

load ../helpers

@test "read-only reads and runs anything, and changes nothing" {
    touch file
    works bulle -s read-only -- sh -c "cat '$OUTSIDE/file' 2>/dev/null"
    prints_exactly secret
    for action in write truncate chmod touch remove; do
        exits 1 bulle -s read-only -- "$PROBE" "$action" file
        exits 1 bulle -s read-only -- "$PROBE" "$action" "$OUTSIDE/file"
        works bulle -s danger-full-access -- "$PROBE" "$action" "$OUTSIDE/file"
    done
}

@test "read-only takes a write grant, but still refuses chmod there" {
    works bulle -s read-only --rw "$OUTSIDE" -- "$PROBE" write "$OUTSIDE/file"
    exits 1 bulle -s read-only --rw "$OUTSIDE" -- "$PROBE" chmod "$OUTSIDE/file"
}

@test "workspace-write writes the workspace, the added directories and its own temp" {
    needs_namespaces
    works bulle -s workspace-write -- sh -c 'touch new "$TMPDIR/new"'
    denied bulle -s workspace-write -- touch "$OUTSIDE/new"
    denied bulle -s workspace-write -- touch "$TMPDIR/new"
    works bulle -s workspace-write --add-dir "$OUTSIDE" -- touch "$OUTSIDE/new"
}

@test "a blob compiled elsewhere protects the .git of any checkout, and of an added directory" {
    needs_namespaces
    works bullec -s workspace-write --add-dir "$OUTSIDE" -o "$BLOB"
    repository "$TOP/checkout"
    repository "$OUTSIDE"
    cd "$TOP/checkout"
    works bulle-exec "$BLOB" -- git status --porcelain
    prints_exactly ""
    for path in .git/hooks/new "$OUTSIDE/.git/hooks/new"; do
        denied bulle-exec "$BLOB" -- touch "$path"
        exits 1 bullec why "$BLOB" write "$path"
        works bulle -s workspace-write --add-dir "$OUTSIDE" --allow-git-writes -- touch "$path"
    done
}

@test "a .git that is a pointer file is protected, with what it names" {
    needs_namespaces
    mkdir store
    git init -q --separate-git-dir store/git .
    works bullec -s workspace-write -o "$BLOB"
    for path in .git store/git/config; do
        exits 1 bulle-exec "$BLOB" -- "$PROBE" write "$path"
        exits 1 bullec why "$BLOB" write "$path"
    done
    exits 1 bulle-exec "$BLOB" -- "$PROBE" rename store aside
    works bulle -s workspace-write --allow-git-writes -- "$PROBE" rename store aside
}

@test "a .git that the command makes is reported" {
    needs_namespaces
    works bulle -s workspace-write -- mkdir .git
    says "$WORK/.git appeared"
}

@test "the network is off in the first two modes, unless a profile allows it" {
    local mode
    for mode in read-only:none workspace-write:none danger-full-access:full external-sandbox:full; do
        works bulle show --json -s "${mode%:*}"
        json ".network == \"${mode#*:}\""
    done
    serve "$OUTSIDE"
    local connect=(bash -c ": </dev/tcp/127.0.0.1/$PORT")
    denied bulle -s read-only -- "${connect[@]}"
    works bulle network -s read-only -- "${connect[@]}"
    denied bulle offline -s external-sandbox -- "${connect[@]}"
    works bulle -s external-sandbox -- "${connect[@]}"
}

@test "every mode passes PATH, HOME and the terminal's variables, and no others" {
    for mode in read-only workspace-write danger-full-access external-sandbox; do
        works env TERM=vt100 OTHER=1 bulle -s "$mode" --allow-git-writes -- env
        prints "PATH=$PATH"
        prints "HOME=$HOME"
        prints TERM=vt100
        never_mentions OTHER=
    done
}

@test "sandbox_policy comes from a profile or the defaults, and the flag wins" {
    profile review 'sandbox_policy = "read-only"'
    denied bulle review -- touch new
    works bulle review -s danger-full-access -- touch new
    config '[defaults]' 'sandbox_policy = "read-only"'
    denied bulle -- touch other
    works bulle --no-defaults -- touch other
}

@test "an unknown mode gets a suggestion" {
    exits 2 bulle -s readonly -- true
    says read-only
    profile review 'sandbox_policy = "workspace"'
    exits 2 bulle review -- true
    says review.toml:1:
}

@test "--full-auto warns, and is workspace-write" {
    works bullec --full-auto -o "$BLOB"
    says deprecated
    works bullec -s workspace-write -o "$TOP/explicit"
    works bullec diff "$BLOB" "$TOP/explicit"
    works bullec diff "$TOP/explicit" "$BLOB"
}

@test "--yolo warns, keeps the filter, and never comes from a file" {
    for flag in --yolo --dangerously-bypass-approvals-and-sandbox; do
        works bulle "$flag" -- touch "$OUTSIDE/new"
        says bypassed
    done
    exits 1 bulle --yolo -- "$PROBE" call TIOCSTI
    exits 2 bulle --yolo -s read-only -- true
    for line in 'yolo = true' 'sandbox_policy = "yolo"'; do
        config '[defaults]' "$line"
        exits 2 bulle -- true
    done
}

@test "diff ranks the modes" {
    local narrower='' mode
    for mode in read-only workspace-write danger-full-access external-sandbox; do
        works bullec -s "$mode" -o "$TOP/$mode"
        [[ -z $narrower ]] || exits 1 bullec diff "$TOP/$narrower" "$TOP/$mode"
        narrower=$mode
    done
    works bullec -s workspace-write --allow-git-writes -o "$BLOB"
    exits 1 bullec diff "$TOP/workspace-write" "$BLOB"
    works bullec diff "$BLOB" "$TOP/workspace-write"
}
