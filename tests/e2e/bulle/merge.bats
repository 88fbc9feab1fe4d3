#!/usr/bin/env bats
# How profiles combine, judged by what the command can then do.

load ../helpers

reaches_server() {
    works bulle "$@" -- bash -c ": </dev/tcp/127.0.0.1/$PORT"
}

is_offline() {
    denied bulle "$@" -- bash -c ": </dev/tcp/127.0.0.1/$PORT"
}

@test "commas and inherits add up, and the stronger right wins in either order" {
    profile reader "ro = ['$OUTSIDE']"
    profile writer "rw = ['$OUTSIDE']"
    profile both 'inherits = ["writer", "reader"]'
    profile grandchild 'inherits = "both"'
    denied bulle reader -- tee "$OUTSIDE/file"
    for names in reader,writer writer,reader both grandchild; do
        works bulle "$names" -- tee "$OUTSIDE/file"
    done
}

@test "rox and rw on one path make rwx" {
    profile runner "rox = ['$OUTSIDE']"
    profile writer "rw = ['$OUTSIDE']"
    set -- sh -c "cp /bin/true '$OUTSIDE/new' && '$OUTSIDE/new'"
    denied bulle tool,runner -- "$@"
    denied bulle tool,writer -- "$@"
    works bulle tool,runner,writer -- "$@"
}

@test "only this platform's table applies" {
    profile here '[linux]' "ro = ['$OUTSIDE']"
    profile there '[macos]' "ro = ['$OUTSIDE']" 'rw = ["/no/such/path"]'
    works bulle here -- cat "$OUTSIDE/file"
    denied bulle there -- cat "$OUTSIDE/file"
}

@test "the later profile, the child and the flag win a single value" {
    profile one 'default_app = "printenv WHO"' 'env = ["WHO=one"]'
    profile two 'env = ["WHO=two"]'
    profile child 'inherits = "one"' 'env = ["WHO=child"]'
    for pair in one,two=two two,one=one child=child; do
        works bulle "tool,${pair%=*}"
        prints_exactly "${pair#*=}"
    done
    works bulle tool,one --env WHO=flag
    prints_exactly flag
}

@test "a user profile with a built-in's name adds to it" {
    profile tool "ro = ['$OUTSIDE']"
    works bulle git -- sh -c "cat '$OUTSIDE/file'"
    prints_exactly secret
}

@test "a diamond is not a cycle" {
    profile base "ro = ['$OUTSIDE']"
    profile left 'inherits = "base"'
    profile right 'inherits = "base"'
    works bulle left,right -- cat "$OUTSIDE/file"
}

@test "the network is on with no profile, and otherwise only if one allows it" {
    needs python3
    serve "$OUTSIDE"
    profile empty ''
    reaches_server
    is_offline empty
    reaches_server empty,network
    reaches_server tool
}

@test "a deny is undone only by a later profile that itself says allow" {
    needs python3
    serve "$OUTSIDE"
    profile torn 'deny = ["network"]' 'allow = ["network"]'
    profile opened 'inherits = "offline"' 'allow = ["network"]'
    profile wrapped 'inherits = ["offline", "tool"]'
    reaches_server offline,network
    reaches_server opened
    is_offline offline,tool
    says "network stays off"
    for names in network,offline tool,offline,git offline,default torn wrapped wrapped,git; do
        is_offline "$names"
    done
}
