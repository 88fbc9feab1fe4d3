"""With protected and hidden paths too, `bullec why` gives the kernel's verdict."""

import json
import subprocess
from collections import Counter

from world import BUILD, World, main

TITLE = "why agrees with the kernel about holes"
counts = Counter()


def play(rng, directory):
    blob, world = directory / "blob", World(rng, directory / "tree")
    grants = [(key, value) for key, value in world.policy() if "+" not in value]
    holes = [(rng.choice(["protect", "hide"]), world.entry().replace("+", ""))
             for _ in range(rng.randint(1, 5))]
    policy = grants + holes + [("rwx", str(world.base / "other"))]
    if not world.compile(policy, blob):
        return
    probes = [(verb, world.path()) for _ in range(25) for verb in ("read", "write", "exec")]
    for (verb, path), letter in zip(probes, world.probe(blob, probes) or ""):
        if letter == "-":
            continue
        answer = world.run("bullec", "why", blob, verb, path)
        assert answer.returncode == "yn".index(letter), (letter, answer, policy)
        in_hole = b"protect" in answer.stdout or b"hid" in answer.stdout
        counts[letter, in_hole] += 1


def conclude():
    print(f"# {counts.total()} probes: {sorted(counts.items())}")
    assert counts["n", True] >= 100 and counts["y", False] >= 100


doctor = subprocess.run([BUILD / "bulle", "doctor", "--json"], capture_output=True)
if json.loads(doctor.stdout)["user_namespaces"]["available"]:
    main(TITLE, 120, play, conclude)
else:
    print(f"1..1\nok 1 {TITLE} # skip needs user namespaces")
