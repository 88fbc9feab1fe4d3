#!/usr/bin/env bats
# The manual names everything in the tables that the programs read.

load ../helpers

# names_in FILE PATTERN: the pattern's group, from each line of a source file that has it.
names_in() {
    sed -nE "s/$2.*/\\1/p" "$SOURCE/$1" | sort -u
}

# documents PREFIX NAMES PAGE...: each name is a word of the pages, on a line that starts with PREFIX.
documents() {
    local name text missing=
    [[ -n $2 ]] || contains "" "any row of the table"
    text=$(cd "$SOURCE/man" && grep -h "^$1" "${@:3}")
    for name in $2; do
        grep -qE -- "(^|[ [])$name(\$|[] .])" <<<"$text" || missing+=" $name"
    done
    [[ -z $missing ]] || contains "${*:3}" "$missing"
}

@test "every option has an entry" {
    # mdoc supplies the first dash.
    documents '\.It .*Fl ' "$(names_in compiler/cli/options.c '^ *\{"-(-[a-z-]+)",')" bulle.1 bullec.1 bulle-bubble.1 bulle-gate.1 bulle-trace.1
    documents '\.It Fl ' "$(names_in compiler/cli/options.c "^ *\\{\"[a-zA-Z-]+\", '(.)',")" bulle.1 bullec.1 bulle-bubble.1 bulle-gate.1 bulle-trace.1
}

@test "every subcommand is in the synopsis" {
    documents '\.Cm ' "$(names_in compiler/cli/options.c '.*= \{"bullec?", "([a-z]+)",')" bulle.1 bullec.1
}

@test "every option of the stub has an entry" {
    documents '\.It Fl ' "$(names_in stub/exec/arguments.c '.*, "-(-?[a-zA-Z][a-z-]*)"\)')" bulle-exec.1
}

@test "every key and resolver of a profile is described" {
    documents '.*Ic ' "$(names_in compiler/source/schema.c '^ *\{"([a-z_]+)",')" bulle-profile.5 bulle-audit.7
    documents '' "$(names_in compiler/resolve/tools.c '^ *\{"([a-z]+:[a-z-]+)",')" bulle-profile.5
}

@test "every section of a blob is specified" {
    documents '\.It Sy ' "$(grep -oE '\{"[A-Z]{4}"' "$SOURCE/stub/blob/blob.c" | tr -d '{"')" bulle-blob.5
}

@test "a name that the manual lacks is noticed" {
    run -1 documents '\.It .*Fl ' '-ro -r' bulle.1
    prints 'no " -r" in'
}
