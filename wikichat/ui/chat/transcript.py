"""The messages of the current path. Only a window of them is on screen, however long the chat."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller import window
from wikichat.controller.conversation import Conversation
from wikichat.controller.wording import counted
from wikichat.model.tree import MessageNode
from wikichat.ui.chat.actions import MessageActions
from wikichat.ui.chat.footnotes import Footnotes
from wikichat.ui.chat.message import Look, MessageRow
from wikichat.ui.theme import COLUMN_WIDTH, HAIRLINE, NARROW
from wikichat.ui.widgets import Region, gutter, icon_button

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

AT_END_PIXELS = 40
LOAD_AHEAD_PIXELS = 600
FAR_UP_PIXELS = 500
LAY_OUT_ALL = 1e6
"""Flet cannot scroll to a row that the client has not laid out."""


class Transcript:
    """The list is reversed, so that it opens at the end and older rows join it without a jump."""

    def __init__(self, shell: Shell, conversation: Conversation) -> None:
        self._shell = shell
        self._conversation = conversation
        self._actions = MessageActions(shell, conversation, self)
        self.column_width = 0.0
        self._path: Sequence[MessageNode] = ()
        self._shown = range(0)
        self._rows: dict[str, MessageRow] = {}
        self._anchor: str | None = None
        self._editing: str | None = None
        self._found: str | None = None
        self._scrolled = 0.0
        self._viewport = shell.page.height or 800
        self._moving = False
        self._footnotes = Footnotes(self._actions)
        self._list = ft.ListView(
            reverse=True,
            on_scroll=self._on_scroll,
            scroll_interval=80,
        )
        self._to_end = ft.Container(
            icon_button(ft.Icons.ARROW_DOWNWARD, "Go to the end", shell.on(self.show_end), box=44),
            bgcolor=ft.Colors.SURFACE_CONTAINER_LOWEST,
            border=ft.Border.all(1, HAIRLINE),
            shape=ft.BoxShape.CIRCLE,
            bottom=8,
            visible=False,
        )
        self.view = Region(ft.Stack([ft.SelectionArea(self._list), self._to_end]), expand=True)
        self.view.when_shown = self._back_on_screen

    @property
    def is_editing(self) -> bool:
        return self._editing is not None

    def fit(self, width: float) -> None:
        side = self._to_end.right = gutter(width)
        self._list.padding = ft.Padding(side, 16, side, 8)
        self.column_width = width - 2 * side

    def sync(self) -> None:
        """Follow the conversation: to the anchor if there is one, or else to the end if that has moved."""
        before, path = self._path, self._conversation.shown_path
        self._path = path
        anchor, self._anchor = self._position_of(self._anchor), None
        if anchor is not None:
            self._shown = window.around(path, anchor)
            self._list.cache_extent = LAY_OUT_ALL
        elif len(before) != len(path) or not path or before[-1].id != path[-1].id:
            self._shown = window.at_end(path, self._shown.start if before else len(path))
            self._list.cache_extent = None
            if self._scrolled:
                self._shell.run(self._scroll_to_end())
        self._draw()

    async def reveal(self, node_id: str) -> None:
        """Bring a message into view and mark it, on whichever branch it lies."""
        self._anchor = self._found = node_id
        self._conversation.look_at(node_id)
        await self._place(node_id, self._viewport / 3)

    async def switch(self, node_id: str, step: int) -> None:
        """Show a neighbouring version of a message, where the old one was."""
        if (sibling := self._conversation.sibling(node_id, step)) is None:
            return
        gap = min(max(self._height_below(node_id) - self._scrolled, 0), self._viewport * 0.75)
        self._anchor, self._found = sibling, None
        self._conversation.enter_branch(sibling)
        await self._place(sibling, gap)

    async def switch_nearest(self, step: int) -> None:
        """For the keys: the lowest fork that is not below the window's edge."""
        height = 0.0
        for row in reversed(self._rows.values()):
            height += row.height
            if row.look.versions > 1 and height >= self._scrolled:
                return await self.switch(row.look.node.id, step)
        chat = self._conversation.chat
        if fork := next((node for node in reversed(self._path) if len(chat.siblings(node.id)) > 1), None):
            await self.switch(fork.id, step)
        return None

    async def show_end(self) -> None:
        self._shown = window.at_end(self._path, self._shown.start)
        self._list.cache_extent = None
        self._draw()
        await self._scroll_to_end()

    def edit(self, node_id: str | None) -> None:
        self._editing = node_id
        self._draw()

    def paint(self, node_id: str) -> None:
        """Text that grows below a reader would push their place up, so it waits until they return."""
        writing = self._conversation.answers.writing(node_id)
        is_last = bool(self._path) and self._path[-1].id == node_id
        if writing and node_id in self._rows and (self._scrolled <= AT_END_PIXELS or not is_last):
            self._rows[node_id].paint(writing)

    def relink(self) -> None:
        for row in self._rows.values():
            row.relink()

    def _position_of(self, node_id: str | None) -> int | None:
        rows = reversed(range(len(self._path) if node_id else 0))
        return next((row for row in rows if self._path[row].id == node_id), None)

    def _draw(self) -> None:
        path, shown = self._path, self._shown
        self._rows = {path[row].id: self._row(path[row]) for row in shown}
        if self._editing not in self._rows:
            self._editing = None
        self._footnotes.sync()
        unseen = len(path) - shown.stop
        self._list.controls = [
            self._more(counted(unseen, "later message"), later=True) if unseen else self._footnotes.view,
            *(row.view for row in reversed(self._rows.values())),
            *([self._more(counted(shown.start, "earlier message"), later=False)] if shown.start else []),
        ]
        self._to_end.visible = self._scrolled > FAR_UP_PIXELS or unseen > 0
        self.view.refresh()

    def _row(self, node: MessageNode) -> MessageRow:
        siblings = self._conversation.chat.siblings(node.id)
        writing = self._conversation.answers.writing(node.id) is not None
        marks = writing, node.id == self._editing, node.id == self._found
        is_fluid = self.column_width >= NARROW and "|" not in node.text and not writing  # Tables are not.
        width = COLUMN_WIDTH if is_fluid else self.column_width
        look = Look(node, siblings.index(node.id), len(siblings), *marks, width)
        row = self._rows.get(node.id)
        if row and writing:
            look = look._replace(node=row.look.node)  # `paint` keeps its text up to date.
        return row if row and row.look == look else MessageRow(self._actions, look)

    def _more(self, words: str, *, later: bool) -> ft.Control:
        load = self._shell.on(self._load_later if later else self._load_earlier)
        return ft.Container(
            ft.TextButton(f"Show {words}", on_click=load), alignment=ft.Alignment.CENTER, height=56
        )

    def _load_earlier(self) -> None:
        self._shown = range(window.earlier(self._path, self._shown.start), self._shown.stop)
        self._draw()

    async def _load_later(self) -> None:
        last = self._shown.stop - 1
        gap = 56 - self._scrolled
        start = max(self._shown.start, window.earlier(self._path, last))
        self._shown = range(start, window.later(self._path, last + 1))
        self._list.cache_extent = LAY_OUT_ALL
        self._draw()
        await self._place(self._path[last].id, max(gap, 0))

    async def _place(self, node_id: str, gap: float) -> None:
        """Scroll until the foot of a message is `gap` above the foot of the window."""
        if self._path[-1].id == node_id:
            await self._scroll_to_end()
        elif self.view.mounted and node_id in self._rows:
            self._moving = True
            await self._rows[node_id].laid_out()
            await self._scroll_to(max(self._height_below(node_id) - gap, 0))

    async def _scroll_to(self, offset: float) -> None:
        """The positions that the list passes on the way must not load more rows."""
        self._moving = True
        try:
            if self.view.mounted:
                await self._list.scroll_to(offset=offset)
        finally:
            self._moving = False

    def _height_below(self, node_id: str) -> float:
        rows = list(self._rows)
        return (
            sum(self._rows[key].height for key in rows[rows.index(node_id) + 1 :]) if node_id in rows else 0
        )

    async def _scroll_to_end(self) -> None:
        if self._scrolled and self.view.mounted:
            self._scrolled = 0
            await self._scroll_to(0)

    def _back_on_screen(self) -> None:
        """The client forgets where a list was scrolled to once another screen has taken its place."""
        scrolled, self._scrolled = self._scrolled, 0
        if scrolled:
            self._shell.run(self._scroll_to(scrolled))

    async def _on_scroll(self, event: ft.OnScrollEvent) -> None:
        was_away, self._scrolled = self._scrolled > AT_END_PIXELS, max(event.pixels, 0)
        self._viewport = event.viewport_dimension
        unseen = self._shown.stop < len(self._path)
        if self._to_end.visible != (far := self._scrolled > FAR_UP_PIXELS or unseen):
            self._to_end.visible = far
            self.view.refresh(self._to_end)
        if was_away and self._path:
            self.paint(self._path[-1].id)
        if self._moving:
            return
        if self._shown.start and event.max_scroll_extent - event.pixels < LOAD_AHEAD_PIXELS:
            await self._shell.on(self._load_earlier)()
        elif unseen and self._scrolled <= AT_END_PIXELS and event.event_type == ft.ScrollType.END:
            await self._shell.on(self._load_later)()
