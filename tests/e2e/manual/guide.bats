#!/usr/bin/env bats
# Runs the examples of bulle-ci(7): one user builds and signs, and another verifies and launches.
# Without root, the two share a uid and differ in home and checkout.
# Needs two users.
# shellcheck disable=SC2016 # the scripts are for the users' shells

load ../helpers

example() {
    sed -n "/^\\.\\\\\" example: $1\$/,/^\\.Ed/p" "$SOURCE/man/bulle-ci.7" | sed '1,2d; $d; s/\\e/\\/g' | grep ''
}

# step NAME: the script of one step of the workflow, with the variables that GitHub would set.
step() {
    echo "ROLES='$(example workflow | sed -n 's/^env: {ROLES: \(.*\)}/\1/p')' RUNNER_TEMP=\$TMPDIR"
    echo 'GITHUB_SHA=$(git rev-parse HEAD) GITHUB_BASE_REF=main GITHUB_REF_NAME=7/merge POLICY_KEY=$(cat ~/policy-key)'
    example workflow | sed -n "/- name: $1\$/,/^      - /p" | sed '1,/run: |/d; /^      - /d' | grep ''
}

# as builder|runner SCRIPT: in that user's checkout. Only the runner has a ~/.nvm.
as() {
    local drop=() user=${USERS[0]-} home=$TOP/$1/home
    [[ $1 == builder ]] || user=${USERS[1]-}
    [[ -n $2 ]] || return 99
    [[ -z $user ]] || drop=(setpriv --reuid="$user" --regid="$(id -g "$user")" --clear-groups)
    "${drop[@]}" env -C "$TOP/$1/checkout" HOME="$home" TMPDIR="$TOP/$1/tmp" PATH="$home/.nvm/v1/bin:$PATH" bash -ec "$2"
}

setup() {
    needs ssh-keygen git node
    read -ra USERS <<<"${TEST_USERS-}"
    # Only its owner can enter the directory that bats provides.
    TOP=$(realpath "$(mktemp -d)") PATH=$BUILD:$PATH
    chmod 755 "$TOP"
    mkdir -p "$TOP"/{builder,runner}/{home,tmp,checkout} "$TOP"/builder/checkout/{policy,limits}/profiles
    cd "$TOP/builder/checkout" || return
    example sources | awk '/^# / { file = $2; next } NF { print >file }'
    if ((${#USERS[@]})); then
        chown -R "${USERS[0]}" "$TOP/builder"
        chown -R "${USERS[1]}" "$TOP/runner"
    fi
    as builder "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm first
        git update-ref refs/remotes/origin/main HEAD; $(example key)"
    as runner 'git init -q; mkdir -p ~/dotfiles ~/.nvm/v1/bin; ln -s dotfiles/gitconfig ~/.gitconfig
        printf "[user]\nname = Linked\n" >~/dotfiles/gitconfig'
}

teardown() {
    chmod -R u+rwX "${TOP:-}"
    rm -rf "${TOP:-}"
}

ship() {
    works as builder "$(step Check; step Sign)"
    as builder 'tar -c out' | as runner 'tar -x'
    as builder 'cat ~/signers' | as runner 'cat >~/signers'
}

@test "one user checks and signs, and another launches with linked dotfiles and a node of their own" {
    local launch='bulle --blob out/build.blob --signers ~/signers --role build --'
    ship
    [[ -z ${TEST_USERS-} || $(as builder 'id -u') != "$(as runner 'id -u')" ]]
    as runner "cp '$(command -v node)' ~/.nvm/v1/bin/"
    works as runner "$(example launch)"
    prints_exactly test
    says_nothing
    works as runner "$launch sh -c 'git config user.name; node -p process.execPath; echo \$NODE_ENV'"
    prints_exactly "Linked"$'\n'"$TOP/runner/home/.nvm/v1/bin/node"$'\n'production
    denied as runner "$launch cat ~/signers"
    denied as runner "$launch cat ../../builder/checkout/limits/never.toml"
    works as runner 'bullec dump out/build.blob'
    prints "commit=$(as builder 'git rev-parse HEAD')"

    as runner 'cp out/build.blob out/test.blob; cp out/build.blob.sig out/test.blob.sig'
    exits 4 as runner "$(example launch)"
    says "wrong role"
    never_mentions production
}

@test "with the signers and the ceiling installed, a role runs and a wider policy does not" {
    local machine="$SOURCE/tests/tools/with_etc ~/etc"
    as runner "$machine true" || skip "needs an overlay in a user namespace"
    ship
    works as runner "$machine bash -ec '$(example machine)'"
    works as runner "$machine bulle --blob out/test.blob --role test -- printenv NODE_ENV"
    prints_exactly test
    works as runner "$machine bulle git -- git config user.name"
    exits 4 as runner "$machine bulle git --ro ~/dotfiles -- true"
    says "exceeds this machine's ceiling"
}

@test "the workflow fails, at the profile's line, past the ceiling or an assertion" {
    echo 'ro = ["/srv"]' >>policy/profiles/build.toml
    exits 1 as builder "$(step Check)"
    prints "::error file=policy/profiles/build.toml,line=3,title=ceiling::out/build.blob: "
    sed -i 's/"CI"/"AWS_REGION"/' limits/profiles/ceiling.toml
    exits 1 as builder "$(step Check)"
    prints "::error file=limits/profiles/ceiling.toml,line=2,title=assertion::"
}

@test "a file that is added beside the roles does not widen the ceiling" {
    works as builder "$(step Check)"
    echo 'ro = ["/srv"]' >policy/config.toml
    echo 'ro = ["/mnt"]' >policy/profiles/node.toml
    exits 1 as builder "$(step Check)"
    prints "::error file=policy/config.toml,line=1,title=ceiling::out/build.blob: "
    prints "::error file=policy/profiles/node.toml,line=1,title=ceiling::out/build.blob: "
}

@test "the comment compares each role with the base branch, a new role too" {
    sed -i 's/"NODE_ENV=production"/&, "CI"/' policy/profiles/build.toml
    echo 'inherits = "git"' >policy/profiles/docs.toml
    works as builder "gh() { echo \"gh \$*\"; }; $({ step Check && step Comment; } | sed "s/^ROLES='/&docs /")"
    prints "gh pr comment 7 -F comment.md"
    run cat comment.md
    prints $'## build\n### The policy is wider: 1 gained, 0 lost\n\n- From `policy/profiles/build.toml:2`'
    prints $'## test\n### The policy is the same'
    prints $'## docs\n### The policy is wider'
}
