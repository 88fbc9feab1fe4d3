"""Runs toml-test's files through a decoder: toml_suite.py DECODER SUITE valid|invalid."""

import json
import math
import re
import subprocess
import sys
from pathlib import Path


def plain(node):
    """Brings tagged JSON to a form in which equal values compare equal."""
    if isinstance(node, list):
        return [plain(item) for item in node]
    if set(node) != {"type", "value"} or not isinstance(node["value"], str):
        return {key: plain(item) for key, item in node.items()}
    kind, value = node["type"], node["value"]
    if kind == "float":
        return kind, "nan" if math.isnan(float(value)) else float(value)
    if kind.startswith(("date", "time")):
        value = re.sub(r"(\.\d*?)0*(?!\d)", lambda m: m[1].rstrip("."), value)
        return kind, value.upper().replace(" ", "T")
    return kind, value


def passes(decoder, path, valid):
    run = subprocess.run([decoder], input=path.read_bytes(), capture_output=True)
    if not valid:
        return run.returncode == 1 and b"error" in run.stderr
    expected = json.loads(path.with_suffix(".json").read_bytes())
    return run.returncode == 0 and plain(json.loads(run.stdout)) == plain(expected)


def main():
    decoder, suite, kind = sys.argv[1:]
    paths = sorted(Path(suite, kind).rglob("*.toml"))
    failed = [path for path in paths if not passes(decoder, path, kind == "valid")]
    print(*failed, f"{len(paths) - len(failed)} of {len(paths)} {kind} files", sep="\n")
    sys.exit(bool(failed) or not paths)


main()
