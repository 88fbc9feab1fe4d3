# shellcheck shell=bash
# in_python [ARGUMENT...]: runs standard input, with the names of prelude.py, and it must succeed.
in_python() {
    export TOP
    { echo 'from prelude import *' && cat; } >"$TOP/test.py"
    PYTHONPATH=$BUILD/python:$SOURCE/tests/e2e/library python3 -B -W error "$TOP/test.py" "$@" </dev/null
}

# Compiles $BLOB, with the parameters "in" and "out" below $TOP/jobs.
jobs_blob() {
    mkdir -p "$TOP"/jobs/{one,two}
    echo first >"$TOP/jobs/one/file"
    echo second >"$TOP/jobs/two/file"
    bullec tool,offline --param "in=ro:$TOP/jobs" --param "out=rw:$TOP/jobs" -o "$BLOB" "$@"
}
