"""An origin and its scratches that change at random, and what a pull must make of them.

The oracle uses neither git nor a diff. An edit replaces one line by one like no other, so two
versions of a file merge line number by line number, though the file is a block said three times.
"""

import itertools
import os
import shutil
import stat
import subprocess
from collections import namedtuple

from world import BUILD, SEED

IS_LONG = SEED.startswith("long")
NAMES = ["a", "b", "c.txt", "d.txt", "e", "a/a", "a/b.txt", "a/ignored", "b/a", "b/a/a", "ignored"]
BLOCKS = [b"one\n", b"Two\r\n", b"three\n", b"FOUR\n", b"five\n", b"six\n", b"seven\n"] * 3
Leaf = namedtuple("Leaf", "kind mode content")
DIRECTORY = Leaf("directory", 0, b"")
serial = itertools.count()


class Conflict(Exception):
    pass


def snapshot(top):
    def leaf(path):
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            return Leaf("link", 0, os.readlink(path).encode())
        return DIRECTORY if stat.S_ISDIR(mode) else Leaf("file", mode & 0o7777, path.read_bytes())

    found = {}
    for directory, directories, files in os.walk(top):
        directories[:] = [name for name in directories if name != ".git"]
        for name in directories + files:
            found[os.path.relpath(f"{directory}/{name}", top)] = leaf(top / directory / name)
    return found


