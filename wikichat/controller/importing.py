"""Importing chat history: choose an export, see what is in it, import it, and read what was left out."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple
from weakref import WeakValueDictionary

from wikichat.controller.signal import Signal
from wikichat.controller.tasks import describe
from wikichat.controller.wording import counted
from wikichat.model.errors import CancelledError
from wikichat.model.importing import ImportReport
from wikichat.model.progress import Progress

if TYPE_CHECKING:
    from wikichat.controller.app import App

Stage = Literal["choosing", "counting", "counted", "importing", "done"]

PROGRESS_EVERY_SECONDS = 0.2


class Omission(NamedTuple):
    """Things that were left out for one reason."""

    heading: str
    lines: list[str]


def contents(report: ImportReport) -> str:
    chats, messages = counted(report.sources.total(), "chat"), counted(report.messages, "message")
    apps = ", ".join(report.sources) or "the export"
    return f"{chats} with {messages} from {' and '.join(apps.rsplit(', ', 1))}"


def omissions(report: ImportReport) -> list[Omission]:
    titles_by_reason: dict[str, list[str]] = {}
    for title, reason in report.skipped:
        titles_by_reason.setdefault(reason, []).append(title)
    files = [f"{problem.path}: {problem.message} {problem.next_step}".strip() for problem in report.problems]
    attachments = [f"{name}, in “{title}”" for name, title in report.attachments]
    groups = [
        Omission(f"{counted(len(files), 'file')} could not be read in full", files),
        *(
            Omission(f"{counted(len(titles), 'chat')} skipped. {reason}", titles)
            for reason, titles in titles_by_reason.items()
        ),
        Omission(f"{counted(len(attachments), 'attachment')} named, but not carried over", attachments),
    ]
    return [group for group in groups if group.lines]


def _typed_path(typed: str) -> Path:
    """File managers put quotes around a path that they copy."""
    return Path(typed.strip().strip("\"'")).expanduser()


class Importing:
    """An import goes on when its screen is closed, and `of` finds it again."""

    _alive: ClassVar[WeakValueDictionary[Path, Importing]] = WeakValueDictionary()

    @classmethod
    def of(cls, app: App) -> Importing:
        root = app.workspace.vault.root
        if (found := cls._alive.get(root)) is None or found.stage != "importing":
            found = cls._alive[root] = cls(app)
        return found

    def __init__(self, app: App) -> None:
        self.stage: Stage = "choosing"
        self.export = Path()
        self.report = ImportReport()
        self.error = ""
        self.bring_back = False
        self.share = 0.0
        """How much of the work at hand is done, from 0 to 1."""
        self.in_view = True
        self.changed: Signal[[]] = Signal()
        self.progressed: Signal[[]] = Signal()
        self._app = app
        self._workspace = app.workspace
        self._stopping = False

    @property
    def wanted(self) -> int:
        """How many chats an import would add or update."""
        return self.report.added + self.report.updated + (self.report.deleted_here if self.bring_back else 0)

    async def count_typed(self, typed: str) -> None:
        if typed.strip():
            await self.count(_typed_path(typed))

    async def count(self, export: Path) -> None:
        if self.stage == "choosing":
            self.export, self.bring_back = export, False
            await self._work("counting", lambda progress: self._workspace.importer.survey(export, progress))
            self._enter("choosing" if self.error or self.report.cancelled else "counted")

    async def run(self) -> None:
        if self.stage != "counted":
            return
        importer = self._workspace.importer
        await self._work("importing", partial(importer.run, self.export, bring_back=self.bring_back))
        if self.report.cancelled:
            await asyncio.to_thread(importer.abandon)
        self._app.chats_changed.emit()
        self._enter("counted" if self.error else "done")
        if not self.in_view:
            arrived = counted(self.report.added + self.report.updated, "chat")
            self._app.noticed.emit(self.error or f"Imported {arrived}.")

    def cancel(self) -> None:
        self._stopping = True

    def start_over(self) -> None:
        self.error = ""
        self._enter("choosing")

    def _enter(self, stage: Stage) -> None:
        self.stage = stage
        self.changed.emit()

    async def _work(self, stage: Stage, job: Callable[[Progress], ImportReport]) -> None:
        self.error, self.share, self._stopping = "", 0.0, False
        self._enter(stage)
        work = asyncio.ensure_future(asyncio.to_thread(job, self._progress))
        try:
            while not (await asyncio.wait([work], timeout=PROGRESS_EVERY_SECONDS))[0]:
                self.progressed.emit()
            self.report = work.result()
        except Exception as error:
            self.error = describe(error)
        finally:
            self._stopping = True  # The app may be quitting, and must not wait for the thread.

    def _progress(self, done: int, total: int) -> None:
        if self._stopping:
            raise CancelledError
        self.share = done / total if total else 1.0
