#!/usr/bin/env bats
# libbulle: its errors, its callers, the blobs that it takes, and what it leaves behind.

load ../helpers
load library

@test "a mistake in C is an error with its cause, and nothing starts" {
    jobs_blob
    works library-user mistakes "$BLOB"
    prints_exactly '2 no blob is named
2 set the structure'\''s member "size" to its sizeof
2 a member is set that this libbulle does not know
2 a flag is set that this libbulle does not know
3 cannot run /missing/bulle-supervisor: No such file or directory
2 a job takes at most 67 descriptors, with numbers from 0 to 1000000
5 the sandbox has ended, so the command was not started'
    says_nothing
    [[ ! -e started ]]
}

@test "bad input is an error with its cause, the command never starts, and the next one does" {
    jobs_blob
    ln -s "$OUTSIDE" "$TOP/jobs/link"
    head -c 200 "$BLOB" >"$TOP/cut"
    works in_python <<'END'
for blob, options, message in [(TOP / "cut", {}, "cut: "), (TOP / "none", {}, "cannot open"),
                               (BLOB, {"digest": "0" * 64}, "not the pinned blob"),
                               (BLOB, {"params": {"in": JOBS}}, "given with each job")]:
    with raises(SandboxError, message):
        Sandbox(blob, **options)
with Sandbox(BLOB) as box:
    for timeout in None, 60:
        for options, message in [({"params": {"other": JOBS}}, "no such parameter"),
                                 ({"params": {"in": TOP / "outside"}}, "outside the parameter's bound"),
                                 ({"params": {"in": JOBS / ".." / "outside"}}, r'"\.\."'),
                                 ({"params": {"in": JOBS / "link"}}, "symlink"),
                                 ({"params": {"in": JOBS / "none"}}, "No such file"),
                                 ({"pass_fds": [77]}, "descriptor 77 is not open"),
                                 ({"cwd": "none"}, "cannot start in")]:
            with raises(SandboxError, message):
                box.run(["touch", Path("started").absolute()], timeout=timeout, **options)
    assert box.run("exit 4", shell=True).returncode == 4
END
    says_nothing
    [[ ! -e started ]]
}

@test "a named session can be joined, and is an error once it has ended" {
    bulle session start shared tool
    in_python <<'END'
import subprocess
try:
    with Sandbox.attach("shared") as box:
        output(box, "echo kept >$TMP/file")
    box = Sandbox.attach("shared")
    assert output(box, "cat $TMP/file") == "kept"
finally:
    subprocess.run(["bulle", "session", "stop", "shared"], check=True)
with raises(SandboxError, "has ended"):
    box.run(["touch", "started"])
with raises(SandboxError, "no session shared"):
    Sandbox.attach("shared")
END
    [[ ! -e started ]]
}

@test "a caller may ignore SIGCHLD, close its streams, have few descriptors, adopt orphans and fork" {
    jobs_blob
    works library-user awkward "$BLOB"
}

@test "a launcher that runs out of descriptors refuses jobs, and recovers" {
    jobs_blob
    ulimit -n 100
    in_python <<'END'
with Sandbox(BLOB) as box:
    running = []
    with raises(SandboxError, "descriptors|open files"):
        while True:
            running.append(box.Popen(["sleep", "600"]))
    for job in running:
        job.kill()
        assert job.wait() == -signal.SIGKILL
    assert running and output(box, "echo again") == "again"
END
}

@test "launches from 8 threads leave no descriptor, process, memory or directory" {
    [[ -e /proc/thread-self/children ]] || skip "this kernel does not list a process's children"
    (($("$PROBE" abi) >= 6)) || skip "before Landlock ABI 6 a session has other process ids"
    jobs_blob
    works library-user many jobs "$BLOB" "$TOP/jobs/one" 3000
    works library-user many session "$BLOB" "" 1500
    [[ -z $(find "$TMPDIR" -path '*/fresh/*') ]]
}

@test "one job takes 10,000 paths, each of them literal" {
    jobs_blob
    in_python <<'END'
paths = [JOBS / f"{number},$HOME *" for number in range(10001)]
for path in paths:
    path.touch()
with Sandbox(BLOB) as box:
    for timeout in None, 60:
        given = {"params": {"in": paths[1:]}, "timeout": timeout}
        output(box, 'cat "$0" "$1"', paths[1], paths[-1], **given)
        denied(box, 'cat "$0"', paths[0], **given)
END
}

@test "a blob with more rules than there are descriptors is enforced" {
    mkdir "$TOP/many"
    (cd "$TOP/many" && touch {1..3000}.in other)
    bullec tool --ro "$TOP/many/*.in" -o "$BLOB"
    ulimit -n 256
    in_python <<'END'
with Sandbox(BLOB) as box:
    output(box, 'cat "$0"', TOP / "many/3000.in")
    denied(box, 'cat "$0"', TOP / "many/other")
END
}

@test "a hole holds, and the warning about one that appeared reaches the caller" {
    needs_namespaces
    touch kept
    bullec tool --protect "$WORK/kept" --protect "?$WORK/later" -o "$BLOB"
    in_python <<'END'
for session in False, True:
    with warns(bulle.SandboxWarning, "later appeared during the run"):
        with Sandbox(BLOB, session=session) as box:
            assert "Read-only" in sh(box, "touch kept").stderr
            assert sh(box, "touch later", check=True).stderr == ""
    os.remove("later")
END
}

@test "a job hears of refused hosts, and its environment does not steer the proxy" {
    needs curl
    needs_namespaces
    serve "$OUTSIDE"
    bullec tool --allow-host "127.0.0.1:$PORT" --allow-host api.test --secret TOKEN@api.test -o "$BLOB"
    TOKEN=made-up-value in_python <<'END'
for session in False, True:
    with Sandbox(BLOB, session=session) as box:
        assert output(box, f"curl -sf http://127.0.0.1:{os.environ['PORT']}/file") == "secret"
        assert [denial[:2] for denial in sh(box, "curl -s http://127.0.0.1:1 -x $HTTP_PROXY --noproxy ''").denials] == [("127.0.0.1", 1)]
        assert output(box, "echo $TOKEN").startswith("bulle_secret_")
with Sandbox(BLOB) as box:
    assert sh(box, ":", env={"TOKEN": "another-value", "SSL_CERT_DIR": "/none"}, check=True).stderr == ""
    with raises(SandboxError, "TOKEN: that variable is not set"):
        box.run(["true"], env={})
END
    TOKEN=another-value SSL_CERT_DIR=/none works bulle-exec "$BLOB" -- true
    says "SSL_CERT_DIR names /none"
}

@test "a job with a secret leaves no file of certificates, if it is refused, killed or still running" {
    needs_namespaces
    bullec tool --secret TOKEN@api.test -o "$BLOB"
    TOKEN=made-up-value in_python <<'END'
def trust_files():
    return list(TOP.rglob("bulle-trust-*"))

with Sandbox(BLOB) as box:
    killed, running = (box.Popen(["sleep", "600"]) for _ in range(2))
    assert len(trust_files()) == 2
    killed.kill()
    killed.wait()
    assert len(trust_files()) == 1
    with raises(bulle.CommandNotFound, "missing"):
        box.run(["missing"])
eventually(lambda: not trust_files())
END
}
