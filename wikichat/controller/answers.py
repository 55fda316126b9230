"""The answers being written in one chat. Each goes on in its own node, wherever the user looks."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Container, Iterator
from typing import TYPE_CHECKING, NamedTuple

from wikichat.controller.signal import Signal
from wikichat.controller.tasks import describe
from wikichat.llm.provider import ProviderError
from wikichat.model.receipt import Phase
from wikichat.model.tree import MessageNode
from wikichat.services.reply import Reply

if TYPE_CHECKING:
    from wikichat.controller.conversation import Conversation

PAINT_SECONDS = 0.08
SETTINGS_CAN_FIX = ("key", "credit", "network", "model")


class Failure(NamedTuple):
    text: str
    retry: Callable[[], Awaitable[object]]
    in_settings: bool = False
    """Whether Settings is a likely next step."""


class Writing(NamedTuple):
    node: MessageNode
    phase: Phase
    progress: tuple[int, int]


class ModelMissingError(Exception):
    """The chat's own model is not on offer. Nothing was sent or saved."""


class Answers:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._app = conversation.app
        self._service = self._app.workspace.replies
        self._running: dict[str, tuple[Reply, asyncio.Task[None]]] = {}
        self._unsaved: dict[str, Reply] = {}
        self._painted: set[str] = set()
        self._failures: dict[str | None, Failure] = {}
        self.once = False
        """Whether a question in this new chat is asked without saving it."""
        self.grew: Signal[[str]] = Signal()

    @property
    def in_view(self) -> list[str]:
        """The answers being written on the path that is shown."""
        return (
            [node.id for node in self._conversation.shown_path if node.id in self._running]
            if self._running
            else []
        )

    @property
    def failure(self) -> Failure | None:
        """What went wrong at the current message."""
        return self._failures.get(self._conversation.chat.thread.current_node)

    def writing(self, node_id: str) -> Writing | None:
        reply = self._running[node_id][0] if node_id in self._running else None
        return Writing(reply.node, reply.phase, reply.progress) if reply else None

    def unfinished(self) -> Iterator[tuple[MessageNode, bool]]:
        """Each answer that is not in the file as it stands, and whether the user is at it."""
        for reply in (*(reply for reply, _ in self._running.values()), *self._unsaved.values()):
            yield reply.node, reply.follow

    def follow(self, current: str | None) -> None:
        for node_id, (reply, _) in self._running.items():
            reply.follow = node_id == current

    async def send(self, text: str) -> None:
        conversation = self._conversation
        if conversation.glimpse:
            conversation.resume_from(conversation.glimpse)
        await self.ask(text, conversation.chat.thread.current_node)

    async def ask(self, text: str, parent: str | None) -> None:
        """Returns once the question is saved. If it raises, nothing was."""
        conversation = self._conversation
        if self.once and not conversation.saved:
            await self._begin(lambda: self._service.once(text, conversation.chat.model or None))
        elif conversation.saved:
            await self._begin(lambda: self._service.ask(conversation.chat.id, parent, text))
        else:
            await self._begin(lambda: self._service.ask(None, parent, text, start=conversation.chat))

    async def regenerate(self, question_id: str, model: str | None = None) -> None:
        chat = self._conversation.chat
        if self._conversation.saved:
            await self._begin(lambda: self._service.regenerate(chat.id, question_id, model), model)
        else:
            await self._begin(
                lambda: self._service.once(chat.node(question_id).text, model or chat.model), model
            )

    async def resume(self, node_id: str) -> None:
        await self._conversation.create()
        await self._begin(lambda: self._service.resume(self._conversation.chat.id, node_id))

    async def stop(self) -> None:
        await self.stop_within(self.in_view)

    async def stop_within(self, node_ids: Container[str] | None) -> None:
        """Stop these answers, or all, and wait until what they have is saved."""
        stopping = [run for key, run in self._running.items() if node_ids is None or key in node_ids]
        for reply, _ in stopping:
            reply.stop()
        await asyncio.gather(*(task for _, task in stopping))

    async def _begin(self, start: Callable[[], Awaitable[Reply]], model: str | None = None) -> None:
        conversation = self._conversation
        await conversation.save_position()
        async with conversation.turn:
            try:
                reply = await start()
            except ProviderError as error:
                if error.kind == "model":
                    raise ModelMissingError(error.message) from error
                raise
            node_id = reply.node.id
            self.follow(None)
            self._failures.clear()
            self._running[node_id] = reply, self._app.tasks.start(self._write(reply, model))
            conversation.saved, conversation.glimpse = reply.stored, None
            self._app.conversations[reply.chat.id] = conversation
            conversation.show(reply.chat)
            self.follow(conversation.chat.thread.current_node)  # The user may have moved on meanwhile.

    async def _write(self, reply: Reply, model: str | None) -> None:
        node_id = reply.node.id
        try:
            await self._pages_indexed(reply)
            await reply.run(lambda: self._progressed(reply, node_id))
        finally:
            await self._settle(reply, model)

    async def _pages_indexed(self, reply: Reply) -> None:
        ready = self._app.indexer.pages_ready
        while not ready.is_set() and not reply.stopped:
            await asyncio.wait([waiting := asyncio.create_task(ready.wait())], timeout=PAINT_SECONDS)
            waiting.cancel()

    async def _settle(self, reply: Reply, model: str | None) -> None:
        conversation, node = self._conversation, reply.node
        async with conversation.turn:
            self._running.pop(node.id, None)
            self._painted.discard(node.id)
            self._unsaved.pop(node.id, None)
            if reply.unsaved:
                self._unsaved[node.id] = reply
            if reply.chat.id != conversation.chat.id:
                return  # Asked once, and since replaced by another question.
            if conversation.saved and not reply.stored and reply.begun:  # Kept while it was being written.
                await asyncio.to_thread(conversation.store.save_answer, reply.chat, node)
            conversation.show(await conversation.latest() if conversation.saved else reply.chat)
            self._failures.pop(node.id, None)
            if reply.error:
                self._record_failure(reply, model, describe(reply.error))
                conversation.changed.emit()
        self._app.chats_changed.emit()

    def _record_failure(self, reply: Reply, model: str | None, text: str) -> None:
        chat, node = self._conversation.chat, reply.node

        async def retry() -> None:
            if reply.unsaved:
                await reply.save()
                await self._settle(reply, model)
            else:
                await self.regenerate(reply.question.id, model)

        in_settings = isinstance(reply.error, ProviderError) and reply.error.kind in SETTINGS_CAN_FIX
        # An answer with no text leaves no node, so its failure shows wherever the user has been put back.
        fallback = chat.thread.current_node if reply.follow else reply.question.id
        self._failures[node.id if node.id in chat.nodes else fallback] = Failure(text, retry, in_settings)

    def _progressed(self, reply: Reply, node_id: str) -> None:
        async def paint() -> None:
            self.grew.emit(node_id)

        if reply.phase == "writing" and node_id not in self._painted:
            self._painted.add(node_id)
            self.grew.emit(node_id)  # The first words do not wait for the next frame.
        else:
            self._app.tasks.soon((self, node_id), PAINT_SECONDS, paint)
