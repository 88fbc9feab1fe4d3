"""What the sandbox, and not the command, has to say."""
from __future__ import annotations

import subprocess
import warnings

from . import _native


class SandboxError(subprocess.SubprocessError):
    """The sandbox failed. `status` is what bulle-exec would have exited with."""

    status = 5


class CommandNotFound(SandboxError, FileNotFoundError):
    """Also the error that subprocess raises for this."""


class CommandNotExecutable(SandboxError, PermissionError):
    """Also the error that subprocess raises for this."""


class SandboxWarning(RuntimeWarning):
    """Something that bulle-exec would have printed, and that a person should read."""


def exception_for(error: _native.Error) -> SandboxError:
    kinds: dict[int, type[SandboxError]] = {126: CommandNotExecutable, 127: CommandNotFound}
    exception = kinds.get(error.status, SandboxError)(_native.decode(error.message))
    exception.status = error.status
    return exception


def warn(lines: bytes) -> None:
    for line in lines.splitlines():
        warnings.warn(_native.decode(line), SandboxWarning)
