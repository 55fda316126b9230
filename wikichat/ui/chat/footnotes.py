"""What stands under the last message: a failure, the way back to later messages, or a hint."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

import flet as ft

from wikichat.controller.wording import counted
from wikichat.ui import routes
from wikichat.ui.chat.actions import MessageActions
from wikichat.ui.widgets import Region, banner

SWIPE_HINT_SEEN = "swipe hint seen"


class Footnotes:
    def __init__(self, actions: MessageActions, on_resized: Callable[[], None]) -> None:
        self._actions = actions
        self._shell = actions.shell
        self._conversation = actions.conversation
        self._on_resized = on_resized
        self.height = 0.0
        self.measured = asyncio.Event()
        self.measured.set()
        self.view = Region(on_size_change=self._resized)

    def sync(self) -> None:
        notes = [] if self._conversation.glimpse else list(filter(None, (self._failure(), self._next_step())))
        if not notes:
            self.measured.set()
        elif not self.height:
            self.measured.clear()
        if notes or self.view.content:
            self.view.show(ft.Column(notes, margin=ft.Margin.symmetric(vertical=6)) if notes else None)

    def _resized(self, event: ft.LayoutSizeChangeEvent[Any]) -> None:
        self.height = event.height
        if self.height:
            self.measured.set()
        self._on_resized()

    def _button(self, label: str, action: Callable[[], object]) -> ft.Control:
        return ft.TextButton(label, on_click=self._shell.on(action))

    def _failure(self) -> ft.Control | None:
        if (failure := self._conversation.answers.failure) is None:
            return None
        buttons = [self._button("Retry", partial(self._actions.ask, failure.retry))]
        if failure.in_settings:
            buttons.insert(0, self._button("Open Settings", partial(routes.open_settings, self._shell)))
        return banner(ft.Icons.ERROR_OUTLINE, failure.text, *buttons, error=True)

    def _next_step(self) -> ft.Control | None:
        conversation = self._conversation
        last = conversation.chat.path[-1] if conversation.chat.path else None
        buttons = []
        if last and last.role == "user" and not conversation.answers.failure:
            buttons.append(self._button("Get an answer", partial(self._actions.answer, last.id)))
        if later := conversation.later_messages:
            words = f"{counted(later, 'later message')} on other branches. What you send starts a new one."
            back = self._button("Back to later messages", conversation.return_to_later)
            return banner(ft.Icons.ALT_ROUTE, words, *buttons, back)
        if buttons:
            return banner(ft.Icons.CHAT_BUBBLE_OUTLINE, "This question has no answer yet.", *buttons)
        if last is None or conversation.answers.in_view or conversation.answers.failure:
            return None
        if not conversation.saved:
            keep = self._button("Keep as a chat", conversation.create)
            return banner(ft.Icons.BOLT, "Asked once: this is not saved.", keep)
        if self._shell.device.is_phone and not self._shell.app.recall(SWIPE_HINT_SEEN):
            words = (
                "Swipe a message sideways for its other versions, or to branch. Hold it to resume from there."
            )
            return banner(ft.Icons.SWIPE, words, self._button("Got it", self._hint_seen))
        return None

    def _hint_seen(self) -> None:
        self._shell.app.remember(SWIPE_HINT_SEEN, "yes")
        self.sync()
