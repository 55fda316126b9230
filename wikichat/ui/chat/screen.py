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
    takes_focus = True
    transcript: Transcript

    def __init__(self, shell: Shell, conversation: Conversation, route: str = "") -> None:
        super().__init__(shell)
        # A new chat keeps its route once it is saved, or the browser's Back would lead to an empty one.
        self.route = route or f"/{'chat' if conversation.saved else 'new'}/{conversation.chat.id}"
        self.conversation = conversation
        self._built = self._saved = False
        self._note_saved()
        self.watch(conversation.changed, self._sync)
        self.watch(conversation.answers.grew, self._paint)
        self.watch(self.app.chats_changed, self._reload)
        self.watch(self.app.pages_changed, self._relink)
        self.watch(self.app.settings_changed, self._sync)

    @property
    def uses_escape(self) -> bool:
        busy = self._built and (self.composer.is_offering or self.transcript.editing is not None)
        return busy or bool(self.conversation.answers.in_view)

    def build(self) -> ft.Control:
        shell, conversation = self.shell, self.conversation
        editing = self.transcript.editing if self._built else None
        self._header = ChatHeader(self, conversation)
        self._notices = Notices(self, conversation)
        self.transcript = Transcript(shell, conversation, editing)
        self._middle = Region(expand=True)
        self.composer = Composer(shell, conversation)
        self._entry = Region()
        self._built = True
        self.resized()
        return self.frame(self._header.view, self._notices.view, self._middle, self._entry)

    def resized(self) -> None:
        """In place, so that opening a page beside the chat keeps the reader's place and the cursor."""
        side = gutter(self.width) - 6
        self._entry.padding = ft.Padding(side, 4, side, 8 if self.shell.compact else 18)
        self._entry.show(self.composer.view)
        self.transcript.fit(self.width)
        self._sync()

    async def load(self) -> None:
        if self._built and not self.shell.device.is_phone:
            self.composer.focus()

    def dispose(self) -> None:
        super().dispose()
        self.conversation.glimpse = None

    async def key(self, event: ft.KeyboardEvent) -> None:
        if self.composer.key(event.key):
            return
        # On a Mac these keys move by words, so they are left to a field that has any.
        typing = self.transcript.editing or (self.shell.device.is_mac and self.composer.is_in_use)
        if event.alt and event.key in BRANCH_KEYS and not typing:
            await self.transcript.switch_nearest(BRANCH_KEYS[event.key])
        elif event.key == "Escape" and self.transcript.editing:
            self.transcript.edit(None)
        elif event.key == "Escape":
            await self.conversation.answers.stop()
        else:
            await self.transcript.scroller.page_through(event)

    def _sync(self) -> None:
        if not self._built:
            return
        self._header.sync()
        self._notices.sync()
        self.composer.sync()
        self.transcript.sync()
        if not self.conversation.chat.nodes:
            self._middle.show(opening(self, self.conversation))
        elif self._middle.content is not self.transcript.view:
            self._middle.show(self.transcript.view)
        if self._note_saved() and self.view.mounted:
            self.shell.moved.emit()

    def _note_saved(self) -> bool:
        """Whether this is the first sight of the chat's file."""
        was_saved, self._saved = self._saved, self.conversation.saved
        if self._saved and not was_saved:
            self.app.remember(LAST_CHAT, self.conversation.chat.id)
        return self._saved != was_saved

    def _reload(self) -> None:
        self.shell.run(self.conversation.reload())

    def _paint(self, node_id: str) -> None:
        if self._built:
            self.transcript.paint(node_id)

    def _relink(self) -> None:
        if self._built:
            self.transcript.relink()
