"""A SQLite file that only caches what the vault says, and so is rebuilt rather than repaired."""

import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import apsw

T = TypeVar("T")

BUSY_TIMEOUT_MS = 30_000


class Database:
    """Lends each caller a connection of its own, so that reading never waits for indexing.

    `refill` is called when the file turns out to be corrupt or deleted while in use.
    """

    def __init__(self, path: Path, schema: str, refill: Callable[[], object]) -> None:
        self._path = path
        self._schema = schema
        self._version = zlib.crc32(schema.encode()) >> 1
        self._refill = refill
        self._idle: list[apsw.Connection] = []
        self._pool_lock = threading.Lock()

    def read(self, work: Callable[[apsw.Connection], T]) -> T:
        """Run `work`, which must finish with its cursors before it returns."""
        try:
            if self._idle and not self._path.exists():
                self.close()
                self._refill()
            return self._run(work)
        except (apsw.CorruptError, apsw.NotADBError):
            self._empty()
            self._refill()
            return self._run(work)

    def write(self, work: Callable[[apsw.Connection], T]) -> T:
        """Run `work` in one transaction."""

        def in_transaction(connection: apsw.Connection) -> T:
            connection.execute("BEGIN IMMEDIATE")
            try:
                result = work(connection)
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")
            return result

        return self.read(in_transaction)

    def close(self) -> None:
        with self._pool_lock:
            while self._idle:
                self._idle.pop().close()

    def _run(self, work: Callable[[apsw.Connection], T]) -> T:
        with self._pool_lock:
            connection = self._idle.pop() if self._idle else self._connect()
        try:
            return work(connection)
        finally:
            self._idle.append(connection)

    def _open(self) -> apsw.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        connection = apsw.Connection(str(self._path))
        connection.set_busy_timeout(BUSY_TIMEOUT_MS)
        return connection

    def _connect(self) -> apsw.Connection:
        connection = self._open()
        if connection.pragma("user_version") not in (0, self._version):
            _reset(connection)
        connection.pragma("journal_mode", "wal")
        connection.pragma("synchronous", "normal")
        connection.pragma("secure_delete", "on")
        if connection.pragma("user_version") == 0:
            connection.execute("BEGIN IMMEDIATE")
            if connection.pragma("user_version") == 0:  # Another process may have been quicker.
                connection.execute(self._schema)
                connection.pragma("user_version", self._version)
            connection.execute("COMMIT")
        return connection

    def _empty(self) -> None:
        self.close()
        connection = self._open()
        _reset(connection)
        connection.close()


def _reset(connection: apsw.Connection) -> None:
    """SQLite's own way to empty a file, which works when it is corrupt or open elsewhere."""
    connection.config(apsw.SQLITE_DBCONFIG_RESET_DATABASE, 1)
    connection.execute("VACUUM")
    connection.config(apsw.SQLITE_DBCONFIG_RESET_DATABASE, 0)
