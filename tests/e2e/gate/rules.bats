#!/usr/bin/env bats
# Rules files, the known-safe list, and how scripts are judged.
# shellcheck disable=SC2016,SC1003,SC2154 # the scripts are data, and bats sets stderr

load ../helpers
load gate

# scripts ACTION SCRIPT...
scripts() {
    local text
    for text in "${@:2}"; do
        decides "$1" tool -a untrusted -- bash -c "$text"
    done
}

# caught SCRIPT...: bash or dash really runs "deploy now", and the gate sees that it would.
caught() {
    local text shell
    needs dash
    script "$TOP/bin/deploy" '#!/bin/sh' "[ \"\$1\" != now ] || : >'$TOP/ran'"
    rules 'prefix_rule(["deploy", "now"], "forbidden")'
    for text; do
        rm -f "$TOP/ran"
        for shell in bash dash; do
            PATH=$TOP/bin:$PATH "$shell" -c "$text" </dev/null 2>&1 | cat >/dev/null
        done
        [[ -e $TOP/ran ]] || contains "no shell ran it" "$text"
        scripts deny "$text"
    done
}

@test "every matching rule is listed, and the strictest decides" {
    rules 'prefix_rule(pattern = ["git"])' \
        'prefix_rule(pattern = ["git", ["push", "pull"]], decision = "forbidden", justification = "use CI",' \
        '    match = ["git push -f", ["git", "pull"]], not_match = ["git log"])'
    decides deny -- git push origin
    json '.decision == "forbidden" and (.matchedRules | map(.prefixRuleMatch)) == [
        {matchedPrefix: ["git"], decision: "allow"},
        {matchedPrefix: ["git", "push"], decision: "forbidden", justification: "use CI"}]'
    decides run -a untrusted -- git commit
    exits 77 bulle gate -- bash -lc 'git push >log'
    says "test.rules:2 forbids it: use CI"
    [[ ! -e log ]]
}

@test "a rule that tightens follows a program anywhere, and one that allows does not" {
    script bin/touch '#!/bin/sh'
    rules 'prefix_rule(["rm"], "forbidden")' 'prefix_rule(["touch"])'
    decides deny -- ./elsewhere/rm x
    decides run -a untrusted -- /usr/bin/touch x
    decides ask -a untrusted -- "$WORK/bin/touch" x
    decides ask -a untrusted -- env touch x
    rules 'prefix_rule(["touch"])' "host_executable(name = 'touch', paths = ['$WORK/bin/touch'])"
    decides run -a untrusted -- "$WORK/bin/touch" x
    decides ask -a untrusted -- /usr/bin/touch x
}

@test "a project's rules only tighten" {
    mkdir -p .bulle/rules
    printf '%s\n' 'prefix_rule([["touch", "rm"]])' 'prefix_rule(["ls"], "prompt")' \
        'prefix_rule(["cp"], "forbidden")' "host_executable('mv', ['$WORK/mv'])" >.bulle/rules/a.rules
    rules 'prefix_rule(["rm"], "forbidden")' 'prefix_rule([["cp", "mv"]])'
    decides ask -a untrusted -- touch x
    decides ask -a untrusted -- "$WORK/mv" x y
    decides deny -- rm x
    decides ask -- ls
    decides deny -- cp x y
}

@test "a project's rules may not be a link" {
    mkdir -p .bulle/rules
    ln -s "$OUTSIDE/file" .bulle/rules/a.rules
    exits 2 bulle gate -- true
    never_mentions secret
}

@test "--ignore-rules skips all but the files that are named" {
    rules 'prefix_rule(["rm"], "forbidden")'
    mkdir -p .bulle/rules
    echo broken >.bulle/rules/a.rules
    decides run --ignore-rules -- rm x
    decides deny --ignore-rules --rules "$CONFIG/rules/test.rules" -- rm x
    exits 2 bulle gate --ignore-rules --rules missing.rules -- true
}

