"""Writing pages into the wiki together with its index and log, as one change that can be undone."""

import os
from collections.abc import Container, Sequence
from typing import NamedTuple

from wikichat.formats.names import distinct_name, name_key
from wikichat.formats.page import is_bookkeeping
from wikichat.formats.page_edits import with_index_lines, with_log_entry, without_additions
from wikichat.formats.wikilinks import format_link
from wikichat.model import clock
from wikichat.model.filing import PageChange
from wikichat.store.changes import Change, Changes, FileChange, SavedNote
from wikichat.store.pages import PageStore

RULES_FILES = ("CLAUDE.md", "AGENTS.md")
RESERVED_NAMES = frozenset(("index", "log", "claude", "agents"))


class Filed(NamedTuple):
    pages: Sequence[PageChange]
    change: Change


def today() -> str:
    return clock.now().astimezone().date().isoformat()


class Filing:
    def __init__(self, pages: PageStore, changes: Changes) -> None:
        self.vault = pages.vault
        self.pages = pages
        self._changes = changes

    def page_named(self, slug: str) -> str | None:
        """The page that `[[slug]]` leads to, or that a new one would replace."""
        found = self.pages.resolve(slug)
        if found and name_key(found).rpartition("/")[2] == name_key(f"{slug}.md"):
            return found
        return f"wiki/{slug}.md" if os.path.lexists(self.vault.wiki / f"{slug}.md") else None

    def free_slug(self, slug: str, also_taken: Container[str] = ()) -> str:
        """`slug`, numbered if need be, so that the new page takes no link away from another."""
        taken = set(RESERVED_NAMES)
        while (free := distinct_name(slug, "", taken)) in also_taken or self.page_named(free):
            taken.add(name_key(free))
        return free

    def file(
        self,
        verb: str,
        subject: str,
        pages: Sequence[PageChange],
        *,
        originals: Sequence[FileChange] = (),
        note: SavedNote | None = None,
    ) -> Filed:
        files = [
            *originals,
            *(FileChange(page.path, _bytes(page.before), _bytes(page.after)) for page in pages),
        ]
        with self._changes.turn():
            index_path, log_path = self._index_and_log()
            old_index, old_log = self._changes.read(index_path), self._changes.read(log_path)
            index = with_index_lines(_text(old_index), [page for page in pages if page.before is None])
            if index != _text(old_index):
                files.append(FileChange(index_path, old_index, _bytes(index)))
            lines = [f"- {'created' if p.before is None else 'updated'} {format_link(p.slug)}" for p in pages]
            log = with_log_entry(_text(old_log), clock.now(), verb, subject, lines)
            change = Change([*files, FileChange(log_path, old_log, _bytes(log))], note)
            self._apply(change)
        return Filed(pages, change)

    def undo(self, filed: Filed) -> None:
        """Restore the exact bytes. An index or log that has grown since loses only this change's lines."""
        with self._changes.turn():
            change = filed.change.inverse()
            self._apply(change._replace(files=list(map(self._as_of_now, change.files))))

    def _as_of_now(self, file: FileChange) -> FileChange:
        if not is_bookkeeping(file.path) or (now := self._changes.read(file.path)) == file.before:
            return file
        rest = without_additions(_text(now), _text(file.after), _text(file.before))
        return FileChange(file.path, now, None if now is None else _bytes(rest))

    def _apply(self, change: Change) -> None:
        self._changes.check(change)
        for file in change.files:
            if file.before and file.after and not is_bookkeeping(file.path):
                self.pages.keep_version(file.path, file.before.decode())
        self._changes.apply(change)
        self.pages.reindex([file.path for file in change.files])

    def _index_and_log(self) -> tuple[str, str]:
        """One that the vault lacks goes beside the other."""
        index, log = self._own_file("index.md"), self._own_file("log.md")
        folder = "wiki/" if "/" in (index or log or "") else ""
        return index or f"{folder}index.md", log or f"{folder}log.md"

    def _own_file(self, name: str) -> str | None:
        """Where this vault keeps its index or log, in whatever letter case."""
        for path in (name, f"wiki/{name}"):
            found = self.pages.resolve(path)
            if found and found.lower() == path:
                return found
            if (self.vault.root / path).is_file():
                return path
        return None


def _text(data: bytes | None) -> str:
    return (data or b"").decode(errors="surrogateescape")


def _bytes(text: str | None) -> bytes | None:
    return None if text is None else text.encode(errors="surrogateescape")
