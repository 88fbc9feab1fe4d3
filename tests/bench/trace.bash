# shellcheck shell=bash
# What tracing adds to a C build, and the tracer's memory as one denial repeats.

make_c_project
enter 'a C build under bulle' bulle tool -- make -sB
enter 'under bulle trace' bulle trace tool -o /dev/null -- make -sB
race $((ROUNDS / 100 + 5))

touch ../refused
for count in 1000 100000; do
    # shellcheck disable=SC2016 # the inner shell expands these, and its parent is the tracer
    peak=$("$BUILD/bulle" trace tool --json -o report -- sh -c \
        'for _ in $(seq "$0"); do true <../refused; done 2>/dev/null; grep VmHWM /proc/$PPID/status' "$count")
    seen=$(jq '.denials[] | select(.subject | endswith("/refused")).count' report)
    ((seen == count))
    echo "  the tracer after $seen denials of one file: $(awk '{ print $2 }' <<<"$peak") KiB at most"
done
