import os
from dataclasses import replace

import keyring
import keyring.backend
import keyring.errors
import pytest

from tests.llm.conftest import ask
from tests.support.scripted_server import Plain
from wikichat.llm.provider import ProviderError
from wikichat.model.errors import WikichatError
from wikichat.model.settings import Connection
from wikichat.services.connections import Connections

KEY = "sk-test-0123456789abcdef"


class MemoryKeyring(keyring.backend.KeyringBackend):
    priority = 1

    def __init__(self):
        self.saved, self.locked = {}, False

    def get_password(self, service, name):
        return self.saved.get(name)

    def set_password(self, service, name, password):
        if self.locked:
            raise keyring.errors.KeyringLocked
        self.saved[name] = password

    def delete_password(self, service, name):
        del self.saved[name]


class PhoneStorage:
    def __init__(self):
        self.saved = {}

    async def get(self, key):
        return self.saved.get(key)

    async def set(self, key, value):
        self.saved[key] = value

    async def remove(self, key):
        del self.saved[key]


@pytest.fixture
def system_keyring():
    before = keyring.get_keyring()
    keyring.set_keyring(memory := MemoryKeyring())
    yield memory
    keyring.set_keyring(before)


def files_with_key(home):
    return [file for file in home.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]


def got_key(server):
    assert server.requests
    return KEY in str(server.requests)


async def reply_from(models, model):
    return await ask((await models.open(model)).provider)


@pytest.mark.parametrize("on_phone", [False, True])
async def test_a_key_is_kept_by_the_system(models, home, start_server, connect_to, system_keyring, on_phone):
    if on_phone:
        models.keys.storage = PhoneStorage()
    kept = (models.keys.storage or system_keyring).saved
    connection = await connect_to(start_server(key=KEY), key=f" {KEY}\n")
    assert (kept, files_with_key(home)) == ({connection.base_url: KEY}, [])
    assert (await reply_from(models, connection.ref("scripted"))).finish
    await Connections(models).remove(connection.base_url)
    assert not kept


async def test_with_no_keyring_it_is_in_a_private_file(models, home, start_server, connect_to):
    connection = await connect_to(start_server(key=KEY), key=KEY)
    [file] = files_with_key(home)
    assert os.name != "posix" or file.stat().st_mode & 0o777 == 0o600
    assert (await reply_from(models, connection.ref("scripted"))).finish
    await Connections(models).remove(connection.base_url)
    assert not files_with_key(home)


async def test_a_locked_keyring_is_not_a_reason_to_use_a_file(home, start_server, connect_to, system_keyring):
    system_keyring.locked = True
    with pytest.raises(WikichatError, match="Unlock"):
        await connect_to(start_server(), key=KEY)
    assert not files_with_key(home)


async def test_a_new_key_is_used_at_once(models, start_server, connect_to):
    server = start_server(key=KEY)
    model = (await connect_to(server, key="sk-wrong")).ref("scripted")
    assert (await reply_from(models, model)).error.kind == "key"
    await connect_to(server, key=KEY)
    assert (await reply_from(models, model)).finish


async def test_an_edited_address_does_not_inherit_the_key(models, home, start_server, connect_to):
    saved, elsewhere = await connect_to(start_server(), key=KEY), start_server()
    edited = replace(saved, base_url=elsewhere.base_url())
    await Connections(models).test(edited)
    await Connections(models).save(edited, replacing=saved.base_url)
    await reply_from(models, edited.ref("scripted"))
    assert not got_key(elsewhere)
    assert not files_with_key(home)


async def test_nor_does_one_edited_in_the_file(models, start_server, connect_to):
    saved, elsewhere = await connect_to(start_server(), key=KEY), start_server()
    file = models.settings.path
    file.write_text(file.read_text().replace(saved.base_url, elsewhere.base_url() + "/"))
    await models.offers()
    assert not got_key(elsewhere)


async def test_nor_does_an_address_in_the_environment(models, start_server, connect_to, monkeypatch):
    server, elsewhere = start_server(), start_server()
    saved = await connect_to(server, key=KEY)
    models.settings.update(lambda settings: replace(settings, default_model=saved.ref("scripted")))
    for each in (elsewhere, server):
        monkeypatch.setenv("WIKICHAT_BASE_URL", each.url)
        await reply_from(models, models.default_model())
    assert (got_key(elsewhere), got_key(server)) == (False, True)


async def test_the_key_in_the_environment_goes_to_one_server(
    models, scripted, start_server, connect_to, monkeypatch
):
    await connect_to(other := start_server())
    monkeypatch.setenv("WIKICHAT_API_KEY", KEY)
    await models.offers()
    assert (got_key(scripted), got_key(other)) == (True, False)
    assert KEY not in repr(models.setup())


async def test_testing_a_connection_tells_a_wrong_key(models, start_server):
    connection = Connection("Test", "openai", start_server(key=KEY).base_url())
    assert await Connections(models).test(connection, KEY) == ["scripted"]
    with pytest.raises(ProviderError, match="did not accept the key"):
        await Connections(models).test(connection, "sk-wrong")
    with pytest.raises(WikichatError, match="line break"):
        await Connections(models).test(connection, "sk-…")


async def test_a_wrong_key_is_told_although_llama_server_lists_models_to_anyone(models, start_server):
    server = start_server(key=KEY)
    server.routes["/v1/models"] = Plain(200, {"data": [{"id": "smol", "owned_by": "llamacpp"}]})
    with pytest.raises(ProviderError, match="did not accept the key"):
        await Connections(models).test(Connection("Test", "openai", server.base_url()), "sk-wrong")
