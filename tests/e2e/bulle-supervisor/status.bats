#!/usr/bin/env bats
# --status-fd and --fresh-tmp.
# shellcheck disable=SC2016 # for the sandboxed shell

load ../helpers

# reports STATUS PROGRAM ARGUMENT...: leaves the events in $output, as one list.
reports() {
    exits "$1" bash -c 'exec "$0" --status-fd 7 "$@" 7>&1 >/dev/null' "${@:2}"
    output=$(jq -s . <<<"$output")
}

@test "the command's own exit 4 is told from a refusal" {
    bullec tool -o "$BLOB"
    reports 4 bulle-exec "$BLOB" -- sh -c 'exit 4'
    json --arg digest "$(sha256sum <"$BLOB" | cut -c1-64)" 'map(.event) == ["started", "exited"]
        and all(.schema == 1) and .[0].digest == $digest
        and (.[1] | [.status, .exit_code, .signal, .timed_out, .out_of_memory, .error]) == [4, 4, null, false, false, null]'
    echo damage >>"$BLOB"
    reports 4 bulle-exec "$BLOB" -- true
    json 'length == 1 and .[0].event == "refused" and .[0].status == 4 and (.[0].message | test("bytes after the end"))'
}

@test "a refusal at any stage is one event, and its text stays JSON" {
    bullec tool -o "$BLOB"
    odd=$'"\\\xff\n'
    while read -r code words; do
        read -ra words <<<"$words"
        reports "$code" "${words[@]//ODD/$odd}"
        json --argjson code "$code" 'map([.event, .status]) == [["refused", $code]]'
    done <<END
2 bulle nonesuch -- true
2 bulle tool --nonesuch -- true
127 bulle tool -- nonesuch
2 bulle-exec --nonesuch $BLOB
4 bulle-exec ODD
4 bulle-exec --cwd ODD $BLOB -- true
127 bulle-exec $BLOB -- ODD
126 bulle-exec $BLOB -- $OUTSIDE/file
END
}

@test "a signal, a timeout and the use of resources" {
    reports 143 bulle tool -- sh -c 'kill -TERM $$'
    json '.[1] | [.status, .exit_code, .signal] == [143, null, 15]'
    reports 124 bulle tool --timeout 0.1s -- sleep 60
    json '.[1] | .timed_out and .status == 124 and .wall_microseconds >= 99000'
    reports 0 bulle tool -- dd if=/dev/zero of=/dev/null bs=64M count=4
    json '.[1] | .peak_memory_bytes > 60e6 and .user_microseconds + .system_microseconds > 0'
}

@test "a refused host is reported while the command still runs" {
    needs curl
    needs_namespaces
    mkfifo events go
    bulle --status-fd 7 tool --allow-host one.test -- sh -c 'curl -s https://two.test https://two.test; read -r _ <go' \
        7>events 2>errors 3>&- &
    { read -r _ && read -r output && echo >go && read -r last; } <events
    wait $!
    json '[.event, .host, .port, .private_address] == ["denied", "two.test", 443, null]'
    output=$last json '.event == "exited" and .denied_count == 2'
    run ! grep denied: errors
}

@test "the command cannot write to it, by its number or through /proc" {
    reports 0 bulle tool -- sh -c 'for to in /dev/fd/7 /proc/$PPID/fd/7; do echo forged >$to; done; echo forged >&7; true'
    json 'map(.event) == ["started", "exited"]'
    works bulle tool --keep-fd 7 -- sh -c 'echo kept >&7' 7>kept
    [[ $(<kept) == kept ]]
    reports 2 bulle tool --keep-fd 7 -- true
    says "for the status"
    works bulle --status-fd 7 tool -- true 7>status
    says "can write $WORK/status, and so forge the status"
    works bulle --status-fd 7 tool -- true 7>"$OUTSIDE/status"
    says_nothing
}

