#!/usr/bin/env bats
# Blobs for macOS, compiled and audited here, and the macOS stub against a stand-in for
# sandbox-exec. Nothing in this file shows that a Mac enforces them.
# shellcheck disable=SC2016 # the variables are bulle's

load ../helpers

for_macos() {
    bullec --target macos -o "$BLOB" "$@"
}

# The stand-in reports how it was started, as JSON.
launch() {
    script "$TOP/sandbox-exec" '#!/usr/bin/python3 -I' 'import json, os, resource, sys' \
        'started = open("/proc/self/environ").read().split("\0")[:-1]' \
        'json.dump({"arguments": sys.argv[1:], "environment": started, "directory": os.getcwd(),' \
        '  "descriptors": [n for n in range(3, 20) if os.path.exists(f"/proc/self/fd/{n}")],' \
        '  "limits": [resource.getrlimit(getattr(resource, "RLIMIT_" + name))' \
        '             for name in ("NOFILE", "FSIZE", "CPU")]}, sys.stdout)'
    BULLE_TEST_SANDBOX_EXEC=${STAND_IN:-$TOP/sandbox-exec} "$BUILD/testing/bulle-exec-darwin" "$@"
}

has_parameter() {
    json --arg it "$1" '.arguments | index(["-D", $it])'
}

# rewrite OLD NEW: $TOP/edited is $BLOB with that change to its profile.
rewrite() {
    cp "$BLOB" "$TOP/edited"
    edit_blob "$TOP/edited" "
for part in sections['SBPL']: part.data = part.data.replace(b'''$1''', b'''$2''')"
    ! cmp -s "$BLOB" "$TOP/edited"
}

needs_mac_bullec() {
    MAC_BULLEC=$BUILD/darwin/bullec
    [[ -x $MAC_BULLEC ]] || skip "needs make darwin-compiler"
}

# can VERB PATH..., cannot VERB PATH...: what the audit says of $BLOB.
can() {
    for path in "${@:2}"; do works bullec why "$BLOB" "$1" "$path"; done
}

cannot() {
    for path in "${@:2}"; do exits 1 bullec why "$BLOB" "$1" "$path"; done
}

has_statement() {
    bullec dump --sbpl "$BLOB" | grep -qF -- "$1"
}

has_service() {
    has_statement "(allow mach-lookup (global-name \"com.apple.$1\"))"
}

NO_INJECTION='(deny file-ioctl (ioctl-command 2147578994))'
NO_FCNTLS='(deny system-fcntl (fcntl-command 80 110))'
LAST='(deny sysctl-read (sysctl-name-prefix "kern.procargs"))'

@test "every built-in gives its golden profile" {
    "$SOURCE/tests/macos/golden" "$BUILD/bullec" "$TOP/golden"
    diff -ru "$TESTDATA/sbpl" "$TOP/golden"
}

@test "nothing of the compiling machine is in a blob" {
    mkdir -p "$TOP/other/"{.cargo/bin,.claude,.ssh,bin,work/.git/hooks}
    script "$TOP/other/bin/git" '#!/bin/sh'
    for policy in tool,guard claude,git,rust,python,node,go 'tool -s workspace-write' 'offline -- git status'; do
        # shellcheck disable=SC2086 # several words
        {
            for_macos $policy
            (cd "$TOP/other/work" && HOME=$TOP/other PATH=$TOP/other/bin:$BUILD TMPDIR=/tmp \
                XDG_CACHE_HOME=$TOP/other/cache bullec --target macos -o "$TOP/second" $policy)
        }
        cmp "$BLOB" "$TOP/second"
        run -1 grep -aE "$TOP|x86_64|ld-linux|/proc" "$BLOB"
    done
}

@test "show names the back end, and takes the macos table only" {
    profile both '[linux]' 'ro = ["/only/linux"]' '[macos]' 'ro = ["/only/macos"]'
    works bulle show --target macos --json both
    json '.backend == "macos-seatbelt"'
    prints /only/macos
    never_mentions /only/linux
}

@test "mach services are an allow-list, less those denied" {
    profile services 'mach_lookup = ["com.example.a", "com.example.b"]' 'deny_mach_lookup = ["com.example.b"]'
    for_macos services
    works bullec dump --json "$BLOB"
    json '.seatbelt | index("(allow mach-lookup (global-name \"com.example.a\"))")'
    never_mentions com.example.b
}

