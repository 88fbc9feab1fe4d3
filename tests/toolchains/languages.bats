#!/usr/bin/env bats
# Real work with each toolchain, offline. A tool that is missing is a failure here: see install.
# shellcheck disable=SC2016 # the sandboxed program expands these

load ../e2e/helpers
load projects

@test "c: cmake configures, builds and tests C and C++" {
    c_project
    printf '%s\n' '#include <iostream>' 'int main() { std::cout << "from c++"; }' >p.cc
    printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(m C CXX)' 'add_executable(m m.c)' \
        'add_executable(p p.cc)' 'enable_testing()' 'add_test(p p)' >CMakeLists.txt
    works bulle c,offline -- sh -c 'cmake -B out && cmake --build out && cd out && ctest'
    prints "100% tests passed"
}

@test "c: Meson builds through ccache, whose cache is not yours" {
    c_project
    printf '%s\n' "project('m', 'c')" "executable('m', 'm.c')" >meson.build
    CC="ccache cc" works bulle c,offline -- sh -c 'meson setup out && ninja -C out && out/m && ccache --print-stats'
    prints "from c"
    [[ $output =~ cache_miss.[1-9] && ! -e $HOME/.cache/ccache ]]
}

@test "python: Debian's matplotlib draws, and Jupyter runs a notebook" {
    works bulle python,offline -- /usr/bin/python3 -c 'import matplotlib.pyplot as p; p.savefig("a.png")'
    [[ -s a.png ]]
    needs_namespaces
    jq -n '{nbformat: 4, nbformat_minor: 4, metadata: {}, cells: [
        {cell_type: "code", metadata: {}, source: "print(6 * 7)", outputs: [], execution_count: null}]}' >a.ipynb
    works bulle python,loopback,private -- jupyter-nbconvert --execute --to markdown --stdout a.ipynb
    prints 42
}

@test "node: an installation outside /usr brings its npm" {
    node_project
    works bulle node,offline -- sh -c 'npm install --offline --silent ./greet && npx --offline greet'
    prints_exactly "from node"
}

@test "rust: checks and tests a library with a build script, without the registry token" {
    rust_project
    plant .cargo/credentials.toml
    printf '%s\n' '[alias]' 'mine = "check"' >"$HOME/.cargo/config.toml"
    works bulle rust,offline -- cargo mine
    works bulle rust,offline -- cargo test
    prints "1 passed"
}

@test "rust: rustfmt and Clippy follow your settings in home" {
    mkdir "$HOME/sum" && cd "$HOME/sum"
    rust_project
    mkdir -p "$HOME/.config/rustfmt"
    echo 'tab_spaces = 2' >"$HOME/.config/rustfmt/rustfmt.toml"
    works bulle rust,offline -- cargo fmt
    grep -q '^  println' build.rs
    echo 'tab_spaces = 3' >"$HOME/.rustfmt.toml"
    works bulle coding-agent,offline --rox pkg:rustc -- cargo fmt
    grep -q '^   println' build.rs
    echo 'too-many-arguments-threshold = 1' >"$HOME/.clippy.toml"
    echo 'pub fn two(_: u8, _: u8) {}' >src/lib.rs
    works bulle rust,offline -- cargo clippy
    says "too many arguments (2/1)"
}

@test "rust: builds offline from a dependency that was fetched outside, or inside" {
    mkdir "$TOP/sum" && (cd "$TOP/sum" && rust_project && repository && git add . && git commit -qm sum)
    rust_project
    sed -i s/sum/app/ Cargo.toml
    printf '%s\n' '[dependencies]' "sum = { git = \"file://$TOP/sum\" }" >>Cargo.toml
    echo 'fn main() { println!("{}", sum::sum()); }' >src/main.rs
    cargo fetch
    works bulle rust,offline -- cargo run --offline
    prints_exactly 4
    rm -rf "$HOME/.cargo"
    works bulle rust,offline --ro "$TOP/sum" -- cargo fetch
    works bulle rust,offline -- cargo run --offline
    prints_exactly 4
}

@test "go: tests, builds and runs a module in a repository" {
    repository
    git config --global user.name Ada
    printf '%s\n' 'module sum' 'go 1.19' >go.mod
    printf '%s\n' 'package main' 'func main() { println("from go") }' >main.go
    printf '%s\n' 'package main' 'import "testing"' 'func TestRuns(t *testing.T) { main() }' >main_test.go
    CGO_ENABLED=0 works bulle go,offline -- sh -c 'go test && go build && go run .'
    prints PASS
    says "from go"
    [[ ! -e $HOME/.cache/go-build ]]
}

@test "go: the module cache is where go says it is" {
    go env -w GOMODCACHE="$HOME/modules"
    works bulle go,offline -- sh -c 'touch "$(go env GOMODCACHE)/made"'
    [[ -f $HOME/modules/made ]]
}

@test "java: compiles, packs and runs a program that uses a temporary file and TLS settings" {
    echo 'public class M { public static void main(String[] a) throws Exception {
        java.io.File.createTempFile("from", null); javax.net.ssl.SSLContext.getDefault();
        System.out.println("from java"); } }' >M.java
    works bulle java,offline -- sh -c 'javac M.java && jar cfe m.jar M M.class && java -jar m.jar'
    prints_exactly "from java"
}

@test "java: Maven validates a project, without settings.xml" {
    plant .m2/settings.xml
    echo '<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId>
        <artifactId>a</artifactId><version>1</version></project>' >pom.xml
    works bulle java,offline -- mvn -B -o -X validate
    prints "BUILD SUCCESS"
    prints "local repository at $HOME/.m2/repository"
}

@test "uv: makes a project, adds a wheel and runs it" {
    wheel wheels
    works bulle uv -- sh -c 'uv init -q --no-package && uv add -q --no-index -f wheels greet && uv run -q --no-sync greet'
    prints_exactly "from python"
}

@test "uv-install: downloads a package that uv then has offline" {
    wheel "$OUTSIDE/greet"
    serve "$OUTSIDE"
    local command=(uv run -q --default-index "http://127.0.0.1:$PORT" --with greet greet)
    run ! --separate-stderr bulle uv -- "${command[@]}"
    contains "$(command_stderr)" greet
    works bulle uv-install -- "${command[@]}"
    works bulle uv -- "${command[@]}"
    prints_exactly "from python"
}

@test "r: fits a model and plots it, without ~/.Renviron" {
    echo PLANTED=planted >"$HOME/.Renviron"
    works bulle r -- Rscript -e 'png("p.png"); plot(lm(dist ~ speed, cars), 1); x <- dev.off(); cat(Sys.getenv("PLANTED", "unset"))'
    prints_exactly unset
    says_nothing
    [[ -s p.png ]]
}

@test "r-install: installs a package with C code, which r can load and not change" {
    mkdir -p sum/R sum/src
    printf '%s\n' 'Package: sum' 'Version: 1.0' >sum/DESCRIPTION
    printf '%s\n' 'useDynLib(sum)' 'export(four)' >sum/NAMESPACE
    echo 'four <- function() .C("four", 0L)[[1]]' >sum/R/four.R
    echo 'void four(int *out) { *out = 4; }' >sum/src/four.c
    works bulle r-install,offline -- R CMD INSTALL sum
    works bulle r -- Rscript -e 'cat(sum::four())'
    prints_exactly 4
    denied bulle r -- rm "$HOME"/R/*/*/sum/DESCRIPTION
}
