"""bulle.h, for ctypes, and the conversion of arguments to it."""
from __future__ import annotations

import ctypes
import os
from ctypes import POINTER, c_char, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any, Iterable, Mapping, Sequence, Union

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
Params = Mapping[str, Union[Path, Iterable[Path]]]
Environment = Union[Mapping[str, Path], Mapping[bytes, Path]]

STRICT, QUIET, SHARE_TEMP, SESSION = 1, 2, 4, 8


class Error(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", c_char * 1024)]


# A bulle_parameter is two texts and a bulle_descriptor two numbers, so their arrays are flat here.
class Options(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("flags", c_uint), ("workspace", c_char_p),
                ("digest", c_char_p), ("programs", c_char_p),
                ("parameters", POINTER(c_char_p)), ("parameter_count", c_size_t)]


class Command(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("arguments", POINTER(c_char_p)),
                ("environment", POINTER(c_char_p)), ("directory", c_char_p),
                ("parameters", POINTER(c_char_p)), ("parameter_count", c_size_t),
                ("descriptors", POINTER(c_int)), ("descriptor_count", c_size_t),
                ("timeout_milliseconds", c_uint64)]


class Status(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("exit_code", c_int), ("signal", c_int), ("timed_out", c_int),
                ("out_of_memory", c_int), ("wall_microseconds", c_uint64),
                ("user_microseconds", c_uint64), ("system_microseconds", c_uint64),
                ("peak_memory_bytes", c_uint64)]


class Denial(ctypes.Structure):
    _fields_ = [("host", c_char_p), ("port", c_uint), ("message", c_char_p)]


_PATH = os.path.join(os.path.dirname(__file__), "libbulle.so.1")
# The first lets other threads run during a call. The second is for calls that do not block.
_BLOCKING, _QUICK = ctypes.CDLL(_PATH), ctypes.PyDLL(_PATH)


def _declare(function: Any, result: Any, *arguments: Any) -> Any:
    function.restype, function.argtypes = result, arguments
    return function


open_blob = _declare(_BLOCKING.bulle_open, c_void_p, c_char_p, POINTER(Options), POINTER(Error))
attach = _declare(_BLOCKING.bulle_attach, c_void_p, c_char_p, POINTER(Error))
digest = _declare(_QUICK.bulle_digest, c_char_p, c_void_p)
warnings = _declare(_QUICK.bulle_warnings, c_char_p, c_void_p)
stop = _declare(_BLOCKING.bulle_stop, c_char_p, c_void_p)
close = _declare(_BLOCKING.bulle_close, None, c_void_p)
spawn = _declare(_BLOCKING.bulle_spawn, c_void_p, c_void_p, POINTER(Command), POINTER(Error))
wait = _declare(_QUICK.bulle_wait, c_int, c_void_p, c_int, POINTER(Status), POINTER(Error))
signal = _declare(_BLOCKING.bulle_signal, c_int, c_void_p, c_int)
job_descriptor = _declare(_QUICK.bulle_job_descriptor, c_int, c_void_p)
job_pid = _declare(_QUICK.bulle_job_pid, c_int, c_void_p)
job_denial = _declare(_QUICK.bulle_job_denial, POINTER(Denial), c_void_p, c_size_t)
job_warnings = _declare(_QUICK.bulle_job_warnings, c_char_p, c_void_p)
release = _declare(_QUICK.bulle_release, None, c_void_p)


class Handle:
    """Owns a pointer. A thread holds the handle during a call, so no other can free it then."""

    def __init__(self, free: Any) -> None:
        self._free = free
        self.pointer: int | None = None

    def __del__(self) -> None:
        self._free(self.pointer)


def decode(text: bytes) -> str:
    return text.decode(errors="backslashreplace")


def encode(path: Path) -> bytes:
    text = os.fsencode(path)
    if b"\0" in text:
        raise ValueError("embedded null byte")
    return text


def encode_optional(path: Path | None) -> bytes | None:
    return None if path is None else encode(path)


def listed(paths: Path | Iterable[Path]) -> list[Path]:
    return [paths] if isinstance(paths, (str, bytes, os.PathLike)) else list(paths)


def array(texts: Sequence[bytes]) -> ctypes.Array[c_char_p]:
    return (c_char_p * (len(texts) + 1))(*texts)


def set_parameters(target: Options | Command, params: Params) -> None:
    texts = [encode(text) for name, paths in params.items()
             for path in listed(paths) for text in (name, path)]
    target.parameters, target.parameter_count = array(texts), len(texts) // 2


def assignment(name: str | bytes, value: Path) -> bytes:
    encoded = encode(name)
    if not encoded or b"=" in encoded:
        raise ValueError(f"illegal environment variable name {name!r}")
    return encoded + b"=" + encode(value)