@test "the network is on or off" {
    for_macos network
    works bullec why "$BLOB" connect example.com:443
    for_macos offline
    exits 1 bullec why "$BLOB" connect example.com:443
}

@test "other processes are closed by name, since the default leaves them open" {
    for_macos offline
    works bullec dump --sbpl "$BLOB"
    prints '(deny process-info*)'
    prints "$LAST"
}

@test "terminal injection and the fcntls that write are denied, after all that is allowed" {
    for policy in offline pty,guard '-s danger-full-access'; do
        # shellcheck disable=SC2086 # several words
        for_macos $policy
        diff <(printf '%s\n' "$NO_INJECTION" "$NO_FCNTLS" "$LAST") <(bullec dump --sbpl "$BLOB" | tail -3)
    done
}

@test "dropping either of those denials is wider, with holes or without" {
    for policy in offline offline,guard; do
        for_macos $policy
        for text in "$NO_INJECTION" "$NO_FCNTLS"; do
            rewrite "$text" ''
            exits 1 bullec diff "$BLOB" "$TOP/edited"
            prints "$text"
            works bullec diff "$TOP/edited" "$BLOB"
        done
    done
    rewrite '80 110' 80
    exits 4 bullec diff "$BLOB" "$TOP/edited"
}

@test "a released blob, which lacks those denials, is audited and is the wider one" {
    local released=$TESTDATA/frozen/format-1-macos.blob
    works bullec diff "$released" "$released"
    cp "$released" "$BLOB"
    rewrite "$LAST" "$NO_INJECTION $NO_FCNTLS $LAST"
    works bullec diff "$released" "$TOP/edited"
    for_macos offline
    for today in "$TOP/edited" "$BLOB"; do
        exits 1 bullec diff "$today" "$released"
        prints "$NO_INJECTION"
        prints "$NO_FCNTLS"
    done
}

@test "with the terminal, /dev can be listed but its devices stay closed" {
    for_macos terminal,offline
    has_statement '(allow file-read* (literal "/dev"))'
    cannot read /dev/disk0 /dev/ttys001
    exits 1 bullec why "$BLOB" connect example.com:443
    for_macos offline
    run -1 has_statement '(literal "/dev")'
}

@test "guard hides credentials where a Mac's tools keep them" {
    for_macos guard --ro '~'
    cannot read ~/.config/{gcloud/credentials.db,gh/hosts.yml,git/credentials} ~/Library/Keychains/login.keychain-db
    can read ~/.config/git/config
}

@test "tools get their settings in ~/.config and its like, and not their neighbours'" {
    for_macos opencode,uv,pandoc
    can read ~/.config/{git/config,uv/uv.toml} ~/.local/share/{pandoc,uv/tools}/x
    can write ~/{.cache,.config,.local/share,.local/state}/opencode/x
    cannot read ~/.config/{git/credentials,gh/hosts.yml} ~/.local/share/uv/credentials
}

@test "Homebrew's tools get their settings and headers, and not its servers' secrets" {
    for_macos git,c,node
    can read /opt/homebrew/{etc/gitconfig,etc/openssl@3/openssl.cnf,etc/ca-certificates/cert.pem,include/x.h,share/git-core}
    cannot read /opt/homebrew/{etc/redis.conf,etc/openssl@3/private/key,var/postgresql}
}

@test "Apple's shims get the developer tools, and an xcrun cache that is not the user's" {
    for policy in tool python macos-devtools; do
        for_macos $policy
        can exec /Library/Developer/CommandLineTools/usr/bin/python3
        can read /Library/Preferences/com.apple.dt.Xcode.plist
        cannot write "$TMPDIR/xcrun_db"
        has_service bsd.dirhelper
        works bullec dump "$BLOB"
        prints 'xcrun_db=$TMP/xcrun_db'
    done
}

@test "the keychain is reached only by naming it" {
    for_macos keychain
    has_service secd
    can read /private/var/db/mds/messages
    for policy in claude '-s danger-full-access'; do
        # shellcheck disable=SC2086 # several words
        for_macos $policy
        run -1 has_service secd
        run -1 has_service SecurityServer
    done
}

