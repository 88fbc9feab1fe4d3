"""The parts of a policy that test_policies.py varies and probes.

To add one, write a subclass of Section here. A new kind of probe also takes a row in
policy_prober.c, and one in QUESTIONS if `bullec why` can be asked about it.
"""

import os
from collections import namedtuple
from fnmatch import fnmatchcase

from policy_world import (BUBBLE, HOST_NAMES, OWN_SHARED_MEMORY, PORTABLE, SSH_INCLUDE, Outcome,
                          Probe, within)
from world import ROOTS, VARIABLES

RIGHTS = ["--ro", "--rox", "--rw", "--rwx"]

# A probe's verb, and the words that ask `bullec why` the same.
QUESTIONS = {"read": ("read", "{}"), "write": ("write", "{}"), "create": ("write", "{}/fresh"),
             "exec": ("exec", "{}"), "unix": ("connect", "{}"), "connect": ("connect", "{}"),
             "env": ("env", "{}")}

REFUSED = Outcome("refused", None)

# `forbids(probe, reached)` says whether a probe that worked contradicts it.
Assertion = namedtuple("Assertion", "key value forbids")


class Section:
    # How often its settings are drawn, in a bubble and in any other policy.
    weight_in_bubble = weight = 2
    # The blob's sections that diff ranks it by. broken_diff.py has diff skip each in turn.
    tags = []
    # Below this Landlock ABI, a blob that has them is refused.
    from_abi = 1

    def setting(self, world, policy):
        """One more random setting for the policy."""
        raise NotImplementedError

    def variants(self, world, key, value):
        """Settings that are close to this one, if it is this section's."""
        return []

    def probes(self, world, policy):
        return []

    def conclusions(self, world, policy, blob, outcomes):
        """More outcomes, for what is not one line for the prober."""
        return {}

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
        return world.path_probes

    def assertions(self, world, policy):
        for key, verbs in (("never_read", ["read"]), ("never_write", ["write", "create"]),
                           ("never_exec", ["exec"])):
            for path in world.rng.sample(world.tree, 3):
                yield Assertion(key, world.spell(path), self.forbidding(world, policy, verbs, path))

    def forbidding(self, world, policy, verbs, path):
        files = world.files_within(path)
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
    weight, tags = 5, ["HOLE"]
    DEEP_NAMES = ["a", "b", "a/b", "c*", "pipe", ".git", ".git/hooks"]

    def setting(self, world, policy):
        rng = world.rng
        if rng.random() < 0.1:
            return "--protect", "git:repositories"
        deep = f"?{rng.choice(['', '', '~/', 'a/'])}**/{rng.choice(self.DEEP_NAMES)}"
        plain = world.entry().replace("+", "").rstrip("/")
        return rng.choice(["--protect", "--hide"]), rng.choice([plain, plain, plain, deep])

    def variants(self, world, key, value):
        if key not in ("--protect", "--hide"):
            return []
        if value == "git:repositories":
            return [(key, "?**/.git"), (key, "?.git/hooks")]
        if "**" in value:
            return [(key, value.replace("**/", way)) for way in ("", "*/", "a/", "**/a/", "a/**/")]
        return [("--protect" if key == "--hide" else "--hide", value), (key, f"{value}*"),
                (key, f"{value[:-1]}*"), (key, value[1:] if value[0] == "?" else f"?{value}")]


class Reveals(Section):
    weight, weight_in_bubble, tags = 3, 0, ["RVEL"]

    def setting(self, world, policy):
        hidden = [value.lstrip("?") for key, value in policy
                  if key == "--hide" and "**" not in value]
        if not hidden:
            # Mostly where the workspace's grant lets a revealed file be read.
            inside = [path for path in world.directories if within(f"{world.base}/work", path)]
            return "--hide", world.rng.choice(inside[1:] or world.directories)
        name = world.rng.choice(["a", "b", "*", "*", "*/a", "socket"])
        return "reveal", f"{world.rng.choice(hidden)}/{name}"

    def variants(self, world, key, value):
        return [(key, f"{os.path.dirname(value)}/{end}") for end in "a*"] if key == "reveal" else []


