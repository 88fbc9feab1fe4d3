#!/usr/bin/env bats
# /etc/bulle: the ceiling, the signers and a team's profiles. Each test has an /etc of its own.
# shellcheck disable=SC2086,SC2154 # a way to launch is several words, and bats sets stderr

load ../helpers

# The directory $SITE is /etc/bulle to this command.
on_machine() {
    "$SOURCE/tests/tools/with_etc" "$TOP/etc" "$@"
}

# ceiling POLICY...
ceiling() {
    SITE=$TOP/etc/bulle
    umask 022
    on_machine mkdir -p /etc/bulle/profiles || skip "needs an overlay in a user namespace"
    (($# == 0)) || bullec --portable -o "$SITE/ceiling.blob" "$@"
}

exceeds() {
    exits 4 on_machine bulle "${@:2}" -- touch "$WORK/ran"
    says "exceeds this machine's ceiling"
    says "$1"
    [[ ! -e ran ]]
}

@test "every way to launch is held to the ceiling, and says by what it exceeds it" {
    local way
    ceiling tool,git
    repository
    for way in '' trace gate scratch; do
        works on_machine bulle $way tool -- true
        exceeds "ro  $OUTSIDE" $way tool --ro "$OUTSIDE"
    done
    exits 4 on_machine bulle session start one tool --ro "$OUTSIDE"
    (($(grep -c "ceiling" <<<"$stderr") == 1))
    for way in --portable --portable=false; do
        bullec tool $way -o "$BLOB"
        works on_machine bulle --blob "$BLOB" -- true
        bullec tool --env ANOTHER $way -o "$BLOB"
        exceeds ANOTHER --blob "$BLOB"
        exceeds ANOTHER gate --blob "$BLOB"
    done
    works on_machine bulle show tool --ro "$OUTSIDE"
}

@test "the hook runs commands under a ceiling that admits its policy, and still guards the settings" {
    local line
    ceiling tool
    line=$(jq -n --arg cwd "$WORK" --arg transcript_path "$HOME/.claude/projects/a/b.jsonl" \
        '{$cwd, $transcript_path, tool_name: "Bash", tool_input: {command: "touch made .claude/settings.json"}}' |
        on_machine bulle gate tool --hook claude-code | jq -r .hookSpecificOutput.updatedInput.command)
    denied on_machine bash -c "$line"
    [[ -e made && ! -e .claude/settings.json ]]
}

@test "installing a hook that the ceiling refuses draws a warning, from a project or from home" {
    local place
    ceiling tool,guard
    for place in "$WORK" "$HOME"; do
        cd "$place"
        works on_machine bulle gate tool,guard --ro "$OUTSIDE" --install claude-code
        says "warning: the hook would block Claude Code's tools"
        says "the policy exceeds this machine's ceiling"
        says "ro  $OUTSIDE"
        works on_machine bulle gate tool,guard --install claude-code
        never_mentions warning
    done
}

@test "no option or variable lifts it, and a program that launches hears of the refusal" {
    ceiling tool
    mkdir "$TOP/empty"
    XDG_CONFIG_HOME=$TOP/empty XDG_CONFIG_DIRS=$TOP/empty exceeds "$OUTSIDE" tool --ro "$OUTSIDE" --config "$TOP/empty" --no-defaults
    exceeds "rwx /" --dangerously-bypass-approvals-and-sandbox
    exits 4 on_machine sh -c 'exec "$@" 8>status' sh bulle tool --ro "$OUTSIDE" --status-fd 8 -- true
    jq -e --arg path "$OUTSIDE" '.event == "refused" and (.message | contains($path))' status
}

@test "a ceiling's limits, holes and stored workspace are demanded" {
    mkdir "$TOP/other"
    ceiling tool "$WORK" --timeout 1h --hide '?.env'
    works on_machine bulle tool --timeout 1m --hide '?.env' -- true
    exceeds timeout tool --timeout 2h --hide '?.env'
    exceeds 'lacks: hide' tool --timeout 1m
    exceeds "workspace: $TOP/other" tool "$TOP/other" --timeout 1m --hide '?.env'
    exceeds "workspace: $TOP/other" --blob "$SITE/ceiling.blob" -C "$TOP/other"
}

@test "from home or /, the ceiling's grant of the workspace admits nothing, and the rest holds" {
    local form place
    ceiling
    mkdir ~/.ssh
    for form in --portable --portable=false; do
        bullec tool $form -o "$SITE/ceiling.blob"
        for place in "$HOME" /; do
            cd "$place"
            works on_machine bulle tool --no-workspace -- true
            exceeds "too wide to be a workspace" tool --no-workspace --ro ~/.ssh
        done
        cd "$WORK"
        works on_machine bulle tool --no-workspace --ro "$WORK" -- true
    done
}

@test "a policy is within a ceiling of itself, in any workspace" {
    local policy
    for policy in node,git claude,guard python,private; do
        ceiling $policy
        works on_machine bulle $policy -- true
        works on_machine bulle $policy "$OUTSIDE" -- true
    done
}

@test "a ceiling that cannot be read refuses the run" {
    local damage
    bullec tool -o "$BLOB"
    for damage in 'truncate -s 100 ceiling.blob' 'chmod 0 ceiling.blob' 'chmod 0 .' 'ln -sf gone ceiling.blob' \
        'rm ceiling.blob; mkfifo ceiling.blob' 'rm ceiling.blob; mkdir ceiling.blob'; do
        ceiling tool
        (cd "$SITE" && eval "$damage")
        exits 4 on_machine setpriv --bounding-set=-all bulle --blob "$BLOB" -- touch ran
        says /etc/bulle/
        [[ ! -e ran ]]
        chmod 755 "$SITE"
        rm -rf "$SITE"
    done
}

@test "a ceiling that others can change still applies, with a warning" {
    ceiling tool
    works on_machine bulle tool -- true
    says_nothing
    chmod o+w "$SITE"
    exceeds "not only root can change /etc/bulle," tool --ro "$OUTSIDE"
}

@test "a machine with no ceiling pays one failed lookup" {
    needs strace
    [[ ! -e /etc/bulle ]] || skip "this machine has /etc/bulle"
    bullec tool,git --portable -o "$BLOB"
    for way in tool,git "--blob $BLOB"; do
        works strace -f -e trace=%file -o "$TOP/calls" bulle $way -- true
        (($(grep -c /etc/bulle "$TOP/calls") == 1))
    done
}

@test "the machine's signers are the default, if only root can change them" {
    needs ssh-keygen
    ceiling
    ssh-keygen -q -t ed25519 -N '' -f "$TOP/key"
    echo "ci $(<"$TOP/key.pub")" >"$SITE/allowed_signers"
    bullec tool --portable -o "$BLOB"
    exits 4 on_machine bulle --blob "$BLOB" -- true
    says "must be signed"
    exits 4 on_machine bulle --blob "$BLOB" --role build -- true
    says "is missing"
    bullec sign --key "$TOP/key" --role build "$BLOB"
    works on_machine bulle --blob "$BLOB" --role build -- true
    chmod g+w "$SITE/allowed_signers"
    exits 4 on_machine bulle --blob "$BLOB" --role build -- true
    says "not only root can change"
}

@test "a team's profiles are listed, inherited and extended, if only root can change them" {
    ceiling
    printf '%s\n' 'description = "Ours"' 'inherits = "tool"' 'env = ["A=team", "B=team"]' >"$SITE/profiles/team.toml"
    works on_machine bulle profiles list
    prints team
    profile team 'env = ["B=mine"]'
    profile child 'inherits = "team"'
    works on_machine bulle child -- printenv A B
    prints_exactly $'team\nmine'
    echo 'env = ["CI"]' >"$SITE/profiles/reviewer.toml"
    works on_machine bulle reviewer -- true
    says '/etc/bulle/profiles/reviewer.toml merges with the built-in profile "reviewer"'
    chmod o+w "$SITE/profiles"
    exits 4 on_machine bulle team -- true
    says "not only root can change /etc/bulle/profiles"
}
