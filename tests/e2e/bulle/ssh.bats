#!/usr/bin/env bats
# The ssh profile with ssh itself: an agent, a server on loopback, and settings that root owns. ssh
# finds home in /etc/passwd, so each command gets that and /etc/ssh from a mount namespace of its own.
# Needs two users.
# shellcheck disable=SC2016 # the scripts are for another shell

load ../helpers

as_user() {
    unshare --mount sh -c 'mount --bind "$0/passwd" /etc/passwd && mount --bind "$0/ssh" /etc/ssh && exec "$@"' \
        "$TOP/etc" setpriv --reuid="$USER_NAME" --regid="$(id -g "$USER_NAME")" --clear-groups "$@"
}

# in_background COMMAND...: until the test ends.
in_background() {
    as_user sh -c 'echo $$ >>"$0" && exec "$@"' "$TOP/started" "$@" >>"$TOP/log" 2>&1 3>&- &
}

setup() {
    [[ -n ${TEST_USERS-} ]] || skip "needs root, to own ssh's settings"
    needs git ssh ssh-agent ssh-keygen python3
    unshare --mount true || skip "needs a mount namespace"
    # Not nobody, whom root's files would seem to belong to in a user namespace.
    read -r _ USER_NAME <<<"$TEST_USERS"
    # Only its owner can enter the directory that bats provides.
    TOP=$(realpath "$(mktemp -d)")
    BLOB=$TOP/policy.blob INCLUDED=$TOP/etc/ssh/ssh_config.d/site.conf
    export HOME=$TOP/home TMPDIR=$TOP/tmp PATH=$BUILD:$PATH:/usr/sbin
    mkdir -p "$HOME/.ssh" "$TMPDIR" "$TOP/work" "$TOP/run" "${INCLUDED%/*}"
    printf '%s\n' '[user]' 'name = test' 'email = test@example.com' >"$HOME/.gitconfig"
    chown -R "$USER_NAME:" "$TOP"
    chown -R root: "$TOP/etc"
    printf '%s\n' root:x:0:0::/root:/bin/sh \
        "$USER_NAME:*:$(id -u "$USER_NAME"):$(id -g "$USER_NAME")::$HOME:/bin/sh" >"$TOP/etc/passwd"
    echo 'Include /etc/ssh/ssh_config.d/*.conf' >"$TOP/etc/ssh/ssh_config"
    printf '%s\n' 'Host server' 'HostName 127.0.0.1' 'BatchMode yes' >"$INCLUDED"
    cd "$TOP/work" || return
    as_user bulle doctor --json | jq -e .user_namespaces.available >/dev/null || skip "needs user namespaces"
    as_user ssh-keygen -q -t ed25519 -N '' -f "$HOME/.ssh/id_ed25519"
    as_user git init -q -b main
    as_user git commit -q --allow-empty -m first
}

start_agent() {
    export SSH_AUTH_SOCK=$1
    in_background ssh-agent -D -a "$SSH_AUTH_SOCK"
    eventually as_user ssh-add -q "$HOME/.ssh/id_ed25519"
}

# OpenSSH's server if it is there. Its package would start one, so CI installs Dropbear's.
start_server() {
    local port key=$TOP/run/host public
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    as_user cp "$HOME/.ssh/id_ed25519.pub" "$HOME/.ssh/authorized_keys"
    if command -v sshd >/dev/null; then
        as_user ssh-keygen -q -t ed25519 -N '' -f "$key"
        public=$(<"$key.pub")
        in_background "$(command -v sshd)" -De -f /dev/null -h "$key" -o "ListenAddress=127.0.0.1:$port" \
            -o PidFile=none -o StrictModes=no
    else
        needs dropbear
        public=$(as_user dropbearkey -t ed25519 -f "$key" 2>&1 | grep ^ssh-)
        in_background dropbear -FEs -r "$key" -p "127.0.0.1:$port" -P "$TOP/run/pid"
    fi
    as_user tee "$HOME/.ssh/known_hosts" <<<"[127.0.0.1]:$port $public" >/dev/null
    as_user mkdir "$HOME/.ssh/config.d"
    as_user tee "$HOME/.ssh/config" <<<'Include config.d/*' >/dev/null
    as_user tee "$HOME/.ssh/config.d/server" <<<$'Host server\nPort '"$port" >/dev/null
    as_user git init -q --bare "$TOP/remote.git"
    as_user git remote add origin "server:$TOP/remote.git"
    eventually as_user ssh server true || contains "$(<"$TOP/log")" "a login"
}

policies() {
    echo git,ssh
    echo git,guard,ssh
    echo git,ssh,guard
    echo git,guard,ssh --sandbox workspace-write --allow-git-writes
    echo claude,ssh
    echo claude,guard,ssh
    echo claude,ssh --private=false
}

@test "git pushes over ssh with the agent's key, which it cannot read" {
    local policy abi count=0
    start_agent "$TOP/run/agent"
    start_server
    works as_user git push -q origin main:control
    exits 128 as_user bulle git -- git push -q origin main:refused
    exits 128 as_user bulle git,offline,ssh -- git push -q origin main:refused
    says "connect to host 127.0.0.1"
    SSH_AUTH_SOCK='' exits 128 as_user bulle git,ssh -- git push -q origin main:refused
    says "Permission denied (publickey"
    while read -ra policy <&5; do
        works as_user bulle "${policy[@]}" -- git push -q origin "main:branch-$((++count))"
        [[ -z $(command_stderr) ]] || says_nothing
        works as_user git -C "$TOP/remote.git" rev-parse "branch-$count"
        prints_exactly "$(as_user git rev-parse main)"
        exits 1 as_user bulle "${policy[@]}" -- cat "$HOME/.ssh/id_ed25519"
        says "cat: "
    done 5< <(policies)
    for abi in 2 4 6; do
        BULLE_TEST_ABI=$abi works as_user "$BUILD/testing/bulle" claude,guard,ssh -- git push -q origin "main:abi-$abi"
        works as_user git -C "$TOP/remote.git" rev-parse "abi-$abi"
    done
}

