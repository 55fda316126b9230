"""Answers that are still being written, kept outside the vault in case their writer dies."""

from __future__ import annotations

import contextlib
import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from wikichat.formats.tree_block import read_record, write_record
from wikichat.formats.union import as_tree, derived_id
from wikichat.model.chat import Chat, new_chat
from wikichat.model.errors import WikichatError
from wikichat.model.tree import MessageNode, get_path_to_root
from wikichat.store.files import TEMPORARY, write_atomically, writing
from wikichat.store.locks import BusyError, locked
from wikichat.store.vault import Vault

if TYPE_CHECKING:
    from wikichat.store.chats import ChatStore

RECOVERED = "Recovered answer"


class Checkpoints:
    """A file for each answer: a line for its chat, lines for what led up to it, if given, and one for itself.

    Its writer holds a lock beside it, which the system releases if the writer dies.
    """

    def __init__(self, vault: Vault) -> None:
        self._folder = vault.device / "checkpoints"
        self._held: dict[str, contextlib.ExitStack] = {}
        self._guard = threading.Lock()

    def save(self, chat_id: str, node: MessageNode) -> None:
        file = self._file(node.id)
        with self._guard, writing("keep a copy of the answer so far"):
            if node.id not in self._held:
                hold = contextlib.ExitStack()
                hold.enter_context(locked(file.with_suffix(".lock"), wait=5))
                self._held[node.id] = hold
            _write(file, chat_id, RECOVERED, [node._replace(status="interrupted")])

    def clear(self, node_id: str) -> None:
        """The answer has been saved, or set aside."""
        with self._guard:
            if hold := self._held.pop(node_id, None):
                with hold:
                    self._file(node_id).unlink(missing_ok=True)
                _remove(self._file(node_id).with_suffix(".lock"))

    def set_aside(self, chat: Chat, node: MessageNode) -> None:
        """Keep a finished answer that could not be saved, for the next `recover` of any process."""
        before = get_path_to_root(chat.nodes, node.parent if node.parent in chat.nodes else None)
        _write(self._file(f"finished {node.id}"), chat.id, chat.title, [*before, node])

    def waiting(self) -> bool:
        """Whether an answer that this object is not writing has yet to reach its chat."""
        return bool(self._others())

    def recover(self, chats: ChatStore) -> list[str]:
        """Save the answers whose writers are gone, and return their chats' ids. Any that fail stay."""
        recovered = []
        for file in self._others():
            lock = file.with_suffix(".lock")
            with contextlib.suppress(BusyError, WikichatError, OSError):
                with locked(lock, wait=0):
                    if found := _read(file):
                        known, answer = found
                        chats.save_answer(known, answer, patient=False)
                        recovered.append(known.id)
                    file.unlink()
                _remove(lock)
        if recovered and not any(self._folder.glob("*.lock")):
            for litter in self._folder.glob(TEMPORARY):
                _remove(litter)
        return recovered

    def _others(self) -> list[Path]:
        own = {self._file(node_id) for node_id in list(self._held)}
        return sorted(file for file in self._folder.glob("*.jsonl") if file not in own)

    def _file(self, name: str) -> Path:
        return self._folder / f"{derived_id(name, length=16)}.jsonl"


def _write(file: Path, chat_id: str, title: str, nodes: list[MessageNode]) -> None:
    lines = [orjson.dumps([chat_id, title]), *map(write_record, nodes)]
    write_atomically(file, b"\n".join(lines), mode=0o600)


def _read(file: Path) -> tuple[Chat, MessageNode] | None:
    with contextlib.suppress(ValueError, TypeError, KeyError, AttributeError):
        (chat_id, title), *records = map(orjson.loads, file.read_bytes().split(b"\n"))
        *before, answer = (read_record(record)[0] for record in records)
        if answer.text:
            return replace(new_chat(title), id=chat_id, nodes=as_tree({n.id: n for n in before}, {})), answer
    return None


def _remove(file: Path) -> None:
    with contextlib.suppress(OSError):  # Windows refuses while another process has it open.
        file.unlink()
