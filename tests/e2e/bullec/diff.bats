#!/usr/bin/env bats
# bullec diff compares rights, and exits 1 if the second blob has any that the first lacks.
# shellcheck disable=SC2016,SC2088 # the entries are bulle's to expand

load ../helpers

# compares VERDICT 'OLD ARGUMENTS' 'NEW ARGUMENTS'
compares() {
    eval "bullec -o old.blob $2 && bullec -o new.blob $3"
    exits "$([[ $1 == wider ]] && echo 1 || echo 0)" bullec diff old.blob new.blob
    contains "${lines[-1]}" "$1: "
}

# widens OLD NEW: and the way back narrows.
widens() {
    compares narrower "$2" "$1"
    compares wider "$1" "$2"
}

@test "different text with the same rights is the same" {
    profile mine "ro = [\"$OUTSIDE\", \"$OUTSIDE/file\"]"
    compares same mine 'offline --ro $OUTSIDE'
    compares same '--env "A*" --env AB' '--env "A*"'
}

@test "paths" {
    widens '' '--ro $OUTSIDE'
    widens '--ro $OUTSIDE/file' '--ro $OUTSIDE'
    widens '--ro $OUTSIDE' '--rox $OUTSIDE'
    widens '--ro $OUTSIDE' '--rw $OUTSIDE'
    prints "(was ro)"
    widens --no-workspace ''
    mkdir "$OUTSIDE-too"
    compares wider '--ro $OUTSIDE' '--ro $OUTSIDE-too'
}

@test "a path under another root is not taken as covered" {
    mkdir -p "$HOME/.cache/x"
    compares wider '--ro "~/.cache"' '--ro \$CACHE/x'
}

@test "the network, with the calls that it needs" {
    widens tool,offline tool
    prints "+ network     full"
    prints "+ syscall     socket"
}

@test "no network is narrower than a list of hosts, or than loopback" {
    widens tool,offline 'tool --allow-host a.test'
    widens tool,offline tool,loopback
}

@test "the environment" {
    widens '' '--env A'
    widens '--env AB' '--env "A*"'
    widens '--env-all-except A,B' '--env-all-except A'
    compares wider '--env-all-except A' '--env MY_TOKEN'
    compares wider '--env LD_PRELOAD=/a.so' '--env LD_PRELOAD=/b.so'
    prints "set LD_PRELOAD=/b.so"
}

@test "a weakened filter is wider, whatever the rest says" {
    bullec offline -o old.blob
    cp old.blob new.blob
    edit_blob new.blob 'sections["SCMP"][0].data = struct.pack("<HBBI", 6, 0, 0, 0x7fff0000)'
    exits 1 bullec diff old.blob new.blob
    prints "+ syscall     mount"
    works bullec diff new.blob old.blob
}

@test "what cannot be ranked is wider" {
    compares wider 'tool -- true a' 'tool -- true b'
    prints "+ command     true b"
    compares wider tool 'tool $OUTSIDE'
    prints "+ workspace"
    compares wider '--ro $OUTSIDE' '--portable --ro "$OUTSIDE/f*"'
    prints "+ deferred"
    cp old.blob new.blob
    edit_blob new.blob 'sections["TRGT"][0].kind ^= 1'
    exits 1 bullec diff old.blob new.blob
}

@test "a ceiling with no command admits any, and equal portable blobs are the same" {
    bullec tool,git -o ceiling.blob
    bullec tool,offline -o new.blob -- true
    works bullec diff ceiling.blob new.blob
    compares same 'tool,git --portable' 'tool,git --portable'
}

@test "--json points at the line" {
    profile mine '' "ro = [\"$OUTSIDE\"]"
    compares wider offline mine
    exits 1 bullec diff --json old.blob new.blob
    json '.verdict == "wider" and .wider and .lost == [] and
        (.gained | length == 1 and .[0].topic == "path" and .[0].origin.line == 2)'
    exits 2 bullec diff old.blob
    exits 4 bullec diff old.blob missing.blob
}

