"""Bringing an export's chats into the vault. Each is written whole or not at all, and never twice."""

import contextlib
from pathlib import Path

from wikichat.exchange.history.additions import with_additions
from wikichat.exchange.history.reading import Found, read_export
from wikichat.model.chat import Chat
from wikichat.model.errors import CancelledError, WikichatError
from wikichat.model.importing import Attachment, ImportReport, Skipped
from wikichat.model.progress import Problem, Progress, no_progress
from wikichat.store.chats import ChatStore
from wikichat.store.imports import ImportRecords
from wikichat.store.vault import Vault

BATCH_CHATS = 200
BATCH_CHARACTERS = 4_000_000
DELETED_HERE = "Imported before, and deleted here since."


class Importer:
    def __init__(self, vault: Vault, chats: ChatStore) -> None:
        self._chats = chats
        self._records = ImportRecords(vault)

    def survey(
        self, export: Path, progress: Progress = no_progress, *, bring_back: bool = False
    ) -> ImportReport:
        """What `run` would do, with nothing written."""
        return _Import(self._chats, self._records, writes=False, bring_back=bring_back).run(export, progress)

    def run(
        self, export: Path, progress: Progress = no_progress, *, bring_back: bool = False
    ) -> ImportReport:
        """With `bring_back`, chats that were deleted here come in again.

        If `progress` cancels it, it reports what it did, and stays unfinished until `abandon` is called.
        """
        with self._records.turn():
            self._records.begin(export)
            return self._write(export, progress, bring_back)

    def abandon(self) -> None:
        self._records.end()

    def finish_interrupted(self, progress: Progress = no_progress) -> None:
        """Complete an import that was cut short, unless its export has gone or it is still running."""
        if export := self._records.unfinished():
            with contextlib.suppress(WikichatError), self._records.turn():
                self._records.end()  # An import that kills the app must not do so at every start.
                self._write(export, progress, bring_back=False)

    def _write(self, export: Path, progress: Progress, bring_back: bool) -> ImportReport:
        try:
            job = _Import(self._chats, self._records, writes=True, bring_back=bring_back)
            report = job.run(export, progress)
        except Exception:
            self._records.end()
            raise
        if report.cancelled:
            self._records.begin(export)
        else:
            self._records.end()
        return report


class _Import:
    def __init__(self, chats: ChatStore, records: ImportRecords, *, writes: bool, bring_back: bool) -> None:
        chats.refresh()
        self._chats = chats
        self._records = records
        self._writes = writes
        self._present = {entry.id for entry in chats.entries()}
        self._imported = records.imported()
        self._deleted = set() if bring_back else self._imported - self._present
        self._seen: set[str] = set()
        self._unchanged: set[str] = set()
        self._batch: list[Chat] = []
        self._batch_characters = 0
        self._report = ImportReport()

    def run(self, export: Path, progress: Progress) -> ImportReport:
        try:
            for found in read_export(export, progress):
                if isinstance(found, Problem):
                    self._report.problems.append(found)
                elif isinstance(found, Skipped):
                    self._report.skipped.append(found)
                else:
                    self._take(found)
        except CancelledError:
            self._report.cancelled = True
        self._write_batch()
        self._report.unchanged = len(self._unchanged)
        if self._writes and (arrived := (self._seen & self._present) - self._imported):
            self._records.save_imported(self._imported | arrived)
        return self._report

    def _take(self, found: Found) -> None:
        chat, report = found.chat, self._report
        if chat.id in self._seen:  # A folder may hold two exports, or a ZIP beside its unpacked files.
            self._take_again(chat)
            return
        self._seen.add(chat.id)
        report.sources[found.source] += 1
        report.messages += len(chat.nodes)
        if chat.id in self._deleted:
            report.deleted_here += 1
            report.skipped.append(Skipped(chat.title, DELETED_HERE))
            return
        if chat.id not in self._present:
            report.added += 1
            self._add(chat)
        elif not self._update(chat):
            return
        report.attachments += [Attachment(name, chat.title) for name in found.attachments]

    def _take_again(self, chat: Chat) -> None:
        if chat.id in self._unchanged:
            self._unchanged.remove(chat.id)
            self._update(chat)
        elif self._writes and chat.id not in self._deleted:
            self._write_batch()
            self._chats.update(chat.id, lambda here: with_additions(here, chat))

    def _add(self, chat: Chat) -> None:
        if self._writes:
            self._batch.append(chat)
            self._batch_characters += sum(len(node.text) for node in chat.nodes.values())
            if len(self._batch) >= BATCH_CHATS or self._batch_characters >= BATCH_CHARACTERS:
                self._write_batch()

    def _update(self, chat: Chat) -> bool:
        try:
            here = self._chats.load(chat.id)
            if with_additions(here, chat) is here:
                self._unchanged.add(chat.id)
                return False
            if self._writes:
                self._chats.update(chat.id, lambda here: with_additions(here, chat))
        except WikichatError as error:
            self._report.skipped.append(Skipped(chat.title, str(error)))
            return False
        self._report.updated += 1
        return True

    def _write_batch(self) -> None:
        if self._batch:
            self._chats.create_many(self._batch)
            self._present.update(chat.id for chat in self._batch)
            self._batch, self._batch_characters = [], 0
