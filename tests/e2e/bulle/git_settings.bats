#!/usr/bin/env bats
# What git's own settings name is granted by the git profile, and nothing more.
# shellcheck disable=SC2016,SC2088 # git and the sandboxed shell expand these
# shellcheck disable=SC2030,SC2031 # each test means to have its own variables

load ../helpers
load ../../toolchains/projects

# settings PATH LINE...: a file below home.
settings() {
    mkdir -p "$(dirname "$HOME/$1")"
    printf '%s\n' "${@:2}" >"$HOME/$1"
}

# With Landlock alone an ungranted file is an error, and in a private view it is silently missing.
everywhere_as_outside() {
    same_as_outside git,offline -- "$@"
    bulle doctor --json | jq -e .user_namespaces.available >/dev/null || return 0
    same_as_outside claude,offline -- "$@"
}

is_granted() {
    works bulle git,offline -- cat "$@"
}

is_not_granted() {
    denied bulle git,offline -- cat "$1"
    cat "$1" >/dev/null
}

@test "includes are followed through a linked file, conditions and every kind of path" {
    repository
    settings dotfiles/gitconfig '[include]' 'path = beside-link' 'path = ~/.config/absent' \
        "[includeIf \"gitdir:$WORK/\"]" "path = \"$HOME/work settings/git\" # mine" \
        '[includeIf "onbranch:other"] PATH = ~/other'
    ln -s dotfiles/gitconfig "$HOME/.gitconfig"
    settings beside-link '[user] name = Ada'
    settings 'work settings/git' '[Include]' $'path = ../deeper/\\\nmail'
    settings deeper/mail '[user] email = ada@work.test'
    settings other '[user] name = Other'
    plant dotfiles/beside-link deeper/neighbour
    everywhere_as_outside git config --list --includes --show-origin
    prints user.email=ada@work.test
    everywhere_as_outside sh -c 'git switch -qC other && git config user.name'
    prints_exactly Other
    is_not_granted "$HOME/dotfiles/beside-link"
    is_not_granted "$HOME/deeper/neighbour"
}

@test "a file with a byte order mark, CRLF and Latin-1 is read" {
    printf '\xef\xbb\xbf[user]\r\n\tname = Ren\xe9\r\n[include]\r\n\tpath = ~/more\r\n' >"$HOME/.gitconfig"
    settings more '[user] email = more@a.test'
    everywhere_as_outside git config user.email
    prints_exactly more@a.test
}

@test "ignore rules, attributes, a mailmap and templates apply" {
    repository
    settings .config/git/config '[core]' 'excludesFile = ~/my/ignore' 'attributesFile = ~/my/attributes' \
        '[mailmap] file = ~/my/mailmap' '[commit] template = ~/my/message' '[init] templateDir = ~/my/template'
    settings my/ignore '*.log'
    settings my/attributes 'tracked mine'
    settings my/mailmap 'Mapped <test@example.com>'
    settings my/message 'from the template'
    settings my/template/description 'my repository'
    touch ignored.log
    everywhere_as_outside sh -ec 'rm -rf new; git status --short; git check-attr -a tracked; git log -1 --format=%aN
        GIT_EDITOR="sed -i 1s/$/,edited/" git commit -q --allow-empty; git log -1 --format=%s
        git init -q -b main new; cat new/.git/description'
    prints_exactly $'tracked: mine: set\nMapped\nfrom the template,edited\nmy repository'
    denied bulle git,offline -- tee -a "$HOME/my/ignore"
}

@test "global hooks run, a linked one too, and cannot be changed" {
    repository
    settings .gitconfig '[core] hooksPath = ~/hooks'
    script "$HOME/hooks/pre-commit" '#!/bin/sh' 'echo before'
    script "$HOME/dotfiles/after" '#!/bin/sh' 'echo after'
    ln -s ../dotfiles/after "$HOME/hooks/post-commit"
    plant dotfiles/other
    everywhere_as_outside sh -c 'git commit -q --allow-empty -m next 2>&1'
    prints_exactly $'before\nafter'
    denied bulle git,offline -- touch "$HOME/hooks/pre-push"
    is_not_granted "$HOME/dotfiles/other"
}

@test "GIT_CONFIG_GLOBAL and GIT_CONFIG_SYSTEM are followed and passed on" {
    settings .gitconfig '[include] path = unused'
    settings unused '[user] name = Unused'
    settings global '[include] path = name'
    settings name '[user] name = Ada'
    settings system '[include] path = mail'
    settings mail '[user] email = ada@a.test'
    export GIT_CONFIG_GLOBAL=$HOME/global GIT_CONFIG_SYSTEM=$HOME/system
    everywhere_as_outside git config --get-regexp '^user'
    prints_exactly $'user.email ada@a.test\nuser.name Ada'
    is_not_granted "$HOME/unused"
    GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 everywhere_as_outside git config --list
    prints_exactly ""
}

@test "a signature is checked with the files in ~/.ssh that are public, and the key stays out" {
    needs ssh-keygen
    repository
    mkdir "$HOME/.ssh"
    ssh-keygen -qt ed25519 -N '' -f "$HOME/.ssh/key"
    echo "test@example.com $(<"$HOME/.ssh/key.pub")" >"$HOME/.ssh/signers"
    local key
    for key in key key.pub; do
        settings .gitconfig '[gpg] format = ssh' '[gpg "ssh"] allowedSignersFile = ~/.ssh/signers' \
            "[user] signingKey = ~/.ssh/$key"
        git -c user.signingKey="$HOME/.ssh/key" commit -qS --allow-empty -m signed
        everywhere_as_outside git log -1 --format=%G?
        prints_exactly G
        is_granted "$HOME/.ssh/key.pub"
        is_not_granted "$HOME/.ssh/key"
    done
}

