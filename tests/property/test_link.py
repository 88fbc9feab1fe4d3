"""Compiling a policy, and compiling it as portable and then linking it, give the same result."""

import json
import socket
from collections import Counter

from world import BUILD, World, main

counts = Counter()


def random_options(world):
    rng, base = world.rng, world.base
    options = rng.choice([[]] * 3 + [["--no-workspace"], ["-s", "read-only"],
                                     ["-s", "workspace-write"]])
    options += rng.choice([[]] * 4 + [["~/"], [f"{base}/work"], [f"{base}/other"], ["~/a"]])
    options += rng.choice([[], ["--strict"]])
    options += rng.choice([[], [], ["--private"], ["--private=preferred"]])
    options += rng.choice([[]] * 6 + [["--rw", f"{base}/out"], ["--rw", "+$CONFIG/bulle/"],
                                      ["--rw", "$WORKSPACE"]])
    for _ in range(rng.choice([0, 0, 1, 2])):
        path = rng.choice(world.paths)
        options += [rng.choice(["--protect", "--hide"]), rng.choice(["?", "?", ""]) + str(path)]
    options += rng.choice([[]] * 5 + [["--unix", f"{base}/socket-link"], ["--timeout", "5s"],
                                      ["--allow-host", "example.com"]])
    return options


def compile_with(world, policy, options, command, blob):
    profile = {}
    for key, value in policy:
        profile.setdefault(key, []).append(value)
    (world.base / "config/profiles/random.toml").write_text(
        "".join(f"{key} = {json.dumps(values)}\n" for key, values in profile.items()))
    return world.run("bullec", "random", "--config", world.base / "config", "-o", blob, *options,
                     *command)


def play(rng, directory):
    world = World(rng, directory)
    (directory / "out").mkdir()
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(directory / "socket"))
    (directory / "socket-link").symlink_to("socket")
    direct, portable, linked = (directory / "out" / name for name in ("d", "p", "l"))
    policy, options = world.policy(), random_options(world)
    command = rng.choice([[], ["--", "sh"], ["--", BUILD / "prober"], ["--", "not-installed"]])
    compiled = compile_with(world, policy, options, command, direct)
    result = compile_with(world, policy, [*options, "--portable"], command, portable)
    if not result.returncode:
        result = world.run("bullec", "link", portable, "-o", linked)
    context = policy, options, command, compiled.stderr, result.stderr
    if compiled.returncode == 127:
        # A blob does not say whether its command was default_app, which may be missing.
        assert b"is not installed here" in result.stderr or result.returncode == 4, context
        return
    assert bool(compiled.returncode) == bool(result.returncode), context
    if compiled.returncode:
        counts["strict" if b"--strict:" in result.stderr else "refused"] += 1
        return
    assert direct.read_bytes() == linked.read_bytes(), (
        *context, world.run("bullec", "diff", direct, linked).stdout)
    counts["home" if "~/" in options else "same"] += 1


def conclude():
    print(f"# {dict(counts)}")
    assert min(counts[key] for key in ("same", "refused", "strict", "home")) >= 5


main("linking a portable blob agrees with compiling", 600, play, conclude)
