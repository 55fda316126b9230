"""This device's own copy of the messages saved or typed here, in case sync or an editor drops them."""

import contextlib
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

import orjson

from wikichat.formats.chat_file import ChatFile
from wikichat.formats.rescue import compare
from wikichat.formats.tree_block import read_record, write_record
from wikichat.model.tree import MessageNode
from wikichat.store.files import write_atomically
from wikichat.store.vault import Vault

TYPED_OVER = "typed over"

_Kept = tuple[MessageNode, str]
"""A message, and for a hand edit the seal that it was typed over."""


class SavedMessages:
    """A file of records for each chat, so that saving a message only appends a line.

    When it holds just the messages of a version of the chat's file, its last line names that version.

    A hand edit is kept with the seal of the save that it was made over. While the file has that seal, only
    people have changed it, so the edit goes when they take it back. Under another, it counts as saved.
    """

    def __init__(self, vault: Vault) -> None:
        self.folder = vault.device / "saved"

    def has(self, chat_id: str) -> bool:
        return self._file(chat_id).exists()

    def matches(self, chat_id: str, version: str) -> bool:
        mark = _mark(version)
        with contextlib.suppress(OSError), open(self._file(chat_id), "rb") as file:
            file.seek(-len(mark), os.SEEK_END)
            return file.read() == mark
        return False

    def read(self, chat_id: str, seal: str | None = None) -> list[MessageNode]:
        """With the `seal` that the chat's file has now, also what was typed over any other."""
        return _counted(self._records(chat_id), seal)

    def append(self, chat_id: str, nodes: Iterable[MessageNode], version: str = "") -> None:
        if data := _lines(nodes) + _mark(version):
            self.folder.mkdir(parents=True, exist_ok=True)
            with open(
                self._file(chat_id), "ab", opener=lambda name, flags: os.open(name, flags, 0o600)
            ) as file:
                file.write(data)

    def replace(
        self, chat_id: str, nodes: Iterable[MessageNode], version: str = "", *, durable: bool = True
    ) -> None:
        if data := _lines(nodes):
            write_atomically(self._file(chat_id), data + _mark(version), mode=0o600, durable=durable)
        else:
            self.forget(chat_id)

    def forget(self, chat_id: str) -> None:
        self._file(chat_id).unlink(missing_ok=True)

    def reconcile(self, file: ChatFile, *, discard: bool = False) -> list[MessageNode]:
        """Keep hand edits, forget what was edited or deleted on purpose, and return what was dropped."""
        records = self._records(file.chat.id)
        present, dropped = compare(file.chat, _counted(records, file.seal))
        kept = present if discard else present + dropped
        wanted = [*((node, "") for node in kept), *((node, file.seal) for node in file.typed)]
        if _versions(wanted) != _versions(records):
            typed = (node._replace(details={**node.details, TYPED_OVER: file.seal}) for node in file.typed)
            self.replace(file.chat.id, [*kept, *typed])
        return dropped

    def others(self, chat_ids: Iterable[str]) -> list[Path]:
        """The copies that belong to none of these chats."""
        names = set(os.listdir(self.folder)) if self.folder.is_dir() else set()
        return [self.folder / name for name in names.difference(map(_name, chat_ids)) if name[0] != "."]

    def _records(self, chat_id: str) -> list[_Kept]:
        records = []
        with contextlib.suppress(FileNotFoundError), open(self._file(chat_id), "rb") as lines:
            for line in lines:
                # A version's mark, or a line that a crash has torn.
                with contextlib.suppress(ValueError, TypeError, KeyError, AttributeError):
                    fields = orjson.loads(line)
                    over = fields.pop(TYPED_OVER, "")
                    records.append((read_record(fields)[0], over))
        return records

    def _file(self, chat_id: str) -> Path:
        return self.folder / _name(chat_id)


def _counted(records: Iterable[_Kept], seal: str | None) -> list[MessageNode]:
    nodes = (node for node, over in records if not over or seal not in (None, over))
    return list({(node.id, node.text): node for node in nodes}.values())


def _versions(records: Iterable[_Kept]) -> set[tuple[str, str, str]]:
    return {(node.id, node.text, over) for node, over in records}


def _name(chat_id: str) -> str:
    return f"{hashlib.sha256(chat_id.encode()).hexdigest()[:24]}.jsonl"


def _mark(version: str) -> bytes:
    return f'\n{{"version":"{version}"}}'.encode() if version else b""


def _lines(nodes: Iterable[MessageNode]) -> bytes:
    # The line break leads, so that a torn line cannot spoil the next one.
    return b"".join(b"\n" + write_record(node) for node in nodes)
