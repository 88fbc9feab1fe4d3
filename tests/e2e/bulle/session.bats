#!/usr/bin/env bats
# bulle session.
# shellcheck disable=SC2016,SC2154 # the sandboxed shell expands these; bats sets stderr

load ../helpers
load ../island

# start POLICY...: the session "one", which ends with the test.
start() {
    works "${BULLE:-bulle}" session start one --owner $$ "$@"
}

inside() {
    bulle session run one "$@"
}

# at ABI COMMAND...: as on a kernel with that Landlock ABI.
at() {
    BULLE_TEST_ABI=$1 BULLE=$BUILD/testing/bulle "${@:2}"
}

# Leaves a process that has left its session and ignores SIGTERM, and holds the pipe "alive" open.
leave_a_daemon() {
    [[ -p alive ]] || mkfifo alive
    exec 7<>alive
    works inside -- sh -c 'setsid sh -c "trap \"\" TERM; echo; exec sleep 600" >alive 2>&1 &' 7>&-
    read -r _ <&7
    exec 8<alive 7>&-
}

address() {
    echo "bulle-session/$UID/$(printf %s "$HOME" | sha256sum | cut -c1-12)/one"
}

await_free_name() {
    while grep -q "@$(address)" /proc/net/unix; do sleep 0.02; done
}

has_no_process_left() {
    timeout 20 cat <&8
}

@test "a command gets the caller's streams, directory, umask and variables, and gives its status" {
    start tool --env WORD
    mkdir below
    cd below
    umask 027
    WORD=hello OTHER=no exits 7 inside -- sh -c 'cat; echo "$PWD $WORD$OTHER $(umask)"; echo wrong >&2; exit 7' <<<input
    prints_exactly $'input\n'"$WORK/below hello 0027"
    says wrong
    inside -- sh -c 'echo reopened >/dev/stdout' >"$OUTSIDE/output"
    [[ $(<"$OUTSIDE/output") == reopened ]]
    works inside --keep-fd 7 --cwd .. -- sh -c 'cat <&7; pwd' 7<"$OUTSIDE/file"
    prints_exactly $'secret\n'"$WORK"
    denied inside -- cat "$OUTSIDE/file" "$OUTSIDE/output"
    exits 143 inside -- sh -c 'kill -TERM $$'
    exits 127 inside -- nonesuch
}

@test "from a directory that was removed, a command does not run in the workspace instead" {
    start tool
    mkdir build && cd build && rmdir "$WORK/build"
    for option in --quiet --cwd=.; do
        exits 4 inside "$option" -- touch made
        says "current directory, which has been removed"
    done
    exits 4 bulle gate --confine=claude-code tool -- "$WORK" '' 'touch made'
    says "current directory, which has been removed"
    [[ ! -e $WORK/made ]]
    works inside --cwd "$WORK" -- touch made
}

@test "a link to a descriptor of the launch leads neither the directory nor the program past a hole" {
    needs_namespaces
    printf '#!/bin/sh\necho uncovered\n' >hidden
    cp /bin/echo program
    local policy=(tool --rwx "$WORK" --hide hidden --hide program) number
    start "${policy[@]}"
    for number in {3..9}; do
        ln -sfn "/proc/self/fd/$number" link
        bulle "${policy[@]}" --cwd link -- cat hidden || true
        bulle "${policy[@]}" -- link/program uncovered || true
        inside --cwd link -- cat hidden || true
        inside -- link/program uncovered || true
    done >"$TOP/seen" 2>/dev/null
    ln -sfn "/proc/self/fd/0$WORK" link
    bulle "${policy[@]}" --cwd link -- cat hidden <&- >>"$TOP/seen" || true
    bulle "${policy[@]}" -- link/program uncovered <&- >>"$TOP/seen" || true
    [[ ! -s $TOP/seen ]]
    mkdir plain
    cp hidden program plain
    ln -sfn plain link
    works inside --cwd link -- cat hidden
    works bulle "${policy[@]}" -- link/program uncovered
    bulle "${policy[@]}" --cwd link -- cat hidden <&-
}

@test "a command that the session's timeout ends is told so" {
    start tool --timeout 1s
    run --separate-stderr inside -- sleep 20
    ((status != 5)) || skip "the session ended before the command could start"
    ((status == 124))
    says "timed out after 1s"
}

@test "it has only its own descriptors, and can rename between directories" {
    start tool
    works inside -- sh -c 'ls /proc/$$/fd; mkdir a b; touch a/file; python3 -c "import os; os.rename(\"a/file\", \"b/file\")"'
    prints_exactly $'0\n1\n2'
}

