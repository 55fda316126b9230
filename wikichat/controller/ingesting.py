"""One ingest, from choosing its source to Undo. It goes on when its screen is closed."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from wikichat.controller.signal import Signal
from wikichat.controller.tasks import describe
from wikichat.controller.wording import counted
from wikichat.exchange.documents import SUFFIXES
from wikichat.formats import front_matter
from wikichat.formats.diff import diff_texts
from wikichat.model.chat import Chat
from wikichat.model.diff import Diff
from wikichat.model.errors import WikichatError
from wikichat.model.filing import Estimate, PageChange, Usage
from wikichat.model.settings import QUOTES
from wikichat.model.tree import get_path_to_root
from wikichat.services.ingest.sources import Source
from wikichat.store.changes import EditedError

if TYPE_CHECKING:
    from wikichat.controller.app import App

Stage = Literal["choosing", "opening", "ready", "reading", "review", "applying", "done"]


class ThreadChoice(NamedTuple):
    id: str
    name: str
    detail: str
    ticked: bool


class Reviewed(NamedTuple):
    change: PageChange
    diff: Diff
    """Of the text below the front matter."""
    properties: tuple[str, ...]
    """The keys that change in an existing page's front matter."""
    accepted: bool


def _reviewed(change: PageChange, accepted: bool) -> Reviewed:
    old, new = front_matter.parse(change.before or ""), front_matter.parse(change.after)
    keys = [key for key in {**old.fields, **new.fields} if old.fields.get(key) != new.fields.get(key)]
    diff = diff_texts(old.body.lstrip("\r\n"), new.body.lstrip("\r\n"))
    return Reviewed(change, diff, () if change.before is None else tuple(keys), accepted)