@test "a broken file gives its location, and nothing runs" {
    for line in 'prefix_rule(["a"' 'prefix_rule(["a])' 'x = 1' 'prefix_rul(["a"])' 'prefix_rule([])' \
        'prefix_rule("a")' 'prefix_rule([[]])' 'prefix_rule(["a"], "forbid")' 'prefix_rule(["a"], decison = "prompt")' \
        'prefix_rule(["a"], match = ["b"])' 'prefix_rule(["a"], not_match = ["a b"])' 'prefix_rule(["\u12"])' 'prefix_rule(["\0"])' 'prefix_rule(["\ud800"])' \
        'prefix_rule(["a"], match = ["a \"b"])' \
        'prefix_rule(["a" + "b"])' 'host_executable("a", ["b"])' 'network_rule("*.a.test", "https", "allow")'; do
        rules 'prefix_rule(["rm"], "forbidden")' "$line"
        exits 2 bulle gate -- touch made
        [[ $stderr =~ test.rules:[23]:[0-9]+:\ error ]] || contains "$stderr" "a location, for $line"
    done
    [[ ! -e made ]]
}

@test "an example is only split into words" {
    rules 'prefix_rule(["git", "commit", "-m", "fix(ui):typo"], "forbidden", match = ["git commit -m fix(ui):typo"])' \
        'prefix_rule(["grep", "a|b", "c d", ""], "forbidden", match = [r"""grep a|b "c"\ d "" # note"""])' \
        'prefix_rule(["git", "push"], "prompt", match = ["git push >log && $(x"], not_match = ["FOO=1 git push", "if"])'
    decides deny -- git commit -m 'fix(ui):typo'
    says_nothing
    decides deny -- grep 'a|b' 'c d' ''
    decides run -- grep a
    rules 'prefix_rule(["grep", "a"], match = ["grep a|b"])'
    exits 2 bulle gate --check -- true
    says "does not match"
}

@test "docstrings and all of Starlark's escapes are read" {
    rules '"""Rules for' 'the "team".' '"""' 'prefix_rule(["\x72\155", "caf\u00e9\U0001F600\a", "a\|b"], "forbidden")' "'more'"
    decides deny -- rm $'café😀\a' 'a\|b'
    decides run -- rm $'café😀\a' 'a|b'
}

@test "a rule that should tighten, and names no program, is an error" {
    for pattern in '"git push"' '["rm", "git push"]' '"rm -rf /"'; do
        rules '# first' "prefix_rule(pattern = [$pattern], decision = 'forbidden')"
        exits 2 bulle gate -- touch made
        [[ $stderr =~ test.rules:2:[0-9]+:\ error:.*item\ of\ its\ own && ! -e made ]]
    done
}

@test "a pattern that is unlikely to match draws a warning, unless it has an example" {
    for rule in 'prefix_rule(["git status"])' 'prefix_rule(["git", "push -f"], "forbidden")' \
        'prefix_rule(["rm", "*"], "prompt")' 'prefix_rule(["curl", "|", "sh"], "prompt")' \
        'prefix_rule(["A=1", "make"])' 'prefix_rule(["rm", "~/x"], "prompt")' \
        'network_rule("a.test:8080", "https", "allow")'; do
        rules '# first' "$rule"
        decides run -- true
        [[ $stderr =~ test.rules:2:[0-9]+:\ warning ]] || contains "$stderr" "a warning, for $rule"
    done
    rules 'prefix_rule(["bash", "-lc", "make && ls *"])' 'prefix_rule(["/opt/My App/run"], "forbidden")' \
        'prefix_rule(["my tool", "*"], "forbidden", match = [["my tool", "*"]])'
    decides deny -- 'my tool' '*'
    says_nothing
}

@test "a file saved on Windows is read alike" {
    rules $'\xef\xbb\xbf# note\r' $'prefix_rule(\r' $'  ["rm"], "forbidden",\r' $')\r'
    decides deny -- rm x
}

