# shellcheck shell=bash
# Jobs through libbulle, against posix_spawn from the same program.

mkdir -p "$TOP"/jobs/{one,two,out}
"$BUILD/bullec" tool,git,offline -o "$TOP/plain.blob"
"$BUILD/bullec" tool,git,offline --param "in=ro:$TOP/jobs" --param "out=rw:$TOP/jobs" -o "$TOP/parameters.blob"
"$BUILD/bullec" claude --allow-host api.test -o "$TOP/session.blob" -- /usr/bin/true
"$BUILD/bench/library-race" "$ROUNDS" \
    tool,git,offline jobs "$TOP/plain.blob" "" \
    "the same, with three parameters" jobs "$TOP/parameters.blob" "in=$TOP/jobs/one,in=$TOP/jobs/two,out=$TOP/jobs/out" \
    "claude with a host list, in a session" session "$TOP/session.blob" ""
PYTHONPATH=$BUILD/python python3 -B "$SOURCE/tests/bench/library.py" "$ROUNDS" "$TOP/plain.blob"
