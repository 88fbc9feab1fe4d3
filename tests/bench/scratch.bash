# shellcheck shell=bash
# Starting a scratch, up to its command's first output, against git clone. Then pulling one.

# make_origin NAME FILES: files of 8 KiB, a hundred to a directory, in one packed commit.
make_origin() {
    git init -q "$1"
    for ((i = 0; i < $2 / 100; i++)); do
        mkdir "$1/$i"
        head -c 600K /dev/urandom | base64 | split -n r/100 - "$1/$i/"
    done
    git -C "$1" add .
    git -C "$1" -c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit -qm files
    git -C "$1" repack -adq --window=0
    # git reads again every file that is as new as the index.
    sleep 1
    git -C "$1" status >/dev/null
}

# until_output FILE COMMAND...: appends the microseconds until the command's first line.
until_output() {
    local start=${EPOCHREALTIME/./}
    "${@:2}" 2>"$TOP/errors" </dev/null | { read -r && echo $((${EPOCHREALTIME/./} - start)) >>"$1"; } ||
        { cat "$TOP/errors" && false; }
}

plain_clone() {
    git clone -q --no-hardlinks "$1" clone && echo
}

median() {
    sort -n "$1" | awk '{ times[NR] = $1 } END { print times[int((NR + 1) / 2)] / 1000 }'
}

# compare ORIGIN LABEL
compare() {
    rm -f clone.times scratch.times
    for ((round = 0; round < ROUNDS / 100 + 1; round++)); do
        until_output clone.times plain_clone "$1"
        rm -rf clone
        until_output scratch.times "$BUILD/bulle" scratch tool "./$1" -- echo
    done
    awk -v label="$2" -v clone="$(median clone.times)" -v scratch="$(median scratch.times)" \
        'BEGIN { printf "  %-28s clone %8.1f ms, scratch %8.1f ms, %.2fx\n", label, clone, scratch, scratch / clone }'
}

for files in 100 5000; do
    make_origin "origin$files" "$files"
    compare "origin$files" "$files files, clean"
    echo edited | tee -a "origin$files"/0/a? >"origin$files/new"
    compare "origin$files" "$files files, 27 changed"
done

# timed FILE COMMAND...: appends the microseconds that the command takes.
timed() {
    local start=${EPOCHREALTIME/./}
    "${@:2}" >/dev/null 2>"$TOP/errors" || { cat "$TOP/errors" && false; }
    echo $((${EPOCHREALTIME/./} - start)) >>"$1"
}

# usage COMMAND...: the processor time of all its processes, and the memory of the largest.
usage() {
    python3 -c 'import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{(used.ru_utime + used.ru_stime) * 1000:.0f} ms of CPU, {used.ru_maxrss // 1024} MiB")' "$@"
}

# pull_and_undo LABEL: of the one scratch, against git status in the origin, which is here.
pull_and_undo() {
    rm -f "$TOP"/{status,pull,undo}.times
    sync
    for ((round = 0; round < ROUNDS / 300 + 2; round++)); do
        timed "$TOP/status.times" git status
        timed "$TOP/pull.times" "$BUILD/bulle" scratch pull
        timed "$TOP/undo.times" "$BUILD/bulle" scratch undo
    done
    printf '  %-36s pull %6.0f ms, undo %6.0f ms, git status %4.0f ms, a pull uses %s\n' "$1" "$(median "$TOP/pull.times")" \
        "$(median "$TOP/undo.times")" "$(median "$TOP/status.times")" "$(usage "$BUILD/bulle" scratch pull)"
    "$BUILD/bulle" scratch undo 2>/dev/null
}

in_clone() {
    (cd "$HOME"/.local/state/bulle/scratch/*/* && "$@")
}

make_origin large 50000
cd large || exit
git config user.name bench && git config user.email bench@example.com
"$BUILD/bulle" scratch tool --scratch-keep -- true 2>/dev/null
in_clone sed -i 1d {0..9}/aa
pull_and_undo '10 of 50,000 changed'
in_clone sed -i 1d {0..499}/a{a,b}
pull_and_undo '1,000 of 50,000 changed'
in_clone git -c gc.auto=0 commit -qam changed
pull_and_undo '1,000 of 50,000 committed'
sed -i '$d' {0..499}/a{a,b}
pull_and_undo '1,000 of 50,000 changed on both sides'
"$BUILD/bulle" scratch wipe 2>/dev/null

cd ../origin100 || exit
"$BUILD/bulle" scratch tool -- sh -c 'head -c 128M /dev/zero | tee 1 2 3 >4' 2>/dev/null </dev/null
pull_and_undo '4 new files of 128 MiB'
"$BUILD/bulle" scratch wipe 2>/dev/null
