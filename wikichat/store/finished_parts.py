"""What a model made of each part of a source, kept on the device so that no part is paid for twice."""

import contextlib
import time
from typing import Any

import orjson

from wikichat.store.files import write_atomically
from wikichat.store.vault import Vault

KEPT_SECONDS = 30 * 24 * 3600


class FinishedParts:
    def __init__(self, vault: Vault) -> None:
        self._folder = vault.device / "ingest"

    def get(self, key: str) -> Any:
        try:
            return orjson.loads((self._folder / f"{key}.json").read_bytes())
        except (OSError, orjson.JSONDecodeError):
            return None

    def put(self, key: str, value: object) -> None:
        write_atomically(self._folder / f"{key}.json", orjson.dumps(value, default=list), mode=0o600)

    def purge(self) -> None:
        for file in self._folder.glob("*.json"):
            with contextlib.suppress(FileNotFoundError):
                if file.stat().st_mtime < time.time() - KEPT_SECONDS:
                    file.unlink()
