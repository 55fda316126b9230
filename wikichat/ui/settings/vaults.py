"""The ways to open a vault, which differ by device. The welcome screen and Settings both offer them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.vault_choice import VaultChoice
from wikichat.controller.wording import counted
from wikichat.model.errors import WikichatError
from wikichat.ui.settings.parts import list_height, row, stack
from wikichat.ui.theme import ACCENT
from wikichat.ui.widgets import Region, icon_button, quiet, text_field

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

SHOWN_FOLDERS = 150


class VaultRows:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self.choice = VaultChoice(shell.app)
        self.installed_on_phone = shell.device.is_phone and not shell.page.web

    def ways(self) -> list[ft.Control]:
        on, icons = self._shell.on, ft.Icons
        if not self.installed_on_phone:
            ways = [
                (
                    icons.FOLDER_OPEN_OUTLINED,
                    "Open a folder",
                    "Obsidian, or any folder of markdown",
                    self._pick,
                ),
                (
                    icons.CREATE_NEW_FOLDER_OUTLINED,
                    "Start a new wiki",
                    "An empty folder to grow",
                    self._create,
                ),
            ]
        else:
            ways = [
                (icons.SMARTPHONE, "Keep a wiki on this device", "In the app’s own storage", self._open_own)
            ]
            if self._shell.page.platform == ft.PagePlatform.ANDROID:
                ways.append((icons.SYNC, "Open a synced folder", "Needs “All files access”", self._pick))
        ways.append(
            (
                icons.AUTO_STORIES_OUTLINED,
                "Try the sample",
                "Linked pages and a branched chat",
                self._shell.app.open_sample,
            )
        )
        return [row(icon, title, detail, on(action), color=ACCENT) for icon, title, detail, action in ways]

    def recent(self) -> list[ft.Control]:
        on = self._shell.on
        return [
            row(
                ft.Icons.HISTORY,
                path.name,
                str(path),
                on(self.choice.open, str(path)),
                icon_button(
                    ft.Icons.CLOSE, f"Remove {path.name} from this list", on(self.choice.forget, path)
                ),
            )
            for path in self.choice.recent
        ]

    async def _pick(self) -> None:
        if self._shell.page.web:
            await FolderBrowser(self._shell, self.choice).open()
            return
        try:
            path = await ft.FilePicker().get_directory_path("Open a folder of markdown")
        except RuntimeError:  # On Linux the system's dialog needs a program that may be missing.
            await FolderBrowser(self._shell, self.choice).open()
            return
        if path:
            await self.choice.open(path)

    async def _create(self) -> None:
        self._shell.popups.prompt(
            "Start a new wiki", "Folder", await self.choice.suggestion(), "Create", self.choice.create
        )

    async def _open_own(self) -> None:
        await self.choice.open_own(await ft.StoragePaths().get_application_documents_directory())


class FolderBrowser:
    """A browser tab cannot ask the system for a folder, so the app lists them itself."""

    def __init__(self, shell: Shell, choice: VaultChoice) -> None:
        self._shell = shell
        self._choice = choice
        self._path = text_field(
            "Folder",
            autocorrect=False,
            autofocus=not shell.device.is_phone,
            on_submit=shell.on(self._entered),
        )
        self._list = ft.Container(height=list_height(shell))
        self._listed = ""
        self._count = quiet("")
        self._view = Region(stack(self._path, self._list, self._count, spacing=8))

    async def open(self) -> None:
        await self._go(".")
        popups, confirm = self._shell.popups, self._shell.on(self._confirm)
        popups.dialog(
            "Open a folder",
            self._view,
            popups.cancel_button(),
            ft.FilledButton("Open this folder", on_click=confirm),
        )

    async def _entered(self) -> None:
        """Enter goes to a typed path, and opens the folder that is already listed."""
        if self._path.value == self._listed:
            await self._confirm()
        else:
            await self._go(self._path.value)
            await self._path.focus()

    async def _go(self, typed: str | Path) -> None:
        try:
            folder, names, notes = await self._choice.browse(str(typed))
        except (WikichatError, OSError) as error:
            await self._shell.popups.refuse(self._path, error)
            return
        on = self._shell.on
        rows: list[ft.Control] = [
            row(ft.Icons.FOLDER_OUTLINED, name, on_click=on(self._go, folder / name))
            for name in names[:SHOWN_FOLDERS]
        ]
        if folder.parent != folder:
            rows.insert(
                0,
                row(
                    ft.Icons.ARROW_UPWARD, "Up one level", on_click=on(self._go, folder.parent), chevron=False
                ),
            )
        self._path.value = self._listed = str(folder)
        self._path.error = None
        self._list.content = ft.ListView(rows, key=str(folder))
        more = (
            f" The first {SHOWN_FOLDERS} are shown: type a path for the rest."
            if len(names) > SHOWN_FOLDERS
            else ""
        )
        found = [
            counted(number, noun) for number, noun in ((notes, "note"), (len(names), "folder")) if number
        ]
        self._count.value = f"{' and '.join(found) or 'No notes'} here.{more}"
        self._view.refresh()

    async def _confirm(self) -> None:
        try:
            folder = await self._choice.checked(self._path.value)
        except (WikichatError, OSError) as error:
            await self._shell.popups.refuse(self._path, error)
            return
        self._shell.popups.close()
        await self._shell.app.open_vault(folder)
