#!/usr/bin/env bats
# One run must not widen the next: what the policy can write chooses no grant. Each control puts the
# same thing where the policy cannot write.
# shellcheck disable=SC2016,SC2088 # bulle expands the variables and the tilde

load ../helpers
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
    printf '\177ELF' >"$OUTSIDE/file"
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

@test "a workspace that is reached through a link in a write grant is refused" {
    local command=(-- cat "$OUTSIDE/file")
    bullec tool --rw "$WORK" -o "$BLOB"
    : >"$TOP/conf"
    ln -s "$OUTSIDE" app
    works bulle tool app "${command[@]}"
    exits 4 bulle tool app --rw . "${command[@]}"
    says "the workspace is reached through $WORK/app"
    exits 4 bulle-exec -C app "$BLOB" "${command[@]}"
    says "the workspace leads through a symlink"
    works bulle-exec -C "$OUTSIDE" "$BLOB" "${command[@]}"
    exits 4 bullec --bubble "$TOP/conf" . app -o "$BLOB"
    works bullec --bubble "$TOP/conf" . "$OUTSIDE" -o "$BLOB"
}

@test "a dotenv file in the workspace can neither lead elsewhere nor choose grants" {
    echo NAME=confidential >"$OUTSIDE/env"
    ln -s "$OUTSIDE/env" linked.env
    works bulle --env-file "$OUTSIDE/env" -- printenv NAME
    exits 4 bulle --env-file linked.env -- printenv NAME
    never_mentions confidential
    works bulle show --env-file linked.env --protect linked.env
    works bulle --rw /dev --env-file <(echo NAME=piped) -- printenv NAME
    echo PATH=/usr/bin | tee path.env >"$OUTSIDE/env"
    works bulle --env-file "$OUTSIDE/env" -- true
    exits 4 bulle --env-file path.env -- true
    says "decides what is granted"
}

@test "neither a link nor a mode can send a tool's directory back to its default" {
    mkdir -p ~/.claude ~/go/pkg/mod ~/.config/go
    ln -s / moved
    CLAUDE_CONFIG_DIR=$WORK/moved exits 4 bulle claude -- touch ~/.claude/new
    CLAUDE_CONFIG_DIR=/ works bulle claude -- touch ~/.claude/new
    works bulle tool --rw '?go:modcache' -- touch ~/go/pkg/mod/new
    echo "GOMODCACHE=$OUTSIDE" >~/.config/go/env
    chmod 0 ~/.config/go/env
    denied bulle tool --rw '?go:modcache' -- touch ~/go/pkg/mod/other
}

@test "shutting a directory does not hide that a glob made it writable" {
    mkdir -p "$TOP/out/one"
    ln -s "$OUTSIDE" "$TOP/out/one/logs"
    chmod 300 "$TOP/out"
    works bulle tool --ro "$TOP/out/one/logs" -- cat "$OUTSIDE/file"
    denied bulle tool --rw "?$TOP/out/*" --ro "$TOP/out/one/logs" -- cat "$OUTSIDE/file"
    chmod 700 "$TOP/out"
}

@test "a hole cannot be moved by a link before its dots" {
    mkdir -p below/deeper plain
    touch key below/key
    ln -s below/deeper link
    works bullec --hide plain/../key -o "$BLOB"
    exits 4 bullec --hide link/../key -o "$BLOB"
}

@test "the audit and the gate distrust a root behind a planted link, as the launch does" {
    ln -s "$OUTSIDE" cache
    mkdir ~/.cache
    bullec --rw '$CACHE' -o "$BLOB"
    XDG_CACHE_HOME=$OUTSIDE works bullec why "$BLOB" write "$OUTSIDE/file"
    XDG_CACHE_HOME=$WORK/cache exits 1 bullec why "$BLOB" write "$OUTSIDE/file"
    says "would not launch"
    XDG_CACHE_HOME=$WORK/cache works bulle gate --serve --rw '$CACHE' <<<"{\"type\": \"edit\", \"path\": \"$OUTSIDE/file\"}"
    json '.action == "deny"'
}

@test "a writable config.toml or rules file is refused under --strict, by whatever link" {
    mkdir -p "$CONFIG" rules
    touch settings.toml rules/own.rules
    works bulle gate --strict --check -- true
    exits 4 bulle gate --strict --check --rules rules/own.rules -- true
    ln -s "$WORK/rules" "$CONFIG/rules"
    exits 4 bulle gate --strict --check -- true
    exits 4 bulle show --strict
    rm "$CONFIG/rules"
    works bulle show --strict
    ln -s "$WORK/settings.toml" "$CONFIG/config.toml"
    exits 4 bulle show --strict
    says "rewrite the configuration"
    works bulle show --strict --protect settings.toml
    bullec -o "$BLOB" -- true
    works bulle-exec "$BLOB"
    says "rewrite the configuration"
}

