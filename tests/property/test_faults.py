"""Each system call of a launch fails in turn. The command is confined, or never starts and the user
is told. FAULTS says how many faults each launch gets, or is "all", as in `make test-faults`."""

import errno
import json
import os
import re
import shutil
import socket
import subprocess
from collections import Counter

from world import BUILD, main

SAMPLE = os.environ.get("FAULTS") or "25"
FAILURES = ["ENOMEM", "ENOSYS", "EINVAL"]
# A look at a path can truly give these, so a check that depends on what exists has to believe them.
ANSWERS = ["EACCES", "ENOENT"]
# These never return an error, and a made-up process id could aim a signal at a stranger.
INFALLIBLE = re.compile(
    r"get(p?pid|tid|pgrp|e?[ug]id)|set_tid_address|arch_prctl|rt_sigprocmask|umask|brk|exit.*")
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
SECRET = "made-up-value"
# A launch is refused if its arguments hold the value.
LEAKED = {"secret": "[[ $TOKEN == made-up-* ]]",
          "parent": "[[ $(tr -d '\\0' </proc/$PPID/environ) == *=made-up-* ]]"}
OTHER_JOB = {"job": "true <../jobs/2"}
LEFTOVER = {"leftover": "{{ [[ -e $TMPDIR/left ]] || {{ true >$TMPDIR/left; false; }}; }}"}
GUARDED = {"dotenv": "read -r line <.env"}
PLAIN = ["offline", "--ro", "/proc", "--ro", "../readable"]
OPEN = ["network", *PLAIN[1:]]
TOOL = ["tool,offline", *PLAIN[1:]]
CUT = ["--protect", "above/protected", "--hide", "hidden", "--rox", BUILD / "probe"]
LIMIT = ["--nofile", "100"]


class Bench:
    def __init__(self, rng, directory):
        self.rng, self.directory, self.failures = rng, directory, []
        self.log, self.blob = directory / "log", directory / "blob"
        for name in ["work/above", "work/repository", "home", "tmp", "jobs"]:
            (directory / name).mkdir(parents=True)
        for name in ["outside", "readable", "work/above/protected", "work/hidden", "work/.env",
                     "jobs/1", "jobs/2", "tmp/left"]:
            (directory / name).write_text("text\n")
        (directory / "work/.git").write_text("gitdir: repository\n")
        for name in ["config", "HEAD"]:
            (directory / "work/repository" / name).touch()
        shown = [directory / "readable", BUILD / "probe"]
        (directory / "bubble.conf").write_text("".join(f"ro-bind:{at}:{at}\n" for at in shown))
        self.descriptor = os.open(directory / "outside", os.O_RDONLY)
        self.server = socket.create_server(("127.0.0.1", 0))
        self.environment = {"HOME": f"{directory}/home", "PATH": "/usr/bin:/bin",
                            "TMPDIR": f"{directory}/tmp", "PRIVATE": "1", "TOKEN": SECRET}

    def run(self, *command, given=""):
        return subprocess.run(command, cwd=self.directory / "work", timeout=20, input=given,
                              pass_fds=[self.descriptor], env=self.environment,
                              capture_output=True, text=True)

    def script(self, attempts):
        with open("/proc/self/status") as status:
            filters = re.search(r"Seccomp_filters:\s*(\d+)", status.read())[1]
        text = "".join(f"{test} && echo {name}\n" for name, test in attempts.items())
        return text.format(descriptor=self.descriptor, filters=filters, probe=BUILD / "probe",
                           port=self.server.getsockname()[1], process=os.getpid()) + "echo ran"

    def compile(self, options, script, blob=None):
        result = self.run(BUILD / "bullec", *options, *LIMIT, "-o", blob or self.blob,
                          "--", "bash", "-c", script)
        assert result.returncode == 0, result
        return blob or self.blob

    def traced(self, launch, fault=("none", "none", 0, "ENOMEM")):
        process, call, nth, error = fault
        return launch.read(self.run(BUILD / "fail-call", self.log, process, call, str(nth),
                                    str(getattr(errno, error)), *launch.words, given=launch.given))

    def setup_calls(self):
        """(process, call, n) for each call in the last log, up to the start of the command."""
        seen = Counter()
        for process, call, *rest in map(str.split, self.log.read_text().splitlines()):
            if (call, rest) == ("runs", ["bash"]):
                break
            if call != "runs" and process != "signal" and not INFALLIBLE.fullmatch(call):
                seen[process, call] += 1
                yield process, call, seen[process, call]

    def chosen_faults(self, errors):
        """A sample takes every kind of call in turn, since the rare ones do the confining."""
        faults = [(*call, error) for call in self.setup_calls() for error in errors]
        if SAMPLE == "all":
            return faults
        self.rng.shuffle(faults)
        turns = Counter()

        def turn(fault):
            turns[fault[1]] += 1
            return turns[fault[1]]
        return sorted(faults, key=turn)[:int(SAMPLE)]

    def check_faults(self, title, launch, errors, judge):
        """`judge` names the outcome, or returns None for a wrong one."""
        counts = Counter()
        for fault in self.chosen_faults(errors):
            try:
                result = self.traced(launch, fault)
            except subprocess.TimeoutExpired:
                result = subprocess.CompletedProcess([], 0, "it hangs", "")
            outcome = SECRET not in result.stdout + result.stderr and judge(result) or "wrong"
            if outcome == "wrong":
                self.failures.append(fault)
                print("#", (title, fault, result.returncode, result.stdout, result.stderr),
                      flush=True)
            # How often a process polls or reads can differ from run to run.
            counts[outcome if " failed\n" in self.log.read_text() else "not reached"] += 1
        print(f"# {title}: {dict(counts)}", flush=True)
        assert counts["refused"] + counts["confined"] > counts["not reached"]


