# shellcheck shell=bash
# What a mount namespace costs at launch, beside bwrap making the same mounts.

mkdir plain
git init -q checkout
"$BUILD/bullec" -s workspace-write -o "$TOP/write.blob" -- /usr/bin/true
"$BUILD/bullec" -s read-only -o "$TOP/read.blob" -- /usr/bin/true
"$BUILD/bullec" git,guard -o "$TOP/guard.blob" -- /usr/bin/true
open=(--ro-bind / / --dev-bind /dev/null /dev/null --bind "$PWD/checkout" "$PWD/checkout")

enter 'bare /usr/bin/true' /usr/bin/true
enter 'read-only, which needs no namespace' bulle-exec -C checkout "$TOP/read.blob"
enter 'git,guard' bulle-exec -C checkout "$TOP/guard.blob"
enter 'workspace-write, with .git' bulle-exec -C checkout "$TOP/write.blob"
enter 'workspace-write, no .git' bulle-exec -C plain "$TOP/write.blob"
enter 'bwrap, with .git' bwrap "${open[@]}" --ro-bind "$PWD/checkout/.git" "$PWD/checkout/.git" /usr/bin/true
enter 'bwrap, no .git' bwrap "${open[@]}" /usr/bin/true
race "$ROUNDS"

view=(--unshare-pid --symlink usr/bin /bin --symlink usr/sbin /sbin --dev /dev --proc /proc
    --tmpfs /tmp --tmpfs /run --tmpfs "$HOME" --bind "$PWD" "$PWD")
for path in /usr /etc /lib /lib32 /lib64 /libx32 /sys; do
    [[ ! -e $path ]] || view+=(--ro-bind "$path" "$path")
done

enter 'bare /usr/bin/true' /usr/bin/true
enter 'bulle bubble, compiling included' bulle bubble -b /usr/bin/true
enter 'bwrap, the same view' bwrap "${view[@]}" /usr/bin/true
race "$ROUNDS"