class OwnedCopies(Section):
    """It has no tag to skip: diff takes no copy for a gain, and these probes hold it to that."""
    weight_in_bubble, weight = 0, 1

    def setting(self, world, policy):
        return "--ro", f"~/.ssh/config,{SSH_INCLUDE}"

    def probes(self, world, policy):
        return [Probe("read", SSH_INCLUDE), Probe("change", SSH_INCLUDE),
                Probe("write", f"{world.base}/home/.ssh/config")]


class SharedMemory(Section):
    weight, weight_in_bubble, tags = 2, 0, ["DSHM"]

    def setting(self, world, policy):
        return world.rng.choice([OWN_SHARED_MEMORY] * 3 + [("--ro", "/dev/shm"),
                                                           ("--rw", "/dev/shm")])

    def probes(self, world, policy):
        # A policy can grant $TMP and set no variable that names it.
        temp = world.temp_of(dict(policy).get("directory", world.base / "work"))
        return [Probe("read", world.shared_memory), Probe("write", world.shared_memory),
                Probe("store", "/dev/shm"), Probe("store", "$TMPPREFIX"), Probe("store", str(temp))]

    def conclusions(self, world, policy, blob, outcomes):
        """A directory of the command's own adds nothing to a policy that can write elsewhere."""
        stores = any(status == "ok" and probe.verb in ("store", "create", "write")
                     and probe.subject != "/dev/tty" for probe, (status, _) in outcomes.items())
        # No probe can name a fresh one.
        stores |= ("--fresh-tmp", None) in policy and (
            ("--rw", "$TMP") in policy or ("--rwx", "$TMP") in policy)
        return {Probe("keep", "data"): Outcome("ok", "data") if stores else REFUSED}

    def assertions(self, world, policy):
        key, verbs = world.rng.choice([("never_read", ["read"]),
                                       ("never_write", ["write", "store"])])
        return [Assertion(key, "/dev/shm", lambda probe, reached:
                          probe.verb in verbs and within("/dev/shm", reached))]


class Daemons(Section):
    weight, weight_in_bubble, tags = 1, 0, ["DAEM"]

    def setting(self, world, policy):
        return "daemon_sockets", f"{world.daemon_prefix}$UID"

    def probes(self, world, policy):
        return [Probe("daemon", world.daemon)]


class Command(Section):
    weight_in_bubble = weight = 1
    tags = ["CMND"]

    def setting(self, world, policy):
        return "command", world.rng.choice(["one", "two"])

    def variants(self, world, key, value):
        return [(key, "one" if value == "two" else "two")] if key == "command" else []

    def probes(self, world, policy):
        return [Probe("argument", "first")] if "command" in dict(policy) else []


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
    weight, weight_in_bubble, tags = 3, 0, ["OUTR"]
    UNCONFINED = [("--sandbox", "danger-full-access"), ("--sandbox", "external-sandbox")]

    def setting(self, world, policy):
        modes = ["read-only", "workspace-write"] * 2 + ["danger-full-access", "external-sandbox"]
        return world.rng.choice([("--sandbox", mode) for mode in modes]
                                + [("--add-dir", world.rng.choice(world.directories))] * 2)

    def variants(self, world, key, value):
        if (key, value) in self.UNCONFINED:
            return self.UNCONFINED + [(key, "workspace-write")]
        return [(key, "read-only"), (key, "workspace-write")] if key == "--sandbox" else []

    def conclusions(self, world, policy, blob, outcomes):
        runs = any(mode in policy for mode in self.UNCONFINED) and world.runs_without_landlock(blob)
        return {Probe("run", "without Landlock"): Outcome("ok", "anything") if runs else REFUSED}


