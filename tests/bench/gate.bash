# shellcheck shell=bash
# The gate against 1,000 rules: --check as a whole process, and decisions through --serve.

for ((i = 0; i < 1000; i++)); do
    echo "prefix_rule(pattern = ['tool$((i % 100))', ['run$i', 'go$i']], decision = 'prompt', justification = 'Rule $i')"
done >"$TOP/many.rules"
gate=(gate tool -a untrusted --rules "$TOP/many.rules")
text='tool7 run507 --fast && ls -l | wc -l'

enter '--check, no rules' bulle gate tool -a untrusted --check -- sh -c "$text"
enter '--check, 1,000 rules' bulle "${gate[@]}" --check -- sh -c "$text"
race $((ROUNDS / 3 + 1))

python3 "$SOURCE/tests/bench/gate.py" "$text" "$BUILD/bulle" "${gate[@]}" --serve
