"""`bullec why` gives the verdict that the kernel gives under bulle-exec."""

import os
import random
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from world import World, main

counts = Counter()


def play(rng, directory):
    seed, blob, directory = rng.random(), directory / "blob", directory / "tree"
    world = World(random.Random(seed), directory)
    policy, options = world.policy(), rng.choice([[], ["--no-workspace"]])
    if counts.total() >= 10000 or not world.compile(policy, blob, *options):
        return
    paths = [world.path() for _ in range(60)]
    paths = [rng.choice([path, path.replace(f"{directory}/", "../")]) for path in paths]
    probes = [(verb, path) for path in paths for verb in ("read", "write", "exec")]
    # The first launch makes the "+" paths, and some optional rules only apply from the second.
    if world.probe(blob, []) is None:
        return
    letters = world.probe(blob, probes)
    is_before_launch = rng.random() < 0.5
    if is_before_launch:
        shutil.rmtree(directory)
        world = World(random.Random(seed), directory)
    for (verb, path), letter in zip(probes, letters):
        if letter == "-":
            continue
        answer = world.run("bullec", "why", blob, verb, path)
        # It does not follow "made/../link" until a launch has made that directory.
        if is_before_launch and letter == "y" and b"out of a missing directory" in answer.stdout:
            continue
        assert answer.returncode == "yn".index(letter), (letter, answer, policy, options)
        counts[verb if os.path.exists(directory / "work" / path) else "create", letter] += 1


def check_revival(directory):
    """A missing optional directory is granted once another rule has created something in it."""
    world, blob = World(random.Random(0), directory), directory / "blob"
    (directory / "home/out").mkdir()
    assert world.compile([("rw", "?~/out"), ("ro", "+~/out/in/")], blob)
    (directory / "home/out").rmdir()
    assert world.run("bullec", "why", blob, "write", "../home/out/new").returncode == 0
    world.probe(blob, [])
    assert world.probe(blob, [("write", "../home/out/new")]) == "y"


def conclude():
    with tempfile.TemporaryDirectory() as directory:
        check_revival(Path(directory).resolve())
    print(f"# {counts.total()} probes: {sorted(counts.items())}")
    assert counts.total() >= 10000
    assert len(counts) == 8 and min(counts.values()) >= 150


main("why agrees with the kernel", 200, play, conclude)