@test "the modes look up users, and with the network also names and certificates" {
    profile online 'allow = ["network"]'
    for policy in '-s read-only' '-s workspace-write' 'offline -s danger-full-access'; do
        # shellcheck disable=SC2086 # several words
        for_macos $policy
        has_service system.opendirectoryd.libinfo
        run -1 has_service trustd.agent
        run -1 has_statement mDNSResponder
    done
    for policy in 'online -s workspace-write' '-s danger-full-access'; do
        # shellcheck disable=SC2086 # several words
        for_macos $policy
        has_service trustd.agent
        has_service SystemConfiguration.DNSConfiguration
        works bullec why "$BLOB" connect /private/var/run/mDNSResponder
    done
}

@test "claude is sent to the keychain item that it uses outside" {
    needs_mac_bullec
    "$MAC_BULLEC" -o "$BLOB" claude
    works launch "$BLOB" -- /bin/true
    json '.environment | index("CLAUDE_SECURESTORAGE_CONFIG_DIR=")'
    CLAUDE_CONFIG_DIR=$HOME/second "$MAC_BULLEC" -o "$BLOB" claude
    works launch "$BLOB" -- /bin/true
    json --arg it "CLAUDE_SECURESTORAGE_CONFIG_DIR=$HOME/second" '.environment | index($it)'
}

@test "uv gets the directories that it uses, and none is made in ~/Library" {
    needs_mac_bullec
    "$MAC_BULLEC" -o "$BLOB" uv-install
    works launch "$BLOB" -- /bin/true
    [[ -d ~/.cache/uv && -d ~/.local/share/uv/python && ! -e ~/Library ]]
    XDG_CACHE_HOME=$HOME/moved "$MAC_BULLEC" -o "$BLOB" uv
    XDG_CACHE_HOME=$HOME/moved can write ~/moved/uv/x
    mkdir -p ~/Library/Caches/uv
    "$MAC_BULLEC" -o "$BLOB" uv
    can write ~/Library/Caches/uv/x
    cannot write ~/.cache/uv/x
    mkdir -p ~/.config/uv
    echo "cache-dir = \"$HOME/chosen\"" >~/.config/uv/uv.toml
    "$MAC_BULLEC" -o "$BLOB" uv
    can write ~/chosen/x
}

@test "git's and mise's settings are followed from ~/.config" {
    needs_mac_bullec
    mkdir -p ~/.config/{git,mise} ~/.local/share/mise/shims
    printf '[include]\npath = ~/work.inc\n' >~/.config/git/config
    touch ~/work.inc
    echo '[tools]' >~/.config/mise/config.toml
    PATH=$HOME/.local/share/mise/shims:$PATH "$MAC_BULLEC" -o "$BLOB" git,node
    can read ~/work.inc ~/.config/mise/config.toml
    can exec ~/.local/share/mise/shims/node
}

@test "a Mac's sh brings bash, and its other programs bring no shell" {
    needs_mac_bullec
    for magic in '\xcf\xfa\xed\xfe' '\xca\xfe\xba\xbe'; do
        printf %b "$magic" | tee "$OUTSIDE/sh" >"$OUTSIDE/other"
        chmod +x "$OUTSIDE"/{sh,other}
        "$MAC_BULLEC" -o "$BLOB" offline -- "$OUTSIDE/sh"
        can exec "$(realpath /bin/bash)"
        "$MAC_BULLEC" -o "$BLOB" offline -- "$OUTSIDE/other"
        cannot exec "$(realpath /bin/bash)" "$(realpath /bin/sh)"
    done
}

@test "the rule for generated sources comes first, since Apple's make takes the first that matches" {
    works grep -m1 '^$(BUILD)/objects/.*%\.o:' "$SOURCE/Makefile"
    prints objects/generated/
}

@test "a hole is credited to its line, and siblings pin their ancestors once" {
    profile holes 'protect = ["a/b", "a/c"]' 'hide = ["/tmp/secret"]'
    for_macos holes
    exits 1 bullec why "$BLOB" write a/c
    prints holes.toml:1
    exits 1 bullec why "$BLOB" read /private/tmp/secret
    prints holes.toml:2
    [[ $(bullec dump --sbpl "$BLOB" | grep -c file-write-unlink) == 2 ]]
}

