#!/usr/bin/env bats
# A supervised command behaves as it would with no sandbox, and leaves nothing behind.
# shellcheck disable=SC2016,SC2317 # inner shells expand these, and `alike` calls each session

load ../helpers

# Writes launchers that take a command: `bare`, `native`, and `old`, which stands in for Linux 6.1
# and so uses a pid namespace. $WAYS has the sandboxed ones that work here. Runs are in $WORK/run.
prepare() {
    local policy="tool,terminal '$WORK/run' --timeout \${LIMIT:-1m} \$FLAGS"
    mkdir run
    script bare '#!/bin/bash' "cd '$WORK/run' && exec \"\$@\""
    script native '#!/bin/bash' "exec '$BUILD/bulle' $policy -- \"\$@\""
    script old '#!/bin/bash' "BULLE_TEST_ABI=2 exec '$BUILD/testing/bulle' $policy -- \"\$@\""
    WAYS=()
    bulle doctor --json | jq -e .timeout.available >/dev/null && WAYS+=(./native)
    unshare -Urpf --mount-proc true 2>/dev/null && WAYS+=(./old)
    ((${#WAYS[@]})) || skip "nothing here can end a process tree"
    # Reports each signal named, until it reads a line.
    script run/listen 'import os, select, signal, sys' \
        'def note(number, _): os.write(1, f"<{signal.Signals(number).name}>\n".encode())' \
        'for name in sys.argv[1:]: signal.signal(signal.Signals[name], note)' \
        'os.write(1, b"<ready>\n")' \
        'while sys.argv[1:] and not select.select([0], [], [], 0.05)[0]: pass' \
        'print(f"<read {input()}, {os.get_terminal_size().columns} wide>")'
}

processes_of_the_run() {
    find /proc/[0-9]*/cwd -maxdepth 0 -lname "$WORK/run" 2>/dev/null | cut -d/ -f3
}

nothing_is_left() {
    [[ -z $(processes_of_the_run) ]]
}

# alike EXPECTED FUNCTION: with each launcher in $RUN, it prints these <facts> and no others.
alike() {
    local shown
    for RUN in ./bare "${WAYS[@]}"; do
        shown=$(RUN=$RUN "$2" 2>&1) || true
        [[ $(grep -o '<[^<>$]*>' <<<"$shown" | tr -d '\n') == "$1" ]] ||
            contains "$RUN: $shown" "just $1"
        eventually nothing_is_left
    done
}

# in_shell STEP...: types at an interactive shell, then leaves it.
in_shell() {
    PS1='prompt: ' on_terminal resize:24x80 expect:prompt: "$@" 'send:exit 0\n' -- \
        bash --norc --noediting -b -i
}

STATUS='send:echo "<$?>"\n'

# Starts a command in the background as $FRONT, and waits until it has made the file `up`.
start() {
    rm -f run/up
    "$@" 3>&- &
    FRONT=$!
    echo "$FRONT" >>"$TOP/started"
    eventually test -e run/up
}

@test "a timeout gives 124 and ends a child that called setsid and ignores TERM" {
    prepare
    for way in "${WAYS[@]}"; do
        rm -f run/up
        LIMIT=1s exits 124 "$way" sh -c 'trap "" TERM; setsid sh -c ": >up; exec sleep 60" & wait'
        says "timed out"
        [[ -e run/up ]]
        nothing_is_left
    done
}

@test "a timeout sends TERM to the whole tree first" {
    prepare
    script run/polite 'trap "echo $1; exit" TERM' 'sleep 60 & wait'
    for way in "${WAYS[@]}"; do
        LIMIT=1s exits 124 "$way" sh -c 'setsid sh polite child & exec sh polite main'
        prints child
        prints main
    done
}

@test "the tree ends when the main command exits" {
    prepare
    for way in "${WAYS[@]}"; do
        exits 7 "$way" sh -c 'mkfifo up; setsid sh -c "echo >up; exec sleep 60" & read x <up; rm up; exit 7'
        says_nothing
        nothing_is_left
    done
}

@test "killing either supervising process ends the run" {
    prepare
    for way in "${WAYS[@]}"; do
        start "$way" sh -c 'setsid sleep 60 & : >up; wait'
        (($(processes_of_the_run | wc -l) == 4))
        kill -KILL "$FRONT"
        eventually nothing_is_left

        start "$way" sh -c 'setsid sleep 60 & : >up; wait'
        kill -KILL "$(pgrep -P "$FRONT")"
        wait "$FRONT" || (($? == 5))
        nothing_is_left
    done
}

@test "exit statuses and deaths by signal are the command's" {
    prepare
    session() {
        local ending
        for ending in 'exit 0' 'exit 143' 'exit 255' 'kill -'{TERM,KILL,SEGV,PIPE,40}' $$'; do
            python3 -c 'import subprocess, sys; print(f"<{subprocess.call(sys.argv[1:])}>")' \
                "$RUN" sh -c "ulimit -c 0; $ending"
        done
    }
    alike '<0><143><255><-15><-9><-11><-13><-40>' session
    for way in "${WAYS[@]}"; do
        exits 127 "$way" ./absent
        exits 126 "$way" "$WORK/run"
    done
}

@test "a signal sent to the process that was started reaches the command" {
    prepare
    session() {
        local name
        for name in HUP TERM USR1 ALRM WINCH; do
            start "$RUN" sh -c "trap 'echo \"<$name>\"; kill -KILL \$!; exit 9' $name; sleep 60 & : >up; wait"
            kill "-$name" "$FRONT"
            wait "$FRONT" || echo "<$?>"
        done
    }
    alike '<HUP><9><TERM><9><USR1><9><ALRM><9><WINCH><9>' session
}

@test "a command that stops itself is continued through the process that was started" {
    prepare
    session() {
        python3 -c '
import os, signal, subprocess, sys
child = subprocess.Popen(sys.argv[1:], process_group=0).pid
for send in os.kill, os.killpg, os.kill:
    print(f"<stopped {os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1])}>", flush=True)
    send(child, signal.SIGCONT)
os.waitpid(child, 0)' "$RUN" sh -c 'for n in 1 2 3; do kill -TSTP $$; echo "<$n>"; done'
    }
    alike '<stopped True><1><stopped True><2><stopped True><3>' session
}

@test "ignored and blocked signals are inherited" {
    prepare
    local inherit=(env --default-signal "--ignore-signal=HUP,CHLD" --block-signal=USR1)
    local report=(grep -E '^Sig(Ign|Blk)' /proc/self/status) expected
    expected=$("${inherit[@]}" ./bare "${report[@]}")
    for way in "${WAYS[@]}"; do
        works "${inherit[@]}" "$way" "${report[@]}"
        prints_exactly "$expected"
    done
}

@test "closed standard descriptors stay closed" {
    prepare
    script run/open 'for n in 0 1 2 3 4 5 6; do [ -e /proc/self/fd/$n ] && open=$open$n; done' \
        'echo "<open $open>" >result'
    session() {
        exec 3>&- 4>&- 5>&- 6>&-
        "$RUN" sh open <&- && cat run/result
        "$RUN" sh open >&- && cat run/result
        "$RUN" sh open <&- >&- 2>&- && cat run/result
    }
    alike '<open 12><open 02><open >' session
}

@test "a pipe ends when the command closes it, and not when the run does" {
    prepare
    mkfifo run/seen
    session() {
        "$RUN" sh -c 'echo "<out>"; exec >&-; read x <seen; echo "<$x>" >&2' |
            { cat && echo end | timeout 20 tee run/seen >/dev/null; }
        FLAGS='--keep-fd 7' "$RUN" sh -c 'echo "<kept>" >&7; exec 7>&-; read x <seen; echo "<$x>" >&2' 7>&1 >/dev/null |
            { cat && echo end | timeout 20 tee run/seen >/dev/null; }
    }
    alike '<out><end><kept><end>' session
}

@test "only a kept descriptor reaches the command, which is still confined" {
    prepare
    for way in "${WAYS[@]}"; do
        FLAGS='--keep-fd 7' works "$way" sh -c 'cat <&7' 7<"$OUTSIDE/file"
        prints_exactly secret
        FLAGS='--keep-fd 8' exits 2 "$way" sh -c 'cat <&7' 7<"$OUTSIDE/file" 8</dev/null
        says "Bad file descriptor"
        denied "$way" cat "$OUTSIDE/file"
    done
}

@test "without bulle-supervisor, only a blob that needs it is refused" {
    mkdir "$TOP/alone"
    cp "$BUILD"/{bulle,bulle-exec} "$TOP/alone"
    exits 3 "$TOP/alone/bulle" --timeout 1m -- touch ran
    says "$TOP/alone/bulle-supervisor"
    [[ ! -e ran ]]
    works "$TOP/alone/bulle" --nofile 64 -- touch ran
}

@test "without bulle-proxy, only a blob that lists hosts is refused" {
    needs_namespaces
    mkdir "$TOP/alone"
    cp "$BUILD"/{bulle,bulle-exec,bulle-supervisor} "$TOP/alone"
    exits 3 "$TOP/alone/bulle" --allow-host one.test -- touch ran
    says "$TOP/alone/bulle-proxy"
    [[ ! -e ran ]]
    works "$TOP/alone/bulle" loopback -- touch ran
}

@test "Ctrl-C, Ctrl-\\ and a resize each arrive once" {
    prepare
    session() {
        in_shell 'send:$RUN python3 listen SIGINT SIGQUIT SIGWINCH\n' 'expect:<ready>' \
            'send:\x03' 'expect:<SIGINT>' 'send:\x1c' 'expect:<SIGQUIT>' \
            resize:30x99 'expect:<SIGWINCH>' 'send:on\n' expect:prompt: "$STATUS"
    }
    alike '<ready><SIGINT><SIGQUIT><SIGWINCH><read on, 99 wide><0>' session
}

@test "Ctrl-C and Ctrl-\\ end a command that does not catch them" {
    prepare
    script run/nap 'import signal, time' 'signal.signal(signal.SIGINT, signal.SIG_DFL)' \
        'print("<ready>", flush=True)' 'time.sleep(60)'
    session() {
        in_shell 'send:ulimit -c 0; $RUN python3 nap\n' 'expect:<ready>' 'send:\x03' expect:prompt: \
            "$STATUS" 'send:$RUN python3 nap\n' 'expect:<ready>' 'send:\x1c' expect:Quit "$STATUS"
    }
    alike '<ready><130><ready><131>' session
}

@test "Ctrl-C reaches a command that makes itself a process group, as timeout(1) does" {
    prepare
    session() {
        in_shell 'send:$RUN timeout 60 sh -c "echo up$?; exec sleep 60"\n' expect:up0 'send:\x03' \
            expect:prompt: "$STATUS"
    }
    alike '<130>' session
}

@test "Ctrl-Z stops the job, bg runs it until it reads, and fg gives it the terminal" {
    prepare
    session() {
        in_shell 'send:$RUN python3 listen\n' 'expect:<ready>' 'send:\x1a' expect:Stopped "$STATUS" \
            'send:bg\n' expect:Stopped 'send:jobs -l | grep -q "tty input"\n' "$STATUS" 'expect:<0>' \
            'send:fg\n' expect:listen 'send:on\n' 'expect:wide>' "$STATUS"
    }
    alike '<ready><148><0><read on, 80 wide><0>' session
}

@test "a timeout ends a stopped job" {
    prepare
    for way in "${WAYS[@]}"; do
        LIMIT=2s works in_shell "send:$way"' sh -c "echo up$?; exec sleep 60"\n' expect:up0 \
            'send:\x1a' expect:Stopped 'expect:timed out' 'expect:Exit 124'
        nothing_is_left
    done
}

@test "a hang-up reaches the command, whether or not a shell leads the session" {
    prepare
    script run/hold 'trap "trap \"\" HUP; echo \"<HUP>\" >result; exit 9" HUP' 'echo up' 'while :; do sleep 0.1; done'
    session() {
        on_terminal expect:up hang_up: -- "$RUN" sh hold || echo "<$?>"
        cat run/result && rm run/result
        on_terminal 'send:$RUN sh hold\n' expect:up hang_up: -- bash --norc --noediting -i
        eventually test -s run/result && cat run/result && rm run/result
    }
    alike '<9><HUP><HUP>' session
}

@test "an interactive shell as the command has job control" {
    prepare
    session() {
        in_shell 'send:$RUN env PS1=inner$?: bash --norc --noediting -i\n' expect:inner0: \
            'send:python3 listen SIGINT\n' 'expect:<ready>' 'send:\x03' 'expect:<SIGINT>' \
            'send:\x1a' expect:Stopped expect:inner0: 'send:fg\n' expect:listen 'send:on\n' \
            'expect:wide>' 'send:exit 7\n' expect:prompt: "$STATUS"
    }
    alike '<ready><SIGINT><read on, 80 wide><7>' session
}

@test "a script has the terminal back after an interactive shell" {
    prepare
    session() {
        on_terminal expect:inner: 'send:exit\n' expect:back 'send:on\n' -- \
            sh -c '$RUN env PS1=inner: sh -i; echo back; read x; echo "<read $x>"'
    }
    alike '<read on>' session
}

@test "a policy that hides /proc does not hide the command's processes from the supervisor" {
    needs_namespaces
    prepare
    for way in "${WAYS[@]}"; do
        FLAGS="--hide /proc" exits 0 timeout -s KILL 10 "$way" \
            sh -c '! test -e /proc/self && { sleep 20 >/dev/null 2>&1 & }'
        nothing_is_left
        FLAGS="--hide /proc" LIMIT=200ms exits 124 timeout -s KILL 10 "$way" sleep 20
        nothing_is_left
    done
}

@test "a fresh temporary directory is removed although the policy hides /proc" {
    needs_namespaces
    exits 0 bulle tool --hide /proc --fresh-tmp -- sh -c 'echo >"$TMPDIR/file" && echo "$TMPDIR"'
    [[ $output == /* && ! -e $output ]]
}
