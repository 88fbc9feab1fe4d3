#!/usr/bin/env bats
# bullec dump, and what every audit command does with a stranger's blob.
# shellcheck disable=SC2016 # the entries are bulle's to expand
# shellcheck disable=SC2030,SC2031 # a helper runs in the subshell of the test that calls it

load ../helpers

# each_command CHECK FILE: calls CHECK with every command line that reads the file.
each_command() {
    local words
    for words in dump 'dump --json' 'dump --bpf' check 'check --format json' 'check --format sarif' \
        'check --format github' "diff $TOP/plain.blob" "diff --json $TOP/plain.blob" "diff $2" \
        "link -o $TOP/linked.blob"; do
        # shellcheck disable=SC2086
        "$1" bullec $words "$2"
    done
    for words in "read $OUTSIDE/file" 'connect localhost:1' 'env ODD' 'syscall mount'; do
        # shellcheck disable=SC2086
        "$1" bullec why "$2" $words
    done
}

@test "the listing has the grants, literals, command and kernel needs, without the sources" {
    profile mine "ro = [\"$OUTSIDE\"]" 'rw = ["+~/made/"]' 'env = ["LD_PRELOAD=/x.so", "GIVEN"]'
    GIVEN=hidden works bullec mine -o "$BLOB" -- true 'a b'
    rm -r "$CONFIG"
    works bullec dump "$BLOB"
    grep -qE "^  ro  \\??$OUTSIDE +# mine$" <<<"$output"
    for text in '+$HOME/made/' 'set LD_PRELOAD=/x.so' 'pass GIVEN' "command: true 'a b'" 'network: none' \
        'those of the standard filter' 'Linux 5.13' 'open on older kernels:' 'closed by Linux 6.12'; do
        prints "$text"
    done
    never_mentions hidden
}

@test "the order of the flags does not show" {
    bullec --ro /etc --ro "$OUTSIDE" --env B --env A -o one.blob
    bullec --ro "$OUTSIDE" --ro /etc --env A --env B -o two.blob
    works bullec dump one.blob
    prints_exactly "$(bullec dump two.blob)"
}

@test "--json has the blob's content, and no key that the manual lacks" {
    profile mine 'rw = ["+~/made/"]' 'ro = ["/etc/host*"]' 'env = ["A=1"]'
    bullec mine --portable -o "$BLOB" -- true
    works bullec dump --json "$BLOB"
    json --arg sum "$(sha256sum <"$BLOB")" '.schema == 1 and .sha256 == $sum[:64] and .linked == false'
    json '.network == "none" and .command == ["true"] and .workspace == null'
    json '.rules | any(.path == "$HOME/made" and .root == "$HOME" and .relative == "made" and
        .rights == "rw" and .create == "directory" and .origins[0].line == 1)'
    json '.deferred | any(.kind == "entry" and .text == "/etc/host*" and .rights == "ro")'
    json '.environment | any(.action == "set" and .name == "A" and .value == "1")'
    json '.filters[0] | .from_abi == 1 and (.refused | any(.call == "bpf" and .action == "EPERM"))'
    for key in $(jq -r '[.. | objects | keys[]] | unique[]' <<<"$output"); do
        grep -qE "Ic (.* )?$key( |$)" "$SOURCE/man/bulle-audit.7" || contains "the manual" "$key"
    done
}

@test "--bpf names the calls, and the summary follows the instructions and not a label" {
    bullec offline -o "$BLOB"
    works bullec dump --bpf "$BLOB"
    grep -qE '^  [0-9]{4}  j[a-z]+ +[0-9]+ \(ioctl\) \?' <<<"$output"
    prints "socket: EPERM"
    edit_blob "$BLOB" 'for r in sections["SCMP"]: r.data = struct.pack("<HBBI", 6, 0, 0, 0x7fff0000)'
    works bullec dump "$BLOB"
    prints "network: full"
    never_mentions EPERM
}

