"""gate.py SCRIPT GATE...: times round trips to a served gate, and watches its memory."""

import json
import statistics
import subprocess
import sys
import time


def resident(process):
    with open(f"/proc/{process.pid}/status") as status:
        return next(line.split()[1] for line in status if line.startswith("VmRSS"))


def round_trip(gate, line, times):
    """Returns the reply, and appends how long it took."""
    start = time.perf_counter()
    gate.stdin.write(line)
    gate.stdin.flush()
    reply = gate.stdout.readline()
    times.append(time.perf_counter() - start)
    return reply


def measure(label, request, action):
    line, times = json.dumps({**request, "check": True}).encode() + b"\n", []
    with subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as gate:
        for count in range(100_000):
            reply = round_trip(gate, line, times)
            assert json.loads(reply)["action"] == action, reply
            if count == 1000:
                early = resident(gate)
        late = resident(gate)
    start = time.perf_counter()
    subprocess.run(sys.argv[2:], input=line * len(times), stdout=subprocess.DEVNULL, check=True)
    streamed = (time.perf_counter() - start) / len(times)
    print(f"  --serve, {label}: {streamed * 1e6:.0f} us streamed, "
          f"{statistics.median(times) * 1e6:.0f} us round trip; "
          f"{early} KiB after 1,000 requests, {late} KiB after 100,000")


def measure_while_busy():
    sleepers = "".join(json.dumps({"id": number, "type": "exec", "command": ["sleep", "600"],
                                   "concurrent": True}) + "\n" for number in range(50))
    request = b'{"type": "exec", "command": ["tool7", "run507"], "check": true}\n'
    times = []
    with subprocess.Popen([*sys.argv[2:], "--auto-approve"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as gate:
        gate.stdin.write(sleepers.encode())
        gate.stdin.flush()
        assert all(json.loads(gate.stdout.readline())["running"] for _ in range(50))
        for _ in range(20_000):
            reply = round_trip(gate, request, times)
        assert json.loads(reply)["decision"] == "prompt", reply
        gate.terminate()
    print(f"  --serve, while 50 commands run: {statistics.median(times) * 1e6:.0f} us round trip")


measure_while_busy()
measure("a command that a rule matches", {"type": "exec", "command": ["tool7", "run507"]}, "ask")
measure("a known-safe command", {"type": "exec", "command": ["ls", "-l"]}, "run")
measure("a script of three commands", {"type": "exec", "command": sys.argv[1]}, "ask")
measure("an edit", {"type": "edit", "path": "src/main.c"}, "ask")
