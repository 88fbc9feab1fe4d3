# shellcheck shell=bash
# How compiling grows with the number of grants, each a file of its own.

mkdir -p files config/profiles work
seq -f "$PWD/files/%.0f" 100000 | xargs touch
for count in 1000 10000 100000; do
    echo "ro = [$(seq -f "\"$PWD/files/%.0f\"," "$count")]" >"config/profiles/p$count.toml"
    enter "$count grants" bullec "p$count" --config config -o -
done
race $((ROUNDS / 300 + 5))
