"""Runs commands under a compiled sandbox policy, in the manner of subprocess. See bulle-python(3).

    with bulle.Sandbox("job.blob") as box:
        done = box.run(["make"], params={"in": [source]}, capture_output=True, timeout=60)
"""
from subprocess import (DEVNULL, PIPE, STDOUT, CalledProcessError, CompletedProcess,
                        SubprocessError, TimeoutExpired)

from ._errors import CommandNotExecutable, CommandNotFound, SandboxError, SandboxWarning
from ._job import Denial, Status
from ._process import CompletedJob, Popen
from ._sandbox import Sandbox

__all__ = [
    "CalledProcessError", "CommandNotExecutable", "CommandNotFound", "CompletedJob",
    "CompletedProcess", "DEVNULL", "Denial", "PIPE", "Popen", "STDOUT", "Sandbox", "SandboxError",
    "SandboxWarning", "Status", "SubprocessError", "TimeoutExpired",
]
