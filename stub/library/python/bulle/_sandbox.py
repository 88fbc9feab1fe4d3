from __future__ import annotations

import contextlib
import ctypes
import math
import os
import weakref
from subprocess import PIPE
from typing import Iterable, Mapping, Sequence, Union

from . import _native, _process
from ._errors import SandboxError, exception_for, warn
from ._job import Job
from ._native import Environment, Params, Path
from ._streams import Stream, Streams, TextMode

Arguments = Union[None, Path, Sequence[Path]]
LONGEST_TIMEOUT_SECONDS = 1 << 38


def _command(args: Arguments, shell: bool, params: Params | None, cwd: Path | None,
             env: Environment | None, time_limit: float | None) -> _native.Command:
    command = _native.Command(ctypes.sizeof(_native.Command))
    if args is not None:
        words = [_native.encode(word) for word in _native.listed(args)]
        if not words:
            raise ValueError("args is empty; None runs the command that the blob stores")
        command.arguments = _native.array([b"/bin/sh", b"-c"] + words if shell else words)
    if params:
        _native.set_parameters(command, params)
    if cwd is not None:
        command.directory = _native.encode(cwd)
    if env is not None:
        command.environment = _native.array([_native.assignment(*item) for item in env.items()])
    if time_limit is not None:
        seconds = min(time_limit, LONGEST_TIMEOUT_SECONDS)
        command.timeout_milliseconds = max(1, math.ceil(seconds * 1000))
    return command


def _set_descriptors(command: _native.Command, given: Mapping[int, int]) -> None:
    numbers = [number for there, here in given.items() for number in (here, there)]
    # ctypes would keep the low bits, which may be those of another descriptor.
    if any(abs(number) >> 31 for number in numbers):
        raise ValueError("a descriptor's number is out of range")
    command.descriptors = (ctypes.c_int * len(numbers))(*numbers)
    command.descriptor_count = len(given)


class Sandbox:
    """An open blob. Any number of threads may start jobs in it."""

    def __init__(self, blob: Path, *, workspace: Path | None = None, digest: str | None = None,
                 strict: bool = False, share_temp: bool = False, session: bool = False,
                 params: Params | None = None) -> None:
        flags = (_native.QUIET | bool(strict) * _native.STRICT
                 | bool(share_temp) * _native.SHARE_TEMP | bool(session) * _native.SESSION)
        options = _native.Options(ctypes.sizeof(_native.Options), flags,
                                  _native.encode_optional(workspace),
                                  _native.encode_optional(digest))
        _native.set_parameters(options, params or {})
        error, handle = _native.Error(), _native.Handle(_native.close)
        handle.pointer = _native.open_blob(_native.encode(blob), options, error)
        self._adopt(handle, error)

    @classmethod
    def attach(cls, name: str) -> Sandbox:
        """Joins a session that "bulle session start" made. Closing this leaves it running."""
        sandbox, error, handle = cls.__new__(cls), _native.Error(), _native.Handle(_native.close)
        handle.pointer = _native.attach(_native.encode(name), error)
        sandbox._adopt(handle, error)
        return sandbox

    def _adopt(self, handle: _native.Handle, error: _native.Error) -> None:
        if not handle.pointer:
            raise exception_for(error)
        self.digest: str = _native.digest(handle.pointer).decode()
        # A list, so that just one thread can take the handle out, with no lock to hold in a fork.
        self._open = [handle]
        self._unwatched: list[Job] = []
        self._jobs: set[weakref.ref[Job]] = set()
        warn(_native.warnings(handle.pointer))

    def close(self) -> None:
        """Ends every process of the sandbox, and issues the warnings that are left."""
        try:
            handle = self._open.pop()
        except IndexError:
            return
        warn(_native.stop(handle.pointer))
        self._issue_last_warnings()
        self._forget_ended_jobs()

    def __enter__(self) -> Sandbox:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _issue_last_warnings(self) -> None:
        """Nobody may ever wait for a job that closing has ended, such as a server."""
        for reference in self._jobs.copy():
            # A forked child would take the job's status away from its parent.
            if (job := reference()) and job.spawner == os.getpid():
                with contextlib.suppress(SandboxError):
                    job.poll()

    def _forget_ended_jobs(self) -> None:
        for _ in range(len(self._unwatched)):
            with contextlib.suppress(IndexError, SandboxError):
                job = self._unwatched.pop(0)
                if not job.poll():
                    self._unwatched.append(job)

    def Popen(self, args: Arguments = None, *, params: Params | None = None, stdin: Stream = None,
              stdout: Stream = None, stderr: Stream = None, shell: bool = False,
              cwd: Path | None = None, env: Environment | None = None, pass_fds: Iterable[int] = (),
              text: bool = False, encoding: str | None = None, errors: str | None = None,
              time_limit: float | None = None) -> _process.Popen:
        """As subprocess.Popen. The sandbox ends the job after `time_limit` seconds."""
        try:
            handle = self._open[0]
        except IndexError:
            raise SandboxError("the sandbox is closed, so the command was not started") from None
        self._forget_ended_jobs()
        command = _command(args, shell, params, cwd, env, time_limit)
        streams = Streams(TextMode(encoding, errors) if text or encoding or errors else None)
        try:
            given = {number: number for number in pass_fds}
            if given or (stdin, stdout, stderr) != (None, None, None):
                _set_descriptors(command, {**given, **streams.connect(stdin, stdout, stderr)})
            job = Job(handle, command)
            self._jobs.add(weakref.ref(job, self._jobs.discard))
            return _process.Popen(args, job, streams, self._unwatched)
        except BaseException:
            streams.close()
            raise
        finally:
            streams.close_far_ends()

    def run(self, args: Arguments = None, *, params: Params | None = None,
            input: str | bytes | None = None, capture_output: bool = False,
            timeout: float | None = None, check: bool = False, stdin: Stream = None,
            stdout: Stream = None, stderr: Stream = None, shell: bool = False,
            cwd: Path | None = None, env: Environment | None = None, pass_fds: Iterable[int] = (),
            text: bool = False, encoding: str | None = None,
            errors: str | None = None) -> _process.CompletedJob:
        """As subprocess.run."""
        if input is not None and stdin is not None:
            raise ValueError("give either stdin or input")
        if capture_output and (stdout is not None or stderr is not None):
            raise ValueError("give either capture_output, or stdout and stderr")
        done = self.Popen(
            args, params=params, stdin=stdin if input is None else PIPE,
            stdout=PIPE if capture_output else stdout, stderr=PIPE if capture_output else stderr,
            shell=shell, cwd=cwd, env=env, pass_fds=pass_fds, text=text, encoding=encoding,
            errors=errors, time_limit=timeout)._complete(input, timeout)
        if check:
            done.check_returncode()
        return done
