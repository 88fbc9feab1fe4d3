#!/usr/bin/env bats
# The Python module behaves as subprocess does.

load ../helpers
load library

@test "run gives what subprocess.run gives" {
    jobs_blob
    in_python <<'END'
import subprocess
both = ["sh", "-c", "echo out; echo err >&2; exit 3"]
with Sandbox(BLOB) as box:
    for args, options in [
        (both, {"capture_output": True}), (both, {"stdout": PIPE, "stderr": bulle.STDOUT}),
        (both, {"stdout": bulle.DEVNULL, "stderr": PIPE, "text": True}),
        (["cat"], {"input": b"x" * 3000000, "capture_output": True}),
        (["true"], {"input": b"x" * 3000000}), (["cat"], {"input": b"", "stdout": PIPE}),
        (["cat"], {"input": "é\r\n", "stdout": PIPE, "encoding": "latin-1"}),
        ([b"echo", b"\xff", Path("a b"), ""], {"stdout": PIPE}), (Path("/bin/true"), {}),
        ("echo $TZ; pwd", {"shell": True, "env": {"TZ": "UTC"}, "cwd": b"/usr", "stdout": PIPE}),
        (["sh", "-c", "kill -TERM $$"], {}), (["sh", "-c", "kill -TERM $$"], {"timeout": 60}),
    ]:
        ours, theirs = box.run(args, **options), subprocess.run(args, **options)
        assert vars(theirs).items() <= vars(ours).items(), (args, ours.returncode, ours.stderr)
    assert isinstance(ours, subprocess.CompletedProcess) and ours.status.peak_memory_bytes > 0
    for kind, args, options in [
        (subprocess.CalledProcessError, ["false"], {"check": True}),
        (FileNotFoundError, ["no-such-command"], {}), (PermissionError, ["/etc/passwd"], {}),
        (ValueError, ["echo", "a\0b"], {}), (ValueError, ["true"], {"env": {"A=B": ""}}),
        (ValueError, ["true"], {"capture_output": True, "stdout": PIPE}),
        (TypeError, ["cat"], {"input": "text"}),
    ]:
        for run in box.run, subprocess.run:
            with raises(kind, ""):
                run(args, **options)
with raises(SandboxError, "closed"):
    box.run(["true"])
END
}

@test "the stored command, the workspace and the digest" {
    bullec tool -o "$BLOB" -- pwd
    in_python "$(sha256sum "$BLOB" | cut -c -64)" <<'END'
with Sandbox(os.fsencode(BLOB), workspace=TOP / "outside", digest=sys.argv[1]) as box:
    assert box.digest == sys.argv[1]
    assert box.run(stdout=PIPE, text=True).stdout == f"{TOP}/outside\n"
END
}

@test "a timeout raises TimeoutExpired, whoever set it" {
    bullec tool --timeout 100ms -o "$TOP/timed"
    bullec tool --timeout 2s -o "$TOP/shared"
    jobs_blob
    in_python <<'END'
for blob, session, timeout in (BLOB, False, 0.1), (BLOB, True, 0.1), (TOP / "timed", False, None):
    with Sandbox(blob, session=session) as box, raises(bulle.TimeoutExpired, "timed out"):
        box.run(["sleep", "600"], timeout=timeout)
with warns(bulle.SandboxWarning, "timed out"), Sandbox(TOP / "shared", session=True) as box:
    with raises(bulle.TimeoutExpired, "timed out"):
        box.run("trap 'exit 0' TERM; sleep 600 & wait", shell=True)
END
}

@test "Popen polls, signals, and carries on after a timeout" {
    jobs_blob
    in_python <<'END'
with Sandbox(BLOB) as box:
    for limit in None, 60:
        with box.Popen("echo $$; touch ready; exec sleep 600", shell=True, stdout=PIPE, time_limit=limit) as job:
            eventually(Path("ready").exists)
            with raises(bulle.TimeoutExpired, "") as caught:
                job.communicate(timeout=0.2)
            command = int(caught.exception.output)
            job.send_signal(signal.SIGSTOP)
            eventually(lambda: state_of(outside_id(command)) == "T")
            job.send_signal(signal.SIGCONT)
            assert job.poll() is None
            job.terminate()
            assert job.communicate() == (b"%d\n" % command, None) and job.returncode == -signal.SIGTERM
        os.remove("ready")
    box.Popen("sleep 0.1; touch unwatched", shell=True)
    eventually(Path("unwatched").exists)
END
}

@test "KeyboardInterrupt ends the job" {
    jobs_blob
    in_python <<'END'
import threading
def interrupt():
    eventually(Path("ready").exists)
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
with Sandbox(BLOB) as box:
    threading.Thread(target=interrupt).start()
    with raises(KeyboardInterrupt, ""):
        box.run("sleep 0.2; echo $$ >pid; touch ready; exec sleep 600", shell=True)
    assert not state_of(int(Path("pid").read_text()))
END
}

@test "threads share a sandbox and a job, leak nothing, and get an error when it is closed" {
    jobs_blob
    in_python <<'END'
from concurrent.futures import ThreadPoolExecutor
def until_closed(_):
    with raises(SandboxError, ""):
        while True:
            box.run(["true"])
before = os.listdir("/proc/self/fd")
with ThreadPoolExecutor(8) as pool, Sandbox(BLOB) as box:
    numbers = [str(number) for number in range(200)]
    assert list(pool.map(lambda number: output(box, "cat", input=number), numbers)) == numbers
    job = box.Popen("sleep 0.1; exit 9", shell=True)
    assert list(pool.map(job.wait, [None] * 8)) == [9] * 8
    results = pool.map(until_closed, range(8))
    time.sleep(0.05)
list(results)
import gc
gc.collect()
assert os.listdir("/proc/self/fd") == before
END
}

@test "closing issues the warnings of a job that nobody waits for, and a forked child takes none" {
    needs_namespaces
    jobs_blob --protect '?.envrc'
    in_python <<'END'
box = Sandbox(BLOB)
ended = box.Popen("exit 7", shell=True)
eventually(lambda: not state_of(ended.pid))
server, _ = waiting(box, "touch .envrc; echo")
if not (child := os.fork()):
    box.close()
    os._exit(0)
assert os.waitpid(child, 0)[1] == 0
with warns(bulle.SandboxWarning, ".envrc appeared"):
    box.close()
assert ended.wait() == 7
with server:
    assert server.wait() == -signal.SIGKILL
END
}

@test "any true value turns an option on, and no other option" {
    jobs_blob
    cp "$BLOB" rewritable.blob
    in_python <<'END'
with raises(SandboxError, "can widen|--strict"):
    Sandbox("rewritable.blob", strict=2)
with warns(bulle.SandboxWarning, "rewrite"):
    Sandbox("rewritable.blob", strict=None).close()
END
}
