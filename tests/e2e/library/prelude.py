"""What the Python in this directory's tests starts with."""
import contextlib
import os
import signal  # noqa: F401
import sys  # noqa: F401
import time
import unittest
from pathlib import Path

from bulle import PIPE, Sandbox, SandboxError  # noqa: F401
import bulle  # noqa: F401

BLOB, TOP = os.environ["BLOB"], Path(os.environ["TOP"])
JOBS = TOP / "jobs"
raises = unittest.TestCase().assertRaisesRegex
warns = unittest.TestCase().assertWarnsRegex


def sh(box, script, *words, **options):
    return box.run(["sh", "-c", script, *words], capture_output=True, text=True, **options)


def output(box, script, *words, **options):
    done = sh(box, script, *words, **options)
    assert done.returncode == 0, done
    return done.stdout.strip()


def denied(box, script, *words, **options):
    done = sh(box, script, *words, **options)
    assert done.returncode and ("denied" in done.stderr or "not permitted" in done.stderr), done


def waiting(box, script, **options):
    """A job that has run the script and waits for its input to end, and the line it printed."""
    job = box.Popen(["sh", "-c", script + "; read _"], stdin=PIPE, stdout=PIPE, text=True,
                    **options)
    return job, job.stdout.readline().strip()


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.01)


def state_of(process):
    """Its letter in ps, or "" once it has ended."""
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(")")[-1].split()[0].strip("Z")
    except OSError:
        return ""


def outside_id(process):
    """Our id for a process in this directory. Before Linux 6.12 a timed job has ids of its own."""
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            ids = (entry / "status").read_text().split("NSpid:")[1].splitlines()[0].split()
            if ids[-1] == str(process) and (entry / "cwd").samefile("."):
                return int(entry.name)
    raise AssertionError(f"there is no process {process}")
