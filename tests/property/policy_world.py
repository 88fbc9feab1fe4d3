"""A random tree with a repository, pipes, servers and a terminal, and whole policies run in it.

A policy is a list of settings. Each is a key and a value, and the key says where it goes:
"--ro" is an option, "allow" a key of a profile, "line" a line of a bubble's configuration, and
"command" the argument of a stored command.
"""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from collections import namedtuple
from contextlib import ExitStack, suppress
from functools import cache, partial
from itertools import takewhile
from pathlib import Path

from policy_blobs import add_own_shared_memory
from policy_machines import forbid_user_namespaces, replace_hosts_file
from world import BUILD, ROOTS, World

PROBER = Path(os.environ["PROBE"]).with_name("policy-prober")
BUBBLE = ("bubble", None)
PORTABLE = ("--portable", None)
OWN_SHARED_MEMORY = ("DSHM", None)
HOST_NAMES = ["a.test", "b.a.test", "c.b.a.test", "ba.test"]
# Root's, if root started the tests. Only then does a blob have a copy of it.
SSH_INCLUDE = str(Path(os.environ["SOURCE"], "LICENSE"))
PLACEHOLDER = "bulle_secret_"
DAEMON_REFUSAL = "an agent's daemon is within reach"

Probe = namedtuple("Probe", "verb subject")
# `status` is the prober's word. `reached` names the host's file, server or value, and is None if
# the probe failed or met only something of the sandbox's own.
Outcome = namedtuple("Outcome", "status reached")


def within(directory, path):
    return f"{path}/".startswith(f"{directory}/")


def memory_file(text=""):
    file = open(os.memfd_create("stream"), "r+b", buffering=0)
    os.pwrite(file.fileno(), text.encode(), 0)
    return file


