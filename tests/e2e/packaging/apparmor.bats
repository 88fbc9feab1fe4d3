#!/usr/bin/env bats
# The AppArmor profile, as doctor and the Debian package install it. Nothing here loads one: the
# guest "apparmor" of tests/kernels does.
# shellcheck disable=SC2016 # the scripts are for another shell

load ../helpers

# A command for which the kernel seems to have Ubuntu's restriction, and refuses namespaces.
restricted() {
    unshare -Urm sh -c 'mount -t tmpfs none /proc/sys/kernel &&
        echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns && exec "$@"' - \
        "$BUILD/bulle" --sandbox read-only -- "$@"
}

# A system with the package unpacked, and stand-ins for AppArmor's programs that log their calls.
system() {
    export DPKG_ROOT=$TOP/root PATH=$TOP/bin:$PATH
    INSTALLED=$DPKG_ROOT/etc/apparmor.d/usr.bin.bulle-supervisor
    mkdir -p "$DPKG_ROOT"/{etc/apparmor.d,usr/bin,usr/lib/sysctl.d}
    cp "$BUILD/bulle-supervisor" "$DPKG_ROOT/usr/bin"
    echo 'kernel.apparmor_restrict_unprivileged_userns = 1' >"$DPKG_ROOT/usr/lib/sysctl.d/10-apparmor.conf"
    script "$TOP/bin/apparmor_parser" '#!/bin/sh' "echo \"\$*\" >>$TOP/calls"
    script "$TOP/bin/aa-enabled" '#!/bin/sh'
}

maintainer_script() {
    works "$SOURCE/.ci/packaging/bulle-runtime.$1" "$2"
    says_nothing
}

@test "a refusal points to doctor, whose command installs the profile for where the programs are" {
    local place="$TOP/some where" command
    needs_namespaces
    mkdir "$place" "$TOP/etc"
    cp "$BUILD"/bulle{,-exec,-supervisor} "$place"
    works "$place/bulle" doctor --json
    json '.user_namespaces.command == null'
    works bullec --protect "$OUTSIDE" -o "$BLOB" -- true
    exits 3 restricted bulle-exec "$BLOB"
    says '"bulle doctor" prints the command'
    works restricted "$place/bulle" doctor --json
    command=$(jq -r .user_namespaces.command <<<"$output")
    works restricted "$place/bulle" doctor
    prints "  $command"
    prints "by replacing bulle-supervisor"
    script "$TOP/bin/sudo" '#!/bin/sh' 'exec "$@"'
    script "$TOP/bin/apparmor_parser" '#!/bin/sh' 'cat "$2"'
    PATH=$TOP/bin:$PATH works sh -c "${command//\/etc\/apparmor.d/$TOP/etc}"
    prints "some_where.bulle-supervisor \"$TOP/some\\x20where/bulle-supervisor\" flags"
}

@test "doctor, show and scratch ask the supervisor whether there are namespaces" {
    mkdir "$TOP/copy"
    cp "$BUILD"/testing/bulle{,-exec} "$TOP/copy"
    script "$TOP/copy/bulle-supervisor" '#!/bin/sh' 'printf "its own answer"' 'exit 3'
    export BULLE_TEST_ABI=4
    works "$TOP/copy/bulle" doctor --json
    json '.user_namespaces.problem == "its own answer"'
    works "$TOP/copy/bulle" show --private
    prints "its own answer"
    works "$BUILD/testing/bulle" doctor --json
    json '.timeout.detail == "pid namespace"' || skip "needs user namespaces, and no cgroup"
    works "$TOP/copy/bulle" show --timeout 1s
    prints "its own answer"
    needs git
    repository
    exits 3 "$TOP/copy/bulle" scratch -- true
    says "a scratch needs to end every process"
}

@test "the package installs the profile, and removes it on purge alone" {
    system
    maintainer_script postinst configure
    diff "$INSTALLED" <("$DPKG_ROOT/usr/bin/bulle-supervisor" --apparmor-profile)
    maintainer_script postrm upgrade
    maintainer_script postrm remove
    [[ -f $INSTALLED ]]
    maintainer_script postrm purge
    [[ ! -e $INSTALLED ]]
    maintainer_script postrm purge
    # This kernel is not the one of a system below DPKG_ROOT.
    [[ $(<"$TOP/calls") == "--skip-kernel-load --skip-cache" ]]
}

@test "it installs nothing where AppArmor is too old, is absent or has no restriction" {
    local change
    for change in 'echo "exit 1" >>bin/apparmor_parser' 'rmdir root/etc/apparmor.d' 'rm root/usr/lib/sysctl.d/*'; do
        system
        (cd "$TOP" && eval "$change")
        maintainer_script postinst configure
        [[ ! -e $INSTALLED ]]
        maintainer_script postrm purge
    done
    system
    maintainer_script postinst configure
    [[ -f $INSTALLED ]]
}
