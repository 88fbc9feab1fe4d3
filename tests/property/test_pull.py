"""Scratches and their origin change at random, and are pulled alone or at once.

A SEED that starts with "long" plays ten times as many rounds.
"""

import itertools
import os
import time
from collections import Counter

from scratch_world import IS_LONG, Oracle, World, snapshot
from world import BUILD, main

counts = Counter()


def pull_alone(world):
    rng, origin = world.rng, world.origin
    clone = world.new_scratch()
    base = snapshot(clone)
    commits = [world.is_repository and rng.random() < 0.4 for _ in range(2)]
    world.work(clone, 3, commits[0])
    world.work(clone, 2)
    world.work(origin, 3, commits[1])
    before, offered = world.state(), snapshot(clone)
    oracle = Oracle(base, before[0], offered, world.is_repository)
    pulled = world.scratch("pull")
    after = world.state()
    assert snapshot(clone) == offered and not os.listdir(world.directory / "outside"), pulled
    if pulled.returncode:
        counts["refused"] += 1
        assert pulled.returncode == 1 and after == before, (pulled, before, after)
        assert oracle.may_refuse or all(commits) and "commits conflict" in pulled.stderr, pulled
        return
    counts["pulled"] += 1
    assert oracle.accepts(after[0]), (pulled, base, before, offered, after)
    counts["merged"] += any(leaf not in (before[0].get(path), offered.get(path))
                            for path, leaf in after[0].items())
    for path in set(before[0]) - set(after[0]):
        assert f"deleted {path}" in pulled.stderr, (path, pulled)
    if commits[0]:
        commit = world.shell(clone, "git rev-parse HEAD").strip()
        world.shell(origin, f"git diff --cached --quiet; git merge-base --is-ancestor {commit} @")
    if after != before:
        undone = world.scratch("undo")
        assert undone.returncode == 0 and world.state() == before, (undone, before, world.state())
        assert world.scratch("pull").returncode == 0 and snapshot(origin) == after[0]


def is_result_of(order, base, files, final, ignores):
    for offered in order:
        oracle = Oracle(base, files, offered, ignores)
        if oracle.must_refuse:
            return False
        if oracle.loose_modes:
            return True
        files = oracle.files
    return files == final


def append_while(world, pulls):
    """As an editor would, to a file that a pull replaces."""
    lines = []
    while any(pull.poll() is None for pull in pulls):
        lines.append(b"appended %d\n" % len(lines))
        with open(world.origin / "log", "ab") as log:
            log.write(lines[-1])
        time.sleep(world.rng.random() * 0.03)
    return lines


def take_logs(files):
    names = [name for name in files if name.startswith("log")]
    return b"".join(files.pop(name).content for name in names).splitlines(True)


def pull_at_once(world):
    """The result is that of the pulls that succeeded, one after another in some order."""
    (world.origin / "log").write_text("top\n1\n2\n3\n")
    clones = [world.new_scratch() for _ in range(3)]
    base = snapshot(clones[0])
    for clone in clones:
        world.work(clone, 2)
    (clones[0] / "log").write_text("theirs\n1\n2\n3\n")
    before, offers = snapshot(world.origin), [snapshot(clone) for clone in clones]
    pulls = [world.start(world.origin, BUILD / "bulle", "scratch", "pull", clone.parent.name)
             for clone in clones]
    appended = append_while(world, pulls)
    results, after = [world.wait(pull) for pull in pulls], snapshot(world.origin)
    logged = take_logs(after)
    for files in [base, before, *offers]:
        take_logs(files)
    assert set(appended) <= set(logged), (results, appended, logged)
    assert results[0].returncode or b"theirs\n" in logged, results
    arrived = [offer for offer, result in zip(offers, results) if "pulled into" in result.stderr
               or result.returncode == 0]
    counts["at once"] += len(arrived) > 1
    counts["met an edit"] += "in the meantime" in results[0].stderr
    assert any(is_result_of(order, base, before, after, world.is_repository)
               for order in itertools.permutations(arrived)), (results, before, offers, after)


def play(rng, directory):
    world = World(rng, directory, rng.random() < 0.7)
    world.work(world.origin, 3)
    (pull_at_once if rng.random() < 0.2 else pull_alone)(world)


def conclude():
    print(f"# {dict(counts)}")
    assert min(counts[name] for name in ["pulled", "refused", "merged", "at once"]) >= 3


main("a pull gives the three-way merge, or changes nothing",
     1000 if IS_LONG else 100, play, conclude)
