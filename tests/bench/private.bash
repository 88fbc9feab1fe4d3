# shellcheck shell=bash
# What the private view costs, beside bwrap making the mounts and links that the view turned out to have.

"$BUILD/bullec" claude -o "$TOP/private.blob" -- /usr/bin/true
"$BUILD/bullec" claude --private=false -o "$TOP/landlock.blob" -- /usr/bin/true
kept=$("$BUILD/bulle" show --json claude -- true | jq -r .kept_home)

same=(--unshare-ipc --dev /dev --dir /tmp --dir /var/tmp --dir /run)
while read -r _ _ _ _ path options _; do
    case $path:$options in
    /:* | /dev/*) ;;
    "$HOME":*) same+=(--bind "$kept" "$path") ;;
    *:ro*) same+=(--ro-bind "$path" "$path") ;;
    *) same+=(--bind "$path" "$path") ;;
    esac
done < <("$BUILD/bulle-exec" "$TOP/private.blob" -- cat /proc/self/mountinfo)
while read -r path target; do
    same+=(--symlink "$target" "$path")
done < <("$BUILD/bulle-exec" "$TOP/private.blob" -- find / /etc -maxdepth 1 -type l -printf '%p %l\n')

enter 'bwrap, the same mounts' bwrap "${same[@]}" /usr/bin/true
enter 'bulle-exec, claude blob' bulle-exec "$TOP/private.blob"
enter 'bulle claude' bulle claude -- /usr/bin/true
enter 'bulle-exec, claude blob, --private=false' bulle-exec "$TOP/landlock.blob"
enter 'bare /usr/bin/true' /usr/bin/true
race "$ROUNDS"
