#!/usr/bin/env bats
# config.toml, and the command lines of both generations.
# shellcheck disable=SC2016 # the entries are bulle's to expand

load ../helpers

network_of() {
    bulle show --json "$@" | jq -r .network
}

@test "[defaults] supplies the profile, variables and grants, and --no-defaults ignores it" {
    export GITHUB_TOKEN=passed
    touch "$HOME/.gitconfig"
    profile mine "default_app = \"sh -c 'echo \\\"\$GITHUB_TOKEN\\\"; echo <\$0' $HOME/.gitconfig\"" 'add_exec = true' 'add_libs = true'
    config '[defaults]' 'profile = "mine"' 'env = ["GITHUB_TOKEN"]' 'ro = ["?~/.gitconfig"]'
    works bulle
    prints passed
    denied bulle mine --no-defaults
    never_mentions passed
    exits 2 bulle --no-defaults
}

@test "a named profile beats [workspace], which beats [defaults]" {
    config '[defaults]' 'profile = "tool"' "[workspace.\"$WORK\"]" 'profile = "tool,offline"'
    [ "$(network_of)" = none ]
    [ "$(network_of .)" = none ]
    [ "$(network_of tool)" = full ]
    cd "$OUTSIDE"
    [ "$(network_of)" = full ]
    [ "$(network_of "$WORK")" = none ]
}

@test "a default profile of your own that inherits offline has no network" {
    profile default 'inherits = ["tool"]'
    [ "$(network_of default)" = full ]
    profile default 'inherits = ["tool", "offline"]'
    [ "$(network_of default)" = none ]
    [ "$(network_of default,network)" = full ]
    profile default 'inherits = ["tool", "offline"]' 'allow = ["network"]'
    [ "$(network_of default)" = full ]
}

@test "a variable that is passed only on macOS leaves workspace-write its cache here" {
    needs_namespaces
    profile mine '[macos]' 'env = ["XDG_CACHE_HOME"]'
    works bulle mine -s workspace-write -- sh -c 'mkdir -p "${XDG_CACHE_HOME:?}/new"'
}

@test "the gate stops if its rules are behind a link to nowhere" {
    mkdir -p "$CONFIG" ~/dotfiles
    echo 'prefix_rule(pattern=["true"], decision="forbidden")' >~/dotfiles/own.rules
    works bulle gate tool -a never -- true
    ln -s ~/dotfiles "$CONFIG/rules"
    exits 77 bulle gate tool -a never -- true
    mv ~/dotfiles ~/moved
    exits 2 bulle gate tool -a never -- true
    says "$CONFIG/rules: it is a link that leads nowhere"
    works bulle gate tool -a never --ignore-rules -- true
    ln -sfn "$OUTSIDE/file/below" "$CONFIG/rules"
    exits 2 bulle gate tool -a never -- true
}

@test "a directory of the configuration that is a link to nowhere stops the run" {
    local directory
    profile tool 'deny = ["network"]'
    for directory in "$CONFIG/profiles" "$CONFIG" "${CONFIG%/*}"; do
        mv "$directory" "$HOME/dotfiles"
        ln -s "$HOME/dotfiles" "$directory"
        [ "$(network_of tool)" = none ]
        mv "$HOME/dotfiles" "$HOME/moved"
        exits 2 bulle tool -- true
        says "$directory: it is a link that leads nowhere"
        rm "$directory"
        mv "$HOME/moved" "$directory"
    done
}

@test "a wildcard in a workspace's path draws a warning, unless a directory has that name" {
    config '[workspace."~/pro*"]' 'profile = "tool,offline"' '[workspace."~/gone"]' 'profile = "tool"'
    works bullec -o "$BLOB"
    says "no directory is named ~/pro*"
    never_mentions gone
    mkdir "$HOME/pro*"
    [ "$(network_of "$HOME/pro*")" = none ]
    works bullec -o "$BLOB"
    says_nothing
}

@test "configuration is never read from the workspace" {
    mkdir -p .config/bulle profiles
    echo "ro = [\"$OUTSIDE\"]" | tee config.toml .config/bulle/config.toml profiles/default.toml >bulle.toml
    denied bulle -- cat "$OUTSIDE/file"
    XDG_CONFIG_HOME=.config denied bulle -- cat "$OUTSIDE/file"
}

@test "top-level grants and [profiles.NAME] work, and a top-level deny overrides every profile" {
    config "ro = [\"$OUTSIDE\"]" 'deny = ["network"]' '[profiles.inline]' 'env = ["A=1"]' '[scratch]' 'dir = "/tmp"'
    works bulle inline -- cat "$OUTSIDE/file"
    works bulle inline -- printenv A
    [ "$(network_of network)" = none ]
    [ "$(network_of --no-defaults)" = none ]
}

@test "--config names the directory" {
    CONFIG=$TOP/other profile elsewhere "ro = [\"$OUTSIDE\"]"
    works bulle --config "$TOP/other" elsewhere -- cat "$OUTSIDE/file"
    exits 2 bulle elsewhere -- true
    exits 2 bulle --config "$TOP/missing" -- true
}

@test "a user profile with a built-in's name merges into it" {
    profile tool "ro = [\"$OUTSIDE\"]"
    works bulle git -- sh -c "cat $OUTSIDE/file | wc -l"
}

