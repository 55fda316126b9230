from concurrent.futures import ThreadPoolExecutor

import pytest

from wikichat.model.address import base_url, is_local
from wikichat.model.errors import WikichatError
from wikichat.model.settings import Connection, ModelRef, Settings
from wikichat.store.settings import SettingsStore, chosen_vault


@pytest.mark.parametrize(
    ("typed", "kind", "expected"),
    [
        ("localhost:8080", "openai", "http://localhost:8080/v1"),
        (" HTTPS://Models.Example:443/v1/chat/completions/ ", "openai", "https://models.example/v1"),
        ("models.example/api/v1/", "openai", "https://models.example/api/v1"),
        ("192.168.1.5:11434/v1", "ollama", "http://192.168.1.5:11434"),
        ("http://[::1]:11434/api", "ollama", "http://[::1]:11434"),
        ("https://models.example/v1", "anthropic", "https://models.example"),
        ("https://models.example/chat/completions", "openai", "https://models.example/chat/completions"),
    ],
)
def test_an_address_has_one_spelling(typed, kind, expected):
    assert base_url(typed, kind) == base_url(expected, kind) == expected


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "a b",
        "file:///x",
        "http://",
        "host:port",
        "h:99999",
        "http://[",
        "a..b",
        "1.2.3.999",
        "u:s3cret@h",
        "h?k=s3cret",
    ],
)
def test_a_bad_address_is_refused_without_being_quoted(typed):
    with pytest.raises(WikichatError) as raised:
        base_url(typed, "openai")
    assert "s3cret" not in str(raised.value)


def test_what_counts_as_local():
    assert all(
        map(is_local, ["localhost:1", "[::1]:1", "10.0.0.2", "100.100.1.1:1", "laptop", "mac.local:1"])
    )
    assert not any(map(is_local, ["models.example", "localhost.example", "8.8.8.8", "", "["]))


@pytest.mark.parametrize("name", ["vendor/model:free", "@cf/meta/llama", "model@q4_k_m", "My model.gguf"])
def test_a_model_name_survives_its_server(name):
    assert ModelRef.parse(name) == (name, "")
    assert ModelRef.parse(str(ModelRef(name, "[::1]:1"))) == (name, "[::1]:1")


def test_settings_come_back_even_after_an_editor_saved_them(home):
    connection = Connection("Büro", "ollama", "http://desk:1", True, 4096, ("a",))
    saved = SettingsStore(home).update(lambda _: Settings("dark", (str(home),), (connection,), "a @ desk:1"))
    file = home / "settings.json"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n").replace(b"dark", b"Dark"))
    assert SettingsStore(home).load() == saved


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"connections": 3}', '{"connections": [{}]}', "[" * 99_999], ids=range(5)
)
def test_damaged_settings_are_named_and_left_alone(home, text):
    home.mkdir()
    (home / "settings.json").write_text(text)
    with pytest.raises(WikichatError, match=r"settings\.json cannot be read"):
        SettingsStore(home).update(lambda settings: settings.with_vault("x"))
    assert (home / "settings.json").read_text() == text


def test_writers_lose_none_of_each_others_changes(home):
    def remember(number):
        SettingsStore(home).update(lambda settings: settings.with_vault(str(home / str(number))))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(remember, range(6)))
    assert len(SettingsStore(home).load().recent_vaults) == 6


def test_the_last_vault_is_found_after_ios_moves_the_app(tmp_path, monkeypatch):
    monkeypatch.setenv("FLET_PLATFORM", "ios")
    (wiki := tmp_path / "old" / "Documents" / "Wiki").mkdir(parents=True)
    SettingsStore(tmp_path / "old" / "Library").update(lambda settings: settings.with_vault(str(wiki)))
    moved = (tmp_path / "old").rename(tmp_path / "new")
    assert chosen_vault(moved / "Library") == moved / "Documents" / "Wiki"
