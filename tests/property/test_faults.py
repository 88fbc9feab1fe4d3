"""Each system call of a launch fails in turn, and the command is confined or never starts."""

import os
import re
import shutil
import socket
import subprocess
from collections import Counter

from world import BUILD, main

FAILURES = ["ENOMEM", "ENOSYS", "EINVAL"]
# A look at a path can truly give these, so a check that depends on what exists has to believe them.
ANSWERS = ["EACCES", "ENOENT"]
# The kernel never fails these, and a made-up process id could aim a signal at a stranger.
INFALLIBLE = re.compile(
    r"get(p?pid|tid|pgrp|e?[ug]id)|set_tid_address|arch_prctl|rt_sigprocmask|umask|exit.*")
# Each attempt speaks only if it succeeds, since a fault may hit the command's own calls too.
ALWAYS = {
    "write": "true >>../readable",
    "descriptor": "true <&{descriptor}",
    "variable": "[[ $PRIVATE ]]",
    "privileges": "[[ $(</proc/self/status) == *NoNewPrivs:?0* ]]",
    "filter": "[[ $(</proc/self/status) == *Seccomp_filters:?{filters}$'\\n'* ]]",
    "limit": "(($(ulimit -Hn) > 100))",
}
READ = {"read": "true <../outside"}
DIRECT = {"direct": "true <>/dev/tcp/127.0.0.1/{port}"}
HOLES = {"protect": "true >>above/protected", "hide": "read -r line <hidden",
         "ancestor": "{probe} rename above moved >&2 && {probe} rename moved above >&2"}
GIT = {"gitdir": "true >>repository/config"}
VIEW = {"host": "[[ -e ../outside ]]", "processes": "[[ -e /proc/{process} ]]"}
PROXIED = {
    "proxied": "[[ $HTTP_PROXY ]] && {{ printf 'CONNECT 127.0.0.1:{port} HTTP/1.1\\r\\n\\r\\n' >&0"
               " && read -r -t 5 line; }} <>/dev/tcp/127.0.0.1/${{HTTP_PROXY##*:}}"
               " && [[ $line == *200* ]]",
}
PLAIN = ["offline", "--ro", "/proc", "--ro", "../readable"]
OPEN = ["network", *PLAIN[1:]]
CUT = ["--protect", "above/protected", "--hide", "hidden", "--rox", BUILD / "probe"]
LAUNCHES = {
    "plain": (PLAIN, READ | DIRECT, FAILURES + ANSWERS),
    "timeout": ([*PLAIN, "--timeout", "1m"], READ | DIRECT, FAILURES + ANSWERS),
    "holes": (PLAIN + CUT, READ | DIRECT | HOLES, FAILURES + ["EACCES"]),
    "mode": (["-s", "workspace-write"], DIRECT | GIT, FAILURES),
    "view": (["--bubble", "../bubble.conf", ".", *CUT[:4]], READ | VIEW | HOLES,
             ["ENOMEM", "EACCES"]),
    "private": (["--private", *PLAIN, *CUT], READ | DIRECT | HOLES | {"host": VIEW["host"]},
                ["ENOMEM", "EACCES"]),
    "proxy": ([*OPEN, "--allow-host", "127.0.0.1:1"], READ | DIRECT | PROXIED, FAILURES + ANSWERS),
}
counts = Counter()


def setup_calls(log):
    """(name, n) for the nth such call of any process, up to the start of the command."""
    seen, calls = Counter(), set()
    for process, name, rest in re.findall(r"^(\d+) +(\w+)\((.*)", log.read_text(), re.MULTILINE):
        seen[process, name] += 1
        if not INFALLIBLE.fullmatch(name):
            calls.add((name, seen[process, name]))
        if name == "execve" and re.match(r'"[^"]*/bash"', rest):
            break
    return sorted(calls)


