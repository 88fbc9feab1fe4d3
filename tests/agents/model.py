"""A model on loopback that asks for the tool calls of a script in order, and keeps the results."""

import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import protocols

PORT = 8100
URL = f"http://127.0.0.1:{PORT}"
KEY = "made-up-key-for-the-scripted-model"
# A full-screen interface redraws only the cells that changed, which could split a longer word.
LAST_WORD = "Ω"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        protocol = protocols.BY_PATH.get(self.path.split("?")[0])
        if not protocol:
            return self.send_error(404)
        if KEY not in self.headers.get("X-Api-Key", "") + self.headers.get("Authorization", ""):
            return self.send_error(401)
        events = self.server.reply(protocol, body.decode())
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


class Model(ThreadingHTTPServer):
    def __init__(self, certificate=None):
        """With a file that holds a certificate and its key, it speaks TLS on every address."""
        super().__init__(("" if certificate else "127.0.0.1", PORT), Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True,
                                              do_handshake_on_connect=False)
        self.play("", {})
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def play(self, prompt, script):
        """The script maps a step's name, which is also the id of its call, to the call, or to a
        function that makes it from the results so far."""
        self.prompt, self.script = prompt, script
        self.was_prompted, self.results, self.requests = False, {}, []

    def reply(self, protocol, body):
        self.requests.append(body)
        request = json.loads(body)
        # Agents also ask for such things as a title, and a daemon has a conversation of its own.
        if not request.get("tools") or self.prompt not in json.dumps(request, ensure_ascii=False):
            return protocol.text("Nothing to do")
        self.was_prompted = True
        results = protocol.results(request)
        self.results.update(results)
        for name, call in self.script.items():
            if name not in results:
                return protocol.call(name, call(results) if callable(call) else call)
        return protocol.text(LAST_WORD)
