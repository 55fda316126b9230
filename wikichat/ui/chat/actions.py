"""What can be done to a message. Buttons, menus, keys and gestures all come here."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.conversation import Conversation
from wikichat.controller.wording import counted
from wikichat.model import threads
from wikichat.model.receipt import receipt_of
from wikichat.model.tree import MessageNode
from wikichat.ui import routes
from wikichat.ui.chat.missing_model import asking
from wikichat.ui.popups import Choice

if TYPE_CHECKING:
    from wikichat.ui.chat.transcript import Transcript
    from wikichat.ui.shell import Shell


class MessageActions:
    def __init__(self, shell: Shell, conversation: Conversation, transcript: Transcript) -> None:
        self.shell = shell
        self.conversation = conversation
        self.transcript = transcript

    def menu(self, node: MessageNode) -> list[Choice]:
        choices = [self.copy(node), self.resume_from(node), *self.branching(node)]
        if node.role == "assistant":
            choices.append(self.save_as_page(node))
        if receipt_of(node):
            choices.append(
                Choice("Sources", ft.Icons.RECEIPT_LONG_OUTLINED, partial(self.show_sources, node))
            )
        return [
            *choices,
            Choice("Name a thread here", ft.Icons.BOOKMARK_ADD_OUTLINED, partial(self._name_thread, node)),
            Choice("Delete branch", ft.Icons.DELETE_OUTLINE, partial(self._delete, node), danger=True),
        ]

    def branching(self, node: MessageNode) -> list[Choice]:
        """The ways to make a sibling."""
        choices = [self.edit(node)]
        if question := _question_of(node):
            other_model = partial(self._regenerate_with, question)
            choices += [self.regenerate(node), Choice("Regenerate with…", ft.Icons.SWAP_HORIZ, other_model)]
        return choices

    def copy(self, node: MessageNode) -> Choice:
        return Choice("Copy", ft.Icons.CONTENT_COPY, partial(self.shell.copy, node.text))

    def edit(self, node: MessageNode) -> Choice:
        return Choice("Edit", ft.Icons.EDIT_OUTLINED, partial(self.transcript.edit, node.id))

    def regenerate(self, node: MessageNode) -> Choice:
        return Choice("Regenerate", ft.Icons.REFRESH, partial(self.answer, _question_of(node) or node.id))

    def resume_from(self, node: MessageNode) -> Choice:
        resume = partial(self.conversation.resume_from, node.id)
        return Choice("Resume from here", ft.Icons.SUBDIRECTORY_ARROW_RIGHT, resume)

    def save_as_page(self, node: MessageNode) -> Choice:
        async def save() -> None:
            await self.conversation.create()
            await routes.open_promote(self.shell, self.conversation.chat, node.id)

        return Choice("Save as wiki page", ft.Icons.POST_ADD, save)

    async def show_sources(self, node: MessageNode) -> None:
        await routes.open_receipt(self.shell, node)

    async def answer(self, question_id: str, model: str | None = None) -> None:
        await self.ask(partial(self.conversation.answers.regenerate, question_id, model))

    async def carry_on(self, node: MessageNode) -> None:
        await self.ask(partial(self.conversation.answers.resume, node.id))

    async def ask(self, attempt: Callable[[], Awaitable[object]]) -> None:
        await asking(self.shell, self.conversation, attempt)

    async def swiped(self, node: MessageNode, step: int) -> None:
        """Past the last version there is only an offer: no gesture sends a request by itself."""
        if self.conversation.sibling(node.id, step):
            await self.transcript.switch(node.id, step)
        elif step > 0:
            self.shell.popups.sheet_menu(self.branching(node), title="Branch here")

    async def _regenerate_with(self, question_id: str) -> None:
        await routes.pick_model(self.shell, self.conversation.chat.model, partial(self.answer, question_id))

    def _name_thread(self, node: MessageNode) -> None:
        def create(name: str) -> None:
            if name.strip():
                self.conversation.go(lambda chat: threads.create_thread(chat, name, node.id))

        self.shell.popups.prompt("Name a thread", "Thread name", "", "Create", create)

    async def _delete(self, node: MessageNode) -> None:
        messages = 1 + len(self.conversation.chat.subtree(node.id))
        undo = await self.conversation.delete_branch(node.id)
        self.shell.popups.toast(f"Deleted {counted(messages, 'message')}", "Undo", undo)


def _question_of(node: MessageNode) -> str | None:
    return node.id if node.role == "user" else node.parent
