# shellcheck shell=bash
# A shipped blob against compiling the same policy, with a signature and without, and many blobs
# against a ceiling.

"$BUILD/bullec" tool,git --portable -o "$TOP/role.blob"
ssh-keygen -q -t ed25519 -N '' -f "$TOP/key"
echo "ci $(<"$TOP/key.pub")" >"$TOP/signers"
"$BUILD/bullec" sign --key "$TOP/key" --role role "$TOP/role.blob"
# The racers' standard input is empty, so ssh-keygen gets a signature of nothing.
ssh-keygen -q -Y sign -n bulle -f "$TOP/key" </dev/null >"$TOP/empty.sig"

enter 'bulle tool,git' bulle tool,git -- /usr/bin/true
enter 'bulle --blob, portable' bulle --blob "$TOP/role.blob" -- /usr/bin/true
enter 'bulle --blob, portable and signed' bulle --blob "$TOP/role.blob" --signers "$TOP/signers" --role role -- /usr/bin/true
enter '  only ssh-keygen -Y verify' ssh-keygen -Y verify -n bulle -I ci -f "$TOP/signers" -s "$TOP/empty.sig"
race $((ROUNDS / 3 + 1)) </dev/null

for kind in portable linked; do
    portable=--portable=$([[ $kind == portable ]] && echo true || echo false)
    "$BUILD/bullec" node,git --env 'ROLE*' "$portable" -o "$kind.ceiling"
    for number in {1..100}; do
        "$BUILD/bullec" node,git,offline --env "ROLE=$number" "$portable" -o "$number.$kind"
    done
    enter "check --ceiling, 100 $kind blobs" bullec check --ceiling "$kind.ceiling" ./*."$kind"
done
race $((ROUNDS / 50 + 1))

if type -P strace >/dev/null; then
    strace -f -e trace=%file -o calls "$BUILD/bulle" tool,git -- /usr/bin/true
    echo "  lookups in /etc/bulle for one launch: $(grep -c /etc/bulle calls)"
fi
