#!/usr/bin/env bats
# The linter's check that includes point one way.

load ../helpers

@test "an include that points down the layout is refused, and one that points up is not" {
    mkdir -p .ci compiler/{merge,unheard-of} stub/{exec,supervisor,system/holes} grammar/toml
    cp "$SOURCE/.ci/check-includes" .ci
    echo '#include "compiler/source/layer.h"' | tee compiler/merge/up.c >compiler/unheard-of/a.c
    echo '#include "compiler/cli/options.h"' >compiler/merge/down.c
    echo '#include "stub/exec/launch.h"' >compiler/merge/across.c
    echo '#include "grammar/base/report.h"' | tee stub/{exec,system/holes}/across.c >stub/supervisor/across.c
    echo '#include "stub/system/containers/text.h"' | tee grammar/toml/up.c >stub/supervisor/up.c
    echo '#include "stub/system/files.h"' >grammar/toml/across.c
    works .ci/check-includes compiler/merge/up.c grammar/toml/up.c stub/supervisor/up.c
    exits 1 .ci/check-includes grammar/toml/across.c stub/system/holes/across.c
    prints "grammar may not include"
    prints "stub/system may not include"
    for file in compiler/merge/{down,across}.c stub/{exec,supervisor}/across.c; do
        exits 1 .ci/check-includes "$file"
        prints "$file:1: ${file%/*} may not include"
    done
    exits 1 .ci/check-includes compiler/unheard-of/a.c
}
