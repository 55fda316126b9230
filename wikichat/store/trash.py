"""The vault's trash. Beside each file is a note of where it came from and when.

A file without a note is another program's, and is left alone.
"""

import contextlib
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Literal

import orjson

from wikichat.model import clock
from wikichat.model.errors import NotFoundError
from wikichat.model.trash import DAYS_KEPT, TrashItem
from wikichat.store.files import free_path, is_inside, move_file, write_atomically, writing
from wikichat.store.locks import locked
from wikichat.store.page_history import erase_versions
from wikichat.store.vault import Vault

NOTE = ".wikichat.json"
KINDS: tuple[Literal["chats", "wiki"], ...] = ("chats", "wiki")
NAME_BYTES = 200


class Trash:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._lock = vault.device / "trash.lock"

    def file_of(self, item: TrashItem) -> Path:
        return self._vault.trash / item.kind / item.name

    def put(self, path: Path, title: str = "", chat_id: str = "") -> TrashItem:
        kind = KINDS[0] if path.is_relative_to(self._vault.chats) else KINDS[1]
        stem = path.stem.encode(errors="replace")[:NAME_BYTES].decode(errors="ignore")
        with writing(f"move {path.name} to the trash"), locked(self._lock):
            name = free_path(self._vault.trash / kind / f"{stem}{path.suffix}").name
            item = TrashItem(kind, name, title or stem, self._vault.relative(path), clock.stamp(), chat_id)
            note = {"title": item.title, "path": item.path, "deleted": item.deleted, "chat": chat_id}
            # The note comes first: by itself it means nothing, while a file without one is never listed.
            write_atomically(self._note_of(item), orjson.dumps(note))
            move_file(path, self.file_of(item))
        return item

    def items(self) -> list[TrashItem]:
        """Latest deletion first."""
        present = (item for item in self._noted() if self.file_of(item).is_file())
        return sorted(present, key=lambda item: item.deleted, reverse=True)

    def restore(self, item: TrashItem) -> str:
        """Put it back, under another name if its own is taken. Returns its path in the vault."""
        with writing(f"restore “{item.title}”"), locked(self._lock):
            if not self.file_of(item).exists():
                raise NotFoundError(f"“{item.title}” is no longer in the trash.")
            target = free_path(self._vault.root / item.path)
            move_file(self.file_of(item), target)
            self._note_of(item).unlink(missing_ok=True)
        return self._vault.relative(target)

    def empty(self) -> None:
        self._erase(self.items())

    def purge(self) -> None:
        """Erase what has had its time."""
        limit = clock.stamp(clock.now() - timedelta(days=DAYS_KEPT))
        self._erase([item for item in self._noted() if item.deleted < limit])

    def _erase(self, items: list[TrashItem]) -> None:
        if items:
            with writing("empty the trash"), locked(self._lock):
                noted = set(self._noted())
                staying = {item.path for item in noted.difference(items)}
                for item in noted.intersection(items):
                    if item.path not in staying and not (self._vault.root / item.path).exists():
                        erase_versions(self._vault, item.path)
                    self.file_of(item).unlink(missing_ok=True)
                    self._note_of(item).unlink(missing_ok=True)

    def _note_of(self, item: TrashItem) -> Path:
        return self._vault.trash / item.kind / (item.name + NOTE)

    def _noted(self) -> Iterator[TrashItem]:
        for kind in KINDS:
            for file in (self._vault.trash / kind).glob(f"?*{NOTE}"):
                with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
                    note = orjson.loads(file.read_bytes())
                    fields = (str(note[key]) for key in ("title", "path", "deleted", "chat"))
                    item = TrashItem(kind, file.name.removesuffix(NOTE), *fields)
                    if is_inside(item.path) and item.deleted[:4].isdigit():
                        yield item
