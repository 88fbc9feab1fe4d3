#!/usr/bin/env bats
# Every kind of file that users write: as editors save it, and past the limits.
# shellcheck disable=SC2154 # bats sets stderr

load ../helpers

KINDS=(profile config dotenv bubble rules)

# Sets $FILE to a clean sample of the kind, and $READER to a command whose output depends on it.
sample() {
    rm -rf "$CONFIG"
    mkdir -p "$CONFIG/profiles"
    FILE=$TOP/input
    case $1 in
    profile)
        FILE=$CONFIG/profiles/p.toml READER=(bulle p -- printenv A)
        printf '%s\n' '# café' 'env = ["A=é b"]' >"$FILE"
        ;;
    config)
        FILE=$CONFIG/config.toml READER=(bulle -- printenv A)
        printf '%s\n' '[defaults]' 'env = ["A=é b"]' >"$FILE"
        ;;
    dotenv)
        READER=(bulle --env-file "$FILE" -- printenv A)
        printf '%s\n' '# café' 'A="é b"' >"$FILE"
        ;;
    bubble)
        READER=(bulle bubble -c "$FILE" -b printenv -- A)
        printf '%s\n' '# café' 'env:A:é b' >"$FILE"
        ;;
    rules)
        READER=(bash -o pipefail -c "bulle gate --rules $FILE --check -- make | jq -r .reason")
        printf '%s\n' '# café' 'prefix_rule(pattern = ["make"], justification = "é b")' >"$FILE"
        ;;
    esac
}

capped() {
    (ulimit -v 500000 && exec timeout 60 "$@")
}

@test "CRLF, a BOM, tabs, trailing spaces and no last newline change nothing" {
    needs_namespaces
    for kind in "${KINDS[@]}"; do
        sample "$kind"
        works "${READER[@]}"
        prints 'é b'
        clean=$output
        cp "$FILE" "$TOP/clean"
        for edit in 's/\n/\r\n/g' 's/^/\xef\xbb\xbf/' 's/\n$//' 's/\n/ \t\n\t/g'; do
            sed -z "$edit" "$TOP/clean" >"$FILE"
            works "${READER[@]}"
            prints_exactly "$clean"
        done
    done
}

@test "UTF-16 is named as the cause" {
    for kind in "${KINDS[@]}"; do
        for encoding in UTF-16 UTF-16LE UTF-16BE; do
            sample "$kind"
            iconv -f UTF-8 -t "$encoding" "$FILE" >"$TOP/wide"
            mv "$TOP/wide" "$FILE"
            exits 2 "${READER[@]}"
            says UTF-16
        done
    done
}

@test "curly quotes are named as the cause" {
    for kind in profile config dotenv rules; do
        sample "$kind"
        sed -i 's/"\([^"]*\)"/\xe2\x80\x9c\1\xe2\x80\x9d/g' "$FILE"
        run --separate-stderr "${READER[@]}"
        says curly
    done
}

@test "a huge file and an endless one are refused in little memory" {
    for kind in "${KINDS[@]}"; do
        sample "$kind"
        truncate -s 10G "$FILE"
        exits 2 capped "${READER[@]}"
        says "limit of 16 MiB"
        ln -sf /dev/zero "$FILE"
        exits 2 capped "${READER[@]}"
        [[ $stderr =~ limit\ of\ 16\ MiB|not\ a\ regular\ file ]]
        rm "$FILE"
    done
}

@test "inheritance 60 deep works, and 70 deep is refused" {
    profile p0 'env = ["A=deep"]'
    for depth in {1..70}; do profile "p$depth" "inherits = \"p$((depth - 1))\""; done
    works bulle p60 -- printenv A
    prints_exactly deep
    exits 2 bulle p70 -- printenv A
    says 64
}

@test "100,000 grants are enforced, and too many are refused" {
    mkdir "$TOP/many"
    seq -f "$TOP/many/%.0f" 100001 | xargs touch
    profile many "ro = [$(seq -f "\"$TOP/many/%.0f\"," 100000)]"
    works capped bullec many -o "$BLOB" -- cat
    works bulle-exec "$BLOB" -- cat "$TOP/many/1" "$TOP/many/100000"
    denied bulle-exec "$BLOB" -- cat "$TOP/many/100001"
    profile many "ro = [$(seq -f '"?/absent/%.0f",' 500001)]"
    run --separate-stderr capped bullec many -o "$BLOB"
    ((status == 2 || status == 4))
    says 500000
}

@test "40,000 variables arrive, whether they are set or passed by name" {
    seq -f 'V%.0f=x' 40000 >"$TOP/values"
    works capped bulle --env-file "$TOP/values" --env V7=flag -- env
    [[ $(grep -c '^V.*=x$' <<<"$output") == 39999 && $(grep '^V7=' <<<"$output") == V7=flag ]]
    profile many "env = [$(seq -f '"V%.0f",' 2 40000)]"
    mapfile -t values <"$TOP/values"
    works capped env "${values[@]}" bulle many -- env
    diff <(tail -n +2 "$TOP/values") <(grep '^V' <<<"$output")
}

@test "8,000 binds are made, under a soft limit of 1,024 open files that the command keeps" {
    needs_namespaces
    (($(ulimit -Hn) > 8100)) || skip "needs a descriptor for each bind"
    mkdir "$TOP/many"
    seq -f "$TOP/many/%.0f" 8001 | xargs touch
    seq 8000 | sed "s|.*|ro-bind:$TOP/many/&:/many/&|" >"$TOP/conf"
    ulimit -Sn 1024
    works capped bulle bubble -c "$TOP/conf" -b sh -- -c 'cat /many/*; ls /many | wc -l; ulimit -Sn'
    prints_exactly $'8000\n1024'
}
