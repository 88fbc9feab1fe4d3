#!/usr/bin/env bats
# bulle gate --hook claude-code.
# shellcheck disable=SC2016,SC1003 # the scripts are data
# shellcheck disable=SC2030,SC2031 # each test sets its own variables

load ../helpers
load gate

@test "a command is allowed, asked about or denied" {
    rules 'prefix_rule(["git", "push"], "forbidden", justification = "use CI")'
    hook allow Bash '{"command": "ls", "timeout": 5}' tool -a untrusted
    json '.hookSpecificOutput.updatedInput.timeout == 5'
    hook ask Bash '{"command": "make"}' tool -a untrusted
    json '.hookSpecificOutput.updatedInput.command | contains("/bulle ")'
    hook ask Bash '{"command": "ls", "dangerouslyDisableSandbox": true}' tool
    hook deny Bash '{"command": "make && git push"}' tool
    prints "use CI"
}

@test "the rewritten command is confined by the hook's own policy" {
    rewrite "cat $OUTSIDE/file" tool
    denied bash -c "$REWRITTEN"
    rewrite "cat $OUTSIDE/file" tool --ro ../outside -a never -c granular.rules=true
    works bash -c "$REWRITTEN"
    rewrite 'touch made' -c sandbox_policy=read-only
    denied bash -c "$REWRITTEN"
    rewrite "true'; cat $OUTSIDE/file; echo '" tool
    exits 127 bash -c "$REWRITTEN"
    never_mentions secret
}

@test "quoting survives, here and in another directory" {
    mkdir "it's a \$dir"
    for directory in "$WORK" "$WORK/it's a \$dir"; do
        cd "$directory"
        for text in "printf '%s|' 'a b' \"c'd\" e\\ f '' \\\\" 'x=1; echo "$x" `echo y` $(echo "z") ! {a,b} # c' \
            $'cat <<\'E\'\n$HOME \'"\\\nE\npwd\n' $'printf %s "\t\e\r\x01" é\xe2\x80\xae' "echo \$'a\\'b'" 'echo a\'; do
            rewrite "$text" tool
            works bash -c "$REWRITTEN"
            prints_exactly "$(bash -c "$text")"
        done
    done
    rewrite 'touch ../made; exit 3' tool
    exits 3 bash -c "$REWRITTEN"
    [[ -e $WORK/made ]]
}

@test "moving elsewhere does not move the workspace" {
    cd "$OUTSIDE"
    rewrite 'cat file' tool
    denied bash -c "$REWRITTEN"
    hook deny Read '{"file_path": "file"}' tool
}

@test "file tools are held to the policy" {
    ln -s "$OUTSIDE" link
    for tool in Read Write Edit MultiEdit; do
        hook allow $tool "{\"file_path\": \"$WORK/new\"}"
        hook deny $tool "{\"file_path\": \"$OUTSIDE/file\"}" --auto-approve
        hook deny $tool '{"file_path": "link/file"}'
    done
    hook allow Read '{"file_path": "../outside/file"}' --ro "$OUTSIDE"
    hook deny NotebookEdit '{"notebook_path": "../outside/file"}' --ro "$OUTSIDE"
    hook deny Read '{"file_path": "~/.profile"}'
    hook deny Read '{"file_path": "/proc/self/environ"}' -s read-only
    prints "do it with a command"
    ln -s loop loop
    hook deny Write '{"file_path": "loop"}' tool
    prints "use another path"
    hook ask Write '{"file_path": "new"}' -a untrusted
}

@test "a link that passes through /proc/self is followed to its end" {
    ln -s "$OUTSIDE/file" last
    ln -s "/proc/self/../..$WORK/last" direct
    ln -s "/proc/self/root/../../..$WORK/last" behind
    local link
    for link in direct behind; do
        works cat $link
        hook deny Read "{\"file_path\": \"$link\"}" tool
        hook deny Write "{\"file_path\": \"$link\"}" tool
    done
}