@test "no setting grants a private key, a credential store or home" {
    local case
    plant .git-credentials .ssh/id .aws/credentials dotfiles/gnupg/secret store/tokens tls/key notes
    ln -s dotfiles/gnupg "$HOME/.gnupg"
    ln -s .aws/credentials "$HOME/innocent"
    settings bundle '-----BEGIN CERTIFICATE-----' '-----BEGIN EC PRIVATE KEY-----'
    cp "$HOME/bundle" "$HOME/.ssh/other"
    for case in '.git-credentials|[include] path = .git-credentials' '.ssh/id|[core] hooksPath = ~/.ssh' \
        '.aws/credentials|[core] excludesFile = ~/innocent' 'bundle|[http "https://a.test"] sslCAInfo = ~/bundle' \
        '.ssh/other|[gpg "ssh"] allowedSignersFile = ~/.ssh/other' 'notes|[core] hooksPath = ~' \
        'notes|[init] templateDir = ~/store/../..' 'store/tokens|[commit] template = ~/store' \
        'dotfiles/gnupg/secret|[init] templateDir = ~/dotfiles' \
        $'store/tokens|[core] hooksPath = ~/store\n[credential] helper = store --file ~/store/tokens' \
        $'tls/key|[http] sslCAPath = ~/tls\nsslKey = ~/tls/key'; do
        settings .gitconfig "${case#*|}"
        is_not_granted "$HOME/${case%%|*}"
        says "$HOME/.gitconfig:1: git is not given"
    done
    settings .gitconfig '[core] hooksPath = ~/store' '[http] sslCAPath = ~/tls'
    is_granted "$HOME/store/tokens" "$HOME/tls/key"
    says_nothing
}

@test "shutting the file that names a credential store does not grant the store" {
    plant store/tokens
    settings .gitconfig '[core] hooksPath = ~/store' '[include] path = helper'
    settings helper '[credential "https://a.test"] helper = store --file=$HOME/store/tokens'
    is_not_granted "$HOME/store/tokens"
    chmod 0 "$HOME/helper"
    is_not_granted "$HOME/store/tokens"
    says "settings that were not read"
    rm -f "$HOME/helper"
    is_granted "$HOME/store/tokens"
}

@test "settings that a run can write grant nothing to the next" {
    plant notes
    settings .gitconfig "[include] path = $WORK/shared"
    works bulle git,offline -- sh -c 'echo "[include] path = ~/second" >shared'
    settings second '[core] excludesFile = ~/notes'
    is_not_granted "$HOME/notes"
    says "$HOME/notes is not granted: $WORK/shared led to it"
    is_not_granted "$HOME/second"
    works bulle git,offline --no-workspace -- cat "$HOME/notes"
    # The same file, reached also by a way that no run can change.
    echo '[include] path = ~/second' >>"$HOME/.gitconfig"
    is_granted "$HOME/notes"
    says_nothing
}

@test "a link that a run can change grants nothing, nor does the file behind it" {
    plant notes
    settings second '[core] excludesFile = ~/notes'
    settings .gitconfig "[include] path = $WORK/link"
    ln -s "$HOME/second" link
    is_not_granted "$HOME/second"
    is_not_granted "$HOME/notes"
    works bulle git,offline --no-workspace -- cat "$HOME/second" "$HOME/notes"
}

@test "a broken or unreadable file is reported without its text, and a missing one is not" {
    plant before after
    settings .gitconfig '[core] excludesFile = ~/before' 'token = "hunter2' 'attributesFile = ~/after'
    is_granted "$HOME/before"
    says "$HOME/.gitconfig:2: this is not valid in git's settings"
    never_mentions hunter2
    is_not_granted "$HOME/after"
    settings .gitconfig '[include] path = shut/file'
    works bulle git,offline -- true
    says_nothing
    settings shut/file ''
    chmod 0 "$HOME/shut/file"
    works bulle git,offline -- true
    says "git is not given $HOME/shut/file: it cannot be read"
    chmod 0 "$HOME/shut"
    works bulle git,offline -- true
    chmod 700 "$HOME/shut"
    says "cannot be searched"
    mkfifo "$HOME/pipe"
    settings .gitconfig '[include] path = pipe'
    works bulle git,offline -- true
    says "not a regular file"
}

@test "includes go as deep as git's do, and circles and crowds of them end" {
    local depth
    settings .gitconfig '[include] path = 1'
    for depth in {1..10}; do settings "$depth" "[include] path = $((depth + 1))" "[a] depth = $depth"; done
    everywhere_as_outside git config --get-all a.depth
    ((${#lines[@]} == 10))
    settings 11 ''
    exits 128 git config a.depth
    is_not_granted "$HOME/11"
    says "more deeply than git allows"
    settings .gitconfig '[includeIf "onbranch:none"] path = .gitconfig'
    everywhere_as_outside git config --list
    for depth in {1..10}; do settings "$depth" "[include] path = "{1..10}; done
    settings .gitconfig '[include] path = 1'
    works bulle git,offline -- true
    says "too many paths"
}

@test "a blob for another target needs no link for git's sake, and a portable one finds the files" {
    local target
    settings .gitconfig '[include] path = more'
    for target in macos linux-aarch64 linux-x86_64; do
        bullec git --target "$target" -o "$BLOB"
        works bullec dump --json "$BLOB"
        json .linked
    done
    bullec git --portable -o "$BLOB"
    settings more '[user] name = Ada'
    bullec link "$BLOB" -o "$TOP/linked"
    works bulle-exec "$TOP/linked" -- git config user.name
    prints_exactly Ada
    bullec git -o "$TOP/direct" -MF "$TOP/inputs"
    cmp "$TOP/direct" "$TOP/linked"
    grep -qF "$HOME/more" "$TOP/inputs"
}
