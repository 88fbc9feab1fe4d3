"""A loopback server, and a client that is run both bare and in a sandbox. See proxy.bash."""

import os
import re
import socket
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

CONNECTIONS, MEBIBYTES, ROUNDS = 500, 1024, 9


def serve(listener):
    held, block = [], bytes(1 << 20)
    while True:
        peer, _ = listener.accept()
        if peer.recv(1) == b"h":
            peer.sendall(b"h")
            held.append(peer)
            continue
        with peer:
            for _ in range(MEBIBYTES):
                peer.sendall(block)


def connect(port):
    proxy = os.environ.get("http_proxy")
    peer = socket.create_connection(("127.0.0.1", int(proxy.split(":")[2] if proxy else port)))
    if proxy:
        peer.sendall(f"CONNECT 127.0.0.1:{port} HTTP/1.1\r\n\r\n".encode())
        assert b" 200 " in peer.recv(100)
    return peer


def hold(port):
    peers = []
    for _ in range(CONNECTIONS):
        peers.append(connect(port))
        peers[-1].sendall(b"h")
        assert peers[-1].recv(1) == b"h"
    print(flush=True)
    sys.stdin.read()


def download(port):
    peer, room, total, start = connect(port), bytearray(1 << 20), 0, time.monotonic()
    peer.sendall(b"d")
    while size := peer.recv_into(room):
        total += size
    assert total == MEBIBYTES << 20
    print(MEBIBYTES / (time.monotonic() - start))


def proxy_memory(front):
    children = subprocess.check_output(["pgrep", "-P", str(front)], text=True).split()
    proxy, = [child for child in children if len(os.listdir(f"/proc/{child}/task")) > CONNECTIONS]
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{proxy}/status").read_text())[1]) / 1024


def measure(bulle):
    listener = socket.create_server(("127.0.0.1", 0))
    port = str(listener.getsockname()[1])
    threading.Thread(target=serve, args=[listener], daemon=True).start()
    bare = [sys.executable, "proxy.py"]
    boxed = [bulle, "tool", "--allow-host", f"127.0.0.1:{port}", "--", *bare]
    with subprocess.Popen([*boxed, "hold", port], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as front:
        assert front.stdout.readline()
        print(f"  {CONNECTIONS} connections held: {proxy_memory(front.pid):.1f} MiB at most")
    unproxied = {"HOME": os.environ["HOME"]}
    rounds = [[float(subprocess.check_output([*command, "download", port], env=unproxied))
               for command in (bare, boxed)] for _ in range(ROUNDS)]
    direct, proxied = map(statistics.median, zip(*rounds))
    print(f"  direct {direct:.0f} MiB/s, proxied {proxied:.0f} MiB/s: {proxied / direct:.2f}x")


{"measure": measure, "hold": hold, "download": download}[sys.argv[1]](sys.argv[2])