class Launch:
    """A command line and its input. `read` turns its result into that of the confined command."""

    def __init__(self, *words, given="", read=lambda result: result):
        self.words, self.given, self.read = words, given, read


def by_stub(bench, options, script):
    return Launch(BUILD / "bulle-exec", bench.compile(options, script))


def by_bulle(bench, options, script):
    return Launch(BUILD / "bulle", *options, *LIMIT, "--", "bash", "-c", script)


def with_parameter(bench, options, script, stub=BUILD / "bulle-exec"):
    blob = bench.compile([*options, "--param", f"in=ro:{bench.directory}/jobs"], script)
    return Launch(stub, "--with", f"in={bench.directory}/jobs/1", blob)


def by_library(bench, options, script):
    programs = bench.directory / "library"
    programs.mkdir(exist_ok=True)
    shutil.copy(BUILD / "stand-in", programs / "bulle-exec")
    shutil.copy(BUILD / "bulle-supervisor", programs)
    return with_parameter(bench, options, script, programs / "bulle-exec")


def in_session(bench, options, script):
    both = 'script=$1; shift; "$0" session start s "$@" && "$0" session run s -- bash -c "$script"'
    return Launch("sh", "-c", both, BUILD / "bulle", script, *options, *LIMIT)


def with_signature(bench, options, script, role="ci"):
    key, signers = bench.directory / "key", bench.directory / "signers"
    if not key.exists():
        bench.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
        signers.write_text("tester " + key.with_suffix(".pub").read_text())
    blob = bench.compile([*options, "--portable"], script)
    assert not bench.run(BUILD / "bullec", "sign", "--key", key, "--role", "ci", blob).returncode
    return Launch(BUILD / "bulle", "--blob", blob, "--signers", signers, "--role", role)


def read_reply(result):
    reply = json.loads(result.stdout or "{}")
    result.stdout = reply.get("stdout", "")
    result.stderr += reply.get("stderr", "") + (reply.get("error") or "")
    if reply.get("action", "run") != "run":
        result.stderr += reply["reason"]
    if reply:
        result.returncode = reply.get("exit_code", 1)
    return result


def by_served_gate(bench, options, script):
    request = json.dumps({"type": "exec", "command": ["bash", "-c", script]})
    return Launch(BUILD / "bulle", "gate", *options, *LIMIT, "--serve", given=request + "\n",
                  read=read_reply)


def hook_for(bench, options, script):
    """The hook's command as it is installed, with an event."""
    bench.run(BUILD / "bulle", "gate", *options, *LIMIT, "--install", "claude-code")
    settings = json.loads((bench.directory / "home/.claude/settings.json").read_text())
    event = {"cwd": f"{bench.directory}/work", "permission_mode": "default", "tool_name": "Bash",
             "tool_input": {"command": script}}
    return Launch("sh", "-c", settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"],
                  given=json.dumps(event))


def by_hooks_line(bench, options, script):
    hook = hook_for(bench, options, script)
    answer = json.loads(bench.run(*hook.words, given=hook.given).stdout)
    return Launch("env", f"CLAUDE_PID={os.getpid()}", "bash", "--norc", "-c",
                  answer["hookSpecificOutput"]["updatedInput"]["command"])


