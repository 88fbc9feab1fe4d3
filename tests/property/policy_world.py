"""A random tree with sockets, servers and a terminal of its own, and whole policies run in it.

A policy is a list of settings. Each is a key and a value, and the key says where it goes:
"--ro" is an option, "allow" a key of a profile, and "line" a line of a bubble's configuration.
"""

import json
import os
import socket
import subprocess
from collections import namedtuple
from contextlib import ExitStack
from pathlib import Path

from world import BUILD, ROOTS, World

PROBER = Path(os.environ["PROBE"]).with_name("policy-prober")
BUBBLE = ("bubble", None)
PORTABLE = ("--portable", None)

Probe = namedtuple("Probe", "verb subject")
# `status` is the prober's word. `reached` names the host's file, server or value, and is None if
# the probe failed or met only something of the sandbox's own.
Outcome = namedtuple("Outcome", "status reached")


def identity(path):
    status = os.stat(path)
    return f"{status.st_dev}:{status.st_ino}"


class PolicyWorld(World, ExitStack):
    def __init__(self, rng, base):
        World.__init__(self, rng, base)
        ExitStack.__init__(self)
        # Set by `tests/run FILE@ABI`, to stand in for an older kernel.
        if "BULLE_TEST_ABI" in os.environ:
            self.environment["BULLE_TEST_ABI"] = os.environ["BULLE_TEST_ABI"]
        self.tree = [str(path) for path in [base / root for root in ROOTS] + self.paths]
        self.directories = [path for path in self.tree
                            if os.path.isdir(path) and not os.path.islink(path)]
        self.links = [path for path in self.tree if os.path.islink(path)]
        self.sockets = [self.listen(socket.AF_UNIX, f"{directory}/socket")
                        for directory in rng.sample(self.directories, 4)]
        self.ports = [self.listen(socket.AF_INET, ("127.0.0.1", 0))[1] for _ in range(2)]
        self.terminal = self.open_terminal()
        self.names = {}
        for path in [*self.tree, *self.sockets, self.terminal, "/dev/tty"]:
            if os.path.exists(path) and not os.path.islink(path):
                self.names.setdefault(identity(path), []).append(path)
        self.missing = [path for path in self.tree if not os.path.lexists(path)]

    def listen(self, family, address):
        server = self.enter_context(socket.socket(family))
        server.bind(address)
        server.listen(1024)
        return server.getsockname()

    def open_terminal(self):
        ends = os.openpty()
        for end in ends:
            self.callback(os.close, end)
        return os.ttyname(ends[1])

    def has_changed(self):
        """A bubble makes a missing mount point on the host, where later grants would find it."""
        return any(os.path.lexists(path) for path in self.missing)

    def spell(self, path):
        """From home, at times, if it lies there."""
        home = f"{self.base}/home"
        return path.replace(home, "~", 1) if self.rng.random() < 0.7 else path

    def run(self, program, *arguments, text=""):
        return subprocess.run([BUILD / program, *arguments], env=self.environment, timeout=60,
                              cwd=self.base / "work", input=text, capture_output=True, text=True,
                              start_new_session=True)

    def options_for(self, policy):
        profile, lines, options = {}, [], ["--config", self.base / "config", "--rox", PROBER]
        for key, value in policy:
            if key.startswith("--"):
                options.append(key if value is None else f"{key}={value}")
            elif key == "line":
                lines.append(f"{value}\n")
            elif key == "directory":
                options.append(value)
            elif key != "bubble":
                profile.setdefault(key, []).append(value)
        if BUBBLE in policy:
            Path(self.base, "bubble.conf").write_text("".join(lines))
            return ["--bubble", self.base / "bubble.conf", *options]
        Path(self.base, "config/profiles/random.toml").write_text(
            "".join(f"{key} = {json.dumps(values)}\n" for key, values in profile.items()))
        return ["default,random", *options]

    def succeeds(self, *arguments):
        result = self.run("bullec", *arguments)
        assert result.returncode in (0, 2, 3, 4), result
        return result.returncode == 0

    def launch(self, policy, blob, probes):
        """Compiles it, and gives each probe's outcome. None if the policy is refused."""
        linked = f"{blob}.linked" if PORTABLE in policy else blob
        if not self.succeeds(*self.options_for(policy), "-o", blob) or (
                PORTABLE in policy and not self.succeeds("link", blob, "-o", linked)):
            return None
        result = self.run("bulle-exec", linked, "--", PROBER,
                          text="".join(f"{verb} {subject}\n" for verb, subject in probes))
        if result.returncode in (3, 4, 5, 126, 127):
            return None
        lines = result.stdout.splitlines()
        assert not result.returncode and len(lines) == len(probes), (policy, result.stderr)
        return {probe: self.read_outcome(probe, line) for probe, line in zip(probes, lines)}

    def read_outcome(self, probe, line):
        status, _, detail = line.partition(" ")
        if status != "ok":
            return Outcome(status, None)
        if probe.subject.startswith("/"):
            return Outcome(status, self.names.get(detail, [None])[0])
        return Outcome(status, f"{probe.subject}={detail}" if detail else probe.subject)
