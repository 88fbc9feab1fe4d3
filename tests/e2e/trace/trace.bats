#!/usr/bin/env bats
# bulle trace, and the line that points to it.
# shellcheck disable=SC2016,SC2088,SC2154 # inner shells expand these, and bats sets stderr

load ../helpers

GOOD_REASON='[probably denied for good reason]'
POINTER='"bulle trace" shows what it refused'

# cured DENIAL FLAGS POLICY... -- COMMAND...: the trace advises FLAGS, and with them the command works.
cured() {
    local flags
    run --separate-stderr bulle trace "${@:3}"
    ((status != 0))
    says "denied: $1: add $2"
    read -ra flags <<<"$2"
    works bulle trace "${flags[@]}" "${@:3}"
    never_mentions "denied: $1"
}

needs_supervisor() {
    bulle doctor --json | jq -e .timeout.available >/dev/null || skip "nothing here can end a process tree"
}

@test "an agent's login is marked and left out of a suggestion, unlike the file beside it" {
    mkdir "$HOME/.codex" && touch "$HOME"/.codex/{auth.json,AGENTS.md}
    exits 1 bulle trace --suggest found.toml tool -- cat "$HOME"/.codex/{auth.json,AGENTS.md}
    says "--ro ~/.codex/auth.json  $GOOD_REASON"
    never_mentions "AGENTS.md  $GOOD_REASON"
    works grep -v '^#' found.toml
    prints AGENTS.md
    never_mentions auth.json
}

@test "reading, listing, writing and truncating" {
    cured "read $OUTSIDE/file (cat)" "--ro $OUTSIDE/file" tool -- cat ../outside/file
    cured "read $OUTSIDE (ls)" "--ro $OUTSIDE" tool -- ls "$OUTSIDE"
    cured "write $OUTSIDE/file (probe)" "--rw $OUTSIDE/file" -- "$PROBE" write "$OUTSIDE/file"
    cured "write $OUTSIDE/file (probe)" "--rw $OUTSIDE/file" -- "$PROBE" truncate "$OUTSIDE/file"
}

@test "a parameter grants only the paths that the launch gave it" {
    mkdir "$OUTSIDE/given"
    echo text >"$OUTSIDE/given/file"
    local policy=(tool --param "in=ro:$OUTSIDE" --with "in=$OUTSIDE/given")
    cured "read $OUTSIDE/file (cat)" "--ro $OUTSIDE/file" "${policy[@]}" -- cat ../outside/{given/,}file
    never_mentions "$OUTSIDE/given"
}

@test "a path is followed from the caller's directory, descriptor and links" {
    ln -s "$OUTSIDE/file" link
    cured "read $OUTSIDE/file (cat)" "--ro $OUTSIDE/file" tool -- cat link
    cured "read $OUTSIDE/file (cat)" "--ro $OUTSIDE/file" tool -- sh -c 'cd ../outside && cat file'
    exits 1 bulle trace tool -- python3 -c \
        'import os; os.open("file", os.O_RDONLY, dir_fd=os.open("../outside", os.O_PATH))'
    says "denied: read $OUTSIDE/file (python"
}

@test "/proc/self and /dev/fd are the command's, not the tracer's" {
    cured "read /proc/PID/status (probe)" "--ro /proc" -- "$PROBE" read /proc/self/status
    exits 1 bulle trace tool --ro "$OUTSIDE" -- sh -c 'tee /dev/fd/7 7<../outside/file' </dev/null
    says "denied: write $OUTSIDE/file (tee)"
}

@test "a program, and a script's interpreter" {
    cp "$PROBE" "$OUTSIDE/program"
    cured "exec $OUTSIDE/program (env)" "--rox $OUTSIDE/program" tool -- env "$OUTSIDE/program" abi
    cp /bin/sh "$OUTSIDE/shell"
    script "$TOP/bin/script" "#!$OUTSIDE/shell" true
    cured "exec $OUTSIDE/shell (env)" "--rox $OUTSIDE/shell" tool --rox "$TOP/bin" -- env "$TOP/bin/script"
}

