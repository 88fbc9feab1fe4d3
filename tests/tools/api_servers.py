"""An API and a company's proxy, for a network namespace that leads nowhere:

    api_servers.py CERTIFICATES DIRECTORY VALUE

The API is on ports 443 and 8443 with TLS, and on 80 and 8080 without. Port 444 has a certificate
that nobody vouches for. Port 22 speaks first and then echoes, as 993 does inside TLS. Port 3128 is
the proxy, which alone can find the names in outer.test. In the directory, requests.json and
proxy.json get a line for each request, and files/ is served to those who have the value.
With $SILENT_DNS, the name server takes queries and answers none.
"""

import base64
import contextlib
import gzip
import json
import os
import socket
import socketserver
import ssl
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, Callable
from urllib.parse import urlsplit

CERTIFICATES, DIRECTORY, VALUE = sys.argv[1:]
PUBLIC = "203.0.113.7"
PROXY_LOGIN = "Basic " + base64.b64encode(b"me@corp:p@ss:w/rd%-of-the-proxy").decode()
released = threading.Event()


def copy(read: Callable[[int], bytes], target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := read(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("do_"):
            raise AttributeError(name)
        return self.serve

    def log_message(self, *_: Any) -> None:
        pass

    def record(self, name: str, **more: Any) -> None:
        entry = {"method": self.command, "path": self.path, "connection": self.client_address[1],
                 **{name.lower(): value for name, value in self.headers.items()}, **more}
        with open(name, "a") as file:
            file.write(json.dumps(entry) + "\n")

    def read_body(self) -> bytes:
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        while self.rfile.readline().strip():
            pass
        return b"".join(chunks)

    def reply(self, status: int, body: bytes, headers: dict[str, str] = {}) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


class Api(Handler):
    def has_value(self) -> bool:
        given = self.headers["Authorization"] or self.headers["X-Api-Key"] or ""
        if given.startswith("Basic "):
            return VALUE in base64.b64decode(given[6:]).decode().split(":")
        return given in (VALUE, f"Bearer {VALUE}")

    def serve(self) -> None:
        self.body = self.read_body()
        self.record("requests.json", body=self.body[:200].decode("latin-1"))
        name = urlsplit(self.path).path.split("/")[1]
        if name not in ("open", "echo", "socket") and not self.has_value():
            return self.reply(401, b"who are you?\n", {"WWW-Authenticate": 'Basic realm="api"'})
        getattr(self, f"serve_{name}", self.serve_open)()

    def serve_open(self) -> None:
        self.reply(200, b"welcome\n")

    def serve_echo(self) -> None:
        text, headers = str(self.headers).encode(), {"Seen": self.headers["Authorization"] or ""}
        if "gzip" in (self.headers["Accept-Encoding"] or ""):
            text, headers["Content-Encoding"] = gzip.compress(text), "gzip"
        self.reply(200, text, headers)

    def serve_mirror(self) -> None:
        self.reply(200, self.body)

    def serve_files(self) -> None:
        self.reply(200, Path(self.path[1:]).read_bytes())

    def serve_stream(self) -> None:
        """The second piece is sent only when the client has shown that it has the first."""
        self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nfirst\r\n")
        released.wait()
        self.wfile.write(b"6\r\nsecond\r\n0\r\n\r\n")

    def serve_release(self) -> None:
        released.set()
        self.serve_open()

    def serve_cut(self) -> None:
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\npartial")
        self.close_connection = True

    def serve_endless(self) -> None:
        with contextlib.suppress(OSError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            while True:
                self.wfile.write(b"more\n")
                time.sleep(0.01)
        Path("abandoned").touch()

    def serve_socket(self) -> None:
        if self.headers["Upgrade"] != "websocket" or self.headers["Connection"] != "Upgrade":
            return self.reply(426, b"")
        self.wfile.write(b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                         b"Connection: Upgrade\r\n\r\n")
        copy(self.rfile.read1, self.connection)
        self.close_connection = True

    def serve_git(self) -> None:
        url = urlsplit(self.path)
        variables = {"GIT_PROJECT_ROOT": DIRECTORY, "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "me",
                     "REQUEST_METHOD": self.command, "PATH_INFO": url.path,
                     "QUERY_STRING": url.query, "CONTENT_TYPE": self.headers["Content-Type"] or ""}
        output = subprocess.check_output(["git", "http-backend"], input=self.body,
                                         env={**os.environ, **variables})
        head, body = output.split(b"\r\n\r\n", 1)
        self.reply(200, body, dict(line.split(": ", 1) for line in head.decode().split("\r\n")))


class Proxy(Handler):
    """As most do, it makes no tunnel to port 80 unless it is told to, and it keeps its connections
    open whatever the client asks."""

    def serve(self) -> None:
        self.record("proxy.json")
        url = urlsplit(f"//{self.path}" if self.command == "CONNECT" else self.path)
        if self.headers["Proxy-Authorization"] != PROXY_LOGIN:
            return self.reply(407, str(self.headers).encode(), {"Proxy-Authenticate": "Basic"})
        if url.hostname == "blocked.outer.test" or (
                self.command == "CONNECT" and url.port == 80 and not os.path.exists("tunnel-80")):
            self.close_connection = False
            return self.reply(403, str(self.headers).encode())
        with socket.create_connection((PUBLIC, url.port or 80)) as server:
            self.tunnel(server) if self.command == "CONNECT" else self.forward(server, url.path)

    def tunnel(self, server: socket.socket) -> None:
        self.wfile.write(b"HTTP/1.0 200 Connection established\r\nVia: company\r\n\r\n")
        threading.Thread(target=copy, args=(self.rfile.read1, server)).start()
        copy(server.recv, self.connection)
        self.close_connection = True

    def forward(self, server: socket.socket, path: str) -> None:
        body = self.read_body()
        for name in ("Proxy-Authorization", "Connection", "Transfer-Encoding", "Content-Length"):
            del self.headers[name]
        fields = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
        server.sendall(f"{self.command} {path} HTTP/1.1\r\n{fields}Connection: close\r\n"
                       f"Content-Length: {len(body)}\r\n\r\n".encode() + body)
        self.wfile.write(server.makefile("rb").read())
        self.close_connection = False


def greet(peer: socket.socket, *_: Any) -> None:
    peer.sendall(b"hello\n")
    copy(peer.recv, peer)


class Server(socketserver.ThreadingTCPServer):
    request_queue_size = 128

    def handle_error(self, *_: Any) -> None:
        if not isinstance(sys.exc_info()[1], (OSError, ValueError)):
            super().handle_error(*_)


def main() -> None:
    os.chdir(DIRECTORY)
    for port, handler, certificate in [(80, Api, ""), (8080, Api, ""), (443, Api, "server"),
                                       (8443, Api, "server"), (444, Api, "stranger"),
                                       (22, greet, ""), (993, greet, "server"), (3128, Proxy, "")]:
        server = Server(("", port), handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(f"{CERTIFICATES}/{certificate}.pem")
            server.socket = context.wrap_socket(server.socket, server_side=True,
                                                do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever).start()
    with socket.socket(type=socket.SOCK_DGRAM) as silent:
        if os.environ.get("SILENT_DNS"):
            silent.bind(("127.0.0.1", 53))
        print("ready", flush=True)
        threading.Event().wait()


main()
