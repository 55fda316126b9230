"""Adding or changing one connection."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, cast

import flet as ft

from wikichat.controller.settings_models import ConnectionForm, ModelSettings
from wikichat.controller.tasks import describe
from wikichat.model import presets
from wikichat.model.address import Kind
from wikichat.model.errors import WikichatError
from wikichat.model.presets import Preset
from wikichat.model.settings import Connection
from wikichat.ui.screen import Screen
from wikichat.ui.settings.parts import choices, form, inset, section, stack
from wikichat.ui.theme import QUIET
from wikichat.ui.widgets import banner, chip, icon_button, text_field

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

KINDS = {"openai": "OpenAI", "ollama": "Ollama", "anthropic": "Anthropic"}
CONTEXT_NOTE = "In tokens. Leave it empty to ask the server."


class ConnectionScreen(Screen):
    route = "/settings/connection"

    def __init__(
        self,
        shell: Shell,
        models: ModelSettings,
        editing: ConnectionForm | None,
        on_saved: Callable[[], Awaitable[None]],
    ) -> None:
        super().__init__(shell)
        self._models = models
        self._on_saved = on_saved
        self._preset: Preset | None = None if editing else presets.OPENROUTER
        self._form = editing or models.form_for(self._preset)

    def build(self) -> ft.Control:
        on, saved = self.shell.on, self._form.editing
        self._outcome = ft.Container(visible=False)
        self._key = self._field(
            "API key", "key", self._models.key_note(self._form), password=True, can_reveal_password=True
        )
        fields: list[ft.Control] = [
            self._field("Name", "name"),
            self._field(
                "Address",
                "address",
                hint_text="http://192.168.1.20:8080/v1",
                keyboard_type=ft.KeyboardType.URL,
            ),
            self._key,
            self._field("Context size", "context", CONTEXT_NOTE, keyboard_type=ft.KeyboardType.NUMBER),
        ]
        actions: list[ft.Control] = [
            ft.Container(expand=True),
            ft.OutlinedButton("Test", on_click=on(self._test)),
            ft.FilledButton("Save", on_click=on(self._save)),
        ]
        if self._preset and self._preset.keys_page:
            actions.insert(
                0,
                ft.TextButton(
                    "Get a key",
                    icon=ft.Icons.OPEN_IN_NEW,
                    on_click=on(self.shell.device.open_url, self._preset.keys_page),
                ),
            )
        # On a phone the fields fill the screen, so the buttons and what they report stay put below them.
        ending = stack(self._outcome, ft.Row(actions, spacing=8), spacing=12)
        footer = [ft.Container(ending, padding=ft.Padding(16, 8, 16, 12))] if self.shell.compact else []
        parts: list[ft.Control] = [inset(stack(*fields, *([] if footer else [ending]), spacing=16))]
        if not self._preset:
            parts.insert(
                0, section("API format", inset(choices(self.shell, KINDS, self._form.kind, self._set_kind)))
            )
        if not saved:
            return self.frame(
                self.header("Add a connection"), form(self.width, self._services(), *parts), *footer
            )
        remove = icon_button(ft.Icons.DELETE_OUTLINE, "Remove this connection", on(self._remove, saved))
        return self.frame(self.header(saved.name, remove), form(self.width, *parts), *footer)

    def _services(self) -> ft.Control:
        chips: list[ft.Control] = [
            chip(
                preset.name if preset else "Other",
                self.shell.on(self._use, preset),
                chosen=preset is self._preset,
            )
            for preset in (*presets.HOSTED, *presets.LOCAL, None)
        ]
        return section(
            "Service", inset(ft.Row(chips, wrap=True, spacing=8, run_spacing=0 if self.shell.compact else 8))
        )

    def _field(self, label: str, name: str, note: str | None = None, **options: Any) -> ft.TextField:
        def changed() -> None:
            setattr(self._form, name, field.value)
            self._key.helper, self._outcome.visible = self._models.key_note(self._form), False
            self.view.refresh(self._key, self._outcome)

        field = text_field(
            label,
            getattr(self._form, name),
            helper=note,
            helper_max_lines=3,
            helper_style=ft.TextStyle(size=13, color=QUIET),
            autocorrect=False,
            enable_suggestions=False,
            on_change=self.shell.on(changed),
            on_submit=self.shell.on(self._save),
            **options,
        )
        return field

    def _use(self, preset: Preset | None) -> None:
        """Starts afresh, so that a key typed for one service is not sent to the next."""
        self._preset, self._form = preset, self._models.form_for(preset)
        self.rebuild()

    def _set_kind(self, kind: str) -> None:
        self._form.kind = cast(Kind, kind)

    def _report(self, icon: ft.IconData, text: str, *, error: bool = False) -> None:
        self._outcome.content, self._outcome.visible = banner(icon, text, error=error), True
        self.view.refresh()

    async def _test(self) -> None:
        self._report(ft.Icons.HOURGLASS_EMPTY, "Asking the server…")
        try:
            self._report(ft.Icons.CHECK_CIRCLE_OUTLINE, await self._models.test(self._form))
        except WikichatError as error:
            self._report(ft.Icons.ERROR_OUTLINE, describe(error).replace(" in Settings", ""), error=True)

    async def _save(self) -> None:
        try:
            await self._models.save(self._form)
        except WikichatError as error:
            self._report(ft.Icons.ERROR_OUTLINE, describe(error), error=True)
            return
        await self.shell.close(self)
        await self._on_saved()

    async def _remove(self, connection: Connection) -> None:
        undo = await self._models.remove(connection)
        await self.shell.close(self)
        self.shell.popups.toast(f"Removed {connection.name}", "Undo", undo)
