"""A chat: its header, notices, transcript and composer."""

from __future__ import annotations

from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.conversation import Conversation
from wikichat.ui.chat.composer import Composer
from wikichat.ui.chat.header import ChatHeader
from wikichat.ui.chat.notices import Notices
from wikichat.ui.chat.opening import opening
from wikichat.ui.chat.transcript import Transcript
from wikichat.ui.screen import Screen
from wikichat.ui.widgets import Region, gutter

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

LAST_CHAT = "last chat"
BRANCH_KEYS = {"Arrow Left": -1, "Arrow Right": 1}


class ChatScreen(Screen):
    def __init__(self, shell: Shell, conversation: Conversation) -> None:
        super().__init__(shell)
        self.conversation = conversation
        self._built = False
        self._note_place()
        self.watch(conversation.changed, self._sync)
        self.watch(conversation.answers.grew, self._paint)
        self.watch(self.app.chats_changed, lambda: shell.run(conversation.reload()))
        self.watch(self.app.pages_changed, self._relink)
        self.watch(self.app.settings_changed, self._sync)

    def build(self) -> ft.Control:
        shell, conversation = self.shell, self.conversation
        self._header = ChatHeader(self, conversation)
        self._notices = Notices(shell, conversation, self.width)
        self._transcript = Transcript(shell, conversation, self.width)
        self._middle = Region(expand=True)
        self._composer = Composer(shell, conversation, self.app.recall(conversation.draft_key))
        side = gutter(self.width) - 6
        self._composer.view.padding = ft.Padding(side, 4, side, 8 if shell.compact else 18)
        self._built = True
        self._sync()
        return self.frame(self._header.view, self._notices.view, self._middle, self._composer.view)

    async def load(self) -> None:
        if self._built and not self.shell.device.is_phone:
            self.shell.run(self._composer.focus())

    async def reveal(self, node_id: str) -> None:
        await self._transcript.reveal(node_id)

    def dispose(self) -> None:
        super().dispose()
        self.conversation.glimpse = None

    async def key(self, event: ft.KeyboardEvent) -> None:
        if self._composer.key(event.key):
            return
        # On a Mac these keys move by words, so they are left to a field that has any.
        typing = self._transcript.is_editing or (self.shell.device.is_mac and self._composer.is_in_use)
        if event.alt and event.key in BRANCH_KEYS and not typing:
            await self._transcript.switch_nearest(BRANCH_KEYS[event.key])
        elif event.key == "Escape" and self._transcript.is_editing:
            self._transcript.edit(None)
        elif event.key == "Escape":
            await self.conversation.answers.stop()

    def _sync(self) -> None:
        if not self._built:
            return
        self._header.sync()
        self._notices.sync()
        self._composer.sync()
        self._transcript.sync()
        if not self.conversation.chat.nodes:
            self._middle.show(opening(self, self.conversation))
        elif self._middle.content is not self._transcript.view:
            self._middle.show(self._transcript.view)
        if self._note_place() and self.view.mounted:
            self.shell.show_route()

    def _note_place(self) -> bool:
        """Whether the route changed, as it does when a new chat is first saved."""
        before, conversation = self.route, self.conversation
        self.route = f"/chat/{conversation.chat.id}" if conversation.saved else "/new"
        if conversation.saved and self.route != before:
            self.app.remember(LAST_CHAT, conversation.chat.id)
        return self.route != before

    def _paint(self, node_id: str) -> None:
        if self._built:
            self._transcript.paint(node_id)

    def _relink(self) -> None:
        if self._built:
            self._transcript.relink()
