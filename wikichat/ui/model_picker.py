"""Choosing a model from every connection, for a chat, one answer, or the default."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.model_list import Group, ModelList
from wikichat.model.settings import QUOTES, Connection
from wikichat.ui import routes
from wikichat.ui.settings.parts import list_height
from wikichat.ui.widgets import Handler, Region, option, quiet, section_label, text_field

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

QUOTES_EXPLAINED = "No model: answers are passages from your wiki"


def whereabouts(connection: Connection) -> str:
    """Says whether questions and pages leave the user's own machines."""
    return "local" if connection.local else "hosted"


class ModelPicker:
    """`on_pick` gets the model as a chat records it, and may be a coroutine function."""

    def __init__(
        self, shell: Shell, current: str, on_pick: Callable[[str], object], *, for_default: bool = False
    ) -> None:
        self._shell = shell
        self._current = current
        self._on_pick = on_pick
        self._for_default = for_default
        self._list = ModelList(shell.app.models, current)
        self._rows = Region(height=list_height(shell))
        self._first: Handler | None = None
        self._filter = text_field(
            hint_text="Filter, or type a name",
            prefix_icon=ft.Icons.SEARCH,
            autofocus=not shell.device.is_phone,
            autocorrect=False,
            on_change=shell.on(self._show),
            on_submit=shell.on(lambda: self._first and self._first()),
        )

    async def open(self) -> None:
        popups = self._shell.popups
        settings = popups.closing(lambda: routes.open_settings(self._shell))
        if not self._list.connections:
            words = quiet("Until you connect one, answers are passages quoted from your wiki.", 15)
            connect = ft.FilledButton("Connect a model", on_click=settings, autofocus=not self._shell.compact)
            popups.dialog("No model is set up", words, popups.cancel_button("Not now"), connect)
            return
        self._show()
        body = ft.Column(
            [self._filter, self._rows], tight=True, horizontal_alignment=ft.CrossAxisAlignment.STRETCH
        )
        if self._for_default:
            popups.dialog("Model for new chats", body, popups.cancel_button())
        else:
            popups.dialog(
                "Choose a model", body, ft.TextButton("Settings", on_click=settings), popups.cancel_button()
            )
        await self._list.load(self._show)

    def _show(self) -> None:
        query, self._first = self._filter.value.strip(), None
        groups = self._list.groups(query)
        rows = [row for group in groups for row in self._listed(group, query)]
        if query and " " not in query and not any(query in group.names for group in groups):
            rows.append(_label("Not in the list"))
            rows += [self._unlisted(group.connection, query) for group in groups]
        if self._for_default and not query:
            rows += [
                _label("Built in"),
                self._model("Quotes", QUOTES, self._current == QUOTES, QUOTES_EXPLAINED),
            ]
        self._rows.show(ft.ListView(rows or [_note("No model matches.")]))

    def _listed(self, group: Group, query: str) -> list[ft.Control]:
        connection = group.connection
        rows = [
            self._model(name, connection.ref(name), self._list.is_current(connection, name))
            for name in group.names
        ]
        if group.loading or group.problem:
            rows.append(_note(group.problem or "Asking for its models…"))
        elif group.hidden:
            rows.append(_note(f"{group.hidden:,} more. Type to narrow the list."))
        elif not rows and not query:
            rows.append(_note("It lists no models. Type a model’s name above."))
        return [_label(f"{connection.name} · {whereabouts(connection)}"), *rows] if rows else []

    def _model(self, name: str, model: str, current: bool, detail: str = "") -> ft.Control:
        pick = self._shell.popups.closing(lambda: self._on_pick(model))
        self._first = self._first or pick
        return self._tile(name, pick, current, detail)

    def _unlisted(self, connection: Connection, name: str) -> ft.Control:
        async def keep_and_pick() -> None:
            model = await self._list.unlisted(connection, name)
            await self._shell.on(self._on_pick, model)()

        return self._tile(f"Use “{name}” on {connection.name}", self._shell.popups.closing(keep_and_pick))

    def _tile(self, title: str, on_click: Handler, current: bool = False, detail: str = "") -> ft.Control:
        return option(title, on_click, compact=self._shell.compact, chosen=current, detail=detail)


def _label(text: str) -> ft.Control:
    return ft.Container(section_label(text), padding=ft.Padding(12, 14, 12, 6))


def _note(text: str) -> ft.Control:
    return ft.Container(quiet(text, 14), padding=ft.Padding.symmetric(horizontal=12, vertical=8))