@test "a loss is worded from the new blob's side, and a glob names what it newly passes" {
    bullec --rw "$OUTSIDE" --env-all-except FIRST -o "$TOP/old"
    bullec --ro "$OUTSIDE" --env-all-except SECOND --nofile 50 -o "$TOP/new"
    exits 1 bullec diff "$TOP/old" "$TOP/new"
    prints "$OUTSIDE (now ro)"
    prints "no nofile (now nofile 50)"
    prints "+ environment pass * (such as FIRST)"
}

@test "a hole's glob stands for the paths and globs that it matches" {
    mkdir -p app
    touch .env app/.env
    widens '--hide ".env*"' '--hide .env'
    widens '--hide "*/.e*"' '--protect "app/.env*"'
    compares wider '--hide .env' '--hide "?.env*"'
    compares wider '--hide .env' '--hide ".env.*"'
    compares wider '--hide app/.env' '--hide "*.env"'
    compares wider '--protect "?app/.env/key"' '--protect "?app/.env/k*"'
    compares wider '--protect "?app/.env/key"' '--hide "?app/.env/key"'
}

# bubble NAME LINE...: prints the arguments for a bubble with these lines.
bubble() {
    printf '%s\n' "${@:2}" >"$TOP/$1.conf"
    echo "--bubble $TOP/$1.conf"
}

@test "dropping a read-only bind from inside a writable one is wider, however each is named" {
    mkdir -p "$HOME/proj/.git" "$OUTSIDE/sub"
    cd "$HOME/proj"
    compares wider "$(bubble old 'ro-bind:~/proj/.git:~/proj/.git')" "$(bubble new)"
    prints 'no longer: bind rox $HOME/proj/.git'
    local lines=("bind:$OUTSIDE:/run/data" symlink:data:/run/link)
    compares wider "$(bubble old "${lines[@]}" "ro-bind:$OUTSIDE/sub:/run/link/sub") --no-workspace" \
        "$(bubble new "${lines[@]}") --no-workspace"
    prints "at /run/link/sub"
    compares wider "$(bubble old "symlink:$PWD/.git:/run/link" "ro-bind:$OUTSIDE:/run/link")" \
        "$(bubble new "ro-bind:$OUTSIDE:/run/link")"
}

@test "a new read-only bind inside a writable one is narrower, if it shows the same files" {
    mkdir -p "$OUTSIDE"/{sub/deep,other}
    local outer=bind:$OUTSIDE:/data inner=ro-bind:$OUTSIDE/sub:/data/sub
    local cover=ro-bind:$OUTSIDE/other:/data/sub/deep
    widens "$(bubble old "$outer" "$inner")" "$(bubble new "$outer")"
    compares wider "$(bubble old "$outer")" "$(bubble new "$outer" "$cover")"
    compares wider "$(bubble old "$outer" "$cover")" "$(bubble new "$outer" "$cover" "$inner")"
    compares wider "$(bubble old "$outer" "$inner")" "$(bubble new "$inner" "$outer")"
}

@test "a new bubble is wider where it opens the sockets in a read-only grant" {
    mkdir "$HOME/tools"
    local old='tool --rox / --rwx . --rw /dev/tty --env "*"'
    compares narrower "$old" "$(bubble new)"
    compares wider "$old" "$(bubble new 'ro-bind:~/tools:~/tools')"
    prints "(its sockets and named pipes)"
    compares narrower "$old --rw '~/tools'" "$(bubble new 'ro-bind:~/tools:~/tools')"
}

@test "a portable blob that gives up a write grant can gain what a link there leads to" {
    ln -s "$OUTSIDE/file" planted
    ln -s "$WORK/planted" ~/notes
    compares wider 'tool --portable --ro "?~/notes"' 'tool --portable --ro "?~/notes" --no-workspace'
    prints 'distrusting links in "rw'
    bullec link old.blob -o "$TOP/old" && bullec link new.blob -o "$TOP/new"
    denied bulle-exec "$TOP/old" -- /bin/cat ~/notes
    works bulle-exec "$TOP/new" -- /bin/cat ~/notes
    compares wider '--portable --ro "*/key"' '--portable --ro "*/key" --no-workspace'
}

