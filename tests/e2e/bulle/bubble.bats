#!/usr/bin/env bats
# bulle bubble, and bullec --bubble.
# shellcheck disable=SC2016 # the variables are for the configuration and the inner shell

load ../helpers

CONF=.config/bubble-agent/bubble-agent.conf

conf() {
    needs_namespaces
    mkdir -p "$(dirname "$HOME/$CONF")"
    printf '%s\n' "$@" >"$HOME/$CONF"
}

# inside SCRIPT [ARGUMENT...]
inside() {
    bulle bubble -b sh "${@:2}" -- -c "$1"
}

@test "with no configuration there is the workspace, an empty home and no other process" {
    needs_namespaces
    touch ~/.bashrc
    OTHER=1 works inside 'touch new; ls -A ~; echo "[$OTHER]" /proc/[0-9]*/cwd | wc -w; echo "[$OTHER]"'
    [[ ${lines[0]} -le 5 && ${lines[1]} == "[]" && -e new ]]
    exits 1 inside "cat '$OUTSIDE/file'"
    says "No such file"
}

@test "each type of bind" {
    mkdir ~/data
    conf "ro-bind:$OUTSIDE:/ro" 'bind:~/data:~/data' "ro-bind-try:$OUTSIDE/file:/one" \
        'bind-try:~/data:/again' 'bind-try:/absent:/absent' 'ro-bind-try:/absent:/absent' 'symlink:ro/file:/link'
    works inside 'cat /ro/file /one /link; touch ~/data/a /again/b; test ! -e /absent'
    prints_exactly $'secret\nsecret\nsecret'
    says_nothing
    [[ -e ~/data/a && -e ~/data/b ]]
    denied inside 'touch /ro/new'
    denied inside 'chmod 600 /one'
}

@test "a missing source or an unset variable skips the line, and --strict refuses the first" {
    conf 'bind:/absent:/absent' 'ro-bind:$UNSET/x:/x'
    works inside true
    says "bubble-agent.conf:1:1: warning: /absent does not exist"
    says 'bubble-agent.conf:2:1: warning: $UNSET is not set'
    exits 4 inside true --strict
}

@test "variables, ids and ~ are expanded, and later colons are text" {
    conf 'env:A:$UID.${EUID}.$GID.$EGID' 'setenv:B:~/x:${GIVEN}:~' 'env:C:'
    GIVEN='$HOME *' works inside 'printenv A B; echo "[${C-unset}]"'
    prints_exactly "$(id -u).$(id -u).$(id -g).$(id -g)"$'\n'"$HOME/x:\$HOME *:~"$'\n[]'
}

@test "PATH is prepended, inherited or set, and appended, with no duplicates" {
    conf 'path-append:/last' 'path-prepend:/first' 'path-prepend:/bin' 'path-append:/usr/bin'
    works env PATH=/usr/bin:/bin:/usr/bin "$BUILD/bulle" bubble -b printenv -- PATH
    prints_exactly /first:/bin:/usr/bin:/last
    conf 'path-prepend:~/first' 'env:PATH:/usr/bin' 'path-append:/last'
    works inside 'echo "$PATH"'
    prints_exactly "$HOME/first:/usr/bin:/last"
}

@test "the audit tells the front of PATH from its end" {
    conf 'path-append:/last'
    works bullec --bubble "$HOME/$CONF" -o "$TOP/before"
    conf 'path-append:/last' 'path-prepend:/first'
    works bullec --bubble "$HOME/$CONF" -o "$BLOB"
    works bullec dump --json "$BLOB"
    json '[.environment[] | select(.value | IN("/first", "/last")) | .action] == ["prepend", "append"]'
    exits 1 bullec diff "$TOP/before" "$BLOB"
    prints "prepend to PATH /first"
    works bullec diff "$BLOB" "$BLOB"
}

@test "a login shell keeps the PATH, and the rest of its profile" {
    printf 'PATH=/usr/bin\nKEPT=yes' >"$TOP/profile"
    conf "ro-bind:$TOP/profile:/etc/profile" 'env:PATH:/usr/bin' "path-prepend:/it's"
    works bulle bubble -b bash -- -lc 'echo "$KEPT $PATH"'
    prints_exactly "yes /it's:/usr/bin"
    [[ $(tail -1 "$TOP/profile") == KEPT=yes ]]
}

