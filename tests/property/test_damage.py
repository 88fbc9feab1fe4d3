"""No blob crashes or hangs an audit command, or gets a control character printed. None is run."""

import hashlib
import json
import re
import struct
from collections import Counter

from world import World, main

CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\udc80-\udc9f]")
TEXTS = [b"\x1b[2J", b"\r", b"\n::error::forged", b"\x7f", b"\xc2\x9b", b"\x9b", b"\xff", b"%s%n",
         b"\x01", b"\x01B", b"\x01J", b"=", b"*", b"$", b"${", b"/", b'"', b"\\", b"x" * 3000]
counts = Counter()


def unpack(blob):
    """Tags, each with its records as [kind, root, flags, value, data]."""
    sections, at = {}, 16
    while at < len(blob) - 32:
        tag, size = struct.unpack_from("<4sI", blob, at)
        at, end = at + 8, at + 8 + size
        while at < end:
            kind, root, flags, size, value = struct.unpack_from("<BBHIQ", blob, at)
            data, at = blob[at + 16:at + 16 + size], at + 17 + size
            sections.setdefault(tag, []).append([kind, root, flags, value, data])
    return sections


def pack(header, sections):
    body = b""
    for tag, records in sections.items():
        packed = b"".join(struct.pack("<BBHIQ", kind, root, flags, len(data), value) + data + b"\0"
                          for kind, root, flags, value, data in records)
        body += struct.pack("<4sI", tag, len(packed)) + packed if records else b""
    return header[:12] + struct.pack("<I", len(body) + 48) + body


def change_record(rng, sections):
    tag = rng.choice([tag for tag in sections if sections[tag]])
    records = sections[tag]
    record, choice = rng.choice(records), rng.randrange(10)
    data, at = record[4], rng.randint(0, len(record[4]))
    if choice == 0:
        records.remove(record)
    elif choice == 1:
        records.insert(rng.randint(0, len(records)), list(record))
    elif choice < 4:
        record[rng.randrange(4)] ^= 1 << rng.randrange(4)
    elif tag == b"SCMP":
        record[4] = data[:at] + bytes([rng.randrange(8)]) + data[at + 1:]
    elif data:
        record[4] = data[:at] + rng.choice(TEXTS) + rng.choice([data[at:], b""])


def mutate(rng, blob):
    sections = unpack(blob)
    for _ in range(rng.randint(1, 3)):
        change_record(rng, sections)
    body = bytearray(pack(blob, sections))
    if rng.random() < 0.1:
        body[rng.randrange(len(body))] = rng.randrange(256)
    return body + hashlib.sha256(body).digest()


def commands(rng, world, good, bad):
    question = rng.choice([["env", "A"], ["syscall", "socket"], ["connect", "localhost:1"]])
    return [["dump", bad], ["dump", "--json", bad], ["dump", "--bpf", bad],
            ["why", bad, rng.choice(["read", "write", "exec"]), world.path()],
            ["why", bad, *question], ["diff", good, bad], ["diff", "--json", bad, good],
            ["check", "--format", rng.choice(["text", "json", "sarif", "github"]), bad],
            ["link", bad, "-o", world.base / "linked"]]


def examine(result, command):
    assert result.returncode in (0, 1, 2, 4, 127), result
    text = (result.stdout + result.stderr).decode(errors="surrogateescape")
    assert "Sanitizer" not in text and "runtime error" not in text, result
    if result.stdout and {"--json", "json", "sarif"} & set(command):
        assert json.loads(result.stdout)
    found = CONTROL.search(text) or re.search("^::error::forged", text, re.MULTILINE)
    assert not found, (command, text[max(0, found.start() - 200):found.end() + 80])


def play(rng, directory):
    world, good, bad = World(rng, directory), directory / "good", directory / "bad"
    policy = world.policy() + [("rox", "which:true"), ("env", "B=$HOME/b"), ("ro", "?$V/a")]
    options = rng.choice([[], ["--portable"]]) + rng.choice([[], [directory / "work"]])
    options += ["--var", f"V={directory}/other", "--", "true", "x"]
    if not world.compile(policy, good, *options):
        return
    for _ in range(10):
        bad.write_bytes(mutate(rng, good.read_bytes()))
        for command in commands(rng, world, good, bad):
            result = world.run("bullec", *command)
            examine(result, command)
            counts["refused" if result.returncode > 1 else "answered"] += 1


def conclude():
    print(f"# {dict(counts)}")
    assert counts["refused"] >= 300 and counts["answered"] >= 300


main("damaged blobs are refused or reported as text", 30, play, conclude)
