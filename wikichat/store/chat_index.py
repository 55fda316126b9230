"""The device's index of chats: the list, the words of every message, and what is wrong with which file."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from wikichat.formats.names import name_key
from wikichat.formats.search_text import TOKENIZER, index_text
from wikichat.formats.wikilinks import find_links
from wikichat.model.chat import Chat, ChatEntry
from wikichat.model.notice import Notice
from wikichat.model.progress import Problem
from wikichat.model.tree import MessageNode
from wikichat.store.database import Database
from wikichat.store.files import Stamp

SCHEMA = f"""
CREATE TABLE chats (
    key INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, modified INTEGER, size INTEGER,
    id TEXT UNIQUE, declared TEXT, title TEXT, title_words TEXT, folder TEXT, pinned INTEGER, updated TEXT,
    message_count INTEGER, tags TEXT, first_node TEXT,
    problem TEXT, next_step TEXT, news TEXT NOT NULL DEFAULT '', dropped INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX listed ON chats (pinned, updated, modified) WHERE id NOT NULL;
CREATE INDEX filed ON chats (folder, pinned, updated, modified) WHERE id NOT NULL;
CREATE INDEX named ON chats (path COLLATE NOCASE);
CREATE INDEX copies ON chats (declared) WHERE id != declared;
CREATE INDEX troubled ON chats (path) WHERE problem NOT NULL;
CREATE INDEX noticed ON chats (updated) WHERE news != '' OR dropped;
CREATE TABLE messages (
    key INTEGER PRIMARY KEY, chat INTEGER, node TEXT, role TEXT, at TEXT, model TEXT, text TEXT, words TEXT
);
CREATE UNIQUE INDEX nodes ON messages (chat, node);
CREATE INDEX writers ON messages (model) WHERE model != '';
CREATE TABLE links (message INTEGER, name TEXT, PRIMARY KEY (message, name)) WITHOUT ROWID;
CREATE INDEX cited ON links (name);
CREATE VIRTUAL TABLE words USING fts5(text, content='', tokenize="{TOKENIZER}");
CREATE VIRTUAL TABLE titles USING fts5(text, content='', tokenize="{TOKENIZER}");
INSERT INTO words (words, rank) VALUES ('secure-delete', 1);
INSERT INTO titles (titles, rank) VALUES ('secure-delete', 1);
"""
ENTRY = "id, title, folder, pinned, updated, message_count, path, tags"
LIST_ORDER = "ORDER BY pinned DESC, updated DESC, modified DESC"
BULK_DELETION = 500


class Row(NamedTuple):
    path: str
    stamp: Stamp
    id: str
    """Empty for a file that has never been readable."""
    declared: str
    title: str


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


class ChatIndex:
    def __init__(self, path: Path, refill: Callable[[], object]) -> None:
        self.database = Database(path, SCHEMA, refill)

    def select(self, sql: str, *values: Any) -> list[Any]:
        return self.database.read(lambda connection: connection.execute(sql, values).fetchall())

    def change(self, sql: str, *values: Any) -> None:
        self.database.write(lambda connection: connection.execute(sql, values).fetchall())

    def stamps(self) -> dict[str, Stamp]:
        return {
            path: (time, size) for path, time, size in self.select("SELECT path, modified, size FROM chats")
        }

    def rows(self, condition: str, *values: str) -> list[Row]:
        found = self.select(
            f"SELECT path, modified, size, id, declared, title FROM chats WHERE {condition}", *values
        )
        return [
            Row(path, (time, size), *(name or "" for name in names)) for path, time, size, *names in found
        ]

    def of_chat(self, chat_id: str) -> Row | None:
        return next(iter(self.rows("id = ?", chat_id.encode(errors="replace").decode())), None)

    def at_path(self, path: str) -> Row | None:
        return next(iter(self.rows("path = ?", path)), None)

    def has_name(self, path: str) -> bool:
        return bool(self.rows("path = ? COLLATE NOCASE", path))

    def copies(self) -> list[Row]:
        """The files that claim the id of another."""
        return self.rows("id != declared")

    def unidentified(self) -> list[Row]:
        """The files that have never been readable, and may yet be."""
        return self.rows("id IS NULL AND size <= 0")

    def ids(self) -> list[str]:
        return [chat_id for (chat_id,) in self.select("SELECT id FROM chats WHERE id NOT NULL")]

    def entries(self, folder: str | None, pinned_only: bool, limit: int | None) -> list[ChatEntry]:
        condition = (
            "id NOT NULL" + " AND folder = ?2" * (folder is not None) + " AND pinned = 1" * pinned_only
        )
        values = [-1 if limit is None else limit, *([] if folder is None else [folder])]
        return _entries(
            self.select(f"SELECT {ENTRY} FROM chats WHERE {condition} {LIST_ORDER} LIMIT ?1", *values)
        )

    def citing(self, pages: Iterable[str]) -> list[ChatEntry]:
        names = sorted(set(map(link_name, pages)))
        cited = f"SELECT chat FROM links JOIN messages ON key = message WHERE name IN ({','.join('?' * len(names))})"
        return _entries(self.select(f"SELECT {ENTRY} FROM chats WHERE key IN ({cited}) {LIST_ORDER}", *names))

    def folder_counts(self) -> dict[str, int]:
        return dict(self.select("SELECT folder, count(*) FROM chats WHERE id NOT NULL GROUP BY folder"))

    def models(self) -> list[str]:
        return [
            name
            for (name,) in self.select("SELECT DISTINCT model FROM messages WHERE model != '' ORDER BY 1")
        ]

    def problems(self) -> list[Problem]:
        found = self.select("SELECT path, problem, next_step FROM chats WHERE problem NOT NULL ORDER BY path")
        return [Problem(*row) for row in found]

    def notices(self) -> list[Notice]:
        sql = "SELECT id, title, path, news, dropped FROM chats WHERE news != '' OR dropped ORDER BY updated DESC"
        return [Notice(*row) for row in self.select(sql)]

    def set_news(self, chat_id: str, news: str) -> None:
        self.change("UPDATE chats SET news = ? WHERE id = ?", news, chat_id)

    def set_problem(self, path: str, stamp: Stamp, message: str, next_step: str) -> None:
        """A chat that was readable before stays in the list."""
        self.change(
            """INSERT INTO chats (path, modified, size, problem, next_step) VALUES (?1, ?2, ?3, ?4, ?5)
            ON CONFLICT DO UPDATE SET modified = ?2, size = ?3, problem = ?4, next_step = ?5""",
            *(path, *stamp, message, next_step),
        )

    def put(self, chats: Sequence[Indexed], removed: Sequence[str] = (), *, older: bool = False) -> None:
        """Index chats and forget the files at `removed`. `older` files them behind all that is there."""

        def apply(connection: apsw.Connection) -> bool:
            update = _Update(connection)
            for path in removed:
                update.remove("path = ?", path)
            for indexed in chats:
                update.put(indexed)
            return update.finish(older)

        if (chats or removed) and self.database.write(apply):
            self.database.scrub()


def _entries(rows: list[Any]) -> list[ChatEntry]:
    return [
        ChatEntry(
            chat_id,
            title,
            folder,
            bool(pinned),
            updated,
            count,
            path,
            tuple(tags.split("\n")) if tags else (),
        )
        for chat_id, title, folder, pinned, updated, count, path, tags in rows
    ]


class _Update:
    """One transaction's changes. Messages are gathered, since FTS5 is quickest given them in order."""

    def __init__(self, connection: apsw.Connection) -> None:
        self._execute, self._execute_many = connection.execute, connection.executemany
        self._new: list[tuple[int, str, str, str, str, str]] = []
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
            f"""INSERT INTO chats (id, {columns}, news) VALUES (?1, {numbered}, ?17) ON CONFLICT (id)
            DO UPDATE SET ({columns}) = ({numbered}), news = iif(?17 = '', news, ?17) RETURNING key""",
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
        for node in nodes:
            model = node.model or (chat.model if node.role == "assistant" else "")
            row = node.id, node.role, node.at or chat.created, model, node.text
            if known.pop(row, None) is None:
                self._new.append((key, *row))
        self._stale += known.values()

    def finish(self, older: bool) -> bool:
        """Whether any text was erased."""
        if self._stale:
            self._erase_messages()
        ends = "SELECT (SELECT min(key) FROM messages), (SELECT max(key) FROM messages)"
        [(lowest, highest)] = self._execute(ends).fetchall()
        first = (lowest or 0) - len(self._new) if older else (highest or 0) + 1
        self._new.sort(key=lambda row: row[3])
        messages, words, links = [], [], set()
        for key, row in enumerate(self._new, first):
            text, prepared = row[-1], index_text(row[-1])
            messages.append((key, *row, None if prepared == text else prepared))
            words.append((key, prepared))
            links |= {(key, link_name(link.target)) for link in find_links(text)}
        self._execute_many("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", messages)
        self._execute_many("INSERT INTO links VALUES (?, ?)", sorted(links))
        self._execute_many("INSERT INTO words (rowid, text) VALUES (?, ?)", words)
        return bool(self._stale) or self._erased_title

    def _erase_messages(self) -> None:
        keys = [(key,) for key in sorted(self._stale)]
        bulk = len(keys) > BULK_DELETION  # Rewriting the whole table once is then the quicker way to erase.
        if bulk:
            self._execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 0)")
        self._execute_many(
            """INSERT INTO words (words, rowid, text)
            SELECT 'delete', key, coalesce(words, text) FROM messages WHERE key = ?""",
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