@test "what macOS cannot enforce is refused by name" {
    for flag in '--timeout 1s' '--allow-host example.com' '--connect-port 80' '--bind-port 80' '--unix /s' loopback; do
        # shellcheck disable=SC2086 # a flag and its value
        exits 2 for_macos $flag
        name=${flag%% *}
        says "${name#--} cannot be enforced on macOS"
    done
    exits 2 for_macos --hide '*.pem'
    says "a glob in protect or hide"
    [[ ! -e $BLOB ]]
}

@test "a path that SBPL cannot carry is an error" {
    for path in $'/a\nb' $'/a\x7f' $'/a\xff'; do
        for flag in --ro --hide; do
            exits 4 for_macos $flag "$path"
        done
    done
    says "cannot carry"
    [[ ! -e $BLOB ]]
}

@test "a profile too large for Seatbelt is an error" {
    profile large "ro = [$(seq -f '"/opt/some/rather/long/directory/%g",' 1500)]"
    exits 4 for_macos large
    says "too large for Seatbelt"
    profile large "ro = [$(seq -f '"/opt/some/rather/long/directory/%g",' 1000)]"
    for_macos large
    works bullec why "$BLOB" read /opt/some/rather/long/directory/1000
}

@test "windows is refused with a reason" {
    exits 2 bullec --target windows -o "$BLOB"
    says Windows
}

@test "each stub refuses the other system's blob, naming both" {
    for_macos offline
    run --separate-stderr bulle-exec "$BLOB" -- /bin/true
    ((status)) && says macos && says linux-
    bullec -o "$BLOB" offline
    run --separate-stderr launch "$BLOB" -- /bin/true
    ((status)) && says macos && says linux-
}

@test "what needs the Mac's files waits for a link there" {
    for_macos --rox which:git
    works bullec dump --json "$BLOB"
    json '.deferred | any(.text == "which:git")'
    exits 4 bullec link "$BLOB" -o "$TOP/linked"
    says "must be linked there"
    run --separate-stderr launch "$BLOB" -- /bin/true
    ((status)) && says link
}

@test "linking on a would-be Mac gives the bytes of compiling there" {
    needs_mac_bullec
    for policy in offline tool,guard,git 'offline --rox which:git --hide ?/tmp/x --rw +~/made/'; do
        # shellcheck disable=SC2086 # several words
        for_macos --portable $policy && "$MAC_BULLEC" -o "$TOP/direct" $policy
        "$MAC_BULLEC" link "$BLOB" -o "$TOP/linked"
        diff <(bullec dump "$TOP/direct") <(bullec dump "$TOP/linked")
        cmp "$TOP/direct" "$TOP/linked"
    done
}

@test "linking grants nothing that the audited profile does not" {
    needs_mac_bullec
    for_macos --portable offline --ro /usr/share
    edit_blob "$BLOB" '
for rule in sections["PATH"]: rule.flags |= 2
sections["PATH"].append(Record(flags=1, data=b"usr/bin"))'
    "$MAC_BULLEC" link "$BLOB" -o "$TOP/linked"
    works bullec why "$TOP/linked" read /usr/share/x
    exits 1 bullec why "$TOP/linked" write /usr/share/x
    exits 1 bullec why "$TOP/linked" read /usr/bin/x
}

@test "a would-be Mac refuses to compile or audit for Linux, and to make a view" {
    needs_mac_bullec
    exits 2 "$MAC_BULLEC" --target linux-x86_64 -o "$BLOB"
    says "on Linux"
    exits 2 "$MAC_BULLEC" --bubble /dev/null -o "$BLOB"
    says "cannot be enforced on macOS"
    bullec -o "$BLOB"
    exits 4 "$MAC_BULLEC" dump "$BLOB"
    says "cannot be audited on macOS"
}

@test "a profile edited into a form that bullec does not write is refused" {
    for_macos offline --hide secret
    for text in '(allow default)' '(allow file-read*)' '(import "system.sb")' '(allow network*)' \
        '(allow file-read* (regex #".*"))' '(allow mach-lookup (global-name (car x)))' '(allow'; do
        rewrite '(allow process-fork)' "$text"
        exits 4 bullec diff "$BLOB" "$TOP/edited"
        exits 4 bullec why "$TOP/edited" read /x
    done
}

