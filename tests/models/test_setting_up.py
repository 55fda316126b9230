"""The controllers behind the welcome screen and Settings."""

import asyncio
import base64
import hashlib
import os
import re
import tempfile
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest

from tests.support.scripted_server import Plain, ScriptedServer
from wikichat.controller.app import App
from wikichat.controller.model_list import SHOWN_PER_CONNECTION, ModelList
from wikichat.controller.settings_models import ConnectionForm, ModelSettings
from wikichat.controller.settings_vault import VaultSettings
from wikichat.controller.vault_choice import VaultChoice
from wikichat.model.errors import WikichatError
from wikichat.model.presets import Preset
from wikichat.model.settings import QUOTES
from wikichat.store import folders


@pytest.fixture
async def app(home):
    async with App() as running:
        yield running


@pytest.fixture
def router(start_server):
    server = start_server()
    server.routes["/v1/auth/keys"] = Plain(200, {"key": "sk-or-new"})
    return server


def settings_for(app, *, places=(), router=None):
    """Never with the real places or service, which are not the test's to call."""
    return ModelSettings(app, places, Preset("Router", "openai", router.base_url() if router else ""))


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


async def test_find_local_keeps_only_model_servers(app, start_server):
    ollama, studio, website = (
        start_server(["a:latest"]),
        start_server(["b", "text-embedding-c"]),
        start_server(),
    )
    website.routes["/v1/models"] = Plain(200, b"<html>")
    with ScriptedServer() as stopped:
        servers = {"Ollama": ollama, "Studio": studio, "Website": website, "Stopped": stopped}
    kinds = dict.fromkeys(servers, "openai") | {"Ollama": "ollama"}
    places = [Preset(name, kinds[name], server.base_url(kinds[name])) for name, server in servers.items()]
    settings = settings_for(app, places=places)
    for _ in range(2):
        assert [offer.names for offer in await settings.find_local()] == [("a",), ("b",)]
    assert [connection.name for connection in settings.connections] == ["Ollama", "Studio"]


async def test_sign_in_through_the_browser(app, router):
    asked = {}

    async def approve(url):
        assert url.startswith(f"{router.url}/auth?")
        asked.update(query_of(url))
        callback = asked["callback_url"].replace("localhost", "127.0.0.1")
        async with httpx.AsyncClient(trust_env=False) as browser:
            assert (
                await browser.get(callback.rpartition("/")[0] + "/favicon.ico?code=no")
            ).status_code == 404
            assert "close this tab" in (await browser.get(callback + "?code=abc")).text

    settings = settings_for(app, router=router)
    await settings.sign_in(approve, None)
    proof = router.requests[-1].body
    challenge = base64.urlsafe_b64encode(hashlib.sha256(proof["code_verifier"].encode()).digest())
    assert (proof["code"], challenge.decode()) == ("abc", asked["code_challenge"] + "=")
    assert settings.signed_in
    assert await app.models.keys.get(router.base_url()) == "sk-or-new"


async def test_sign_in_with_a_pasted_code(app, router):
    pages, codes, settings = asyncio.Queue(), asyncio.Queue(), settings_for(app, router=router)
    accepted, router.routes["/v1/auth/keys"] = (
        router.routes["/v1/auth/keys"],
        Plain(403, {"error": "Invalid"}),
    )
    codes.put_nowait("stale")
    with pytest.raises(WikichatError, match="did not accept that code"):
        await settings.sign_in(pages.put, codes.get)
    assert not settings.connections

    router.routes["/v1/auth/keys"] = accepted
    codes.put_nowait(" abc\n")
    await settings.sign_in(pages.put, codes.get)
    first, second = query_of(pages.get_nowait()), query_of(pages.get_nowait())
    assert "callback_url" not in first
    assert first["code_challenge"] != second["code_challenge"]
    assert (router.requests[-1].body["code"], settings.signed_in) == ("abc", True)


async def test_removing_a_connection_can_be_undone(app, start_server):
    server, settings = start_server(key="sk-secret"), settings_for(app)
    await settings.save(
        ConnectionForm(address=f" 127.0.0.1:{server.port} ", key="sk-secret", context="8,192")
    )
    [connection] = settings.connections
    await settings.choose(connection.ref("scripted"))
    before = app.settings
    undo = await settings.remove(connection)
    assert (settings.connections, settings.default_model) == ((), QUOTES)
    await undo()
    assert app.settings == before
    assert "1 model" in await settings.test(ConnectionForm.of(connection))


async def test_the_model_list_filters_and_keeps_a_typed_name(app, start_server):
    names = [f"vendor/Model-{number:03}" for number in range(300)]
    await settings_for(app).save(ConnectionForm(address=start_server(names).url))
    [connection] = app.settings.connections
    listing = ModelList(app.models, connection.ref(names[200]))
    await listing.load(lambda: None)
    [group] = listing.groups("")
    assert (group.names[0], group.hidden) == (names[200], 300 - SHOWN_PER_CONNECTION)
    assert listing.groups("299 model")[0].names == [names[299]]
    assert (await app.models.open(await listing.unlisted(connection, "preview"))).model == "preview"


async def test_browsing_opening_and_excluding(app, tmp_path):
    notes = tmp_path / "My notes"
    for path in ("A.MD", "diary/2025/b.md", "Work/c.md", ".obsidian/d.md"):
        (notes / path).parent.mkdir(parents=True, exist_ok=True)
        (notes / path).write_text("Words.")
    choice = VaultChoice(app)
    assert await choice.browse(f'"{notes}/" ') == (notes, ["diary", "Work"], 1)
    for unusable, why in [
        ("A.MD", "no folder"),
        ("nowhere", "no folder"),
        ("", "not the path"),
        ("~", "far more"),
    ]:
        with pytest.raises(WikichatError, match=why):
            await choice.open(unusable)
    await choice.open(".")
    await asyncio.to_thread(app.workspace.pages.refresh)

    vault = VaultSettings(app)
    assert await vault.excludable() == ["diary", "diary/2025", "Work"]
    await vault.set_excluded("diary", True)
    assert await vault.excludable() == ["Work"]
    assert not app.workspace.pages.is_shareable("diary/2025/b.md")

    await choice.open_own(str(tmp_path / "Documents"))
    assert (choice.current, choice.recent) == (tmp_path / "Documents" / "Wiki", [notes])


async def test_android_without_all_files_access_is_explained(app, tmp_path, monkeypatch):
    def refuse(**options):
        raise PermissionError

    (synced := tmp_path / "storage" / "Synced").mkdir(parents=True)
    monkeypatch.setenv("FLET_PLATFORM", "android")
    monkeypatch.setattr(folders, "ANDROID_SHARED", re.compile(re.escape(synced.parent.as_posix())))
    with monkeypatch.context() as without_permission:
        without_permission.setattr(tempfile, "NamedTemporaryFile", refuse)
        with pytest.raises(WikichatError, match="All files access"):
            await app.open_vault(synced)
    await app.open_vault(synced)
    assert os.listdir(synced.parent) == ["Synced"]


async def test_a_preset_with_another_address_adds_a_second_connection(app, start_server):
    settings, preset = settings_for(app), Preset("Ollama", "ollama", start_server().url)
    await settings.save(settings.form_for(preset))
    form = settings.form_for(preset)
    form.address = start_server().url
    await settings.save(form)
    assert [each.base_url for each in settings.connections] == [preset.base_url, form.address]
