"""Bringing the index of chats in line with changed files, and erasing the text that they no longer have."""

import contextlib
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import date
from itertools import groupby
from typing import Any, NamedTuple

import apsw

from wikichat.formats.names import name_key
from wikichat.formats.search_text import index_text
from wikichat.formats.wikilinks import find_links
from wikichat.model.chat import Chat
from wikichat.model.settings import ModelRef
from wikichat.model.tree import MessageNode
from wikichat.store.files import Stamp

ERASING_COST = 200
"""Erasing one message's words in place takes as long as rewriting those of this many."""
DAY_BITS = 24
"""A message's key is its day, then a serial number, so that the greatest keys are those of the newest."""

_Message = tuple[int, str, str, str, str, str]
"""Chat, node, role, at, model and text."""


class Indexed(NamedTuple):
    """A chat as its file now has it."""

    path: str
    stamp: Stamp
    chat: Chat
    declared: str
    problem: tuple[str, str] | None = None
    dropped: int = 0
    news: str = ""
    touched: Collection[str] | None = None
    """If known, the only nodes that differ from what is indexed."""


def link_name(target: str) -> str:
    return name_key(target.rpartition("/")[2]).removesuffix(".md")


def _day_of(stamp: str) -> int:
    with contextlib.suppress(ValueError):
        return date.fromisoformat(stamp).toordinal()
    return 0


class Update:
    """One transaction's changes. Messages are gathered, since FTS5 is quickest given them in order."""

    def __init__(self, connection: apsw.Connection) -> None:
        self._execute: Callable[..., Any] = connection.execute
        self._execute_many = connection.executemany
        self._new: list[_Message] = []
        self._stale: list[int] = []
        self._erased_title = False

    def remove(self, condition: str, *values: str) -> None:
        for key, words in self._execute(
            f"SELECT key, title_words FROM chats WHERE {condition}", values
        ).fetchall():
            self._stale += [
                row[0] for row in self._execute("SELECT key FROM messages WHERE chat = ?", (key,))
            ]
            self._execute("UPDATE messages SET chat = NULL WHERE chat = ?", (key,))
            self._retitle(key, words, None)
            self._execute("DELETE FROM chats WHERE key = ?", (key,))

    def put(self, indexed: Indexed) -> None:
        chat, title_words = indexed.chat, index_text(indexed.chat.title)
        self.remove("path = ? AND id IS NOT ?", indexed.path, chat.id)
        before = self._execute("SELECT title_words FROM chats WHERE id = ?", (chat.id,)).fetchall()
        values = (
            *(chat.id, indexed.path, *indexed.stamp, indexed.declared, chat.title, title_words, chat.folder),
            *(chat.pinned, chat.updated, len(chat.path), "\n".join(chat.tags), next(iter(chat.nodes), None)),
            *(*(indexed.problem or (None, None)), indexed.dropped, indexed.news),
        )
        columns = """path, modified, size, declared, title, title_words, folder, pinned, updated,
            message_count, tags, first_node, problem, next_step, dropped"""
        numbered = ", ".join(f"?{number}" for number in range(2, 17))
        [(key,)] = self._execute(
            f"""INSERT INTO chats (id, {columns}, news, tiebreak) VALUES (?1, {numbered}, ?17, ?3)
            ON CONFLICT (id) DO UPDATE SET ({columns}) = ({numbered}), news = iif(?17 = '', news, ?17),
            tiebreak = iif(updated = excluded.updated, tiebreak, ?3) RETURNING key""",
            values,
        ).fetchall()
        self._retitle(key, before[0][0] if before else None, title_words)

        select = "SELECT key, node, role, at, model, text FROM messages WHERE chat = ?"
        nodes: Iterable[MessageNode] = chat.nodes.values()
        if before and indexed.touched is not None:
            nodes = [chat.nodes[node_id] for node_id in indexed.touched if node_id in chat.nodes]
            rows = self._execute_many(
                f"{select} AND node = ?", [(key, node_id) for node_id in indexed.touched]
            )
        else:
            rows = self._execute(select, (key,))
        known = {row[1:]: row[0] for row in rows}
        usual_model = ModelRef.parse(chat.model).name
        for node in nodes:
            model = node.model or (usual_model if node.role == "assistant" else "")
            row = node.id, node.role, node.at or chat.created, model, node.text
            if known.pop(row, None) is None:
                self._new.append((key, *row))
        self._stale += known.values()

    def finish(self) -> bool:
        """Whether any text was erased."""
        if self._stale:
            self._erase_messages()
        messages, words, links = [], [], set()
        for key, row in self._keyed():
            text, prepared = row[-1], index_text(row[-1])
            messages.append((key, *row, None if prepared == text else prepared))
            words.append((key, prepared))
            links |= {(key, link_name(link.target)) for link in find_links(text)}
        self._execute_many("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", messages)
        self._execute_many("INSERT INTO links VALUES (?, ?)", sorted(links))
        self._execute_many("INSERT INTO words (rowid, text) VALUES (?, ?)", words)
        return bool(self._stale) or self._erased_title

    def _keyed(self) -> Iterator[tuple[int, _Message]]:
        last_key = "SELECT max(key) FROM messages WHERE key BETWEEN ? AND ?"
        self._new.sort(key=lambda message: message[3])
        days: dict[int, list[_Message]] = {}
        for stamp, messages in groupby(self._new, lambda message: message[3][:10]):
            days.setdefault(_day_of(stamp), []).extend(messages)
        for day in sorted(days):
            first, last = day << DAY_BITS, (day + 1 << DAY_BITS) - 1
            yield from enumerate(days[day], (self._execute(last_key, (first, last)).get or first) + 1)

    def _erase_messages(self) -> None:
        keys = [(key,) for key in sorted(self._stale)]
        bulk = len(keys) * ERASING_COST > self._execute("SELECT count(*) FROM messages").get
        if bulk:
            self._execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 0)")
        self._execute_many(
            """INSERT INTO words (words, rowid, text)
            SELECT 'delete', key, coalesce(prepared, text) FROM messages WHERE key = ?""",
            keys,
        )
        self._execute_many("DELETE FROM messages WHERE key = ?", keys)
        self._execute_many("DELETE FROM links WHERE message = ?", keys)
        if bulk:
            self._execute("INSERT INTO words (words) VALUES ('optimize')")
            self._execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 1)")

    def _retitle(self, key: int, old: str | None, new: str | None) -> None:
        if old is not None and old != new:
            self._execute("INSERT INTO titles (titles, rowid, text) VALUES ('delete', ?, ?)", (key, old))
            self._erased_title = True
        if new is not None and old != new:
            self._execute("INSERT INTO titles (rowid, text) VALUES (?, ?)", (key, new))