@test "a server that one command starts is reached and stopped by the next, and by no one else" {
    needs curl python3
    needs_namespaces
    for abi in 4 6 99; do
        at $abi start tool,loopback
        works inside -- sh -c 'python3 -m http.server 3000 >/dev/null 2>&1 & echo $! >server'
        works inside -- curl -fsS --retry 50 --retry-connrefused --retry-max-time 20 localhost:3000/server
        exits 7 bulle tool,loopback -- curl -s localhost:3000
        works inside -- sh -c 'kill $(cat server)'
        run ! inside -- kill -0 $$
        works bulle session stop one
    done
}

@test "the private view and the holes are made once, and stop tells what appeared" {
    needs_namespaces
    repository
    echo hidden >.env
    start tool,private,guard
    works inside -- sh -c 'echo kept >/tmp/file; touch .envrc'
    works inside -- cat /tmp/file
    missing inside -- cat "$OUTSIDE/file"
    denied inside -- cat .env
    denied inside -- touch .git/hooks/pre-commit
    works bulle session stop one
    says ".envrc appeared during the run"
}

@test "other launches share a session's kept home" {
    needs_namespaces
    start tool,private
    works timeout 20 bulle tool,private -- sh -c 'echo kept >~/file'
    works inside -- sh -c 'cat ~/file'
    prints_exactly kept
}

@test "a command hears once what became of the holes, and why the session ended" {
    needs_namespaces
    repository
    start tool,git,guard
    works inside -- touch .envrc
    says ".envrc appeared during the run"
    run --separate-stderr inside -- git remote add other /other
    says "repeat that git command outside the sandbox"
    works inside -- true
    says_nothing
    mkfifo started
    (read -r _ <started && cp -a .git copy && mv .git old && mv copy .git) 3>&- &
    exits 5 inside -- sh -c 'echo >started; sleep 20'
    says "was replaced and could not be guarded again"
}

@test "a command that ends just as a hole is lost ends with the session, and hears why once" {
    needs_namespaces
    mkdir app && touch app/.env
    start tool,guard
    keeper=$(pgrep -P "$(bulle session list --json | jq '.sessions[0].pid')")
    kill -STOP "$keeper"
    rm -r app && mkdir app && touch app/.env
    (eventually test -e ran && sleep 0.1; kill -CONT "$keeper") 3>&- &
    exits 5 inside -- touch ran
    (($(grep -c "could not be guarded again" <<<"$stderr") == 1))
}

@test "a list of hosts holds, and the command that was refused hears of it" {
    make_island
    works on_island bulle session start one --owner $$ tool --allow-host a.dns.test
    works on_island bulle session run one -- curl -fsS --noproxy '*' http://a.dns.test/file
    says_nothing
    for _ in {1..5}; do
        exits 22 on_island bulle session run one -- curl -fs http://one.test/file
        says "add --allow-host one.test:80"
    done
}

@test "so it does without user namespaces, and with a secret" {
    make_island_without_namespaces
    export API_KEY=a-value-that-stays-outside
    works on_island bulle session start one --owner $$ tool --env COPY --secret API_KEY@one.test:443 --allow-host a.dns.test
    works on_island bulle session run one -- curl -fsS http://a.dns.test/file
    exits 7 on_island bulle session run one -- curl -fsS --noproxy '*' http://203.0.113.7/file
    COPY=$API_KEY works on_island bulle session run one -- env
    prints API_KEY=
    never_mentions "$API_KEY"
}

@test "signals reach the command, and killing its stand-in kills it" {
    start tool
    mkfifo up
    bulle session run one -- sh -c 'trap "exit 9" TERM; echo >up; sleep 600 & wait' 3>&- &
    read -r _ <up
    kill -TERM $!
    wait $! || (($? == 9))
    bulle session run one -- sh -c 'exec >up; echo; exec sleep 600' 3>&- &
    exec 8<up
    read -r _ <&8
    kill -KILL $!
    has_no_process_left
}

@test "under nohup, a command survives a hang-up" {
    start tool
    works nohup bulle session run one -- sh -c 'kill -HUP $$; echo survived'
    prints_exactly survived
    exits 129 env --default-signal=HUP bulle session run one -- sh -c 'kill -HUP $$'
}

