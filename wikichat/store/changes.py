"""Changing several files of a vault as one: all of them or none, even across a crash.

The whole change is first written to a journal on the device. If a crash leaves the journal behind,
the next start finishes the change or, where a file has been edited since, takes it back.
"""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import orjson

from wikichat.model.chat import Chat
from wikichat.model.editing import replace_message
from wikichat.model.errors import WikichatError
from wikichat.store.chats import ChatStore
from wikichat.store.files import half_written, sync_folder, write_atomically, writing
from wikichat.store.locks import locked
from wikichat.store.vault import Vault


class FileChange(NamedTuple):
    """None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None


class SavedNote(NamedTuple):
    """The note in a chat that an answer was saved as a page."""

    chat: str
    node: str
    slug: str
    present: bool = True

    def noted(self, chat: Chat) -> Chat:
        if self.node not in chat.nodes or (self.slug in chat.nodes[self.node].saved) == self.present:
            return chat
        node = chat.nodes[self.node]
        others = tuple(slug for slug in node.saved if slug != self.slug)
        return replace_message(chat, node._replace(saved=(*others, self.slug) if self.present else others))


class Change(NamedTuple):
    files: Sequence[FileChange]
    note: SavedNote | None = None

    def inverse(self) -> "Change":
        files = [FileChange(file.path, file.after, file.before) for file in reversed(self.files)]
        return Change(files, self.note and self.note._replace(present=not self.note.present))


class EditedError(WikichatError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} has been edited in the meantime, so nothing was changed.")
        self.path = path


class Changes:
    def __init__(self, vault: Vault, chats: ChatStore) -> None:
        self._vault = vault
        self._chats = chats
        self._journal = vault.device / "change.journal"
        self._abandoned = vault.device / "change.abandoned"

    def read(self, path: str) -> bytes | None:
        try:
            return self._file(path).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """Hold this from reading the files until `apply` returns."""
        with locked(self._vault.device / "pages.lock"):
            with writing("finish an earlier change to the wiki"):
                self._settle()
            yield

    def check(self, change: Change) -> None:
        """Raises `EditedError` if a file is no longer as the change expects."""
        for file in change.files:
            if self.read(file.path) != file.before:
                raise EditedError(file.path)

    def apply(self, change: Change) -> None:
        with writing("change the wiki"):
            write_atomically(self._journal, _encoded(change), mode=0o600)
            self._finish(change)

    def recover(self) -> None:
        if self._journal.exists() or self._abandoned.exists():
            # A change that still cannot be settled stays for the next start, and keeps nothing from opening.
            with contextlib.suppress(WikichatError), self.turn():
                pass

    def _settle(self) -> None:
        if self._journal.exists():
            change = _decoded(self._journal.read_bytes())
            for folder in {self._file(file.path).parent for file in change.files}:
                for litter in half_written(folder):
                    litter.unlink()
            with contextlib.suppress(WikichatError):
                self._finish(change)
        if self._abandoned.exists():
            self._take_back(_decoded(self._abandoned.read_bytes()))

    def _finish(self, change: Change) -> None:
        try:
            for file in change.files:
                current = self.read(file.path)
                if current not in (file.before, file.after):
                    raise EditedError(file.path)
                if current != file.after:
                    self._put(file.path, file.after)
            if change.note:
                self._chats.update(change.note.chat, change.note.noted)
        except (WikichatError, OSError):
            self._journal.replace(self._abandoned)
            sync_folder(self._vault.device)
            self._take_back(change)
            raise
        self._forget(self._journal)

    def _take_back(self, change: Change) -> None:
        for file in reversed(change.files):
            if self.read(file.path) == file.after:
                self._put(file.path, file.before)
        self._forget(self._abandoned)

    def _put(self, path: str, data: bytes | None) -> None:
        if data is None:
            self._forget(self._file(path))
        else:
            write_atomically(self._file(path), data)

    def _file(self, path: str) -> Path:
        return self._vault.root / path

    @staticmethod
    def _forget(file: Path) -> None:
        file.unlink()
        sync_folder(file.parent)


def _encoded(change: Change) -> bytes:
    """One line of JSON that gives each content's length, and then the contents."""
    contents = [data for file in change.files for data in file[1:]]
    header = {
        "paths": [file.path for file in change.files],
        "lengths": [None if data is None else len(data) for data in contents],
        "note": change.note and list(change.note),
    }
    return b"".join([orjson.dumps(header), b"\n", *filter(None, contents)])


def _decoded(journal: bytes) -> Change:
    start = journal.index(b"\n") + 1
    header = orjson.loads(journal[:start])
    contents = []
    for length in header["lengths"]:
        contents.append(None if length is None else journal[start : start + length])
        start += length or 0
    files = list(map(FileChange, header["paths"], contents[::2], contents[1::2]))
    return Change(files, header["note"] and SavedNote(*header["note"]))
