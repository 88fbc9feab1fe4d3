"""A bulle_job that any number of threads may wait for."""
from __future__ import annotations

import ctypes
import os
import select
import threading
import time
from typing import NamedTuple

from . import _native
from ._errors import exception_for, warn

LONGEST_POLL_SECONDS = 24 * 3600


class Denial(NamedTuple):
    """A host that the proxy refused. The port is 0 for a lookup."""

    host: str
    port: int
    message: str


class Status(NamedTuple):
    """How a job ended. The code is minus the signal's number, if one ended it."""

    returncode: int
    timed_out: bool
    out_of_memory: bool
    wall_seconds: float
    user_seconds: float
    system_seconds: float
    peak_memory_bytes: int


def deadline_in(seconds: float | None) -> float | None:
    return None if seconds is None else time.monotonic() + seconds


def poll_until(events: select.poll, deadline: float | None) -> list[tuple[int, int]]:
    """Returns nothing once the deadline has passed."""
    if deadline is None:
        return events.poll()
    while (left := deadline - time.monotonic()) > 0:
        if ready := events.poll(min(left, LONGEST_POLL_SECONDS) * 1000):
            return ready
    return []


class Job:
    def __init__(self, sandbox: _native.Handle, command: _native.Command) -> None:
        error, handle = _native.Error(), _native.Handle(_native.release)
        handle.pointer = _native.spawn(sandbox.pointer, command, error)
        if not handle.pointer:
            raise exception_for(error)
        self.pid: int = _native.job_pid(handle.pointer)
        self.spawner = os.getpid()
        self.status: Status | None = None
        self.denials: list[Denial] = []
        self._handle: _native.Handle | None = handle
        self._error = error
        self._warned = 0
        # A signal handler may poll while its own thread does.
        self._lock = threading.RLock()

    def poll(self) -> Status | None:
        with self._lock:
            warnings = self._take_news(self._handle) if self._handle else b""
        warn(warnings)
        if self._error.status:
            raise exception_for(self._error)
        return self.status

    def wait(self, deadline: float | None) -> Status | None:
        while handle := self._handle:
            events = select.poll()
            events.register(_native.job_descriptor(handle.pointer), select.POLLIN)
            has_time = poll_until(events, deadline)
            if self.poll() or not has_time:
                return self.status
        return self.poll()

    def send_signal(self, number: int) -> None:
        if handle := self._handle:
            _native.signal(handle.pointer, number)

    def _take_news(self, handle: _native.Handle) -> bytes:
        """Returns the new warnings."""
        end = _native.Status(ctypes.sizeof(_native.Status))
        result = _native.wait(handle.pointer, 0, end, self._error)
        while found := _native.job_denial(handle.pointer, len(self.denials)):
            denial = found.contents
            self.denials.append(
                Denial(_native.decode(denial.host), denial.port, _native.decode(denial.message)))
        if result > 0:
            self.status = Status(
                -end.signal or end.exit_code, bool(end.timed_out), bool(end.out_of_memory),
                end.wall_microseconds / 1e6, end.user_microseconds / 1e6,
                end.system_microseconds / 1e6, end.peak_memory_bytes)
        if result:
            self._handle = None
        warnings: bytes = _native.job_warnings(handle.pointer)[self._warned:]
        self._warned += len(warnings)
        return warnings