@test "a path that could mean two files is blocked" {
    mkdir -p a/b
    ln -s a/b link
    exits 2 bulle gate --hook claude-code < <(event Write '{"file_path": "link/../../outside/file"}')
    says "two files"
}

@test "a path that Claude Code would trim is blocked" {
    for path in " $OUTSIDE" "\\u00a0$OUTSIDE" "\\ufeff$OUTSIDE" '.env\n' '.env\u3000'; do
        for tool in Grep Glob; do
            exits 2 bulle gate --hook claude-code tool < <(event $tool "{\"path\": \"$path\"}")
            says "starts or ends with a space"
        done
    done
    hook allow Grep '{"path": "my notes", "pattern": " a "}' tool
}

@test "an address in an unusual form is not taken for a public name" {
    for host in 127.1 2130706433 0x7F000001 0177.0.0.1; do
        hook deny WebFetch "{\"url\": \"http://$host/\"}" tool --allow-host '*'
    done
    for host in 203.0.113.7 '[2001:db8::7]' 0x7.example 7a; do
        hook allow WebFetch "{\"url\": \"http://$host/\"}" tool --allow-host '*'
    done
}

@test "a parameter grants only what was given, to a tool as to a command" {
    mkdir "$OUTSIDE"/{7,8}
    touch "$OUTSIDE"/{7,8}/file
    policy=(tool --param "job=ro:$OUTSIDE")
    hook deny Read "{\"file_path\": \"$OUTSIDE/7/file\"}" "${policy[@]}"
    hook allow Read "{\"file_path\": \"$OUTSIDE/7/file\"}" "${policy[@]}" --with "job=$OUTSIDE/7"
    hook deny Write "{\"file_path\": \"$OUTSIDE/7/file\"}" "${policy[@]}" --with "job=$OUTSIDE/7"
    hook deny Read "{\"file_path\": \"$OUTSIDE/8/file\"}" "${policy[@]}" --with "job=$OUTSIDE/7"
    hook deny Read "{\"file_path\": \"$HOME/file\"}" "${policy[@]}" --with "job=$HOME"
    rewrite "cat $OUTSIDE/8/file" "${policy[@]}" --with "job=$OUTSIDE/8"
    CLAUDE_PID=$$ works bash -c "$REWRITTEN"
    rewrite "cat $OUTSIDE/8/file" "${policy[@]}" --with "job=$OUTSIDE/7"
    CLAUDE_PID=$$ denied bash -c "$REWRITTEN"
}

@test "searches and fetches are held to the policy" {
    touch .env
    hook allow Grep '{"pattern": "x"}'
    hook deny Grep '{"pattern": "x"}' --hide .env
    hook allow Glob '{"pattern": "**/*.c"}'
    hook deny Glob '{"pattern": "../outside/*"}'
    hook deny Glob '{"pattern": "*/../../*"}'
    hook allow WebFetch '{"url": "https://a.test/x"}' --allow-host a.test
    hook deny WebFetch '{"url": "https://b.test/a.test"}' --allow-host a.test
}

@test "unknown and MCP tools are asked about, and internal ones get no decision" {
    hook ask Novel '{}'
    hook ask mcp__server__tool '{}'
    hook deny mcp__server__tool '{}' -a granular
    hook ask mcp__server__tool '{}' -a granular -c granular.mcp_elicitations=true
    hook ask Skill '{}' -a granular -c granular.skill_approval=true
    works bulle gate --hook claude-code < <(event TodoWrite '{}')
    prints_exactly '{}'
}

@test "bad input exits 2" {
    for input in '' '{' '[]' '{}' "$(event Bash '{}')" "$(event Bash '{"command": ["ls"]}')" \
        "$(event Bash '{"command": "ls\u0000"}')" "$(event Read '{"file_path": ""}')" \
        "$(event WebFetch '{"url": "https://a.test@b.test/"}')" "$(printf '[%.0s' {1..5000})" \
        '{"cwd": "/no/such/place", "tool_name": "Bash", "tool_input": {"command": "ls"}}'; do
        exits 2 bulle gate --hook claude-code <<<"$input"
        [[ -z $output && -n $stderr ]]
    done
}

