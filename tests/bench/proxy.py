"""A loopback server, and a client that is run both bare and in a sandbox. See proxy.bash."""

import os
import re
import socket
import ssl
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

CONNECTIONS, MEBIBYTES, ROUNDS, REQUESTS = 500, 1024, 9, 1000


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


def answer_requests(peer, expected):
    with peer:
        while request := peer.recv(4096):
            status = b"200 OK" if expected in request else b"401 Unauthorized"
            peer.sendall(b"HTTP/1.1 %s\r\nContent-Length: 3\r\n\r\nok\n" % status)


def serve_tls(listener):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    while True:
        peer = listener.accept()[0]
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threading.Thread(target=answer_requests, daemon=True, args=[
            context.wrap_socket(peer, server_side=True), os.environb[b"BENCH_TOKEN"]]).start()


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


def ask(peer):
    start = time.perf_counter()
    peer.sendall(b"GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer %s\r\n\r\n"
                 % os.environb[b"BENCH_TOKEN"])
    assert re.fullmatch(rb"HTTP/1.1 200.*ok\n", peer.recv(4096), re.DOTALL)
    return time.perf_counter() - start


def connect_with_tls(port, count):
    context = ssl.create_default_context()
    return [context.wrap_socket(connect(port), server_hostname="127.0.0.1") for _ in range(count)]


def hold_with_tls(port):
    peers = connect_with_tls(port, CONNECTIONS)
    for peer in peers:
        ask(peer)
    print(flush=True)
    sys.stdin.read()


def request(port):
    peer, = connect_with_tls(port, 1)
    print(statistics.median(ask(peer) for _ in range(REQUESTS)) * 1000)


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


def start_server(target):
    listener = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=target, args=[listener], daemon=True).start()
    return str(listener.getsockname()[1])


def memory_while(command):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as front:
        assert front.stdout.readline()
        return proxy_memory(front.pid)


def medians(*commands):
    unproxied = {name: os.environ[name] for name in ("HOME", "SSL_CERT_FILE", "BENCH_TOKEN")}
    rounds = [[float(subprocess.check_output(command, env=unproxied)) for command in commands]
              for _ in range(ROUNDS)]
    return map(statistics.median, zip(*rounds))


def measure(bulle):
    port, tls_port = start_server(serve), start_server(serve_tls)
    bare = [sys.executable, "proxy.py"]
    listed = [bulle, "tool", "--allow-host", f"127.0.0.1:{port}", "--", *bare]
    secret = [bulle, "tool", "--secret", f"BENCH_TOKEN@127.0.0.1:{tls_port}", "--", *bare]
    print(f"  {CONNECTIONS} connections held: {memory_while([*listed, 'hold', port]):.1f} MiB at "
          f"most, or {memory_while([*secret, 'hold_with_tls', tls_port]):.1f} with a secret")
    direct, proxied = medians([*bare, "download", port], [*listed, "download", port])
    print(f"  direct {direct:.0f} MiB/s, proxied {proxied:.0f} MiB/s: {proxied / direct:.2f}x")
    direct, proxied = medians([*bare, "request", tls_port], [*secret, "request", tls_port])
    print(f"  a kept-alive request: direct {direct:.3f} ms, with a secret {proxied:.3f} ms")


{"measure": measure, "hold": hold, "hold_with_tls": hold_with_tls, "download": download,
 "request": request}[sys.argv[1]](sys.argv[2])
