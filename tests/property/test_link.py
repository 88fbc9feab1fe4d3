"""Compiling a policy, and compiling it as portable and then linking it, give the same result."""

import json
import socket
from collections import Counter

from world import BUILD, World, main

counts = Counter()

WORKSPACE_GRANTS = [[], ["-s", "workspace-write"], ["--no-workspace"],
                    ["--no-workspace", "--rw", "$WORKSPACE"]]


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


def add_git(world):
    """Makes the workspace a linked worktree, with settings that name random paths. Returns the
    settings that ask for them, with holes to carry over."""
    rng, base = world.rng, world.base
    common = base / rng.choice(["main/.git", "home/main/.git", "other/bare"])
    record = common / "worktrees/work"
    for directory in record, common / "objects", common / "refs", common / "hooks":
        directory.mkdir(parents=True)
    (common / "HEAD").touch()
    (record / "gitdir").write_text(f"{base}/{rng.choice(['work'] * 5 + ['other'])}/.git\n")
    (base / "work/.git").write_text(f"gitdir: {record}\n")
    (base / "home/.gitconfig").write_text(
        f"[include] path = {world.path()}\n[core] hooksPath = {world.path()}\n")
    holes = [".git/hooks", "?.git/config", ".git", "?.g*/HEAD", "?.git/worktrees/*/commondir"]
    return [("ro", "?git:settings"), ("rox", "?git:hooks"), ("rwx", "?git:worktree"),
            *((rng.choice(["protect", "hide"]), hole) for hole in rng.sample(holes, 2))]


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
    if rng.random() < 0.3:
        policy += add_git(world)
        options = rng.choice([options, [f"{directory}/work", *rng.choice(WORKSPACE_GRANTS)]])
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
    counts["worktree"] += b"/worktrees/work/" in direct.read_bytes()


def conclude():
    print(f"# {dict(counts)}")
    assert min(counts[key] for key in ("same", "refused", "strict", "home", "worktree")) >= 5


main("linking a portable blob agrees with compiling", 600, play, conclude)
