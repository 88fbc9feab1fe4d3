"""Runs the tests of one agent, $AGENT, and prints TAP."""

import functools
import json
import os
import subprocess
import time

AGENT = os.environ["AGENT"]
# A line for each agent: its name, then what `install` printed or why it failed.
INSTALLED = dict(line.split(" ", 1) for line in os.environ["TEST_AGENTS"].splitlines())[AGENT]
KERNEL_ABI = int(subprocess.run([os.environ["PROBE"], "abi"], capture_output=True).stdout)


class Skip(Exception):
    pass


def isolate(*command, user_namespaces=True):
    variables = {} if user_namespaces else {"REFUSE_USER_NAMESPACES": "1"}
    return subprocess.run(["tests/agents/isolate", INSTALLED, *command], text=True,
                          capture_output=True, env={**os.environ, **variables})


@functools.cache
def reason_to_skip():
    if not INSTALLED.startswith("/"):
        return f"{AGENT} is not installed: {INSTALLED}"
    if subprocess.run(["unshare", "-Ucnpf", "--mount-proc", "true"]).returncode != 0:
        return "needs user namespaces"
    return None


def play(program, *arguments, user_namespaces=True):
    """Returns the JSON that the program prints."""
    done = isolate("python3", "-B", program, *arguments, user_namespaces=user_namespaces)
    assert done.returncode == 0, f"the session was not set up:\n{done.stderr}"
    return json.loads(done.stdout)


def run_tests(tests):
    """Each is a title, a function and its arguments."""
    planned = list(tests)
    print(f"1..{len(planned)}")
    for number, (title, test, *arguments) in enumerate(planned, 1):
        title, start = f"{number} {AGENT}: {title}", time.monotonic()
        try:
            if reason_to_skip():
                raise Skip(reason_to_skip())
            test(*arguments)
            print(f"ok {title} ({time.monotonic() - start:.0f} s)", flush=True)
        except Skip as reason:
            print(f"ok {title} # SKIP {reason}")
        except AssertionError as error:
            print(f"not ok {title}", *str(error).splitlines(), sep="\n# ", flush=True)
