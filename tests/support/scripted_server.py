"""A model server on loopback that says what a test tells it to, in any of the three wire formats.

    def test_it(scripted):                      # The fixture also points WIKICHAT_* at the server.
        scripted.reply("See [[rust]].")         # Replies are used in order, then `scripted.default`.
        scripted.fail(429, "Slow down", headers={"Retry-After": "0"})
        ...
        assert "rust" in scripted.chats[-1].system

`python -m tests.support.scripted_server` serves the default reply from a process of its own.
"""

import contextlib
import json
import re
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.wire_formats import FORMATS

MODEL = "scripted"
CHAT_PATHS = {"/chat/completions": "openai", "/api/chat": "ollama", "/v1/messages": "anthropic"}


@dataclass
class Script:
    """One streamed reply."""

    text: str | list[str] = "A scripted answer."
    """Sent word by word, or as the pieces of a list."""
    reasoning: str = ""
    truncated: bool = False
    delay: float = 0
    """Seconds before each piece."""
    hold_after: int | None = None
    """Wait after this many pieces until `release()`."""
    fault: str = ""
    """In place of the finish: "drop" the connection, "end" the body cleanly, or send an "error" event."""
    error: str = "The model crashed"
    prompt_tokens: int | None = None
    """By default, a quarter of the prompt's characters."""
    cached_tokens: int = 0
    cost: float | None = None
    held: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    @property
    def pieces(self):
        return re.findall(r"\s*\S+|\s+", self.text) if isinstance(self.text, str) else self.text

    def release(self):
        self.released.set()


@dataclass
class Plain:
    """A response that is not streamed."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    """With names in lower case."""
    body: dict
    client_port: int

    @property
    def kind(self):
        return next((kind for end, kind in CHAT_PATHS.items() if self.path.endswith(end)), None)

    @property
    def messages(self):
        """(role, text) pairs in any wire format, the system message first."""
        system = [{"role": "system", "content": self.body["system"]}] if "system" in self.body else []
        return [(each["role"], text_of(each["content"])) for each in system + self.body["messages"]]

    @property
    def system(self):
        return "".join(text for role, text in self.messages if role == "system")

    @property
    def turns(self):
        return [message for message in self.messages if message[0] != "system"]

    @property
    def prompt(self):
        """Everything that the model was told."""
        return "\n".join(text for _, text in self.messages)


def text_of(content):
    return content if isinstance(content, str) else "".join(block["text"] for block in content)


class ScriptedServer:
    def __init__(self, models=(MODEL,), window=32_768, key=None):
        self.models = models
        """None for a server that has no list."""
        self.window = window
        """None for a server that will not say."""
        self.key = key
        """If set, any other key gets 401."""
        self.default = lambda request: Script()
        """Makes the `Script` or `Plain` for a request when none is queued."""
        self.routes = {}
        """`Plain` responses by path, which come before everything else."""
        self.requests = []
        self._queue = deque()
        self._scripts = []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._http.owner = self
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        for script in self._scripts:
            script.release()
        self._http.shutdown()
        self._http.server_close()

    @property
    def chats(self):
        """The requests that asked for a reply."""
        return [request for request in self.requests if request.kind]

    def base_url(self, kind="openai"):
        return self.url + "/v1" if kind == "openai" else self.url

    def env(self, kind="openai"):
        """The variables that point wikichat at this server."""
        return {
            "WIKICHAT_PROVIDER": kind,
            "WIKICHAT_BASE_URL": self.base_url(kind),
            "WIKICHAT_MODEL": self.models[0] if self.models else MODEL,
        }

    def reply(self, text=Script.text, **options):
        """Queue a streamed reply, with the options of `Script`, and return it."""
        script = Script(text, **options)
        self._queue.append(script)
        self._scripts.append(script)
        return script

    def respond(self, status, body, headers=None):
        """Queue an exact response: bytes, or a value to send as JSON."""
        self._queue.append(Plain(status, body, headers or {}))

    def fail(self, status, message="It failed", *, headers=None, times=1, **fields):
        """Queue an error. Without `headers` it asks not to be retried, so that one is enough."""
        headers = {"x-should-retry": "false"} if headers is None else headers
        for _ in range(times):
            self.respond(status, {"error": {"message": message, **fields}}, headers)

    def answer(self, request):
        if request.path in self.routes:
            return self.routes[request.path]
        given = request.headers.get("x-api-key") or request.headers.get("authorization", "")
        if self.key and given.removeprefix("Bearer ") != self.key:
            return Plain(401, {"error": {"message": f"Incorrect API key provided: {given}"}})
        if request.kind:
            return self._queue.popleft() if self._queue else self.default(request)
        return self._describe(request.path.partition("?")[0])

    def _describe(self, path):
        if path == "/v1/models" and self.models is not None:
            size = {"context_length": self.window, "max_input_tokens": self.window} if self.window else {}
            return Plain(200, {"data": [{"id": name, **size} for name in self.models]})
        if path == "/api/tags" and self.models is not None:
            return Plain(200, {"models": [{"name": name} for name in self.models]})
        if path == "/api/show" and self.window:
            info = {"general.architecture": "llama", "llama.context_length": self.window}
            return Plain(200, {"model_info": info})
        return Plain(404, {"error": {"message": "File Not Found"}})


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):  # A client that presses Stop hangs up.
            super().handle()

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Received(self.command, self.path, headers, json.loads(body or "{}"), self.client_address[1])
        self.server.owner.requests.append(request)
        answer = self.server.owner.answer(request)
        if isinstance(answer, Plain):
            self.send_plain(answer)
        else:
            self.send_script(answer, request)

    do_GET = do_POST

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def send_plain(self, plain):
        body = plain.body if isinstance(plain.body, bytes) else json.dumps(plain.body).encode()
        self.start(
            plain.status, {"Content-Type": "application/json", **plain.headers, "Content-Length": len(body)}
        )
        self.wfile.write(body)

    def send_script(self, script, request):
        wire, pieces = FORMATS[request.kind], script.pieces
        prompt_tokens = script.prompt_tokens or len(request.prompt) // 4
        self.start(200, {"Content-Type": wire.content_type, "Transfer-Encoding": "chunked"})
        self.send_chunk(wire.opening(script, prompt_tokens))
        if script.reasoning:
            self.send_chunk(wire.reasoning(script.reasoning))
        for sent in range(len(pieces) + 1):
            if sent == script.hold_after:
                script.held.set()
                script.released.wait(120)
            if sent < len(pieces):
                time.sleep(script.delay)
                self.send_chunk(wire.text(pieces[sent]))
        if script.fault == "drop":
            self.close_connection = True
            return
        if script.fault != "end":
            self.send_chunk(wire.error(script.error) if script.fault else wire.finish(script, prompt_tokens))
        self.wfile.write(b"0\r\n\r\n")

    def send_chunk(self, text):
        if data := text.encode():
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def log_message(self, *_):
        pass


@pytest.fixture
def scripted(home, monkeypatch):
    """A running server, which the WIKICHAT_* variables name as an OpenAI-compatible one."""
    with ScriptedServer() as server:
        for name, value in server.env().items():
            monkeypatch.setenv(name, value)
        yield server


if __name__ == "__main__":
    with ScriptedServer() as running:
        print(running.url, flush=True)
        threading.Event().wait()
