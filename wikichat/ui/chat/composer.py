"""Where the next question is typed. Its text is a draft on disk until the question is saved."""

from __future__ import annotations

import asyncio
import time
from functools import partial
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.conversation import Conversation
from wikichat.controller.link_completion import OpenLink, open_link
from wikichat.model.page import PageEntry
from wikichat.ui.chat.message_field import MessageField
from wikichat.ui.chat.missing_model import asking
from wikichat.ui.theme import ACCENT, HAIRLINE, QUIET, TINT
from wikichat.ui.widgets import (
    DOUBLE_TAP_SECONDS,
    Region,
    end_of,
    icon_button,
    identified,
    one_line,
    with_selection,
)

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

SLOW_SECONDS = 0.3
REDRAW_SECONDS = 0.1
HINT_LENGTH = 200
BUTTON_ICONS = {
    "Send": ft.Icons.ARROW_UPWARD_ROUNDED,
    "Sending": ft.Icons.HOURGLASS_TOP,
    "Stop": ft.Icons.STOP_ROUNDED,
}


class Composer:
    def __init__(self, shell: Shell, conversation: Conversation) -> None:
        self._shell = shell
        self._conversation = conversation
        self._draft_key = conversation.draft_key
        self._text = draft = shell.app.recall(self._draft_key)
        self._link: OpenLink | None = None
        self._offers: list[PageEntry] = []
        self._chosen = 0
        self._sending = False
        self._sent, self._sent_at = "", -DOUBLE_TAP_SECONDS
        self._hint = "Ask your wiki" + ("" if shell.compact else ", or type [[ to name a page")
        self._button_shown = ""
        self._has_focus = False
        self._field = MessageField(
            value=draft,
            hint_text=self._hint,
            hint_style=ft.TextStyle(color=QUIET),
            hint_max_lines=1,
            text_style=ft.TextStyle(size=16, height=1.4),
            multiline=True,
            max_lines=8,
            border=ft.NoInputBorder(),
            content_padding=ft.Padding(0, 12, 0, 12),
            shift_enter=not shell.device.is_phone,
            autofocus=not shell.device.is_phone,
            on_change=shell.on(self._typed),
            on_submit=shell.on(self._entered),
            on_focus=lambda: setattr(self, "_has_focus", True),
            on_blur=lambda: setattr(self, "_has_focus", False),
        )
        self._put_cursor_after(draft)
        self._offer_list = ft.Column(spacing=0, visible=False)
        self._button = ft.Container()
        entry = ft.Row(
            [identified("composer", self._field, expand=True), self._button],
            vertical_alignment=ft.CrossAxisAlignment.END,
            spacing=4,
        )
        self.view = Region(
            ft.Container(
                ft.Column([self._offer_list, entry], spacing=0, tight=True),
                bgcolor=ft.Colors.SURFACE_CONTAINER_LOWEST,
                border=ft.Border.all(1, HAIRLINE),
                border_radius=28,
                padding=ft.Padding(18, 3, 3, 3),
            )
        )
        self.sync()

    @property
    def is_in_use(self) -> bool:
        return self._has_focus and bool(self._text)

    @property
    def is_offering(self) -> bool:
        return bool(self._offers)

    def sync(self) -> None:
        """Send becomes Stop while the answer in view is being written."""
        if self._draft_key != self._conversation.draft_key:  # A new chat has just been saved.
            self._shell.app.remember(self._draft_key, "")
            self._draft_key = self._conversation.draft_key
            self._keep_draft()
        self._show_button("Stop" if self._conversation.answers.in_view else "Send")

    async def send(self) -> None:
        text = self._field.value
        if self._sending or self._button_shown == "Stop" or not text.strip():
            return
        # The field is emptied at once, because changing it later would race with the next question's keys.
        self._sending, self._sent, self._sent_at = True, text, time.monotonic()
        self._field.hint_text = text[:HINT_LENGTH]
        self.set_text("")
        waiting = asyncio.get_running_loop().call_later(SLOW_SECONDS, self._show_button, "Sending")
        saved = False
        try:
            ask = partial(self._conversation.answers.send, text)
            saved = await asking(self._shell, self._conversation, ask, again=self.send)
        finally:
            waiting.cancel()
            unsent, self._sending, self._field.hint_text = self._draft, False, self._hint
            if not saved:
                self._sent = ""
            self.set_text(self._field.value if saved else unsent)
            self.sync()

    def set_text(self, text: str) -> None:
        if text != self._field.value:
            self._put_cursor_after(text)
        self._field.value = self._text = text
        self._keep_draft()
        self._offer(None, [])
        self.view.refresh(self._field)

    def focus(self) -> None:
        self._field.ask_for_focus()
        self.view.refresh(self._field)

    def key(self, name: str) -> bool:
        """Whether the list of page names took the key."""
        if not self._offers or name not in ("Escape", "Arrow Down", "Arrow Up"):
            return False
        step = 1 if name == "Arrow Down" else -1
        chosen = (self._chosen + step) % len(self._offers)
        self._offer(self._link, [] if name == "Escape" else self._offers, chosen)
        return True

    @property
    def _draft(self) -> str:
        """With the question that has left the field, until that is saved."""
        return "\n".join(filter(None, (self._sent, self._text))) if self._sending else self._text

    @property
    def _has_just_sent(self) -> bool:
        return time.monotonic() - self._sent_at < DOUBLE_TAP_SECONDS

    def _keep_draft(self) -> None:
        self._shell.app.remember(self._draft_key, self._draft)

    def _put_cursor_after(self, text: str) -> None:
        with_selection(self._field, end_of(text), end_of(text))

    async def _stop(self) -> None:
        """Stop takes the place of Send, and so gets the second half of a double tap."""
        if not self._has_just_sent:
            await self._conversation.answers.stop()

    def _show_button(self, name: str) -> None:
        if name != self._button_shown:
            self._button_shown = name
            action = self._shell.on(self._stop if name == "Stop" else self.send)
            box = 48 if self._shell.compact else 38
            button = icon_button(BUTTON_ICONS[name], name, action, box=box, color=ft.Colors.ON_PRIMARY)
            button.bgcolor, button.margin = ACCENT, (48 - box) / 2
            # With a screen reader on, a tooltip coming or going takes the web client's focus from the field.
            button.tooltip = None
            self._button.content = button
            self.view.refresh(self._button)

    async def _typed(self) -> None:
        text = self._field.value
        is_one_key = len(text) <= len(self._text) + 1
        if self._has_just_sent and self._sent and text.startswith(self._sent) and not is_one_key:
            self.set_text(text.removeprefix(self._sent))  # It was typed before the field was emptied.
            return
        link = open_link(self._text, text)
        self._text = text
        self._keep_draft()
        pages = await self._shell.app.pages_starting(link.typed) if link else []
        if text == self._text:
            self._offer(link, pages)

    async def _entered(self) -> None:
        await (self._complete(self._offers[self._chosen]) if self._offers else self.send())

    async def _complete(self, page: PageEntry) -> None:
        if self._link:
            text, cursor = self._link.completed(self._field.value, page.slug)
            self.set_text(text)
            self.focus()
            await asyncio.sleep(REDRAW_SECONDS)  # The client ignores a cursor that arrives with the text.
            if self._field.value == text:
                self._put_cursor_after(text[:cursor])
                self.view.refresh(self._field)

    def _offer(self, link: OpenLink | None, pages: list[PageEntry], chosen: int = 0) -> None:
        if not pages and not self._offers:
            return
        self._link, self._offers, self._chosen = link, pages, chosen
        self._offer_list.controls = [self._offer_row(page, row == chosen) for row, page in enumerate(pages)]
        self._offer_list.visible = self._field.ignore_up_down_keys = bool(pages)
        self.view.refresh()

    def _offer_row(self, page: PageEntry, chosen: bool) -> ft.Control:
        tile = ft.ListTile(
            one_line(page.slug),
            leading=ft.Icon(ft.Icons.DESCRIPTION_OUTLINED, size=18, color=QUIET),
            on_click=self._shell.on(self._complete, page),
            bgcolor=TINT if chosen else None,
            shape=ft.RoundedRectangleBorder(radius=10),
            min_height=48 if self._shell.compact else 38,
            min_leading_width=0,
            margin=ft.Margin(0, 6 if page is self._offers[0] else 0, 15, 0),
        )
        return identified("page-name", tile, button=True)
