"""The parts of a policy that test_policies.py varies and probes.

To add one, write a subclass of Section here. A new kind of probe also takes a row in
policy_prober.c, and one in QUESTIONS if `bullec why` can be asked about it.
"""

import os
from collections import namedtuple
from fnmatch import fnmatchcase

from policy_world import BUBBLE, PORTABLE, Probe
from world import ROOTS, VARIABLES

RIGHTS = ["--ro", "--rox", "--rw", "--rwx"]

# A probe's verb, and the words that ask `bullec why` the same.
QUESTIONS = {"read": ("read", "{}"), "write": ("write", "{}"), "create": ("write", "{}/fresh"),
             "exec": ("exec", "{}"), "unix": ("connect", "{}"), "connect": ("connect", "{}"),
             "env": ("env", "{}")}

# `forbids(probe, reached)` says whether a probe that worked contradicts it.
Assertion = namedtuple("Assertion", "key value forbids")


def within(directory, path):
    return f"{path}/".startswith(f"{directory}/")


class Section:
    # How often its settings are drawn, in a bubble and in any other policy.
    weight_in_bubble = weight = 2
    # The blob's sections that diff ranks it by. broken_diff.py has diff skip each in turn.
    tags = []

    def setting(self, world, policy):
        """One more random setting for the policy."""
        raise NotImplementedError

    def variants(self, world, key, value):
        """Settings that are close to this one, if it is this section's."""
        return []

    def probes(self, world, policy):
        return []

    def assertions(self, world, policy):
        return []


class Paths(Section):
    weight, weight_in_bubble, tags = 8, 1, ["PATH"]

    def setting(self, world, policy):
        # A path that a launch creates would change the tree, so test_diff.py has those.
        return world.rng.choice(RIGHTS), world.entry().replace("+", "")

    def variants(self, world, key, value):
        if key not in RIGHTS:
            return []
        return [(world.rng.choice(RIGHTS), value), (key, f"{value.rstrip('/')}/a")]

    def probes(self, world, policy):
        paths = world.tree + [f"{link}/a" for link in world.links]
        return [Probe(verb, path) for path in paths for verb in ("read", "write", "create", "exec")]

    def assertions(self, world, policy):
        for key, verbs in (("never_read", ["read"]), ("never_write", ["write", "create"]),
                           ("never_exec", ["exec"])):
            for path in world.rng.sample(world.tree, 3):
                yield Assertion(key, world.spell(path), self.forbidding(world, policy, verbs, path))

    def forbidding(self, world, policy, verbs, path):
        real = os.path.realpath(path)
        files = {names[0] for names in world.names.values()
                 if os.path.exists(path) and all(within(real, name) for name in names)}
        # In a bubble, a name says nothing about which of the host's files is behind it.
        return lambda probe, reached: probe.verb in verbs and (
            reached in files or (BUBBLE not in policy and within(path, probe.subject)))


class Workspace(Section):
    weight_in_bubble = weight = 1
    tags = ["WORK"]

    def setting(self, world, policy):
        return world.rng.choice([("--no-workspace", None),
                                 ("directory", world.rng.choice(world.directories))])


class Holes(Section):
    weight, tags = 4, ["HOLE"]

    def setting(self, world, policy):
        return world.rng.choice(["--protect", "--hide"]), world.entry().replace("+", "").rstrip("/")

    def variants(self, world, key, value):
        if key not in ("--protect", "--hide"):
            return []
        return [("--protect" if key == "--hide" else "--hide", value), (key, f"{value}*"),
                (key, f"{value[:-1]}*"), (key, value[1:] if value[0] == "?" else f"?{value}")]


class PrivateView(Section):
    weight, weight_in_bubble, tags = 4, 0, ["PRIV"]

    def setting(self, world, policy):
        return "--private", world.rng.choice(["true", "true", "preferred"])

    def variants(self, world, key, value):
        return [(key, "true"), (key, "preferred")] if key == "--private" else []

    def probes(self, world, policy):
        return [Probe("see", path) for path in world.tree]


class Bubble(Section):
    weight, weight_in_bubble, tags = 0, 14, ["VIEW"]
    PLACES = ["/data", "/run/data", "/run/link"]

    def binds(self, world, policy):
        """Each bind's real source and its destination."""
        lines = [value.replace("~", f"{world.base}/home").split(":")
                 for key, value in policy if key == "line"]
        return [(os.path.realpath(source), place) for kind, source, place in lines
                if kind != "symlink"]

    def setting(self, world, policy):
        rng = world.rng
        if rng.random() < 0.1:
            return "line", f"symlink:{rng.choice(self.PLACES[:2] + world.directories)}:/run/link"
        source = rng.choice(rng.choice([world.directories, world.directories, world.tree]))
        place = rng.choice([source, source, rng.choice(self.PLACES), rng.choice(world.directories)])
        if rng.random() < 0.5:
            outer, at = rng.choice(self.binds(world, policy) + [(f"{world.base}/work",) * 2])
            inner = rng.choice([path for path in world.tree if within(outer, path)] or [outer])
            source, place = rng.choice([inner, inner, inner, source]), at + inner[len(outer):]
        kind = rng.choice(["bind", "ro-bind", "bind-try", "ro-bind-try"])
        return "line", f"{kind}:{world.spell(source)}:{world.spell(place)}"

    def variants(self, world, key, value):
        if key != "line" or value.startswith("symlink"):
            return []
        return [(key, value[3:] if value.startswith("ro-") else f"ro-{value}")]

    def probes(self, world, policy):
        probes = []
        for source, place in self.binds(world, policy):
            for alias in {place, "/run/link"}:
                probes += [Probe(verb, alias + path[len(source):])
                           for paths, verbs in ((world.sockets, ["unix"]), (
                               world.tree, ["see", "read", "write", "create", "exec"]))
                           for path in paths if within(source, path) for verb in verbs]
        return sorted(probes) if BUBBLE in policy else []


