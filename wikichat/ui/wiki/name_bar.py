"""The names of the pages that could finish a `[[link`, in a bar under the editor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import flet as ft

from wikichat.model.page import PageEntry
from wikichat.ui.tabs import pill
from wikichat.ui.theme import HAIRLINE
from wikichat.ui.widgets import Region

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

STEP_KEYS = {"Arrow Down": 1, "Arrow Up": -1}


class NameBar:
    def __init__(self, shell: Shell, on_choose: Callable[[PageEntry], object]) -> None:
        self._shell = shell
        self._on_choose = on_choose
        self._pages: Sequence[PageEntry] = ()
        self.control = Region()

    @property
    def chosen(self) -> PageEntry | None:
        return self._pages[0] if self._pages else None

    def show(self, pages: Sequence[PageEntry]) -> None:
        if not pages and not self._pages:
            return
        self._pages = pages
        names: list[ft.Control] = [
            pill(page.title, self._shell.on(self._on_choose, page), chosen=page is self.chosen)
            for page in pages
        ]
        bar = ft.Row(names, spacing=2, height=48, scroll=ft.ScrollMode.HIDDEN)
        edge = ft.Border.only(top=ft.BorderSide(1, HAIRLINE))
        inset = ft.Padding.symmetric(horizontal=8)
        self.control.show(ft.Container(bar, border=edge, padding=inset) if pages else None)

    def key(self, name: str) -> None:
        """The names go round, so that the chosen one is never past the edge."""
        if step := STEP_KEYS.get(name):
            self.show([*self._pages[step:], *self._pages[:step]])
