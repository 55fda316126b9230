"""API keys, each filed under the address that it was saved for, so that no other address can get it."""

import asyncio
import contextlib
import hashlib
from pathlib import Path

from wikichat.model.errors import WikichatError
from wikichat.model.settings import SecretStorage
from wikichat.store.files import write_atomically

SERVICE = "wikichat"


class KeyStore:
    """Uses `storage` if given one, else the system's keyring, else a file that only the user can read."""

    def __init__(self, home: Path) -> None:
        self.folder = home / "keys"
        self.storage: SecretStorage | None = None

    async def get(self, url: str) -> str:
        if self.storage:
            return await self.storage.get(url) or ""
        return await asyncio.to_thread(self._read, url)

    async def set(self, url: str, key: str) -> None:
        await (self.storage.set(url, key) if self.storage else asyncio.to_thread(self._write, url, key))

    async def remove(self, url: str) -> None:
        await (self.storage.remove(url) if self.storage else asyncio.to_thread(self._erase, url))

    def is_in_file(self, url: str) -> bool:
        return self._file(url).exists()

    def _file(self, url: str) -> Path:
        return self.folder / hashlib.sha256(url.encode()).hexdigest()[:32]

    def _read(self, url: str) -> str:
        if self.is_in_file(url):
            return self._file(url).read_text("utf-8-sig").strip()
        with contextlib.suppress(NoKeyringError):
            return ask_keyring("get_password", url) or ""
        return ""

    def _write(self, url: str, key: str) -> None:
        self._file(url).unlink(missing_ok=True)
        try:
            ask_keyring("set_password", url, key)
        except NoKeyringError:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._file(url), key.encode(), mode=0o600)

    def _erase(self, url: str) -> None:
        self._file(url).unlink(missing_ok=True)
        if self._read(url):
            ask_keyring("delete_password", url)


class NoKeyringError(Exception):
    """This system has no keyring at all, as opposed to one that is locked."""


def ask_keyring(action: str, *arguments: str) -> str | None:
    try:
        import keyring.errors
    except ImportError:  # Phone builds leave it out.
        raise NoKeyringError from None
    try:
        answer: str | None = getattr(keyring, action)(SERVICE, *arguments)
    except keyring.errors.NoKeyringError:
        raise NoKeyringError from None
    except keyring.errors.KeyringError:
        raise WikichatError("The system’s keyring refused access.", "Unlock it and try again.") from None
    return answer
