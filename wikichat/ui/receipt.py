"""What an answer was made from: the pages sent, what was cut, and what it cost."""

from __future__ import annotations

from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.receipt import SentPage, Statement, statement_of
from wikichat.model.tree import MessageNode
from wikichat.ui import routes
from wikichat.ui.screen import Screen
from wikichat.ui.theme import ACCENT, HAIRLINE, INK, QUIET
from wikichat.ui.widgets import Handler, banner, identified, one_line, quiet, section_label

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

MARGIN = 20


class ReceiptScreen(Screen):
    beside = True

    def __init__(self, shell: Shell, node: MessageNode, chat_id: str) -> None:
        super().__init__(shell)
        self.route = f"/chat/{chat_id}/{node.id}"
        self._node = node
        self._statement: Statement | None = None
        self.watch(self.app.pages_changed, self._reload)

    async def load(self) -> None:
        self._statement = await statement_of(self.app, self._node)
        self.rebuild()

    def _reload(self) -> None:
        self.shell.run(self.load())

    def build(self) -> ft.Control:
        parts = self._sections(self._statement) if self._statement else []
        body = ft.ListView(parts, padding=ft.Padding.only(bottom=32), expand=True)
        return self.frame(self.header("Sources"), identified("receipt", body, expand=True))

    def _sections(self, statement: Statement) -> list[ft.Control]:
        parts: list[ft.Control] = []
        if statement.missing:
            text = f"Cited, but not in your wiki: {', '.join(statement.missing)}"
            parts.append(_inset(banner(ft.Icons.LINK_OFF, text, error=True), top=16))
        parts.append(_label("Pages used"))
        parts += map(self._page, statement.pages)
        if not statement.pages:
            parts.append(_inset(quiet("No page is recorded for this answer.", 15)))
        if statement.notes:
            parts += [
                _label("The rest of the prompt"),
                *(_inset(ft.Text(note, size=14)) for note in statement.notes),
            ]
        if statement.figures:
            parts.append(_label("Usage"))
        for name, value in statement.figures:
            row: list[ft.Control] = [quiet(name, 14, width=120), ft.Text(value, size=14, expand=True)]
            parts.append(_inset(ft.Row(row, vertical_alignment=ft.CrossAxisAlignment.START)))
        return parts

    def _page(self, page: SentPage) -> ft.Control:
        marks = (
            ["cited"] * page.cited + ["in part"] * page.partial if page.path else ["no longer in the wiki"]
        )
        name: list[ft.Control] = [
            ft.Icon(ft.Icons.DESCRIPTION_OUTLINED, size=18, color=ACCENT if page.cited else QUIET),
            one_line(page.title, color=INK if page.path else QUIET, weight=ft.FontWeight.W_500, expand=True),
            quiet(" · ".join(marks), 12),
        ]
        row = ft.Container(
            ft.Row(name),
            height=48 if self.shell.compact else 36,
            padding=ft.Padding.symmetric(horizontal=MARGIN),
            ink=True,
            on_click=self._opener(page, page.places[0].line if page.places else None),
        )
        if not (page.path and page.partial):  # A whole page needs no list of its parts.
            return row
        lines: dict[str, int] = {}
        for line, heading in page.places:
            lines.setdefault(heading or ("The beginning" if line <= 2 else f"Line {line}"), line)
        places = ft.Row(
            [self._place(page, label, line) for label, line in lines.items()],
            wrap=True,
            spacing=6,
            run_spacing=0,
        )
        return ft.Column(
            [row, ft.Container(places, padding=ft.Padding(MARGIN + 28, 0, MARGIN, 8))], spacing=0
        )

    def _place(self, page: SentPage, label: str, line: int) -> ft.Control:
        words = one_line(label, 13, color=QUIET)
        padding = ft.Padding.symmetric(horizontal=10, vertical=4)
        chip = ft.Container(words, padding=padding, border=ft.Border.all(1, HAIRLINE), border_radius=8)
        reach = ft.Padding.symmetric(vertical=9 if self.shell.compact else 3)
        return ft.Container(chip, padding=reach, border_radius=8, ink=True, on_click=self._opener(page, line))

    def _opener(self, page: SentPage, line: int | None) -> Handler | None:
        return self.shell.on(routes.open_page, self.shell, page.path, line=line) if page.path else None


def _inset(content: ft.Control, top: int = 4) -> ft.Control:
    return ft.Container(content, padding=ft.Padding(MARGIN, top, MARGIN, 4))


def _label(text: str) -> ft.Control:
    return _inset(section_label(text), top=24)
