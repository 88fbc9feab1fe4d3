#!/usr/bin/env bats
# Parameters: what a launch can fill them with, and what the audit makes of them.
# shellcheck disable=SC2016 # for the sandboxed shell

load ../helpers

# compile OPTION...: a blob with the parameters in and out, both within $JOBS.
compile() {
    JOBS=$OUTSIDE/jobs
    mkdir -p "$JOBS"/{one,two}
    echo first >"$JOBS/one/file"
    echo second >"$JOBS/two/file"
    bullec tool,offline --no-workspace --param "in=ro:$JOBS" --param "out=rw:$JOBS" "$@" -o "$BLOB"
}

grants_only_what_is_given() {
    works bulle-exec --with "in=$JOBS/one" --with "out=$JOBS/two" "$1" -- cp "$JOBS/one/file" "$JOBS/two/copy"
    [[ $(<"$JOBS/two/copy") == first ]]
    out_of_reach bulle-exec "$1" -- cat "$JOBS/one/file"
    out_of_reach bulle-exec --with "in=$JOBS/one" "$1" -- cat "$JOBS/two/file"
    denied bulle-exec --with "in=$JOBS/one" "$1" -- touch "$JOBS/one/new"
}

@test "a parameter grants the paths that a launch gives, with its rights, and nothing else" {
    compile
    grants_only_what_is_given "$BLOB"
    works bulle-exec --with "in=$JOBS/one/file" --with "in=$JOBS//two/./" "$BLOB" -- cat "$JOBS"/{one,two}/file
    works bulle-exec --with "in=$JOBS" "$BLOB" -- cat "$JOBS/two/file"
}

@test "so it does under a supervisor, beside a hole, in the private view and after linking" {
    needs_namespaces
    for option in --timeout=1m "--hide=$OUTSIDE/file" --private; do
        compile "$option"
        grants_only_what_is_given "$BLOB"
    done
    compile --portable
    bullec link "$BLOB" -o linked.blob
    grants_only_what_is_given linked.blob
}

@test "a hole inside a given path holds" {
    needs_namespaces
    compile --hide "?$OUTSIDE/jobs/*/file"
    denied bulle-exec --with "out=$JOBS/one" "$BLOB" -- cat "$JOBS/one/file"
    works bulle-exec --with "out=$JOBS/one" "$BLOB" -- touch "$JOBS/one/new"
}

@test "a path is taken byte for byte, and a relative one starts at the current directory" {
    compile
    for name in 'a,$HOME' '*' $'new\nline' $'\xff=?+~'; do
        mkdir "$JOBS/$name"
        works bulle-exec --with "out=$JOBS/$name" "$BLOB" -- touch "$JOBS/$name/made"
        denied bulle-exec --with "out=$JOBS/$name" "$BLOB" -- cat "$JOBS/one/file"
    done
    cd "$JOBS"
    works bulle-exec -C "$WORK" --with in=one "$BLOB" -- cat "$JOBS/one/file"
}

@test "a path outside the bound, through a link or .., or missing, is refused, as is an unknown name" {
    compile
    mkdir "$JOBS-other"
    ln -s two "$JOBS/link"
    ln -s ../.. "$JOBS/one/up"
    while IFS='|' read -r code given cause; do
        exits "$code" bulle-exec --with "$given" "$BLOB" -- echo started
        says "$cause"
        [[ -z $output ]]
    done <<END
4|in=$OUTSIDE|outside the parameter's bound
4|in=$JOBS-other|outside the parameter's bound
4|in=$JOBS/link|leads through a symlink
4|in=$JOBS/one/up/file|leads through a symlink
4|in=$JOBS/one/../two|cannot hold ".."
4|in=$JOBS/three|No such file
2|i=$JOBS/one|no such parameter
2|in=|expected NAME=PATH
2|in|expected NAME=PATH
END
    bullec tool -o "$BLOB"
    exits 2 bulle-exec --with "in=$JOBS" "$BLOB" -- true
}

@test "10,000 paths in one launch" {
    compile --timeout 1m
    cd "$JOBS"
    seq 10001 | xargs touch
    mapfile -t given < <(seq -f --with=in=%g 10000)
    works bulle-exec "${given[@]}" -C "$WORK" "$BLOB" -- sh -c 'cd "$0" && seq 10000 | xargs cat' "$JOBS"
    denied bulle-exec "${given[@]}" -C "$WORK" "$BLOB" -- cat "$JOBS/10001"
}

@test "a bound does not stand in for a grant that the command needs" {
    bullec --param all=rox:/ -o "$BLOB" -- /bin/echo ran
    works bulle-exec "$BLOB"
    prints_exactly ran
}

@test "a profile declares them, below a root that each launch binds" {
    profile job 'inherits = "tool"' '[params]' 'data = { rights = "ro", within = "~/data" }'
    bullec job -o "$BLOB"
    one=$TOP/other/data/one
    mkdir -p "$one"
    HOME=$TOP/other works bulle-exec --with "data=$one" "$BLOB" -- ls "$one"
    HOME=$TOP/other works bulle --config "$CONFIG" job --with "data=$one" -- ls "$one"
    works bulle show --config "$CONFIG" --json job
    json '.parameters == [{name: "data", rights: "ro", within: "$HOME/data"}]'
}

@test "a malformed declaration is refused with its line" {
    for line in 'in = "ro"' 'in = { rights = "ro" }' 'in = { rights = "read", within = "/srv" }' \
        'in = { rights = "ro", within = "/srv/*" }' 'in = { rights = "ro", witin = "/srv" }' \
        '"a b" = { rights = "ro", within = "/srv" }' 'in = { rights = "ro", within = "which:sh" }'; do
        profile job '[params]' "$line"
        exits 2 bullec job -o "$BLOB"
        says job.toml:2
    done
    exits 2 bullec -s read-only --param out=rw:/srv -o "$BLOB"
    says "read-only allows no writing"
    exits 2 bullec --target macos --param in=ro:/srv -o "$BLOB"
    ln -s "$OUTSIDE" planted
    exits 4 bullec --param in=ro:planted -o "$BLOB"
    says "a command could have made"
}

@test "dump, why and check count the whole bound" {
    mkdir "$HOME/.ssh"
    bullec offline --param 'in=ro:~' --param "out=rw:$TOP" -o "$BLOB" 2>/dev/null
    works bullec dump "$BLOB"
    prints 'ro  $HOME (parameter in'
    works bullec why "$BLOB" write "$OUTSIDE/file"
    prints "parameter out"
    echo 'never_read = ["~/.ssh"]' >never.toml
    exits 1 bullec check --assert never.toml "$BLOB"
    prints "is violated"
    prints credentials-readable
    prints policy-writable
}

@test "a wider bound, more rights, or a plain grant in its place is wider" {
    bullec offline --param "in=ro:$OUTSIDE" -o old.blob
    for option in "--param=in=ro:$TOP" "--param=in=rw:$OUTSIDE" "--ro=$OUTSIDE/file"; do
        bullec offline "$option" -o new.blob 2>/dev/null
        exits 1 bullec diff old.blob new.blob
    done
    bullec offline --param "other=ro:$OUTSIDE/below" -o new.blob
    works bullec diff old.blob new.blob
    bullec offline --ro "$OUTSIDE" -o new.blob
    works bullec diff new.blob old.blob
    bullec offline -o new.blob
    exits 1 bullec diff new.blob old.blob
}
