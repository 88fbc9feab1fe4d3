#!/usr/bin/env bats
# From a fresh clone to a source archive, and from that to packages that work with both gone.

load ../helpers

setup_file() {
    local top=$BATS_FILE_TMPDIR
    needs git make bison re2c dpkg-deb musl-gcc pkg-config
    export DIST=$top/dist
    unset MAKEFLAGS
    mkdir "$top/origin" "$top/refusing" "$DIST"
    tar -C "$SOURCE" --exclude=./build --exclude=./.git -c . | tar -C "$top/origin" -x
    git -C "$top/origin" init -q
    git -C "$top/origin" add -A
    git -C "$top/origin" -c user.name=test -c user.email=test@example.com commit -qm all
    git clone -q "file://$top/origin" "$top/clone"
    echo private >"$top/clone/untracked"
    make -s -C "$top/clone" BUILD=build dist
    mv "$top"/clone/build/dist/* "$DIST"
    tar -C "$top" -xf "$DIST"/bulle-*.tar.gz
    ln -s /bin/false "$top/refusing/bison"
    ln -s /bin/false "$top/refusing/re2c"
    PATH=$top/refusing:$PATH make -s -j2 -C "$top"/bulle-*/ BUILD=build CFLAGS=-O0 bindist deb
    mv "$top"/bulle-*/build/dist/* "$DIST"
    rm -rf "$top"/{origin,clone,bulle-*}
}

does_the_main_job() {
    PATH=$1:/usr/bin:/bin
    works bulle tool -- touch new
    denied bulle tool -- cat "$OUTSIDE/file"
    works bullec --ro "$OUTSIDE" -o "$BLOB" -- cat "$OUTSIDE/file"
    works bulle-exec "$BLOB"
    prints_exactly secret
    PYTHONPATH=$1/../lib/python3/dist-packages works python3 -B -c "import bulle; bulle.Sandbox('$BLOB').run()"
    prints_exactly secret
    [[ $(command -v bulle) == "$1/bulle" ]]
}

@test "every file has its checksum, and the source archive has only what is tracked" {
    cd "$DIST"
    works sha256sum --check ./*.sha256
    ((${#lines[@]} == 7))
    works tar -tf bulle-*[0-9].[0-9].tar.gz
    prints /generated/grammar/toml/parser.h
    never_mentions untracked
}

@test "the binary archive works from anywhere" {
    mkdir "$TOP/some where"
    tar -C "$TOP/some where" --strip-components=1 -xf "$DIST"/bulle-*-linux-*.tar.gz
    (cd "$TOP/some where" && sha256sum --quiet --check SHA256SUMS)
    does_the_main_job "$TOP/some where/bin"
    [[ -x "$TOP/some where/bin/bulle-connect" ]]
    grep -qF /usr/local/bin "$TOP/some where/lib/libbulle.a"
    mv "$TOP/some where" "$TOP/moved"
    printf '%s\n' '#include <bulle.h>' 'int main(int n, char **words) { return !bulle_open(words[1], 0, 0); }' >open.c
    # shellcheck disable=SC2046 # several words
    works cc open.c $(PKG_CONFIG_PATH=$TOP/moved/lib/pkgconfig pkg-config --cflags --libs bulle)
    LD_LIBRARY_PATH=$TOP/moved/lib works ./a.out "$BLOB"
}

@test "the Debian packages work together" {
    local package
    for package in "$DIST"/*.deb; do dpkg-deb -x "$package" "$TOP/root"; done
    works dpkg-deb -f "$DIST"/bulle_*.deb Depends
    prints_exactly "bulle-runtime (= $(dpkg-deb -f "$DIST"/bulle-runtime_*.deb Version))"
    works gzip -t "$TOP/root/usr/share/man/man1/bulle.1.gz"
    does_the_main_job "$TOP/root/usr/bin"
}

# holds PACKAGE DEPENDENCY FILE...: its files, apart from the manual and the Python sources.
holds() {
    works dpkg-deb -f "$DIST/$1"_*.deb Depends
    prints "$2"
    dpkg-deb -x "$DIST/$1"_*.deb "$TOP/$1"
    diff <(find "$TOP/$1/usr" ! -type d ! -path '*/share/*' ! -name '_*.py' -printf '%P\n' | sort) \
        <(printf '%s\n' "${@:3}" | sort)
}

@test "each file is in its own package, and the runtime stays small" {
    holds bulle-runtime libssl3 bin/bulle-{connect,exec,proxy,supervisor}
    holds bulle 'bulle-runtime (= ' bin/bulle{,c}
    holds libbulle1 'bulle-runtime (= ' lib/libbulle.so.1
    holds libbulle-dev 'libbulle1 (= ' include/bulle.h lib/{libbulle.a,libbulle.so,pkgconfig/bulle.pc}
    holds python3-bulle 'libbulle1 (= ' lib/python3/dist-packages/bulle/{libbulle.so.1,py.typed}
    (($(dpkg-deb -f "$DIST"/bulle-runtime_*.deb Installed-Size) < 512))
}

@test "the runtime package launches blobs by itself, supervised ones too" {
    needs_namespaces
    [[ $(dpkg-deb -f "$DIST"/bulle-runtime_*.deb Depends) == "libc6 (>= 2."*"), libssl3t64 | libssl3" ]]
    dpkg-deb -e "$DIST"/bulle-runtime_*.deb "$TOP/control"
    [[ -x $TOP/control/postinst && -x $TOP/control/postrm ]]
    dpkg-deb -x "$DIST"/bulle-runtime_*.deb "$TOP/root"
    works readelf -d "$TOP/root/usr/bin/bulle-proxy"
    prints libssl.so.3
    bullec tool --secret TOKEN@api.test -o "$BLOB"
    TOKEN=made-up works "$TOP/root/usr/bin/bulle-exec" "$BLOB" -- printenv TOKEN
    prints bulle_secret_
    touch kept
    bullec tool --protect "$WORK/kept" -o "$BLOB"
    works "$TOP/root/usr/bin/bulle-exec" "$BLOB" -- touch new
    denied "$TOP/root/usr/bin/bulle-exec" "$BLOB" -- touch kept
}