@test "stray and broken files in profiles/ harm no other run" {
    profile broken 'ro = ['
    touch "$CONFIG/profiles/"{README.md,tool.toml~,.tool.toml.swp}
    mkdir "$CONFIG/profiles/directory.toml"
    works bulle tool -- true
    says_nothing
    works bulle show profiles
    prints "(broken"
}

@test "a broken or unreadable config.toml stops the run" {
    config '[defaults]' 'profil = "tool"'
    exits 2 bulle -- touch started
    says 'config.toml:2:1: error: unknown key "profil"'
    config 'deny = ["network"]'
    chmod 0 "$CONFIG/config.toml"
    exits 2 bulle -- touch started
    [ ! -e started ]
}

@test "a profile with CRLF and a BOM compiles to the same bytes" {
    profile p 'ro = [' '  "~/é",' ']' 'env = ["A=1"]'
    works bullec p -o "$TOP/clean"
    sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' "$CONFIG/profiles/p.toml"
    works bullec p -o "$BLOB"
    cmp "$BLOB" "$TOP/clean"
}

@test "default_app is split like a shell line, and needs add_exec and add_libs" {
    profile bare "default_app = \"printf '<%s>' 'a b' c\\\\ d \\\"\\\"\""
    exits 126 bulle bare
    says "lacks the read and execute rights"
    works bulle bare --add-exec --add-libs
    prints_exactly "<a b><c d><>"
    profile open "default_app = \"echo 'a\""
    exits 2 bulle open
    says "open.toml:1:15"
}

@test "a later explicit boolean overrides an earlier one" {
    profile child 'inherits = "tool"' 'add_libs = false'
    works bulle show --json child
    json '.add_exec and (.add_libs | not)'
}

@test "the first positional is the workspace when it cannot be a profile" {
    mkdir project tool
    for arguments in project ./project "default project" "project -p default" "--profile=default project"; do
        # shellcheck disable=SC2086 # several words
        works bulle $arguments -- pwd
        prints_exactly "$WORK/project"
    done
    works bulle tool -- pwd
    prints_exactly "$WORK"
    works bulle -p default tool -- pwd
    prints_exactly "$WORK/tool"
}

@test "a directory never stands in for a list of profiles" {
    mkdir tool,offline
    [ "$(network_of tool,offline)" = none ]
}

@test "a command without -- is refused with advice" {
    exits 2 bulle tool ls -l
    says "after --"
    exits 2 bulle tool . ls
    says "put -- before the command"
}

@test "a single value comes from an option, else -c, else a profile, else [defaults]" {
    limit() {
        bulle "$@" -- sh -c 'ulimit -n'
    }
    config '[defaults]' 'sandbox_policy = "danger-full-access"' 'env = ["WHO=defaults"]' 'limits.nofile = 100'
    profile mine 'env = ["WHO=profile"]' 'limits.nofile = 90'
    [[ $(limit tool) == 100 && $(limit mine) == 90 && $(limit mine -c limits.nofile=80) == 80 ]]
    [[ $(limit --nofile 70 -c limits.nofile=80) == 70 && $(limit -c limits.nofile=80 --nofile 70) == 70 ]]
    [[ $(limit -c limits.nofile=80 -c limits.nofile=85) == 85 && $(bulle mine -- printenv WHO) == defaults ]]
    works bulle tool -- touch made
    denied bulle reviewer -- touch other
    denied bulle -s read-only -c sandbox_policy=danger-full-access -- touch other
    [[ $(network_of -c profile=offline) == none && $(network_of tool -c profile=offline) == full ]]
}

@test "an empty value is refused, since as a path it would mean the workspace" {
    echo "ro = [\"$OUTSIDE\"]" >config.toml
    works bulle --config . -- cat "$OUTSIDE/file"
    exits 2 bulle --config '' -- cat "$OUTSIDE/file"
    says "the value of --config is empty"
    exits 2 bullec --config= -o "$BLOB"
    works bulle --env-all-except '' -- true
}

@test "a word that becomes the workspace by accident draws a warning" {
    mkdir offline "$OUTSIDE"/{one,two}
    works bulle tool offline -- true
    says "write ./offline for that, or tool,offline for the profile"
    works bulle tool --ro "$OUTSIDE"/*/ -- true
    says "--ro takes one path, so $OUTSIDE/two/ is taken for the workspace"
    works bulle tool "$OUTSIDE/two" --ro "$OUTSIDE/one" -- true
    says_nothing
    works bulle tool ./offline -- true
    says_nothing
    exits 4 bulle git status
    says "a command goes after --"
}

@test "-c ranks below every option, and a default does not displace the proxy" {
    works bulle show --json -c sandbox_policy=danger-full-access --full-auto
    json '.sandbox_policy == "workspace-write"'
    works bulle gate --check -c auto_approve=true --approval-mode plan -- rm file
    json '.action == "deny"'
    works bulle gate --check -a untrusted -c approval_mode=yolo -- rm file
    json '.action == "ask"'
    NAME=inherited works bulle -c 'env=["NAME"]' -- printenv NAME
    NAME=inherited exits 1 bulle -c 'env=["NAME"]' --env-all-except NAME -- printenv NAME
    config '[defaults]' 'env = ["HTTPS_PROXY=elsewhere"]'
    works bullec tool --allow-host one.test -o "$BLOB"
    works bullec why "$BLOB" env HTTPS_PROXY
    prints 127.0.0.1
}
