#!/usr/bin/env bats
# Limits, from the flags and the configuration to the blob and its views.
# shellcheck disable=SC2016 # the inner shells expand these

load ../helpers

needs_no_cgroup() {
    bulle show --json --memory 1G | jq -e '.limits[0].enforced | not' >/dev/null ||
        skip "a memory cgroup is delegated here"
}

# stores JSON POLICY...: the blob's limits, as an object of values.
stores() {
    works bullec "${@:2}" -o "$BLOB" -- true
    works bullec dump --json "$BLOB"
    json --argjson expected "$1" '(.limits | map({(.name): .value}) | add // {}) == $expected'
}

@test "each limit is stored in its unit, and survives linking" {
    local all=(--timeout 1h30m --memory 1.5G --cpu 200% --nproc 64 --nofile 128 --fsize 1k --cpu-time 5m)
    stores '{"timeout": 5400000, "memory": 1610612736, "cpu": 200, "nproc": 64, "nofile": 128,
        "fsize": 1024, "cpu-time": 300}' "${all[@]}"
    works bullec "${all[@]}" --portable -o "$TOP/portable" -- true
    works bullec link "$TOP/portable" -o "$TOP/linked"
    cmp "$BLOB" "$TOP/linked"
}

@test "a malformed or overflowing value is exit 2, with the form" {
    local flag form values value
    while IFS='|' read -r flag form values; do
        for value in $values -1 "1 " 99999999999999999999999; do
            exits 2 bulle "$flag=$value" -- touch ran
            says "$flag \"$value\": expected $form"
        done
    done <<'END'
--timeout|a duration such as|30 1d 876001h
--cpu-time|a duration such as|5 1h30 9999999999999999999h
--memory|a size such as|4X 16384P
--fsize|a size such as|1.G 4097P
--cpu|a whole percentage such as|50 1.5% 1000001%
--nproc|a whole number such as|1K 4194305
--nofile|a whole number such as|1.5 4294967297
END
    [[ ! -e ran ]]
}

@test "a bad value in the configuration is located, even if unused" {
    config '[defaults.macos.limits]' 'memory = "lots"'
    exits 2 bulle --memory 0 -- true
    says "config.toml:2:"
    says "expected a size"
}

@test "a platform block beats the shared one, in either order, and a flag beats both" {
    local shared=('[defaults.limits]' 'nofile = "100"' 'fsize = "1M"')
    local platforms=('[defaults.linux.limits]' 'nofile = 200' '[defaults.macos.limits]' 'nofile = 300' 'cpu = "50%"')
    config "${shared[@]}" "${platforms[@]}"
    stores '{"nofile": 200, "fsize": 1048576}'
    config "${platforms[@]}" "${shared[@]}"
    stores '{"nofile": 200, "fsize": 1048576}'
    stores '{"nofile": 400, "fsize": 1048576}' --nofile 400
    stores '{}' --no-defaults
}

@test "0 removes a limit, and leaves the bytes of a policy without one" {
    profile capped 'timeout = "1m"' '[limits]' 'memory = "1G"' 'cpu = "50%"' 'cpu_time = "1s"'
    stores '{"timeout": 60000, "memory": 1073741824, "cpu": 50, "cpu-time": 1}' capped
    stores '{}' capped --timeout 0 --memory 0 --cpu 0 --cpu-time 0s
    works bullec -o "$TOP/plain" -- true
    works bullec --timeout 0 --strict-limits -o "$BLOB" -- true
    cmp "$BLOB" "$TOP/plain"
}

@test "rlimits are soft and hard, from a blob too, supervised or not" {
    for timeout in 0 1m; do
        works bullec --nofile 64 --fsize 1M --cpu-time 90s --timeout $timeout -o "$BLOB" -- \
            bash -c 'for limit in n f t; do echo $(ulimit -S$limit) $(ulimit -H$limit); done'
        works bulle-exec "$BLOB"
        prints_exactly $'64 64\n1024 1024\n90 90'
    done
    denied bulle --nofile 64 -- bash -c 'ulimit -n 65'
    works bulle --nofile 64 -- bash -c 'ulimit -n 63'
}

