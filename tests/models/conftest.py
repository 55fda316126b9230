import contextlib

import pytest

from tests.llm.conftest import no_waiting
from tests.support.scripted_server import ScriptedServer
from wikichat.model import settings
from wikichat.model.settings import Connection
from wikichat.services.connections import Connections
from wikichat.services.models import Models

__all__ = ["no_waiting"]


@pytest.fixture
def start_server():
    """Starts scripted servers that no WIKICHAT_ variable names."""
    with contextlib.ExitStack() as stack:
        yield lambda *models, **options: stack.enter_context(ScriptedServer(*models, **options))


@pytest.fixture
def start_hosted(start_server, monkeypatch):
    """Starts servers on loopback whose connections count as hosted ones."""
    hosted, is_local = set(), settings.is_local
    monkeypatch.setattr(settings, "is_local", lambda server: server not in hosted and is_local(server))

    def start(*models, **options):
        server = start_server(*models, **options)
        hosted.add(f"127.0.0.1:{server.port}")
        return server

    return start


@pytest.fixture
async def models(home):
    async with contextlib.aclosing(Models(home)) as opened:
        yield opened


@pytest.fixture
def connect_to(models):
    async def save(server, kind="openai", key=None, **fields):
        return await Connections(models).save(Connection("Test", kind, server.base_url(kind), **fields), key)

    return save
