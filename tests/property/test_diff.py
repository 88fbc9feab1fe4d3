"""If `bullec diff` says that NEW is not wider, nothing works under NEW and fails under OLD."""

import os
import random
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from world import ROOTS, VARIABLES, World, main

counts = Counter()


def vary(world, policy):
    rng, policy = world.rng, list(policy)
    for _ in range(rng.randint(1, 2)):
        key, value = policy.pop(rng.randrange(len(policy)))
        if key.startswith("r"):
            policy += rng.choice([
                [], [(rng.choice(["ro", "rox", "rw", "rwx"]), value)], [world.setting()],
                [(key, f"{value.rstrip('/')}/{rng.choice('abc*')}")],
                [(key, f"?+{value.lstrip('?+').rstrip('/')}/")]])
        else:
            policy += rng.choice([[], [world.setting()]])
    return policy


def identity(verb, subject):
    """A grant belongs to a file, so its hard links count as one."""
    if verb in ("env", "socket") or not os.path.isfile(subject):
        return verb, subject
    return verb, os.stat(subject).st_ino


def could_make(path, working):
    parents = Path(os.path.realpath(path)).parents
    return any(("write", f"{parent}/fresh") in working for parent in parents)


def what_works(seed, base, blob, generous=False):
    """Launches in a fresh tree, since a launch may create paths. None if it is refused.

    If generous, reading and writing a missing path count where the command could make it itself.
    """
    shutil.rmtree(base, ignore_errors=True)
    world = World(random.Random(seed), base)
    paths = [f"{path}{end}" for path in world.paths + [base / root for root in ROOTS]
             for end in ("", "/a", "/new", "/fresh")]
    probes = [(verb, path) for path in paths for verb in ("read", "write", "exec")]
    probes += [("env", name) for name in VARIABLES]
    probes += [("socket", kind) for kind in ("tcp", "udp", "unix")]
    letters = world.probe(blob, probes)
    if letters is None:
        return None
    working = {identity(*probe) for probe, letter in zip(probes, letters) if letter == "y"}
    working |= {(verb, path) for (verb, path), letter in zip(probes, letters) if generous
                and letter == "-" and verb in ("read", "write") and could_make(path, working)}
    return {probe for probe in probes if identity(*probe) in working}


def play(rng, directory):
    seed, old, new = rng.random(), directory / "old", directory / "new"
    world = World(random.Random(seed), directory / "here")
    policy, options = world.policy(), rng.choice([[], ["--no-workspace"]])
    varied = vary(world, policy)
    if not world.compile(policy, old, *options) or not world.compile(varied, new, *options):
        return
    result = world.run("bullec", "diff", old, new)
    assert result.returncode in (0, 1), result
    counts[result.stdout.splitlines()[-1].split(b":")[0].decode()] += 1
    if result.returncode or old.read_bytes() == new.read_bytes():
        return
    for place, tree in (("here", seed), ("elsewhere", rng.random())):
        before = what_works(tree, directory / place, old, generous=True)
        after = what_works(tree, directory / place, new)
        if before is not None and after is not None:
            assert after <= before, (sorted(after - before), policy, varied, options)
            counts[place] += 1


def check_creation(directory):
    """An optional grant is skipped while its path is missing, and one that creates it is not."""
    world, old, new = World(random.Random(0), directory), directory / "old", directory / "new"
    (directory / "work/out").mkdir()
    assert world.compile([("rwx", "?out")], old) and world.compile([("rwx", "+out/")], new)
    assert world.run("bullec", "diff", old, new).returncode == 1


def conclude():
    with tempfile.TemporaryDirectory() as directory:
        check_creation(Path(directory).resolve())
    print(f"# {dict(counts)}")
    assert min(counts[key] for key in ("here", "elsewhere", "wider", "narrower")) >= 20


main("what diff calls not wider is not", 150, play, conclude)
