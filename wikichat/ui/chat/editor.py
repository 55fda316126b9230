"""Editing a message in its place. The result is a new version beside the old one."""

from functools import partial

import flet as ft

from wikichat.model.tree import MessageNode
from wikichat.ui.chat.actions import MessageActions
from wikichat.ui.chat.message_field import MessageField
from wikichat.ui.widgets import field_style, quiet


def editor(actions: MessageActions, node: MessageNode) -> ft.Control:
    shell, key = actions.shell, f"edit:{node.id}"

    def close() -> None:
        shell.app.remember(key, "")
        actions.transcript.edit(None)

    async def save(text: str) -> None:
        await actions.conversation.edit(node.id, text)
        close()

    async def submit() -> None:
        if not confirm.data:  # A second click, while the first is being saved, must not branch twice.
            confirm.data = "busy"
            try:
                await actions.ask(partial(save, field.value))
            finally:
                confirm.data = None

    field: MessageField = MessageField(
        label="Edit message",
        value=shell.app.recall(key) or node.text,
        multiline=True,
        max_lines=12,
        shift_enter=node.role == "user" and not shell.device.is_phone,
        on_submit=shell.on(submit),
        on_change=lambda: shell.app.remember(key, field.value),
        **field_style(),
    )
    field.ask_for_focus()  # Autofocus would yield to the composer.
    confirm: ft.FilledButton = ft.FilledButton(
        "Ask" if node.role == "user" else "Save", on_click=shell.on(submit)
    )
    hint = quiet("The original stays as another version.", expand=True)
    buttons = ft.Row([hint, ft.TextButton("Cancel", on_click=shell.on(close)), confirm])
    stretch = ft.CrossAxisAlignment.STRETCH
    return ft.Column([field, buttons], horizontal_alignment=stretch, margin=ft.Margin.symmetric(vertical=14))
