#!/usr/bin/env bats
# What an agent's commands do all day, in a home that has settings of its own. Each gives under
# `bulle claude` what it gives with no sandbox.
# shellcheck disable=SC2016,SC2154 # the sandboxed shell expands these; bats sets stderr

load ../e2e/helpers
load projects

# agent_does SCRIPT. The tools' prefix stands in for /usr/local. The script runs twice.
agent_does() {
    local tools
    needs_namespaces
    tools=$(dirname "$(dirname "$(dirname "$(command -v uv)")")")
    PATH=$PATH:$tools/pre-commit/bin:$tools/golangci-lint/bin \
        same_as_outside claude --rox "$tools" -- bash -ec "$1"
}

@test "/tmp, tmpfile and a zsh here-document" {
    printf '%s\n' '#include <stdio.h>' 'int main(void) { return !tmpfile(); }' >t.c
    agent_does $'f=$(mktemp /tmp/XXXXXX); echo x >$f; cat $f; rm $f; cc t.c && ./a.out; zsh -c "cat <<END\ntext\nEND"'
    prints_exactly $'x\ntext'
}

@test "a login shell beside start-up files" {
    echo 'true' | tee "$HOME/.bashrc" "$HOME/.bash_profile" "$HOME/.profile" >"$HOME/.zshenv"
    agent_does 'bash -lc "echo bash"; zsh -c "echo zsh"'
    says_nothing
}

@test "pnpm and yarn install, beside an .npmrc" {
    node_project
    (cd greet && npm pack --silent)
    echo '//registry.invalid/:_authToken=made-up' >"$HOME/.npmrc"
    agent_does 'for tool in pnpm yarn; do
        rm -rf app && mkdir app && cp package.json app
        (cd app && $tool add --offline --silent file:../greet/greet-1.0.0.tgz && node_modules/.bin/greet)
    done'
    prints_exactly $'from node\nfrom node'
}

@test "pnpm under node, with a private view or with its lock in the temporary directory" {
    local policy
    needs_namespaces
    node_project
    (cd greet && npm pack --silent)
    profile moved 'env = ["XDG_RUNTIME_DIR=$TMP"]'
    for policy in private moved; do
        mkdir "$policy" && cp package.json greet/greet-1.0.0.tgz "$policy"
        works bulle "node,$policy" "$policy" -- pnpm add --offline ./greet-1.0.0.tgz
        [[ -x $policy/node_modules/.bin/greet ]]
    done
}

@test "gh, beside its settings" {
    mkdir -p "$HOME/.config/gh" && echo 'version: 1' >"$HOME/.config/gh/config.yml"
    agent_does 'gh --version'
}

@test "a commit with pre-commit installed" {
    repository
    echo 'repos: [{repo: local, hooks: [{id: ours, name: ours, entry: "true", language: system}]}]' \
        >.pre-commit-config.yaml
    git add .
    agent_does 'pre-commit install >/dev/null; echo more >>tracked; git commit -qam more 2>&1'
    prints Passed
}

@test "a tool that uv installed runs through its link" {
    wheel wheels
    uv tool install -q --offline --no-index -f wheels greet
    PATH=$HOME/.local/bin:$PATH same_as_outside claude -- sh -c greet
    prints_exactly "from python"
}

@test "uv run" {
    wheel wheels
    agent_does 'uv run -q --offline --no-index -f wheels --with greet greet'
    prints_exactly "from python"
}

go_project() {
    printf '%s\n' 'module sum' 'go 1.19' >go.mod
    printf '%s\n' 'package main' '' 'func main() { println("from go") }' >main.go
}

@test "go vet and golangci-lint" {
    go_project
    agent_does 'export CGO_ENABLED=0; go vet && golangci-lint run'
    prints "0 issues"
}

@test "workspace-write has go's and uv's caches" {
    go_project
    wheel wheels
    same_as_outside -s workspace-write -- sh -c 'CGO_ENABLED=0 go vet &&
        uv run -q --offline --no-index -f wheels --with greet greet'
    prints_exactly "from python"
}

@test "Bundler, with the machine's gems" {
    printf '%s\n' 'source "https://gems.invalid"' 'gem "rake"' >Gemfile
    echo 'task(:default) { puts "from ruby" }' >Rakefile
    agent_does 'rm -f Gemfile.lock; bundle install --local --quiet && bundle exec rake'
    prints_exactly "from ruby"
}

@test "PHP, with the machine's extensions" {
    agent_does 'php -m'
    prints tokenizer
    same_as_outside tool --ro /etc/php -- php -m
}

@test "file" {
    echo text >note
    same_as_outside tool -- file note
}

@test "git's default editor on Debian opens without a complaint" {
    repository
    TERM=xterm VISUAL=nano works command script -qec 'bulle git -- git commit --amend' /dev/null <<<$'\x18'
    prints "[ Read "
    never_mentions nanorc
}

@test "man" {
    agent_does 'man -P cat -l <(printf ".TH A 1\n.SH NAME\na - text\n"); manpath -q >/dev/null'
    prints "a - text"
}

@test "chromium, alone and through Playwright" {
    echo '<p id=p></p><script>p.textContent = 6 * 7</script>' >page.html
    cat >drive.js <<'SCRIPT'
(async () => {
    const browser = await require(process.argv[2]).chromium.launch({executablePath: "/usr/bin/chromium"});
    const page = await browser.newPage();
    await page.goto(`file://${process.cwd()}/page.html`);
    console.log(await page.textContent("p"));
    await browser.close();
})();
SCRIPT
    # It puts a socket there, and the test's own directory has too long a name for that.
    agent_does 'export TMPDIR=/tmp; chromium --headless --dump-dom page.html 2>/dev/null | grep -o ">42<"
        node drive.js "$(dirname "$(realpath "$(command -v playwright-core)")")"'
    prints_exactly $'>42<\n42'
}
