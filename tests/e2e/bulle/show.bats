#!/usr/bin/env bats
# shellcheck disable=SC2016 # the entries are bulle's to expand

load ../helpers

@test "the intent view shows entries as written, with a count for a resolver" {
    profile mine 'inherits = "offline"' 'rox = ["?which:true"]' 'rwx = ["+$HOME/.mine/"]' 'env = ["HOME", "A=hush"]'
    works bulle show mine -- true
    prints 'bulle profile "mine" intent (--all for the fully resolved view):'
    prints $'  mine:\n    ro: none\n    rox: ?which:true (1 path)\n    rw: none\n    rwx: +$HOME/.mine/\n    env: HOME, A'
    prints "network: none"
    prints "environment (resolved keys): A, HOME"
    prints "runtime libraries of true: "
}

@test "--all ends with what each entry resolved to" {
    profile mine "ro = [\"?/gone\", \"$OUTSIDE/file\"]" "rw = [\"$OUTSIDE\", \"+~/made/\"]"
    works bulle show --all mine
    output=$(tr -s ' ' <<<"$output")
    prints "ro ?/gone → skipped (missing)"
    prints "ro $OUTSIDE/file → granted (effective: rw)"
    [[ $output == *"rw +~/made/ → created (dir) $HOME/made" ]]
}

@test "--json has the documented keys" {
    mkdir "$HOME/Desktop"
    works bulle show --json default "$HOME/Desktop" --rox /bin --env A=1 -- /bin/ls
    json --arg w "$HOME/Desktop" '.backend == "linux-landlock" and .workspace_path == $w and .command == ["/bin/ls"]
        and (.rw | index($w)) and (.rox | index("/bin")) and .rwx == [] and .env_keys == ["A"]
        and .add_exec == false and .add_libs == false and .mach_lookup == [] and .network == "full"'
}

@test "rights on one path are promoted" {
    works bulle show --json --rox "$OUTSIDE" --rw "$OUTSIDE"
    json --arg p "$OUTSIDE" '(.rwx | index($p)) and (.rox + .rw | index($p) | not)'
}

@test "show creates nothing, prints the same twice, and needs no installed program" {
    profile absent 'inherits = "tool"' 'default_app = "no-such-agent"' 'rox = ["which:no-such-agent"]' 'rw = ["+~/.state/", "+$CACHE/f"]'
    before=$(find "$HOME" "$WORK" "$TMPDIR")
    for view in "" --all --json; do
        works bulle show $view absent
        prints no-such-agent
        [ "$output" = "$(bulle show $view absent)" ]
    done
    [ "$before" = "$(find "$HOME" "$WORK" "$TMPDIR")" ]
}

@test "no view prints a value" {
    export PASSED=hush
    config '[defaults]' 'env = ["FROM_CONFIG=hush"]'
    profile mine 'env = ["FROM_PROFILE=hush", "PASSED"]'
    echo FROM_FILE=hush >"$TOP/env"
    for view in "" --all --json; do
        works bulle show $view mine --env FROM_FLAG=hush --env-file "$TOP/env"
        prints FROM_FILE
        never_mentions hush
    done
    works bulle show config
    prints FROM_CONFIG
    never_mentions hush
}

@test "control characters and bad bytes in paths are escaped" {
    mkdir "$OUTSIDE/"$'a\e[2Jb\nc\xff'
    for view in "" --all --json; do
        works bulle show $view --ro "$OUTSIDE/"$'a\e[2Jb\nc\xff'
        prints 'x1b[2Jb'
        never_mentions $'\e'
    done
    json .ro
}

@test "show lists profiles, resolvers and the configuration" {
    profile mine 'description = "my own"'
    works bulle show profiles
    prints "(yours) my own"
    works bulle show resolvers
    prints "$HOME/.npm"
    works bulle show config
    prints "$CONFIG/config.toml (not there)"
}

@test "the older flags show the same things" {
    [ "$(bulle --policy=json -p tool)" = "$(bulle show --json tool)" ]
    [ "$(bulle -p tool --policy)" = "$(bulle show --all tool)" ]
    [ "$(bulle show policy tool)" = "$(bulle show tool)" ]
    [ "$(bulle --list-profiles)" = "$(bulle profiles list)" ]
    bulle profiles list | grep -qx offline
}

@test "it warns of a policy that this machine would refuse for want of user namespaces" {
    needs_namespaces
    works bulle show loopback
    says_nothing
    works unshare -Ur sh -c 'echo 0 >/proc/sys/user/max_user_namespaces && bulle show loopback'
    says "cannot run here"
}
