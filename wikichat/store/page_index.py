"""The SQLite index of pages: a record of each, held in memory too, and the words of every passage.

A row of the full-text table is numbered `page id << ROW_BITS | n`, where row 0 holds the page's names and
row n its nth passage. A word's position is `row << ROW_BITS | offset`.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, cast

import apsw
import orjson

from wikichat.formats.page_facts import Facts
from wikichat.formats.search_text import TOKENIZER, index_text
from wikichat.store.database import Database
from wikichat.store.files import Stamp

ROW_BITS = 16
ROW_MASK = (1 << ROW_BITS) - 1
MANY_REMOVALS = 20

# The comment is part of the schema's version: change it whenever `describe` changes.
SCHEMA = f"""
-- facts 1
CREATE TABLE pages (id INTEGER PRIMARY KEY, path BLOB UNIQUE, mtime INTEGER, size INTEGER, sum INTEGER, facts BLOB);
CREATE TABLE generation (token BLOB);
INSERT INTO generation VALUES (randomblob(8));
CREATE VIRTUAL TABLE words USING fts5(text, tokenize = "{TOKENIZER}");
INSERT INTO words (words, rank) VALUES ('secure-delete', 1), ('hashsize', 8000000);
CREATE VIRTUAL TABLE positions USING fts5vocab(words, instance);
CREATE VIRTUAL TABLE terms USING fts5vocab(words, row);
"""


class Record(NamedTuple):
    id: int
    stamp: Stamp
    sum: int
    facts: Facts


class Change(NamedTuple):
    path: str
    stamp: Stamp
    sum: int
    facts: Facts
    rows: Sequence[str]


class Word(NamedTuple):
    written: str
    term: str
    """As the index holds it: stemmed, in lower case and without accents."""


class PageIndex:
    def __init__(self, path: Path, refill: Callable[[], object]) -> None:
        self._database = Database(path, SCHEMA, refill)
        self._loaded: tuple[bytes, Mapping[str, Record]] = (b"", {})

    def records(self) -> Mapping[str, Record]:
        """By path. The same object for as long as no process changes the index."""

        def load(connection: apsw.Connection) -> Mapping[str, Record]:
            loaded, generation = self._loaded, _generation(connection)
            if generation != loaded[0]:
                rows = connection.execute("SELECT * FROM pages")
                loaded = self._loaded = generation, {os.fsdecode(row[1]): _record(*row) for row in rows}
            return loaded[1]

        return self._database.read(load)

    def apply(self, changes: Sequence[Change], removed: Iterable[str] = ()) -> None:
        def write(connection: apsw.Connection) -> tuple[bool, tuple[bytes, dict[str, Record]] | None]:
            known, records = self._loaded[0], dict(self._loaded[1])
            current = known == _generation(connection)
            stale, rows = [], []
            for path in removed:
                records.pop(path, None)
                gone = connection.execute(
                    "DELETE FROM pages WHERE path = ? RETURNING id", (os.fsencode(path),)
                )
                stale += [page_id for (page_id,) in gone]
            emptied = len(stale)
            for change in changes:
                key = os.fsencode(change.path)
                old = connection.execute("SELECT id, sum FROM pages WHERE path = ?", (key,)).fetchall()
                values = (
                    old[0][0] if old else None,
                    key,
                    *change.stamp,
                    change.sum,
                    orjson.dumps(tuple(change.facts)),
                )
                connection.execute("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?)", values)
                page_id = connection.last_insert_rowid()
                records[change.path] = Record(page_id, change.stamp, change.sum, change.facts)
                if not old or old[0][1] != change.sum:
                    stale += [page_id] if old else []
                    rows += [(page_id << ROW_BITS | n, row) for n, row in enumerate(change.rows)]
            _delete_words(connection, stale)
            # FTS5 writes out its buffer whenever a row number goes down.
            connection.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", sorted(rows))
            connection.execute("UPDATE generation SET token = randomblob(8)")
            return bool(stale or emptied), (_generation(connection), records) if current else None

        erased, loaded = self._database.write(write)
        self._loaded = loaded or self._loaded
        if erased:  # The write-ahead log still holds the old text.
            self._database.read(lambda connection: connection.pragma("wal_checkpoint", "truncate"))

    def words(self, text: str) -> list[Word]:
        """`text` cut up exactly as the index cuts it."""
        name, *arguments = TOKENIZER.partition(" categories ")[0].split()
        arguments += ["categories", TOKENIZER.split("'")[1]]
        data = index_text(text).encode()

        def cut(connection: apsw.Connection) -> list[Word]:
            tokens = connection.fts5_tokenizer(name, arguments)(data, apsw.FTS5_TOKENIZE_QUERY, None)
            found = cast("list[tuple[int, int, str]]", tokens)
            return [Word(data[start:end].decode().lower(), term) for start, end, term in found]

        return self._database.read(cut)

    def positions(self, terms: Iterable[str]) -> dict[str, list[int]]:
        """Everywhere that each term stands, in order."""
        query = f"SELECT json_group_array(doc << {ROW_BITS} | offset) FROM positions WHERE term = ?"
        wanted = list(terms)
        return self._database.read(
            lambda connection: {term: orjson.loads(connection.execute(query, (term,)).get) for term in wanted}
        )

    def row_counts(self, terms: Iterable[str]) -> dict[str, int]:
        """In how many rows each term stands, for those that stand in any."""
        query = "SELECT term, doc FROM json_each(?) CROSS JOIN terms ON term = value"
        wanted = orjson.dumps(list(terms)).decode()
        return self._database.read(lambda connection: dict(connection.execute(query, (wanted,))))

    def terms_starting(self, prefix: str, limit: int) -> list[str]:
        query = "SELECT term FROM terms WHERE term >= ?1 AND term <= ?1 || char(1114111) LIMIT ?2"
        return self._database.read(
            lambda connection: [term for (term,) in connection.execute(query, (prefix, limit))]
        )

    def matches(self, expression: str) -> list[tuple[int, float]]:
        """The rows that answer an FTS5 expression, with their BM25 scores."""
        query = "SELECT rowid, -rank FROM words WHERE words MATCH ?"
        return self._database.read(lambda connection: list(connection.execute(query, (expression,))))

    def close(self) -> None:
        self._database.close()


def _generation(connection: apsw.Connection) -> bytes:
    token: bytes = connection.execute("SELECT token FROM generation").get
    return token


def _record(page_id: int, path: bytes, mtime: int, size: int, text_sum: int, facts: bytes) -> Record:
    values = [tuple(value) if type(value) is list else value for value in orjson.loads(facts)]
    return Record(page_id, (mtime, size), text_sum, Facts._make(values))


def _delete_words(connection: apsw.Connection, page_ids: list[int]) -> None:
    """Erasing words one by one is slow; for many pages it is quicker to rewrite the whole table once."""
    many = len(page_ids) > MANY_REMOVALS
    if many:
        connection.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 0)")
    spans = [(page_id << ROW_BITS, page_id << ROW_BITS | ROW_MASK) for page_id in sorted(page_ids)]
    connection.executemany("DELETE FROM words WHERE rowid BETWEEN ? AND ?", spans)
    if many:
        connection.execute("INSERT INTO words (words) VALUES ('optimize')")
        connection.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 1)")
