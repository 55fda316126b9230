"""The wiki: every markdown file of the vault outside `chats/`, `raw/` and hidden folders."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from wikichat.formats.page import is_conflict_copy, parse_page
from wikichat.model.errors import WikichatError
from wikichat.model.page import Health, Page, PageEntry, PageHit, PageVersion
from wikichat.model.progress import Problem, Progress, Refreshed, no_progress
from wikichat.model.trash import TrashItem
from wikichat.store import page_files, page_history, page_search
from wikichat.store.exclusions import (
    Exclusions,
    missing_folders,
    read_exclusions,
    renamed_folders,
    write_excluded_folders,
)
from wikichat.store.files import Stamp, is_inside, write_atomically, writing
from wikichat.store.locks import locked
from wikichat.store.page_index import PageIndex
from wikichat.store.trash import Trash
from wikichat.store.vault import Vault
from wikichat.store.wiki import Wiki

BATCH = 250


class PageChangedError(WikichatError):
    """The file is not what the writer last saw, so writing would destroy someone's words."""


class PageStore:
    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.index = PageIndex(vault.device / "pages.sqlite", self.refresh)
        self._wiki: Wiki | None = None
        self._attachments: frozenset[str] = frozenset()
        self._unreachable: list[Problem] = []
        self._reported: dict[str, Stamp] | None = None
        self._refreshing = threading.RLock()

    def refresh(self, progress: Progress = no_progress) -> Refreshed:
        """Index what changed. Also reports what another process has indexed since the last call."""
        with self._refreshing:
            stamps, attachments, self._unreachable = page_files.scan(self.vault.root)
            indexed = {path: record.stamp for path, record in self.index.records().items()}
            before = indexed if self._reported is None else self._reported
            self._attachments = attachments
            if gone := indexed.keys() - stamps.keys():
                self._keep_excluded(indexed, stamps)
                self.index.apply((), gone)
            changed = [path for path, stamp in stamps.items() if indexed.get(path) != stamp]
            for done in range(0, len(changed), BATCH):
                progress(done, len(changed))
                self._index({path: stamps[path] for path in changed[done : done + BATCH]})
            if len(changed) > BATCH:
                self.index.compact()
            if changed:
                progress(len(changed), len(changed))
            self._reported = after = {path: record.stamp for path, record in self.wiki().records.items()}
            if before == after:
                return Refreshed()
            differing = (path for path, stamp in after.items() if before.get(path) != stamp)
            return Refreshed(tuple(differing), tuple(sorted(before.keys() - after.keys())))

    def _keep_excluded(self, before: Mapping[str, Stamp], now: Mapping[str, Stamp]) -> None:
        """A renamed folder stays private. The old name stays listed, for devices that have yet to sync."""
        folders = self.excluded_folders()
        if renamed := renamed_folders(folders, before, now).difference(folders):
            with writing("keep a renamed folder from models"):
                self.set_excluded_folders([*folders, *renamed])

    def reindex(self, paths: Iterable[str]) -> None:
        """Catch up with these files alone, for a caller that has just written or removed them."""
        stamps = {path: page_files.stamp_at(self.vault.root, path) for path in paths}
        present = {path: stamp for path, stamp in stamps.items() if stamp}
        others = {path for path in stamps if not page_files.is_page(path)}
        self._attachments = (self._attachments - others) | (others & present.keys())
        if gone := stamps.keys() - present.keys():
            self.index.apply((), gone)
        self._index({path: stamp for path, stamp in present.items() if path not in others})

    def _index(self, stamps: Mapping[str, Stamp]) -> None:
        records = self.index.records()
        changes = [page_files.change_for(self.vault.root, path, stamp) for path, stamp in stamps.items()]
        # A file that is still unavailable is no news.
        if news := [new for new in changes if new.rows or records.get(new.path, ())[1:] != new[1:4]]:
            self.index.apply(news)
        self.wiki()

    def wiki(self) -> Wiki:
        """The pages as the index has them now."""
        records, wiki = self.index.records(), self._wiki
        if wiki is None or wiki.records is not records or wiki.attachments != self._attachments:
            wiki = self._wiki = Wiki(records, self._attachments, wiki)
        return wiki

    def problems(self) -> list[Problem]:
        records = self.wiki().records.items()
        found = [Problem(path, *record.facts.problem) for path, record in records if record.facts.problem]
        return sorted([*self.exclusion_problems(), *self._unreachable, *found])

    def exclusion_problems(self) -> list[Problem]:
        folders, _, problems = self.exclusions()
        return [*problems, *missing_folders(self.vault.root, folders, self.wiki().records)]

    def resolve(self, target: str, from_path: str = "") -> str | None:
        """The file that a link means: a page, an attachment, or a chat named by its whole path."""
        target = target.partition("#")[0].strip()
        if not target:
            return from_path or None
        if found := (self._wiki or self.wiki()).resolve(target, from_path):
            return found
        chat = target.lstrip("./").removesuffix(".md") + ".md"
        is_chat = chat.startswith("chats/") and is_inside(chat)
        return chat if is_chat and page_files.stamp_at(self.vault.root, chat) else None

    def slug_of(self, path: str) -> str:
        return (self._wiki or self.wiki()).targets.slug_of(path)

    def read(self, path: str) -> Page:
        """From the file itself, whatever the index says."""
        return parse_page(page_files.read_text(self.vault.root, _inside(path)), path, self.slug_of(path))

    def read_attachment(self, path: str, limit: int) -> bytes:
        return page_files.read_bytes(self.vault.root, _inside(path), limit)

    def entries(self) -> list[PageEntry]:
        """By title."""
        return list(self.wiki().entries)

    def complete(self, prefix: str, limit: int = 8) -> list[PageEntry]:
        return self.wiki().complete(prefix, limit)

    def search(self, query: str, limit: int = 50) -> list[PageHit]:
        return page_search.search(self.wiki(), self.index, self.read, query, limit)

    def backlinks(self, path: str) -> list[PageEntry]:
        wiki = self.wiki()
        return [wiki.entry(other) for other in wiki.linking_to(path)]

    def health(self) -> Health:
        return page_search.health(self.wiki(), self.resolve)

    def exclusions(self) -> Exclusions:
        return read_exclusions(self.vault.root)

    def excluded_folders(self) -> tuple[str, ...]:
        return self.exclusions().folders

    def set_excluded_folders(self, folders: Iterable[str]) -> None:
        write_excluded_folders(self.vault.root, folders)

    def is_shareable(self, path: str, excluded: Exclusions | None = None) -> bool:
        """Whether a model may see this file as it is this instant. In any doubt, it may not."""
        root, excluded = self.vault.root, excluded or self.exclusions()
        stamp = page_files.stamp_at(root, path)
        if not stamp or not is_inside(path) or excluded.cover(path) or is_conflict_copy(path):
            return False
        if excluded.patterns and (root / path).is_symlink():
            real = (root / path).resolve()
            if real.is_relative_to(root) and excluded.cover(self.vault.relative(real)):
                return False
        record = (self._wiki or self.wiki()).records.get(path)
        if record and record.stamp == stamp:
            return record.readable and not record.facts.private
        try:
            return not (path.lower().endswith(".md") and self.read(path).private)
        except WikichatError:
            return False

    def write(self, path: str, text: str, *, expected: str | None = None) -> None:
        """Replace the text `expected` (a `Page.text`), keeping it as history; with None, create the page."""
        data = text.encode(errors="replace")
        page_files.check_size(path, len(data))
        with self._changing(path) as file:
            current = page_files.read_text(self.vault.root, path) if file.exists() else None
            if current == text and expected is not None:
                return
            if current != expected:
                state = "already exists" if expected is None else "was changed elsewhere"
                raise PageChangedError(
                    f"{path} {state}, so it was not overwritten.", "Open it and try again."
                )
            if current is not None:
                self.keep_version(path, current)
            write_atomically(file.resolve(), data)

    def delete(self, path: str) -> TrashItem:
        with self._changing(path) as file:
            record = self.wiki().records.get(path)
            return Trash(self.vault).put(file, record.facts.title if record else "")

    def restore(self, item: TrashItem) -> str:
        """Bring a page back from the trash. Gives its path, which is a new one if the old is taken."""
        path = Trash(self.vault).restore(item)
        self.reindex([path])
        return path

    def keep_version(self, path: str, text: str) -> None:
        """Add a text to a page's history, for a caller that replaces the file itself."""
        page_history.keep_version(self.vault, _inside(path), text)

    def history(self, path: str) -> list[PageVersion]:
        """Newest first."""
        return page_history.versions_of(self.vault, _inside(path))

    def version_text(self, version: PageVersion) -> str:
        return page_files.read_text(self.vault.root, version.file)

    @contextmanager
    def _changing(self, path: str) -> Iterator[Path]:
        if not page_files.is_page(path):
            raise WikichatError(
                f"{path} is not a place for a page.", "Use a .md name outside chats/ and raw/."
            )
        with writing(f"change {path}"), locked(self.vault.device / "pages.lock"):
            yield self.vault.root / path
        self.reindex([path])


def _inside(path: str) -> str:
    if not is_inside(path):
        raise WikichatError(f"{path} is not in the wiki.")
    return path
