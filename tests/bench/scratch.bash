# shellcheck shell=bash
# Starting a scratch, up to its command's first output, against the git clone inside it.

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
