"""Keeps the open vault's indexes true to its files, in the background."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from wikichat.controller.tasks import describe
from wikichat.model.errors import CancelledError
from wikichat.model.progress import Problem, Progress, Refreshed
from wikichat.services.watch import INTERVAL_SECONDS, Changed, Watcher
from wikichat.workspace import Workspace

if TYPE_CHECKING:
    from wikichat.controller.app import App

T = TypeVar("T")

REPORT_SECONDS = 0.4


class Indexing(NamedTuple):
    what: str
    done: int
    total: int


class Indexer:
    def __init__(self, app: App, workspace: Workspace) -> None:
        self._app = app
        self._workspace = workspace
        self._loop = asyncio.get_running_loop()
        self._stopping = False
        self.failure = ""
        self._wake = asyncio.Event()
        self.progress: Indexing | None = None
        self.problems: list[Problem] = []
        self.pages_ready = asyncio.Event()
        """An answer waits for this, since it would otherwise miss pages."""
        self.ready = asyncio.Event()

    async def start(self) -> None:
        await self._attempt(self._workspace.chats.ensure_folders)
        await self._attempt(self._workspace.recover)
        self._task = asyncio.create_task(self._run())

    async def stop(self) -> None:
        self._stopping = True
        self._wake.set()
        await self._task

    def look_now(self) -> None:
        self._wake.set()

    async def _run(self) -> None:
        workspace = self._workspace
        watcher = Watcher(workspace.vault, workspace.chats.is_own_write)
        await self._refresh(await asyncio.to_thread(watcher.look))
        self.ready.set()
        await self._attempt(workspace.trash.purge)
        await self._attempt(lambda: workspace.importer.finish_interrupted(self._reporter("chats")))
        await self._report()
        await self._refresh(Changed(chats=False, pages=False))
        while not self._stopping:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), INTERVAL_SECONDS)
            changed = await asyncio.to_thread(watcher.look)
            if self._wake.is_set():
                self._wake.clear()
                changed = Changed(chats=True, pages=True)
            if any(changed) and not self._stopping:
                await self._refresh(changed)

    async def _refresh(self, changed: Changed) -> None:
        app, chats, pages = self._app, self._workspace.chats, self._workspace.pages
        if changed.pages and await self._rescan("pages", pages.refresh):
            app.pages_changed.emit()
        self.pages_ready.set()
        if changed.chats:
            rescanned = await self._rescan("chats", chats.refresh)
            # Answers that were set aside while their file was away can be saved once it is back.
            if await self._attempt(lambda: self._workspace.checkpoints.recover(chats)) or rescanned:
                app.chats_changed.emit()
        self.problems = await self._attempt(lambda: pages.problems() + chats.problems()) or []
        self.progress = None
        app.indexing_changed.emit()

    async def _rescan(self, what: str, refresh: Callable[[Progress], Refreshed]) -> bool:
        return await self._attempt(lambda: refresh(self._reporter(what))) != Refreshed()

    def _reporter(self, what: str) -> Progress:
        def report(done: int, total: int) -> None:
            if self._stopping:
                raise CancelledError
            self._loop.call_soon_threadsafe(self._progressed, Indexing(what, done, total))

        return report

    def _progressed(self, progress: Indexing) -> None:
        self.progress = progress
        self._app.tasks.soon(self, REPORT_SECONDS, self._report)

    async def _report(self) -> None:
        if self.progress:
            self._app.indexing_changed.emit()
            if self.progress.what == "chats":
                self._app.chats_changed.emit()

    async def _attempt(self, work: Callable[[], T]) -> T | None:
        """A vault that cannot be written, or a step that fails, still leaves the rest usable."""
        try:
            return await asyncio.to_thread(work)
        except CancelledError:
            return None
        except Exception as error:
            if (failure := describe(error)) != self.failure:  # Each look would meet it again.
                self.failure = failure
                self._app.tasks.failed.emit(failure)
            return None
