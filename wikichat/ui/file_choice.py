"""Letting the user choose a file of any size, and giving its path on every platform."""

from __future__ import annotations

import asyncio
import secrets
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import flet as ft

from wikichat.model.errors import WikichatError

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

UPLOAD_LINK_SECONDS = 600
FORGOTTEN_AFTER_SECONDS = 24 * 3600


class FileChooser:
    """A browser tells no path, so there the file is copied to the device's folder until `discard`."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._picker = ft.FilePicker()
        self._folder = shell.app.home / "uploads" / secrets.token_hex(8)

    async def choose(self, extensions: Sequence[str]) -> Path | None:
        """None if the user chose nothing."""
        files = await self._picker.pick_files(
            file_type=ft.FilePickerFileType.CUSTOM,
            allowed_extensions=[extension.removeprefix(".") for extension in extensions],
        )
        if not files:
            return None
        return await self._uploaded(files[0]) if self._shell.page.web else Path(files[0].path or "")

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _discard_forgotten(self) -> None:
        """Copies that a crash left behind."""
        for folder in self._folder.parent.glob("*"):
            if folder.stat().st_mtime < time.time() - FORGOTTEN_AFTER_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)

    async def _uploaded(self, file: ft.FilePickerFile) -> Path:
        await asyncio.to_thread(self._discard_forgotten)
        ended: asyncio.Queue[str | None] = asyncio.Queue()

        def report(event: ft.FilePickerUploadEvent) -> None:
            if event.error or event.progress == 1:
                ended.put_nowait(event.error)

        self._picker.on_upload = report
        self._picker.update()
        path = self._folder / Path(file.name).name
        url = self._shell.page.get_upload_url(f"{self._folder.name}/{path.name}", UPLOAD_LINK_SECONDS)
        await self._picker.upload([ft.FilePickerUploadFile(upload_url=url, id=file.id, name=file.name)])
        if error := await ended.get():
            raise WikichatError(f"The browser could not hand over {file.name} ({error}).", "Try again.")
        return path