@test "the advice for a program that the command builds still holds when it is built again" {
    cured "exec $WORK/out/made (env)" "--rox $WORK" tool -- \
        sh -c 'rm -rf out && mkdir out && cp /bin/true out/made && env out/made'
    local command=(sh -c 'for made in "./$$" "$TMPDIR/$$"; do cp /bin/true "$made" && "$made"; done && "./$$"')
    exits 126 bulle trace tool --suggest built.toml -- "${command[@]}"
    bulle profiles install built.toml
    works bulle built -- "${command[@]}"
}

@test "in a view, the advice brings along the link that the command asked for" {
    needs_namespaces
    ln -s "$OUTSIDE/file" "$TOP/link"
    ln -s "$OUTSIDE" "$TOP/folder"
    cured "read $OUTSIDE/file (cat)" "--ro $TOP/link" tool,private -- cat "$TOP/link"
    cured "read $OUTSIDE/file (cat)" "--ro $TOP/folder/file" tool,private --ro "$OUTSIDE" -- cat "$TOP/folder/file"
    cured "create $OUTSIDE/new (touch)" "--rw $TOP/folder" tool,private -- touch "$TOP/folder/new"
    exits 1 bulle trace tool,private --suggest linked.toml -- cat "$TOP/link" "$TOP/folder/new"
    bulle profiles install linked.toml
    works bulle linked -- cat "$TOP/link" "$TOP/folder/new"
}

@test "creating and removing" {
    cured "create $OUTSIDE/new (touch)" "--rw $OUTSIDE" tool -- touch "$OUTSIDE/new"
    cured "create $OUTSIDE/made (mkdir)" "--rw $OUTSIDE" tool -- mkdir "$OUTSIDE/made"
    cured "create $OUTSIDE/pipe (mkfifo)" "--rw $OUTSIDE" tool -- mkfifo "$OUTSIDE/pipe"
    cured "create $OUTSIDE/link (ln)" "--rw $OUTSIDE" tool -- ln -s x "$OUTSIDE/link"
    cured "remove $OUTSIDE/new (rm)" "--rw $OUTSIDE" tool -- rm -f "$OUTSIDE/new"
    cured "remove $OUTSIDE/made (rmdir)" "--rw $OUTSIDE" tool -- rmdir "$OUTSIDE/made"
}

@test "a new file or directory in home is granted by itself" {
    exits 1 bulle trace tool -- sh -c 'mkdir ~/made; ln -s x ~/link; touch ~/new'
    says 'denied: create ~/new (touch): add --rw +~/new'
    says 'denied: create ~/made (mkdir): add --rw +~/made/  [it is then made beforehand, so mkdir needs -p]'
    never_mentions '+~/link'
    works bulle tool --rw '+~/new' --rw '+~/made/' -- sh -c 'mkdir -p ~/made && touch ~/new'
}

@test "renaming and linking name the side that is refused" {
    cured "link $OUTSIDE/file (probe)" "--rw $OUTSIDE" -- "$PROBE" link "$OUTSIDE/file" here
    cured "rename $OUTSIDE/moved (probe)" "--rw $OUTSIDE" -- "$PROBE" rename here "$OUTSIDE/moved"
    exits 1 bulle trace --json -- "$PROBE" rename "$OUTSIDE/moved" here
    json --arg path "$OUTSIDE/moved" '[.denials[].subject] == [$path]'
}

@test "a socket that the filter refuses fails as it does untraced" {
    serve .
    denied bulle offline -- "$PROBE" send stream "$PORT"
    local untraced=$stderr
    exits 1 bulle trace offline -- "$PROBE" send stream "$PORT"
    says "$untraced"
    says 'denied: socket network (probe): put the profile "network" last'
    works bulle trace offline,network -- "$PROBE" send stream "$PORT"
}

@test "ports" {
    needs_abi 4
    serve .
    cured "connect 127.0.0.1:$PORT (probe)" "--connect-port $PORT" --connect-port 1 -- "$PROBE" send stream "$PORT"
    exits 1 bulle trace --connect-port 1 -- "$PROBE" bind stream "$PORT"
    says "denied: bind 127.0.0.1:$PORT (probe): add --bind-port $PORT"
    exits 1 bulle trace --connect-port 1 -- "$PROBE" listen
    says "denied: listen on a socket (probe)"
    exits 1 bulle trace --connect-port 1 -- "$PROBE" send datagram "$PORT"
    says "denied: socket other than TCP (probe)"
}