@test "CRLF, a BOM, comments and stray spaces change nothing" {
    conf "ro-bind:$OUTSIDE:/a b" 'env:A:b'
    works bullec --bubble "$HOME/$CONF" -o "$TOP/clean"
    conf $'\xef\xbb\xbf# note\r' $' \r' "  ro-bind : $OUTSIDE :"$'\t/a b \r' $'env:A: b\r'
    works bullec --bubble "$HOME/$CONF" -o "$BLOB"
    works bullec diff "$TOP/clean" "$BLOB"
    works bulle-exec "$BLOB" -- sh -c 'cat "/a b/file"; echo "[$A]"'
    prints_exactly $'secret\n[b]'
}

@test "what looks like a comment after a path draws a warning" {
    conf "ro-bind:$OUTSIDE:/a  # note"
    works bullec --bubble "$HOME/$CONF" -o "$BLOB"
    says "only a whole line can be a comment"
}

@test "what a shell or Docker would read otherwise draws a warning" {
    for line in 'path-prepend:/a:/b' 'path-append:/a:/b' "bind:$OUTSIDE:/a:ro" 'env:A:"b"' 'env:A:b # note' \
        'env:A:${B:-c}' 'env:A:$(id)' 'env:PATH:/bin:~/bin' 'bind-try:/tmp/*:/a' 'bind-try:~root/a:/a' "bind-try:'/a b':/a"; do
        conf '# first' "$line"
        works bullec --bubble "$HOME/$CONF" -o "$BLOB"
        says "bubble-agent.conf:2:1: warning"
    done
    conf 'path-prepend:/a:/b'
    exits 4 inside true --strict
    says '"/b" needs a line of its own'
    conf 'path-prepend:/a:/a' 'path-append:/b:' 'env:A:#fff "b" * ${HOME}' "ro-bind:$OUTSIDE:/a:b"
    works bullec --strict --bubble "$HOME/$CONF" -o "$BLOB"
    says_nothing
    works inside true
    says_nothing
}

@test "/var/tmp is fresh, unless a line puts something else there" {
    conf
    works inside 'ls -A /var/tmp; echo new >/var/tmp/f; cat /var/tmp/f'
    prints_exactly new
    works inside 'test ! -e /var/tmp/f'
    conf "ro-bind:$OUTSIDE:/var/tmp"
    works inside 'cat /var/tmp/file'
    conf 'symlink:/tmp:/var/tmp'
    works inside 'touch /tmp/f; test -e /var/tmp/f'
}

@test "the user's name and a runtime directory are there, even if the caller has neither" {
    local survey='echo "$USER $LOGNAME $SHELL $XDG_RUNTIME_DIR"; touch "$XDG_RUNTIME_DIR/f"; stat -c %a "$XDG_RUNTIME_DIR"'
    conf
    USER=compiler works bullec --bubble "$HOME/$CONF" -o "$BLOB"
    works env -u USER -u LOGNAME -u SHELL -u XDG_RUNTIME_DIR bulle-exec "$BLOB" -- sh -c "$survey"
    prints_exactly "$(id -un) $(id -un) /bin/sh /run/user/$UID"$'\n700'
    USER=ann works inside 'echo "$LOGNAME"'
    prints_exactly ann
    USER=ann LOGNAME=bob SHELL=/bin/zsh XDG_RUNTIME_DIR=$OUTSIDE works inside "$survey"
    prints_exactly "ann bob /bin/zsh $OUTSIDE"$'\n700'
    [[ ! -e $OUTSIDE/f ]]
}

@test "a bad line gives its file and line" {
    for line in 'robind:/usr:/x' 'bind' 'bind:/usr' 'bind:/usr:relative' 'bind::/x' 'env:A' ':a:b' 'bind:/usr:/'; do
        conf '# first' "$line"
        exits 2 inside true
        says bubble-agent.conf:2:
    done
}

