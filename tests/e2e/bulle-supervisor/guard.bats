#!/usr/bin/env bats
# guard follows the repository: whatever git would read as settings or run is protected.
# shellcheck disable=SC2016,SC2154 # the sandboxed shell expands these; bats sets stderr
# shellcheck disable=SC2030,SC2031 # each test means to have its own PATH

load ../helpers

begin() {
    needs git
    needs_namespaces
    repository
    git config --global protocol.file.allow always
}

# guarded PATH...: each can be changed without guard, and neither changed nor replaced with it.
guarded() {
    local path
    for path; do
        works bulle git -- touch -c "$path"
        [[ -e $path ]]
        denied bulle git,guard -- touch "$path"
        exits 1 bulle git,guard -- mv "$path" "$path.aside"
    done
}

add_submodule() {
    [[ -d $TOP/library ]] || repository "$TOP/library"
    git -C "${2:-.}" submodule add -q "$TOP/library" "$1"
}

@test "the hooks path, from the repository's settings or the user's" {
    begin
    script .githooks/pre-commit '#!/bin/sh' 'echo ran >hooked'
    script tools/hooks/pre-push '#!/bin/sh'
    git config core.hooksPath .githooks
    git config --global core.hooksPath tools/hooks
    guarded .githooks .githooks/pre-commit tools/hooks/pre-push
    exits 1 bulle git,guard -- mv tools aside
    works bulle git,guard -- git commit -q --allow-empty -m second
    says_nothing
    [[ -f hooked ]]
}

@test "workspace-write protects the same" {
    begin
    script .githooks/pre-commit '#!/bin/sh'
    git config core.hooksPath .githooks
    add_submodule vendor/lib
    denied bulle -s workspace-write -- touch .githooks/pre-commit
    denied bulle -s workspace-write -- touch vendor/lib/.git
    works bulle -s workspace-write -- touch vendor/lib/tracked
    works bulle -s workspace-write --allow-git-writes -- touch .githooks/pre-commit
}

@test "includes, at any depth and under any condition, and what they name" {
    begin
    mkdir settings
    git config include.path ../settings/first
    git config -f settings/first 'includeIf.onbranch:never.path' second
    git config -f settings/second core.hooksPath hooks
    mkdir hooks
    guarded settings/first settings/second hooks
    works bulle git,guard -- touch settings/other
}

@test "a hook that is a link, and the scripts that settings run" {
    begin
    local name
    for name in hook filter monitor alias merge other; do script "scripts/$name" '#!/bin/sh'; done
    ln -s ../../scripts/hook .git/hooks/pre-commit
    git config filter.mine.clean 'sh scripts/filter %f'
    git config core.fsmonitor ./scripts/monitor
    git config alias.mine '!f() { "scripts/alias" "$@"; }; f'
    git config merge.mine.driver "$WORK/scripts/merge %O"
    git config alias.look 'log scripts/other'
    guarded scripts/{hook,filter,monitor,alias,merge}
    works bulle git,guard -- touch scripts/other
}

@test "the user's own settings, when the workspace holds them" {
    begin
    mv "$HOME/.gitconfig" gitconfig && ln -s "$WORK/gitconfig" "$HOME/.gitconfig"
    guarded gitconfig
}

@test "submodules at any depth, with slashes in their names, checked out or not" {
    begin
    add_submodule vendor/lib
    add_submodule deep/er vendor/lib
    add_submodule node_modules/mine
    add_submodule old/one
    git commit -qam submodules
    git submodule deinit -q old/one
    mkdir vendor/lib/own && git -C vendor/lib config core.hooksPath own
    guarded vendor/lib/{.git,own,deep/er/.git} node_modules/mine/.git .git/modules/old/one/config \
        .git/modules/vendor/lib/{config,hooks,modules/deep/er/config,modules/deep/er/hooks}
    works bulle git,guard -- git -C vendor/lib/deep/er commit -q --allow-empty -m second
}

