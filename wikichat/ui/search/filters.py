"""Narrowing a search by folder, date and model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any

import flet as ft

from wikichat.controller.chat_list import folder_title
from wikichat.controller.searching import Query, Search, typed_days
from wikichat.controller.wording import short_model
from wikichat.model.errors import WikichatError
from wikichat.model.settings import model_label
from wikichat.ui.theme import ACCENT, HAIRLINE, QUIET, TINT
from wikichat.ui.widgets import one_line, option, text_field

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

RECENT_SPANS = {"Past week": 7, "Past month": 31, "Past year": 366}
DATE_HINT = "A year, a month or a day"


def filter_chips(
    shell: Shell, search: Search, current: Callable[[], Query], ask: Callable[[Query], None]
) -> ft.Control:
    popups, query = shell.popups, current()

    def narrow(**fields: Any) -> None:
        ask(replace(current(), **fields))

    def options(choices: dict[str, dict[str, Any]]) -> ft.Column:
        tiles: list[ft.Control] = [
            option(
                label,
                popups.closing(partial(narrow, **fields)),
                compact=shell.compact,
                chosen=replace(query, **fields) == query,
            )
            for label, fields in choices.items()
        ]
        return ft.Column(tiles, spacing=0, horizontal_alignment=ft.CrossAxisAlignment.STRETCH)

    async def pick_folder() -> None:
        folders = {folder_title(folder): {"folder": folder} for folder in await search.folders()}
        listed = options({"Any folder": {"folder": None}, **folders})
        popups.dialog("Folder", listed, popups.cancel_button(), width=380)

    async def pick_model() -> None:
        models = {model_label(model): {"model": model} for model in await search.models()}
        listed = options({"Any model": {"model": None}, **models})
        popups.dialog("Written by", listed, popups.cancel_button(), width=380)

    def pick_dates() -> None:
        async def apply() -> None:
            ends = []
            for end, field in enumerate(fields):
                try:
                    ends.append((days := typed_days(field.value)) and days[end])
                except WikichatError as error:
                    await popups.refuse(field, error)
                    return
                field.error = None
                field.update()
            narrow(since=ends[0], until=ends[1])
            popups.close()

        fields = [
            text_field(
                label,
                str(day or ""),
                hint_text=DATE_HINT,
                on_submit=shell.on(apply),
                margin=ft.Margin.only(top=12),
            )
            for label, day in (("From", query.since), ("Until", query.until))
        ]
        starts = {"Any time": None} | {
            name: date.today() - timedelta(days) for name, days in RECENT_SPANS.items()
        }
        column = options({name: {"since": start, "until": None} for name, start in starts.items()})
        column.controls += fields
        confirm = ft.FilledButton("Apply", on_click=shell.on(apply))
        popups.dialog("Date", column, popups.cancel_button(), confirm, width=380)

    def chip(name: str, value: str, pick: Callable[[], object]) -> ft.Control:
        return ft.OutlinedButton(
            one_line(value[:24] or name, 13, color=ACCENT if value else QUIET),
            on_click=shell.on(pick),
            style=ft.ButtonStyle(
                side=ft.BorderSide(1, HAIRLINE),
                bgcolor=TINT if value else None,
                padding=ft.Padding(14, 0, 14, 0),
            ),
        )

    dates = f"{query.since or '…'} to {query.until or 'now'}" if query.since or query.until else ""
    chips = [
        chip("Folder", folder_title(query.folder) if query.folder else "", pick_folder),
        chip("Date", dates, pick_dates),
        chip("Model", short_model(query.model or ""), pick_model),
    ]
    return ft.Row(chips, wrap=True, spacing=6, run_spacing=6)
