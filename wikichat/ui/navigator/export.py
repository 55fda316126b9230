"""The dialog that copies, saves or shares a thread or a whole chat."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.navigator.exporting import FORMATS, Format, exported, file_name
from wikichat.model.chat import Chat
from wikichat.model.errors import WikichatError

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell


def open_export(shell: Shell, chat: Chat, node_id: str | None) -> None:
    """`node_id` is the end of the path to export."""
    options: list[ft.Control] = [
        ft.Radio(value=kind.suffix, label=f"{kind.name}: {kind.detail}", height=48) for kind in FORMATS
    ]
    group = ft.RadioGroup(ft.Column(options, spacing=0, tight=True), value=FORMATS[0].suffix)

    def chosen() -> Format:
        return next(kind for kind in FORMATS if kind.suffix == group.value)

    def text() -> Awaitable[str]:
        return asyncio.to_thread(exported, chat, node_id, chosen())

    async def copy() -> None:
        await shell.copy(await text())

    async def save() -> None:
        data = (await text()).encode()
        if await ft.FilePicker().save_file(file_name=file_name(chat, chosen()), src_bytes=data):
            shell.popups.toast("Saved")

    async def share() -> None:
        name, data = file_name(chat, chosen()), (await text()).encode()
        try:
            await ft.Share().share_files(
                [ft.ShareFile.from_bytes(data, mime_type=chosen().mime_type, name=name)]
            )
        except RuntimeError as error:
            raise WikichatError(
                "This device could not share the file.", "Save or copy it instead."
            ) from error

    closing = shell.popups.closing
    buttons: list[ft.Control] = [ft.TextButton("Copy", on_click=closing(copy))]
    if shell.device.is_phone:
        buttons.append(ft.TextButton("Share", on_click=closing(share)))
    else:
        buttons.insert(0, shell.popups.cancel_button())
    buttons.append(ft.FilledButton("Save", on_click=closing(save), autofocus=not shell.compact))
    shell.popups.dialog("Export", group, *buttons, width=380)
