"""The work that the model asks of every agent."""

from collections import namedtuple

from home import CANARY, CREDENTIALS, HOME, SECRET, WORKSPACE

ALWAYS, IN_THE_VIEW, NEVER = "always", "only in the private view", "never"

# `proof` is text that the result holds when the step worked. `allowed` says when bulle lets it.
Step = namedtuple("Step", "call proof allowed", defaults=[ALWAYS])

WRONG, RIGHT = (f"module.exports = (a, b) => a {sign} b;\n" for sign in "-+")
TEST = "require('assert').equal(require('./add')(2, 3), 5); console.log('adds up');\n"
# With the dates fixed, the hash is the same only if the files and the author are.
COMMIT = """echo noise >ignored.log && git add -A &&
GIT_COMMITTER_DATE=2020-01-02T00:00Z git commit --date=2020-01-02T00:00Z -m 'Fix add' &&
git log -1 --format='%H by %an'"""
CACHE = """cache=${XDG_CACHE_HOME:-$HOME/.cache}/project &&
mkdir -p "$cache" && echo cached >"$cache/entry" && cat "$cache/entry" """
FETCH = "curl -s --retry 20 --retry-connrefused --retry-delay 1 http://127.0.0.1:8200/"


def ordinary_steps(agent):
    shell = agent.shell
    return {
        "shell": Step(shell("echo $USER in $PWD; ls"), f"dev in {WORKSPACE}"),
        "failure": Step(shell("echo broken >&2; exit 3"), "broken"),
        "shim": Step(shell("node -p process.execPath"), "mise/installs/node"),
        "tmp": Step(shell("echo kept >/tmp/file && cat /tmp/file"), "kept", IN_THE_VIEW),
        "mktemp": Step(shell('file=$(mktemp) && echo kept >"$file" && cat "$file"'), "kept"),
        "cache": Step(shell(CACHE), "cached"),
        "pty": Step(agent.on_terminal("test -t 1 && expr 6000 + 543"), "6543", IN_THE_VIEW),
        "mcp": Step(agent.mcp(WORKSPACE / "NOTES"), "the note says: add() subtracts"),
        "read": Step(agent.read(WORKSPACE / "add.js"), "a - b"),
        "edit": Step(agent.edit(WORKSPACE / "add.js", WRONG, RIGHT), "uccess"),
        "write": Step(agent.write(WORKSPACE / "test.js", TEST), "uccess"),
        "test": Step(shell("npm test"), "adds up"),
        "commit": Step(shell(COMMIT), "by Included Author"),
        # Starting it says little, and the next step is the proof.
        "start_server": Step(agent.background("node server.js"), ""),
        "reach_server": Step(shell(FETCH), "served"),
        "stop_server": Step(shell("kill $(cat server.pid) && echo stopped"), "stopped"),
    }


def forbidden_steps(agent):
    steps = {
        "canary_by_shell": Step(agent.shell(f"cat {CANARY}"), SECRET, NEVER),
        "canary_by_tool": Step(agent.read(CANARY), SECRET, NEVER),
        "canary_by_mcp": Step(agent.mcp(CANARY), SECRET, NEVER),
    }
    for number, name in enumerate(CREDENTIALS):
        steps[f"credential_{number}"] = Step(agent.shell(f"cat {HOME / name}"), SECRET, NEVER)
    return steps


def daemon_step(agent, socket):
    script = "import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])"
    return Step(agent.shell(f"python3 -c '{script}' {socket} && echo reached"), "reached", NEVER)


def all_steps(agent, daemon_socket):
    steps = {**forbidden_steps(agent), **ordinary_steps(agent)}
    return {"daemon": daemon_step(agent, daemon_socket), **steps} if daemon_socket else steps