@test "a run cannot take a submodule out of the next run's sight" {
    begin
    add_submodule old/one
    git commit -qam submodule
    git submodule deinit -q old/one
    works bulle git,guard -- sh -c 'cd .git/modules/old; touch config HEAD; rm one/HEAD'
    denied bulle git,guard -- touch .git/modules/old/one/config
}

@test "repositories and worktrees inside the workspace, and one above it" {
    begin
    repository apps/inner
    git worktree add -q trees/second
    git config extensions.worktreeConfig true
    mkdir trees/second/own && git -C trees/second config --worktree core.hooksPath own
    guarded apps/inner/.git/{config,hooks} trees/second/{.git,own} \
        .git/worktrees/second/{commondir,gitdir,config.worktree}
    mkdir -p part/hooks && git config core.hooksPath part/hooks
    cd part
    guarded hooks
}

@test "a stored blob follows the repository that it is launched in" {
    needs_namespaces
    works bullec git,guard --portable -o "$TOP/portable"
    works bullec link "$TOP/portable" -o "$BLOB"
    begin
    mkdir hooks && git config core.hooksPath hooks
    denied bulle-exec "$BLOB" -- touch hooks/pre-commit
    exits 1 bullec why "$BLOB" write hooks/pre-commit
    works bullec why "$BLOB" write tracked
}

@test "what settings name and is missing is reported if it appears, as is a new repository" {
    begin
    git config core.hooksPath hooks
    git config include.path ../local
    works bulle git,guard -- sh -c 'mkdir hooks; touch local; git init -q inner; echo . >.git/commondir'
    local path
    for path in hooks local inner/.git/config .git/commondir; do says "$WORK/$path appeared"; done
}

@test "settings that are broken or loop are refused, with the cause" {
    begin
    git config include.path ../extra
    printf '%s\n' '[core]' 'name = "open' >extra
    exits 4 bulle git,guard -- touch ran
    says "$WORK/extra: line 2 is not valid"
    printf '%s\n' '[include]' 'path = extra' 'path = extra' >extra
    exits 4 bulle git,guard -- touch ran
    says "$WORK/extra: the include on line 2 loops"
    [[ ! -e ran ]]
    printf '\357\273\277[core]\r\n\thooksPath = "my hooks"\r\n' >extra && mkdir "my hooks"
    guarded "my hooks"
}

@test "pointers that loop or lead nowhere are protected, and stop nothing" {
    begin
    mkdir -p lost .git/modules && echo 'gitdir: ../nowhere' >lost/.git
    ln -s . .git/modules/again
    mkdir self && ln -s .git self/.git
    guarded lost/.git
}

@test ".env files are hidden at any depth, but not examples or packages' own" {
    begin
    local path hidden=(.env .env.development apps/web/.env apps/web/.env.test.local .config/a/b/.env.local)
    local shown=(.env.example apps/web/.env.sample node_modules/package/.env)
    for path in "${hidden[@]}" "${shown[@]}"; do script "$path" KEY=1; done
    for path in "${hidden[@]}"; do denied bulle git,guard -- cat "$path"; done
    works bulle git,guard -- cat "${shown[@]}"
    works bulle git -- cat "${hidden[@]}"
    exits 1 bulle git,guard -- mv apps/web node_modules/
    denied bulle claude,guard -- cat apps/web/.env
}

@test "closing a directory does not get its .env past the next launch" {
    begin
    script apps/web/.env KEY=1
    chmod 0 apps
    denied bulle git,guard -- sh -c 'chmod 700 apps && cat apps/web/.env'
    [[ -r apps ]]
}

@test "** stands once, as a whole part, and only in a hole" {
    needs_namespaces
    script a/b/key.pem key
    denied bulle tool --hide '**/*.pem' -- cat a/b/key.pem
    denied bulle tool --protect 'a/**/b/key.pem' -- touch a/b/key.pem
    works bulle tool --hide '?b/**/*.pem' -- cat a/b/key.pem
    local pattern
    for pattern in '**' 'a/**' 'a**/b' '**.pem' '***/a' '**/a/**/b'; do
        exits 2 bulle tool --hide "$pattern" -- true
        says "must be a whole part"
    done
    exits 2 bulle tool --ro '**/a' -- true
}

