"""Browsing the wiki by folder, type or tag, searching it, and seeing what needs mending."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from wikichat.controller.app import App
from wikichat.formats.names import name_key
from wikichat.formats.outline import line_at
from wikichat.formats.search_text import fold
from wikichat.formats.wikilinks import find_links
from wikichat.model.page import BrokenLink, Health, PageEntry, PageHit
from wikichat.model.progress import Problem

Grouping = Literal["folder", "type", "tag"]

UNTYPED = "no type"
NEARLY_ALL = 0.8
FEW_PAGES = 5


class Group(NamedTuple):
    key: str
    """Folders and tags nest, so this is a path."""
    pages: int
    excluded: bool = False

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]


class Listing(NamedTuple):
    groups: list[Group]
    hits: list[PageHit]
    total: int
    """The pages in the whole wiki."""


class WikiBrowser:
    def __init__(self, app: App) -> None:
        self._app = app
        self._pages = app.workspace.pages
        self.grouping: Grouping = "folder"
        self.inside = ""
        """The key of the open group."""
        self.query = ""

    async def listing(self) -> Listing:
        return await asyncio.to_thread(self._listing, self.grouping, self.inside, self.query.strip())

    async def skip_sole_folder(self) -> None:
        """Start inside the one folder that holds nearly every page, as `wiki/` often does."""
        if self.grouping == "folder" and not self.inside:
            groups, _, total = await asyncio.to_thread(self._listing, "folder", "", "")
            if len(groups) == 1 and groups[0].pages >= NEARLY_ALL * total > FEW_PAGES:
                self.inside = groups[0].key

    def _listing(self, grouping: Grouping, inside: str, query: str) -> Listing:
        entries = self._pages.entries()
        if query:
            return Listing([], self._pages.search(query), len(entries))
        prefix = inside and inside + "/"
        counts: Counter[str] = Counter()
        hits = []
        for entry in entries:
            keys = _keys(entry, grouping)
            below = (key.removeprefix(prefix).partition("/")[0] for key in keys if key.startswith(prefix))
            counts.update({prefix + name for name in below if name})
            if inside in keys:
                hits.append(PageHit(entry, entry.summary))
        excluded = self._pages.exclusions()
        groups = [
            Group(key, counts[key], grouping == "folder" and excluded.cover(key + "/"))
            for key in sorted(counts, key=lambda key: (key == UNTYPED, fold(key)))
        ]
        return Listing(groups, hits, len(entries))

    async def set_excluded(self, folder: str, excluded: bool) -> bool:
        """False if the folder stays excluded, by a folder above it or by Obsidian."""

        def change() -> bool:
            others = [
                other for other in self._pages.excluded_folders() if name_key(other) != name_key(folder)
            ]
            self._pages.set_excluded_folders([*others, folder] if excluded else others)
            return self._pages.exclusions().cover(folder + "/") == excluded

        done = await asyncio.to_thread(change)
        self._app.pages_changed.emit()
        return done

    async def health(self) -> tuple[Health, list[Problem]]:
        await self._app.indexer.pages_ready.wait()
        return await asyncio.to_thread(lambda: (self._pages.health(), self._pages.problems()))

    async def line_of(self, broken: BrokenLink) -> int | None:
        """Where a broken link stands in its page's body."""

        def look() -> int | None:
            body = self._pages.read(broken.source.path).body
            links = find_links(body, markdown=True)
            return next((line_at(body, link.start) for link in links if link.target == broken.target), None)

        return await asyncio.to_thread(look)


def _keys(entry: PageEntry, grouping: Grouping) -> Iterable[str]:
    if grouping == "tag":
        return [tag.casefold() for tag in entry.tags]
    return [entry.folder if grouping == "folder" else entry.type or UNTYPED]
