"""Which server a chat's model leads to, and how large its window is."""

import pytest

from tests.llm.conftest import KINDS, ask
from tests.support.scripted_server import Plain, ScriptedServer
from wikichat.llm.provider import ProviderError
from wikichat.model.errors import WikichatError
from wikichat.model.settings import QUOTES
from wikichat.services.connections import Connections
from wikichat.services.models import FALLBACK_WINDOW

pytestmark = pytest.mark.usefixtures("no_waiting")


async def refusal(models, model):
    with pytest.raises(ProviderError) as raised:
        await models.open(model)
    assert raised.value.kind == "model"
    return raised.value.message


async def test_with_nothing_set_up_there_are_quotes(models):
    assert (models.default_model(), await models.offers()) == (QUOTES, [])
    assert "not available" in await refusal(models, "anything")


async def test_two_servers_with_one_name_each_keep_their_chats(
    models, start_server, start_hosted, connect_to
):
    hosted, local = start_hosted(["same"]), start_server(["same"])
    connections = [await connect_to(hosted), await connect_to(local, "ollama")]
    assert [offer[:2] for offer in await models.offers()] == [(each, ("same",)) for each in connections]
    for connection in connections:
        assert (await models.open(connection.ref("same"))).connection == connection


@pytest.mark.parametrize("listed", [["same"], None])
async def test_a_local_chat_never_goes_to_a_hosted_server(
    models, start_server, start_hosted, connect_to, listed
):
    hosted = start_hosted(listed)
    await connect_to(hosted, typed_models=("same",))
    with ScriptedServer(["same"]) as local:
        connection = await connect_to(local)
    model = connection.ref("same")
    assert (await ask((await models.open(model)).provider)).error.kind == "network"

    await Connections(models).remove(connection.base_url)
    assert f"no connection to {connection.server}" in await refusal(models, model)
    assert "does not say which server" in await refusal(models, "same")
    assert not hosted.requests


async def test_nor_does_it_go_to_a_hosted_server_named_by_variables(models, start_hosted, monkeypatch):
    hosted = start_hosted(["same"])
    for name, value in hosted.env().items():
        monkeypatch.setenv(name, value)
    await refusal(models, "same @ localhost:1")
    assert not hosted.requests


async def test_another_local_server_may_stand_in(models, start_server, connect_to):
    await connect_to(start_server(["other"]))
    await connect_to(start_server(None))
    laptop = await connect_to(start_server(["same:latest"]), "ollama")
    assert (await models.open("same @ laptop.local:1")).connection == laptop
    await refusal(models, "same @ hosted.example")


async def test_a_missing_model_is_refused_until_it_appears(models, start_server, connect_to):
    server = start_server(["old"])
    model = (await connect_to(server)).ref("new")
    assert "does not offer it" in await refusal(models, model)
    server.models = ["old", "new"]
    assert (await models.open(model)).model == "new"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("listed", [None, [], ["other", "another"]])
async def test_the_model_in_the_environment_is_trusted(models, scripted, monkeypatch, kind, listed):
    for name, value in scripted.env(kind).items():
        monkeypatch.setenv(name, value)
    scripted.models, scripted.window = listed, None
    opened = await models.open(models.default_model())
    assert (opened.model, opened.window, opened.window_is_guess) == ("scripted", FALLBACK_WINDOW, True)
    assert (await ask(opened.provider)).finish


async def test_an_address_alone_is_enough_for_a_server_with_one_model(models, scripted, monkeypatch):
    monkeypatch.delenv("WIKICHAT_MODEL")
    monkeypatch.delenv("WIKICHAT_PROVIDER")
    assert (await models.open(models.default_model())).model == "scripted"
    models.forget()
    scripted.models = ["one", "two"]
    assert "several models" in await refusal(models, models.default_model())


@pytest.mark.parametrize("listing", [Plain(200, b"<html>"), Plain(200, [1]), Plain(500, {}), Plain(401, {})])
async def test_a_list_that_fails_does_not_stop_a_chat(models, start_server, connect_to, listing):
    server = start_server()
    server.routes["/v1/models"] = listing
    opened = await models.open((await connect_to(server)).ref("any"))
    assert (await ask(opened.provider)).finish
    assert (await models.offers())[0].problem


@pytest.mark.parametrize(
    ("kind", "reported", "setting", "expected"),
    [
        ("openai", 4096, None, 4096),
        ("anthropic", 200_000, None, 200_000),
        ("openai", None, 20_000, 20_000),
        ("openai", 4096, 20_000, 4096),
        ("openai", 200_000, 20_000, 20_000),
        ("ollama", 4096, None, 4096),
        ("ollama", 131_072, None, 16_384),
        ("ollama", 131_072, 65_536, 65_536),
    ],
)
async def test_windows(models, start_server, connect_to, kind, reported, setting, expected):
    connection = await connect_to(start_server(window=reported), kind, context=setting)
    assert (await models.open(connection.ref("scripted"))).window == expected


async def test_lm_studio_reports_the_size_that_is_loaded(models, scripted):
    scripted.window = None
    loaded = [{"id": "scripted", "config": {"context_length": 6000}}]
    entry = {"key": "scripted", "max_context_length": 99_000, "loaded_instances": loaded}
    scripted.routes["/api/v1/models"] = Plain(200, {"models": [entry]})
    assert (await models.open("scripted")).window == 6000


async def test_a_second_send_asks_the_server_nothing_more(models, scripted, monkeypatch):
    first = await models.open("scripted")
    assert await models.open("scripted") is first
    assert len(scripted.requests) == 1
    monkeypatch.setenv("WIKICHAT_CONTEXT", "4k")
    assert (await models.open("scripted")).window == 4096


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PROVIDER", "gpt"),
        ("CONTEXT", "lots"),
        ("CONTEXT", "-5"),
        ("BASE_URL", "ftp://x"),
        ("API_KEY", "s3\ncret"),
    ],
)
def test_a_bad_variable_is_named(models, scripted, monkeypatch, name, value):
    monkeypatch.setenv(f"WIKICHAT_{name}", value)
    with pytest.raises(WikichatError, match=f"WIKICHAT_{name}") as raised:
        models.default_model()
    assert "cret" not in str(raised.value)


@pytest.mark.parametrize(("typed", "asked"), [("", "/v1/chat/completions"), ("/chat/completions",) * 2])
async def test_a_bare_host_means_v1_unless_the_endpoint_is_given(models, scripted, monkeypatch, typed, asked):
    monkeypatch.setenv("WIKICHAT_BASE_URL", scripted.url + typed)
    await ask((await models.open("scripted")).provider)
    assert scripted.chats[0].path == asked
