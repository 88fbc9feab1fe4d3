"""A scratch and its origin change at random. A pull changes nothing, or loses nothing of either."""

import itertools
import os
import shutil
import subprocess
from collections import Counter

from world import BUILD, main

NAMES = ["a", "b", "a/a", "a/b", "a/ignored", "b/a", "b/a/a", "c", "ignored"]
counts, serial = Counter(), itertools.count()


def change(rng, top, author):
    """One step, whatever is in its way. A line that it writes is like no other."""
    path, line = top / rng.choice(NAMES), f"{author} {next(serial)}\n"
    action = rng.choice(["append", "prepend", "append", "remove", "link", "directory"])
    for parent in reversed(path.relative_to(top).parents[:-1]):
        if (top / parent).is_symlink() or (top / parent).is_file():
            (top / parent).unlink()
    path.parent.mkdir(parents=True, exist_ok=True)
    text = path.read_text() if path.is_file() and not path.is_symlink() else "-\n" * 9
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    if action == "link":
        path.symlink_to(line)
    elif action == "directory":
        path.mkdir()
    elif action != "remove":
        path.write_text(text + line if action == "append" else line + text)


def contents(top):
    return {str(path.relative_to(top)):
            os.readlink(path) if path.is_symlink() else path.read_text() if path.is_file() else ""
            for path in top.rglob("*") if ".git" not in path.parts}


def lines(files, author):
    return {line for text in files.values() for line in text.splitlines() if author in line}


def play(rng, directory):
    origin = directory / "origin"
    origin.mkdir()
    environment = {"HOME": f"{directory}/home", "TMPDIR": str(directory), "PATH": "/usr/bin:/bin",
                   **{f"GIT_{role}_{part}": "test@example.com"
                      for role in ["AUTHOR", "COMMITTER"] for part in ["NAME", "EMAIL"]}}

    def run(place, *command):
        return subprocess.run(command, cwd=place, env=environment, timeout=60, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True)

    def work(place, author, commits):
        for _ in range(rng.randint(1, 3)):
            change(rng, place, author)
        if commits:
            run(place, "sh", "-c", "git add -A; git commit -qm work --allow-empty")

    (directory / "home").mkdir()
    run(origin, "git", "init", "-q")
    (origin / ".gitignore").write_text("ignored\n")
    work(origin, "first", True)
    work(origin, "carried", False)
    started = run(origin, BUILD / "bulle", "scratch", "tool", "--scratch-keep", "--", "true")
    assert started.returncode == 0, started
    clone, = directory.glob("home/.local/state/bulle/scratch/*/origin")
    work(clone, "theirs", rng.random() < 0.4)
    work(clone, "theirs", False)
    work(origin, "mine", rng.random() < 0.3)

    before, head = contents(origin), run(origin, "git", "rev-parse", "HEAD").stdout
    offered = {name: text for name, text in contents(clone).items() if "ignored" not in name}
    pulled = run(origin, BUILD / "bulle", "scratch", "pull")
    after = contents(origin)
    counts[pulled.returncode] += 1
    if pulled.returncode:
        assert pulled.returncode == 1 and after == before, (pulled, before, after)
        assert run(origin, "git", "rev-parse", "HEAD").stdout == head, pulled
    else:
        assert lines(before, "mine") <= lines(after, "mine"), (pulled, before, after)
        assert lines(offered, "theirs") <= lines(after, "theirs"), (pulled, offered, after)


def conclude():
    print(f"# exit statuses: {dict(counts)}")
    assert counts[0] >= 10 and counts[1] >= 10


main("a pull loses no work", 100, play, conclude)
