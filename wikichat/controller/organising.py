"""Renaming, pinning, tagging, moving and deleting chats."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from wikichat.controller.app import App
from wikichat.controller.conversation import Conversation
from wikichat.model.trash import TrashItem

Undo = Callable[[], Awaitable[None]]


class Organiser:
    def __init__(self, app: App) -> None:
        self._app = app
        self._chats = app.workspace.chats

    async def rename(self, chat_id: str, title: str) -> None:
        conversation = await Conversation.open(self._app, chat_id)
        if (title := " ".join(title.split())) and title != conversation.chat.title:
            await conversation.apply(lambda chat: replace(chat, title=title))
            await conversation.create()

    async def pin(self, chat_id: str, pinned: bool) -> Undo:
        conversation = await Conversation.open(self._app, chat_id)
        await conversation.apply(lambda chat: replace(chat, pinned=pinned))
        return partial(conversation.apply, lambda chat: replace(chat, pinned=not pinned))

    async def tag(self, chat_id: str, typed: str) -> None:
        """Tags are separated by commas or spaces, with or without `#`."""
        tags = tuple(dict.fromkeys(re.findall(r"[^\s,#]+", typed)))
        conversation = await Conversation.open(self._app, chat_id)
        await conversation.apply(lambda chat: replace(chat, tags=tags))

    async def folders(self) -> list[str]:
        return await asyncio.to_thread(self._chats.folders)

    async def move(self, chat_id: str, folder: str) -> Undo:
        conversation = await Conversation.open(self._app, chat_id)
        await conversation.create()
        origin = conversation.chat.folder

        async def move_to(destination: str) -> None:
            await asyncio.to_thread(self._chats.move, chat_id, destination)
            await conversation.reload()
            self._app.chats_changed.emit()

        await move_to(folder)
        return partial(move_to, origin)

    async def delete(self, chat_id: str) -> Undo:
        if conversation := self._app.conversations.pop(chat_id, None):
            await conversation.finish()
        item = await asyncio.to_thread(self._chats.delete, chat_id)
        self._app.chats_changed.emit()
        return partial(self.restore, item)

    async def trashed(self) -> list[TrashItem]:
        return await asyncio.to_thread(self._app.workspace.trash.items)

    async def restore(self, item: TrashItem) -> None:
        store = self._chats if item.kind == "chats" else self._app.workspace.pages
        await asyncio.to_thread(store.restore, item)
        self._app.chats_changed.emit()
        self._app.pages_changed.emit()

    async def empty_trash(self) -> None:
        await asyncio.to_thread(self._app.workspace.trash.empty)
