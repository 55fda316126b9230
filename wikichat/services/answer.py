"""One answer while it is being written. However it ends, its text is kept."""

import asyncio
import contextlib
import threading
from collections.abc import Awaitable, Callable, Sequence

from wikichat.llm.provider import Delta, Finish
from wikichat.model.chat import Chat
from wikichat.model.editing import add_message
from wikichat.model.errors import WikichatError
from wikichat.model.receipt import Phase, Receipt, reasoning_of, with_receipt
from wikichat.model.tree import MessageNode, Status, get_path_to_root, normalise, with_text
from wikichat.store.chats import ChatStore
from wikichat.store.checkpoints import Checkpoints

CHECKPOINT_SECONDS = 1.0
MIN_OVERLAP, MAX_OVERLAP = 12, 400


def continued(start: str, more: str) -> str:
    """An interrupted text and its continuation, without the words that the model said again."""
    if not start or not more:
        return start + more
    if len(start) >= MIN_OVERLAP and more.startswith(start):
        return more
    repeated = more.lstrip()
    for length in range(min(len(start), len(repeated), MAX_OVERLAP), MIN_OVERLAP - 1, -1):
        if start.endswith(repeated[:length]):
            return start + repeated[length:]
    # Models do not begin a reply with a space, so two words would run together.
    needs_space = not start[-1].isspace() and more[0].isalnum() and max(start[-1], more[0]) < "\u2e80"
    return f"{start} {more}" if needs_space else start + more


class Reply:
    """`write` produces the answer, by calling `enter` and `add`."""

    def __init__(
        self,
        chats: ChatStore,
        checkpoints: Checkpoints,
        chat: Chat,
        start: MessageNode,
        write: Callable[["Reply"], Awaitable[None]],
        *,
        stored: bool = True,
    ) -> None:
        self.chat = chat
        """As saved so far."""
        self.path = get_path_to_root(chat.nodes, start.parent)
        self.question = self.path[-1]
        self.stored = stored
        """False for a question asked once, until it is kept."""
        self.follow = True
        """Whether the saved answer becomes the current message."""
        self.phase: Phase = "searching"
        self.progress = (0, 0)
        """While summarising: the steps done, and their number."""
        self.error: WikichatError | None = None
        self.stopped = False
        self.unsaved = False
        """Whether the answer could not be saved. `save` tries again."""
        self.receipt: Receipt | None = None
        self.pages: Sequence[str] = ()
        """The slugs of the pages sent."""
        self._chats = chats
        self._checkpoints = checkpoints
        self._start = start
        self._write = write
        self._text: list[str] = []
        self._reasoning = [reasoning_of(start)]
        self._status: Status = "interrupted"
        self._on_change: Callable[[], None] = lambda: None
        self._writing: asyncio.Future[None] | None = None
        self._ended = False
        self._disk = threading.Lock()

    @property
    def node(self) -> MessageNode:
        """The answer so far, with its final id. It counts as interrupted until the model finishes."""
        start = self._start
        text = continued(start.text, "".join(self._text))
        node = with_text(start, text) if start.text else start._replace(text=normalise(text))
        node = node._replace(status=self._status)
        return with_receipt(node, self.receipt, normalise("".join(self._reasoning))) if self.receipt else node

    @property
    def begun(self) -> bool:
        """Whether the model has written any of the answer."""
        return any(piece.strip() for piece in self._text)

    async def run(self, on_change: Callable[[], None] = lambda: None) -> None:
        """Write the answer and save it. A failure sets `error`; cancelling still saves what there is."""
        self._on_change = on_change
        if self.stopped:
            return
        self._writing = writing = asyncio.ensure_future(self._write(self))
        try:
            await self._checkpoint_until_done(writing)
            if not writing.cancelled():
                writing.result()
        except WikichatError as error:
            self.error = error
        finally:
            writing.cancel()
            await self.save()
        on_change()

    def stop(self) -> None:
        self.stopped = True
        if self._writing:
            self._writing.cancel()

    async def save(self) -> None:
        # A thread that is already under way cannot be cancelled, not even by a second Ctrl+C.
        await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, self._save))

    def keep(self) -> Chat:
        """Make a chat of a question that was asked once. An answer still being written will join it."""
        with self._disk:
            if not self.stored:
                self.chat = self._chats.create(self.chat)
                self.stored = True
        return self.chat

    def update(self, change: Callable[[Chat], Chat]) -> None:
        self.chat = self._chats.update(self.chat.id, change) if self.stored else change(self.chat)

    def enter(self, phase: Phase, progress: tuple[int, int] = (0, 0)) -> None:
        self.phase, self.progress = phase, progress
        self._on_change()

    def add(self, event: Delta | Finish) -> None:
        if isinstance(event, Finish):
            self._status = "truncated" if event.truncated else "complete"
            self.receipt = (self.receipt or Receipt())._replace(
                prompt_tokens=event.prompt_tokens,
                completion_tokens=event.completion_tokens,
                cached_tokens=event.cached_tokens,
                cost=event.cost,
            )
            return
        if event.reasoning:
            self._reasoning.append(event.reasoning)
        if event.text:
            self._text.append(event.text)
        self.enter("writing" if self._text else "thinking")

    async def _checkpoint_until_done(self, writing: asyncio.Future[None]) -> None:
        kept = 0
        while not (await asyncio.wait([writing], timeout=CHECKPOINT_SECONDS))[0]:
            if self.stored and self.begun and len(self._text) > kept:
                kept = len(self._text)
                await asyncio.to_thread(self._checkpoint)

    def _checkpoint(self) -> None:
        # A full disk must not end the answer. Saving it will say what is wrong.
        with self._disk, contextlib.suppress(OSError, WikichatError):
            if not self._ended:
                self._checkpoints.save(self.chat.id, self.node)

    def _save(self) -> None:
        with self._disk:
            self._ended = True
            if not self.begun:
                return
            if not self.stored:
                self.chat = add_message(self.chat, self.node)
                return
            try:
                self.chat = self._chats.save_answer(self.chat, self.node, follow=self.follow)
            except (WikichatError, OSError) as error:
                self.unsaved = True
                cause = error.message if isinstance(error, WikichatError) else f"{error.strerror or error}."
                self.error = WikichatError(
                    f"The answer could not be saved. {cause}", "Copy it, or try again."
                )
            else:
                if self.unsaved:
                    self.unsaved, self.error = False, None
            # Where the disk is full, the last checkpoint may be the only copy.
            if not self.unsaved:
                self._checkpoints.clear(self._start.id)
