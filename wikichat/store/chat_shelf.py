"""The three places where a chat lives, kept in step: its file, the device's copy, and the index."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import replace

from wikichat.formats.chat_file import ChatFile
from wikichat.formats.rescue import compare
from wikichat.formats.transcript import LABEL
from wikichat.formats.tree_block import NO_LABEL
from wikichat.model.chat import UNTITLED, Chat
from wikichat.model.errors import WikichatError
from wikichat.model.tree import MessageNode, normalise
from wikichat.store.chat_files import READ_ONLY_STEP, ChatFiles, Opened
from wikichat.store.chat_index import ChatIndex
from wikichat.store.chat_indexing import Indexed
from wikichat.store.files import Stamp
from wikichat.store.locks import ReentrantLock
from wikichat.store.saved_messages import SavedMessages
from wikichat.store.trash import Trash
from wikichat.store.vault import Vault

MERGED = "This chat was changed on two devices, or by another program. What differs is now a branch."


class Shelf:
    """Whatever writes holds `lock`."""

    def __init__(self, vault: Vault, refill: Callable[[], object]) -> None:
        self.vault = vault
        self.lock = ReentrantLock(vault.device / "chats.lock")
        self.index = ChatIndex(vault.device / "chats.sqlite", refill)
        self.saved = SavedMessages(vault)
        self.files = ChatFiles(vault, self.saved)
        self.trash = Trash(vault)
        self.own_writes: dict[str, Stamp | None] = {}
        """What this process has done to files since the last rescan, which is therefore no news."""

    def save(self, path: str, file: ChatFile, over: Opened | None = None, news: str = "") -> Opened:
        before = over.chat.nodes if over else {}
        touched = [key for key, node in file.chat.nodes.items() if before.get(key) is not node]
        chat = tidy(file.chat, touched)
        added = sum(key not in before for key in touched)
        removed = (
            [key for key in before if key not in chat.nodes] if len(before) + added > len(chat.nodes) else []
        )
        copied = over is not None and self.saved.matches(chat.id, over.version)
        dropped: list[MessageNode] = []
        erases = removed or any(key in before and before[key].text != chat.nodes[key].text for key in touched)

        opened = self.files.remember(self.files.write(path, replace(file, chat=chat), over))
        self.own_writes[path] = opened.stamp
        # The chat is saved. If the device's own folder fails now, the next rescan or save catches up.
        with contextlib.suppress(OSError):
            if copied and not erases:
                self.saved.append(chat.id, (chat.nodes[key] for key in touched), opened.version)
            else:
                replaced = {(node.id, node.text) for node in before.values()}
                saved = self.saved.read(chat.id, over.file.seal if over else "")
                earlier = [node for node in saved if (node.id, node.text) not in replaced]
                dropped = compare(chat, earlier)[1]
                version = "" if dropped else opened.version
                self.saved.replace(chat.id, [*chat.nodes.values(), *dropped], version, durable=bool(dropped))
        with contextlib.suppress(OSError, WikichatError):
            row = self.index.of_chat(chat.id)
            indexed_before = over and row and row.stamp == over.stamp
            news = news or (MERGED if over and over.file.merged and not indexed_before else "")
            indexed = describe(opened, len(dropped), news)
            in_step = indexed_before and copied
            self.index.put([indexed._replace(touched=touched + removed) if in_step else indexed])
        return opened

    def dropped(self, chat: Chat) -> list[MessageNode]:
        return compare(chat, self.saved.read(chat.id))[1]

    def unlist(self, path: str) -> None:
        self.own_writes[path] = None
        self.index.put([], [path])

    def is_taken(self, path: str) -> bool:
        return os.path.lexists(self.vault.root / path) or self.index.has_name(path)


def describe(opened: Opened, dropped: int = 0, news: str = "") -> Indexed:
    problem = None
    if opened.chat.read_only:
        problem = f"It opens read-only. {opened.chat.read_only}", READ_ONLY_STEP
    elif opened.file.warning:
        problem = opened.file.warning, "Correct it in a text editor."
    news = news or (MERGED if opened.file.merged else "")
    return Indexed(opened.path, opened.stamp, opened.chat, opened.declared, problem, dropped, news)


def tidy(chat: Chat, node_ids: list[str]) -> Chat:
    """The chat as it will read back, given that only these of its nodes may be untidy."""
    tidied = {}
    for node in map(chat.nodes.__getitem__, node_ids):
        text, label = normalise(node.text), node.label if LABEL.fullmatch(node.label) else NO_LABEL
        if (text, label) != (node.text, node.label):
            tidied[node.id] = node._replace(text=text, label=label)
    title = " ".join(normalise(chat.title).split()) or UNTITLED
    if not tidied and title == chat.title:
        return chat
    return replace(chat, title=title, nodes={**chat.nodes, **tidied})
