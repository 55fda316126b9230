"""Searching every message, and finding any chat or page by a few letters."""

import asyncio
import re
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from wikichat.controller.app import App
from wikichat.formats.dates import Days, days_in
from wikichat.model.chat import ChatEntry
from wikichat.model.errors import WikichatError
from wikichat.model.page import PageHit
from wikichat.model.search import SearchHit

FIRST_HITS = 20
MORE_HITS = 40
QUICK_HITS = 5


@dataclass(frozen=True)
class Query:
    words: str = ""
    folder: str | None = None
    since: date | None = None
    until: date | None = None
    model: str | None = None
    limit: int = FIRST_HITS

    @property
    def is_filtered(self) -> bool:
        return any((self.folder, self.since, self.until, self.model))

    def longer(self) -> "Query":
        return replace(self, limit=self.limit + MORE_HITS)


def typed_days(text: str) -> Days | None:
    """The first and last day of a year, a month or a day, however it is spelt. None for an empty field."""
    if not (text := text.strip()):
        return None
    if re.fullmatch("[12][0-9]{3}", text):
        return date(int(text), 1, 1), date(int(text), 12, 31)
    if len(readings := days_in(text, date.today())) != 1:
        trouble = "could mean several dates" if readings else "is not a date"
        raise WikichatError(f"“{text}” {trouble}.", "Write it as 2026, May 2026 or 2026-05-23.")
    return readings[0]


class Found(NamedTuple):
    chats: list[SearchHit]
    pages: list[PageHit]
    recent: list[ChatEntry]


class Search:
    def __init__(self, app: App) -> None:
        self._chats = app.workspace.chats
        self._pages = app.workspace.pages

    async def messages(self, query: Query) -> list[SearchHit]:
        return await asyncio.to_thread(
            self._chats.search,
            query.words,
            folder=query.folder,
            since=query.since,
            until=query.until,
            model=query.model,
            limit=query.limit,
        )

    async def folders(self) -> list[str]:
        return await asyncio.to_thread(self._chats.folders)

    async def models(self) -> list[str]:
        return await asyncio.to_thread(self._chats.models)

    async def anything(self, words: str) -> Found:
        return await asyncio.to_thread(self._anything, words)

    def _anything(self, words: str) -> Found:
        if not words.strip():
            return Found([], [], self._chats.entries(limit=QUICK_HITS))
        chats: dict[str, SearchHit] = {}
        for hit in self._chats.search(words, limit=FIRST_HITS):
            chats.setdefault(hit.chat, hit)
        pages = {entry.path: PageHit(entry) for entry in self._pages.complete(words, QUICK_HITS)}
        for page in self._pages.search(words, QUICK_HITS):
            pages.setdefault(page.entry.path, page)
        return Found(list(chats.values())[:QUICK_HITS], list(pages.values())[:QUICK_HITS], [])
