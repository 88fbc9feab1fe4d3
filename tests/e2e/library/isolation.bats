#!/usr/bin/env bats
# Jobs are kept apart, unless they ask to share.

load ../helpers
load library

@test "a job reaches only its own paths" {
    jobs_blob
    in_python <<'END'
with Sandbox(BLOB) as box:
    job, line = waiting(box, f"cat {JOBS}/one/file", params={"out": JOBS / "one"})
    assert line == "first"
    denied(box, f"cat {JOBS}/one/file")
    denied(box, f"cat {JOBS}/one/file", params={"in": JOBS / "two"})
    denied(box, f"touch {JOBS}/one/new", params={"in": JOBS / "one"})
    output(box, f"touch {JOBS}/one/new", params={"out": JOBS / "one"})
    job.communicate()
END
}

@test "each job has a temporary directory of its own, which goes with it" {
    jobs_blob
    in_python <<'END'
script = "echo mine >$TMP/file; echo $TMP"
for timeout in None, 60:
    with Sandbox(BLOB) as box:
        job, temp = waiting(box, script, time_limit=timeout)
        denied(box, f"cat {temp}/file", timeout=timeout)
        denied(box, f"touch {temp}/../new", timeout=timeout)
        job.communicate()
        eventually(lambda: not os.path.exists(temp))
for sharing in {"share_temp": True}, {"session": True}:
    with Sandbox(BLOB, **sharing) as box:
        assert output(box, f"cat {output(box, script)}/file") == "mine"
END
}

@test "a job gets only the descriptors that it is given" {
    jobs_blob
    in_python <<'END'
listing = "exec ls /proc/self/fd"
with open(JOBS / "one/file") as file:
    os.set_inheritable(file.fileno(), True)
    high = os.dup2(file.fileno(), 1010)
    for session, timeout in (False, None), (False, 60), (True, None):
        with Sandbox(BLOB, session=session) as box:
            job, line = waiting(box, f"cat /dev/fd/{high}", pass_fds=[high], time_limit=timeout)
            assert line == "first"
            assert output(box, listing, timeout=timeout).split() == ["0", "1", "2", "3"]
            job.communicate()
END
}

@test "a job can look into neither another nor the launcher" {
    jobs_blob
    in_python <<'END'
for session in False, True:
    with Sandbox(BLOB, session=session) as box:
        job, other = waiting(box, "echo $$")
        for process in other, "$PPID":
            denied(box, f"cat /proc/{process}/environ")
            denied(box, f"cat /proc/{process}/fd/0")
        output(box, "cat /proc/$$/environ >/dev/null")
        job.communicate()
END
}

@test "jobs signal each other only in a session" {
    needs_abi 6
    jobs_blob
    in_python <<'END'
for session in False, True:
    with Sandbox(BLOB, session=session) as box:
        job, other = waiting(box, "echo $$")
        (output if session else denied)(box, f"kill -0 {other}")
        denied(box, f"kill -0 {os.getpid()}")
        job.communicate()
END
}

@test "a granted directory that is moved aside is not the next job's" {
    mkdir "$TOP/current"
    bullec tool --rw "$TOP/current" -o "$BLOB"
    in_python <<'END'
with Sandbox(BLOB) as box:
    output(box, f"echo first >{TOP}/current/result")
    (TOP / "current").rename(TOP / "done")
    with raises(SandboxError, "stale"):
        box.run(["true"])
    (TOP / "current").mkdir()
    denied(box, f"cat {TOP}/done/result")
    output(box, f"echo second >{TOP}/current/result")
END
}

@test "a job's environment does not move the policy's roots" {
    mkdir "$HOME/data" "$OUTSIDE/data"
    # shellcheck disable=SC2088 # bulle's own ~
    bullec tool --rw '~/data' -o "$BLOB"
    in_python <<'END'
with Sandbox(BLOB) as box:
    for timeout in None, 60:
        given = {"env": {"HOME": TOP / "outside", "TMPDIR": TOP / "outside"}, "timeout": timeout}
        denied(box, f"touch {TOP}/outside/data/new", **given)
        assert output(box, f"touch {TOP}/home/data/new; echo $TMP", **given).startswith(f"{TOP}/tmp/")
END
}

