"""One message: a bubble on the right for the user, and plain text on the left for the answer."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import flet as ft

from wikichat.controller.answers import Writing
from wikichat.model.receipt import reasoning_of
from wikichat.model.tree import MessageNode
from wikichat.ui import routes
from wikichat.ui.chat.action_row import action_row
from wikichat.ui.chat.actions import MessageActions
from wikichat.ui.chat.editor import editor
from wikichat.ui.chat.message_notes import notes_under, reasoning_fold, working
from wikichat.ui.markdown import MarkdownView
from wikichat.ui.popups import MenuButton
from wikichat.ui.swipe import Swipe
from wikichat.ui.theme import TINT
from wikichat.ui.widgets import Region, identified

LAYOUT_PATIENCE_SECONDS = 3
AT_ONCE_SECONDS = 0.7
QUESTION_SHARE = 0.80
ANSWER_SHARE = 0.92
BUBBLE_PADDING = ft.Padding(16, 10, 16, 10)
BUBBLE_CORNERS = ft.BorderRadius(top_left=18, top_right=4, bottom_left=18, bottom_right=18)
FOUND = ft.Colors.with_opacity(0.55, ft.Colors.TERTIARY_CONTAINER)


class Look(NamedTuple):
    """All that decides how a message is drawn."""

    node: MessageNode
    position: int
    versions: int
    writing: bool
    editing: bool
    found: bool
    can_continue: bool
    width: float
    """The column's, or its usual one if the message would be drawn no differently."""


class MessageRow:
    def __init__(self, actions: MessageActions, look: Look, on_resized: Callable[[], None]) -> None:
        self._on_resized = on_resized
        self._first_words: float | None = None
        self._actions = actions
        self._shell = actions.shell
        self._markdown: MarkdownView | None = None
        self._status = ft.Container()
        self._status_shown: object = None
        self._body = Region()
        self.look = look
        self.height = 0.0
        self.when_grown: Callable[[float], object] | None = None
        """Told once of the next change in height."""
        self._measured = asyncio.Event()
        self._menu = MenuButton(
            self._shell, "More", lambda: actions.menu(self.look.node), box=self._button_size
        )
        self._swipe = Swipe(
            self._shell,
            self._body,
            lambda: actions.transcript.column_width,
            on_swipe=lambda step: actions.swiped(self.look.node, step),
            on_long_press=lambda: self._shell.popups.sheet_menu(actions.menu(self.look.node)),
            leads_somewhere=lambda step: actions.conversation.sibling(look.node.id, step) is not None,
        )
        self.view = Region(on_size_change=self._resized)
        self.view.key = f"{look.node.id}-{id(self)}"
        self._draw()

    @property
    def _button_size(self) -> int:
        return 48 if self._shell.compact else 32

    @property
    def was_seen_growing(self) -> bool:
        """If not, the answer came all at once, and the reader has yet to see its start."""
        return self._first_words is not None and time.monotonic() - self._first_words > AT_ONCE_SECONDS

    async def laid_out(self, *others: asyncio.Event) -> None:
        """Wait for the client to report the row's height, and any others."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(LAYOUT_PATIENCE_SECONDS):
                for measured in (self._measured, *others):
                    await measured.wait()

    def relink(self) -> None:
        """A page came or went, so a link may have to look different."""
        if self._markdown and "[" in self.look.node.text and not self.look.writing:
            self._markdown.show(self._shell.app.renderer.blocks(self.look.node.text))

    def paint(self, writing: Writing) -> None:
        if writing.node.text and self._first_words is None:
            self._first_words = time.monotonic()
        if self._markdown:
            self._markdown.show(self._stream.blocks(writing.node.text))
        if (writing.phase, writing.progress) != self._status_shown:
            self._status_shown = writing.phase, writing.progress
            self._status.content = working(writing)
            self._body.refresh(self._status)

    def _draw(self) -> None:
        look, node = self.look, self.look.node
        if look.editing:
            self.view.content = identified(f"message-{node.id}", editor(self._actions, node))
            return
        asked = node.role == "user"
        room = look.width * (QUESTION_SHARE if asked else ANSWER_SHARE)
        blocks = [] if look.writing else self._shell.app.renderer.blocks(node.text)
        self._markdown = MarkdownView(blocks, self._follow, room - 2 * BUBBLE_PADDING.left * asked)
        parts: list[ft.Control]
        if asked:
            margin = ft.Margin.only(left=look.width - room)
            bubble = ft.Container(self._markdown, padding=BUBBLE_PADDING, border_radius=BUBBLE_CORNERS)
            bubble.bgcolor, bubble.margin = TINT, margin
            parts = [bubble]
        else:
            self._markdown.margin = ft.Margin.only(right=look.width - room)
            parts = [reasoning_fold(reasoning_of(node))] if reasoning_of(node) and not look.writing else []
            parts.append(self._markdown)
            if writing := self._actions.conversation.answers.writing(node.id):
                self._stream = self._shell.app.renderer.stream()
                self.paint(writing)
                parts.append(self._status)
            else:
                parts += notes_under(self._actions, node, can_continue=look.can_continue)
        parts.append(action_row(self._actions, look, self._menu.control, self._button_size))
        side = ft.CrossAxisAlignment.END if asked else ft.CrossAxisAlignment.START
        self._body.content = ft.Column(parts, spacing=2, horizontal_alignment=side)
        self._body.bgcolor = ft.Colors.TRANSPARENT  # Gaps take touches too.
        self._body.shadow = ft.BoxShadow(spread_radius=8, color=FOUND) if look.found else None
        self._body.border_radius = 6 if look.found else None
        self._body.margin = ft.Margin.symmetric(vertical=2 if self._shell.compact else 7)
        self.view.content = identified(f"message-{node.id}", self._menu.on_right_click(self._swipe.control))

    def _follow(self, link: str) -> object:
        return self._shell.on(partial(routes.follow_link, self._shell, link))()

    def _resized(self, event: ft.LayoutSizeChangeEvent[Any]) -> None:
        growth, self.height = event.height - self.height, event.height
        self._on_resized()
        if self.when_grown:
            when_grown, self.when_grown = self.when_grown, None
            when_grown(growth)
        self._measured.set()
