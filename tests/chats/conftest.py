import pytest

from tests.chats.devices import Device
from wikichat.store import chat_access, chat_scan, files


@pytest.fixture(autouse=True)
def little_waiting(monkeypatch):
    monkeypatch.setattr(chat_access, "PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr(chat_scan, "SETTLE_SECONDS", 0.01)


@pytest.fixture
def no_flushing(monkeypatch):
    """For tests that save thousands of times. Flushing matters only if the power fails."""
    monkeypatch.setattr(files, "_flush", lambda descriptor: None)


@pytest.fixture
def laptop(tmp_path):
    return Device(tmp_path / "laptop")


@pytest.fixture
def phone(tmp_path):
    return Device(tmp_path / "phone")