# allow_sockets_of FAMILY PROTOCOL: puts that exception before each filter of $BLOB.
allow_sockets_of() {
    edit_blob "$BLOB" "
steps = [(0x20, 0, 0, 0), (0x15, 0, 7, 41), (0x20, 0, 0, 4), (0x15, 0, 5, 0xC000003E), (0x20, 0, 0, 16),
         (0x15, 0, 3, $1), (0x20, 0, 0, 32), (0x15, 0, 1, $2), (6, 0, 0, 0x7fff0000)]
code = b''
for step in steps: code += struct.pack('<HBBI', *step)
for r in sections['SCMP']: r.data = code + r.data"
}

@test "a blob is offline with the netlink socket for routes, and with no other" {
    local socket
    for socket in '16 0 none' '16 15 full' '2 0 full'; do
        bullec --target linux-x86_64 offline -o "$BLOB"
        allow_sockets_of "${socket%% *}" "$(cut -d ' ' -f 2 <<<"$socket")"
        works bullec dump "$BLOB"
        prints "network: ${socket##* }"
    done
}

@test "listing addresses is named as open where the network is otherwise narrowed" {
    local listing="listing the machine's network addresses" policy
    for policy in offline 'network --bind-port 8080'; do
        # shellcheck disable=SC2086 # several words
        bullec $policy -o "$BLOB"
        works bullec dump "$BLOB"
        prints "$listing"
    done
    bullec loopback -o "$BLOB"
    works bullec dump "$BLOB"
    never_mentions "$listing"
}

refused_with_offset() {
    exits 4 "$@"
    says "at offset "
}

@test "damage gives exit 4 and an offset" {
    bullec -o "$TOP/plain.blob"
    head -c 100 "$TOP/plain.blob" >short
    { cat "$TOP/plain.blob" && echo; } >long
    LC_ALL=C sed 's/PATH/PATh/' "$TOP/plain.blob" >changed
    cp "$TOP/plain.blob" jump
    edit_blob jump 'sections["SCMP"][0].data = struct.pack("<HBBI", 5, 0, 0, 99)'
    for file in short long changed jump /dev/null /dev/zero; do
        each_command refused_with_offset $file
    done
}

ends_in_order() {
    run "$@"
    [[ $status == [014] ]] || contains "$output" "exit 0, 1 or 4 from $*, not $status"
}

@test "a blob for another system crashes nothing" {
    bullec -o "$TOP/plain.blob"
    cp "$TOP/plain.blob" other
    edit_blob other 'sections["TRGT"][0].kind ^= 1'
    each_command ends_in_order other
    edit_blob other 'sections["TRGT"][0].kind = 2; del sections["NETW"], sections["SCMP"]'
    each_command ends_in_order other
}

stays_text() {
    ends_in_order "$@"
    if LC_ALL=C grep -qP '[\x01-\x08\x0b-\x1f\x7f\xff]|\xc2\x9b|\xe2\x80\xae|^::stop' <<<"$output"; then
        contains "$(cat -v <<<"$output")" "only text from $*"
    fi
    [[ $* != *json* && $* != *sarif* ]] || json .
}

@test "text from a blob stays text" {
    bullec -o "$TOP/plain.blob"
    bullec --ro "$OUTSIDE" --env ODD=1 -o odd -- true
    edit_blob odd '
odd = b"\x1b[2J\r\n::stop-commands::x\xff\xc2\x9b\xe2\x80\xae"
sections["PATH"].append(Record(root=2, flags=3, data=b".ssh/" + odd))
sections["ENVR"][0].data += odd
sections["ENVR"].append(Record(data=odd + b"_TOKEN"))
sections["CMND"][0].data += odd
for r in sections["FROM"]:
    if r.kind == 0: r.data = odd + b"=" + odd
    else: r.value |= 1 << 32'
    works bullec dump odd
    prints '\x1b[2J'
    each_command stays_text odd
}

@test "misuse is exit 2" {
    bullec -o "$BLOB"
    exits 2 bullec dump
    exits 2 bullec dump --json --bpf "$BLOB"
    exits 2 bullec dump "$BLOB" "$BLOB"
}
