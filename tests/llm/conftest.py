from typing import NamedTuple

import pytest
import stamina

from tests.support.scripted_server import MODEL
from wikichat.llm.connect import connect
from wikichat.llm.http import ATTEMPTS
from wikichat.llm.provider import Finish, ProviderError, Request, Turn
from wikichat.model.settings import Connection

KINDS = ["openai", "ollama", "anthropic"]


class Outcome(NamedTuple):
    text: str
    reasoning: str
    finish: Finish | None
    error: ProviderError | None


def request(question="Hello?", **fields):
    usual = {"model": MODEL, "system": "Be brief.", "max_tokens": 50, "window": 2048}
    return Request(**{"turns": [Turn("user", question)], **usual, **fields})


async def ask(provider, *question, **fields):
    text, reasoning, finish, error = "", "", None, None
    try:
        async for event in provider.stream(request(*question, **fields)):
            assert finish is None, "the finish must come last"
            if isinstance(event, Finish):
                finish = event
            else:
                text, reasoning = text + event.text, reasoning + event.reasoning
    except ProviderError as failure:
        error = failure
    return Outcome(text, reasoning, finish, error)


@pytest.fixture
async def provider_for():
    """Makes an adapter for a test's own server, and closes it afterwards."""
    made = []

    def make(server, kind="openai", key="", **fields):
        made.append(connect(Connection("Test server", kind, server.base_url(kind), **fields), key))
        return made[-1]

    yield make
    for provider in made:
        await provider.aclose()


@pytest.fixture
def no_waiting():
    with stamina.set_testing(True, attempts=ATTEMPTS, cap=True):
        yield
