#!/usr/bin/env bats
# The linter's check that includes point one way.

load ../helpers

@test "an include that points down the layout is refused, and one that points up is not" {
    mkdir -p .ci compiler/{merge,unheard-of} stub/exec
    cp "$SOURCE/.ci/check-includes" .ci
    echo '#include "compiler/source/layer.h"' | tee compiler/merge/up.c >compiler/unheard-of/a.c
    echo '#include "compiler/cli/options.h"' >compiler/merge/down.c
    echo '#include "stub/exec/launch.h"' >compiler/merge/across.c
    echo '#include "grammar/base/text.h"' >stub/exec/across.c
    works .ci/check-includes compiler/merge/up.c
    for file in compiler/merge/{down,across}.c stub/exec/across.c; do
        exits 1 .ci/check-includes "$file"
        prints "$file:1: ${file%/*} may not include"
    done
    exits 1 .ci/check-includes compiler/unheard-of/a.c
}
