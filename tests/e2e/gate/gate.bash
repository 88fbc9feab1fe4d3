# shellcheck shell=bash disable=SC2154 # bats sets output
# What the tests of bulle gate share.

# rules LINE...: the user's own.
rules() {
    mkdir -p "$CONFIG/rules"
    printf '%s\n' "$@" >"$CONFIG/rules/test.rules"
}

# decides ACTION ARGUMENT...
decides() {
    works bulle gate --check "${@:2}"
    [[ $output =~ \"action\":\ *\"$1\" ]] || contains "$output" "$1, for: ${*:2}"
}

# unattended COMMAND...: with no controlling terminal, even if the tests have one.
unattended() {
    setsid -w "$@"
}