@test "a Unix socket" {
    needs_abi 9
    run "$PROBE" serve stream "$OUTSIDE/s" "$BUILD/bulle" trace offline -- "$PROBE" send stream "$OUTSIDE/s"
    prints "denied: connect $OUTSIDE/s (probe): add --unix $OUTSIDE/s  [what listens there acts outside"
}

@test "threads, children and grandchildren" {
    touch "$OUTSIDE"/{0..7}
    works bulle trace tool --json -- python3 -c '
import os, subprocess, threading
def look(name):
    for _ in range(50):
        try: open(f"../outside/{name}")
        except PermissionError: pass
threads = [threading.Thread(target=look, args=[name]) for name in range(8)]
for thread in threads: thread.start()
subprocess.run(["sh", "-c", "(cat ../outside/file; true); true"])
for thread in threads: thread.join()'
    json '[.denials[] | select(.subject | test("outside/[0-7]$")) | .count] == [range(8) | 50]'
    json 'any(.denials[]; (.subject | endswith("outside/file")) and .programs == ["cat"])'
}

@test "failures that are not the sandbox's are left out" {
    touch locked plain "$OUTSIDE/locked"
    chmod 0 locked "$OUTSIDE/locked"
    local action
    for action in "read missing" "read $OUTSIDE/missing" "read locked" "read $OUTSIDE/locked" \
        "exec ./plain" "mkdir $OUTSIDE" "mkdir /usr/new"; do
        # shellcheck disable=SC2086 # an action and its argument
        exits 1 bulle trace -- "$PROBE" $action
        says "the trace saw no denial"
    done
}

