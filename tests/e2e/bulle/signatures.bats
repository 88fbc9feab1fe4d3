#!/usr/bin/env bats
# bullec sign and bulle --signers, with the real ssh-keygen.

load ../helpers

# key NAME: makes $TOP/NAME, and prints its public half.
key() {
    ssh-keygen -q -t ed25519 -N '' -C '' -f "$TOP/$1"
    cut -d' ' -f1,2 "$TOP/$1.pub"
}

# A portable blob, signed for the role "build" by a key in $SIGNERS.
sign_blob() {
    needs ssh-keygen
    SIGNERS=$TOP/signers
    echo "ci@example.com $(key ci)" >"$SIGNERS"
    bullec tool --portable -o "$BLOB"
    works bullec sign --key "$TOP/ci" --role build "$@" "$BLOB"
}

runs() {
    works bulle --blob "$BLOB" --signers "$SIGNERS" --role build -- touch ran
    rm ran
}

refused() {
    exits 4 bulle --blob "$BLOB" --signers "$SIGNERS" --role build -- touch ran
    says "$1"
    [[ ! -e ran ]]
}

@test "a signed blob runs, and ssh-keygen alone can verify its statement" {
    sign_blob --expires 30d
    runs
    says_nothing
    grep -qx "sha256: $(sha256sum <"$BLOB" | cut -c-64)" "$BLOB.sig"
    (($(date -d "$(sed -n 's/^expires: //p' "$BLOB.sig")" +%s) - $(date +%s) > 30 * 86400 - 60))
    head -4 "$BLOB.sig" | ssh-keygen -Y verify -n bulle -I ci@example.com -f "$SIGNERS" -s <(tail -n +5 "$BLOB.sig")
}

@test "a signed blob runs with any standard streams closed, and the command finds them closed" {
    sign_blob
    # A second line makes bulle read ssh-keygen's output too.
    sed -i "1i first@example.com $(key first)" "$SIGNERS"
    # shellcheck disable=SC2016 # the command's shell expands these
    local closed report='for n in 0 1 2; do (exec 9>&$n) || shut=$shut$n; done; echo $shut >shut'
    for closed in '0 ' '1 ' '2 ' '0 1 ' '0 2 ' '1 2 ' '0 1 2 '; do
        works timeout 20 sh -c "exec \"\$@\" ${closed// /'>&- '}" sh \
            bulle --blob "$BLOB" --signers "$SIGNERS" --role build -- sh -c "$report"
        [[ $(<shut) == "${closed// /}" ]]
    done
}

@test "a signature is verified though the caller ignores SIGCHLD" {
    sign_blob
    works env --ignore-signal=CHLD bulle --blob "$BLOB" --signers "$SIGNERS" --role build -- true
}

@test "a missing, foreign or damaged signature says which, and nothing runs" {
    sign_blob
    key other
    bullec sign --key "$TOP/other" --role build "$BLOB"
    refused "a foreign signature"
    sed -i 6d "$BLOB.sig"
    refused damaged
    : >"$BLOB.sig"
    refused damaged
    rm "$BLOB.sig"
    refused "is missing"
    mkfifo "$BLOB.sig"
    refused "$BLOB.sig"
}

@test "a signature expires, and neither its expiry nor its role can be edited" {
    sign_blob --expires 1s
    sleep 1
    refused "expired at"
    sed -i 's/^expires: .*/expires: never/' "$BLOB.sig"
    refused "not a valid signature"
    bullec sign --key "$TOP/ci" --role deploy "$BLOB"
    sed -i 's/^role: .*/role: build/' "$BLOB.sig"
    refused "not a valid signature"
}

@test "another role's blob is refused, with its own signature or with this one's" {
    sign_blob
    bullec tool --ro "$OUTSIDE" --portable -o "$TOP/deploy.blob"
    bullec sign --key "$TOP/ci" --role deploy "$TOP/deploy.blob"
    cp "$TOP/deploy.blob" "$BLOB"
    refused "for other bytes"
    cp "$TOP/deploy.blob.sig" "$BLOB.sig"
    refused 'wrong role: it is signed as "deploy", not as "build"'
    exits 4 bulle trace --blob "$BLOB" --signers "$SIGNERS" --role build -- touch ran
    exits 4 bulle session start one --blob "$BLOB" --signers "$SIGNERS" --role build
    says "wrong role"
    works bulle --blob "$BLOB" --signers "$SIGNERS" --role deploy -- cat "$OUTSIDE/file"
}

