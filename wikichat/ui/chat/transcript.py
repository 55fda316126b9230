"""The messages of the current path. Only a window of them is on screen, however long the chat."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller import window
from wikichat.controller.conversation import Conversation
from wikichat.controller.wording import counted
from wikichat.model.tree import MessageNode
from wikichat.ui.chat.actions import MessageActions
from wikichat.ui.chat.footnotes import Footnotes
from wikichat.ui.chat.message import Look, MessageRow
from wikichat.ui.chat.scroller import Scroller
from wikichat.ui.theme import COLUMN_WIDTH, NARROW
from wikichat.ui.widgets import gutter

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

MORE_HEIGHT = 56
FIRST_ROWS = 4
"""Drawn with the screen. The rest follow at once, so that no one step holds up the event loop."""


class Transcript:
    def __init__(self, shell: Shell, conversation: Conversation, editing: str | None = None) -> None:
        self._shell = shell
        self._conversation = conversation
        self._actions = MessageActions(shell, conversation, self)
        self._path: Sequence[MessageNode] = ()
        self._shown = range(0)
        self._rows: dict[str, MessageRow] = {}
        self._anchor = self.editing = editing
        self._found: str | None = None
        self._paused = False
        self._footnotes = Footnotes(self._actions, self._measure)
        self.scroller = Scroller(
            shell, near_start=self._load_earlier, reached_end=self._load_later, end_wanted=self._show_end
        )
        self.view = self.scroller.view
        self.column_width = 0.0

    def fit(self, width: float) -> None:
        self.scroller.set_margins(gutter(width))
        self.column_width = width - 2 * gutter(width)

    def sync(self) -> None:
        """Follow the conversation: to the anchor if there is one, or else to the end if that has moved."""
        before, path = self._path, self._conversation.shown_path
        self._path = path
        anchor, self._anchor = self._position_of(self._anchor), None
        if anchor is not None:
            self._shown = window.around(path, anchor)
            self.scroller.measure_all(True)
        elif len(before) != len(path) or not path or before[-1].id != path[-1].id:
            self._found = None
            self._move_to_end(self._shown.start if before else len(path))
            if not before and len(whole := self._shown) > FIRST_ROWS:
                self._shown = whole[-FIRST_ROWS:]
                self._shell.run(self._widen(self._shown, whole))
        self._draw()

    async def reveal(self, node_id: str) -> None:
        """Bring the start of a message into view and mark it, on whichever branch it lies."""
        self._conversation.chat.node(node_id)
        self._anchor = self._found = node_id
        self._conversation.look_at(node_id)
        await self._show_start(node_id)

    async def switch(self, node_id: str, step: int) -> None:
        """Show a neighbouring version of a message, with its buttons where the old one's were."""
        if (sibling := self._conversation.sibling(node_id, step)) is None:
            return
        gap = min(max(self._height_below(node_id) - self.scroller.offset, 0), self.scroller.height * 0.75)
        self._anchor, self._found = sibling, None
        self._conversation.enter_branch(sibling)
        await self._place(sibling, lambda height: gap)

    async def switch_nearest(self, step: int) -> None:
        """For the keys: the lowest fork that is not below the window's edge."""
        chat, offset = self._conversation.chat, self.scroller.offset
        passed = sum(self._height_below(key) + row.height < offset for key, row in self._rows.items())
        above = reversed(self._path[: self._shown.stop - passed])
        if fork := next((node for node in above if len(chat.siblings(node.id)) > 1), None):
            await self.switch(fork.id, step)

    def edit(self, node_id: str | None) -> None:
        self.editing = node_id
        self._draw()

    def paint(self, node_id: str) -> None:
        """Text that grows below a reader would push their place up, so it waits until they return."""
        writing = self._conversation.answers.writing(node_id)
        if writing and node_id in self._rows:
            self._paused = not self.scroller.at_end and self._path[-1].id == node_id
            if not self._paused:
                self._rows[node_id].paint(writing)

    def relink(self) -> None:
        for row in self._rows.values():
            row.relink()

    async def _widen(self, first: range, whole: range) -> None:
        if self._shown is first:
            self._shown = whole
            self._draw()

    def _position_of(self, node_id: str | None) -> int | None:
        rows = reversed(range(len(self._path) if node_id else 0))
        return next((row for row in rows if self._path[row].id == node_id), None)

    def _draw(self) -> None:
        path, shown = self._path, self._shown
        self._rows = {path[row].id: self._row(path[row]) for row in shown}
        if self.editing not in self._rows:
            self.editing = None
        self._footnotes.sync()
        unseen = len(path) - shown.stop
        controls = [
            self._more(unseen, "later message", self._load_later) if unseen else self._footnotes.view,
            *(row.view for row in reversed(self._rows.values())),
            *([self._more(shown.start, "earlier message", self._load_earlier)] if shown.start else []),
        ]
        self._measure()
        self.scroller.show(controls, has_more=unseen > 0)

    def _measure(self) -> None:
        """Tell the list how tall its rows are, going by their length until the client has said."""
        heights = (row.height or window.likely_height(row.look.node) for row in self._rows.values())
        is_whole = len(self._shown) == len(self._path)
        self.scroller.holds(sum(heights) + self._footnotes.height if is_whole else math.inf)

    def _row(self, node: MessageNode) -> MessageRow:
        siblings = self._conversation.chat.siblings(node.id)
        writing = self._conversation.answers.writing(node.id) is not None
        can_continue = node.status != "complete" and node.id not in self._conversation.chat.children
        marks = writing, node.id == self.editing, node.id == self._found, can_continue
        is_fluid = self.column_width >= NARROW and "|" not in node.text and not writing  # Tables are not.
        width = COLUMN_WIDTH if is_fluid else self.column_width
        look = Look(node, siblings.index(node.id), len(siblings), *marks, width)
        old = self._rows.get(node.id)
        if old and writing:
            look = look._replace(node=old.look.node)  # `paint` keeps its text up to date.
        if old and old.look == look:
            return old
        row = MessageRow(self._actions, look, self._measure)
        if old and old.look.writing and not writing and node.id == self._path[-1].id:
            if not self.scroller.at_end:
                row.height, row.when_grown = old.height, self._hold_still
            elif not old.was_seen_growing:
                self._shell.run(self._show_start(node.id))
        return row

    async def _show_start(self, node_id: str) -> None:
        room = self.scroller.height
        await self._place(node_id, lambda height: min(room / 3, room * 0.8 - height))

    def _hold_still(self, growth: float) -> None:
        """Keep the reader's line in place when the text that waited for them arrives below it."""
        self._shell.run(self.scroller.go_to(self.scroller.offset + growth))

    def _more(self, number: int, noun: str, load: Callable[[], object]) -> ft.Control:
        button = ft.TextButton(f"Show {counted(number, noun)}", on_click=self._shell.on(load))
        return ft.Container(button, alignment=ft.Alignment.CENTER, height=MORE_HEIGHT)

    def _move_to_end(self, shown_from: int) -> None:
        self._shown = window.at_end(self._path, shown_from)
        self.scroller.measure_all(False)
        if self.scroller.offset:
            self.scroller.let_be()
            self._shell.run(self.scroller.go_to(0))

    def _show_end(self) -> None:
        self._move_to_end(self._shown.start)
        self._draw()
        last = self._rows[self._path[-1].id]
        if writing := self._conversation.answers.writing(last.look.node.id):
            last.paint(writing)

    def _load_earlier(self) -> None:
        if self._shown.start:
            self._shown = range(window.earlier(self._path, self._shown.start), self._shown.stop)
            self._draw()

    async def _load_later(self) -> None:
        last = self._shown.stop - 1
        if self._shown.stop < len(self._path):
            gap = max(MORE_HEIGHT - self.scroller.offset, 0)
            start = max(self._shown.start, window.earlier(self._path, last))
            self._shown = range(start, window.later(self._path, last + 1))
            self.scroller.measure_all(True)
            below = self._path[last + 1].id
            self._draw()
            await self._place(below, lambda height: gap - height)
        elif self._paused and self._path:
            self.paint(self._path[last].id)

    async def _place(self, node_id: str, gap: Callable[[float], float]) -> None:
        """Scroll until the foot of a message is `gap(its height)` above the foot of the window."""
        if row := self._rows.get(node_id):
            self.scroller.let_be()
            has_footnotes = self._shown.stop == len(self._path)
            await (row.laid_out(self._footnotes.measured) if has_footnotes else row.laid_out())
            await self.scroller.go_to(self._height_below(node_id) - gap(row.height))

    def _height_below(self, node_id: str) -> float:
        """Of the rows under a message, and of the footnotes or the button under them."""
        ids = list(self._rows)
        below = ids[ids.index(node_id) + 1 :] if node_id in ids else []
        foot = MORE_HEIGHT if self._shown.stop < len(self._path) else self._footnotes.height
        return sum(self._rows[key].height for key in below) + foot
