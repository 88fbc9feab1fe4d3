#!/usr/bin/env bats
# A hole whose file is replaced from outside during the run is cut again, or the run ends.
# shellcheck disable=SC2016,SC2154 # the sandboxed shell expands these; bats sets stderr

load ../helpers

# meanwhile OUTSIDE-SCRIPT INSIDE-TEST POLICY...: the command waits for the script to run outside,
# and then for its test to fail, as it did at first. It exits 9 if that never happens.
meanwhile() {
    needs_namespaces
    rm -f ready go && mkfifo ready go
    { read -r _ <ready && sh -c "$1"; echo 1<>go; } 3>&- &
    run --separate-stderr bulle "${@:3}" -- sh -c 'opens() { eval "$0"; } 2>/dev/null >/dev/null
        opens && exit 8; exec 4<>go; echo >ready; read -r _ <&4
        for _ in $(seq 500); do opens || exit 0; sleep 0.02; done; exit 9' "$2"
    wait $!
}

@test "a hidden file is hidden again, however it was saved" {
    local save policy
    for policy in tool,guard claude,guard; do
        for save in 'sed -i s/1/2/ apps/.env' 'mv apps/.env apps/old; echo KEY=2 >apps/.env' \
            'rm apps/.env; sleep 0.2; echo KEY=2 >apps/.env'; do
            script apps/.env KEY=1
            meanwhile "$save" 'cat apps/.env' $policy
            contains "$status" 0
            says "$WORK/apps/.env was replaced during the run"
            [[ $(<apps/.env) == KEY=2 ]]
        done
    done
}

@test "git's settings are protected again, each time" {
    needs git
    repository
    meanwhile 'git branch -q --track a; sleep 0.2; git branch -q --track b' 'touch .git/config' git,guard
    contains "$status" 0
    says "protected again"
    [[ $(git config branch.b.remote) == . ]]
}

@test "many replacements in quick succession do not end the run" {
    needs python3
    echo 1 >settings
    cat >save.py <<'END'
import os
for _ in range(500):
    open("new", "w").close()
    os.rename("new", "settings")
END
    meanwhile 'python3 save.py' 'touch settings' claude --protect settings
    contains "$status" 0
    says "protected again"
}

@test "a required hole and a directory are watched too" {
    mkdir kept
    meanwhile 'rmdir kept; mkdir kept' 'touch kept' tool --protect kept
    contains "$status" 0
    says "$WORK/kept was replaced"
}

@test "other changes beside a hole say nothing" {
    echo KEY=1 >.env
    meanwhile 'touch other; echo KEY=2 >.env' 'cat .env' tool,guard
    contains "$status" 0
    says_nothing
}

@test "one that cannot be cut again ends the run" {
    local save
    for save in 'rm -r apps; mkdir apps; echo KEY=2 >apps/.env' \
        'sleep 0.5; rm -r apps; mkdir apps; sleep 0.1; echo KEY=2 >apps/.env' 'ln -sf ../other apps/.env'; do
        script apps/.env KEY=1
        echo KEY=2 >other
        meanwhile "$save" 'cat apps/.env' tool,guard
        contains "$status" 5
        says "the command was ended, because $WORK/apps/.env was replaced"
    done
}

@test "outside the workspace too, a directory that is made anew ends the run" {
    local save
    for save in 'mv a old; cp -r old a' 'rm a/b/key; sleep 0.1; rm -r a; mkdir -p a/b; echo 2 >a/b/key'; do
        script "$OUTSIDE/a/b/key" 1
        meanwhile "sleep 0.4; cd '$OUTSIDE'; $save" "cat '$OUTSIDE/a/b/key'" \
            tool --rw "$OUTSIDE" --hide "$OUTSIDE/a/b/key"
        contains "$status" 5
        says "ended, because $OUTSIDE/a/b/key was replaced"
    done
}

