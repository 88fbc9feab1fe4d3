"""What ordinary clients cannot be made to do to the proxy: proxy_client.py FUNCTION.

It runs in the sandbox, against servers.py.
"""

import os
import socket
import sys
import threading


def send(data):
    port = int(os.environ["http_proxy"].split(":")[2])
    peer = socket.create_connection(("127.0.0.1", port), timeout=60)
    peer.sendall(data)
    return peer


def tunnel(port, early=b""):
    peer = send(b"CONNECT one.test:%d HTTP/1.1\r\n\r\n" % port + early)
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        head += peer.recv(1) or sys.exit(f"cut short: {head}")
    assert head.startswith(b"HTTP/1.1 200"), head
    return peer


def rest(peer):
    return peer.makefile("rb").read()


def malformed():
    bystander, silent = tunnel(7), send(b"CONN")
    for request in [b"\0\xff\n", b"GET / HTTP/1.1\r\n\r\n", b"CONNECT one.test:7 HTTP/1.1\n\n",
                    b"CONNECT one.test:7 HTTP/1.1\r\nA: \0\r\n\r\n", b"A" * 20000,
                    b"GET http://one.test/ HTTP/1.1\r\n" + b"A: b\r\n" * 5000 + b"\r\n"]:
        print(rest(send(request)).split()[1].decode())
    silent.close()
    for peer in bystander, tunnel(7):
        peer.sendall(b"x")
        assert peer.recv(1) == b"x"


def half_closed():
    peer = tunnel(8, early=b"12345")
    peer.sendall(b"678")
    peer.shutdown(socket.SHUT_WR)
    print(rest(peer).decode())


def large():
    peer, data = tunnel(7), os.urandom(32 << 20)
    threading.Thread(target=lambda: (peer.sendall(data), peer.shutdown(socket.SHUT_WR))).start()
    print(rest(peer) == data)


def broken():
    peer = tunnel(9, early=b"x")
    print(peer.recv(7).decode())
    try:
        peer.recv(1)
    except ConnectionResetError:
        print("reset")


def abandoned():
    for _ in range(20):
        with tunnel(7) as peer:
            peer.sendall(bytes(100000))
    half_closed()


def forsaken():
    first = tunnel(10)
    first.shutdown(socket.SHUT_WR)
    for _ in range(2100):
        tunnel(10).close()
    half_closed()
    try:
        first.recv(1)
    except ConnectionResetError:
        print("reset")


def ask(query, kind=socket.SOCK_DGRAM):
    peer = socket.socket(type=kind)
    peer.settimeout(60)
    peer.connect(("127.0.0.1", 53))
    peer.send(query)
    return peer


def malformed_queries():
    head, tail = b"\0\1\1\0\0\1" + bytes(6), b"\0\0\1\0\1"
    good = head + b"\3one\4test" + tail
    bad = [b"\0", head, good[:-1], head + b"\xc0\x0c" + tail, head + b"\1a" * 200 + tail,
           good + bytes(5000), good[:2] + b"\x80" + good[3:], good[:5] + b"\2" + good[6:]]
    peer = ask(bad[0])
    for query in [*bad, b"\0\2" + good[2:]]:
        peer.send(query)
    print("first answer:", peer.recv(512)[1])
    print("a dot in a label:", ask(head + b"\x08one.test" + tail).recv(512)[3] & 15)
    for query in bad:
        with ask(len(query).to_bytes(2, "big") + query, socket.SOCK_STREAM) as stream:
            try:
                assert not rest(stream)
            except ConnectionResetError:
                pass
    print(socket.gethostbyname("a.dns.test"))


globals()[sys.argv[1]]()
