#!/usr/bin/env bats
# Follows the README and bulle-guide(7) as they are printed. A script stands in for the agent, and
# make test-agents runs the real one.
# shellcheck disable=SC2016 # the scripts are data

load ../helpers

# replays TRANSCRIPT: its commands print the rest of it.
replays() {
    local line
    [[ -n $1 ]]
    while IFS= read -r line; do
        echo "$line"
        LANG=C bash -c "${line#\$ }" 2>&1 </dev/null || true
    done < <(grep '^\$ ' <<<"$1") >"$TOP/transcript"
    diff <(echo "$1") <(sed "s|$HOME|/home/you|g" "$TOP/transcript")
}

# task HEADING: that section of the guide.
task() {
    sed -n "/^\\.Sh $1/,/^\\.Sh /p" "$SOURCE/man/bulle-guide.7" | sed 's/\\-/-/g'
}

# listing HEADING N: its Nth literal block.
listing() {
    task "$1" | awk -v wanted="$2" '/^\.Ed/ { on = 0 } on; /^\.Bd/ { on = ++seen == wanted }'
}

# follow HEADING AGENT-SCRIPT
follow() {
    needs_namespaces
    script "$TOP/bin/claude" '#!/bin/sh' "$2"
    PATH=$TOP/bin:$PATH works bash -ec "$(task "$1" | sed -n 's/^\(\.Dl \)\?\$ //p' | tail -n "${3:-+1}")" </dev/null
}

make_notes() {
    mkdir "$HOME/notes"
    echo 'water the plants' >"$HOME/notes/todo"
}

@test "the README's transcripts are what the commands print" {
    needs git ssh-keygen
    make_notes
    mkdir -p "$HOME"/{.ssh,jobs/7,jobs/8}
    touch "$HOME/.ssh/id_ed25519" "$HOME/jobs/8/input"
    echo 'the input of job 7' >"$HOME/jobs/7/input"
    ssh-keygen -q -t ed25519 -N '' -f "$HOME/ci-key"
    echo "ci $(<"$HOME/ci-key.pub")" >"$HOME/signers"
    replays "$(sed -n '/^```console$/,/^```$/{/^```/!p}' "$SOURCE/README.md")"
}

@test "run an agent" {
    make_notes
    repository
    echo KEY=1 >.env
    follow 'RUN AN AGENT' 'echo "started $*"; cat .env ~/notes/todo; touch made .git/hooks/pre-commit; true'
    prints "--resume"
    never_mentions KEY=1
    never_mentions plants
    [[ -e made && ! -e .git/hooks/pre-commit ]]
}

@test "fix a denial" {
    make_notes
    replays "$(listing 'FIX A DENIAL' 1)"
    profile mine "$(listing 'FIX A DENIAL' 2)"
    follow 'FIX A DENIAL' 'cat ~/notes/todo' 1
    prints plants
}

@test "limit hosts, and keep a key out" {
    needs curl
    ANTHROPIC_API_KEY=made-up-key-for-the-guide follow 'LIMIT HOSTS' 'printenv ANTHROPIC_API_KEY; curl -s https://other.test; true'
    prints bulle_secret_
    never_mentions made-up-key
    says "add --allow-host other.test"
}

@test "push over ssh, with the agent's socket; ssh.bats has a real server" {
    needs ssh-agent ssh-add
    in_background ssh-agent -D -a "$TOP/agent"
    ssh-keygen -q -t ed25519 -N '' -C guide-key -f "$TOP/key"
    export SSH_AUTH_SOCK=$TOP/agent
    ssh-add -q "$TOP/key"
    git init -q --bare server.git
    repository
    git remote add origin ./server.git
    git config push.default current
    follow 'PUSH OVER SSH' 'ssh-add -l'
    prints guide-key
    git -C server.git rev-parse main
}

@test "review work in a scratch" {
    repository
    follow 'REVIEW WORK' 'echo changed >tracked'
    prints +changed
    [[ $(<tracked) == first && -z $(bulle scratch list) ]]
}
