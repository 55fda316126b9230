"""Each adapter against the exact bytes that llama-server and Ollama once sent."""

import contextlib
import json
import socketserver
import threading
from http.client import parse_headers

import pytest

from tests.llm.conftest import ask
from tests.support.real_model import RealServer

pytestmark = pytest.mark.usefixtures("no_waiting")


class Replay(socketserver.StreamRequestHandler):
    def handle(self):
        self.rfile.readline()
        self.rfile.read(int(parse_headers(self.rfile).get("Content-Length", 0)))
        self.wfile.write(self.server.recording)


@pytest.fixture
def replaying(outside_data, provider_for):
    with contextlib.ExitStack() as stack:

        def start(name, kind):
            recording = outside_data(f"wire/{name}.raw").read_bytes()
            server = stack.enter_context(socketserver.TCPServer(("127.0.0.1", 0), Replay))
            # This server hangs up after each response, so it has to say so.
            server.recording = recording.replace(b"\r\n", b"\r\nConnection: close\r\n", 1)
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            return provider_for(RealServer(f"http://127.0.0.1:{server.server_address[1]}", kind), kind)

        yield start


@pytest.mark.parametrize(
    ("name", "kind", "words", "truncated", "counted"),
    [
        ("llamacpp_stream", "openai", "The capital of France is Paris.", False, False),
        ("llamacpp_stream_usage", "openai", "The capital of France is Paris.", False, True),
        ("llamacpp_stream_length", "openai", "The capital", True, False),
        ("llamacpp_stream_u2028", "openai", "\u2028", False, False),
        ("llamacpp_context_fills_mid_stream", "openai", " ", True, True),
        ("llamacpp_nonstream", "openai", "Paris", True, True),
        ("llamacpp_json_schema_cut", "openai", "{", True, True),
        ("ollama_v1_stream_usage", "openai", "Paris", True, True),
        ("ollama_chat_stream", "ollama", "The capital of France is Paris.", False, True),
        ("ollama_chat_length", "ollama", "The capital", True, True),
        ("llamacpp_anthropic_stream", "anthropic", "The capital of France is Paris.", False, True),
        ("ollama_anthropic_stream", "anthropic", "The capital of France is Paris", True, True),
    ],
)
async def test_replies(replaying, name, kind, words, truncated, counted):
    outcome = await ask(replaying(name, kind))
    assert outcome.error is None
    assert words in outcome.text
    assert outcome.finish.truncated == truncated
    assert bool(outcome.finish.prompt_tokens and outcome.finish.completion_tokens) == counted


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("llamacpp_json_schema", "openai"),
        ("ollama_v1_json_schema", "openai"),
        ("ollama_json_schema", "ollama"),
    ],
)
async def test_structured_replies(replaying, name, kind):
    assert isinstance(json.loads((await ask(replaying(name, kind))).text), dict)


async def test_inline_think_tags(replaying):
    outcome = await ask(replaying("llamacpp_stream_think_tags_inline", "openai"))
    assert outcome.text and outcome.reasoning
    assert "think>" not in outcome.text + outcome.reasoning


@pytest.mark.parametrize(
    ("name", "kind", "failure", "partial"),
    [
        ("llamacpp_bad_key", "openai", "key", False),
        ("llamacpp_bad_json", "openai", "server", False),
        ("llamacpp_loading_503", "openai", "server", False),
        ("llamacpp_overflow_stream", "openai", "overflow", False),
        ("llamacpp_strict_template_two_users", "openai", "request", False),
        ("llamacpp_killed_mid_stream", "openai", "stream", True),
        ("ollama_v1_bad_model", "openai", "model", False),
        ("ollama_v1_error_mid_stream", "openai", "stream", True),
        ("ollama_bad_model", "ollama", "model", False),
        ("ollama_overflow_truncate_shift_false", "ollama", "overflow", False),
        ("ollama_overflow_single_truncate_false", "ollama", "overflow", False),
        ("ollama_error_mid_stream", "ollama", "stream", True),
        ("llamacpp_404", "ollama", "request", False),
        ("llamacpp_anthropic_overflow", "anthropic", "overflow", False),
        ("ollama_anthropic_bad_model", "anthropic", "model", False),
    ],
)
async def test_failures(replaying, name, kind, failure, partial):
    outcome = await ask(replaying(name, kind))
    assert (outcome.error.kind, bool(outcome.text), outcome.finish) == (failure, partial, None)


async def test_lists_and_windows(replaying):
    llama_server = replaying("llamacpp_models", "openai")
    assert await llama_server.models() == ["smol"]
    assert await llama_server.offers("any name at all")
    assert await llama_server.window("any name at all") == 2048
    assert await replaying("llamacpp_props", "openai").window("smol") == 2048
    assert await replaying("ollama_v1_models", "openai").window("smol") == 4096
    assert await replaying("ollama_v1_models", "openai").offers("smol")
    assert await replaying("ollama_tags", "ollama").models() == ["smolst", "smol"]
    assert await replaying("llamacpp_404", "ollama").models() == []