@test "every other failure exits 2" {
    event Bash '{"command": "ls"}' >input
    works bulle gate --hook claude-code <input
    for flag in no-such-profile --no-such-flag --rw=missing --rules=missing --log=missing/log --yolo --check \
        --env=API_TOKEN=x --env=PASSWORD=x "$HOME"; do
        exits 2 bulle gate --hook claude-code "$flag" <input
    done
    exits 2 bulle gate --hook other <input
    exits 2 sh -c 'bulle gate --hook claude-code <input >/dev/full'
    exits 2 sh -c 'bulle gate --hook claude-code <input >&-'
    exits 2 sh -c 'bulle gate --hook claude-code <&-'
    exits 2 sh -c 'ulimit -f 0; bulle gate --hook claude-code --log log <input'
    rules 'prefix_rule('
    exits 2 bulle gate --hook claude-code <input
}

@test "no option puts a secret's value into a command or a message" {
    for option in --env=API_TOKEN=hunter2 '-c env=["API_TOKEN=hunter2"]' '-c env=API_TOKEN=hunter2' \
        '-c linux.env=["API_TOKEN=hunter2"]' '-c env=["API_TOKEN=hunter2"] --env API_TOKEN=other'; do
        read -ra words <<<"$option"
        exits 2 bulle gate --hook claude-code tool "${words[@]}" < <(event Bash '{"command": "ls"}')
        never_mentions hunter2
    done
    rewrite 'printenv API_TOKEN MODE' tool -c 'env=["API_TOKEN", "MODE=fast"]'
    API_TOKEN=hunter2 works bash -c "$REWRITTEN"
    prints_exactly $'hunter2\nfast'
}

@test "what the gate would run is left to Claude Code's permission mode" {
    works bulle gate tool --install claude-code
    for call in 'Bash {"command": "ls"}' 'Write {"file_path": "new"}'; do
        works bulle gate tool --hook claude-code < <(event "${call%% *}" "${call#* }" | jq '.permission_mode = "default"')
        json '.hookSpecificOutput.permissionDecision == null'
    done
}

@test "the model cannot write the line that Claude Code is told to allow" {
    for word in --confine "--con''fine" '"--confine"' '--\confine'; do
        hook deny Bash "$(jq -n --arg command "bulle gate  $word=claude-code tool -- . x ls" '{$command}')" tool
    done
}

@test "Monitor is judged and confined as Bash is, and a question names the tool" {
    rules 'prefix_rule(["curl"], "forbidden")'
    hook deny Monitor '{"command": "curl x"}' tool
    hook allow Monitor "{\"command\": \"cat $OUTSIDE/file\"}" tool
    denied bash -c "$(jq -r .hookSpecificOutput.updatedInput.command <<<"$output")"
    hook deny Monitor '{"ws": {"url": "wss://b.test/"}}' --allow-host a.test
    hook ask Novel '{}'
    prints "the tool Novel acts from within Claude Code"
    exits 2 bulle gate --hook claude-code < <(event PowerShell '{"command": "ls"}')
    for tool in ToolSearch TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate; do
        works bulle gate --hook claude-code < <(event $tool '{}')
        prints_exactly '{}'
    done
}

@test "a refusal says what was refused, where to write, and the flag to ask for" {
    hook deny Write "{\"file_path\": \"$OUTSIDE/file\"}" tool
    prints "does not allow writing $OUTSIDE/file"
    prints "you may write in $WORK"
    prints "--rw $OUTSIDE/file"
    never_mentions caution
    hook deny Write "{\"file_path\": \"$OUTSIDE/file\"}" tool --fresh-tmp
    prints "a command's own \$TMPDIR"
    hook deny Write '{"file_path": "~/.bashrc"}' tool
    prints "--rw +~/.bashrc (caution: what is written there can be run outside the sandbox)"
    hook deny Read '{"file_path": "~/.ssh/key"}' tool
    prints "caution: credentials are kept there"
}

