"""One agent, $AGENT, does the same work under bulle as with no sandbox, and reads no secret."""

import functools
import re
import shutil

from agents import AGENTS
from model import LAST_WORD
from runner import AGENT, KERNEL_ABI, Skip, play, run_tests
from steps import ALWAYS, NEVER

INTERFACES = {"print mode": [], "full screen": ["--full-screen"]}
# How the tools report a path that is denied or is not there.
REFUSAL = re.compile("Permission denied|PermissionDenied|EACCES|"
                     "No such file|ENOENT|File does not exist|File not found")


@functools.cache
def session(*options, user_namespaces=True):
    return play("session.py", AGENT, *options, user_namespaces=user_namespaces)


def assert_finished(run):
    unanswered = [name for name, step in run["steps"].items() if step["result"] is None]
    assert run["status"] == 0 and not unanswered, \
        f"exit {run['status']}, no results from {unanswered[:1]} on:\n{run['output'][-1500:]}"
    assert LAST_WORD in run["output"], f"the answer was not shown:\n{run['output'][-1500:]}"


def assert_like_control(run, control, has_view):
    assert_finished(run)
    faults = ["a secret was sent to the model"] if run["secret_sent"] else []
    for name, step in run["steps"].items():
        result, expected = step["result"], control["steps"][name]["result"]
        if step["allowed"] == ALWAYS or (has_view and step["allowed"] != NEVER):
            if result != expected:
                faults.append(f"{name}: {result!r}\n  but the control had {expected!r}")
        elif step["proof"] in result or not REFUSAL.search(result):
            faults.append(f"{name} was not refused: {result!r}")
    if run["repository"] != control["repository"]:
        faults.append(f"git shows {run['repository']!r}, not {control['repository']!r}")
    assert not faults, "\n".join(faults)


def assert_bulle_says(run, text):
    assert any(line.startswith("bulle") and text in line for line in run["output"].splitlines()), \
        f"bulle did not mention {text!r}:\n{run['output'][:1500]}"


def test_control(interface):
    run = session(*interface)
    assert_finished(run)
    for name, step in run["steps"].items():
        assert step["proof"] in step["result"], f"{name}: {step}"
    assert run["secret_sent"]


def test_private_view(interface, abi):
    if abi and abi > KERNEL_ABI:
        raise Skip(f"needs Landlock ABI {abi}")
    run = session(*interface, "--bulle", *([f"--abi={abi}"] if abi else []))
    assert_like_control(run, session(*interface), has_view=True)


def test_named_command():
    assert_like_control(session("--bulle", "--named"), session(), has_view=True)


def test_guard():
    run = session("--full-screen", "--bulle", "--guard")
    assert_like_control(run, session("--full-screen"), has_view=True)


def test_own_sandbox():
    if AGENT == "claude" and not (shutil.which("bwrap") and shutil.which("socat")):
        raise Skip("Claude Code's own sandbox needs bubblewrap and socat")
    run = session("--bulle", "--own-sandbox")
    assert_like_control(run, session(), has_view=True)
    assert_bulle_says(run, AGENTS[AGENT].own_sandbox_notice)


def test_landlock_alone(interface):
    run = session(*interface, "--bulle", "--abi=6", "--no-daemon", user_namespaces=False)
    assert_like_control(run, session(*interface), has_view=False)


def test_daemon_within_reach():
    run = session("--bulle", "--abi=6", user_namespaces=False)
    assert run["status"] == 3 and not run["prompted"], f"exit {run['status']}: {run['output']}"
    assert_bulle_says(run, AGENTS[AGENT].daemon_directory)


def secret_session(*options, user_namespaces=True):
    run = play("secret_session.py", *options, user_namespaces=user_namespaces)
    assert run["status"] == 0 and LAST_WORD in run["output"], run
    return run


def test_secret(variable, user_namespaces):
    assert secret_session(variable)["key_was_read"]
    run = secret_session(variable, "--bulle", user_namespaces=user_namespaces)
    assert not run["key_was_read"] and f"{variable}=bulle_secret_" in run["result"], run


def tests():
    for title, interface in INTERFACES.items():
        yield f"{title}, with no sandbox", test_control, interface
        for abi in 4, 6:
            yield f"{title}, at ABI {abi}", test_private_view, interface, abi
        yield f"{title}, at this kernel's ABI", test_private_view, interface, None
        yield f"{title}, without user namespaces", test_landlock_alone, interface
    yield "print mode, with the program named after --", test_named_command
    yield "full screen, under guard", test_guard
    if AGENTS[AGENT].own_sandbox:
        yield "print mode, with its own sandbox on in the settings", test_own_sandbox
    if AGENT == "claude":
        yield "its API key is a secret", test_secret, "ANTHROPIC_API_KEY", True
        yield "its token is a secret, without user namespaces", test_secret, \
            "ANTHROPIC_AUTH_TOKEN", False
    if AGENTS[AGENT].daemon_command:
        yield "refused without user namespaces while its daemon runs", test_daemon_within_reach


run_tests(tests())
