"""A mock of an OpenAI-compatible server, on loopback."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import NamedTuple

HANG, TRICKLE, DROP = object(), object(), object()


class Raw(NamedTuple):
    status: int
    body: object = ""
    headers: tuple = ()


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return "\n".join(message["content"] for message in self.body["messages"])


def said(text, finish_reason="stop"):
    return Raw(200, {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}]})


class ChatServer(ThreadingHTTPServer):
    """`reply` is a text, a `Raw`, HANG, TRICKLE or DROP, or a function from a `Request` to one of them."""

    def __init__(self, reply=""):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.requests, self.closing = reply, [], Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.requests.append(request := Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body))
        reply = server.reply(request) if callable(server.reply) else server.reply
        with suppress(OSError):
            if reply is HANG:
                server.closing.wait()
            elif reply is TRICKLE:
                self._begin(200, [("content-length", "100000")])
                while not server.closing.wait(0.02):
                    self.wfile.write(b" ")
            elif reply is not DROP:
                status, content, headers = reply if isinstance(reply, Raw) else said(reply)
                content = (content if isinstance(content, str) else json.dumps(content)).encode()
                self._begin(status, [*headers, ("content-length", len(content))])
                self.wfile.write(content)

    def _begin(self, status, headers):
        self.send_response(status)
        for header in [("content-type", "application/json"), *headers]:
            self.send_header(*header)
        self.end_headers()

    def log_message(self, *_):
        pass
