"""The same tree as a list, for keyboards and screen readers."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.navigator import labels
from wikichat.controller.navigator.navigator import Navigator, ThreadNames
from wikichat.controller.navigator.outline import Item, reading_order
from wikichat.ui.navigator.cards import FAINT_LINE, Card, card_for, name_tag
from wikichat.ui.navigator.gradual import Gradual
from wikichat.ui.theme import ACCENT, INK, QUIET, TINT
from wikichat.ui.widgets import Region, identified, one_line, quiet

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

INDENT = 18
DEEPEST_INDENT = 6

Row = tuple[Card, int, str, ThreadNames]
"""A card with its indent, its version and the names of its threads."""


class ListingView:
    def __init__(self, shell: Shell, navigator: Navigator, on_open: Callable[[Item], object]) -> None:
        self._shell = shell
        self._navigator = navigator
        self._on_open = on_open
        self._height = 48 if shell.compact else 40
        self._items: dict[Row, Item] = {}
        self._selected = 0
        self._rows = Gradual(shell.app.tasks, self._row, self._show_rows)
        self._blanks: dict[Row, ft.Control] = {}
        self._seen = 0.0, 0.0
        """Where the list is scrolled to, and how much of it shows."""
        self._list = ft.ListView(
            item_extent=self._height,
            scroll_interval=100,
            on_scroll=self._scrolled,
            on_size_change=self._resized,
        )
        self.control = Region(identified("branch-list", self._list), expand=True)
        self._draw()

    async def show(self) -> None:
        before = self._selected
        self._draw()
        self.control.refresh()
        if self._selected != before:
            await self._reveal()

    def _draw(self) -> None:
        chat, names = self._navigator.chat, self._navigator.names
        self._items = {}
        for item, indent in reading_order(self._navigator.items):
            if item.nodes:
                # A row outlives a change of selection, so that it keeps the keyboard's focus.
                card = card_for(item, chat, None)
                facts = (labels.version(chat, card.node), names.get(card.node, ())) if card.role else ("", ())
                if card.role and card.node == self._navigator.selected:
                    self._selected = len(self._items)
                self._items[card, min(indent, DEEPEST_INDENT), *facts] = item
        nearest_first = sorted(enumerate(self._items), key=lambda pair: abs(pair[0] - self._selected))
        self._rows.want(row for _, row in nearest_first)
        self._place_rows()

    def _place_rows(self) -> None:
        """A blank keeps the place of each row that is still to be drawn."""
        drawn = self._rows.drawn
        self._blanks = {row: self._blanks.get(row) or ft.Text() for row in self._items if row not in drawn}
        self._list.controls = [drawn.get(row) or self._blanks[row] for row in self._items]
        for position, row in enumerate(self._items):
            if row in drawn and drawn[row].bgcolor != (
                colour := TINT if position == self._selected else None
            ):
                drawn[row].bgcolor = colour
                drawn[row].refresh()

    def _show_rows(self) -> None:
        self._place_rows()
        self.control.refresh()

    def _row(self, row: Row) -> Region:
        card, indent, version, names = row
        icon = {"user": ft.Icons.PERSON_OUTLINE, "assistant": ft.Icons.NOTES, "": ft.Icons.UNFOLD_MORE}[
            card.role
        ]
        spoken = f"{card.spoken}{', on the current path' * card.on_path}"
        weight = ft.FontWeight.W_600 if card.current else None
        parts: list[ft.Control] = [
            ft.Icon(
                ft.Icons.PLACE if card.current else icon, size=16, color=ACCENT if card.on_path else QUIET
            ),
            one_line(
                card.text,
                14,
                color=INK if card.on_path else QUIET,
                weight=weight,
                semantics_label=spoken,
                expand=True,
            ),
        ]
        if names:
            parts.append(name_tag((names[0][:24], *names[1:])))
        if version:
            parts.append(quiet(version, 12, semantics_label=f"version {version.replace('/', ' of ')}"))
        rail = ft.Border.only(left=ft.BorderSide(2, ACCENT) if card.on_path else ft.BorderSide(1, FAINT_LINE))
        return Region(
            ft.Container(ft.Row(parts, spacing=8), border=rail, padding=ft.Padding.only(left=10)),
            padding=ft.Padding.only(left=20 + indent * INDENT, right=16),
            ink=True,
            on_click=self._shell.on(self._tapped, row),
        )

    def _tapped(self, row: Row) -> object:
        return self._on_open(self._items[row]) if row in self._items else None

    async def _reveal(self) -> None:
        offset, (top, height) = self._selected * self._height, self._seen
        if self.control.mounted and not top <= offset <= top + height - self._height:
            furthest = len(self._items) * self._height - height
            await self._list.scroll_to(offset=max(0, min(offset - height / 2, furthest)))

    def _scrolled(self, event: ft.OnScrollEvent) -> None:
        self._seen = event.pixels, event.viewport_dimension

    async def _resized(self, event: ft.LayoutSizeChangeEvent[ft.LayoutControl]) -> None:
        self._seen = self._seen[0], event.height
        await self._shell.on(self._reveal)()