@test "a gate with a blob checks the rules and the configuration that it is given" {
    local portable
    mkdir settings "$OUTSIDE/settings"
    touch own.rules "$OUTSIDE/own.rules"
    for portable in "" --portable; do
        works bullec tool,offline $portable -o "$BLOB"
        local gate=(bulle gate --blob "$BLOB" --strict --check)
        works "${gate[@]}" --rules "$OUTSIDE/own.rules" --config "$OUTSIDE/settings" -- true
        works "${gate[@]}" --rules /dev/null -- true
        exits 4 "${gate[@]}" --rules own.rules -- true
        says "rewrite the rules"
        exits 4 "${gate[@]}" --config settings -- true
        says "rewrite the configuration"
    done
}

@test "a link from profiles or rules into the workspace is found, even if this run uses none of them" {
    # Offline, since --strict refuses a policy that can reach Unix sockets before Landlock ABI 9.
    needs_abi 6
    works bullec default,offline "$WORK" -o "$BLOB" -- true
    for part in profiles profiles/other.toml rules rules/other.rules; do
        for target in "$OUTSIDE" "$WORK"; do
            rm -rf "$CONFIG"
            mkdir -p "$(dirname "$CONFIG/$part")" "$target"/{profiles,rules}
            touch "$target/profiles/other.toml" "$target/rules/other.rules"
            ln -s "$target/$part" "$CONFIG/$part"
            if [[ $target == "$OUTSIDE" ]]; then
                works bulle default,offline --strict -- true
                works bulle-exec --strict "$BLOB"
                works bullec check "$BLOB"
                continue
            fi
            exits 4 bulle default,offline --strict -- true
            says "rewrite the configuration ($CONFIG/$part)"
            works bulle -- true
            says "warning: the command can write $WORK"
            exits 1 bullec check "$BLOB"
            prints "rewrite the configuration, $CONFIG/$part"
            exits 4 bulle-exec --strict "$BLOB"
        done
    done
}

@test "a grant that would make the configuration is found before the first launch makes it" {
    needs_abi 6
    local grant
    for grant in .config/ .config/bulle/ .config/bulle/config.toml .config/bulle/profiles/new.toml; do
        rm -rf ~/.config
        works bullec default,offline --rw "+~/$grant" -o "$BLOB" -- true
        exits 4 bulle-exec --strict "$BLOB"
        says "rewrite the configuration"
        [[ ! -e ~/.config ]]
        works bulle-exec "$BLOB"
        says "warning: the command can write $TOP/home/.config"
    done
    for grant in .config/other/ .config/bulle-old/ elsewhere/.config/bulle/; do
        rm -rf ~/.config
        works bullec default,offline --rw "+~/$grant" -o "$BLOB" -- true
        works bulle-exec --strict "$BLOB"
        says_nothing
    done
}

@test "bulle-exec finds a grant of anything in the configuration, however it is spelled" {
    needs_abi 6
    local grant
    mkdir -p "$CONFIG"/{profiles,rules} ~/.config/other
    touch "$CONFIG/rules/default.rules"
    for grant in +~/.config/bulle/profiles/tool.toml '~/.config/bulle/rules' '+$CONFIG/bulle/new/' \
        "$CONFIG/rules/default.rules"; do
        works bullec default,offline --rw "$grant" -o "$BLOB" -- true
        exits 4 bulle-exec --strict "$BLOB"
        says "rewrite the configuration"
    done
    works bullec default,offline --rw ~/.config/other --ro "$CONFIG" -o "$BLOB" -- true
    works bulle-exec --strict "$BLOB"
}

@test "a write grant is found too if a link leads there, or another grant would make it" {
    needs_abi 6
    rm -rf ~/.config
    works bullec default,offline --rw '?~/.config' --ro '+~/.config/other/' -o "$BLOB" -- true
    exits 4 bulle-exec --strict "$BLOB"
    works bullec default,offline --rw "+$OUTSIDE/dotfiles/bulle/" -o "$BLOB" -- true
    for target in ../outside/dotfiles "$OUTSIDE/dotfiles/" "$OUTSIDE/dotfiles/."; do
        ln -s "$target" ~/.config
        exits 4 bulle-exec --strict "$BLOB"
        says "rewrite the configuration"
        rm ~/.config
    done
    works bulle-exec --strict "$BLOB"
}

@test "a profile that is switched off by a link to /dev/null cannot be rewritten through it" {
    needs_abi 6
    mkdir -p "$CONFIG/profiles"
    ln -s /dev/null "$CONFIG/profiles/unused.toml"
    works bullec default,offline --strict -o "$BLOB" -- true
    works bullec check "$BLOB"
    works bulle-exec --strict "$BLOB"
    says_nothing
}

@test "the warning on a planted link advises no grant of credentials, or of a way out" {
    mkdir ~/.ssh ~/notes ~/.claude && touch ~/.ssh/key ~/.bashrc
    ln -s ~/.ssh keys && ln -s ~/.ssh/key key && ln -s ~/.bashrc log && ln -s ~/notes docs
    works bulle --ro docs -- true
    says "name it: --ro $TOP/home/notes"
    local grant
    for grant in --ro=keys --ro=key --rw=log; do
        works bulle "$grant" -- true
        says "check whether a sandboxed command chose it"
        never_mentions "name it"
    done
    ln -s ~/.ssh/key ~/.claude/CLAUDE.md
    works bulle claude -- true
    says "it holds credentials"
    never_mentions "add --ro"
}
