"""The chat's threads: switch to one, name it, compare it, export it or forget it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.navigator.labels import thread_name
from wikichat.controller.navigator.navigator import Navigator, ThreadRow
from wikichat.controller.wording import counted
from wikichat.model.chat import default_title
from wikichat.model.tree import Thread
from wikichat.ui.navigator.compare import CompareScreen
from wikichat.ui.navigator.export import open_export
from wikichat.ui.popups import Choice, MenuButton
from wikichat.ui.theme import ACCENT, INK, QUIET, TINT
from wikichat.ui.widgets import Region, one_line, quiet

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

EXPLANATION = (
    "A thread is a named place in the chat. It grows as you go on from there, and stays when you leave."
)


def ask_thread_name(shell: Shell, navigator: Navigator, node_id: str | None) -> None:
    shell.popups.prompt("New thread", "Name", "", "Create", partial(navigator.create_thread, node_id))


class ThreadsView:
    def __init__(self, shell: Shell, navigator: Navigator) -> None:
        self._shell = shell
        self._navigator = navigator
        self._rows = navigator.thread_rows()
        self.control = Region(self._draw(), expand=True)

    async def show(self) -> None:
        if (rows := self._navigator.thread_rows()) != self._rows:
            self._rows = rows
            self.control.show(self._draw())

    def _draw(self) -> ft.Control:
        create = self._shell.on(
            lambda: ask_thread_name(self._shell, self._navigator, self._navigator.chat.thread.current_node)
        )
        foot = ft.Column(
            [ft.OutlinedButton("New thread here", ft.Icons.ADD, on_click=create), quiet(EXPLANATION)]
        )
        return ft.ListView(
            [*map(self._row, self._rows), ft.Container(foot, padding=12)], padding=8, spacing=2
        )

    def _row(self, row: ThreadRow) -> ft.Control:
        name = thread_name(row.thread)
        title = one_line(name, color=INK if row.thread.name else QUIET, weight=ft.FontWeight.W_600)
        detail = one_line(
            f"{counted(row.length, 'message')} · {row.last_words}".rstrip(" ·"), 13, color=QUIET
        )
        icon = ft.Icon(
            ft.Icons.BOOKMARK if row.active else ft.Icons.BOOKMARK_BORDER,
            size=20,
            color=ACCENT if row.active else QUIET,
            semantics_label="Active" if row.active else None,
        )
        switch = ft.Container(
            ft.Row([icon, ft.Column([title, detail], spacing=1, tight=True, expand=True)], spacing=12),
            padding=ft.Padding(12, 10, 4, 10),
            border_radius=10,
            ink=True,
            expand=True,
            on_click=self._shell.on(self._navigator.switch_thread, row.thread.id),
        )
        menu = MenuButton(self._shell, f"Actions for {name}", partial(self._choices, row))
        return ft.Container(
            ft.Row([switch, menu.control], spacing=0), bgcolor=TINT if row.active else None, border_radius=10
        )

    def _choices(self, row: ThreadRow) -> list[Choice]:
        shell, navigator, thread = self._shell, self._navigator, row.thread
        rename = partial(navigator.rename_thread, thread.id)
        verb = "Rename" if thread.name else "Name"
        choices = [
            Choice(
                verb,
                ft.Icons.EDIT_OUTLINED,
                lambda: shell.popups.prompt(f"{verb} thread", "Name", thread.name, "Save", rename),
            ),
            Choice(
                "Export", ft.Icons.IOS_SHARE, lambda: open_export(shell, navigator.chat, thread.current_node)
            ),
        ]
        if not row.active:
            compare = partial(CompareScreen, shell, navigator.chat, thread.current_node)
            choices.insert(
                1, Choice("Compare with current", ft.Icons.COMPARE_ARROWS, lambda: shell.show(compare()))
            )
        if thread.name:
            choices.append(
                Choice("Delete thread", ft.Icons.DELETE_OUTLINE, partial(self._delete, thread), danger=True)
            )
        return choices

    def _delete(self, thread: Thread) -> None:
        undo = self._navigator.delete_thread(thread.id)
        name = default_title(thread.name)
        self._shell.popups.toast(f"Deleted “{name}”. Its messages are still here.", "Undo", undo)
