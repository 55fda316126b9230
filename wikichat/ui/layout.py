"""Where the open screens go: one at a time on a phone or tablet, side by side on a desktop."""

from collections.abc import Sequence

import flet as ft

from wikichat.ui.screen import Screen
from wikichat.ui.theme import HAIRLINE, SHADE
from wikichat.ui.widgets import identified

COMPACT_BELOW = 900
SIDEBAR_WIDTH = 284
THREE_COLUMNS_FROM = 1280
PANE_WIDTHS = (400, 620)


class Layout:
    """Shows a stack of screens, whose first is the chat list once a vault is open."""

    def __init__(self, page: ft.Page) -> None:
        self._page = page
        line = ft.BorderSide(1, HAIRLINE)
        self._sidebar = ft.Container(bgcolor=SHADE, border=ft.Border.only(right=line))
        self._middle = ft.Container()
        self._pane = ft.Container(border=ft.Border.only(left=line))
        self._columns: ft.View | None = None
        self._views: dict[Screen, ft.View] = {}
        self.visible: list[Screen] = []

    @property
    def width(self) -> float:
        return self._page.width or THREE_COLUMNS_FROM

    @property
    def compact(self) -> bool:
        return self.width < COMPACT_BELOW

    @property
    def must_change(self) -> bool:
        """Whether the window has crossed between one screen at a time and columns."""
        return bool(self._columns if self.compact else self._views)

    def arrange(self, stack: Sequence[Screen]) -> None:
        if self.must_change:
            self._clear(stack)
        if self.compact:
            self._stack_up(stack)
        else:
            self._spread_out(stack)
        self._page.update()

    def _clear(self, stack: Sequence[Screen]) -> None:
        """Flet loses a control that leaves one parent and joins another in the same update."""
        self._views.clear()
        self._columns = self._sidebar.content = self._middle.content = self._pane.content = None
        self._page.views[:] = [ft.View()]
        self._page.update()
        for screen in stack:
            screen.width = 0

    def _stack_up(self, stack: Sequence[Screen]) -> None:
        for screen in stack:
            _fit(screen, self.width)
        self._views = {
            screen: self._views.get(screen) or _view(screen.view, screen.route) for screen in stack
        }
        self._page.views[:] = self._views.values()
        self.visible = [stack[-1]]

    def _spread_out(self, stack: Sequence[Screen]) -> None:
        middle = next((s for s in reversed(stack) if not s.beside and not s.in_sidebar), stack[0])
        pane = stack[-1] if stack[-1].beside else None
        has_room = pane is None or self.width >= THREE_COLUMNS_FROM
        sidebar = next((s for s in reversed(stack) if s.in_sidebar and s is not middle and has_room), None)
        rest = self.width - (SIDEBAR_WIDTH if sidebar else 0)
        pane_width = min(max(rest * 0.42, PANE_WIDTHS[0]), PANE_WIDTHS[1]) if pane else 0
        self.visible = []
        for slot, screen, width in (
            (self._sidebar, sidebar, SIDEBAR_WIDTH),
            (self._middle, middle, rest - pane_width),
            (self._pane, pane, pane_width),
        ):
            slot.width = width if screen else 0
            slot.content = screen.view if screen else None
            if screen:
                _fit(screen, width)
                self.visible.append(screen)
        if self._columns is None:
            # With one column as a group, screen readers finish each column before they start the next.
            columns = [
                identified("sidebar", _tab_group(self._sidebar)),
                *map(_tab_group, (self._middle, self._pane)),
            ]
            row = ft.Row([*columns], spacing=0, vertical_alignment=ft.CrossAxisAlignment.STRETCH)
            self._columns = _view(row, "/")
            self._page.views[:] = [self._columns]


def _fit(screen: Screen, width: float) -> None:
    before, screen.width = screen.width, width
    if not before:
        screen.rebuild()
    elif before != width:
        screen.resized()


def _tab_group(column: ft.Control) -> ft.Control:
    """Tab finishes one column before the next. Flet has no other control that groups the focus."""
    return ft.RadioGroup(column)


def _view(content: ft.Control, route: str) -> ft.View:
    return ft.View([ft.SafeArea(content, expand=True)], route=route, padding=0)
