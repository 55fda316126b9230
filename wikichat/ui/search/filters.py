"""Narrowing a search by folder, date and model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any

import flet as ft

from wikichat.controller.chat_list import folder_title
from wikichat.controller.searching import Query, Search
from wikichat.controller.wording import short_model
from wikichat.model.errors import WikichatError
from wikichat.ui.theme import ACCENT, HAIRLINE, QUIET, TINT
from wikichat.ui.widgets import one_line, text_field

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

RECENT_SPANS = {"Past week": 7, "Past month": 31, "Past year": 366}


def filter_chips(
    shell: Shell, search: Search, current: Callable[[], Query], ask: Callable[[Query], None]
) -> ft.Control:
    popups, query = shell.popups, current()

    def narrow(**fields: Any) -> None:
        ask(replace(current(), **fields))

    def options(choices: dict[str, dict[str, Any]]) -> ft.Column:
        tiles: list[ft.Control] = [
            ft.ListTile(one_line(label), on_click=popups.closing(partial(narrow, **fields)), min_height=48)
            for label, fields in choices.items()
        ]
        return ft.Column(tiles, spacing=0)

    async def pick_folder() -> None:
        folders = {folder_title(folder): {"folder": folder} for folder in await search.folders()}
        popups.dialog("Folder", options({"Any folder": {"folder": None}, **folders}), width=360)

    async def pick_model() -> None:
        models = {model: {"model": model} for model in await search.models()}
        popups.dialog("Written by", options({"Any model": {"model": None}, **models}), width=360)

    def pick_dates() -> None:
        def apply() -> None:
            narrow(since=_typed_date(since.value), until=_typed_date(until.value))
            popups.close()

        since = text_field("From", str(query.since or ""), hint_text="YYYY-MM-DD", expand=True)
        until = text_field("Until", str(query.until or ""), hint_text="YYYY-MM-DD", expand=True)
        starts = {"Any time": None} | {
            name: date.today() - timedelta(days) for name, days in RECENT_SPANS.items()
        }
        column = options({name: {"since": start, "until": None} for name, start in starts.items()})
        column.controls.append(ft.Row([since, until], margin=ft.Margin.only(top=12)))
        popups.dialog(
            "Date",
            column,
            popups.cancel_button(),
            ft.FilledButton("Apply", on_click=shell.on(apply)),
            width=360,
        )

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


def _typed_date(text: str) -> date | None:
    try:
        return datetime.strptime(text.strip(), "%Y-%m-%d").date() if text.strip() else None
    except ValueError:
        raise WikichatError(f"“{text}” is not a date.", "Write it as 2026-05-23.") from None
