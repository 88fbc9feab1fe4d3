#!/usr/bin/env bats
# make install, and the programs once they are installed.

load ../helpers

# The programs are built already, and the tree may be read-only.
make_here() {
    needs make
    works env -u BUILD make -s -C "$SOURCE" -o all "$@"
}

@test "DESTDIR and PREFIX place every file, and uninstall removes them" {
    local root="$TOP/staged area" page
    make_here install DESTDIR="$root" PREFIX=/opt/bulle
    for program in bulle bullec bulle-exec; do
        cmp "$BUILD/$program" "$root/opt/bulle/bin/$program"
        [[ $(stat -c %a "$root/opt/bulle/bin/$program") == 755 ]]
    done
    shopt -s nullglob
    for page in "$SOURCE"/man/*.[1357]; do
        cmp "$page" "$root/opt/bulle/share/man/man${page##*.}/${page##*/}"
    done
    cmp <(bulle completion bash) "$root/opt/bulle/share/bash-completion/completions/bullec"
    cmp <(bulle completion zsh) "$root/opt/bulle/share/zsh/site-functions/_bulle"
    cmp <(bulle completion fish) "$root/opt/bulle/share/fish/vendor_completions.d/bulle.fish"
    make_here uninstall DESTDIR="$root" PREFIX=/opt/bulle
    [[ -z $(find "$root" ! -type d) ]]
}

@test "the installed programs work from a prefix that has moved, and through a link" {
    make_here install PREFIX="$TOP/prefix"
    mv "$TOP/prefix" "$TOP/moved"
    ln -s "$TOP/moved/bin/bulle" "$TOP/link"
    PATH=/usr/bin:/bin
    works "$TOP/link" tool -- touch new
    denied "$TOP/link" tool -- cat "$OUTSIDE/file"
    works "$TOP/moved/bin/bullec" -o "$BLOB" -- ls
    works "$TOP/moved/bin/bulle-exec" "$BLOB"
    prints_exactly new
    PYTHONPATH=$TOP/moved/lib/python3/dist-packages works python3 -c "import bulle; bulle.Sandbox('$BLOB').run()"
    prints_exactly new
}

@test "bulle never takes its other programs from PATH" {
    make_here install PREFIX="$TOP/prefix"
    rm "$TOP"/prefix/bin/bulle-{exec,supervisor}
    exits 3 "$TOP/prefix/bin/bulle" --fresh-tmp -- true
    says "$TOP/prefix/bin/bulle-supervisor, which cannot be run"
}