class Ingesting:
    SUFFIXES = SUFFIXES
    _latest: ClassVar[Ingesting | None] = None

    @classmethod
    def of(cls, app: App, chat: Chat | None) -> Ingesting:
        """The ingest that was left unfinished, unless the user now asks for another chat's."""
        job = cls._latest
        if job and job._workspace is app.workspace:
            same_chat = chat is None or (job.chat is not None and job.chat.id == chat.id)
            if job.stage in ("reading", "applying") or (job.stage == "review" and same_chat):
                return job
        job = cls._latest = cls(app, chat)
        return job

    def __init__(self, app: App, chat: Chat | None) -> None:
        self.chat = chat
        self.stage: Stage = "choosing"
        self.error = ""
        self.title = chat.title if chat else ""
        self.warning = ""
        self.model = ""
        """The user's choice, if they made one."""
        self.estimate = Estimate("", 0, 0, 0, 0)
        self.usage = Usage()
        self.progress = (0, 0)
        self.review: list[Reviewed] = []
        self.in_view = True
        self.changed: Signal[[]] = Signal()
        self._app = app
        self._workspace = app.workspace
        self._ingester = app.workspace.ingester
        self._ticked = [chat.active_thread] if chat else []
        self._rejected: set[str] = set()
        self._source: Source | None = None
        self._task: asyncio.Future[None] | None = None
        self._turn = asyncio.Lock()

    @property
    def needs_model(self) -> bool:
        return self._app.models.default_model() == QUOTES

    @property
    def accepted(self) -> list[PageChange]:
        return [page.change for page in self.review if page.accepted]

    def threads(self) -> list[ThreadChoice]:
        """The current one first."""
        if not (chat := self.chat):
            return []
        choices = []
        for thread in sorted(chat.threads, key=lambda thread: thread.id != chat.active_thread):
            if path := get_path_to_root(chat.nodes, thread.current_node):
                name = thread.name or (
                    "Current thread" if thread.id == chat.active_thread else "Unnamed thread"
                )
                question = next((node.text for node in reversed(path) if node.role == "user"), "")
                detail = f"{counted(len(path), 'message')} · {' '.join(question[:200].split())}"
                choices.append(ThreadChoice(thread.id, name, detail, thread.id in self._ticked))
        return choices

    async def open_chat(self) -> None:
        if chat := self.chat:
            await self._open(lambda: asyncio.to_thread(self._ingester.from_chat, chat.id, self._ticked))

    async def tick(self, thread_id: str) -> None:
        """At least one thread stays ticked."""
        others = [ticked for ticked in self._ticked if ticked != thread_id]
        self._ticked = (others or self._ticked) if thread_id in self._ticked else [*others, thread_id]
        await self.open_chat()

    async def open_file(self, path: Path) -> None:
        await self._open(lambda: asyncio.to_thread(self._ingester.from_file, path))

    async def open_url(self, url: str) -> None:
        if not (url := url.strip()):
            raise WikichatError("Paste the article’s web address first.")
        await self._open(lambda: self._ingester.from_url(url if "://" in url else f"https://{url}"))

    async def open_text(self, text: str) -> None:
        await self._open(lambda: asyncio.to_thread(self._ingester.from_text, text))

    async def choose_model(self, model: str) -> None:
        self.model = "" if model == QUOTES else model
        await self._step("opening", self._prepare, "choosing")

    async def read(self, fresh: bool = False) -> None:
        async def work() -> None:
            await self._prepare(fresh)
            try:
                self._found = await self._reading.run(self._progressed)
            finally:
                self.estimate, self.usage = self._reading.estimate, self._reading.usage
            self._rejected = set()
            await self._propose()

        if self.stage in ("ready", "review"):
            self.progress = (self.estimate.parts_done * (not fresh), self.estimate.parts)
            await self._step("reading", work, "ready", "review")
            if not self.in_view:
                self._app.noticed.emit(
                    self.error or f"“{self.title}” is ready to review, under Ingest a source."
                )

    def cancel(self) -> None:
        if self._task and self.stage in ("opening", "reading"):
            self._task.cancel()

    async def toggle(self, path: str) -> None:
        if self.stage == "review":
            self._rejected ^= {path}
            await self._compare()
            self.changed.emit()

    async def apply(self) -> None:
        async def work() -> None:
            try:
                self._filed = await asyncio.to_thread(
                    self._ingester.apply, self._proposal, set(self._rejected)
                )
            except EditedError as error:
                await self._propose()
                raise WikichatError(error.message, "The changes below now take that edit in.") from None

        if self.stage == "review":
            await self._step("applying", work, "review", "done")
            self._app.pages_changed.emit()

    async def undo(self) -> None:
        async def work() -> None:
            await asyncio.to_thread(self._ingester.undo, self._filed)
            self._app.noticed.emit("Undone. The wiki is as it was.")

        if self.stage == "done":
            await self._step("applying", work, "done", "review")
            self._app.pages_changed.emit()

    def start_over(self) -> None:
        self.chat, self._source, self.error, self.stage = None, None, "", "choosing"
        self.changed.emit()

    @property
    def has_source(self) -> bool:
        return self._source is not None

    async def _open(self, read: Callable[[], Awaitable[Source]]) -> None:
        async def work() -> None:
            self._source = None
            await self._app.indexer.pages_ready.wait()
            self._source = source = await read()
            self.title, self.warning = source.title, source.document.warning if source.document else ""
            await self._prepare()

        await self._step("opening", work, "choosing")

    async def _prepare(self, fresh: bool = False) -> None:
        if self._source:
            self._reading = await self._ingester.reading(self._source, self.model, fresh=fresh)
            self.estimate = self._reading.estimate

    async def _propose(self) -> None:
        self._proposal = await asyncio.to_thread(self._ingester.propose, self._reading.source, self._found)
        await self._compare()

    async def _compare(self) -> None:
        def compare(rejected: set[str]) -> list[Reviewed]:
            return [_reviewed(page, page.path not in rejected) for page in self._proposal.changes(rejected)]

        rejected = set(self._rejected)
        review = await asyncio.to_thread(compare, rejected)
        if rejected == self._rejected:
            self.review = review

    def _progressed(self, done: int, total: int) -> None:
        self.progress = done, total
        self.changed.emit()

    async def _step(
        self, busy: Stage, work: Callable[[], Awaitable[None]], failed: Stage, succeeded: Stage = "ready"
    ) -> None:
        async with self._turn:
            self.stage, self.error = busy, ""
            self.changed.emit()
            self._task = task = asyncio.ensure_future(work())
            try:
                await asyncio.wait([task])
            finally:
                task.cancel()  # The app may be quitting.
            if not task.cancelled() and isinstance(error := task.exception(), Exception):
                self.error = describe(error)
            self.stage = failed if task.cancelled() or self.error else succeeded
            self.changed.emit()
