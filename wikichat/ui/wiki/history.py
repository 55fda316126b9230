"""A page's earlier versions, and what restoring each would change."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.wiki_page import Undo, WikiPages, version_time
from wikichat.model.page import Page, PageVersion
from wikichat.ui import routes
from wikichat.ui.diff import diff_summary, diff_view
from wikichat.ui.screen import Screen
from wikichat.ui.widgets import empty_state, gutter
from wikichat.ui.wiki import rows

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell


class HistoryScreen(Screen):
    def __init__(self, shell: Shell, page: Page, *, beside: bool) -> None:
        super().__init__(shell)
        self.beside = beside
        self.route = routes.page_route(page.path, "wiki-history")
        self._page = page
        self._pages = WikiPages(self.app)
        self._versions: list[PageVersion] | None = None
        self._open: PageVersion | None = None
        self._detail: Callable[[], ft.Control] = ft.Container

    async def load(self) -> None:
        self._versions = await self._pages.history(self._page.path)
        if self._versions:
            await self._choose(self._versions[0])
        else:
            self.rebuild()

    def build(self) -> ft.Control:
        header = self.header(f"History of {self._page.title}")
        if self._versions == []:
            detail = "Whenever this app changes the page, the version before is kept here."
            return self.frame(header, empty_state(ft.Icons.HISTORY, "No earlier versions", detail))
        versions = self._versions or []
        shown = max(rows.ROWS_AT_ONCE, versions.index(self._open) + 1 if self._open else 0)
        side = gutter(self.width) - rows.INSET
        return self.frame(header, rows.scrolling([rows.some(versions, self._row, shown)], side, top=12))

    def _row(self, version: PageVersion) -> ft.Control:
        is_open = version == self._open
        icon = ft.Icons.EXPAND_MORE if is_open else ft.Icons.CHEVRON_RIGHT
        choose = self.shell.on(self._choose, None if is_open else version)
        row = rows.row(icon, f"Replaced {version_time(version)}", choose, compact=self.shell.compact)
        return ft.Column([row, self._detail()], spacing=0, tight=True) if is_open else row

    async def _choose(self, version: PageVersion | None) -> None:
        if version:
            diff, restore = await self._pages.restoring(version)

            def detail() -> ft.Control:
                button = ft.FilledButton("Restore", on_click=self.shell.on(self._restore, restore))
                words = ft.Column(
                    [ft.Text("Restoring it would mean", size=14), diff_summary(diff)], spacing=0
                )
                words.expand = True
                parts: list[ft.Control] = [
                    ft.Row([words, button]),
                    *([diff_view(diff)] if diff.lines else []),
                ]
                return ft.Column(
                    parts, spacing=12, tight=True, margin=ft.Margin(rows.INSET, 4, rows.INSET, 20)
                )

            self._detail = detail
        self._open = version
        self.rebuild()

    async def _restore(self, restore: Callable[[], Awaitable[Undo]]) -> None:
        undo = await restore()
        await self.shell.close(self)
        self.shell.popups.toast("Restored the earlier version", "Undo", undo)
