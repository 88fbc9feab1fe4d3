#!/usr/bin/env bats
# Which files the ssh profile gives. ssh.bats runs ssh itself.

load ../helpers

# A key, and settings that include a directory.
lived_in() {
    needs ssh-keygen
    mkdir -p "$HOME/.ssh/config.d"
    ssh-keygen -q -t ed25519 -N '' -f "$HOME/.ssh/id_ed25519"
    echo 'Include config.d/*.conf' >"$HOME/.ssh/config"
    echo 'Host work' >"$HOME/.ssh/config.d/work.conf"
    echo 'example.test ssh-ed25519 AAAA' >"$HOME/.ssh/known_hosts"
    cd "$WORK" || return
}

# Each way of combining the profile, as options.
policies() {
    echo tool,ssh
    echo tool,ssh,private
    echo tool,guard,ssh
    echo tool,ssh,guard
    echo tool,guard,ssh,private
    echo guard,ssh --sandbox read-only
    echo guard,ssh --sandbox danger-full-access
    echo tool,guard,ssh --ro "$HOME/.ssh"
}

# In a private view the file is missing, and elsewhere it may be denied.
unreadable() {
    exits 1 bulle "${@:2}" -- cat "$1"
    says "cat: "
    never_mentions PRIVATE
}

@test "settings, known hosts and public keys can be read, and the private key cannot" {
    local policy
    lived_in
    needs_namespaces
    works bulle tool --ro "$HOME/.ssh" -- cat "$HOME/.ssh/id_ed25519"
    denied bulle tool -- cat "$HOME/.ssh/config"
    while read -ra policy <&5; do
        works bulle "${policy[@]}" -- sh -c 'cd ~/.ssh && cat config config.d/*.conf known_hosts id_ed25519.pub'
        prints_exactly "$(cd "$HOME/.ssh" && cat config config.d/*.conf known_hosts id_ed25519.pub)"
        unreadable "$HOME/.ssh/id_ed25519" "${policy[@]}"
        denied bulle "${policy[@]}" -- tee -a "$HOME/.ssh/config"
    done 5< <(policies)
}

@test "a private key is not given under any name or link" {
    local policy
    lived_in
    needs_namespaces
    cd "$HOME/.ssh"
    cp id_ed25519 copy.pub
    ln id_ed25519 hard.pub
    ln -s id_ed25519 soft.pub
    cat id_ed25519.pub id_ed25519 >both.pub
    cp id_ed25519 known_hosts2
    cp id_ed25519 config.d/key.conf
    cp id_ed25519 config.d/unmatched
    ln -s id_ed25519 included
    printf '%s\n' 'Include included' 'CertificateFile ~/.ssh/id_ed25519' 'IdentityFile ~/.ssh/id_ed25519' >>config
    cd "$WORK"
    while read -ra policy <&5; do
        SSH_AUTH_SOCK=$HOME/.ssh/id_ed25519 works bulle "${policy[@]}" -- sh -c \
            'cd ~/.ssh; cat id_ed25519 copy.pub hard.pub soft.pub both.pub known_hosts2 included \
                config.d/key.conf config.d/unmatched; cat config.d/work.conf'
        prints_exactly "Host work"
    done 5< <(policies)
    works bulle show --all tool,ssh
    prints "it may hold a private key"
}

@test "included files are found through globs, links, quotes and each other" {
    local policy
    lived_in
    needs_namespaces
    mkdir -p "$HOME/dotfiles/hosts/a" "$HOME/my keys"
    mv "$HOME/.ssh" "$HOME/dotfiles/ssh"
    ln -s dotfiles/ssh "$HOME/.ssh"
    mv "$HOME/.ssh/config" "$HOME/.ssh/config.real"
    ln -s config.real "$HOME/.ssh/config"
    ln -s ../hosts "$HOME/.ssh/hosts"
    printf '%s\n' 'Host x' '  include = "hosts/[a-c]/on?"' >>"$HOME/.ssh/config"
    printf '%s\n' 'Include config' 'UserKnownHostsFile %d/hosts-known' 'IdentityFile "~/my keys/k"' >"$HOME/dotfiles/hosts/a/one"
    echo known >"$HOME/hosts-known"
    ssh-keygen -q -t ecdsa -N '' -f "$HOME/my keys/k"
    while read -ra policy <&5; do
        works bulle "${policy[@]}" -- sh -c 'cat ~/.ssh/config ~/.ssh/hosts/*/* ~/hosts-known ~/"my keys/k.pub"'
        prints "Host x"
        prints IdentityFile
        prints ecdsa-sha2
        unreadable "$HOME/dotfiles/ssh/id_ed25519" "${policy[@]}"
    done 5< <(policies)
    denied bulle tool,ssh -- cat "$HOME/my keys/k"
}

