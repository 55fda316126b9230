"""One chat as the user sees it: what is saved, the answers still being written, and where they stand."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from wikichat.controller.answers import Answers
from wikichat.controller.signal import Signal
from wikichat.model import editing, threads
from wikichat.model.chat import UNTITLED, Chat, new_chat
from wikichat.model.errors import NotFoundError, WikichatError
from wikichat.model.notice import Notice
from wikichat.model.receipt import receipt_of, with_receipt
from wikichat.model.summary import Summary, summary_in_use
from wikichat.model.tree import MessageNode, get_path_to_root, new_message

if TYPE_CHECKING:
    from wikichat.controller.app import App

Change = Callable[[Chat], Chat]

POSITION_DELAY_SECONDS = 0.4
GONE = "This chat is not available: its file was deleted or moved away."


class Conversation:
    def __init__(self, app: App, chat: Chat, *, saved: bool) -> None:
        self.app = app
        self.store = app.workspace.chats
        self.chat = chat
        """As on screen."""
        self.saved = saved
        """False until a new chat has a message or a name."""
        self.unavailable = ""
        """Why the file cannot be read at the moment, if that is so."""
        self.notice: Notice | None = None
        """What a sync did to this chat."""
        self.glimpse: str | None = None
        """The end of a branch that is being looked at without the thread having moved there."""
        self.changed: Signal[[]] = Signal()
        self.answers = Answers(self)
        self.turn = asyncio.Lock()
        """Held from reading or writing the file until the result is shown, so that results stay in order."""
        self._stored = chat
        self._moved = False
        self._summary: Summary | None = None
        self._summarised: Sequence[MessageNode] = []
        app.conversations[chat.id] = self

    @classmethod
    def new(cls, app: App) -> Conversation:
        return cls(app, new_chat(UNTITLED), saved=False)

    @classmethod
    async def open(cls, app: App, chat_id: str) -> Conversation:
        if chat_id not in app.conversations:
            chat = await asyncio.to_thread(app.workspace.chats.load, chat_id)
            conversation = app.conversations.get(chat_id) or cls(app, chat, saved=True)
        else:
            conversation = app.conversations[chat_id]
        await conversation.reload()
        return conversation

    @property
    def draft_key(self) -> str:
        return f"draft:{self.chat.id if self.saved else 'new'}"

    @property
    def is_gone(self) -> bool:
        return self.unavailable == GONE

    @property
    def shown_path(self) -> Sequence[MessageNode]:
        return get_path_to_root(self.chat.nodes, self.glimpse) if self.glimpse else self.chat.path

    @property
    def later_messages(self) -> int:
        """How many lie below the current message, after resuming from it."""
        return len(self.chat.subtree(self.chat.thread.current_node))

    @property
    def summary(self) -> Summary | None:
        """What the model is given in place of the first messages. Kept, since checking it is slow."""
        path = self.chat.path
        receipt = next(filter(None, map(receipt_of, reversed(path))), None)
        covered = path[: receipt.summarised if receipt else 0]
        if covered != self._summarised:
            self._summarised, self._summary = covered, summary_in_use(path)
        return self._summary

    def go(self, change: Change) -> None:
        """Move, or change the threads. It shows at once, and is saved shortly after."""
        chat = change(self.chat)
        if chat is not self.chat:
            self.chat, self._moved = chat, True
            self.answers.follow(chat.thread.current_node)
            self.app.tasks.soon((self, "position"), POSITION_DELAY_SECONDS, self.save_position)
        self.glimpse = None
        self.changed.emit()

    def resume_from(self, node_id: str | None) -> None:
        self.go(lambda chat: threads.select(chat, node_id))

    def return_to_later(self) -> None:
        self.resume_from(threads.landing(self.chat, self.chat.thread.current_node, below=True))

    def sibling(self, node_id: str, step: int) -> str | None:
        siblings = self.chat.siblings(node_id)
        position = siblings.index(node_id) + step
        return siblings[position] if 0 <= position < len(siblings) else None

    def enter_branch(self, node_id: str) -> None:
        self.go(lambda chat: threads.enter_branch(chat, node_id))

    def look_at(self, node_id: str | None) -> None:
        """Show the branch that holds a message, leaving the thread where it is."""
        elsewhere = node_id is not None and self.chat.node(node_id) not in self.chat.path
        self.glimpse = threads.landing(self.chat, node_id) if elsewhere else None
        self.changed.emit()

    async def edit(self, node_id: str, text: str) -> None:
        """Add another version of a message. A question is asked anew, and an answer is the user's own."""
        node = self.chat.node(node_id)
        if node.role == "user":
            await self.answers.ask(text, node.parent)
        elif (version := new_message(node.parent, "assistant", text)).text:
            # It may still quote a page, and the receipt is what withholds it if that becomes private.
            receipt = receipt_of(node)
            version = with_receipt(version, receipt) if receipt else version
            await self.apply(lambda chat: editing.add_message(chat, version))

    async def delete_branch(self, node_id: str) -> Callable[[], Awaitable[None]]:
        """Returns what undoes it."""
        await self.answers.stop_within({node_id, *self.chat.subtree(node_id)})
        before = self.chat
        if node_id in before.nodes:  # An answer stopped before its first word leaves nothing to delete.
            await self.apply(lambda chat: editing.delete_branch(chat, node_id))
        return partial(
            self.apply,
            lambda chat: editing.restore_branch(chat, before, node_id) if node_id in before.nodes else chat,
        )

    async def apply(self, change: Change) -> None:
        """Change the chat, and wait until that is on disk."""
        await self.save_position()
        async with self.turn:
            if self.saved:
                stored = await asyncio.to_thread(self.store.update, self.chat.id, change)
            else:
                stored = change(self._stored)
            if stored.thread.current_node != self._stored.thread.current_node:
                self.answers.follow(stored.thread.current_node)
            self.glimpse = None
            self.show(stored)
        self.app.chats_changed.emit()

    async def create(self) -> None:
        """Give a file to a chat that has lost its own, or to a new one before its first message."""
        async with self.turn:
            if not self.saved or self.is_gone:
                stored = await asyncio.to_thread(self.store.create, self._stored)
                self.saved, self.unavailable = True, ""
                self.show(stored)
        self.app.chats_changed.emit()

    async def save_position(self) -> None:
        async with self.turn:
            shown = self.chat
            if not self._moved or not self.saved or shown.read_only:
                return
            self._moved = False
            try:
                move = partial(threads.with_position, source=shown)
                stored = await asyncio.to_thread(self.store.update, shown.id, move)
            except BaseException:
                self._moved = True
                raise
            if stored == shown:
                self._stored = stored
            else:
                self.show(stored)

    async def reload(self) -> None:
        async with self.turn:
            before = self.unavailable, self.notice
            stored = await self.latest() if self.saved else self._stored
            if stored is not self._stored or (self.unavailable, self.notice) != before:
                self.show(stored)

    async def settle_dropped(self, *, restore: bool) -> None:
        """Answer the offer of messages that a sync took out of the file."""
        await asyncio.to_thread(
            self.store.restore_dropped if restore else self.store.discard_dropped, self.chat.id
        )
        await self.dismiss_notice()

    async def dismiss_notice(self) -> None:
        await asyncio.to_thread(self.store.dismiss, self.chat.id)
        await self.reload()
        self.app.chats_changed.emit()

    async def latest(self) -> Chat:
        """What the file holds, or if it is not available what it held last."""
        try:
            chat_id, store = self.chat.id, self.store
            stored, self.notice = await asyncio.to_thread(
                lambda: (store.load(chat_id), store.notice(chat_id))
            )
            self.unavailable = ""
        except NotFoundError:
            stored, self.unavailable = self._stored, GONE
        except WikichatError as error:
            stored, self.unavailable = self._stored, str(error)
        return stored

    async def finish(self) -> None:
        await self.answers.stop_within(None)
        await self.app.tasks.start(self.save_position())

    def show(self, stored: Chat | None = None) -> None:
        """Put a newer state of the file on screen, with the answers that it does not hold yet."""
        chat = self._stored = stored or self._stored
        for node, follow in self.answers.unfinished():
            if node.id in chat.nodes:
                chat = editing.replace_message(chat, node)
            elif node.parent in chat.nodes:
                chat = replace(editing.add_message(chat, node, follow=follow), updated=chat.updated)
        self.chat = threads.with_position(chat, self.chat) if self._moved else chat
        if self.glimpse not in self.chat.nodes:
            self.glimpse = None
        self.changed.emit()