@test "no process outlasts its job, the sandbox or the launcher" {
    jobs_blob
    in_python <<'END'
background = "sleep 600 >/dev/null 2>&1 & echo $!"
detached = "setsid sh -c 'echo $$; exec sleep 600 >&- 2>&-' & :"
with Sandbox(BLOB) as box:
    for script, timeout in (background, None), (detached, 60):
        job, child = waiting(box, script, time_limit=timeout)
        child = outside_id(child)
        assert state_of(child)
        job.communicate()
        eventually(lambda: not state_of(child))
    child = output(box, "(setsid sh -c 'echo $$; exec sleep 600 >&- 2>&-' &) | cat")
    assert state_of(child)
assert not state_of(child)
with Sandbox(BLOB) as box:
    job, launcher = waiting(box, "echo $PPID")
    os.kill(int(launcher), signal.SIGKILL)
    eventually(lambda: not state_of(job.pid))
    with raises(SandboxError, "ended while the command ran"):
        job.communicate()
END
}

@test "before Linux 6.12, a job cannot outlast its timeout by stopping its supervisor" {
    local limit
    needs_namespaces
    for limit in '' --timeout=1h; do
        bullec tool $limit -o "$BLOB"
        BUILD=$SOURCE/build/testing BULLE_TEST_ABI=4 in_python <<'END'
with Sandbox(BLOB) as box:
    assert output(box, "echo $PPID", timeout=60) == "1"
    with raises(bulle.TimeoutExpired, "timed out"):
        sh(box, "kill -STOP $PPID; sleep 10; kill -CONT $PPID", timeout=0.2)
    for timeout in (None, 60):
        assert output(box, "grep -cE '^(Seccomp:.2|NoNewPrivs:.1)' /proc/self/status",
                      timeout=timeout) == "2"
END
    done
}

@test "without user namespaces either, the first job with a timeout is warned of that" {
    needs_namespaces
    bullec tool -o "$BLOB"
    BUILD=$SOURCE/build/testing BULLE_TEST_ABI=4 in_python <<'END'
import ctypes
user, group = os.getuid(), os.getgid()
assert ctypes.CDLL(None).unshare(0x10000000) == 0  # CLONE_NEWUSER
for name, text in (("self/setgroups", "deny"), ("self/uid_map", f"{user} {user} 1"),
                   ("self/gid_map", f"{group} {group} 1"), ("sys/user/max_user_namespaces", "0")):
    Path("/proc", name).write_text(text)
with Sandbox(BLOB) as box:
    output(box, "true")
    with raises(bulle.CommandNotFound, "missing"):
        box.run(["missing"], timeout=60)
    with warns(bulle.SandboxWarning, "outlast its timeout"):
        output(box, "true", timeout=60)
    with raises(bulle.TimeoutExpired, "timed out"):
        sh(box, "sleep 60", timeout=0.05)
END
}

@test "where /proc lists no process, a timeout, a kill and a close still end every one" {
    needs_namespaces
    bullec tool -o "$BLOB"
    in_python <<'END'
import ctypes
import select
import warnings
warnings.simplefilter("ignore", bulle.SandboxWarning)
libc, user, group = ctypes.CDLL(None), os.getuid(), os.getgid()
assert libc.unshare(0x10020000) == 0  # CLONE_NEWUSER | CLONE_NEWNS
for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"),
                   ("gid_map", f"{group} {group} 1")):
    Path("/proc/self", name).write_text(text)
assert libc.mount(b"none", b"/proc", b"tmpfs", 0, None) == 0

def all_have_ended(job):
    return select.select([job.stdout], [], [], 20)[0] and job.stdout.read() == ""

