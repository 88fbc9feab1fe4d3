#!/usr/bin/env bats
# What users have stored keeps its meaning. testdata/frozen/README says what each file is.
# shellcheck disable=SC2016 # the scripts are for the sandbox's shell

load ../helpers

FROZEN=$SOURCE/testdata/frozen

needs_their_machine() {
    [[ $(uname -m) == x86_64 && -L /bin ]] || skip "the blob is for x86-64 with a merged /usr"
}

@test "the frozen files are unchanged, and every blob can be audited" {
    local file
    (cd "$FROZEN" && sha256sum --quiet -c SHA256SUMS)
    for file in "$FROZEN"/*.blob; do
        works bullec dump --json "$file"
        json '.format == 1'
        works bullec diff "$file" "$file"
        prints "same"
        works bullec dump "$file"
        never_mentions "any other architecture"
    done
}

@test "grants, roots, variables and the stored command" {
    needs_their_machine
    echo greeting >"$HOME/readable"
    works env PASSED=yes GLOB_A=too DROPPED=no bulle-exec "$FROZEN/format-1.blob"
    prints_exactly "greeting yes too unset literal $HOME/readable"
    [[ -f written && -f $HOME/.cache/frozen/written ]]
    denied bulle-exec "$FROZEN/format-1.blob" -- cat "$OUTSIDE/file"
    denied bulle-exec "$FROZEN/format-1.blob" -- tee "$HOME/readable"
    needs python3
    serve "$OUTSIDE"
    bash -c ": </dev/tcp/127.0.0.1/$PORT"
    denied bulle-exec "$FROZEN/format-1.blob" -- bash -c ": </dev/tcp/127.0.0.1/$PORT"
}

@test "holes, limits and hosts" {
    needs_their_machine
    needs_namespaces
    local file=$FROZEN/format-1-supervised.blob
    touch kept key.pem
    works bulle-exec "$file" -- sh -c 'touch other; cat kept; ulimit -n; echo "$HTTPS_PROXY"'
    prints_exactly $'77\nhttp://127.0.0.1:28553'
    denied bulle-exec "$file" -- touch kept
    denied bulle-exec "$file" -- cat key.pem
    works bullec why "$file" connect a.one.test:443
    exits 1 bullec why "$file" connect a.one.test:80
    works bullec dump "$file"
    prints "timeout 1m"
}

@test "revealed files and copies" {
    local file=$FROZEN/format-1-ssh.blob
    works bullec dump "$file"
    prints "copy /etc/ssh/ssh_config.d/site.conf"
    needs_their_machine
    needs_namespaces
    mkdir vault
    echo public >vault/key.pub
    echo private >vault/key
    works bulle-exec "$file" -- sh -c 'cat vault/*'
    prints_exactly public
}

@test "ports and sockets" {
    local file=$FROZEN/format-1-ports.blob
    works bullec why "$file" connect 127.0.0.1:1
    exits 1 bullec why "$file" connect 127.0.0.1:2
    needs_their_machine
    needs python3
    needs_abi 9
    serve "$OUTSIDE"
    bash -c ": </dev/tcp/127.0.0.1/$PORT"
    denied bulle-exec "$file" -- bash -c ": </dev/tcp/127.0.0.1/$PORT"
}

@test "a portable blob links" {
    needs_their_machine
    echo matched >"$HOME/a.txt"
    echo named >"$HOME/notes"
    works bullec link "$FROZEN/format-1-portable.blob" -o "$BLOB"
    works bulle-exec "$BLOB" -- cat "$HOME/a.txt" "$HOME/notes"
    prints_exactly $'matched\nnamed'
    denied bulle-exec "$BLOB" -- cat "$OUTSIDE/file"
}

@test "linking fills in a variable's own value, or leaves its fallback" {
    needs_their_machine
    CODEX_HOME=$OUTSIDE works bullec link "$FROZEN/format-1-fallback.blob" -o "$BLOB"
    works bulle-exec "$BLOB" -- printenv CODEX_HOME
    prints_exactly "$OUTSIDE"
    works bullec link "$FROZEN/format-1-fallback.blob" -o "$BLOB"
    CODEX_HOME=$OUTSIDE works bulle-exec "$BLOB" -- printenv CODEX_HOME
    prints_exactly /usual
}

@test "a view" {
    needs_their_machine
    needs_namespaces
    echo greeting >"$HOME/readable"
    works bulle-exec "$FROZEN/format-1-view.blob" -- sh -c 'echo "$(cat /link) $SET ${PATH%%:*} [$(ls ~)]"'
    prints_exactly "greeting value /first []"
}

@test "a private view, and a /dev/shm of its own" {
    needs_their_machine
    needs_namespaces
    echo greeting >"$HOME/readable"
    touch "$HOME/other"
    works bulle-exec "$FROZEN/format-1-private.blob" -- sh -c 'touch /tmp/made ~/made; cat ~/readable; ls ~'
    prints_exactly $'greeting\nmade\nreadable'
    [[ $(echo "$HOME"/.local/state/bulle/homes/default-*/home/made) != *\** ]]
    works bullec dump --json "$FROZEN/format-1-private.blob"
    json '.private.level == "required" and .daemon_sockets[0].path == "/tmp/frozen-$UID"'
    works bulle-exec "$FROZEN/format-1-shared-memory.blob" -- touch "/dev/shm/made-by-$$"
    [[ ! -e /dev/shm/made-by-$$ ]]
}