@test "repeats are grouped, and a long list is cut except in JSON" {
    exits 1 bulle trace tool -- sh -c 'cat "$0" "$0"; head "$0"' "$OUTSIDE/file"
    says "denied: read $OUTSIDE/file (cat, head): add --ro $OUTSIDE/file  [3 times]"
    touch "$OUTSIDE"/{1..60}
    exits 1 bulle trace tool -- cat "$OUTSIDE"/*
    says "more; --json lists them all"
    exits 1 bulle trace tool --json -- cat "$OUTSIDE"/*
    json '[.denials[] | select(.subject | contains("/outside/"))] | length == 61'
}

@test "credentials are marked, and never suggested" {
    mkdir ~/.ssh
    touch ~/.ssh/id_ed25519 ~/notes
    exits 1 bulle trace tool --suggest "$TOP/mine.toml" -- sh -c 'ls ~; cat ~/.ssh/id_ed25519 ~/notes'
    says "add --ro ~/.ssh/id_ed25519  $GOOD_REASON"
    says "add --ro ~  $GOOD_REASON"
    grep -qxF 'denied: read ~/notes (cat): add --ro ~/notes' <<<"$stderr"
    works bulle profiles install "$TOP/mine.toml"
    works bulle mine -- cat ~/notes
    denied bulle mine -- cat ~/.ssh/id_ed25519
}

@test "something new in a directory that all programs share is granted by itself" {
    local command=(sh -c 'mkdir -p ~/.config/app ~/.cache/app ~/.local/share/app && touch ~/.config/apprc')
    mkdir -p ~/.config ~/.cache ~/.local/share
    exits 1 bulle trace tool --suggest "$TOP/mine.toml" -- sh -c "${command[2]/&&/;}"
    never_mentions "$GOOD_REASON"
    run grep -o '"?.*\$.*"' "$TOP/mine.toml"
    prints_exactly "$(printf '"?+$%s"\n' CACHE/app/ CONFIG/app/ CONFIG/apprc DATA/app/)"
    works bulle profiles install "$TOP/mine.toml"
    works bulle mine -- "${command[@]}"
    denied bulle mine -- mkdir ~/.config/autostart
    bullec tool -o "$BLOB"
    exits 1 bullec why "$BLOB" write ~/.config/other
    prints 'to allow it: --rw +~/.config/other'
}

@test "a write that would lead out of the sandbox is marked, and never suggested" {
    mkdir -p ~/dotfiles ~/.local/bin ~/.config/bulle/profiles ~/.cache ~/tools ~/server
    touch ~/dotfiles/{bashrc,a,b} ~/.cache/old
    ln -s dotfiles/bashrc ~/.bashrc
    python3 -c 'import os, socket; os.chdir("../home/server"); socket.socket(socket.AF_UNIX).bind("s")'
    PATH=$PATH:~/tools exits 1 bulle trace tool --json --suggest "$TOP/mine.toml" -- sh -c 'cd
        tee -a .bashrc .local/bin/ls tools/ls .config/bulle/profiles/tool.toml dotfiles/a dotfiles/b
        mkdir .config/autostart; rm -f .cache/old; mkfifo server/pipe' </dev/null
    json '[.denials[] | select(.sensitive)] | length == 7'
    run grep -o '"?.*\$.*"' "$TOP/mine.toml"
    prints_exactly "$(printf '"?$HOME/dotfiles/%s"\n' a b)"
}

@test "so is what links and git's settings lead to, in a repository of dotfiles" {
    mkdir -p ~/dotfiles/{.git/hooks,ssh} ~/.local/bin ~/.config/fish/conf.d ~/.ssh
    touch ~/dotfiles/{program,fish,included,notes,ssh/{key,a,b}}
    ln -s ../../dotfiles/program ~/.local/bin
    ln -s ~/dotfiles/fish ~/.config/fish/conf.d
    ln -s ../dotfiles/ssh/key ~/.ssh
    git config --global include.path '~/dotfiles/included'
    exits 1 bulle trace tool --json --suggest "$TOP/mine.toml" -- sh -c 'cd ~/dotfiles
        tee -a program fish included notes .git/hooks/pre-commit ~/.bash_aliases
        cat ~/.ssh/key ssh/a ssh/b' </dev/null
    json '[.denials[] | select(.sensitive)] | length == 6'
    run grep -o '"?.*\$.*"' "$TOP/mine.toml"
    prints_exactly "$(printf '"?$HOME/dotfiles/%s"\n' ssh/a ssh/b notes)"
    ln -s ~/dotfiles/ssh/key planted
    run --separate-stderr bulle tool --ro '?planted' -- true
    says "it holds credentials"
}

@test "so are an agent's settings and hooks, but not its notes" {
    mkdir -p ~/dotfiles ~/.claude/hooks ~/.codex
    touch ~/dotfiles/{settings.json,config.toml,hook,CLAUDE.md}
    ln -s ~/dotfiles/{settings.json,CLAUDE.md} ~/.claude
    ln -s ~/dotfiles/hook ~/.claude/hooks
    ln -s ~/dotfiles/config.toml ~/.codex
    exits 1 bulle trace tool --json -- tee -a ~/.claude/{settings.json,hooks/hook,CLAUDE.md} \
        ~/.codex/config.toml </dev/null
    json '[.denials[].sensitive] == [true, true, false, true]'
}

@test "a file that git's settings lead to is advised by the entry that protects it" {
    repository
    touch included
    git config include.path ../included
    bullec tool --protect git:repositories -o "$BLOB"
    exits 1 bullec why "$BLOB" write included
    prints "drop the --protect of git:repositories"
    prints "can be run outside the sandbox"
}

@test "a fresh temporary directory is advised by its variable" {
    needs_supervisor
    local command=(sh -c 'cp /bin/true "$TMPDIR/made" && "$TMPDIR/made"')
    exits 126 bulle trace tool --fresh-tmp --suggest "$TOP/mine.toml" -- "${command[@]}"
    says "denied: exec '\$TMP/made' ("
    says "add --rox '\$TMP'"
    works bulle tool --fresh-tmp --rox '$TMP' -- "${command[@]}"
    bulle profiles install "$TOP/mine.toml"
    works bulle mine --fresh-tmp -- "${command[@]}"
    bullec --fresh-tmp -o "$BLOB"
    exits 1 bullec why "$BLOB" write '$TMP/new'
    prints "to allow it: --rw '\$TMP'"
}

@test "a launch that is refused is not said to have met no denial" {
    bullec tool --ro "$OUTSIDE/file" -o "$BLOB"
    rm "$OUTSIDE/file"
    exits 4 bulle trace --blob "$BLOB" --suggest mine.toml -- true
    says "the command did not start"
    never_mentions "no denial"
    [[ ! -e mine.toml ]]
    exits 4 bulle trace --blob "$BLOB" --json -- true
    json '.launch_refused and .denials == []'
}

@test "why does not count the host's processes and devices, or what /proc links to, as a bubble's" {
    touch "$TOP/conf"
    bullec --bubble "$TOP/conf" -o "$BLOB" -- sh
    local path
    for path in "/proc/$$/cmdline" /dev/kmsg; do
        [[ -e $path ]] || continue
        exits 1 bullec why "$BLOB" read "$path"
        never_mentions "to allow it"
    done
    exits 1 bullec why "$BLOB" read "/proc/self/root$OUTSIDE/file"
    works bullec why "$BLOB" write /proc/self/cwd/new
    works bullec why "$BLOB" read /proc/cpuinfo
    works bullec why "$BLOB" write /dev/null
}

@test "a lock is not advised to be made beforehand, which would block its owner" {
    exits 255 bulle trace git --suggest - -- git config --global a.b c
    says "create ~/.gitconfig.lock (git): add --rw ~  $GOOD_REASON"
    never_mentions '+'
}

@test "the advice for a new terminal works" {
    local command=(python3 -c 'import os; os.openpty()')
    exits 1 bulle trace python -- "${command[@]}"
    says 'add --private, or the profile "pty"  [pty can open your other terminals too]'
    works bulle python,pty -- "${command[@]}"
    needs_namespaces
    works bulle python --private -- "${command[@]}"
}

@test "the private view is mentioned where it is the remedy, and only there" {
    needs_namespaces
    local script note='the profile "private" may do'
    for script in 'mktemp -p /tmp' 'mktemp -p ~' 'mkdir ~/.tool' 'ls / .. ../..'; do
        run ! --separate-stderr bulle trace tool -- sh -c "$script"
        says "$note"
        works bulle tool,private -- sh -c "$script"
    done
    touch ~/notes
    for script in 'cat ~/notes' 'tee ~/notes </dev/null' 'mkdir ~/.tool; true'; do
        run --separate-stderr bulle trace tool -- sh -c "$script"
        says "denied: "
        never_mentions "$note"
    done
    exits 1 bulle trace -s workspace-write -- mkdir ~/.tool
    never_mentions "$note"
}

@test "without user namespaces, a direct connection is not said to lack an option" {
    load ../island
    make_island_without_namespaces
    local host
    for host in one.test:80 203.0.113.7:80; do
        exits 7 on_island bulle trace tool --allow-host "$host" -- curl -s --noproxy '*' "http://$host/file"
        says "denied: connect 203.0.113.7:80 (curl): without user namespaces it must use the proxy variables"
        never_mentions --allow-host
        works on_island bulle tool --allow-host "$host" -- curl -fs "http://$host/file"
    done
    exits 1 on_island bulle trace claude -- mkdir ~/.tool
    says 'it needs user namespaces, see "bulle doctor"'
}

@test "in a view, a directory that only leads to what is wanted is not advised" {
    needs_namespaces
    local command=(sh -c 'test -d ~/a; test -d ~/a/b/c && test -d ~/a/b || test -d ~/a/b')
    mkdir -p ~/a/b/c
    exits 1 bulle trace tool,private --json -- "${command[@]}"
    json '[.denials[].advice | select(contains("~/a"))] == ["--ro ~/a/b/c"]'
    works bulle tool,private --ro ~/a/b/c -- "${command[@]}"
}

@test "a program that sets its locale meets no denial under tool" {
    LANG=C.UTF-8 works bulle trace tool -- cat /dev/null
    says "the trace saw no denial"
}

@test "a hole is named" {
    needs_namespaces
    touch kept
    exits 1 bulle trace --protect kept -- "$PROBE" write kept
    says "denied: write $WORK/kept (probe): drop the --protect of"
}

@test "--json has standard output to itself, unless there is -o" {
    exits 7 bulle trace --json tool -- sh -c 'echo spoken; cat ../outside/file; exit 7'
    says spoken
    json --arg path "$OUTSIDE/file" '.exit_code == 7 and .launch_refused == false and
        any(.denials[]; . ==
        {action: "read", subject: $path, programs: ["cat"], count: 1, advice: "--ro \($path)", sensitive: false})'
    works bulle trace --json -o report tool -- echo spoken
    prints_exactly spoken
    says_nothing
    jq -e '.exit_code == 0' report
    exits 1 bulle trace -o "$TOP/report" tool -- cat "$OUTSIDE/file"
    never_mentions "denied: read"
    grep -qF "denied: read $OUTSIDE/file (cat)" "$TOP/report"
}

@test "a report's directory is settled before the run" {
    exits 5 bulle trace -o missing/report tool -- touch ran
    says "cannot write missing/report"
    [[ ! -e ran ]]
    mkdir out
    works bulle trace -o out/file --suggest out/new tool -- sh -c 'mv out was && ln -s ../outside out'
    [[ $(<"$OUTSIDE/file") == secret && ! -e $OUTSIDE/new && -s was/file && -s was/new ]]
}

@test "--blob, with -C and another command" {
    bullec tool -o "$BLOB" -- cat "$OUTSIDE/file"
    exits 1 bulle trace --blob "$BLOB"
    says "denied: read $OUTSIDE/file (cat)"
    touch mine
    exits 1 bulle trace --blob "$BLOB" -C "$OUTSIDE" -- cat file "$WORK/mine"
    prints_exactly secret
    says "denied: read $WORK/mine (cat)"
    exits 2 bulle trace --blob "$BLOB" --ro "$OUTSIDE"
    says "cannot change a blob"
    exits 2 bulle trace tool -C "$OUTSIDE" -- true
    says "-C goes with --blob"
}

@test "a blob that cannot run here is refused as it is untraced" {
    bullec --target macos offline -o "$BLOB"
    run --separate-stderr bulle-exec "$BLOB" -- /bin/true
    ((status != 0))
    local expected=$status
    exits "$expected" bulle trace --blob "$BLOB" -- /bin/true
    never_mentions "tracing filter"
}

@test "a suggestion is portable, grants nothing by itself, and works once installed" {
    local command=(sh -c 'cat ~/.rc; helper abi; echo x >~/.history; echo x >>~/.cache/app/log')
    mkdir -p ~/.cache/app "$TOP/bin"
    touch ~/.rc ~/.cache/app/log
    cp "$PROBE" "$TOP/bin/helper"
    PATH=$TOP/bin:$PATH
    exits 2 bulle trace tool,offline --suggest "$TOP/mine.toml" -- "${command[@]}"
    says "nothing was granted"
    denied bulle tool,offline -- "${command[@]}"
    works cat "$TOP/mine.toml"
    prints '"?$HOME/.rc"'
    prints '"?which:helper"'
    prints '"?+$HOME/.history"'
    prints '"?$CACHE/app/log"'
    never_mentions "$TOP"
    works bulle profiles install "$TOP/mine.toml"
    works bulle mine -- "${command[@]}"
    says_nothing
}

@test "siblings are folded, but not into home, a root or credentials" {
    mkdir -p ~/notes ~/.config/gh
    local files=(~/notes/{a,b} ~/{a,b} ~/.config/{a,b})
    touch "${files[@]}" ~/.config/gh/hosts.yml
    exits 1 bulle trace tool --suggest "$TOP/mine.toml" -- cat "${files[@]}"
    run grep -o '"?$.*"' "$TOP/mine.toml"
    prints_exactly "$(printf '"?$%s"\n' CONFIG/{a,b} HOME/{a,b,notes})"
}

@test "odd names reach neither the terminal nor the profile as syntax" {
    local odd=(~/'a "b" $c*,d' ~/$'e\nrw = ["x"]\e[2J')
    touch "${odd[@]}"
    exits 1 bulle trace tool -o report --suggest "$TOP/mine.toml" -- cat "${odd[@]}"
    run -1 grep -e $'\e' -e '^rw' report "$TOP/mine.toml"
    works bulle profiles install "$TOP/mine.toml"
    works bulle mine -- cat "${odd[0]}"
}

@test "the exit status is the command's" {
    exits 42 bulle trace tool -- sh -c 'exit 42'
    exits 143 bulle trace tool -- sh -c 'kill -TERM $$'
    exits 133 bulle trace tool -- sh -c 'ulimit -c 0; kill -TRAP $$'
    exits 159 bulle trace tool -- sh -c 'ulimit -c 0; kill -SYS $$'
    exits 127 bulle trace tool -- no-such-program
}

@test "a signal to the tracer reaches the command, and the report still comes" {
    local tracer status=0
    mkfifo up
    bulle trace tool -o report -- sh -c 'trap "exit 9" TERM; cat ../outside/file; echo >up; while :; do sleep 0.05; done' 3>&- &
    tracer=$!
    echo "$tracer" >>"$TOP/started"
    read -r <up
    kill "$tracer"
    wait "$tracer" || status=$?
    ((status == 9))
    grep -q outside/file report
}

@test "what the command leaves behind dies with the tracer" {
    # The pipe ends only when the sleep that holds it has.
    works timeout 20 sh -c 'bulle trace tool -- sh -c "sleep 60 &" | cat'
}

# job FLAGS: stop, continue and interrupt a traced shell and its child.
job() {
    script listen 'import os, signal' \
        'def suspend(*_): os.write(1, b"<tidied>\n"); os.kill(os.getpid(), signal.SIGSTOP)' \
        'signal.signal(signal.SIGTSTP, suspend)' 'os.write(1, b"<ready>\n")' \
        'while True: os.write(1, b"<got " + os.read(0, 99))'
    PS1='prompt: ' works on_terminal expect:prompt: \
        "send:bulle trace tool $1 -- sh -c 'cat ../outside/file; python3 listen; true'\\n" \
        'expect:<ready>' 'send:\x1a' expect:Stopped expect:prompt: 'send:echo "<$?>"\n' 'expect:<148>' \
        'send:fg\n' expect:listen 'send:on\n' 'expect:<got on' 'send:\x03' \
        "expect:denied: read $OUTSIDE/file" expect:prompt: 'send:exit 0\n' -- bash --norc --noediting -i
    prints '<tidied>'
}

@test "Ctrl-Z, fg and Ctrl-C" {
    job ""
}

@test "Ctrl-Z, fg and Ctrl-C under a supervisor" {
    needs_supervisor
    job "--timeout 1m"
}

@test "an interactive shell has job control" {
    works on_terminal expect:inner: 'send:sh -c "echo up\\$?; exec cat"\n' expect:up0 'send:\x1a' expect:Stopped \
        expect:inner: 'send:kill -9 %1; wait; exit 0\n' 'send:exit 0\n' -- \
        bulle trace tool,terminal --env PS1=inner: -- bash --norc --noediting -i
}

@test "with no shell above, a command that is stopped can be continued" {
    works timeout 20 setsid -w bulle trace tool -- sh -c \
        '(until grep -q "^State:.[tT]" /proc/$$/status; do :; done; sleep 0.3; while kill -CONT $$; do sleep 0.1; done) & kill -STOP $$'
}

@test "supervised runs" {
    needs_supervisor
    exits 1 on_terminal -- bulle trace tool,offline --timeout 1m -- cat "$OUTSIDE/file"
    prints "denied: read $OUTSIDE/file (cat)"
    never_mentions "$POINTER"
    never_mentions bulle-supervisor
    exits 124 bulle trace tool --timeout 100ms -- sleep 60
}

@test "a pid namespace, and the proxy" {
    needs_namespaces
    needs curl
    BULLE_TEST_ABI=2 exits 1 "$SOURCE/build/testing/bulle" trace tool,offline --timeout 1m -- cat ../outside/file
    says "denied: read $OUTSIDE/file (cat)"
    BULLE_TEST_ABI=2 exits 1 on_terminal -- "$SOURCE/build/testing/bulle" trace tool --timeout 1m -- false
    never_mentions "$POINTER"
    serve "$OUTSIDE"
    works bulle trace tool --allow-host "127.0.0.1:$PORT" -- curl -fsS --noproxy '' "http://127.0.0.1:$PORT/file"
    prints_exactly secret
}

@test "where tracing is forbidden, it says why and runs nothing" {
    exits 3 bulle trace tool --rox "$BUILD" -- bulle trace tool -- touch ran
    says "tracing is not permitted here"
    says "another trace is attached"
    [[ ! -e ran ]]
}

@test "the policy is as strict as it is untraced" {
    local action untraced
    serve .
    for action in "read $OUTSIDE/file" "write $OUTSIDE/file" "remove $OUTSIDE/file" "exec /bin/true" \
        "send stream $PORT" "send datagram $PORT" "send mptcp $PORT" "send pair $OUTSIDE/s" \
        "call io_uring_setup" "call keyctl" "call TIOCSTI" "descriptor 7"; do
        # shellcheck disable=SC2086 # an action and its arguments
        set -- offline -- "$PROBE" $action
        exits 1 bulle "$@" 7</dev/null
        untraced=$stderr
        exits 1 bulle trace "$@" 7</dev/null
        says "$untraced"
    done
    set -- tool -- sh -c 'ls /proc/self/fd; grep -E "^(Sig[BI]|Cap|NoNew)" /proc/self/status; env'
    works bulle "$@"
    untraced=$output
    works bulle trace -o report "$@"
    prints_exactly "$untraced"
}

@test "a supervised run that fails on a terminal points to bulle trace, once" {
    needs_supervisor
    exits 1 on_terminal -- bulle --timeout 1m -- /bin/false
    prints "$POINTER"
    ((${#lines[@]} == 1))
    works on_terminal -- bulle --timeout 1m -- /bin/true
    prints_exactly ""
    exits 124 on_terminal -- bulle --timeout 100ms -- /bin/sleep 60
    never_mentions "$POINTER"
}

@test "a supervised run that fails adds nothing when standard error is not a terminal" {
    needs_supervisor
    exits 1 bulle --timeout 1m -- /bin/false
    says_nothing
    exits 1 on_terminal -- sh -c 'bulle --timeout 1m -- /bin/false 2>errors'
    [[ -f errors && ! -s errors ]]
}

@test "an unsupervised run that fails adds nothing" {
    exits 1 bulle -- /bin/false
    says_nothing
}

@test "a suggestion names the options that it lacks, and none of their values" {
    works bulle trace -s read-only --env NAME=value --suggest - -- true
    prints "# Left out, as options of the run: --env --sandbox"
    says "give them again: --env --sandbox"
    never_mentions value
    never_mentions "profiles install"
    works bulle trace -p tool --suggest - -- true
    never_mentions options
}

@test "a stored blob that can rewrite itself is refused under --strict" {
    bullec tool -o inside.blob -- true
    works bulle trace --blob inside.blob
    says "rewrite this blob"
    exits 4 bulle trace --blob inside.blob --strict
    says "rewrite this blob"
    works bulle trace --blob <(cat inside.blob)
}

@test "--suggest writes the refused hosts into the profile, which then works" {
    needs curl
    load ../island
    make_island
    fetch='curl -fsS http://one.test/file && curl -fsS --noproxy "*" http://a.dns.test/file'
    run on_island bulle trace tool --allow-host many.test,private.test --suggest found.toml -- \
        sh -c "${fetch/&&/;}; curl -s http://private.test"
    prints "denied: look up a.dns.test (bulle-proxy): add --allow-host a.dns.test"
    works cat found.toml
    prints $'allow_host = [\n    "a.dns.test",\n    "many.test",\n    "one.test:80",\n    "private.test",\n]'
    prints "# Left out, as probably denied for good reason: connect private.test:80"
    bulle profiles install found.toml
    works on_island bulle found -- sh -c "$fetch"
}