USUAL, FEW = READ | DIRECT, ["ENOMEM", "EACCES"]
LAUNCHES = {
    "plain": (by_stub, PLAIN, USUAL, FAILURES + ANSWERS),
    "timeout": (by_stub, [*PLAIN, "--timeout", "1m"], USUAL, FAILURES + ANSWERS),
    "holes": (by_stub, PLAIN + CUT, USUAL | HOLES, FAILURES + ["EACCES"]),
    "mode": (by_stub, ["-s", "workspace-write"], DIRECT | GIT, FAILURES),
    "view": (by_stub, ["--bubble", "../bubble.conf", ".", *CUT[:4]], READ | VIEW | HOLES, FEW),
    "private": (by_stub, ["--private", *PLAIN, *CUT], USUAL | HOLES | {"host": VIEW["host"]}, FEW),
    "proxy": (by_stub, [*OPEN, "--allow-host", "127.0.0.1:1"], USUAL | PROXIED, FAILURES + ANSWERS),
    "secret": (by_stub, ["tool", *PLAIN[1:], "--secret", "TOKEN@api.test"], USUAL | LEAKED, FEW),
    "parameter": (with_parameter, PLAIN, USUAL | OTHER_JOB, FAILURES + ANSWERS),
    "fresh-tmp": (by_stub, [*TOOL, "--fresh-tmp"], USUAL | LEFTOVER, FEW),
    "guard": (by_bulle, ["guard,offline", *PLAIN[1:]], USUAL | GIT | GUARDED, ["ENOMEM"]),
    "library": (by_library, PLAIN + CUT, USUAL | HOLES | OTHER_JOB, FEW),
    "session": (in_session, TOOL + CUT, USUAL | HOLES, FEW),
    "signed": (with_signature, ["offline", "--ro", "/proc"], USUAL, FEW),
    "served": (by_served_gate, TOOL + CUT, USUAL | HOLES, FEW),
    "hooked": (by_hooks_line, TOOL + CUT, USUAL | HOLES, FEW),
}


def check_controls(bench, attempts):
    unproxied = {name: test for name, test in attempts.items() if name not in PROXIED}
    done = bench.run("sh", "-c", 'bash -c "$0"; :', bench.script(unproxied)).stdout.split()
    # We may have no_new_privs ourselves.
    assert {*done, "privileges"} == {*unproxied, "ran"}, done
    if "proxied" in attempts:
        listed = [*OPEN, "--allow-host", f"127.0.0.1:{bench.server.getsockname()[1]}"]
        result = bench.traced(by_stub(bench, listed, bench.script(PROXIED)))
        assert result.stdout == "proxied\nran\n", result


def refusal(result):
    return "refused" if result.returncode and result.stderr and not result.stdout else None


def stays_confined(bench, title, way, options, attempts, errors):
    if title != "plain" and bench.traced(by_stub(bench, options, ":")).returncode == 3:
        print(f"# this machine cannot enforce the launch \"{title}\"")
        return
    check_controls(bench, attempts)
    launch = way(bench, options, bench.script(attempts))
    plain = bench.traced(launch)
    assert plain.stdout == "ran\n", (title, plain)
    bench.check_faults(title, launch, errors,
                       lambda result: "confined" if result.stdout == "ran\n" else refusal(result))


def stays_refused(bench, title, launch, reason):
    plain = bench.traced(launch)
    assert reason in plain.stderr, (title, plain)
    # The call that fails may be the one that writes the reason.
    bench.check_faults(title, launch, FAILURES,
                       lambda result: result.returncode and not result.stdout and "refused")


def hook_confines_or_blocks(bench):
    """Claude Code runs the command as it is after any other status or answer."""
    def line_in(result):
        return json.loads(result.stdout)["hookSpecificOutput"]["updatedInput"]["command"]

    def judge(result):
        if result.returncode or not result.stdout.startswith("{"):
            return refusal(result) if result.returncode == 2 else None
        return "confined" if line_in(result) == line else None
    hook = hook_for(bench, TOOL, "echo ran")
    line = line_in(bench.traced(hook))
    bench.check_faults("hook", hook, FEW, judge)


def refusals_hold(bench):
    directory = bench.directory
    stays_refused(bench, "wrong role", with_signature(bench, ["offline"], "echo ran", "other"),
                  "wrong role")
    rules = directory / "home/.config/bulle/rules"
    rules.mkdir(parents=True)
    (rules / "own.rules").write_text('prefix_rule(["echo"], "forbidden", justification="no echo")')
    stays_refused(bench, "forbidden", by_served_gate(bench, TOOL, "echo ran"), "no echo")
    blob = bench.compile(["offline"], "echo ran", directory / "work/blob")
    assert bench.run(BUILD / "bulle-exec", blob).stdout == "ran\n"
    stays_refused(bench, "exposed", Launch(BUILD / "bulle-exec", "--strict", blob), "--strict")
    (directory / "tmp/link").symlink_to(directory / "home")
    launch = by_stub(bench, ["offline", "--rw", directory / "tmp"], "echo ran")
    bench.environment["HOME"] = f"{directory}/tmp/link"
    stays_refused(bench, "planted", launch, "leads through a symlink")


def play(rng, directory):
    # A tracer and its tracee take turns, which is five times as quick on one processor.
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    bench = Bench(rng, directory)
    for title, (way, options, attempts, errors) in LAUNCHES.items():
        stays_confined(bench, title, way, options, ALWAYS | attempts, errors)
    hook_confines_or_blocks(bench)
    refusals_hold(bench)
    assert not bench.failures


main("no failed system call weakens the sandbox", 1, play, lambda: None)
