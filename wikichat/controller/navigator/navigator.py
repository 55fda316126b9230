"""Looking around a chat's tree. Looking changes nothing: only `resume` and the thread actions do."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from wikichat.controller.conversation import Conversation
from wikichat.controller.navigator import labels
from wikichat.controller.navigator.outline import Item, outline
from wikichat.model import threads
from wikichat.model.chat import Chat
from wikichat.model.errors import WikichatError
from wikichat.model.tree import MessageNode, Thread, get_path_to_root, new_id

UNFOLDED_AT_ONCE = 10
"""From each end of a run."""

Step = Literal["previous fork", "previous message", "next message", "next fork"]
ThreadNames = tuple[str, ...]
"""The active thread's comes first."""


class ThreadRow(NamedTuple):
    thread: Thread
    active: bool
    length: int
    last_words: str


class Navigator:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.selected: str | None = None
        """The message that is previewed. None only in an empty chat."""
        self.items: list[Item] = []
        self._unfolded: set[str] = set()
        self._current: str | None = None
        self._focus: str | None = None
        self.refresh()

    @property
    def chat(self) -> Chat:
        return self.conversation.chat

    @property
    def node(self) -> MessageNode | None:
        return self.chat.nodes.get(self.selected or "")

    @property
    def names(self) -> dict[str | None, ThreadNames]:
        """Of the threads that end at each message."""
        names: dict[str | None, ThreadNames] = {}
        for thread in sorted(self.chat.threads, key=lambda thread: thread.id != self.chat.active_thread):
            if thread.name:
                names[thread.current_node] = (*names.get(thread.current_node, ()), thread.name)
        return names

    def refresh(self) -> None:
        """Catch up with the chat. The selection follows the thread whenever that has moved."""
        current = self.chat.thread.current_node
        if current != self._current or self.selected not in self.chat.nodes:
            self._current = current
            self.selected = self._focus = current or next(iter(self.chat.nodes), None)
        if self._focus not in self.chat.nodes:
            self._focus = self.selected
        self.items = outline(self.chat, self._focus, {*self._unfolded, self.selected or ""})

    def select(self, node_id: str) -> None:
        """Preview a message. The outline stays as it is if the message is already in it."""
        self.selected = self.chat.node(node_id).id
        if not any(item.kind == "message" and item.node == node_id for item in self.items):
            self._focus = node_id
            self._unfolded.add(node_id)
            self.refresh()

    def open(self, item: Item) -> None:
        if item.kind == "run":
            self._unfolded.update(item.nodes[:UNFOLDED_AT_ONCE], item.nodes[-UNFOLDED_AT_ONCE:])
        if item.nodes:
            self.select(item.node)

    def forks(self) -> list[MessageNode]:
        """The messages of the current path that have other versions."""
        return [node for node in self.chat.path if len(self.chat.children[node.parent]) > 1]

    def steps(self) -> dict[Step, str | None]:
        """Where each step from the selection leads. Forward is along the current path, where that goes on."""
        chat = self.chat
        line = chat.path
        if self.node not in line[:-1]:
            line = get_path_to_root(chat.nodes, threads.landing(chat, self.selected, below=True))
        ids = [node.id for node in line]
        at = ids.index(self.selected) if self.selected else 0
        before, after = line[:at][::-1], line[at + 1 :]
        return {
            "previous fork": next((node.id for node in before if len(chat.children[node.parent]) > 1), None),
            "previous message": before[0].id if before else None,
            "next message": after[0].id if after else None,
            "next fork": next((node.id for node in after if len(chat.children[node.parent]) > 1), None),
        }

    def resume(self) -> None:
        self.conversation.resume_from(self.selected)

    def branch_end(self) -> str | None:
        """Where the selected message's branch was left."""
        return threads.landing(self.chat, self.selected)

    def thread_rows(self) -> list[ThreadRow]:
        """An unnamed thread is only a place holder, so it is listed just while it is the active one."""
        chat, rows = self.chat, []
        for thread in chat.threads:
            if (active := thread.id == chat.active_thread) or thread.name:
                path = get_path_to_root(chat.nodes, thread.current_node)
                rows.append(ThreadRow(thread, active, len(path), labels.snippet(path[-1]) if path else ""))
        return rows

    def create_thread(self, node_id: str | None, name: str) -> None:
        self._check_name(name)
        self.conversation.go(lambda chat: threads.create_thread(chat, name, node_id))

    def rename_thread(self, thread_id: str, name: str) -> None:
        self._check_name(name, thread_id)
        self.conversation.go(lambda chat: threads.rename_thread(chat, thread_id, name))

    def switch_thread(self, thread_id: str) -> None:
        self.conversation.go(lambda chat: threads.switch_thread(chat, thread_id))

    def delete_thread(self, thread_id: str) -> Callable[[], None]:
        """Returns what undoes it."""
        thread, was_active = self.chat.find_thread(thread_id), thread_id == self.chat.active_thread
        self.conversation.go(lambda chat: threads.delete_thread(chat, thread_id))

        def restored(chat: Chat) -> Chat:
            if thread.current_node:
                chat.node(thread.current_node)
            again = thread._replace(id=new_id())  # The old id stays deleted on every device.
            chat = replace(chat, threads=(*chat.threads, again))
            return threads.activate(chat, again) if was_active else chat

        return partial(self.conversation.go, restored)

    def _check_name(self, name: str, thread_id: str = "") -> None:
        name = " ".join(name.split())
        if not name:
            raise WikichatError("A thread needs a name.")
        if any(
            other.name.casefold() == name.casefold() and other.id != thread_id for other in self.chat.threads
        ):
            raise WikichatError(f"There is already a thread called “{name}”.", "Choose another name.")