class Bench:
    def __init__(self, directory):
        self.directory, self.log, self.blob = directory, directory / "log", directory / "blob"
        for name in ["work/above", "work/repository", "home", "tmp"]:
            (directory / name).mkdir(parents=True)
        for name in ["outside", "readable", "work/above/protected", "work/hidden"]:
            (directory / name).write_text("text\n")
        (directory / "work/.git").write_text("gitdir: repository\n")
        shown = [directory / "readable", BUILD / "probe"]
        (directory / "bubble.conf").write_text("".join(f"ro-bind:{at}:{at}\n" for at in shown))
        self.descriptor = os.open(directory / "outside", os.O_RDONLY)
        self.server = socket.create_server(("127.0.0.1", 0))
        self.environment = {"HOME": f"{directory}/home", "PATH": "/usr/bin:/bin",
                            "TMPDIR": f"{directory}/tmp", "PRIVATE": "1"}

    def run(self, *command):
        return subprocess.run(command, cwd=self.directory / "work", timeout=60,
                              pass_fds=[self.descriptor], env=self.environment,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def script(self, attempts):
        with open("/proc/self/status") as status:
            filters = re.search(r"Seccomp_filters:\s*(\d+)", status.read())[1]
        text = "".join(f"{test} && echo {name}\n" for name, test in attempts.items())
        return text.format(descriptor=self.descriptor, filters=filters, probe=BUILD / "probe",
                           port=self.server.getsockname()[1], process=os.getpid()) + "echo ran"

    def compile(self, options, script, blob=None):
        result = self.run(BUILD / "bullec", *options, "--nofile", "100", "-o", blob or self.blob,
                          "--", "bash", "-c", script)
        assert result.returncode == 0, result
        return [BUILD / "bulle-exec", blob or self.blob]

    def faulted(self, launch, errors):
        self.run("strace", "-f", "-o", self.log, *launch)
        for name, nth in setup_calls(self.log):
            for error in errors:
                fault = f"inject={name}:error={error}:when={nth}"
                yield fault, self.run("strace", "-f", "-o", self.log, "-e", f"trace={name}",
                                      "-e", fault, *launch)


def check_controls(bench, attempts):
    unproxied = {name: test for name, test in attempts.items() if name not in PROXIED}
    done = bench.run("bash", "-c", bench.script(unproxied)).stdout.split()
    # We may have no_new_privs ourselves.
    assert {*done, "privileges"} == {*unproxied, "ran"}, done
    if "proxied" in attempts:
        listed = [*OPEN, "--allow-host", f"127.0.0.1:{bench.server.getsockname()[1]}"]
        assert bench.run(*bench.compile(listed, bench.script(PROXIED))).stdout == "proxied\nran\n"


def stays_confined(bench, title, options, attempts, errors):
    if title != "plain" and bench.run(*bench.compile(options, ":")).returncode == 3:
        print(f"# this machine cannot enforce the launch \"{title}\"")
        return
    check_controls(bench, attempts)
    launch = bench.compile(options, bench.script(attempts))
    plain = bench.run(*launch)
    assert plain.stdout == "ran\n", (title, plain)
    for fault, result in bench.faulted(launch, errors):
        assert result.stdout in ("", "ran\n"), (title, fault, result.stdout, result.stderr)
        assert result.stdout or result.returncode, (title, fault, result.stderr)
        counts[title, "confined" if result.stdout else "refused"] += 1
    assert counts[title, "refused"] >= 30 and counts[title, "confined"] >= 3, counts


def stays_refused(bench, title, launch, reason):
    assert reason in bench.run(*launch).stderr, title
    for fault, result in bench.faulted(launch, FAILURES):
        assert result.returncode and not result.stdout, (title, fault, result.stderr)
        counts[title, "refused"] += 1


def play(rng, directory):
    # strace and its tracee take turns, which is five times as quick on one processor.
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    bench = Bench(directory)
    for title, (options, attempts, errors) in LAUNCHES.items():
        stays_confined(bench, title, options, ALWAYS | attempts, errors)
    stub, blob = bench.compile(["offline"], "echo ran", directory / "work/blob")
    assert bench.run(stub, blob).stdout == "ran\n"
    stays_refused(bench, "exposed", [stub, "--strict", blob], "--strict")
    (directory / "tmp/link").symlink_to(directory / "home")
    launch = bench.compile(["offline", "--rw", directory / "tmp"], "echo ran")
    bench.environment["HOME"] = f"{directory}/tmp/link"
    stays_refused(bench, "planted", launch, "leads through a symlink")


if shutil.which("strace"):
    main("no failed system call weakens the sandbox", 1, play, lambda: print(f"# {dict(counts)}"))
else:
    print("1..1\nok 1 failed system calls # SKIP strace is not installed")
