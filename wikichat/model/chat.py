"""A chat: its tree of messages, its threads, and what the chat list shows of it."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from wikichat.model import clock
from wikichat.model.errors import NotFoundError
from wikichat.model.tree import MessageNode, Thread, get_path_to_root, new_id

INBOX = "inbox"
ARCHIVE = "archive"
DEFAULT_FOLDERS = (INBOX, "pinned", ARCHIVE)
MAIN_THREAD = "main"
UNTITLED = "New chat"
TITLE_LENGTH = 60


@dataclass(frozen=True)
class Chat:
    """Immutable: each change makes a new value, which shares its unchanged nodes."""

    id: str
    title: str
    created: str
    updated: str
    folder: str = INBOX
    model: str = ""
    pinned: bool = False
    tags: tuple[str, ...] = ()
    nodes: Mapping[str, MessageNode] = field(default_factory=dict)
    """By id. Parents come before their children, and siblings oldest first."""
    threads: tuple[Thread, ...] = (Thread(MAIN_THREAD, "", None, ""),)
    active_thread: str = MAIN_THREAD
    deleted: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Ids of deleted nodes and threads, with the sums of each version that was deleted."""
    visited: tuple[str, ...] = ()
    """Nodes at which the user left a branch, latest last."""
    read_only: str = ""
    """Why the file must not be written, if that is so."""

    @property
    def thread(self) -> Thread:
        return self.find_thread(self.active_thread)

    @cached_property
    def path(self) -> Sequence[MessageNode]:
        """The transcript: the active thread, root first."""
        return get_path_to_root(self.nodes, self.thread.current_node)

    @cached_property
    def children(self) -> Mapping[str | None, Sequence[str]]:
        """Child ids by parent id, with the roots under None. Leaves have no entry."""
        children: dict[str | None, list[str]] = {}
        for node in self.nodes.values():
            children.setdefault(node.parent, []).append(node.id)
        return children

    def node(self, node_id: str) -> MessageNode:
        if node_id not in self.nodes:
            raise NotFoundError(f"“{self.title}” has no message {node_id}.")
        return self.nodes[node_id]

    def find_thread(self, id_or_name: str) -> Thread:
        by_id = (thread for thread in self.threads if thread.id == id_or_name)
        by_name = (t for t in self.threads if t.name and t.name.casefold() == id_or_name.casefold())
        if found := next(by_id, None) or next(by_name, None):
            return found
        raise NotFoundError(f"“{self.title}” has no thread {id_or_name}.")

    def siblings(self, node_id: str) -> Sequence[str]:
        """The versions of a message, itself included."""
        return self.children[self.node(node_id).parent]

    def subtree(self, node_id: str | None) -> list[str]:
        """The ids of all messages below one, parents first."""
        found = list(self.children.get(node_id, ()))
        for descendant in found:  # The list grows as it is walked, so depth needs no recursion.
            found.extend(self.children.get(descendant, ()))
        return found


class ChatEntry(NamedTuple):
    """One row of the chat list."""

    id: str
    title: str
    folder: str
    pinned: bool
    updated: str
    message_count: int
    path: str
    tags: tuple[str, ...] = ()


def new_chat(title: str, model: str = "") -> Chat:
    now = clock.stamp()
    return Chat(new_id(12), title, created=now, updated=now, model=model)


def default_title(question: str) -> str:
    """The start of the first question, on one line, cut between words where it has any."""
    line = " ".join(question[: TITLE_LENGTH * 20].split()).lstrip("#>*- ")
    if len(line) <= TITLE_LENGTH:
        return line or UNTITLED
    words = textwrap.shorten(line, TITLE_LENGTH, placeholder="…")
    return words if len(words) > TITLE_LENGTH // 2 else line[: TITLE_LENGTH - 1] + "…"
