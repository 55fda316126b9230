"""What every screen has in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, ParamSpec

import flet as ft

from wikichat.controller.signal import Signal
from wikichat.ui.theme import HAIRLINE
from wikichat.ui.widgets import Region, heading, icon_button, identified

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

P = ParamSpec("P")

HEADER_HEIGHT = 56


class Screen:
    """A whole screen on a phone. On a desktop it fills the middle, or the pane beside it."""

    route = "/"
    in_sidebar = False
    """Whether a desktop shows it at the left, in place of the chat list."""
    beside = False
    """Whether a desktop shows it in the right-hand pane."""
    takes_focus = False
    """Whether it puts the cursor in a field of its own when it opens."""

    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.app = shell.app
        self.view = Region(expand=True)
        self.width = 0.0
        self.way_out: ft.IconButton | None = None
        """The header's Back or Close, where the keyboard starts."""
        self._subscriptions: list[Callable[[], None]] = []

    @property
    def uses_escape(self) -> bool:
        """Whether Escape means something here just now. Otherwise it closes the screen opened last."""
        return False

    def build(self) -> ft.Control:
        """The content for the current `width`. Called when it is first shown, and after a resize."""
        raise NotImplementedError

    async def load(self) -> None:
        """Fetch what is slow. Called once, after the first `build` is on screen."""

    async def key(self, event: ft.KeyboardEvent) -> None:
        """A key was pressed while this screen was in view."""

    def dispose(self) -> None:
        """The screen has closed for good."""
        while self._subscriptions:
            self._subscriptions.pop()()

    def rebuild(self) -> None:
        self.view.show(self.build())

    def resized(self) -> None:
        """`width` has changed."""
        self.rebuild()

    def watch(self, signal: Signal[P], listener: Callable[P, object]) -> None:
        """Listen for as long as the screen is open."""
        self._subscriptions.append(signal.listen(listener))

    def header(self, title: str | ft.Control, *actions: ft.Control, closable: bool = True) -> ft.Control:
        """The bar at the top, with Back on a phone and Close on a desktop."""
        leave = self.shell.on(self.shell.close, self)
        row: list[ft.Control] = [
            ft.Container(heading(title) if isinstance(title, str) else title, expand=True),
            *actions,
        ]
        self.way_out = None
        back = self.shell.compact and self.shell.can_close(self)
        if back:
            self.way_out = icon_button(ft.Icons.ARROW_BACK, "Back", leave)
            row.insert(0, self.way_out)
        elif closable and self.shell.can_close(self):
            self.way_out = icon_button(ft.Icons.CLOSE, "Close", leave, box=40)
            row.append(self.way_out)
        bar = ft.Container(
            ft.Row(row, spacing=0),
            height=HEADER_HEIGHT,
            padding=ft.Padding(4 if back else 20, 0, 4 if self.shell.compact else 10, 0),
            border=ft.Border.only(bottom=ft.BorderSide(1, HAIRLINE)),
        )
        return identified("header", bar)

    def frame(self, header: ft.Control, *body: ft.Control) -> ft.Control:
        """A header above the rest, one part of which should have `expand=True`."""
        return ft.Column([header, *body], spacing=0, horizontal_alignment=ft.CrossAxisAlignment.STRETCH)