@test "flags outrank the variables, a named file must exist, and -D runs nothing" {
    conf 'env:FROM:usual'
    echo env:FROM:variable >"$TOP/variable"
    echo env:FROM:flag >"$TOP/flag"
    export BUBBLE_AGENT_BIN=printenv BUBBLE_AGENT_CONFIG_FILE=$TOP/variable
    works bulle bubble -- FROM
    prints_exactly variable
    works inside 'echo "$FROM"' -c "$TOP/flag"
    prints_exactly flag
    exits 2 inside true -c "$TOP/absent"
    works inside 'touch ran' -D
    prints /proc
    [[ ! -e ran ]]
}

@test "home is refused as the workspace" {
    exits 4 inside true "$HOME"
    says "home directory"
    cd
    exits 4 inside true
}

@test "a .code-workspace links its folders, or with -S starts above them" {
    needs_namespaces
    mkdir a b
    echo '{"folders": [{"path": "a"}, /* two */ {"path": "b", "name": "second"},], } // end' >p.code-workspace
    works inside 'pwd; ls; touch a/new second/new' p.code-workspace
    prints_exactly "$HOME/workspace"$'\na\nsecond'
    [[ -e a/new && -e b/new ]]
    works inside 'pwd; ls' -S p.code-workspace
    prints_exactly "$WORK"$'\na\nb'
    mv p.code-workspace P.CODE-WORKSPACE
    works inside ls P.CODE-WORKSPACE
    prints_exactly $'a\nsecond'
}

@test "a folder may have any name, and no link is made inside another folder" {
    needs_namespaces
    mkdir -p apps/web apps/api lib/api docs
    echo '{"folders": [{"path": "apps/web", "name": "apps/web"}, {"path": "apps/api"}, {"path": "lib/api"},
        {"path": "docs", "name": "api/docs"}, {"path": "lib", "name": "../up"}]}' >p.code-workspace
    works inside 'find . -type l -printf "%P %l\n" | LC_ALL=C sort; touch apps/web/new' p.code-workspace
    prints_exactly "$(printf "%s $WORK/%s\n" api apps/api apps/web apps/web lib lib lib_api lib/api work_docs docs)"
    [[ -e apps/web/new && -z $(ls -A apps/api) ]]
}

@test "a folder that is gone is skipped, and never replaced by the current directory" {
    needs_namespaces
    mkdir a
    echo '{"folders": [{"path": "gone"}, {"uri": "vscode-remote://x/y"}, {"path": "a"}]}' >p.code-workspace
    works inside ls p.code-workspace
    prints_exactly a
    says "p.code-workspace: the folder $WORK/gone does not exist; skipped"
    exits 4 inside true p.code-workspace --strict
    rmdir a
    exits 4 inside true p.code-workspace
    says "no folder that exists"
}

@test "a run cannot choose the next one's folders" {
    needs_namespaces
    mkdir sub
    echo '{"folders": [{"path": "."}, {"path": "sub"}]}' >real
    ln -s real p.code-workspace
    works inside 'cd work; touch new; ! rm p.code-workspace && ! echo >>real' p.code-workspace
    rmdir sub
    ln -s "$OUTSIDE" sub
    exits 4 inside true p.code-workspace
    says "name its real path"
}

@test "a hole holds under every name that a bind gives it, and why agrees" {
    mkdir -p "$OUTSIDE/kept/deep"
    touch "$OUTSIDE/kept/deep/file" "$OUTSIDE/other"
    conf "bind:$OUTSIDE:/alias" "bind:$OUTSIDE/kept/deep:/deep" "ro-bind:$PROBE:/probe"
    works bullec --bubble "$HOME/$CONF" -o "$TOP/open"
    works bullec --bubble "$HOME/$CONF" --hide "?$OUTSIDE/file" --protect "$OUTSIDE/kept" -o "$BLOB"
    for attempt in read:/alias/file write:/alias/kept/deep/file write:/deep/file; do
        works bulle-exec "$TOP/open" -- /probe "${attempt%:*}" "${attempt#*:}"
        works bullec why "$TOP/open" "${attempt%:*}" "${attempt#*:}"
        exits 1 bulle-exec "$BLOB" -- /probe "${attempt%:*}" "${attempt#*:}"
        exits 1 bullec why "$BLOB" "${attempt%:*}" "${attempt#*:}"
    done
    works bulle-exec "$BLOB" -- /probe write /alias/other
}

