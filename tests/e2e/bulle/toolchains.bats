#!/usr/bin/env bats
# The built-in profiles: real work with the tools that every build machine has, and what stays out
# of reach. The other tools are in tests/toolchains.
# shellcheck disable=SC2016,SC2154 # the sandboxed shell expands these; bats sets stderr
# shellcheck disable=SC2030,SC2031 # each test means to have its own PATH

load ../helpers
load ../../toolchains/projects

built_ins() {
    basename -s .toml "$SOURCE"/profiles/*.toml
}

# opens '<'|'>>' POLICY... -- PATH...: prints the paths below home that can be opened that way.
opens() {
    local policy=() how=$1
    while shift && [[ $1 != -- ]]; do policy+=("$1"); done
    works bulle "${policy[@]}" -- /bin/sh -c \
        'for path; do if true '"$how"' "$0/$path"; then echo "$path"; fi; done' "$HOME" "${@:2}"
}

@test "git: commits through a hook, moves across directories, and pushes to a bare repository" {
    repository
    script .git/hooks/pre-commit '#!/bin/sh' 'echo ran >hooked'
    works bulle git,offline -- sh -ec 'mkdir d; git mv tracked d/; git commit -qm moved
        git init -q --bare bare; git push -q bare main; git gc -q; git -C bare log --format=%s main'
    prints_exactly $'moved\nfirst'
    says_nothing
    [[ -f hooked ]]
}

@test "git: reads ~/.config/git/config alone, and not the credentials beside it" {
    plant .config/git/credentials
    git config --file "$HOME/.config/git/config" user.name Ada
    works bulle git,offline -- git config user.name
    prints_exactly Ada
    denied bulle git,offline -- cat "$HOME/.config/git/credentials"
}

@test "git: follows XDG_CONFIG_HOME" {
    mkdir -p "$TOP/moved/git"
    git config --file "$TOP/moved/git/config" user.name Ada
    XDG_CONFIG_HOME=$TOP/moved works bulle git,offline -- git config user.name
    prints_exactly Ada
}

@test "git: picks the editor and the pager that it would outside" {
    local name
    for name in EDITOR VISUAL GIT_EDITOR; do
        works env TERM=xterm "$name=mine" bulle git,offline -- git var GIT_EDITOR
        prints_exactly mine
    done
    GIT_PAGER=mine works bulle git,offline -- git var GIT_PAGER
    prints_exactly mine
    repository
    git commit -q --allow-empty -m second
    GIT_SEQUENCE_EDITOR='sed -i s/^pick/drop/' works bulle git,offline -- git rebase -qi HEAD~
    [[ $(git log --format=%s) == first ]]
}

@test "git: from a subdirectory, the note names the flag that makes it work" {
    repository
    mkdir sub && cd sub
    exits 128 bulle git,offline -- git status
    says "add --rw $WORK"
    works bulle git,offline --rw "$WORK" -- git commit -q --allow-empty -m second
    says_nothing
}

@test "c: make builds a program that then runs, which tool alone does not allow" {
    needs cc make
    c_project
    works bulle c,offline -- sh -c 'make -s && ./m'
    prints_exactly "from c"
    denied bulle tool,offline -- sh -c ./m
}

@test "python: makes a virtual environment, installs a wheel and runs its command" {
    python3 -c 'import ensurepip' || skip "Python's ensurepip is not installed"
    wheel wheels
    plant .config/pip/pip.conf .netrc
    works bulle python,offline -- python3 -m venv env
    works bulle python,offline -- env/bin/pip install -q --no-index -f wheels greet
    says_nothing
    works bulle python,offline -- env/bin/greet
    prints_exactly "from python"
    PATH=$WORK/env/bin:$PATH works bulle python,offline -- python3 -c 'import greet'
    says_nothing
}

@test "python: the active environment may be outside the workspace, and is read-only" {
    local active=$HOME/.virtualenvs/app policy
    python3 -m venv --without-pip "$active"
    export VIRTUAL_ENV=$active PATH=$active/bin:$PATH
    echo 'print("installed")' >"$(python -c 'import site; print(site.getsitepackages()[0])')/module.py"
    plant .virtualenvs/app/pip.conf
    for policy in python coding-agent; do
        works bulle "$policy" -- sh -c 'python -c "import module"'
        prints_exactly installed
        denied bulle "$policy" -- touch "$active/lib/new"
        out_of_reach bulle "$policy" -- cat "$active/pip.conf"
        works bulle "$policy" --rw "$active" -- mktemp "$active/lib/XXXXXX"
    done
}

@test "python: the active conda environment is read-only, without its records or a link out of it" {
    local policy
    export CONDA_PREFIX=$HOME/conda/envs/app PATH=$HOME/conda/envs/app/bin:$PATH
    script "$CONDA_PREFIX/bin/greet" '#!/bin/sh' 'cat "$CONDA_PREFIX/share/greeting"'
    script "$CONDA_PREFIX/share/greeting" hello
    plant conda/envs/app/conda-meta/history
    plant notes/todo
    ln -s ~/notes "$CONDA_PREFIX/lib"
    for policy in python coding-agent; do
        works bulle "$policy" -- sh -c greet
        prints_exactly hello
        denied bulle "$policy" -- touch "$CONDA_PREFIX/bin/new"
        out_of_reach bulle "$policy" -- cat "$CONDA_PREFIX/conda-meta/history"
        out_of_reach bulle "$policy" -- cat ~/notes/todo
    done
}

@test "python: conda's programs can read their settings, but not its activation scripts" {
    export CONDA_PREFIX=$HOME/conda
    plant conda/etc/gitconfig
    plant conda/ssl/openssl.cnf
    plant conda/etc/conda/activate.d/variables.sh
    works bulle python -- cat "$CONDA_PREFIX"/{etc/gitconfig,ssl/openssl.cnf}
    denied bulle python -- cat "$CONDA_PREFIX/etc/conda/activate.d/variables.sh"
}

@test "python: a conda environment in ~/.local does not bring other programs' data" {
    export CONDA_PREFIX=$HOME/.local
    plant .local/include/header.h
    plant .local/share/opencode/auth.json
    works bulle python -- cat ~/.local/include/header.h
    denied bulle python -- cat ~/.local/share/opencode/auth.json
}

@test "an agent can ask dpkg what is installed" {
    needs dpkg
    works bulle coding-agent -- dpkg -s dpkg
    prints "install ok installed"
}

@test "an agent can give a file to another user under fakeroot" {
    needs fakeroot
    touch file
    works bulle coding-agent -- fakeroot sh -c 'chown 5 file && stat -c %u file'
    prints_exactly 5
}

@test "python: an active environment in the workspace cannot lead the next run elsewhere" {
    plant .ssh/key
    mkdir -p env/bin && ln -s ~/.ssh env/lib
    VIRTUAL_ENV=$WORK/env denied bulle python -- cat ~/.ssh/key
    VIRTUAL_ENV=$WORK/env works bulle coding-agent -- touch env/bin/new
}

@test "python: nor can it lead a run in another workspace elsewhere" {
    plant notes/todo
    plant other/lib/source
    mkdir -p env below && touch env/pyvenv.cfg && ln -s ~/notes env/lib && ln -s ~/other linked
    python3 -m venv --without-pip real && ln -s real alias
    cd below
    VIRTUAL_ENV=$WORK/env denied bulle python -- cat ~/notes/todo
    VIRTUAL_ENV=$WORK/linked denied bulle python -- cat ~/other/lib/source
    VIRTUAL_ENV=$WORK/alias works bulle python -- ls ../alias/lib/
    cp -a ../env ~/.hidden
    VIRTUAL_ENV=$HOME/.hidden denied bulle python -- cat ~/notes/todo
    bullec python --portable -o "$BLOB"
    VIRTUAL_ENV=$WORK/env denied bulle --blob "$BLOB" -- cat ~/notes/todo
}

@test "a link in a project's directory on PATH chooses no package for a run in another workspace" {
    plant notes/todo
    repository
    mkdir -p ~/notes/bin env/bin below && cp /usr/bin/true ~/notes/bin/tidy
    ln -s ~/notes/bin/tidy env/bin/python3 && ln -s ~/notes/bin/tidy env/bin/tidy
    cd below
    PATH=$WORK/env/bin:$PATH denied bulle python -- cat ~/notes/todo
    says "$HOME/notes is not granted: $WORK/env/bin/python3 led to it, and a run in another workspace"
    # It is the installation of that very program.
    PATH=$WORK/env/bin:$PATH works bulle tool --rox pkg:tidy -- cat ~/notes/todo
    mv ~/notes/bin/tidy{,3.12} && ln -sf ~/notes/bin/tidy3.12 ../env/bin/tidy
    PATH=$WORK/env/bin:$PATH works bulle tool --rox pkg:tidy -- cat ~/notes/todo
    mv ~/notes/bin/tidy{3.12,}
    # No project lies here.
    mkdir -p ~/.local/bin && ln -s ~/notes/bin/tidy ~/.local/bin/python3
    PATH=$HOME/.local/bin:$PATH works bulle python -- cat ~/notes/todo
}

@test "nor does one choose a tool's directory" {
    plant notes/todo
    mkdir -p below jdk-21 && ln -s ~/notes jdk && ln -s jdk-21 current && ln -s ~/notes ~/jdk
    cd below
    # Nothing says that this is a project, until a command has run there.
    JAVA_HOME=$WORK/jdk works bulle java -- cat ~/notes/todo
    says_nothing
    works bulle tool "$WORK" -- true
    JAVA_HOME=$WORK/jdk denied bulle java -- cat ~/notes/todo
    UV_PYTHON_INSTALL_DIR=$WORK/jdk denied bulle python -- cat ~/notes/todo
    JAVA_HOME=$WORK/current works bulle java -- ls ../jdk-21
    JAVA_HOME=$HOME/jdk works bulle java -- cat ~/notes/todo
}

@test "nor does a program there get a file that is no program, whatever its mode" {
    needs cc
    plant notes/todo
    repository
    mkdir bin below && chmod +x ~/notes/todo && ln -s ~/notes/todo bin/linked
    echo "#!$HOME/notes/todo" >bin/script && chmod +x bin/script
    cc -xc - -o bin/binary "-Wl,--dynamic-linker=$HOME/notes/todo" <<<'int main(void) {}'
    mkdir lib etc && cp /usr/bin/true lib/ld-musl-x.so && ln -s ~/notes/todo etc/ld-musl-x.path
    cc -xc - -o bin/musl "-Wl,--dynamic-linker=$WORK/lib/ld-musl-x.so" <<<'int main(void) {}'
    cd below
    local name
    for name in linked script binary musl; do
        PATH=$WORK/bin:$PATH denied bulle tool --rox "which:$name" -- cat ~/notes/todo
    done
    cp /usr/bin/true ~/notes/todo
    for name in linked script binary; do
        PATH=$WORK/bin:$PATH works bulle tool --rox "which:$name" -- cmp /usr/bin/true ~/notes/todo
    done
}

@test "a tool's directory may be a link to another disk, and in a project it is warned of" {
    mkdir -p ~/go ~/disk && ln -s ~/disk ~/go/pkg
    works bulle go -- mkdir ~/go/pkg/mod/new
    says_nothing
    rm -r ~/disk/mod && git init -q ~/go
    denied bulle go -- mkdir ~/go/pkg/mod
    says "make it and name it: --rwx $HOME/disk/mod"
    mkdir ~/disk/mod
    works bulle go --rwx ~/disk/mod -- mkdir ~/go/pkg/mod/new
}

@test "python: mimetypes, multiprocessing, and asyncio awaiting a thread" {
    works bulle python,offline -- python3 -c '
import asyncio, mimetypes, multiprocessing, time
asyncio.run(asyncio.to_thread(time.sleep, 0.01))
with multiprocessing.Pool(2) as pool:
    print(mimetypes.guess_type("a.html")[0], pool.map(abs, [-1, -2]))'
    prints_exactly "text/html [1, 2]"
}

@test "python: a new terminal needs pty" {
    run -1 bulle python,offline -- python3 -c 'import os; os.openpty()'
    works bulle python,pty,offline -- python3 -c '
import os
master, slave = os.openpty()
os.write(slave, b"through")
print(os.read(master, 7).decode())'
    prints_exactly through
}

@test "node: npm installs a package and runs it through node_modules/.bin, without ~/.npmrc" {
    needs node npm
    node_project
    plant .npmrc
    works bulle node,offline -- sh -c 'npm install --offline --silent ./greet && npm test --silent'
    prints_exactly "from node"
    [[ ! -e $HOME/.npm ]]
}

@test "node: execFileSync works offline" {
    needs node
    works bulle node,offline -- node -p 'child_process.execFileSync("echo", ["child"]).toString()'
    prints child
}

@test "an agent's profile builds C, runs Python and commits" {
    needs cc make
    repository
    c_project
    works bulle claude,offline -- sh -ec 'make -s; ./m; python3 -c "print(6 * 7)"; git add m.c; git commit -qm c'
    prints_exactly $'from c\n42'
    says_nothing
}

@test "tool: whoami works, and a child reads its own /proc/self" {
    works bulle tool,offline -- sh -c 'whoami; head -1 /proc/self/status; true'
    prints_exactly "$(whoami)"$'\nName:\thead'
}

@test "coreutils: its commands run, and others do not" {
    works bulle coreutils -- sh -c 'seq 3 | sort -r | awk "NR == 1"'
    prints_exactly 3
    denied bulle coreutils -- sh -c '/usr/bin/git --version'
}

@test "user-bin: your programs run by name" {
    script "$HOME/.local/bin/mine" '#!/bin/sh' 'echo mine'
    PATH=$HOME/.local/bin:$PATH works bulle tool,user-bin -- env mine
    prints_exactly mine
    denied bulle tool -- env "$HOME/.local/bin/mine"
}

@test "a dotfile that is a link grants its target, and nothing beside it" {
    plant dotfiles/other
    git config --file "$HOME/dotfiles/gitconfig" user.name Ada
    ln -s dotfiles/gitconfig "$HOME/.gitconfig"
    works bulle git,offline -- git config user.name
    prints_exactly Ada
    denied bulle git,offline -- cat "$HOME/dotfiles/other"
}

@test "a program deep in an npm package gets that package, and no other" {
    local modules=$TOP/prefix/lib/node_modules
    script "$modules/@maker/pi/dist/bundle/cli" '#!/bin/sh' 'cat "$1"'
    script "$modules/@maker/other/package.json" other
    echo own >"$modules/@maker/pi/package.json"
    mkdir "$TOP/prefix/bin" && ln -s "$modules/@maker/pi/dist/bundle/cli" "$TOP/prefix/bin/pi"
    PATH=$TOP/prefix/bin:$PATH
    works bulle pi,offline -- pi "$modules/@maker/pi/package.json"
    prints_exactly own
    out_of_reach bulle pi,offline -- pi "$modules/@maker/other/package.json"
}

@test "a program linked into a store gets its own package, and no other" {
    script "$TOP/store/1-pi/bin/pi" '#!/bin/sh' 'cat "$1"'
    echo data >"$TOP/store/1-pi/data"
    script "$TOP/store/2-other/data" other
    mkdir -p "$TOP/store/3-profile/bin"
    ln -s "$TOP/store/1-pi/bin/pi" "$TOP/store/3-profile/bin"
    ln -s "$TOP/store/3-profile" "$HOME/.profile-link"
    PATH=$HOME/.profile-link/bin:$PATH
    works bulle pi,offline -- pi "$TOP/store/1-pi/data"
    prints_exactly data
    out_of_reach bulle pi,offline -- pi "$TOP/store/2-other/data"
}

@test "network: a resolv.conf or a CA bundle that is a link grants its target, and no more" {
    mkdir -p "$TOP/etc/ssl/certs"
    echo nameserver >"$OUTSIDE/resolv" && ln -s "$OUTSIDE/resolv" "$TOP/etc/resolv.conf"
    echo bundle >"$OUTSIDE/bundle" && ln -s "$OUTSIDE/bundle" "$TOP/etc/ssl/certs/ca-certificates.crt"
    local with_etc=(unshare -rm sh -c 'mount --bind "$0" /etc && exec "$@"' "$TOP/etc")
    "${with_etc[@]}" true || skip "replacing /etc needs user namespaces"
    works "${with_etc[@]}" bulle network -- cat /etc/resolv.conf /etc/ssl/certs/ca-certificates.crt
    prints_exactly $'nameserver\nbundle'
    denied "${with_etc[@]}" bulle network -- cat "$OUTSIDE/file"
    denied "${with_etc[@]}" bulle offline -- cat /etc/resolv.conf
}

@test "two projects cannot read each other's temporary files" {
    mkdir "$TOP/second"
    works bulle c -- sh -c 'file=$(mktemp) && echo mine >"$file" && echo "$file"'
    local file=$output
    works bulle c -- cat "$file"
    prints_exactly mine
    denied bulle c "$TOP/second" -- cat "$file"
    denied bulle c "$TOP/second" -- ls "$TMPDIR"
}

@test "offline before any built-in but network stays offline" {
    local name
    serve "$OUTSIDE"
    for name in $(built_ins | grep -vx 'network\|loopback'); do
        denied bulle "offline,$name" -- /bin/bash -c "true </dev/tcp/127.0.0.1/$PORT"
    done
    works bulle offline,network -- /bin/bash -c "true </dev/tcp/127.0.0.1/$PORT"
    # Its loopback is not the host's, so it finds nobody there.
    needs_namespaces
    exits 1 bulle offline,loopback -- /bin/bash -c "true </dev/tcp/127.0.0.1/$PORT"
    says "Connection refused"
}

@test "the document and analysis profiles are offline, and their -install variants are not" {
    local name
    serve "$OUTSIDE"
    for name in latex pandoc quarto r uv; do
        denied bulle "$name" -- /bin/bash -c "true </dev/tcp/127.0.0.1/$PORT"
    done
    for name in r-install uv-install c go java node python rust; do
        works bulle "$name" -- /bin/bash -c "true </dev/tcp/127.0.0.1/$PORT"
    done
}

@test "no built-in reads keys, cloud credentials, registry tokens or another agent's login" {
    local -A logins=([claude]=.claude/.credentials.json [codex]=.codex/auth.json
        [opencode]=.local/share/opencode/auth.json [pi]=.pi/agent/auth.json)
    local name secrets=("${logins[@]}" .claude.json .ssh/id_ed25519 .gnupg/secring.gpg .netrc
        .aws/credentials .azure/msal_token_cache.json .config/gcloud/credentials.db .kube/config
        .docker/config.json .git-credentials .config/git/credentials .config/gh/hosts.yml
        .cargo/credentials .cargo/credentials.toml .npmrc .yarnrc.yml .pypirc .config/pip/pip.conf
        .local/share/uv/credentials/credentials.toml .m2/settings.xml .gradle/gradle.properties
        .Renviron .local/share/keyrings/login.keyring .bash_history run/keyring/secret)
    plant "${secrets[@]}"
    export XDG_RUNTIME_DIR=$HOME/run
    # reviewer is the read-only mode, which reads anywhere.
    for name in $(built_ins | grep -vx reviewer); do
        opens '<' "$name" -- "${secrets[@]}"
        prints_exactly "${logins[$name]:-}"
    done
    opens '<' tool --ro "$HOME" -- "${secrets[@]}"
    ((${#lines[@]} == ${#secrets[@]}))
}

@test "no built-in writes to a directory on PATH, a start-up file or a tool's configuration" {
    local name files=(.bashrc .profile .zshrc .config/fish/config.fish .config/bulle/profiles/x
        .gitconfig .config/git/config .cargo/config.toml .cargo/env .Rprofile .npm/_npx/x
        {.,.local,.cargo,go,.pyenv,.opencode,.volta,.local/share/uv/tools/t}/bin/x .pyenv/shims/x
        .rustup/toolchains/x .local/lib/x .local/share/claude/versions/x .cache/go-build/x)
    plant "${files[@]}"
    for name in $(built_ins); do
        opens '>>' "$name" --private=false -- "${files[@]}"
        prints_exactly ""
        works bulle "$name" -- /bin/sh -c 'for path; do echo more >>"$0/$path"; done; true' "$HOME" "${files[@]}"
    done
    [[ $(cd "$HOME" && cat "${files[@]}" | sort -u) == planted ]]
    opens '>>' tool --rw "$HOME" -- "${files[@]}"
    ((${#lines[@]} == ${#files[@]}))
}

@test "no built-in passes a secret in a variable" {
    local name
    export {ANTHROPIC_API_KEY,OPENAI_API_KEY,AWS_SECRET_ACCESS_KEY,GITHUB_TOKEN,GIT_ASKPASS}=planted
    export {CARGO_REGISTRY_TOKEN,NPM_TOKEN,UV_PUBLISH_TOKEN,PIP_INDEX_URL,SSH_AUTH_SOCK}=planted
    # The agent's socket is what ssh is for.
    for name in $(built_ins | grep -vx ssh); do
        works bulle "$name" -- /usr/bin/env
        never_mentions planted
    done
    works bulle claude --env ANTHROPIC_API_KEY -- /usr/bin/env
    prints planted
}

@test "a built-in that a link leads to credentials says so" {
    plant .cargo/credentials.toml
    works bulle user-bin -- /bin/true
    says_nothing
    ln -s .cargo "$HOME/bin"
    works bulle user-bin -- /bin/true
    says "$HOME/.cargo/credentials.toml can be read"
}

@test "an agent installed in ~/.cargo/bin does not bring the registry's token" {
    script "$HOME/.cargo/bin/codex" '#!/bin/sh' 'read -r token <"$HOME/.cargo/credentials.toml"'
    echo token >"$HOME/.cargo/credentials.toml"
    PATH=$HOME/.cargo/bin:$PATH out_of_reach bulle codex,offline
    PATH=$HOME/.cargo/bin:$PATH works bulle codex,offline --ro "$HOME/.cargo"
}

@test "claude: saves its settings by renaming, without home" {
    works bulle claude,offline -- sh -c 'cd "$CLAUDE_CONFIG_DIR" && echo {} >new && mv new .claude.json'
    says_nothing
    [[ -f $HOME/.claude/.claude.json ]]
    bulle claude,offline -- touch "$HOME/.claude.json" || true
    [[ ! -e $HOME/.claude.json ]]
}

@test "claude: the note about ~/.claude.json gives a command that ends the note" {
    plant .claude.json
    works bullec claude,offline -o "$BLOB" -- sh -c 'cat "$CLAUDE_CONFIG_DIR/.claude.json"'
    says "cp ~/.claude.json"
    bash -c "${stderr##*or: }"
    works bulle-exec "$BLOB"
    prints_exactly planted
    works bullec claude,offline -o "$BLOB" -- true
    says_nothing
}

@test "claude: a portable blob follows CLAUDE_CONFIG_DIR where it is linked" {
    works bullec claude,offline --portable -o "$BLOB"
    works bulle --blob "$BLOB" -- sh -c 'touch "$CLAUDE_CONFIG_DIR/usual"'
    CLAUDE_CONFIG_DIR=$HOME/second works bulle --blob "$BLOB" -- sh -c 'touch "$CLAUDE_CONFIG_DIR/made"'
    [[ -f $HOME/.claude/usual && -f $HOME/second/made ]]
    local value
    for value in "$HOME/second" "$OUTSIDE" "$HOME/a/../b" "$HOME" / relative ""; do
        CLAUDE_CONFIG_DIR=$value works bullec link "$BLOB" -o "$TOP/linked"
        CLAUDE_CONFIG_DIR=$value works bullec claude,offline -o "$TOP/direct"
        cmp "$TOP/linked" "$TOP/direct"
    done
    profile mine 'env = ["OTHER=${CLAUDE_CONFIG_DIR:-/usual}", "GOBIN=${GOBIN:-${GOPATH:-/usual}}"]'
    works bullec mine --portable -o "$BLOB"
    says "keeps the value that OTHER has"
    says "keeps the value that GOBIN has"
    works bullec mine -o "$BLOB"
    says_nothing
}

@test "claude: follows your own CLAUDE_CONFIG_DIR" {
    plant .claude.json .claude/.credentials.json
    export CLAUDE_CONFIG_DIR=$HOME/second
    works bulle claude,offline -- sh -c 'touch "$CLAUDE_CONFIG_DIR/made"'
    says_nothing
    [[ -f $HOME/second/made ]]
    out_of_reach bulle claude,offline -- cat "$HOME/.claude/.credentials.json"
}

@test "the manual has an entry for every built-in" {
    local name
    for name in $(built_ins); do
        grep -qE "^\.It Cm (.* )?$name( |$)" "$SOURCE/man/bulle-profiles.7" || contains "" "$name"
    done
}
