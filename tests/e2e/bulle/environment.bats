#!/usr/bin/env bats
# Which variables reach the command.
# shellcheck disable=SC2016 # the values are bulle's to expand

load ../helpers

@test "nothing is passed unless it is named" {
    export ALPHA=1 BETA=2
    works bulle -- env
    prints_exactly ""
    works bulle --env ALPHA --env UNSET --env 'GAMMA=a=b,c' -- env
    prints_exactly $'ALPHA=1\nGAMMA=a=b,c'
}

@test "a glob passes every matching name, from a flag or a profile" {
    export APP_ONE=1 APP_TWO=2 OTHER_APP_=3
    profile app 'env = ["APP_*"]'
    [ "$(bulle app -- env | sort | xargs)" = "APP_ONE=1 APP_TWO=2" ]
    [ "$(bulle --env 'APP_?N*' -- env)" = APP_ONE=1 ]
}

@test "a profile's value expands path variables, and a flag's or a file's does not" {
    profile values 'env = ["A=$HOME/a:~/b", "B=~/b", "C=$$HOME"]'
    echo 'E=$HOME' >"$TOP/env"
    works bulle values --env 'D=$HOME' --env-file "$TOP/env" -- printenv A B C D E
    prints_exactly "$HOME/a:~/b"$'\n'"$HOME/b"$'\n$HOME\n$HOME\n$HOME'
}

@test "dotenv rules" {
    cat >"$TOP/env" <<'END'
# a comment

export A=plain value # trailing
B="tab\there \"quoted\" \\ \n# kept"
C='literal \n $x # kept'
D=a#b
E=
  F = spaced  
END
    works bulle --env-file "$TOP/env" -- printenv A B C D E F
    prints_exactly $'plain value\ntab\there "quoted" \\ \n# kept\nliteral \\n $x # kept\na#b\n\nspaced'
}

@test "a dotenv file with CRLF, a BOM and no last newline reads the same" {
    printf '\xef\xbb\xbfA=1\r\nB="2"\r\n# c\r\nC=3' >"$TOP/env"
    works bulle --env-file "$TOP/env" -- env
    prints_exactly $'A=1\nB=2\nC=3'
}

@test "a malformed dotenv line is named, never shown, and nothing runs" {
    for line in 'hunter2' 'KEY="hunter2' "KEY='a' hunter2" '=hunter2' 'A B=hunter2' 'KEY=“hunter2”'; do
        printf 'GOOD=1\n%s\n' "$line" >"$TOP/env"
        exits 2 bulle --env-file "$TOP/env" -- touch started
        says "$TOP/env:2:"
        never_mentions hunter2
    done
    [ ! -e started ]
}

@test "--env-all-except withholds the named and the secret-shaped, and says which" {
    export PLAIN=1 NAMED=2 MY_TOKEN=hush A_SECRET_B=hush API_KEY=hush DB_PASSWORD=hush XPASSWDX=hush \
        AWS_REGION=hush SSH_AUTH_SOCK=hush lower_token=hush
    works bulle --env-all-except NAMED,UNSET -- env
    prints PLAIN=1
    never_mentions NAMED
    never_mentions hush
    says MY_TOKEN
    says SSH_AUTH_SOCK
    works bulle --env-all-except NAMED --env MY_TOKEN -- printenv MY_TOKEN
    prints_exactly hush
}

@test "the most explicit source wins" {
    export A=parent B=parent C=parent D=parent
    profile base 'env = ["A=profile", "B=profile", "C=profile", "D"]'
    printf 'B=file\nC=file\n' >"$TOP/env"
    works bulle base --env C=flag --env-file "$TOP/env" --env-all-except D -- printenv A B C
    prints_exactly $'profile\nfile\nflag'
    exits 1 bulle base --env-all-except D -- printenv D
    works bulle base --env-file "$TOP/env" --env B -- printenv B
    prints_exactly parent
}

@test "a blob reads a glob's variables at launch, and refuses a dotenv file" {
    works bullec --env 'APP_*' -o "$BLOB" -- env
    APP_LATE=1 works bulle-exec "$BLOB"
    prints_exactly APP_LATE=1
    echo A=1 >"$TOP/env"
    exits 2 bullec --env-file "$TOP/env" -o "$BLOB"
    says "--env NAME"
}
