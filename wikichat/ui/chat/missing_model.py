"""A chat keeps its own model, so it goes to another only when the user says so."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.answers import ModelMissingError
from wikichat.controller.conversation import Conversation
from wikichat.controller.wording import short_model
from wikichat.ui import routes

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

Attempt = Callable[[], Awaitable[object]]


async def asking(
    shell: Shell, conversation: Conversation, attempt: Attempt, again: Attempt | None = None
) -> bool:
    """Whether `attempt` reached a model. If not, offer the default one, and with it try `again`."""
    try:
        await attempt()
    except ModelMissingError as error:
        popups, default = shell.popups, shell.app.models.default_model()

        async def use(model: str) -> None:
            await conversation.apply(lambda chat: replace(chat, model=model))
            await (again or partial(asking, shell, conversation, attempt))()

        choose = popups.closing(lambda: routes.pick_model(shell, conversation.chat.model, use))
        buttons: list[ft.Control] = [popups.cancel_button(), ft.TextButton("Choose another", on_click=choose)]
        if default != conversation.chat.model:
            buttons.append(
                ft.FilledButton(f"Use {short_model(default)}", on_click=popups.closing(partial(use, default)))
            )
        popups.dialog("This model is not available", ft.Text(f"{error} Nothing was sent.", size=15), *buttons)
        return False
    return True