@test "moving the workspace, or a directory above it, ends the run" {
    local moved
    for moved in above/project above; do
        script "$WORK/above/project/.env" KEY=1
        cd "$WORK/above/project"
        meanwhile "sleep 0.4; mv '$WORK/$moved' '$WORK/moved'; sed -i s/1/2/ .env" 'cat .env' tool,guard
        contains "$status" 5
        says "ended, because the workspace $WORK/above/project was moved"
        rm -r "$WORK/moved"
    done
}

@test "a link on the way to a hole is held again, unless it leads somewhere new" {
    mkdir one two && touch one/file two/file
    ln -s one link
    meanwhile 'ln -s one new; mv -T new link' 'touch -h link' tool --protect link/file
    contains "$status" 0
    says "$WORK/link was replaced during the run"
    meanwhile 'ln -s two new; mv -T new link' 'touch link/file' tool --protect link/file
    contains "$status" 5
    says "ended, because $WORK/link was replaced"
}

@test "a file that an editor saves in place of a hidden link is hidden, in any grant" {
    local directory
    for directory in "$WORK" "$OUTSIDE"; do
        echo KEY=1 >"$directory/real"
        ln -s real "$directory/secret"
        meanwhile "sed -i s/1/2/ '$directory/secret'" "cat '$directory/secret'" \
            tool --ro "$OUTSIDE" --hide "$directory/secret"
        contains "$status" 0
        says "$directory/secret was replaced during the run"
        [[ ! -L $directory/secret ]]
    done
}

@test "a file in the way of a protected path is protected again" {
    echo 1 >blocker
    meanwhile 'sed -i s/1/2/ blocker' 'touch blocker' tool --protect '?blocker/config'
    contains "$status" 0
    says "$WORK/blocker was replaced during the run"
}

@test "what only a private view protects is protected again" {
    mkdir -p "$HOME/.claude/local"
    meanwhile 'cd ~/.claude; rmdir local; mkdir local' 'touch ~/.claude/local' claude
    contains "$status" 0
    says "/.claude/local was replaced during the run"
}

@test "a change inside a protected directory opens nothing, and says nothing" {
    needs git
    repository
    meanwhile 'git config a.b c' 'touch .git/config' -s workspace-write
    contains "$status" 0
    says_nothing
}

@test "removing a hole's directory leaves the command its devices" {
    needs_namespaces
    script apps/.env KEY=1
    mkfifo ready go
    { read -r _ <ready && rm -r apps && echo >go; } 3>&- &
    works bulle tool,guard -- sh -c 'echo >ready; read -r _ <go; test -c /dev/zero'
    wait $!
}

@test "a replacement just before the command ends gets its note" {
    needs_namespaces
    echo KEY=1 >.env
    mkfifo ready go
    # The keeper is stopped meanwhile, so it learns of the replacement and of the end at once.
    {
        read -r keeper command <ready
        kill -STOP "$keeper"
        sed -i s/1/2/ .env
        echo >go
        until [[ $(ps -o stat= -p "$command") == Z* ]]; do sleep 0.01; done
        kill -CONT "$keeper"
    } 3>&- &
    works bulle tool,guard -- sh -c 'echo $PPID $$ >ready; read -r _ <go'
    wait $!
    says "$WORK/.env was replaced during the run"
}

@test "a launch that is refused reports no replacement" {
    needs git
    needs_namespaces
    repository
    echo '[broken' >>.git/config
    exits 4 bulle git,guard -- true
    never_mentions replaced
}

@test "a hole that the command has moved within its private view ends the run when it is replaced" {
    needs_namespaces
    mkdir -p "$HOME/src/app" && cd "$HOME/src/app"
    echo KEY=1 >.env
    mkfifo ready
    { read -r _ <ready && sed -i s/1/2/ .env; } 3>&- &
    exits 5 bulle tool,guard,private -- sh -c 'mv ~/src ~/moved && echo >ready && sleep 5'
    says "src/app/.env was replaced and could not be guarded again"
    never_mentions "hidden again"
}

@test "a replaced hole that a private view does not show ends nothing" {
    echo 1 >"$HOME/.netrc"
    meanwhile 'sed -i s/1/2/ ~/.netrc; sleep 0.2' 'cat ~/.netrc' tool,guard,private
    contains "$status" 0
}
