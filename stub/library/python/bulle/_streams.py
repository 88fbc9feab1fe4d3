"""A job's standard streams: the pipes, and the exchange over all of them at once."""
from __future__ import annotations

import io
import os
import select
from subprocess import DEVNULL, PIPE, STDOUT
from typing import IO, Any, NamedTuple, Union

from ._job import poll_until

Stream = Union[None, int, IO[Any]]


class TextMode(NamedTuple):
    encoding: str | None
    errors: str | None

    def wrap(self, binary: IO[bytes]) -> IO[str]:
        return io.TextIOWrapper(binary, self.encoding, self.errors, write_through=True)


def close_pipe(pipe: IO[Any]) -> None:
    try:
        pipe.close()
    except BrokenPipeError:
        pass  # The command did not want the rest of its input.


class Streams:
    def __init__(self, text: TextMode | None) -> None:
        self.text = text
        self.pipes: list[IO[Any] | None] = [None, None, None]
        self._far_ends: list[int] = []
        self._unsent = memoryview(b"")
        self._received: dict[int, list[bytes]] = {}
        self._has_begun = False

    def connect(self, *streams: Stream) -> dict[int, int]:
        """Returns our descriptor for each of the job's that is not simply inherited."""
        given: dict[int, int] = {}
        for number, stream in enumerate(streams):
            if stream == PIPE:
                given[number] = self._make_pipe(number)
            elif stream == DEVNULL:
                given[number] = os.open(os.devnull, os.O_RDWR)
                self._far_ends.append(given[number])
            elif stream == STDOUT and number == 2:
                given[number] = given.get(1, 1)
            elif stream is not None:
                given[number] = stream if isinstance(stream, int) else stream.fileno()
        return given

    def _make_pipe(self, number: int) -> int:
        reading, writing = os.pipe()
        near, far = (writing, reading) if number == 0 else (reading, writing)
        self._far_ends.append(far)
        self.pipes[number] = pipe = open(near, "wb" if number == 0 else "rb")
        if self.text:
            self.pipes[number] = self.text.wrap(pipe)
        return far

    def close_far_ends(self) -> None:
        while self._far_ends:
            os.close(self._far_ends.pop())

    def close(self) -> None:
        for pipe in filter(None, self.pipes):
            close_pipe(pipe)

    def exchange(self, data: str | bytes | None, deadline: float | None) -> bool:
        """False if time ran out first. The next call then carries on."""
        if data and (self._has_begun or not self.pipes[0]):
            raise ValueError("input needs stdin=PIPE, and can only be given to the first call")
        if not self._has_begun:
            self._begin(data)
        waiting = {pipe.fileno(): (number, pipe) for number, pipe in enumerate(self.pipes)
                   if pipe and not pipe.closed}
        events = select.poll()
        for descriptor, (number, _) in waiting.items():
            events.register(descriptor, select.POLLIN if number else select.POLLOUT)
        while waiting and (ready := poll_until(events, deadline)):
            for descriptor, _ in ready:
                number, pipe = waiting[descriptor]
                if not (self._receive(number, descriptor) if number else self._send(descriptor)):
                    events.unregister(descriptor)
                    del waiting[descriptor]
                    pipe.close()
        return not waiting

    def _begin(self, data: str | bytes | None) -> None:
        pipe = self.pipes[0]
        if data and isinstance(data, str) != bool(self.text):
            raise TypeError("input must be a str in text mode, and bytes otherwise")
        if isinstance(data, str) and isinstance(pipe, io.TextIOWrapper):
            self._unsent = memoryview(data.encode(pipe.encoding, pipe.errors or "strict"))
        elif data and not isinstance(data, str):
            self._unsent = memoryview(data).cast("B")
        self._has_begun = True
        if pipe and not pipe.closed:
            try:
                pipe.flush()
            except BrokenPipeError:
                close_pipe(pipe)
            else:
                os.set_blocking(pipe.fileno(), False)

    def _send(self, descriptor: int) -> bool:
        try:
            self._unsent = self._unsent[os.write(descriptor, self._unsent):]
        except BrokenPipeError:
            return False
        return len(self._unsent) > 0

    def _receive(self, number: int, descriptor: int) -> bool:
        data = os.read(descriptor, 1 << 16)
        self._received.setdefault(number, []).append(data)
        return bool(data)

    def received_bytes(self, number: int) -> bytes | None:
        return b"".join(self._received.get(number, [])) if self.pipes[number] else None

    def received(self, number: int) -> str | bytes | None:
        data = self.received_bytes(number)
        return self.text.wrap(io.BytesIO(data)).read() if self.text and data is not None else data
