"""Deleted chats and pages, until they are restored or their time is up."""

from __future__ import annotations

from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.organising import Organiser
from wikichat.controller.wording import counted, relative_time
from wikichat.model.chat import default_title
from wikichat.model.trash import DAYS_KEPT, TrashItem
from wikichat.ui.screen import Screen
from wikichat.ui.theme import QUIET
from wikichat.ui.widgets import empty_state, gutter, one_line, quiet

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

ROWS_AT_A_TIME = 50


class TrashScreen(Screen):
    route = "/trash"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._organiser = Organiser(self.app)
        self._items: list[TrashItem] | None = None
        self._limit = ROWS_AT_A_TIME
        for signal in (self.app.chats_changed, self.app.pages_changed):
            self.watch(signal, lambda: shell.run(self.load()))

    def build(self) -> ft.Control:
        kept = f"Deleted chats and pages stay here for {DAYS_KEPT} days."
        if self._items is None:
            return self.frame(self.header("Trash"))
        if not self._items:
            return self.frame(
                self.header("Trash"), empty_state(ft.Icons.DELETE_OUTLINE, "The trash is empty", kept)
            )
        rows = [quiet(kept, 14, margin=ft.Margin.only(bottom=8)), *map(self._row, self._items[: self._limit])]
        if len(self._items) > self._limit:
            rows.append(ft.TextButton("Show more", on_click=self._show_more))
        side = gutter(self.width)
        empty = ft.TextButton(
            "Empty the trash", on_click=self._confirm, style=ft.ButtonStyle(color=ft.Colors.ERROR)
        )
        return self.frame(
            self.header("Trash", empty),
            ft.ListView(rows, padding=ft.Padding(side, 20, side, 20), expand=True),
        )

    async def load(self) -> None:
        if (items := await self._organiser.trashed()) != self._items:
            self._items = items
            self.rebuild()

    def _row(self, item: TrashItem) -> ft.Control:
        return ft.ListTile(
            one_line(item.title, 16),
            subtitle=one_line(f"{relative_time(item.deleted)} · {item.path}", 13, color=QUIET),
            leading=ft.Icon(
                ft.Icons.CHAT_BUBBLE_OUTLINE if item.kind == "chats" else ft.Icons.DESCRIPTION_OUTLINED,
                size=20,
                color=QUIET,
            ),
            trailing=ft.TextButton("Restore", on_click=self.shell.on(self._restore, item)),
            content_padding=0,
            min_leading_width=0,
        )

    def _show_more(self) -> None:
        self._limit += ROWS_AT_A_TIME
        self.rebuild()

    async def _restore(self, item: TrashItem) -> None:
        await self._organiser.restore(item)
        self.shell.popups.toast(f"Restored “{default_title(item.title)}”")

    def _confirm(self) -> None:
        async def empty() -> None:
            await self._organiser.empty_trash()
            await self.load()

        popups = self.shell.popups
        words = ft.Text(
            f"This deletes {counted(len(self._items or ()), 'item')}, and cannot be undone.", size=15
        )
        delete = ft.FilledButton("Delete for good", on_click=popups.closing(empty), bgcolor=ft.Colors.ERROR)
        popups.dialog("Empty the trash?", words, popups.cancel_button(), delete, width=380)
