"""Search as you type, through every message on every branch."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.searching import FIRST_HITS, Query, Search
from wikichat.controller.wording import relative_time
from wikichat.model.search import SearchHit
from wikichat.ui import routes
from wikichat.ui.screen import Screen
from wikichat.ui.search.filters import filter_chips
from wikichat.ui.theme import QUIET, TINT
from wikichat.ui.widgets import Region, highlighted, identified, one_line, quiet

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

TYPING_PAUSE_SECONDS = 0.06


class SearchScreen(Screen):
    route = "/search"
    in_sidebar = takes_focus = True

    def __init__(self, shell: Shell, words: str = "") -> None:
        super().__init__(shell)
        self._search = Search(self.app)
        self._query = Query(words)
        self._hits: list[SearchHit] = []
        self._opened = ""
        self._rows: dict[str, ft.Container] = {}
        self.watch(self.app.chats_changed, self._search_soon)

    def build(self) -> ft.Control:
        self._field: ft.TextField = ft.TextField(
            self._query.words,
            hint_text="Search every message",
            hint_style=ft.TextStyle(color=QUIET),
            border=ft.NoInputBorder(),
            autocorrect=False,
            on_change=lambda: self._ask(replace(self._query, words=self._field.value)),
            on_submit=self.shell.on(lambda: self._hits and self._open(self._hits[0])),
        )
        self._filters = Region(padding=ft.Padding(12, 8, 12, 4))
        self._results = Region(expand=True)
        self._list = ft.ListView(padding=ft.Padding(8, 0, 8, 16))
        self._show_filters()
        self._show_hits()
        return self.frame(self.header(self._field), self._filters, self._results)

    async def load(self) -> None:
        self.shell.run(self._field.focus())
        await self._find()

    def _ask(self, query: Query) -> None:
        before, self._query = self._query, replace(query, limit=FIRST_HITS)
        if query.words == before.words:
            self._show_filters()
        self._list = ft.ListView(padding=self._list.padding)  # A new search starts from the top.
        self._search_soon()

    def _search_soon(self) -> None:
        self.app.tasks.soon(self, TYPING_PAUSE_SECONDS, self._find)

    async def _find(self) -> None:
        query = self._query
        hits = await self._search.messages(query)
        if query == self._query:
            self._hits = hits
            self._show_hits()

    async def _find_more(self) -> None:
        self._query = self._query.longer()
        await self._find()

    async def _open(self, hit: SearchHit) -> None:
        if not self.shell.compact:
            self._mark(self._opened, None)
            self._opened = _key(hit)
            self._mark(self._opened, TINT)
        await routes.open_chat(self.shell, hit.chat, hit.node if hit.role else None)

    def _mark(self, key: str, colour: ft.ColorValue | None) -> None:
        if row := self._rows.get(key):
            row.bgcolor = colour
            self._results.refresh(row)

    def _show_filters(self) -> None:
        self._filters.show(filter_chips(self.shell, self._search, lambda: self._query, self._ask))

    def _show_hits(self) -> None:
        self._rows = {}
        self._list.controls = [self._row(hit) for hit in self._hits]
        if len(self._hits) == self._query.limit:
            self._list.controls.append(ft.TextButton("Show more", on_click=self.shell.on(self._find_more)))
        if not self._hits:
            self._list.controls.append(quiet(self._why_empty(), 14, margin=12))
        self._results.show(self._list)

    def _why_empty(self) -> str:
        if not self._query.words.strip():
            return "Finds titles and messages on every branch. Put a phrase in quotes."
        advice = "Try fewer words, or clear a filter." if self._query.is_filtered else "Try fewer words."
        return (
            f"No message matches. {'Chats are still being indexed.' if self.app.indexer.progress else advice}"
        )

    def _row(self, hit: SearchHit) -> ft.Control:
        title = one_line(hit.title, 14, weight=ft.FontWeight.W_600, expand=True)
        lines: list[ft.Control] = [ft.Row([title, quiet(relative_time(hit.at), 12)])]
        lines.append(highlighted(hit.snippet, hit.spans, lines=4))
        row = ft.Container(ft.Column(lines, spacing=3), padding=12, border_radius=9, ink=True)
        row.on_click = self.shell.on(self._open, hit)
        row.bgcolor = TINT if _key(hit) == self._opened else None
        self._rows[_key(hit)] = row
        return identified(f"hit-{hit.node}", row)


def _key(hit: SearchHit) -> str:
    return f"{hit.chat}/{hit.node}"
