#!/usr/bin/env bats
# One run must not widen the next: what the policy can write chooses no grant. Each control puts the
# same thing where the policy cannot write.
# shellcheck disable=SC2016,SC2088 # bulle expands the variables and the tilde

load helpers
load libraries

@test "a link that one run leaves in the workspace gives the next nothing" {
    mkdir data
    profile mine 'inherits = "tool"' 'ro = ["data"]'
    works bulle mine -- sh -c "rmdir data && ln -s '$OUTSIDE' data"
    denied bulle mine -- cat data/file
    says "$OUTSIDE is not granted"
    works bulle mine --no-workspace -- cat data/file
}

@test "a link is distrusted in any write grant, and anywhere in a chain" {
    mkdir "$HOME/state"
    ln -s "$OUTSIDE" "$HOME/state/second"
    ln -s state/second "$HOME/first"
    denied bulle --rw '~/state' --ro '~/first/file' -- cat "$OUTSIDE/file"
    works bulle --ro '~/state' --ro '~/first/file' -- cat "$OUTSIDE/file"
}

@test "a link cannot turn a read grant into a write grant" {
    ln -s "$OUTSIDE" out
    denied bulle --ro "$OUTSIDE" --rw out -- touch "$OUTSIDE/new"
    works bulle --no-workspace --rw out -- touch "$OUTSIDE/new"
}

@test "+ creates nothing through a link in the workspace" {
    ln -s "$OUTSIDE" out
    works bulle --rw +out/new -- true
    [[ ! -e $OUTSIDE/new ]]
    works bulle --no-workspace --rw +out/new -- true
    [[ -e $OUTSIDE/new ]]
}

@test "a link in the temporary directory is distrusted by every policy" {
    works bulle tool -- sh -c "ln -s '$OUTSIDE' \"\$TMPDIR/link\""
    denied bulle --ro '$TMP/link' -- cat "$OUTSIDE/file"
    says "is not granted"
}

@test "an XDG directory swapped for a link inside a write grant is refused" {
    mkdir -p "$HOME/.local"
    ln -s "$OUTSIDE" "$HOME/.local/share"
    works bulle --ro '$DATA' -- cat "$OUTSIDE/file"
    exits 4 bulle --rw '~/.local' --ro '$DATA' -- cat "$OUTSIDE/file"
    says "leads through a symlink"
}

@test "an XDG directory that leads on through a link in a write grant is refused" {
    mkdir "$HOME/state"
    ln -s "$OUTSIDE" "$HOME/state/cache"
    ln -s state/cache "$HOME/.cache"
    works bulle --ro '$CACHE' -- cat "$OUTSIDE/file"
    exits 4 bulle --rw '~/state' --ro '$CACHE' -- cat "$OUTSIDE/file"
    says "leads through a symlink"
}

@test "an XDG directory is checked however the write grant above it is spelled" {
    mkdir -p "$HOME/.config"
    ln -s "$OUTSIDE" "$HOME/.config/data"
    export XDG_DATA_HOME=$HOME/.config/data
    works bulle --ro '$DATA' -- cat "$OUTSIDE/file"
    exits 4 bulle --rw '$CONFIG' --ro '$DATA' -- cat "$OUTSIDE/file"
    ln -s home "$TOP/alias"
    exits 4 env HOME="$TOP/alias" XDG_DATA_HOME="$TOP/alias/.config/data" \
        bulle --rw "$HOME/.config" --ro '$DATA' -- cat "$OUTSIDE/file"
    says "leads through a symlink"
}

@test "home and the temporary directory cannot be moved by a link in a write grant" {
    ln -s "$OUTSIDE" link
    exits 4 env TMPDIR="$WORK/link" bulle tool -- true
    says '$TMPDIR leads through a symlink'
    [[ $(ls "$OUTSIDE") == file ]]
    works env TMPDIR="$WORK/link" bulle tool --no-workspace -- true
    mkdir "$TOP/homes"
    ln -s "$OUTSIDE" "$TOP/homes/me"
    export HOME=$TOP/homes/me
    exits 4 bulle --rw "$TOP/homes" --ro '~/file' -- cat "$OUTSIDE/file"
    says '$HOME leads through a symlink'
    works bulle --ro '~/file' -- cat "$OUTSIDE/file"
}

@test "a command that is a link in the workspace does not grant its target" {
    script "$OUTSIDE/program" '#!/bin/sh'
    ln -s "$OUTSIDE/program" link
    exits 126 bulle -- ./link
    says "is not granted"
    works bulle --no-workspace -- ./link
}

@test "a shebang in the workspace does not grant an outside interpreter" {
    script "$OUTSIDE/language" '#!/bin/sh' 'echo interpreted'
    for line in "$OUTSIDE/language" "/usr/bin/env $OUTSIDE/language" "/usr/bin/env language"; do
        script program "#!$line"
        run ! --separate-stderr env PATH="$PATH:$OUTSIDE" bulle -- ./program
        says "--rox $OUTSIDE/language"
        works env PATH="$PATH:$OUTSIDE" bulle --no-workspace -- ./program
        prints_exactly interpreted
    done
}

@test "an ELF file in the workspace does not grant an outside library" {
    library "$OUTSIDE" inner
    program ./program "$OUTSIDE/libinner.so" "-Wl,-rpath,$OUTSIDE"
    exits 127 bulle -- ./program
    says "$OUTSIDE/libinner.so is not granted"
    works bulle --no-workspace -- ./program
    works bulle --ro "$OUTSIDE/libinner.so" -- ./program
}

@test "a workspace library of a trusted program does not grant an outside library" {
    library "$OUTSIDE" inner
    library "$WORK" outer "$OUTSIDE/libinner.so" "-Wl,-rpath,$OUTSIDE"
    program "$TOP/bin/program" "$WORK/libouter.so" "-Wl,-rpath,$WORK"
    exits 127 bulle -- "$TOP/bin/program"
    says "$OUTSIDE/libinner.so is not granted"
    works bulle --no-workspace -- "$TOP/bin/program"
}

@test "an ELF file in the workspace does not grant the file that it calls its loader" {
    program ./program "-Wl,--dynamic-linker,$OUTSIDE/file"
    works bullec tool -o "$BLOB" -- ./program
    denied bulle-exec "$BLOB" -- cat "$OUTSIDE/file"
    works bullec tool --no-workspace -o "$BLOB" -- ./program
    works bulle-exec "$BLOB" -- cat "$OUTSIDE/file"
}

@test "an ELF file in the workspace gets the system's libraries" {
    program ./program -lm
    works bulle -- ./program
}

@test "configuration in the workspace is not read, and a directory is no profile" {
    mkdir -p .config/bulle .bulle offline
    echo "ro = ['$OUTSIDE']" | tee config.toml bulle.toml .bulle/config.toml >.config/bulle/config.toml
    denied env XDG_CONFIG_HOME=.config bulle -- cat "$OUTSIDE/file"
    works bulle --config .config/bulle -- cat "$OUTSIDE/file"
    works bulle offline -- pwd
    prints_exactly "$WORK"
}
