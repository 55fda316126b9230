import email.utils
import logging
import time
import traceback

import pytest

from tests.llm.conftest import KINDS, ask
from tests.support.scripted_server import Plain, ScriptedServer
from tests.support.wire_formats import choice, data
from wikichat.llm.failures import explain
from wikichat.llm.http import ATTEMPTS
from wikichat.model.settings import Connection

pytestmark = pytest.mark.usefixtures("no_waiting")
each_kind = pytest.mark.parametrize("kind", KINDS)
KEY = "sk-test-0123456789abcdef"
SSE = {"Content-Type": "text/event-stream"}


def error(message, **fields):
    return {"error": {"message": message, **fields}}


@pytest.mark.parametrize(
    ("status", "body", "kind", "tries"),
    [
        (401, error("No auth credentials found"), "key", 1),
        (400, [error("API key not valid. Please pass a valid API key.")], "key", 1),
        (402, error("Payment needed"), "credit", 1),
        (429, error("You exceeded your current quota", type="insufficient_quota"), "credit", 1),
        (400, error("Your credit balance is too low to access the API."), "credit", 1),
        (429, error("Slow down"), "rate", ATTEMPTS),
        (429, [error("Quota", details=[{"quotaId": "GenerateRequestsPerDayPerProject"}])], "rate", 1),
        (400, {"message": "This model's maximum context length is 4096 tokens."}, "overflow", 1),
        (400, error("prompt is too long: 210000 tokens > 200000 maximum"), "overflow", 1),
        (500, {"error": "Context size has been exceeded."}, "overflow", 1),
        (413, b"<html>Too large</html>", "overflow", 1),
        (400, error("nope is not a valid model ID"), "model", 1),
        (404, error("model: nope", type="not_found_error"), "model", 1),
        (404, b"404 page not found", "request", 1),
        (403, error("Not available in your country"), "request", 1),
        (408, b"", "request", ATTEMPTS),
        (502, b"<html><h1>Bad gateway</h1></html>", "server", ATTEMPTS),
        (529, error("Overloaded", type="overloaded_error"), "server", ATTEMPTS),
        (200, error("Slow down", code=429), "rate", ATTEMPTS),
        (200, b"<html>Sign in to the hotel network</html>", "request", 1),
        (200, b"[" * 100_000, "request", 1),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_each_failure_has_plain_words_and_a_next_step(
    scripted, provider_for, status, body, kind, tries
):
    scripted.default = lambda request: Plain(status, body)
    failure = (await ask(provider_for(scripted))).error
    assert (failure.kind, len(scripted.chats)) == (kind, tries)
    assert failure.next_step
    assert not set("{<\n") & set(str(failure))


@each_kind
async def test_a_passing_failure_is_retried_quietly(scripted, provider_for, kind, caplog):
    scripted.fail(503, headers={})
    scripted.reply("", fault="drop")
    scripted.reply("At last.")
    assert (await ask(provider_for(scripted, kind))).text == "At last."
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


@each_kind
@pytest.mark.parametrize("fault", ["drop", "end", "error"])
async def test_a_stream_that_dies_keeps_its_text_and_is_not_retried(scripted, provider_for, kind, fault):
    scripted.reply("Half an", fault=fault)
    outcome = await ask(provider_for(scripted, kind))
    assert (outcome.text, outcome.finish, outcome.error.kind) == ("Half an", None, "stream")
    assert len(scripted.chats) == 1


@each_kind
@pytest.mark.parametrize(("truncated", "words"), [(False, "empty reply"), (True, "used up its room")])
async def test_a_reply_of_nothing_but_thought_is_a_failure(scripted, provider_for, kind, truncated, words):
    scripted.reply("<think>Hm.</think>\n", truncated=truncated)
    assert words in (await ask(provider_for(scripted, kind))).error.message


@pytest.mark.parametrize(
    ("ending", "kind"),
    [
        (choice({}, "error"), "stream"),
        (choice({}, "content_filter"), "request"),
        (data(error("No", metadata={"error_type": "payment_required"})), "credit"),
        (data({"choices": [{"delta": {}, "finish_reason": "error", **error("Busy", code=503)}]}), "server"),
        ('event: error\ndata: {"message": "Context size has been exceeded"}\n\n', "overflow"),
        (choice({"content": 7}), "request"),
        ('data: {"choices": [{"del\n\n', "request"),
    ],
)
async def test_a_failure_after_200_is_noticed(scripted, provider_for, ending, kind):
    scripted.respond(200, (choice({"content": "So"}) + ending).encode(), SSE)
    outcome = await ask(provider_for(scripted))
    assert (outcome.text, outcome.error.kind) == ("So", kind)


@pytest.mark.parametrize(
    ("headers", "body", "retry"),
    [
        ({"retry-after": "3"}, {}, 3),
        ({"retry-after-ms": "250", "retry-after": "3"}, {}, 0.25),
        ({"retry-after": "Thu, 01 Jan 2015 00:00:00 GMT"}, {}, 0),
        ({}, [error("Quota", details=[{"retryDelay": "4.5s"}])], 4.5),
        ({"retry-after": "soon"}, {}, True),
        ({"retry-after": "3", "x-should-retry": "false"}, {}, False),
        ({"retry-after": email.utils.formatdate(time.time() + 86_400)}, {}, False),
    ],
)
def test_the_wait_that_a_server_asks_for_is_kept(headers, body, retry):
    found = explain(Connection("Test", "openai", "http://test"), "", body, 429, headers).retry
    assert (found, isinstance(found, bool)) == (retry, isinstance(retry, bool))


async def test_a_long_wait_is_reported_instead(scripted, provider_for):
    scripted.fail(429, headers={"Retry-After": "90"})
    assert "Wait 90 seconds" in (await ask(provider_for(scripted))).error.next_step


async def test_a_server_that_has_stopped(provider_for):
    with ScriptedServer() as server:
        provider = provider_for(server)
    failure = (await ask(provider)).error
    assert failure.kind == "network"
    assert f"127.0.0.1:{server.port}" in failure.message


async def test_refused_fields_are_dropped_for_good(scripted, provider_for):
    provider = provider_for(scripted)
    scripted.respond(422, {"detail": [{"type": "extra_forbidden", "loc": ["body", "stream_options"]}]})
    scripted.fail(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    assert (await ask(provider)).finish
    assert (await ask(provider)).finish
    assert set(scripted.chats[3].body) == {"model", "messages", "stream", "max_completion_tokens"}


@each_kind
@pytest.mark.parametrize("status", [400, 401, 429, 500])
async def test_a_key_is_never_repeated(scripted, provider_for, kind, status, caplog):
    caplog.set_level(logging.DEBUG)
    scripted.default = lambda request: Plain(status, error(f"You sent {KEY}"))
    failure = (await ask(provider_for(scripted, kind, KEY))).error
    assert KEY in str(scripted.chats[0].headers)
    assert KEY not in "".join(traceback.format_exception(failure)) + str(vars(failure)) + caplog.text


@each_kind
async def test_a_redirect_is_not_followed(scripted, provider_for, kind):
    with ScriptedServer() as elsewhere:
        scripted.respond(307, b"", {"Location": elsewhere.url + "/v1/chat/completions"})
        failure = (await ask(provider_for(scripted, kind, KEY))).error
    assert elsewhere.url in failure.message
    assert not elsewhere.requests


async def test_a_local_server_is_not_reached_through_a_proxy(scripted, provider_for, monkeypatch):
    with ScriptedServer() as proxy:
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        assert (await ask(provider_for(scripted))).finish
    assert not proxy.requests