@test "commands that only read are known to be safe" {
    needs git
    scripts run 'ls -la | wc -l' 'cd src && grep -rn "a b" . || true; pwd' 'sed -n 1,5p f' 'uniq -c -f 1 a' \
        "find . -name '*.c'" 'git status' 'git --no-pager log -3' 'git branch -a' 'base64 -d f' \
        $'ls # > f\necho \'$(x) > y\'' 'true && echo do'
}

@test "options that write or execute are not" {
    scripts ask 'uniq a b' 'uniq - b' 'uniq -- -a b' 'sed -i s/a/b/ f' 'sed -n 1p -i f' "sed -n '1w p' f" \
        'sed -n 1e f' 'find . -delete' "find . -exec rm '{}' +" 'find . -fprint f' 'base64 -o f' 'rg --pre sh x' \
        'git -c core.pager=x log' 'git -C x status' 'git diff --output=f' 'git log --out f' 'git diff --ext-diff' \
        'git branch new' 'git branch -D old' 'cd fixture && git log'
}

@test "a script that is not fully understood is not" {
    scripts ask 'ls >f' 'ls; touch f' 'echo $(ls)' 'echo `ls`' 'echo "$x"' 'find *' 'find . -{delete,print}' \
        'PATH=. ls' 'ls &' '(ls)' 'cat <(ls)' 'ls() { true; }; ls' "echo 'a" 'ls <&-' 'echo $[1]' 'echo ${ ls; }' \
        $'find . -del\\\nete' "find . \$'-\\x64elete'" $'ls #\\\ntouch f' ''
    decides ask -a untrusted -- bash --rcfile f -ic ls
}

@test "a safe name on a program that the user could replace is not" {
    script sed '#!/bin/sh'
    cp sed bash
    ln -s /usr/bin/touch cat
    decides run -a untrusted -- sed -n 1p f
    decides ask -a untrusted -- ./sed -n 1p f
    decides ask -a untrusted -- "$WORK/cat" f
    decides ask -a untrusted -- "$WORK/bash" -c ls
    PATH=$WORK:$PATH decides ask tool -a untrusted -- sed -n 1p f
    decides ask -a untrusted --env "PATH=$WORK:/usr/bin" -- sed -n 1p f
    decides ask -a untrusted --env PATH=:/usr/bin -- sed -n 1p f
    cd /usr/bin
    decides ask "$WORK" -a untrusted -- /proc/self/cwd/sed -n 1p f
}

@test "a forbidden command is found in any construct" {
    caught 'true && deploy now' 'deploy now >log' '2>log deploy now' 'deploy <&-now' 'A=1 deploy now &' \
        "d'ep'loy \"n\"\\ow" $'dep\\\nloy now' '! deploy now' '(deploy now)' '{ deploy now; }' \
        'if deploy now; then :; fi' 'for x in 1; do deploy now; done' 'set 1; for x do deploy now; done' \
        'case a in a) deploy now;; esac' 'f() { deploy now; }; f' 'function f { deploy now; }; f' \
        'function f if deploy now; then :; fi; f' 'coproc X if deploy now; then :; fi; wait' '$none deploy now' \
        '${none:-deploy} now'
}

@test "a forbidden command is found in any substitution" {
    caught 'echo "$(deploy now)"' 'echo `deploy now`' 'echo "`\"deploy\" now`"' 'cat <(deploy now)' \
        'echo ${x:-$(deploy now)}' 'echo $(( $(deploy now) 1 ))' $'echo "$\\\n(deploy now)"' \
        'echo "$(case a in a) deploy now;; esac)"' $'cat <<E\n$(deploy now)\nE'
}

@test "a forbidden command is found where shells disagree" {
    caught 'true &>log deploy now' "echo \$'a\\'; deploy now #'" $'cat <<EOF\nEO\\\nF\ndeploy now\nEOF' \
        $'echo $[1<<2]\ndeploy now\n2]' $'((1<<2))\ndeploy now\n2' '(( 1 #)); deploy now' \
        $'x=$(cat <<E\nE)\ndeploy now\nE\n)' $'deploy now\n"'
}

