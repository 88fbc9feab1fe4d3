#!/usr/bin/env bats
# The subcommands, options and exit codes of a release remain. Today's programs may have more.
# shellcheck disable=SC2016,SC2086 # a command is several words, and the scripts are the sandbox's

load ../e2e/helpers
load upgrade

completions() {
    bulle completion --complete -- "$@" | sed '/^:/d'
}

# Each program, and each subcommand that its help lists.
commands() {
    local program
    for program in bulle bullec; do
        echo $program
        $program --help | sed -n "/^Subcommands:/,/^\$/s/^  \([a-z-]*\) .*/$program \1/p"
    done
}

# Completion offers no short options, so these come from the help.
letters() {
    local command
    { bulle help options && commands | while read -r command; do $command --help; done; } |
        sed -n 's/^  \(-[A-Za-z]\), .*/\1/p' | sort -u
}

# With --help a command line is parsed whole, and nothing runs.
parses() {
    $1 --help "${@:2}" >/dev/null 2>&1
}

# A command line for each option of each command, with each of its choices if it has any.
option_lines() {
    local command option value letters values
    letters=$(letters)
    commands | while read -r command; do
        for option in $(completions $command -) $letters; do
            if parses "$command" $option; then
                echo "$command|$option"
            elif parses "$command" $option 1; then
                echo "$command|$option 1"
            else
                values=$(completions $command $option '')
                for value in $values; do
                    ! parses "$command" $option $value || echo "$command|$option $value"
                done
            fi
        done
    done
}

refused_lines() {
    local command words
    while IFS='|' read -r command words; do
        parses "$command" $words || echo "refused: $command $words"
    done <"$TOP/lines"
}

@test "every option of every subcommand is accepted" {
    install_release
    record option_lines >"$TOP/lines"
    for line in 'bulle|--ro 1' 'bulle gate|-a never' 'bullec dump|--json'; do
        grep -qxF "$line" "$TOP/lines"
    done
    upgrade
    echo 'bulle|--no-such-option' >>"$TOP/lines"
    works record refused_lines
    prints_exactly "refused: bulle --no-such-option"
}

# An unknown subcommand is taken for a profile, so it is the usage line that shows one to be there.
subcommands_and_words() {
    local command
    commands | while read -r command; do
        $command --help | grep -o "^  $command " | head -n 1
        completions $command '' | sed "s/^/$command /"
    done
}

@test "every subcommand remains, with the words that can follow it" {
    no_line_is_lost subcommands_and_words
    grep -qx '  bulle scratch ' "$TOP/released"
    grep -qx 'bulle scratch wipe' "$TOP/released"
}

runtime_options() {
    local program
    for program in bulle-exec bulle-supervisor; do
        $program --help 2>&1 | grep -oE -- ' \[?--?[A-Za-z][a-z-]*' | tr -d '[' | sed "s/^/$program/"
    done
}

@test "the stub and the supervisor list the same options" {
    no_line_is_lost runtime_options
}

# status COMMAND...: with no controlling terminal, so that nothing asks a question.
status() {
    setsid -w "$@" >/dev/null 2>&1 && echo "0 $*" || echo "$? $*"
}

launch_statuses() {
    status bulle -- true
    status bulle -- sh -c 'exit 42'
    status bulle -- sh -c 'kill -TERM $$'
    status bulle -- cat "$OUTSIDE/file"
    status bulle -- no-such-program
    status bulle -- ./plain
    status bulle --timeout 100ms -- sleep 30
    status bulle --timeout soon -- true
    status bulle --ro /absent -- true
    status bulle --ro '?/absent' -- true
    status bulle --ro
    status bulle --no-such-option
    status bulle no-such-profile -- true
    status bulle broken -- true
    status bulle offline "$HOME" -- true
    status bulle --rw "$CONFIG" --strict -- true
    status bulle -p offline --add-exec --add-libs -- true
    status bulle --keep-fd 0 -- true
    status bulle --memory 64M --strict-limits -- true
    status bulle bubble -b true
    status bulle bubble -D
    status bulle bubble -c /absent
    status bulle trace -- sh -c 'exit 7'
    status bulle gate tool -- true
    status bulle gate tool -a untrusted -- touch new
    status bulle gate tool -a untrusted --auto-approve -- touch new
    status bulle gate tool -a untrusted --check -- touch new
    status bulle gate tool --serve
    status bulle gate tool --hook claude-code
    git init -q "$TOP/origin" && git -C "$TOP/origin" commit -qm first --allow-empty
    status bulle scratch git "$TOP/origin" -- true
}

blob_statuses() {
    local digest file
    status bullec offline -o "$TOP/narrow" -- true
    status bullec network --ro "$OUTSIDE" -o "$TOP/wide" -- true
    status bullec --portable -o "$TOP/portable" -- true
    status bullec --target macos -o "$TOP/macos" -- true
    status bullec offline -o "$TOP/narrow" -MF "$TOP/narrow.d" -- true
    status bullec offline
    status bullec --target windows -o "$BLOB"
    status bullec -o /absent/blob
    status bullec link "$TOP/portable" -o "$BLOB"
    status bullec link plain -o "$BLOB"
    for file in "$TOP"/{narrow,portable,macos} plain /absent; do
        status bulle-exec "$file"
        status bullec dump "$file"
        status bullec check "$file"
        status bullec diff "$TOP/wide" "$file"
    done
    status bullec diff "$TOP/narrow" "$TOP/wide"
    status bullec dump --bpf "$TOP/narrow"
    status bullec dump --sbpl "$TOP/narrow"
    status bullec why "$TOP/wide" read "$OUTSIDE/file"
    status bullec why "$TOP/wide" write "$OUTSIDE/file"
    status bullec why "$TOP/wide" juggle x
    status bulle trace --blob "$TOP/narrow"
    status bulle-exec
    status bulle-exec --version
    status bulle-exec -C "$OUTSIDE" "$TOP/narrow"
    status bulle-exec -C /absent "$TOP/narrow"
    status bulle-exec --keep-fd 0 "$TOP/narrow"
    status bulle-exec --strict "$TOP/narrow"
    digest=$(sha256sum <"$TOP/narrow" | cut -d ' ' -f 1)
    status bulle-exec --digest "$digest" "$TOP/narrow" | sed "s/$digest/ITS-OWN/"
    status bulle-exec --digest "$digest" "$TOP/wide" | sed "s/$digest/ANOTHER/"
    rm -r "$OUTSIDE"
    status bulle-exec "$TOP/wide"
    status bullec check "$TOP/wide"
}

other_statuses() {
    local words
    for words in doctor version --version help 'help grants' 'help nothing' 'profiles list' profiles \
        'profiles install /absent' --list-profiles --policy --policy=json 'completion '{bash,zsh,fish,csh} \
        'show '{,policy,profiles,resolvers,config,broken} 'scratch '{list,diff,pull,wipe,shell}; do
        status bulle $words
    done
}

every_status() {
    launch_statuses
    other_statuses
    blob_statuses
}

@test "exit codes are the same" {
    needs git
    repository
    echo text >plain
    profile broken 'no_such_key = true'
    same_in_both every_status
    grep -q '^0 bulle-exec --digest ITS-OWN' "$TOP/today"
    for code in 0 1 2 4 5 42 77 126 127; do
        grep -q "^$code " "$TOP/today" || contains "$(<"$TOP/today")" "a command that exits $code"
    done
}
