"""library.py ROUNDS BLOB: the Python module against subprocess.run, in a changing order."""
import random
import statistics
import subprocess
import sys
import time
from typing import Any

import bulle


def race(rounds: int, box: bulle.Sandbox, label: str, **options: Any) -> None:
    racers: list[Any] = [subprocess.run, box.run]
    seconds: dict[Any, list[float]] = {run: [] for run in racers}
    for _ in range(rounds):
        for run in random.sample(racers, len(racers)):
            start = time.perf_counter()
            run(["/usr/bin/true"], check=True, **options)
            seconds[run].append(time.perf_counter() - start)
    theirs, ours = (statistics.median(seconds[run]) for run in racers)
    print(f"  {label:44} {ours * 1000:9.3f} ms {ours / theirs:7.2f}x")


with bulle.Sandbox(sys.argv[2]) as sandbox:
    race(int(sys.argv[1]), sandbox, "Python, against subprocess.run")
    race(int(sys.argv[1]), sandbox, "both with capture_output", capture_output=True)
    race(int(sys.argv[1]), sandbox, "both with that and a timeout", capture_output=True, timeout=60)
