#!/usr/bin/env bats
# Runs the examples of bulle-ci(7): one user builds and signs, and another verifies and launches.
# Without root, the two share a uid and differ in home and checkout.
# Needs two users.
# shellcheck disable=SC2016 # the scripts are for the users' shells

load ../helpers

example() {
    sed -n "/^\\.\\\\\" example: $1\$/,/^\\.Ed/p" "$SOURCE/man/bulle-ci.7" | sed '1,2d; $d; s/\\e/\\/g' | grep ''
}

# step NAME: the script of one step of the workflow.
step() {
    example workflow | sed -n "/- name: $1\$/,/^      - /p" | sed '1,/run: |/d; /^      - /d' | grep ''
}

# as builder|runner SCRIPT: in that user's checkout.
as() {
    local drop=() user=${USERS[0]-}
    [[ $1 == builder ]] || user=${USERS[1]-}
    [[ -n $2 ]] || return 99
    [[ -z $user ]] || drop=(setpriv --reuid="$user" --regid="$(id -g "$user")" --clear-groups)
    "${drop[@]}" env -C "$TOP/$1/checkout" HOME="$TOP/$1/home" TMPDIR="$TOP/$1/tmp" bash -ec "$2"
}

setup() {
    needs ssh-keygen make git
    read -ra USERS <<<"${TEST_USERS-}"
    # Only its owner can enter the directory that bats provides.
    TOP=$(realpath "$(mktemp -d)") PATH=$BUILD:$PATH
    chmod 755 "$TOP"
    mkdir -p "$TOP"/{builder,runner}/{home,tmp,checkout/policy/profiles}
    cd "$TOP/builder/checkout" || return
    example build.toml >policy/profiles/build.toml
    example ceiling.toml >policy/profiles/ceiling.toml
    example never.toml | tee "$TOP/runner/checkout/policy/never.toml" >policy/never.toml
    example rules >Makefile
    if ((${#USERS[@]})); then
        chown -R "${USERS[0]}" "$TOP/builder"
        chown -R "${USERS[1]}" "$TOP/runner"
    fi
    as builder "git init -q; $(example key)"
    as runner 'git init -q'
}

teardown() {
    rm -rf "${TOP:-}"
}

ship() {
    as builder 'tar -c out' | as runner 'tar -x'
    as builder 'cat ~/policy-signers' | as runner 'cat >~/policy-signers'
}

@test "one user reviews and signs, and another verifies and launches" {
    works as builder "$(example review; example sign)"
    ship
    [[ -z ${TEST_USERS-} || $(as builder 'id -u') != "$(as runner 'id -u')" ]]
    works as runner "$(example launch)"
    prints 'Good "bulle" signature'
    prints "No commits yet"
    says_nothing
    works as runner 'bulle-exec out/build.blob -- touch mine ~/.cache/build/mine'
    denied as runner 'bulle-exec out/build.blob -- cat ~/policy-signers'
    denied as runner 'bulle-exec out/build.blob -- cat ../../builder/checkout/Makefile'
}

@test "a swapped blob does not run, with the signed digest or with its own" {
    works as builder "make; $(example sign)"
    ship
    as runner 'cp out/ceiling.blob out/build.blob'
    exits 4 as runner "$(example launch)"
    says "not the pinned blob"
    as runner 'sha256sum out/build.blob | cut -c-64 >out/build.digest'
    exits 255 as runner "$(example launch)"
    never_mentions "No commits yet"
}

@test "the workflow's steps pass, and its artifact launches" {
    works as builder "$(step 'Compile and audit')"
    works as builder "RUNNER_TEMP=\$TMPDIR POLICY_KEY=\$(cat ~/policy-key); $(step Sign)"
    ship
    works as runner "$(example launch)"
    prints "No commits yet"
}

@test "the workflow fails when the policy passes the ceiling or breaks an assertion" {
    echo 'ro = ["/etc"]' >>policy/profiles/build.toml
    exits 1 as builder "$(step 'Compile and audit')"
    prints "wider: 1 gained"
    echo 'env = ["AWS_REGION"]' >>policy/profiles/build.toml
    exits 1 as builder "rm -r out; $(step 'Compile and audit')"
    prints "::error file=policy/profiles/build.toml,line=5,title=assertion::"
}

@test "git shows a changed blob as text" {
    works as builder "$(example textconv); make; git add out/build.blob"
    echo 'env = ["CI_NAME"]' >>policy/profiles/build.toml
    works as builder 'make -sB; git diff'
    prints "+  pass CI_NAME"
}

@test "a portable blob is linked and launched by the other user" {
    works as builder "make; $(example portable)"
    ship
    works as runner "$(example link)"
    prints "No commits yet"
}
