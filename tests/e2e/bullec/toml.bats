#!/usr/bin/env bats
# The TOML grammar, against toml-test and against our own files in the same layout.

load ../helpers

decodes() {
    needs python3
    works python3 "$SOURCE/tests/tools/toml_suite.py" "$BUILD/toml-decode" "$1" valid
    works python3 "$SOURCE/tests/tools/toml_suite.py" "$BUILD/toml-decode" "$1" invalid
}

@test "toml-test passes" {
    [[ -d $TOML_TEST/valid ]] || skip "TOML_TEST does not name a copy of toml-test's files"
    decodes "$TOML_TEST"
}

@test "our own TOML cases pass" {
    decodes "$TESTDATA/toml"
}

@test "very deep nesting is an error, not a crash" {
    for unit in '[' '{a='; do
        { printf 'a=' && yes "$unit" | head -n 100000 | tr -d '\n'; } >deep.toml
        exits 1 toml-decode <deep.toml
        says error
    done
}