@test "the view is the one that bwrap builds" {
    needs bwrap
    mkdir -p ~/data/locked
    touch ~/data/locked/file
    conf 'bind:~/data:~/data' 'ro-bind:~/data/locked:~/data/locked' "ro-bind:$OUTSIDE/file:/opt/file" 'symlink:/opt/file:/link'
    local system=() path survey='
        ls -A / /tmp /run /opt; find ~ "$PWD" /opt /link /bin /sbin -printf "%p %y %l\n" | sort
        for path in /usr /etc /tmp /run ~ ~/data ~/data/locked /opt/file . /dev/null /dev/shm; do
            test -w "$path" && echo "$path is writable"
        done; id -u'
    for path in /usr /etc /lib /lib32 /lib64 /libx32 /sys; do system+=(--ro-bind-try "$path" "$path"); done
    path=$(realpath /etc/resolv.conf)
    works bwrap --unshare-pid "${system[@]}" --symlink usr/bin /bin --symlink usr/sbin /sbin --dev /dev \
        --proc /proc --tmpfs /tmp --tmpfs /var/tmp --tmpfs /run --dir "/run/user/$UID" --tmpfs ~ --ro-bind-try "$path" "$path" --bind ~/data ~/data \
        --ro-bind ~/data/locked ~/data/locked --ro-bind "$OUTSIDE/file" /opt/file \
        --symlink /opt/file /link --bind "$WORK" "$WORK" sh -c "$survey"
    prints "$HOME/data is writable"
    local expected=$output
    works inside "$survey"
    prints_exactly "$expected"
}

@test "/dev/tty and job control work" {
    needs_namespaces
    works on_terminal 'send:echo on$((1 + 1)) >/dev/tty; sh -c "echo go$((1 + 2)); exec cat"\n' expect:on2 expect:go3 \
        'send:\x1a' expect:Stopped 'send:fg; echo back$((2 + 2))\n' 'send:\x04' expect:back4 'send:exit 0\n' \
        -- bulle bubble -b bash -- --norc --noediting -i
    never_mentions "no job control"
}

@test "a read-only bind that a later one covers draws a warning" {
    mkdir -p ~/tools/bin
    conf 'bind:~/tools:~/tools' 'ro-bind:~/tools/bin:~/tools/bin'
    denied inside 'touch ~/tools/bin/new'
    never_mentions "stays writable"
    conf 'ro-bind:~/tools/bin:~/tools/bin' 'bind:~/tools:~/tools' "ro-bind:$WORK:$WORK"
    works inside 'touch ~/tools/bin/new new'
    says "conf:1:1: warning: $HOME/tools/bin stays writable"
    says "conf:3:1: warning: $WORK stays writable"
}

@test "a read-only bind that a linked home or project puts beside its folder draws a warning" {
    mkdir -p ~/project/hooks
    ln -s home "$TOP/linked"
    ln -s project ~/alias
    cd ~/project
    conf 'ro-bind:~/project/hooks:~/project/hooks' 'ro-bind:~/project/hooks:/elsewhere'
    denied inside 'touch hooks/new'
    never_mentions "stays writable"
    HOME=$TOP/linked works inside 'touch hooks/new'
    says "conf:1:1: warning: $HOME/project/hooks stays writable"
    conf 'ro-bind:~/alias/hooks:~/alias/hooks'
    works inside 'touch hooks/new'
    says "the bubble lacks the symlink $HOME/alias"
    conf 'symlink:project:~/alias' 'ro-bind:~/alias/hooks:~/alias/hooks'
    denied inside 'touch hooks/new'
    never_mentions "stays writable"
}

@test "a missing interpreter is named for a script that is bound at another path" {
    script "$OUTSIDE/program" '#!/no/interpreter'
    conf "ro-bind:$OUTSIDE:/tools"
    exits 127 bulle bubble -b /tools/program
    says "its interpreter /no/interpreter"
}

@test "a bind through a link that the command can write is skipped aloud, wherever that leads" {
    mkdir githooks
    ln -s githooks hooks
    ln -s "$OUTSIDE" out
    for line in "ro-bind:$WORK/hooks:$WORK/hooks" "bind-try:$WORK/hooks:/bound" "bind:$WORK/out:/bound"; do
        conf "$line"
        works inside 'test ! -e /bound'
        says "is not bound: a symlink in $WORK leads it to"
        never_mentions "is not granted"
        exits 4 inside true --strict
        says "is not bound"
    done
    conf "ro-bind:$WORK/githooks:$WORK/githooks"
    denied inside 'touch hooks/new'
    never_mentions "is not bound"
}

