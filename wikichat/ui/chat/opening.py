"""What a chat shows before its first message."""

import flet as ft

from wikichat.controller.conversation import Conversation
from wikichat.model.settings import QUOTES
from wikichat.ui import routes
from wikichat.ui.screen import Screen
from wikichat.ui.widgets import empty_state


def opening(screen: Screen, conversation: Conversation) -> ft.Control:
    shell, answers = screen.shell, conversation.answers

    def toggle() -> None:
        answers.once = not answers.once
        conversation.changed.emit()

    buttons: list[ft.Control] = []
    if answers.once:
        icon, title, detail = (
            ft.Icons.BOLT,
            "Ask once",
            "Nothing is saved, unless you choose to keep the answer.",
        )
    else:
        icon, title = ft.Icons.WAVES, "Ask your wiki"
        detail = (
            "Answers cite your pages. Edit or regenerate any message to branch, and nothing is overwritten."
        )
    if conversation.chat.model in ("", QUOTES) and shell.app.models.default_model() == QUOTES:
        detail += "\n\nNo model is connected, so answers are quotes from your pages, found on this device."
        buttons.append(ft.OutlinedButton("Connect a model", on_click=shell.on(routes.open_settings, shell)))
    if not conversation.saved:
        label = "Start a saved chat instead" if answers.once else "Ask once, without saving"
        buttons.append(ft.TextButton(label, on_click=shell.on(toggle)))
    return empty_state(icon, title, detail, *buttons)
