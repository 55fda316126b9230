"""Saving one answer as a page: the form, a name that is taken, and Undo."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from wikichat.formats.front_matter import as_tags
from wikichat.formats.names import slugify
from wikichat.model.chat import Chat
from wikichat.model.filing import PageChange, PageForm

if TYPE_CHECKING:
    from wikichat.controller.app import App

__all__ = ["Promoting", "as_tags", "slugify"]


class Promoting:
    def __init__(self, app: App, chat: Chat, node_id: str) -> None:
        self._app = app
        self._workspace = app.workspace
        self._chat = chat
        self._node_id = node_id

    async def suggestion(self) -> PageForm:
        await self._app.indexer.pages_ready.wait()
        return await asyncio.to_thread(lambda: self._workspace.promoter.suggest(self._chat, self._node_id))

    async def save(self, form: PageForm, *, append: bool = False) -> PageChange:
        """Raises `NameTakenError` unless the name is free or `append` is set."""
        promote = self._workspace.promoter.promote
        self._filed = await asyncio.to_thread(promote, self._chat.id, self._node_id, form, append=append)
        self._announce()
        return self._filed.pages[0]

    async def undo(self) -> None:
        await asyncio.to_thread(self._workspace.promoter.undo, self._filed)
        self._announce()

    def _announce(self) -> None:
        self._app.pages_changed.emit()
        self._app.chats_changed.emit()
