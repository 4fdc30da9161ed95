"""A model on loopback that makes the given tool calls, one a turn, and keeps what it was sent."""

import json
import threading
from collections.abc import Callable, Iterable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import wire_chat
import wire_gemini
import wire_messages
import wire_responses
from wire import Call, Json

# Every run has its own network namespace, so a fixed port is always free.
HOST, PORT = "127.0.0.1", 8642
URL = f"http://{HOST}:{PORT}"

Protocol = Callable[[Call | None, int], list[str]]

PROTOCOL_BY_PATH_ENDING: dict[str, Protocol] = {
    "/messages": wire_messages.stream,
    "/responses": wire_responses.stream,
    "/chat/completions": wire_chat.stream,
    ":streamGenerateContent": wire_gemini.stream,
}


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, calls: Iterable[Call]) -> None:
        super().__init__((HOST, PORT), Handler)
        self.requests: list[Json] = []
        self._calls = iter(calls)
        self._lock = threading.Lock()

    def reply(self, protocol: Protocol, request: Json) -> list[str]:
        with self._lock:
            self.requests.append(request)
            # Side requests, such as for a title, offer no tools and must not use up a call.
            call = next(self._calls, None) if request.get("tools") else None
            return protocol(call, len(self.requests))


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        for ending, protocol in PROTOCOL_BY_PATH_ENDING.items():
            if urlsplit(self.path).path.endswith(ending):
                self.send_events(self.server.reply(protocol, json.loads(body)))
                return
        self.send_error(HTTPStatus.NOT_FOUND)

    def do_GET(self) -> None:
        self.send_error(HTTPStatus.NOT_FOUND)

    def send_events(self, events: list[str]) -> None:
        body = "".join(events).encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet: standard error belongs to the client."""
