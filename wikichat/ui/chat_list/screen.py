"""The chat list: the first screen on a phone, and the sidebar on a desktop."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.chat_list import ChatList, Section
from wikichat.controller.wording import counted, relative_time
from wikichat.model.notice import Notice
from wikichat.ui import routes
from wikichat.ui.chat_list.actions import ChatActions
from wikichat.ui.chat_list.row import ChatRow
from wikichat.ui.popups import Choice, MenuButton
from wikichat.ui.screen import Screen
from wikichat.ui.theme import ACCENT, HAIRLINE, INK, QUIET
from wikichat.ui.widgets import Region, empty_state, icon_button, one_line, quiet, section_label

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

REFRESH_SECONDS = 0.05


class ChatListScreen(Screen):
    in_sidebar = True

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._chats = ChatList(self.app)
        self._actions = ChatActions(shell)
        self._sections: list[Section] | None = None
        self._rows: dict[tuple[str, str], ChatRow] = {}
        self._labels: dict[object, ft.Control] = {}
        self._notices: list[Notice] = []
        self._status_shown: object = None
        self.watch(self.app.chats_changed, lambda: self.app.tasks.soon(self, REFRESH_SECONDS, self.load))
        self.watch(self.app.indexing_changed, self._show_status)
        self.watch(shell.moved, self._mark_rows)

    def build(self) -> ft.Control:
        shell = self.shell
        box = 48 if shell.compact else 40
        self._rows, self._labels, self._status_shown = {}, {}, None
        self._list = ft.ListView(padding=ft.Padding(8, 0, 8, 16))
        self._body = Region(expand=True)
        self._status = Region()
        self._show_sections()
        self._show_status()
        search = icon_button(ft.Icons.SEARCH, "Search", shell.on(routes.open_search, shell), box=box)
        start = shell.on(routes.new_chat, shell)
        wiki = ft.TextButton(
            "Wiki",
            icon=ft.Icons.MENU_BOOK_OUTLINED,
            on_click=shell.on(routes.open_wiki, shell),
            style=ft.ButtonStyle(color=INK, icon_color=QUIET, icon_size=20),
            height=box,
        )
        footer = ft.Row(
            [
                wiki,
                ft.Container(expand=True),
                MenuButton(shell, "More tools", self._tools, box=box).control,
                icon_button(
                    ft.Icons.SETTINGS_OUTLINED, "Settings", shell.on(routes.open_settings, shell), box=box
                ),
            ],
            spacing=0,
        )
        if shell.compact:  # Within reach of a thumb.
            header = self.header(self.app.vault_name, search)
            new = ft.FilledButton("New chat", icon=ft.Icons.ADD, on_click=start, height=box)
            footer.controls.append(ft.Container(new, padding=ft.Padding(8, 2, 6, 2)))
        else:
            new_icon = icon_button(ft.Icons.ADD, "New chat", start, box=box, color=ACCENT, icon_size=25)
            header = self.header(self.app.vault_name, search, new_icon)
        line = ft.Border.only(top=ft.BorderSide(1, HAIRLINE))
        return self.frame(header, self._body, self._status, ft.Container(footer, padding=6, border=line))

    async def load(self) -> None:
        self._sections = await self._chats.sections()
        self._notices = await self._chats.notices()
        if self.width:
            self._show_sections()
            self._show_status()

    def _tools(self) -> list[Choice]:
        return [Choice(c.label, c.icon, partial(c.open, self.shell)) for c in routes.COMMANDS if c.is_tool]

    def _show_sections(self) -> None:
        if self._sections is None:
            return
        if not self._sections:
            bring = ft.TextButton("Import history", on_click=self.shell.on(routes.open_import, self.shell))
            detail = "Each chat is kept as a markdown file in this folder."
            small = not self.shell.compact
            self._body.show(empty_state(ft.Icons.FORUM_OUTLINED, "No chats yet", detail, bring, small=small))
            return
        rows, labels, self._rows, self._labels = self._rows, self._labels, {}, {}
        controls: list[ft.Control] = []
        for section in self._sections:
            look = section.key, section.folded, section.folded and section.total
            self._labels[look] = labels.get(look) or self._label(section)
            controls.append(self._labels[look])
            for entry in section.entries:
                row = rows.get((section.key, entry.id))
                if row is None or not row.shows(entry):
                    row = ChatRow(self.shell, self._actions, entry, self.width)
                row.entry = entry
                self._rows[section.key, entry.id] = row
                controls.append(row.view)
            if section.has_more:
                self._labels[section.key] = labels.get(section.key) or self._more(section)
                controls.append(self._labels[section.key])
        self._mark_rows()
        self._list.controls = controls
        self._body.show(self._list)

    def _mark_rows(self) -> None:
        open_id = None if self.shell.compact else routes.chat_in_view(self.shell)
        for row in self._rows.values():
            row.mark(relative_time(row.entry.updated), row.entry.id == open_id)

    def _label(self, section: Section) -> ft.Control:
        async def toggle() -> None:
            self._chats.toggle(section.key)
            await self.load()

        title = section_label(section.title)
        title.expand = True
        icon, name = (
            (ft.Icons.CHEVRON_RIGHT, "Expand") if section.folded else (ft.Icons.EXPAND_MORE, "Collapse")
        )
        total = [quiet(f"{section.total:,}", 12)] if section.folded and section.total else []
        return Region(
            ft.Row([title, *total, ft.Icon(icon, size=17, color=QUIET, semantics_label=name)], spacing=4),
            on_click=self.shell.on(toggle),
            ink=True,
            border_radius=9,
            height=48 if self.shell.compact else 32,
            margin=ft.Margin.only(top=4 if self.shell.compact else 10),
            padding=ft.Padding.only(left=12, right=15 if self.shell.compact else 6),
        )

    def _more(self, section: Section) -> ft.Control:
        async def show_more() -> None:
            self._chats.show_more(section.key)
            await self.load()

        button = ft.TextButton("Show more", on_click=self.shell.on(show_more))
        return Region(button, alignment=ft.Alignment.CENTER_LEFT)

    def _show_status(self) -> None:
        progress, problems = self.app.indexer.progress, len(self.app.indexer.problems)
        if not self.width or (progress, problems, self._notices) == self._status_shown:
            return
        self._status_shown = progress, problems, self._notices
        parts: list[ft.Control] = []
        if progress:
            words = f"Indexing {progress.what}: {progress.done:,} of {progress.total:,}"
            parts += [quiet(words, 12), ft.ProgressBar(progress.done / max(progress.total, 1), bar_height=2)]
        for notice in self._notices[:3]:
            open_chat = self.shell.on(routes.open_chat, self.shell, notice.chat)
            icon, verb = (
                (ft.Icons.SYNC_PROBLEM, "Check") if notice.dropped else (ft.Icons.SYNC, "Changed by sync:")
            )
            parts.append(
                ft.TextButton(one_line(f"{verb} “{notice.title}”", 14), icon=icon, on_click=open_chat)
            )
        if problems:
            words = f"{counted(problems, 'file')} with a problem"
            show = self.shell.on(self._show_problems)
            parts.append(ft.TextButton(words, icon=ft.Icons.WARNING_AMBER, on_click=show))
        self._status.show(ft.Column(parts, spacing=6, margin=ft.Margin(16, 6, 16, 8)) if parts else None)

    def _show_problems(self) -> None:
        lines: list[ft.Control] = [
            ft.Column(
                [ft.Text(problem.path, size=15), quiet(f"{problem.message} {problem.next_step}", 14)],
                spacing=2,
            )
            for problem in self.app.indexer.problems[:100]
        ]
        popups = self.shell.popups
        popups.dialog("Files with a problem", ft.Column(lines, spacing=14), popups.cancel_button("Close"))