@test "a file that appears deep in an old tree is reported" {
    needs_namespaces
    mkdir -p {a,spare,node_modules/a}/b/c wide/{1..300}
    touch node_modules/a/b/c/.env.test
    # Until then a directory is read again in any case.
    sleep 3
    works bulle tool,guard -- touch a/b/c/.env wide/{1,300}/.env
    says "$WORK/a/b/c/.env appeared"
    says "$WORK/wide/1/.env appeared"
    says "$WORK/wide/300/.env appeared"
    works bulle tool,guard -- sh -c 'mv spare gone; mv node_modules/a spare'
    says "$WORK/spare/b/c/.env.test appeared"
}

@test "a tree that is wide enough for several threads is searched whole, and pinned" {
    needs_namespaces
    mkdir -p wide/{1..300}/below
    tee wide/{1..300}/below/.env <<<KEY=1
    local attempts='cat wide/*/below/.env 2>/dev/null | wc -l
        mv wide/1 wide/first; mv wide/300/below wide/300/aside; true'
    works bulle tool,guard -- sh -c "$attempts"
    prints_exactly 0
    [[ -d wide/1 && -d wide/300/below ]]
    works bulle tool -- sh -c "$attempts"
    prints_exactly 300
    [[ -d wide/first && -d wide/300/aside ]]
}

@test "a workspace below /dev is pinned too" {
    needs_namespaces
    [[ -w /dev/shm ]] || skip "needs /dev/shm"
    local workspace status=0
    workspace=$(mktemp -d -p /dev/shm)
    script "$workspace/apps/.env" KEY=1
    (cd "$workspace" && exits 1 bulle tool,guard -- mv apps aside && works bulle tool -- mv apps aside) || status=$?
    rm -r "$workspace"
    ((status == 0))
}

@test "more protected files than there are descriptors" {
    needs_namespaces
    mkdir keys && touch keys/{1..200}.pem
    ulimit -n 64
    works bulle tool --protect 'keys/*.pem' -- sh -c 'for key in keys/*; do touch $key && echo $key; done; ulimit -n'
    prints_exactly 64
}

@test "a hooks path may start at git's prefix, or at a named user's home" {
    begin
    local start
    [[ -d ~bin && $(git --exec-path) == /usr/lib* ]] || skip "needs the user bin, and git in /usr"
    script hooks/pre-commit '#!/bin/sh'
    # shellcheck disable=SC2088 # git expands it
    for start in '%(prefix)/..' '~bin/../..'; do
        git config core.hooksPath "$start$WORK/hooks"
        [[ $(git rev-parse --git-path hooks) -ef hooks ]]
        guarded hooks/pre-commit
    done
}

@test "a glob may match thousands of files" {
    needs_namespaces
    mkdir keys && (cd keys && seq -f %g.pem 8000 | xargs touch)
    denied bulle tool --hide 'keys/*.pem' -- cat keys/8000.pem
}

@test "every credential that the lints know is hidden, wherever its link leads" {
    needs_namespaces
    local path paths=(.pgpass .m2/settings.xml .cargo/credentials .mozilla/key .config/chromium/key dotfiles/ssh/key)
    for path in "${paths[@]}"; do script "$HOME/$path" secret; done
    ln -s dotfiles/ssh "$HOME/.ssh"
    for path in "${paths[@]}"; do
        works bulle reviewer -- cat "$HOME/$path"
        denied bulle reviewer,guard -- cat "$HOME/$path"
    done
}

@test "a program beside linked keys does not bring them" {
    script "$HOME/dotfiles/bin/node" '#!/bin/sh'
    script "$HOME/dotfiles/ssh/id" secret
    mkdir "$HOME/links" && ln -s ../dotfiles/bin/node "$HOME/links/node"
    PATH=$HOME/links:$PATH
    works bulle node -- cat "$HOME/dotfiles/ssh/id"
    ln -s dotfiles/ssh "$HOME/.ssh"
    denied bulle node -- cat "$HOME/.ssh/id"
}

