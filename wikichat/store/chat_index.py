"""The device's index of chats: the list, the words of every message, and what is wrong with which file."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from wikichat.formats.search_text import TOKENIZER
from wikichat.model.chat import ChatEntry
from wikichat.model.notice import Notice
from wikichat.model.progress import Problem
from wikichat.store.chat_indexing import Indexed, Update, link_name
from wikichat.store.database import Database
from wikichat.store.files import Stamp

# The comment is part of the schema's version: change it whenever `index_text` changes.
SCHEMA = f"""
-- words 2
CREATE TABLE chats (
    key INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, modified INTEGER, size INTEGER,
    id TEXT UNIQUE, declared TEXT, title TEXT, title_words TEXT, folder TEXT, pinned INTEGER, updated TEXT,
    message_count INTEGER, tags TEXT, first_node TEXT,
    tiebreak INTEGER, -- The file's time when `updated` last changed, which orders the chats of one second.
    problem TEXT, next_step TEXT, news TEXT NOT NULL DEFAULT '', dropped INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX listed ON chats (pinned, updated, tiebreak) WHERE id NOT NULL;
CREATE INDEX filed ON chats (folder, pinned, updated, tiebreak) WHERE id NOT NULL;
CREATE INDEX named ON chats (path COLLATE NOCASE);
CREATE INDEX copies ON chats (declared) WHERE id != declared;
CREATE INDEX troubled ON chats (path) WHERE problem NOT NULL;
CREATE INDEX noticed ON chats (updated) WHERE news != '' OR dropped;
CREATE TABLE messages (
    key INTEGER PRIMARY KEY, chat INTEGER, node TEXT, role TEXT, at TEXT, model TEXT, text TEXT,
    prepared TEXT
);
CREATE UNIQUE INDEX nodes ON messages (chat, node);
CREATE INDEX filters ON messages (key, chat, at, model);
CREATE INDEX writers ON messages (model) WHERE model != '';
CREATE TABLE links (message INTEGER, name TEXT, PRIMARY KEY (message, name)) WITHOUT ROWID;
CREATE INDEX cited ON links (name);
CREATE VIRTUAL TABLE words USING fts5(text, content='', tokenize="{TOKENIZER}");
CREATE VIRTUAL TABLE titles USING fts5(text, content='', tokenize="{TOKENIZER}");
INSERT INTO words (words, rank) VALUES ('secure-delete', 1), ('hashsize', 8000000), ('automerge', 8);
INSERT INTO titles (titles, rank) VALUES ('secure-delete', 1);
"""
ENTRY = "id, title, folder, pinned, updated, message_count, path, tags"
LIST_ORDER = "ORDER BY pinned DESC, updated DESC, tiebreak DESC"


class Row(NamedTuple):
    path: str
    stamp: Stamp
    id: str
    """Empty for a file that has never been readable."""
    declared: str
    title: str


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
        marks = ",".join("?" * len(names))
        cited = f"SELECT chat FROM links JOIN messages ON key = message WHERE name IN ({marks})"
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
        sql = """SELECT id, title, path, news, dropped FROM chats
            WHERE news != '' OR dropped ORDER BY updated DESC"""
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

    def put(self, chats: Sequence[Indexed], removed: Sequence[str] = ()) -> None:
        """Index chats and forget the files at `removed`."""

        def apply(connection: apsw.Connection) -> bool:
            update = Update(connection)
            for path in removed:
                update.remove("path = ?", path)
            for indexed in chats:
                update.put(indexed)
            return update.finish()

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
