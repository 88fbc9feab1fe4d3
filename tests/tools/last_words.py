"""A command that sends and exits at once, and a receiver that is slow to read.

    last_words.py receive PORT [CERTIFICATE] -- COMMAND...   listens, and runs the command
    last_words.py fetch PORT -- COMMAND...                   runs it, and connects to its port
    last_words.py ignore PORT -- COMMAND...                  listens, and reads only after its end
    last_words.py send direct|tunnel|plain|tls HOST PORT
    last_words.py serve PORT

The sender prints how much of its body the kernel took, and the receiver how much of it came.
"""

import contextlib
import os
import select
import socket
import ssl
import subprocess
import sys
import time

BODY = b"\0" * 16384
WOULD_BLOCK = (BlockingIOError, ssl.SSLWantWriteError)


def fill(peer, head=b""):
    """Sends until every buffer on the way is full."""
    peer.sendall(head)
    peer.setblocking(False)
    size = 0
    with contextlib.suppress(*WOULD_BLOCK):
        while select.select([], [peer], [], 0.05)[1]:
            size += peer.send(BODY)
    print(size, flush=True)
    os._exit(0)


def send(way, host, port):
    address = (host, int(port))
    if way in ("tunnel", "plain"):
        address = ("127.0.0.1", int(os.environ["http_proxy"].split(":")[2]))
    peer = socket.create_connection(address)
    if way == "tunnel":
        peer.sendall(f"CONNECT {host}:{port} HTTP/1.1\r\n\r\n".encode())
        peer.recv(100)
    if way == "tls":
        context = ssl.create_default_context()
        # TLS 1.3 would leave tickets unread, and the kernel then discards what is unsent.
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        peer = context.wrap_socket(peer, server_hostname=host)
    target = f"http://{host}:{port}/" if way == "plain" else "/"
    fill(peer, f"PUT {target} HTTP/1.1\r\nHost: {host}:{port}\r\n"
               "Content-Length: 999999999\r\n\r\n".encode())


def serve(port):
    listener = socket.create_server(("127.0.0.1", int(port)))
    print(flush=True)
    fill(listener.accept()[0])


def count(peer):
    size = 0
    try:
        while data := peer.recv(1 << 20):
            size += data.count(0)
    except ConnectionResetError:
        return "reset"
    return size


def run_beside(role, port, *rest):
    address = ("127.0.0.1", int(port))
    listener = None if role == "fetch" else socket.create_server(("", address[1]))
    command = subprocess.Popen(rest[rest.index("--") + 1:], stdout=subprocess.PIPE, text=True)
    if listener:
        listener.settimeout(30)
        peer = listener.accept()[0]
    else:
        command.stdout.readline()
        peer = socket.create_connection(address)
    if rest[0] != "--":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(rest[0])
        peer = context.wrap_socket(peer, server_side=True)
    sent = int(command.stdout.readline())
    if role == "ignore":
        command.wait()
    else:
        time.sleep(0.1)
    came = count(peer)
    print("whole" if came == sent > 0 else came if came == "reset" else f"{came} of {sent}")
    sys.exit(command.wait())


if sys.argv[1] in ("send", "serve"):
    globals()[sys.argv[1]](*sys.argv[2:])
else:
    run_beside(*sys.argv[1:])
