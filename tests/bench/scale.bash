# shellcheck shell=bash
# How compiling grows with the number of grants, each a file of its own.

mkdir -p files config/profiles work
seq -f "$PWD/files/%.0f" 100000 | xargs touch
for count in 1000 10000 100000; do
    echo "ro = [$(seq -f "\"$PWD/files/%.0f\"," "$count")]" >"config/profiles/p$count.toml"
    enter "$count grants" bullec "p$count" --config config -o -
done
race $((ROUNDS / 300 + 5))

# How a whole launch grows with the number of variables, and with a bubble's binds.
cd work || return
for count in 10000 40000; do
    seq -f 'V%.0f=x' "$count" >"../values$count"
    enter "$count variables" bulle --env-file "../values$count" -- true
done
race $((ROUNDS / 300 + 5))
for count in 2000 8000; do
    seq "$count" | sed "s|.*|ro-bind:${PWD%/work}/files/&:/files/&|" >"../binds$count"
    enter "$count binds" bulle bubble -c "../binds$count" -b true
done
race $((ROUNDS / 300 + 5))

# And with the matches of a hole's glob, in one directory or each in its own.
cd .. || return
for count in 2000 8000; do
    mkdir -p "together$count/keys" "apart$count"
    seq -f "together$count/keys/%.0f.pem" "$count" | xargs touch
    seq -f "apart$count/%.0f" "$count" | xargs mkdir
    seq -f "apart$count/%.0f/key.pem" "$count" | xargs touch
done
for kind in hide protect; do
    (cd together2000 && "$BUILD/bullec" "--$kind" '*/*.pem' -o "$TOP/$kind.blob" -- /usr/bin/true)
    for layout in together apart; do
        for count in 2000 8000; do
            enter "$kind $count matches, $layout" bulle-exec -C "$layout$count" "$TOP/$kind.blob"
        done
        race $((ROUNDS / 300 + 5))
    done
done
