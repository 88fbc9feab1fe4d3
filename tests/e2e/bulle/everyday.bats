#!/usr/bin/env bats
# Small things that programs do all day, each of which must go as it does with no sandbox.
# shellcheck disable=SC2016,SC2154 # the sandboxed shell expands these; bats sets stderr
# shellcheck disable=SC2030,SC2031 # each test means to have its own PATH

load ../helpers
load ../../toolchains/projects

@test "node starts under the default profile" {
    needs node
    same_as_outside -- node -p '6 * 7'
    prints_exactly 42
}

@test "tool: /dev/tty can be opened" {
    works on_terminal resize:31x97 'send:\n' -- sh -c 'read -r _; exec bulle tool -- stty -F /dev/tty size'
    prints "31 97"
    exits 1 on_terminal -- bulle -- stty -F /dev/tty size
    prints "Permission denied"
}

@test "tool: zsh has a place for its here-documents" {
    needs zsh
    same_as_outside tool -- zsh -fc $'cat <<END\ntext\nEND'
    prints_exactly text
    exits 1 bulle tool --env TMPPREFIX="$OUTSIDE/zsh" -- zsh -fc $'cat <<END\ntext\nEND'
    says "here document"
}

@test "node lists the network's interfaces offline" {
    needs node
    same_as_outside node,offline -- node -p 'Object.keys(os.networkInterfaces()).join()'
    prints lo
}

@test "node lists the network's interfaces under port rules" {
    needs node
    needs_abi 4
    same_as_outside node --bind-port 8080 -- node -p 'Object.keys(os.networkInterfaces()).join()'
    prints lo
}

@test "node: the tools in npm's prefix run, and the rest of the prefix stays out" {
    needs node npm
    node_project
    npm pack --silent ./greet >/dev/null
    printf '%s\n' '//registry.test/:_authToken=planted' 'prefix=${HOME}/.local' >"$HOME/.npmrc"
    npm install --global --offline --silent ./greet-1.0.0.tgz
    plant .local/etc/npmrc .local/share/keyrings/login.keyring
    PATH=$HOME/.local/bin:$PATH
    same_as_outside node,offline -- sh -c greet
    prints_exactly "from node"
    local path
    for path in .npmrc .local/etc/npmrc .local/share/keyrings/login.keyring; do
        denied bulle node,offline -- cat "$HOME/$path"
    done
    denied bulle node,offline -- touch "$HOME/.local/bin/new"
    rm "$HOME/.npmrc" "$HOME/.local/etc/npmrc"
    denied bulle node,offline -- env "$HOME/.local/bin/greet"
    NPM_CONFIG_PREFIX=$HOME/.local same_as_outside node,offline -- sh -c 'greet && npm prefix --global'
}

# These stand in for asdf and Volta, with the files that each reads.
@test "node: a shim finds its manager, the chosen version and the installation" {
    script "$HOME/.asdf/installs/nodejs/22/bin/node" '#!/bin/sh' 'echo through asdf'
    script "$HOME/.asdf/shims/node" '#!/usr/bin/env bash' 'exec asdf exec node "$@"'
    script "$HOME/programs/asdf" '#!/bin/sh' 'read -r tool version <~/.tool-versions' \
        'exec "$HOME/.asdf/installs/$tool/$version/bin/$2"'
    echo 'nodejs 22' >"$HOME/.tool-versions"
    PATH=$HOME/.asdf/shims:$HOME/programs:$PATH same_as_outside node,offline -- sh -c node
    prints_exactly "through asdf"
    script "$HOME/.volta/tools/image/node/22/bin/node" '#!/bin/sh' 'echo through volta'
    script "$HOME/programs/volta-shim" '#!/bin/sh' 'exec ~/.volta/tools/image/node/22/bin/node'
    mkdir "$HOME/.volta/bin" && ln -s "$HOME/programs/volta-shim" "$HOME/.volta/bin/node"
    PATH=$HOME/.volta/bin:$PATH same_as_outside node,offline -- sh -c node
    prints_exactly "through volta"
    denied bulle tool,offline -- env "$HOME/.volta/bin/node"
}

@test "mise's settings are granted only for its shims, and only if they set no variables" {
    local file=$HOME/.config/mise/config.toml
    plant .config/mise/github_tokens.toml
    printf '%s\n' '[tools]' 'node = "22"' >"$file"
    denied bulle node,offline -- cat "$file"
    PATH=$HOME/.local/share/mise/shims:$PATH
    works bulle node,offline -- cat "$file"
    says_nothing
    denied bulle node,offline -- cat "$HOME/.config/mise/github_tokens.toml"
    printf '%s\n' '[env]' 'TOKEN = "planted"' >>"$file"
    denied bulle node,python,offline -- cat "$file"
    says "add --ro $file"
    (($(grep -c 'may hold a secret' <<<"$stderr") == 1))
    works bulle node,offline --ro "$file" -- cat "$file"
    says_nothing
}

monorepo() {
    node_project
    mkdir app
    mv package.json app
    echo '{"private": true, "workspaces": ["app", "greet"]}' >package.json
    npm install --offline --silent
    cd app || return
}

@test "in a monorepo's package, one note names the flag that lets npm run the hoisted tools" {
    needs node npm
    monorepo
    works bulle node,offline -- true
    says "add --rox $WORK"
    [[ $stderr != *$'\n'* ]]
    denied bulle node,offline -- npm run --silent test
    same_as_outside node,offline --rox "$WORK" -- npm run --silent test
    prints_exactly "from node"
    works bulle node,offline "$WORK" -- true
    says_nothing
}

@test "in a monorepo's package, the same note serves git" {
    needs node npm
    repository
    monorepo
    works bulle node,git,offline -- true
    says "add --rwx $WORK"
    [[ $stderr != *$'\n'* ]]
    same_as_outside node,git,offline --rwx "$WORK" -- sh -c 'npm run --silent test && git commit -qm next --allow-empty'
}

@test "in a monorepo's package, the note says that its grant would open what guard covers" {
    needs_namespaces
    repository
    mkdir -p app node_modules/.bin
    touch package.json app/package.json .env
    cd app
    local profile
    for profile in git node node,git; do
        works bulle "$profile,guard" -- true
        says "hidden and protected only in the workspace"
        works bulle "$profile" --protect '?.git/hooks' -- true
        [[ $stderr == *"add --r"* && $stderr != *"only in the workspace"* ]]
    done
    denied bulle node,git,guard "$WORK" -- cat .env
}

@test "in a private view, npm's prefix, a monorepo and the network's interfaces work too" {
    needs node npm
    needs_namespaces
    monorepo
    export NPM_CONFIG_PREFIX=$HOME/global PATH=$HOME/global/bin:$PATH
    npm install --global --offline --silent --install-links ../greet
    works bulle claude,offline -- sh -c greet
    prints_exactly "from node"
    says "add --rox $WORK"
    rm -r "$HOME/global"
    works bulle claude,offline -- sh -c '! npm run --silent test'
    same_as_outside claude,offline --rox "$WORK" -- npm run --silent test
    same_as_outside claude,offline --rox "$WORK" -- node -p 'Object.keys(os.networkInterfaces()).join()'
}
