"""The models section: the default, each connection, and the quick ways to get one."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.settings_models import ConnectionForm, ModelSettings
from wikichat.model.settings import QUOTES, Connection, model_label
from wikichat.ui.model_picker import ModelPicker, whereabouts
from wikichat.ui.settings.connection import ConnectionScreen
from wikichat.ui.settings.parts import buttons, inset, row, section
from wikichat.ui.theme import ACCENT
from wikichat.ui.widgets import Region, banner, text_field

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

NO_MODEL = "None: answers are quotes from your wiki"
NONE_FOUND = (
    "No model server answered on this device. Start Ollama, LM Studio or llama-server with a model, "
    "and look again. For one on another computer, add a connection."
)


class ModelsSection:
    def __init__(self, shell: Shell, models: ModelSettings) -> None:
        self._shell = shell
        self._models = models
        self._note: list[ft.Control] = []
        self._signing_in: asyncio.Task[None] | None = None
        self.view = Region()

    def show(self) -> None:
        models, on = self._models, self._shell.on
        via = models.default_connection
        detail = f"{model_label(models.default_model)} · {via.name}" if via else NO_MODEL
        default = row(
            ft.Icons.CHAT_BUBBLE_OUTLINE,
            "Model for new chats",
            detail,
            on(self._pick) if models.connections else None,
            color=ACCENT,
        )
        ways: list[ft.Control] = [
            ft.OutlinedButton("Find local models", on_click=on(self._find_local)),
            ft.OutlinedButton("Add a connection", on_click=on(self._edit, None)),
        ]
        if not models.signed_in:
            style = ft.OutlinedButton if models.connections else ft.FilledButton
            ways.insert(0, style("Sign in with OpenRouter", on_click=on(self._sign_in)))
        override = [inset(banner(ft.Icons.INFO_OUTLINE, text))] if (text := models.override()) else []
        connections = map(self._connection_row, models.connections)
        self.view.show(
            section("Models", *override, default, *connections, buttons(*ways), *map(inset, self._note))
        )

    def stop_signing_in(self) -> None:
        if self._signing_in:
            self._signing_in.cancel()

    def _connection_row(self, connection: Connection) -> ft.Control:
        facts = [connection.server, whereabouts(connection), "key saved" if connection.has_key else ""]
        icon = ft.Icons.COMPUTER if connection.local else ft.Icons.CLOUD_OUTLINED
        return row(
            icon, connection.name, " · ".join(filter(None, facts)), self._shell.on(self._edit, connection)
        )

    def _say(self, *note: ft.Control) -> None:
        self._note = list(note)
        self.show()

    async def _pick(self) -> None:
        await ModelPicker(
            self._shell, self._models.default_model, self._models.choose, for_default=True
        ).open()

    async def _connected(self) -> None:
        """A first connection is of no use until one of its models is chosen."""
        self._say()
        if self._models.default_model == QUOTES:
            await self._pick()

    async def _edit(self, connection: Connection | None) -> None:
        form = ConnectionForm.of(connection) if connection else None
        await self._shell.show(ConnectionScreen(self._shell, self._models, form, self._connected))

    async def _find_local(self) -> None:
        self.stop_signing_in()
        self._say(banner(ft.Icons.SEARCH, "Looking for Ollama, LM Studio and llama-server…"))
        if found := await self._models.find_local():
            self._shell.popups.toast(f"Found {' and '.join(offer.connection.name for offer in found)}")
            await self._connected()
        else:
            self._say(banner(ft.Icons.INFO_OUTLINE, NONE_FOUND))

    def _sign_in(self) -> None:
        self.stop_signing_in()
        self._signing_in = self._shell.app.tasks.start(self._await_sign_in())

    async def _await_sign_in(self) -> None:
        shell, pasted = self._shell, asyncio.Queue[str]()
        # A phone may suspend the app while its browser is in front, so nothing could listen for the return.
        by_code = shell.device.is_phone

        async def show_page(url: str) -> None:
            again = ft.TextButton("Open the page", on_click=shell.on(shell.device.open_url, url))
            cancel = ft.TextButton("Cancel", on_click=shell.on(self.stop_signing_in))
            words = "Approve wikichat in your browser" + (", then paste the code here." if by_code else ".")
            note: list[ft.Control] = [banner(ft.Icons.OPEN_IN_NEW, words, cancel, again)]
            if by_code:
                code = text_field("Code from OpenRouter", autocorrect=False, expand=True)
                code.on_submit = finish = shell.on(
                    lambda: pasted.put(code.value) if code.value.strip() else None
                )
                note.append(ft.Row([code, ft.FilledButton("Finish", on_click=finish)]))
            self._say(*note)
            await shell.device.open_url(url)

        try:
            await self._models.sign_in(show_page, pasted.get if by_code else None)
        finally:
            self._say()
        self._signing_in = None
        await self._connected()