@test "a portable blob narrows if it distrusts the same links, or has none to follow" {
    widens '--portable' '--portable --ro "~/notes"'
    widens '--portable --rw "~/notes"' '--portable --rwx "~/notes"'
    widens '--portable' '--portable --rw /dev/tty'
    widens '--portable' '--portable --rw \$TMP'
    widens 'offline --portable --no-workspace' 'offline --portable'
}

@test "a portable blob's new hole can make linking follow a link to a revealed file" {
    ln -s "$OUTSIDE" link
    profile shows "hide = [\"$OUTSIDE\"]" 'reveal = ["link/file"]' "ro = [\"$OUTSIDE\"]"
    compares wider 'shows --portable' 'shows --portable --protect link'
    bullec link old.blob -o "$TOP/old" && bullec link new.blob -o "$TOP/new"
    exits 1 bullec why "$TOP/old" read "$OUTSIDE/file"
    works bullec why "$TOP/new" read "$OUTSIDE/file"
}

@test "a view that gains a directory of its own gains the named pipes in read-only grants" {
    mkdir ~/data ~/more
    compares wider '--rwx . --ro "~/data"' '--rwx . --ro "~/data" --private'
    prints "writing to named pipes"
    compares wider '--private --ro "~"' '--private --ro "~/data"'
    compares wider '--private=preferred --ro "~/data" --rw $OUTSIDE' '--private=preferred --ro "~/data"'
    widens '--private --ro "~/data"' '--private --ro "~/data" --ro "~/more"'
}

@test "a view that stops showing the host's /dev/shm gains somewhere to write" {
    compares wider '--sandbox read-only --private --ro /dev/shm' '--sandbox read-only --private'
    prints "writing and running files"
}

@test "a view gains somewhere to write if a hole may have covered the only write grant" {
    compares narrower 'offline --rwx . --ro /etc' 'offline --rwx . --private'
    compares wider 'offline --rwx . --ro /etc --protect .' 'offline --rwx . --protect . --private'
    prints "writing and running files"
}

@test "a /dev/shm of its own shows the host's files, and keeps a write grant from them" {
    with_own_shared_memory() {
        bullec "$@" -o "$TOP/hosts" && cp "$TOP/hosts" "$TOP/own"
        edit_blob "$TOP/own" 'for tag in ["DSHM", *list(sections)[list(sections).index("NETW"):]]:
            sections[tag] = sections.pop(tag, [Record()])'
    }
    with_own_shared_memory offline
    exits 1 bullec diff "$TOP/hosts" "$TOP/own"
    works bullec diff "$TOP/own" "$TOP/hosts"
    with_own_shared_memory --rwx /
    works bullec diff "$TOP/hosts" "$TOP/own"
    exits 1 bullec diff "$TOP/own" "$TOP/hosts"
    prints "(the host's /dev/shm)"
}

@test "a blob that stops needing Landlock for its ports or a secret can now run without it" {
    compares wider '--sandbox external-sandbox --connect-port 1' '--sandbox external-sandbox offline'
    prints "runs without Landlock"
    compares wider '--sandbox external-sandbox --secret KEY@a.test' '--sandbox external-sandbox --allow-host a.test'
    prints "runs without Landlock"
}

@test "a hole at any depth stands for the same at the top, and one that follows git for no other" {
    works bullec --hide '?.env' -o "$TOP/top"
    works bullec --hide '?**/.env' -o "$TOP/deep"
    works bullec diff "$TOP/top" "$TOP/deep"
    exits 1 bullec diff "$TOP/deep" "$TOP/top"
    works bullec --protect '?**/.git' -o "$TOP/whole"
    works bullec --protect git:repositories -o "$TOP/settings"
    exits 1 bullec diff "$TOP/whole" "$TOP/settings"
    exits 1 bullec diff "$TOP/settings" "$TOP/whole"
}
