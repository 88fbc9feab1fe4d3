"""Our reader of git's configuration and git itself agree on random files, valid or not."""

import re
import subprocess
from collections import Counter

from world import BUILD, main

counts = Counter()

HEADINGS = [b"[core]", b"[Core]", b"[a.B.c]", b'[A "B.c"]', b'[a \t"q\\"\\\\\\x]"]', b'[ "s"]',
            b'[a ""]', b'[a "\xe9"]', b'[core "x\0y"]', b"[-.]"]
KEYS = [b"key", b"Key-2", b"k"]
PIECES = [b"word", b" ", b"  ", b'" a\t#;"', b'""', b"\\n", b"\\t", b"\\b", b'\\"', b"\\\\",
          b"\\\n", b"\\\r\n", b"=", b"[x]", b"\xff", b"\0", b"\v", b" # note \\", b'; "note']
DAMAGE = [b'"', b"\\", b"[", b"]", b" ", b"\n", b"\r", b"\0", b"_", b"1", b"#", b"=", b"\f",
          b"\xef\xbb\xbf"]


def random_line(rng):
    value = b"".join(rng.choices(PIECES, k=rng.randrange(6)))
    setting = rng.choice(KEYS) + rng.choice([b"", b" \t", b"=" + value, b"\t= \t" + value])
    heading = rng.choice(HEADINGS)
    return rng.choice([b"", b"\t", b" \r"]) + rng.choice(
        [b"", b"# note", setting, setting, setting, heading, heading + setting])


def random_file(rng):
    lines = [random_line(rng) for _ in range(rng.randrange(8))]
    text = rng.choice([b"", b"\xef\xbb\xbf"]) + rng.choice([b"\n", b"\r\n"]).join(lines)
    for _ in range(rng.choice([0, 0, 1, 2])):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(DAMAGE) + text[at + rng.randrange(2):]
    return text


def listing(*command):
    """Older versions of git turn a tab or a carriage return inside a value into a space."""
    done = subprocess.run(command, capture_output=True, timeout=20)
    return (b"bad config line" in done.stderr, bool(done.returncode),
            re.sub(rb"[\t\r]", b" ", done.stdout))


def play(rng, directory):
    path = directory / "config"
    path.write_bytes(random_file(rng))
    ours = listing(BUILD / "gitconfig-list", path)
    theirs = listing("git", "config", "--list", "--null", "--file", path)
    assert ours == theirs, (path.read_bytes(), ours, theirs)
    counts["refused" if ours[0] else "read" if ours[2] else "empty"] += 1


def conclude():
    print(f"# {dict(counts)}")
    assert min(counts["refused"], counts["read"]) >= 100


main("git's configuration is read as git reads it", 1500, play, conclude)
