"""Settings, as one scrolling page."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, cast

import flet as ft

from wikichat.controller.settings_models import ModelSettings
from wikichat.controller.settings_vault import VaultSettings
from wikichat.model.settings import Theme
from wikichat.ui.screen import Screen
from wikichat.ui.settings.check_up import CheckUpSection
from wikichat.ui.settings.models import ModelsSection
from wikichat.ui.settings.parts import choices, form, inset, row, section
from wikichat.ui.settings.privacy import PrivacySection
from wikichat.ui.settings.vaults import VaultRows
from wikichat.ui.theme import ACCENT
from wikichat.ui.widgets import Region

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

THEMES = {"system": "System", "light": "Light", "dark": "Dark"}


class SettingsScreen(Screen):
    route = "/settings"

    def __init__(self, shell: Shell, models: ModelSettings | None = None) -> None:
        super().__init__(shell)
        vault = VaultSettings(self.app)
        self._models = ModelsSection(shell, models or ModelSettings(self.app))
        self._privacy = PrivacySection(shell, vault)
        self._check_up = CheckUpSection(shell, vault)
        self._vaults = VaultRows(shell)
        self._wiki = Region()
        self.watch(self.app.settings_changed, self._show_settings)
        self.watch(self.app.pages_changed, lambda: shell.run(self._privacy.show()))

    def build(self) -> ft.Control:
        self._show_settings()
        theme = choices(self.shell, THEMES, self.app.settings.theme, self._set_theme)
        sections = (
            self._models.view,
            self._privacy.view,
            section("Appearance", inset(theme)),
            self._wiki,
            self._check_up.view,
        )
        return self.frame(self.header("Settings"), form(self.width, *sections))

    async def load(self) -> None:
        await self._privacy.show()

    def dispose(self) -> None:
        super().dispose()
        self._models.stop_signing_in()

    def _show_settings(self) -> None:
        self._models.show()
        current = row(ft.Icons.FOLDER, self.app.vault_name, str(self._vaults.choice.current), color=ACCENT)
        self._wiki.show(section("Wiki", current, *self._vaults.recent(), *self._vaults.ways()))

    async def _set_theme(self, theme: str) -> None:
        await self.app.change_settings(lambda settings: replace(settings, theme=cast(Theme, theme)))
