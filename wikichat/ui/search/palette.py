"""One box that finds chats, pages and commands."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.searching import Found, Search
from wikichat.ui import routes
from wikichat.ui.popups import Choice
from wikichat.ui.theme import QUIET, TINT
from wikichat.ui.widgets import Region, hairline, highlighted, one_line

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

ROW_HEIGHT = 48
ROWS_IN_VIEW = 9
ARROWS = {"Arrow Down": 1, "Arrow Up": -1}


class Palette:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._search = Search(shell.app)
        self._choices: list[Choice] = []
        self._tiles: list[ft.ListTile] = []
        self._chosen = 0
        self._shown_for: str | None = None
        self._list = ft.ListView(item_extent=ROW_HEIGHT, padding=ft.Padding.symmetric(horizontal=8))
        self._results = Region(self._list, height=ROW_HEIGHT * ROWS_IN_VIEW)
        self._field = ft.TextField(
            hint_text="Find a chat, a page or a command",
            hint_style=ft.TextStyle(color=QUIET),
            border=ft.NoInputBorder(),
            autofocus=True,
            ignore_up_down_keys=True,
            margin=ft.Margin.symmetric(horizontal=24),
            on_change=shell.on(self._find),
            on_submit=shell.on(self._take),
        )

    async def open(self) -> None:
        stretch = ft.CrossAxisAlignment.STRETCH
        body = ft.Column(
            [self._field, hairline(), self._results], tight=True, spacing=6, horizontal_alignment=stretch
        )
        body.width = 600
        dialog = ft.AlertDialog(content=body, content_padding=ft.Padding.symmetric(vertical=8))
        self._shell.popups.open(dialog, on_key=self._key)
        await self._find()

    async def _find(self) -> None:
        words = self._field.value
        found = await self._search.anything(words)
        if words != self._field.value:
            return
        rows = self._rows(words.strip(), found)
        self._choices, self._shown_for = [choice for choice, _ in rows], words
        self._tiles = [
            ft.ListTile(
                ft.Row([one_line(choice.label, expand=True, expand_loose=True), *detail], spacing=12),
                leading=ft.Icon(choice.icon, size=19, color=QUIET),
                on_click=self._shell.popups.closing(choice.action),
                shape=ft.RoundedRectangleBorder(radius=10),
                min_leading_width=0,
                min_height=ROW_HEIGHT,
            )
            for choice, detail in rows
        ]
        self._list.controls = [*self._tiles]
        self._choose(0)

    def _rows(self, words: str, found: Found) -> list[tuple[Choice, list[ft.Control]]]:
        shell, chat, page = self._shell, ft.Icons.CHAT_BUBBLE_OUTLINE, ft.Icons.DESCRIPTION_OUTLINED
        rows: list[tuple[Choice, list[ft.Control]]] = [
            (Choice(entry.title, chat, partial(routes.open_chat, shell, entry.id)), [])
            for entry in found.recent
        ]
        rows += [
            (command, []) for command in self._commands() if words.casefold() in command.label.casefold()
        ]
        for hit in found.chats:
            show = partial(routes.open_chat, shell, hit.chat, hit.node if hit.role else None)
            rows.append((Choice(hit.title, chat, show), _detail(hit.snippet if hit.role else "", hit.spans)))
        for entry, snippet, spans, line in found.pages:
            read = partial(routes.open_page, shell, entry.path, line=line or None)
            rows.append((Choice(entry.title, page, read), _detail(snippet, spans)))
        if words:
            rows.sort(key=lambda row: words.casefold() not in row[0].label.casefold())
            everywhere = partial(routes.open_search, shell, words)
            rows.append((Choice(f"Search every message for “{words}”", ft.Icons.SEARCH, everywhere), []))
        return rows

    def _commands(self) -> list[Choice]:
        shell = self._shell
        commands = [Choice(each.label, each.icon, partial(each.open, shell)) for each in routes.COMMANDS]
        if chat_id := routes.chat_in_view(shell):
            branches = partial(routes.open_map, shell, chat_id)
            commands.insert(1, Choice("Branches of this chat", ft.Icons.ACCOUNT_TREE_OUTLINED, branches))
        return commands

    def _choose(self, position: int) -> None:
        self._chosen = position % len(self._tiles)
        for row, tile in enumerate(self._tiles):
            tile.bgcolor = TINT if row == self._chosen else None
        self._results.refresh()

    async def _key(self, name: str) -> None:
        if name in ARROWS and self._tiles:
            self._choose(self._chosen + ARROWS[name])
            await self._list.scroll_to(offset=max(self._chosen + 1 - ROWS_IN_VIEW, 0) * ROW_HEIGHT)

    async def _take(self) -> None:
        if self._shown_for != self._field.value:
            await self._find()
        await self._shell.popups.closing(self._choices[self._chosen].action)()


def _detail(snippet: str, spans: tuple[tuple[int, int], ...]) -> list[ft.Control]:
    text = highlighted(snippet, spans, lines=1)
    text.expand = True
    return [text] if snippet else []
