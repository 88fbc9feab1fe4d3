# shellcheck shell=bash
# The cost of one launch, against a bare exec, against what no launcher can avoid, and against other
# sandboxes. The private view has a race of its own.

# enter_blob NAME PROFILES: the stub with that blob, and only the kernel calls that it needs.
enter_blob() {
    local blob=$TOP/$1.blob paths
    "$BUILD/bullec" "$2" --private=false -o "$blob" -- /usr/bin/true
    cp "$blob" "$TOP/copy.blob"
    mapfile -t paths < <(python3 "$SOURCE/tests/tools/edit_blob.py" "$TOP/copy.blob" "
open('$blob.filter', 'wb').write(sections['SCMP'][-1].data)
roots = ['', '.', '$HOME', '$TMPDIR', '$HOME/.config', '$HOME/.local/share', '$HOME/.cache', '$HOME/.local/state']
for rule in sections['PATH']: print(roots[rule.root] + '/' + rule.data.decode())")
    enter "bulle-exec, $1 blob" bulle-exec "$blob"
    enter '  only its Landlock and seccomp calls' "$BUILD/bench/floor" "$blob.filter" "${paths[@]}" -- /usr/bin/true
}

# enter_compiled PROFILES: bulle, and a program in its place that only enforces a blob.
enter_compiled() {
    local blob=$TOP/compiled-$1.blob
    "$BUILD/bullec" "$1" --private=false -o "$blob" -- /usr/bin/true
    enter "bulle $1" bulle "$1" --private=false -- /usr/bin/true
    enter '  if compiling were free' "$BUILD/bench/relay" "$blob"
}

enter 'bare /usr/bin/true' /usr/bin/true
enter_blob minimal default
enter_blob claude claude
enter_compiled tool,git
enter_compiled claude
enter 'bwrap, read-only binds' bwrap --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 \
    --ro-bind /etc /etc /usr/bin/true
enter landrun landrun --rox /usr --ro /etc /usr/bin/true
enter 'minijail0, Landlock' minijail0 -n --fs-path-rx /usr --fs-path-ro /etc /usr/bin/true
enter nsjail nsjail -Mo -q -R /usr -R /lib -R /lib64 -R /etc -- /usr/bin/true
enter firejail firejail --quiet --noprofile /usr/bin/true
race "$ROUNDS"
echo "  bulle-exec is $(wc -c <"$BUILD/bulle-exec") bytes"