@test "a writable bind from a hidden directory is refused as that" {
    conf "bind:$OUTSIDE/file:/bound"
    works inside 'cat /bound'
    exits 4 inside true --hide "$OUTSIDE"
    says "cannot bind $OUTSIDE/file, since it is in a hidden directory"
}

@test "any other bind from a hidden directory is skipped with a warning" {
    mkdir ~/keys && touch ~/keys/file
    conf 'ro-bind:~/keys/file:/read' 'bind-try:~/keys/file:/tried'
    works inside 'cat /read /tried'
    says_nothing
    works inside '[ ! -e /read ] && [ ! -e /tried ]' --hide ~/keys
    says "conf:1:1: warning: $HOME/keys/file is not bound, since $HOME/keys is hidden"
    says "conf:2:1: warning: $HOME/keys/file is not bound"
}

@test "why knows that a bind opens no device" {
    conf 'ro-bind:/dev:/devices'
    works bullec --bubble "$HOME/$CONF" -o "$BLOB"
    denied bulle-exec "$BLOB" -- head -c1 /devices/zero
    exits 1 bullec why "$BLOB" read /devices/zero
    works bullec why "$BLOB" read /dev/zero
}

@test "a variable that is only passed need not be set when compiling" {
    conf 'env:LATER:$LATER' 'env:UID:$UID'
    works bullec --bubble "$HOME/$CONF" -o "$BLOB"
    says_nothing
    LATER=given works bulle-exec "$BLOB" -- printenv LATER UID
    prints_exactly "given"$'\n'"$(id -u)"
}

@test "of [defaults], a bubble takes the restrictions and nothing else" {
    conf
    touch key
    config '[defaults]' 'hide = ["key"]' 'limits.nofile = 77' 'env = ["GIVEN=yes"]' "ro = [\"$OUTSIDE\"]" \
        'sandbox_policy = "read-only"'
    denied inside 'cat key'
    says "a bubble takes no mode"
    works inside "ulimit -n; echo \${GIVEN-unset}; test ! -e '$OUTSIDE'"
    prints_exactly $'77\nunset'
    works inside 'cat key' --no-defaults
    exits 2 bullec --bubble "$HOME/$CONF" -c sandbox_policy=read-only -o "$BLOB"
}

@test "why knows that a socket in a read-only bind works below a fresh directory only" {
    needs_abi 9
    mkdir "$OUTSIDE/sockets"
    conf "ro-bind:$PROBE:/probe" "ro-bind:$OUTSIDE/sockets:/run/shown"
    works bullec --bubble "$HOME/$CONF" -o "$TOP/open"
    conf "ro-bind:$PROBE:/probe" "ro-bind:$OUTSIDE/sockets:/mnt/shown"
    works bullec --bubble "$HOME/$CONF" -o "$TOP/shut"
    works bullec why "$TOP/open" connect /run/shown/one
    works "$PROBE" serve stream "$OUTSIDE/sockets/one" bulle-exec "$TOP/open" -- /probe send stream /run/shown/one
    exits 1 bullec why "$TOP/shut" connect /mnt/shown/two
    denied "$PROBE" serve stream "$OUTSIDE/sockets/two" bulle-exec "$TOP/shut" -- /probe send stream /mnt/shown/two
}

@test "a line that copies a secret's value is not stored in a blob, whatever its name" {
    export K=hunter2 MY_TOKEN=hunter2
    conf 'env:AUTH:Bearer $K'
    works bullec --bubble="$HOME/$CONF" -o "$BLOB"
    grep -q hunter2 "$BLOB" && rm "$BLOB"
    exits 2 bullec --bubble="$HOME/$CONF" --secret K@example.com -o "$BLOB"
    says 'env:K:$K'
    conf 'env:AUTH:Bearer $MY_TOKEN'
    exits 2 bullec --bubble="$HOME/$CONF" -o "$BLOB"
    [[ ! -e $BLOB ]]
}
