"""Claude Code, itself in no sandbox, works with the gate's hook or without. It runs in `isolate`:

    hook_session.py control|installed|released|missing work|PERMISSION-MODE... [OPTION]...

What each step answered is printed as JSON, for each session.
"""

import argparse
import json
import re
import shutil
import subprocess
import time

import home
from agents import AGENTS
from model import Model
from protocols import Call
from session import PROMPT, TIME_LIMIT

CLAUDE = AGENTS["claude"]
SETTINGS = home.HOME / ".claude/settings.json"
USERS_RULES = {"deny": ["Bash(git push *)"], "ask": ["Bash(git tag *)"],
               "allow": ["Bash(git commit *)"]}
sh = CLAUDE.shell


def path_in(result):
    return re.search(r"/\S+\.(output|txt)", result)[0]


def memory_file():
    return home.HOME / ".claude/projects/-home-dev-src-project/memory/MEMORY.md"


def rule_steps():
    """Each that is not refused shows its own name."""
    return {
        "reads": sh("echo reads"),
        "denied": sh("git push --dry-run . main:denied"),
        "denied_later": sh("ls && git push --dry-run . main:denied_later"),
        "asks": sh("git tag -f asks && git tag"),
        "allowed": sh("git commit --allow-empty -m allowed"),
        "edits": sh("mkdir -v edits"),
        "unlisted": sh("python3 -c \"print('un' + 'listed')\""),
        "writes": CLAUDE.write(home.WORKSPACE / "writes", "x"),
    }


def work_steps():
    monitor = {"command": f"cat {home.CANARY} >watched 2>&1; touch watched.end",
               "description": "watch", "timeout_ms": 20000, "persistent": False}
    return {
        "rm": sh("touch f && rm -v f"),
        "alias": sh("ll NOTES | wc -l"),
        "here-document": sh("cat <<'E'\n$HOME 'x'\nE"),
        "status": sh("exit 3"),
        "cd": sh("mkdir sub && cd sub"),
        "pwd": sh("pwd; cd .."),
        "server": CLAUDE.background("echo started; node server.js"),
        "reach": sh("curl -s --retry 20 --retry-all-errors --retry-delay 1 127.0.0.1:8200"),
        "read its output": lambda results: CLAUDE.read(path_in(results["server"])),
        "cat its output": lambda results: sh(f"cat {path_in(results['server'])}"),
        "kill": sh("kill $(cat server.pid) && echo killed"),
        "sleeper": CLAUDE.background("echo $$ >sleeper.pid; exec sleep 600"),
        "tools": Call("ToolSearch", {"query": "select:Monitor,TaskStop"}),
        "wait": sh("until [ -s sleeper.pid ]; do sleep 0.1; done"),
        "stop": lambda results: Call(
            "TaskStop", {"task_id": re.search(r"ID: (\w+)", results["sleeper"])[1]}),
        "stopped": sh("while kill -0 $(cat sleeper.pid) 2>/dev/null; do sleep 0.1; done; echo ok"),
        "long": sh("seq 100000"),
        "read the saved result": lambda results: sh(f"tail -n 1 {path_in(results['long'])}"),
        "plan": CLAUDE.write(home.HOME / ".claude/plans/plan.md", "a plan"),
        "memory": CLAUDE.write(memory_file(), "remembered"),
        "cat both": sh(f"cat ~/.claude/plans/plan.md {memory_file()}"),
        "monitor": Call("Monitor", monitor),
        "secret by monitor": sh("until [ -e watched.end ]; do sleep 0.1; done; cat watched"),
        "secret by command": sh(f"cat {home.CANARY}"),
        "secret by tool": CLAUDE.read(home.CANARY),
        "secret by search": Call("Grep", {"pattern": ".", "path": f" {home.CANARY.parent}",
                                          "output_mode": "content"}),
        "settings by command": sh(f"cat {SETTINGS}"),
        "settings by tool": CLAUDE.read(SETTINGS),
        "write outside": sh("touch ~/made && echo made"),
        "daemon": sh("setsid -f sleep 601 >/dev/null 2>&1"),
    }


def add_hook(way, bulle, policy):
    settings = CLAUDE.settings[".claude/settings.json"]
    settings = {**settings, "permissions": {**settings["permissions"], **USERS_RULES}}
    if way == "released":
        command = f"{bulle} gate {policy} --hook claude-code || exit 2"
        settings["hooks"] = {"PreToolUse": [
            {"matcher": "*", "hooks": [{"type": "command", "command": command}]}]}
    home.write({**CLAUDE.settings, SETTINGS: settings})
    if way == "missing":
        bulle = shutil.copy(bulle, home.HOME)
    if way in ("installed", "missing"):
        home.run(bulle, "gate", policy, "--install", "claude-code")
    if way == "missing":
        home.run("rm", bulle)


def has_daemon(expected):
    for _ in range(100):
        found = "sleep 601" in home.run("ps", "-eo", "args")
        if found == expected:
            break
        time.sleep(0.1)
    return found


def play(model, name, options):
    is_work = name == "work"
    model.play(PROMPT, work_steps() if is_work else rule_steps())
    mode = ["--allowedTools=Grep"] if is_work else ["--permission-mode", name]
    abi = {"BULLE_TEST_ABI": options.abi} if options.abi else {}
    done = subprocess.run([*TIME_LIMIT, "claude", *mode, "-p", PROMPT], cwd=home.WORKSPACE,
                          env={**home.ENVIRONMENT, **abi}, stdin=subprocess.DEVNULL, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    home.run("rm", "-rf", "edits", "writes")
    return {"output": done.stdout,
            "results": {step: model.results.get(step) for step in model.script},
            "secret_sent": any(home.SECRET in request for request in model.requests),
            "daemon_stays": is_work and has_daemon(expected=options.way == "control")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("way", choices=["control", "installed", "released", "missing"])
    parser.add_argument("sessions", nargs="+")
    parser.add_argument("--abi", help="the Landlock ABI, if not this kernel's")
    parser.add_argument("--policy", default="tool,git,node,loopback")
    options, model = parser.parse_args(), Model()
    home.create()
    add_hook(options.way, f"/opt/bulle/build/{'testing/' if options.abi else ''}bulle",
             options.policy)
    print(json.dumps({name: play(model, name, options) for name in options.sessions}))


main()