def clear(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def edit(rng, top, name, action):
    """One step, whatever is in its way."""
    path, line = top / name, b"line %d\n" % next(serial)
    for parent in reversed(path.relative_to(top).parents[:-1]):
        if (top / parent).is_symlink() or (top / parent).is_file():
            (top / parent).unlink()
    path.parent.mkdir(parents=True, exist_ok=True)
    is_file = path.is_file() and not path.is_symlink()
    if action in ("line", "mode") and not is_file:
        clear(path)
        path.write_bytes(b"".join(BLOCKS))
    if action == "line":
        lines = path.read_bytes().splitlines(True)
        lines[rng.randrange(len(lines))] = line
        path.write_bytes(b"".join(lines))
    elif action == "mode":
        path.chmod(rng.choice([0o600, 0o644, 0o755]))
    else:
        clear(path)
        if action == "link":
            path.symlink_to(rng.choice(["../outside", "e", line.decode()]))
        elif action == "directory":
            path.mkdir()


class Oracle:
    """`files` is the result, unless `must_refuse`. A refusal is wrong unless `may_refuse`."""

    def __init__(self, base, ours, theirs, ignores):
        self.may_refuse = self.must_refuse = False
        self.loose_modes = set()
        if ignores:
            theirs = self.without_ignored(base, theirs)
        try:
            self.files = self.merge_trees(base, ours, theirs)
        except Conflict:
            self.may_refuse = self.must_refuse = True

    @staticmethod
    def without_ignored(base, theirs):
        kept = {path: leaf for path, leaf in theirs.items() if "ignored" not in path}
        return {path: leaf for path, leaf in kept.items()
                if path in base or f"{path}/ignored" not in theirs
                or any(other.startswith(f"{path}/") for other in kept)}

    def merge_trees(self, *sides):
        files, directories = {}, set()
        for path in set().union(*sides):
            versions = [side.get(path) for side in sides]
            was, ours, theirs = (version == DIRECTORY for version in versions)
            if ours if theirs == was else theirs:
                directories.add(path)
            leaf = self.merge(path, *(None if leaf == DIRECTORY else leaf for leaf in versions))
            if leaf:
                files[path] = leaf
        for path in [*files, *directories]:
            while path := os.path.dirname(path):
                directories.add(path)
        if directories & set(files):
            raise Conflict
        return files | dict.fromkeys(directories, DIRECTORY)

    def merge(self, path, base, ours, theirs):
        if theirs in (base, ours):
            return ours
        if ours == base:
            return theirs
        if base and ours and ours.content == base.content and (not theirs or theirs.kind == "link"):
            self.may_refuse = True
            return theirs
        if not all(leaf and leaf.kind == "file" for leaf in (base, ours, theirs)):
            raise Conflict
        mode = theirs.mode if ours.mode == base.mode else ours.mode
        if len({base.mode, ours.mode, theirs.mode}) == 3:
            self.may_refuse, mode = True, ours.mode | theirs.mode
            self.loose_modes.add(path)
        return Leaf("file", mode, self.merge_lines(base, ours, theirs))

    def merge_lines(self, *leaves):
        rows = list(zip(*(leaf.content.splitlines(True) for leaf in leaves), strict=True))
        if any(len(set(row)) == 3 for row in rows):
            raise Conflict
        ours, theirs = ([n for n, row in enumerate(rows) if row[side] != row[0]] for side in (1, 2))
        self.may_refuse |= any(abs(one - other) <= 1 for one in ours for other in theirs)
        return b"".join(row[2] if row[1] == row[0] else row[1] for row in rows)

    def accepts(self, files):
        """Where both changed a mode, it may give nothing that neither did."""
        def loosened(path, leaf):
            is_loose = path in self.loose_modes and not leaf.mode & ~self.files[path].mode
            return leaf._replace(mode=self.files[path].mode) if is_loose else leaf

        return not self.must_refuse and self.files == {
            path: loosened(path, leaf) for path, leaf in files.items()}


class World:
    def __init__(self, rng, directory, is_repository):
        self.rng, self.directory, self.is_repository = rng, directory, is_repository
        self.origin = directory / "origin"
        for name in ["origin", "home", "outside"]:
            (directory / name).mkdir()
        self.environment = {"HOME": f"{directory}/home", "TMPDIR": str(directory),
                            "PATH": "/usr/bin:/bin",
                            **{f"GIT_{role}_{part}": "test@example.com"
                               for role in ["AUTHOR", "COMMITTER"] for part in ["NAME", "EMAIL"]}}
        for name in ["a/a", "b", "c.txt", "d.txt", "e"]:
            edit(rng, self.origin, name, "line")
        if is_repository:
            self.make_repository()

    def make_repository(self):
        """The filter and the line ends do not give back the bytes that they were given."""
        scope = self.rng.choice(["--global", "--local"])
        (self.origin / ".gitignore").write_text("ignored\n")
        (self.origin / ".gitattributes").write_text(
            self.rng.choice(["", "*.txt filter=case\n", "*.txt text eol=crlf\n"]))
        self.shell(self.origin, f"git init -q --template=; git config {scope} filter.case.clean "
                   f"'tr a-z A-Z'; git config {scope} filter.case.smudge 'tr A-Z a-z'")
        self.commit(self.origin)

    def start(self, place, *command):
        return subprocess.Popen(command, cwd=place, env=self.environment, text=True,
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.PIPE)

    @staticmethod
    def wait(process):
        output = process.communicate(timeout=60)
        return subprocess.CompletedProcess(process.args, process.returncode, *output)

    def shell(self, place, script):
        done = self.wait(self.start(place, "sh", "-ec", script))
        assert done.returncode == 0, done
        return done.stdout

    def scratch(self, *words, under=()):
        return self.wait(self.start(self.origin, *under, BUILD / "bulle", "scratch", *words))

    def commit(self, place):
        self.shell(place, "git add -A; git commit -qm work --allow-empty")

    def history(self):
        return self.is_repository and self.shell(self.origin, "git rev-parse HEAD; git ls-files -s")

    def state(self):
        return snapshot(self.origin), self.history()

    def work(self, place, most, commits=False):
        for _ in range(self.rng.randint(1, most)):
            edit(self.rng, place, self.rng.choice(NAMES + ["c.txt", "e"] * 3),
                 self.rng.choice(["line"] * 7 + ["mode", "mode", "remove", "link", "directory"]))
        if commits:
            self.commit(place)

    def new_scratch(self):
        """Its clone, which must hold just the origin's bytes and modes."""
        started = self.scratch("tool", "--scratch-keep", "--", "true")
        assert started.returncode == 0, started
        clone = self.directory / started.stderr.split(" is kept in ")[1].splitlines()[0]
        wanted, found = ({path: leaf for path, leaf in snapshot(top).items()
                          if not self.is_repository or leaf != DIRECTORY and "ignored" not in path}
                         for top in (self.origin, clone))
        assert wanted == found, (wanted, found)
        return clone