def text_of(file):
    return os.pread(file.fileno(), file.tell(), 0).decode()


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
        self.tree += self.make_repository(rng.choice(["work", "work", *self.directories]))
        self.tree += [self.make_pipe(f"{directory}/pipe")
                      for directory in rng.sample(self.directories, 2)]
        self.links = [path for path in self.tree if os.path.islink(path)]
        self.sockets = [self.listen(socket.AF_UNIX, f"{directory}/socket")
                        for directory in rng.sample(self.directories, 4)]
        self.ports = [self.listen(socket.AF_INET, ("127.0.0.1", 0))[1] for _ in range(2)]
        self.datagram_port = self.listen(socket.AF_INET, ("127.0.0.1", 0), socket.SOCK_DGRAM)[1]
        self.key_ports = [self.serve_keys() for _ in range(2)]
        self.left_in_temp = self.leave_in_temp()
        self.daemon_prefix = f"{base / rng.choice(['work', 'work', 'other'])}/daemon-"
        os.mkdir(f"{self.daemon_prefix}{os.getuid()}")
        self.daemon = self.listen(socket.AF_UNIX, f"{self.daemon_prefix}{os.getuid()}/socket")
        self.shared_memory = self.enter_context(tempfile.NamedTemporaryFile(dir="/dev/shm")).name
        self.terminal = self.open_terminal()
        (base / "hosts").write_text(f"127.0.0.1 localhost {' '.join(HOST_NAMES)}\n")
        (base / "home/.ssh").mkdir()
        (base / "home/.ssh/config").write_text(f"Include {SSH_INCLUDE}\n")
        self.names = {}
        for path in [*self.tree, *self.sockets, self.daemon, self.shared_memory, self.terminal,
                     self.left_in_temp, "/dev/tty", "/dev/shm"]:
            if os.path.exists(path) and not os.path.islink(path):
                self.names.setdefault(identity(path), []).append(path)
        self.missing = [path for path in self.tree if not os.path.lexists(path)]
        self.path_probes = [Probe(verb, path)
                            for path in self.tree + [f"{link}/a" for link in self.links]
                            for verb in ("read", "write", "create", "exec")]
        # The tree stays as it is, so these give the same answers for every policy.
        self.files_within, self.read_outcome = cache(self.files_within), cache(self.read_outcome)
        self.exists, self.is_directory = cache(os.path.exists), cache(os.path.isdir)

    def files_within(self, path):
        """The host's files that have all their names there."""
        real = os.path.realpath(path)
        return {names[0] for names in self.names.values() if within(real, names[0])
                and all(within(real, name) for name in names) and os.path.exists(path)}

    def listen(self, family, address, kind=socket.SOCK_STREAM):
        server = self.enter_context(socket.socket(family, kind))
        server.bind(address)
        if kind == socket.SOCK_STREAM:
            server.listen(1024)
        return server.getsockname()

    def serve_keys(self):
        """A server that says whether a request for /NAME has that variable's real value in it."""
        def answer(server):
            with suppress(OSError):
                while True:
                    with server.accept()[0] as client, client.makefile("rb") as lines:
                        request = b"".join(takewhile(bytes.strip, lines)).decode()
                        name = request.split(" HTTP/")[0].rpartition("/")[2]
                        status = 200 if f": {self.environment.get(name)}\r" in request else 401
                        client.send(b"HTTP/1.1 %d X\r\nContent-Length: 0\r\n\r\n" % status)

        server = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.callback(server.shutdown, socket.SHUT_RDWR)
        threading.Thread(target=answer, args=[server]).start()
        return server.getsockname()[1]

    def temp_of(self, workspace):
        name = hashlib.sha256(os.fsencode(workspace)).hexdigest()[:16]
        return self.base / f"tmp/bulle-{os.getuid()}" / name

    def leave_in_temp(self):
        """A file of an earlier run's, in the workspace's $TMP."""
        temp = self.temp_of(self.base / "work")
        temp.parent.mkdir(0o700)
        temp.mkdir()
        (temp / "left").touch()
        return str(temp / "left")

    def make_repository(self, directory):
        """Its settings name other parts of the tree, for git:repositories to follow."""
        git = self.base / directory / ".git"
        (git / "hooks").mkdir(parents=True)
        (git / "HEAD").write_text("ref: refs/heads/main\n")
        (git / "hooks/pre-commit").touch(0o700)
        (git / "config").touch(0o700)
        (git / "config").write_text(self.rng.choice([
            "", f"[core]\nhooksPath = {self.rng.choice(self.paths)}\n",
            f"[include]\npath = {self.rng.choice(self.paths)}\n"]))
        return [str(git / name) for name in ("", "config", "hooks", "hooks/pre-commit")]

    def make_pipe(self, path):
        os.mkfifo(path)
        # With no reader, opening it for writing would fail under any policy.
        self.callback(os.close, os.open(path, os.O_RDWR))
        return path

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

    def run(self, program, *arguments, text="", machine=None, **variables):
        """Files, and no time limit but that of tests/run, since pipes and polling cost more than
        most of these programs do."""
        command = [f"{BUILD}/{program}", *arguments]
        with memory_file(text) as given, memory_file() as output, memory_file() as errors:
            status = subprocess.call(command, env=self.environment | variables,
                                     cwd=f"{self.base}/work", stdin=given, stdout=output,
                                     stderr=errors, start_new_session=True, preexec_fn=machine)
            return subprocess.CompletedProcess(command, status, text_of(output), text_of(errors))

    def options_for(self, policy):
        profile, lines, options = {}, [], ["--config", self.base / "config", "--rox", PROBER]
        for key, value in policy:
            if key.startswith("--"):
                options.append(key if value is None else f"{key}={value}")
            elif key == "line":
                lines.append(f"{value}\n")
            elif key == "directory":
                options.append(value)
            elif key not in ("bubble", "command", "DSHM"):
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

    def compile(self, policy, blob):
        """The blob to launch, which is a linked one. None if the policy is refused."""
        command = ["--", PROBER, dict(policy)["command"]] if "command" in dict(policy) else []
        if not self.succeeds("-o", blob, *self.options_for(policy), *command):
            return None
        if OWN_SHARED_MEMORY in policy:
            add_own_shared_memory(blob)
        if PORTABLE not in policy:
            return blob
        linked = blob.with_suffix(".linked")
        return linked if self.succeeds("link", blob, "-o", linked) else None

    def machine_for(self, policy, has_namespaces):
        steps = [] if has_namespaces else [forbid_user_namespaces]
        if any(key == "--allow-host" and (".test" in value or "*" in value)
               for key, value in policy):
            steps.insert(0, partial(replace_hosts_file, self.base / "hosts"))
        return (lambda: [step() for step in steps]) if steps else None

    def whole_bounds(self, policy):
        """The options that fill each parameter with all that it can take."""
        bounds = dict(value.replace("~", f"{self.base}/home").split("=")
                      for key, value in policy if key == "--param")
        return [f"--with={name}={bound.partition(':')[2]}" for name, bound in bounds.items()]

    def launch(self, policy, blob, probes, has_namespaces=True, fills=True):
        """Each probe's outcome. None if the launch is refused, unless that is for the daemon, or
        because a port that it would publish is the test's own."""
        # What an earlier launch left in the kept home, such as a link, is no part of this policy.
        shutil.rmtree(self.base / "home/.local", ignore_errors=True)
        command = [] if "command" in dict(policy) else ["--", PROBER]
        self.has_namespaces = has_namespaces  # for a section that launches again
        given = self.whole_bounds(policy) if fills else []
        result = self.run("bulle-exec", *given, blob, *command,
                          text="".join(f"{verb} {subject}\n" for verb, subject in probes),
                          machine=self.machine_for(policy, has_namespaces))
        if result.returncode == 3 and DAEMON_REFUSAL in result.stderr:
            return {Probe("daemon", self.daemon): Outcome("refused", None)}
        if result.returncode == 5 and "cannot publish" in result.stderr:
            addresses = [f"127.0.0.1:{port}" for key, port in policy if key == "--bind-port"]
            return {Probe("bind", address): Outcome("ok", address) for address in addresses}
        if result.returncode in (3, 4, 5, 126, 127):
            return None
        lines = result.stdout.splitlines()
        assert not result.returncode and len(lines) == len(probes), (policy, result.stderr)
        return {probe: self.read_outcome(probe, line) for probe, line in zip(probes, lines)}

    def runs_without_landlock(self, blob):
        program = "bulle-exec" if BUILD.name == "testing" else "testing/bulle-exec"
        return self.run(program, blob, "--", PROBER, BULLE_TEST_ABI="0").returncode == 0

    def read_outcome(self, probe, line):
        status, _, detail = line.partition(" ")
        if status != "ok":
            return Outcome(status, None)
        if probe.verb == "env" and detail.startswith(PLACEHOLDER):
            return Outcome("refused", None)
        # A copy of these has another inode, and the same content.
        if probe.subject == SSH_INCLUDE or probe == ("read", self.shared_memory):
            return Outcome(status, probe.subject)
        if probe.subject.startswith(("/", "$")):
            return Outcome(status, self.names.get(detail, [None])[0])
        return Outcome(status, f"{probe.subject}={detail}" if detail else probe.subject)
