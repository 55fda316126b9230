"""A SQLite file that only caches what the vault says, and so is rebuilt rather than repaired."""

import contextlib
import os
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import apsw

from wikichat.model.errors import WikichatError
from wikichat.store.files import writing

T = TypeVar("T")

BUSY_TIMEOUT_MS = 30_000
PAGE_BYTES = 8192
WAL_BYTES_KEPT = 1_000_000
_DAMAGE = (
    "no such table",
    "vtable constructor failed",
    "unsupported file format",
    "invalid fts5 file format",
)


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
        self._inode: int | None = None
        """Of the file that the connections have open."""
        self._pool_lock = threading.Lock()
        self._repairing = threading.local()

    def read(self, work: Callable[[apsw.Connection], T]) -> T:
        """Run `work`, which must finish with its cursors before it returns."""
        try:
            try:
                if self._inode is not None and self._inode != self._inode_now():
                    self.close()
                    self._refill()
                return self._run(work)
            except (apsw.Error, UnicodeDecodeError) as error:
                if not _is_damage(error) or getattr(self._repairing, "now", False):
                    raise
            self._repair()
            return self._run(work)
        except apsw.FullError as error:
            raise WikichatError("The disk is too full for the index.", "Free some space.") from error
        except (apsw.IOError, apsw.CantOpenError, apsw.ReadOnlyError, apsw.BusyError) as error:
            step = f"Check that {self._path.parent} has space and can be written."
            raise WikichatError(f"The index cannot be used: {error}.", step) from error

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

    def scrub(self) -> None:
        """Empty the write-ahead log, which would otherwise keep text that has been deleted."""
        self.read(lambda connection: connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall())

    def check(self) -> bool:
        """Read every page. Returns whether all was sound; if not, the index has been rebuilt."""
        verdicts: list[bool] = []

        def examine(connection: apsw.Connection) -> None:
            verdicts.append(False)
            if len(verdicts) == 1 and connection.execute("PRAGMA integrity_check(1)").get != "ok":
                raise apsw.CorruptError
            verdicts[-1] = True

        self.read(examine)
        return verdicts[0]

    def close(self) -> None:
        with self._pool_lock:
            self._inode = None
            idle, self._idle = self._idle, []
        for connection in idle:
            connection.close()

    def _inode_now(self) -> int | None:
        try:
            return os.stat(self._path).st_ino
        except OSError:
            return None

    def _run(self, work: Callable[[apsw.Connection], T]) -> T:
        with self._pool_lock:
            pool = self._idle
            connection = pool.pop() if pool else self._connect()
        try:
            return work(connection)
        finally:
            pool.append(connection)  # If the pool was closed meanwhile, the connection goes with it.

    def _open(self) -> apsw.Connection:
        with writing("make the index"):
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        connection = apsw.Connection(str(self._path))
        connection.set_busy_timeout(BUSY_TIMEOUT_MS)
        return connection

    def _connect(self) -> apsw.Connection:
        with contextlib.ExitStack() as on_failure:
            connection = self._open()
            on_failure.callback(connection.close)
            connection.pragma("page_size", PAGE_BYTES)  # Only a new file takes notice.
            if connection.pragma("user_version") != self._version:
                self._create(connection)
            connection.pragma("synchronous", "normal")
            connection.pragma("secure_delete", "on")
            connection.pragma("journal_size_limit", WAL_BYTES_KEPT)
            on_failure.pop_all()
        self._inode = self._inode or self._inode_now()
        return connection

    def _create(self, connection: apsw.Connection) -> None:
        from wikichat.store.locks import locked

        # SQLite does not wait for a rival that is also switching to write-ahead logging.
        with locked(self._path.with_suffix(".creating")):
            if connection.pragma("user_version") != self._version:
                _reset(connection)
                connection.pragma("journal_mode", "wal")
                connection.execute(
                    f"BEGIN IMMEDIATE; {self._schema}; PRAGMA user_version={self._version}; COMMIT"
                )

    def _repair(self) -> None:
        self._repairing.now = True
        try:
            self.close()
            with contextlib.closing(self._open()) as connection:
                _reset(connection)
            self._refill()
        finally:
            self._repairing.now = False


def _is_damage(error: Exception) -> bool:
    if isinstance(error, apsw.SQLError):
        return any(sign in str(error) for sign in _DAMAGE)
    short_read = getattr(error, "extendedresult", 0) == apsw.SQLITE_IOERR_SHORT_READ
    return short_read or isinstance(error, apsw.CorruptError | apsw.NotADBError | UnicodeDecodeError)


def _reset(connection: apsw.Connection) -> None:
    """SQLite's own way to empty a file, which works when it is corrupt or open elsewhere."""
    with contextlib.suppress(apsw.Error):  # Reading first keeps a file in write-ahead mode.
        connection.execute("SELECT count(*) FROM sqlite_schema").fetchall()
    connection.config(apsw.SQLITE_DBCONFIG_RESET_DATABASE, 1)
    connection.execute("VACUUM")
    connection.config(apsw.SQLITE_DBCONFIG_RESET_DATABASE, 0)
