# shellcheck shell=bash
# Each audit command on the claude blob, and how diff grows with the number of rules.

"$BUILD/bullec" claude -o "$TOP/claude.blob" -- true
"$BUILD/bullec" claude,offline -o "$TOP/offline.blob" -- true
"$BUILD/bullec" claude --portable -o "$TOP/portable.blob" -- true

enter 'dump' bullec dump "$TOP/claude.blob"
enter 'dump --json' bullec dump --json "$TOP/claude.blob"
enter 'dump --bpf' bullec dump --bpf "$TOP/claude.blob"
enter 'why read' bullec why "$TOP/claude.blob" read /usr/bin/true
enter 'why syscall' bullec why "$TOP/claude.blob" syscall ioctl
enter 'diff, against claude,offline' bullec diff "$TOP/claude.blob" "$TOP/offline.blob"
enter 'check' bullec check "$TOP/claude.blob"
enter 'link' bullec link "$TOP/portable.blob" -o -
race $((ROUNDS / 10 + 1))

# many FILE COUNT FLAGS: every rule differs between the two blobs, so diff has all of them to print.
many() {
    cp "$TOP/claude.blob" "$1"
    python3 "$SOURCE/tests/tools/edit_blob.py" "$1" "
del sections['FROM']
sections['PATH'] = [Record(flags=$3, data=b'srv/%03d/project-%d/data' % (i % 997, i)) for i in range($2)]"
}

for count in 1000 10000 100000; do
    many "old-$count" $count 3
    many "new-$count" $count 1
    enter "diff, $count rules each" bullec diff "old-$count" "new-$count"
done
race $((ROUNDS / 100 + 1))