@test "git signs through an agent whose socket is in ~/.ssh, by either name of the key" {
    local policy key
    as_user mkdir "$HOME/.ssh/agent"
    as_user ln -s agent/socket "$HOME/.ssh/current"
    start_agent "$HOME/.ssh/agent/socket"
    export SSH_AUTH_SOCK=$HOME/.ssh/current
    as_user tee "$HOME/.ssh/allowed_signers" <<<"test@example.com $(<"$HOME/.ssh/id_ed25519.pub")" >/dev/null
    as_user git config gpg.format ssh
    as_user git config gpg.ssh.allowedSignersFile "$HOME/.ssh/allowed_signers"
    as_user git config user.signingKey "$HOME/.ssh/id_ed25519.pub"
    exits 1 as_user git verify-commit HEAD
    exits 128 as_user bulle git -- git commit -qS --allow-empty -m refused
    while read -ra policy <&5; do
        for key in id_ed25519.pub id_ed25519; do
            as_user git config user.signingKey "$HOME/.ssh/$key"
            works as_user bulle "${policy[@]}" -- git commit -qS --allow-empty -m "${policy[*]} $key"
            works as_user git verify-commit HEAD
        done
        works as_user bulle "${policy[@]}" -- git verify-commit HEAD
    done 5< <(policies)
}

@test "ssh accepts root's included file in every kind of user namespace" {
    local options
    exits 255 as_user unshare --map-current-user ssh -G server
    says "Bad owner or permissions"
    while read -ra options <&5; do
        works as_user bulle "${options[@]}" -- ssh -G server
        prints "hostname 127.0.0.1"
    done 5<<END
tool,ssh --protect .git
tool,ssh,private
tool,ssh,loopback
tool,ssh --allow-host 127.0.0.1:1
tool --ro /etc/ssh --hide .git
--sandbox workspace-write
END
    BULLE_TEST_ABI=4 works as_user "$BUILD/testing/bulle" tool,ssh --timeout 1m -- ssh -G server
    prints "hostname 127.0.0.1"
    works as_user bulle bubble -b ssh -- -G server
    prints "hostname 127.0.0.1"
    works as_user bullec tool,ssh,loopback --portable -o "$TOP/portable.blob"
    works as_user bullec link "$TOP/portable.blob" -o "$BLOB"
    works as_user bulle-exec "$BLOB" -- ssh -G server
    prints "hostname 127.0.0.1"
}

@test "so it does the user's own settings, where they are a link to a file of root's" {
    printf '%s\n' 'Host server' 'Port 2' >"$TOP/etc/managed"
    as_user ln -s "$TOP/etc/managed" "$HOME/.ssh/config"
    for profiles in git,guard,ssh claude,ssh claude,guard,ssh; do
        works as_user bulle "$profiles" -- ssh -G server
        prints $'\nport 2\n'
    done
}

@test "a copy is read-only, and can be read only where the original could" {
    local file=/etc/ssh/ssh_config.d/site.conf
    works as_user bulle tool,loopback --ro "/etc/ssh/ssh_config,$file" -- stat -c %U "$file"
    prints_exactly "$USER_NAME"
    works as_user bulle tool,loopback --ro "/etc/ssh/ssh_config,$file" -- cat "$file"
    denied as_user bulle tool,loopback --rw /etc/ssh -- chmod 666 "$file"
    denied as_user bulle tool,loopback --ro /etc/ssh --hide "$file" -- cat "$file"
    works as_user bullec tool,loopback --ro "/etc/ssh/ssh_config,$file" -o "$BLOB"
    edit_blob "$BLOB" 'sections["PATH"][:] = [rule for rule in sections["PATH"] if b"site" not in rule.data]'
    denied as_user bulle-exec "$BLOB" -- cat "$file"
}

@test "what ssh refuses outside, it refuses inside" {
    works as_user bullec tool,ssh,loopback -o "$BLOB"
    works as_user bulle-exec "$BLOB" -- ssh -G server
    chmod 666 "$INCLUDED"
    exits 255 as_user bulle-exec "$BLOB" -- ssh -G server
    says "Bad owner or permissions"
    chmod 644 "$INCLUDED"
    chown nobody "$INCLUDED"
    exits 255 as_user bulle-exec "$BLOB" -- ssh -G server
    says "Bad owner or permissions"
    rm "$INCLUDED"
    works as_user bulle-exec "$BLOB" -- ssh -G server
}

@test "only a policy that can read the settings and may enter a namespace has copies" {
    local case
    for case in tool,ssh,loopback=1 tool,ssh=0 tool,loopback=0; do
        works as_user bullec "${case%=*}" -o "$BLOB"
        works bullec dump --json "$BLOB"
        json ".owned_copies | length == ${case#*=}"
    done
    (($("$PROBE" abi) < 6)) || {
        works as_user bulle tool,ssh --timeout 1m -- stat -c %U /etc/ssh/ssh_config.d/site.conf
        prints_exactly root
    }
    needs strace
    works as_user strace -f bulle tool,loopback -- true
    never_mentions /etc/ssh
    works as_user strace -f bulle tool,ssh,loopback -- true
    says /etc/ssh
}