class Modes(Section):
    weight_in_bubble = 0

    def setting(self, world, policy):
        modes = ["read-only", "workspace-write"] * 3 + ["danger-full-access", "external-sandbox"]
        return world.rng.choice([("--sandbox", mode) for mode in modes]
                                + [("--add-dir", world.rng.choice(world.directories))] * 2)

    def variants(self, world, key, value):
        return [(key, "read-only"), (key, "workspace-write")] if key == "--sandbox" else []


class Network(Section):
    # What one of these two lets through, the other reports as well.
    weight_in_bubble, tags = 0, ["NETW+SCMP"]

    def setting(self, world, policy):
        return world.rng.choice([("deny", "network"), ("allow", "loopback"),
                                 ("allow", "unix-sockets"), ("deny", "unix-sockets")])

    def probes(self, world, policy):
        return [Probe("connect", f"{host}:{port}")
                for host in ("127.0.0.1", "localhost") for port in world.ports]

    def assertions(self, world, policy):
        return [Assertion("network", "none", lambda probe, _: probe.verb in ("connect", "bind"))]


class Ports(Section):
    tags = ["PORT"]
    KEYS = ["--connect-port", "--bind-port"]

    def setting(self, world, policy):
        return world.rng.choice(self.KEYS), world.rng.choice(world.ports)

    def variants(self, world, key, value):
        return [self.setting(world, [])] if key in self.KEYS else []

    def probes(self, world, policy):
        return [Probe("bind", f"127.0.0.1:{port}") for port in world.ports]


class Hosts(Section):
    weight, tags = 3, ["HOST"]

    def setting(self, world, policy):
        host = world.rng.choice(["127.0.0.1", "127.0.0.1", "localhost"])
        return "--allow-host", host + world.rng.choice([""] + [f":{port}" for port in world.ports])

    def variants(self, world, key, value):
        return [self.setting(world, [])] if key == "--allow-host" else []


class Sockets(Section):
    tags = ["SOCK"]

    def setting(self, world, policy):
        return "--unix", world.spell(world.rng.choice(world.sockets))

    def variants(self, world, key, value):
        return [self.setting(world, [])] if key == "--unix" else []

    def probes(self, world, policy):
        return [Probe("unix", path) for path in world.sockets]


class Terminals(Section):
    weight_in_bubble = 0

    def setting(self, world, policy):
        return world.rng.choice([("inherits", "terminal"), ("inherits", "pty"),
                                 ("--ro", "/dev/pts"), ("--ro", "/dev")])

    def probes(self, world, policy):
        return [Probe(verb, path) for verb in ("read", "write")
                for path in (world.terminal, "/dev/tty")]

    def assertions(self, world, policy):
        return [Assertion("never_read", "/dev/pts", lambda probe, reached:
                          probe.verb == "read" and reached == world.terminal)]


class Variables(Section):
    weight, tags = 3, ["ENVR"]
    PATTERNS = VARIABLES + ["A*", "*A", "?", "*", "*_*"]

    def setting(self, world, policy):
        if world.rng.random() < 0.2:
            return "--env-all-except", world.rng.choice(VARIABLES)
        return "--env", world.rng.choice(self.PATTERNS + ["A=one", "A=two"])

    def variants(self, world, key, value):
        return [self.setting(world, [])] if key.startswith("--env") else []

    def probes(self, world, policy):
        return [Probe("env", name) for name in VARIABLES]

    def assertions(self, world, policy):
        pattern = world.rng.choice(self.PATTERNS)
        return [Assertion("never_env", pattern, lambda probe, _:
                          probe.verb == "env" and fnmatchcase(probe.subject, pattern))]


class Limits(Section):
    weight_in_bubble = weight = 1
    tags = ["LIMT"]

    def setting(self, world, policy):
        return "--nofile", world.rng.choice([100, 200])

    def probes(self, world, policy):
        return [Probe("descriptors", count) for count in ("200", "300")]


class Portable(Section):
    weight, weight_in_bubble, tags = 3, 0, ["LINK"]

    def setting(self, world, policy):
        if PORTABLE not in policy:
            return PORTABLE
        root = world.rng.choice([name for name in ROOTS.values() if name])
        return world.rng.choice(RIGHTS), f"?{root}/{world.rng.choice(['*', '*/a', 'b*'])}"


SECTIONS = [section() for section in Section.__subclasses__()]