@test "a command does not start with the two signals of glibc's threads ignored" {
    start tool
    works inside -- grep SigIgn /proc/self/status
    (((16#${output##*[[:space:]]} & 3 << 31) == 0))
}

@test "a caller that ignores Ctrl-Z is not stopped by it, and one that ignores SIGCHLD passes that on" {
    start tool
    # In a process group of its own, since an orphaned one cannot be stopped.
    works perl -MPOSIX -e '
        $SIG{TSTP} = "IGNORE";
        my $caller = open(my $output, "-|") or do { setpgrp; exec @ARGV };
        <$output>;
        kill $_, $caller for qw(TSTP WINCH);
        waitpid $caller, WUNTRACED;
        POSIX::_exit(${^CHILD_ERROR_NATIVE} != 0)' \
        bulle session run one -- sh -c 'trap "exit 0" WINCH; sleep 600 >/dev/null 2>&1 & echo; wait'
    works env --ignore-signal=CHLD bulle session run one -- env --list-signal-handling true
    says CHLD
}

@test "a command is told why its caller's directory is missing from the private view" {
    needs_namespaces
    start tool,private
    works inside -- true
    exits 4 env -C "$OUTSIDE" bulle session run one -- true
    says "a private view has only what is granted"
}

@test "a command reaches the Unix socket of another, and one outside only if that is granted" {
    needs_namespaces
    needs_abi 9
    cat >socket.pl <<'END'
use IO::Socket::UNIX;
my ($role, $path) = @ARGV;
my $socket = IO::Socket::UNIX->new($role => $path, $role eq "Local" ? (Listen => 9) : ())
    or die "$!\n";
exit if $role eq "Peer" or fork;
close STDOUT, close STDERR;
select undef, undef, undef, 0.1 while -e $path;
END
    mkdir "$OUTSIDE/sockets"
    perl socket.pl Local "$OUTSIDE/sockets/granted" 3>&-
    perl socket.pl Local "$OUTSIDE/sockets/other" 3>&-
    for own in --private=true:/tmp/own --private=false:own; do
        start tool,offline "${own%:*}" --rox /usr --ro "$OUTSIDE/sockets" --unix "$OUTSIDE/sockets/granted"
        works inside -- perl socket.pl Local "${own#*:}"
        works inside -- perl socket.pl Peer "${own#*:}"
        works inside -- perl socket.pl Peer "$OUTSIDE/sockets/granted"
        denied inside -- perl socket.pl Peer "$OUTSIDE/sockets/other"
        works bulle session stop one
    done
    rm -r "$OUTSIDE/sockets"
}

@test "stopping it ends every process, on each kernel" {
    for abi in 4 6 99; do
        at $abi start tool
        leave_a_daemon
        works bulle session stop one
        has_no_process_left
        exits 5 inside -- true
        says "there is no session one"
        says "as git checkout may do"
    done
}

@test "so does the death of its owner, its supervisor, or its timeout" {
    for victim in owner supervisor keeper none; do
        sleep 600 3>&- &
        echo $! >>"$TOP/started"
        works bulle session start one --owner $! tool --timeout "$([[ $victim == none ]] && echo 2s || echo 1h)"
        leave_a_daemon
        case $victim in
        owner) kill -KILL $! ;;
        supervisor) kill -KILL "$(bulle session list --json | jq '.sessions[0].pid')" ;;
        keeper) kill -KILL "$(pgrep -P "$(bulle session list --json | jq '.sessions[0].pid')")" ;;
        esac
        has_no_process_left
        await_free_name
    done
}

@test "one that is ending is said to have ended, though its socket is still there" {
    start tool
    front=$(bulle session list --json | jq '.sessions[0].pid')
    keeper=$(pgrep -P "$front")
    kill -STOP "$keeper"
    kill -KILL "$front"
    eventually test ! -e "/proc/$front/exe"
    run --separate-stderr inside -- true
    grep -q "@$(address)" /proc/net/unix
    kill -CONT "$keeper"
    ((status == 5))
    says "there is no session one"
}

@test "no sandboxed command can use, stop or list a session, though it may read all and use sockets" {
    for abi in 2 4 6 99; do
        at $abi start tool
        for words in "run one -- touch reached" "stop one"; do
            # shellcheck disable=SC2086 # several words
            at $abi exits 5 "$BUILD/testing/bulle" -s danger-full-access -- bulle session $words
        done
        at $abi works "$BUILD/testing/bulle" -s danger-full-access -- bulle session list
        [[ -z $output && ! -e reached ]]
        works inside -- true
        works bulle session stop one
    done
}

@test "a request with no token, or a wrong one, starts nothing and leaves the session well" {
    start tool
    works python3 - "$(address)" <<'END'
import socket, sys
def connect():
    peer = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    peer.connect("\0" + sys.argv[1])
    return peer
silent = [connect() for _ in range(200)]
for message in bytes(32), b"x", bytes(5000):
    peer = connect()
    peer.send(message)
    assert peer.recv(1) == b""
END
    works inside -- true
}

