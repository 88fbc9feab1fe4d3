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

# What Claude Code starts for one command: the hook under sh, then the command under bash.
git init -q .
for policy in tool,git tool,git,guard; do
    "$BUILD/bulle" gate $policy --quiet --install claude-code
    hook=$(jq -r '.hooks.PreToolUse[0].hooks[0].command' "$HOME/.claude/settings.json")
    jq -n --arg cwd "$PWD" --arg transcript_path "$HOME/.claude/projects/p/s.jsonl" \
        '{$cwd, $transcript_path, permission_mode: "default", tool_name: "Bash", tool_input: {command: "true"}}' >event
    enter "$policy: the hook" sh -c "exec <event; $hook"
    enter "$policy: the rewritten command" bash -c "$(sh -c "$hook" <event | jq -r .hookSpecificOutput.updatedInput.command)"
done
racers=(::: 'the command, with no hook' "$(type -P bash)" -c true "${racers[@]}")
CLAUDE_PID=$$ race $((ROUNDS / 3 + 1))
rm -r "$HOME/.claude"