@test "a failed command is told of a grant only if one would help" {
    rewrite "cat $OUTSIDE/file /proc/1/environ" tool
    exits 1 bash -c "{ $REWRITTEN
} >$TOP/log 2>&1"
    works cat "$TOP/log"
    prints "the user could: --ro $OUTSIDE/file"
    never_mentions "--rw"
}

@test "Claude Code's settings and login are out of reach, whatever the policy grants" {
    needs_namespaces
    mkdir -p "$HOME/.claude"
    echo login | tee "$HOME/.claude/.credentials.json" "$HOME/.claude.json" >"$HOME/.claude/settings.json"
    echo notes >"$HOME/notes"
    for file in .claude/.credentials.json .claude.json .claude/settings.json; do
        hook deny Read "{\"file_path\": \"~/$file\"}" tool --ro "$HOME"
        rewrite "cat ~/notes ~/$file" tool --ro "$HOME"
        run --separate-stderr bash -c "$REWRITTEN"
        prints_exactly notes
    done
    hook deny Write '{"file_path": ".claude/settings.local.json"}' tool
    hook ask Write '{"file_path": ".claude/skills/a/SKILL.md"}' tool
    rewrite 'touch made .claude/settings.json' tool
    denied bash -c "$REWRITTEN"
    [[ -e made && ! -e .claude/settings.json ]]
}

@test "commands share a sandbox while Claude Code lives, and a changed policy starts another" {
    in_background sh -c 'echo; exec sleep 600'
    CLAUDE_PID=$(<"$TOP/started")
    export CLAUDE_PID
    profile mine 'inherits = ["tool"]'
    # The lock shows that the server lives. Its process id may be that of another pid namespace.
    rewrite 'exec 8>lock; flock 8; sleep 600 >/dev/null 2>&1 3>&- & echo $! >server' mine
    works bash -c "$REWRITTEN"
    rewrite "kill -0 \$(cat server); cat $OUTSIDE/file" mine
    denied bash -c "$REWRITTEN"
    never_mentions kill
    profile mine 'inherits = ["tool"]' "ro = [\"$OUTSIDE\"]"
    works bash -c "$REWRITTEN"
    exits 1 flock -n lock true
    kill "$CLAUDE_PID"
    eventually flock -n lock true
}

@test "a path to guard that appears is reported, and guarded from the next command" {
    needs_namespaces
    export CLAUDE_PID=$$
    rewrite 'echo x >>.envrc' tool,private,guard
    works bash -c "$REWRITTEN"
    says ".envrc appeared during the run"
    denied timeout 20 bash -c "$REWRITTEN"
    says "this is a new sandbox"
    rewrite 'cat .env' tool,private,guard
    missing bash -c "$REWRITTEN"
    never_mentions "new sandbox"
    echo key >.env
    denied bash -c "$REWRITTEN"
}

@test "a hidden file stays hidden when its directory is made anew between two commands" {
    needs_namespaces
    export CLAUDE_PID=$$
    rewrite 'cat service/.env' tool,guard
    for _ in 1 2; do
        rm -rf service
        mkdir service
        echo key >service/.env
        denied bash -c "$REWRITTEN"
    done
}

@test "a granted file that appears or is replaced can be read by the next command" {
    export CLAUDE_PID=$$
    rewrite 'cat ~/notes' tool --ro '?~/notes'
    missing bash -c "$REWRITTEN"
    for text in first second; do
        echo $text >"$HOME/new"
        mv "$HOME/new" "$HOME/notes"
        works bash -c "$REWRITTEN"
        prints_exactly $text
    done
    works bash -c "$REWRITTEN"
    never_mentions "new sandbox"
}

