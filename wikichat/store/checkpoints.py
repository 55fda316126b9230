"""Answers that are still being written, kept outside the vault in case their writer dies."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from wikichat.formats.tree_block import read_record, write_line, write_record
from wikichat.formats.union import as_tree, derived_id
from wikichat.model.chat import Chat, new_chat
from wikichat.model.errors import WikichatError
from wikichat.model.tree import MessageNode, get_path_to_root
from wikichat.store.files import half_written, write_atomically, writing
from wikichat.store.locks import BusyError, locked
from wikichat.store.vault import Vault

if TYPE_CHECKING:
    from wikichat.store.chats import ChatStore

RECOVERED = "Recovered answer"


class Checkpoints:
    """A file for each answer: a line for its chat, any messages that led up to it, and then itself.

    Its writer holds a lock beside it, which the system releases if the writer dies.
    """

    def __init__(self, vault: Vault) -> None:
        self._folder = vault.device / "checkpoints"
        self._gate = vault.device / "checkpoints.lock"
        """Held to take or remove a writer's lock, so that nobody is left holding a removed one."""
        self._held: dict[str, contextlib.ExitStack] = {}

    def save(self, chat_id: str, node: MessageNode) -> None:
        file = self._file(node.id)
        with writing("keep a copy of the answer so far"):
            if node.id not in self._held:
                with locked(self._gate), contextlib.ExitStack() as hold:
                    hold.enter_context(locked(file.with_suffix(".lock"), wait=0))
                    self._held[node.id] = hold.pop_all()
            _write(file, chat_id, RECOVERED, [node._replace(status="interrupted")])

    def clear(self, node_id: str) -> None:
        """The answer has been saved, or set aside."""
        if hold := self._held.pop(node_id, None):
            with contextlib.suppress(OSError, WikichatError), hold, locked(self._gate):
                hold.close()
                _remove(self._file(node_id))

    def set_aside(self, chat: Chat, node: MessageNode) -> None:
        """Keep a finished answer that could not be saved, for the next `recover` of any process."""
        before = get_path_to_root(chat.nodes, node.parent if node.parent in chat.nodes else None)
        with locked(self._gate):
            _write(self._file(f"finished {node.id}"), chat.id, chat.title, [*before, node])

    def stranded(self) -> int:
        """How many answers have no writer, and have yet to reach their chats."""
        with locked(self._gate):
            return sum(map(_is_abandoned, self._folder.glob("*.jsonl")))

    def recover(self, chats: ChatStore) -> list[str]:
        """Save the answers whose writers are gone, and return their chats' ids. Any that fail stay."""
        files = {file.with_suffix(".jsonl") for file in self._folder.glob("[!.]*")}
        files -= set(map(self._file, list(self._held)))
        recovered: list[str] = []
        if not files:
            return recovered
        with locked(self._gate):
            for file in filter(_is_abandoned, sorted(files)):
                with contextlib.suppress(WikichatError, OSError):
                    if found := _read(file):
                        chats.save_recovered(*found)
                        recovered.append(found[0].id)
                    _remove(file)
            if not any(self._folder.glob("*.lock")):
                for litter in half_written(self._folder):
                    litter.unlink(missing_ok=True)
        return recovered

    def _file(self, name: str) -> Path:
        return self._folder / f"{derived_id(name, length=16)}.jsonl"


def _is_abandoned(file: Path) -> bool:
    with contextlib.suppress(BusyError), locked(file.with_suffix(".lock"), wait=0):
        return True
    return False


def _write(file: Path, chat_id: str, title: str, nodes: list[MessageNode]) -> None:
    lines = [write_line({"chat": chat_id, "title": title}), *map(write_record, nodes)]
    write_atomically(file, b"\n".join(lines), mode=0o600)


def _read(file: Path) -> tuple[Chat, MessageNode] | None:
    with contextlib.suppress(FileNotFoundError, ValueError, TypeError, KeyError, AttributeError):
        about, *records = map(orjson.loads, file.read_bytes().split(b"\n"))
        *before, answer = (read_record(record)[0] for record in records)
        nodes = as_tree({node.id: node for node in before}, {})
        if answer.text:
            return replace(new_chat(about["title"]), id=about["chat"], nodes=nodes), answer
    return None


def _remove(file: Path) -> None:
    file.unlink(missing_ok=True)
    file.with_suffix(".lock").unlink(missing_ok=True)