@test "a descriptor that is closed, read-only or a standard one is refused" {
    for number in 1 7 8 x; do
        exits 2 bulle --status-fd $number tool -- touch started 7<"$OUTSIDE/file" 8>&-
    done
    [[ ! -e started ]]
}

@test "a reader that has gone does not stop the run" {
    works bash -c 'exec 7> >(exit); wait $!; bulle --status-fd 7 tool -- echo ran'
    prints_exactly ran
}

@test "if the keeper is killed, the status says that the sandbox failed" {
    mkfifo events
    bulle --status-fd 7 tool -- sleep 60 7>events 2>/dev/null 3>&- &
    { read -r _ && kill -KILL "$(pgrep -P $!)" && read -r output; } <events
    json '.event == "exited" and .status == 5 and (.error | test("supervisor"))'
}

fresh_directories() {
    find "$TMPDIR"/bulle-*/fresh -mindepth 1
}

@test "each run's fresh $TMP is its own" {
    bullec tool --fresh-tmp -o "$BLOB"
    mkfifo up down
    bulle-exec "$BLOB" -- sh -c 'echo mine >"$TMP/file"; echo "$TMP" >up; read -r _ <down' 3>&- &
    read -r first <up
    denied bulle-exec "$BLOB" -- cat "$first/file"
    denied bulle tool -- cat "$first/file"
    bulle clean --all
    [[ $(<"$first/file") == mine ]]
    echo >down
    wait $!
    [[ -z $(fresh_directories) ]]
    bulle tool -- sh -c 'echo shared >"$TMP/file"'
    works bulle tool -- sh -c 'cat "$TMP/file"'
}

@test "it is removed however the run ends, and whatever was left in it" {
    profile job 'inherits = "tool"' 'fresh_tmp = true'
    mess='cd "$TMP"; ln -s "$0" link; mkdir -p shut/in $(printf "d/%.0s" $(seq 300)); chmod 0 shut/in shut .'
    works bulle job -- sh -c "$mess; (while :; do mkdir -p \"\$TMP/again\"; done) >/dev/null 2>&1 &" "$OUTSIDE"
    exits 137 bulle job -- sh -c "$mess; kill -KILL \$\$" "$OUTSIDE"
    exits 124 bulle job --timeout 0.2s -- sh -c "$mess; sleep 60" "$OUTSIDE"
    exits 4 bulle job --cwd missing -- true
    [[ -z $(fresh_directories) && -f $OUTSIDE/file ]]
}

@test "also when bulle is killed, and by the next run when its keeper is too" {
    mkfifo up
    for victims in front both; do
        bulle tool --fresh-tmp -- sh -c 'touch "$TMP/file"; echo $$ >up; exec sleep 60' 3>&- &
        read -r command <up
        keeper=$(pgrep -P $!)
        [[ $victims == front ]] || kill -STOP "$keeper"
        kill -KILL $!
        [[ $victims == front ]] || kill -KILL "$keeper" "$command"
        timeout 20 tail --pid "$keeper" -s 0.02 -f /dev/null
        [[ $victims == front ]] || { [[ $(fresh_directories) ]] && bulle tool --fresh-tmp -- true; }
        [[ -z $(fresh_directories) ]]
    done
}

@test "a launch that is refused after the directory was made leaves none" {
    bullec tool --fresh-tmp --param "in=ro:$OUTSIDE" -o "$BLOB"
    exits 4 bulle-exec --with in=/etc "$BLOB" -- true
    [[ -z $(fresh_directories) ]]
}

@test "it works in the private view, and giving it up is wider" {
    needs_namespaces
    works bulle tool --private --fresh-tmp -- sh -c 'touch "$TMP/file" && echo "$TMP"'
    [[ $output == */fresh/* && ! -e $output ]]
    bullec tool --fresh-tmp -o old.blob
    bullec tool -o new.blob
    exits 1 bullec diff old.blob new.blob
    works bullec diff new.blob old.blob
}