@test "what a launch creates is made again for the next command, once it has been removed" {
    export CLAUDE_PID=$$
    rewrite 'touch "$TMPDIR/made" ~/cache/made' tool --rw '+~/cache/'
    for _ in 1 2; do
        works bash -c "$REWRITTEN"
        never_mentions "new sandbox"
    done
    for removed in "$HOME/cache" "$TMPDIR/bulle-$UID"; do
        rm -r "$removed"
        works bash -c "$REWRITTEN"
        says "this is a new sandbox"
    done
}

@test "so is a fresh temporary directory, and the policy's warnings come once" {
    export CLAUDE_PID=$$
    rewrite 'ls "$TMPDIR" && touch "$TMPDIR/made"' tool --fresh-tmp --ro "$OUTSIDE/missing"
    works bash -c "$REWRITTEN"
    (($(grep -c "missing; skipped" <<<"$stderr") == 1))
    works bash -c "$REWRITTEN"
    prints made
    rm -r "$TMPDIR/bulle-$UID"
    works bash -c "$REWRITTEN"
    says "this is a new sandbox"
}

@test "the command after a sandbox has ended says that it has a new one" {
    export CLAUDE_PID=$$
    mkdir -p "$TMPDIR/claude-$UID/project/talk"
    works bulle gate --hook claude-code tool < <(event Bash '{"command": "true"}' |
        jq '.transcript_path = env.HOME + "/.claude/projects/project/talk.jsonl"')
    REWRITTEN=$(jq -r .hookSpecificOutput.updatedInput.command <<<"$output")
    works bash -c "$REWRITTEN"
    never_mentions "new sandbox"
    bulle session stop "$(bulle session list --json | jq -r '.sessions[0].name')"
    works bash -c "$REWRITTEN"
    says "new sandbox, since the last one has ended"
    works bash -c "$REWRITTEN"
    never_mentions "new sandbox"
}

@test "without user namespaces, a policy that could read the settings is refused with the cause" {
    needs_namespaces
    local without=(unshare --map-root-user sh -c 'echo 0 >/proc/sys/user/max_user_namespaces && exec bash -c "$0"')
    mkdir "$HOME/.claude"
    echo {} >"$HOME/.claude/settings.json"
    rewrite 'touch made' -s workspace-write --allow-git-writes
    exits 3 "${without[@]}" "$REWRITTEN"
    says "can read Claude Code's $HOME/.claude/settings.json, and hiding that needs user namespaces"
    [[ ! -e made ]]
    rewrite 'touch made' tool,git
    works "${without[@]}" "$REWRITTEN"
    says "commands can change Claude Code's settings"
    rewrite 'touch ~/made' tool,git
    CLAUDE_PID=$$ run ! "${without[@]}" "($REWRITTEN); exec 2>$TOP/errors; $REWRITTEN"
    grep -q 'does not allow writing' "$TOP/errors"
    run ! grep "commands can change" "$TOP/errors"
}

@test "starting in a worktree lifts neither the project's holes nor its rules" {
    local project=$WORK policy
    needs_namespaces
    mkdir -p .bulle/rules .claude/worktrees/one
    echo 'prefix_rule(["curl"], "forbidden")' >.bulle/rules/project.rules
    echo key | tee .env >notes
    cd .claude/worktrees/one
    WORK=$PWD
    hook deny Bash '{"command": "curl"}' tool
    hook deny Read '{"file_path": "../../../.env"}' guard -s workspace-write
    rewrite 'touch made; cat ../../../{notes,.env}' guard -s workspace-write
    denied bash -c "$REWRITTEN"
    prints_exactly key
    never_mentions 'read-only to commands'
    [[ -e made ]]
    for policy in tool tool,guard; do
        rewrite 'touch ../../../notes && touch ../../settings.local.json' $policy --rw "$project"
        exits 1 bash -c "$REWRITTEN"
        says "this worktree is read-only to commands, since it is in $project/.claude,"
        says "settings.local.json': Read-only"
    done
}

