"""Other machines to launch on. Each function runs in the launch's own process, before its exec, and
changes only namespaces that it makes there."""

import ctypes
import os
from pathlib import Path

LIBC = ctypes.CDLL(None, use_errno=True)
CLONE_NEWNS, CLONE_NEWUSER, MS_BIND = 0x20000, 0x10000000, 0x1000


def check(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def enter_user_namespace(more_flags=0):
    user, group = os.geteuid(), os.getegid()
    check(LIBC.unshare(CLONE_NEWUSER | more_flags))
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")


def forbid_user_namespaces():
    enter_user_namespace()
    # Each user namespace has its own value of this.
    Path("/proc/sys/user/max_user_namespaces").write_text("0")


def replace_hosts_file(path):
    """The proxy then finds the test's names, and asks no name server."""
    enter_user_namespace(CLONE_NEWNS)
    check(LIBC.mount(bytes(path), b"/etc/hosts", None, ctypes.c_ulong(MS_BIND), None))