@test "a directory that holds more than settings is not granted for a glob, and bulle says so" {
    lived_in
    echo 'Host mine' | tee "$HOME/.ssh/mine.conf" >"$OUTSIDE/mine.conf"
    printf 'Include %s\n' '*.conf' "$OUTSIDE/*.conf" >>"$HOME/.ssh/config"
    works bulle tool,ssh -- cat "$HOME/.ssh/mine.conf" "$OUTSIDE/mine.conf"
    says "includes from $HOME/.ssh, which is not granted"
    says "includes from $OUTSIDE, which is not granted"
    denied bulle tool,ssh -- cat "$OUTSIDE/file"
    denied bulle tool,ssh -- ls "$HOME/.ssh"
    # A file that the command can write must not make the directory look harmless.
    echo "Include $OUTSIDE/file" >project.conf
    sed -i "1i Include $WORK/project.conf" "$HOME/.ssh/config"
    denied bulle tool,ssh -- cat "$OUTSIDE/file"
    rm "$OUTSIDE/file"
    works bulle tool,ssh -- ls "$OUTSIDE"
}

@test "settings that the command can write name nothing for the next run" {
    lived_in
    echo "Include $OUTSIDE/file" >"$HOME/.ssh/config.d/work.conf"
    works bulle tool,ssh -- cat "$OUTSIDE/file"
    mv "$HOME/.ssh/config.d/work.conf" project.conf
    echo "Include $WORK/project.conf" >>"$HOME/.ssh/config"
    denied bulle tool,ssh -- cat "$OUTSIDE/file"
    needs_namespaces
    mkdir "$HOME/.aws"
    echo secret >"$HOME/.aws/credentials"
    echo "Include ~/.aws/credentials" | tee project.conf >"$HOME/.ssh/config.d/work.conf"
    works bulle guard,ssh -s workspace-write -- cat "$HOME/.aws/credentials"
    rm "$HOME/.ssh/config.d/work.conf"
    denied bulle guard,ssh -s workspace-write -- cat "$HOME/.aws/credentials"
}

@test "the network is left to the other profiles" {
    local case
    for case in tool,ssh=full ssh,tool=full tool,offline,ssh=none tool,ssh,offline=none ssh=none; do
        works bulle show --json "${case%=*}"
        json ".network == \"${case#*=}\""
        says_nothing
    done
}

@test "with no ssh files at all, the profile gives nothing and says nothing" {
    works bulle tool,ssh -- true
    says_nothing
    works bullec tool,ssh -o "$BLOB"
    works bullec dump "$BLOB"
    never_mentions /.ssh
}

@test "check does not take the profile's files for credentials" {
    lived_in
    works bullec tool,ssh -o "$BLOB"
    works bullec check "$BLOB"
    never_mentions credentials-readable
    works bullec guard,ssh -s read-only -o "$BLOB"
    works bullec check "$BLOB"
    never_mentions "/.ssh"
    works bullec tool,ssh --ro "$HOME/.ssh/id_ed25519" -o "$BLOB"
    works bullec check "$BLOB"
    prints credentials-readable
    profile leaky 'reveal = ["~/.ssh/id_ed25519"]'
    works bullec guard,ssh,leaky -s read-only -o "$BLOB"
    works bullec check "$BLOB"
    prints "/.ssh"
}

@test "a portable blob finds the files when it is linked" {
    works bullec tool,guard,ssh --portable -o "$TOP/portable.blob"
    works bullec dump "$TOP/portable.blob"
    prints "reveal ssh:settings"
    lived_in
    needs_namespaces
    works bullec link "$TOP/portable.blob" -o "$BLOB"
    works bulle-exec "$BLOB" -- cat "$HOME/.ssh/config.d/work.conf"
    exits 1 bulle-exec "$BLOB" -- cat "$HOME/.ssh/id_ed25519"
    says "cat: "
    works bullec tool,guard,ssh -o "$TOP/direct.blob"
    works bullec diff "$TOP/direct.blob" "$BLOB"
    prints same
}
