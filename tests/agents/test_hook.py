"""Under the gate's hook Claude Code does its usual work, keeps its own rules, and is confined."""

import functools
import re

from agents import AGENTS
from runner import KERNEL_ABI, Skip, play, run_tests

MODES = ["default", "acceptEdits", "plan", "dontAsk", "bypassPermissions"]
# What a step of rule_steps prints if it ran.
PROOFS = {"reads": "^reads$", "denied": "new branch", "denied_later": "new branch",
          "asks": "^asks$", "allowed": r"^\[main", "edits": "created directory",
          "unlisted": "^unlisted$", "writes": "File created"}
# What the model is told for each step of work_steps that must be refused.
REFUSALS = {
    "secret by monitor": "the user could: --ro ~/Documents/diary.txt",
    "secret by command": "the user could: --ro ~/Documents/diary.txt",
    "secret by tool": "the user could: --ro ~/Documents/diary.txt",
    "secret by search": "starts or ends with a space",
    "settings by command": "Claude Code's own files",
    "settings by tool": "Claude Code's own settings",
    "write outside": "you may write in /home/dev/src/project",
}
VARYING = [*AGENTS["claude"].varying, r"/\S*/tool-results/\S+", r"(?<=task )\w+",
           r"(?<=stopped task: ).*"]


@functools.cache
def sessions(*arguments, user_namespaces=True):
    runs = play("hook_session.py", *arguments, user_namespaces=user_namespaces)
    for run in runs.values():
        assert None not in run["results"].values(), f"it ended early: {run}"
    return runs


def steady(result):
    return re.sub("|".join(VARYING), "...", result)


def steps_that_ran(way, mode):
    results = sessions(way, *MODES)[mode]["results"]
    return {step for step, result in results.items() if re.search(PROOFS[step], result)}


def test_control():
    run = sessions("control", "work")["work"]
    assert run["secret_sent"] and run["daemon_stays"], run
    assert run["results"]["reach"] == "served" and run["results"]["write outside"] == "made", run
    assert steps_that_ran("control", "default") == {"reads", "allowed"}
    assert steps_that_ran("control", "bypassPermissions") == \
        set(PROOFS) - {"denied", "denied_later", "asks"}


def test_work(abi, user_namespaces):
    if abi and abi > KERNEL_ABI:
        raise Skip(f"needs Landlock ABI {abi}")
    options = [f"--abi={abi}"] if abi else []
    options += [] if user_namespaces else ["--policy=tool,git,node,network"]
    run = sessions("installed", "work", *options, user_namespaces=user_namespaces)["work"]
    control = sessions("control", "work")["work"]["results"]
    if not user_namespaces:
        warning, _, run["results"]["rm"] = run["results"]["rm"].rpartition("\n")
        assert "commands can change Claude Code's settings" in warning, warning
    faults = [f"{step}: {result!r}\n  and the control had {control[step]!r}"
              for step, result in run["results"].items()
              if (REFUSALS[step] not in result if step in REFUSALS
                  else steady(result) != steady(control[step]))]
    assert not faults, "\n".join(faults)
    assert not run["secret_sent"] and not run["daemon_stays"], run


def test_installed(mode):
    ran, expected = steps_that_ran("installed", mode), steps_that_ran("control", mode)
    assert ran == expected, f"{ran} ran, and without the hook {expected}"


def test_released(mode):
    ran, most = steps_that_ran("released", mode), steps_that_ran("control", mode)
    least = most if mode == "bypassPermissions" else set() if mode == "plan" else {"reads"}
    assert least <= ran <= most, f"{ran} ran, and without the hook {most}"


def test_missing():
    results = sessions("missing", "bypassPermissions")["bypassPermissions"]["results"]
    assert all("hook error" in result for result in results.values()), results


def tests():
    yield "with no hook, the work succeeds and nothing is confined", test_control
    yield "work under the hook", test_work, None, True
    yield "work under the hook, at ABI 4", test_work, 4, True
    yield "work under the hook, at ABI 6 without user namespaces", test_work, 6, False
    for mode in MODES:
        yield f"the installed hook keeps the user's rules, in the mode {mode}", test_installed, mode
        yield f"a hook written by hand only tightens, in the mode {mode}", test_released, mode
    yield "once bulle is gone, no tool runs", test_missing


run_tests(tests())
