# shellcheck shell=bash
# What the sandbox costs once it is running: a C build, and git status of a large tree.

"$BUILD/bullec" tool,git -o ../steady.blob
make_c_project
enter 'a C build' make -sB
enter 'in the sandbox' bulle-exec ../steady.blob -- make -sB
race $((ROUNDS / 150 + 5))

mkdir -p src/{1..20}/{1..50}
printf '%s\n' src/{1..20}/{1..50}/{1..50} | xargs touch -d yesterday
git init -q -b main
git add .
git -c user.name=bench -c user.email=bench@example.com commit -qm all
enter 'git status, 50,000 files' git status --short
enter 'in the sandbox' bulle-exec ../steady.blob -- git status --short
race $((ROUNDS / 30 + 5))