daemon = "setsid sh -c 'sleep 40 & echo started; wait' & :"
with Sandbox(BLOB) as box:
    timed = box.Popen(["sleep", "40"], stdout=PIPE, text=True, time_limit=0.05)
    assert all_have_ended(timed) and timed.wait() and timed.status.timed_out
    killed, _ = waiting(box, daemon, time_limit=60)
    killed.kill()
    assert all_have_ended(killed)
    left, _ = waiting(box, daemon)
    closed_at = time.monotonic()
assert all_have_ended(left) and time.monotonic() - closed_at < 20
for job in (timed, killed, left):
    job.stdout.close()
    if job.stdin:
        job.stdin.close()
END
}

@test "without /proc a deep tree is ended in one round of the ids, and no other process is" {
    local alone=(unshare -Ucpf --keep-caps --kill-child --mount-proc)
    "${alone[@]}" sh -c 'echo 9 >/proc/sys/kernel/ns_last_pid' ||
        skip "needs a pid namespace whose next id can be chosen"
    bullec tool -o "$BLOB"
    cat >chain <<'END'
if [ $1 = 0 ]; then echo deep; sleep 600; else sh chain $(($1 - 1)); fi; :
END
    cat >test.py <<'END'
import ctypes, os, select, subprocess, sys, bulle
last_id = os.open("/proc/sys/kernel/ns_last_pid", os.O_WRONLY)
assert ctypes.CDLL(None).mount(b"none", b"/proc", b"tmpfs", 0, None) == 0
os.pwrite(last_id, b"20000", 0)
with bulle.Sandbox(sys.argv[1]) as box:
    job = box.Popen("read go; sh chain 100", shell=True, time_limit=600,
                    stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    os.pwrite(last_id, b"400", 0)
    other = subprocess.Popen(["sleep", "600"])
    job.stdin.close()
    assert job.stdout.readline() == b"deep\n"
    job.kill()
    assert select.select([job.stdout], [], [], 30)[0] and job.stdout.read() == b""
other.terminate()
assert other.wait() == -15
END
    PYTHONPATH=$BUILD/python "${alone[@]}" python3 -B test.py "$BLOB"
}

@test "where /proc is that of another pid namespace, a timeout signals no other process" {
    local alone=(unshare -Ucpf --keep-caps --kill-child --mount-proc)
    "${alone[@]}" sh -c 'echo 9 >/proc/sys/kernel/ns_last_pid' ||
        skip "needs a pid namespace whose next id can be chosen"
    bullec tool -o "$BLOB"
    # In the /proc that stays, each id from 501 to 510 is a child of the one before.
    cat >chain <<'END'
if [ $$ = 510 ]; then unshare -pf python3 -B test.py "$1"; else sh chain "$1"; fi || exit
END
    cat >test.py <<'END'
import signal, subprocess, sys, bulle
def set_next_id(number):
    with open("/proc/sys/kernel/ns_last_pid", "w") as last_id:
        last_id.write(str(number - 1))
with bulle.Sandbox(sys.argv[1]) as box:
    set_next_id(510)
    other = subprocess.Popen(["sleep", "600"])
    set_next_id(500)
    job = box.Popen("echo $PPID; exec sleep 600", shell=True, time_limit=0.05,
                    stdout=subprocess.PIPE)
    assert other.pid == 510 and 500 <= int(job.stdout.read()) < 510
    assert job.wait() and job.status.timed_out
other.kill()
assert other.wait() == -signal.SIGKILL
END
    # shellcheck disable=SC2016 # for the inner shell
    PYTHONPATH=$BUILD/python "${alone[@]}" \
        sh -c 'echo 499 >/proc/sys/kernel/ns_last_pid; sh chain "$0" || exit' "$BLOB"
}

@test "a job can publish the port of one that has just been ended" {
    needs_namespaces
    in_python <<'END'
import socket
import subprocess
with socket.create_server(("127.0.0.1", 0)) as free:
    port = str(free.getsockname()[1])
subprocess.run(["bullec", "tool,loopback", "--bind-port", port, "-o", BLOB], check=True)
with Sandbox(BLOB) as box:
    for _ in range(40):
        job = box.Popen(["sleep", "600"])
        job.terminate()
        assert job.wait() == -signal.SIGTERM
END
}
