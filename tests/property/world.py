"""Random trees and policies, and the real programs run on them. SEED chooses another sequence."""

import json
import os
import random
import shutil
import subprocess
import tempfile
import traceback
from pathlib import Path

BUILD = Path(os.environ["BUILD"])
SEED = os.environ.get("SEED", "1")
NAMES = "abc"
VARIABLES = ["A", "AB", "B", "BA", "A_TOKEN", "a_token"]
ROOTS = {"home": "~", "work": "$WORKSPACE", "home/.cache": "$CACHE", "other": None}


class World:
    """A home, a workspace and a directory elsewhere, with links among them."""

    def __init__(self, rng, base):
        self.rng, self.base, self.paths, files = rng, base, [], []
        for name in [*ROOTS, "tmp", "config/profiles"]:
            (base / name).mkdir(parents=True)
        links = [link for root in ROOTS for link in self.fill(base / root, 3, files)]
        for link in links:
            link.symlink_to(self.link_target(link))
        self.environment = {"HOME": f"{base}/home", "TMPDIR": f"{base}/tmp",
                            "PATH": "/usr/bin:/bin",
                            **{name: f"inherited-{name}." for name in VARIABLES}}

    def fill(self, directory, depth, files):
        for path in (directory / name for name in NAMES):
            self.paths.append(path)
            kind = self.rng.choice(["directory"] * 2 * (depth - 1)
                                   + ["file", "file", "hard", "link", "link", "missing"])
            if kind == "directory":
                path.mkdir()
                yield from self.fill(path, depth - 1, files)
            elif kind == "link":
                yield path
            elif kind == "hard" and files:
                os.link(self.rng.choice(files), path)
            elif kind != "missing":
                path.touch(0o700)
                files.append(path)

    def link_target(self, link):
        target = link if self.rng.random() < 0.05 else self.rng.choice(self.paths)
        text = self.rng.choice([str(target), os.path.relpath(target, link.parent)])
        return text + self.rng.choice(["", "", "", "", "/../a", "/b"])

    def path(self):
        suffix = self.rng.choice([""] * 8 + ["/a", "/new", "/../b", "/../new", "/.", "//c"])
        return f"{self.rng.choice(self.paths)}{suffix}"

    def entry(self):
        rng = self.rng
        path = rng.choice(self.paths)
        path = str(rng.choice([path, path, path.parent]).relative_to(self.base))
        root = max((root for root in ROOTS if path.startswith(root)), key=len)
        name = ROOTS[root] if ROOTS[root] and rng.random() < 0.85 else f"{self.base}/{root}"
        shape = rng.choice(["?{}"] * 6 + ["{}", "?{}/*", "?{}/*/a", "?{}/a", "?+{}/", "?+{}/new",
                                          "?+{}/a/"])
        return shape.format(name + path[len(root):])

    def setting(self):
        rng = self.rng
        if rng.random() < 0.8:
            return rng.choice(["ro", "rox", "rw", "rwx"]), self.entry()
        if rng.random() < 0.3:
            return rng.choice(["allow", "deny"]), rng.choice(["network", "unix-sockets"])
        return "env", rng.choice(VARIABLES + ["A*", "*A", "?", "*", "*_*", "A=set"])

    def policy(self):
        return [self.setting() for _ in range(self.rng.randint(3, 10))]

    def run(self, program, *arguments):
        return subprocess.run([BUILD / program, *arguments], env=self.environment, timeout=60,
                              cwd=self.base / "work", stdin=subprocess.DEVNULL, capture_output=True)

    def compile(self, policy, blob, *options):
        """Each setting goes to a flag or to a profile. False if the policy is refused."""
        profile, flags = {}, []
        for key, value in policy:
            if key in ("allow", "deny") or len(value) % 2:
                profile.setdefault(key, []).append(value)
            else:
                flags += [f"--{key}", value]
        (self.base / "config/profiles/random.toml").write_text(
            "".join(f"{key} = {json.dumps(values)}\n" for key, values in profile.items()))
        result = self.run("bullec", "random", "--config", self.base / "config", "-o", blob,
                          "--rox", BUILD / "prober", *flags, *options)
        assert result.returncode in (0, 2, 4), result
        return result.returncode == 0

    def probe(self, blob, probes):
        """The kernel's verdicts as the prober's letters, or None if the blob does not launch."""
        result = self.run("bulle-exec", blob, "--", BUILD / "prober",
                          *(word for probe in probes for word in probe))
        if result.returncode in (4, 5):
            return None
        letters = result.stdout.decode()
        assert not result.returncode and len(letters) == len(probes) and "!" not in letters, result
        return letters


def main(title, rounds, play, conclude):
    """Calls play(rng, directory) for each round, then conclude(), and reports in TAP."""
    print("1..1")
    number = None
    try:
        for number in range(rounds):
            directory = Path(tempfile.mkdtemp()).resolve()
            play(random.Random(f"{SEED}/{number}"), directory)
            shutil.rmtree(directory)
        conclude()
        print(f"ok 1 {title}")
    except (AssertionError, subprocess.TimeoutExpired):
        print(f"not ok 1 {title}\n# SEED={SEED}, round {number}\n{traceback.format_exc()}")
        raise SystemExit(1)
