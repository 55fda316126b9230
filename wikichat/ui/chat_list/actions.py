"""What can be done to a whole chat, from its row or from its header."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.chat_list import folder_title
from wikichat.controller.organising import Organiser
from wikichat.model.chat import ARCHIVE, INBOX, Chat, ChatEntry
from wikichat.ui import routes
from wikichat.ui.popups import Choice
from wikichat.ui.widgets import option, text_field

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell


class ChatActions:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._popups = shell.popups
        self.organiser = Organiser(shell.app)

    def menu(self, chat: Chat | ChatEntry, rename: Callable[[], object]) -> list[Choice]:
        return [
            Choice("Rename", ft.Icons.EDIT_OUTLINED, rename),
            self.pin(chat),
            Choice("Tags…", ft.Icons.SELL_OUTLINED, partial(self._ask_tags, chat)),
            self.move(chat),
            self.archive(chat),
            self.delete(chat),
        ]

    def pin(self, chat: Chat | ChatEntry) -> Choice:
        async def toggle() -> None:
            undo = await self.organiser.pin(chat.id, not chat.pinned)
            self._popups.toast("Unpinned" if chat.pinned else "Pinned", "Undo", undo)

        return (
            Choice("Unpin", ft.Icons.STAR, toggle)
            if chat.pinned
            else Choice("Pin", ft.Icons.STAR_OUTLINE, toggle)
        )

    def archive(self, chat: Chat | ChatEntry) -> Choice:
        if chat.folder == ARCHIVE:
            return Choice("Unarchive", ft.Icons.UNARCHIVE_OUTLINED, partial(self._move, chat.id, INBOX))
        return Choice("Archive", ft.Icons.ARCHIVE_OUTLINED, partial(self._move, chat.id, ARCHIVE))

    def move(self, chat: Chat | ChatEntry) -> Choice:
        return Choice("Move to…", ft.Icons.DRIVE_FILE_MOVE_OUTLINED, partial(self._ask_folder, chat))

    def delete(self, chat: Chat | ChatEntry) -> Choice:
        async def delete() -> None:
            was_in_view = routes.chat_in_view(self._shell) == chat.id
            restore = await self.organiser.delete(chat.id)
            await routes.leave_chat(self._shell, chat.id)

            async def undo() -> None:
                await restore()
                if was_in_view:
                    await routes.open_chat(self._shell, chat.id)

            self._popups.toast("Moved to the trash", "Undo", undo)

        return Choice("Delete", ft.Icons.DELETE_OUTLINE, delete, danger=True)

    def _ask_tags(self, chat: Chat | ChatEntry) -> None:
        save = partial(self.organiser.tag, chat.id)
        self._popups.prompt("Tags", "Tags, separated by commas", ", ".join(chat.tags), "Save", save)

    async def _move(self, chat_id: str, folder: str) -> None:
        undo = await self.organiser.move(chat_id, folder)
        self._popups.toast(f"Moved to {folder_title(folder)}", "Undo", undo)

    async def _ask_folder(self, chat: Chat | ChatEntry) -> None:
        popups = self._popups
        field = text_field("New folder")
        field.on_submit = move_to_typed = popups.submitting(
            field, lambda: self._move(chat.id, field.value.strip())
        )
        folders: list[ft.Control] = [
            option(
                folder_title(folder),
                popups.closing(partial(self._move, chat.id, folder)),
                compact=self._shell.compact,
                chosen=folder == chat.folder,
                icon=ft.Icons.FOLDER_OUTLINED,
            )
            for folder in await self.organiser.folders()
        ]
        field.margin = ft.Margin.only(top=12)
        content = ft.Column([*folders, field], spacing=0, horizontal_alignment=ft.CrossAxisAlignment.STRETCH)
        move = ft.FilledButton("Move", on_click=move_to_typed)
        popups.dialog("Move to a folder", content, popups.cancel_button(), move, width=380)
