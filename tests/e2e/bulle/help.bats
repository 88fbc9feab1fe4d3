#!/usr/bin/env bats
# Help, suggestions, colour and completions.

load ../helpers

@test "the front screen is short" {
    works bulle --help
    prints Subcommands
    ((${#lines[@]} <= 24))
}

@test "there is help by subcommand and by topic" {
    works bulle help show
    prints --json
    [ "$output" = "$(bulle show --help)" ]
    for pair in grants:--rox env:--env-file limits:--timeout config:--no-defaults options:--profile; do
        works bulle help "${pair%:*}"
        prints "${pair#*:}"
    done
    works bullec --help
    prints --output
}

@test "a slip draws a suggestion" {
    for pair in ofline:offline --no-workspce:--no-workspace shwo:show "help grnts:grants" "profiles instal:install" --policy=jsno:json; do
        # shellcheck disable=SC2086 # several words
        exits 2 bulle ${pair%:*}
        says "did you mean \"${pair#*:}\"?"
    done
}

@test "colour is for terminals, and NO_COLOR turns it off" {
    export TERM=xterm
    for arguments in --help nope; do
        run on_terminal -- bulle $arguments
        prints $'\e['
        NO_COLOR=1 run on_terminal -- bulle $arguments
        never_mentions $'\e'
        run bulle $arguments
        never_mentions $'\e'
    done
}

@test "bash completes installed profiles, options and subcommands" {
    profile mine ''
    complete_words() {
        bash -c 'eval "$(bulle completion bash)"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _bulle; echo "${COMPREPLY[*]}"' _ "$@"
    }
    [ "$(complete_words bulle mi)" = mine ]
    [ "$(complete_words bulle tool,mi)" = tool,mine ]
    [ "$(complete_words bulle show -p mi)" = mine ]
    [ "$(complete_words bulle --no-w)" = --no-workspace ]
    [ "$(complete_words bulle profiles i)" = install ]
    [ "$(complete_words bullec --outp)" = --output ]
}

@test "fish completes installed profiles" {
    needs fish
    profile mine ''
    works fish -c 'bulle completion fish | source; complete -C "bulle tool,mi"'
    prints_exactly tool,mine
}

@test "zsh completes installed profiles" {
    needs zsh
    profile myprofile 'env = ["A=completed"]'
    # shellcheck disable=SC2016 # for zsh to expand
    echo 'PS1="ready> "; autoload compinit; compinit -u; eval "$(bulle completion zsh)"' >"$HOME/.zshrc"
    TERM=xterm works on_terminal 'expect:ready> ' 'send:bulle mypr\t' expect:ofile 'send:-- env\n' expect:A=completed 'send:exit\n' -- zsh -d -i
}
