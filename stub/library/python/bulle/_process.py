"""A running job and a finished one, as subprocess has them."""
from __future__ import annotations

import signal
from subprocess import CompletedProcess, TimeoutExpired
from typing import TYPE_CHECKING, Any

from ._job import Denial, Job, Status, deadline_in
from ._streams import Streams

if TYPE_CHECKING:
    _Completed = CompletedProcess[Any]
else:
    _Completed = CompletedProcess


class CompletedJob(_Completed):
    """A CompletedProcess, with what the sandbox knows besides."""

    status: Status
    denials: list[Denial]


class Popen:
    """As subprocess.Popen. Sandbox.Popen makes one."""

    def __init__(self, args: Any, job: Job, streams: Streams, unwatched: list[Job]) -> None:
        self._job, self._streams, self._unwatched = job, streams, unwatched
        self.args = args
        self.pid = job.pid
        self.stdin, self.stdout, self.stderr = streams.pipes

    @property
    def status(self) -> Status | None:
        return self._job.status

    @property
    def returncode(self) -> int | None:
        return self._job.status.returncode if self._job.status else None

    @property
    def denials(self) -> list[Denial]:
        """As of the last poll or wait."""
        return list(self._job.denials)

    def poll(self) -> int | None:
        self._job.poll()
        return self.returncode

    def wait(self, timeout: float | None = None) -> int:
        if status := self._job.wait(deadline_in(timeout)):
            return status.returncode
        raise self._expired(timeout or 0)

    def communicate(self, input: str | bytes | None = None,
                    timeout: float | None = None) -> tuple[Any, Any]:
        deadline, streams = deadline_in(timeout), self._streams
        if (input or any(streams.pipes)) and not streams.exchange(input, deadline):
            raise self._expired(timeout or 0)
        if not self._job.wait(deadline):
            raise self._expired(timeout or 0)
        return streams.received(1), streams.received(2)

    def send_signal(self, sig: int) -> None:
        if not 0 <= sig < signal.NSIG:
            raise ValueError(f"there is no signal {sig}")
        self._job.send_signal(sig)

    def terminate(self) -> None:
        self.send_signal(signal.SIGTERM)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)

    def _expired(self, timeout: float) -> TimeoutExpired:
        return TimeoutExpired(self.args, timeout, self._streams.received_bytes(1),
                              self._streams.received_bytes(2))

    def _complete(self, input: str | bytes | None, timeout: float | None) -> CompletedJob:
        """The rest of Sandbox.run."""
        try:
            stdout, stderr = self.communicate(input, timeout)
        except BaseException:
            self.kill()
            self._job.wait(None)
            raise
        finally:
            self._streams.close()
        status = self._job.status
        assert status
        if status.timed_out:
            raise self._expired(status.wall_seconds if timeout is None else timeout)
        done = CompletedJob(self.args, status.returncode, stdout, stderr)
        done.status, done.denials = status, self._job.denials
        return done

    def __enter__(self) -> Popen:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # A job is outside the terminal's session, so Ctrl-C has not reached it.
        if kind and issubclass(kind, KeyboardInterrupt):
            self.kill()
        try:
            self._streams.close()
            self.wait()
        except KeyboardInterrupt:
            self.kill()
            raise

    def __del__(self) -> None:
        # Releasing the job would kill it, and subprocess lets it run.
        if not self._job.status:
            self._unwatched.append(self._job)
