"""Each adapter against a real model. It is tiny, so these check the plumbing and not the answers."""

import json
from contextlib import aclosing

import pytest

from tests.llm.conftest import ask
from wikichat.llm.provider import Turn
from wikichat.services.models import Models

QUESTION = "What is the capital of France?"
CITY = {
    "type": "object",
    "properties": {"city": {"type": "string", "enum": ["Paris", "Rome"]}},
    "required": ["city"],
    "additionalProperties": False,
}
NATIVE = [("real_llama_server", "openai"), ("real_ollama", "ollama")]


@pytest.fixture
def server(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("server", "kind"), [*NATIVE, ("real_llama_server", "anthropic")], indirect=["server"]
)
async def test_it_streams_learns_the_window_and_reports_overflow(server, kind, home, monkeypatch):
    for name, value in server.env(kind).items():
        monkeypatch.setenv(name, value)
    async with aclosing(Models(home)) as models:
        opened = await models.open(models.default_model())
        assert (opened.window, opened.window_is_guess) == (server.window, False)

        outcome = await ask(opened.provider, QUESTION, model=opened.model, max_tokens=12)
        assert "Paris" in outcome.text
        assert outcome.finish.prompt_tokens > 10

        cut = await ask(opened.provider, QUESTION, model=opened.model, max_tokens=2)
        assert (cut.finish.truncated, cut.finish.completion_tokens) == (True, 2)

        # The last turn would fit alone, so a server that dropped the old ones would answer.
        history = [Turn("user", "word " * 3000), Turn("assistant", "Noted."), Turn("user", QUESTION)]
        assert (await ask(opened.provider, model=opened.model, turns=history)).error.kind == "overflow"


@pytest.mark.parametrize(("server", "kind"), NATIVE, indirect=["server"])
async def test_structured_output(server, kind, provider_for):
    outcome = await ask(provider_for(server, kind), QUESTION, model=server.model, schema=CITY)
    assert json.loads(outcome.text)["city"] in ("Paris", "Rome")


@pytest.mark.parametrize("kind", ["ollama", "openai", "anthropic"])
async def test_ollama_refuses_an_unknown_model(real_ollama, provider_for, kind):
    provider = provider_for(real_ollama, kind)
    assert not await provider.offers("nope")
    assert (await ask(provider, model="nope")).error.kind == "model"


async def test_llama_server_answers_to_any_name(real_llama_server, provider_for):
    provider = provider_for(real_llama_server)
    assert await provider.offers("nope")
    assert (await ask(provider, model="nope", max_tokens=2)).finish