@test "a stored workspace, a preferred view, and holes at any depth" {
    local file=$FROZEN/format-1-guarded.blob
    works bullec dump --json "$file"
    json '.private.level == "preferred"'
    needs_their_machine
    needs_namespaces
    needs git
    git init -q "$HOME/project/a/b"
    echo shown | tee "$HOME"/project/a/b/{.env,notes}
    works bulle-exec "$file" -- sh -c 'touch a/b/.git/other && cat a/b/notes'
    prints_exactly shown
    denied bulle-exec "$file" -- cat a/b/.env
    denied bulle-exec "$file" -- touch a/b/.git/config
}

@test "a parameter and a fresh \$TMP" {
    needs_their_machine
    local file=$FROZEN/format-1-jobs.blob
    mkdir "$HOME/jobs"
    echo one >"$HOME/jobs/1"
    echo two >"$HOME/jobs/2"
    works bulle-exec --with in="$HOME/jobs/1" "$file" -- cat "$HOME/jobs/1"
    denied bulle-exec --with in="$HOME/jobs/1" "$file" -- cat "$HOME/jobs/2"
    works bullec dump --json "$file"
    json '.fresh_tmp'
}

@test "a secret, every public host and a published port" {
    local file=$FROZEN/format-1-secret.blob
    works bullec dump --json "$file"
    json '[.secrets[0] | .name, .host, .port] == ["FROZEN_KEY", "one.test", 8443]'
    json '.ports[0].action == "publish" and any(.hosts[]; .host == "*")'
    needs_their_machine
    needs_namespaces
    works env FROZEN_KEY=the-real-value bulle-exec "$file" -- printenv FROZEN_KEY
    [[ $output && $output != *the-real-value* ]]
}

@test "labels, and a signature for a role" {
    local file=$FROZEN/format-1-labels.blob
    works bullec dump --json "$file"
    json '.labels == {commit: "0123abcd", team: "a=b"}'
    needs_their_machine
    needs ssh-keygen
    works bulle --blob "$file" --signers "$FROZEN/allowed_signers" --role frozen
    prints_exactly labelled
    exits 4 bulle --blob "$file" --signers "$FROZEN/allowed_signers" --role other
}

@test "an outer sandbox's blob, and a Mac's" {
    works bullec why "$FROZEN/format-1-macos.blob" read "$HOME/readable"
    exits 1 bullec why "$FROZEN/format-1-macos.blob" write "$HOME/readable"
    needs_their_machine
    works bulle-exec "$FROZEN/format-1-outer.blob" -- cat "$OUTSIDE/file"
    prints secret
}

@test "a configuration and its profiles" {
    local profile
    for profile in supervised ports portable; do
        touch kept
        works bulle show --config "$FROZEN/config" "$profile"
    done
    works bulle --config "$FROZEN/config"
    prints FROM=config
    prints LITERAL=literal
    [[ -d built ]]
    works bulle gate --config "$FROZEN/config" --check -- true
    json '.action == "ask"'
    mkdir "$HOME/project"
    works bulle show --json --config "$FROZEN/config" "$HOME/project"
    json '.network == "none"'
    works bulle show --bubble "$FROZEN/config/bubble.conf"
}

@test "a scratch" {
    needs git
    local place=$HOME/.local/state/bulle/scratch/0123abcd
    repository
    git clone -q . "$place/work"
    cp "$place/work/.git/config" "$place/.config"
    sed "s/@commit/$(git rev-parse HEAD)/; s/@tree/$(git rev-parse HEAD)/; s|@origin|$WORK|" \
        "$FROZEN/scratch-1.record" >"$place/.record"
    echo second >"$place/work/tracked"
    works bulle scratch list
    prints 0123abcd
    works bulle scratch pull 0123abcd
    [[ $(<tracked) == second ]]
}
