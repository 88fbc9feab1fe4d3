"""`bullec why` gives the verdict that the kernel gives under bulle-exec."""

import os
from collections import Counter

from world import World, main

counts = Counter()


def play(rng, directory):
    world, blob = World(rng, directory), directory / "blob"
    policy, options = world.policy(), rng.choice([[], ["--no-workspace"]])
    if counts.total() >= 10000 or not world.compile(policy, blob, *options):
        return
    paths = [world.path() for _ in range(60)]
    paths = [rng.choice([path, path.replace(f"{directory}/", "../")]) for path in paths]
    probes = [(verb, path) for path in paths for verb in ("read", "write", "exec")]
    # The first launch makes the "+" paths. The question is about the tree as it then stands.
    if world.probe(blob, []) is None:
        return
    for (verb, path), letter in zip(probes, world.probe(blob, probes)):
        if letter == "-":
            continue
        answer = world.run("bullec", "why", blob, verb, path)
        assert answer.returncode == "yn".index(letter), (letter, answer, policy, options)
        counts[verb if os.path.exists(directory / "work" / path) else "create", letter] += 1


def conclude():
    print(f"# {counts.total()} probes: {sorted(counts.items())}")
    assert counts.total() >= 10000
    assert len(counts) == 8 and min(counts.values()) >= 150


main("why agrees with the kernel", 200, play, conclude)
