# shellcheck shell=bash
# The cost of one launch, against a bare exec and against other sandboxes.

"$BUILD/bullec" -o "$TOP/minimal.blob" -- /usr/bin/true
"$BUILD/bullec" claude -o "$TOP/claude.blob" -- /usr/bin/true
cp "$TOP/minimal.blob" "$TOP/copy.blob"
mapfile -t paths < <(python3 "$SOURCE/tests/tools/edit_blob.py" "$TOP/copy.blob" "
open('$TOP/filter', 'wb').write(sections['SCMP'][-1].data)
for rule in sections['PATH']: print('.' if rule.root else '/' + rule.data.decode())" |
    xargs ls -d 2>/dev/null)

enter 'bare /usr/bin/true' /usr/bin/true
enter 'only the same Landlock and seccomp calls' "$BUILD/bench/floor" "$TOP/filter" "${paths[@]}" -- /usr/bin/true
enter 'bulle-exec, minimal blob' bulle-exec "$TOP/minimal.blob"
enter 'bulle-exec, claude blob' bulle-exec "$TOP/claude.blob"
enter 'bulle claude' bulle claude -- /usr/bin/true
enter 'bulle tool,git' bulle tool,git -- /usr/bin/true
enter 'bwrap, read-only binds' bwrap --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 \
    --ro-bind /etc /etc /usr/bin/true
enter landrun landrun --rox /usr --ro /etc /usr/bin/true
enter 'minijail0, Landlock' minijail0 -n --fs-path-rx /usr --fs-path-ro /etc /usr/bin/true
enter firejail firejail --quiet --noprofile /usr/bin/true
race "$ROUNDS"
echo "  bulle-exec is $(wc -c <"$BUILD/bulle-exec") bytes"
