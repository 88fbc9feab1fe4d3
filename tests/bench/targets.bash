# shellcheck shell=bash
# Compiling for other systems, against compiling for this one: a small policy and a large one.

for policy in offline tool,git,guard; do
    enter "$policy, this machine" bullec "$policy" -o -
    for target in linux-aarch64 macos; do
        enter "$policy, $target" bullec "$policy" --target "$target" -o -
    done
    race "$ROUNDS"
done
