"""The running app: its settings and its open vault, shared by all of its windows."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from wikichat.controller.indexing import Indexer
from wikichat.controller.memory import collecting_between_events, share_one_heap
from wikichat.controller.rendering import Renderer
from wikichat.controller.signal import Signal
from wikichat.controller.tasks import Tasks, describe
from wikichat.model.errors import WikichatError
from wikichat.model.page import PageEntry
from wikichat.model.settings import Settings
from wikichat.services.models import Models
from wikichat.store.assets import assets_folder, copy_sample
from wikichat.store.settings import chosen_vault
from wikichat.store.vault import device_home
from wikichat.store.view_state import ViewState
from wikichat.workspace import Workspace

if TYPE_CHECKING:
    from wikichat.controller.conversation import Conversation

DRAFT_DELAY_SECONDS = 0.3
COMPLETIONS = 5


class App:
    """Use it with `async with`, which at the end saves drafts, the current branch and unfinished answers."""

    workspace: Workspace
    renderer: Renderer
    indexer: Indexer

    def __init__(self, vault: Path | None = None) -> None:
        self.home = device_home()
        self.assets = assets_folder()
        self.models = Models(self.home)
        self.settings = Settings()
        self.tasks = Tasks()
        self.has_vault = False
        self.start_failure = ""
        self.conversations: WeakValueDictionary[str, Conversation] = WeakValueDictionary()
        """The chats that are in view or being answered."""
        self.noticed: Signal[[str]] = Signal()
        self.vault_opened: Signal[[]] = Signal()
        self.settings_changed: Signal[[]] = Signal()
        self.chats_changed: Signal[[]] = Signal()
        self.pages_changed: Signal[[]] = Signal()
        self.indexing_changed: Signal[[]] = Signal()
        self._asked_for = vault
        self._unwritten: dict[str, str] = {}
        self._while_running = ExitStack()

    async def __aenter__(self) -> App:
        share_one_heap()
        try:
            self.settings = self.models.settings.load()
            if root := self._asked_for or chosen_vault(self.home):
                await self.open_vault(root)
        except (WikichatError, OSError) as error:
            if self._asked_for and not self.has_vault:
                raise
            self.start_failure = describe(error)
        self._while_running.enter_context(collecting_between_events())
        return self

    async def __aexit__(self, *error: object) -> None:
        self._while_running.close()
        await self._leave_vault()
        await self.tasks.stop()
        await self.models.aclose()

    @property
    def vault_name(self) -> str:
        return self.workspace.vault.root.name

    async def open_vault(self, root: Path) -> None:
        workspace = await asyncio.to_thread(Workspace, root, self.home, self.models)
        await self._leave_vault()
        self.workspace = workspace
        self.renderer = Renderer(workspace.pages)
        self.indexer = Indexer(self, workspace)
        self._view_state = ViewState(workspace.vault)
        await self.indexer.start()
        self.has_vault = True
        self.vault_opened.emit()
        await self.change_settings(lambda settings: settings.with_vault(str(workspace.vault.root)))

    async def open_sample(self) -> None:
        await self.open_vault(await asyncio.to_thread(copy_sample, self.home))

    async def change_settings(self, change: Callable[[Settings], Settings]) -> None:
        self.settings = await asyncio.to_thread(self.models.settings.update, change)
        self.settings_changed.emit()

    def look_for_changes(self) -> None:
        """Other programs may have been at work while the app was in the background."""
        if self.has_vault:
            self.indexer.look_now()

    async def pages_starting(self, typed: str) -> list[PageEntry]:
        return await asyncio.to_thread(self.workspace.pages.complete, typed, COMPLETIONS)

    def recall(self, key: str) -> str:
        return self._unwritten[key] if key in self._unwritten else self._view_state.get(key)

    def remember(self, key: str, text: str) -> None:
        """Keep a draft or a choice on this device. An empty text forgets it."""
        if text != self.recall(key):
            self._unwritten[key] = text
            self.tasks.soon("remember", DRAFT_DELAY_SECONDS, self._write_remembered)

    async def _write_remembered(self) -> None:
        for key, text in list(self._unwritten.items()):
            await asyncio.to_thread(self._view_state.set, key, text)
            if self._unwritten.get(key) == text:
                del self._unwritten[key]

    async def _leave_vault(self) -> None:
        if not self.has_vault:
            return
        await self.indexer.stop()
        for conversation in list(self.conversations.values()):
            await conversation.finish()
        self.conversations.clear()
        await self._write_remembered()