@test "a limit never raises the caller's hard limit" {
    works bash -c 'ulimit -n 50; exec bulle --nofile 64 -- bash -c "ulimit -Hn"'
    prints_exactly 50
}

@test "--fsize and --cpu-time stop a command" {
    ulimit -c 0
    works bulle --fsize 1K -- dd if=/dev/zero of=file bs=1024 count=1
    exits 153 bulle --fsize 1K -- dd if=/dev/zero of=file bs=1024 count=2
    (($(wc -c <file) == 1024))
    exits 137 bulle --cpu-time 1s --timeout 1m -- sh -c 'while :; do :; done'
}

@test "a limit that cannot be enforced draws a warning, and the command runs" {
    needs_no_cgroup
    works bulle --memory 1G --nofile 64 -- echo ran
    prints_exactly ran
    says "--memory is not enforced here: "
    never_mentions nofile
}

@test "strict limits refuse instead, from the flag, the configuration or the blob" {
    needs_no_cgroup
    exits 2 bulle --memory 1G --strict-limits -- touch ran
    says "--memory is not enforced here"
    says "--strict-limits"
    works bullec --memory 1G --strict-limits -o "$BLOB" -- touch ran
    exits 2 bulle-exec "$BLOB"
    config '[defaults]' 'strict_limits = true'
    exits 2 bulle --memory 1G -- touch ran
    [[ ! -e ran ]]
    works bulle --memory 1G --strict-limits=false -- true
    works bulle --nofile 64 -- true
    says_nothing
}

@test "show names the mechanism of each limit" {
    needs_no_cgroup
    works bulle show --memory 4G --nofile 4096
    prints "memory:  4G      (NOT ENFORCED — "
    prints "nofile:  4096    (rlimit)"
    works bulle show --json --memory 4G --nofile 4096 --timeout 90s
    json '.timeout == "90s" and (.limits | map(.name)) == ["timeout", "memory", "nofile"]'
    json '.limits[1] | .mechanism == "none" and (.enforced | not) and .reason != ""'
    json '.limits[2] == {name: "nofile", value: "4096", mechanism: "rlimit", enforced: true, reason: ""}'
    works bulle show --json
    json '.timeout == null and .limits == []'
}

@test "dump prints the limits and what they need" {
    works bullec --timeout 90s --memory 4096M --strict-limits -o "$BLOB" -- true
    works bullec dump "$BLOB"
    prints "timeout 1m30s"
    prints "memory 4G (strict)"
    prints "for memory: bulle-supervisor and a delegated cgroup"
    works bullec dump --json "$BLOB"
    json '.limits | map(.strict) == [false, true]'
}

@test "a limit that is raised, removed or no longer strict is wider" {
    works bullec --memory 1G --strict-limits -o "$BLOB" -- true
    for change in '--memory 2G --strict-limits' '--memory 0' '--memory 512M'; do
        # shellcheck disable=SC2086
        works bullec $change -o "$TOP/new" -- true
        exits 1 bullec diff "$BLOB" "$TOP/new"
        prints "(was memory 1G (strict))"
    done
    works bullec --memory 512M --nofile 64 --strict-limits -o "$TOP/new" -- true
    works bullec diff --json "$BLOB" "$TOP/new"
    json '.verdict == "narrower"'
}

@test "a blob with a zero, unknown, repeated or misplaced limit is refused" {
    works bullec --nofile 64 --fsize 1M -o "$TOP/good" -- true
    works bulle-exec "$TOP/good"
    for edit in 'all[0].value = 0' 'all[0].value = 2**62 + 1' 'all[1].kind = 7' 'all[1].kind = 4' \
        'all[0].flags = 2' 'all.reverse()'; do
        cp "$TOP/good" "$BLOB"
        edit_blob "$BLOB" "all = sections['LIMT']; $edit"
        exits 4 bulle-exec "$BLOB"
        says LIMT
    done
}
