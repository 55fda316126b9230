"""Asking: choosing the model, saving the question, and starting the answer."""

import asyncio
from contextlib import aclosing
from dataclasses import replace
from functools import partial

from wikichat.llm.provider import Delta, Finish, ProviderError
from wikichat.model.chat import UNTITLED, Chat, default_title, new_chat
from wikichat.model.editing import add_message
from wikichat.model.errors import WikichatError
from wikichat.model.receipt import Receipt, Source, receipt_of
from wikichat.model.settings import QUOTES, ModelRef
from wikichat.model.tree import MessageNode, new_message
from wikichat.services import quotes
from wikichat.services.answer import Reply
from wikichat.services.context import Context, calibrated, check_size, sources_of
from wikichat.services.models import Models, OpenModel
from wikichat.services.retrieve import Retriever
from wikichat.store.chats import ChatStore
from wikichat.store.checkpoints import Checkpoints

__all__ = ["Replies", "Reply"]

CONTINUE = "Your last answer was cut off. Go on from exactly where it stopped, without repeating any of it."
MAX_QUESTION = 4_000_000
"""Characters. No model's window is as large."""


class Replies:
    """Each way to ask gives a `Reply` to run, or `ProviderError("model")` if the model is not on offer."""

    def __init__(
        self, chats: ChatStore, checkpoints: Checkpoints, retriever: Retriever, models: Models
    ) -> None:
        self._chats = chats
        self._checkpoints = checkpoints
        self._retriever = retriever
        self._models = models

    async def ask(
        self,
        chat_id: str | None,
        parent: str | None,
        text: str,
        model: str | None = None,
        *,
        start: Chat | None = None,
    ) -> Reply:
        """Save a question under `parent`. `model` answers it in place of the chat's own.

        With no `chat_id` it begins a chat: `start`, if the user has already set one up.
        """
        question = _question(parent, text)
        chat = await asyncio.to_thread(self._chats.load, chat_id) if chat_id else start or new_chat(UNTITLED)
        name, opened = await self._open(model, chat.model)
        if opened:
            check_size(question.text, opened)
        asked = partial(_with_question, question=question, model=name)
        if chat_id:
            chat = await asyncio.to_thread(self._chats.update, chat.id, asked)
        else:
            chat = await asyncio.to_thread(self._chats.create, asked(chat))
        return self._reply(chat, new_message(question.id, "assistant", ""), opened)

    async def once(self, text: str, model: str | None = None) -> Reply:
        """Ask without saving a chat."""
        question = _question(None, text)
        name, opened = await self._open(model)
        if opened:
            check_size(question.text, opened)
        chat = _with_question(new_chat(UNTITLED), question, name)
        return self._reply(chat, new_message(question.id, "assistant", ""), opened, stored=False)

    def keep(self, reply: Reply) -> Chat:
        return reply.keep()

    async def regenerate(self, chat_id: str, question_id: str, model: str | None = None) -> Reply:
        """Another answer to a question, beside any that it has."""
        chat = await self._writable(chat_id)
        _, opened = await self._open(model, chat.model)
        if opened:
            check_size(chat.node(question_id).text, opened)
        return self._reply(chat, new_message(chat.node(question_id).id, "assistant", ""), opened)

    async def resume(self, chat_id: str, node_id: str, model: str | None = None) -> Reply:
        """Continue an answer that was cut off, in its own node."""
        chat = await self._writable(chat_id)
        node = chat.node(node_id)
        if node.role != "assistant" or node.parent is None:
            raise WikichatError("Only an answer to a question can be continued.")
        _, opened = await self._open(model, chat.model)
        if not opened:
            raise WikichatError("Continuing an answer needs a model.", "Connect one in Settings.")
        return self._reply(chat, node, opened)

    async def _writable(self, chat_id: str) -> Chat:
        chat = await asyncio.to_thread(self._chats.load, chat_id)
        if chat.read_only:
            raise WikichatError(f"“{chat.title}” is read-only. {chat.read_only}")
        return chat

    async def _open(self, chosen: str | None, usual: str = "") -> tuple[str, OpenModel | None]:
        """The model that answers, as a chat records it and opened. Quotes need no opening."""
        default = await asyncio.to_thread(self._models.default_model)
        name = chosen or (default if usual in ("", QUOTES) else usual)
        if name == QUOTES:
            return QUOTES, None
        try:
            opened = await self._models.open(name)
        except ProviderError as error:
            if error.kind == "model" and default == QUOTES and not chosen:
                return QUOTES, None
            raise
        return opened.connection.ref(opened.model), opened

    def _reply(self, chat: Chat, start: MessageNode, model: OpenModel | None, stored: bool = True) -> Reply:
        write = partial(self._ask_model, model) if model else self._quote
        start = start._replace(model=model.model if model else QUOTES)
        return Reply(self._chats, self._checkpoints, chat, start, write, stored=stored)

    async def _quote(self, reply: Reply) -> None:
        question = reply.question.text
        passages = await asyncio.to_thread(
            self._retriever.find, question, reply.path[:-1], budget=quotes.SEARCH_CHARACTERS
        )
        reply.receipt = Receipt(sources_of(passages))
        reply.pages = list(dict.fromkeys(passage.slug for passage in passages))
        reply.add(Delta(quotes.quoted_answer(question, passages)))
        reply.add(Finish())

    async def _ask_model(self, model: OpenModel, reply: Reply) -> None:
        begun, topic = reply.node, reply.question.text
        path, question = ([*reply.path, begun], CONTINUE) if begun.text else (reply.path[:-1], topic)
        context = await asyncio.to_thread(Context, self._retriever, model, path, reply.chat.id)
        history = context.history
        if history.outdated:
            await asyncio.to_thread(reply.update, history.recorded)
        if begun.text and begun.id not in history.withheld:
            question += f" It ended with:\n\n{begun.text[-200:]}"
        budget = calibrated(model, path)
        for shrunk in (False, True):
            try:
                prompt = await context.prompt(
                    question,
                    topic,
                    budget,
                    lambda done, total: reply.enter("summarising", (done, total)),
                    lambda summary: reply.update(partial(history.recorded, summary=summary)),
                )
                sources = _with_earlier(prompt.receipt.sources, begun)
                reply.receipt = prompt.receipt._replace(sources=sources, shrunk=shrunk)
                reply.pages = list(dict.fromkeys(passage.slug for passage in prompt.passages))
                reply.enter("waiting")
                async with aclosing(model.provider.stream(prompt.request)) as events:
                    async for event in events:
                        reply.add(event)
                return
            except ProviderError as error:
                if error.kind != "overflow" or shrunk or reply.begun:
                    raise
                budget = budget.shrunk_from(reply.receipt.estimate if reply.receipt else budget.prompt)


def _question(parent: str | None, text: str) -> MessageNode:
    if len(text) > MAX_QUESTION:
        raise WikichatError(f"This message is longer than {MAX_QUESTION:,} characters.", "Shorten it.")
    question = new_message(parent, "user", text)
    if not question.text.strip():
        raise WikichatError("The question is empty.", "Type a question.")
    return question


def _with_question(chat: Chat, question: MessageNode, model: str) -> Chat:
    if chat.title == UNTITLED and not chat.nodes:
        chat = replace(chat, title=default_title(question.text))
    if chat.model in ("", QUOTES) or not (chat.nodes or ModelRef.parse(chat.model).server):
        chat = replace(chat, model=model)
    return add_message(chat, question)


def _with_earlier(sources: tuple[Source, ...], begun: MessageNode) -> tuple[Source, ...]:
    """A continued answer still draws on the pages that its first part was given."""
    sent = {source.path for source in sources}
    earlier = receipt_of(begun) or Receipt()
    return (*sources, *(source for source in earlier.sources if source.path not in sent))
