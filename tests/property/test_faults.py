"""Each system call of a launch fails in turn, and the command is confined or never starts."""

import os
import re
import shutil
import subprocess
from collections import Counter

from world import BUILD, main

ERRORS = ["ENOMEM", "EACCES", "ENOENT", "ENOSYS", "EINVAL"]
# The kernel never fails these, and a made-up process id could aim a signal at a stranger.
INFALLIBLE = re.compile(r"get(p?pid|tid|pgrp|e?[ug]id)|set_tid_address|arch_prctl|umask|exit.*")
# Each attempt speaks only if it succeeds, since a fault may hit the command's own calls too.
ATTEMPTS = {
    "read": "true <../outside",
    "write": "true >>../readable",
    "descriptor": "true <&{descriptor}",
    "variable": "[[ $PRIVATE ]]",
    "privileges": "[[ $(</proc/self/status) == *NoNewPrivs:?0* ]]",
    "filter": "[[ $(</proc/self/status) == *Seccomp_filters:?{filters}$'\\n'* ]]",
    "limit": "(($(ulimit -Hn) > 100))",
}
HOLES = {"protect": "true >>protected", "hide": "read -r line <hidden"}
LAUNCHES = [([], ATTEMPTS), (["--timeout", "1m"], ATTEMPTS),
            (["--protect", "protected", "--hide", "hidden"], ATTEMPTS | HOLES)]
counts = Counter()


def setup_calls(log):
    """(name, n) for the nth such call of any process, up to the start of the command."""
    seen, calls = Counter(), set()
    for process, name, rest in re.findall(r"^(\d+) +(\w+)\((.*)", log.read_text(), re.MULTILINE):
        seen[process, name] += 1
        if not INFALLIBLE.fullmatch(name):
            calls.add((name, seen[process, name]))
        if name == "execve" and re.match(r'"[^"]*/bash"', rest):
            return sorted(calls)
    raise AssertionError("the command never started")


def sweep(directory, descriptor, options, attempts):
    def run(*command):
        return subprocess.run(command, cwd=directory / "work", timeout=60, pass_fds=[descriptor],
                              env={"HOME": str(directory / "home"), "PATH": "/usr/bin:/bin",
                                   "TMPDIR": str(directory / "tmp"), "PRIVATE": "1"},
                              stdin=subprocess.DEVNULL, capture_output=True, text=True)

    blob, log = directory / "blob", directory / "log"
    with open("/proc/self/status") as status:
        filters = re.search(r"Seccomp_filters:\s*(\d+)", status.read())[1]
    script = "".join(f"{test} && echo {name}\n" for name, test in attempts.items())
    script = script.format(descriptor=descriptor, filters=filters) + "echo ran"
    # We may have no_new_privs ourselves.
    assert {*run("bash", "-c", script).stdout.split(), "privileges"} == {*attempts, "ran"}
    compiled = run(BUILD / "bullec", "offline", "--ro", "/proc", "--ro", directory / "readable",
                   "--nofile", "100", *options, "-o", blob, "--", "bash", "-c", script)
    assert compiled.returncode == 0, compiled
    launch = [BUILD / "bulle-exec", blob]
    if options and run(*launch).returncode in (3, 5):
        print(f"# this machine cannot enforce {options[0]}")
        return
    plain = run("strace", "-f", "-o", log, *launch)
    assert plain.stdout == "ran\n", plain
    for name, nth in setup_calls(log):
        for error in ERRORS:
            # This is an answer and no failure: a hole covers only what exists at the launch.
            if error == "ENOENT" and "hide" in attempts:
                continue
            fault = f"inject={name}:error={error}:when={nth}"
            result = run("strace", "-f", "-o", log, "-e", f"trace={name}", "-e", fault, *launch)
            assert result.stdout in ("", "ran\n"), (options, fault, result.stdout, result.stderr)
            assert result.stdout or result.returncode, (options, fault, result.stderr)
            counts["confined" if result.stdout else "refused"] += 1


def play(rng, directory):
    for name in ["work", "home", "tmp"]:
        (directory / name).mkdir()
    for name in ["outside", "readable", "work/protected", "work/hidden"]:
        (directory / name).write_text("text\n")
    descriptor = os.open(directory / "outside", os.O_RDONLY)
    for options, attempts in LAUNCHES:
        sweep(directory, descriptor, options, attempts)


def conclude():
    print(f"# {dict(counts)}")
    assert counts["refused"] >= 100 and counts["confined"] >= 10


if shutil.which("strace"):
    main("no failed system call weakens the sandbox", 1, play, conclude)
else:
    print("1..1\nok 1 failed system calls # SKIP strace is not installed")
