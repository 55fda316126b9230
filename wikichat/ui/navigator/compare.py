"""Two threads from the point where they part: side by side, or a page each on a phone."""

from __future__ import annotations

import asyncio
from functools import partial
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.conversation import Conversation
from wikichat.controller.navigator import labels
from wikichat.controller.navigator.comparison import Version, compare, versions
from wikichat.controller.wording import counted
from wikichat.model.chat import Chat
from wikichat.ui import routes
from wikichat.ui.markdown import MarkdownView
from wikichat.ui.markdown_styles import BODY, text_style
from wikichat.ui.popups import Choice, MenuButton
from wikichat.ui.screen import Screen
from wikichat.ui.tabs import tabs
from wikichat.ui.theme import HAIRLINE, TINT
from wikichat.ui.widgets import Region, empty_state, heading, icon_button, quiet

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

PAIRS_AT_ONCE = 8
SIDE_BY_SIDE_FROM = 600
WIDEST = 1240
GAP = 40
SIDES = (0, 1)
MARKS = (
    ft.TextStyle(bgcolor=ft.Colors.with_opacity(0.22, ft.Colors.PRIMARY)),
    ft.TextStyle(bgcolor=ft.Colors.with_opacity(0.26, ft.Colors.TERTIARY)),
)


class CompareScreen(Screen):
    def __init__(self, shell: Shell, chat: Chat, other: str | None) -> None:
        """Starts with the current path on the left, and the path to `other` on the right."""
        super().__init__(shell)
        self.route = f"/map/{chat.id}/compare"
        self._chat = chat
        self._ends = [chat.thread.current_node, other]
        self._comparison = compare(chat, *self._ends)
        self._rows: list[tuple[Version | None, Version | None]] = []
        self._marked = True
        self._page = 0
        self._lists: list[ft.ListView] = []
        self._tabs = Region()

    async def load(self) -> None:
        await self._show_more()

    def build(self) -> ft.Control:
        name = "Hide the differences" if self._marked else "Mark the differences"
        colour = ft.Colors.PRIMARY if self._marked else ft.Colors.ON_SURFACE_VARIANT
        toggle = icon_button(
            ft.Icons.DIFFERENCE_OUTLINED, name, self.shell.on(self._toggle_marks), color=colour
        )
        header = self.header("Compare", toggle)
        margin = max(20, (self.width - WIDEST) / 2 + 12)
        paged = self.width < SIDE_BY_SIDE_FROM
        self._room = self.width - 2 * margin if paged else (self.width - 2 * margin - GAP) / 2
        padding = ft.Padding(margin, 14, margin, 32)
        self._lists = [
            ft.ListView([self._parting()], padding=padding, spacing=18, expand=True)
            for _ in SIDES[: 1 + paged]
        ]
        self._add_rows(0)
        line = ft.Border.only(bottom=ft.BorderSide(1, HAIRLINE))
        if not paged:
            heads = ft.Row([ft.Container(self._head(side), expand=True) for side in SIDES], spacing=GAP)
            bar = ft.Container(
                heads, padding=ft.Padding.symmetric(vertical=4, horizontal=margin), border=line
            )
            return self.frame(header, bar, ft.SelectionArea(self._lists[0], expand=True))
        self._pages = ft.PageView(
            list(self._lists), selected_index=self._page, expand=True, on_change=self._turned
        )
        self._tabs = Region(padding=ft.Padding.symmetric(horizontal=12), border=line)
        self._foot = Region(
            padding=ft.Padding(20, 4, 8, 4), border=ft.Border.only(top=ft.BorderSide(1, HAIRLINE))
        )
        self._show_page()
        return self.frame(header, self._tabs, self._pages, self._foot)

    def _name(self, side: int) -> str:
        end = self._ends[side]
        named = (thread.name for thread in self._chat.threads if thread.name and thread.current_node == end)
        return next(named, "Current thread" if end == self._chat.thread.current_node else "Other branch")

    def _head(self, side: int, *, named: bool = True) -> ft.Control:
        choices = partial(self._choices, side)
        pick = MenuButton(
            self.shell, f"Replace {self._name(side)}", choices, icon=ft.Icons.UNFOLD_MORE
        ).control
        resume = ft.TextButton("Resume here", on_click=self.shell.on(self._resume, side))
        title = heading(self._name(side), 16) if named else quiet("Swipe for the other thread")
        return ft.Row([ft.Container(title, expand=True), resume, pick], spacing=0)

    def _choices(self, side: int) -> list[Choice]:
        listed = (
            thread for thread in self._chat.threads if thread.name or thread.id == self._chat.active_thread
        )
        return [
            Choice(
                labels.thread_name(thread),
                ft.Icons.BOOKMARK_BORDER,
                partial(self._pick, side, thread.current_node),
            )
            for thread in listed
        ]

    def _parting(self) -> ft.Control:
        shared, pairs = self._comparison
        if not pairs:
            return empty_state(
                ft.Icons.COMPARE_ARROWS, "These are the same", "Replace one with another thread."
            )
        if not shared:
            return quiet("They part at the first message.")
        return quiet(
            f"They share {counted(len(shared), 'message')}, and part after “{labels.snippet(shared[-1])}”"
        )

    def _add_rows(self, start: int) -> None:
        left = len(self._comparison.pairs) - len(self._rows)
        for side, listing in enumerate(self._lists):
            del listing.controls[1 + start :]
            for number in range(start, len(self._rows)):
                if len(self._lists) > 1:
                    listing.controls.append(self._message(number, side))
                else:
                    cells = [ft.Container(self._message(number, each), expand=True) for each in SIDES]
                    listing.controls.append(
                        ft.Row(list(cells), spacing=GAP, vertical_alignment=ft.CrossAxisAlignment.START)
                    )
            if left and self._rows:
                listing.controls.append(
                    ft.TextButton(f"Show more ({left:,} left)", on_click=self.shell.on(self._show_more))
                )

    def _message(self, number: int, side: int) -> ft.Control:
        if (version := self._rows[number][side]) is None:
            just_ended = not number or self._rows[number - 1][side]
            return quiet("This thread ends here.") if just_ended else ft.Container()
        asked = version.node.role == "user"
        text: ft.Control
        if self._marked and version.runs:
            spans = [ft.TextSpan(run.text, MARKS[side] if run.differs else None) for run in version.runs]
            text = ft.Text(spans=spans, style=text_style(BODY))
        else:
            blocks = self.app.renderer.blocks(version.node.text)
            text = MarkdownView(blocks, self._follow, self._room - 28 * asked)
        if not asked:
            return ft.Column([quiet(labels.speaker(version.node), 12), text], spacing=2, tight=True)
        bubble = ft.Container(
            text,
            bgcolor=TINT,
            border_radius=ft.BorderRadius(16, 4, 16, 16),
            padding=ft.Padding(14, 7, 14, 11),
        )
        return ft.Container(bubble, alignment=ft.Alignment.CENTER_RIGHT)

    async def _follow(self, link: str) -> None:
        await self.shell.on(routes.follow_link, self.shell, link)()

    async def _show_more(self) -> None:
        rows, start = self._rows, len(self._rows)
        pairs = self._comparison.pairs[start : start + PAIRS_AT_ONCE]
        more = await asyncio.to_thread(lambda: [versions(*pair) for pair in pairs])
        if rows is self._rows and len(rows) == start:
            rows += more
            self._add_rows(start)
            self.view.refresh()

    async def _pick(self, side: int, end: str | None) -> None:
        self._ends[side] = end
        self._comparison, self._rows = compare(self._chat, *self._ends), []
        self.rebuild()
        await self._show_more()

    def _toggle_marks(self) -> None:
        self._marked = not self._marked
        self.rebuild()

    def _show_page(self) -> None:
        names = [self._name(side) for side in SIDES]
        self._tabs.show(
            tabs(names, self._page, lambda side: self.shell.on(self._pages.go_to_page, side), expand=True)
        )
        self._foot.show(self._head(self._page, named=False))

    def _turned(self) -> None:
        self._page = self._pages.selected_index
        self._show_page()

    async def _resume(self, side: int) -> None:
        (await Conversation.open(self.app, self._chat.id)).resume_from(self._ends[side])
        await routes.open_chat(self.shell, self._chat.id)
