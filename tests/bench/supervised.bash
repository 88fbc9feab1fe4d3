# shellcheck shell=bash
# What a supervisor costs at launch and at rest, and what many launches leave behind.

"$BUILD/bullec" -o "$TOP/plain.blob" -- /usr/bin/true
"$BUILD/bullec" --timeout 1m -o "$TOP/timed.blob" -- /usr/bin/true
"$BUILD/bullec" --timeout 1m -o "$TOP/idle.blob" -- /usr/bin/sleep 5
echo "  mechanism: $("$BUILD/bulle" doctor --json | jq -r .timeout.detail)"

enter 'bare /usr/bin/true' /usr/bin/true
enter 'bulle-exec, no limits' bulle-exec "$TOP/plain.blob"
enter 'bulle-exec, with a timeout' bulle-exec "$TOP/timed.blob"
enter 'timeout(1), no sandbox' timeout 60 /usr/bin/true
race "$ROUNDS"

# total FILE FIELD: a field of /proc/PID/FILE, summed over both supervising processes.
total() {
    awk -v field="$2" '$1 ~ field { sum += $2 } END { print sum }' "/proc/$front/$1" "/proc/$keeper/$1"
}

ticks() {
    awk '{ sum += $14 + $15 } END { print sum }' "/proc/$front/stat" "/proc/$keeper/stat"
}

"$BUILD/bulle-exec" "$TOP/idle.blob" &
front=$!
sleep 1
keeper=$(pgrep -P "$front")
switches=$(total status ctxt_switches) spent=$(ticks)
sleep 3
echo "  idle for 3 s: $(($(total status ctxt_switches) - switches)) wake-ups, $(($(ticks) - spent)) CPU ticks," \
    "$(total smaps_rollup '^Rss:') KiB resident"
wait "$front"

# Every process of a run has this directory as its own, and a run's cgroup is named bulle-*.
mkdir load
# Sorting them must stay in memory, or it would leave a file of its own.
traces() {
    find /proc/[0-9]*/cwd -maxdepth 0 -lname "$PWD/load" 2>/dev/null || true
    findmnt -nt cgroup2 -o TARGET | xargs -I{} find {} -type d -name 'bulle-*' 2>/dev/null || true
    find "$TOP"
}

"$BUILD/bullec" tool --timeout 1m -o "$TOP/daemon.blob" -- sh -c 'setsid sleep 60 &'
# An unsupervised run first, to make the temporary directories that the profile asks for.
"$BUILD/bulle" tool ./load -- true
before=$(traces | sort -S 64M)
seq 2000 | xargs -P 32 -I{} "$BUILD/bulle-exec" -C load "$TOP/daemon.blob"
mapfile -t left < <(comm -13 <(echo "$before") <(traces | sort -S 64M))
echo "  2000 launches that each start a daemon, 32 at a time: ${#left[@]} processes, cgroups or files left"
((${#left[@]} == 0)) || { printf '    %s\n' "${left[@]}" && false; }
