"""What this device remembers of a vault's screens: unsent drafts, folded folders and hints seen."""

import hashlib
from pathlib import Path

from wikichat.store.files import write_atomically
from wikichat.store.vault import Vault


class ViewState:
    """Short texts by key, a file each, so that two windows never overwrite each other's."""

    def __init__(self, vault: Vault) -> None:
        self._folder = vault.device / "view"

    def get(self, key: str) -> str:
        try:
            return self._path(key).read_bytes().decode(errors="replace")
        except FileNotFoundError:
            return ""

    def set(self, key: str, value: str) -> None:
        if value:
            write_atomically(self._path(key), value.encode(errors="replace"), mode=0o600)
        else:
            self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        return self._folder / hashlib.sha256(key.encode()).hexdigest()[:24]
