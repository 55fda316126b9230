"""The list that holds a transcript, and where it is scrolled to."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import flet as ft

from wikichat.ui.theme import HAIRLINE
from wikichat.ui.widgets import Region, icon_button

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

AT_END_PIXELS = 40
FAR_UP_PIXELS = 500
NEAR_START_PIXELS = 600
LAY_OUT_ALL = 1e6
HEADER_AND_COMPOSER = 124
TOP_MARGIN, BOTTOM_MARGIN = 16, 8


class Scroller:
    """The list is reversed, so that it opens at the end and older rows join it without a jump.

    Only while all of it fits the window does it run from the top, like a page.
    """

    def __init__(
        self,
        shell: Shell,
        *,
        near_start: Callable[[], object],
        reached_end: Callable[[], object],
        end_wanted: Callable[[], object],
    ) -> None:
        self._shell = shell
        self._near_start = shell.on(near_start)
        self._reached_end = shell.on(reached_end)
        self._steering = False
        self._has_more = False
        self._content_height = math.inf
        self.offset = 0.0
        """Pixels from the end."""
        self.height = (shell.page.height or 800) - HEADER_AND_COMPOSER
        self._list = ft.ListView(reverse=True, on_scroll=self._scrolled, scroll_interval=80)
        self._to_end = ft.Container(
            icon_button(ft.Icons.ARROW_DOWNWARD, "Go to the end", shell.on(end_wanted), box=48),
            bgcolor=ft.Colors.SURFACE_CONTAINER_LOWEST,
            border=ft.Border.all(1, HAIRLINE),
            shape=ft.BoxShape.CIRCLE,
            bottom=8,
            visible=False,
        )
        self.view = Region(ft.Stack([ft.SelectionArea(self._list), self._to_end]), expand=True)
        self.view.on_size_change = self._resized
        self.view.when_shown = self._back_on_screen

    @property
    def at_end(self) -> bool:
        return self.offset <= AT_END_PIXELS

    def set_margins(self, side: float) -> None:
        self._list.padding = ft.Padding(side, TOP_MARGIN, side, BOTTOM_MARGIN)
        self._to_end.right = side

    def show(self, newest_first: list[ft.Control], *, has_more: bool) -> None:
        self._list.controls = newest_first if self._list.reverse else newest_first[::-1]
        self._has_more = has_more
        self._to_end.visible = self.offset > FAR_UP_PIXELS or has_more
        self.view.refresh()

    def holds(self, content_height: float) -> None:
        self._content_height = content_height
        overflows = content_height + TOP_MARGIN + BOTTOM_MARGIN > self.height
        if overflows != self._list.reverse:
            self._list.reverse, self.offset = overflows, 0
            self._list.controls.reverse()
            self.view.refresh()

    async def page_through(self, event: ft.KeyboardEvent) -> None:
        if self.view.mounted:
            await self._shell.page_through(event, self._list, reverse=True)

    def measure_all(self, wanted: bool) -> None:
        """The client lays out, and so reports the height of, only the rows near the window unless told."""
        self._list.cache_extent = LAY_OUT_ALL if wanted else None

    def let_be(self) -> None:
        """Until the next `go_to` has ended, the positions that the list passes are not the reader's doing."""
        self._steering = True

    async def go_to(self, offset: float) -> None:
        offset = max(offset, 0) if self._list.reverse else 0
        self._steering = True
        try:
            if self.view.mounted and (offset or self.offset):
                self.offset = offset
                await self._list.scroll_to(offset=offset)
        finally:
            self._steering = False

    def _back_on_screen(self) -> None:
        """The client forgets where a list was scrolled to once another screen has taken its place."""
        offset, self.offset = self.offset, 0
        if offset:
            self._shell.run(self.go_to(offset))

    def _resized(self, event: ft.LayoutSizeChangeEvent[Any]) -> None:
        self.height = event.height
        self.holds(self._content_height)

    async def _scrolled(self, event: ft.OnScrollEvent) -> None:
        if not self._list.reverse:
            return
        self.offset = max(event.pixels, 0)
        if self._to_end.visible != (far := self.offset > FAR_UP_PIXELS or self._has_more):
            self._to_end.visible = far
            self.view.refresh(self._to_end)
        if self._steering:
            return
        if event.max_scroll_extent - event.pixels < NEAR_START_PIXELS:
            await self._near_start()
        if self.at_end and event.event_type == ft.ScrollType.END:
            await self._reached_end()
