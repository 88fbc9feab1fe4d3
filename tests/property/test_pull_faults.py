"""A pull and an undo are killed at each system call in turn, or find the disk full there.

The next command must leave the origin wholly as it was or wholly as it should be, and say which. A
kill before a call that changes nothing is the same as one before the next call, so the usual run
tries only those that write. A SEED that starts with "long" tries every call of one pull, plays more
worlds, and kills the recovery too.
"""

import re
import shutil
import subprocess
from collections import Counter

from scratch_world import IS_LONG, Oracle, World, edit, snapshot
from world import main

WRITES = re.compile(r"rename|unlink|mkdir|symlink|link|p?write|fchmod|ftruncate|wait4")
NEEDS_ROOM = re.compile(r"rename|mkdir|symlink|pwrite|fsync|write\((?!2)|openat.*O_CREAT")
counts = Counter()


class Trial:
    """One scratch with every kind of step, which is put back before each fault."""

    def __init__(self, rng, directory):
        (directory / "world").mkdir()
        self.directory, self.log = directory, directory / "log"
        self.world = world = World(rng, directory / "world", not counts or rng.random() < 0.7)
        # Such a commit has the same name however often it is made.
        world.environment |= dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"],
                                           "1700000000 +0000")
        self.tampering = ["-e", "inject=renameat2:error=EINVAL"] * (counts["worlds"] % 3 == 2)
        counts["worlds"] += 1
        (world.origin / "both").write_text("1\n2\n3\n")
        clone = world.new_scratch()
        base = snapshot(clone)
        for name, action in [("a", "line"), ("b/a", "link"), ("c.txt", "mode"), ("e", "remove")]:
            edit(rng, clone, name, action)
        if IS_LONG:
            world.work(clone, 3)
        if world.is_repository:
            world.commit(clone)
        (clone / "both").write_text("theirs\n2\n3\n")
        (world.origin / "both").write_text("1\n2\nmine\n")
        self.oracle = Oracle(base, snapshot(world.origin), snapshot(clone), world.is_repository)

    def copy(self, source, target):
        shutil.rmtree(self.directory / target, ignore_errors=True)
        subprocess.run(["cp", "-a", source, target], cwd=self.directory, check=True)

    def traced(self, action, *options):
        tracer = ["strace", "-o", self.log, *self.tampering, *options]
        return self.world.scratch(action, under=tracer)

    def calls(self):
        """(name, n, text) for the nth such call in the last trace."""
        seen = Counter()
        for text, name in re.findall(r"^((\w+)\(.*)", self.log.read_text(), re.MULTILINE):
            seen[name] += 1
            if name not in ("execve", "exit_group", self.tampering and "renameat2"):
                yield name, seen[name], text

    def faults(self, every_call):
        for name, number, text in self.calls():
            if every_call or WRITES.match(name) and not re.search(r"\.tools|^write\(2", text):
                yield f"{name}:signal=KILL:when={number}"
            if NEEDS_ROOM.match(text) and (IS_LONG or self.world.rng.random() < 0.2):
                yield f"{name}:error=ENOSPC:when={number}"

    def check(self, action, fault, before, after):
        world = self.world
        self.copy("saved", "world")
        hit = self.traced(action, "-e", f"inject={fault}")
        middle = world.state()
        if hit.returncode == 0:
            assert middle == after, (fault, hit)
        if "nothing was" in hit.stderr or "untouched" in hit.stderr:
            assert middle == before, (fault, hit)
        if hit.returncode > 0:
            assert "No space left" in hit.stderr, (fault, hit)
        said = ""
        if IS_LONG and middle not in (before, after):
            call = world.rng.choice(["rename", "renameat", "unlinkat", "fsync"])
            second = f"inject={call}:signal=KILL:when={world.rng.randint(1, 4)}"
            said = self.traced("list", "-e", second).stderr
        said += self.traced("list").stderr
        found = world.state()
        assert found in (before, after), (fault, hit, said, before, found)
        assert ("finished" if found == before else "rolled back") not in said, (fault, hit, said)
        assert IS_LONG or found == middle or "the interrupted" in said, (fault, hit, said)
        counts[next((word for word in ["finished", "rolled back"] if word in said), "quiet")] += 1
        if action == "pull" or found == before:
            again = self.traced(action)
            assert again.returncode == 0 and world.state() == after, (fault, hit, said, again)

    def try_faults(self, action, share):
        """Returns the state that the action leads to, and leaves the world in it."""
        self.copy("world", "saved")
        self.copy("saved", "world")
        before = self.world.state()
        done = self.traced(action)
        assert done.returncode == 0, done
        after = self.world.state()
        self.copy("world", "done")
        for fault in list(self.faults(IS_LONG and action == "pull" and counts["worlds"] == 1)):
            if IS_LONG or self.world.rng.random() < share:
                self.check(action, fault, before, after)
        self.copy("done", "world")
        return after


def play(rng, directory):
    trial = Trial(rng, directory)
    before = trial.world.state()
    if trial.oracle.may_refuse:
        counts["worlds"] -= 1
        return
    assert trial.oracle.accepts(trial.try_faults("pull", 1)[0])
    assert trial.try_faults("undo", 0.3) == before


def conclude():
    print(f"# {dict(counts)}")
    assert counts["finished"] >= 10 and counts["rolled back"] >= 5


if not shutil.which("strace") or subprocess.run(["strace", "-o", "/dev/null", "true"]).returncode:
    print("1..0 # SKIP strace is not installed, or may not trace")
else:
    main("a pull or an undo that is cut short is finished or rolled back",
         3 if IS_LONG else 1, play, conclude)
