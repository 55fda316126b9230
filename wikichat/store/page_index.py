"""The SQLite index of pages: a record of each, held in memory too, and the words of every passage.

A row of the full-text table is numbered `page id << ROW_BITS | n`, where row 0 holds the page's names and
row n its nth passage. A word's position is `row << ROW_BITS | offset`.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, cast

import apsw
import orjson

from wikichat.formats.page_facts import Facts
from wikichat.formats.search_text import TOKENIZER, index_text, phrase
from wikichat.store.database import Database
from wikichat.store.files import Stamp

ROW_BITS = 16
ROW_MASK = (1 << ROW_BITS) - 1
MANY_ROWS = 50

# The comment is part of the schema's version: change it whenever `describe` or `index_text` changes.
SCHEMA = f"""
-- facts 5
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, mtime INTEGER, size INTEGER, readable INTEGER, facts BLOB
);
CREATE TABLE generation (token BLOB);
INSERT INTO generation VALUES (randomblob(8));
CREATE VIRTUAL TABLE words USING fts5(text, tokenize = "{TOKENIZER}");
INSERT INTO words (words, rank) VALUES ('secure-delete', 1), ('hashsize', 8000000);
CREATE VIRTUAL TABLE positions USING fts5vocab(words, instance);
CREATE VIRTUAL TABLE terms USING fts5vocab(words, row);
"""
_OPTIMIZE = "INSERT INTO words (words) VALUES ('optimize')"


class Record(NamedTuple):
    id: int
    stamp: Stamp
    readable: bool
    facts: Facts


class Change(NamedTuple):
    path: str
    stamp: Stamp
    readable: bool
    facts: Facts
    rows: Sequence[str]


class Word(NamedTuple):
    written: str
    term: str
    """As the index holds it: stemmed, in lower case and without accents."""


class Frequency(NamedTuple):
    rows: int
    positions: int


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
                loaded = self._loaded = generation, {row[1]: _record(*row) for row in rows}
            return loaded[1]

        return self._database.read(load)

    def apply(self, changes: Sequence[Change], removed: Collection[str] = ()) -> None:
        def write(connection: apsw.Connection) -> tuple[bool, tuple[bytes, Mapping[str, Record]]]:
            generation, records = self._loaded[0], dict(self._loaded[1])
            was_current = generation == _generation(connection)
            old: dict[int, str] = {}
            new: dict[int, str] = {}
            for path in removed:
                records.pop(path, None)
                gone = connection.execute("DELETE FROM pages WHERE path = ? RETURNING id", (path,))
                old |= _rows_of(connection, gone.get)
            for path, stamp, readable, facts, rows in changes:
                page_id = connection.execute("SELECT id FROM pages WHERE path = ?", (path,)).get
                old |= _rows_of(connection, page_id)
                values = (page_id, path, *stamp, readable, orjson.dumps(tuple(facts)))
                connection.execute("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?)", values)
                records[path] = record = Record(connection.last_insert_rowid(), stamp, readable, facts)
                new |= enumerate(rows, record.id << ROW_BITS)
            _replace_rows(connection, old, new)
            connection.execute("UPDATE generation SET token = randomblob(8)")
            return bool(old or removed), (_generation(connection) if was_current else b"", records)

        erased, self._loaded = self._database.write(write)
        if erased:
            self._database.scrub()

    def compact(self) -> None:
        """Merge what many batches wrote, so that a word is looked up in one place."""
        self._database.write(lambda connection: connection.execute(_OPTIMIZE).fetchall())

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

    def rows_with(self, *words: Word) -> list[int]:
        """The rows in which these words stand side by side, in order. Far quicker than their positions."""
        query = "SELECT json_group_array(rowid) FROM words WHERE words MATCH ?"
        wanted = phrase(" ".join(word.written for word in words))
        rows: list[int] = orjson.loads(self._database.read(lambda c: c.execute(query, (wanted,)).get))
        return rows

    def rows_holding(self, text: str) -> list[int]:
        """The rows that have `text` with its punctuation. If it has no word, every row is read."""
        narrowed = "words MATCH ?2" if self.words(text) else "?2 NOT NULL"
        query = f"SELECT rowid FROM words WHERE {narrowed} AND instr(lower(text), lower(?1))"
        values = index_text(text), phrase(text)
        return self._database.read(lambda connection: [row for (row,) in connection.execute(query, values)])

    def frequencies(self, terms: Iterable[str]) -> dict[str, Frequency]:
        """For those of the terms that the index has."""
        query = "SELECT term, doc, cnt FROM json_each(?) CROSS JOIN terms ON term = value"
        wanted = orjson.dumps(list(terms)).decode()
        return self._database.read(
            lambda connection: {row[0]: Frequency(*row[1:]) for row in connection.execute(query, (wanted,))}
        )

    def terms_starting(self, prefix: str, limit: int) -> list[str]:
        query = "SELECT term FROM terms WHERE term >= ?1 AND term <= ?1 || char(1114111) LIMIT ?2"
        return self._database.read(
            lambda connection: [term for (term,) in connection.execute(query, (prefix, limit))]
        )

    def matches(self, expression: str) -> list[tuple[int, float]]:
        """The rows that answer an FTS5 expression, with their BM25 scores."""
        query = "SELECT rowid, -rank FROM words WHERE words MATCH ?"
        return self._database.read(lambda connection: list(connection.execute(query, (expression,))))

    def check(self) -> bool:
        """Whether the index was sound. If not, it has been rebuilt."""
        return self._database.check()

    def close(self) -> None:
        self._database.close()


def _generation(connection: apsw.Connection) -> bytes:
    token: bytes = connection.execute("SELECT token FROM generation").get
    return token


def _record(page_id: int, path: str, mtime: int, size: int, readable: int, facts: bytes) -> Record:
    values = [tuple(value) if type(value) is list else value for value in orjson.loads(facts)]
    return Record(page_id, (mtime, size), bool(readable), Facts._make(values))


def _rows_of(connection: apsw.Connection, page_id: int | None) -> dict[int, str]:
    if page_id is None:
        return {}
    span = page_id << ROW_BITS, page_id << ROW_BITS | ROW_MASK
    return dict(connection.execute("SELECT rowid, text FROM words WHERE rowid BETWEEN ? AND ?", span))


def _replace_rows(connection: apsw.Connection, old: Mapping[int, str], new: Mapping[int, str]) -> None:
    """In order, because FTS5 writes out its buffer whenever a row number goes down."""
    stale = [(row,) for row, text in sorted(old.items()) if new.get(row) != text]
    # Erasing words one by one is slow; for many rows it is quicker to rewrite the whole table once.
    many = len(stale) > MANY_ROWS
    if many:
        connection.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 0)")
    connection.executemany("DELETE FROM words WHERE rowid = ?", stale)
    if many:
        connection.execute(_OPTIMIZE)
        connection.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 1)")
    fresh = [(row, text) for row, text in sorted(new.items()) if old.get(row) != text]
    connection.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", fresh)
