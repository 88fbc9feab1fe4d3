# shellcheck shell=bash
# Small projects with no dependencies, written into the workspace.

c_project() {
    printf '%s\n' '#include <stdio.h>' 'int main(void) { puts("from c"); }' >m.c
    printf '%s\n' 'm: m.c' >Makefile
}

node_project() {
    mkdir greet
    echo '{"name": "greet", "version": "1.0.0", "bin": "greet.js"}' >greet/package.json
    script greet/greet.js '#!/usr/bin/env node' 'console.log("from node")'
    echo '{"name": "app", "version": "1.0.0", "scripts": {"test": "greet"}}' >package.json
}

rust_project() {
    mkdir src
    printf '%s\n' '[package]' 'name = "sum"' 'version = "0.1.0"' 'edition = "2021"' >Cargo.toml
    echo 'fn main() { println!("cargo:rustc-env=SUM=4"); }' >build.rs
    printf '%s\n' '/// ```' '/// assert_eq!(sum::sum(), "4");' '/// ```' \
        'pub fn sum() -> String { env!("SUM").into() }' >src/lib.rs
}

# wheel DIRECTORY: makes greet 1.0 there, a module with a command.
wheel() {
    mkdir -p "$1"
    python3 - "$1/greet-1.0-py3-none-any.whl" <<'PYTHON'
import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as wheel:
    wheel.writestr("greet.py", "def main(): print('from python')")
    for name, text in {
        "METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\ngreet = greet:main\n",
        "RECORD": "",
    }.items():
        wheel.writestr("greet-1.0.dist-info/" + name, text)
PYTHON
}

# plant PATH...: files below home that hold the word "planted".
plant() {
    local path
    for path; do
        mkdir -p "$(dirname "$HOME/$path")"
        echo planted >"$HOME/$path"
    done
}

# same_as_outside POLICY... -- COMMAND...: it succeeds, and says the same with the sandbox as without.
# shellcheck disable=SC2154 # bats sets output and stderr
same_as_outside() {
    local policy=() control_output control_stderr
    while [[ $1 != -- ]]; do policy+=("$1") && shift; done
    works "${@:2}"
    control_output=$output control_stderr=$stderr
    works bulle "${policy[@]}" "$@"
    prints_exactly "$control_output"
    diff <(echo "$control_stderr") <(echo "$stderr")
}