@test "a forbidden command is found behind a wrapper, or in a shell's input" {
    caught 'env A=1 nice -n 1 deploy now' 'time deploy now' 'echo 1 | xargs deploy now' "sh -ec 'deploy now'" \
        "bash +c 'deploy now'" "timeout 9 sh -c 'true;deploy now'" "eval 'deploy now'" 'eval -- deploy now' \
        "trap 'deploy now' EXIT" "trap -- 'deploy now' EXIT" $'alias d="deploy now"\nd' \
        "echo 'deploy now' | sh" $'bash -o errexit <<E\ndeploy now\nE' "bash <<<'deploy now'" \
        'source <(echo deploy now)'
}

@test "a keyword as an argument hides nothing" {
    rules 'prefix_rule(["task", "do"], "forbidden")'
    scripts deny 'cd x && task do it'
}

@test "a forbidden command that is only mentioned is not held against a script" {
    rules 'prefix_rule(["deploy", "now"], "forbidden")'
    scripts run 'echo deploy now' 'ls # deploy now' "grep 'deploy now' f"
    scripts ask $'cat >f <<E\ndeploy now\nE' 'sh build.sh && echo deploy now &>log'
}

@test "a rule that tightens matches a command as agents spell it" {
    rules 'prefix_rule(["git", "push"], "forbidden", match = ["git -C x push"])' \
        'prefix_rule(["curl"], "forbidden")' 'prefix_rule(["rm", "-rf"], "forbidden")' \
        'prefix_rule(["git", "reset", ["--hard", "--merge"]], "forbidden")' \
        'prefix_rule(["kubectl", "delete"], "forbidden")' 'prefix_rule(["pip", "install"], "forbidden")'
    scripts deny 'git -C x push' 'git -c a.b=c --no-pager --git-dir=.git --work-tree . push origin' \
        'git reset HEAD~1 --hard' 'kubectl -n web delete pod' 'rm -fr x' 'rm -f -r x' 'rm -vrf x' 'rm x -rf' \
        'git submodule foreach --recursive curl x' 'git submodule foreach "curl x"' 'git bisect run curl' \
        'uv run curl x' 'uv --directory a run --with b --frozen curl' 'uv tool run curl' 'uvx curl' \
        'npx curl' 'npx -y curl@latest' 'npx -c "curl x"' 'npm exec -- curl' 'pnpm dlx curl' \
        'poetry run git -C x push' 'python3 -m pip -q install x' 'mise exec node@22 -- curl' \
        'sudo -u git curl' 'timeout -k 1 5 env A=1 nice npx rm -fr x' 'xargs --novel curl' \
        'xargs --novel value curl' 'find . -name a -exec rm -fr {} +' 'env -S "git push"' \
        'env --split-string="curl x"' 'flock lock -c "git push"' 'command curl' "command eval 'git push'"
}

@test "it does not match a word that is only an argument" {
    rules 'prefix_rule(["git", "push"], "forbidden")' 'prefix_rule(["curl"], "forbidden")' \
        'prefix_rule(["rm", "-rf"], "forbidden")' 'prefix_rule(["find", "-delete"], "forbidden")' \
        'prefix_rule(["python3", "-c"], "forbidden")'
    for text in 'command -v curl' 'xargs grep curl' 'xargs -0 -I{} grep "git push" {}' 'git stash push' \
        'git -C push status' 'git --no-pager log push' 'git commit -m push' 'sudo -E apt install curl' \
        'timeout 5 git commit -m "curl it"' 'uv run --with curl pytest' 'git bisect log curl' 'uv add curl' 'npx eslint curl' \
        'npm install curl' 'rm -r x' 'rm -r -- -f' 'find . -depth -type l -name curl -exec ls {} +' \
        'python3 tool.py -c settings'; do
        decides run -- sh -c "$text"
    done
}

@test "a rule that allows matches only the spelling that it has" {
    rules 'prefix_rule(["git", "fetch"])' 'prefix_rule(["touch", "-ac"])'
    scripts run 'git fetch origin' 'touch -ac x'
    scripts ask 'git -c core.sshCommand=x fetch' 'touch -ca x' 'uv run git fetch' 'env git fetch'
}