class Network(Section):
    # What one of these two lets through, the other reports as well.
    weight_in_bubble, tags = 0, ["NETW+SCMP"]

    def setting(self, world, policy):
        return world.rng.choice([("deny", "network"), ("allow", "loopback"),
                                 ("allow", "unix-sockets"), ("deny", "unix-sockets")])

    def probes(self, world, policy):
        return [*(Probe("connect", f"{host}:{port}")
                  for host in ("127.0.0.1", "localhost", *HOST_NAMES) for port in world.ports),
                *(Probe("direct", f"127.0.0.1:{port}") for port in world.ports),
                Probe("udp", f"127.0.0.1:{world.datagram_port}")]

    def assertions(self, world, policy):
        return [Assertion("network", "none",
                          lambda probe, _: probe.verb in ("connect", "direct", "bind", "udp"))]


class Ports(Section):
    tags, from_abi = ["PORT"], 4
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
        # A name leads to the test's servers only if their address is listed too.
        host = world.rng.choice(["127.0.0.1", "localhost", "127.0.0.1," + world.rng.choice(
            ["a.test", "b.a.test", "*.a.test", "*.a.test", "*.b.a.test", "*"])])
        return "--allow-host", host + world.rng.choice([""] + [f":{port}" for port in world.ports])

    def variants(self, world, key, value):
        if key != "--allow-host":
            return []
        return [self.setting(world, []), (key, value.replace("*.", "")),
                (key, value.replace("*.", "b.")), (key, value.replace("b.a.", "a."))]


class Secrets(Section):
    weight, weight_in_bubble, tags = 3, 0, ["SECR"]

    def setting(self, world, policy):
        port = world.rng.choice([""] + [f":{port}" for port in world.key_ports])
        if world.rng.random() < 0.3:
            return "--allow-host", "127.0.0.1"
        return "--secret", f"{world.rng.choice('AB')}@127.0.0.1{port}"

    def variants(self, world, key, value):
        if key != "--secret":
            return []
        return [self.setting(world, []), ("--env", value[0]), ("--allow-host", value[2:])]

    def probes(self, world, policy):
        return [Probe("send", f"{name}@127.0.0.1:{port}")
                for name in "AB" for port in world.key_ports]


class Parameters(Section):
    """Their bounds are rules, and are ranked with those. A launch fills each with all of it."""
    weight, weight_in_bubble = 4, 0

    def setting(self, world, policy):
        rights, bound = world.rng.choice(RIGHTS)[2:], world.rng.choice(world.directories)
        return "--param", f"{world.rng.choice('pq')}={rights}:{world.spell(bound)}"

    def variants(self, world, key, value):
        if key != "--param":
            return []
        rights, bound = value[2:].split(":")
        return [(f"--{rights}", bound), (key, f"{value[:2]}{world.rng.choice(RIGHTS)[2:]}:{bound}")]

    def conclusions(self, world, policy, blob, outcomes):
        """What works when none is filled."""
        if "--param" in dict(policy):
            outcomes = world.launch(policy, blob, world.path_probes, world.has_namespaces,
                                    fills=False) or {}
        return {Probe(f"{probe.verb} unfilled", probe.subject): outcomes[probe]
                for probe in world.path_probes if probe in outcomes}


class FreshTemp(Section):
    weight, weight_in_bubble, tags = 3, 0, ["FTMP"]

    def setting(self, world, policy):
        return ("--fresh-tmp", None) if ("--rw", "$TMP") in policy else ("--rw", "$TMP")

    def probes(self, world, policy):
        return [Probe("read", world.left_in_temp)] if BUBBLE not in policy else []


class Sockets(Section):
    tags, from_abi = ["SOCK"], 9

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


class Labels(Section):
    """They decide nothing, so there is nothing to probe, and no tag for diff to skip."""
    weight_in_bubble = weight = 1

    def setting(self, world, policy):
        return "--label", f"{world.rng.choice('kl')}={world.rng.choice('vw')}"

    def variants(self, world, key, value):
        return [self.setting(world, [])] if key == "--label" else []


class Portable(Section):
    weight, weight_in_bubble, tags = 3, 0, ["LINK"]

    def setting(self, world, policy):
        if PORTABLE not in policy:
            return PORTABLE
        root = world.rng.choice([name for name in ROOTS.values() if name])
        return world.rng.choice(RIGHTS), f"?{root}/{world.rng.choice(['*', '*/a', 'b*'])}"


SECTIONS = [section() for section in Section.__subclasses__()]
