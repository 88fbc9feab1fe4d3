#!/bin/sh
# Prints C that holds the profiles named as arguments. See catalog.h.
set -eu
echo '#include "compiler/source/catalog.h"'
echo 'const char built_in_text[] = {'
for file; do
    od -An -v -to1 "$file" | sed "s/ *\([0-7][0-7][0-7]\)/'\\\\\1',/g"
    echo '0,'
done
echo '};'
echo 'const struct built_in_profile built_in_profiles[] = {'
offset=0
for file; do
    echo "{\"$(basename "$file" .toml)\", $offset},"
    offset=$((offset + $(wc -c <"$file") + 1))
done
echo '{"", 0}};'
