"""Choosing what to ingest: a file, a link or pasted text, or which threads of a chat."""

from __future__ import annotations

from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.ingesting import Ingesting
from wikichat.ui.file_choice import FileChooser
from wikichat.ui.steps import button_row
from wikichat.ui.widgets import one_line, quiet, section_label, text_field

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

PASTED = "ingest-text"
LINK = "ingest-link"


def source_choices(shell: Shell, job: Ingesting) -> list[ft.Control]:
    app, on = shell.app, shell.on

    async def choose_file() -> None:
        chooser = FileChooser(shell)
        try:
            if path := await chooser.choose(job.SUFFIXES):
                await job.open_file(path)
        finally:
            chooser.discard()

    link = text_field("Web address", app.recall(LINK), expand=True, keyboard_type=ft.KeyboardType.URL)
    link.on_change = on(lambda: app.remember(LINK, link.value))
    link.on_submit = fetch = on(lambda: job.open_url(link.value))
    pasted = text_field("Text", app.recall(PASTED), multiline=True, min_lines=4, max_lines=10)
    pasted.align_label_with_hint = True
    pasted.on_change = on(lambda: app.remember(PASTED, pasted.value))
    choose = ft.OutlinedButton("Choose a file", icon=ft.Icons.UPLOAD_FILE, on_click=on(choose_file))
    use_text = ft.OutlinedButton("Use this text", on_click=on(lambda: job.open_text(pasted.value)))
    return [
        _group("A file", ft.Row([choose, quiet("PDF, HTML, markdown or text", 14, expand=True)], spacing=14)),
        _group("An article", ft.Row([link, ft.OutlinedButton("Fetch", on_click=fetch)])),
        _group("Pasted text", pasted, button_row(use_text)),
    ]


def forget_drafts(shell: Shell) -> None:
    for key in (PASTED, LINK):
        shell.app.remember(key, "")


def thread_choices(shell: Shell, job: Ingesting) -> list[ft.Control]:
    threads = job.threads()
    if len(threads) < 2:
        return []
    rows = [
        ft.Row(
            [
                ft.Checkbox(
                    value=thread.ticked, semantics_label=thread.name, on_change=shell.on(job.tick, thread.id)
                ),
                ft.Column(
                    [
                        one_line(thread.name),
                        quiet(thread.detail, max_lines=1, overflow=ft.TextOverflow.ELLIPSIS),
                    ],
                    spacing=0,
                    expand=True,
                ),
            ],
            height=48,
            spacing=4,
        )
        for thread in threads
    ]
    return [_group("Threads to read", *rows)]


def _group(label: str, *parts: ft.Control) -> ft.Control:
    column = ft.Column([section_label(label), *parts], horizontal_alignment=ft.CrossAxisAlignment.STRETCH)
    return ft.Container(column, padding=ft.Padding.only(top=12))