@test "the blob is read once, so the bytes that were verified are those that run" {
    sign_blob
    needs strace
    works strace -f -s 4096 -e trace=%file -o "$TOP/calls" bulle --blob "$BLOB" --signers "$SIGNERS" --role build -- true
    (($(grep -c "open.*\"$BLOB\"" "$TOP/calls") == 1))
    # No program but bulle itself is told where the file is.
    (($(grep -c "execve(.*\"$BLOB\"" "$TOP/calls") == 1))
}

@test "no ssh-keygen that a sandbox could have left on PATH is asked" {
    sign_blob
    [[ -x /usr/bin/ssh-keygen ]] || skip "ssh-keygen is not the system's"
    : >"$SIGNERS"
    script bin/ssh-keygen '#!/bin/sh' 'echo ci@example.com'
    PATH=$WORK/bin:$PATH refused foreign
}

@test "signers as people write them: comments, CRLF, patterns, options and a key listed twice" {
    sign_blob
    local public line
    public=$(cut -d' ' -f1,2 "$TOP/ci.pub")
    for line in "# The team\r\n\r\nci@example.com $public CI\r\n" "*@example.com,ci $public" \
        "\xEF\xBB\xBFci $public\n" "\"the ci\" namespaces=\"git,bulle\" $public\n" \
        "other $(key other)\nci $public\n" "ci namespaces=\"git\" $public\nci namespaces=\"bulle\" $public\n"; do
        printf '%b' "$line" >"$SIGNERS"
        runs
    done
    sed -i '1s/^/\xEF\xBB\xBF/; s/$/\r/' "$BLOB.sig"
    runs
    echo "ci namespaces=\"git\" $public" >"$SIGNERS"
    refused "may not sign for bulle"
    echo "ci valid-before=\"20200101\" $public" >"$SIGNERS"
    refused "expired"
    rm "$SIGNERS"
    refused "$SIGNERS"
}

@test "signers that the command could rewrite draw a warning, which --strict makes a refusal" {
    sign_blob
    cp "$SIGNERS" signers
    works bulle --blob "$BLOB" --signers signers --role build -- true
    says "rewrite the allowed signers"
    exits 4 bulle --blob "$BLOB" --signers signers --role build --strict -- true
}

@test "half a request is refused, and a failed signing keeps the old signature" {
    sign_blob
    exits 2 bulle --blob "$BLOB" --signers "$SIGNERS" -- true
    says "needs --role"
    exits 2 bulle tool --signers "$SIGNERS" --role build -- true
    says "go with --blob"
    exits 4 bulle --blob "$BLOB" --role build -- true
    says "needs --signers"
    exits 2 bulle --blob "$BLOB" --signers '' -- true
    exits 2 bulle --blob "$BLOB" --signers "$SIGNERS" --role '' -- true
    exits 2 bullec sign --key "$TOP/ci" "$BLOB"
    exits 2 bullec sign --key "$TOP/ci" --role $'a\nexpires: never' "$BLOB"
    for duration in 0 30 d soon -1d 1.5d 99999999d; do
        exits 2 bullec sign --key "$TOP/ci" --role build --expires "$duration" "$BLOB"
    done
    exits 5 bullec sign --key "$TOP/absent" --role build "$BLOB"
    says "$TOP/absent"
    exits 4 bullec sign --key "$TOP/ci" --role build "$SIGNERS"
    runs
}

@test "a digest that ssh-keygen signed still pins a blob for bulle-exec" {
    sign_blob
    bullec tool -o "$BLOB"
    sha256sum "$BLOB" | cut -c-64 >digest
    ssh-keygen -Y sign -n bulle -f "$TOP/ci" digest
    ssh-keygen -Y verify -n bulle -I ci@example.com -f "$SIGNERS" -s digest.sig <digest
    works bulle-exec --digest "$(<digest)" "$BLOB" -- true
    # It names no role, so it cannot pass for a signature that does.
    cp digest.sig "$BLOB.sig"
    refused 'not a signature that "bullec sign" wrote'
}