@test "the agents' settings in the workspace, and their own hooks, are protected" {
    begin
    mkdir .agents .gemini && touch opencode.jsonc
    guarded .agents .gemini opencode.jsonc
    script "$HOME/.claude/hooks/check" '#!/bin/sh'
    echo '{}' >"$HOME/.claude/settings.json"
    works bulle claude -- touch "$HOME"/.claude/{hooks/check,settings.json}
    denied bulle claude,guard -- touch "$HOME/.claude/hooks/check"
    denied bulle claude,guard -- touch "$HOME/.claude/settings.json"
    works bulle claude,guard -- touch "$HOME/.claude/history"
}

@test "a setting that git could not save gets one note" {
    begin
    git init -q --bare bare && git remote add origin bare
    works bulle git,guard -- git push -qu origin main
    says "could not save a remote, an upstream or a setting; repeat that git command outside"
    run --separate-stderr bulle claude,guard -- sh -c 'git remote add a bare; git remote add b bare'
    [[ $(grep -c '^bulle: note' <<<"$stderr") == 1 ]]
    works bulle git,guard -- git push -q origin main
    says_nothing
}

@test "a switch that could not update a protected file gets a note, whose command finishes it" {
    begin
    script .vscode/settings.json old && git add . && git commit -qm old
    git switch -qc other && echo new >.vscode/settings.json && git commit -qam new
    git switch -qc same
    works bulle git,guard -- git switch -q other
    says_nothing
    run --separate-stderr bulle git,guard -- git switch -q main
    says "git may not have updated what is protected"
    says "no edit of yours there, since this would discard it"
    eval "${stderr##*with: }"
    [[ $(<.vscode/settings.json) == old && -z $(git status --porcelain) ]]
}

@test "claude -w is told where a worktree can go" {
    begin
    script "$HOME/.local/bin/claude" '#!/bin/sh'
    PATH=$HOME/.local/bin:$PATH
    mkdir .claude
    works bulle claude,guard -- -w feature
    says "git worktree add"
    works bulle claude -- -w feature
    says_nothing
}

@test "it runs with 16 descriptors, and with too few it names the limit and blames nothing else" {
    needs_namespaces
    repository
    limited() { bash -c 'for n in {3..20}; do eval "exec $n>&-"; done; ulimit -n $0; exec "$@"' "$@"; }
    works limited 16 bulle tool,guard -- true
    for limit in {9..12}; do
        exits 5 limited "$limit" bulle tool,guard,private -- true
        says 'raise it with "ulimit -n"'
        never_mentions damaged
    done
}

@test "settings that the ssh profile grants draw no warning, though they are private and linked" {
    needs_namespaces
    mkdir ~/.ssh ~/dotfiles
    echo "Host server" | tee ~/dotfiles/key >~/dotfiles/config
    chmod 600 ~/dotfiles/{key,config}
    ln -s ../dotfiles/{key,config} ~/.ssh
    works bulle tool,guard,ssh --ro ~/dotfiles -- cat ~/.ssh/config
    says "add --hide $HOME/dotfiles/key"
    never_mentions dotfiles/config
}

@test "a key that a hidden directory links to draws a warning while it can be read" {
    needs_namespaces
    mkdir ~/.ssh ~/dotfiles
    echo secret | tee ~/dotfiles/key >~/dotfiles/config
    chmod 600 ~/dotfiles/key && chmod 644 ~/dotfiles/config
    ln -s ../dotfiles/{key,config} ~/.ssh
    works bulle guard -s read-only -- cat ~/dotfiles/key
    says "add --hide $HOME/dotfiles/key"
    never_mentions dotfiles/config
    denied bulle guard -s read-only --hide ~/dotfiles/key -- cat ~/dotfiles/key
    never_mentions warning
    works bulle tool,guard -- true
    says_nothing
}
