# shellcheck shell=bash
# What guard's search of the workspace adds, on trees of 100,000 files.

# make_tree NAME BELOW DIRECTORIES: a repository with the files spread over directories below a path.
make_tree() {
    git init -q "$1"
    python3 -c 'import os, sys
top, count = sys.argv[1], int(sys.argv[2])
for number in range(count):
    directory = f"{top}/part{number % 50}/module{number}"
    os.makedirs(directory)
    for file in range(100000 // count):
        open(f"{directory}/source{file}.js", "w").close()' "$1/$2" "$3"
}

git init -q empty
make_tree packages node_modules 5000
make_tree wide src 1000
make_tree deep src 10000
# The search at the end of a run skips the directories that had not changed shortly before it.
sleep 3
"$BUILD/bullec" git,guard -o "$TOP/guard.blob" -- /usr/bin/true

enter 'an empty repository' bulle-exec -C empty "$TOP/guard.blob"
enter 'all in node_modules' bulle-exec -C packages "$TOP/guard.blob"
enter 'in 1,000 directories' bulle-exec -C wide "$TOP/guard.blob"
enter 'in 10,000 directories' bulle-exec -C deep "$TOP/guard.blob"
race $((ROUNDS / 30 + 1))
