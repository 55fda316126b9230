"""The folders that are kept from models."""

from __future__ import annotations

from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.settings_vault import VaultSettings
from wikichat.ui.settings.parts import buttons, inset, list_height, row, section, stack
from wikichat.ui.widgets import Region, icon_button, quiet, text_field

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

EXPLAINED = (
    "No model sees the text or the titles of pages in these folders. "
    "For a single page, put “private:\u00a0true” in its front matter."
)
SHOWN_FOLDERS = 80


class PrivacySection:
    def __init__(self, shell: Shell, vault: VaultSettings) -> None:
        self._shell = shell
        self._vault = vault
        self.view = Region()

    async def show(self) -> None:
        add = buttons(ft.OutlinedButton("Exclude a folder", on_click=self._shell.on(self._choose)))
        rows = map(self._row, await self._vault.excluded())
        self.view.show(section("Kept from models", inset(quiet(EXPLAINED, 14)), *rows, add))

    def _row(self, folder: str) -> ft.Control:
        allow = icon_button(ft.Icons.CLOSE, f"Let models see {folder}", self._shell.on(self._allow, folder))
        return row(ft.Icons.LOCK_OUTLINE, folder, trailing=allow)

    async def _allow(self, folder: str) -> None:
        await self._vault.set_excluded(folder, False)
        self._shell.popups.toast(
            f"Models can now see {folder}", "Undo", lambda: self._vault.set_excluded(folder, True)
        )

    async def _choose(self) -> None:
        folders, popups = await self._vault.excludable(), self._shell.popups

        def folder_row(name: str) -> ft.Control:
            exclude = popups.closing(lambda: self._vault.set_excluded(name, True))
            return row(ft.Icons.FOLDER_OUTLINED, name, on_click=exclude, chevron=False)

        def narrow() -> None:
            found = [name for name in folders if typed.value.strip().casefold() in name.casefold()]
            rows = [folder_row(name) for name in found[:SHOWN_FOLDERS]]
            if len(found) > SHOWN_FOLDERS:
                rows.append(inset(quiet("Type to find the others.", 14)))
            listing.show(ft.ListView(rows or [inset(quiet("There is no such folder with pages in it.", 14))]))

        typed = text_field(hint_text="Filter", prefix_icon=ft.Icons.SEARCH, on_change=self._shell.on(narrow))
        listing = Region(height=list_height(self._shell))
        narrow()
        popups.dialog("Exclude a folder", stack(typed, listing, spacing=8), popups.cancel_button())