@test "a session that a sandboxed command started is not taken for ours" {
    mkfifo up down
    bulle -s danger-full-access -- sh -c 'bulle session start one --owner $$ tool && bulle session run one -- echo own >up; read -r _ <down' 3>&- &
    read -r output <up
    prints_exactly own
    exits 5 inside -- true
    says "not ours to use"
    echo >down
}

@test "a session is not started where /proc cannot be read, since nobody could stop it" {
    local script='"$0" session start one --owner $$ --blob policy && "$0" session stop one'
    bullec default -o policy
    exits 3 bulle default --rox "$BUILD" --rox /usr -- sh -c "$script" "$BUILD/bulle"
    says "--ro /proc"
    works bulle default --rox "$BUILD" --rox /usr --ro /proc -- sh -c "$script" "$BUILD/bulle"
}

@test "a start that is refused leaves the name free at once" {
    needs_namespaces
    ln -s . link
    # shellcheck disable=SC2016 # for the inner shell
    local script='for _ in $(seq 20); do bulle session start one "$@"; echo $?; done | sort -u'
    works sh -c "$script" sh tool --private --param "in=ro:$WORK" --with in=link
    prints_exactly 4
    says "leads through a symlink"
}

@test "a session is not started where /proc is that of another pid namespace" {
    unshare -Ucpf --mount-proc true || skip "needs a pid namespace with its own /proc"
    local script='bulle session start one tool && bulle session stop one'
    exits 3 unshare -Ucpf sh -c "$script"
    says "another pid namespace"
    works unshare -Ucpf --mount-proc sh -c "$script"
}

@test "a command cannot trace or read the launcher, and cannot stall it" {
    for abi in 4 99; do
        at $abi start tool
        denied inside -- sh -c 'cat /proc/$PPID/environ'
        denied inside -- sh -c 'ls -l /proc/$PPID/fd/0'
        works inside -- sh -c 'kill -TERM $PPID; kill -STOP $PPID'
        works inside -- sh -c 'cat /proc/$$/environ >/dev/null'
        exits 5 inside -- sh -c 'kill -KILL $PPID; sleep 600'
        await_free_name
    done
}

@test "it starts from a blob, with its parameters, and reports a status" {
    bullec tool --param "in=ro:$OUTSIDE" -o "$BLOB" -- cat "$OUTSIDE/file"
    start --blob "$BLOB" --with "in=$OUTSIDE/file"
    works inside --status-fd 7 7>"$TOP/status"
    prints_exactly secret
    works jq -s . "$TOP/status"
    json --arg digest "$(sha256sum <"$BLOB" | cut -c1-64)" 'map(.event) == ["started", "exited"] and .[0].digest == $digest'
    works bulle session list --json
    json --argjson owner $$ '.sessions | map([.name, .owner, .workspace]) == [["one", $owner, env.PWD]]'
    HOME=$TOP works bulle session list
    [[ -z $output ]]
}

@test "mistakes are refused with their cause" {
    start tool
    while IFS='|' read -r code words cause; do
        # shellcheck disable=SC2086 # several words
        exits "$code" bulle session $words
        says "$cause"
    done <<END
5|start one tool|there is a session one already
2|start a/b tool|a session's name
2|start two tool -- true|go with "bulle session run"
5|start two tool --owner 4194999|cannot watch the owner
4|start two --blob $OUTSIDE/file|not a policy blob
2|run one --ro /etc -- true|set when it starts
2|run one --keep-fd 77 -- true|expected an open descriptor
2|run one|stores no command
4|run one --cwd missing -- true|cannot start in
5|stop two|there is no session two
2|stop|usage
END
}

@test "a user's profile named session keeps its meaning" {
    profile session 'inherits = "tool"' 'default_app = "echo mine"'
    works bulle session
    prints_exactly mine
    works bulle session -- echo given
    start tool
}

@test "a session starts and runs a command for a caller with closed streams" {
    works sh -c 'exec "$@" <&- >&- 2>&-' sh bulle session start one --owner $$ tool
    exits 7 sh -c 'exec "$@" <&- >&- 2>&-' sh bulle session run one -- sh -c 'echo lost || exit 7'
}

@test "a command is refused if the session cannot listen for its signals" {
    # The launcher watches its signals and its listener, and then the client, twice.
    works strace -f -o "$TOP/calls" -e trace=epoll_ctl -e inject=epoll_ctl:error=ENOMEM:when=5 sh -c '
        bulle session start one --owner $$ tool
        bulle session run one -- touch first
        bulle session run one -- touch second
        bulle session stop one'
    says "cannot start the command"
    [[ ! -e first && -e second ]]
}
