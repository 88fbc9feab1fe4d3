#!/usr/bin/env bats
# A configuration, profiles, rules and scratches from the time of a release work after an upgrade.
# shellcheck disable=SC2016 # the entries are bulle's to expand

load ../e2e/helpers
load ../e2e/scratch/scratch
load ../e2e/gate/gate
load upgrade

# before_and_after FUNCTION: what it asserts holds for the release, and then for today's programs.
before_and_after() {
    install_release
    "$1"
    upgrade
    "$1"
}

every_key_works() {
    local profile
    for profile in everything supervised ports portable; do
        works bullec "$profile" -o "$BLOB"
    done
    works bulle
    prints FROM=config
    prints LITERAL=literal
    decides ask -- true
    works bulle show --json "$HOME/project"
    json '.network == "none"'
    works bulle show --bubble "$CONFIG/bubble.conf"
}

@test "a configuration with every key" {
    mkdir -p "$HOME"/{.config,project}
    touch kept "$HOME/readable"
    cp -r "$TESTDATA/frozen/config" "$CONFIG"
    before_and_after every_key_works
}

@test "a profile that the release installed" {
    mkdir "$HOME/notes"
    echo note >"$HOME/notes/one"
    printf '%s\n' 'inherits = ["tool", "offline"]' 'ro = ["$NOTES"]' >"$TOP/mine.toml"
    config '[vars]' 'NOTES = "~/notes"'
    install_release
    works bulle profiles install "$TOP/mine.toml"
    upgrade
    works bulle mine -- cat "$HOME/notes/one"
    denied bulle mine -- tee "$HOME/notes/one"
    denied bulle mine -- cat "$OUTSIDE/file"
}

@test "a profile can still inherit from each built-in of the release" {
    install_release
    local name names
    names=$(bulle completion --complete -- bulle --profile '')
    upgrade
    contains "$names" tool
    for name in $names; do
        profile mine "inherits = [\"$name\"]"
        works bullec mine -o "$BLOB" -- true
    done
}

rules_decide() {
    decides deny tool -a untrusted -- git push
    decides run tool -a untrusted -- make test
    decides ask tool -a untrusted -- make install
}

@test "the gate's rules" {
    rules 'prefix_rule(["git", "push"], "forbidden", justification = "use CI")' 'prefix_rule(["make", "test"], "allow")'
    before_and_after rules_decide
}

@test "a scratch is listed, compared, pulled and wiped" {
    needs git
    repository
    echo carried >untracked
    install_release
    in_scratch 'echo second >>tracked; git commit -am theirs; echo later >new'
    upgrade
    works bulle scratch list
    prints "$ID"
    works bulle scratch diff "$ID"
    prints +second
    prints +later
    never_mentions +carried
    works bulle scratch pull "$ID"
    [[ $(git log -1 --format=%s) == theirs && $(<new) == later ]]
    scratches 1
    works bulle scratch wipe "$ID"
    scratches 0
}

@test "a scratch of the release is merged exactly, and its pull can be undone" {
    needs git
    repository
    git config --global filter.case.clean 'tr a-z A-Z'
    git config --global filter.case.smudge 'tr A-Z a-z'
    echo '*.txt filter=case' >.gitattributes
    echo lower | tee untouched.txt edited.txt >mine.txt
    seq 9 >long && git add . && git commit -qm more
    mkdir private && echo key >private/key && chmod 600 private/key long
    install_release
    in_scratch 'echo theirs | tee -a edited.txt >>long; chmod +x tracked'
    upgrade
    sed -i 1d long
    echo later >>mine.txt
    before=$(work_state)
    works bulle scratch diff
    never_mentions untouched
    never_mentions private
    works bulle scratch pull
    [[ $(cat untouched.txt edited.txt mine.txt long | xargs) == 'lower lower theirs lower later 2 3 4 5 6 7 8 9 theirs' ]]
    [[ $(stat -c %a long private/key tracked | xargs) == '600 600 755' ]]
    works bulle scratch undo
    [[ $(work_state) == "$before" ]]
}

@test "what the release has pulled is not pulled again" {
    needs git
    repository
    install_release
    in_scratch 'echo second >>tracked'
    works bulle scratch pull
    upgrade
    works bulle scratch pull
    [[ $(<tracked) == $'first\nsecond' ]]
}
