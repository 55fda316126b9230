"""The bar above a chat: its title, folder and model, and what can be done to it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import flet as ft

from wikichat.controller.chat_list import folder_title
from wikichat.controller.conversation import Conversation
from wikichat.controller.wording import short_model
from wikichat.model.settings import QUOTES
from wikichat.ui import routes
from wikichat.ui.chat_list.actions import ChatActions
from wikichat.ui.chat_list.title_field import title_field
from wikichat.ui.popups import Choice, MenuButton
from wikichat.ui.screen import Screen
from wikichat.ui.theme import ACCENT, QUIET
from wikichat.ui.widgets import Region, heading, icon_button, identified, one_line

ROOM_FOR_ALL = 720
ROOM_FOR_LABELS = 900


class ChatHeader:
    def __init__(self, screen: Screen, conversation: Conversation) -> None:
        self._screen = screen
        self._shell = screen.shell
        self._conversation = conversation
        self._actions = ChatActions(screen.shell)
        self._shown: object = None
        self._renaming = False
        self.view = Region()
        self.sync()

    def sync(self) -> None:
        chat = self._conversation.chat
        model = self._shell.app.models.default_model() if chat.model in ("", QUOTES) else chat.model
        marks = chat.title, chat.folder, chat.pinned, chat.tags, chat.thread.name
        state = marks, model, self._conversation.saved, self._screen.width
        if state != self._shown and not self._renaming:
            self._shown = state
            self.view.show(self._screen.header(self._title(model), *self._buttons(model), closable=False))

    def _title(self, model: str) -> ft.Control:
        chat = self._conversation.chat
        details = [chat.thread.name, *(f"#{tag}" for tag in chat.tags)]
        if self._screen.width < ROOM_FOR_ALL:
            details.insert(1, short_model(model))
        lines = [heading(chat.title, 17)]
        if subtitle := " · ".join(filter(None, details)):
            lines.append(one_line(subtitle, 12, color=QUIET))
        title = ft.Column([*lines], spacing=0, tight=True)
        rename = ft.Container(title, on_click=self._shell.on(self._rename), tooltip="Rename")
        return identified("title", rename, button=True)

    def _buttons(self, model: str) -> list[ft.Control]:
        chat, shell = self._conversation.chat, self._shell
        box = 48 if shell.compact else 40
        buttons: list[ft.Control] = []
        shortcuts = [self._navigator()] if self._conversation.saved else []
        if self._screen.width >= ROOM_FOR_ALL:
            if self._conversation.saved:
                buttons.append(self._dropdown("Folder", folder_title(chat.folder), self._actions.move(chat)))
                shortcuts[:0] = [self._actions.pin(chat), self._ingest(), self._actions.delete(chat)]
            buttons.append(self._dropdown("Model", short_model(model), self._model()))
        for choice in shortcuts:
            colour = ACCENT if choice.icon == ft.Icons.STAR else QUIET
            buttons.append(
                icon_button(choice.icon, choice.label, shell.on(choice.action), box=box, color=colour)
            )
        if shortcuts and self._screen.width >= ROOM_FOR_LABELS:
            branches = shortcuts[-1]
            buttons[-1] = ft.TextButton(
                branches.label, icon=branches.icon, on_click=shell.on(branches.action)
            )
        return [*buttons, MenuButton(shell, "Chat menu", self._menu, box=box).control]

    def _dropdown(self, name: str, value: str, choice: Choice) -> ft.Control:
        words = value if len(value) <= 26 else f"{value[:25]}…"
        label = one_line(words, 13, color=QUIET, semantics_label=f"{name}: {value}")
        content = ft.Row([label, ft.Icon(ft.Icons.EXPAND_MORE, size=16, color=QUIET)], spacing=2, tight=True)
        return ft.TextButton(content, on_click=self._shell.on(choice.action), tooltip=name)

    def _menu(self) -> list[Choice]:
        rename, *others = self._actions.menu(self._conversation.chat, self._rename)
        if not self._conversation.saved:
            return [rename, self._model()]
        export = Choice("Export…", ft.Icons.IOS_SHARE, self._export)
        return [rename, self._model(), self._ingest(), export, *others]

    def _export(self) -> None:
        from wikichat.ui.navigator.export import open_export

        chat = self._conversation.chat
        open_export(self._shell, chat, chat.thread.current_node)

    def _navigator(self) -> Choice:
        show = partial(routes.open_navigator, self._shell, self._conversation)
        return Choice("Branches", ft.Icons.ACCOUNT_TREE_OUTLINED, show)

    def _ingest(self) -> Choice:
        async def ingest() -> None:
            await self._conversation.save_position()
            await routes.open_ingest(self._shell, self._conversation.chat)

        return Choice("Ingest → wiki", ft.Icons.AUTO_STORIES_OUTLINED, ingest)

    def _model(self) -> Choice:
        async def use(model: str) -> None:
            await self._conversation.apply(lambda chat: replace(chat, model=model))

        def pick() -> object:
            current = self._conversation.chat.model or self._shell.app.models.default_model()
            return routes.pick_model(self._shell, current, use)

        return Choice("Change model…", ft.Icons.SWAP_HORIZ, pick)

    async def _rename(self) -> None:
        def done() -> None:
            self._renaming, self._shown = False, None
            self.sync()

        chat = self._conversation.chat
        field = title_field(self._shell, chat.id, chat.title, done)
        self._renaming = True
        self.view.show(self._screen.header(field, closable=False))
        await field.focus()
