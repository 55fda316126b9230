"""The first screen, until a vault is open."""

from __future__ import annotations

from typing import TYPE_CHECKING

import flet as ft

from wikichat.ui.screen import Screen
from wikichat.ui.settings.parts import form, inset, section
from wikichat.ui.settings.vaults import VaultRows
from wikichat.ui.widgets import banner, heading, quiet

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

PROMISE = "Your notes stay where they are, as plain files. None leaves this device until you connect a model."
WIDTH = 440
USUAL_HEIGHT = 460


class Welcome(Screen):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._vaults = VaultRows(shell)
        self.watch(self.app.settings_changed, self.rebuild)

    def build(self) -> ft.Control:
        parts = [
            ft.Container(height=max(0, ((self.shell.page.height or 0) - USUAL_HEIGHT) * 0.4)),
            inset(
                ft.Row(
                    [
                        ft.Image("icons/icon-192.png", width=52, height=52, exclude_from_semantics=True),
                        heading("wikichat", 36),
                    ],
                    spacing=14,
                )
            ),
            inset(quiet("Long, branching conversations with your own notes.", 17)),
            ft.Container(height=20),
            *self._vaults.ways(),
            ft.Container(height=20),
        ]
        if self.app.start_failure:
            parts.insert(3, inset(banner(ft.Icons.ERROR_OUTLINE, self.app.start_failure, error=True), 12))
        if recent := self._vaults.recent():
            parts.append(section("Recent", *recent))
        return form(self.width, *parts, inset(quiet(PROMISE)), limit=WIDTH)
