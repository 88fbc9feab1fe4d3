"""Servers for a network namespace that leads nowhere: servers.py DIRECTORY.

Ports 80 and 81 serve the directory, 86 does over IPv6, and 443 does with TLS if it holds tls.pem.
Port 7 echoes, 8 answers once its input has ended, and 9 answers and then resets, and 10 stays
silent. DNS on port 53 knows the names in dns.test. The files asked and contacted, in the
directory, log lookups and HTTP connections.
"""

import http.server
import os
import resource
import socket
import socketserver
import ssl
import struct
import sys
import threading

PUBLIC = "203.0.113.7"


def log(name, line):
    with open(name, "a") as file:
        print(line, file=file)


class Files(http.server.SimpleHTTPRequestHandler):
    def handle(self):
        log("contacted", self.request.getsockname()[0])
        super().handle()


def echo(peer, *_):
    while data := peer.recv(1 << 16):
        peer.sendall(data)


def count(peer, *_):
    peer.sendall(b"%d bytes" % len(peer.makefile("rb").read()))


def reset(peer, *_):
    peer.recv(1)
    peer.sendall(b"partial")
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    peer.close()


def hold_in_silence():
    listener, held = socket.create_server(("", 10)), []
    while True:
        held.append(listener.accept())


def dns_reply(query):
    name = query[12:query.index(0, 12) + 1]
    question = query[12:12 + len(name) + 4]
    log("asked", name)
    known = name.endswith(b"\3dns\4test\0")
    found = known and question.endswith(b"\0\1\0\1")
    head = query[:2] + struct.pack(">5H", 0x8180 if known else 0x8183, 1, found, 0, 0)
    record = struct.pack(">3HIH", 0xC00C, 1, 1, 0, 4) + socket.inet_aton(PUBLIC)
    return head + question + found * record


def dns_stream(peer, *_):
    while size := peer.recv(2, socket.MSG_WAITALL):
        reply = dns_reply(peer.recv(int.from_bytes(size, "big"), socket.MSG_WAITALL))
        peer.sendall(struct.pack(">H", len(reply)) + reply)


def dns_datagram(request, client, _):
    request[1].sendto(dns_reply(request[0]), client)


class OverSix(socketserver.ThreadingTCPServer):
    address_family = socket.AF_INET6


def main():
    os.chdir(sys.argv[1])
    handlers = {7: echo, 8: count, 9: reset, 53: dns_stream, 80: Files, 81: Files, 443: Files}
    servers = {port: socketserver.ThreadingTCPServer(("", port), handler)
               for port, handler in handlers.items()}
    if os.path.exists("/proc/net/if_inet6"):
        servers[86] = OverSix(("::", 86), Files)
    if os.path.exists("tls.pem"):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain("tls.pem")
        servers[443].socket = context.wrap_socket(servers[443].socket, server_side=True)
    for server in [*servers.values(), socketserver.UDPServer(("127.0.0.1", 53), dns_datagram)]:
        threading.Thread(target=server.serve_forever).start()
    resource.setrlimit(resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE)[1:] * 2)
    threading.Thread(target=hold_in_silence).start()
    print("ready", flush=True)
    threading.Event().wait()


main()