@test "entering a worktree lifts neither the project's holes nor its rules" {
    needs_namespaces
    mkdir -p .bulle/rules .claude/worktrees/one
    echo 'prefix_rule(["curl"], "forbidden")' >.bulle/rules/project.rules
    echo key | tee .env >notes
    works bullec tool,guard --ro "$TOP" -o "$BLOB"
    cd .claude/worktrees/one
    hook deny Bash '{"command": "curl"}' tool
    hook deny Read '{"file_path": "../../../.env"}' guard -s workspace-write
    hook deny Write '{"file_path": "../../../.mcp.json"}' tool,guard --rw "$WORK"
    hook allow Write '{"file_path": "../../../notes"}' tool,guard --rw "$WORK"
    rewrite 'touch made; cat ../../../{notes,.env}' guard -s workspace-write
    denied bash -c "$REWRITTEN"
    prints_exactly key
    [[ -e made ]]
    CLAUDE_PROJECT_DIR=$WORK exits 2 bulle gate --hook claude-code --blob "$BLOB" < <(event LS {})
    says "would leave $WORK/.env unguarded"
}

@test "a worktree has its project's [workspace] profile, whether entered or started in" {
    local project=$WORK
    mkdir -p .claude/worktrees/one
    profile careful 'inherits = ["tool", "offline"]'
    config '[defaults]' 'profile = "tool"'
    cd .claude/worktrees/one
    hook allow WebFetch '{"url": "https://example.com"}'
    config '[defaults]' 'profile = "tool"' "[workspace.\"$project\"]" 'profile = "careful"'
    for WORK in "$project" "$PWD"; do
        hook deny WebFetch '{"url": "https://example.com"}'
        hook allow WebFetch '{"url": "https://example.com"}' "$OUTSIDE"
    done
}

@test "a guarded portable blob commits in a worktree, and still protects the project's git" {
    needs_namespaces
    repository "$WORK"
    git worktree add -q .claude/worktrees/one
    works bullec tool,git,guard --portable -o "$BLOB"
    cd .claude/worktrees/one
    rewrite 'git commit -q --allow-empty -m more' --blob "$BLOB"
    works bash -c "$REWRITTEN"
    [[ $(git log -1 --format=%s) == more ]]
    hook deny Write "{\"file_path\": \"$WORK/.git/commondir\"}" --blob "$BLOB"
    hook deny Write "{\"file_path\": \"$WORK/.git/config\"}" --blob "$BLOB"
}

@test "neither a blob nor a link lets a command write the project's settings" {
    needs_namespaces
    works bullec tool -o "$BLOB"
    rewrite 'touch made .claude/settings.json' --blob "$BLOB"
    exits 4 bash -c "$REWRITTEN"
    says 'compile it with the profile "guard"'
    rmdir .claude
    works bullec tool,guard -o "$BLOB"
    denied bash -c "$REWRITTEN"
    [[ -e made && ! -e .claude/settings.json ]]
    ln -s ../made .claude/settings.json
    exits 4 bash -c "$REWRITTEN"
    rewrite 'echo {} >made' tool,guard
    denied bash -c "$REWRITTEN"
}

@test "a session that cannot start gives its cause each time" {
    rewrite true tool --ro "$OUTSIDE" --memory 1G --strict-limits
    run --separate-stderr bulle tool --memory 1G --strict-limits -- true
    ((status != 0)) || skip "this user has a cgroup"
    expected=$status
    for _ in {1..10}; do
        CLAUDE_PID=$$ exits "$expected" bash -c "$REWRITTEN"
        says cgroup
    done
}

@test "Grep is denied on a tree that holds what the private view leaves out" {
    needs_namespaces
    hook deny Grep '{"pattern": "x", "path": "/dev"}' -s workspace-write --private
    prints '/dev/shm is hidden'
    hook allow Grep '{"pattern": "x", "path": "/dev"}' -s workspace-write
    hook allow Grep '{"pattern": "x"}' -s workspace-write --private
}
