"""Searching the titles of chats, and their messages on every branch."""

from datetime import date, datetime, time
from typing import NamedTuple

from wikichat.formats.search_text import fold, match_query, snippet
from wikichat.model import clock
from wikichat.model.search import SearchHit
from wikichat.store.chat_index import ChatIndex

RANKED = 20_000
"""Of more matches than this, only the newest are ranked."""
LONGEST_ENDING = 5


class Filters(NamedTuple):
    folder: str | None
    since: date | None
    until: date | None
    model: str | None

    def sql(self, chat: str, at: str) -> tuple[str, list[str]]:
        in_folder = "SELECT key FROM chats WHERE id NOT NULL AND folder = ? COLLATE NOCASE"
        conditions = {
            f"+{chat} IN ({in_folder})": self.folder,
            f"{at} >= ?": self.since and _local(self.since, time.min),
            f"{at} <= ?": self.until and _local(self.until, time.max),
            "messages.model = ? COLLATE NOCASE": self.model,
        }
        given = {condition: value for condition, value in conditions.items() if value}
        return "".join(f" AND {condition}" for condition in given), list(given.values())


def _local(day: date, moment: time) -> str:
    day = min(max(day, date(1971, 1, 1)), date(2999, 1, 1))  # Windows knows no local time outside these.
    return clock.stamp(datetime.combine(day, moment))


def search(index: ChatIndex, query: str, filters: Filters, limit: int) -> list[SearchHit]:
    if hits := _search(index, query, query, filters, limit):
        return hits
    # The index holds stems, so a word typed past its stem but not to its end ("runni") matches nothing.
    word = query.rpartition(" ")[2]
    for cut in range(1, min(LONGEST_ENDING, len(word) - 3) + 1) if word.isascii() and word.isalpha() else ():
        if hits := _search(index, query[:-cut], query, filters, limit):
            return [hit for hit in hits if word.lower() in fold(hit.snippet)]
    return []


def _search(index: ChatIndex, query: str, typed: str, filters: Filters, limit: int) -> list[SearchHit]:
    match = match_query(query)
    if not match or limit < 1:
        return []
    limit = min(limit, 2**31)
    conditions, values = filters.sql("messages.chat", "messages.at")
    joins = "CROSS JOIN messages INDEXED BY filters ON messages.key = words.rowid"  # It holds no text.
    found = index.select(
        f"""SELECT chats.id, node, title, role, at, text, folder FROM (
            SELECT * FROM (
                SELECT words.rowid AS hit, bm25(words) AS score FROM words {joins if conditions else ""}
                WHERE words MATCH ? {conditions} ORDER BY words.rowid DESC LIMIT ?
            ) ORDER BY score, hit DESC LIMIT ?
        ) CROSS JOIN messages ON messages.key = hit CROSS JOIN chats ON chats.key = messages.chat
        ORDER BY score, hit DESC""",
        *(match, *values, max(RANKED, limit), limit),
    )
    titled = []
    if not filters.model:
        conditions, values = filters.sql("key", "updated")
        titled = index.select(
            f"""SELECT id, first_node, title, NULL, updated, title, folder
            FROM titles CROSS JOIN chats ON key = titles.rowid WHERE titles MATCH ? {conditions}
            ORDER BY bm25(titles), updated DESC LIMIT ?""",
            *(match, *values, max(limit - len(found), limit // 5, 1)),
        )
    # A chat whose title matches leads, with its best message if it has one.
    best = {row[0]: row for row in reversed(found)}
    rows = list(dict.fromkeys([*(best.get(row[0], row) for row in titled), *found]))[:limit]
    return [
        SearchHit(chat, node, title, role, at, *snippet(text, typed), folder)
        for chat, node, title, role, at, text, folder in rows
    ]
