#!/usr/bin/env bats
# The installed library and module, with the manual's examples as they are printed.

load ../helpers

setup_file() {
    needs make cc pkg-config nm
    export PREFIX=$BATS_FILE_TMPDIR/prefix
    export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig PYTHONPATH=$PREFIX/lib/python3/dist-packages
    env -u BUILD make -s -C "$SOURCE" -o all install PREFIX="$PREFIX"
}

# example PAGE N: the Nth literal block of its examples, less the prompts.
example() {
    sed -n '/^\.Sh EXAMPLES/,$p' "$SOURCE/man/$1" | sed 's/\\e/\\/g; s/^\$ //' |
        awk -v wanted="$2" '/^\.Ed/ { on = 0 } on; /^\.Bd/ { on = ++seen == wanted }' | grep ''
}

write_runner() {
    example libbulle.3 1 >runner.c
    script tests/good/test.sh 'echo made >result'
    script tests/nosy/test.sh 'cat ../good/test.sh'
}

ran_both_tests() {
    prints "tests/good: passed"
    prints "tests/nosy: failed"
    says "Permission denied"
    [[ -s tests/good/result ]]
}

@test "the test runner of libbulle(3), with the shared library" {
    write_runner
    LD_LIBRARY_PATH=$PREFIX/lib exits 1 bash -ec "$(example libbulle.3 2)"
    ran_both_tests
    works readelf -d runner
    prints libbulle.so.1
}

@test "the same, linked statically, uses the installed programs" {
    write_runner
    exits 1 bash -ec "$(example libbulle.3 2 | sed 's/^cc /&-static -Wall -Wextra -Werror /')"
    ran_both_tests
    grep -qF "$PREFIX/bin" runner
}

@test "the job service of bulle-python(3)" {
    example bulle-python.3 1 >service.py
    works bash -ec "$(example bulle-python.3 2)"
    json -s '.[0] == {exit: 0, output: "6\n"} and (.[1].output | contains("Permission denied"))'
    [[ -e $PYTHONPATH/bulle/py.typed && -z $(ls jobs) ]]
}

@test "only the API is exported, and the manual has all of it" {
    grep -oE '\bbulle_[a-z_]+\(' "$PREFIX/include/bulle.h" | tr -d '(' | sort -u >api
    diff api <(nm -Dj --defined-only "$PREFIX/lib/libbulle.so" | sort)
    # The archive's two members meet in one hidden name.
    diff api <(nm -gj --defined-only "$PREFIX/lib/libbulle.a" | grep -vxE 'bulle_programs_directory|.*:|' | sort)
    diff api <(awk '/^\.Fn/ { print $2 }' "$PREFIX/share/man/man3/libbulle.3" | sort -u)
}
