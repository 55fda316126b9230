"""Renaming a chat where its title stands."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.organising import Organiser
from wikichat.ui.widgets import end_of, text_field, with_selection

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell


def title_field(shell: Shell, chat_id: str, title: str, on_done: Callable[[], object]) -> ft.TextField:
    """Enter, leaving the field, or a change of layout keeps the new title. Escape keeps the old one."""
    open_for_typing = True

    def close() -> None:
        nonlocal open_for_typing
        open_for_typing, shell.on_escape = False, None
        on_done()

    async def keep() -> None:
        if open_for_typing:
            close()
            await Organiser(shell.app).rename(chat_id, field.value)

    field = text_field("Chat title", title, margin=ft.Margin.symmetric(vertical=4), text_size=15, dense=True)
    field.content_padding = ft.Padding(10, 10, 10, 10)
    field.on_submit = field.on_blur = shell.on(keep)
    field.will_unmount = lambda: shell.run(keep())  # type: ignore[method-assign]
    shell.on_escape = close
    return with_selection(field, 0, end_of(title))
