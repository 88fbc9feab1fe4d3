"""Changes a blob and repairs its lengths and checksum: edit_blob.py FILE PYTHON.

Written from bulle-blob(5), apart from the real reader. The code sees `sections`, a dictionary from
tags to lists of Records, and `header`, whose version it may change.
"""

import hashlib
import struct
import sys
from dataclasses import dataclass
from pathlib import Path

RECORD = struct.Struct("<BBHIQ")


@dataclass
class Record:
    kind: int = 0
    root: int = 0
    flags: int = 0
    value: int = 0
    data: bytes = b""

    def pack(self):
        fields = RECORD.pack(self.kind, self.root, self.flags, len(self.data), self.value)
        return fields + self.data + b"\0"


def records(body):
    while body:
        kind, root, flags, size, value = RECORD.unpack_from(body)
        yield Record(kind, root, flags, value, body[RECORD.size:RECORD.size + size])
        body = body[RECORD.size + size + 1:]


def main():
    path = Path(sys.argv[1])
    blob = path.read_bytes()
    header, sections, rest = {"version": 1}, {}, blob[16:-32]
    while rest:
        tag, size = struct.unpack_from("<4sI", rest)
        sections[tag.decode()] = list(records(rest[8:8 + size]))
        rest = rest[8 + size:]
    exec(sys.argv[2], {"header": header, "sections": sections, "Record": Record, "struct": struct})
    body = b""
    for tag, items in sections.items():
        packed = b"".join(item.pack() for item in items)
        body += struct.pack("<4sI", tag.encode(), len(packed)) + packed
    blob = blob[:8] + struct.pack("<II", header["version"], len(body) + 48) + body
    path.write_bytes(blob + hashlib.sha256(blob).digest())


main()
