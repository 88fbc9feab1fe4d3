"""What ordinary tools cannot be made to send: api_client.py CASE [URL]. See api_servers.py.

It connects to the URL's host directly, or through a tunnel of the proxy if $TUNNEL is set.
"""

import os
import re
import socket
import ssl
import sys
from urllib.parse import urlsplit

URL = urlsplit(sys.argv[2] if sys.argv[2:] else "https://api.test")
PORT = URL.port or (443 if URL.scheme == "https" else 80)
HOST = f"Host: {URL.netloc}\r\n"
BEARER = f"Authorization: Bearer {os.environ.get('TOKEN')}\r\n"


def connect_to_proxy() -> socket.socket:
    proxy = urlsplit(os.environ["http_proxy"])
    return socket.create_connection((proxy.hostname, proxy.port), timeout=20)


def connect() -> socket.socket:
    if os.environ.get("TUNNEL"):
        peer = connect_to_proxy()
        peer.sendall(f"CONNECT {URL.hostname}:{PORT} HTTP/1.1\r\n\r\n".encode())
        assert " 200 " in read_until(peer, "\r\n\r\n")
    else:
        peer = socket.create_connection((URL.hostname, PORT), timeout=20)
    if URL.scheme != "https":
        return peer
    context = ssl.create_default_context()
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    return context.wrap_socket(peer, server_hostname=URL.hostname)


def read_until(peer: socket.socket, end: str) -> str:
    text = ""
    while not text.endswith(end) and (byte := peer.recv(1)):
        text += byte.decode("latin-1")
    return text


def statuses(peer: socket.socket, text: str) -> str:
    peer.sendall(text.encode())
    return " ".join(re.findall(r"HTTP/1\.[01] (\d+)", read_until(peer, "\0")))


def pipelined() -> None:
    """The second request's body looks like a request, and must get no value."""
    inner = f"GET /inner HTTP/1.1\r\n{HOST}{BEARER}\r\n"
    print(statuses(connect(), (
        f"HEAD /1 HTTP/1.1\r\n{HOST}{BEARER}\r\n"
        f"POST /2 HTTP/1.1\r\n{HOST}{BEARER}Content-Length: {len(inner)}\r\n\r\n{inner}"
        f"POST /3 HTTP/1.1\r\n{HOST}{BEARER}Transfer-Encoding: chunked\r\n\r\n"
        f"{len(inner):x};note=1\r\n{inner}\r\n0\r\n\r\n"
        f"GET /4 HTTP/1.1\r\nHost: other.test\r\n{BEARER}\r\n"
        f"GET https://other.test/5 HTTP/1.1\r\n{HOST}{BEARER}\r\n"
        f"GET /6 HTTP/1.1\r\n{HOST}{BEARER}Connection: close\r\n\r\n")))


def malformed() -> None:
    for fields in ["Content-Length: 1\r\nTransfer-Encoding: chunked\r\n", "Content-Length: +1\r\n",
                   "Content-Length: 1\r\nContent-Length: 2\r\n", "Host: other.test\r\n",
                   "Transfer-Encoding: gzip, chunked\r\n", "A: b\r\n folded\r\n", "A : b\r\n",
                   "A: b\nC: d\r\n", f"A: {'b' * 70000}\r\n",
                   "Transfer-Encoding: chunked\r\n\r\n0x1\r\n"]:
        print(statuses(connect(), f"POST /bad HTTP/1.1\r\n{HOST}{BEARER}{fields}\r\n"), end=" ")
    print(statuses(connect(), f"GET /good HTTP/1.1\r\n{HOST}{BEARER}Connection: close\r\n\r\n"))


def stream() -> None:
    peer = connect()
    peer.sendall(f"GET /stream HTTP/1.1\r\n{HOST}{BEARER}\r\n".encode())
    print(read_until(peer, "first")[-5:])
    statuses(connect(), f"GET /release HTTP/1.1\r\n{HOST}{BEARER}Connection: close\r\n\r\n")
    print(read_until(peer, "second")[-6:])


def upgrade(peer: socket.socket, target: str) -> None:
    """What follows an upgrade is not HTTP, however it looks."""
    peer.sendall(f"GET {target} HTTP/1.1\r\n{HOST}{BEARER}Upgrade: websocket\r\n"
                 "Connection: Upgrade\r\n\r\n".encode())
    print(read_until(peer, "\r\n\r\n").split()[1], end=" ")
    frame = f"GET / HTTP/1.1\r\n{HOST}{BEARER}\r\n"
    peer.sendall(frame.encode())
    print(read_until(peer, "\r\n\r\n") == frame)


def greeting() -> None:
    peer = connect()
    print(read_until(peer, "\n"), end="")
    peer.sendall(b"a reply\n")
    print(read_until(peer, "\n"), end="")


def second_host() -> None:
    """A request for an unlisted host follows one for a listed host."""
    first = f"GET {URL.geturl()}/open HTTP/1.1\r\n{HOST}\r\n"
    second = "GET http://unlisted.outer.test/open HTTP/1.1\r\nHost: unlisted.outer.test\r\n\r\n"
    print(statuses(connect_to_proxy(), first + second))
    peer = connect()
    print(statuses(peer, first + second + second.replace("http://unlisted.outer.test", "")))


{"pipelined": pipelined, "malformed": malformed, "stream": stream, "greeting": greeting,
 "second_host": second_host, "upgrade": lambda: upgrade(connect(), "/socket"),
 "upgrade_by_proxy": lambda: upgrade(connect_to_proxy(), f"{URL.geturl()}/socket")}[sys.argv[1]]()
