"""A blob's sections as bytes, for what no policy says by itself."""

import hashlib
import struct

EMPTY_RECORD = bytes(17)


def read_sections(path):
    sections, rest = {}, path.read_bytes()[16:-32]
    while rest:
        tag, size = struct.unpack_from("<4sI", rest)
        sections[tag.decode()], rest = rest[8:8 + size], rest[8 + size:]
    return sections


def add_own_shared_memory(path):
    """The compiler writes DSHM only beside grants that are wider than it is."""
    sections = read_sections(path)
    if sections.keys() & {"DSHM", "PRIV", "VIEW"}:
        return
    items = list(sections.items())
    items.insert(min(at for at, tag in enumerate(sections) if tag in ("DAEM", "OUTR", "NETW")),
                 ("DSHM", EMPTY_RECORD))
    body = b"".join(struct.pack("<4sI", tag.encode(), len(data)) + data for tag, data in items)
    blob = path.read_bytes()[:12] + struct.pack("<I", len(body) + 48) + body
    path.write_bytes(blob + hashlib.sha256(blob).digest())
