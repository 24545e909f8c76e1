"""A server on loopback that speaks OpenAI's chat protocol, and fails as it is told to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.helpers import LABEL_OF_TEXT


def says(content, finish_reason="stop", tokens=None, **fields):
    message = {"role": "assistant", "content": content, **fields}
    usage = {"usage": {"prompt_tokens": tokens}} if tokens else {}
    return 200, {"choices": [{"index": 0, "finish_reason": finish_reason, "message": message}], **usage}


def fails(status, message="No.", code=None):
    return status, {"error": {"message": message, "code": code}}


def gives(score, reason="Because of its evidence."):
    return says(json.dumps({"reason": reason, "score": str(score)}))


def rules(quotes, count=3, **more):
    """A verdict on each of so many key points. `quotes` has the words for those that are met, by number."""
    verdicts = {f"point {n}": {"quote": quotes.get(n, ""), "met": n in quotes} for n in range(1, count + 1)}
    return says(json.dumps({"reason": "By its points.", **verdicts, **more}))


def essay_in(request):
    return request["messages"][-1]["content"].partition("<answer>\n")[2].removesuffix("\n</answer>")


def honest(request):
    return gives(LABEL_OF_TEXT.get(essay_in(request), 2))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"].removeprefix("Bearer ")})
        self.server.headers.append(str(self.headers))
        self._reply(*self.server.answer(request))

    def do_GET(self):
        self._reply(*((200, {"models": self.server.models}) if self.path == "/api/tags" else fails(404)))

    def _reply(self, status, reply):
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After", "0")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            for piece in [json.dumps(reply).encode()] if isinstance(reply, dict) else reply:
                self.wfile.write(piece)

    def log_message(self, *_):
        pass


@contextmanager
def mock_server():
    """Its `answer` turns a request into a status and a body, and `requests` has all that came.

    A body is a dict, or pieces of bytes. `models` is what it lists, as Ollama does.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.requests, server.answer, server.url = [], honest, f"http://127.0.0.1:{server.server_port}/v1"
        server.headers, server.models = [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