@test "so is one that undoes a denial by its order" {
    for_macos offline --hide secret
    for text in '(allow sysctl-read)' '(allow file-read* (subpath (param "WORKSPACE")))'; do
        rewrite "$LAST" "$LAST $text"
        exits 4 bullec diff "$BLOB" "$TOP/edited"
    done
}

@test "any other widening edit is reported as wider" {
    for_macos offline --hide secret
    works bullec diff "$BLOB" "$BLOB"
    for text in '(allow file-read* (subpath "/Users"))' '(allow mach-lookup)' '(allow signal)' \
        '(allow network-outbound (remote ip "*:*"))'; do
        rewrite '(allow process-fork)' "(allow process-fork) $text"
        exits 1 bullec diff "$BLOB" "$TOP/edited"
    done
    for text in "$LAST" '(deny process-info*)' '(path-ancestors (param "WORKSPACE"))'; do
        rewrite "$text" ''
        exits 1 bullec diff "$BLOB" "$TOP/edited"
    done
    rewrite /secret /other
    exits 1 bullec diff "$BLOB" "$TOP/edited"
}

@test "check reads the profile, not the rules beside it" {
    for_macos offline
    run -0 bullec check "$BLOB"
    never_mentions .ssh
    rewrite '(allow process-fork)' '(allow file-read* (subpath (string-append (param "HOME") "/.ssh")))'
    run bullec check "$TOP/edited"
    prints .ssh
}

@test "the stub passes the stored profile, the roots as parameters, and the command" {
    local odd=$TOP/'a"b\c) é'
    mkdir "$odd"
    ln -s "$odd" "$TOP/link"
    for_macos offline --rw '+$CACHE/made/' --ro '?$CONFIG/x'
    works launch -C "$TOP/link" "$BLOB" -- /bin/echo -n 'two words' ''
    says_nothing
    json --rawfile text <(bullec dump --sbpl "$BLOB") '.arguments[:2] == ["-p", $text]'
    json '.arguments[-5:] == ["--", "/bin/echo", "-n", "two words", ""]'
    json --arg odd "$odd" '.directory == $odd'
    has_parameter "WORKSPACE=$odd"
    has_parameter "CACHE=$HOME/Library/Caches"
    has_parameter "CONFIG=$HOME/Library/Application Support"
    has_parameter TERMINAL=/var/empty/unset
    [[ -d $HOME/Library/Caches/made ]]
}

@test "the stub builds the environment" {
    for_macos offline --env PASSED --env SET=here
    PASSED=yes WITHHELD=no works launch "$BLOB" -- /bin/true
    json '.environment | index("PASSED=yes") and index("SET=here")'
    json '.environment | all(test("WITHHELD|BULLE_TEST") | not)'
}

@test "the stub closes descriptors unless they are kept" {
    for_macos offline
    works launch --keep-fd 8 "$BLOB" -- /bin/true 7</dev/null 8</dev/null
    json '.descriptors == [8]'
}

@test "the stub closes a descriptor above the soft limit too" {
    for_macos offline
    lowered() { ulimit -Sn 14 && launch "$@"; }
    works lowered "$BLOB" -- /bin/true 17</dev/null
    json '.descriptors == []'
}

@test "the stub sets rlimits, soft and hard" {
    for_macos offline --nofile 40 --fsize 1M --cpu-time 9s
    works launch "$BLOB" -- /bin/true
    json '.limits == [[40, 40], [1048576, 1048576], [9, 9]]'
}

@test "the stub warns of cgroup limits, or refuses when strict" {
    for_macos offline --memory 1G --cpu 50% --nproc 9
    works launch "$BLOB" -- /bin/true
    for name in memory cpu nproc; do says "--$name is not enforced here"; done
    for_macos offline --nproc 9 --strict-limits
    exits 2 launch "$BLOB" -- /bin/true
    [[ -z $output ]]
}

@test "the stub refuses a timeout, a missing sandbox-exec and a missing command" {
    for_macos offline
    exits 127 launch "$BLOB" -- no-such-command
    STAND_IN=$TOP/missing exits 3 launch "$BLOB" -- /bin/touch started
    [[ ! -e started ]]
    edit_blob "$BLOB" 'rest = {tag: sections.pop(tag) for tag in ("SBPL", "FROM")}
sections.update({"LIMT": [Record(value=1000)], **rest})'
    exits 3 launch "$BLOB" -- /bin/true
    says "--timeout cannot be enforced on macOS"
}
