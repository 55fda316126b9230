"""What is remembered between imports: which chats came in before, and whether one was cut short."""

import os
from contextlib import AbstractContextManager
from pathlib import Path

from wikichat.store.files import write_atomically
from wikichat.store.locks import locked
from wikichat.store.vault import Vault


class ImportRecords:
    def __init__(self, vault: Vault) -> None:
        self._imported = vault.trash.parent / "imported-chats.txt"
        self._unfinished = vault.device / "unfinished-import"
        self._lock = vault.device / "import.lock"

    def imported(self) -> set[str]:
        """The ids of all chats that were ever imported. They outlast the trash, so a deletion holds."""
        copies = self._imported.parent.glob(f"{self._imported.stem}*.txt")  # Sync may have left several.
        return {chat_id for copy in copies for chat_id in copy.read_text("utf-8-sig", "replace").split()}

    def save_imported(self, chat_ids: set[str]) -> None:
        write_atomically(self._imported, "".join(f"{chat_id}\n" for chat_id in sorted(chat_ids)).encode())

    def turn(self) -> AbstractContextManager[None]:
        """One import at a time."""
        return locked(self._lock, wait=0)

    def begin(self, export: Path) -> None:
        write_atomically(self._unfinished, os.fsencode(export.absolute()))

    def end(self) -> None:
        self._unfinished.unlink(missing_ok=True)

    def unfinished(self) -> Path | None:
        try:
            return Path(os.fsdecode(self._unfinished.read_bytes()))
        except FileNotFoundError:
            return None
